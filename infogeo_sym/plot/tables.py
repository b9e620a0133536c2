"""Pictures of A-hypergeometric distributions."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any

from infogeo_sym.errors import InputError, StructureError
from infogeo_sym.hypergeometric import AHypergeometric, ContingencyTable
from infogeo_sym.hypergeometric.progress import tracked
from infogeo_sym.hypergeometric.values import flatten
from infogeo_sym.plot.axes import axes_or_new

__all__ = ["gaussian_limit", "moment_map"]

_LISTED = 100_000  # below this many tables, NumPy sums over the fibre at every point of the grid
_BARS = 61


def _free_cells(model: Any) -> tuple[int, ...]:
    if not isinstance(model, AHypergeometric):
        raise InputError(f"expected a ContingencyTable or an AHypergeometric, not {type(model).__name__}")
    return model.newton_polytope().free_cells


def _name(model: AHypergeometric, j: int) -> str:
    index = model.cells[j] if isinstance(model, ContingencyTable) else (j,)
    return f"$U_{{{','.join(map(str, index))}}}$"


def _by_column(model: AHypergeometric, table: Any) -> list[Any]:
    """A result in the shape of the data, without its structural zeros."""
    flat = flatten(table, "the table")[1]
    if not isinstance(model, ContingencyTable):
        return flat
    indices = itertools.product(*map(range, model.shape))
    return [x for index, x in zip(indices, flat, strict=True) if index not in model.structural_zeros]


def _mean_function(model: AHypergeometric, cells: Sequence[int]) -> Callable[[Sequence[float]], Any]:
    """log p on the two cells, with p = 1 elsewhere, to their means."""
    import numpy as np
    from scipy.special import gammaln, softmax

    if model.estimated_fibre_size() > _LISTED:

        def exactly(theta: Sequence[float]) -> Any:
            logs = dict(zip(cells, theta, strict=True))
            mean = _by_column(
                model, model.expectation([math.exp(logs.get(j, 0)) for j in range(len(model.A[0]))], digits=4)
            )
            return [float(mean[j]) for j in cells]

        return exactly
    points = np.array(model.fibre(), float)
    base, shown = -gammaln(points + 1).sum(axis=1), points[:, cells]
    return lambda theta: softmax(base + shown @ theta) @ shown


def moment_map(
    model: AHypergeometric, *, ax: Any = None, cells: Any = None, reach: float = 6, lines: int = 13
) -> Any:
    """The Newton polytope, and the image under the moment map of a square grid in log odds ratios.

    The grid has `lines` lines each way, from −`reach` to `reach` in log p on two `cells`, by default the
    first two free ones, with p = 1 elsewhere. A polytope of more dimensions is projected on those cells.
    One of dimension 1 is drawn as the graph of the mean against the log odds ratio.
    """
    import numpy as np
    from scipy.spatial import ConvexHull

    free = _free_cells(model)
    if not free:
        raise StructureError("the margins leave only one table, so there is no moment map to draw")
    if not (
        isinstance(reach, numbers.Real)
        and 0 < float(reach) <= 100
        and isinstance(lines, int)
        and 2 <= lines <= 200
    ):
        raise InputError("reach must be a number from 0 to 100, and lines a whole number from 2 to 200")
    chosen = list(free[:2]) if cells is None else [model.column(cell) for cell in cells]
    corners = np.array(model.newton_polytope().vertices, float)[:, chosen]
    if len(chosen) != len(free[:2]) or np.linalg.matrix_rank(corners - corners[0]) < len(chosen):
        raise InputError(f"cells must name {len(free[:2])} cells whose counts vary independently")
    ax, mean = axes_or_new(ax), _mean_function(model, chosen)
    along, observed = np.linspace(-reach, reach, 61), model.observation
    if len(chosen) == 1:
        ax.axhspan(corners.min(), corners.max(), facecolor="0.95", edgecolor="0.2", label="Newton polytope")
        ax.plot(along, [mean([t])[0] for t in along], label="mean")
        if observed is not None:
            ax.axhline(observed[chosen[0]], color="C3", linestyle=":", label="observed")
        ax.set(xlabel="log odds ratio", ylabel=_name(model, chosen[0]))
    else:
        hull = corners[ConvexHull(corners).vertices]
        ax.fill(*hull.T, facecolor="0.95", edgecolor="0.2", label="Newton polytope")
        grid = [(k, level) for level in np.linspace(-reach, reach, lines) for k in (0, 1)]
        for k, level in tracked(grid, "grid lines"):
            curve = np.array([mean([t, level] if k else [level, t]) for t in along])
            label = f"log $p$ fixed at {_name(model, chosen[k])}" if level == -reach else None
            ax.plot(*curve.T, color=f"C{k}", linewidth=0.8, label=label)
        if observed is not None:
            ax.plot(*(observed[j] for j in chosen), "o", color="C3", label="observed")
        ax.set(xlabel=_name(model, chosen[0]), ylabel=_name(model, chosen[1]))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def gaussian_limit(model: AHypergeometric, p: Any = None, *, ax: Any = None, cell: Any = None) -> Any:
    """The exact law of one cell's count at p, by default the first free cell, against its Gaussian limit."""
    import numpy as np

    free = _free_cells(model)
    j = (free or (0,))[0] if cell is None else model.column(cell)
    limit = model.gaussian_limit(p, digits=6)
    centre, spread = float(_by_column(model, limit.mean)[j]), math.sqrt(limit.covariance[j][j])
    # Along the lattice the count moves in multiples of this, so each bar holds that much of the density.
    step = math.gcd(*(v[j] for v in model.manifold_basis()))
    if not (spread and step):
        raise StructureError("the count in this cell is fixed by the margins, so it has no law to draw")
    anchor = model.newton_polytope().point[j]
    low = anchor + step * math.ceil((max(centre - 4.5 * spread - step, 0) - anchor) / step)
    stride = step * math.ceil((9 * spread / step + 2) / _BARS)
    counts = range(low, int(centre + 4.5 * spread) + step + 1, stride)
    ax = axes_or_new(ax)
    exact = [float(model.cell_probability(j, k, p, digits=6)) for k in tracked(counts, "exact probabilities")]
    ax.bar(counts, exact, width=0.8 * stride, color="C0", alpha=0.6, label="exact")
    x = np.linspace(counts[0] - stride / 2, counts[-1] + stride / 2, 301)
    density = step * np.exp(-(((x - centre) / spread) ** 2) / 2) / (spread * math.sqrt(2 * math.pi))
    ax.plot(x, density, color="C3", label="Gaussian limit")
    ax.set(xlabel=_name(model, j), ylabel="probability")
    ax.locator_params(axis="x", integer=True, nbins=6)
    ax.legend()
    return ax
