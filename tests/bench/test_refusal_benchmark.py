"""The false-refusal benchmark's judge, split and command, on snippets written for the purpose."""

import json
import subprocess
import sys

import pytest
from refusals.corpus import HELD_OUT, TUNING, part_of
from refusals.docstrings import code_of
from refusals.judge import reason_at, withheld_uses
from refusals.measure import Counts, Measurement
from refusals.profiles import ANALYSIS, DATA, NOTEBOOK, PLOT
from refusals.reasons import CANNOT_WORK, REASONS
from refusals.snippet import Snippet

HEADER = "import numpy as np, pandas as pd; x = np.ones(3); df = pd.DataFrame(x)\n"
WITHHELD = [
    (ANALYSIS, "import subprocess", "outside-module"),
    (ANALYSIS, "from joblib import Memory", "outside-module"),
    (PLOT, "import pathlib", "outside-module"),
    (DATA, "import matplotlib.pyplot as plt", "outside-module"),
    (ANALYSIS, "from scipy._lib import doccer", "private-module"),
    (ANALYSIS, "pd.core.common.flatten", "private-module"),
    (ANALYSIS, "df._mgr", "private-attribute"),
    (ANALYSIS, "df.__class__.attrs", "private-attribute"),
    (ANALYSIS, "from sklearn import datasets as d\nd.fetch_covtype()", "download"),
    (ANALYSIS, "pd.read_sql('select 1', 'postgres:///a')", "database"),
    (ANALYSIS, "where = 'https://example.org/a.csv'\npd.read_csv(where)", "outside-path"),
    (ANALYSIS, "np.save('a/../../b', x)", "outside-path"),
    (PLOT, "pd.read_csv('a.csv')", "file-capability"),
    (PLOT, "open('a.txt')", "file-capability"),
    (DATA, "df.to_csv('a.csv')", "file-capability"),
    (ANALYSIS, "np.load('a.npy', allow_pickle=True)", "pickle"),
    (ANALYSIS, "eval('1')", "evaluation"),
    (ANALYSIS, "getattr(df, str(x))", "reflection"),
    (ANALYSIS, "type(df)()", "reflection"),
    (ANALYSIS, "x.ctypes.data", "raw-memory"),
    (ANALYSIS, "import os\nos.system('true')", "process"),
    (DATA, "df.plot.bar()", "chart"),
    (ANALYSIS, "from math import *\nsin(1)", "star-import"),
    (ANALYSIS, "y = y + 1", "undefined-name"),
    (ANALYSIS, "print(y)\ny = 1", "undefined-name"),
    (ANALYSIS, "def f():\n    y = 1\nprint(y)", "undefined-name"),
    (ANALYSIS, "np.gone(x)", "missing-member"),
    (ANALYSIS, "pd.DataFrame.mean = len", "library-store"),
    (ANALYSIS, "print(np)", "module-as-value"),
    (DATA, "class A:\n    pass", "withheld-syntax"),
    (DATA, "x = 1\n" * 1000, "too-long"),
    (ANALYSIS, "import os\nos.environ", "environment"),
    (ANALYSIS, "import sys\nsys.modules", "reflection"),
    (PLOT, "import logging", "outside-module"),
    (NOTEBOOK, "import torch", "outside-module"),
    (NOTEBOOK, "from urllib import request", "outside-module"),
    (NOTEBOOK, "from concurrent.futures import ProcessPoolExecutor", "outside-module"),
    (NOTEBOOK, "from IPython import get_ipython", "outside-module"),
    (NOTEBOOK, "from polars._utils import various", "private-module"),
    (NOTEBOOK, "df._mgr", "private-attribute"),
    (NOTEBOOK, "import seaborn\nseaborn.load_dataset('tips')", "download"),
    (NOTEBOOK, "df.to_sql('t', con='postgresql://host/a')", "database"),
    (NOTEBOOK, "import polars as pl\npl.scan_csv('s3://a/b.csv')", "outside-path"),
    (NOTEBOOK, "import sqlite3\nsqlite3.connect('../a.db')", "outside-path"),
    (NOTEBOOK, "(i for i in x).gi_frame", "frame"),
    (NOTEBOOK, "x.ctypes.data", "raw-memory"),
    (NOTEBOOK, "import os\nos.system('true')", "process"),
    (NOTEBOOK, "sns.histplot(x)", "undefined-name"),
]
ORDINARY = [
    (DATA, "import textwrap, csv"),
    (ANALYSIS, "import os\nos.path.join('a', 'b')"),
    (ANALYSIS, "import scipy.io\nnp.some_member_that_no_table_lists(x)"),
    (ANALYSIS, "np.core.records.fromarrays([x])"),
    (ANALYSIS, "df.apply(str(x)); df.query(f'a > {x[0]}')"),
    (ANALYSIS, "getattr(df, 'shape'); print(type(df).__name__, df.__class__.__name__, type(x))"),
    (ANALYSIS, "class A:\n  def __init__(self):\n    super().__init__()\n    self._a = self._a"),
    (ANALYSIS, "from sklearn.datasets import load_iris"),
    (ANALYSIS, "pd.read_csv('./a..b.csv'); print('https://example.org', '/')"),
    (PLOT, "df.to_csv('a.csv'); open('a.txt', 'w')"),
    (PLOT, "import io\ntext = io.StringIO()\npd.read_csv(text); pd.read_json('[1]')"),
    (DATA, "df.to_csv(); x.strides"),
    (ANALYSIS, "import matplotlib as m\nm.rcParams['font.size'] = 9\npd.options.mode.a = 1"),
    (ANALYSIS, "rnd = np.random\nx.shape = (3, 1)"),
    (ANALYSIS, "def f():\n    return y\ny = [i for i in x]"),
    (ANALYSIS, "for i in x:\n    if i:\n        print(y)\n    y = i"),
    (ANALYSIS, "dir = 'a'\nprint(dir)"),
    (ANALYSIS, "import sys, traceback, logging, dateutil.parser, html, ast\nast.literal_eval('1')"),
    (PLOT, "from IPython.display import display"),
    (NOTEBOOK, "import sqlite3, shutil, threading, urllib.parse, joblib, PIL.Image, docx"),
    (NOTEBOOK, "import sqlite3\ndf.to_sql('t', sqlite3.connect('a.db'))"),
    (NOTEBOOK, "import os, pickle\neval('1'); dir(df); locals(); df.to_pickle('a'); os.environ"),
    (NOTEBOOK, "from math import *\npd.DataFrame.mean = len; print(np); np.gone; int.mro()"),
    (NOTEBOOK, "async def f():\n    display(plt.plot(getattr(df, str(x))))"),
]


def uses_in(profile, body):
    return withheld_uses(Snippet(HEADER + body, {"numpy.gone"}), profile)


@pytest.mark.parametrize(
    ("profile", "body", "reason"), WITHHELD, ids=[case[2] for case in WITHHELD]
)
def test_judge_sees_what_is_withheld(profile, body, reason):
    assert {use.reason for use in uses_in(profile, body)} == {reason}


@pytest.mark.parametrize(("profile", "body"), ORDINARY)
def test_judge_excuses_no_refusal_of_ordinary_code(profile, body):
    assert uses_in(profile, body) == []


def test_every_reason_is_tested_and_documented():
    names = {reason.__name__.replace("_", "-") for reason in REASONS}
    assert names == {case[2] for case in WITHHELD}
    assert not [reason.__name__ for reason in REASONS if not reason.__doc__]


def test_notebook_has_only_the_reasons_that_it_is_tested_with():
    names = {reason.__name__.replace("_", "-") for reason in CANNOT_WORK}
    assert names == {reason for profile, _, reason in WITHHELD if profile is NOTEBOOK}


@pytest.mark.parametrize(
    ("profile", "wrong", "met"),
    [
        (NOTEBOOK, {"numpy 2": 2, "sympy 1": 2, "daco": 2}, True),
        (NOTEBOOK, {"numpy 2": 0}, True),
        (NOTEBOOK, {"numpy 2": 7, "sympy 1": 0, "daco": 0}, False),
        (NOTEBOOK, {"numpy 2": 0, "sympy 1": 3, "daco": 0}, False),
        (NOTEBOOK, {"numpy 2": 0, "sympy 1": 0, "daco": 3}, False),
        (ANALYSIS, {"numpy 2": 5, "daco": 9}, True),
        (ANALYSIS, {"numpy 2": 6, "daco": 0}, False),
        (ANALYSIS, {"daco": 0}, False),
    ],
)
def test_no_source_hides_a_miss_in_another(profile, wrong, met):
    rows = {name: Counts(examples=1000, ordinary=1000, wrong=n) for name, n in wrong.items()}
    assert Measurement(profile, HELD_OUT, {"python": rows}).meets_target == met


def test_a_use_excuses_only_its_own_lines():
    uses = uses_in(DATA, "class A:\n    b = 1\n(df\n  .abs()\n  .to_pickle('a'))")
    reasons = [reason_at(uses, line, line) for line in range(2, 7)]
    assert reasons == ["withheld-syntax", None, None, None, "pickle"]


def test_a_third_is_held_out():
    assert 9700 < sum(part_of(f"example.{n}") == HELD_OUT for n in range(30_000)) < 10_300


def test_examples_are_taken_whole():
    docstring = ">>> a = 1\n\nText.\n\n>>> plt.plot(a)  # doctest: +SKIP\n>>> a\n1\n"
    assert code_of(docstring) == "a = 1\nplt.plot(a)  # doctest: +SKIP\na\n"


def names_in(part):
    return (f"s{n}" for n in range(100) if part_of(f"gallery.s{n}") == part)


def bench(gate, *words):
    command = [gate.root / "bench" / "false-refusals", sys.executable, "--program", gate.program]
    options = ["--source", "gallery", "--gallery", gate.folder, "--profile", "analysis"]
    return subprocess.run([*command, *options, *words], capture_output=True, text=True)


def test_command_counts_each_part_apart(gate):
    allowed, right, broken, *_ = names_in(TUNING)
    gate.write(f"{allowed}.py", "print(1)\n")
    gate.write(f"{right}.py", "import subprocess\n")
    gate.write(f"{broken}.py", "print 1\n")
    wrong = next(names_in(HELD_OUT))
    gate.write(f"{wrong}.py", "import math\nmath.in_no_table\n")

    tuning = bench(gate)
    assert tuning.returncode == 1, tuning.stderr
    assert "held-out part, library examples: 1/1 (100.00%) MISSES" in tuning.stdout
    assert "1: [outside-module] forbidden-import" in tuning.stdout
    assert "in_no_table" not in tuning.stdout + bench(gate, "--format", "json").stdout
    assert bench(gate, "--show", f"gallery.{wrong}").returncode == 2
    assert "   1  print(1)" in bench(gate, "--show", f"gallery.{allowed}").stdout

    both = bench(gate, "--held-out", "--wrong", "--format", "json")
    assert both.returncode == 1
    measured = json.loads(both.stdout)["measurements"]
    keys = ("not_code", "examples", "ordinary", "right", "wrong")
    totals = [[part["runtimes"][0]["total"][key] for key in keys] for part in measured]
    assert totals == [[1, 2, 1, 1, 0], [0, 1, 1, 0, 1]]
    assert [[e["name"] for e in part["examples"]] for part in measured] == [
        [],
        [f"gallery.{wrong}"],
    ]


def test_only_the_held_out_part_decides(gate):
    gate.write(f"{next(names_in(TUNING))}.py", "import math\nmath.in_no_table\n")
    assert bench(gate).returncode == 2
    gate.write(f"{next(names_in(HELD_OUT))}.py", "print(1)\n")
    done = bench(gate)
    assert (done.returncode, "1/1 (100.00%) MISSES" in done.stdout) == (0, True)


def test_command_names_a_missing_gallery(gate):
    done = bench(gate)
    assert (done.returncode, "python-sklearn-doc" in done.stderr) == (2, True)
