"""The audit hook. It ends the process at a violation, so the snippet has nothing to catch.

Only the interpreter's list of hooks refers to the guard. It uses no attribute of a shared module
and calls no method of an object from the snippet, since the snippet could have replaced either.
"""

from collections.abc import Callable, Iterator
from os import O_ACCMODE, O_CREAT, O_TRUNC, _exit
from sys import _getframe, addaudithook
from types import FrameType
from typing import Any

from . import guard_rules as rules
from . import wire

Test = Callable[[str, tuple[Any, ...]], bool]


def within(module: str, packages: tuple[str, ...]) -> bool:
    return any(module == package or module.startswith(package + ".") for package in packages)


def module_of(frame: FrameType) -> str:
    name = dict.get(frame.f_globals, "__name__")
    return name if type(name) is str else ""


def plain_path(path: object) -> str:
    """The path if it can be judged by its text, or else the empty string."""
    if type(path) is bytes:
        path = path.decode(errors="replace")
    return path if type(path) is str and path[:1] == "/" and ".." not in path.split("/") else ""


class Guard:
    def __init__(
        self,
        namespace: dict[str, Any],
        runtime: list[str],
        allowed: list[str],
        denied: list[str],
        trips: list[str],
    ) -> None:
        self.namespace = namespace
        self.runtime = tuple(path.rstrip("/") + "/" for path in runtime)
        self.allowed = (*allowed, *rules.ALWAYS_IMPORTABLE)
        self.denied = tuple(denied)
        self.rules: dict[str, tuple[str, Test] | None] = {
            event: (kind, getattr(self, test))
            for kind in trips
            for test, events in rules.EVENTS[kind].items()
            for event in events
        }
        self.families = [event for event in self.rules if event.endswith(".")]
        self.expects_own_event = False

    def hook(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in self.rules:
            family = next((name for name in self.families if event.startswith(name)), "")
            self.rules[event] = self.rules.get(family)
        rule = self.rules[event]
        if rule is None:
            return
        if self.expects_own_event and event == "sys._getframe":
            self.expects_own_event = False
        elif not rule[1](event, arguments):
            self.trip(rule[0])

    def trip(self, kind: str) -> None:
        try:
            lines = (frame.f_lineno for frame in self.stack() if self.is_snippet(frame))
            wire.send(wire.VIOLATION, kind, next(lines, 0) or 0)
        finally:
            _exit(wire.EXIT_VIOLATION)

    # Where an event comes from.

    def stack(self) -> Iterator[FrameType]:
        """The frames that led to the event, innermost first."""
        # Looking at the stack is an event too. Exactly that one is let through: there is no state
        # in which the guard is off.
        self.expects_own_event = True
        try:
            frame: FrameType | None = _getframe(1)
        finally:
            self.expects_own_event = False
        while frame and frame.f_globals is globals():
            frame = frame.f_back
        while frame:
            yield frame
            frame = frame.f_back

    def is_snippet(self, frame: FrameType) -> bool:
        return frame.f_globals is self.namespace

    def library_frames(self) -> Iterator[FrameType]:
        """Those between the event and the nearest frame of the snippet."""
        for frame in self.stack():
            if self.is_snippet(frame):
                return
            yield frame

    def comes_through(self, packages: tuple[str, ...]) -> bool:
        return any(within(module_of(frame), packages) for frame in self.library_frames())

    def importing(self) -> bool:
        return any(frame.f_code.co_name == "_find_and_load" for frame in self.library_frames())

    def library_names(self, names: frozenset[str]) -> bool:
        """Whether a library meant the event, and did not merely call what it was handed."""
        frame = next(self.library_frames(), None)
        return frame is not None and not names.isdisjoint(frame.f_code.co_names)

    def library_keeps_frame(self, name: str) -> bool:
        keepers = (
            not within(module_of(frame), rules.FRAME_BROKERS)
            and frame.f_code.co_name not in rules.FRAME_BROKER_FUNCTIONS
            for frame in self.library_frames()
        )
        return (self.library_names(frozenset({name})) and any(keepers)) or self.importing()

    def may_read(self, path: object) -> bool:
        text = plain_path(path)
        if (text + "/").startswith(self.runtime) and (
            rules.ZONE_FOLDER in text.split("/") or self.comes_through(rules.RUNTIME_READERS)
        ):
            return True
        return self.importing()

    # The tests that guard_rules.EVENTS names. Each says whether the run may go on.

    def never(self, _event: str, _arguments: tuple[Any, ...]) -> bool:
        if self.importing():
            # Some libraries try a program or a cache folder as they load, and manage without.
            raise PermissionError
        return False

    def while_importing(self, _event: str, _arguments: tuple[Any, ...]) -> bool:
        return self.importing()

    def reads_runtime(self, event: str, arguments: tuple[Any, ...]) -> bool:
        path, mode, flags = arguments
        if flags & (O_ACCMODE | O_CREAT | O_TRUNC) or (type(mode) is str and mode.strip("rbte")):
            return self.never(event, arguments)
        # To quote a line in a SyntaxError, the compiler tries to open names such as "<string>".
        if type(path) is str and path[:1] + path[-1:] == "<>" and "/" not in path:
            return True
        return self.may_read(path)

    def lists_runtime(self, _event: str, arguments: tuple[Any, ...]) -> bool:
        return self.may_read(arguments[0])

    def own_probe(self, _event: str, _arguments: tuple[Any, ...]) -> bool:
        return self.comes_through(rules.PROBERS) or self.importing()

    def allowed_import(self, _event: str, arguments: tuple[Any, ...]) -> bool:
        module, members, level = arguments
        if type(level) is not int or level or any(type(n) is not str for n in (module, *members)):
            return False
        names = [f"{module}.{member}" for member in members] or [module]
        # Importing a submodule binds its package anyway, so the package alone is allowed too.
        return all(
            not within(name, self.denied)
            and (within(name, self.allowed) or any(within(a, (name,)) for a in self.allowed))
            for name in names
        )

    def own_code(self, event: str, _arguments: tuple[Any, ...]) -> bool:
        if self.library_names(rules.CODE_NAMES[event]):
            caller = module_of(next(self.library_frames()))
            if event != "exec" or not within(caller, rules.EVALUATORS):
                return True
        return self.importing()

    def keeps_code(self, _event: str, arguments: tuple[Any, ...]) -> bool:
        if type(arguments[1]) is str and arguments[1] != "__code__":
            return True
        return self.library_names(frozenset({"__code__"}))

    def own_frame(self, _event: str, _arguments: tuple[Any, ...]) -> bool:
        return self.library_keeps_frame("_getframe")

    def own_frame_attribute(self, _event: str, arguments: tuple[Any, ...]) -> bool:
        return arguments[1] not in rules.FRAME_ATTRIBUTES or self.library_keeps_frame(arguments[1])


def arm(
    namespace: dict[str, Any],
    runtime: list[str],
    allowed: list[str],
    denied: list[str],
    trips: list[str],
) -> None:
    """For good: the interpreter has no way to remove a hook."""
    addaudithook(Guard(namespace, runtime, allowed, denied, trips).hook)
