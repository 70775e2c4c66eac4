"""Includes run only downward through the layers of docs/internals/architecture.md."""

import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# From the top down. A folder may include its own row and the rows below it.
LAYERS = [
    ["apps", "js", "python"],
    ["worker"],
    ["review"],
    ["corpus"],
    ["api"],
    ["prompts"],
    ["executor"],
    ["analyzer", "rules", "policies", "grammar"],
    ["base"],
]
# What builds without the executor, and what it must therefore leave alone.
CHECKER = (
    "api/check/",
    "api/render/",
    "api/include/",
    "api/c/check.",
    "api/c/handles.",
    "prompts/",
)
RUNNING = ("executor/", "api/run/")
# Programs and tests, which may include anything.
OUTSIDE = {"bench", "examples", "fuzz", "tests"}


def includes_in(root):
    """Each pair of a source file and a file of the project that it includes."""
    tops = [it for it in root.iterdir() if not re.match(r"build|dist|[.]", it.name)]
    sources = [
        path.relative_to(root).as_posix()
        for top in tops
        if top.name not in OUTSIDE | {"cmake"}
        for path in top.rglob("*")
        if path.suffix in (".h", ".cpp") and "node_modules" not in path.parts
    ]
    by_name = {name.rpartition("/include/")[2]: name for name in sources}
    for source in sources:
        text = (root / source).read_text()
        for mark, name in re.findall(r'(?m)^\s*#\s*include\s*(["<])(.+?)[">]', text):
            if name in by_name or mark == '"':
                yield source, by_name.get(name, name)


def errors_in(root):
    row = {folder: at for at, folders in enumerate(LAYERS) for folder in folders}
    errors = []
    folders = graphlib.TopologicalSorter()
    for source, header in includes_in(root):
        upper, lower = (row.get(name.split("/")[0]) for name in (source, header))
        if upper is None or lower is None or not (root / header).exists() or ".." in header:
            errors.append(f"{source} includes {header}: one of them is in no layer")
        elif lower < upper:
            errors.append(f"{source} includes {header}, which is above it")
        elif source.startswith(CHECKER) and header.startswith(RUNNING):
            errors.append(f"{source} includes {header}, and must build without the executor")
        elif Path(source).parent != Path(header).parent:
            folders.add(str(Path(source).parent), str(Path(header).parent))
    try:
        folders.prepare()
    except graphlib.CycleError as cycle:
        errors.append("these folders include each other: " + ", ".join(cycle.args[1]))
    return errors


def test_the_source_keeps_to_its_layers():
    assert len(list(includes_in(ROOT))) > 500
    assert errors_in(ROOT) == []


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"base/a.h": '"api/b.h"', "api/b.h": "<set>"}, "above it"),
        ({"base/a.h": "<snipgate/b.h>", "api/include/snipgate/b.h": "<set>"}, "above it"),
        ({"base/a.h": '"../api/b.h"', "api/b.h": "<set>"}, "no layer"),
        ({"utils/a.h": '"base/b.h"', "base/b.h": "<set>"}, "no layer"),
        ({"api/check/a.h": '"executor/b.h"', "executor/b.h": "<set>"}, "without the executor"),
        ({"worker/a/a.h": '"worker/b/b.h"', "worker/b/b.h": '"worker/a/a.h"'}, "each other"),
    ],
)
def test_a_wrong_include_is_found(tmp_path, files, words):
    for name, included in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#include {included}\n")
    (error,) = errors_in(tmp_path)
    assert words in error


def test_each_folder_of_tests_mirrors_one_of_the_project():
    for listing in (ROOT / "tests").glob("*/**/CMakeLists.txt"):
        folder = listing.parent.relative_to(ROOT / "tests")
        # The packages are made from the whole project.
        assert (ROOT / folder).is_dir() or folder.name == "packages", folder
