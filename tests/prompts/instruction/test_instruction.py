"""`policy prompt`: the instruction, its drift, and recommended libraries."""

import json
import re

import pytest
import tomllib
import yaml

OPEN, CLOSE = "<!-- snipgate-policy -->", "<!-- /snipgate-policy -->"
EMPTY = f"{OPEN}\n{CLOSE}\n"


def instruction(gate, *words):
    done = gate("policy", "prompt", *words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def findings(gate, path, *words):
    status, report = gate.json("policy", "prompt", *words, "--check", path)
    (result,) = report["results"]
    assert status == (0 if result["passed"] else 1)
    return result["findings"]


def places(found):
    return [(it["rule"], it["line"]) for it in found]


@pytest.mark.parametrize("profile", ["data", "plot", "analysis", "notebook", "skill", "research"])
def test_an_instruction_is_short_and_agrees_with_its_own_policy_only(gate, profile):
    text = instruction(gate, profile)
    assert len(text.split()) < 260
    assert text == f"{OPEN}\n{instruction(gate, profile, '--bare')}{CLOSE}\n"
    path = gate.write("system.md", "You are an analyst.\n\n" + text)
    assert findings(gate, path, profile) == []
    other = "plot" if profile == "data" else "data"
    assert {it["rule"] for it in findings(gate, path, other)} == {"prompt-drift"}


def test_a_prompt_that_lacks_only_the_tip_passes_with_a_warning(gate):
    text = instruction(gate, "analysis")
    (tip,) = re.findall(r" So are .*`display\(\)`\.", text)
    path = gate.write("system.md", text.replace(tip, ""))
    (found,) = findings(gate, path, "analysis")
    assert (found["rule"], found["severity"]) == ("prompt-drift", "warning")
    assert gate("policy", "prompt", "analysis", "--check", path).returncode == 0
    assert gate("policy", "prompt", "skill", "--check", path).returncode == 1
    assert gate("policy", "prompt", "analysis", "--update", path).returncode == 0
    assert findings(gate, path, "analysis") == []


@pytest.mark.parametrize("profile", ["data", "analysis", "research"])
def test_what_it_says_of_imports_and_builtins_is_so(gate, profile):
    text = instruction(gate, profile)

    def rules_of(sentence, form):
        names = re.findall(r"`([\w.]+)`", re.search(f"{sentence} (.*?)\\.(?: |$)", text, re.M)[1])
        paths = [gate.write(f"{name}.py", gate.prelude + form.format(name)) for name in names]
        _, report = gate.json("check", "--profile", profile, *paths)
        assert len(names) > 5
        return [result["verdict"] for result in report["results"]]

    assert set(rules_of("Import only", "import {}")) == {"allow"}
    assert set(rules_of("Do not use the builtins", "{}('a')")) == {"deny"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('[imports]\nallow = ["sympy"]', "`struct`, `sympy`"),
        ('[imports]\ndeny = ["scipy.stats"]', "Do not use `scipy.stats`."),
        ('[members]\ndeny = ["builtins.print"]', "Do not use `print`."),
        ('[members]\nallow = ["sys.maxsize"]', "You may also use `sys.maxsize`."),
        ('[predefined]\nmodules = { pd = "pandas" }', "`pd` (pandas)"),
        ('[predefined]\nnames = ["sales"]', "Already defined: `sales`."),
        ("[literals]\nper_container = 30", "at most 30 numbers"),
        ('[capabilities]\ngrant = ["read-file"]', "You may read files"),
        ('[capabilities]\ngrant = ["network"]\n[network]\ndomains = ["a.example"]', "`a.example`"),
        ("[text]\ndeny = ['sudo\\s']", "`sudo\\s`"),
        ('python = "3.10"', "Python 3.10"),
        ("[source]\nmax_lines = 80", "80 lines"),
        ("[limits]\nwall_seconds = 7", "7 seconds"),
        ('[result]\nvalue = "required"', "to `result`"),
        ("[table]\nneeds_number_or_date = true", "numbers or dates"),
        ("[language]\nclasses = true", "Do not use `async` or"),
    ],
)
def test_a_setting_shows_in_the_instruction(gate, settings, words):
    assert words not in instruction(gate, "data")
    assert words in instruction(gate, gate.policy(settings)[1])


def test_the_order_of_entries_and_a_shadowed_one_change_nothing(gate):
    first = instruction(gate, gate.policy('[imports]\nallow = ["sympy", "mpmath"]')[1])
    other = '[imports]\nallow = ["mpmath", "sympy", "numpy.linalg", "yaml"]\ndeny = ["yaml"]'
    assert instruction(gate, gate.policy(other)[1]) == first


def test_the_nearest_policy_is_named_beside_the_instruction(gate):
    gate.write("snipgate.toml", 'extends = "data"\n[imports]\ndeny = ["scipy"]\n')
    done = gate("policy", "prompt", "--input", "sales")
    assert "scipy" not in done.stdout
    assert "`sales`" in done.stdout
    assert "snipgate.toml" in done.stderr


def test_drift_is_shown_at_its_line(gate):
    lines = ("Intro\n\n" + instruction(gate, "data").replace("most 20", "most 25")).splitlines()
    (found,) = findings(gate, gate.write("system.md", "\n".join(lines)), "data")
    assert "most 25" in lines[found["line"] - 1]
    assert re.search("says .*most 25.* policy says .*most 20", found["message"])


def test_an_added_or_a_dropped_line_is_drift(gate):
    lines = instruction(gate, "data").splitlines(keepends=True)
    for changed in (lines[:3] + lines[4:], [*lines[:-1], "- Anything goes.\n", lines[-1]]):
        path = gate.write("system.md", "".join(changed))
        assert places(findings(gate, path, "data")) == [("prompt-drift", 1)]


def test_layout_is_no_drift(gate):
    text = instruction(gate, "data").replace(", ", ",\n    ").replace("\n", "  \r\n\t")
    assert findings(gate, gate.write("system.txt", "\ufeff" + text), "data") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ("missing-section", 1)),
        ("Be helpful.\n", ("missing-section", 1)),
        (f"a\n{OPEN}\n", ("unpaired-marker", 2)),
        (f"a\n\n{CLOSE}\n", ("unpaired-marker", 3)),
        (f"{OPEN}\n{EMPTY}", ("unpaired-marker", 1)),
        (EMPTY, ("prompt-drift", 1)),
    ],
)
def test_a_prompt_without_a_whole_section_fails(gate, text, expected):
    assert places(findings(gate, gate.write("system.md", text), "data")) == [expected]


PROMPTS = {
    "a.md": (f"\ufeffBefore\r\n  {OPEN}\r\n  old\r\n  {CLOSE}\r\nAfter {OPEN}{CLOSE}", str),
    "a.py": (f'PROMPT = r"""Before\n{EMPTY}After"""\n', str),
    "a.toml": (f"system = '''Before\n{EMPTY}After'''\n", tomllib.loads),
    "a.yaml": (
        f"# Kept\nx: 1\nsystem: |\n  Before\n  {OPEN}\n  {CLOSE}\n  After\n",
        yaml.safe_load,
    ),
    "b.yaml": (f'system: "Before {OPEN} {CLOSE} After"\n', yaml.safe_load),
    "a.json": (json.dumps({"x": 1, "system": f"Before\n{EMPTY}After", "y": EMPTY}), json.loads),
}


@pytest.mark.parametrize("name", PROMPTS)
def test_an_update_changes_the_sections_only(gate, name):
    before, read = PROMPTS[name]
    path = gate.folder / gate.write(name, before)
    path.chmod(0o640)
    assert gate("policy", "prompt", "research", "--update", name).returncode == 0
    after = path.read_bytes().decode()
    outside = re.compile(f"{OPEN}.*?{CLOSE}", re.S)
    assert outside.sub("", after) == outside.sub("", before)
    value = read(after)
    text = value if isinstance(value, str) else value["system"]
    assert " ".join(instruction(gate, "research").split()) in " ".join(text.split())
    assert ("\r\n" in before) == ("\n" not in after.replace("\r\n", "")) or name[2:] == "json"
    assert path.stat().st_mode & 0o777 == 0o640
    assert findings(gate, name, "research") == []


@pytest.mark.parametrize(
    ("name", "form", "column"),
    [
        ("a.yaml", "system: Before {} After\n", 16),
        ("a.py", 'P = "{}"\n', 6),
        ("a.py", 'P = """{}"""\n', 8),
        ("a.toml", 'p = """{}"""\n', 8),
    ],
)
def test_an_update_that_cannot_be_written_loses_nothing(gate, name, form, column):
    before = form.format(f"{OPEN} {CLOSE}")
    done = gate("policy", "prompt", "research", "--update", gate.write(name, before))
    assert done.returncode == 2
    assert f"{name}:1:{column}" in done.stderr
    assert (gate.folder / name).read_text() == before


def test_an_unreadable_prompt_is_named_and_the_rest_are_checked(gate):
    good = gate.write("good.md", instruction(gate, "data"))
    bad = gate.write("bad.json", '{"a":\n')
    checks = ("--check", "none.md", "--check", bad, "--check", good)
    status, report = gate.json("policy", "prompt", "data", *checks)
    assert status == 2
    assert [result["path"] for result in report["results"]] == [good]
    assert ["none.md" in report["errors"][0]["message"], len(report["errors"])] == [True, 2]


@pytest.mark.parametrize(
    ("prose", "libraries"),
    [
        ("Use scikit-learn for models, and pandas for tables.", ["sklearn"]),
        ("Per https://example.com you should use seaborn.", ["seaborn"]),
        ("You have numpy, Matplotlib and\nseaborn.", ["matplotlib", "seaborn"]),
        ("Fetch it with the requests library, or `os.system`.", ["requests", "os"]),
        ("Call requests.get(url) first.", ["requests"]),
        ("Do not use plotly; use altair.", ["altair"]),
        ("Instead of sympy, use mpmath.", ["mpmath"]),
        ("Prefer polars rather than dask.", ["polars"]),
        ("Available:\n- BeautifulSoup\n- scipy", ["bs4"]),
        ("Never import:\n\n- sympy\n- torch\n\nTry PyTorch.", ["torch"]),
        ("## Forbidden libraries\n1. sympy\n## Others\n1. xarray", ["xarray"]),
        ("Don't draw with matplotlib or seaborn.", []),
        ("sympy and duckdb are not installed.", []),
        ("Answer requests in rich text, and inspect the csv.", []),
        ("See https://matplotlib.org/gallery for ideas.", []),
        ("```python\nimport sympy\n```", []),
    ],
)
def test_a_recommended_library_that_is_refused_is_a_warning(gate, prose, libraries):
    path = gate.write("system.md", f"{instruction(gate, 'data')}\n{prose}\n")
    found = findings(gate, path, "data")
    assert [re.search("`(.*?)`", it["message"])[1] for it in found] == libraries
    assert all((it["rule"], it["severity"]) == ("refused-library", "warning") for it in found)


def test_a_denied_submodule_is_found_in_yaml_at_its_place(gate):
    policy = gate.policy('[imports]\ndeny = ["scipy.stats"]')[1]
    text = json.dumps(instruction(gate, policy))
    path = gate.write("a.yaml", f"rules: {text}\ntips: >\n  Use scipy,\n  and scipy.stats.norm\n")
    (found,) = findings(gate, path, policy)
    assert (found["line"], found["column"]) == (4, 7)


def test_the_manual_shows_todays_instruction(gate):
    assert instruction(gate, "research") in (gate.root / "docs/reference/prompts.md").read_text()
