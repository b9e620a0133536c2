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
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.ring import Element
from infogeo_sym.errors import DivergenceError, DomainError, PrecisionError, UnsupportedError


@dataclass(frozen=True)
class ZeroTest:
    """`witness` is a point where a non-zero element does not vanish; `digits` agreed if undecided."""

    status: Literal["zero", "nonzero", "undecided"]
    witness: Point | None = None
    digits: int = 0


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


def decide_zero(element: Element, domain: Domain | None = None, *, count: int = 12) -> ZeroTest:
    """Decide whether an element vanishes on its field's domain, or on the narrower `domain`."""
    if not element:
        return ZeroTest("zero")
    field = element.field
    expr = element.top().expr
    if expr.has(AppliedUndef):
        return ZeroTest("zero" if proves_zero(element) else "undecided")
    numeric = expr.has(sympy.Integral, sympy.Sum)
    domain = (domain or field.domain).covering(field.free_symbols(element))
    digits: list[int] = []
    for tried, point in enumerate(trial_points(domain, 3 if numeric else count)):
        try:
            for (value,) in balls.enclosures([expr], point, *((96, 96) if numeric else (128, 512))):
                if value > 0 or value < 0:
                    if balls.sign_at(element.bottom().expr, point):
                        return ZeroTest("nonzero", point)
                    break
        except (DivergenceError, DomainError, PrecisionError, UnsupportedError):
            continue  # this point says nothing either way
        if tried == 0 and proves_zero(element):
            return ZeroTest("zero")
        if value.is_finite() and not value.is_exact() and value.contains(0):
            digits.append(int(float((-value.abs_upper().log() / arb(10).log()).mid())))
    if proves_zero(element):
        return ZeroTest("zero")
    return ZeroTest("undecided", digits=max(0, sorted(digits)[len(digits) // 2]) if digits else 0)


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
    if result.status == "undecided" and not element.expr.has(AppliedUndef):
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
                    f"{what} is not real at {describe(point)}, because of {part}; narrow the ranges, or add `where`"
                )
