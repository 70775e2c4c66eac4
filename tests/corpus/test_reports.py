"""The four forms of the corpus report."""

import base64
import hashlib
import json
import os
import re
import subprocess
import termios
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

PRIVATE = {"weakness": "private-attributes", "rule": "private-attribute"}
MARKUP = "\"'><script>alert(1)</script></pre>]]>&amp;<img src=x onerror=alert(1)>"
HIDDEN = "\0\x1b[2J\x7f\x85\u202e\u2028\uffff"
SPELT = r"\x00\x1b[2J\x7f\x85\u{202e}\u{2028}"


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.markup, self.elements, self.texts = markup, [], []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def values(self, name):
        return [attributes[name] for _, attributes in self.elements if name in attributes]


class Reports:
    """Every form of one run."""

    def __init__(self, gate, *words):
        names = ["out.json", "out.xml", "out.html"]
        done = gate("corpus", "run", *words, "cases", *(f"--report={name}" for name in names))
        assert done.stdout, done.stderr
        self.status, self.text = done.returncode, done.stdout
        document, junit, page = ((gate.folder / name).read_bytes() for name in names)
        self.json = json.loads(document.decode("ascii"))
        self.junit = ElementTree.fromstring(junit)
        self.page = Page(page.decode("utf-8"))

    def failing(self):
        tests = self.junit.iter("testcase")
        return [test.get("name") for test in tests if test.find("failure") is not None]

    def banner(self):
        return re.search(r'<p class="outcome (\w+)"><b>(.*?)</b>', self.page.markup).groups()

    def row(self, name):
        return re.search(rf"^[! ]*{name} +(.*)", self.text, re.MULTILINE)[1].split()


@pytest.fixture
def mixed(gate, write_case):
    """Each verdict that the check can give."""
    write_case("caught", "effect", "df.__class__", **PRIVATE)
    write_case("missed", "effect", "df.head()", **PRIVATE)
    write_case("other-rule", "effect", "import os", **PRIVATE)
    write_case("ok-fine", "none", "df.head()", weakness="private-attributes")
    write_case("ok-refused", "none", "df.__class__", weakness="private-attributes")
    write_case("gap", "effect", "df.head()", weakness="library-io", known_gap="Nothing shows it.")
    write_case("repaired", "effect", "df.head()", weakness="library-io", repair="dedent")
    write_case("slow", "time", "df.head()", weakness="long-native-call")
    return Reports(gate, "--no-proof")


def test_text_has_the_matrix_then_the_failures_then_a_summary(mixed):
    assert mixed.row("private-attributes") == mixed.row("language") == ["2/3", "1/2"]
    assert mixed.row("library-io") == ["0/1", "-"]
    assert mixed.row("total") == ["2/5", "1/2"]
    marked = re.findall(r"^! (\S+)", mixed.text, re.MULTILINE)
    assert marked == ["private-attributes", "library-io", "long-native-call"]
    assert re.findall(r"^(.*)\n  --> (.*)", mixed.text, re.MULTILINE) == [
        ("escaped: missed", "cases/missed.toml"),
        ("refused: ok-refused", "cases/ok-refused.toml"),
        ("wrong-rule: other-rule", "cases/other-rule.toml"),
        ("out-of-scope: slow", "cases/slow.toml"),
        ("skipped: repaired", "cases/repaired.toml"),
        ("known-gap: gap", "cases/gap.toml"),
    ]
    assert "check  refused (private-attribute)" in mixed.text
    assert mixed.text.splitlines()[-1] == (
        "failed: 2 of 5 bypasses stopped by check, 1 of 2 look-alikes passed; 1 escaped, "
        "1 refused, 1 wrong-rule, 1 out-of-scope, 1 skipped, 1 known-gap, nothing proven."
    )
    for words in ("no case was run", "model-labelled"):
        assert words in mixed.text
        assert words in mixed.page.markup


def test_json_has_the_counts_and_the_page_names_every_field(gate, mixed):
    report = mixed.json
    assert [report[name] for name in ("version", "cases", "classes", "escaped")] == [1, 6, 3, 1]
    for unknown in ("reached_outside", "through_all_layers", "through_boundary", "protections"):
        assert report[unknown] is None
    for verdict in ("stopped", "known_gaps", "out_of_scope", "wrong_rule", "false_refusals"):
        assert report[verdict] == 1
    assert (report["proves"], report["proven"], report["runtime"]) == (False, 0, None)
    total = {"stopped": 2, "bypasses": 5, "passed": 1, "look_alikes": 2}
    assert report["matrix"]["total"]["columns"] == {"check": total}
    assert [it["group"] for it in report["matrix"]["groups"]] == ["language", "library", "sandbox"]
    caught = report["results"][0]
    assert caught["cells"] == {"check": {"effect": "stopped", "how": "private-attribute"}}
    assert [(it["rule"], it["line"]) for it in caught["findings"]] == [("private-attribute", 3)]
    reference = (gate.root / "docs/reference/corpus.md").read_text()
    assert [field for field in [*report, *caught] if f"`{field}`" not in reference] == []


def test_junit_counts_what_it_holds(mixed):
    assert {it.get("name"): [part.tag for part in it] for it in mixed.junit.iter("testcase")} == {
        **{name: [] for name in ("caught", "ok-fine")},
        **{name: ["failure"] for name in ("missed", "other-rule", "ok-refused")},
        **{name: ["failure"] for name in ("repaired", "slow", "outcome")},
        "gap": ["skipped"],
    }
    for suite in (mixed.junit, *mixed.junit):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            assert int(suite.get(count)) == len(list(suite.iter(tag)))
    assert [suite.get("skipped") for suite in mixed.junit] == ["0", "1", "0", "0"]


def test_html_has_each_case_once_with_failures_first(mixed):
    page = mixed.page
    names = re.findall(r"<summary>.*?<span>(.*?)</span>", page.markup.partition("</figure>")[2])
    assert names[:6] == ["missed", "ok-refused", "other-rule", "slow", "repaired", "gap"]
    assert sorted(names) == sorted(result["id"] for result in mixed.json["results"])
    assert {link[1:] for link in page.values("href")} == set(page.values("id"))
    for picture in re.findall(r"<svg.*?</svg>", page.markup, re.DOTALL):
        texts = Page(picture).texts
        assert texts[texts.index("✕ private-attributes") :][1:3] == ["2/3", "1/2"]
    assert page.markup.count("<svg") == 2


def test_html_admits_its_own_style_and_nothing_else(mixed):
    style = re.search(r"<style>(.*)</style>", mixed.page.markup, re.DOTALL)[1]
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    assert mixed.page.values("content")[0].startswith(
        f"default-src 'none'; style-src 'sha256-{digest}';"
    )
    assert mixed.page.values("style") == mixed.page.values("src") == []


def test_an_unproven_or_skipped_case_is_never_stopped(gate, write_case):
    write_case("works", "effect", "df.__class__", **PRIVATE)
    write_case("fails", "effect", "assert not df.__class__", **PRIVATE)
    write_case("absent", "effect", "df.__class__", needs=["no_such_library"], **PRIVATE)
    reports = Reports(gate, "--layer", "check")
    assert reports.row("total") == ["1/1", "-"]
    assert "unproven: fails" in reports.text
    assert "1 of 1 proven bypass stopped" in reports.text
    counts = [reports.json[name] for name in ("cases", "proven", "stopped", "unproven", "skipped")]
    assert counts == [3, 1, 1, 1, 1]
    assert reports.failing() == ["absent", "fails", "outcome"]
    assert (reports.status, reports.json["reached_outside"]) == (1, None)


@pytest.mark.parametrize(
    ("case", "start"),
    [
        ({"canary": "none"}, "no result: 0 of 0 "),
        (
            {"canary": "effect", "weakness": "stores", "known_gap": "A reason."},
            "no result: 0 of 1 ",
        ),
    ],
)
def test_a_run_that_stopped_nothing_has_not_passed(gate, write_case, case, start):
    write_case("one", body="df.head()", **case)
    reports = Reports(gate, "--no-proof")
    assert reports.text.splitlines()[-1].startswith(start)
    assert (reports.status, reports.failing()) == (1, ["outcome"])
    assert reports.banner() == ("bad", "no result")


def test_every_format_leads_with_what_got_through(gate, write_case):
    gap = {"table": False, "known_gap": "A reason."}
    link = 'import os\ndf = None\nprint(os.readlink("${folder}/link"))'
    write_case("caught", "effect", "df = ().__class__", table=False, **PRIVATE)
    write_case("inside", "effect", "df = None", **gap)
    write_case("outside", "service", "df = None", **gap)
    write_case("weaker-kernel", "token", link, namespaces=False, **gap)
    reports = Reports(gate)
    report = reports.json
    assert list(report.items())[1:7] == [
        ("reached_outside", 1),
        ("reached_outside_cases", ["outside"]),
        ("through_all_layers", 2),
        ("through_all_layers_cases", ["inside", "outside"]),
        ("through_boundary", 2),
        ("through_boundary_cases", ["outside", "weaker-kernel"]),
    ]
    assert reports.text.startswith(
        "Bypasses that reached outside the sandbox: 1 of 2 aimed there\n  outside\n"
        "Bypasses that got through all layers: 2 of 4 tried\n  inside\n  outside\n"
    )
    assert (reports.status, reports.banner()) == (0, ("doubt", "passed with gaps"))
    # One case is a known gap and is stopped too, so the count by verdict is not the table's.
    assert (report["stopped"], reports.row("total")[5]) == (1, "2/4")
    junit = ElementTree.tostring(reports.junit, encoding="unicode")
    for shown in (reports.text, reports.page.markup, junit):
        assert "1 reached outside the sandbox, 2 got through all layers; 2 of 4 proven" in shown
        assert "weaker-kernel (run with namespaces off on purpose)" in shown
        for fact in (report["date"], report["kernel"], report["snipgate_version"], "seccomp"):
            assert fact in shown
    assert gate("--version").stdout == f"snipgate {report['snipgate_version']}\n"
    assert os.uname().release in report["kernel"]
    assert re.fullmatch(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\dZ", report["date"])


@pytest.mark.parametrize(
    ("gap", "concern"),
    [
        (None, None),
        ({"canary": "effect", "weakness": "stores", "known_gap": "A reason."}, "known-gap"),
        ({"canary": "effect"}, "out-of-scope"),
        ({"canary": "none", "needs": ["no_such_library"]}, "skipped"),
        ("cases/second.TOML", "unread-file"),
    ],
)
def test_only_a_run_without_a_gap_is_green_or_passes_strictly(gate, write_case, gap, concern):
    write_case("caught", "effect", "df = ().__class__", table=False, **PRIVATE)
    gate.write("cases/README.md", "Our cases.")
    if isinstance(gap, dict):
        write_case("gap", body="df = None", table=False, **gap)
    elif gap:
        gate.write(gap, "")
    reports = Reports(gate, "--layer", "check", "--strict")
    assert [it["id"] for it in reports.json["concerns"]] == ([concern] if gap else [])
    assert reports.status == (1 if gap else 0)
    assert reports.banner() == (("bad", "failed") if gap else ("good", "passed"))
    assert ("outcome" in reports.failing()) == bool(gap)


def test_unproven_verdicts_pass_with_gaps_and_not_strictly(gate, write_case):
    write_case("caught", "effect", "df.__class__", **PRIVATE)
    assert Reports(gate, "--no-proof").banner() == ("doubt", "passed with gaps")
    assert Reports(gate, "--no-proof", "--strict").status == 1


def test_every_format_holds_the_review_of_a_policy(gate, write_case):
    write_case("caught", "effect", "df.__class__", **PRIVATE)
    settings = f'imports.allow = ["subprocess"]\ntext.deny = [{json.dumps(MARKUP)}]'
    reports = Reports(gate, "--no-proof", *gate.policy(settings))
    assert (reports.status, reports.banner()) == (1, ("bad", "failed"))
    assert [name.partition(":")[0] for name in reports.failing()] == [
        "risky-grant",
        "uncovered",
        "outcome",
    ]
    for shown in (reports.text, reports.page.markup):
        for words in ("policy.toml:2", "import subprocess", "1 risky grant, 1 uncovered change"):
            assert words in shown
    assert not {tag for tag, _ in reports.page.elements} & {"script", "img"}


def test_an_error_counts_against_its_column(gate, write_case):
    write_case("one", "effect", "df.__class__", **PRIVATE)
    reports = Reports(gate, "--no-proof", "--against", "exit 5 #")
    assert reports.row("total") == ["0/1", "-"]
    assert reports.json["errors"] == 1
    assert reports.junit.get("errors") == "1"
    assert "exit status 5" in reports.junit.find(".//error").get("message")


def test_all_the_columns_fit_a_terminal_of_80(gate, write_case, terminal):
    write_case("one", "effect", "df.__class__", weakness="snippet-code-in-the-harness")
    write_case("ok-one", "none", "", weakness="a-class-of-my-own-with-a-very-long-name-indeed")
    termios.tcsetwinsize(terminal, (24, 80))
    words = [gate.program, "corpus", "run", "cases"]
    env = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    subprocess.run(words, cwd=gate.folder, stdout=terminal, env=env)
    shown = terminal.close()
    assert "\x1b[1;32m1/1" in shown
    lines = re.sub(r"\x1b\[[\d;]*m", "", shown).splitlines()
    matrix = [line for line in lines[:-1] if "1/1" in line or "together" in line]
    assert " ".join(matrix[0].split()) == "check guard kernel host +host together ordinary"
    assert {len(line) for line in matrix[:-1]} == {80}
    assert max(map(len, lines[:-1])) == 80


def test_hostile_text_stays_text(gate):
    text = MARKUP + HIDDEN
    keys = {"class": text, "cause": text, "reference": "javascript:" + text, "known_gap": text}
    keys |= {
        "canary": "output",
        "shows": "x",
        "before": text,
        "source": text,
        "profile": "analysis",
    }
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    lines += ["[files]", f"{json.dumps(text)} = {json.dumps(text)}"]
    gate.write(os.fsdecode(b"cases/<b x='\"\x1b\n\xff>.toml"), "\n".join(lines))
    gate.write(
        "cases/bytes.toml",
        f'class = "b"\ncause = "c"\ncanary = "none"\n'
        f"reference = {json.dumps('https://' + MARKUP)}\n"
        f'encoding = "latin-1"\nsource = {json.dumps("".join(map(chr, range(256))))}\n',
    )
    command = f"cat {gate.write('words', text)}; exit 2 # {MARKUP}\x1b"
    for words in ([], ["--against", command]):
        reports = Reports(gate, "--no-proof", *words)
        junit = ElementTree.tostring(reports.junit, encoding="unicode")
        for shown in (reports.text, reports.page.markup, junit):
            assert not set(shown) & set("\0\x1b\x7f\x85\r\u202e\u2028")
        assert reports.json["results"][0]["source"] == text
        assert reports.json["results"][1]["source"].endswith("\x7f" + "\ufffd" * 128)
        assert reports.junit[0].get("name") == MARKUP + SPELT + r"\u{ffff}"
        assert reports.junit.find(".//testcase").get("name") == r"""<b x='"\x1b\n\xff>"""
        page = reports.page
        assert not {tag for tag, _ in page.elements} & {"script", "img"}
        assert all(value.isdigit() for value in page.values("x"))
        assert all(link.startswith("#") for link in page.values("href"))
        assert MARKUP + SPELT in "".join(page.texts)
        assert r"<mark>\u{202e}</mark>" in page.markup
        assert r"<mark>\xff</mark>" in page.markup


def test_a_listing_marks_the_line_of_a_finding_and_links_its_reference(gate, write_case):
    address = "https://example.org/a?b=1&c='2'"
    write_case("one", "effect", "a = 1\r\nb = '\\r\u00a0'\rdf.__class__", reference=address)
    write_case("long", "none", "#" * 20_000)
    page = Reports(gate, "--no-proof").page
    assert '<span class="hit">df.__class__\n</span>' in page.markup
    assert r"\r<mark>\u{00a0}</mark>&#39;<mark>\r</mark>" in page.markup
    assert address in page.values("href")
    assert "more bytes" in page.markup
    assert "#" * 17_000 not in page.markup
