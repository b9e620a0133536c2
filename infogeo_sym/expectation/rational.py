"""Rational functions, by partial fractions over linear and quadratic factors."""

from __future__ import annotations

from infogeo_sym.algebra import powers, special
from infogeo_sym.algebra.ring import Element
from infogeo_sym.errors import DivergenceError
from infogeo_sym.expectation import shape as shapes
from infogeo_sym.expectation.shape import Shape
from infogeo_sym.expectation.term import NotClosed, Record, Term, Variable


def rational(shape: Shape, record: Record) -> list[Term]:
    """At an infinite end each part gives its finite part; the whole must decay like 1/u²."""
    variable, field = shape.variable, shape.constant.field
    if shape.exponent:
        raise NotClosed
    multiplier = shape.over(poles=True)[1]
    if None in (variable.low, variable.high) and shapes.degree(multiplier, variable) > -2:
        raise DivergenceError("the integral diverges at infinity")
    signs = {pole: _sign_inside(pole, variable, record) for pole, _ in variable.poles(multiplier)}
    whole, fractions = shapes.partial_fractions(multiplier, variable)

    def antiderivative(end: Element | None, direction: int) -> Element:
        parts = [c * end ** (n + 1) / (n + 1) for n, c in enumerate(whole)] if end is not None else []
        for pole, k, top in fractions:
            sign = signs[pole]
            coefficients = variable.polynomial(pole * sign) or []
            parts.append(_fraction(coefficients, k, top, end, direction) * sign**k)
        return field.sum(parts)

    value = antiderivative(variable.high, 1) - antiderivative(variable.low, -1)
    record.note("rational integrand in {}: partial fractions", variable.element)
    return [shape.result(value)]


def _sign_inside(pole: Element, variable: Variable, record: Record) -> int:
    """The sign of a factor of the denominator, which must vanish nowhere on the closed interval."""
    signs, coefficients = pole.field.signs, variable.polynomial(pole) or []
    ends = [variable.at(end)(pole) for end in (variable.low, variable.high) if end is not None]
    if not all(ends) or {signs.of(end) for end in ends} == {1, -1} or (len(coefficients) == 2 and not ends):
        raise DivergenceError("the integral diverges at a pole of its integrand")
    if sign := signs.of(pole):
        return sign
    if len(coefficients) == 3 and not ends and (sign := signs.of(coefficients[2])):
        c, b, a = coefficients
        record.require(4 * a * c - b * b, "at a pole of its integrand")
        return sign
    raise NotClosed


def _fraction(
    pole: list[Element], k: int, top: list[Element], end: Element | None, direction: int
) -> Element:
    """An antiderivative of top/pole^k at an end, for a positive pole."""
    field = pole[0].field
    value = None if end is None else field.sum(c * end**n for n, c in enumerate(pole))

    def of_derivative() -> Element:
        """∫ f′/f^k."""
        if k == 1:
            return shapes.log_of(pole[-1]) if value is None else powers.log(value)
        return field.zero if value is None else value ** (1 - k) / (1 - k)

    if len(pole) == 2:
        return top[0] / pole[1] * of_derivative()
    c, b, a = pole
    room, slope = 4 * a * c - b * b, None if end is None else 2 * a * end + b
    if field.signs.of(room) == -1:
        root = powers.sqrt(-room)
        plain = field.zero if slope is None else shapes.log_of((slope - root) / (slope + root)) / root
    elif slope is None:
        plain = special.pi(field) * direction / powers.sqrt(room)
    elif field.signs.is_positive(room):
        plain = 2 * special.atan(slope / powers.sqrt(room)) / powers.sqrt(room)
    else:
        raise NotClosed
    if slope is None and len(pole) == 3 and not field.signs.of(room) and not field.signs.of(a):
        raise NotClosed
    for n in range(1, k):
        edge = field.zero if slope is None or value is None else slope / value**n
        plain = (edge + plain * a * (4 * n - 2)) / (room * n)
    lead = top[1] / (2 * a)
    return lead * of_derivative() + (top[0] - lead * b) * plain
