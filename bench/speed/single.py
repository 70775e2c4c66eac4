"""One file of 5 KB as a whole process, under each profile."""

from collections.abc import Sequence
from pathlib import Path

from .measure import Bench, BenchError, peak_and_output, race
from .peers import Peers
from .report import table, target

PROFILES = Path(__file__).resolve().parents[2] / "policies" / "profiles"
SIZE = 5000
# Longer files are refused unread under `research`.
MOST_LINES = 200
MOST_OF_RUFF = 0.5
MOST_MEGABYTES = 20


def run(bench: Bench, peers: Peers, files: Sequence[Path]) -> bool:
    short = [file for file in files if file.read_bytes().count(b"\n") < MOST_LINES]
    if not short:
        raise BenchError(f"the corpus has no file of under {MOST_LINES} lines")
    # Several, because files of one size differ much in how much of them is comment.
    chosen = sorted(short, key=lambda file: abs(file.stat().st_size - SIZE))[: bench.rounds(9)]
    profiles = sorted(path.stem for path in PROFILES.glob("*.toml"))
    for profile in profiles:
        # Fails if a file is refused before it is analysed.
        bench.in_process(bench.write("single.toml", f'extends = "{profile}"\n'), chosen, rounds=1)
    contenders = [
        {name: bench.check("--profile", name, file) for name in profiles} | peers.ruff([file])
        for file in chosen
    ]
    races = [race(commands, bench.rounds(31)) for commands in contenders]
    names = list(contenders[0])
    wall = {name: sum(times[name].wall for times in races) / len(races) for name in names}
    cpu = {name: sum(times[name].cpu for times in races) / len(races) for name in names}
    peak = {
        name: max(peak_and_output(commands[name])[0] for commands in contenders) for name in names
    }
    share = {name: wall[name] / wall["ruff"] for name in names if "ruff" in wall}
    table(
        f"One file as a whole process: the mean over {len(chosen)} files nearest to 5 KB",
        ["Profile or peer", "Wall ms", "CPU ms", "Wall against ruff", "Peak MB"],
        (
            [
                name,
                f"{wall[name] * 1e3:.2f}",
                f"{cpu[name] * 1e3:.2f}",
                f"{share[name]:.2f}" if share else "",
                f"{peak[name]:.1f}",
            ]
            for name in names
        ),
    )
    met = target("The largest peak, in MB", max(map(peak.__getitem__, profiles)), MOST_MEGABYTES)
    if share:
        slowest = max(share[name] for name in profiles)
        met &= target("The slowest profile, against ruff", slowest, MOST_OF_RUFF)
    return met
