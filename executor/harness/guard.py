"""The guard: an audit hook that ends the process at a violation, so the snippet cannot catch it.

Only the interpreter's list of hooks leads here. So this module defines no class, which
`object.__subclasses__()` would give away; it uses no attribute of a module that the snippet can
reach; and it calls no method of an object from the snippet.
"""

from _thread import get_ident
from collections.abc import Callable, Iterator
from errno import EACCES, ENOENT
from os import O_ACCMODE, O_CREAT, O_EXCL, O_TRUNC, O_WRONLY, _exit, devnull, getcwd, write
from sys import _getframe, addaudithook, stdlib_module_names
from types import FrameType
from typing import Any

from . import guard_rules as rules
from .errors import SOURCE_FILES
from .library_changes import add_code, add_module, constant_packages, has_changed
from .request import Request
from .wire import EXIT_VIOLATION, OUTGOING, VIOLATION

Arguments = tuple[Any, ...]
NEW = O_CREAT | O_EXCL

# Set once, by `install`.
snippet_globals: dict[str, Any] = {}
runtime_folders: tuple[str, ...] = ()
allowed_imports: tuple[str, ...] = ()
denied_imports: tuple[str, ...] = ()
trusted_packages: tuple[str, ...] = ()
event_prefixes: tuple[str, ...] = ()
# The names that lead to the workspace; none if there is no workspace.
workspace: list[str] = []
reads_files = writes_files = False
# For each event seen so far: its kind and the test that may allow it, or None if unwatched.
watched: dict[str, tuple[str, Callable[[str, Arguments], bool]] | None] = {}

# The threads that are doing so.
fetching_own_frame: set[int] = set()


def hook(event: str, arguments: Arguments) -> None:
    if event not in watched:
        watched[event] = watched.get(next((f for f in event_prefixes if event.startswith(f)), ""))
    rule = watched[event]
    if rule is None or (event == "sys._getframe" and get_ident() in fetching_own_frame):
        return
    if not rule[1](event, arguments) and not is_own_business(rule[0], event, arguments):
        end_run(rule[0])


def sized(data: bytes) -> bytes:
    return len(data).to_bytes(4, "little") + data


def end_run(kind: str) -> None:
    try:
        # The outermost frame is that of the running cell, whose functions may come from others.
        frames = [f for f in stack() if f.f_code.co_filename.startswith(SOURCE_FILES)]
        files = [f.f_code.co_filename for f in frames]
        lines = (f.f_lineno for f in frames if f.f_code.co_filename == files[-1])
        line = next(lines, 0) or 0
        write(OUTGOING, bytes([VIOLATION]) + sized(sized(kind.encode()) + sized(b"%d" % line)))
    finally:
        _exit(EXIT_VIOLATION)


# Where an event comes from.


def stack() -> Iterator[FrameType]:
    """The frames that led to the event, innermost first."""
    # Fetching a frame is an event too. Every other rule stays in force meanwhile.
    thread = get_ident()
    is_nested = thread in fetching_own_frame
    fetching_own_frame.add(thread)
    try:
        frame: FrameType | None = _getframe(1)
    finally:
        if not is_nested:
            fetching_own_frame.discard(thread)
    while frame and frame.f_globals is globals():
        frame = frame.f_back
    while frame:
        yield frame
        frame = frame.f_back


def library_frames() -> Iterator[FrameType]:
    """Those between the event and the nearest frame of the snippet."""
    for frame in stack():
        if frame.f_globals is snippet_globals:
            return
        yield frame


def within(module: str, packages: tuple[str, ...]) -> bool:
    return any(module == package or module.startswith(package + ".") for package in packages)


def belongs_to(frame: FrameType, packages: tuple[str, ...]) -> bool:
    name = dict.get(frame.f_globals, "__name__")
    return type(name) is str and within(name, packages)


def comes_through(packages: tuple[str, ...]) -> bool:
    return any(belongs_to(frame, packages) for frame in library_frames())


def importing() -> bool:
    return any(frame.f_code.co_name == "_find_and_load" for frame in library_frames())


def caller_references(*names: str) -> bool:
    """Whether the calling library names the function itself, and was not passed it."""
    frame = next(library_frames(), None)
    return frame is not None and any(name in frame.f_code.co_names for name in names)


def library_keeps_frame(name: str) -> bool:
    keepers = (
        not belongs_to(frame, rules.FRAME_GETTERS)
        and frame.f_code.co_name not in rules.FRAME_GETTER_FUNCTIONS
        for frame in library_frames()
    )
    return (caller_references(name) and any(keepers)) or importing()


# Where a path leads.


def path_text(path: Any) -> str | None:
    """The text of a path, also of a subclass such as numpy's, without any method of its own."""
    if issubclass(type(path), bytes):
        return bytes.decode(path, errors="surrogateescape")
    return str.__str__(path) if issubclass(type(path), str) else None


def resolved(path: object) -> list[str] | None:
    """The absolute path's parts. `..` is followed only in the workspace, which has no links."""
    text = path_text(path)
    if text is None or not workspace:
        return None
    names = [] if text.startswith("/") else workspace[:]
    for name in text.split("/"):
        if name == "..":
            if names[:-1][: len(workspace)] != workspace:
                return None
            names.pop()
        elif name not in ("", "."):
            names.append(name)
    return names


def in_workspace(path: object) -> bool:
    return (resolved(path) or [])[: len(workspace)] == workspace != []


def leads_to_workspace(path: object) -> bool:
    names = resolved(path)
    return names is not None and names == workspace[: len(names)]


def workspace_is_readable() -> bool:
    return reads_files or any(
        f.f_code.co_filename in rules.FILE_COLLECTORS for f in library_frames()
    )


def is_own_data(path: str) -> bool:
    return any(folder in path and comes_through((owner,)) for owner, folder in rules.DATA_FOLDERS)


def is_runtime_file(path: object) -> bool:
    text = path_text(path) or ""
    return (text + "/").startswith(runtime_folders) and ".." not in text.split("/")


def in_runtime(path: object) -> bool:
    """Whether it is a file of the runtime, and a library has a reason of its own to want it."""
    text = path_text(path) or ""
    return is_runtime_file(text) and (
        rules.ZONE_FOLDER in text.split("/")
        or is_own_data(text + "/")
        or comes_through(rules.RUNTIME_READERS)
    )


def may_read(path: object) -> bool:
    if in_workspace(path) and (workspace_is_readable() or comes_through(rules.WORKSPACE_READERS)):
        return True
    return in_runtime(path) or importing()


def is_own_business(kind: str, event: str, arguments: Arguments) -> bool:
    """For a library whose ways we do not know. What the kernel would refuse it, it gets as an
    error, since libraries probe the machine and manage without."""
    # Native code has no frame of its own, and the snippet cannot import a frame getter.
    getters = tuple(it for it in rules.FRAME_GETTERS if not within(it, allowed_imports))
    if trusted_packages and kind == "frame" and comes_through(getters):
        return True
    if kind in rules.NEVER_OWN_BUSINESS or not comes_through(trusted_packages + rules.PROBERS):
        return False
    if kind in rules.OUT_OF_REACH:
        raise PermissionError(EACCES, rules.OUT_OF_REACH[kind])
    if kind not in ("open", "directory"):
        return True
    path = arguments[0] if arguments else None
    only_reads = kind == "directory" or (event == "open" and not opens_to_write(arguments))
    if only_reads and is_runtime_file(path):
        return True
    if only_reads and not in_workspace(path):
        raise FileNotFoundError(ENOENT, "No such file in the working folder", path_text(path))
    raise PermissionError(EACCES, "The sandbox does not allow this here", path_text(path))


# The tests that guard_rules.EVENTS names. Each says whether the run may go on.


def deny(_event: str, _arguments: Arguments) -> bool:
    if importing():
        # Some libraries try a program or a cache folder as they load, and manage without.
        raise PermissionError
    return False


def while_importing(_event: str, _arguments: Arguments) -> bool:
    return importing()


def opens_to_write(arguments: Arguments) -> bool:
    _, mode, flags = arguments
    return bool(
        flags & (O_ACCMODE | O_CREAT | O_TRUNC) or (type(mode) is str and mode.strip("rbte"))
    )


def permitted_open(event: str, arguments: Arguments) -> bool:
    path, _, flags = arguments
    if type(path) is int:
        # Wrapping a descriptor opens nothing new.
        return caller_references("open") or (bool(workspace) and workspace_is_readable())
    if opens_to_write(arguments):
        sees_nothing = flags & O_ACCMODE == O_WRONLY or flags & O_TRUNC or flags & NEW == NEW
        if writes_files and path_text(path) == devnull:
            return True
        if writes_files and in_workspace(path) and (sees_nothing or workspace_is_readable()):
            return True
        return deny(event, arguments)
    # To quote a line in a SyntaxError, the compiler tries to open names such as "<string>".
    if type(path) is str and path[:1] + path[-1:] == "<>" and "/" not in path:
        return True
    if (
        in_workspace(path)
        and not workspace_is_readable()
        and comes_through(rules.OPTIONAL_FILE_READERS)
    ):
        raise FileNotFoundError
    return may_read(path)


def changes_workspace(event: str, arguments: Arguments) -> bool:
    paths = arguments[: 2 if event == "os.rename" else 1]
    return (writes_files and all(map(in_workspace, paths))) or deny(event, arguments)


def changes_file(event: str, arguments: Arguments) -> bool:
    """A descriptor was checked when it was opened."""
    return (writes_files and type(arguments[0]) is int) or changes_workspace(event, arguments)


def permitted_database(event: str, arguments: Arguments) -> bool:
    """SQLite opens the file natively. Of a path object, only the kernel sees the text."""
    name = path_text(arguments[0])
    is_inside = reads_files and (name is None or in_workspace(name.removeprefix("file:")))
    return name in rules.MEMORY_DATABASES or is_inside or deny(event, arguments)


def permitted_listing(_event: str, arguments: Arguments) -> bool:
    path = arguments[0]
    # No path means the working folder. A descriptor was checked when it was opened.
    return may_read("." if path is None or type(path) is int else path)


def permitted_search(event: str, arguments: Arguments) -> bool:
    """Its path may be any object, and each folder that it enters raises an event of its own."""
    return (bool(workspace) and workspace_is_readable()) or permitted_listing(event, arguments)


def permitted_stat(_event: str, arguments: Arguments) -> bool:
    # A writer asks whether its folder exists, and `resolve` asks about every folder on the way.
    path = "." if type(arguments[0]) is int else arguments[0]
    if in_workspace(path) or leads_to_workspace(path):
        return True
    return in_runtime(path) or comes_through(rules.STAT_CALLERS) or importing()


def permitted_library(_event: str, _arguments: Arguments) -> bool:
    return comes_through(rules.POOL_CONTROLLERS) or importing()


def permitted_pointer(_event: str, _arguments: Arguments) -> bool:
    return comes_through(rules.POINTER_USERS) or importing()


def allowed_import(_event: str, arguments: Arguments) -> bool:
    module, members, level = arguments
    if type(level) is not int or level or any(type(n) is not str for n in (module, *members)):
        return False
    # Importing a submodule binds its package anyway, so the package alone is allowed too.
    return all(
        not within(name, denied_imports)
        and (within(name, allowed_imports) or any(within(a, (name,)) for a in allowed_imports))
        for name in [f"{module}.{member}" for member in members] or [module]
    )


def permitted_exec(event: str, _arguments: Arguments) -> bool:
    if caller_references(*rules.CODE_NAMES[event]) and not (
        event == "exec" and belongs_to(next(library_frames()), rules.EVALUATORS)
    ):
        return True
    return importing()


def permitted_setattr(_event: str, arguments: Arguments) -> bool:
    return (type(arguments[1]) is str and arguments[1] != "__code__") or caller_references(
        "__code__"
    )


def permitted_introspection(event: str, _arguments: Arguments) -> bool:
    return library_keeps_frame(event.rpartition(".")[2])


def collects_files(_event: str, _arguments: Arguments) -> bool:
    """The harness looks for files that the snippet left open."""
    frame = next(library_frames(), None)
    return (frame is not None and frame.f_code.co_filename in rules.FILE_COLLECTORS) or importing()


def own_frame_attribute(_event: str, arguments: Arguments) -> bool:
    return arguments[1] not in rules.FRAME_ATTRIBUTES or library_keeps_frame(arguments[1])


def libraries_are_unchanged(event: str, arguments: Arguments) -> bool:
    if event == rules.CODE_EVENT:
        add_code(arguments)
    elif event == rules.MODULE_EVENT:
        add_module(*arguments)
    elif has_changed():
        end_run("library-store")
    return True


def install(namespace: dict[str, Any], runtime: list[str], job: Request) -> None:
    """This is permanent: the interpreter has no way to remove a hook."""
    global snippet_globals, runtime_folders, allowed_imports, denied_imports, event_prefixes
    global workspace, reads_files, writes_files, trusted_packages
    snippet_globals = namespace
    reads_files, writes_files = job.reads_files, job.writes_files
    if reads_files or writes_files:
        workspace = [name for name in getcwd().split("/") if name]
    runtime_folders = tuple(path.rstrip("/") + "/" for path in runtime)
    allowed_imports = (*job.allowed_imports, *rules.ALWAYS_IMPORTABLE)
    denied_imports = tuple(job.denied_imports)
    trusted_packages = tuple(set(job.trusted_packages) - stdlib_module_names)
    constant_packages.update(rules.CONSTANT_PACKAGES.difference(job.trusted_packages))
    for kind in job.trips:
        for test, events in rules.EVENTS[kind].items():
            watched.update(dict.fromkeys(events, (kind, globals()[test])))
    event_prefixes = tuple(event for event in watched if event.endswith("."))
    addaudithook(hook)
