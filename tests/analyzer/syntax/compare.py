"""Compares snipgate's reading with that of the interpreter that runs this script.

Prints a JSON report for each set of programs.
"""

from __future__ import annotations

import argparse
import ast
import collections
import gc
import json
import re
import subprocess
import sys
import sysconfig
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import programs
from ast_text import ast_text, first_difference
from generator import generated_programs

CODING_LINE = re.compile(rb"([ \t\f]*(#.*)?\n)?[ \t\f]*#.*?coding[:=][ \t]*(?!utf-?8)[-\w.]", re.I)
BROKEN_SPEC = re.compile(rb"""[fF][rR]?['"].*\{[^{}]*:[^{}'"\n]*\n\s*[{}]""")
BIDIRECTIONAL = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
MAGIC = re.compile(r"[ \t\f]*%(%?time|matplotlib|config|(re)?load_ext|autoreload)\b")
COMPILE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError, SystemError)


def source_text(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def compile_error(data: bytes) -> Exception | None:
    try:
        compile(data, "<program>", "exec", dont_inherit=True)
    except COMPILE_ERRORS as error:
        return error
    return None


def documented_refusal(text: bytes, kind: str) -> str | None:
    """Why we refuse a valid program, if docs/internals/parser.md says so and the text agrees."""
    if kind == "source-encoding" and CODING_LINE.match(text):
        return "coding line"
    if kind == "source-encoding":
        decoded = text.decode(errors="replace")
        if decoded.encode() != text:
            return "invalid UTF-8 in a comment"
        if BIDIRECTIONAL.search(decoded):
            return "bidirectional control"
    if kind == "syntax-error" and re.search(
        rb"^from __future__ import.*barry_as_FLUFL", text, re.M
    ):
        return "barry_as_FLUFL"
    if kind == "syntax-error" and sys.version_info[1] in (12, 13) and BROKEN_SPEC.search(text):
        return "line break in a format spec"
    return None


def documented_acceptance(error: Exception, tree: str) -> str | None:
    if "unknown Unicode character name" in str(error) and "String?" in tree:
        return "unknown character name"
    if MAGIC.match(getattr(error, "text", None) or ""):
        return "notebook magic"
    if isinstance(error, SystemError):
        return "bug in CPython's compiler"
    return None


def compare(dump_tree: str, cases: Iterable[tuple[str, bytes]]) -> dict[str, Any]:
    counts: collections.Counter[str] = collections.Counter()
    documented: collections.Counter[str] = collections.Counter()
    disagreements: list[str] = []
    other_lines: list[str] = []
    command = [dump_tree, str(sys.version_info.minor)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        assert reader.stdin and reader.stdout
        for name, data in cases:
            reader.stdin.write(b"%d\n%s" % (len(data), data))
            reader.stdin.flush()
            text = source_text(data)
            error = compile_error(text)
            kind, _, rest = reader.stdout.readline().decode().removesuffix("\n").partition(" ")
            if not kind:
                raise SystemExit(f"dump_tree died on {name}")
            counts["invalid" if error else "valid"] += 1
            if error and kind != "tree":
                line = getattr(error, "lineno", None)
                if line and kind in ("syntax-error", "newer-syntax"):
                    counts["lines compared"] += 1
                    if rest.startswith(f"{line} "):
                        counts["lines equal"] += 1
                    else:
                        other_lines.append(f"{name}: {rest} <> {error}")
            elif error or kind != "tree":
                why = (
                    documented_acceptance(error, rest) if error else documented_refusal(text, kind)
                )
                if why:
                    documented[why] += 1
                else:
                    disagreements.append(f"{name}: {kind} {rest[:100]} <> {error or 'valid'}")
            elif difference := first_difference(rest, ast_text(ast.parse(text), text)):
                disagreements.append(f"{name}: {difference}")
    if reader.returncode != 0:
        raise SystemExit(f"dump_tree ended with status {reader.returncode}")
    return {
        **counts,
        "documented": documented,
        "disagreements": disagreements,
        "other lines": other_lines,
    }


def as_cases(texts: Iterable[str]) -> Iterable[tuple[str, bytes]]:
    return ((ascii(text), text.encode("utf-8", "surrogatepass")) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump_tree")
    parser.add_argument(
        "sets", nargs="+", choices=["library", "embedded", "mutations", "generated"]
    )
    parser.add_argument("--suite", type=Path, action="append", default=[], help="another library")
    parser.add_argument("--count", type=int, default=20_000, help="of random programs")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(5000)
    gc.disable()

    root = Path(sysconfig.get_path("stdlib"))
    files = programs.library_files(root)
    tests = programs.language_tests(list(dict.fromkeys([root, *options.suite])))
    embedded = programs.embedded_programs(tests) if options.sets != ["library"] else []
    report = {}
    for name in options.sets:
        if name == "library":
            paths = dict.fromkeys(files + tests)
            cases: Iterable[tuple[str, bytes]] = ((str(p), p.read_bytes()) for p in paths)
        elif name == "embedded":
            cases = as_cases(embedded)
        elif name == "generated":
            cases = as_cases(generated_programs(options.count, options.seed))
        else:
            candidates = programs.short_statements(files[::20] + tests) + embedded
            originals = [
                text
                for text in candidates
                if text.isascii() and 8 < len(text.strip()) < 1000
                if not compile_error(text.encode())
            ]
            cases = as_cases(programs.mutations(originals, options.count, options.seed))
        report[name] = compare(options.dump_tree, cases)
    json.dump(report, sys.stdout, indent=1)


if __name__ == "__main__":
    main()
