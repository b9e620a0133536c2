"""Generators for Γ and the polygamma functions, one for each argument modulo the integers."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

import sympy

from infogeo_sym import limits
from infogeo_sym.algebra import circular, powers
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.errors import DomainError

LONGEST_SHIFT = 200  # past this a recurrence costs more than the relation is worth
HALF = Fraction(1, 2)


def representative(argument: Element) -> tuple[Element, int]:
    """(a, n) with argument = a + n, where a is the simplest positive member of its class, if any is."""
    field = argument.field
    if (value := argument.rational) is not None:
        shift = math.ceil(value) - 1
        return (argument - shift, shift) if abs(shift) <= limits.FACTORIAL_ARGUMENT else (argument, 0)
    shift = math.floor(powers.constant_term(argument))
    start, is_positive = argument - shift, field.signs.is_positive
    if ("class", start) not in field.tables:
        # A member that is not positive may have poles on the domain, as Γ(4 − x) has for x in 0..50.
        fallback = 0 if shift == -1 else shift  # a long recurrence swells every formula built on it
        lifts = [*range(5), *range(max(shift - 2, 5), shift + 1)]
        field.tables["class", start] = next((k for k in lifts if is_positive(start + k)), fallback)
    lift = field.tables["class", start]
    return (start + lift, shift - lift) if abs(shift - lift) <= LONGEST_SHIFT else (argument, 0)


def rising(start: Element, n: int) -> Element:
    """Γ(start + n)/Γ(start), for an integer n of either sign."""
    if n >= 0:
        return start.field.product(start + k for k in range(n))
    return start.field.product((start - k) ** -1 for k in range(1, 1 - n))


def is_pole(argument: Element) -> bool:
    return (whole := argument.integer) is not None and whole <= 0


def gamma(argument: Element) -> Element:
    if is_pole(argument):
        raise DomainError(f"gamma({argument.expr}) is infinite")
    start, shift = representative(argument)
    return _at_representative(-1, start) * rising(start, shift)


def reciprocal_gamma(argument: Element) -> Element:
    """1/Γ, which is zero at the poles."""
    return argument.field.zero if is_pole(argument) else gamma(argument) ** -1


def polygamma(order: int, argument: Element) -> Element:
    """ψ^(order), with ψ^(n)(a + 1) = ψ^(n)(a) + (−1)^n n!/a^(n+1)."""
    if is_pole(argument):
        raise DomainError(f"polygamma({order}, {argument.expr}) is infinite")
    start, shift = representative(argument)
    steps = argument.field.sum((start + k) ** (-order - 1) for k in range(min(shift, 0), max(shift, 0)))
    weight = (-1) ** order * math.factorial(order) * (1 if shift > 0 else -1)
    return _at_representative(order, start) + steps * weight


def zeta_value(argument: Element) -> Element:
    """ζ(n) at an integer n ≠ 1."""
    n = argument.integer
    assert n is not None
    if n > 1 and n % 2:
        return argument.field.generator(("zeta", n), "constant", (), lambda: sympy.zeta(n))
    return argument.field.convert(sympy.zeta(n))


def _at_representative(order: int, start: Element) -> Element:
    """Γ (order −1) or ψ^(order) at the representative of a class."""
    field, key = start.field, ("gamma", order, start)
    if key not in field.tables:
        value = _at_one(order, start) if start.integer == 1 else None
        if value is None and (field.thorough or start.rational is not None):
            value = _by_duplication(order, start) or _by_reflection(order, start)
        field.tables[key] = value or _generator(order, start)
    return field.tables[key]


def _at_one(order: int, one: Element) -> Element:
    if order <= 0:
        return one if order else -one.field.convert(sympy.EulerGamma)
    return zeta_value(one * (order + 1)) * ((-1) ** (order + 1) * math.factorial(order))


def _evaluator(order: int) -> Callable[[Element], Element]:
    return gamma if order < 0 else lambda argument: polygamma(order, argument)


def _is_met(order: int, argument: Element) -> bool:
    start = representative(argument)[0]
    return start.rational in (1, HALF) or ("gamma", order, start) in argument.field.tables


def _by_duplication(order: int, w: Element) -> Element | None:
    """The third of f(z), f(z + ½) and f(2z), by Γ(z)Γ(z + ½) = 2^(1−2z) √π Γ(2z) and its derivatives."""
    field, f = w.field, _evaluator(order)
    two = field.constant(2)

    def excess(z: Element) -> Element:
        if order < 0:
            return powers.power(two, 1 - 2 * z) * powers.sqrt(field.convert(sympy.pi))
        return field.zero if order else -2 * powers.log(two)

    if w.rational == HALF or (_is_met(order, w + HALF) and _is_met(order, 2 * w)):
        if order < 0:
            return excess(w) * f(2 * w) / f(w + HALF)
        return excess(w) + f(2 * w) * 2 ** (order + 1) - f(w + HALF)
    z = w / 2
    if _is_met(order, z) and _is_met(order, z + HALF):
        if order < 0:
            return f(z) * f(z + HALF) / excess(z)
        return (f(z) + f(z + HALF) - excess(z)) / 2 ** (order + 1)
    return None


def _by_reflection(order: int, w: Element) -> Element | None:
    """f(w) from f(1 − w), by Γ(w)Γ(1 − w) = π/sin πw and its derivatives."""
    field = w.field
    counts = any(field.domain.range_of(symbol).integer for symbol in field.free_symbols(w))
    if counts or w.integer is not None or not _is_met(order, 1 - w):
        return None
    pi = field.convert(sympy.pi)
    if order < 0:
        return pi / (circular.sin(pi * w) * gamma(1 - w))
    slope = [0, 1]  # the polynomial in cot πw that the derivatives of cot πw are, without the powers of π
    for _ in range(order):
        inner = [k * c for k, c in enumerate(slope)][1:]
        slope = [-a - b for a, b in zip([*inner, 0, 0], [0, 0, *inner], strict=True)]
    cot = circular.cos(pi * w) / circular.sin(pi * w)
    tail = field.sum(cot**k * c for k, c in enumerate(slope)) * pi ** (order + 1)
    return polygamma(order, 1 - w) * (-1) ** order - tail


def _generator(order: int, start: Element) -> Element:
    field = start.field

    def show() -> sympy.Expr:
        if order < 0:
            return sympy.gamma(start.expr, evaluate=False)
        return sympy.polygamma(order, start.expr, evaluate=False)

    def bounds() -> Range:
        if order == 0 or not field.signs.is_positive(start):
            return Range()
        if order < 0:
            return Range(field.zero, None)
        edge = start**-order * math.factorial(order - 1)
        return Range(edge, None) if order % 2 else Range(None, -edge)

    result: Element = field.generator(
        ("gamma", order, start),
        "gamma" if order < 0 else "polygamma",
        [start],
        show,
        rebuild=lambda _, image: _evaluator(order)(image),
        partial=lambda _: polygamma(order + 1, start) * (result if order < 0 else 1),
        bounds=bounds,
    )
    return result
