"""Prints, as JSON, what test_entries.py needs to know of the running interpreter's libraries."""

import json
import pkgutil
import random
import re
import statistics
import sys
import warnings

import numpy as np
import pandas as pd
from scipy import spatial, stats


def objects_with_known_methods():
    """One of each kind that an entry with `returns = "object"` stands for, and its maker."""
    yield from [random.Random(), re.compile("a"), statistics.NormalDist()]
    yield from [np.random.default_rng(), np.random.RandomState()]
    yield from [stats.gamma, stats.gamma(1), stats.poisson, stats.poisson(1)]
    yield from [stats.multivariate_normal([0]), spatial.transform.Rotation.identity()]
    if hasattr(spatial.transform, "RigidTransform"):
        yield spatial.transform.RigidTransform.identity()


def is_iterable_class(path):
    try:
        value = pkgutil.resolve_name(path)
    except (AttributeError, ImportError):  # it belongs to another release
        return False
    return isinstance(value, type) and any("__iter__" in vars(base) for base in value.__mro__)


warnings.simplefilter("ignore")  # reading a deprecated attribute warns
facts = {
    "iterable": list(filter(is_iterable_class, sys.argv[1:])),
    "text_attributes": [
        name
        for sample in objects_with_known_methods()
        for name in dir(sample)
        if isinstance(getattr(sample, name, None), (dict, list, str, tuple))
    ],
    "options": sorted(pd._config.config._registered_options),
}
json.dump(facts, sys.stdout)
