"""The constants and functions that text may name, and the limits on building them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import sympy

from infogeo_sym import limits
from infogeo_sym.algebra.calculus import EAGER, subexpressions
from infogeo_sym.algebra.deformed_functions import escort_factor, exp_kappa, exp_q, log_kappa, log_q
from infogeo_sym.algebra.functions import BY_PLAIN
from infogeo_sym.errors import LimitError
from infogeo_sym.syntax import matrices

CONSTANTS: dict[str, sympy.Basic] = {
    **dict.fromkeys(["pi", "π", "Pi"], sympy.pi),
    **dict.fromkeys(["E", "e"], sympy.E),
    **dict.fromkeys(["oo", "inf", "Inf", "infinity", "Infinity", "infty", "∞"], sympy.oo),
    **dict.fromkeys(["True", "true", "otherwise"], sympy.true),
    **dict.fromkeys(["False", "false"], sympy.false),
    "EulerGamma": sympy.EulerGamma,
    "Catalan": sympy.Catalan,
}


class Function(NamedTuple):
    """`takes` has a letter for each argument: e expression, c condition, t tuple; * repeats the last."""

    build: Callable[..., Any]
    takes: str
    optional: int = 0


def _known(names: str, takes: str) -> dict[str, Function]:
    return {name: Function(getattr(sympy, name), takes) for name in names.split()}


FUNCTIONS: dict[str, Function] = {
    **_known("exp sqrt cbrt Abs sign floor ceiling sin cos tan cot sec csc asin acos atan acot", "e"),
    **_known("sinh cosh tanh coth sech csch asinh acosh atanh erf erfc erfi erfinv Ei Si Ci LambertW", "e"),
    **_known("gamma loggamma factorial harmonic Heaviside", "e"),
    **_known("beta binomial polygamma uppergamma lowergamma expint polylog root atan2", "ee"),
    **_known("besseli besselj besselk bessely RisingFactorial FallingFactorial KroneckerDelta", "ee"),
    **_known("Eq Ne Lt Le Gt Ge", "ee"),
    **_known("Max Min", "ee*"),
    **_known("And Or", "cc*"),
    **_known("Not", "c"),
    **_known("Piecewise", "t*"),
    **_known("Sum Integral", "et*"),
    **_known("hyper", "tte"),
    **{cls.__name__: Function(cls, "eee") for cls in BY_PLAIN.values()},
    **{name: Function(build, "e") for name, build in matrices.REDUCTIONS.items()},
    **{f.__name__: Function(f, "ee") for f in (exp_q, log_q, exp_kappa, log_kappa, escort_factor)},
    "log": Function(sympy.log, "ee", 1),
    "zeta": Function(sympy.zeta, "ee", 1),
    "Rational": Function(lambda p, q: p / q, "ee"),
    "digamma": Function(lambda z: sympy.polygamma(0, z), "e"),
    "trigamma": Function(lambda z: sympy.polygamma(1, z), "e"),
    "log1p": Function(lambda z: sympy.log(1 + z), "e"),
    "expm1": Function(lambda z: sympy.exp(z) - 1, "e"),
    "log2": Function(lambda z: sympy.log(z, 2), "e"),
    "log10": Function(lambda z: sympy.log(z, 10), "e"),
    "Phi": Function(lambda z: sympy.erfc(-z / sympy.sqrt(2), evaluate=False) / 2, "e"),
}
_ALIASES = (
    "ln:log Log:log Exp:exp Sqrt:sqrt abs:Abs sgn:sign max:Max min:Min Gamma:gamma Γ:gamma lgamma:loggamma "
    "gammaln:loggamma Beta:beta B:beta choose:binomial comb:binomial ζ:zeta Φ:Phi arcsin:asin arccos:acos "
    "arctan:atan arcsinh:asinh arsinh:asinh arccosh:acosh arctanh:atanh artanh:atanh rf:RisingFactorial"
)
FUNCTIONS |= {alias: FUNCTIONS[name] for alias, name in (pair.split(":") for pair in _ALIASES.split())}

_ORDERED = (sympy.polygamma, sympy.zeta, sympy.polylog, sympy.expint, sympy.uppergamma, sympy.lowergamma)


def _size(number: sympy.Basic) -> int:
    """The larger of a rational's numerator and denominator; 1 for anything else."""
    return max(abs(number.p), number.q) if number.is_Rational else 1


def check_number(number: sympy.Basic) -> None:
    if _size(number).bit_length() > limits.NUMBER_DIGITS * 10:
        raise LimitError(f"a number has over {limits.NUMBER_DIGITS * 3:,} digits; keep it a symbol")


def check_power(base: sympy.Basic, exponent: sympy.Basic) -> None:
    """Refuse a power whose expansion or value would be enormous, before SymPy starts on it."""
    if matrices.is_matrix(exponent):
        return
    whole = exponent.as_coeff_Add()[0] if isinstance(exponent, sympy.Expr) else exponent
    if not whole.is_Rational or base in (0, 1, -1, sympy.E):
        return
    if abs(whole) > limits.EXPONENT * (1 if exponent.is_Rational else 10):  # as in (1 − p)^(2000 − x)
        shown = (
            whole if _size(whole) < 10**30 else f"of about 10**{int(math.log10(2) * whole.p.bit_length())}"
        )
        raise LimitError(f"the exponent {shown} is over the limit of {limits.EXPONENT:,}; keep it a symbol")
    digits = max(_size(part).bit_length() for part in subexpressions(base)) * 3 // 10
    if (
        digits * (abs(whole) if whole.is_Integer else 1 + abs(whole.p) % 10**6)
        > 3 * limits.NUMBER_DIGITS * whole.q
    ):
        raise LimitError(f"a power would have over {limits.NUMBER_DIGITS * 3:,} digits; keep it a symbol")


def check_call(function: Any, args: tuple[sympy.Basic, ...]) -> None:
    """Refuse a special function of a number so large that SymPy would take for ever to evaluate it."""
    if any(map(matrices.is_matrix, args)):
        return
    if function is sympy.polylog and args[0].is_infinite:
        raise LimitError("the order of a polylogarithm must be finite")
    if function is sympy.binomial and args[0].is_number and not args[0].is_Rational and _size(args[1]) > 30:
        raise LimitError("a binomial of an irrational number expands past the limit of 30 factors; use gamma")
    if function is sympy.root:
        check_power(args[0], 1 / args[1])
    if function is sympy.exp:
        for term in sympy.Add.make_args(args[0]):
            weight, rest = term.as_coeff_Mul()
            if isinstance(rest, sympy.log):
                check_power(rest.args[0], weight)
    ordered = function in _ORDERED or function in BY_PLAIN.values() or function in BY_PLAIN
    if ordered or function in EAGER or function in (FUNCTIONS["digamma"].build, FUNCTIONS["trigamma"].build):
        for k, arg in enumerate(args):
            limit = limits.FUNCTION_ORDER if ordered and k == 0 else limits.FACTORIAL_ARGUMENT
            if arg.is_Rational and (
                abs(arg) > limit or (function is sympy.polygamma and k and arg.q > limit)
            ):
                raise LimitError(
                    f"a special function has a numeric argument over the limit of {limit:,}; "
                    "declare it as a constant and give its value when evaluating"
                )
