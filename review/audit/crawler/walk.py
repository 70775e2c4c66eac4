"""Walks public attributes from the members and the samples, and stops where the checker stops."""

import inspect
import itertools
import types
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple, TypedDict

from . import classes, signatures
from .hazards import Hazards
from .members import MISSING, classify, is_a, is_under, module_of, public_names, read, resolve
from .plan import Reach

DEPTH = 4
ELEMENTS = 1000
# The checker may refuse one path to a leak and allow another.
PATHS_PER_LEAK = 4
ATOMS = (bool, int, float, complex, str, bytes, type(None))
ROUTINES = (types.FunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)


class Leak(TypedDict):
    kind: str  # "internal" or "alias"
    path: str
    subject: str
    what: str


class Taker(TypedDict):
    """A callable that has a suspect parameter, or argument rules."""

    path: str
    subject: str
    parameters: signatures.Signature
    suspects: dict[str, str]


class Place(NamedTuple):
    # As a snippet writes it; `<Class>` is a sample, and `[]` an element.
    path: str
    # The same for every path that leads here.
    subject: str
    value: object
    depth: int


def contents(value: object) -> list[object]:
    """The elements of a builtin container, which a subscript reaches without any attribute."""
    if isinstance(value, dict) and is_a(value, dict):
        return [*itertools.islice(itertools.chain(*dict.items(value)), 2 * ELEMENTS)]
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
        self, reach: Reach, modules: dict[str, types.ModuleType], announce: Callable[[str], None]
    ) -> None:
        self.reach, self.modules, self.announce = reach, modules, announce
        self.hazards = Hazards(reach, modules)
        self.ruled = set(reach["ruled"])
        self.leaks: list[Leak] = []
        self.takers: list[Taker] = []
        self.kinds: dict[str, str] = {}
        self.count = 0
        self.queue: deque[Place] = deque()
        self.reported: Counter[tuple[str, str]] = Counter()
        self.signed: set[str] = set()
        self.shapes: set[object] = set()
        # With the objects, so that their ids stay their own.
        self.entered: dict[int, object] = {}
        self.routines: dict[tuple[str, int], object] = {}

    def run(self, untabled: list[str], samples: list[object]) -> None:
        restricted = set(self.reach["restricted"])
        for path in self.reach["roots"]:
            if (value := resolve(path, self.modules)) is not MISSING:
                self.kinds[path] = classify(value)
                self.meet(Place(path, path, value, 0), watched=path in restricted)
        for name in untabled:
            self.open_module(name, untabled)
        for sample in samples:
            name = classes.class_name(type(sample))
            self.queue.append(Place(f"<{name}>", name, sample, 0))
        while self.queue:
            self.enter(self.queue.popleft())

    def open_module(self, name: str, untabled: list[str]) -> None:
        own = [self.modules[it] for it in untabled]
        for member in public_names(self.modules[name]):
            value, path = read(self.modules[name], member), f"{name}.{member}"
            if value is not MISSING and not any(value is module for module in own):
                self.meet(Place(path, path, value, 0), watched=False)

    def leak(self, kind: str, place: Place, what: str) -> None:
        self.reported[place.subject, what] += 1
        if self.reported[place.subject, what] <= PATHS_PER_LEAK:
            self.leaks.append(Leak(kind=kind, path=place.path, subject=place.subject, what=what))

    def meet(self, place: Place, watched: bool) -> None:
        """Judges a value that a snippet can name. A watched name has entries of its own."""
        value = place.value
        self.count += 1
        if type(value) in ATOMS:
            return
        if what := self.hazards.internal(value):
            self.leak("internal", place, what)
        elif not watched and (what := self.hazards.alias(value) or self.hazards.origin(value)):
            self.leak("alias", place, what)
        else:
            if callable(value):
                self.sign(place)
            if place.depth < DEPTH:
                self.queue.append(place)

    def sign(self, place: Place) -> None:
        if place.subject in self.signed:
            return
        self.signed.add(place.subject)
        signature = signatures.parameters(place.value) or {}
        found = signatures.suspects(place.value, signature)
        name = place.path if place.depth == 0 else place.path.rpartition(".")[2]
        if found or name in self.ruled:
            self.takers.append(
                Taker(path=place.path, subject=place.subject, parameters=signature, suspects=found)
            )

    def holds(self, entries: dict[str, list[str]], name: str, owner: Place) -> bool:
        if name not in entries:
            return False
        source = owner.value if is_a(owner.value, type) else type(owner.value)
        return not any(is_under(it, entries[name]) for it in (owner.path, module_of(source)))

    def names_to_read(self, place: Place) -> list[str]:
        """All of them on the first object of a kind, and after that only its own variables."""
        value = place.value
        own = read(value, "__dict__")
        stored = [n for n in own if type(n) is str and n[:1] != "_"] if type(own) is dict else []
        if is_a(value, (*ROUTINES, types.MethodType, types.BuiltinFunctionType)):
            return stored
        if is_a(value, type) or place.depth == 0 or type(value) not in self.shapes:
            self.shapes.add(type(value))
            return public_names(value)
        return stored

    def enter(self, place: Place) -> None:
        path, subject, value, depth = place
        if id(value) in self.entered:
            return
        self.entered[id(value)] = value
        for element in contents(value):
            self.meet(Place(f"{path}[]", f"{subject}[]", element, depth + 1), watched=False)
        names = self.names_to_read(place)
        if depth == 0 and names:
            self.announce(f"crawling {path}")
        # A subscripted class, such as `list[int]`, hands out the attributes of the class.
        source = read(value, "__origin__") if is_a(value, types.GenericAlias) else value
        cls = source if isinstance(source, type) and is_a(source, type) else type(value)
        for name in names:
            if self.holds(self.reach["closed"], name, place):
                continue
            child = read(value, name)
            if child is MISSING or self.is_known_routine(name, child):
                continue
            owner = (
                subject if is_a(value, ROUTINES) else classes.class_name(classes.definer(cls, name))
            )
            self.meet(
                Place(f"{path}.{name}", f"{owner}.{name}", child, depth + 1),
                self.holds(self.reach["watched"], name, place),
            )
        if cls is value and (instance := default_instance(cls)) is not MISSING:
            self.queue.append(Place(f"{path}()", classes.class_name(cls), instance, depth))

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
