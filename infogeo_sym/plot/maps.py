"""The metric and the curvature over a plane of two coordinates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from infogeo_sym.errors import InputError
from infogeo_sym.geometry.flow import real
from infogeo_sym.plot.axes import axes_or_new
from infogeo_sym.plot.charts import Plane, count
from infogeo_sym.syntax import reading

if TYPE_CHECKING:
    from infogeo_sym.geometry.manifold import Manifold

__all__ = ["curvature_map", "fisher_ellipses"]


def curvature_map(
    manifold: Manifold,
    window: Any = None,
    *,
    alpha: Any = 0,
    at: Any = None,
    cells: int = 120,
    ax: Any = None,
) -> Any:
    """The scalar α-curvature in colour: blue where negative, red where positive, blank outside the domain."""
    plane, order = Plane(manifold, window, at), reading.number(alpha)
    first, second = plane.centres(count(cells, "cells", 2000))
    values = plane.values(manifold.scalar_curvature(order), first, second)
    ax = axes_or_new(ax)
    # Curvature often blows up at an edge, and a few cells there must not wash out the rest.
    low, high = np.percentile(values[np.isfinite(values)], [1, 99])
    if high - low <= 1e-9 * max(abs(low), abs(high)) or low < 0 < high:
        reach = max(abs(low), abs(high)) * (1 if low < 0 < high else 2) or 1
        colours, low, high = "RdBu_r", -reach, reach
    else:
        colours = "Blues_r" if high <= 0 else "Reds"
    mesh = ax.pcolormesh(first, second, values, cmap=colours, vmin=low, vmax=high, rasterized=True)
    beyond = (np.nanmin(values) < low) + 2 * (np.nanmax(values) > high)
    label = "scalar curvature" + (f", α = {order}" if order else "")
    ax.figure.colorbar(mesh, ax=ax, label=label, extend=("neither", "min", "max", "both")[beyond])
    plane.frame(ax)
    return ax


def fisher_ellipses(
    manifold: Manifold,
    window: Any = None,
    *,
    radius: Any = None,
    at: Any = None,
    cells: int = 7,
    ax: Any = None,
) -> Any:
    """The ellipses g(v, v) = radius² on a grid. A large one marks parameters that data pin down poorly.

    By default the radius is chosen so that nearly all of them fit their cells.
    """
    plane, cells = Plane(manifold, window, at), count(cells, "cells", 100)
    first, second = plane.centres(cells)
    shown = [manifold.coordinates.index(x) for x in plane.axes]
    g = plane.values(manifold.metric(), first, second)[..., shown, :][..., shown].reshape(-1, 2, 2)
    inside = np.isfinite(g).all(axis=(1, 2))
    centres, (sizes, directions) = (
        np.stack([first.ravel(), second.ravel()], -1)[inside],
        np.linalg.eigh(g[inside]),
    )
    definite = sizes[:, 0] > 0
    if not definite.any():
        raise InputError("the metric is not positive definite in this window, so it has no ellipses")
    turn = np.linspace(0, 2 * np.pi, 65)
    shapes = (directions[definite] / np.sqrt(sizes[definite])[:, None, :]) @ [np.cos(turn), np.sin(turn)]
    if radius is None:
        room = np.diff(plane.limits) / cells
        fit = 0.5 / np.percentile((np.abs(shapes) / room).max(axis=(1, 2)), 95)
        radius = float(f"{fit:.2g}")
    if not real(radius) > 0:
        raise InputError(f"the radius must be positive, not {radius}")
    ax = axes_or_new(ax)
    for centre, shape in zip(centres[definite], shapes, strict=True):
        ax.fill(*(centre[:, None] + real(radius) * shape), facecolor=("C0", 0.2), edgecolor="C0", linewidth=1)
    ax.plot(*centres[definite].T, ".", color="C0", markersize=2)
    ax.set_title(f"ellipses of radius {real(radius):g}")
    plane.frame(ax)
    return ax
