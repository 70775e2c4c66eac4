"""Compares snipgate's verdicts with those of judge.py, and counts the differences."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path

from .corpus import Source, run_python
from .gate import Finding, check
from .judge import Use, reason_at
from .profiles import Profile

TARGET = 0.005


@dataclass
class Counts:
    not_code: int = 0  # Left out of all the others.
    examples: int = 0
    ordinary: int = 0  # They use nothing withheld.
    right: int = 0
    wrong: int = 0
    let_through: int = 0  # Allowed, although the judge sees something withheld.

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def refused(self) -> int:
        return self.right + self.wrong

    @property
    def rate_of_all(self) -> float:
        return self.wrong / max(self.examples, 1)

    @property
    def rate_of_ordinary(self) -> float:
        return self.wrong / max(self.ordinary, 1)


@dataclass
class Outcome:
    """An example that is refused, or that uses something withheld, or both."""

    name: str
    code: str
    findings: list[Finding]
    uses: list[Use]
    pythons: list[str] = field(default_factory=list)

    def reason_for(self, finding: Finding) -> str | None:
        return reason_at(self.uses, finding.line, finding.end_line)

    @property
    def kind(self) -> str:
        if not self.findings:
            return "let-through"
        return "right" if any(map(self.reason_for, self.findings)) else "wrong"

    def text_at(self, line: int) -> str:
        return "".join(self.code.split("\n")[line - 1 : line]).strip()


@dataclass
class Measurement:
    """One profile on one part of the corpus."""

    profile: str
    part: str
    counts: dict[str, dict[str, Counts]] = field(default_factory=dict)  # By interpreter and source.
    outcomes: dict[tuple[str, str, str], Outcome] = field(default_factory=dict)

    def total(self, python: str) -> Counts:
        return sum(self.counts[python].values(), Counts())

    @property
    def meets_target(self) -> bool:
        totals = [self.total(python) for python in self.counts]
        return bool(totals) and all(t.ordinary and t.rate_of_ordinary <= TARGET for t in totals)

    def add(self, python: str, counts: Counts, outcome: Outcome) -> None:
        counts.examples += 1
        counts.ordinary += not outcome.uses
        if not outcome.findings and not outcome.uses:
            return
        kind = outcome.kind
        counts.right += kind == "right"
        counts.wrong += kind == "wrong"
        counts.let_through += kind == "let-through"
        # What is the same on several interpreters is listed once.
        key = (outcome.name, outcome.code, kind)
        self.outcomes.setdefault(key, outcome).pythons.append(python)


def is_for(profile: Profile, source: Source) -> bool:
    return profile.sources is None or source.name in profile.sources


def ask_judge(python: str, source: Source, profiles: Iterable[Profile]) -> list[list[list[Use]]]:
    """For each example, and in that for each profile, what it uses that is withheld."""
    request = {
        "examples": list(source.examples.values()),
        "missing": list(source.missing),
        "profiles": [profile.name for profile in profiles],
    }
    answer = json.loads(run_python(python, "-m", "refusals.judge", given=json.dumps(request)))
    return [[[Use(*use) for use in uses] for uses in example] for example in answer]


def measure(
    program: Path, corpus: dict[str, list[Source]], profiles: Sequence[Profile], part: str
) -> list[Measurement]:
    """One measurement for each profile. Examples of the other part are not even checked."""
    sources = [(python, source.part(part)) for python in corpus for source in corpus[python]]
    verdicts = {
        profile: check(
            program,
            profile,
            (code for _, s in sources if is_for(profile, s) for code in s.examples.values()),
        )
        for profile in profiles
    }
    results = {profile: Measurement(profile.name, part) for profile in profiles}
    for python, source in sources:
        counts = {p: Counts(len(source.not_code)) for p in profiles if is_for(p, source)}
        for profile, row in counts.items():
            label = f"{source.name} {source.version}".strip()
            results[profile].counts.setdefault(python, {})[label] = row
        judged = ask_judge(python, source, counts)
        for (name, code), by_profile in zip(source.examples.items(), judged, strict=True):
            for profile, uses in zip(counts, by_profile, strict=True):
                outcome = Outcome(name, code, verdicts[profile][code], uses)
                results[profile].add(python, counts[profile], outcome)
    return list(results.values())
