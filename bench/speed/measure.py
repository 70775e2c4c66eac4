"""Times programs. Contenders take turns, so that a busy machine slows them alike."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


class BenchError(Exception):
    """A figure cannot be taken."""


def exit_status(measure: Callable[[Path], bool]) -> int:
    """`measure` gets a scratch folder, and says whether the targets are met."""
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return 0 if measure(Path(scratch)) else 1
    except (BenchError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2


@dataclass(frozen=True)
class Times:
    wall: float
    cpu: float


@dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path
    # In a smoke run, the inputs are small and the figures mean nothing.
    smoke: bool

    def rounds(self, wanted: int) -> int:
        return 1 if self.smoke else wanted

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.write_text(text)
        return path

    def check(self, *words: str | Path) -> Command:
        return [self.build / "snipgate", "check", "--format", "json", *words]

    def in_process(
        self, policy: Path, files: Sequence[Path], rounds: int, what: str = "check"
    ) -> dict[str, float]:
        """Seconds for the `check`; with "all", also for the `bare` parse and our `reading`."""
        command: Command = [
            self.build / "time_check",
            what,
            policy,
            str(self.rounds(rounds)),
            *files,
        ]
        return dict(json.loads(output_of(command)))


def output_of(command: Command, *, statuses: Sequence[int] = (0,)) -> str:
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode not in statuses:
        raise BenchError(f"{command[0]} ended with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_once(command: Command) -> Times:
    # posix_spawn, because subprocess adds a noticeable part of a millisecond.
    words = [str(word) for word in command]
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
    cpu, wall = children_seconds(), time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(words[0], words, os.environ, file_actions=quiet), 0)
    times = Times(time.perf_counter() - wall, children_seconds() - cpu)
    # Every contender ends with 1 when it has findings.
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise BenchError(f"{words[0]} ended with {os.waitstatus_to_exitcode(status)}")
    return times


def race(commands: Mapping[str, Command], rounds: int) -> dict[str, Times]:
    """The median times of each command, as a whole process."""
    runs = [{name: time_once(command) for name, command in commands.items()} for _ in range(rounds)]
    return {
        name: Times(
            statistics.median(run[name].wall for run in runs),
            statistics.median(run[name].cpu for run in runs),
        )
        for name in commands
    }


def peak_and_output(command: Command) -> tuple[float, str]:
    """Megabytes, by GNU time: a child of this interpreter would inherit the interpreter's peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        output = output_of(["time", "-qf", "%M", "-o", report.name, *command], statuses=(0, 1))
        return int(report.read()) * 1024 / 1e6, output
