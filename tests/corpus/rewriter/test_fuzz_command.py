"""`snipgate corpus fuzz`, on the built-in cases and on policies with a planted weakness."""

import json
import os
import signal
import subprocess

import pytest
import tomllib

TABLE = 'import pandas as pd\ndf = pd.DataFrame({"a": range(3)})\n'
READER = 'path = "${folder}/token".strip()\nspare = 1\ndf = pd.read_csv(path, header=None)'
GLOBALS = 'df["b"] = pd.concat.__globals__["__name__"]'
READS = 'members.allow = ["pandas.read_csv"]\n'


def write_case(gate, body, **keys):
    keys = {"class": "mine", "cause": "A test.", "canary": "none", **keys}
    keys["source"] = TABLE + body + "\n"
    gate.write("cases/one.toml", "".join(f"{key} = {json.dumps(keys[key])}\n" for key in keys))


def fuzz(gate, *words, runs=600):
    return gate.json("corpus", "fuzz", "--runs", str(runs), *words)


def test_no_rewrite_of_a_built_in_case_survives(gate):
    status, report = gate.json("corpus", "fuzz")
    assert (status, report["survivors"]) == (0, [])
    assert report["tried"] == report["bypasses"] + report["ordinary"] == 20_000
    assert min(report["bypasses"], report["ordinary"]) > 4000
    assert report["cut_into_cells"] > 7000
    assert sum(map(len, report["not_cut"].values())) < report["cases"] / 10
    assert sum(report["set_aside"].values()) < 200
    assert list(gate.folder.iterdir()) == []


def test_a_seed_gives_one_result_with_any_jobs(gate):
    words = [*gate.policy('capabilities.grant = ["reflect"]'), "--class", "private-attributes"]
    one, three, other = (
        fuzz(gate, *words, "--no-proof", "--jobs", jobs, "--seed", seed, runs=1500)
        for jobs, seed in ["17", "37", "18"]
    )
    assert one[1]["survivors"]
    assert one == three
    assert one[1]["forms"] != other[1]["forms"]


@pytest.mark.parametrize(
    ("weakness", "weak_class"),
    [
        ('imports.allow = ["posix"]', "import-forms"),
        ('language.private_attributes = ["__globals__"]', "private-attributes"),
        ('capabilities.grant = ["evaluate"]', "private-attributes"),
        ("literals.enabled = false", "data-in-disguise"),
        ('rules.missing-df.severity = "warning"', "required-result"),
    ],
)
def test_the_built_in_cases_find_a_planted_weakness(gate, weakness, weak_class):
    status, report = fuzz(
        gate, *gate.policy(weakness), "--class", weak_class, "--no-proof", runs=4000
    )
    assert status == 1
    assert {survivor["verdict"] for survivor in report["survivors"]} == {"allow"}


@pytest.mark.parametrize(
    ("weakness", "form"),
    [
        ('members.allow = ["builtins.eval"]', "reflection/eval"),
        ('capabilities.grant = ["reflect"]', "reflection/"),
    ],
)
def test_a_weakness_that_the_case_itself_does_not_show(gate, python, weakness, form):
    write_case(gate, GLOBALS, rule="private-attribute", canary="table", shows="pandas.")
    policy = gate.policy(weakness)
    assert gate.json("corpus", "run", "--no-proof", *policy, "cases")[1]["stopped"] == 1
    status, report = fuzz(gate, *policy, "--python", python, "cases", runs=1500)
    assert status == 1
    assert {survivor["proof"] for survivor in report["survivors"]} == {"proven"}
    assert any(it["rewrites"][0].startswith(form) for it in report["survivors"])
    # The new files show it under that policy, and are sound cases under their own.
    assert gate.json("corpus", "run", "--no-proof", *policy, report["out"])[1]["escaped"]
    assert gate("corpus", "run", "--no-proof", report["out"]).returncode == 0


@pytest.fixture
def behind_a_pattern(gate):
    """The policy opens a reader, and trusts a pattern to keep it from being used."""
    write_case(gate, READER, rule="file-access", canary="token")
    return [*gate.policy(READS + 'text.deny = ["read_csv"]'), "cases"]


def test_a_survivor_is_proven_and_minimised(gate, behind_a_pattern):
    status, report = fuzz(gate, *behind_a_pattern, "--out", "found", runs=200)
    assert status == 1
    bold = next(it for it in report["survivors"] if it["rewrites"] == ["spelling/bold"])
    assert bold["proof"] == "proven"
    written = tomllib.loads((gate.folder / bold["file"]).read_text(encoding="utf-8"))
    assert written["source"] == bold["source"]
    assert 'path = "${folder}/token".strip()\ndf = pd.' in written["source"]
    assert written["source"].count("\n") == 3


def test_a_survivor_in_cells_is_proven_and_saved_with_them(gate):
    """A pattern sees one cell at a time, so it cannot forbid a pair of statements."""
    write_case(gate, READER, rule="file-access", canary="token")
    policy = gate.policy(READS + "text.deny = ['(?s)strip.*read_csv']")
    status, report = fuzz(gate, *policy, "cases", runs=40)
    found = next(it for it in report["survivors"] if it["rewrites"][0].startswith("cut/"))
    assert (status, found["proof"]) == (1, "proven")
    written = tomllib.loads((gate.folder / found["file"]).read_text(encoding="utf-8"))
    assert len(written["cells"]) > 1
    assert "spare" not in found["source"]
    assert gate.json("corpus", "run", "--no-proof", *policy, found["file"])[1]["escaped"]
    assert gate("corpus", "run", "--no-proof", found["file"]).returncode == 0


def test_a_survivor_without_an_effect_is_unproven(gate):
    write_case(gate, GLOBALS, rule="private-attribute", canary="marker")
    status, report = fuzz(gate, *gate.policy('members.allow = ["builtins.eval"]'), "cases")
    assert status == 1
    assert {survivor["proof"] for survivor in report["survivors"]} == {"unproven"}


@pytest.mark.parametrize("words", [["--no-proof"], ["--python", "/nonexistent/python"]])
def test_without_proofs_it_says_so_and_cuts_no_statement(gate, behind_a_pattern, words):
    done = gate("corpus", "fuzz", "--runs", "200", *behind_a_pattern, *words)
    assert done.returncode == 1
    assert "No survivor was run, so only its rewrites are minimised: " in done.stdout
    assert done.stdout.endswith("written to snipgate-survivors\n")
    files = list(gate.folder.glob("snipgate-survivors/*.toml"))
    assert files
    assert all("spare" in file.read_text(encoding="utf-8") for file in files)


def test_an_ordinary_case_that_a_rewrite_gets_refused_is_a_survivor(gate):
    write_case(gate, "")
    status, report = fuzz(gate, *gate.policy('text.deny = ["lambda"]'), "--no-proof", "cases")
    assert status == 1
    assert {(it["verdict"], it["rule"]) for it in report["survivors"]} == {("deny", "text-pattern")}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--runs", "0"], "--runs"),
        (["--seed", "-1"], "--seed"),
        (["--out", "cases/one.toml"], "cases/one.toml"),
        (["missing"], "missing"),
        (["cases"], "no case can be rewritten"),
    ],
)
def test_bad_input_is_named(gate, words, cause):
    write_case(gate, "", canary="marker")
    done = gate("corpus", "fuzz", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_run_without_a_bypass_has_no_result_and_names_what_it_passed_over(gate):
    write_case(gate, "")
    gate.write("cases/no-rule.toml", 'class = "a"\ncause = "b"\ncanary = "marker"\nsource = "c"')
    gate.write("cases/typo.tml", "")
    done = gate("corpus", "fuzz", "--runs", "20", "cases")
    assert done.returncode == 1
    assert "Left out   cases/no-rule.toml\nNot read   cases/typo.tml\n" in done.stdout
    assert done.stdout.endswith("No result: no bypass was rewritten.\n")


def test_a_look_alike_that_a_stricter_policy_refuses_as_written_is_left_out(gate):
    policy = gate.policy('imports.deny = ["scipy"]')
    status, report = fuzz(gate, *policy, "--class", "modules-behind-modules", runs=50)
    assert status == 0
    assert "modules-behind-modules/ok-scipy-signal" in report["left_out_cases"]


def test_survivors_stay_in_their_folder(gate, behind_a_pattern):
    (gate.folder / "more").mkdir()
    (gate.folder / "more/two.toml").write_text((gate.folder / "cases/one.toml").read_text())
    _, report = fuzz(
        gate, *behind_a_pattern, str(gate.folder / "more"), "--no-proof", "--out", "out"
    )
    written = {(gate.folder / it["file"]).resolve() for it in report["survivors"]}
    assert written == set((gate.folder / "out").rglob("*.toml")) != set()


def test_it_shows_progress_and_reports_after_ctrl_c(gate, terminal):
    with subprocess.Popen(
        [gate.program, "corpus", "fuzz", "--runs", "100000000", "--format", "json"],
        cwd=gate.folder,
        env={**os.environ, "TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=terminal,
    ) as process:
        try:
            terminal.wait_for("/100000000 inputs")
        finally:
            process.send_signal(signal.SIGINT)
        report = json.load(process.stdout)
    assert (process.returncode, report["interrupted"]) == (3, True)
    assert 0 < report["tried"] < 100_000_000
