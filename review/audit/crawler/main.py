"""Carries out a plan. Each note is a line of progress, and the last is the answer, in JSON."""

import gc
import json
import warnings
from collections.abc import Callable

from .claims import matched
from .loading import Loader, describe
from .plan import Plan
from .survey import take_survey
from .walk import Walk


def crawl(plan: Plan, announce: Callable[[str], None]) -> dict[str, object]:
    loader = Loader(announce)
    for name in sorted(name for library in plan["libraries"] for name in library["modules"]):
        loader.load(name)
    announce("listing the members")
    survey = take_survey(plan["libraries"], loader.modules)
    samples = [sample for library in plan["libraries"] for sample in loader.samples(library)]
    announce("matching the entries")
    answer: dict[str, object] = {
        "broken": loader.broken,
        "broken_samples": loader.broken_samples,
        "survey": survey,
        "matched": matched(plan["claims"], loader.modules, list(survey["kinds"]), samples),
    }
    if reach := plan["reach"]:
        packages = {name: loader.load_package(name) for name in reach["untabled"]}
        # A policy may allow single members of modules that have no table.
        for name in sorted({path.rpartition(".")[0] for path in reach["roots"]}):
            loader.load(name)
        walk = Walk(reach, loader.modules, announce)
        walk.run([name for names in packages.values() for name in names], samples)
        answer["walk"] = {
            "packages": packages,
            "leaks": walk.leaks,
            "takers": walk.takers,
            "kinds": walk.kinds,
            "count": walk.count,
        }
    return {**answer, "modules": sorted(loader.modules)}


def main(request: str, note: Callable[[bytes], None]) -> None:
    def send(key: str, value: object) -> None:
        # A lone surrogate, escaped or not, is no JSON to the host.
        note(json.dumps({key: value}, ensure_ascii=False).encode(errors="replace"))

    # Reading a deprecated member warns.
    warnings.simplefilter("ignore")
    # Nearly everything that is made is kept, so collecting would only cost time.
    gc.disable()
    try:
        send("answer", crawl(json.loads(request), lambda step: send("step", step)))
    except Exception as problem:
        send("fault", describe(problem))
