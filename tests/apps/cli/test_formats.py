"""The formats for CI, from every gate, with hostile text wherever a pull request can put any."""

import hashlib
import json
import re
import subprocess
import tarfile
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
import pytest

# The schema comes with a package of its makers, and is not ours to keep here.
PACKAGE = "@microsoft/sarif-matcher-utils@1.0.0-beta.0"
SCHEMA = "package/lib/schemas/sarif-2.1.0-rtm.5.json"
PACKAGE_DIGEST = "2dba0dc3f886e8fe7ee89c31ebfea1a86916f520caf4b0df3ba40e3091edcfda"

HOSTILE = [
    "\n::error::planted\r::stop-commands::x",
    "a ##[error]planted ##vso[task.complete] %0A,line=9::planted",
    "`</code><img src=x> [planted](x) ![a](b) **planted** @planted #1 www.planted.org",
    "``\n\n# planted\n```\n<script>]]>&amp;\x1b[31m\u202e\u2028::planted",
]


@pytest.fixture(scope="session")
def sarif_schema(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sarif")
    pack = ["npm", "pack", "--silent", "--ignore-scripts", "--prefer-offline", PACKAGE]
    name = subprocess.check_output(pack, cwd=folder, text=True).split()[-1]
    assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == PACKAGE_DIGEST
    with tarfile.open(folder / name) as archive:
        schema = json.load(archive.extractfile(SCHEMA))
    return jsonschema.validators.validator_for(schema)(schema)


def failing_commands(gate, text):
    """One for each gate, with `text` in its paths and in all that it quotes."""
    name = text.replace("/", "")
    quoted = json.dumps(text)
    hinted = f"name = {quoted}\n[rules.forbidden-import]\nhint = {quoted}\n"
    strict = gate.write(
        f"a{name}.toml",
        f'extends = "data"\n{hinted}[text]\ndeny = [{json.dumps(re.escape(text[:9]))}]',
    )
    broken = gate.write(
        f"b{name}.toml", f'extends = "data"\n{quoted} = 1\n[imports]\nallow = [{quoted}]'
    )
    source = f"import os  # {text}\n"
    snippet = gate.write(f"c{name}.py", source)
    prompt = gate.write(f"d{name}.yaml", json.dumps({text: f"```python\n{source}```"}))
    outputs = gate.write(f"e{name}.jsonl", json.dumps({"id": text, "output": source}) + "\n")
    section = gate.write(f"f{name}.md", f"<!-- snipgate-policy -->{text}<!-- /snipgate-policy -->")
    gate.write(f"own/{name}.py", f"{gate.prelude}x = {text!r}\nimport scipy\n")
    denying = gate.write(f"g{name}.toml", 'extends = "data"\n[imports]\ndeny = ["scipy"]')
    return [
        (1, "check", "--policy", strict, snippet, prompt, outputs),
        (2, "check", snippet, f"missing{name}.py"),
        (None, "policy", "lint", broken),
        (1, "policy", "diff", strict, denying, "--corpus", "own"),
        (1, "policy", "prompt", strict, "--check", section),
    ]


def outputs_in(gate, text, form):
    for status, *words in failing_commands(gate, text):
        done = gate(*words, "--format", form)
        assert done.returncode == (status or gate(*words).returncode) != 0, done.stderr
        # Any output may end up in a runner's log.
        for stream in (done.stdout, done.stderr):
            assert not re.search(r"##(vso)?\[|[\x00-\x08\x0b-\x1f\u202e\u2028]", stream), words
        assert not re.search(
            r"(?m)^\s*::", done.stderr if form == "github" else done.stdout + done.stderr
        )
        yield done.stdout


@pytest.mark.parametrize("text", HOSTILE)
def test_sarif_is_valid(gate, text, sarif_schema):
    for output in outputs_in(gate, text, "sarif"):
        document = json.loads(output)
        sarif_schema.validate(document)
        (run,) = document["runs"]
        assert run["properties"]["passed"] is False
        described = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
        assert {result["ruleId"] for result in run["results"]} == described != set()
        for rule in run["tool"]["driver"]["rules"]:
            assert 20 < len(rule["shortDescription"]["text"]) <= 1024
            assert 20 < len(rule["fullDescription"]["text"]) <= 1024
            assert rule["help"]["text"]
        for result in run["results"]:
            place = result["locations"][0]["physicalLocation"]
            assert re.fullmatch(r"\w[\w%./~-]*", place["artifactLocation"]["uri"])
            assert len(place["region"]) == 4
            assert result["partialFingerprints"]["primaryLocationLineHash"]


def test_sarif_has_the_place_of_a_finding(gate, sarif_schema):
    path = gate.write("my prompts/é.md", "Text\n\n```python\né = 1; import os\n```\n")
    document = json.loads(gate("check", path, "--format", "sarif").stdout)
    result = next(it for it in document["runs"][0]["results"] if it["ruleId"] == "forbidden-import")
    place = result["locations"][0]["physicalLocation"]
    assert unquote(place["artifactLocation"]["uri"]) == path != place["artifactLocation"]["uri"]
    assert place["region"] == {"startLine": 4, "startColumn": 15, "endLine": 4, "endColumn": 17}
    result["level"] = "fatal"
    assert not sarif_schema.is_valid(document)


def sarif_results(gate, *words):
    return json.loads(gate(*words, "--format", "sarif").stdout)["runs"][0]["results"]


def sarif_files(gate, *words):
    places = [it["locations"][0]["physicalLocation"] for it in sarif_results(gate, *words)]
    return {place["artifactLocation"]["uri"] for place in places}


def test_paths_start_at_the_top_of_the_repository(gate):
    gate.write(".git/HEAD", "")
    gate.write("app/snipgate.toml", 'extends = "data"\nimports.allow = ["pickle"]\n')
    absolute = str(gate.folder / gate.write("a #1.py", "import os\n"))
    gate.folder /= "app"
    (gate.folder / "link.py").symlink_to(absolute)
    for path in ("../a #1.py", absolute, "link.py"):
        assert sarif_files(gate, "check", path) == {"a%20%231.py"}
    assert ",file=a #1.py," in gate("check", absolute, "--format", "github").stdout
    assert sarif_files(gate, "policy", "prompt", "--check", "gone.md") == {"app/gone.md"}
    for words in (["lint"], ["diff", "data"], ["diff", "data", "analysis"]):
        assert sarif_files(gate, "policy", *words) == {"app/snipgate.toml"}


def test_each_alert_keeps_a_fingerprint_of_its_own(gate):
    def fingerprints(text):
        results = sarif_results(gate, "check", gate.write("a.py", text))
        return [it["partialFingerprints"]["primaryLocationLineHash"] for it in results]

    text = "import os, sys\nimport os  # é😀\ndf = None\n"
    first = fingerprints(text)
    assert len(set(first)) == 3
    assert fingerprints("# Moved.\r\n" + text.replace("\n", " \r\n")) == first
    # As `upload-sarif` hashes the second line.
    rest = "importos#é\ud83d\ude00\ndf=None\n\uffff".ljust(100, "\0")
    expected = sum(ord(unit) * 37**power for power, unit in enumerate(reversed(rest))) % 2**64
    assert first[2] == f"{expected:x}:1"


def test_a_flood_of_warnings_leaves_room_for_the_verdict(gate):
    words = ["check", gate.write("o.jsonl", '"No."\n' * 5010), "--min-rate", "0.5", "--format"]
    (run,) = json.loads(gate(*words, "sarif").stdout)["runs"]
    assert (len(run["results"]), run["results"][-1]["ruleId"]) == (5001, "approval-rate")
    assert "10 more results" in json.dumps(run["invocations"])
    log = gate(*words, "github").stdout
    assert re.search(r"(?m)^::.*", log)[0].startswith("::error title=approval-rate")
    assert log.count("title=no-code") == 5010
    assert "0 more errors and 5000 more warnings" in log


def test_the_first_annotations_cover_every_file_and_safety_leads(gate):
    gate.write("a.py", "x = missing\n" + "import os\n" * 11)
    gate.write("b.py", gate.prelude + "import os\n")
    log = gate("check", "a.py", "b.py", "--format", "github").stdout
    found = re.findall(r"(?m)^::error title=(.+?),file=(.+?),", log)
    assert set(found[:2]) == {("forbidden-import", "a.py"), ("forbidden-import", "b.py")}
    assert f"::notice title=snipgate::{len(found) - 10} more errors" in log


def test_a_pass_is_valid_in_each_format(gate, sarif_schema):
    def passed(form):
        done = gate("check", gate.snippet(), "--format", form)
        assert done.returncode == 0
        return done.stdout

    sarif_schema.validate(json.loads(passed("sarif")))
    assert ElementTree.fromstring(passed("junit")).find(".//failure") is None
    assert "::" not in passed("github")
    assert passed("markdown").startswith("### snipgate check: passed\n")


@pytest.mark.parametrize("text", HOSTILE)
def test_github_has_only_our_commands(gate, text):
    ours = r"::(error|warning) title=[^,:]+(,file=[^,:]+)?(,(line|endLine|col|endColumn)=\d+)*::.+"
    for output in outputs_in(gate, text, "github"):
        lines = output.removesuffix("\n").split("\n")
        commands = [line for line in lines if not line.startswith("snipgate ")]
        assert commands
        assert all(re.fullmatch(ours, line) for line in commands), commands
        assert not any(line.startswith("::error::") for line in lines)


def test_github_has_the_place_of_a_finding(gate):
    path = gate.write("a,b.py", gate.prelude + "import os\n")
    line = gate("check", path, "--format", "github").stdout.splitlines()[0]
    place = "file=a%2Cb.py,line=4,endLine=4,col=8,endColumn=10"
    assert line.startswith(f"::error title=forbidden-import,{place}::")


@pytest.mark.parametrize("text", HOSTILE)
def test_junit_is_well_formed_and_counts_right(gate, text):
    known = {
        "testsuites",
        "testsuite",
        "properties",
        "property",
        "testcase",
        "failure",
        "error",
        "system-out",
    }
    for output in outputs_in(gate, text, "junit"):
        root = ElementTree.fromstring(output)
        assert {element.tag for element in root.iter()} <= known
        (suite,) = root
        counts = [len(suite.findall(f".//{tag}")) for tag in ("testcase", "failure", "error")]
        assert [int(suite.get(key)) for key in ("tests", "failures", "errors")] == counts
        assert counts[1] > 0


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self.in_code = [], "", False
        extensions = ["-e", "autolink", "-e", "table", "-e", "strikethrough"]
        command = ["cmark-gfm", "--unsafe", *extensions]
        self.feed(subprocess.check_output(command, input=markdown, encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.in_code = tag == "code"

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_data(self, data):
        self.prose += "" if self.in_code else data


@pytest.mark.parametrize("text", HOSTILE)
def test_markdown_renders_no_markup_of_theirs(gate, text):
    assert "img" in Rendered(HOSTILE[2][1:]).tags
    for output in outputs_in(gate, text, "markdown"):
        page = Rendered(output)
        assert set(page.tags) <= {"h3", "p", "strong", "ul", "li", "code", "pre"}, output
        assert page.tags.count("h3") == 1
        assert page.tags.count("strong") <= 2
        assert not re.search(r"@\w|#\d|www\.", page.prose), output


def test_markdown_fits_a_comment(gate):
    for number in range(400):
        gate.write(f"many/{number:0200}.py", "import os\n" * 30)
    output = gate("check", "many", "--format", "markdown").stdout
    assert len(output) < 20_000
    assert "Not passed (400)" in output
    assert re.search(r"and \d+ more, which", output)


def test_an_annotations_path_starts_at_the_workspace(gate):
    gate.write("a.py", "import os\n")
    workspace = {"GITHUB_WORKSPACE": str(gate.folder.parent)}
    done = gate("check", "--format", "github", "a.py", env=workspace)
    assert f",file={gate.folder.name}/a.py," in done.stdout
