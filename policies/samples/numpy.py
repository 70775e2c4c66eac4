"""Objects that ordinary calls return, for the audit."""

from collections.abc import Iterator

import numpy as np


def samples() -> Iterator[object]:
    array = np.arange(4.0)
    generator = np.random.default_rng(0)
    yield from [array, array.flags, array.flat, array.dtype, array[0], np.nditer(array)]
    yield from [np.ma.array(array), np.rec.array([(1, 2)])[0], np.poly1d([1]), np.finfo(float)]
    yield from [generator, generator.bit_generator, np.polynomial.Polynomial([1]), np.matrix(array)]
