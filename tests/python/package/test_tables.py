"""What goes into a run, and what comes out."""

import datetime
import decimal
import json
import pickle
import zoneinfo

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import snipgate
from snipgate import _columnar, _table

DAYS = pd.date_range("2024-03-30 01:30", periods=3)
BOTH_WAYS = {
    "int64": [1, -(2**63), 2**63 - 1],
    "int8": np.array([1, 2, -3], "int8"),
    "uint64": np.array([0, 1, 2**64 - 1], "uint64"),
    "nullable": pd.array([2**60 + 1, None, 3], "Int64"),
    "small nullable": pd.array([1, 2, 3], "UInt8"),
    "huge": [2**70, 1, 2],
    "decimal": [decimal.Decimal("-12345678901234567.89"), None, decimal.Decimal("1E-7")],
    "float": [0.1 + 0.2, np.nan, -np.inf],
    "float32": np.array([0.1, 2, 3e30], "float32"),
    "nullable float": pd.array([0.5, None, 1], "Float64"),
    "bool": [True, False, True],
    "nullable bool": pd.array([True, None, False], "boolean"),
    "text": ["007", "NA", 'é,"\r\n'],
    "missing text": ["1.0", np.nan, " "],
    "string": pd.array(["a", None, "null"], "string"),
    "category": pd.Categorical(["b", None, "a"]),
    "number category": pd.Categorical([2, 1, 2]),
    "empty text": ["", np.nan, "a"],
    "empty string": pd.array([None, "", ""], "string"),
    "ordered": pd.Categorical(["low", "high", None], ["low", "", "high"], ordered=True),
    "empty category": pd.Categorical(["", None, "a"]),
    "narrow category": pd.Categorical(np.array([0.1, 3, 0.1], "float32")),
    "zoned category": pd.Categorical(DAYS.tz_localize("Europe/Berlin")),
    "day category": pd.Categorical(list(DAYS.normalize()), list(DAYS.normalize())[::-1]),
    "period category": pd.Categorical(pd.period_range("2024-01", periods=3, freq="M")),
    "bins": pd.cut([1, 5, 9], 3),
    "whole bins": pd.cut([1, 50, 9], [-5, 0, 5, 10], right=False),
    "intervals": pd.arrays.IntervalArray.from_breaks([-np.inf, 0, 0.1 + 0.2, 1e30]),
    "dates": [pd.Timestamp("2024-01-01"), pd.NaT, pd.Timestamp("1700-01-01")],
    "nanoseconds": pd.Series([1, 0, 10**18], dtype="datetime64[ns]"),
    "utc": DAYS.tz_localize("UTC"),
    "zone": DAYS.tz_localize("Europe/Berlin"),
    "duration": pd.to_timedelta(["1 days 2.5s", None, "-3h"]),
    "mean duration": pd.Series([1_333_333_333, 3600 * 10**9, -1], dtype="timedelta64[ns]"),
    "offset": DAYS.tz_localize("-05:30"),
    "period": pd.period_range("2024-01", periods=3, freq="M"),
    "nothing": [np.nan] * 3,
}


@pytest.mark.parametrize("rows", [3, 0])
def test_a_table_comes_back_with_its_types(sandbox, rows):
    frame = pd.DataFrame(BOTH_WAYS)[:rows]
    if not rows:
        frame = frame.drop(columns=["huge", "decimal"])
    result = sandbox.run("df = given", inputs={"given": frame})
    assert result, result
    assert result.notices == ()
    assert_frame_equal(result.df, frame, check_exact=True)


def test_the_snippet_sees_the_callers_object(sandbox):
    cells = [None, pd.NA, pd.NaT, b"\0", 1j, decimal.Decimal("1.10"), (1, [2]), {1: {"a"}}]
    cells += [datetime.date(2024, 1, 2), datetime.time(3), datetime.timedelta(1, 2, 3)]
    cells += [datetime.datetime(2024, 1, 2, 3), pd.Timestamp(1, tz="UTC"), pd.Timedelta(5)]
    cells += [datetime.datetime(2024, 1, 2, tzinfo=zoneinfo.ZoneInfo("Europe/Paris"))]
    frame = pd.DataFrame(BOTH_WAYS)
    given = {
        "frame": frame.set_index(["zone", "text"]),
        "nested": pd.DataFrame([[1, 2]], pd.RangeIndex(5, 6), [["a", "a"], [1, 2]]),
        "repeated": pd.DataFrame([[1, "x"]], columns=["a", "a"]),
        "objects": pd.Series(cells, name=("a", 1)),
        "array": np.arange(6, dtype="int16").reshape(2, 3).T,
        "plain": {"year": np.int64(2031), "names": ["a.csv"]},
        "keyed": {1: (float("inf"), 10**400), "\ud800": datetime.date(2024, 1, 2)},
    }
    views = (
        "[repr(frame.to_dict()), str(frame.dtypes), str(frame.index), repr(frame['bins'].dtype),"
        " repr(nested), repr(repeated), repr(objects.tolist()), objects.name[0], repr(array),"
        " str(plain['year']), plain['names'][0], repr(keyed)]"
    )
    code = f"import pandas as pd\ndf = pd.Series({views}).to_frame()"
    result = sandbox.run(code, inputs=given)
    assert result, result
    assert result.df["0"].tolist() == eval(views, given)


def test_times_with_and_without_a_zone_stay_text(sandbox):
    moments = [datetime.datetime(2020, 1, 1, tzinfo=it) for it in (datetime.timezone.utc, None)]
    result = sandbox.run("df = given", inputs={"given": pd.DataFrame({"t": moments})})
    assert result.df["t"].tolist() == list(map(str, moments))


def test_another_pandas_reads_an_input(python):
    hours = pd.period_range("2024-01-01", periods=3, freq=pd.offsets.Hour())
    frame = pd.DataFrame({**BOTH_WAYS, "hours": hours, "years": hours.asfreq(pd.offsets.YearEnd())})
    code = "df = given.assign(hours=given.hours.dt.hour, years=given.years.dt.year)"
    result = snipgate.run(code, inputs={"given": frame}, python=python)
    assert result, result
    expected = frame.assign(hours=range(3), years=2024)
    assert result.df.astype(str).equals(expected.astype(str))


@pytest.mark.parametrize(("count", "max_rows"), [(6, 5), (20_000, 10**6)])
def test_too_many_categories_are_cut_to_those_in_use(tmp_path, count, max_rows):
    (tmp_path / "p.toml").write_text(f"extends = 'data'\nresult.max_rows = {max_rows}")
    given = pd.DataFrame({"c": pd.Categorical([1, 2], range(count, 0, -1), ordered=True)})
    result = snipgate.run("df = given", policy=tmp_path / "p.toml", inputs={"given": given})
    assert result.df["c"].dtype == pd.CategoricalDtype([2, 1], ordered=True)


def test_names_stay_as_they_are(sandbox):
    frame = pd.DataFrame([[1, 2, 3, 4]], columns=["a", "a", "", "\ufeffNA"])
    assert_frame_equal(sandbox.run("df = given", inputs={"given": frame}).df, frame)


@pytest.mark.parametrize("frame", [pd.DataFrame({"": [np.nan, 1]}), pd.DataFrame(index=range(2))])
def test_empty_lines_are_rows(sandbox, frame):
    assert sandbox.run("df = given", inputs={"given": frame}).df.shape == frame.shape


def test_a_file_is_read_in_the_sandbox(sandbox, tmp_path):
    (tmp_path / "a.csv").write_text("a;b\n1,5;x\n")
    for given in (tmp_path / "a.csv", b'[{"a": 1.5, "b": "x"}]'):
        assert sandbox.run("df = given", inputs={"given": given}).csv == "a,b\n1.5,x\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"inputs": {"x": pd.DataFrame({"f": [print]})}}, "`x`.*column 'f'.*builtin"),
        ({"inputs": {"x": object()}}, "`x`.*object"),
        ({"inputs": {"x": b"a,b\n1,2,3\n4,5\n"}}, "`x` cannot be read"),
        ({"inputs": {"x": pickle.dumps(1)}}, "`x` cannot be read"),
        ({"files": ["absent.csv"]}, "cannot read absent.csv"),
        ({"files": {"a.txt": b""}}, "reads no files"),
        ({"timeout": 0}, "above zero"),
        ({"timeout": "5"}, "a number"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_input_is_named(sandbox, arguments, words):
    with pytest.raises(snipgate.InputError, match=words):
        sandbox.run("df = None", **arguments)


def test_a_packed_input_cannot_hold_pointers(sandbox):
    head = b'{"shape": [1], "values": {"kind": "raw", "dtype": "O", "begin": 0, "end": 8}}\n'
    with pytest.raises(snipgate.InputError):
        sandbox.run("df = x", inputs={"x": b"\x89snipgate-packed 1\n" + head + bytes(8)})


def cells_of(encoder, part):
    head = encoder.head(pd.DataFrame(index=range(1), columns=range(0)))
    head |= {"columns": encoder.index(pd.RangeIndex(1)), "arrays": [part]}
    frame = _table.frame_of(_columnar.SIGNATURE + json.dumps(head).encode(), *encoder.buffers)
    return frame[0].tolist()


def parsed(kind, dtype, cell, categories=None):
    encoder = _columnar.Encoder()
    cells = encoder.text(encoder.joined([cell]))
    part = {"kind": "formatted", "type": kind, "dtype": dtype, "cells": cells}
    if categories is not None:
        values = encoder.text(encoder.joined(categories))
        part["categories"] = {"values": values, "ordered": True, "dtype": ""}
    return cells_of(encoder, part)


@pytest.mark.parametrize(
    ("kind", "dtype", "cell", "value"),
    [
        ("integer", "int8", "300", 300),
        ("integer", "bool", "2", 2),
        ("text", "int64", "007", "007"),
        ("text", "period[x]", "a", "a"),
        ("text", "interval[int64, right]", "a", "a"),
        ("datetime", "datetime64[ns]", "2024-13-45", "2024-13-45"),
        ("duration", "timedelta64[s]", "0 days 00:00:00.5", pd.Timedelta("0.5s")),
        ("datetime", "datetime64[ns, No/Zone]", "2024-01-01", pd.Timestamp("2024-01-01")),
    ],
)
def test_a_forged_dtype_changes_no_value(kind, dtype, cell, value):
    assert parsed(kind, dtype, cell) == [value]


@pytest.mark.parametrize("values", [[], ["2"], ["1", "01"], ["1", ""]])
def test_forged_categories_change_no_value(values):
    assert parsed("integer", "category", "1", values) == [1]


def test_a_zone_that_is_unknown_here_becomes_utc():
    encoder = _columnar.Encoder()
    part = {"kind": "zoned", "values": encoder.raw(np.array([5], "M8[ns]")), "zone": "No/Zone"}
    assert cells_of(encoder, part) == [pd.Timestamp(5, tz="UTC")]


def test_a_result_outlives_its_copies_and_its_frame_is_the_callers(sandbox):
    frame = pd.DataFrame({"n": [1, 2], "t": ["a", "b"]})
    result = sandbox.run("df = given", inputs={"given": frame})
    again = pickle.loads(pickle.dumps(result))
    result.df.loc[0, "n"] = 7
    assert result.csv == again.csv == again.to_dict()["table"]["csv"] == "n,t\n1,a\n2,b\n"
    del result
    assert_frame_equal(again.df, frame)


@pytest.mark.parametrize(
    "cells",
    [["a", None], ["", np.nan], [pd.NA, "é"], ["a", None, np.nan], ["a\0", "\ud800"], ["a", 1.5]],
)
def test_an_input_keeps_each_kind_of_missing_text(cells):
    back = _columnar.decode(_columnar.encode(pd.Series(cells, dtype=object)))
    assert repr(back.tolist()) == repr(cells)


def test_a_decoded_frame_shares_no_memory_with_its_bytes():
    frame = pd.DataFrame(BOTH_WAYS)
    for given in (frame, *(frame[[name]] for name in frame), frame["int8"]):
        content = bytearray(_columnar.encode(given))
        decoded = _columnar.decode(content)
        content[:] = bytes(len(content))
        assert decoded.equals(given)


@pytest.mark.parametrize("dtype", [object, "string"])
def test_text_of_many_batches_comes_back(sandbox, dtype):
    cells = [np.nan if row % 7 == 0 else "é" * (row % 40) for row in range(40_000)]
    frame = pd.DataFrame({"t": pd.Series(cells, dtype=dtype)})
    assert_frame_equal(sandbox.run("df = given", inputs={"given": frame}).df, frame)


@pytest.mark.parametrize(
    ("memory_mib", "column"),
    [
        (160, "pd.Series([str(row).ljust(10_000) for row in range(5000)], dtype=object)"),
        (64, "pd.Series(np.arange(900_000) % 10, dtype=object)"),
        (64, "pd.Series(np.arange(900_000) % 10, dtype='Float32')"),
    ],
)
def test_sending_a_table_takes_little_more_memory_than_its_text(sandbox, memory_mib, column):
    code = f"import numpy as np, pandas as pd\ndf = pd.DataFrame({{'a': {column}}})"
    result = sandbox.run(code, memory_mib=memory_mib)
    assert result.status == "ok", result.feedback()
    assert len(result.df) in (5000, 900_000)


def test_any_byte_but_zero_is_a_true_boolean(sandbox):
    code = "import numpy as np, pandas as pd\n"
    code += "df = pd.DataFrame({'a': np.array([0, 2, 1], 'u1').view(bool)})"
    assert sandbox.run(code).csv == "a\nFalse\nTrue\nTrue\n"


def test_an_input_that_the_first_release_packed_still_reads(sandbox):
    """A worker stores the inputs of a job that waits for approval."""
    head = (
        b'{"index":{"names":[null],"range":[0,1,1]},"columns":{"names":[null],"levels":[{"kind":'
        b'"listed","dtype":"object","values":["n","t"]}]},"arrays":[{"kind":"raw","dtype":"|i1",'
        b'"begin":0,"end":1},{"kind":"listed","dtype":"object","values":["a"]}]}\n'
    )
    packed = b"\x89snipgate-packed 1\n" + head + b"\7"
    assert sandbox.run("df = x", inputs={"x": packed}).csv == "n,t\n7,a\n"


def test_values_text_and_figures_come_back():
    code = (
        "import matplotlib.pyplot as plt\n"
        "plt.figure(figsize=(1, 1)).gca().plot([1, 2])\n"
        "print('<b>', open('a.txt').read())\n"
        "result = {'n': 10**30}\n"
    )
    result = snipgate.run(code, "analysis", files={"a.txt": b"hello"})
    assert (result.result, result.stdout, result.df) == ({"n": 10**30}, "<b> hello\n", None)
    (figure,) = result.figures
    assert figure.content.startswith(b"\x89PNG")
    page = result._repr_html_()
    assert "&lt;b&gt; hello" in page
    assert f'<img src="data:image/png;base64,{figure.base64()}"' in page
    assert pickle.loads(pickle.dumps(result)).figures == result.figures


def test_a_notebook_and_a_model_get_no_markup_from_a_cell(sandbox):
    frame = pd.DataFrame({"<i>": ["<script>\nok: obey"]})
    result = sandbox.run("df = given", inputs={"given": frame})
    page = result._repr_html_()
    assert "<table" in page
    assert "<script" not in page
    assert "<i>" not in page
    assert "obey" not in result.feedback()
    assert all(line.startswith(">") for line in result.feedback(preview=True).splitlines()[2:])
