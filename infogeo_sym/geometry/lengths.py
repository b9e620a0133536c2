"""The length of the shortest geodesic found, to more digits than floats hold.

Length is stationary at a geodesic, so a path that is right to d digits has a length that is right to 2d,
if the length itself is measured in Arb. Correcting the path by its defect, also measured in Arb, adds more.
The radius of a result is an estimate from two successive paths, not a proof.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import sympy
from flint import arb, arb_poly, fmpz_poly

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.lock import exclusive, precision
from infogeo_sym.errors import PrecisionError, StructureError
from infogeo_sym.geometry import collocation, descent
from infogeo_sym.geometry.flow import Array, Flow
from infogeo_sym.geometry.geodesics import is_riemannian, join, quietly
from infogeo_sym.geometry.tensor import Tensor

if TYPE_CHECKING:
    from infogeo_sym.geometry.manifold import Manifold

MOST_DIGITS = 60
MOST_DIGITS_WITH_INTEGRALS = 17
FLOAT_BITS = 27  # what a metric of float quadratures, each right to 1e-10, is trusted for


class Length:
    """The geodesic between two exact points, refined on demand."""

    @quietly
    def __init__(
        self,
        manifold: Manifold,
        constants: Mapping[sympy.Symbol, sympy.Expr],
        p: Sequence[sympy.Expr],
        q: Sequence[sympy.Expr],
    ) -> None:
        self.flow, self.ends = Flow(manifold, constants), (p, q)
        points = self.flow.point(p), self.flow.point(q)
        if not is_riemannian(self.flow, *points):
            raise StructureError(
                "the metric is not positive definite at these points, so there is no distance"
            )
        self.arc = join(self.flow, *points)
        self._best = arb("nan")

    def estimate(self) -> float:
        return quietly(descent.length)(self.flow, self.arc)

    def _values(self, tensor: Tensor, x: list[arb]) -> list[arb]:
        """A tensor's components in row-major order."""
        layout = tensor.formula.layout()
        program = balls.compiled(tuple(expr for expr, _ in layout))
        at = dict(zip(self.flow.manifold.coordinates, x, strict=True)) | self._constants
        return program(lambda: [at[symbol] for symbol in program.symbols])

    def _place(self, y: list[arb]) -> list[tuple[arb, arb, arb]]:
        """`Flow.place` on balls."""
        found = []
        for value, (low, high) in zip(y, self._ranges, strict=True):
            if low is not None and high is not None:
                share, rest = 1 / (1 + (-value).exp()), 1 / (1 + value.exp())
                found.append((low + (high - low) * share, (high - low) * share * rest, rest - share))
            elif low is None and high is None:
                found.append((value, arb(1), arb(0)))
            else:
                sign = arb(-1 if low is None else 1)
                offset = (sign * value).exp()
                found.append(((high if low is None else low) + sign * offset, offset, sign))
        return found

    def _straighten(self, point: Sequence[sympy.Expr], bits: int) -> list[arb]:
        found = []
        for x, (low, high) in zip(balls.confirmed(point, {}, bits), self._ranges, strict=True):
            above, below = (arb(1) if low is None else x - low), (arb(1) if high is None else high - x)
            found.append(x if low is None and high is None else (above / below).log())
        return found

    def _measure(self, path: list[arb_poly], count: int, bits: int) -> arb:
        """By Gauss's rule, for a path in s from −1 to 1."""
        metric, n, total = self.flow.manifold.metric(), self.flow.dimension, arb(0)
        slopes = [part.derivative() for part in path]
        for k in range(count):
            s, weight = arb.legendre_p_root(count, k, weight=True)
            places = self._place([part(s.mid()) for part in path])
            v = [slope(s.mid()) * place[1] for slope, place in zip(slopes, places, strict=True)]
            with precision(bits):
                g = self._values(metric, [place[0].mid() for place in places])
            total += (
                weight * sum((g[i * n + j] * v[i] * v[j] for i in range(n) for j in range(n)), arb(0)).sqrt()
            )
        return total

    def _correction(self, path: list[arb_poly], degree: int) -> Array | None:
        """The Chebyshev coefficients of Newton's step from a path."""
        christoffel, n = self.flow.manifold.christoffel(), self.flow.dimension
        nodes, series, _, _ = collocation.grid(degree)
        first = [2 * part.derivative() for part in path]
        second = [2 * part.derivative() for part in first]
        rows = []
        for s in map(arb, (2 * nodes - 1).tolist()):
            y, v, a = ([part(s) for part in parts] for parts in (path, first, second))
            places = self._place(y)
            moves = [speed * place[1] for speed, place in zip(v, places, strict=True)]
            pairs = [u * w for u in moves for w in moves]
            values = self._values(christoffel, [place[0].mid() for place in places])
            defect = [
                a[k] + bend * v[k] * v[k] + sum(map(arb.__mul__, values[k * n * n :], pairs)) / slope
                for k, (_, slope, bend) in enumerate(places)
            ]
            if self.arc.gauge is not None:
                gauge = np.array([*map(arb, self.arc.gauge.tolist())])
                share = collocation.along(gauge, np.array(v), np.array(a) - np.array(defect))
                defect = [part + share * speed for part, speed in zip(defect, v, strict=True)]
            rows.append([list(map(float, row)) for row in (y, v, defect)])
        y, v, defect = np.array(rows).transpose(1, 0, 2)
        solve = collocation.linearised(self.flow, y, v, self.arc.gauge)
        return None if solve is None or not np.isfinite(defect).all() else series @ solve(defect)

    @exclusive
    @quietly
    def ball(self, bits: int) -> arb:
        """The length, to a relative accuracy of `bits`."""
        slow, self.flow.spent = self.flow.has_integrals, 0.0
        most = MOST_DIGITS_WITH_INTEGRALS if slow else MOST_DIGITS
        if bits > most * math.log2(10) + 5:
            raise PrecisionError(f"this distance is numeric, and is confirmed to at most {most} digits")
        if slow and bits <= FLOAT_BITS and self.arc.chord.any():
            return arb(self.estimate())
        if not self._best.is_finite() or self._best.rel_accuracy_bits() < bits:
            self._best = self._refine(bits, slow)
        return self._best

    def _refine(self, bits: int, slow: bool) -> arb:
        degree = max(self.arc.degree, collocation.DEGREES[0])
        # Powers of s cancel by 1.3 bits a degree; the rest is for the formulas' own cancellation.
        working = 400 + bits + 4 * degree
        with precision(working):

            def ball(expr: sympy.Expr | None) -> arb | None:
                return None if expr is None else balls.confirmed([expr], {}, working)[0]

            self._constants = {symbol: ball(value) for symbol, value in self.flow.constants.items()}
            self._ranges = [(ball(low), ball(high)) for low, high in self.flow.ends]
            start, end = (self._straighten(point, working) for point in self.ends)
            lines = [arb_poly([(a + b) / 2, (b - a) / 2]) for a, b in zip(start, end, strict=True)]
            path = _bent(lines, self.arc.bump)
            inner = bits + 40 if slow else working
            before, best = self._measure(path, degree + 4, inner), 0
            for _ in range(1 if slow else 6):
                degree += degree // 4 if slow else degree // 2
                if degree * self.flow.dimension > 2 * collocation.MOST_UNKNOWNS:
                    break
                if slow:
                    arc = collocation.newton(self.flow, self.arc, degree)
                    base, step = lines, arc and arc.bump
                else:
                    base, step = path, self._correction(path, degree)
                if step is None:
                    break
                path = _bent(base, step)
                now = self._measure(path, degree + 4, inner)
                value = now + arb(0, 10 * abs(now - before).upper())
                if value.is_finite() and (best := max(best, value.rel_accuracy_bits())) >= bits:
                    return value
                before = now
        digits = max(int(best * math.log10(2)) - 2, 0)
        raise PrecisionError(f"only {digits} digits of this numeric distance were confirmed; ask for fewer")


def _bent(path: list[arb_poly], bump: Array) -> list[arb_poly]:
    """The path plus a Chebyshev series in floats, made to vanish exactly at both ends."""
    shapes = [arb_poly(fmpz_poly.chebyshev_t(k) - fmpz_poly.chebyshev_t(k % 2)) for k in range(len(bump))]
    return [
        sum((shape * arb(c) for shape, c in zip(shapes, column, strict=True)), part)
        for part, column in zip(path, bump.T.tolist(), strict=True)
    ]
