"""A local maximum of a sum over observations, by damped Newton steps in ball arithmetic."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Sequence

import sympy
from flint import arb, arb_mat
from sympy import Expr, Symbol

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import differentiate
from infogeo_sym.algebra.domain import Domain, Point, describe
from infogeo_sym.algebra.lock import precision
from infogeo_sym.algebra.program import Program
from infogeo_sym.errors import DomainError, StructureError

STEPS = 300
HALVINGS = 200
STARTS = 3  # that are climbed from, before it is concluded that there is no maximum
SURE_DIGITS = 30  # found at the least, so that a closed form can be guessed


def _bits(digits: int) -> int:
    return math.ceil(max(digits + 3, SURE_DIGITS) * math.log2(10))


def _rational(value: arb) -> sympy.Rational:
    mantissa, exponent = map(int, value.mid().man_exp())
    return mantissa * sympy.Integer(2) ** exponent


class Objective:
    """Σ count · value(observation; coordinates), over the `sample` of pairs (observation, count)."""

    def __init__(
        self, value: Expr, coordinates: Sequence[Symbol], sample: Sequence[tuple[Point, int]]
    ) -> None:
        self.value, self.coordinates, self.sample = value, tuple(coordinates), sample
        self.gradient = [differentiate(value, x) for x in coordinates]
        pairs = itertools.product(range(len(coordinates)), repeat=2)
        self.hessian = [differentiate(self.gradient[min(ij)], coordinates[max(ij)]) for ij in pairs]

    @staticmethod
    def totals(
        exprs: Sequence[Expr], sample: Sequence[tuple[Point, int]], fixed: Point, digits: int
    ) -> list[Expr]:
        """Σ count · expr(observation), as rationals with three times the digits."""
        with precision(3 * _bits(digits)):
            sums = _Sums(sample, fixed)(tuple(exprs), {})
            if not all(total.is_finite() for total in sums):
                raise DomainError("a statistic is infinite or not real at one of the observations")
            return [_rational(total) for total in sums]


class _Sums:
    """Evaluates sums over a sample, whose numbers become balls once."""

    def __init__(self, sample: Sequence[tuple[Point, int]], fixed: Point) -> None:
        self.fixed = {symbol: _ball(value) for symbol, value in fixed.items()}
        self.rows = [({symbol: _ball(value) for symbol, value in x.items()}, n) for x, n in sample]

    def __call__(self, exprs: tuple[Expr, ...], point: dict[Symbol, arb]) -> list[arb]:
        program: Program = balls.compiled(exprs)
        known, sums = self.fixed | point, [arb(0)] * len(exprs)
        if not self.rows or not self.rows[0][0]:
            count = sum(n for _, n in self.rows)
            return [count * v for v in program([known[s] for s in program.symbols].copy)] if count else sums
        # What is free of the last sample variable, such as every Γ of the parameters, is computed once.
        *others, last = self.rows[0][0]
        outer = [s for s in program.symbols if s != last]
        program, prepared = _varying(exprs, (*outer, last)), {}
        for row, count in self.rows:
            key = tuple(row[s].mid().man_exp() + row[s].rad().man_exp() for s in others)
            if key not in prepared:
                prepared[key] = program.along([row[s] if s in row else known[s] for s in outer].copy)
            values = prepared[key](row[last].__pos__)
            sums = [total + count * v for total, v in zip(sums, values, strict=True)]
        return sums


@functools.lru_cache(maxsize=64)
def _varying(exprs: tuple[Expr, ...], symbols: tuple[Symbol, ...]) -> Program:
    return Program(exprs, symbols, varying=True)


def _ball(value: Expr) -> arb:
    return arb(value.p) / value.q if value.is_Rational else balls.compiled((value,))(list)[0]


def _direction(gradient: list[arb], hessian: list[arb]) -> tuple[list[arb], bool] | None:
    """Newton's step, and whether the Hessian had to be shifted to make it negative definite."""
    n = len(gradient)
    for damping in (0, *(arb(4) ** k for k in range(-8, 40))):
        rows = [[-hessian[i * n + j] for j in range(n)] for i in range(n)]
        for i in range(n):
            scale = abs(hessian[i * n + i])
            rows[i][i] += damping * (scale.mid() if scale > 0 else 1)
        if all(arb_mat([row[:k] for row in rows[:k]]).det() > 0 for k in range(1, n + 1)):
            step = arb_mat(rows).solve(arb_mat([[g] for g in gradient]), nonstop=True).entries()
            if all(entry.is_finite() for entry in step):
                return step, bool(damping)
    return None


def maximize(
    objective: Objective, domain: Domain, fixed: Point, starts: Iterable[Point], digits: int
) -> Point:
    """A strict local maximum inside the domain, right to `digits`, with the `fixed` symbols added."""
    bits, xs = _bits(digits), objective.coordinates

    def exact(point: Sequence[arb]) -> Point:
        return fixed | dict(zip(xs, map(_rational, point), strict=True))

    def allowed(point: Sequence[arb]) -> bool:
        if any(abs(x) > arb(2) ** 2000 or 0 < abs(x) < arb(2) ** -2000 for x in point):
            return False
        at = exact(point)
        return all(balls.holds(condition, at) for condition in domain.conditions)

    def height(point: Sequence[arb]) -> arb:
        return (
            sums((objective.value,), dict(zip(xs, point, strict=True)))[0] if allowed(point) else arb("nan")
        )

    def climb(point: list[arb]) -> tuple[list[arb], bool]:
        level = height(point)
        for _ in range(STEPS):
            slopes = sums((*objective.gradient, *objective.hessian), dict(zip(xs, point, strict=True)))
            found = _direction(slopes[: len(xs)], slopes[len(xs) :])
            if found is None:
                break
            step, damped = found
            ahead = [x + s for x, s in zip(point, step, strict=True)]
            tiny = [abs(x) + abs(s) < arb(2) ** (-2 * bits) for x, s in zip(point, step, strict=True)]
            settled = [
                z or abs(s) < abs(x) * arb(2) ** -bits for z, x, s in zip(tiny, point, step, strict=True)
            ]
            final = [arb(0) if z else x.mid() for z, x in zip(tiny, ahead, strict=True)]
            if not damped and all(settled) and allowed(final):
                return final, True
            moved = _line_search(height, point, step, level, far=damped)
            if moved is None:
                break
            point, level = moved
        return point, False

    with precision(3 * bits):
        sums, last = _Sums(objective.sample, fixed), None
        points = ([_ball(start[x]).mid() for x in xs] for start in starts)
        for point in itertools.islice((p for p in points if height(p).is_finite()), STARTS):
            last, converged = climb(point)
            if converged:
                return exact(last)
        if last is None:
            raise StructureError(
                "the likelihood is not finite at any starting point tried; pass one as `start`"
            )
        reached = describe({x: value.str(3, radius=False) for x, value in zip(xs, last, strict=True)})
    raise StructureError(
        f"no maximum was found inside the domain: the search ran to {reached}. There is none if the data "
        "lie on the boundary, as when all are equal, and one at a kink is not found; otherwise pass `start`"
    )


def _line_search(
    height: Callable[[Sequence[arb]], arb], point: list[arb], step: list[arb], level: arb, *, far: bool
) -> tuple[list[arb], arb] | None:
    """The first of the step's halves that does not descend; if `far`, its doubles while they climb."""

    def trial(power: int) -> tuple[list[arb], arb]:
        moved = [(x + s * arb(2) ** power).mid() for x, s in zip(point, step, strict=True)]
        return moved, height(moved)

    for power in range(0, -HALVINGS, -1):
        best = trial(power)
        if best[1].is_finite() and not best[1] < level:
            for further in range(1, 12) if far and not power else ():
                if not (longer := trial(further))[1] > best[1]:
                    break
                best = longer
            return None if best[0] == point else best
    return None
