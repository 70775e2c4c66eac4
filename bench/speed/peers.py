"""The tools that snipgate is compared with."""

import json
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from .measure import BenchError, Command, output_of


@dataclass(frozen=True)
class Peers:
    """A peer that is None or False is left out."""

    ruff_program: str | None
    bandit_program: str | None
    has_restricted: bool

    @staticmethod
    def find(*, required: bool) -> "Peers":
        peers = Peers(
            shutil.which("ruff"), shutil.which("bandit"), find_spec("RestrictedPython") is not None
        )
        if required and not (peers.ruff_program and peers.bandit_program and peers.has_restricted):
            raise BenchError("ruff, bandit or RestrictedPython is missing; use bench/speed/run")
        return peers

    def versions(self) -> list[str]:
        programs = [program for program in (self.ruff_program, self.bandit_program) if program]
        return [output_of([program, "--version"]).splitlines()[0] for program in programs]

    def ruff(self, paths: Sequence[Path]) -> dict[str, Command]:
        """Its security rules alone, with no cache and no search for settings."""
        options = ["--isolated", "--no-cache", "--select", "S", "--output-format", "json"]
        return {"ruff": [self.ruff_program, "check", *options, *paths]} if self.ruff_program else {}

    def bandit(self, paths: Sequence[Path]) -> dict[str, Command]:
        program = self.bandit_program
        return {"bandit": [program, "--quiet", "--format", "json", *paths]} if program else {}

    def restricted(self, paths: Sequence[Path], rounds: int) -> dict[str, float]:
        """Seconds inside the process, as for our own check."""
        if not self.has_restricted:
            return {}
        script = Path(__file__).with_name("time_restricted.py")
        return dict(json.loads(output_of([sys.executable, "-I", script, str(rounds), *paths])))
