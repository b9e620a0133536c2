"""Integrands with elementary antiderivatives: rational functions, and powers and logarithms of one line."""

from __future__ import annotations

import math

from infogeo_sym.algebra import powers, special
from infogeo_sym.algebra.element import Element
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
    for n in range(1, k):
        edge = field.zero if slope is None or value is None else slope / value**n
        plain = (edge + plain * a * (4 * n - 2)) / (room * n)
    lead = top[1] / (2 * a)
    return lead * of_derivative() + (top[0] - lead * b) * plain


def power(shape: Shape, record: Record) -> list[Term]:
    """f^(s−1) log^j f for one linear f, by its antiderivative, on any interval where f is positive."""
    variable, field = shape.variable, shape.constant.field
    bases = list(dict.fromkeys([*shape.powers, *(g.args[0] for g in shape.logs)]))
    line = variable.line(bases[0]) if len(bases) == 1 and not shape.exponent else None
    if line is None:
        raise NotClosed
    (base,), u = bases, variable.element
    (s,), multiplier = shape.over(base)
    s, terms = s + 1, []  # (n, j, coefficient) of f^(s+n−1) log^j f
    for (j,), part in shapes.by_logs(multiplier, base).items():
        depth = shapes.pole_order(part, variable, base)
        top = variable.polynomial(variable.at((u - line[0]) / line[1])(part * base**depth)) or []
        terms += [(n - depth, j, c) for n, c in enumerate(top) if c]
    results = []
    for end, sign in ((variable.low, -1), (variable.high, 1)):
        value = None if end is None else variable.at(end)(base)
        if value is None:
            record.require(-s - max(n for n, _, _ in terms), "at infinity")
        elif not value:
            record.require(s + min(n for n, _, _ in terms), "at an end of its range")
        elif not field.signs.is_positive(value):
            raise NotClosed
        else:
            log = powers.log(value)
            total = field.dot((c * value**n, _power_antiderivative(s + n, j, log)) for n, j, c in terms)
            results.append(shape.result(total * sign / line[1], s * log))
    record.note("powers and logarithms of {}: an elementary antiderivative", base)
    return results


def _power_antiderivative(s: Element, j: int, log: Element) -> Element:
    """∫ f^(s−1) log^j f df, divided by f^s."""
    if not s:
        return log ** (j + 1) / (j + 1)
    return s.field.sum(log ** (j - k) * (-1) ** k * math.perm(j, k) / s ** (k + 1) for k in range(j + 1))
