"""The Bessel kernels: K on the half-line, and I on the circle."""

from __future__ import annotations

import math

from infogeo_sym.algebra import powers, special
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.functions import besseli_d, besselk_d
from infogeo_sym.expectation import shape as shapes
from infogeo_sym.expectation.shape import Shape
from infogeo_sym.expectation.term import NotClosed, Record, Term, Variable


def bessel_k(shape: Shape, record: Record) -> list[Term]:
    """∫ u^(s−1) e^(−au − b/u) du = 2 (b/a)^(s/2) K_s(2√(ab)); logarithms are derivatives in s."""
    variable, field = shape.variable, shape.constant.field
    u = variable.element
    exponent = variable.polynomial(shape.exponent * u)
    if variable.span != (0, None) or exponent is None or len(exponent) != 3 or not exponent[0]:
        raise NotClosed
    (s,), multiplier = shape.over(u)
    s, a, b, pairs = s + 1, -exponent[2], -exponent[0], []
    record.require(a, "at infinity")
    record.require(b, "at an end of its range")
    scale, z = powers.sqrt(b) / powers.sqrt(a), 2 * powers.sqrt(a) * powers.sqrt(b)
    for (j,), part in shapes.by_logs(multiplier, u).items():
        depth = shapes.pole_order(part, variable, u)
        for n, c in enumerate(variable.polynomial(part * u**depth) or (), -depth):
            for i, binomial in shapes.spread(j, powers.log(scale)) if c else ():
                pairs.append((c * binomial * scale**n, special.ordered(besselk_d, i, s + n, z)))
    record.note("Bessel kernel in {}: moments are shifts and derivatives of K_s({}) at s = {}", u, z, s)
    return [shape.result(2 * field.dot(pairs), s * powers.log(scale))]


def circle(variable: Variable) -> tuple[Element, Element] | None:
    """The generators cos u and sin u, if u ranges over (−π, π) and they exist."""
    field = variable.element.field
    cosine, sine = (field.find((kind, variable.element)) for kind in ("cos", "sin"))
    if cosine is None or sine is None or variable.high != special.pi(field) or variable.low != -variable.high:
        return None
    return cosine, sine


def bessel_i(term: Term, variable: Variable, record: Record) -> list[Term]:
    """∫ cos^n u e^(κ cos u) du over a period is 2π I_0^(n)(κ); odd powers of sin u vanish."""
    if (pair := circle(variable)) is None:
        raise NotClosed
    field, both = term.field, pair[0].support | pair[1].support
    if any(e.support & variable.mask & ~both or variable.poles(e) for e in (term.weight, *term.factors)):
        raise NotClosed
    cos_index, sin_index = (g.support.bit_length() - 1 for g in pair)
    weight = term.weight.collect(both)
    constant, kappa = weight.pop((), field.zero), weight.pop(((cos_index, 1),), field.zero)
    if weight:
        raise NotClosed

    def moment(n: int) -> Element:
        parts = (
            special.ordered(besseli_d, 0, field.constant(2 * k - n), kappa) * math.comb(n, k)
            for k in range(n + 1)
        )
        return field.sum(parts) / 2**n

    pairs = []
    for key, c in term.multiplier.collect(both).items():
        n, (half, odd) = dict(key).get(cos_index, 0), divmod(dict(key).get(sin_index, 0), 2)
        pairs += [
            (c * ((-1) ** k * math.comb(half, k)), moment(n + 2 * k)) for k in range(half + 1) if not odd
        ]
    record.note("circular kernel in {}: moments are derivatives of 2π I_0({})", variable.element, kappa)
    return [Term(constant, (2 * special.pi(field) * field.dot(pairs),))]
