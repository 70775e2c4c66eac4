"""Random programs from a loose grammar, for the combinations that real code never has.

About half are invalid. They are only ever compiled, never run.
"""

from __future__ import annotations

import functools
import random
import re
from collections.abc import Iterator

Rules = dict[str, list[str]]

# Alternatives are split at " ; ". A capital letter after `$` is a rule, and `$B` is a block.
GRAMMAR = {
    "N": "a ; a ; a ; b ; b ; c ; _ ; __p ; match ; case ; type ; print ; exec ; lazy ; __class__",
    "L": "0 ; 1 ; 1.0 ; 0x1 ; 1_0 ; 2j ; .5e1 ; True ; None ; 'k' ; b'k' ; '''k''' \"\\n\"",
    "A": "$N ; $N ; $N ; $N ; $L ; $L ; ... ; ($X) ; ($X, $X) ; ($X,) ; () ; ($Y) ; [$X] ; [] ; "
    "[$X, $X,] ; {$X} ; {$E: $E} ; {**$E, $E: $E} ; ($X $C) ; [$X $C] ; {$X $C} ; {$E: $E $C} ; "
    "(*$E $C) ; [*$E $C] ; {**$E $C} ; "
    "$A .$N ; $A .$N ; $A($R) ; $A($R, $R) ; $A() ; $A($X $C) ; $A[$I] ; $A[$I, $I] ; $F ; $F $L",
    "O": "$A ; $A ; $A ; $A ; $O $Q $O ; $O $Q $O ; -$O ; ~$O ; not $O ; await $A",
    "Q": "+ ; - ; * ; ** ; // ; @ ; | ; ^ ; & ; << ; < ; == ; != ; in ; not in ; is not ; and ; or",
    "E": "$O ; $O ; $O ; $O ; $O ; $O ; $O if $O else $E ; lambda: $E ; lambda $V, $V: $E",
    "X": "$E ; $E ; $E ; $E ; $E ; *$O ; $N := $E",
    "Y": "yield ; yield $X ; yield $E, $X ; yield from $E",
    "Z": "$E ; $E ; $E ; $X, $X ; $X, ; $Y",
    "R": "$E ; $X ; *$E ; **$E ; $N=$E",
    "I": "$E ; $X ; : ; $E: ; :$E ; $E:$E:$E ; ::",
    "C": "for $T in $O ; for $T in $O ; for $T in $O if $O ; async for $T in $O ; $C $C",
    "F": "f'{ $Z}' ; f\"a{ $E!r}{{\" ; f'{ $E = }' ; f'''{ $E:>{ $E}}''' ; rf\"\\{ $E:=3}\" ; "
    "t'{ $E}b' ; f'{ $E:{ $N:{ $N}}}' ; f'\\N{BULLET}\\x41{ $N=:}'",
    "T": "$N ; $N ; $N ; $N ; $A .$N ; $A[$I] ; $T, $T ; ($T) ; ($T, *$T) ; [$T] ; *$T, ; ()",
    "V": "$N ; $N=$E ; *$N ; **$N ; * ; / ; d ; e=1",
    "W": "$V ; $N: $E ; $N: $E = $E ; *$N: $X ; **$N: $E ; $W, $W",
    "G": " ;  ;  ;  ; [$U] ; [$U, $U]",
    "U": "$N ; $N: $E ; $N = $E ; $N: $E = $E ; *$N ; *$N = $X ; **$N ; **$N = $E",
    "P": "$N ; $N ; $L ; $K ; $P | $P ; $P as $N ; ($P) ; ($P, $P) ; [$P, *$N] ; [] ; () ; {} ; "
    "{$K: $P, $K: $P} ; {$K: $P, **$N} ; $N($P) ; $N.$N($P, $N=$P) ; $N($N=$P, $N=$P,) ; $N()",
    "K": "$L ; $L ; -1 ; -0.0 ; 1+0j ; -1-2j ; +1 ; +1+0j ; +2j ; $N.$N",
    "J": "$E ; $E as $T ; $X ; $J, $J ; ($J) ; ($J,)",
    "H": "except$B ; except $E$B ; except $E as $N$B ; except* $E$B ; except $E, $E$B ; $H\n$H",
    "M": "case $P$B ; case $P if $X$B ; case $P, *$N$B ; case *$N,$B ; $M\n$M",
    "S": "$Z ; $Z ; $T = $Z ; $T = $T = $Z ; $T += $Z ; $T: $E ; $T: $E = $Z ; return ; "
    "return $Z ; del $T ; pass ; break ; continue ; global $N ; nonlocal $N ; $N = $N ; "
    "raise $E from $E ; assert $E, $E ; import $N.$N as $N ; import $N ; from ...$N import * ; "
    "from . import ($N as $N,) ; type $N$G = $E ; $S; $S ; lazy import $N, $N.$N ; "
    "lazy from ...$N import $N ; lazy $S",
    "D": "$S ; $S ; $S ; $D\n$D ; if $X$B ; if $E$B\nelif $E$B\nelse$B ; while $X$B ; "
    "for $T in $Z$B\nelse$B ; async for $T in $E$B ; with $J$B ; async with $J$B ; try$B\n$H ; "
    "try$B\n$H\nelse$B\nfinally$B ; def $N$G($W) -> $E$B ; def $N()$B ; async def $N()$B ; "
    "@$X\nclass $N$G($R)$B ; class $N$B ; match $Z:\n $M",
}
# What a rule becomes once the program is large enough.
SHORTEST = dict.fromkeys("AOEXZRITPJSDVWU", "$N") | {
    "C": "for $N in $N",
    "H": "except a$B",
    "M": "case 0$B",
}
PART = re.compile(r"\$[A-Z]|\n ?|[^$\n]+")
SETTINGS = [
    "$D",
    "async def f(c):\n $D",
    "async def f(c):\n for b in c:\n $D",
    "def f(a, b):\n class K:\n $D",
    "def f(a):\n def g():\n $D",
    "from __future__ import annotations\nasync def f():\n $D",
]


@functools.cache
def parts_of(template: str) -> list[str]:
    return PART.findall(template)


def expand(template: str, rules: Rules, chance: random.Random, room: float, margin: str) -> str:
    """A line break followed by a space indents the rest of the template."""
    out = []
    for part in parts_of(template):
        if part[0] == "\n":
            margin += part[1:]
            out.append("\n" + margin)
        elif part == "$B":
            block = chance.choice([": $S", ":\n $D", ":\n $D"])
            out.append(expand(block, rules, chance, room, margin))
        elif part[0] == "$":
            stops = part[1] in SHORTEST and chance.random() > room
            chosen = SHORTEST[part[1]] if stops else chance.choice(rules[part[1]])
            out.append(expand(chosen, rules, chance, room * 0.85, margin))
        else:
            out.append(part)
    return "".join(out)


def rules_of(grammar: dict[str, str]) -> Rules:
    return {name: alternatives.split(" ; ") for name, alternatives in grammar.items()}


def generated_programs(count: int, seed: int) -> Iterator[str]:
    chance = random.Random(seed)
    rules = rules_of(GRAMMAR)
    for _ in range(count):
        yield expand(chance.choice(SETTINGS), rules, chance, chance.uniform(1, 3), "") + "\n"
