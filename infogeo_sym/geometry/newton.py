"""Roots of a system in balls: a damped Newton search, then Krawczyk's test that a ball holds exactly one."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from flint import arb, arb_mat, ctx, fmpq, fmpq_poly

from infogeo_sym.algebra.lock import precision
from infogeo_sym.algebra.program import Program

Vector = list[arb]
ITERATIONS = 120  # a search that succeeds has taken under 60, even for parameters of 10^±100
SEARCH_BITS = 192
FARTHEST = arb(2) ** 4000


@dataclass(frozen=True)
class Programs:
    """Each takes the unknowns and then the arguments.

    `linear` gives the equations and then their Jacobian by rows; `gaps` are positive inside the domain.
    A Newton step lowers the `merit`; if the equations are its gradient, `metric` stands in for a
    Jacobian that is not positive definite. `ends` are the numeric ends of each unknown's range.
    """

    linear: Program
    gaps: Program
    merit: Program | None
    metric: Program | None
    ends: Sequence[tuple[sympy.Rational | None, sympy.Rational | None]]


def ball(value: sympy.Rational) -> arb:
    return arb(fmpq(value.p, value.q))


def rational(value: arb) -> sympy.Rational:
    """The midpoint, exactly."""
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa) * sympy.Integer(2) ** int(exponent)


def real_roots(coefficients: Sequence[sympy.Rational]) -> list[sympy.Rational]:
    """The real zeros of a polynomial, lowest coefficient first, each to about 30 digits."""
    with precision(128):
        roots = fmpq_poly([fmpq(c.p, c.q) for c in coefficients]).complex_roots()
        return [rational(root.real) for root, _ in roots if root.imag.is_zero()]


def _size(vector: Sequence[arb]) -> arb:
    return max(entry.abs_upper() for entry in vector)


def least_pivot(entries: Sequence[arb], n: int) -> int:
    """For a symmetric matrix: 1 if surely positive definite, −1 if surely negative in a direction, else 0."""
    rows = [list(entries[i * n : (i + 1) * n]) for i in range(n)]
    for k, top in enumerate(rows):
        pairs = itertools.combinations(range(k, n), 2) if not top[k] > 0 else ()
        if any(rows[i][i] < 0 for i in range(k, n)) or any(
            rows[i][i] * rows[j][j] < rows[i][j] * rows[i][j] for i, j in pairs
        ):
            return -1
        if not top[k] > 0:
            return 0
        for row in rows[k + 1 :]:
            weight = row[k] / top[k]
            row[k:] = [a - weight * b for a, b in zip(row[k:], top[k:], strict=True)]
    return 1


class Newton:
    """One system at one value of its arguments."""

    def __init__(self, programs: Programs, arguments: Sequence[arb]) -> None:
        self.programs, self.arguments, self.n = programs, list(arguments), len(programs.ends)
        self._centre = [argument.mid() for argument in arguments]

    def _run(self, program: Program, x: Vector, *, sure: bool = False) -> Vector:
        return program(lambda: [*x, *(self.arguments if sure else self._centre)])

    def inside(self, x: Vector) -> bool:
        return all(gap > 0 for gap in self._run(self.programs.gaps, x, sure=True))

    def merit(self, x: Vector) -> arb:
        assert self.programs.merit is not None
        return self._run(self.programs.merit, x)[0]

    def _inverse(self, entries: Vector) -> arb_mat | None:
        if not all(entry.is_finite() for entry in entries):
            return None
        matrix = arb_mat(self.n, self.n, [entry.mid() for entry in entries])
        unit = arb_mat(self.n, self.n, [int(i == j) for i in range(self.n) for j in range(self.n)])
        inverse = matrix.solve(unit, nonstop=True, algorithm="approx").mid()
        return inverse if all(entry.is_finite() for entry in inverse.entries()) else None

    def _times(self, matrix: arb_mat, vector: Vector) -> Vector:
        return (matrix * arb_mat(self.n, 1, vector)).entries()

    def search(self, start: Vector) -> tuple[Vector, bool]:
        """Where the descent from a point ends, and whether a root is proved to be there."""
        x, last, slow = start, None, self.programs.linear.has_integrals
        with precision(64 if slow else max(SEARCH_BITS, min(ctx.prec, 512))):
            for _ in range(ITERATIONS // 3 if slow else ITERATIONS):
                values = self._run(self.programs.linear, x)
                residual, jacobian = values[: self.n], values[self.n :]
                curved = self.programs.metric is not None and least_pivot(jacobian, self.n) < 1
                if curved and self.programs.metric is not None:
                    jacobian = self._run(self.programs.metric, x)
                inverse = self._inverse(jacobian)
                if inverse is None or not all(entry.is_finite() for entry in residual):
                    break
                step = [-entry.mid() for entry in self._times(inverse, residual)]
                near = last is not None and _size(step) * 16 <= last
                following = self._advance(x, step, inverse)
                if (near or following is None) and not curved and (root := self.enclose(following or x)):
                    return [entry.mid() for entry in root], True
                if following is None:
                    break
                x, last = following, _size(step)
                if any(abs(entry) > FARTHEST or 0 < abs(entry) * FARTHEST < 1 for entry in x):
                    break
        return x, False

    def _along(self, x: Vector, step: Vector, length: arb) -> Vector:
        """A curve with the step as its tangent that never leaves the ranges, but nears their ends quickly."""
        moved = []
        for value, slope, (low, high) in zip(x, step, self.programs.ends, strict=True):
            change = slope * length
            if low is not None and high is not None:
                above, below = value - ball(low), ball(high) - value
                grown = above * (change / above + change / below).exp()
                moved.append(ball(low) + (above + below) * grown / (grown + below))
            elif low is not None or high is not None:
                end = ball(high if low is None else low)
                moved.append(end + (value - end) * (change / (value - end)).exp())
            else:
                moved.append(value + change)
        return [entry.mid() for entry in moved]

    def _advance(self, x: Vector, step: Vector, inverse: arb_mat) -> Vector | None:
        """A better point along the step: halve it until it helps, or double it while that helps more."""

        def cost(point: Vector) -> arb:
            if not all(entry.is_finite() and abs(entry) < FARTHEST**2 for entry in point) or not self.inside(
                point
            ):
                return arb("nan")
            if self.programs.merit is not None:
                return self.merit(point)
            residual = self._run(self.programs.linear, point)[: self.n]
            return sum((entry * entry for entry in self._times(inverse, residual)), arb(0))

        rooms = [
            min([abs(value - ball(end)).mid() for end in ends if end is not None] or [abs(value) + 1])
            for value, ends in zip(x, self.programs.ends, strict=True)
        ]
        reach = _size([slope / room for slope, room in zip(step, rooms, strict=True)])
        length, here = (1 / reach).mid() if reach > 1 else arb(1), cost(x)
        for halvings in range(12 if self.programs.linear.has_integrals else 40):
            best = self._along(x, step, length)
            if (value := cost(best)) < here:
                for _ in range(0 if halvings else 3):
                    length *= 2
                    farther = self._along(x, step, length)
                    if not (lower := cost(farther)) < value:
                        break
                    best, value = farther, lower
                return best
            length /= 2
        return None

    def enclose(self, x: Vector) -> Vector | None:
        """Balls around the root near x, as tight as the precision allows; None if none is proved."""
        last = None
        for _ in range(40):
            values = self._run(self.programs.linear, x, sure=True)
            inverse = self._inverse(values[self.n :])
            if inverse is None:
                return None
            step = self._times(inverse, values[: self.n])
            size = _size([entry.mid() for entry in step])
            if all(entry.contains(0) for entry in step) or (last is not None and not size * 2 < last):
                break
            following = [(a - b).mid() for a, b in zip(x, step, strict=True)]
            if not self.inside(following):
                return None
            x, last = following, size
            if size < arb(2) ** (-2 * ctx.prec) * min(abs(entry) or 1 for entry in self._centre):
                last = arb(0)  # a root at zero is approached for ever
        else:
            return None
        return self._krawczyk(x, step, inverse)

    def _krawczyk(self, x: Vector, step: Vector, inverse: arb_mat) -> Vector | None:
        """If x − Yf(x) + (1 − YJ(X))(X − x) lies within X, then X holds exactly one root."""
        errors = step
        for _ in range(4):
            floors = [abs(entry) * arb(2) ** -ctx.prec + arb(2) ** (-4 * ctx.prec) for entry in x]
            spread = [arb(0, 4 * e.abs_upper() + floor) for e, floor in zip(errors, floors, strict=True)]
            box = [a + b for a, b in zip(x, spread, strict=True)]
            if not self.inside(box):
                return None
            if self.programs.linear.has_integrals:  # whose error is an estimate in any case
                small = all(s.rad() < (abs(a) + 1) * 2.0**-20 for a, s in zip(x, spread, strict=True))
                return box if small else None
            jacobian = arb_mat(self.n, self.n, self._run(self.programs.linear, box, sure=True)[self.n :])
            slack = inverse * jacobian
            for i in range(self.n):
                slack[i, i] -= 1
            errors = [-a - b for a, b in zip(step, self._times(slack, spread), strict=True)]
            if all(e.is_finite() and e.abs_upper() < s.rad() for e, s in zip(errors, spread, strict=True)):
                return [a + b for a, b in zip(x, errors, strict=True)]
        return None
