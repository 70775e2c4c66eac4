"""Objects that ordinary calls return, for the audit."""

from collections.abc import Iterator

import numpy as np
from sklearn import cluster, datasets, linear_model, model_selection, pipeline, preprocessing, tree


def samples() -> Iterator[object]:
    x, y = np.arange(8.0).reshape(-1, 1), np.arange(8) % 2
    model = linear_model.LogisticRegression()
    yield from [datasets.load_iris(), tree.DecisionTreeClassifier().fit(x, y)]
    yield pipeline.make_pipeline(preprocessing.StandardScaler(), model).fit(x, y)
    yield model_selection.GridSearchCV(model, {"C": [1]}, cv=2).fit(x, y)
    yield cluster.DBSCAN().fit(x)
