"""Definite functions in place of undefined ones, so that a general claim can be refuted by an instance."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra.calculus import differentiate, replace_symbols, subexpressions


def generic(variables: tuple[sympy.Symbol, ...], seed: int) -> sympy.Expr:
    """A positive, strictly convex function with no symmetry and no derivative that vanishes."""
    n = len(variables)
    ridge = sum(sympy.Rational(k + 1, seed + 2) * x for k, x in enumerate(variables))
    skew = sum(sympy.Rational((-1) ** k * (seed + 1), k + 3) * x for k, x in enumerate(variables))
    bowl = sum((k + seed + 1) * x**2 for k, x in enumerate(variables))
    return sympy.exp(ridge) + (sympy.exp(skew) if n > 1 else 0) + bowl


def origin(call: AppliedUndef) -> Any:
    """The undefined function of a call, which may stand for one of its derivatives."""
    return getattr(call.func, "origin", call.func)


class Instance:
    """Puts `given` functions for undefined ones. Any other gets a generic one, if its assumptions allow."""

    def __init__(self, given: Mapping[Any, sympy.Lambda] | None = None) -> None:
        self._given = dict(given or {})
        self._used: dict[Any, sympy.Lambda] = {}
        self._done: dict[sympy.Basic, sympy.Basic] = {}

    def shown(self, *exprs: sympy.Expr) -> tuple[tuple[sympy.Expr, sympy.Expr], ...]:
        """(f(x), formula) for the undefined functions in `exprs`."""
        present = {origin(node) for node in subexpressions(*exprs) if isinstance(node, AppliedUndef)}
        used = sorted(present & self._used.keys(), key=str)
        return tuple((f(*self._used[f].variables), self._used[f].expr) for f in used)

    def __call__(self, expr: sympy.Basic) -> Any:
        if expr not in self._done:
            self._done[expr] = self._definite(expr)
        return self._done[expr]

    def _definite(self, expr: sympy.Basic) -> sympy.Basic:
        if isinstance(expr, sympy.Derivative):
            value = self(expr.expr)
            for symbol in expr.variables:
                value = differentiate(value, symbol)
            return value
        if isinstance(expr, sympy.Subs):
            return replace_symbols(self(expr.expr), dict(zip(expr.variables, self(expr.point), strict=True)))
        args = tuple(map(self, expr.args))
        if isinstance(expr, AppliedUndef) and (function := self._function(origin(expr)(*args))) is not None:
            value = function.expr
            for variable, order in zip(function.variables, getattr(expr.func, "orders", ()), strict=False):
                for _ in range(order):
                    value = differentiate(value, variable)
            return replace_symbols(value, dict(zip(function.variables, args, strict=True)))
        return expr if args == expr.args else expr.func(*args)

    def _function(self, call: AppliedUndef) -> sympy.Lambda | None:
        if call.func not in self._used:
            if call.func in self._given:
                self._used[call.func] = self._given[call.func]
            elif not (call.is_positive is False or call.is_rational or call.is_algebraic):
                variables = sympy.symbols(f"u1:{len(call.args) + 1}", real=True)
                self._used[call.func] = sympy.Lambda(variables, generic(variables, len(self._used)))
        function = self._used.get(call.func)
        return function if function is not None and len(function.variables) == len(call.args) else None
