"""The verdict on one equation: by normal form, by cases, by a witness, or none."""

from __future__ import annotations

import itertools
from collections.abc import Iterable

import mpmath
import sympy
from flint import arb
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import subexpressions, symbols_of
from infogeo_sym.algebra.domain import Domain, Point
from infogeo_sym.algebra.zero import agreed_digits, excludes_zero, leading_terms, measure, proves_zero
from infogeo_sym.proof import hazards, regions, search
from infogeo_sym.proof.cases import is_short_sum, proves_by_cases
from infogeo_sym.proof.equation import Equation
from infogeo_sym.proof.instances import Instance
from infogeo_sym.proof.verdict import Verdict, Witness

POINTS = 12
POINTS_WITH_INTEGRALS = 3
PROVED = Verdict("proved")


class Trial:
    """Compares the two sides of an equation at points, and keeps the fewest digits that agreed."""

    def __init__(self, equation: Equation, domain: Domain, instance: Instance) -> None:
        self.equation, self.domain, self.instance = equation, domain, instance
        gap = equation.lhs - equation.rhs
        self.sides = [instance(side) for side in equation.sides]
        self.gap = self.sides[0] - self.sides[1] if equation.written else instance(gap.expr)
        self.scales = [instance(term) for term in leading_terms(gap)] if gap and gap.size < 200 else []
        self.symbols = symbols_of(self.sides[0]) | symbols_of(self.sides[1])
        self.nodes = hazards.parts(*self.sides)
        self.numeric = any(isinstance(n, sympy.Integral | sympy.Sum) for n in subexpressions(*self.sides))
        self.digits: int | None = None
        self.nearly_zero = False  # both sides were too close to zero to have digits

    def witness(self, point: Point, *, exactly: bool = False) -> Witness | None:
        """`exactly` puts the point in first, since a ball cannot tell that it lies on a kink."""
        gap, sides = self.gap, self.sides
        if exactly:
            gap, *sides = (regions.substituted(expr, point) for expr in (gap, *sides))
        values = measure(gap, sides, point)
        if values is None:
            return None
        difference, left, right = values
        if left.is_finite() != right.is_finite() and not exactly:
            missing = sides[left.is_finite()]
            if any(fails(node, point) for node in hazards.parts(missing)):
                return self._witness(point, left, right, None)
        if not (left.is_finite() and right.is_finite()):
            return None
        if excludes_zero(difference):
            return self._witness(point, left, right, balls.to_mpf(difference))
        scales = [left, right]
        if not any(map(excludes_zero, scales)) and self.scales and not exactly:
            scales = measure(self.scales[0], self.scales[1:], point) or []
        digits = agreed_digits(difference, scales)
        self.nearly_zero |= digits is None and bool(abs(left) + abs(right) < 1e-15)
        if digits:  # a ball too wide to give one digit shows no disagreement either
            self.digits = min(digits, self.digits or digits)
        return None

    def _witness(self, point: Point, left: arb, right: arb, difference: mpmath.mpf | None) -> Witness:
        instance = self.instance.shown(*self.equation.sides)
        return Witness(point, self.equation.component, _number(left), _number(right), difference, instance)

    def among(self, points: Iterable[Point]) -> Witness | None:
        return next(filter(None, map(self.witness, points)), None)

    def simple_points(self, start: int, stop: int) -> Witness | None:
        count = 1 if not self.symbols else POINTS_WITH_INTEGRALS if self.numeric else POINTS
        return self.among(itertools.islice(self.domain.points(), start, min(stop, count)))

    def special_points(self) -> Witness | None:
        points = search.special_points(self.domain, self.symbols)
        return self.among(itertools.islice(points, POINTS_WITH_INTEGRALS if self.numeric else None))

    def kinks(self) -> Witness | None:
        exprs = [u for node in self.nodes for u in hazards.branch_points(node)]
        points = itertools.islice(search.around_zeros(exprs, self.domain), POINTS if self.numeric else None)
        return next(filter(None, (self.witness(point, exactly=on) for point, on in points)), None)

    def far_points(self) -> Witness | None:
        """Not for integrals: far out, quadrature is least sure and slowest."""
        digits = self.digits  # cancellation out there is no measure of agreement
        found = None if self.numeric else self.among(search.far_points(self.domain, self.sides))
        self.digits = digits
        return found


def _number(ball: arb) -> mpmath.mpf:
    if not ball.is_finite():
        return mpmath.nan
    return balls.to_mpf(ball) if excludes_zero(ball) else mpmath.mpf(0)


def _sign(expr: sympy.Expr, point: Point) -> int | None:
    (value,) = measure(expr, (), point) or [None]
    if value is None or not value.is_finite():
        return None
    return 1 if value > 0 else -1 if value < 0 else 0


def fails(node: sympy.Basic, point: Point) -> bool:
    """Whether a node has no real value at a point, nor near it."""
    if any(_sign(need, point) == -1 for need in hazards.needs(node)):
        return True
    step = sympy.Rational(1, 10**30)
    near = {s: v if s.is_integer else v + step / (k + 2) for k, (s, v) in enumerate(point.items())}
    if isinstance(node, sympy.Piecewise) and not node.has(AppliedUndef):
        return not any(balls.holds(when, at) for _, when in node.args for at in (point, near))
    if node.is_Pow and _sign(node.exp, point) != -1:
        return False
    return any(_sign(u, point) == 0 and _sign(u, near) == 0 for u in hazards.divisors(node))


def judge(equation: Equation, domain: Domain, instance: Instance) -> Verdict:
    """Whether the two sides are equal wherever both are real, and neither is real without the other."""
    gap = equation.lhs - equation.rhs
    if not gap and equation.written is None:
        return PROVED
    trial = Trial(equation, domain, instance)
    if gap and (witness := trial.simple_points(0, 1)):
        return _refuted(trial, witness)
    zero = proves_zero(gap)
    if zero and equation.written is None:
        return PROVED
    nodes = subexpressions(*equation.sides)
    added_up = any(g.source is not None for g in gap.field.members(gap.support))  # shown term by term
    if not zero and (added_up or any(hazards.kinks(node) or is_short_sum(node) for node in nodes)):
        zero = proves_by_cases(*equation.sides, domain)
    if zero:
        witness = None if trial.numeric else trial.simple_points(0, 2) or trial.special_points()
        return _refuted(trial, witness) if witness else PROVED
    witness = trial.simple_points(1, POINTS) or trial.kinks() or trial.special_points()
    if witness := witness or trial.far_points():
        return _refuted(trial, witness)
    reason = "no known relation makes them equal" if trial.digits else "no proof was found, and no witness"
    if trial.nearly_zero and not trial.digits:
        reason = "both sides are below 1e-15 in size, but no proof was found that they are zero"
    if trial.digits and any(map(hazards.jumps, nodes)):
        reason = "no proof was found that holds on every kink too"
    return Verdict("undecided", digits=trial.digits or 0, reason=reason)


def _refuted(trial: Trial, witness: Witness) -> Verdict:
    if witness.difference is None:  # two values that differ say more than one that is missing
        points = itertools.islice(trial.domain.points(), 0 if trial.numeric else POINTS)
        real = (w for w in map(trial.witness, points) if w and w.difference is not None)
        witness = next(real, witness)
    return Verdict("refuted", witness=_rounded(trial, witness) or witness)


def _rounded(trial: Trial, witness: Witness) -> Witness | None:
    """A witness nearby with short fractions. A range that ends at π gives points such as 1775/791."""
    point = {
        symbol: value.limit_denominator(10) if value.is_Rational and value.q > 100 else value
        for symbol, value in witness.point.items()
    }
    if point == witness.point or trial.numeric or not search.contains(trial.domain, point):
        return None
    found = trial.witness(point)
    return found if found and found.difference is not None else None
