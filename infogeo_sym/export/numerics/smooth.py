"""The part of a product that is worth a table: a function of one variable that is analytic but cancels."""

from __future__ import annotations

import functools
from collections.abc import Iterable

import sympy

from infogeo_sym.algebra.calculus import subexpressions, symbols_of


@functools.lru_cache(maxsize=4096)
def _degree(expr: sympy.Expr) -> int | None:
    """The degree in ψ⁽ⁿ⁾(ax + b) and I_ν(ax + b), with a > 0 and b ≥ 0, of a polynomial in these and x.

    None for anything else. Such a polynomial is analytic for Re x > 0, so it has no narrow features.
    """
    if expr.is_Symbol or not symbols_of(expr):
        return 0
    if expr.is_Add or expr.is_Mul:
        degrees = [d for d in map(_degree, expr.args) if d is not None]
        return None if len(degrees) < len(expr.args) else (max if expr.is_Add else sum)(degrees)
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
        degree = _degree(expr.base)
        return degree and degree * int(expr.exp)
    if isinstance(expr, sympy.polygamma | sympy.besseli) and expr.args[0].is_Rational:
        shift, rest = expr.args[1].as_coeff_Add()
        scale, x = rest.as_coeff_Mul()
        return 1 if x.is_Symbol and scale > 0 and shift >= 0 else None
    return None


def tabulated_factors(expr: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr]:
    """The factors in x alone, if one is a sum that loses more digits than doubles can spare; else none.

    Such a sum multiplies special functions, as a determinant does, or has them at several arguments.
    """
    found, cancels = [], False
    for factor in sympy.Mul.make_args(expr):
        base = factor.base if factor.is_Pow and factor.exp.is_Integer else factor
        if symbols_of(base) == {x} and (degree := _degree(base)) is not None:
            found.append(factor)
            places = {f.args[1] for f in subexpressions(base) if isinstance(f, sympy.polygamma)}
            cancels |= base.is_Add and (degree > 1 or len(places) > 1)
    return found if cancels else []


def denominator(factors: Iterable[sympy.Expr]) -> sympy.Expr:
    """The product of the bases that divide, each once."""
    return sympy.Mul(*(factor.base for factor in factors if factor.is_Pow and factor.exp < 0))
