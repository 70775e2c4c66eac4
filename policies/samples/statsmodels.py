"""Objects that ordinary calls return, for the audit."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf


def samples() -> Iterator[object]:
    x = np.arange(24.0)
    frame = pd.DataFrame({"x": x, "y": x + np.sin(x), "b": x % 2})
    fitted = smf.ols("y ~ x", frame).fit()
    yield from [fitted, fitted.model, fitted.summary(), fitted.get_prediction()]
    yield from [smf.glm("y ~ x", frame).fit(), smf.logit("b ~ x", frame).fit(disp=False)]
    yield sm.tsa.ARIMA(frame["y"], order=(1, 0, 0)).fit()
    yield sm.tsa.seasonal_decompose(frame["y"], period=4)
