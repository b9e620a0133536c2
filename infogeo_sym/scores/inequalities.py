"""Whether a function of one variable is nonnegative for all values of its parameters."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from fractions import Fraction

import sympy
from sympy import Expr, Rational, Symbol
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import symbols_of
from infogeo_sym.algebra.domain import Domain, Point, Range
from infogeo_sym.algebra.field import Field
from infogeo_sym.proof.search import around_zeros, simplest

_NEAR = [Fraction(1, 10**k) for k in (2, 3, 5, 8, 14)]
_GRID = sorted(
    {
        *(Fraction(k, 8) for k in range(1, 41)),
        *(Fraction(m) * Fraction(10) ** k for m in (1, 2, 3, 5, 7) for k in range(-3, 4)),
        *(x for e in _NEAR for x in (e, 1 / e, 1 - e, 1 + e)),
    }
)


def proves_nonnegative(expr: Expr, z: Symbol, domain: Domain) -> bool:
    """For z > 0, by the sign prover."""
    field = Field(domain.extended({z: Range(sympy.S.Zero)}))
    return field.signs.is_nonnegative(field.convert(expr))


def negative_point(expr: Expr, z: Symbol, domain: Domain) -> Point | None:
    """A point with z > 0 at which a ball shows the expression to be negative, or it has no real value."""
    if expr.has(AppliedUndef) or proves_nonnegative(expr, z, domain):
        return None
    moving = not symbols_of(expr) <= {z}
    bases = [*itertools.islice(domain.points(), 4 if moving else 1)]
    bases += itertools.islice(domain.points(far=True), 4 if moving else 0)
    scanned = (base | {z: Rational(x)} for base in bases for x in _candidates(expr, z, base))
    between = (point for point, _ in around_zeros([expr], domain.extended({z: Range(sympy.S.Zero)})))
    for point in itertools.chain(scanned, between):
        sign = balls.sign_at(expr, point, 256)
        beside = point | {z: point[z] + Rational(1, 10**20)}  # an isolated 0/0 is no fault
        if sign == -1 or (
            sign is None and balls.sign_at(expr, beside, 256) is None and max(point.values()) < 100
        ):
            return point
    return None


def _candidates(expr: Expr, z: Symbol, base: Point) -> Iterator[Fraction]:
    """The points of a grid at which the function seems negative, and the bottom of each dip between them."""

    def height(x: Fraction) -> Fraction | None:
        return balls.approximate(expr, base | {z: Rational(x)})

    heights = {x: height(x) for x in _GRID}
    suspects = (x for x, y in heights.items() if y is None or y < 0)
    yield from sorted(suspects, key=lambda x: x.numerator + x.denominator)
    known = [(x, y) for x, y in heights.items() if y is not None]
    triples = zip(known, known[1:], known[2:], strict=False)
    dips = [(a[0], c[0]) for a, b, c in triples if a[1] > b[1] <= c[1] and b[1] > 0]
    for low, high in dips[:8]:
        for _ in range(50):
            third = (high - low) / 3
            left, right = (simplest(x - third / 4, x + third / 4) for x in (low + third, high - third))
            low, high = (low, right) if (height(left) or 0) < (height(right) or 0) else (left, high)
        yield simplest(low, high)
