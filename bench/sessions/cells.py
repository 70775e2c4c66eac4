"""The cells of a long analysis, and what a cell shows."""

from itertools import cycle, islice

from speed.measure import BenchError

import snipgate

OPENING = """\
import numpy as np
import pandas as pd

rng = np.random.default_rng(0)
sales = pd.DataFrame({
    "day": pd.date_range("2031-01-01", periods=500),
    "region": rng.choice(["north", "south", "east", "west"], 500),
    "units": rng.integers(1, 20, 500),
    "price": rng.uniform(2, 30, 500).round(2),
})
sales["revenue"] = sales["units"] * sales["price"]"""

# Each round of these binds new names, so that there is ever more for the check to know.
STEPS = [
    'part_{n} = sales[sales["units"] > {n} % 10].copy()\npart_{n}.head()',
    "part_{n}.describe().round(2)",
    "def band_{n}(price):\n"
    "    if price < 10 + {n} % 5:\n"
    '        return "low"\n'
    '    return "high" if price > 20 else "middle"\n\n'
    'part_{n}["band"] = part_{n}["price"].apply(band_{n})',
    'totals_{n} = part_{n}.groupby(["region", "band"])["revenue"].agg(["sum", "mean"])\ntotals_{n}',
    'df = part_{n}.pivot_table(index="region", columns="band", values="units", aggfunc="sum")',
    'for region, rows in part_{n}.groupby("region"):\n'
    "    print(f\"{{region}}: {{rows['revenue'].median():.2f}}\")",
    'weekly_{n} = part_{n}.set_index("day")["revenue"].resample("W").sum()\n'
    "weekly_{n}.rolling(4).mean().tail()",
    'shares_{n} = part_{n}.assign(share=lambda t: t["revenue"] / t["revenue"].sum())\n'
    'shares_{n}.sort_values("share", ascending=False).head(3)',
    'joined_{n} = part_{n}.merge(totals_{n}.reset_index(), on=["region", "band"])\n'
    "print(joined_{n}.shape, joined_{n}.isna().sum().sum())",
    'slope_{n}, _ = np.polyfit(part_{n}["price"], part_{n}["revenue"], 1)\nround(slope_{n}, 3)',
]


def history(count: int) -> list[str]:
    """The cells that follow OPENING."""
    steps = enumerate(islice(cycle(STEPS), count))
    return [step.format(n=at // len(STEPS)) for at, step in steps]


def shown_by(result: snipgate.Result) -> list[str]:
    if not result.ok:
        raise BenchError(f"a cell failed: {result.feedback()}")
    return [it.text for it in result.displays]
