"""SymPy functions with no formula: ln_χ as an integral, and exp_χ and ψ as the roots of monotone equations.

A class is made for each definition, since ball evaluation sees only a function's class and its numbers.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import sympy
from flint import arb, ctx
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.ball_functions import NAN
from infogeo_sym.algebra.calculus import differentiate, replace_symbols
from infogeo_sym.algebra.deformed_functions import Typeset
from infogeo_sym.algebra.lock import precision
from infogeo_sym.algebra.program import Program
from infogeo_sym.errors import DivergenceError, DomainError, PrecisionError

DOUBLINGS = 48  # of the step, in search of a change of sign
STEPS = 120  # of Newton's method or bisection, at one precision
FAILURES = 6  # quadratures that may fail on the way, as they do beside a pole
MOST_BITS = 1_200  # of a ψ that needs quadrature
COARSE = 64  # bits at which the root is first found

Equation = Callable[[arb], list[arb]]  # the value of an increasing function, and its slope


@dataclass(frozen=True)
class Definition:
    """A function of `arguments`: `formula` itself, or the `unknown` at which that increasing formula is zero.

    `rate` is the formula's derivative in the unknown; `slopes` are the function's in its first arguments.
    For "exp" the unknown is the function's logarithm in `formula` and `rate`, and itself in `slopes`.
    """

    kind: Literal["log", "exp", "psi"]
    arguments: tuple[Symbol, ...]
    formula: Expr
    slopes: tuple[Expr, ...]
    unknown: Symbol | None = None
    rate: Expr | None = None


class Defined(Typeset):
    """The base of the classes that `function` makes."""

    definition: ClassVar[Definition]
    is_real = True
    is_implicit = True

    def _at(self, expr: Expr) -> Expr:
        values = dict(zip(self.definition.arguments, self.args, strict=True))
        if self.definition.unknown is not None:
            values[self.definition.unknown] = self
        return replace_symbols(expr, values)

    def _eval_evalf(self, prec: int) -> Expr | None:
        abstract = self.free_symbols or self.definition.formula.has(AppliedUndef)
        return None if abstract else balls.as_float(self, prec)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _applied, (self.definition, self.args)


class _Logarithm(Defined):
    @classmethod
    def eval(cls, x: Expr, *constants: Expr) -> Expr | None:
        return sympy.S.Zero if x == 1 else None

    def in_elementary_terms(self) -> Expr:
        return self._at(self.definition.formula)

    def _eval_rewrite_as_Integral(self, *args: Expr, **_: Any) -> Expr:
        return self.func(*args).in_elementary_terms()

    def fdiff(self, argindex: int = 1) -> Expr:
        definition = self.definition
        return self._at(differentiate(definition.formula, definition.arguments[argindex - 1]))

    def latex_parts(self) -> tuple[str, Expr | None, tuple[Expr, ...]]:
        return r"\ln_{\chi}", None, self.args


class _Root(Defined):
    def fdiff(self, argindex: int = 1) -> Expr:
        definition = self.definition
        if argindex <= len(definition.slopes):
            return self._at(definition.slopes[argindex - 1])
        return self._at(
            -differentiate(definition.formula, definition.arguments[argindex - 1]) / definition.rate
        )

    @classmethod
    def on_balls(cls, *args: arb) -> arb:
        if not all(arg.is_finite() for arg in args):
            return NAN
        exact = tuple((_parts(arg.mid()), _parts(arg.rad())) for arg in args)
        return _solve(cls.definition, exact, ctx.prec)

    def latex_parts(self) -> tuple[str, Expr | None, tuple[Expr, ...]]:
        return r"\Psi", None, self.args


class _Exponential(_Root):
    @classmethod
    def eval(cls, x: Expr, *constants: Expr) -> Expr | None:
        if isinstance(x, _Logarithm) and x.args[0].is_positive and x.args[1:] == constants:
            own = replace_symbols(
                cls.definition.slopes[0], {cls.definition.unknown: x.definition.arguments[0]}
            )
            if own * x.definition.slopes[0] == 1:
                return x.args[0]
        return sympy.S.One if x == 0 else None

    def fdiff(self, argindex: int = 1) -> Expr:
        slope = super().fdiff(argindex)
        if self.definition.formula.has(AppliedUndef):
            return slope
        return sympy.Piecewise((slope, sympy.Gt(self, 0, evaluate=False)), (0, True))

    def latex_parts(self) -> tuple[str, Expr | None, tuple[Expr, ...]]:
        return r"\exp_{\chi}", None, self.args


_KINDS = {"log": ("log_chi", _Logarithm), "exp": ("exp_chi", _Exponential), "psi": ("Psi", _Root)}


@functools.cache  # SymPy tells functions apart by their class, so one definition must keep one class
def function(definition: Definition) -> Any:
    """The SymPy function class for a definition."""
    name, base = _KINDS[definition.kind]

    def on_floats(*args: Any) -> Any:
        import numpy  # slow to import, and needed only by sympy.lambdify

        def one(*values: float) -> float:
            point = {x: sympy.Rational(float(v)) for x, v in zip(definition.arguments, values, strict=True)}
            return float(balls.evaluate([made(*definition.arguments)], point, 17)[0])

        return numpy.vectorize(one, otypes=[float])(*args)[()]

    made = type(name, (base,), {"definition": definition, "_imp_": staticmethod(on_floats)})
    return made


def _applied(definition: Definition, args: tuple[Expr, ...]) -> Expr:
    return function(definition)(*args)


@functools.lru_cache(maxsize=64)
def _program(definition: Definition) -> Program:
    return Program([definition.formula, definition.rate], (*definition.arguments, definition.unknown))


def _equation(definition: Definition, args: Sequence[arb]) -> Equation:
    program, failures = _program(definition), 0

    def equation(y: arb) -> list[arb]:
        nonlocal failures
        try:
            return program(lambda: [*args, y])
        except (DivergenceError, DomainError, PrecisionError) as error:  # left of ψ, the mass may be infinite
            failures += isinstance(error, PrecisionError)
            if failures > FAILURES or definition.kind == "exp":
                raise
            return [NAN, NAN]

    return equation


@functools.lru_cache(maxsize=256)
def _known(definition: Definition, near: tuple[tuple[int, int], ...]) -> list[arb]:
    """The best ψ found so far at a point, from which the next precision starts."""
    with precision(COARSE):
        root = increasing_root(_equation(definition, [arb(mid) for mid in near]))
    return [NAN if root is None else root]


def _parts(value: arb) -> tuple[int, int]:
    mantissa, exponent = value.man_exp()
    return int(mantissa), int(exponent)


@functools.lru_cache(maxsize=1024)  # every integral of a tensor asks for the same root
def _solve(definition: Definition, exact: tuple[Any, ...], bits: int) -> arb:
    args = [arb(arb(mid), arb(radius)) for mid, radius in exact]
    equation = _equation(definition, args)
    if definition.kind == "exp":
        root = increasing_root(equation)
        return arb(0) if root is None else root.exp()
    with precision(COARSE - 10):
        near = tuple(_parts((+arg.mid()).mid()) for arg in args)
    known = _known(definition, near)
    start = known[0].mid()
    if not start.is_finite():
        return NAN
    if bits > MOST_BITS and definition.formula.has(sympy.Integral):
        raise PrecisionError(f"an implicit ψ is found to at most {MOST_BITS} bits; ask for fewer digits")
    reach = (abs(start) + 1).mid()
    root = _newton(equation, (start - reach).mid(), (start + reach).mid(), start)
    if root.is_finite() and root.rad() < known[0].rad():
        known[0] = root
    return root


def increasing_root(equation: Equation) -> arb | None:
    """The zero of an increasing function, which may be NaN to the left of it.

    None if the function levels off above zero on the far left; NaN if there is no zero for another reason.
    """
    low = high = arb(0)
    value = equation(low)[0]
    rightwards, earlier = not value.mid() > 0, None
    for k in range(DOUBLINGS):
        low, high = (high, arb(2) ** k) if rightwards else (-(arb(2) ** k), low)
        previous, value = value, equation(high if rightwards else low)[0]
        if (value.mid() > 0) == rightwards:
            return _newton(equation, low, high, ((low + high) / 2).mid())
        change = abs(value - previous).mid()
        if earlier is not None and change < earlier and change < abs(value) * 2**-40:
            return NAN if rightwards else None
        earlier = change
    return NAN


def _newton(equation: Equation, low: arb, high: arb, y: arb) -> arb:
    """Newton's method, with bisection whenever it leaves the bracket. The radius covers the last residual."""
    for _ in range(STEPS):
        value, slope = equation(y)
        step = value / slope
        size = abs(y) + 1
        if step.is_finite() and (value.contains(0) or abs(step) < size * arb(2) ** (8 - ctx.prec)):
            return y + arb(0, 2 * step.abs_upper())
        low, high = (low, y) if value > 0 else (y, high)
        if high - low < size * arb(2) ** (4 - ctx.prec):
            break
        y = (y - step).mid()
        if not (step.is_finite() and low <= y <= high):
            y = ((low + high) / 2).mid()
    return NAN
