"""Finds the notebooks and transcripts in a folder, and the files that each one reads."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from speed.measure import BenchError


class Cell(NamedTuple):
    # From 1, among the code cells of its script.
    number: int
    # "notebook", or in a transcript "agent" or "set-up".
    kind: str
    source: str


class Script(NamedTuple):
    name: str
    cells: list[Cell]
    # By their names in the working folder.
    files: dict[str, Path]


def files_named_in(cells: list[Cell], folder: Path, prefix: str = "") -> dict[str, Path]:
    text = "\n".join(cell.source for cell in cells)
    found = (it for it in sorted(folder.rglob("*")) if it.name in text and it.is_file())
    return {prefix + it.relative_to(folder).as_posix(): it for it in found}


def notebook(path: Path, folder: Path) -> Script:
    try:
        sources = [
            "".join(cell["source"])
            for cell in json.loads(path.read_bytes())["cells"]
            if cell["cell_type"] == "code"
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise BenchError(f"{path} is not a notebook of format 4: {error!r}") from None
    cells = [Cell(at, "notebook", it) for at, it in enumerate(sources, 1) if it.strip()]
    return Script(path.relative_to(folder).as_posix(), cells, files_named_in(cells, path.parent))


def transcript(problems: Path, answers: dict[int, str], name: str) -> Script:
    """A section that starts with a question gets the agent's answer in place of its own code."""
    cells = []
    asked = 0
    sections = filter(None, map(str.strip, problems.read_text("utf-8").split("# %%\n")[1:]))
    for number, section in enumerate(sections, 1):
        settings = re.match(r'(?s)r?"""(.+?)"""\n', section)
        if settings and re.search(r"(?m)^question:", settings[1]):
            asked += 1
            if asked in answers:
                cells.append(Cell(number, "agent", answers[asked]))
        else:
            cells.append(Cell(number, "set-up", section[settings.end() if settings else 0 :]))
    inputs = problems.parent / "_inputs"
    inputs = inputs / problems.stem if (inputs / problems.stem).is_dir() else inputs
    return Script(name, cells, files_named_in(cells, inputs, "inputs/"))


def transcripts(results: Path, folder: Path) -> Iterator[Script]:
    """DSEval's layout: results/BENCHMARK/*.jsonl answers benchmarks/BENCHMARK/PROBLEMSET.py."""
    answers: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for number, line in enumerate(results.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                it = json.loads(line)
                answers[it["benchmark"].lower(), it["problemset"]][it["index"]] = it["code"]
        except (ValueError, KeyError, TypeError) as error:
            raise BenchError(f"{results}:{number} is not a result of DSEval: {error!r}") from None
    for (benchmark, problemset), codes in answers.items():
        problems = folder / "benchmarks" / benchmark / f"{problemset}.py"
        yield transcript(problems, codes, f"{benchmark}/{problemset}")


def scripts_in(folder: Path) -> list[Script]:
    notebooks = (
        it for it in sorted(folder.rglob("*.ipynb")) if ".ipynb_checkpoints" not in it.parts
    )
    scripts = [notebook(path, folder) for path in notebooks]
    for results in sorted(folder.glob("results/*/*.jsonl")):
        scripts += transcripts(results, folder)
    if not scripts:
        raise BenchError(f"{folder} has no *.ipynb and no results/*/*.jsonl")
    return [script for script in scripts if script.cells]
