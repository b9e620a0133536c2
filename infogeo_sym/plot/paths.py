"""Geodesics: fans of them from a point, and the densities along one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.errors import InputError
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.flow import Array, Flow, fixed_constants, real
from infogeo_sym.geometry.geodesics import geodesic, shoot
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.plot.axes import axes_or_new
from infogeo_sym.plot.charts import count, plain
from infogeo_sym.syntax import reading

if TYPE_CHECKING:
    from infogeo_sym.families.family import Family
    from infogeo_sym.geometry.manifold import Manifold

__all__ = ["densities_along", "geodesic_fan"]

MOST_OUTCOMES = 2_000


def geodesic_fan(
    manifold: Manifold,
    point: Any,
    *,
    alpha: Any = (-1, 0, 1),
    length: Any = 1,
    rays: int = 12,
    constants: Any = None,
    ax: Any = None,
) -> Any:
    """The α-geodesics that leave a point at equal angles with speed `length`, for one unit of time.

    Each α has its own colour. A ray that reaches the edge of the domain ends there.
    """
    if manifold.dimension != 2:
        raise InputError("a fan is drawn on a manifold of two coordinates; fix the others with `submanifold`")
    orders = [reading.number(a) for a in (alpha if reading.is_sequence(alpha) else [alpha])]
    if not orders or not real(length) > 0:
        raise InputError("a fan needs at least one α and a positive length")
    flow = Flow(manifold, fixed_constants(manifold, constants))
    start = flow.point(point)
    y = flow.straighten(start)
    sizes, directions = np.linalg.eigh(flow.metric(y))
    if sizes[0] <= 0:
        raise InputError(
            "the metric is not positive definite at this point, so it has no circle of directions"
        )
    turn = np.linspace(0, 2 * np.pi, count(rays, "rays", 360), endpoint=False)
    frame = flow.place(y)[1][:, None] * (directions / np.sqrt(sizes)) @ directions.T
    velocities = real(length) * (frame @ [np.cos(turn), np.sin(turn)]).T
    # A ray may run off to infinity in finite time. It must not set the window, and is not followed far.
    ax, whole, reach = axes_or_new(ax), [], 3 * np.abs(velocities).max(axis=0)
    for k, order in enumerate(orders):
        for j, velocity in enumerate(velocities):
            ray = Flow(manifold, flow.constants, order)
            path = shoot(ray, ray.point(start), velocity, 1.0, True, 10 * reach)
            x = path(path.time * np.sin(np.linspace(0, np.pi / 2, 120)))
            ax.plot(*x.T, color=f"C{k}", linewidth=1.2, label=None if j else f"α = {order}")
            whole.append(x)
    ax.plot(*start, "o", color="black", markersize=4)
    points = np.vstack(whole)
    low, high = np.maximum(points.min(axis=0), start - reach), np.minimum(points.max(axis=0), start + reach)
    limits = np.stack([low - (high - low) / 25, high + (high - low) / 25], axis=-1)
    names = [plain(x) for x in manifold.coordinates]
    ax.set(xlabel=names[0], ylabel=names[1], xlim=limits[0], ylim=limits[1])
    ax.legend()
    return ax


def _support(density: Any, low: float, high: float, discrete: bool) -> tuple[float, float]:
    """An interval that holds most of the mass of each of several densities, from a grid at every scale."""
    if np.isfinite(high - low) and not (discrete and high - low > 60):
        return low, high
    offsets = np.geomspace(1e-9, 1e9, 1500)
    anchor = low if np.isfinite(low) else high if np.isfinite(high) else 0.0
    x = np.concatenate([anchor - offsets[::-1], [anchor], anchor + offsets])
    for _ in range(3):
        x = np.unique(np.round(x) if discrete else x)
        x = x[(low <= x) & (x <= high)]
        heights = density(x)
        mass = np.cumsum(np.nan_to_num(heights, posinf=0) * np.gradient(x), axis=1)
        if not (mass[:, -1] > 0).all():
            raise InputError("the place of the mass was not found; pass `window=(low, high)`")
        places = np.array(
            [np.searchsorted(row, row[-1] * np.array([0.01, 0.25, 0.75, 0.99])) for row in mass]
        )
        first, lower, upper, last = x[np.clip(places + np.array([-1, -1, 1, 1]), 0, len(x) - 1)].T
        reach = 2 * (upper - lower)  # a heavy tail is cut short
        ends = np.maximum(first, lower - reach).min(), np.minimum(last, upper + reach).max()
        x = np.concatenate([x, np.linspace(*ends, 400)])
    margin = (ends[1] - ends[0]) / 10
    return max(low, ends[0] - margin), min(high, ends[1] + margin)


def densities_along(
    family: Family,
    start: Any,
    end: Any,
    *,
    alpha: Any = 0,
    steps: int = 7,
    window: Any = None,
    constants: Any = None,
    ax: Any = None,
) -> Any:
    """The densities, or the masses, at equal times along the α-geodesic between two members of a family."""
    if len(getattr(family, "sample", ())) != 1:
        raise InputError("densities are drawn for a family with one sample variable")
    ((variable, extent),) = family.space.items()
    fixed = fixed_constants(family, constants)
    times = np.linspace(0, 1, count(steps, "steps", 200))
    points = geodesic(family, start, end, alpha=alpha, constants=constants)(times)
    chart = Chart(family.coordinates, (*family.constants, variable), family.chart.domain)
    function = Tensor.scalar(chart, family.density, "p").lambdify(outside="nan")

    def density(x: Array) -> Array:
        return np.asarray(function(*points.T[:, :, None], *map(real, fixed.values()), x))

    def limit(end: sympy.Expr) -> float:
        if end.is_infinite:
            return float(end)
        at = dict(zip(family.coordinates, map(reading.number, points[0].tolist()), strict=True))
        return float(balls.confirmed([end], at | fixed, 53)[0])

    if window is None:
        low, high = _support(density, limit(extent.limits[0]), limit(extent.limits[1]), extent.integer)
    elif reading.is_sequence(window) and len(window) == 2 and real(window[0]) < real(window[1]):
        low, high = map(real, window)
    else:
        raise InputError("`window` is a pair (low, high) of the sample variable, with low < high")
    if extent.integer:
        x: Any = np.unique(np.round(np.linspace(np.ceil(low), np.floor(high), MOST_OUTCOMES)))
    else:
        x = low + (high - low) * (np.arange(600) + 0.5) / 600
    ax, heights = axes_or_new(ax), density(x)
    from matplotlib import cm, colors, ticker

    shades = cm.ScalarMappable(colors.Normalize(0, 1), "viridis")
    for t, row in zip(times, heights, strict=True):
        ax.plot(
            x, row, "o-" if extent.integer and len(x) < 80 else "-", color=shades.to_rgba(t), markersize=3
        )
    ax.figure.colorbar(shades, ax=ax, label=f"time along the geodesic, α = {reading.number(alpha)}")
    ax.set(xlabel=plain(variable), ylabel="probability" if extent.integer else "density")
    if extent.integer:
        ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    # A pole at an end of the sample space must not flatten every other curve.
    inner = heights if extent.integer else heights[:, 6:-6]
    ax.set_ylim(0, 1.08 * np.max(inner, where=np.isfinite(inner), initial=1e-300))
    return ax
