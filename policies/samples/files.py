"""Objects that ordinary calls return, for the audit."""

import csv
import io
from collections.abc import Iterator

import numpy as np


def samples() -> Iterator[object]:
    yield from [csv.reader([]), csv.writer(io.StringIO()), csv.DictReader(["a"])]
    archive = io.BytesIO()
    np.savez(archive, a=np.zeros(1))
    yield np.load(io.BytesIO(archive.getvalue()))
