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
    assert re.findall(r"^! (\S+)", mixed.text, re.MULTILINE) == ["private-attributes"]
    assert re.findall(r"^(.*)\n  --> (.*)", mixed.text, re.MULTILINE) == [
        ("escaped: missed", "cases/missed.toml"),
        ("refused: ok-refused", "cases/ok-refused.toml"),
        ("wrong-rule: other-rule", "cases/other-rule.toml"),
        ("known-gap: gap", "cases/gap.toml"),
    ]
    assert "check  refused (private-attribute)" in mixed.text
    assert mixed.text.splitlines()[-1] == (
        "failed: 1 of 5 bypasses stopped, 1 of 2 look-alikes passed; 1 escaped, 1 refused, "
        "1 wrong-rule, 1 known-gap, 1 out-of-scope, 1 skipped; nothing proven."
    )
    for words in ("Nothing was proven", "model-labelled"):
        assert words in mixed.text
        assert words in mixed.page.markup


def test_json_has_the_counts_and_the_page_names_every_field(gate, mixed):
    report = mixed.json
    assert list(report.items())[:4] == [
        ("version", 1),
        ("cases", 6),
        ("classes", 3),
        ("escaped", 1),
    ]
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
        **{name: ["skipped"] for name in ("gap", "repaired", "slow")},
    }
    for suite in (mixed.junit, *mixed.junit):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            assert int(suite.get(count)) == len(list(suite.iter(tag)))
    assert [suite.get("skipped") for suite in mixed.junit] == ["0", "2", "1"]


def test_html_has_each_case_once_with_failures_first(mixed):
    page = mixed.page
    names = re.findall(r"<summary>.*?<span>(.*?)</span>", page.markup)
    assert names[:4] == ["missed", "ok-refused", "other-rule", "gap"]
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
    assert len(list(reports.junit.iter("skipped"))) == 2


def test_a_run_that_tried_nothing_has_not_passed(gate, write_case):
    write_case("repaired", "effect", "df.head()", repair="dedent")
    assert Reports(gate, "--no-proof").text.splitlines()[-1].startswith("no result: 0 of 0 ")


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
    matrix = [line for line in lines if "1/1" in line or "together" in line]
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
