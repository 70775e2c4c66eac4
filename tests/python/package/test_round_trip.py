"""Seeded tables and values go through a run, and each comes back equal or is clearly refused."""

import ast
import datetime
import math
import random
import struct
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import snipgate

SEEDS = range(120)
WORDS = ["", " ", "NA", "null", "nan", "None", "True", "007", "1e5", "-1", "1,2", "2024-01-02"]
LETTERS = "aZ09 ,;\"'=+-@#\\\t\r\n\x1b\x7f\x85é表😀\u0301\u200b\u2028\ufeff\ufffd"
UNWRITABLE = "\0\ud800"


def text(rng):
    if rng.random() < 0.3:
        return rng.choice(WORDS)
    letters = LETTERS + (UNWRITABLE if rng.random() < 0.02 else "")
    return "".join(rng.choices(letters, k=rng.randrange(8)))


def integer(rng, bits=63):
    return rng.choice((-1, 1)) * rng.getrandbits(rng.randint(1, bits))


def real(rng):
    (any_bits,) = struct.unpack("d", rng.randbytes(8))
    money = integer(rng, 50) / 100
    return rng.choice((any_bits, money, money, rng.random(), math.inf, -math.inf, math.nan, -0.0))


def decimal(rng):
    return Decimal(f"{integer(rng, 120)}e{rng.randint(-30, 10)}")


def numbers(rng):
    return [integer(rng) for _ in range(rng.choice((1, 3, 1200)))]


def column(rng, rows):
    def cells(make, missing=None):
        return [missing if rng.random() < 0.2 else make(rng) for _ in range(rows)]

    def codes():
        return cells(lambda rng: rng.randrange(2), -1)

    def ticks(dtype):
        return pd.Series(np.array(cells(lambda rng: integer(rng, 62), -(2**63)), "i8").view(dtype))

    return rng.choice(
        [
            lambda: pd.Series(cells(integer, 0), dtype="int64"),
            lambda: pd.Series(cells(integer), dtype="Int64"),
            lambda: pd.Series([2**64 - 1 - rng.getrandbits(9) for _ in range(rows)], dtype="u8"),
            lambda: pd.Series([2**70 + integer(rng) for _ in range(rows)], dtype=object),
            lambda: pd.Series(cells(real), dtype="float64"),
            lambda: pd.Series(cells(lambda rng: rng.uniform(-1e9, 1e9)), dtype="float32"),
            lambda: pd.Series(cells(lambda rng: rng.random() < 0.5), dtype="boolean"),
            lambda: pd.Series([decimal(rng), *cells(decimal)[1:]], dtype=object),
            lambda: pd.Series(cells(text, np.nan), dtype=object),
            lambda: pd.Series(["a", *cells(lambda rng: rng.choice(WORDS))[1:]], dtype="category"),
            lambda: pd.Series(pd.Categorical.from_codes(codes(), [2**62 + 1, -3])),
            lambda: ticks("datetime64[ns]"),
            lambda: ticks("datetime64[ns]").dt.tz_localize("UTC").dt.tz_convert("+05:45"),
            lambda: ticks("timedelta64[ns]"),
        ]
    )()


def is_unwritable(cell):
    return isinstance(cell, str) and any(letter in cell for letter in UNWRITABLE)


@pytest.fixture(scope="module")
def analysis():
    with snipgate.Sandbox("analysis", pool_size=1) as it:
        yield it


@pytest.mark.parametrize("seed", SEEDS)
def test_a_table(sandbox, seed):
    rng = random.Random(seed)
    rows = rng.randint(1, 12)
    frame = pd.concat([column(rng, rows) for _ in range(rng.randint(1, 6))], axis=1)
    frame.columns = pd.Index([text(rng) for _ in frame.columns], dtype=object)
    result = sandbox.run("df = given", inputs={"given": frame})
    if any(map(is_unwritable, [*frame.columns, *frame.to_numpy(object).flat])):
        assert (result.status, result.error.type) == ("output_rejected", "table-text")
    else:
        assert (result.status, result.notices) == ("ok", ()), result
        assert_frame_equal(result.df, frame, check_exact=True, check_column_type=False)


@pytest.mark.parametrize("seed", SEEDS[:20])
def test_arrays_in_cells(sandbox, seed):
    rng = random.Random(seed)
    lists = [numbers(rng), [rng.random() for _ in numbers(rng)], [numbers(rng)] * 2, WORDS]
    wrap = rng.choice(("np.array(it)", "pd.Series(it)", "pd.Index(it, tupleize_cols=False)"))
    code = f"import numpy as np\nimport pandas as pd\ncells = [[{wrap}] for it in lists]\n"
    result = sandbox.run(code + "df = pd.DataFrame({'a': cells})", inputs={"lists": lists})
    assert [ast.literal_eval(cell) for cell in result.df["a"]] == [[it] for it in lists]


def value(rng, depth=0):
    makers = [text, real, decimal, lambda rng: integer(rng, 200), lambda _: None]
    makers += [lambda rng: pd.Timedelta(integer(rng)), lambda rng: pd.Timestamp(integer(rng))]
    makers += [lambda rng: datetime.timedelta(microseconds=integer(rng))]
    if depth < 3:
        makers += [
            lambda rng: [value(rng, depth + 1) for _ in range(rng.randrange(5))],
            lambda rng: {text(rng): value(rng, depth + 1) for _ in range(rng.randrange(5))},
        ]
    return rng.choice(makers)(rng)


def is_same(sent, back):
    if isinstance(sent, list):
        return len(sent) == len(back) and all(map(is_same, sent, back))
    if isinstance(sent, dict):
        return list(sent) == list(back) and all(map(is_same, sent.values(), back.values()))
    if isinstance(sent, float):
        return back is None if math.isnan(sent) else repr(float(back)) == repr(sent)
    if isinstance(sent, Decimal):
        return Decimal(str(back)) == sent
    if isinstance(sent, pd.Timestamp):
        return pd.Timestamp(back) == sent
    if isinstance(sent, pd.Timedelta):
        return Fraction(str(back)) * 10**9 == sent.value
    if isinstance(sent, datetime.timedelta):
        return Fraction(str(back)) * 10**6 == sent // datetime.timedelta(microseconds=1)
    return back == sent and type(back) is type(sent)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_value(analysis, seed):
    rng = random.Random(seed)
    sent = [value(rng) for _ in range(8)]
    result = analysis.run("result = given", inputs={"given": sent})
    assert result, result
    if "\\ud800" in ascii(sent):
        assert result.notices[0].startswith("`result` holds something that cannot be written")
    else:
        assert is_same(sent, result.result), (sent, result.result)
