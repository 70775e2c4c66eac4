"""Many files: on one thread inside a process, and as whole processes."""

import ast
from collections.abc import Sequence
from pathlib import Path

from .measure import Bench, race
from .peers import Peers
from .report import table, target

MOST_BARE_PARSES = 1.3


def without_prose(file: Path) -> str:
    """Comments and long texts cost the bare parse more than they cost us."""
    tree = ast.parse(file.read_bytes())
    if ast.get_docstring(tree) is not None:
        del tree.body[0]
    return ast.unparse(tree) + "\n"


def one_thread(bench: Bench, peers: Peers, files: Sequence[Path], title: str) -> float:
    """Gives the cost of a check in bare parses."""
    ours = bench.in_process(bench.write("bulk.toml", 'extends = "analysis"\n'), files, 7, "all")
    inside = {
        "tree-sitter's bare parse": ours["bare"],
        "snipgate, reading alone": ours["reading"],
        "snipgate, whole check": ours["check"],
        **peers.restricted(files, bench.rounds(7)),
    }
    size = sum(file.stat().st_size for file in files)
    table(
        f"{title}: {len(files)} files, {size / 1e6:.2f} MB",
        ["Contender", "CPU ms", "Against the bare parse", "Against the whole check"],
        (
            [name, f"{cpu * 1e3:.0f}", f"{cpu / ours['bare']:.2f}", f"{cpu / ours['check']:.2f}"]
            for name, cpu in inside.items()
        ),
    )
    return ours["check"] / ours["bare"]


def run(bench: Bench, peers: Peers, files: Sequence[Path]) -> bool:
    cost = one_thread(bench, peers, files, "One thread, start-up apart")
    met = target("A whole check, in bare parses", cost, MOST_BARE_PARSES)
    dense = [bench.write(f"dense{at}.py", without_prose(file)) for at, file in enumerate(files)]
    one_thread(bench, peers, dense, "One thread, without comments and opening docstrings")

    whole = race(
        {
            "snipgate": bench.check("--profile", "analysis", *files),
            "snipgate --jobs 1": bench.check("--profile", "analysis", "--jobs", "1", *files),
            **peers.ruff(files),
            **peers.bandit(files),
        },
        bench.rounds(5),
    )
    base = whole["snipgate"]
    table(
        "The corpus, as a whole process",
        ["Contender", "Wall ms", "CPU ms", "Wall against snipgate", "CPU against snipgate"],
        (
            [
                name,
                f"{times.wall * 1e3:.0f}",
                f"{times.cpu * 1e3:.0f}",
                f"{times.wall / base.wall:.2f}",
                f"{times.cpu / base.cpu:.2f}",
            ]
            for name, times in whole.items()
        ),
    )
    return met
