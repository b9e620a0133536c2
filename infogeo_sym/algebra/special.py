"""Generators for the remaining functions, each family with its recurrence or symmetry."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy

from infogeo_sym import limits
from infogeo_sym.algebra import gammas, powers
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.functions import (
    OrderDerivative,
    besseli_d,
    besselk_d,
    lowergamma_d,
    polylog_d,
    uppergamma_d,
    zeta_d,
)
from infogeo_sym.errors import DomainError

if TYPE_CHECKING:
    from infogeo_sym.algebra.field import Field

HALF = Fraction(1, 2)


def pi(field: Field) -> Element:
    return field.convert(sympy.pi)


def _leads_negative(element: Element) -> bool:
    """Which of ±element is not the argument of a generator for an odd or even function."""
    sign = element.field.signs.of(element)
    return element.numerator.leading_coefficient() < 0 if sign is None else sign < 0


def _unary(
    name: str, z: Element, rebuild: Callable[[Element], Element], slope: Callable[[], Element], **known: Any
) -> Element:
    return z.field.generator(
        (name, z),
        name,
        [z],
        lambda: getattr(sympy, name)(z.expr, evaluate=False),
        rebuild=lambda _, image: rebuild(image),
        partial=lambda _: slope(),
        **known,
    )


def _odd(
    name: str, z: Element, slope: Callable[[Element], Element], top: Callable[[Field], Element | None]
) -> Element:
    """An odd increasing function that stays below `top`."""
    field = z.field
    if not z:
        return z
    if name == "asinh" and field.thorough:
        return powers.log(z + powers.sqrt(z * z + 1))
    if _leads_negative(z):
        return -_odd(name, -z, slope, top)
    if not field.free_symbols(z) and not (value := getattr(sympy, name)(z.expr)).has(getattr(sympy, name)):
        return field.convert(value)

    def bounds() -> Range:
        high = top(field)
        if field.signs.of(z) == 1:
            return Range(field.zero, high, False, not field.signs.is_positive(z), name == "asin")
        return Range(high and -high, high, False, name == "asin", name == "asin")

    return _unary(name, z, lambda image: _odd(name, image, slope, top), lambda: slope(z), bounds=bounds)


def atan(z: Element) -> Element:
    return _odd("atan", z, lambda t: 1 / (1 + t * t), lambda field: pi(field) / 2)


def asin(z: Element) -> Element:
    return _odd("asin", z, lambda t: powers.power(1 - t * t, -HALF), lambda field: pi(field) / 2)


def asinh(z: Element) -> Element:
    return _odd("asinh", z, lambda t: powers.power(1 + t * t, -HALF), lambda _: None)


def _bell(z: Element) -> Element:
    return 2 * powers.exp(-z * z) / powers.sqrt(pi(z.field))


def erf(z: Element) -> Element:
    if z.field.find(("erfc", z)) or z.field.find(("erfc", -z)):
        return 1 - erfc(z)
    return _odd("erf", z, _bell, lambda field: field.one)


def erfc(z: Element) -> Element:
    """The first of erf(z), erfc(z) and erfc(−z) to be met is the generator, so a tail keeps its digits."""
    field = z.field
    if not z or field.find(("erf", z)) or field.find(("erf", -z)):
        return 1 - erf(z)
    if mirrored := field.find(("erfc", -z)):
        return 2 - mirrored
    return _unary("erfc", z, erfc, lambda: -_bell(z), bounds=lambda: Range(field.zero, field.constant(2)))


def _ordered(cls: type[OrderDerivative], n: int, order: Element, z: Element) -> Element:
    """The generator ∂ⁿf(order, z)/∂orderⁿ."""
    field = z.field

    def show() -> sympy.Expr:
        if n:
            return cls(n, order.expr, z.expr)
        if cls is uppergamma_d and not order:
            return sympy.expint(1, z.expr, evaluate=False)
        args = [order.expr] if cls is zeta_d and z.integer == 1 else [order.expr, z.expr]
        return cls.plain(*args, evaluate=False)

    def partial(k: int) -> Element:
        if k == 0:
            return ordered(cls, n + 1, order, z)
        s, t = sympy.Dummy("s"), sympy.Dummy("t")
        return field.substitution({s: order, t: z}).conversion(cls.slope(sympy.Integer(n), s, t))

    def bounds() -> Range:
        signs = field.signs
        if cls is zeta_d:
            positive = signs.is_positive(order - 1)
        else:
            positive = cls not in (besseli_d, lowergamma_d) or signs.is_positive(order + (cls is besseli_d))
        return Range(field.zero, None) if not n and positive and signs.is_positive(z) else Range()

    return field.generator(
        (cls.__name__, n, order, z),
        cls.plain.__name__,
        [order, z],
        show,
        rebuild=lambda _, s, t: ordered(cls, n, s, t),
        partial=partial,
        bounds=bounds,
    )


def _offset(order: Element) -> int:
    """The integer that a recurrence takes off an order; 0 if it would be too long."""
    shift = math.floor(powers.constant_term(order))
    return shift if abs(shift) <= limits.FUNCTION_ORDER else 0


def _bessel(cls: type[OrderDerivative], n: int, order: Element, z: Element) -> Element:
    """By f(ν + 1) = f(ν − 1) ± (2ν/z) f(ν), differentiated n times in ν."""
    field, sign = z.field, 1 if cls is besselk_d else -1
    whole = order.integer
    if cls is besselk_d and order and _leads_negative(order - powers.constant_term(order) or order):
        return ordered(cls, n, -order, z) * (-1) ** n
    if cls is besseli_d and not n and whole is not None:
        if not z:
            return field.constant(int(whole == 0))
        if whole < 0 or _leads_negative(z):
            return ordered(cls, 0, -order, z) if whole < 0 else ordered(cls, 0, order, -z) * (-1) ** whole
    if not n and order.rational in (HALF, -HALF):
        if cls is besselk_d:
            return powers.sqrt(pi(field) / (2 * z)) * powers.exp(-z)
        return (powers.exp(z) - powers.exp(-z) * (2 * order)) / powers.sqrt(2 * pi(field) * z)
    if cls is besselk_d and not order and n % 2:
        return field.zero
    if cls is besselk_d and n == 1 and whole == 1:
        return ordered(cls, 0, field.zero, z) / z
    shift = _offset(order) + (not n and order.rational is not None and order.rational.denominator == 2)
    if shift in (0, 1):
        return _ordered(cls, n, order, z)
    step = 1 if shift > 0 else -1
    middle = order - step
    inner = middle * ordered(cls, n, middle, z) + (n * ordered(cls, n - 1, middle, z) if n else 0)
    return ordered(cls, n, middle - step, z) + inner * (2 * sign * step) / z


def gamma_derivative(n: int, s: Element) -> Element:
    """Γ^(n)(s), by Leibniz's rule on Γ′ = Γψ."""
    values = [gammas.gamma(s)]
    for m in range(n):
        values.append(
            s.field.sum(gammas.polygamma(m - k, s) * values[k] * math.comb(m, k) for k in range(m + 1))
        )
    return values[n]


def _incomplete(cls: type[OrderDerivative], n: int, s: Element, z: Element) -> Element:
    """By Γ(s + 1, z) = sΓ(s, z) + z^s e^(−z), differentiated n times in s; γ takes the other sign."""
    field, sign = z.field, 1 if cls is uppergamma_d else -1
    other = lowergamma_d if sign > 0 else uppergamma_d
    if not z:
        return gamma_derivative(n, s) if sign > 0 else z

    def edge(order: Element) -> Element:
        return powers.power(z, order) * (powers.log(z) ** n if n else 1) * powers.exp(-z) * sign

    shift = _offset(s)
    if sign < 0 and s.integer is not None:
        return gamma_derivative(n, s) - ordered(other, n, s, z)
    if shift > 0:
        lower = n * ordered(cls, n - 1, s - 1, z) if n else 0
        return ((s - 1) * ordered(cls, n, s - 1, z) if s - 1 else 0) + lower + edge(s - 1)
    if shift < 0:
        return (ordered(cls, n, s + 1, z) - (n * ordered(cls, n - 1, s, z) if n else 0) - edge(s)) / s
    if not n and s.rational == HALF:
        return powers.sqrt(pi(field)) * (erfc if sign > 0 else erf)(powers.sqrt(z))
    if field.find((other.__name__, 0, s, z)):
        return gamma_derivative(n, s) - ordered(other, n, s, z)
    return _ordered(cls, n, s, z)


def _polylog(cls: type[OrderDerivative], n: int, s: Element, z: Element) -> Element:
    field, whole = z.field, s.integer
    if not z:
        return z
    if z.integer == 1:
        return ordered(zeta_d, n, s, z)
    if n or whole is None or abs(whole) > limits.FUNCTION_ORDER:
        return _ordered(cls, n, s, z)
    if whole == 1:
        return -powers.log(1 - z)
    if whole <= 0:
        ratio, k = z / (1 - z), -whole
        stirling = sympy.functions.combinatorial.numbers.stirling
        return field.sum(
            ratio ** (j + 1) * (math.factorial(j) * int(stirling(k + 1, j + 1))) for j in range(k + 1)
        )
    if z.integer == -1:
        return gammas.zeta_value(s) * (Fraction(2, 2**whole) - 1)
    return _ordered(cls, n, s, z)


def _zeta(cls: type[OrderDerivative], n: int, s: Element, a: Element) -> Element:
    whole = s.integer
    if whole == 1:
        raise DomainError("zeta is infinite at 1")
    if not n and whole is not None and abs(whole) <= limits.FUNCTION_ORDER:
        if whole > 1:
            return gammas.polygamma(whole - 1, a) * Fraction((-1) ** whole, math.factorial(whole - 1))
        if a.integer == 1:
            return gammas.zeta_value(s)
    if (shift := _offset(a) - (a.integer is not None)) > 0 and a.field.signs.is_positive(a - shift):
        first = [powers.power(a - k, -s) * (-powers.log(a - k)) ** n for k in range(1, shift + 1)]
        return _ordered(cls, n, s, a - shift) - a.field.sum(first)
    return _ordered(cls, n, s, a)


_FAMILIES = {
    besselk_d: _bessel,
    besseli_d: _bessel,
    uppergamma_d: _incomplete,
    lowergamma_d: _incomplete,
    polylog_d: _polylog,
    zeta_d: _zeta,
}


def ordered(cls: type[OrderDerivative], n: int, order: Element, z: Element) -> Element:
    """∂ⁿf(order, z)/∂orderⁿ for one of the classes of `functions`."""
    key = ("ordered", cls.__name__, n, order, z)
    if key not in z.field.tables:
        z.field.tables[key] = _FAMILIES[cls](cls, n, order, z)
    return z.field.tables[key]


def abstract(function: Any, orders: tuple[int, ...], args: Sequence[Element]) -> Element:
    """A partial derivative of an undefined function, `orders[k]` times in argument k."""
    if hasattr(function, "origin"):
        function, orders = function.origin, tuple(m + n for m, n in zip(function.orders, orders, strict=True))

    def show() -> sympy.Expr:
        shown = [arg.expr for arg in args]
        if not any(orders):
            return function(*shown)
        if len(set(shown)) < len(shown):  # SymPy's Subs would take different derivatives for equal
            name = f"{function}^({','.join(map(str, orders))})"
            return sympy.Function(name, real=True, origin=function, orders=orders)(*shown)
        simple = all(a.is_Symbol for a in shown)
        slots = shown if simple else [sympy.Symbol(f"xi_{k + 1}") for k in range(len(args))]
        value = sympy.Derivative(function(*slots), *[(s, n) for s, n in zip(slots, orders, strict=True) if n])
        return value if simple else sympy.Subs(value, slots, shown)

    def bounds() -> Range:
        return Range(
            args[0].field.zero if not any(orders) and function(*[a.expr for a in args]).is_positive else None
        )

    return args[0].field.generator(
        (function, orders, *args),
        "abstract",
        args,
        show,
        rebuild=lambda _, *images: abstract(function, orders, images),
        partial=lambda k: abstract(function, tuple(n + (j == k) for j, n in enumerate(orders)), args),
        bounds=bounds,
    )
