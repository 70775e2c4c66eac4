"""The main job on code written elsewhere: the examples of the installed libraries."""

import json
import re
import subprocess
import zlib
from pathlib import Path

from refusals import report
from refusals.corpus import TUNING, docstring_sources, read_corpus
from refusals.measure import measure
from refusals.profiles import ANALYSIS

import snipgate

HERE = Path(__file__).parent
TABLES_FROM_EACH = 28
# Their output differs from run to run, or they change settings for the examples after them.
UNSTEADY = re.compile(r"rand|rng|rvs|sample|qmc|empty|now|today|option|seterr|svds|eigs|boot")
# The sandbox computes on one thread, and sums depend on their order.
PLAIN = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TZ": "UTC", "LC_ALL": "C.UTF-8"}


def findings_on(gate, examples, settings):
    for name, source in examples.items():
        gate.write(f"examples/{name}.py", source)
    _, document = gate.json("check", *gate.policy(settings), "examples")
    return {Path(result["path"]).stem: result["findings"] for result in document["results"]}


def test_few_examples_are_refused_without_need(gate, python):
    """The benchmark's target, on the part of its corpus that is not held out."""
    [measured] = measure(Path(gate.program), read_corpus([python]), [ANALYSIS], TUNING)
    print(*report.table(measured), sep="\n")
    total = measured.total(python)
    # Neither a corpus that shrinks nor a judge that excuses everything may pass.
    assert total.examples > 2000
    assert total.ordinary > 0.85 * total.examples
    assert measured.meets_target, "\n".join(report.listing(measured, {"wrong"}))


def test_tables_equal_plain_pythons(gate, python):
    sources = docstring_sources(python)
    examples = {
        name: "import pandas as pd\n" + source
        for library in ("pandas", "scipy")
        for name, source in sources[library].part(TUNING).examples.items()
        if not UNSTEADY.search(source.replace("import pandas", ""))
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
    with snipgate.Sandbox(python=python, pool_size=1) as sandbox:
        for name, table in tables.items():
            result = sandbox.run(table["source"])
            if not result or result.csv != table["csv"]:
                different[name] = (result.to_dict(), table["csv"])
    assert not different
