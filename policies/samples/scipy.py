"""Objects that ordinary calls return, for the audit."""

from collections.abc import Iterator

import numpy as np
from scipy import cluster, integrate, interpolate, odr, optimize, signal, sparse, spatial, stats
from scipy.sparse import linalg


def samples() -> Iterator[object]:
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
