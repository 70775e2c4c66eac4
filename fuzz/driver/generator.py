"""Generates the programs of the differential fuzzer. They are only compiled, never run."""

from __future__ import annotations

import random
from collections.abc import Callable

from generator import GRAMMAR, SETTINGS, expand, rules_of
from programs import with_token_changed

# The reading test's grammar, with names and imports that fuzz/policies/open.toml allows. Builtins
# serve as variables too, so that it matters which binding reaches each use.
LOOSE = GRAMMAR | {
    "N": "a ; a ; b ; c ; len ; len ; sum ; sum ; match ; case ; print ; \uff4cen ; \ufb01",
    "S": GRAMMAR["S"].partition(" ; import ")[0] + " ; type $N$G = $E ; $S; $S ; import math ; "
    "import numpy.linalg, \uff52e ; import json as j ; from math import (pi as $N, floor,) ; "
    "from numpy . random import seed ; $N = np.linalg.norm($R) ; $N = pd . NaT .$N",
}
# The same, without most of what CPython refuses.
SOUND = LOOSE | {
    "O": "$A ; $A ; $A ; $A ; $O $Q $A ; -$A ; (not $O)",
    "X": "$E ; $E ; $E ; $E ; $E ; $E ; ($N := $E)",
    "Y": "$E",
    "R": "$E ; $E ; $E ; *$E",
    "C": "for $T in $O ; for $N in $O if $O ; $C $C",
    "V": "$N ; d ; e",
    "W": "$N ; $N=$E ; *$N ; **$N ; $N: $E = $E ; d, /, $N, *, e=$E",
    "H": "except $E$B ; except $E as $N$B ; except $E as $N$B\n$H",
    "J": "$E ; $E as $T ; $J, $J",
    "M": "case $P$B ; case $P if $X$B\n$M",
    "S": LOOSE["S"].replace("return ; return $Z", "$N ; $N = $E").replace("nonlocal $N", "del $N"),
    "D": GRAMMAR["D"].replace("async for", "for").replace("async with", "with"),
}
GRAMMARS = [(rules_of(LOOSE), SETTINGS), *[(rules_of(SOUND), ["$D", "$S\n$D\n$N"])] * 2]

# `@` stands for a program, indented as far as the mark is.
NESTS = [
    b"@\n@",
    b"@\n@",
    b"def f(len, *sum):\n @\n@",
    b"async def g():\n\t@",
    b"class K:\n  @\n  @",
    b"if a:\n @\nelse:\n    @\nlen, sum",
    b"for sum in a:\n @\n break\nelse:\n @\nlen, sum",
    b"while a:\n @\n if b: continue\n @\nlen",
    b"try:\n @\nexcept a as len:\n @\nfinally:\n sum\nlen",
    b"with a as sum:\n @\nlen, sum",
    b"len = sum = 1\n@\nlen, sum",
]
# Bytes that our reader might treat differently from CPython's.
ODD_BYTES = [
    *(bytes([byte]) for byte in b"\0\t\n\v\f\r\x1a\x1c\x7f\xff #\\'\"{}:;._0ejfrbtu"),
    *(text.encode() for text in "\x85\xa0\xb7\u0301\u200d\u2028\u212a\ufeff\uff3f\U0001d41a"),
    *(
        b"\r\n",
        b"\\\n",
        b"\\\r",
        b"\n\f",
        b"\n ",
        b" \n",
        b"#\\\n",
        b"'''",
        b"\\N{",
        b"\\x",
        b"\\u",
    ),
    b"# coding: utf-8\n",
    b"#coding=utf-7\n",
]
LONGEST_PARENT = 300
MOST_PARENTS = 5000


class ProgramGenerator:
    """Makes programs from the grammars, and from earlier programs that were allowed."""

    def __init__(self, seed: int, originals: list[bytes]) -> None:
        self.chance = random.Random(seed)
        self.originals = originals
        self.parents = [b"len = a.b\n"]
        self.ways: dict[str, Callable[[], bytes]] = {
            "grammar": self.from_grammar,
            "nesting": self.nested,
            "tokens": self.with_other_token,
            "bytes": self.with_other_bytes,
        }

    def batch(self, count: int) -> list[tuple[str, bytes]]:
        """Each program with the way in which it was made."""
        ways = self.chance.choices(list(self.ways), weights=(4, 2, 1, 3), k=count)
        return [(way, self.ways[way]()) for way in ways]

    def keep(self, allowed: bytes) -> None:
        if len(allowed) > LONGEST_PARENT or not allowed.decode().strip():
            return
        if len(self.parents) < MOST_PARENTS:
            self.parents.append(allowed)
        else:
            self.parents[self.chance.randrange(MOST_PARENTS)] = allowed

    def parent(self) -> bytes:
        return self.chance.choice(self.originals if self.chance.random() < 0.15 else self.parents)

    def from_grammar(self) -> bytes:
        rules, settings = self.chance.choice(GRAMMARS)
        room = self.chance.uniform(0.8, 2.2)
        return (expand(self.chance.choice(settings), rules, self.chance, room, "") + "\n").encode()

    def nested(self) -> bytes:
        lines = []
        for line in self.chance.choice(NESTS).split(b"\n"):
            margin, mark, _ = line.partition(b"@")
            lines += [margin + inner for inner in self.parent().splitlines()] if mark else [line]
        return b"\n".join(lines)

    def with_other_token(self) -> bytes:
        return with_token_changed(self.parent().decode(), self.chance).encode()

    def with_other_bytes(self) -> bytes:
        data = self.parent()
        for _ in range(self.chance.choice([1, 1, 1, 2, 3])):
            at, other = (self.chance.randrange(len(data) + 1) for _ in range(2))
            odd = self.chance.choice(ODD_BYTES)
            new = self.chance.choice([odd, odd, b"", self.chance.randbytes(1), data[other:][:8]])
            data = data[:at] + new + data[at + self.chance.choice([0, 0, 1]) :]
        return data
