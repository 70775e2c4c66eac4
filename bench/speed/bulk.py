"""Many files: on one thread inside a process, and as whole processes."""

from collections.abc import Sequence
from pathlib import Path

from .measure import Bench, race
from .peers import Peers
from .report import table, target

MOST_BARE_PARSES = 1.3


def run(bench: Bench, peers: Peers, files: Sequence[Path]) -> bool:
    ours = bench.in_process(bench.write("bulk.toml", 'extends = "analysis"\n'), files, 7, "all")
    inside = {
        "tree-sitter's bare parse": ours["bare"],
        "snipgate, reading alone": ours["reading"],
        "snipgate, whole check": ours["check"],
        **peers.restricted(files, bench.rounds(7)),
    }
    size = sum(file.stat().st_size for file in files)
    table(
        f"One thread, start-up apart: {len(files)} files, {size / 1e6:.2f} MB",
        ["Contender", "CPU ms", "Against the bare parse", "Against the whole check"],
        (
            [name, f"{cpu * 1e3:.0f}", f"{cpu / ours['bare']:.2f}", f"{cpu / ours['check']:.2f}"]
            for name, cpu in inside.items()
        ),
    )
    met = target("A whole check, in bare parses", ours["check"] / ours["bare"], MOST_BARE_PARSES)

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
        "The same files, as a whole process",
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
