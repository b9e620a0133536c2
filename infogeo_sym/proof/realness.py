"""Whether the formulas of a claim are real on the whole domain, which a normal form takes for granted."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import sympy
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra.calculus import subexpressions, symbols_of
from infogeo_sym.algebra.domain import Domain, Point, describe
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.zero import measure, proves_zero
from infogeo_sym.proof import hazards, search
from infogeo_sym.proof.judge import POINTS, fails
from infogeo_sym.proof.verdict import Verdict


def realness(exprs: Sequence[sympy.Expr], field: Field, domain: Domain) -> tuple[Verdict, Point | None]:
    """Proved if `exprs` are real on the domain, bar a set with no interior; else a point where one is not.

    The sign of an undefined function or an integral, and one that is transcendental and is neither
    proved nor seen to fail, becomes a proviso in the scope.
    """
    provisos = []
    for expr in dict.fromkeys(exprs):
        for node in hazards.parts(expr):
            doubts = [u for u in hazards.needs(node) if not field.signs.is_nonnegative(field.convert(u))]
            flats = [u for u in hazards.divisors(node) if not field.signs.is_positive(field.convert(u) ** 2)]
            if not node.has(AppliedUndef, sympy.Integral, sympy.Sum) and (doubts or flats):
                if (point := _failure(expr, node, domain)) is not None:
                    reason = f"{node} has no real value at {describe(point)}; exclude that with `assuming`"
                    return Verdict("undecided", reason=reason), point
                # Every zero of a polynomial in one symbol was found, but not those of one in several.
                rational = [u for u in doubts if u.is_rational_function() and not expr.has(sympy.Piecewise)]
                if unsure := [u for u in rational if len(symbols_of(u)) > 1]:
                    reason = f"the sides are equal where {unsure[0]} >= 0; state that with `assuming`"
                    return Verdict("undecided", reason=reason), None
                doubts = [u for u in doubts if u not in rational]
            provisos += [f"{u} >= 0" for u in doubts if not expr.has(sympy.Piecewise)]
    scope = f"wherever {' and '.join(dict.fromkeys(provisos))}" if provisos else ""
    return Verdict("proved", scope=scope), None


def divides_by_zero(part: sympy.Expr, field: Field) -> bool:
    """Whether a part of a claim, which SymPy may have cancelled, divides by zero on the whole domain."""
    return part.has(sympy.zoo, sympy.nan) or (
        hazards.is_reciprocal(part) and proves_zero(field.convert(part.base))
    )


def _failure(expr: sympy.Expr, node: sympy.Expr, domain: Domain) -> Point | None:
    edges = [u for part in subexpressions(expr) for u in hazards.kinks(part)]
    edges += [node.exp] if node.is_Pow else []
    edges += [u for part in subexpressions(node) for u in hazards.needs(part)]
    points = itertools.chain(
        itertools.islice(domain.points(), POINTS),
        (point for point, on in search.around_zeros(edges, domain) if not on),
        search.far_points(domain, [expr]),
    )
    for point in filter(lambda at: fails(node, at), points):
        values = measure(expr, (), point) if expr.has(sympy.Piecewise) else None
        if values is None or not values[0].is_finite():  # a branch that is not taken may be anything
            return point
    return None
