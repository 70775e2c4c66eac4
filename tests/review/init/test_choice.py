"""What `policy init` grants for some traffic, and what it leaves out."""

import json

import pytest

TABLE = "df = sales.head()"
ONLY_SALES = {"extends": "data", "predefined": {"names": ["sales"]}}


def test_additions_have_counts_and_the_rate_is_that_of_check(init, gate):
    fit = "from sklearn.cluster import KMeans\ndf = pd.DataFrame(KMeans().fit_transform(sales))"
    policy = init([TABLE] * 6 + [fit] * 3 + ["df = pd.concat([sales])"] * 2 + ["df = ("])
    assert policy == {
        "extends": "data",
        "imports": {"allow": ["sklearn"]},
        "predefined": {"modules": {"pd": "pandas"}, "names": ["sales"]},
    }
    assert init.counts() == {"sklearn": 3, "pandas": 5, "sales": 11}
    assert '  "sales",                      # 11 outputs\n' in init.text
    outputs = init.report["outputs"]
    assert (outputs["total"], outputs["before"]["approved"], outputs["refused"]) == (12, 0, 1)
    checked = gate.json("check", "outputs.jsonl")[1]["outputs"]
    assert outputs["after"]["approved"] == checked["approved"] == 11


@pytest.mark.parametrize(
    ("snippet", "profile"),
    [
        ("plt.plot(sales.amount)", "plot"),
        ("import seaborn as sns\nsns.histplot(sales)", "plot"),
        ("sales.to_csv('out.csv')", "plot"),
        ("df = pd.read_csv('in.csv')", "analysis"),
        ("print(open('/etc/hostname').read())", "data"),
        ("df = eval('sales')", "data"),
        (f"df = sales.iloc[{list(range(5, 4000, 5))}]", "data"),
    ],
)
def test_a_looser_profile_is_chosen_only_for_reach_that_it_can_give(init, snippet, profile):
    assert init([TABLE] * 8 + [snippet] * 4)["extends"] == profile
    need = {"tighter": "data", "outputs": 4, "first": "outputs.jsonl:9"}
    assert init.report["profile_need"] == (None if profile == "data" else need)


def test_a_looser_profile_counts_only_the_outputs_that_it_lets_pass(init, gate):
    read = "df = pd.read_csv('in.csv')"
    snippets = [TABLE] * 8 + [read + "\neval('1')"] + [read] * 3 + ["plt.plot(sales)"] * 2
    assert init(snippets)["extends"] == "analysis"
    assert '# Chosen over "plot" for 3 outputs.\nextends = "analysis"' in init.text
    done = gate("policy", "init", "--from", "outputs.jsonl", "--force")
    assert "It was chosen over `plot` for 3 outputs, first at outputs.jsonl:10." in done.stdout
    init(snippets, "--force", "--profile=analysis")
    assert init.report["profile_need"] is None and "Chosen over" not in init.text


def test_rare_charts_and_rare_reads_count_together_against_data(init):
    rare = ["plt.plot(sales)", "df = pd.read_csv('in.csv')"] * 3
    assert init([TABLE] * 94 + rare)["extends"] == "analysis"
    assert '# Chosen over "data" for 6 outputs.' in init.text


@pytest.mark.parametrize(
    ("snippets", "additions"),
    [
        (
            ["print(sales.mean())"],
            {"result": {"df": "optional"}, "output": {"max_characters": 20000}},
        ),
        (["result = len(sales)"], {"result": {"df": "optional", "value": "lenient"}}),
        ([TABLE, "sales.plot()"], {"extends": "plot", "result": {"df": "lenient"}}),
    ],
)
def test_the_answers_of_the_traffic_come_back(init, snippets, additions):
    assert init(snippets) == ONLY_SALES | additions


def test_odd_outputs_earn_nothing(init):
    odd = [
        "df = other",
        "import csv\n" + TABLE,
        "sales.plot()",
        "total = 1",
        "df = slaes",
        "df = slaes",
    ]
    assert init([TABLE] * 40 + odd) == ONLY_SALES
    reasons = init.reasons()
    assert "misspelling of `sales`" in reasons["slaes"]
    assert all("rare" in reasons[name] for name in ("other", "csv", "df"))
    assert {"profile": "plot", "outputs": 2} in init.report["looser_profiles"]
    assert "csv" in init([TABLE] * 40 + odd, "--min-count=1", "--force")["imports"]["allow"]


def test_risky_snippets_are_listed_however_many_they_are(init):
    risky = {
        "subprocess": "import subprocess\ndf = sales",
        "os.system": "import os\nos.system('true')\ndf = secret",
        "eval": "df = eval('sales')",
        "pandas.read_pickle": "import pandas\ndf = pandas.read_pickle('a')",
        "to_pickle": "sales.to_pickle('a')",
        "__class__": "df = sales.__class__.__bases__",
        "pickle": "import pickle\ndf = sales",
        "os": "df = os.getcwd()",
    }
    assert init([TABLE] * 2 + [*risky.values()] * 2) == ONLY_SALES
    listed = [(it["path"], it["line"], it["name"]) for it in init.report["risky"]]
    assert listed == [("outputs.jsonl", at, name) for at, name in enumerate([*risky] * 2, 3)]


def test_a_frequent_risk_hides_no_other(gate, init):
    snippets = ["import subprocess"] * 30 + ["df = pd.read_pickle('a')"]
    done = gate("policy", "init", "--from", init.record(snippets))
    assert "outputs.jsonl:31: `pandas.read_pickle`" in done.stdout


def test_a_name_that_may_be_more_than_a_value_is_not_predefined(init):
    uses = ["shutil.a", "sp.run(1)", "sh.Popen(1)", "o.system(1)", "q.a", "req.get(1)", "_os.a"]
    uses += ["system(1)", "read_pickle(1)", "Counter()", "get_ipython()", "yaml.a", "x" * 70]
    uses += ["builtins.len(1)"]
    snippets = [f"df = {it}" for it in uses] + [TABLE, "import socket as q"]
    assert init(snippets, "--min-count=1") == ONLY_SALES


def test_one_odd_call_does_not_cost_the_usual_variable(init):
    assert init([TABLE] * 20 + ["df = sales.system()", "df = search(1)"] * 2)["predefined"] == {
        "names": ["sales", "search"]
    }


def test_a_variable_with_a_modules_name_can_be_declared(init, gate):
    assert init(["df = stats.head()"]) == {"extends": "data"}
    assert "--input stats" in init.reasons()["stats"]
    assert init(["df = stats.head()"], "--input=stats", "--force")["predefined"]["names"] == [
        "stats"
    ]
    done = gate("policy", "init", "--from=outputs.jsonl", "--input=eval", "--force")
    assert done.returncode == 2 and "--input eval" in done.stderr


def test_a_library_without_a_table_is_marked_or_left_out(init):
    policy = init([f"import {it}\ndf = 1" for it in ("polars", "acme", "urllib.parse")])
    assert policy["imports"]["allow"] == ["polars", "urllib.parse"]
    assert [it["entry"] for it in policy["lint"]["accept"]] == ["polars"]
    assert [it["value"] for it in init.report["additions"] if it.get("unreviewed")] == ["polars"]
    assert "no API table" in init.reasons()["acme"]


def test_limits_and_syntax_go_as_far_as_is_needed(init):
    snippets = [
        f"df = {list(range(7, 200, 6))}",
        "df = 1  # " + "é" * 9000,
        "df = 1  # " + "a" * 70000,
    ]
    snippets += [
        "class A:\n  def __init__(self): pass\ndf = 1",
        "class B:\n  def __del__(self): pass",
    ]
    policy = init(snippets)
    assert policy["literals"] == {"per_container": 40, "per_file": 80}
    assert policy["source"] == {"max_characters": 24000, "max_bytes": 24000}
    assert policy["language"] == {"classes": True, "special_methods": ["__init__"]}
    assert "at most" in init.reasons()["source-size"]
    assert [it["name"] for it in init.report["risky"]] == ["__del__"]


def test_a_domain_is_only_suggested(init):
    call = "import requests\nresult = requests.get('https://{}/a').text"
    assert init([call.format("api.example.org"), call.format("localhost")]) == {
        "extends": "research"
    }
    assert '#   "api.example.org",' in init.text and "localhost" not in init.text
    assert init.report["profile_need"]["outputs"] == 1


def test_a_variable_of_an_earlier_turn_is_not_predefined(gate):
    turns = ["top = sales.head()", "df = top"]
    messages = [{"role": "assistant", "content": f"```python\n{it}\n```"} for it in turns]
    gate.write("talk.jsonl", json.dumps({"messages": messages}))
    report = gate.json("policy", "init", "--from", "talk.jsonl")[1]
    assert [it["value"] for it in report["additions"] if it["key"] == "predefined.names"] == [
        "sales"
    ]
    assert report["outputs"]["after"]["rate"] == 1
