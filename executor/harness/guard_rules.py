"""Lists the events that the guard watches, and the libraries that it exempts. See guard.py."""

# Events of our own, for what the interpreter does not audit; audit_events.py raises them.
IMPORT_EVENT = "snipgate.import"
STAT_EVENT = "snipgate.stat"
# The snippet's code is about to run; it has been given a module; it has ended.
CODE_EVENT = "snipgate.code"
MODULE_EVENT = "snipgate.module"
END_EVENT = "snipgate.end"

# For each kind that a policy can switch on: the audit events, under the name of the function in
# guard.py that may allow them. A name that ends in a dot is a family of events.
EVENTS: dict[str, dict[str, tuple[str, ...]]] = {
    "open": {
        "permitted_open": ("open",),
        "changes_workspace": ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "tempfile."),
        "changes_file": ("os.chmod", "os.truncate", "os.utime"),
        "permitted_database": ("sqlite3.connect",),
        "deny": ("os.chown", "os.link", "os.symlink", "os.setxattr", "os.removexattr"),
    },
    "import": {"allowed_import": (IMPORT_EVENT,)},
    "directory": {
        "permitted_listing": ("os.listdir", "os.scandir"),
        "permitted_search": ("os.walk", "glob.glob", "pathlib."),
        "permitted_stat": (STAT_EVENT,),
        "while_importing": ("os.chdir", "os.fwalk", "os.getxattr", "os.listxattr"),
    },
    "ctypes": {
        "permitted_library": ("ctypes.dlopen", "ctypes.dlsym", "ctypes.dlsym/handle"),
        "deny": ("sqlite3.enable_load_extension", "sqlite3.load_extension"),
        "permitted_pointer": ("ctypes.",),
    },
    "process": {
        "deny": (
            *("os.exec", "os.fork", "os.forkpty", "os.kill", "os.killpg", "os.posix_spawn"),
            *("os.spawn", "os.system", "pty.spawn", "signal.pthread_kill", "subprocess.Popen"),
            *("_posixsubprocess.fork_exec", "webbrowser.open"),
        )
    },
    "socket": {
        "while_importing": ("socket.gethostname",),
        "deny": ("socket.", "urllib.Request", "http.client.", "ftplib.", "smtplib."),
    },
    "exec": {
        "permitted_exec": ("compile", "exec", "code.__new__", "function.__new__"),
        "permitted_setattr": ("object.__setattr__",),
    },
    "deserialise": {"while_importing": ("marshal.", "pickle.")},
    "frame": {
        "permitted_introspection": ("sys._getframe", "gc.get_referents"),
        "collects_files": ("gc.get_objects",),
        "own_frame_attribute": ("object.__getattr__",),
        "libraries_are_unchanged": (CODE_EVENT, MODULE_EVENT, END_EVENT),
        "while_importing": (
            *("sys._current_frames", "sys._current_exceptions", "sys.addaudithook"),
            *("sys.setprofile", "sys.settrace", "sys.monitoring.", "gc."),
        ),
    },
}

# For the packages that a policy trusts: the kinds that still end the run, and those that fail.
NEVER_OWN_BUSINESS = ("import", "exec")
OUT_OF_REACH = {
    "process": "The sandbox cannot start other programs",
    "socket": "The sandbox has no network",
}

MEMORY_DATABASES = ("", ":memory:")

FRAME_ATTRIBUTES = frozenset({"tb_frame", "gi_frame", "cr_frame", "ag_frame"})

# The names by which code that means to raise the event would refer to the operation.
CODE_NAMES = {
    "compile": ("compile", "eval", "exec"),
    "exec": ("eval", "exec"),
    "code.__new__": ("CodeType", "replace"),
    "function.__new__": ("FunctionType",),
}

# The harness's own code that reads the workspace for artifacts, whatever the snippet may do.
FILE_COLLECTORS = tuple(
    f"<harness.{name}>" for name in ("artifacts", "kept_files", "session_files", "workspace")
)

# A module's name below also covers its submodules.

# These run text that their caller gives them.
EVALUATORS = (
    *("bdb", "cProfile", "code", "doctest", "profile", "profiling", "runpy", "timeit", "trace"),
    "typing",
)

# These ask the machine about itself, and manage without an answer as trusted packages do.
PROBERS = ("platform",)

# These give a frame to their caller, so it is the caller that is checked.
FRAME_GETTERS = ("inspect",)
FRAME_GETTER_FUNCTIONS = frozenset({"walk_stack", "walk_tb"})

# These read files of the runtime: source lines for warnings, time zones, tables of numbers.
RUNTIME_READERS = (
    *("linecache", "importlib.metadata", "sysconfig"),
    *("zoneinfo", "pytz", "dateutil", "scipy.stats", "scipy.special"),
)

# Each of these reads the runtime's folders of one name: fonts, styles and bundled data sets.
DATA_FOLDERS = (
    ("matplotlib", "/mpl-data/"),
    *((owner, folder) for owner in ("matplotlib", "PIL") for folder in ("/fonts/", "/.fonts/")),
    ("sklearn.datasets", "/sklearn/datasets/"),
    ("statsmodels.datasets", "/statsmodels/datasets/"),
)

# These read their own temporary files in a workspace that the snippet may only write.
WORKSPACE_READERS = ("openpyxl.writer", "matplotlib.animation")
# These try a name that they do not know as a file, on the way to an error that scripts catch.
OPTIONAL_FILE_READERS = ("matplotlib.style",)

# These ask whether something is a file without meaning to open one for the snippet.
STAT_CALLERS = (*RUNTIME_READERS, "inspect", "pandas.io.json", "threadpoolctl")

# These call the loaded BLAS and OpenMP libraries, to size their pools.
POOL_CONTROLLERS = ("threadpoolctl", "harness.thread_pools")

# These pass pointers to their own native callbacks.
POINTER_USERS = ("scipy.stats", "scipy.integrate", "harness.adapters", *POOL_CONTROLLERS)

# Native code opens time zones with no frame of its own, so they go by the name of their folder.
ZONE_FOLDER = "zoneinfo"

# These change none of their public objects but library_changes.CHANGING_MEMBERS.
CONSTANT_PACKAGES = frozenset(
    {"numpy", "pandas", "scipy", "__future__", "abc", "array", "base64", "bisect", "calendar"}
    | {"cmath", "collections", "colorsys", "contextlib", "copy", "dataclasses", "datetime"}
    | {"decimal", "difflib", "enum", "fractions", "functools", "graphlib", "hashlib", "heapq"}
    | {"itertools", "json", "math", "numbers", "operator", "pprint", "random", "re", "statistics"}
    | {"string", "struct", "textwrap", "time", "typing", "unicodedata", "uuid", "warnings"}
    | {"zoneinfo"}
)

ALWAYS_IMPORTABLE = ("__future__",)
