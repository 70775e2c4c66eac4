"""Compares snipgate's verdicts with those of judge.py, and counts the differences."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from itertools import groupby
from pathlib import Path

from .corpus import BenchError, Source, run_python
from .gate import Finding, check, check_cell
from .judge import Use, reason_at, withheld_uses_of_cell
from .profiles import Profile, Target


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

    profile: Profile
    part: str
    counts: dict[str, dict[str, Counts]] = field(default_factory=dict)  # By interpreter and source.
    outcomes: dict[tuple[str, str, str], Outcome] = field(default_factory=dict)

    def total(self, python: str, target: Target | None = None) -> Counts:
        rows = self.counts[python].items()
        wanted = target.sources if target else self.profile.sources
        return sum((row for label, row in rows if label.split()[0] in wanted), Counts())

    def totals(self, target: Target) -> list[Counts]:
        """For each interpreter that has something to count in the target's sources."""
        totals = (self.total(python, target) for python in self.counts)
        return [total for total in totals if total.ordinary or total.wrong]

    def meets(self, target: Target) -> bool:
        totals = self.totals(target)
        return bool(totals) and all(total.rate_of_ordinary <= target.most for total in totals)

    @property
    def measured_targets(self) -> list[Target]:
        return [target for target in self.profile.targets if self.totals(target)]

    @property
    def meets_target(self) -> bool:
        return bool(self.measured_targets) and all(map(self.meets, self.measured_targets))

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
        self.outcomes.setdefault(key, replace(outcome, pythons=[])).pythons.append(python)


def is_for(profile: Profile, source: Source) -> bool:
    return source.name in profile.sources


def ask_judge(python: str, source: Source, profiles: Iterable[Profile]) -> list[list[list[Use]]]:
    """For each example, and in that for each profile, what it uses that is withheld."""
    request = {
        "examples": list(source.examples.values()),
        "missing": list(source.missing),
        "profiles": [profile.name for profile in profiles],
    }
    answer = json.loads(run_python(python, "-m", "refusals.judge", given=json.dumps(request)))
    return [[[Use(*use) for use in uses] for uses in example] for example in answer]


def outcomes_of_turns(program: Path, profile: Profile, source: Source) -> Iterator[Outcome]:
    """The judge forgets only a turn that is rightly refused, whereas snipgate forgets all refused.

    So a turn that is refused only for want of an earlier one is right or wrong as that one is.
    """
    first_cell = source.first_cell or ""
    if findings := check_cell(program, profile, [], first_cell, source.inputs):
        raise BenchError(f"{profile.name} refuses the first cell of {source.name}: {findings[0]}")
    judged_as = replace(profile, predefined=profile.predefined.union(source.inputs))
    for _, turns in groupby(source.examples.items(), lambda turn: turn[0].rpartition("|")[0]):
        history = [first_cell]
        for name, code in turns:
            findings = check_cell(program, profile, history, code, source.inputs)
            outcome = Outcome(name, code, findings, withheld_uses_of_cell(history, code, judged_as))
            if outcome.kind != "right" and name not in source.reverted:
                history.append(code)
            yield outcome


def measure(
    program: Path, corpus: dict[str, list[Source]], profiles: Sequence[Profile], part: str
) -> list[Measurement]:
    """One measurement for each profile. Examples of the other part are not even checked."""
    sources = [(python, source.part(part)) for python in corpus for source in corpus[python]]
    scripts = [source for _, source in sources if source.first_cell is None]
    # They are the same for every interpreter.
    transcripts = {source.name: source for _, source in sources if source.first_cell is not None}
    verdicts = {
        p: check(
            program, p, (code for s in scripts if is_for(p, s) for code in s.examples.values())
        )
        for p in profiles
    }
    turns = {
        (profile, name): list(outcomes_of_turns(program, profile, source))
        for name, source in transcripts.items()
        for profile in profiles
        if is_for(profile, source)
    }
    results = {profile: Measurement(profile, part) for profile in profiles}
    for python, source in sources:
        wanted = [profile for profile in profiles if is_for(profile, source)]
        has_scripts = source.examples and source.name not in transcripts
        judged = ask_judge(python, source, wanted) if wanted and has_scripts else []
        for index, profile in enumerate(wanted):
            counts = Counts(len(source.not_code))
            label = f"{source.name} {source.version}".strip()
            results[profile].counts.setdefault(python, {})[label] = counts
            outcomes = turns.get((profile, source.name)) or [
                Outcome(name, code, verdicts[profile][code], uses[index])
                for (name, code), uses in zip(source.examples.items(), judged, strict=True)
            ]
            for outcome in outcomes:
                results[profile].add(python, counts, outcome)
    return list(results.values())
