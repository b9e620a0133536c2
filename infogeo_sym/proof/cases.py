"""Proof by cases: on each side of every kink, and on the kink itself."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import sympy
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra.calculus import replace_symbols, subexpressions
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.zero import proves_zero
from infogeo_sym.errors import DomainError
from infogeo_sym.proof import hazards, regions

CASES = 120
SUMMANDS = 200


def proves_by_cases(lhs: sympy.Expr, rhs: sympy.Expr, domain: Domain) -> bool:
    """Whether lhs = rhs in every case, bar kinks on which a side divides by zero."""
    sides = [hazards.with_exact_steps(_added_up(side)) for side in (lhs, rhs)]
    return _proves(sides, domain, itertools.count(), on_kink=False)


def is_short_sum(node: sympy.Basic) -> bool:
    if not isinstance(node, sympy.Sum):
        return False
    lengths = [high - low + 1 for _, low, high in node.limits]
    return all(n.is_Integer and n > 0 for n in lengths) and sympy.Mul(*lengths) <= SUMMANDS


def _added_up(expr: sympy.Expr) -> sympy.Expr:
    """`expr` with its outermost short sums written out."""

    def terms(node: sympy.Sum) -> sympy.Expr:
        body = node.function
        for k, low, high in node.limits:
            body = sympy.Add(*(replace_symbols(body, {k: low + step}) for step in range(high - low + 1)))
        return body

    return expr.xreplace({node: terms(node) for node in subexpressions(expr) if is_short_sum(node)})


def _undecided_factor(exprs: list[sympy.Expr], field: Field) -> Element | None:
    """An irreducible factor of one of `exprs` that may vanish."""
    for element in filter(None, map(field.convert, exprs)):
        for number in element.factored()[1]:
            sign = field.signs.of_factor(number)
            if sign is None or not sign.strict:
                return field.factor(number)
    return None


def _proves(sides: list[sympy.Expr], domain: Domain, visits: Iterator[int], *, on_kink: bool) -> bool:
    if undefined := [side for side in sides if side.has(sympy.zoo, sympy.nan)]:
        return on_kink and not all(side.has(sympy.Piecewise) for side in undefined)
    if sides[0] == sides[1]:
        return True
    if next(visits) > CASES or next(domain.points(), None) is None:
        return False
    field, nodes = Field(domain), hazards.parts(*sides)
    try:
        factor = _undecided_factor([u for node in nodes for u in hazards.jumps(node)], field)
        if factor is None:
            if proves_zero(field.convert(sides[0]) - field.convert(sides[1])):
                return True
            factor = _undecided_factor([u for node in nodes for u in hazards.kinks(node)], field)
    except DomainError:
        return False  # a side has no real value in this case
    if factor is None or factor.expr.has(AppliedUndef):  # no point can be placed on a side of f(x) = 0
        return False
    for sign in (1, -1):
        if field.signs.of(factor) != -sign:
            half = regions.narrowed(domain, [sympy.Gt(sign * factor.expr, 0, evaluate=False)])
            if not _proves(sides, half, visits, on_kink=on_kink):
                return False
    root = regions.solved(factor)
    if root is None:
        return False
    kink = regions.eliminated(domain, *root)
    return kink is None or _proves(
        [regions.substituted(side, dict([root])) for side in sides], kink, visits, on_kink=True
    )
