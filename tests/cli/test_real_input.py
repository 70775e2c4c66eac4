"""The main job on code written elsewhere: the examples of the installed libraries."""

import functools
import json
import re
import subprocess
import zlib
from pathlib import Path

HERE = Path(__file__).parent
TABLES_FROM_EACH = 28
WITHHELD = {
    "forbidden-import",
    "forbidden-syntax",
    "file-access",
    "network-access",
    "undefined-name",
}
# Their output differs from run to run, or they change settings for the examples after them.
UNSTEADY = re.compile(r"rand|rng|rvs|sample|qmc|empty|now|today|option|seterr|svds|eigs|boot")
# The sandbox computes on one thread, and sums depend on their order.
PLAIN = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TZ": "UTC", "LC_ALL": "C.UTF-8"}


@functools.cache
def examples_of(python):
    listing = subprocess.run(
        [python, "-B", HERE / "docstring_examples.py"], capture_output=True, check=True
    )
    return json.loads(listing.stdout)


def findings_on(gate, examples, settings):
    for name, source in examples.items():
        gate.write(f"examples/{name}.py", source)
    _, document = gate.json("check", *gate.policy(settings), "examples")
    return {Path(result["path"]).stem: result["findings"] for result in document["results"]}


def is_withheld(finding):
    """The example needs what the profile is meant to lack, or is not a whole program."""
    return finding["rule"] in WITHHELD or "draws a chart" in finding["message"]


def test_few_examples_are_refused_without_need(gate, python):
    """The rest are counted as wrong, although many use raw memory or a library's internals."""
    findings = findings_on(
        gate, examples_of(python), '[literals]\nenabled = false\n[result]\ndf = "optional"'
    )
    in_scope = {name: found for name, found in findings.items() if not any(map(is_withheld, found))}
    refused = [name for name, found in in_scope.items() if found]
    print(f"{python}: {len(findings)} examples, {len(in_scope)} in scope, {len(refused)} refused")
    assert len(in_scope) > 1500
    assert len(refused) < 0.03 * len(in_scope), refused


def test_tables_equal_plain_pythons(gate, python):
    examples = {
        name: source
        for name, source in examples_of(python).items()
        if not name.startswith("numpy") and not UNSTEADY.search(source.replace("import pandas", ""))
    }
    findings = findings_on(gate, examples, '[result]\ndf = "optional"')
    # A fixed shuffle, so that the sample is spread over the libraries.
    names = sorted(examples, key=lambda name: zlib.crc32(name.encode()))
    plain = subprocess.run(
        [python, "-B", HERE / "plain_tables.py", str(TABLES_FROM_EACH)],
        input=json.dumps({name: examples[name] for name in names if not findings[name]}),
        capture_output=True,
        text=True,
        check=True,
        env=PLAIN,
        cwd=gate.folder,
    )
    tables = json.loads(plain.stdout)
    print(f"{python}: {len(tables)} tables")
    assert len(tables) >= 50
    different = {}
    for name, table in tables.items():
        _, document = gate.json("run", "--python", python, "-", input=table["source"])
        if document["status"] != "ok" or document["table"]["csv"] != table["csv"]:
            different[name] = (document, table["csv"])
    assert not different
