"""Replays notebooks and transcripts in a session under `notebook`, beside plain Python.

Of the cells that work in plain Python and use only the profile's libraries, it counts those that
print and show the same, and lists the rest. Exits with 1 if that share misses the target for any
kind of cell, and with 2 if the measurement cannot be made.
"""

import argparse
import sys
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

from speed.measure import BenchError
from speed.report import table

from .compare import AFTER, Judged, Verdict, replay
from .plain import Plain
from .scripts import scripts_in

CACHE = Path(__file__).resolve().parents[2] / "build-bench" / "replay"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/replay/run", description=__doc__)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="DIR", help="of notebooks, or DSEval's repository")
    add("--only", action="append", metavar="TEXT", help="only scripts with this in their name")
    add("--seconds", type=float, default=5, help="of CPU for a plain cell (default: %(default)s)")
    add("--target", type=float, default=98, metavar="PERCENT", help="default: %(default)s")
    add("--cache", type=Path, default=CACHE, metavar="DIR", help="for plain Python's outcomes")
    return parser.parse_args()


def print_cells(judged: list[Judged]) -> None:
    """Those of one script. The misses that follow from one cell share a line."""
    lines = []
    followers = defaultdict(list)
    for it in judged:
        if it.after:
            followers[it.after].append(str(it.cell.number))
        elif it.verdict in (Verdict.MISSED, Verdict.UNSTABLE):
            lines.append(f"cell {it.cell.number}: {it.cause}: {it.detail}")
    for first, numbers in followers.items():
        lines.append(
            f"cells {' '.join(numbers)}: {AFTER[first.verdict]}, "
            f"cell {first.cell.number}: {first.cause}: {first.detail}"
        )
    for line in lines:
        print(f"{judged[0].script}, {' '.join(line.rstrip(': ').split())}", flush=True)


def print_causes(title: str, judged: list[Judged], verdict: Verdict) -> None:
    causes = Counter(it.cause for it in judged if it.verdict is verdict)
    if causes:
        print(f"\n{title}: " + "; ".join(f"{it} ({n})" for it, n in causes.most_common()))


def share_of(judged: list[Judged]) -> float | None:
    counts = Counter(it.verdict for it in judged)
    compared = counts[Verdict.SAME] + counts[Verdict.MISSED]
    return 100 * counts[Verdict.SAME] / compared if compared else None


def row_of(kind: str, judged: list[Judged]) -> list[str]:
    counts = Counter(it.verdict for it in judged)
    own = [it for it in judged if not it.after]
    numbers = [len(judged), *(counts[it] for it in Verdict), len(judged) - len(own)]
    shares = ("" if it is None else f"{it:.1f}%" for it in (share_of(judged), share_of(own)))
    return [kind, *map(str, numbers), *shares]


def summarise(judged: list[Judged], target: float) -> bool:
    kinds = defaultdict(list)
    for it in judged:
        kinds[it.cell.kind].append(it)
    shares = [it for it in map(share_of, kinds.values()) if it is not None]
    if not shares:
        raise BenchError("no cell could be compared")
    header = ["Cells", "all", *(it.value for it in Verdict), "of these, after an earlier cell"]
    header += ["share that is the same", "the share without those"]
    table("Replay", header, [row_of(*it) for it in kinds.items()])
    print_causes("Missed", judged, Verdict.MISSED)
    print_causes("Other libraries", judged, Verdict.OTHER_LIBRARY)
    print_causes("In plain Python", judged, Verdict.FAILS_IN_PLAIN)
    met = min(shares) >= target
    print(f"\nThe target is {target:g}% for each kind of cell: {'met' if met else 'MISSED'}.")
    return met


def measure(options: argparse.Namespace) -> bool:
    scripts = [it for folder in options.folders for it in scripts_in(folder)]
    scripts = [it for it in scripts if any(part in it.name for part in options.only or [""])]
    judged = []
    with ExitStack() as stack:
        plain = Plain(options.seconds, options.cache, stack)
        for script in scripts:
            cells = list(replay(script, plain.references(script)))
            print_cells(cells)
            judged += cells
    return summarise(judged, options.target)


def main() -> int:
    try:
        return 0 if measure(parse_arguments()) else 1
    except (BenchError, OSError) as error:
        print(f"bench/replay/run: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
