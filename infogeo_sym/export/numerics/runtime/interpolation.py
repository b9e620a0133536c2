"""A smooth function of one positive variable, by polynomials that are fitted as their cells are first used.

Each octave has 16 cells. The fit is made in extended precision, so a formula that cancels too much for
doubles pays for long doubles once a cell, and not once a point.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

FIT_NODES, FIT_DEGREE = 14, 10  # the coefficients past the degree measure what is cut off
OCTAVES = 64  # on either side of 1
CELLS = 2 * 16 * OCTAVES
_FIRST_CELL = 16 * (1023 - OCTAVES)  # the leading 16 bits of the double 2^−OCTAVES


@functools.cache
def _chebyshev() -> tuple[Any, Any, Any]:
    """The nodes, the map from values to Chebyshev coefficients, and from those to powers."""
    orders = np.arange(FIT_NODES).astype(np.longdouble)
    angles = (orders + 0.5) * 4 * np.arctan(np.longdouble(1)) / FIT_NODES
    analysis = np.cos(np.outer(orders, angles)) * np.where(orders, 2, 1)[:, None] / FIT_NODES
    powers = np.zeros((FIT_DEGREE + 1, FIT_DEGREE + 1))
    for k in range(FIT_DEGREE + 1):
        powers[: k + 1, k] = np.polynomial.chebyshev.cheb2poly([0] * k + [1])
    return np.cos(angles), analysis, powers


class Interpolant:
    """`kernel(wide, x)` gives the function and its denominator. Both ways to call it return the value and its
    relative error in units of a double's roundoff, which is NaN in a cell that no polynomial fits.
    """

    def __init__(self, wide: Any, kernel: Any) -> None:
        self.wide, self.kernel = wide, kernel
        self.table = np.zeros((FIT_DEGREE + 2, CELLS))  # by cell: the absolute error, then the coefficients
        self.fitted = np.zeros(CELLS, bool)
        self.rows: dict[int, list[float]] = {}

    def _fit(self, cells: Any) -> None:
        wide, (nodes, analysis, powers) = self.wide, _chebyshev()
        low, high = (((cells + _FIRST_CELL + k) << 48).view(float) for k in (0, 1))
        with np.errstate(all="ignore"):
            x = low + (high - low) * (nodes[:, None] + 1) / 2
            (values, below), (error, _), sure = self.kernel(wide, x)
            # The mean is taken out so that the transform's own rounding is that of the variation alone.
            mean = values.mean(axis=0)
            series = analysis @ (values - mean)
            series[0] += mean
            coefficients = powers @ series[: FIT_DEGREE + 1]
            slope = np.arange(FIT_DEGREE + 1) @ abs(coefficients)
            bound = (
                (
                    3 * wide.unit * ((abs(values) * (error + 2)).max(axis=0) + 32 * slope)  # 3 ≥ Lebesgue's
                    + 2 * abs(series[FIT_DEGREE + 1 :]).sum(axis=0)
                )
                * 2.0** 53
                + 2 * (abs(coefficients).sum(axis=0) + slope)
            )
            # A faint pole could hide between the nodes, but not the zero of the denominator that makes it.
            rough = abs(analysis[FIT_DEGREE + 1 :] @ np.log(abs(below) * np.ones_like(x))).sum(axis=0)
            good = np.broadcast_to(sure, x.shape).all(axis=0) & (rough < 1e-9) & (abs(mean) > 1e-200)
            self.table[:, cells] = np.where(good, [bound, *coefficients], np.nan)
        self.fitted[cells] = True

    def many(self, x: Any) -> tuple[Any, Any]:
        """The caller tests that x lies within the octaves."""
        bits = np.asarray(x).view(np.int64)
        cells = np.clip((bits >> 48) - _FIRST_CELL, 0, CELLS - 1)
        if not (fitted := self.fitted.take(cells)).all():
            self._fit(np.unique(np.asarray(cells)[~fitted]))
        t = (bits & (1 << 48) - 1) * 2.0**-47 - 1
        value = self.table[-1].take(cells)
        for row in self.table[-2:0:-1]:
            value *= t
            value += row.take(cells)
        return value, self.table[0].take(cells) / abs(value)

    def one(self, x: float) -> tuple[float, float]:
        fraction, octave = math.frexp(x)
        step = int(t := 32 * fraction)
        row = self.rows.get(cell := 16 * (octave + OCTAVES - 2) + step)
        if row is None:
            if not (x > 0 and 0 <= cell < CELLS):
                return math.nan, math.nan
            if not self.fitted[cell]:
                self._fit(np.array([cell], np.int64))
            row = self.rows[cell] = self.table[:, cell].tolist()
        t = 2 * (t - step) - 1
        bound, a, b, c, d, e, f, g, h, i, j, k = row
        value = a + t * (
            b + t * (c + t * (d + t * (e + t * (f + t * (g + t * (h + t * (i + t * (j + t * k))))))))
        )
        return value, bound / abs(value)
