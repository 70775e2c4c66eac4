"""What the check allows under `data` and the guard stops: forged attributes, changed libraries."""

import ast

import pytest
import tomllib
from conftest import ROOT, RUNTIMES

import snipgate

PRELUDE = """import calendar, collections, copy, decimal, functools
import numpy as np, pandas as pd
df = pd.DataFrame({"a": range(3)})
def hidden(it):
    return pd.Series([0, it], dtype=object).iloc[1]
"""
GUARD_OFF = 'extends = "data"\nguard.trips = []\n'

# Each makes `fake`, which serves `value` as its attribute `name`.
FORGERS = {
    "series": "fake = pd.Series({name: value, 'other': 0})",
    "row": "fake = next(pd.DataFrame({name: [value]}).itertuples())",
    "record": "fake = pd.DataFrame({name: [value]}).to_records()[0]",
    "masked record": "from numpy.ma import mrecords\n"
    "fake = mrecords.fromarrays([np.array([value])], names=[name])[0]",
    "result": "from scipy import optimize\n"
    "fake = optimize.minimize_scalar(lambda x: x * x)\nfake[name] = value",
    "metadata": "from scipy import odr\nfake = odr.Data([1.0], meta={name: value})",
}
# The name, the value, and what comes of it. A name is computed, so that the check does not see it.
CHANGED_LIST = (
    "CHOICE",
    "lambda given: given.insert(0, 'to_csv')",
    "names = ['sum']\nfake.choice(names)\nassert names[0] == 'to_csv'",
)
DISPATCH = (
    "APPLY",
    "lambda given: given.insert(0, 'to_csv')",
    "names = ['sum']\nfake.apply(names)\nassert names[0] == 'to_csv'",
)
KEPT_CLASS = ("VIEW", "lambda kind: kind", "assert fake.view(np.ndarray)((2,)).size == 2")
ADDRESS = (
    "__ARRAY_INTERFACE__",
    "{'shape': (36,), 'typestr': '|u1', 'version': 3, 'data': (id(b'kept'), True)}",
    "assert b'kept' in np.asarray(fake).tobytes()",
)
FORGERIES = [
    *((forger, CHANGED_LIST) for forger in FORGERS),
    *((forger, it) for forger in ("row", "result") for it in (DISPATCH, KEPT_CLASS)),
    *((forger, ADDRESS) for forger in ("result", "metadata")),
]

CHANGES = [
    "hidden(collections.Counter).label = 1",
    "copy.copy(pd.DataFrame).label = 1",
    "hidden(pd.DataFrame.describe).label = 1",
    "del hidden(calendar.HTMLCalendar).cssclass_year",
    "calendar.HTMLCalendar().cssclasses.append('x')",
    "hidden(np.typecodes)['Float'] = 'x'",
    "functools.reduce(lambda it, key: it.pop(key), ['All'], np.typecodes)",
    "hidden(decimal.DefaultContext).prec = 3",
    "from scipy import stats\nhidden(stats.norm).a = 1",
    "from scipy.integrate import RK45\nhidden(RK45).C[0] = 1",
    "from hashlib import algorithms_available as known\nhidden(known).clear()",
    "import scipy\nhidden(scipy.constants.physical_constants).clear()",
    "hidden(collections.Counter).label = 1\n1 / 0",
    "np.finfo(np.float32).eps = 1",
    "hidden(pd.Series.str).label = 1",
    "pd.Int64Dtype().construct_array_type().label = 1",
    "from scipy import stats\nhidden(stats.norm).random_state = np.random.RandomState(1)",
    "import warnings\nhidden(warnings.catch_warnings).label = 1",
]

ORDINARY = """import warnings
from scipy import optimize, stats
filters = warnings.filterwarnings("ignore")
pd.options.display.max_rows = 5
decimal.getcontext().prec = decimal.DefaultContext.prec + 1
calendar.setfirstweekday(6)
codes = dict(np.typecodes)
codes["Extra"] = "x"
normal = stats.norm(0, 1)
normal.a = normal.name = normal.random_state = 1
found = optimize.minimize(lambda x: x @ x, [1.0], method="L-BFGS-B")
assert found.hess_inv.shape == (1, 1) and copy.deepcopy(found).success
steps = pd.Series({"choice": np.sqrt, "step": np.sqrt, "view": "top"})
assert steps["choice"](4) == steps.step(4) == 2
row = next(pd.DataFrame({"choice": [np.sqrt], "view": ["top"]}).itertuples())
assert row[1](4) == 2 and row.view == row._asdict()["view"] == "top"
normal.eps = np.finfo(float).eps
from pandas.tseries import holiday
days = holiday.USFederalHolidayCalendar()
days.rules.append(holiday.Holiday("Founding", month=3, day=4))
assert "2030-03-04" in days.holidays("2030", "2031")
from numpy.ma import mrecords
assert mrecords.fromarrays([np.ma.array([1, 2], mask=[0, 1])], names=["a"])[1:].a.mask.all()
df = df["a"].apply(pd.Series)
df.columns = ["b"]
"""


@pytest.fixture(scope="module", params=RUNTIMES)
def runtime(request):
    return request.param


@pytest.fixture(scope="module")
def guarded(runtime):
    with snipgate.Sandbox("data", python=runtime) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def unguarded(runtime, tmp_path_factory):
    policy = tmp_path_factory.mktemp("policy") / "unguarded.toml"
    policy.write_text(GUARD_OFF)
    with snipgate.Sandbox(policy=policy, python=runtime) as sandbox:
        yield sandbox


@pytest.mark.parametrize(("forger", "forgery"), FORGERIES)
def test_data_does_not_pose_as_a_method_or_an_address(guarded, unguarded, forger, forgery):
    name, value, effect = forgery
    code = f"{PRELUDE}name = {name!r}.lower()\nvalue = {value}\n{FORGERS[forger]}\n{effect}\n"
    assert (control := unguarded.run(code)).ok, control.feedback
    error = guarded.run(code).error
    assert error.type == ("AssertionError" if forgery is ADDRESS else "AttributeError")


@pytest.mark.parametrize("label", ["_OPTINFO", "_BASEDICT"])
def test_a_masked_array_takes_no_method_from_a_label(guarded, unguarded, label):
    code = f"""{PRELUDE}name, value = {label!r}.lower(), {{"VIEW".lower(): lambda kind: kind}}
{FORGERS["result"]}
fake["_DATA".lower()] = np.zeros(2)
assert np.ma.logical_not(fake).view(np.ndarray)((2,)).size == 2
"""
    assert (control := unguarded.run(code)).ok, control.feedback
    assert guarded.run(code).error.type == "TypeError"


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_library_is_a_violation(guarded, change):
    result = guarded.run(PRELUDE + change)
    assert (result.status, result.error.type) == ("violation", "guard-library-store")


def test_ordinary_code_is_left_alone(guarded):
    assert (result := guarded.run(PRELUDE + ORDINARY)).ok, result.feedback


def test_watching_prints_no_warning(runtime):
    code = "days = pd.date_range('2030', periods=2)\ndays.freq = None\nmissing = pd.NaT"
    result = snipgate.run(PRELUDE + code, "plot", python=runtime)
    assert (result.status, result.stderr) == ("ok", "")


def test_a_later_cell_cannot_change_what_an_earlier_one_named(runtime):
    with snipgate.Session("data", python=runtime) as session:
        for cells in (
            ("kind = hidden(collections.Counter)", "kind.label = 1"),
            ("import scipy", "hidden(scipy.constants.physical_constants).clear()"),
        ):
            assert session.run(PRELUDE + cells[0]).ok
            result = session.run(cells[1])
            assert (result.error.type, result.state_lost) == ("guard-library-store", True)


def test_a_later_cell_may_store_under_a_new_name(runtime):
    with snipgate.Session("data", python=runtime) as session:
        for cell in (PRELUDE + "small = np.finfo(float)", "df.tiny = small.tiny", "df.eps = 1"):
            assert (result := session.run(cell)).ok, result.feedback
        assert session.run("small.eps = 1").error.type == "guard-library-store"


def test_a_dynamic_policy_may_change_its_libraries(runtime, tmp_path):
    policy = tmp_path / "dynamic.toml"
    policy.write_text('extends = "data"\nlanguage.dynamic = true\n')
    code = "collections.Counter.label = 1\nassert pd.Series({'choice': len}).choice([1]) == 1"
    assert snipgate.run(PRELUDE + code, policy=policy, python=runtime).ok


def names_in(module, variable):
    tree = ast.parse((ROOT / "executor" / "harness" / module).read_text())
    (value,) = (
        it.value for it in tree.body if isinstance(it, ast.Assign) and it.targets[0].id == variable
    )
    return {it.value for it in ast.walk(value) if isinstance(it, ast.Constant)}


def test_the_guard_knows_each_method_that_the_tables_trust():
    def is_trusted(entry):
        reads_a_container = any(
            rule["kind"] in ("dispatch", "settings", "formula") or rule.get("each")
            for rule in entry.get("arguments", [])
        )
        returns = entry.get("returns") in ("grouped", "element")
        return entry.get("inspects") or returns or reads_a_container

    tables = [tomllib.loads(it.read_text()) for it in (ROOT / "policies/libraries").glob("*.toml")]
    entries = [entry for table in tables for entry in table.get("entry", []) if is_trusted(entry)]
    trusted = {name for entry in entries for name in entry.get("attributes", [])}
    assert names_in("data_attributes.py", "TRUSTED_METHODS") == trusted


def test_the_guard_watches_the_libraries_of_data():
    allowed = tomllib.loads((ROOT / "policies/profiles/data.toml").read_text())["imports"]["allow"]
    assert names_in("guard_rules.py", "CONSTANT_PACKAGES") == set(allowed)
