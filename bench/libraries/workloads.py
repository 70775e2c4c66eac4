"""The snippets, which are the same text on every side. Each times only its own work."""

from dataclasses import dataclass

FOREST = """
import time
import joblib
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV

X, y = make_classification(rows, 20, n_informative=8, random_state=1)
grid = {"n_estimators": [rows // 100, rows // 50], "max_depth": [8, None]}
search = GridSearchCV(RandomForestClassifier(random_state=1), grid, cv=3, n_jobs=-1)
start = time.perf_counter()
search.fit(X, y)
seconds = time.perf_counter() - start
answer = search.cv_results_["mean_test_score"].tolist()
result = {"seconds": seconds, "workers": joblib.effective_n_jobs(-1), "answer": answer}
"""
GROUP_BY = """
import time
import numpy as np
import polars as pl

rng = np.random.default_rng(1)
sales = pl.DataFrame(
    {"customer": rng.integers(0, rows // 100, rows), "cents": rng.integers(0, 10_000, rows)}
)
cents = pl.col("cents")
start = time.perf_counter()
groups = sales.group_by("customer").agg(total=cents.sum(), mean=cents.mean(), most=cents.max())
seconds = time.perf_counter() - start
# Whole numbers, so that the order of a sum does not matter.
weighted = pl.col("total", "mean", "most").cast(pl.Int64) * (pl.col("customer") + 1)
answer = [groups.height, *groups.select(weighted.sum()).row(0)]
result = {"seconds": seconds, "workers": pl.thread_pool_size(), "answer": answer}
"""


@dataclass(frozen=True)
class Workload:
    name: str
    body: str
    rows: int
    smoke_rows: int
    # A short time varies more.
    rounds: int

    def code(self, smoke: bool) -> str:
        return f"rows = {self.smoke_rows if smoke else self.rows}{self.body}"


WORKLOADS = (
    Workload("random-forest search", FOREST, 5000, 100, 7),
    Workload("polars group-by", GROUP_BY, 10_000_000, 10_000, 31),
)
