"""Objects that ordinary calls return, for the audit."""

from collections.abc import Iterator

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.backends.backend_ps import FigureCanvasPS
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure


def samples() -> Iterator[object]:
    figure = Figure()
    canvas = FigureCanvasAgg(figure)
    axes = figure.add_subplot()
    grid = np.arange(9.0).reshape(3, 3)
    image = axes.imshow(grid)
    yield from [figure, axes, axes.xaxis, axes.xaxis.get_major_ticks()[0], canvas, image]
    yield from [*axes.plot([1, 2], label="a"), axes.legend(), figure.colorbar(image)]
    yield from [axes.scatter([1], [1]), axes.bar([1], [1]), axes.errorbar([1], [1], 1)]
    yield from [axes.contour(grid), axes.pcolormesh(grid), axes.quiver(grid, grid)]
    yield from [axes.annotate("a", (0, 0)), axes.table([["a"]]), axes.get_gridspec()]
    yield from [figure.add_subplot(projection=name) for name in ("polar", "3d")]
    yield from [figure.subfigures(), axes.secondary_xaxis("top"), canvas.get_renderer()]
    yield from [kind(Figure()) for kind in (FigureCanvasPdf, FigureCanvasPS, FigureCanvasSVG)]
