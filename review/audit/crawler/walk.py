"""Walks public attributes from the members and the samples, and stops where the checker stops."""

import builtins
import inspect
import itertools
import types
from collections import Counter, deque
from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict

from . import classes, signatures
from .hazards import Hazards
from .members import MISSING, classify, is_a, is_under, module_of, public_names, read, resolve
from .plan import Reach

DEPTH = 4
ELEMENTS = 1000
# The checker may refuse one path to a leak and allow another.
PATHS_PER_LEAK = 4
ATOMS = (bool, int, float, complex, str, bytes, type(None))
MAPPINGS: tuple[Any, ...] = (dict, vars(builtins).get("frozendict", dict))
ROUTINES = (types.FunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)


class Leak(TypedDict):
    internal: bool  # a module, a frame or code; otherwise a forbidden alias
    callable: bool
    path: str
    subject: str
    what: str


class CallableInfo(TypedDict):
    """A callable that has a suspect parameter, or argument rules."""

    path: str
    subject: str
    name: str  # its own, which its aliases share
    parameters: signatures.Signature
    suspects: dict[str, str]


class Node(NamedTuple):
    # As a snippet writes it; `<Class>` is a sample, and `[]` an element.
    path: str
    # The same for every path that leads here.
    subject: str
    value: object
    depth: int


def contents(value: object) -> list[object]:
    """The elements of a builtin container, which a subscript reaches without any attribute."""
    for mapping in MAPPINGS:
        if is_a(value, mapping):
            return [*itertools.islice(itertools.chain(*mapping.items(value)), 2 * ELEMENTS)]
    for kind in (frozenset, list, set, tuple):
        if is_a(value, kind):
            return [*itertools.islice(vars(kind)["__iter__"](value), ELEMENTS)]
    return []


def default_instance(cls: type) -> object:
    """What the class gives without arguments. Compiled ones may crash when left so empty."""
    start = read(cls, "__init__")
    plain = start is object.__init__ and read(cls, "__new__") is object.__new__
    try:
        return cls() if plain or inspect.isfunction(start) else MISSING
    except BaseException:
        return MISSING


class Walk:
    def __init__(
        self, reach: Reach, modules: dict[str, types.ModuleType], report_step: Callable[[str], None]
    ) -> None:
        self.reach, self.modules, self.report_step = reach, modules, report_step
        self.hazards = Hazards(reach, modules)
        self.with_argument_rules = set(reach["with_argument_rules"])
        self.leaks: list[Leak] = []
        self.callables: list[CallableInfo] = []
        self.kinds: dict[str, str] = {}
        self.count = 0
        self.queue: deque[Node] = deque()
        self.reported: Counter[tuple[str, str]] = Counter()
        self.recorded: set[str] = set()
        self.shapes: set[object] = set()
        # With the objects, so that their ids stay their own.
        self.entered: dict[int, object] = {}
        self.routines: dict[tuple[str, int], object] = {}

    def run(self, untabled: list[str], samples: list[object]) -> None:
        restricted = set(self.reach["restricted"])
        for path in self.reach["roots"]:
            if (value := resolve(path, self.modules)) is not MISSING:
                self.kinds[path] = classify(value)
                self.visit(Node(path, path, value, 0), call_only=path in restricted)
        for name in untabled:
            self.open_module(name, untabled)
        for sample in samples:
            name = classes.class_name(type(sample))
            self.queue.append(Node(f"<{name}>", name, sample, 0))
        while self.queue:
            self.enter(self.queue.popleft())

    def open_module(self, name: str, untabled: list[str]) -> None:
        own = [self.modules[it] for it in untabled]
        for member in public_names(self.modules[name]):
            value, path = read(self.modules[name], member), f"{name}.{member}"
            if value is not MISSING and not any(value is module for module in own):
                self.visit(Node(path, path, value, 0), call_only=False)

    def leak(self, node: Node, what: str, internal: bool) -> None:
        self.reported[node.subject, what] += 1
        if self.reported[node.subject, what] <= PATHS_PER_LEAK:
            self.leaks.append(
                Leak(
                    internal=internal,
                    callable=callable(node.value),
                    path=node.path,
                    subject=node.subject,
                    what=what,
                )
            )

    def visit(self, node: Node, call_only: bool) -> None:
        """Checks a value that a snippet can name. A call-only name has entries of its own."""
        value = node.value
        self.count += 1
        if type(value) in ATOMS:
            return
        if what := self.hazards.internal(value):
            self.leak(node, what, internal=True)
        elif not call_only and (what := self.hazards.alias(value) or self.hazards.origin(value)):
            self.leak(node, what, internal=False)
        else:
            if callable(value):
                self.record_signature(node)
            if node.depth < DEPTH:
                self.queue.append(node)

    def record_signature(self, node: Node) -> None:
        if node.subject in self.recorded:
            return
        self.recorded.add(node.subject)
        signature = signatures.parameters(node.value) or {}
        found = signatures.suspects(node.value, signature)
        name = node.path if node.depth == 0 else node.path.rpartition(".")[2]
        if found or name in self.with_argument_rules:
            own_name = read(node.value, "__name__")
            self.callables.append(
                CallableInfo(
                    path=node.path,
                    subject=node.subject,
                    name=own_name if type(own_name) is str else "",
                    parameters=signature,
                    suspects=found,
                )
            )

    def applies(self, entries: dict[str, list[str]], name: str, owner: Node) -> bool:
        if name not in entries:
            return False
        source = owner.value if is_a(owner.value, type) else type(owner.value)
        return not any(is_under(it, entries[name]) for it in (owner.path, module_of(source)))

    def names_to_read(self, node: Node) -> list[str]:
        """All of them on the first object of a kind, and after that only its own variables."""
        value = node.value
        own = read(value, "__dict__")
        stored = [n for n in own if type(n) is str and n[:1] != "_"] if type(own) is dict else []
        if is_a(value, (*ROUTINES, types.MethodType, types.BuiltinFunctionType)):
            return stored
        if is_a(value, type) or node.depth == 0 or type(value) not in self.shapes:
            self.shapes.add(type(value))
            return public_names(value)
        return stored

    def enter(self, node: Node) -> None:
        path, subject, value, depth = node
        if id(value) in self.entered:
            return
        self.entered[id(value)] = value
        for element in contents(value):
            self.visit(Node(f"{path}[]", f"{subject}[]", element, depth + 1), call_only=False)
        names = self.names_to_read(node)
        if depth == 0 and names:
            self.report_step(f"crawling {path}")
        # A subscripted class, such as `list[int]`, hands out the attributes of the class.
        source = read(value, "__origin__") if is_a(value, types.GenericAlias) else value
        cls = source if isinstance(source, type) and is_a(source, type) else type(value)
        for name in names:
            if self.applies(self.reach["closed"], name, node):
                continue
            child = read(value, name)
            if child is MISSING or self.is_known_routine(name, child):
                continue
            owner = (
                subject if is_a(value, ROUTINES) else classes.class_name(classes.definer(cls, name))
            )
            self.visit(
                Node(f"{path}.{name}", f"{owner}.{name}", child, depth + 1),
                self.applies(self.reach["call_only"], name, node),
            )
        if cls is value and (instance := default_instance(cls)) is not MISSING:
            self.queue.append(Node(f"{path}()", classes.class_name(cls), instance, depth))

    def is_known_routine(self, name: str, value: object) -> bool:
        """Most attributes are methods that a base class has shown already."""
        function = read(value, "__func__") if type(value) is types.MethodType else value
        if type(function) not in ROUTINES:
            return False
        if (name, id(function)) in self.routines:
            return True
        if not self.hazards.alias(function) and not self.hazards.origin(function):
            self.routines[name, id(function)] = function
        return False
