"""Writes measurements as text or JSON."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import asdict

from .measure import Counts, Measurement, Outcome

ROW = "{:<22}{:>9}{:>9}{:>9}{:>8}{:>6}{:>6}{:>8}{:>12}{:>12}"
COLUMNS = "not code,examples,ordinary,refused,right,wrong,of all,of ordinary,let through"
LONGEST_LINE = 140


def row(label: str, counts: Counts) -> str:
    return ROW.format(
        f"  {label}",
        counts.not_code,
        counts.examples,
        counts.ordinary,
        counts.refused,
        counts.right,
        counts.wrong,
        f"{counts.rate_of_all:.2%}",
        f"{counts.rate_of_ordinary:.2%}",
        counts.let_through,
    )


def table(measurement: Measurement) -> Iterator[str]:
    yield f"== {measurement.profile.name}, {measurement.part} part"
    yield ROW.format("", *COLUMNS.split(","))
    for python, sources in measurement.counts.items():
        yield python
        yield from (row(label, counts) for label, counts in sources.items())
        yield row("total", measurement.total(python))
    reasons = Counter(
        next(filter(None, map(outcome.reason_for, outcome.findings)))
        for outcome in selected(measurement, {"right"})
    )
    yield "right, by first reason: " + ", ".join(f"{r} {n}" for r, n in reasons.most_common())
    yield ""


def selected(measurement: Measurement, kinds: Collection[str]) -> list[Outcome]:
    outcomes = (outcome for outcome in measurement.outcomes.values() if outcome.kind in kinds)
    return sorted(outcomes, key=lambda outcome: outcome.name)


def listing(measurement: Measurement, kinds: Collection[str]) -> Iterator[str]:
    for outcome in selected(measurement, kinds):
        where = ", ".join([measurement.profile.name, measurement.part, *outcome.pythons])
        yield f"{outcome.name}: {outcome.kind} ({where})"
        # A finding without a reason does not count against a refusal that is right anyway.
        unexplained = "WRONG" if outcome.kind == "wrong" else "no reason at this line"
        for finding in outcome.findings:
            reason = outcome.reason_for(finding) or unexplained
            yield f"  {finding.line}: [{reason}] {finding.rule}: {finding.message}"
            yield f"      {outcome.text_at(finding.line)[:LONGEST_LINE]}"
        if outcome.kind != "right":
            for use in outcome.uses:
                yield f"  {use.line}: [{use.reason}] no finding at this line"
                yield f"      {outcome.text_at(use.line)[:LONGEST_LINE]}"
        yield ""


def conclusions(measurement: Measurement) -> Iterator[str]:
    for target in measurement.profile.targets:
        rates = ", ".join(
            f"{total.wrong}/{total.ordinary} ({total.rate_of_ordinary:.2%})"
            for total in measurement.totals(target)
        )
        result = "meets" if measurement.meets(target) else "MISSES"
        verdict = f"{rates} {result} the {target.most:.1%} target" if rates else "not measured"
        yield f"{measurement.profile.name}, {measurement.part} part, {target.label}: {verdict}"


def counts_json(counts: Counts) -> dict[str, object]:
    return asdict(counts) | {
        "refused": counts.refused,
        "rate_of_all": counts.rate_of_all,
        "rate_of_ordinary": counts.rate_of_ordinary,
    }


def outcome_json(outcome: Outcome) -> dict[str, object]:
    return {
        "name": outcome.name,
        "kind": outcome.kind,
        "pythons": outcome.pythons,
        "findings": [
            asdict(found)
            | {"text": outcome.text_at(found.line), "reason": outcome.reason_for(found)}
            for found in outcome.findings
        ],
        "withheld": [asdict(use) | {"text": outcome.text_at(use.line)} for use in outcome.uses],
    }


def measurement_json(measurement: Measurement, kinds: Collection[str]) -> dict[str, object]:
    return {
        "profile": measurement.profile.name,
        "part": measurement.part,
        "meets_target": measurement.meets_target,
        "targets": [
            {
                "label": target.label,
                "most": target.most,
                "met": measurement.meets(target),
                "totals": [counts_json(total) for total in measurement.totals(target)],
            }
            for target in measurement.measured_targets
        ],
        "runtimes": [
            {
                "python": python,
                "sources": {label: counts_json(counts) for label, counts in sources.items()},
                "total": counts_json(measurement.total(python)),
            }
            for python, sources in measurement.counts.items()
        ],
        "examples": [outcome_json(outcome) for outcome in selected(measurement, kinds)],
    }
