"""Formulas as readable Python for `runtime.precise`, with each repeated part named once."""

from __future__ import annotations

import collections
from collections.abc import Mapping, Sequence

import sympy

from infogeo_sym.algebra import ball_functions
from infogeo_sym.algebra.calculus import subexpressions, symbols_of
from infogeo_sym.algebra.functions import OrderDerivative
from infogeo_sym.algebra.program import bumps, landmarks
from infogeo_sym.errors import UnsupportedError

LONGEST_SUM = 50  # terms; Python's compiler recurses once for each

_CONSTANTS = {
    sympy.pi: "pi",
    sympy.E: "e",
    sympy.EulerGamma: "euler",
    sympy.Catalan: "catalan",
    sympy.GoldenRatio: "phi",
    sympy.oo: "inf",
    -sympy.oo: "ninf",
    sympy.zoo: "nan",
    sympy.nan: "nan",
    sympy.I: "nan",
}
_RENAMED = {
    sympy.Abs: "fabs",
    sympy.ceiling: "ceil",
    sympy.conjugate: "re",
    sympy.RisingFactorial: "rf",
    sympy.FallingFactorial: "ff",
    sympy.elliptic_k: "ellipk",
}


class Writer:
    """Writes expressions in `names`; `lines` then holds the assignments that they need."""

    def __init__(self, exprs: Sequence[sympy.Basic], names: Mapping[sympy.Symbol, str]) -> None:
        self.lines: list[str] = []
        self._known: dict[sympy.Basic, str] = dict(names)
        self._uses = collections.Counter([*exprs, *(a for e in subexpressions(*exprs) for a in e.args)])
        self._bound: dict[sympy.Symbol, str] = {}

    def __call__(self, expr: sympy.Basic) -> str:
        """Text that binds as tightly as a name."""
        if not symbols_of(expr).isdisjoint(self._bound):
            return self._bound.get(expr) or f"({self._write(expr)})"
        if expr not in self._known:
            text = self._write(expr)
            named = expr.args and (self._uses[expr] > 1 or self._bound or len(text) > 100)
            self._known[expr] = self._name(text) if named else f"({text})"
        return self._known[expr]

    def _name(self, text: str) -> str:
        self.lines.append(f"t{len(self.lines) + 1} = {text}")
        return f"t{len(self.lines)}"

    def _argument(self, expr: sympy.Basic) -> str:
        return str(expr.p) if expr.is_Integer else self(expr)

    def _call(self, name: str, *parts: str) -> str:
        return f"f.{name}({', '.join(parts)})"

    def _write(self, expr: sympy.Basic) -> str:
        args = expr.args
        if expr.is_Rational or expr.is_Float:
            exact = sympy.Rational(str(expr)) if expr.is_Float else expr
            return f"f.number({exact.p})" if exact.q == 1 else f"f.number({exact.p}, {exact.q})"
        if expr in _CONSTANTS:
            return f"f.constant({_CONSTANTS[expr]!r})"
        if expr in (sympy.true, sympy.false):
            return str(bool(expr))
        if expr.is_Add:
            return self._sum([*args[1:], args[0]] if args[0].is_Number else args)
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and expr.exp < 0):
            return self._product(sympy.Mul.make_args(expr))
        if expr.is_Pow and expr.exp.is_Integer:
            return f"{self(expr.base)} ** {expr.exp.p}"
        if expr.is_Pow:
            root = expr.exp is sympy.S.Half
            return self._call("sqrt", self(expr.base)) if root else self._call("power", *map(self, args))
        if isinstance(expr, sympy.Integral | sympy.Sum):
            return self._integral(expr)
        if isinstance(expr, sympy.Rel):
            return f"f.sign({self(expr.lhs)} - {self._argument(expr.rhs)}) {expr.rel_op} 0"
        if isinstance(expr, sympy.And | sympy.Or):
            return f" {expr.func.__name__.lower()} ".join(map(self, args))
        if isinstance(expr, sympy.Not):
            return f"not {self(args[0])}"
        return self._function(expr, *args)

    def _function(self, expr: sympy.Basic, *args: sympy.Expr) -> str:
        if isinstance(expr, sympy.Piecewise):
            return self._call("select", *(f"({self(value)}, {self(when)})" for value, when in args))
        if isinstance(expr, sympy.sign | sympy.Heaviside | sympy.KroneckerDelta):
            if isinstance(expr, sympy.KroneckerDelta):
                sign, values = f"f.sign({self(args[0])} - {self(args[1])})", ["0", "1", "0"]
            else:
                sign, values = (
                    f"f.sign({self(args[0])})",
                    ["0", self(args[1]), "1"] if args[1:] else ["-1", "0", "1"],
                )
            return self._call("select", *(f"({v}, {sign} == {k - 1})" for k, v in enumerate(values)))
        if isinstance(expr, sympy.Max | sympy.Min):
            return self._call("apply", expr.func.__name__.lower(), *map(self, args))
        if isinstance(expr, sympy.hyper):
            return self._call(
                "hyper", str(len(expr.ap)), *map(self._argument, (*expr.ap, *expr.bq, expr.argument))
            )
        if isinstance(expr, OrderDerivative):
            return self._call("in_order", repr(expr.plain.__name__), *map(self._argument, args))
        if expr.func in ball_functions.FUNCTIONS:
            return self._call(_RENAMED.get(expr.func, expr.func.__name__.lower()), *map(self._argument, args))
        if hasattr(expr, "in_elementary_terms"):
            return self(expr.in_elementary_terms())
        raise UnsupportedError(
            f"{expr} has no form in NumPy or mpmath, so it cannot stand in a standalone module"
        )

    def _sum(self, terms: Sequence[sympy.Expr]) -> str:
        if len(terms) > LONGEST_SUM:
            halves = [self._sum(terms[: len(terms) // 2]), self._sum(terms[len(terms) // 2 :])]
            return " + ".join(f"({half})" if self._bound else self._name(half) for half in halves)
        text = self(terms[0])
        for term in terms[1:]:
            negative = bool(term.as_coeff_Mul()[0] < 0)
            text += f" {'-' if negative else '+'} {self._argument(-term if negative else term)}"
        return text

    def _product(self, factors: Sequence[sympy.Expr]) -> str:
        above, below = [], []
        for factor in factors:
            if factor.is_Rational and not all(f.is_Rational for f in factors):
                above += [str(factor.p)] * (factor.p != 1)
                below += [str(factor.q)] * (factor.q != 1)
            elif factor.is_Pow and factor.exp.is_Integer and factor.exp < 0:
                below.append(self(factor.base) + f" ** {-factor.exp.p}" * (factor.exp != -1))
            else:
                above.append(self(factor))
        text = " * ".join(above or ["1"]).replace("-1 * ", "-", above[:1] == ["-1"])
        return f"{text} / ({' * '.join(below)})" if below else text

    def _integral(self, expr: sympy.Integral | sympy.Sum) -> str:
        *inner, limit = expr.limits
        if len(limit) != 3:
            raise UnsupportedError(f"{expr} needs both of its limits before it can be evaluated")
        (x, *ends), body = limit, expr.func(expr.function, *inner) if inner else expr.function
        ends += [mark for mark in landmarks([body], x) if symbols_of(mark) <= symbols_of(expr)]
        places, outer = [*map(self._argument, ends)], self._bound
        self._bound = {**outer, x: f"_x{len(outer) + 1}"}
        text, *terms = (f"lambda {self._bound[x]}: {self(part)}" for part in (body, *bumps([body], x)))
        places += [f"bumps=[{', '.join(terms)}]"] * bool(terms)
        self._bound = outer
        return self._call(expr.func.__name__.lower(), text, *places)
