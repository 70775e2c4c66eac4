"""Describes the interpreter that runs it, as NUL-separated keys and values, for runtime.cpp.

It runs with -I, so nothing comes from the working folder or PYTHONPATH, and imports only what
start-up has loaded already. Its syntax is old enough for an unsupported version to name itself.
"""

import os
import site
import sys

REQUIRED = ("numpy", "pandas")
# The harness has these of its own, whether or not they are installed.
STAND_INS = ("IPython",)
# Debian removes the list of files from which this would be read.
IMPORT_NAMES = {"scikit_learn": "sklearn"}
PACKAGE_FOLDERS = ("site-packages", "dist-packages")
ZONE_FOLDERS = ("/usr/share/zoneinfo", "/usr/lib/zoneinfo", "/usr/share/lib/zoneinfo")
# Debian reaches its BLAS through the links in /etc/alternatives.
LOADER_PATHS = ("/etc/ld.so.cache", "/etc/alternatives")
LOADER_CONFIGURATION = "/etc/ld.so.conf.d"
# Debian keeps this package's fonts, styles and default settings out of the package folders.
DATA_PATHS = ("/usr/share/matplotlib",)
SYSTEM_FONTS = ("/usr/share/fonts", "/usr/local/share/fonts")
USER_FONTS = (".local/share/fonts", ".fonts")
FONT_EXTENSIONS = (".ttf", ".ttc", ".otf", ".otc")
FONT_SIGNATURES = (b"\0\1\0\0", b"true", b"ttcf", b"OTTO")
# Each takes a mount of its own in every sandbox.
MOST_LINKED_FONTS = 200
# A link may lead to a tree of any size.
MOST_LINKED_ENTRIES = 2000
PT_INTERP = 3


def listing(folder: str) -> "list[str]":
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def lines(path: str) -> "list[str]":
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read()).splitlines()
    except OSError:
        return []


def module_path() -> "list[str]":
    """Leaves out what .pth files add for editable installs: those are project folders."""
    # An environment of Nix's links each file of the standard library.
    origin = os.path.realpath(os.__file__) if os.path.islink(os.__file__) else os.__file__
    standard = os.path.dirname(origin)
    packages = [entry for entry in sys.path if os.path.basename(entry) in PACKAGE_FOLDERS]
    sees_system = sys.prefix == sys.base_prefix or sys.base_prefix in site.PREFIXES
    if sees_system and not os.environ.get("PYTHONNOUSERSITE"):
        in_venv = sys.prefix != sys.base_prefix
        own = [entry for entry in packages if in_venv and entry.startswith(sys.prefix + "/")]
        packages.insert(len(own), os.path.abspath(site.getusersitepackages()))
    extensions = [entry for entry in sys.path if os.path.basename(entry) == "lib-dynload"]
    return [entry for entry in (standard, *extensions, *packages) if os.path.isdir(entry)]


def entries(folder: str) -> "list[os.DirEntry[str]]":
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return []


def import_name(entry: "os.DirEntry[str]") -> "str | None":
    name, dot, _ = entry.name.partition(".")
    if not name.isidentifier() or name.startswith("_"):
        return None
    if dot:
        return name if entry.name.endswith((".py", ".so")) else None
    # An uninstalled package can leave its folder behind.
    is_package = os.path.isfile(entry.path + "/__init__.py") or any(
        inner != "__pycache__" for inner in listing(entry.path)
    )
    return name if is_package else None


def provided_by(metadata: str) -> "set[str]":
    paths = lines(metadata + "/top_level.txt") or lines(metadata + "/RECORD")
    return {path.partition("/")[0].partition(".")[0] for path in paths}


def libraries_in(folder: str) -> "dict[str, str]":
    """From each import name to its version, which may be empty."""
    found = entries(folder)
    versions = dict.fromkeys(filter(None, map(import_name, found)), "")
    for entry in found:
        stem, extension = os.path.splitext(entry.name)
        if extension in (".dist-info", ".egg-info") and "-" in stem:
            distribution, version = stem.split("-")[:2]
            name = IMPORT_NAMES.get(distribution, distribution)
            if name in versions:
                versions[name] = version
                continue
            for name in provided_by(entry.path):
                if versions.get(name) == "":
                    versions[name] = version
    return versions


def libraries(folders: "list[str]") -> "list[str]":
    versions = {}
    for folder in reversed(folders):
        if os.path.basename(folder) in PACKAGE_FOLDERS:
            versions.update(libraries_in(folder))
    names = sorted(set(versions) - set(STAND_INS), key=lambda name: (name not in REQUIRED, name))
    return [name + " " + versions[name] for name in names]


def editable_installs(folders: "list[str]") -> "dict[str, str]":
    """From each import name to the file that records it. Plain Python finds these elsewhere."""
    found = {}
    for folder in folders:
        names = listing(folder) if os.path.basename(folder) in PACKAGE_FOLDERS else []
        if not any(name.endswith(".pth") for name in names):
            continue
        for name in filter(lambda name: name.endswith(".dist-info"), names):
            metadata = os.path.join(folder, name)
            source = "".join(lines(metadata + "/direct_url.json")).replace(" ", "")
            if '"editable":true' in source:
                provided = lines(metadata + "/top_level.txt") or [name.partition("-")[0]]
                found.update(dict.fromkeys(provided, metadata))
    for folder in sys.path:
        if folder not in folders:
            for name in listing(folder):
                if name != "tests" and os.path.isfile(os.path.join(folder, name, "__init__.py")):
                    found[name] = os.path.join(folder, name)
    return {name: path for name, path in found.items() if name.isidentifier()}


def executable() -> str:
    """Nix's is a wrapper, which only tells the real one where the packages are."""
    running = os.path.realpath("/proc/self/exe")
    is_wrapped = (
        os.path.basename(running).startswith("python")
        and os.path.isfile(running)
        and os.path.isfile(sys.executable)
        and not os.path.samefile(running, sys.executable)
    )
    return running if is_wrapped else sys.executable


def zone_folders() -> "list[str]":
    if "/store/" not in os.path.realpath(sys.base_prefix):
        return list(ZONE_FOLDERS)
    # Too slow for every start, and only Nix and Guix have folders of their own.
    import sysconfig

    configured = (sysconfig.get_config_var("TZPATH") or "").split(":")
    return [*ZONE_FOLDERS, *(it for it in configured if it.endswith("/share/zoneinfo"))]


def loader() -> "list[str]":
    """The dynamic loader that the interpreter's 64-bit ELF header names."""
    with open(executable(), "rb") as file:

        def number(offset: int, size: int) -> int:
            file.seek(offset)
            return int.from_bytes(file.read(size), sys.byteorder)

        if file.read(5) != b"\x7fELF\x02":
            return []
        for index in range(number(56, 2)):
            entry = number(32, 8) + index * number(54, 2)
            if number(entry, 4) == PT_INTERP:
                size = number(entry + 32, 8)
                file.seek(number(entry + 8, 8))
                return [os.fsdecode(file.read(size - 1))]
    return []


def library_folders() -> "list[str]":
    mapped = [line[line.index("/") :] for line in lines("/proc/self/maps") if "/" in line]
    folders = [os.path.dirname(path) for path in mapped if ".so" in os.path.basename(path)]
    for name in listing(LOADER_CONFIGURATION):
        configured = lines(os.path.join(LOADER_CONFIGURATION, name))
        folders += [line.strip() for line in configured if line.startswith("/")]
    if sys.base_prefix != "/usr":
        folders.append(os.path.join(sys.base_prefix, "lib"))
    return folders


def support_paths() -> "list[str]":
    paths = [*loader(), *LOADER_PATHS, *library_folders(), *zone_folders(), *DATA_PATHS]
    paths.append(os.path.join(sys.base_prefix, "share", "zoneinfo"))
    paths.append(os.path.join(sys.prefix, "pyvenv.cfg"))
    # A library that was loaded from a home or project folder does not open that folder up.
    private = [os.path.realpath(path) + "/" for path in (os.path.expanduser("~"), "/usr", "/etc")]
    private.append(os.path.realpath(sys.prefix) + "/")
    return [
        path
        for path in dict.fromkeys(paths)
        if os.path.exists(path)
        and not any(name.startswith(os.path.realpath(path).rstrip("/") + "/") for name in private)
    ]


def is_font(path: str) -> bool:
    real = os.path.realpath(path)
    if not real.lower().endswith(FONT_EXTENSIONS) or not os.path.isfile(real):
        return False
    try:
        with open(real, "rb") as file:
            return file.read(4) in FONT_SIGNATURES
    except OSError:
        return False


def font_folders() -> "list[str]":
    # A conda environment has one beside its `lib`.
    folders = [*SYSTEM_FONTS, os.path.join(os.path.realpath(sys.base_prefix), "fonts")]
    home = os.path.expanduser("~")
    if os.path.isabs(home):
        folders += [os.path.join(os.path.realpath(home), name) for name in USER_FONTS]
    return [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]


def fonts_behind(links: "list[str]", searched: "list[str]") -> "list[str]":
    """A link may lead to a home or a project, so nothing is shown of its target but the fonts."""
    paths = list(links)
    for path in paths:
        if len(paths) < MOST_LINKED_ENTRIES and os.path.isdir(path):
            searched.append(path)
            paths += [os.path.join(path, name) for name in listing(path) if name[0] != "."]
    fonts = [it for it in paths if it.lower().endswith(FONT_EXTENSIONS)][:MOST_LINKED_FONTS]
    return list(filter(is_font, fonts))


def search_fonts() -> "tuple[list[str], list[str]]":
    """The folders and files to show, and all the folders that were searched."""
    folders = font_folders()
    whole = [folder for folder in folders if os.path.realpath(folder) == folder]
    inside = tuple(folder + "/" for folder in whole)
    links = [folder for folder in folders if folder not in whole]
    searched = list(whole)
    for folder in searched:
        for entry in entries(folder):
            if entry.is_symlink():
                links.append(entry.path)
            elif entry.is_dir():
                searched.append(entry.path)
    targets = {link: os.path.realpath(link) + "/" for link in links}
    links = [link for link in links if not targets[link].startswith(inside)]
    # A system's package may keep its fonts among its other data.
    packaged = [
        link
        for link in links
        if link.startswith(SYSTEM_FONTS[0] + "/")
        and targets[link].startswith("/usr/share/")
        and "/fonts/" in targets[link]
        and os.path.isdir(link)
    ]
    linked = fonts_behind([link for link in links if link not in packaged], searched)
    return whole + packaged + linked, searched


def changed_at(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def font_facts() -> "list[tuple[str, str]]":
    shown, searched = search_fonts()
    # A folder's time changes when a font is put in it or taken out. Only texts hash at random.
    state = hash(tuple(map(changed_at, shown + searched)))
    return [("support_path", path) for path in shown] + [("fonts", str(state))]


def main() -> None:
    facts = [("version", ".".join(map(str, sys.version_info[:3]))), ("executable", executable())]
    folders = module_path()
    facts += [("module_path", folder) for folder in folders]
    facts += [("support_path", path) for path in support_paths()]
    facts += font_facts()
    installed = libraries(folders)
    facts += [("library", library) for library in installed]
    visible = {library.partition(" ")[0] for library in installed}
    editable = editable_installs(folders).items()
    facts += [("editable", name + " " + path) for name, path in editable if name not in visible]
    facts.append(("built_in", " ".join([*getattr(sys, "stdlib_module_names", ()), *STAND_INS])))
    # The first NUL sets the facts apart from whatever a wrapper script has printed.
    text = "".join("\0" + key + "\0" + value for key, value in facts) + "\0end\0"
    sys.stdout.buffer.write(os.fsencode(text))


main()
