"""The functions that have a floating-point form and a bound on its error, and those that reduce to them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy

from infogeo_sym.algebra.functions import lowergamma_d, polylog_d, uppergamma_d, zeta_d
from infogeo_sym.export.numerics.graph import WINDOW, Sign

WIDE = 240  # bits; the window of functions that grow exponentially


@dataclass(frozen=True)
class Rule:
    """A function of one argument or two. In the texts, {x} is the last, {s} the first, and {v} the value.

    `own` bounds its error at an exact argument, in units of the roundoff; `condition` bounds |x f′(x)/f(x)|.
    `first_condition` is the same in s.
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
    first_condition: str = "0"


def _plain(name: str, own: float | str, condition: float | str, sign: Sign | None, **options: Any) -> Rule:
    return Rule(f"f.{name}({{x}})", own, condition, sign, **options)


_POSITIVE, _UNKNOWN = Sign.POSITIVE, Sign.UNKNOWN
_ARC = "abs({x} / {v}) / f.sqrt(abs(1 - {x} * {x}))"

EXPM1 = _plain("expm1", 3, "1 + abs({x})", None, bits=WIDE)
LOG1P = _plain("log1p", 5, "abs({x} / ((1 + {x}) * {v}))", _UNKNOWN)
LOG1P_OF_POSITIVE = _plain("log1p", 5, 1, _POSITIVE, bits=WIDE)
BESSEL_I = [
    Rule("f.besseli(0, {x})", 16, "abs({x})", _POSITIVE, bits=WIDE),
    Rule("f.besseli(1, {x})", 20, "1 + abs({x})", None, bits=WIDE),
]
EXP1 = _plain("exp1", "f.coarse * (17 + {x})", "1 + {x}", _POSITIVE, needs_positive=True, bits=WIDE)
_LOG_ORDER = "(2 + abs({s}) + 1 / (1 + {s})) * (1 + abs(f.log({x} / (2 + 2 * abs({s})))))"
BESSEL_I_OF_ORDER = Rule(
    "f.besseli({s}, {x})", f"24 + {{x}} + f.stirling * 10 + 4 * {_LOG_ORDER}", "1 + {x} + abs({s})",
    _POSITIVE, needs_positive=True, bits=WIDE, first_condition=_LOG_ORDER,
)  # fmt: skip
ZETA = Rule(
    "f.zeta({s}, {x})", "f.coarse * (20 + {s} * (2 + abs(f.log({x})) + 1 / ({s} - 1)))", "{s}", _POSITIVE,
    needs_positive=True, first_condition="{s} * (1 + abs(f.log({x})) + 1 / ({s} - 1))",
)  # fmt: skip


def bessel_k(n: int) -> Rule:
    """The nth derivative in the order."""
    exponent = f"{n} + abs({{s}}) * f.log(2 + (2 * abs({{s}}) + 8) / {{x}})"
    return Rule(
        f"f.besselk({n}, {{s}}, {{x}})", f"12 + 2 * ({exponent})", f"{1 + n} + {{x}} + abs({{s}})",
        _UNKNOWN if n % 2 else _POSITIVE, needs_positive=True, bits=WIDE, first_condition=exponent,
    )  # fmt: skip


RULES: dict[Any, Rule] = {
    sympy.exp: _plain("exp", 2, "abs({x})", _POSITIVE, bits=WIDE),
    sympy.log: _plain("log", 2, "1 / abs({v})", _UNKNOWN, needs_positive=True, absolute=True),
    sympy.sin: _plain("sin", 3, "abs({x} / {v})", _UNKNOWN),
    sympy.cos: _plain("cos", 3, "abs({x} / {v})", _UNKNOWN),
    sympy.tan: _plain("tan", 4, "abs({x} * ({v} + 1 / {v}))", _UNKNOWN),
    sympy.sinh: _plain("sinh", 4, "1 + abs({x})", None, bits=WIDE),
    sympy.cosh: _plain("cosh", 4, "abs({x})", _POSITIVE, bits=WIDE),
    sympy.tanh: _plain("tanh", 5, 1, None),
    sympy.asin: _plain("asin", 3, _ARC, None),
    sympy.acos: _plain("acos", 3, _ARC, _POSITIVE),
    sympy.atan: _plain("atan", 3, 1, None),
    sympy.asinh: _plain("asinh", 8, 1, None),
    sympy.acosh: _plain("acosh", 8, _ARC, _POSITIVE),
    sympy.atanh: _plain("atanh", 8, "abs({x} / ({v} * (1 - {x} * {x})))", None),
    sympy.erf: _plain("erf", 8, 1, None),
    sympy.erfc: _plain("erfc", "32 + 1.5 * {x} * {x}", "1 + 2 * {x} * {x}", _POSITIVE, bits=WIDE),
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
_K = sympy.Dummy("k", integer=True, nonnegative=True)


def _incomplete(n: Any, s: sympy.Expr, low: Any, high: Any) -> sympy.Expr:
    return sympy.Integral(_T ** (s - 1) * sympy.log(_T) ** n * sympy.exp(-_T), (_T, low, high))


def _lerch(n: Any, s: sympy.Expr, z: Any, a: Any) -> sympy.Expr:
    return sympy.Sum(z**_K * (-sympy.log(_K + a)) ** n / (_K + a) ** s, (_K, 0, sympy.oo))


# Where an integral or a sum diverges and the function is its continuation, the point goes on to Arb.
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
    sympy.expint: lambda n, z: z ** (n - 1) * _incomplete(0, 1 - n, z, sympy.oo),
    sympy.uppergamma: lambda s, z: _incomplete(0, s, z, sympy.oo),
    sympy.lowergamma: lambda s, z: _incomplete(0, s, 0, z),
    sympy.polylog: lambda s, z: z * _lerch(0, s, z, 1),
    uppergamma_d: lambda n, s, z: _incomplete(n, s, z, sympy.oo),
    lowergamma_d: lambda n, s, z: _incomplete(n, s, 0, z),
    polylog_d: lambda n, s, z: z * _lerch(n, s, z, 1),
    zeta_d: lambda n, s, a: _lerch(n, s, 1, a),
}
