"""The examples, read from the installed libraries, and their split into two parts."""

import hashlib
import json
import os
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .docstrings import ANALYSIS_HEADERS, NOTEBOOK_HEADERS
from .extract import Extraction
from .snippet import compiles

HERE = Path(__file__).resolve().parent
CACHE = HERE.parents[1] / ".cache" / "refusals"
GALLERY = Path("/usr/share/doc/python-sklearn-doc/examples")
ANALYSIS_SOURCES = (*ANALYSIS_HEADERS, "gallery")
NOTEBOOK_LIBRARIES = tuple(NOTEBOOK_HEADERS)
SOURCES = (*ANALYSIS_SOURCES, *NOTEBOOK_LIBRARIES, "daco")
TUNING, HELD_OUT = "tuning", "held-out"
EXTRACTOR = ("docstrings.py", "extract.py", "snippet.py")
# Tells installations apart without importing anything: an upgrade replaces these files.
FINGERPRINT = """
import importlib.util, os, sys
print(sys.version)
for spec in filter(None, map(importlib.util.find_spec, sys.argv[1:])):
    print(spec.origin, os.stat(spec.origin).st_mtime_ns)
"""


class BenchError(Exception):
    """The measurement cannot be made."""


@dataclass(frozen=True)
class Source:
    """One library's examples on one interpreter, the gallery, or the turns of transcripts."""

    name: str
    version: str
    examples: dict[str, str]
    not_code: list[str]
    missing: frozenset[str] = frozenset()
    # Only for transcripts, whose examples are named `TABLE|CONVERSATION|TURN` and are in order.
    first_cell: str | None = None
    inputs: tuple[str, ...] = ()
    reverted: frozenset[str] = frozenset()

    def part(self, part: str) -> "Source":
        return replace(
            self,
            examples={name: code for name, code in self.examples.items() if part_of(name) == part},
            not_code=[name for name in self.not_code if part_of(name) == part],
        )


def part_of(name: str) -> str:
    """Conversations about the same table are alike, so they stay together."""
    digest = hashlib.sha256(name.partition("|")[0].encode()).digest()
    return HELD_OUT if int.from_bytes(digest, "big") % 3 == 0 else TUNING


def run_python(python: str, *arguments: str, given: str = "") -> bytes:
    search = filter(None, (str(HERE.parent), os.environ.get("PYTHONPATH")))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(search), "MPLBACKEND": "Agg"}
    try:
        done = subprocess.run(
            [python, "-B", *arguments], input=given.encode(), capture_output=True, env=environment
        )
    except OSError as error:
        raise BenchError(f"cannot start {python}: {error.strerror}") from error
    if done.returncode:
        raise BenchError(f"{python} failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
    return done.stdout


def extraction_of(python: str, libraries: Collection[str]) -> Extraction:
    key = hashlib.sha256(run_python(python, "-c", FINGERPRINT, *libraries))
    for name in EXTRACTOR:
        key.update((HERE / name).read_bytes())
    cached = CACHE / f"{key.hexdigest()[:16]}.json"
    if not cached.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            fresh = Path(scratch, cached.name)
            run_python(python, "-m", "refusals.extract", str(fresh), *libraries)
            fresh.replace(cached)
    extraction: Extraction = json.loads(cached.read_bytes())
    return extraction


def docstring_sources(
    python: str, libraries: Collection[str] = ANALYSIS_HEADERS
) -> dict[str, Source]:
    """Only the libraries that the interpreter has."""
    extraction = extraction_of(python, libraries)
    missing = frozenset(extraction["missing"])
    return {
        name: Source(name, library["version"], library["examples"], library["not_code"], missing)
        for name, library in extraction["libraries"].items()
    }


def gallery_source(folder: Path = GALLERY) -> Source:
    scripts = {
        ".".join(("gallery", *path.relative_to(folder).with_suffix("").parts)): path.read_text(
            encoding="utf-8"
        )
        for path in sorted(folder.rglob("*.py"))
    }
    if not scripts:
        raise BenchError(f"no scikit-learn gallery in {folder}: install python-sklearn-doc")
    examples = {name: code for name, code in scripts.items() if compiles(code)}
    return Source("gallery", "", examples, [name for name in scripts if name not in examples])


def read_corpus(
    pythons: list[str],
    names: Sequence[str] = ANALYSIS_SOURCES,
    gallery: Path = GALLERY,
    optional: Collection[str] = (),
) -> dict[str, list[Source]]:
    """The named sources of each interpreter, which may lack the optional ones."""
    shared = {"gallery": gallery_source(gallery)} if "gallery" in names else {}
    corpus = {}
    for python in pythons:
        sources = dict(shared)
        for libraries in (ANALYSIS_HEADERS, NOTEBOOK_HEADERS):
            if libraries.keys() & names:
                sources |= docstring_sources(python, libraries)
        if absent := [name for name in names if name not in sources and name not in optional]:
            raise BenchError(f"{python} lacks {', '.join(absent)}; --source selects the others")
        corpus[python] = [sources[name] for name in names if name in sources]
    return corpus
