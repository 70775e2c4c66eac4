"""Describes the interpreter that runs it, as NUL-separated keys and values, for runtime.cpp.

It runs with -I, so nothing comes from the working folder or PYTHONPATH, and imports only what
start-up has loaded already. Its syntax is old enough for an unsupported version to name itself.
"""

import os
import site
import sys

LIBRARIES = (
    *("numpy", "pandas", "scipy", "pyarrow", "matplotlib", "seaborn", "sklearn", "statsmodels"),
    *("openpyxl", "requests"),
)
DISTRIBUTIONS = {"sklearn": "scikit_learn"}
PACKAGE_FOLDERS = ("site-packages", "dist-packages")
ZONE_FOLDERS = ("/usr/share/zoneinfo", "/usr/lib/zoneinfo", "/usr/share/lib/zoneinfo")
# Debian reaches its BLAS through the links in /etc/alternatives.
LOADER_PATHS = ("/etc/ld.so.cache", "/etc/alternatives")
LOADER_CONFIGURATION = "/etc/ld.so.conf.d"
# Debian keeps this package's fonts, styles and default settings out of the package folders.
DATA_PATHS = ("/usr/share/matplotlib",)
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
    standard = os.path.dirname(os.__file__)
    packages = [entry for entry in sys.path if os.path.basename(entry) in PACKAGE_FOLDERS]
    sees_system = sys.prefix == sys.base_prefix or sys.base_prefix in site.PREFIXES
    if sees_system and not os.environ.get("PYTHONNOUSERSITE"):
        in_venv = sys.prefix != sys.base_prefix
        own = [entry for entry in packages if in_venv and entry.startswith(sys.prefix + "/")]
        packages.insert(len(own), os.path.abspath(site.getusersitepackages()))
    extensions = [entry for entry in sys.path if os.path.basename(entry) == "lib-dynload"]
    return [entry for entry in (standard, *extensions, *packages) if os.path.isdir(entry)]


def version_of(library: str, folders: "list[str]") -> "str | None":
    prefix = DISTRIBUTIONS.get(library, library) + "-"
    for folder in folders:
        if os.path.isfile(os.path.join(folder, library, "__init__.py")):
            for entry in listing(folder):
                stem, extension = os.path.splitext(entry)
                if stem.startswith(prefix) and extension in (".dist-info", ".egg-info"):
                    return stem.split("-")[1]
            return ""
    return None


def loader() -> "list[str]":
    """The dynamic loader that the interpreter's 64-bit ELF header names."""
    with open(sys.executable, "rb") as file:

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
    paths = [*loader(), *LOADER_PATHS, *library_folders(), *ZONE_FOLDERS, *DATA_PATHS]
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


def main() -> None:
    facts = [("version", ".".join(map(str, sys.version_info[:3]))), ("executable", sys.executable)]
    folders = module_path()
    facts += [("module_path", folder) for folder in folders]
    facts += [("support_path", path) for path in support_paths()]
    for library in LIBRARIES:
        version = version_of(library, folders)
        if version is not None:
            facts.append(("library", library + " " + version))
    # The first NUL sets the facts apart from whatever a wrapper script has printed.
    text = "".join("\0" + key + "\0" + value for key, value in facts) + "\0end\0"
    sys.stdout.buffer.write(os.fsencode(text))


main()
