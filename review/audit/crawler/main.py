"""Carries out a plan. Each note is a line of progress, and the last is the answer, in JSON."""

import gc
import json
import warnings
from collections.abc import Callable

from .inventory import take_inventory
from .loading import Loader, describe
from .plan import Plan
from .references import matched
from .walk import Walk


def crawl(plan: Plan, report_step: Callable[[str], None]) -> dict[str, object]:
    loader = Loader(report_step)
    for name in sorted(name for library in plan["libraries"] for name in library["modules"]):
        loader.load(name)
    report_step("listing the members")
    inventory = take_inventory(plan["libraries"], loader.modules)
    samples = [sample for library in plan["libraries"] for sample in loader.samples(library)]
    report_step("matching the entries")
    answer: dict[str, object] = {
        "broken": loader.broken,
        "broken_samples": loader.broken_samples,
        "inventory": inventory,
        "matched": matched(plan["references"], loader.modules, list(inventory["kinds"]), samples),
    }
    if reach := plan["reach"]:
        packages = {name: loader.load_package(name) for name in reach["untabled"]}
        # A policy may allow single members of modules that have no table.
        for name in sorted({path.rpartition(".")[0] for path in reach["roots"]}):
            loader.load(name)
        walk = Walk(reach, loader.modules, report_step)
        walk.run([name for names in packages.values() for name in names], samples)
        answer["walk"] = {
            "packages": packages,
            "leaks": walk.leaks,
            "callables": walk.callables,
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
    except Exception as error:
        send("error", describe(error))
