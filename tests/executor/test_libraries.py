"""Everyday uses of the libraries, on an interpreter that has all of them at once."""

import json
import os

import pytest

import snipgate

TABLE = """import numpy as np, pandas as pd
t = pd.DataFrame({"k": list("aabb"), "x": [1.0, 2, 3, 5], "y": [2.0, 4, 6, 10]})
"""

# Each works under `notebook`, and under `analysis` once its line is added: what to allow, the code,
# and its `result`.
USES = {
    "polars": (
        """
import polars as pl, statsmodels.api as sm
pl.from_pandas(t).write_parquet("t.parquet")
rows = pl.scan_parquet("t.parquet").collect()
means = rows.group_by("k").agg(pl.col("x").mean().cast(pl.Int64)).sort("k")
result = [means["x"].to_list(), round(sm.OLS(rows["y"], rows["x"]).fit().params.iloc[0])]
""",
        [[1, 4], 2],
    ),
    "duckdb": (
        """
import duckdb
with duckdb.connect("t.duckdb") as link:
    link.execute("create table kept as select * from t")
    result = link.sql("select sum(x) from kept").fetchone()[0]
""",
        11,
    ),
    "xgboost": (
        """
import xgboost
result = len(xgboost.XGBRegressor(n_estimators=2).fit(t[["x"]], t.y).predict(t[["x"]]))
""",
        4,
    ),
    "networkx": ("import networkx as nx\nresult = len(nx.graph_atlas(5))", 3),
    "sympy": ("import sympy\nresult = str(sympy.diff(sympy.sympify('x**3')))", "3*x**2"),
    "PIL": (
        """
from PIL import Image
Image.new("RGB", (3, 2)).save("a.png")
result = Image.open("a.png").width
""",
        3,
    ),
    "docx": (
        """
import docx
report = docx.Document()
report.add_heading("Sales")
report.save("r.docx")
result = docx.Document("r.docx").paragraphs[0].text
""",
        "Sales",
    ),
    "reportlab": (
        """
from reportlab.platypus import SimpleDocTemplate, Table
SimpleDocTemplate("r.pdf").build([Table([[1, 2]])])
result = open("r.pdf", "rb").read(4).decode()
""",
        "%PDF",
    ),
    "sqlite3": (
        """
import sqlite3
t.to_sql("t", sqlite3.connect("t.db"), if_exists="replace")
result = len(pd.read_sql("select * from t", sqlite3.connect("t.db")))
""",
        4,
    ),
    "shutil": (
        """
import os, shutil
os.makedirs("a/b")
t.to_csv("a/b/t.csv")
shutil.copytree("a", "c")
for kind in "zip", "gztar":
    shutil.unpack_archive(shutil.make_archive("all", kind, "c"), kind)
result = [len(pd.read_csv(f"{kind}/b/t.csv")) for kind in ("zip", "gztar")]
""",
        [4, 4],
    ),
}


@pytest.fixture(scope="module")
def extended(crowded, tmp_path_factory):
    policy = tmp_path_factory.mktemp("policy") / "added.toml"
    names = json.dumps(list(USES))
    policy.write_text(
        f'extends = "analysis"\nimports.allow = {names}\nimports.preload = ["polars"]\n'
    )
    with snipgate.Sandbox(policy=policy, python=crowded) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def notebook(crowded):
    with snipgate.Session(python=crowded) as session:
        yield session


def ok(runner, source):
    result = runner.run(TABLE + source)
    assert result.ok, result.feedback()
    return result


@pytest.mark.parametrize("library", USES)
def test_one_line_adds_a_library_that_a_notebook_has(extended, notebook, library):
    source, expected = USES[library]
    assert ok(extended, source).result == expected
    assert ok(notebook, source).result == expected


def test_no_library_breaks_another_by_being_installed(crowded):
    source = """
import statsmodels.api as sm
t.to_excel("t.xlsx")
t.to_parquet("parts", partition_cols=["k"])
rows = pd.read_excel("t.xlsx")
result = [round(sm.OLS(rows.y, rows.x).fit().params.iloc[0]), len(pd.read_parquet("parts"))]
"""
    with snipgate.Sandbox("analysis", python=crowded) as sandbox:
        assert ok(sandbox, source).result == [2, 4]


def test_joblib_and_blas_get_the_policys_cores(extended, notebook):
    source = """
import os
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import cross_val_score
for model in RandomForestRegressor(2, n_jobs=-1), HistGradientBoostingRegressor(max_iter=2):
    cross_val_score(model, t[["x"]], t.y, cv=2, n_jobs=100, error_score="raise")
result = os.cpu_count()
"""
    cores = min(4, len(os.sched_getaffinity(0)))
    assert (ok(extended, source).result, ok(notebook, source).result) == (1, cores)
    source = """
import joblib, threading, threadpoolctl
together = threading.Barrier(os.cpu_count(), timeout=60)
joblib.Parallel(-1)(joblib.delayed(together.wait)() for _ in range(os.cpu_count()))
result = {it["num_threads"] for it in threadpoolctl.threadpool_info()}
"""
    assert ok(notebook, source).result == [cores]
    failed = notebook.run(
        "def fail():\n    1 / 0\njoblib.Parallel(2)([joblib.delayed(fail)()] * 2)"
    )
    assert (failed.error.type, failed.error.line) == ("ZeroDivisionError", 3)


def test_a_model_is_saved_in_one_cell_and_loaded_in_another(notebook):
    ok(notebook, "import joblib, pickle\nfrom sklearn.linear_model import LinearRegression")
    ok(notebook, "joblib.dump(LinearRegression().fit(t[['x']], t.y), 'model.joblib')")
    source = "result = pickle.loads(pickle.dumps(joblib.load('model.joblib'))).coef_[0]"
    assert ok(notebook, source).result == pytest.approx(2)


def test_plotly_shows_a_display(notebook):
    result = ok(notebook, "import plotly.express as px\npx.bar(t, 'k', 'y', title='北').show()")
    [display] = result.displays
    assert display.text.startswith("Figure(")
    assert display.media_type == "application/vnd.plotly.v1+json"
    assert json.loads(display.content)["layout"]["title"]["text"] == "北"


def test_what_would_open_a_viewer_is_displayed(notebook):
    source = "from PIL import Image\nImage.new('RGB', (3, 2)).show()\nt.style.format(precision=2)"
    result = ok(notebook, source)
    assert len(result.figures) == 1
    assert "5.00\t10.00" in result.displays[-1].text


def test_a_polars_table_is_returned(extended):
    source = "import polars\ndf = polars.DataFrame({'id': [2**60 + 1, None], 'k': ['a', 'b']})"
    table = ok(extended, source).df
    assert (table["id"][0], table["k"].tolist()) == (2**60 + 1, ["a", "b"])


def test_asking_about_the_machine_is_no_violation(notebook):
    source = "import platform, shutil\nresult = [platform.platform()[:5], shutil.which('sh')]"
    assert ok(notebook, source).result == ["Linux", None]


def test_output_can_be_silenced(notebook):
    source = """
import contextlib, os
with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
    print("hidden")
print("shown")"""
    assert ok(notebook, source).stdout == "shown\n"


def test_a_hint_names_what_a_library_lacks(notebook):
    hint = notebook.run(
        "import plotly.express as px\npx.bar(y=[1]).write_image('a.png')"
    ).error.hint
    assert hint.startswith("It needs a module that is not installed.") and "matplotlib" in hint
    assert "subfolder" in notebook.run("pd.DataFrame().to_csv('absent/a.csv')").error.hint


def test_computed_code_may_be_alone_in_using_a_predefined_name():
    with snipgate.Sandbox("notebook", python="/usr/bin/python3", pool_size=0) as sandbox:
        assert sandbox.run("result = eval(f'np.sqrt({2 * 2})')").result == 2


def test_an_event_loop_runs(notebook):
    source = "import asyncio\nresult = asyncio.run(asyncio.to_thread(abs, -1))"
    assert ok(notebook, source).result == 1


def test_an_exit_without_a_failure_is_an_early_end(extended):
    result = ok(extended, "import sys\nresult = 1\nsys.exit(0)\nresult = 2")
    assert (result.result, result.notices) == (1, ("The code ended early, by `sys.exit`.",))
    assert extended.run("import sys\nsys.exit('No rows.')").error.type == "SystemExit"


def test_a_cell_that_exits_has_not_bound_its_later_names(tmp_path):
    (tmp_path / "p.toml").write_text('extends = "data"\nimports.allow = ["sys.exit"]\n')
    with snipgate.Session(policy=tmp_path / "p.toml") as session:
        assert session.run("import sys\nif len('a'):\n    sys.exit()\nvars = len").ok
        assert session.run("vars([])").status == "denied"
