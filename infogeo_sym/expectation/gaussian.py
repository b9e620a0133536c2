"""Polynomials against e^(bu) and e^(−au² + bu), on any interval."""

from __future__ import annotations

from infogeo_sym.algebra import powers, special
from infogeo_sym.algebra.element import Element
from infogeo_sym.expectation.shape import Shape
from infogeo_sym.expectation.term import NotClosed, Record, Term


def _polynomials(shape: Shape, degree: int) -> tuple[list[Element], list[Element]]:
    exponent = shape.variable.polynomial(shape.exponent)
    if exponent is None or len(exponent) != degree + 1:
        raise NotClosed
    multiplier = shape.variable.polynomial(shape.over()[1])
    assert multiplier is not None
    return exponent, multiplier


def _at_ends(shape: Shape, coefficients: list[Element]) -> list[Term]:
    """[P(u) e^exponent] between the finite ends."""
    variable, field = shape.variable, shape.constant.field
    return [
        shape.result(
            field.sum(c * end**n for n, c in enumerate(coefficients)) * sign, variable.at(end)(shape.exponent)
        )
        for end, sign in ((variable.low, -1), (variable.high, 1))
        if end is not None
    ]


def exponential(shape: Shape, record: Record) -> list[Term]:
    """P(u) e^(bu), by its antiderivative; b may have either sign on a finite interval."""
    (_, b), rest = _polynomials(shape, 1)
    for end, sign in ((shape.variable.low, 1), (shape.variable.high, -1)):
        if end is None:
            record.require(b * sign, "at infinity")
    for n in range(len(rest) - 1, -1, -1):
        rest[n] = (rest[n] - (rest[n + 1] * (n + 1) if n + 1 < len(rest) else 0)) / b
    record.note("exponential kernel in {}, with rate {}: integrated by parts", shape.variable.element, -b)
    return _at_ends(shape, rest)


def gaussian(shape: Shape, record: Record) -> list[Term]:
    """P(u) e^(−au² + bu) = (Q e^(…))′ + c·e^(…), and the last term integrates to an error function."""
    (_, b, a), rest = _polynomials(shape, 2)
    variable, field, a = shape.variable, a.field, -a
    if variable.low is None or variable.high is None:
        record.require(a, "at infinity")
    elif not field.signs.is_positive(a):
        raise NotClosed
    boundary, scale = [field.zero] * len(rest), -1 / (2 * a)
    for n in range(len(rest) - 1, 0, -1):
        q = boundary[n - 1] = rest[n] * scale
        rest[n - 1] = rest[n - 1] - b * q
        if n > 1:
            rest[n - 2] = rest[n - 2] - q * (n - 1)
    centre = b / (2 * a)
    low, high = (
        None if end is None else (end - centre) * powers.sqrt(a) for end in (variable.low, variable.high)
    )
    if low is not None and high is not None:
        share = (special.erf(high) - special.erf(low)) / 2
    else:
        share = (
            special.erfc(low) / 2
            if low is not None
            else special.erfc(-high) / 2
            if high is not None
            else field.one
        )
    record.note("Gaussian kernel in {}, with mean {} and variance {}", variable.element, centre, -scale)
    whole = shape.result(rest[0] * share, b * centre / 2 + powers.log(special.pi(field) / a) / 2)
    return [whole, *_at_ends(shape, boundary)]
