"""The reasons for which a refusal is right: one predicate for each thing that a profile withholds.

A predicate yields the nodes that certainly use the thing. It never yields what only might, so a
computed string or a public member that snipgate's tables lack has no reason here.
"""

import ast
import re
import sys
from collections.abc import Callable, Iterator

from .profiles import Profile
from .snippet import Snippet, is_under, last_name
from .undefined import undefined_names

Nodes = Iterator[ast.AST]
Reason = Callable[[Snippet, Profile], Nodes]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def text_of(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def keywords_set_to(snippet: Snippet, name: str, value: bool) -> Nodes:
    for keyword in snippet.all(ast.keyword):
        given = keyword.value
        if keyword.arg == name and isinstance(given, ast.Constant) and given.value is value:
            yield snippet.parent[keyword]


IMPURE_STANDARD_MODULES = words("""
    argparse asyncio builtins bz2 code concurrent ctypes dis doctest gc glob gzip http importlib
    inspect io locale logging lzma marshal mmap multiprocessing optparse os pathlib pdb pickle
    platform pydoc shelve shutil signal socket sqlite3 subprocess sys tarfile tempfile threading
    timeit traceback tracemalloc unittest urllib webbrowser zipfile
""")
# Their job is processes, sockets, native code or frames.
UNWORKABLE_STANDARD_MODULES = words("""
    subprocess multiprocessing pty webbrowser venv ensurepip concurrent.futures.process
    concurrent.futures.ProcessPoolExecutor socket socketserver ssl http.client http.server
    urllib.request ftplib imaplib poplib smtplib telnetlib xmlrpc tkinter turtle ctypes pdb bdb
""")


def outside_module(snippet: Snippet, profile: Profile) -> Nodes:
    """Imports another package, or a standard module that reaches the system or the interpreter."""
    withheld = UNWORKABLE_STANDARD_MODULES if profile.lenient else IMPURE_STANDARD_MODULES
    for alias, path in snippet.imports:
        is_standard = path.partition(".")[0] in sys.stdlib_module_names
        if (not is_standard or is_under(path, withheld)) and not is_under(path, profile.libraries):
            yield alias


# The projects call these private, but list the exceptions in their reference manuals.
INTERNAL_MODULES = words("numpy.core numpy.compat pandas.core pandas.compat")
DOCUMENTED_INTERNALS = words("numpy.core.records numpy.core.defchararray")


def private_module(snippet: Snippet, _: Profile) -> Nodes:
    """Imports a name with an underscore, or uses a module that its project calls private."""
    for alias, path in snippet.imports:
        if re.search(r"\._(?!_version__)", path):
            yield alias
    for node in snippet.members(INTERNAL_MODULES):
        whole = node
        while isinstance(snippet.parent[whole], ast.Attribute):
            whole = snippet.parent[whole]
        if not is_under(
            snippet.path_of(whole) or dict(snippet.mentions)[node], DOCUMENTED_INTERNALS
        ):
            yield node


PUBLIC_UNDERSCORES = words("""
    __name__ __qualname__ __doc__ __version__ __init__ _asdict _fields _make _replace
""")


def private_attribute(snippet: Snippet, _: Profile) -> Nodes:
    """Uses an attribute with an underscore that the example does not define itself."""
    attributes = snippet.all(ast.Attribute)
    own = {a.attr for a in attributes if isinstance(a.ctx, ast.Store) and is_self(a.value)}
    for node in attributes:
        name = node.attr
        if not name.startswith("_") or name in PUBLIC_UNDERSCORES:
            continue
        names_class = name == "__class__" and last_name(snippet.parent[node]) == "__name__"
        if not names_class and name not in own and name not in snippet.bindings:
            yield node


def is_self(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id in ("self", "cls")


DOWNLOADERS = words("""
    scipy.datasets seaborn.load_dataset seaborn.get_dataset_names
    numpy.DataSource numpy.lib.npyio.DataSource
""")
DOWNLOADER_PATTERN = re.compile(r"sklearn\.datasets\.fetch_|statsmodels\..*\.(get_rdataset|webuse)")


def download(snippet: Snippet, _: Profile) -> Nodes:
    """Names a function whose job is to fetch data from the network."""
    yield from snippet.members(DOWNLOADERS)
    yield from (node for node, path in snippet.mentions if DOWNLOADER_PATTERN.match(path))


SERVICE_FUNCTIONS = words("read_gbq to_gbq read_iceberg to_iceberg")
DATABASE_FUNCTIONS = words("""
    read_sql read_sql_query read_sql_table to_sql read_database read_database_uri write_database
""")
SERVER_URL = re.compile(r"(?!sqlite|duckdb)[\w+]+://")


def database(snippet: Snippet, profile: Profile) -> Nodes:
    """Connects to a database or a catalogue. Under a lenient profile, only to one on a server."""
    yield from snippet.calls(SERVICE_FUNCTIONS)
    for call in snippet.calls(DATABASE_FUNCTIONS):
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        texts = (text_of(value) or "" for it in given for value in snippet.values_of(it))
        if not profile.lenient or any(map(SERVER_URL.match, texts)):
            yield call


READERS = words("""
    read_csv read_table read_fwf read_json read_excel read_html read_xml read_parquet read_feather
    read_orc read_stata read_sas read_spss ExcelFile StataReader loadtxt genfromtxt
    fromfile fromregex memmap open_memmap load_npz loadmat whosmat mmread mminfo hb_read readsav
    loadarff imread
""")
WRITERS = words("""
    to_csv to_json to_excel to_html to_xml to_latex to_markdown to_string to_parquet to_feather
    to_orc to_stata ExcelWriter savetxt savez savez_compressed tofile save_npz savemat
    mmwrite hb_write savefig imsave
""")
# Their last names are too common to go by.
READER_PATHS = words("numpy.load scipy.io.wavfile.read")
WRITER_PATHS = words("numpy.save scipy.io.wavfile.write")
FILE_KEYWORDS = words("path path_or_buf buf fname file filepath_or_buffer")


def file_calls(snippet: Snippet) -> Iterator[tuple[ast.Call, list[ast.expr], bool]]:
    """Each call that is given a file, with that argument's values and whether it writes."""
    for call in snippet.all(ast.Call):
        name, path = last_name(call.func), snippet.path_of(call.func)
        writes = name in WRITERS or path in WRITER_PATHS
        if isinstance(call.func, ast.Name) and name == "open" and name not in snippet.bindings:
            modes = call.args[1:2] + [k.value for k in call.keywords if k.arg == "mode"]
            writes = any(set(text_of(mode) or "") & set("wax") for mode in modes)
        elif not writes and name not in READERS and path not in READER_PATHS:
            continue
        given = call.args[:1] + [k.value for k in call.keywords if k.arg in FILE_KEYWORDS]
        if given:
            yield call, snippet.values_of(given[0]), writes


def is_file_name(value: ast.expr) -> bool:
    """A text that is not itself the document, as it may be for `read_json` or `read_html`."""
    text = text_of(value)
    return isinstance(value, ast.JoinedStr) or bool(text and not re.search(r"[\n<{\[]", text))


def file_capability(snippet: Snippet, profile: Profile) -> Nodes:
    """Reads or writes a named file, and the profile may not."""
    for call, values, writes in file_calls(snippet):
        is_granted = profile.writes if writes else profile.reads
        is_named = last_name(call.func) == "open" or (values and all(map(is_file_name, values)))
        if is_named and not is_granted:
            yield call


OUTSIDE_WORKSPACE = re.compile(r"/|~|\w+://|(.*/)?\.\.(/|$)")
# The first argument of these is a path too. Only `notebook` has them.
NOTEBOOK_FILE_FUNCTIONS = re.compile(
    r"(read|scan|write|sink)_(csv|parquet|ipc|ndjson|json|avro|excel|ods|delta|iceberg|html)$"
    r"|(read|to)_pickle$"
)
NOTEBOOK_FILE_PATHS = words("""
    sqlite3.connect duckdb.connect zipfile.ZipFile gzip.open PIL.Image.open joblib.load
""")


def outside_path(snippet: Snippet, _: Profile) -> Nodes:
    """Gives a reader or writer a URL, an absolute path, or a path with `~` or `..`."""
    calls = [(call, values) for call, values, _writes in file_calls(snippet)]
    for call in snippet.all(ast.Call):
        is_named = NOTEBOOK_FILE_FUNCTIONS.match(last_name(call.func))
        if call.args and (is_named or snippet.path_of(call.func) in NOTEBOOK_FILE_PATHS):
            calls.append((call, snippet.values_of(call.args[0])))
    for call, values in calls:
        if any(OUTSIDE_WORKSPACE.match(text_of(value) or "") for value in values):
            yield call


# pandas keeps objects in HDF5 files as pickles.
PICKLERS = words("read_pickle to_pickle load_pickle save_pickle read_hdf to_hdf HDFStore")


def pickle(snippet: Snippet, _: Profile) -> Nodes:
    """Reads or writes a pickle through a library."""
    yield from snippet.attributes(PICKLERS)
    yield from (node for node, path in snippet.mentions if path.rpartition(".")[2] in PICKLERS)
    yield from keywords_set_to(snippet, "allow_pickle", True)


def evaluation(snippet: Snippet, _: Profile) -> Nodes:
    """Names a function whose job is to run text as Python."""
    yield from snippet.builtins(words("eval exec compile __import__ breakpoint"))
    yield from snippet.members(words("numpy.testing.measure numpy.testing.runstring"))


FRAME_ATTRIBUTES = words("f_back f_globals f_locals f_builtins gi_frame tb_frame")
FRAME_MEMBERS = words("""
    inspect.currentframe inspect.stack sys.settrace sys.setprofile traceback.walk_stack
    traceback.walk_tb
""")


def frame(snippet: Snippet, _: Profile) -> Nodes:
    """Takes hold of one of the interpreter's frames."""
    yield from snippet.attributes(FRAME_ATTRIBUTES)
    yield from snippet.members(FRAME_MEMBERS)


REFLECTIVE_BUILTINS = words("globals locals vars dir setattr delattr help __builtins__")
REFLECTIVE_MEMBERS = words("numpy.info numpy.lookfor numpy.source numpy.who sys.modules sys.path")
ATTRIBUTE_HOOKS = words("__getattr__ __getattribute__ __setattr__ __delattr__")


def reflection(snippet: Snippet, _: Profile) -> Nodes:
    """Looks into namespaces or classes. `getattr` with a constant public name does not."""
    yield from snippet.builtins(REFLECTIVE_BUILTINS)
    yield from snippet.members(REFLECTIVE_MEMBERS)
    yield from snippet.attributes({"mro"})
    yield from (node for node in snippet.all(ast.FunctionDef) if node.name in ATTRIBUTE_HOOKS)
    for name in snippet.builtins({"getattr", "type"}):
        call = snippet.parent[name]
        if not isinstance(call, ast.Call) or call.func is not name:
            continue
        if name.id == "type":
            user = snippet.parent[call]
            is_called = isinstance(user, ast.Call) and user.func is call
            if is_called or isinstance(user, ast.Assign) or len(call.args) == 3:
                yield call
        elif len(call.args) > 1 and (text_of(call.args[1]) or "_").startswith("_"):
            yield call


RAW_MEMBERS = words("numpy.ctypeslib numpy.lib.stride_tricks.as_strided scipy.LowLevelCallable")


def raw_memory(snippet: Snippet, _: Profile) -> Nodes:
    """Takes an address, or lays an array over memory without a check of its bounds."""
    yield from snippet.members(RAW_MEMBERS)
    yield from snippet.attributes({"ctypes", "cffi"})
    yield from (a for a in snippet.attributes({"strides"}) if isinstance(a.ctx, ast.Store))
    yield from keywords_set_to(snippet, "refcheck", False)
    for call in snippet.calls({"ndarray"}):
        if any(keyword.arg == "buffer" for keyword in call.keywords):
            yield call


PROCESS_MEMBERS = words("""
    os.system os.popen os.fork os.kill numpy.f2py numpy.distutils
    numpy.test numpy.lib.test pandas.test scipy.test
    sympy.preview sympy.printing.preview sympy.utilities.autowrap
""")
ENVIRONMENT_MEMBERS = words("os.environ os.getenv os.chdir")
PROCESS_METHODS = words("to_clipboard read_clipboard write_clipboard to_html5_video")
PROCESS_POOLS = words("differential_evolution brute shgo quad_vec")


def environment(snippet: Snippet, _: Profile) -> Nodes:
    """Uses this process's variables, or changes its folder."""
    return snippet.members(ENVIRONMENT_MEMBERS)


def process(snippet: Snippet, _: Profile) -> Nodes:
    """Starts a program or a process pool. `n_jobs` does not."""
    yield from snippet.members(PROCESS_MEMBERS)
    yield from snippet.attributes(PROCESS_METHODS)
    yield from keywords_set_to(snippet, "usetex", True)
    for call in snippet.calls(PROCESS_POOLS):
        if any(k.arg == "workers" and ast.unparse(k.value) != "1" for k in call.keywords):
            yield call


CHART_MEMBERS = words("""
    pandas.plotting scipy.spatial.convex_hull_plot_2d scipy.spatial.delaunay_plot_2d
    scipy.spatial.voronoi_plot_2d
""")


def chart(snippet: Snippet, profile: Profile) -> Nodes:
    """Draws through pandas or scipy, and the profile has no charts."""
    if not profile.draws:
        yield from snippet.members(CHART_MEMBERS)
        yield from snippet.attributes({"plot"})
        yield from (call.func for call in snippet.calls({"hist", "boxplot"}))


def star_import(snippet: Snippet, _: Profile) -> Nodes:
    """Has `from module import *`."""
    return iter(snippet.bindings.get("*", []))


def undefined_name(snippet: Snippet, profile: Profile) -> Nodes:
    """Reads a name that has no value there, so it is a fragment of a program."""
    return (name for name in undefined_names(snippet) if name.id not in profile.predefined)


def missing_member(snippet: Snippet, _: Profile) -> Nodes:
    """Names a member that the installed module does not have, so it is out of date."""
    return (node for node, path in snippet.mentions if path in snippet.missing)


SETTINGS = re.compile(r"pandas\.options\b|.*\.rcParams$")
ACCESSOR_REGISTRARS = words("""
    register_dataframe_accessor register_series_accessor register_index_accessor
""")


def library_store(snippet: Snippet, _: Profile) -> Nodes:
    """Assigns into a library's module, class or table. Setting an option does not count."""
    targets: list[ast.Attribute | ast.Subscript] = [*snippet.all(ast.Attribute)]
    for node in (*targets, *snippet.all(ast.Subscript)):
        path = "" if isinstance(node.ctx, ast.Load) else snippet.path_of(node.value)
        if path and not SETTINGS.match(path):
            yield node
    yield from snippet.calls(ACCESSOR_REGISTRARS)


def module_as_value(snippet: Snippet, _: Profile) -> Nodes:
    """Passes a module as an argument, or puts it in a container."""
    for node, _path in snippet.mentions:
        if not isinstance(node, ast.Name):
            continue
        is_module = all(
            isinstance(snippet.parent[b], ast.Import) for b in snippet.bindings[node.id]
        )
        holders = ast.Call | ast.keyword | ast.List | ast.Tuple | ast.Dict | ast.Set
        if is_module and isinstance(snippet.parent[node], holders):
            yield node


def withheld_syntax(snippet: Snippet, profile: Profile) -> Nodes:
    """Defines a coroutine, or a class under a profile without classes."""
    yield from snippet.all(ast.AsyncFunctionDef)
    if not profile.classes:
        yield from snippet.all(ast.ClassDef)


def too_long(snippet: Snippet, profile: Profile) -> Nodes:
    """Is longer than the profile's limit."""
    if profile.max_characters and len(snippet.source) > profile.max_characters:
        yield snippet.tree


# The only ones that count under a lenient profile.
CANNOT_WORK: tuple[Reason, ...] = (
    outside_module,
    private_module,
    private_attribute,
    download,
    database,
    outside_path,
    frame,
    raw_memory,
    process,
    undefined_name,
)
REASONS: tuple[Reason, ...] = (
    *CANNOT_WORK,
    file_capability,
    pickle,
    evaluation,
    reflection,
    environment,
    chart,
    star_import,
    missing_member,
    library_store,
    module_as_value,
    withheld_syntax,
    too_long,
)
