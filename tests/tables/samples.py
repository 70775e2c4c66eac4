"""Objects that ordinary calls return, for the classes that no module lists."""

import collections
import datetime
import decimal
import functools
import hashlib
import importlib.util
import io
import random
import re
import statistics
import typing
import zoneinfo

import numpy as np
import pandas as pd
from pandas.tseries.holiday import USFederalHolidayCalendar
from scipy import cluster, integrate, interpolate, odr, optimize, signal, sparse, spatial, stats
from scipy.sparse import linalg


def language_samples():
    yield from [(n for n in [1]), iter([]), {}.keys(), {}.items(), AttributeError()]
    yield from [
        re.match("a", "a"),
        re.compile("a").scanner("a"),
        hashlib.md5(),
        hashlib.shake_128(),
    ]
    yield from [functools.cache(abs), collections.namedtuple("Row", "a")(1), decimal.getcontext()]
    yield from [memoryview(b""), typing.TypeVar("T"), list[int], zoneinfo.ZoneInfo("UTC")]
    yield datetime.date.min.isocalendar()
    yield from [functools.cached_property(abs), functools.partial(abs), typing.List["int"]]  # noqa: UP006


def numpy_samples():
    array = np.arange(4.0)
    generator = np.random.default_rng(0)
    yield from [array, array.flags, array.flat, array.dtype, array[0], np.nditer(array)]
    yield from [np.ma.array(array), np.rec.array([(1, 2)])[0], np.poly1d([1]), np.finfo(float)]
    yield from [generator, generator.bit_generator, np.polynomial.Polynomial([1]), np.matrix(array)]


def pandas_samples():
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


def scipy_samples():
    x = np.arange(1.0, 7.0)
    points = np.random.default_rng(0).random((8, 2))
    matrix = sparse.identity(3, format="csc")
    yield from [stats.norm(), stats.poisson(1), stats.multivariate_normal([0]), stats.wishart(1, 1)]
    yield from [stats.gaussian_kde(x), stats.binomtest(1, 2), stats.ttest_ind(x, x + 1)]
    yield from [stats.pearsonr(x, x**2), stats.linregress(x, x**2), stats.tukey_hsd(x, x + 1)]
    yield stats.fit(stats.bernoulli, [0, 1])
    yield odr.ODR(odr.Data(x, x), odr.unilinear)
    yield from [stats.qmc.Sobol(1), stats.qmc.Halton(1), stats.rv_discrete(values=([0], [1]))]
    yield from [optimize.minimize(np.sum, [0], bounds=[(0, 1)]), optimize.BFGS()]
    yield optimize.root_scalar(np.sin, bracket=(3, 4))
    yield integrate.solve_ivp(lambda t, y: -y, (0, 1), [1], dense_output=True).sol
    yield from [integrate.ode(lambda t, y: -y), integrate.RK45(lambda t, y: -y, 0, [1], 1)]
    yield from [kind(lambda t, y: -y, 0, [1], 1) for kind in (integrate.BDF, integrate.LSODA)]
    yield from [interpolate.interp1d(x, x), interpolate.CubicSpline(x, x), interpolate.Rbf(x, x)]
    yield from [interpolate.UnivariateSpline(x, x), interpolate.RegularGridInterpolator([x], x)]
    yield from [signal.lti([1], [1, 1]), signal.dlti([1], [1, 1]).to_ss()]
    yield from [matrix, matrix.tocoo(), matrix.tolil(), linalg.splu(matrix)]
    yield from [linalg.aslinearoperator(matrix), spatial.transform.Rotation.identity()]
    yield from [spatial.KDTree(points), spatial.KDTree(points).tree, spatial.Delaunay(points)]
    yield from [spatial.ConvexHull(points), spatial.Voronoi(points)]
    yield cluster.hierarchy.to_tree(cluster.hierarchy.linkage(points))


def samples():
    return [*language_samples(), *numpy_samples(), *pandas_samples(), *scipy_samples()]


def objects_with_known_methods():
    """One of each kind that an entry with `returns = "object"` stands for, and its maker."""
    yield from [random.Random(), re.compile("a"), statistics.NormalDist()]
    yield from [np.random.default_rng(), np.random.RandomState()]
    yield from [stats.gamma, stats.gamma(1), stats.poisson, stats.poisson(1)]
    yield from [stats.multivariate_normal([0]), spatial.transform.Rotation.identity()]
