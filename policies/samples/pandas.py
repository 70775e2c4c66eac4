"""Objects that ordinary calls return, for the audit."""

import importlib.util
import io
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.tseries.holiday import USFederalHolidayCalendar


def samples() -> Iterator[object]:
    days = pd.date_range("2031-01-01", periods=4, tz="Asia/Tokyo")
    frame = pd.DataFrame({"k": [1, 1, 2, 2], "v": np.arange(4.0)}, index=days)
    for table in (frame, frame["v"]):
        grouped = table.groupby(frame["k"])
        yield from [table, table.flags, table.loc, table.iloc, table.at, table.iat, grouped]
        yield table.rolling(2, win_type="triang")
        for source in (table, grouped):
            yield from [source.rolling(2), source.expanding(), source.ewm(1), source.resample("D")]
    columns = [days, days - days[0], days.tz_localize(None).to_period("D"), list("abcd")]
    columns += [pd.Categorical([1]), pd.interval_range(0, 2), pd.arrays.SparseArray([1])]
    columns += [pd.array([1]), pd.array([True]), pd.array(["a"], dtype="string")]
    if int(pd.__version__.partition(".")[0]) >= 3 and importlib.util.find_spec("pyarrow"):
        import pyarrow as pa

        types = [pa.string(), pa.timestamp("s"), pa.list_(pa.int8()), pa.struct([("a", pa.int8())])]
        columns += [pd.array([None], dtype=pd.ArrowDtype(kind)) for kind in types]
    for column in map(pd.Series, columns):
        yield from [column, column.array, column.dtype, column.iloc[0], pd.Index(column)]
        for accessor in ("str", "dt", "cat", "sparse", "list", "struct"):
            yield getattr(column, accessor, None)
    yield frame.astype(pd.SparseDtype(float)).sparse
    yield from [pd.NamedAgg("v", "sum"), pd.option_context("display.width", 80)]
    yield from [frame.set_index("k", append=True).index, days.freq, days.tz, days[0].tzinfo]
    yield pd.read_csv(io.StringIO("a\n1"), iterator=True)
    yield pd.read_json(io.StringIO('{"a": 1}'), lines=True, chunksize=1)
    yield from [pd.Grouper(freq="D"), pd.DataFrame(), USFederalHolidayCalendar()]
