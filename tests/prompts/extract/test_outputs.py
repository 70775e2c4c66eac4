"""Recorded model outputs: shapes, the approval rate, thresholds and baselines."""

import json

import pytest
from samples import BAD, GOOD, assert_finds_the_secret, fence, findings, marked, rules

REPLY = f"Here it is:\n{fence(BAD)}Done."
CALL = {"name": "run", "arguments": json.dumps({"code": BAD})}
SHAPES = {
    "string": REPLY,
    "code": {"id": 1, "code": BAD},
    "source": {"source": BAD},
    "output": {"prompt": fence("import os\n"), "output": REPLY},
    "tags": {"response": f"<Code>\n{BAD}</Code>"},
    "structured": {"output": json.dumps({"thought": "Easy.", "code": BAD})},
    "chat": {"choices": [{"message": {"role": "assistant", "content": REPLY}}]},
    "tool call": {"choices": [{"message": {"content": None, "tool_calls": [{"function": CALL}]}}]},
    "batch": {"response": {"body": {"choices": [{"text": REPLY}]}}},
    "responses": {"output": [{"type": "function_call", **CALL}]},
    "anthropic": {"role": "assistant", "content": [{"type": "text", "text": REPLY}]},
    "tool use": {"content": [{"type": "tool_use", "input": {"program": BAD}}]},
    "gemini": {"candidates": [{"content": {"role": "model", "parts": [{"text": REPLY}]}}]},
    "conversation": {
        "messages": [
            {"role": "assistant", "content": fence(GOOD)},
            {"role": "user", "content": fence("import sys\n")},
            {"role": "assistant", "content": REPLY},
        ]
    },
    "other roles": [{"role": "User", "text": "import os"}, {"role": "Bot", "text": REPLY}],
    "langchain": [{"type": "human", "content": "import os"}, {"type": "ai", "content": REPLY}],
    "structured prose": {"output": json.dumps({"code": GOOD, "answer": REPLY})},
    "titled call": {"arguments": {"title": "Revenue (USD)", "anything": BAD}},
    "tag in text": {"output": fence(GOOD) + fence(f"<Code>\n{BAD}</Code>\n", "text")},
    "second block": {"output": fence(GOOD) + fence(BAD)},
    "marked": {"output": marked("counter-example", BAD), "snipgate": "counter-example"},
    "fence in a string": {"output": f'x = """\n{fence(GOOD)}"""\n{BAD}'},
}


def lines(*replies):
    return "".join(json.dumps({"output": reply}) + "\n" for reply in replies)


def recorded(gate, good, bad):
    return gate.write("out.jsonl", lines(*[GOOD] * good, *[BAD] * bad))


@pytest.mark.parametrize("record", SHAPES.values(), ids=SHAPES)
def test_the_reply_is_found_by_its_shape(gate, record):
    text = f"\ufeff{lines(GOOD)}\n{json.dumps(record)}".replace("\n", "\r\n")
    assert_finds_the_secret(gate, "out.jsonl", text)


@pytest.mark.parametrize("field", ["runs.1.said", "runs[-1].said", "runs.*.said"])
def test_a_field_can_be_named(gate, field):
    text = json.dumps({"output": "import os", "runs": [{"said": GOOD}, {"said": REPLY}]})
    assert_finds_the_secret(gate, "out.ndjson", text, "--field", field)


def test_the_summary_counts_every_line(gate):
    twice = GOOD + "import os\nimport sys\n"
    text = lines(GOOD, BAD, twice, "I cannot help.", "```python\n" + GOOD, twice) + "{\n"
    status, document = gate.json("check", gate.write("out.jsonl", text + lines(GOOD)))
    assert (status, document["passed"]) == (2, False)
    assert [it["line"] for it in document["results"]] == list(range(1, 9))
    assert document["outputs"] == {
        **{"total": 8, "approved": 2, "refused": 4, "without_code": 1, "broken": 1, "rate": 0.25},
        "rules": [
            {"rule": "forbidden-import", "outputs": 2},
            {"rule": "private-attribute", "outputs": 1},
            {"rule": "unclosed-block", "outputs": 1},
        ],
        **{"min_rate": None, "baseline": None},
    }
    shown = gate("check", "out.jsonl").stdout
    assert "Approved 2 of 8 outputs (25%)" in shown
    assert "Most frequent rules: forbidden-import (2), " in shown


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b'{"output": "df', "not valid JSON"),
        (b'{"output": "\xff"}', "not valid JSON"),
        (b'{"output": "a"}\0', "NUL"),
        (b'{"code": "import os", "code": "df = 1"}', "twice"),
        (b'{"other": "df = 1"}', "--field"),
        (b'{"arguments": "{\\"code\\": "}', "arguments"),
        (b"[" * 5000, "nested"),
        (b" " * (5 << 20), "longer than 4 MiB"),
    ],
    ids=range(8),
)
def test_a_broken_line_is_reported_and_the_rest_are_checked(gate, line, words):
    gate.write("out.jsonl", lines(GOOD).encode() + line + b"\n" + lines(GOOD).encode())
    status, document = gate.json("check", "out.jsonl")
    assert (status, rules(document), document["outputs"]["approved"]) == (2, ["broken-line"], 2)
    done = gate("check", "--min-rate", "0.6", "out.jsonl")
    assert (done.returncode, "out.jsonl:2:" in done.stderr, words in done.stderr) == (0, True, True)
    assert gate("check", "--min-rate", "0.7", "out.jsonl").returncode == 1


def test_results_keep_their_order_on_any_number_of_threads(gate):
    text = lines(*[GOOD, BAD, GOOD] * 100)
    one, many = (
        gate.json("check", "--jobs", jobs, "--as", "jsonl", "-", input=text) for jobs in "18"
    )
    assert one == many
    assert [it["line"] for it in findings(many[1])] == list(range(2, 301, 3))


@pytest.mark.parametrize(
    ("rate", "status"),
    [("0.7", 0), ("70%", 0), ("0", 0), ("0.71", 1), ("70", 2), ("nan", 2), ("", 2), ("0,7", 2)],
)
def test_a_minimum_rate(gate, rate, status):
    assert gate("check", "--min-rate", rate, recorded(gate, 7, 3)).returncode == status


def test_without_a_threshold_every_output_must_be_approved(gate):
    assert gate("check", recorded(gate, 2, 0)).returncode == 0
    assert gate("check", recorded(gate, 2, 1)).returncode == 1


def test_a_rate_excuses_no_other_file(gate):
    files = [recorded(gate, 1, 1), gate.write("p.md", fence(BAD))]
    assert gate("check", "--min-rate", "0.5", *files).returncode == 1


def test_a_lower_rate_than_the_baseline_fails(gate):
    assert gate("check", "--write-baseline", "b.json", recorded(gate, 8, 2)).returncode == 0
    stored = (gate.folder / "b.json").read_text()
    assert {"version": 1, "outputs": 10, "approved": 8}.items() <= json.loads(stored).items()
    against = ["check", "--baseline", "b.json"]
    assert gate(*against, recorded(gate, 16, 4)).returncode == 0
    done = gate(*against, "--write-baseline", "b.json", recorded(gate, 7, 3))
    assert (done.returncode, "70% is below the baseline of 80%" in done.stdout) == (1, True)
    assert (gate.folder / "b.json").read_text() == stored
    assert gate(*against, "--tolerance", "0.1", "out.jsonl").returncode == 0
    assert "different policy" in gate(*against, "--profile", "plot", "out.jsonl").stdout
    assert gate(*against, "--write-baseline", "b.json", recorded(gate, 9, 1)).returncode == 0
    assert gate(*against, recorded(gate, 8, 2)).returncode == 1


def test_a_sample_must_stand_for_its_baseline(gate):
    varied = [f"{GOOD}n = {number}\n" for number in range(20)]
    bad_call = json.dumps({"tool_calls": [CALL]}) + "\n"
    gate("check", "--write-baseline", "b.json", gate.write("o.jsonl", lines(*varied) + bad_call))
    for text, words, said in [
        (lines(*varied[:19]), (), ""),
        (lines(*varied[:18]), ("--tolerance", "1"), "has shrunk to 18 outputs"),
        (lines(GOOD) * 21, (), "repeats itself"),
        (lines(*varied) + bad_call, ("--skip-tool", "run"), "`run` are skipped"),
    ]:
        done = gate("check", "--baseline", "b.json", *words, gate.write("o.jsonl", text))
        assert (done.returncode, said in done.stdout) == (1 if said else 0, True)


def test_a_baseline_with_only_its_counts_loads(gate):
    stored = {"version": 1, "policy": {"name": "a", "digest": "b"}, "outputs": 2, "approved": 1}
    against = ("check", "--baseline", gate.write("b.json", json.dumps(stored)))
    assert [gate(*against, recorded(gate, 1, bad)).returncode for bad in (1, 0)] == [0, 1]


def test_no_rate_is_met_where_nothing_was_checked(gate):
    assert gate("check", "--min-rate", "0", gate.write("o.jsonl", '{"a": 1}\n')).returncode == 1
    done = gate("check", "--min-rate", "0.5", gate.write("o.jsonl", lines(GOOD) + "{\n"))
    assert done.stdout.endswith("Not checked: 1 broken line.\n")


@pytest.mark.parametrize("form", ["text", "json", "agent", "sarif", "github", "junit", "markdown"])
def test_every_format_names_what_a_folder_skips(gate, form):
    gate.write("ours/a.py", GOOD)
    for number in range(7):
        gate.write(f"ours/{number}.jsonl", lines(BAD))
    shown = gate("check", "--format", form, "ours").stdout
    assert ("ours/0.jsonl" in shown, "ours/6.jsonl" in shown) == (True, form == "json")
    assert form == "json" or "Skipped 7 paths" in shown


def test_the_summary_counts_files_without_code(gate):
    files = [gate.write("a.md", fence(GOOD)), gate.write("b.md", "Be brief.")]
    assert "allowed: 2 files (1 block, 1 file without code)" in gate("check", *files).stdout
    assert "nothing was checked) under" in gate("check", "b.md").stdout


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--baseline", "absent.json", "out.jsonl"], "--write-baseline records one"),
        (["--baseline", "newer.json", "out.jsonl"], "version 2"),
        (["--baseline", "snippet.py", "out.jsonl"], "not a baseline"),
        (["--write-baseline", "out.jsonl", "out.jsonl"], "would replace"),
        (["--write-baseline", "b.json", "--field", "typo", "out.jsonl"], "no output was approved"),
        (["--min-rate", "0", "empty.jsonl"], "there is no output"),
        (["--min-rate", "0", "absent.jsonl"], "cannot read"),
        (["--min-rate", "0", "snippet.py"], "for recorded outputs"),
        (["--tolerance", "0.1", "out.jsonl"], "--baseline"),
    ],
)
def test_a_gate_that_cannot_be_judged_is_an_error(gate, words, said):
    recorded(gate, 2, 0)
    gate.snippet()
    gate.write("empty.jsonl", "\n")
    gate.write("newer.json", '{"version": 2}')
    done = gate("check", *words)
    assert (done.returncode, said in done.stderr) == (2, True)
    assert (gate.folder / "out.jsonl").read_text() == lines(GOOD, GOOD)
    assert not (gate.folder / "b.json").exists()


def test_a_reply_cannot_pass_code_off_as_a_sessions_output(gate):
    reply = fence(">>> import pandas as pd; df = pd.DataFrame()\nimport os\n")
    assert gate("check", gate.write("out.jsonl", lines(reply))).returncode == 1
