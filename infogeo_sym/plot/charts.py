"""The plane of two coordinates that a picture shows, with every other symbol held fixed."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.errors import InputError
from infogeo_sym.geometry.flow import Array, real
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading

if TYPE_CHECKING:
    from infogeo_sym.geometry.manifold import Manifold

REACH = 3.0  # how far a default window follows an infinite range


def plain(name: Any) -> str:
    """A user's name as text that matplotlib does not read as mathematics."""
    return str(name).replace("$", r"\$")


def count(value: Any, name: str, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not 2 <= value <= most:
        raise InputError(f"`{name}` must be a whole number from 2 to {most:,}, not {value!r}")
    return int(value)


class Plane:
    """`window` maps two coordinates to (low, high); `at` fixes the other coordinates and the constants."""

    def __init__(self, manifold: Manifold, window: Any, at: Any) -> None:
        self.manifold, coordinates = manifold, manifold.coordinates
        if not all(value is None or isinstance(value, Mapping) for value in (window, at)):
            raise InputError('`window` and `at` are mappings, such as window={"a": (1, 5)} and at={"n": 10}')
        self.declared = (*coordinates, *manifold.constants)
        self.fixed = reading.assignment(at or {}, self.declared)
        self.axes = [x for x in coordinates if x not in self.fixed]
        if len(self.axes) != 2:
            raise InputError(
                f"a picture shows two coordinates, not {len(self.axes)}; fix any others with `at`"
            )
        if missing := [c.name for c in manifold.constants if c not in self.fixed]:
            raise InputError(f'a picture needs every constant; pass at={{"{missing[0]}": ...}}')
        manifold.chart.domain.check(self.fixed)
        given = {reading.find_symbol(key, self.axes): ends for key, ends in (window or {}).items()}
        self.limits = [self._read(given[x], x) if x in given else self._default(x) for x in self.axes]

    @staticmethod
    def _read(ends: Any, x: sympy.Symbol) -> tuple[float, float]:
        if not reading.is_sequence(ends) or len(ends) != 2 or not real(ends[0]) < real(ends[1]):
            raise InputError(f"the window of {x} is a pair (low, high) with low < high")
        return real(ends[0]), real(ends[1])

    def _default(self, x: sympy.Symbol) -> tuple[float, float]:
        extent, known = self.manifold.chart.domain.range_of(x), self.fixed.keys()
        samples = list(itertools.islice(self.manifold.chart.domain.points(), 40))

        def outermost(end: sympy.Expr | None, pick: Any) -> float | None:
            if end is None:
                return None
            points = [self.fixed] if end.free_symbols <= known else [p | self.fixed for p in samples]
            return float(pick(balls.approximate(end, point) or 0 for point in points))

        low, high = outermost(extent.low, min), outermost(extent.high, max)
        if low is None:
            return (-REACH, REACH) if high is None else (high - REACH, high)
        return low, low + REACH if high is None else high

    def centres(self, cells: int) -> tuple[Array, Array]:
        """The centres of a grid of cells, which keeps clear of the ends of the ranges."""
        shares = (np.arange(cells) + 0.5) / cells
        return np.meshgrid(*(low + (high - low) * shares for low, high in self.limits))  # type: ignore[return-value]

    def values(self, tensor: Tensor, first: Array, second: Array) -> Array:
        """The tensor on a grid, with NaN outside the domain."""
        if extra := [s for s in tensor.formula.arguments if s not in self.declared]:
            raise InputError(f"a picture needs a number for {extra[0]}")
        given = {s: real(v) for s, v in self.fixed.items()} | dict(
            zip(self.axes, (first, second), strict=True)
        )
        found = np.asarray(tensor.lambdify(outside="nan")(*(given[s] for s in self.declared)))
        if not np.isfinite(found).any():
            raise InputError("no point of the window lies in the domain; pass another `window`")
        return found

    def frame(self, ax: Any) -> None:
        ax.set(
            xlabel=plain(self.axes[0]), ylabel=plain(self.axes[1]), xlim=self.limits[0], ylim=self.limits[1]
        )
