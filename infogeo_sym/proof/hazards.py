"""What a normal form overlooks in a formula: its kinks, its jumps, and where it has no real value."""

from __future__ import annotations

import itertools

import sympy

from infogeo_sym.algebra.calculus import subexpressions, symbols_of
from infogeo_sym.errors import DomainError

_ON_A_HALF_LINE = (sympy.besselk, sympy.bessely, sympy.uppergamma, sympy.lowergamma, sympy.expint)
_IRREGULAR_AT_INTEGERS = (sympy.binomial, sympy.RisingFactorial, sympy.FallingFactorial, sympy.beta)


def parts(*exprs: sympy.Basic) -> list[sympy.Basic]:
    """The subexpressions that are free of any variable of integration, innermost first."""
    found = subexpressions(*exprs)
    bound = {v for node in found if isinstance(node, sympy.Integral | sympy.Sum) for v in node.variables}
    if not bound or not (bound := bound.difference(*map(symbols_of, exprs))):
        return found[::-1]
    holds_bound: dict[sympy.Basic, bool] = {}

    def is_inner(node: sympy.Basic) -> bool:  # `has` would walk a shared subtree once for each use
        if node not in holds_bound:
            holds_bound[node] = node in bound or any(map(is_inner, node.args))
        return holds_bound[node]

    return [node for node in reversed(found) if not is_inner(node)]


def jumps(node: sympy.Basic) -> list[sympy.Expr]:
    """The expressions at whose zeros this one node may jump."""
    if node.is_Relational or isinstance(node, sympy.KroneckerDelta):
        return [] if any(side.is_infinite for side in node.args) else [node.args[0] - node.args[1]]
    if node.is_Pow and node.base == 0:
        return [node.exp]
    return [node.args[0]] if isinstance(node, sympy.sign | sympy.Heaviside) else []


def with_exact_steps(expr: sympy.Expr) -> sympy.Expr:
    """`expr` with each step as a Piecewise. A field keeps that whole, but takes sign(x) for |x|/x."""

    def pieces(node: sympy.Expr) -> sympy.Expr:
        if isinstance(node, sympy.KroneckerDelta):
            return sympy.Piecewise((1, sympy.Eq(*node.args[:2])), (0, True))
        if node.is_Pow:
            return sympy.Piecewise((1, sympy.Eq(node.exp, 0)), (0, node.exp > 0))
        u = node.args[0]
        below, on = (-1, 0) if isinstance(node, sympy.sign) else (0, node.args[1])
        try:
            return sympy.Piecewise((1, u > 0), (below, u < 0), (on, True))
        except TypeError:  # SymPy refuses to compare a branch that is not real
            raise DomainError(f"{u} has no sign, since it is not real throughout") from None

    steps = [
        node
        for node in parts(expr)
        if isinstance(node, sympy.sign | sympy.Heaviside | sympy.KroneckerDelta)
        or (node.is_Pow and node.base == 0)
    ]
    return expr.xreplace(
        {node: pieces(node.func(*map(with_exact_steps, node.args), evaluate=False)) for node in steps}
    )


def kinks(node: sympy.Basic) -> list[sympy.Expr]:
    """The expressions at whose zeros this one node may jump or bend."""
    if isinstance(node, sympy.Max | sympy.Min):
        return [a - b for a, b in itertools.combinations(node.args, 2)]
    return [node.args[0]] if isinstance(node, sympy.Abs) else jumps(node)


def needs(node: sympy.Basic) -> list[sympy.Expr]:
    """The expressions that must not be negative if this one node is to be real."""
    if node.is_Pow:
        return [] if node.exp.is_integer or node.base.is_nonnegative else [node.base]
    if isinstance(node, sympy.log | sympy.loggamma):
        return [] if node.args[0].is_nonnegative else [node.args[0]]
    if isinstance(node, sympy.asin | sympy.acos | sympy.atanh | sympy.erfinv):
        return [1 - node.args[0], 1 + node.args[0]]
    if isinstance(node, sympy.acosh):
        return [node.args[0] - 1]
    if isinstance(node, sympy.polylog):
        return [] if node.args[0].is_integer and node.args[0].is_nonpositive else [1 - node.args[1]]
    if isinstance(node, _ON_A_HALF_LINE) or (
        isinstance(node, sympy.besseli | sympy.besselj) and not node.args[0].is_integer
    ):
        return [node.args[1]]
    return []


def divisors(node: sympy.Basic) -> list[sympy.Expr]:
    """What this node divides by or takes the logarithm of, if kinks could make it vanish on an open set."""
    singular = isinstance(node, sympy.log) or (node.is_Pow and not node.exp.is_nonnegative)
    inner = subexpressions(node.args[0]) if singular else []
    return [node.args[0]] if any(kinks(part) or needs(part) for part in inner) else []


def is_reciprocal(node: sympy.Basic) -> bool:
    """Whether this node divides by its base, which may be zero in disguise or by an assumption."""
    return bool(node.is_Pow and node.exp.is_negative)


def branch_points(node: sympy.Basic) -> list[sympy.Expr]:
    """The expressions across whose zeros an identity in this node may stop holding."""
    if isinstance(node, sympy.atan | sympy.acot | sympy.atan2):
        return [side for arg in node.args for side in arg.as_numer_denom()]
    return kinks(node) + needs(node)


def is_delicate(*exprs: sympy.Basic) -> bool:
    """Whether the normal form of any of these may hide something."""
    return any(
        kinks(node)
        or needs(node)
        or isinstance(node, _IRREGULAR_AT_INTEGERS)
        or (node.is_Pow and not node.exp.is_number and not node.base.is_positive)
        for node in subexpressions(*exprs)
    )
