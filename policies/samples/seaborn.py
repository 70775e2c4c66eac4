"""Objects that ordinary calls return, for the audit."""

from collections.abc import Iterator

import pandas as pd
import seaborn as sns


def samples() -> Iterator[object]:
    frame = pd.DataFrame({"x": [1.0, 2.0], "y": [2.0, 1.0]})
    yield from [sns.FacetGrid(frame), sns.PairGrid(frame[["x"]]), sns.JointGrid()]
    yield from [sns.color_palette(), sns.axes_style(), sns.plotting_context()]
