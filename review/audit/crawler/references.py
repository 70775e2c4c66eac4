"""Finds out which of the things that the tables name exist, whether or not a snippet reaches them.

A reference is a subject, where `*` is any text, and perhaps a parameter with its position:
`numpy.load`, `*.to_csv(path_or_buf@0)`, `*(usetex)`.
"""

import functools
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from . import classes, signatures
from .loading import NO_API
from .members import MISSING, expand, is_a, public_names, read, resolve

REFERENCE = re.compile(r"(.*?)(?:\((\w*)(?:@(\d+))?\))?")
# An attribute that only instances have.
INSTANCE_ONLY = object()


class Index:
    def __init__(
        self, modules: dict[str, ModuleType], members: list[str], samples: list[object]
    ) -> None:
        self.modules = modules
        # By last name: each owner's name, and the value.
        self.parts: dict[str, list[tuple[str, object]]] = defaultdict(list)
        # What a function may take among its `**keywords` shows only in the code that reads them.
        self.words: set[object] = set()
        for path in members:
            owner, _, name = path.rpartition(".")
            self.add(owner, name, resolve(path, modules))
        for cls in classes.all_classes():
            self.add_class(cls)
        for sample in samples:
            for name in public_names(sample):
                owner = classes.class_name(classes.definer(type(sample), name))
                self.parts[name].append((owner, INSTANCE_ONLY))

    def add(self, owner: str, name: str, value: object) -> None:
        self.parts[name].append((owner, value))
        if code := signatures.code_of(value):
            self.words.update(code.co_varnames, (c for c in code.co_consts if type(c) is str))

    def add_class(self, cls: type) -> None:
        owner = classes.class_name(cls)
        for name, stored in list(vars(cls).items()):
            bound = is_a(stored, (classmethod, staticmethod, functools.partialmethod))
            self.parts[name].append((owner, read(cls, name) if bound else stored))
        for name in classes.mentioned_names(cls):
            self.parts[name].append((owner, INSTANCE_ONLY))
        for code in classes.own_code(cls):
            self.words.update(code.co_varnames, (c for c in code.co_consts if type(c) is str))

    def values(self, subject: str) -> Iterator[object]:
        if "*" not in subject and (value := resolve(subject, self.modules)) is not MISSING:
            yield value
            return
        if "*" in subject and not subject.startswith("*"):
            paths = (path for path in expand(subject, self.modules) if "*" not in path)
            yield from (resolve(path, self.modules) for path in paths)
        pattern = re.compile(".*".join(map(re.escape, subject.split("*"))))
        last = subject.rpartition(".")[2]
        for name in self.parts if "*" in last else [last]:
            for owner, value in self.parts.get(name, []):
                if pattern.fullmatch(f"{owner}.{name}"):
                    yield value

    def takes(self, value: object, name: str, position: int | None) -> bool:
        signature = signatures.parameters(value)
        if signature is not None and name in signature:
            return position in (None, signature[name])
        if signature is not None and position is not None:
            rest = signature.get("*")
            # The name of an argument that is only ever given by position is the table's choice.
            if (rest is not None and rest <= position) or (
                not name and position in signature.values()
            ):
                return True
        if signature and "**" not in signature:
            return False
        return not name or name in self.words or name in str(read(value, "__doc__"))

    def exists(self, reference: str) -> bool:
        parts = REFERENCE.fullmatch(reference)
        assert parts
        subject, name, position = parts.groups()
        if subject == "*" and name:
            return name in self.words or name in self.parts or f"set_{name}" in self.parts
        values = self.values(subject.replace("[]", ""))
        if name is None:
            return any(True for _ in values)
        seen = opaque = False
        for value in values:
            if not callable(value):
                opaque = True
            elif self.takes(value, name, int(position) if position else None):
                return True
            else:
                seen = True
        return opaque and not seen and name in self.words


def source_pattern(reference: str) -> tuple[str, str] | None:
    """For an attribute or a keyword: its name, and a regex for where it is defined."""
    if found := re.fullmatch(r"\*\((.+)\)", reference):
        # A library may take another spelling of a value for the same.
        return found[1].lower(), f"(?i)[\"']{re.escape(found[1])}[\"']"
    if found := re.fullmatch(r"\*\.(\w+)", reference):
        return found[1], rf'def {found[1]}\(|\b{found[1]} = |\["{found[1]}"\] = '
    if found := re.fullmatch(r"\*\.(\w+)\((\w+)(@\d+)?\)", reference):
        return found[1], rf"def {found[1]}\([^)]*\b{found[2]}\b"
    return None


def sources(modules: dict[str, ModuleType]) -> Iterator[str]:
    for name in sorted({name.partition(".")[0] for name in modules} - sys.stdlib_module_names):
        for top in getattr(sys.modules.get(name), "__path__", []):
            for folder, children, files in os.walk(top):
                children[:] = [child for child in children if child not in NO_API]
                for file in files:
                    if file.endswith(".py") and os.path.isfile(path := Path(folder, file)):
                        yield path.read_text(encoding="utf-8", errors="replace")


def matched(
    references: list[str], modules: dict[str, ModuleType], members: list[str], samples: list[object]
) -> list[str]:
    if not references:
        return []
    index = Index(modules, members, samples)
    found = {reference for reference in references if index.exists(reference)}
    # A library loads some of its classes only when they are needed. For a class that is loaded,
    # the index has already checked the position.
    missing = {
        reference: pattern
        for reference in set(references) - found
        if (pattern := source_pattern(reference))
        and (
            "@" not in reference
            or all(it is INSTANCE_ONLY for _, it in index.parts.get(pattern[0], []))
        )
    }
    for text in sources(modules) if missing else ():
        found.update(
            reference
            for reference, (word, regex) in missing.items()
            if word in text and re.search(regex, text)
        )
    return sorted(found)
