"""An influence function of one variable, in floating point at one point of the family."""

from __future__ import annotations

import numpy as np
import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, switches
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import InputError, PrecisionError, UnsupportedError
from infogeo_sym.scores.data import Array
from infogeo_sym.scores.objective import NOTHING, exported, logarithm
from infogeo_sym.scores.tails import Tails
from infogeo_sym.syntax import reading

ASIDE = sympy.Rational(1, 3 * 10**120)
DECADES = 40  # of the first, coarse search for the mass, on each side of 1


class Profile:
    """IF(x) and log p(x), and a grid that resolves the density wherever it lies."""

    @exclusive
    def __init__(self, tails: Tails) -> None:
        if len(tails.space) > 1:
            raise UnsupportedError("this needs a family of one sample variable")
        if tails.domain.symbols:
            raise InputError(f"give numbers for {', '.join(map(str, tails.domain.symbols))} in `at`")
        ((self.x, extent),) = tails.space.items()
        self.integer = extent.integer
        self.low, self.high = (
            float(e if e.is_infinite else balls.evaluate([e], {}, 17)[0]) for e in extent.limits
        )
        family, field = tails.estimator.moments.family, tails.field
        moving = field.dependents(self.x) & ~field.symbol(self.x).support
        # At a kink of the density the influence jumps; a shift that no float resolves gives it a side.
        aside = {self.x: self.x + ASIDE} if switches(family.density) and not self.integer else {}

        def frozen(element: Element) -> sympy.Expr:
            """With numbers for the sums and integrals, so that each is taken once."""
            terms = element.collect(moving).items()
            expr = sympy.Add(*((field.monomial(key) * c).expr for key, c in terms))
            open_parts = sorted(
                (e for e in expr.atoms(sympy.Sum, sympy.Integral) if not e.free_symbols), key=str
            )
            values = balls.evaluate(open_parts, {}, 20) if open_parts else []
            expr = expr.xreplace({e: reading.number(v) for e, v in zip(open_parts, values, strict=True)})
            return replace_symbols(expr, aside)

        domain = Domain(tails.space)
        self._influence = exported(domain, (self.x,), [frozen(element) for element in tails.elements])
        self._level = exported(domain, (self.x,), [tails.fixed(logarithm(family.density))])

    def __call__(self, x: Array) -> Array:
        """A row for each coordinate."""
        values = np.array(self._influence(x))
        if (gaps := x[np.isnan(values).any(axis=0)]).size:
            gaps = gaps[self._level(gaps)[0] > NOTHING / 2]  # where the density is zero there is no score
        if gaps.size:
            raise PrecisionError(f"the influence function's formula has no value at {self.x} = {gaps[0]:g}")
        return values

    def inside(self, *parts: Array) -> Array:
        """The distinct points of the sample space among some numbers, in order."""
        x = np.concatenate(parts)
        if self.integer:
            return np.unique(np.clip(np.round(x), self.low, self.high))
        return np.unique(x[(x > self.low) & (x < self.high)])

    def _around(self, centres: list[float], offsets: Array) -> Array:
        finite = [c for c in (*centres, self.low, self.high) if np.isfinite(c)]
        return self.inside(*(c + side * offsets for c in finite for side in (0, 1, -1)))

    def quantiles(self, shares: Array) -> Array:
        """Approximate quantiles, from a grid that is refined wherever the mass turns out to be."""
        x = self._around([0.0], np.logspace(-DECADES, DECADES, 8 * DECADES + 1))
        for _ in range(12):
            level = np.nan_to_num(self._level(x)[0], nan=-np.inf)
            widths = np.gradient(x) if len(x) > 1 else np.ones(1)
            mass = np.exp(level - level.max()) * widths
            mass /= mass.sum()
            heavy = np.flatnonzero((mass > 0.01) & (widths > self.integer))
            if not heavy.size:
                break
            edges = x[np.clip([heavy - 1, heavy + 1], 0, len(x) - 1)]
            grid, x = x, self.inside(x, np.linspace(edges[0], edges[1], 41).ravel())
            if len(x) == len(grid):
                break
        else:
            x = grid
        return x[np.minimum(np.searchsorted(np.cumsum(mass), shares), len(x) - 1)]

    def grid(self) -> Array:
        """Dense in the bulk, and geometric from its middle and from each end."""
        marks = self.quantiles(np.linspace(0.001, 0.999, 41))
        width = max(marks[30] - marks[10], self.integer, np.spacing(marks[20]))
        bulk = np.linspace(marks[:-1], marks[1:], 12).ravel()
        far = np.concatenate(
            [np.logspace(-DECADES, -2.2, 190), np.logspace(-2, 3, 200), np.logspace(3.2, DECADES, 185)]
        )
        return self.inside(bulk, self._around([marks[20]], width * far))

    def peak(self, axes: list[int]) -> tuple[float, float]:
        """The largest norm of some components on the grid, with each local maximum refined, and its place."""

        def size(x: Array) -> Array:
            return np.nan_to_num(np.hypot.reduce(np.abs(self(x)[axes]), axis=0), nan=0.0)

        x = self.grid()
        y = size(x)
        padded = np.concatenate([[-1], y, [-1]])
        tops = np.flatnonzero((y > padded[:-2]) & (y >= padded[2:]))
        found = []
        for k in sorted(tops.tolist(), key=lambda k: -y[k])[:6]:
            near, heights = x, y
            for _ in range(12):
                near = self.inside(np.linspace(near[max(k - 1, 0)], near[min(k + 1, len(near) - 1)], 21))
                heights = size(near)
                k = int(np.argmax(heights))
            found.append((float(heights[k]), float(near[k])))
        return max(found)
