"""Each SymPy function on Arb's balls, at the present precision. A value that is not real is NaN."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import sympy
from flint import acb, arb, ctx

from infogeo_sym.algebra.functions import OrderDerivative

NAN = arb("nan")
LARGE_ORDER = 60  # of a Bessel K function


def _real(value: acb) -> arb:
    return value.real if value.imag.contains(0) else NAN


def power(base: arb, exponent: arb) -> arb:
    if base.is_zero() and exponent > 0:
        return base
    return base**exponent


def whole_power(base: arb, n: int) -> arb:
    """By products, which unlike Arb's general power cope with a ball around zero."""
    value = base**n
    if value.is_finite() or n < 0:
        return value
    return arb(0, abs(base).upper() ** n)


def _polygamma(order: arb, z: arb) -> arb:
    n = order.unique_fmpz()
    if n is None or n < 0:
        return NAN
    if n == 0:
        return z.digamma()
    return (
        (order + 1).zeta(z) * (math.factorial(n) * (-1) ** int(n + 1))
        if z > 0
        else _real(acb(z).polygamma(n))
    )


def _rising(z: arb, n: arb) -> arb:
    return z.rising(n)


def _binomial(n: arb, k: arb) -> arb:
    return _rising(n - k + 1, k) * (k + 1).rgamma()


def _bessel(method: str) -> Callable[[arb, arb], arb]:
    return lambda order, z: getattr(z, method)(order)


def _bessel_i(order: arb, z: arb) -> arb:
    """At a large order the power series converges at once, where Arb's own method takes milliseconds."""
    order = abs(order) if order.is_integer() else order
    if z > 0 and order > z * z + LARGE_ORDER:
        return (z / 2) ** order * (order + 1).rgamma() * (z * z / 4).hypgeom_0f1(order + 1)
    return z.bessel_i(order)


def _hard_bessel_k(order: arb, z: arb) -> bool:
    """Where Arb's series cancel, and it falls back on an integration that takes seconds."""
    return bool(abs(order) > LARGE_ORDER or (z > 20 and ctx.prec <= 4096))


def _bessel_k(order: arb, z: arb, n: int = 0) -> arb:
    """∂ⁿK_ν(z)/∂νⁿ = ½∫ tⁿ exp(νt − z cosh t) dt, by the trapezoidal rule around the peak.

    Arb's own series take minutes once ν and z are both large. The radius is the gap to the rule of
    twice the step.
    """
    if not n and z > order * order + ctx.prec:  # unscaled, a ball this far out sends Arb into an integration
        return z.bessel_k(order, scaled=True) * (-z).exp()
    if not n and not _hard_bessel_k(order, z):
        return z.bessel_k(order)
    if n % 2 and order.is_zero():
        return order
    if not (z > 0 and order.is_finite() and z.is_finite()):
        return NAN
    bits, peak = ctx.prec, (order / z).asinh().mid()
    curvature = (z * peak.cosh()).mid()
    step = (2 / (bits * curvature).sqrt()).min(arb(4) / bits).mid()
    top, sums, tiny = order * peak - z * peak.cosh(), [arb(0), arb(0)], arb(2) ** -(bits + 20)
    if not top.rad() < 1:
        return NAN
    for way in (1, -1):
        for k in itertools.count(way < 0):
            t = peak + way * k * step
            term = (order * t - z * t.cosh() - top.mid()).exp()
            sums[k % 2] += term * whole_power(t, n)
            if not term > tiny:
                break
    total = sums[0] + sums[1]
    return (
        (total + arb(0, abs(sums[0] - sums[1]).upper() + tiny * 1024 * (abs(t) ** n).upper()))
        * step
        * top.mid().exp()
        / 2
    )


def erfc(z: arb) -> arb:
    """Far out Arb's own gives only a bound, and the asymptotic series errs by less than its next term."""
    if not z > 1000:
        return z.erfc()
    total, term = arb(0), arb(1)
    for n in range(ctx.prec // 4 + 2):
        total, term = total + term, -term * (2 * n + 1) / (2 * z * z)
        if abs(term) < arb(2) ** -ctx.prec:
            break
    return (total + arb(0, term.abs_upper())) * (-z * z).exp() / (z * arb.pi().sqrt())


def _step(z: arb, at_zero: arb) -> arb:
    return at_zero if z.is_zero() else (z.sgn() + 1) / 2


def _fold(method: Callable[[arb, arb], arb]) -> Callable[..., arb]:
    def apply(first: arb, *others: arb) -> arb:
        for other in others:
            first = method(first, other)
        return first

    return apply


def _compare(test: Callable[[arb, arb], bool], opposite: Callable[[arb, arb], bool]) -> Callable[..., Any]:
    """A comparison that is None while the balls leave it open."""
    return lambda a, b: True if test(a, b) else False if opposite(a, b) else None


def _connect(decisive: bool) -> Callable[..., Any]:
    return lambda *parts: decisive if decisive in parts else None if None in parts else not decisive


def piecewise(*parts: Any) -> arb:
    """Values and conditions in turn. An open condition gives a ball that holds both outcomes."""
    for k in range(0, len(parts), 2):
        if parts[k + 1] is None:
            return parts[k].union(piecewise(*parts[k + 2 :]))
        if parts[k + 1]:
            return parts[k]
    return NAN


def hyper(upper: int, *args: arb) -> arb:
    *parameters, z = args
    if (upper, len(parameters)) == (2, 3):
        return z.hypgeom_2f1(*parameters)
    if (upper, len(parameters)) == (1, 2):
        return z.hypgeom_1f1(*parameters)
    return z.hypgeom(parameters[:upper], parameters[upper:])


def order_derivative(cls: type[OrderDerivative], count: arb, order: arb, z: arb) -> arb:
    """By central differences at raised precision; the radius is the gap between two step sizes."""
    n, bits, plain = int(count.unique_fmpz()), ctx.prec, FUNCTIONS[cls.plain]
    if not (order.is_finite() and z.is_finite()):
        return NAN
    if cls.plain is sympy.besselk and _hard_bessel_k(order, z):
        return _bessel_k(order, z, n)
    if cls.plain is sympy.zeta and order > bits and z > 0:  # differences would see only the first term
        count = int((z.upper() * 2).ceil().unique_fmpz()) + 3
        if count < 1000:
            terms = [whole_power(-(z + k).log(), n) * (z + k) ** -order for k in range(count + 1)]
            return sum(terms[:-1], arb(0, (terms[-1] * (2 + 2 * count)).abs_upper()))
    step_bits = bits // 2 + 30
    s, t = order.mid(), z.mid()

    def difference(h: arb, s: arb, t: arb) -> arb:
        terms = (plain(s + h * (2 * k - n), t) * ((-1) ** (n - k) * math.comb(n, k)) for k in range(n + 1))
        return sum(terms, arb(0)) / (2 * h) ** n

    with ctx.workprec(bits + (n + 2) * step_bits):
        h = arb(2) ** -step_bits
        value, shifted = difference(h, s, t), difference(2 * h, s + order.rad(), t)
        moved = difference(h, s, t + z.rad()) if not z.is_exact() else value
        return value + arb(0, 2 * (abs(value - shifted) + abs(value - moved)).upper())


CONSTANTS: dict[Any, Callable[[], Any]] = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.EulerGamma: arb.const_euler,
    sympy.Catalan: arb.const_catalan,
    sympy.GoldenRatio: lambda: (1 + arb(5).sqrt()) / 2,
    sympy.oo: arb.pos_inf,
    -sympy.oo: arb.neg_inf,
    sympy.zoo: lambda: NAN,
    sympy.nan: lambda: NAN,
    sympy.I: lambda: NAN,
    sympy.true: lambda: True,
    sympy.false: lambda: False,
}

_SAME_NAME = "exp log sin cos tan cot sec csc sinh cosh tanh coth sech csch asin acos atan asinh acosh atanh"
FUNCTIONS: dict[Any, Callable[..., Any]] = {
    getattr(sympy, name): getattr(arb, name)
    for name in [*_SAME_NAME.split(), "erf", "erfi", "erfinv", "erfcinv", "gamma", "floor", "sinc"]
} | {
    sympy.erfc: erfc,
    sympy.Abs: abs,
    sympy.sign: arb.sgn,
    sympy.re: operator.pos,
    sympy.conjugate: operator.pos,
    sympy.im: lambda z: z * 0,
    sympy.ceiling: arb.ceil,
    sympy.Heaviside: _step,
    sympy.KroneckerDelta: lambda a, b: 1 - abs((a - b).sgn()),
    sympy.Max: _fold(arb.max),
    sympy.Min: _fold(arb.min),
    sympy.acot: lambda z: (1 / z).atan(),
    sympy.atan2: arb.atan2,
    sympy.loggamma: arb.lgamma,
    sympy.factorial: lambda n: (n + 1).gamma(),
    sympy.beta: lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    sympy.binomial: _binomial,
    sympy.RisingFactorial: _rising,
    sympy.FallingFactorial: lambda z, n: _rising(z - n + 1, n),
    sympy.polygamma: _polygamma,
    sympy.harmonic: lambda n: (n + 1).digamma() + arb.const_euler(),
    sympy.zeta: arb.zeta,
    sympy.polylog: lambda s, z: z.polylog(s),
    sympy.uppergamma: lambda s, z: z.gamma_upper(s),
    sympy.lowergamma: lambda s, z: z.gamma_lower(s),
    sympy.expint: lambda n, z: z.expint(n),
    sympy.Ei: arb.ei,
    sympy.Si: arb.si,
    sympy.Ci: arb.ci,
    sympy.LambertW: lambda z, branch=0: z.lambertw(int(arb(branch).unique_fmpz())),
    sympy.besseli: _bessel_i,
    sympy.besselj: _bessel("bessel_j"),
    sympy.besselk: _bessel_k,
    sympy.bessely: _bessel("bessel_y"),
    sympy.elliptic_k: lambda m: _real(acb(m).elliptic_k()),
    sympy.StrictLessThan: _compare(operator.lt, operator.ge),
    sympy.LessThan: _compare(operator.le, operator.gt),
    sympy.StrictGreaterThan: _compare(operator.gt, operator.le),
    sympy.GreaterThan: _compare(operator.ge, operator.lt),
    sympy.Eq: _compare(operator.eq, operator.ne),
    sympy.Ne: _compare(operator.ne, operator.eq),
    sympy.And: _connect(False),
    sympy.Or: _connect(True),
    sympy.Not: lambda part: None if part is None else not part,
}
