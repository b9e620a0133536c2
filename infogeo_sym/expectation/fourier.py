"""Sines and cosines against the exponential, Gaussian, gamma and Cauchy kernels.

Each wave e^(iωu) is integrated with a plain symbol in the place of i, and the real part is taken last.
"""

from __future__ import annotations

import math
from dataclasses import replace

from infogeo_sym.algebra import circular, gammas, powers, special
from infogeo_sym.algebra.element import Element
from infogeo_sym.expectation import gaussian
from infogeo_sym.expectation import shape as shapes
from infogeo_sym.expectation.shape import Shape
from infogeo_sym.expectation.term import NotClosed, Record, Term, Variable


def fourier(shape: Shape, record: Record) -> list[Term]:
    """A multiplier that is a polynomial in the sine and cosine of one multiple of the variable."""
    variable, field = shape.variable, shape.constant.field
    waves = [g for f in shape.factors for g in field.members(f.support & variable.mask & ~variable.bit)]
    if not waves or any(g.kind not in ("sin", "cos") or g.args != waves[0].args for g in waves):
        raise NotClosed
    (angle,), multiplier = waves[0].args, field.product(shape.factors)
    line = variable.line(angle)
    if (
        line is None
        or line[0]
        or not all(variable.is_rational(pole) for pole, _ in variable.poles(multiplier))
    ):
        raise NotClosed
    unit, wave = Variable.new(field, "i", None, None), Variable.new(field, "w", None, None)
    i, e = unit.element, wave.element
    move = field.substitution({variable.symbol: variable.element})
    for generator in waves:
        move.images[generator.index] = (e + 1 / e) / 2 if generator.kind == "cos" else i * (1 / e - e) / 2
    spectrum = move(multiplier)
    depth, results = shapes.pole_order(spectrum, wave, e), []
    for k, amplitude in enumerate(wave.polynomial(spectrum * e**depth) or (), -depth):
        if amplitude and k >= 0:
            terms = _wave(replace(shape, factors=(amplitude * (2 if k else 1),)), line[1] * k, i, record)
            results += [_real_part(term, unit) for term in terms]
    record.note("sines and cosines of {} are taken as complex exponentials", angle)
    return results


def _wave(shape: Shape, frequency: Element, i: Element, record: Record) -> list[Term]:
    variable, field = shape.variable, i.field
    u, exponent = variable.element, variable.polynomial(shape.exponent)
    moved = replace(shape, exponent=shape.exponent + i * frequency * u)
    if exponent is None:
        raise NotClosed
    if len(exponent) == 3 and variable.span == (None, None):
        return gaussian.gaussian(moved, record)
    if len(exponent) == 2 and variable.span == (0, None):
        (s,), multiplier = shape.over(u)
        top, rate = variable.polynomial(multiplier), -exponent[1]
        if top is None:
            raise NotClosed
        record.require(rate, "at infinity")
        if not field.signs.is_positive(s + 1):
            raise NotClosed
        value = field.sum(
            c * gammas.gamma(s + n + 1) / (rate - i * frequency) ** (n + 1) for n, c in enumerate(top)
        )
        return [
            shape.result(
                value, s * (i * special.atan(frequency / rate) - powers.log(rate**2 + frequency**2) / 2)
            )
        ]
    if len(exponent) <= 2 and variable.low is not None and variable.high is not None:
        if moved.exponent:
            return gaussian.exponential(moved, record)
        top = variable.polynomial(shape.over()[1]) or []
        spans = ((variable.high ** (n + 1) - variable.low ** (n + 1)) / (n + 1) for n in range(len(top)))
        return [shape.result(field.dot(zip(top, spans, strict=True)))]
    if len(exponent) == 1 and variable.span == (None, None):
        return [_residue(shape, frequency, i)]
    raise NotClosed


def _residue(shape: Shape, frequency: Element, i: Element) -> Term:
    """∫ R(u) e^(iωu) over the line, where R has one pair of complex poles."""
    variable, field = shape.variable, i.field
    multiplier = shape.over(poles=True)[1]
    poles = variable.poles(multiplier)
    quadratic = variable.polynomial(poles[0][0]) if len(poles) == 1 else None
    if quadratic is None or len(quadratic) != 3 or shapes.degree(multiplier, variable) > -2:
        raise NotClosed
    (c, b, a), (pole, order) = quadratic, poles[0]
    if not field.signs.is_positive(4 * a * c - b * b):
        raise NotClosed
    side = powers.absolute(frequency) / frequency if frequency else field.one
    centre, height = -b / (2 * a), powers.sqrt(4 * a * c - b * b) / (2 * powers.absolute(a)) * side
    regular = multiplier * (pole / (a * (variable.element - centre + i * height))) ** order
    for _ in range(order - 1):
        regular = regular.diff(variable.symbol) + regular * i * frequency
    value = (
        variable.at(centre + i * height)(regular)
        * 2
        * special.pi(field)
        * i
        * side
        / math.factorial(order - 1)
    )
    return shape.result(value, frequency * (i * centre - height))


def _complex(element: Element, unit: Variable) -> tuple[Element, Element]:
    """The real and imaginary parts of a rational function of i."""
    field = element.field

    def parts(poly: Element) -> tuple[Element, Element]:
        found = unit.polynomial(poly)
        if found is None:
            raise NotClosed
        real, imaginary = (
            field.sum(c * (-1) ** k for k, c in enumerate(found[start::2])) for start in (0, 1)
        )
        return real, imaginary

    for pole, power in unit.poles(element):
        x, y = parts(pole)
        element = element * (pole * (x - unit.element * y) / (x * x + y * y)) ** power
    return parts(element)


def _real_part(term: Term, unit: Variable) -> Term:
    (weight, phase), (x, y) = _complex(term.weight, unit), _complex(term.multiplier, unit)
    cosine, sine = circular.pair(phase)
    return Term(weight, (x * cosine - y * sine,))
