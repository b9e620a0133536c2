"""Generators for sine and cosine: one pair for each simple angle, with cos² = 1 − sin²."""

from __future__ import annotations

from fractions import Fraction

import sympy

from infogeo_sym.algebra import powers
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.polynomials import monomials

Pair = tuple[Element, Element]  # (cosine, sine)


def cos(angle: Element) -> Element:
    return pair(angle)[0]


def sin(angle: Element) -> Element:
    return pair(angle)[1]


def pair(angle: Element) -> Pair:
    """The cosine and sine, by the addition formulas over the terms of the angle."""
    field = angle.field
    result = field.one, field.zero
    below = angle.bottom()
    for term in monomials(angle.numerator):
        result = _add(result, _simple(field.monomial(*term) / below))
    return result


def _add(a: Pair, b: Pair) -> Pair:
    return a[0] * b[0] - a[1] * b[1], a[1] * b[0] + a[0] * b[1]


def _multiple(unit: Pair, n: int) -> Pair:
    result = unit[0].field.one, unit[0].field.zero
    for _ in range(abs(n)):
        result = _add(result, unit)
    return result if n >= 0 else (result[0], -result[1])


def _simple(angle: Element) -> Pair:
    field = angle.field
    lead = angle.numerator.leading_coefficient()
    size = Fraction(int(lead.p), int(lead.q))
    shape = angle / size
    generators = field.members(shape.support)
    if len(generators) == 1 and shape == generators[0].element:
        inverse = generators[0]
        if inverse.kind == "constant" and inverse.expr is sympy.pi and 12 % size.denominator == 0:
            turn = sympy.pi * sympy.Rational(size)
            return field.convert(sympy.cos(turn)), field.convert(sympy.sin(turn))
        if inverse.kind in ("atan", "asin") and size.denominator == 1 and abs(size) <= powers.HEIGHT:
            (t,) = inverse.args
            if inverse.kind == "asin":
                return _multiple((powers.sqrt(1 - t * t), t), int(size))
            scale = powers.power(1 + t * t, Fraction(-1, 2))
            return _multiple((scale, t * scale), int(size))
    units: dict[Fraction, Pair] = field.tables.setdefault(("angle", shape), {})
    for _ in range(4):
        for unit, known in units.items():
            if (size / unit).denominator == 1 and abs(size / unit) <= powers.HEIGHT:
                return _multiple(known, int(size / unit))
        finest = min(units, default=None)
        if finest is None or (size / finest).denominator not in (2, 4, 8):
            break
        units[finest / 2] = _halve(shape * (finest / 2), units[finest])
    # Under an integral cos 2u is best left whole; elsewhere cos u is likely to turn up beside it.
    whole = abs(size.numerator) > powers.HEIGHT or any(s.is_Dummy for s in field.free_symbols(shape))
    unit = abs(size) if whole else Fraction(1, size.denominator)
    sine = _generator("sin", shape * unit, None)
    units[unit] = _generator("cos", shape * unit, 1 - sine * sine), sine
    return _multiple(units[unit], int(size / unit))


def _halve(angle: Element, double: Pair) -> Pair:
    square = (1 + double[0]) / 2
    cosine = _generator("cos", angle, None if square.below else square)
    return cosine, double[1] / (2 * cosine)


def _generator(kind: str, angle: Element, square: Element | None) -> Element:
    field = angle.field
    function, other = (sin, cos) if kind == "sin" else (cos, lambda a: -sin(a))

    def bounds() -> Range:
        pi = field.convert(sympy.pi)
        phase = angle if kind == "sin" else angle + pi / 2
        if field.signs.is_positive(phase) and field.signs.is_positive(pi - phase):
            return Range(field.zero, field.one, high_closed=True)
        return Range(-field.one, field.one, False, True, True)

    return field.generator(
        (kind, angle),
        kind,
        [angle],
        lambda: getattr(sympy, kind)(angle.expr, evaluate=False),
        relation=None if square is None else (2, square),
        rebuild=lambda _, image: function(image),
        partial=lambda _: other(angle),
        bounds=bounds,
    )
