"""The zero test: a proof by normal form, a refutation by a ball that excludes zero, or neither."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import sympy
from flint import arb
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import subexpressions
from infogeo_sym.algebra.domain import Domain, Point, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.functions import OrderDerivative
from infogeo_sym.algebra.lock import precision
from infogeo_sym.algebra.polynomials import monomials
from infogeo_sym.errors import DivergenceError, DomainError, PrecisionError, UnsupportedError

QUADRATURE_MARGIN = 1000  # a difference of integrals counts only at this many times its estimated error
MOST_DIGITS = 100


@dataclass(frozen=True)
class ZeroTest:
    """`witness` is a point where a non-zero element does not vanish; `digits` agreed if undecided."""

    status: Literal["zero", "nonzero", "undecided"]
    witness: Point | None = None
    digits: int = 0


def _holds(expr: sympy.Basic, *kinds: type) -> bool:
    """`expr.has(*kinds)`, but a shared subexpression is visited once."""
    return any(isinstance(node, kinds) for node in subexpressions(expr))


def proves_zero(element: Element) -> bool:
    """Whether the normal form is zero, if need be with the relations that only a thorough field applies."""
    if not element:
        return True
    field = element.field
    kinds = {generator.kind for generator in field.members(element.support)}
    if field.thorough or kinds <= {"symbol", "constant", "integral", "abstract"}:
        return False
    return not field.substitution({}, Field(field.domain, thorough=True))(element.top())


def trial_points(domain: Domain, count: int) -> Iterator[Point]:
    """Simple points of the domain, then half as many near its edges."""
    if not domain.symbols:
        return iter([{}])
    return itertools.chain(
        itertools.islice(domain.points(), count), itertools.islice(domain.points(far=True), count // 2)
    )


def measure(gap: sympy.Expr, others: Sequence[sympy.Expr], point: Point) -> list[arb] | None:
    """Balls around a difference and some other values, or None if the point says nothing either way.

    The first ball excludes zero only if that is sure. The radius of a numeric integral is an estimate,
    so its ball is widened, and it must be met again at a higher precision.
    """
    exprs = (gap, *others)
    try:
        numeric = balls.compiled((gap,)).has_integrals
        if not numeric and balls.compiled(exprs).has_integrals:
            (sure,) = measure(gap, (), point) or [arb("nan")]
            return [sure, *next(balls.enclosures(others, point, 80, 80))]
        earlier = None
        ceiling = 192 if _holds(gap, OrderDerivative) else 512  # differences, at four times the bits
        for values in balls.enclosures(exprs, point, *((96, 144) if numeric else (128, ceiling))):
            if numeric:
                with precision(200):
                    values[0] += arb(0, values[0].rad() * QUADRATURE_MARGIN)
                if not excludes_zero(values[0]):
                    break
                if earlier is not None and not earlier.overlaps(values[0]):
                    return None
                earlier = values[0]
            elif values[0].is_zero() or all(v.rel_accuracy_bits() > 60 for v in values):
                break
    except (DivergenceError, DomainError, PrecisionError, UnsupportedError):
        return None
    return values


def excludes_zero(value: arb) -> bool:
    return bool(value > 0 or value < 0)


def agreed_digits(gap: arb, scales: Sequence[arb]) -> int | None:
    """The significant digits to which a difference vanishes beside the largest of `scales`."""
    sizes = [scale.abs_lower() for scale in scales if excludes_zero(scale)]
    if gap.is_zero() or not gap.is_finite() or not sizes:
        return MOST_DIGITS if gap.is_zero() else None
    lost = (gap.abs_upper() / max(sizes)).log() / arb(10).log()
    return int(min(max(-float(lost.mid()), 0), MOST_DIGITS))


def leading_terms(element: Element) -> list[sympy.Expr]:
    """A few terms of an element, whose size is the scale on which it is small."""
    field, below = element.field, element.bottom()
    return [(field.monomial(*term) / below).expr for term in monomials(element.numerator)[:4]]


def decide_zero(element: Element, domain: Domain | None = None, *, count: int = 12) -> ZeroTest:
    """Decide whether an element vanishes on its field's domain, or on the narrower `domain`."""
    if not element:
        return ZeroTest("zero")
    field = element.field
    expr = element.top().expr
    if _holds(expr, AppliedUndef):
        return ZeroTest("zero" if proves_zero(element) else "undecided")
    numeric = _holds(expr, sympy.Integral, sympy.Sum)
    domain = (domain or field.domain).covering(field.free_symbols(element))
    digits: list[int | None] = []
    # Far out, quadrature is least sure and slowest.
    for tried, point in enumerate(itertools.islice(trial_points(domain, count), 3 if numeric else None)):
        values = measure(expr, leading_terms(element.top()) if tried else (), point)
        if values and excludes_zero(values[0]):
            below = measure(element.bottom().expr, (), point)
            if below and excludes_zero(below[0]):
                return ZeroTest("nonzero", point)
        if tried == 0 and proves_zero(element):
            return ZeroTest("zero")
        digits.append(agreed_digits(values[0], values[1:]) if values else None)
    if not digits and proves_zero(element):
        return ZeroTest("zero")
    return ZeroTest("undecided", digits=min((d for d in digits if d is not None), default=0))


def is_nonzero(element: Element) -> bool:
    """Whether an element is safe to divide by. Undefined functions are taken to be in general position."""
    if not element:
        return False
    field = element.field
    generators = field.members(element.top().support)
    monomial = len(element.numerator) == 1 and all(g.kind not in ("integral", "opaque") for g in generators)
    if monomial or all(generator.kind in ("symbol", "abstract") for generator in generators):
        return True
    result = decide_zero(element, count=4)
    if result.status == "undecided" and not _holds(element.expr, AppliedUndef):
        return False
    return result.status != "zero"


def require_real(exprs: Sequence[sympy.Expr], field: Field, what: str) -> None:
    """Refuse formulas that are seen to have no real value on part of the domain."""

    def may_fail(part: sympy.Basic) -> bool:
        partial = (part.is_Pow and not part.exp.is_Integer) or isinstance(part, sympy.log | sympy.loggamma)
        inverse = isinstance(part, sympy.asin | sympy.acos | sympy.acosh | sympy.atanh)
        return inverse or (partial and not field.signs.is_nonnegative(field.convert(part.args[0])))

    risky = [
        e
        for e in exprs
        if not e.has(AppliedUndef, sympy.Integral, sympy.Sum) and any(map(may_fail, subexpressions(e)))
    ]
    for point in trial_points(field.domain, 16) if risky else ():
        for part in filter(may_fail, subexpressions(*risky)):
            inside = balls.sign_at(part.args[0], point)
            if (
                inside
                and balls.sign_at(part, point) is None
                and any(balls.sign_at(e, point) is None for e in risky)
            ):
                raise DomainError(
                    f"{what} is not real at {describe(point)}, because of {part}; "
                    "narrow the ranges, or add `where`"
                )
