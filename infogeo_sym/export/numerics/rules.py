"""The functions that have a floating-point form, each with a bound on its error, and those that reduce to them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy

from infogeo_sym.algebra.functions import besselk_d
from infogeo_sym.export.numerics.graph import WINDOW, Sign

WIDE = 240  # bits; the window of functions that grow exponentially


@dataclass(frozen=True)
class Rule:
    """A function of one argument. In the texts, {x} is the argument and {v} the value.

    `own` bounds its error at an exact argument, in units of the roundoff; `condition` bounds |x f′(x)/f(x)|.
    A `sign` of None is the argument's. If `absolute`, the error stays finite at a zero of the function.
    tests/numerics/test_error_bounds.py measures each of these against Arb.
    """

    call: str
    own: float | str
    condition: float | str
    sign: Sign | None = Sign.UNKNOWN
    needs_positive: bool = False
    absolute: bool = False
    bits: int = WINDOW


def _plain(name: str, own: float | str, condition: float | str, sign: Sign | None, **options: Any) -> Rule:
    return Rule(f"f.{name}({{x}})", own, condition, sign, **options)


_POSITIVE, _UNKNOWN = Sign.POSITIVE, Sign.UNKNOWN
_ARC = "abs({x} / {v}) / f.sqrt(abs(1 - {x} * {x}))"

EXPM1 = _plain("expm1", 3, "1 + abs({x})", None, bits=WIDE)
LOG1P = _plain("log1p", 3, "abs({x} / ((1 + {x}) * {v}))", _UNKNOWN)
LOG1P_OF_POSITIVE = _plain("log1p", 3, 1, _POSITIVE, bits=WIDE)
BESSEL_I = [
    Rule("f.besseli(0, {x})", 16, "abs({x})", _POSITIVE, bits=WIDE),
    Rule("f.besseli(1, {x})", 20, "1 + abs({x})", None, bits=WIDE),
]
RULES: dict[Any, Rule] = {
    sympy.exp: _plain("exp", 2, "abs({x})", _POSITIVE, bits=WIDE),
    sympy.log: _plain("log", 2, "1 / abs({v})", _UNKNOWN, needs_positive=True, absolute=True),
    sympy.sin: _plain("sin", 2, "abs({x} / {v})", _UNKNOWN),
    sympy.cos: _plain("cos", 2, "abs({x} / {v})", _UNKNOWN),
    sympy.tan: _plain("tan", 4, "abs({x} * ({v} + 1 / {v}))", _UNKNOWN),
    sympy.sinh: _plain("sinh", 4, "1 + abs({x})", None, bits=WIDE),
    sympy.cosh: _plain("cosh", 4, "abs({x})", _POSITIVE, bits=WIDE),
    sympy.tanh: _plain("tanh", 5, 1, None),
    sympy.asin: _plain("asin", 3, _ARC, None),
    sympy.acos: _plain("acos", 3, _ARC, _POSITIVE),
    sympy.atan: _plain("atan", 3, 1, None),
    sympy.asinh: _plain("asinh", 4, 1, None),
    sympy.acosh: _plain("acosh", 4, _ARC, _POSITIVE),
    sympy.atanh: _plain("atanh", 4, "abs({x} / ({v} * (1 - {x} * {x})))", None),
    sympy.erf: _plain("erf", 8, 1, None),
    sympy.erfc: _plain("erfc", "24 + {x} * {x}", "1 + 2 * {x} * {x}", _POSITIVE, bits=WIDE),
    sympy.gamma: _plain(
        "gamma", "16 + f.stirling * ({x} + 10 + abs(f.log({x})))", "1 + {x} * f.log(1 + {x})", _POSITIVE,
        needs_positive=True, bits=WIDE,
    ),
    sympy.loggamma: _plain(
        "gammaln", "6 + (4 + 8 * f.stirling) / abs({v})", "1 + (1 + {x}) / abs({v})", _UNKNOWN,
        needs_positive=True, absolute=True,
    ),
}  # fmt: skip


def _gamma(z: sympy.Expr) -> sympy.Expr:
    return sympy.gamma(z, evaluate=False)


_T = sympy.Dummy("t", positive=True)


def _bessel_k(n: sympy.Expr, order: sympy.Expr, z: sympy.Expr) -> sympy.Expr:
    """∂ⁿK_ν(z)/∂νⁿ = ∫ tⁿ exp(−z cosh t) (cosh or sinh)(νt) dt; the orders and derivatives share one rule."""
    wave = (sympy.sinh if n % 2 else sympy.cosh)(order * _T, evaluate=False)
    decay = sympy.exp(-2 * z * sympy.sinh(_T / 2) ** 2)
    return sympy.exp(-z) * sympy.Integral(_T**n * decay * wave, (_T, 0, sympy.oo))


REDUCTIONS: dict[Any, Callable[..., sympy.Expr]] = {
    sympy.cot: lambda z: 1 / sympy.tan(z, evaluate=False),
    sympy.sec: lambda z: 1 / sympy.cos(z, evaluate=False),
    sympy.csc: lambda z: 1 / sympy.sin(z, evaluate=False),
    sympy.coth: lambda z: 1 / sympy.tanh(z, evaluate=False),
    sympy.sech: lambda z: 1 / sympy.cosh(z, evaluate=False),
    sympy.csch: lambda z: 1 / sympy.sinh(z, evaluate=False),
    sympy.acot: lambda z: sympy.atan(1 / z, evaluate=False),
    sympy.re: lambda z: z,
    sympy.conjugate: lambda z: z,
    sympy.factorial: lambda n: _gamma(n + 1),
    sympy.beta: lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
    sympy.binomial: lambda n, k: _gamma(n + 1) / (_gamma(k + 1) * _gamma(n - k + 1)),
    sympy.RisingFactorial: lambda z, n: _gamma(z + n) / _gamma(z),
    sympy.FallingFactorial: lambda z, n: _gamma(z + 1) / _gamma(z - n + 1),
    sympy.besselk: lambda order, z: _bessel_k(sympy.S.Zero, order, z),
    besselk_d: _bessel_k,
}
