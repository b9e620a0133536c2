"""Exponential families, recognised in any parametrisation by separating the logarithm of the density."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from infogeo_sym.algebra import linear
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.zero import is_nonzero


@dataclass(frozen=True)
class Separation:
    """A function of x and ξ as carrier(x) + Σ θ^a(ξ) F_a(x) − ψ(ξ), with 1 and the θ^a independent."""

    statistics: list[Element]
    theta: list[Element]
    psi: Element
    carrier: Element


def separate(
    function: Element, sample: Sequence[sympy.Symbol], coordinates: Sequence[sympy.Symbol]
) -> Separation | None:
    """The separation, if no generator or denominator ties a sample variable to a coordinate."""
    field = function.field
    in_x, in_xi = field.dependents(*sample), field.dependents(*coordinates)
    supports = [field.factor_support[number] for number in function.below]
    if function.support & in_x & in_xi or any(mask & in_x and mask & in_xi for mask in supports):
        return None
    below = field.product(
        field.factor(n) ** p for n, p in function.below.items() if field.factor_support[n] & in_x
    )
    parts = (function * below).collect(in_x)
    # One monomial of the denominator stands for the constant function, which carries ψ.
    unit = below.collect(in_x)
    lead = min(unit)
    psi = -parts.get(lead, field.zero) / unit[lead]
    weights = {
        key: parts.get(key, field.zero) + psi * unit.get(key, field.zero) for key in sorted({*parts, *unit})
    }
    keys = sorted((key for key in weights if weights[key]), key=lambda key: sum(power for _, power in key))
    coefficients = [_varying(weights[key], in_xi) for key in keys]
    found = linear.relations([field.one, *coefficients], in_xi)[1:]
    own = [k for k, row in enumerate(found, 1) if k in row]
    statistics = [
        field.dot((row[k], field.monomial(key)) for row, key in zip(found, keys, strict=True) if k in row)
        / below
        for k in own
    ]
    theta = [coefficients[k - 1] for k in own]
    psi = _varying(psi, in_xi) if psi and not psi.support & in_xi else psi
    carrier = function + psi - field.dot(zip(theta, statistics, strict=True))
    return Separation(statistics, theta, psi, carrier)


def _varying(element: Element, mask: int) -> Element:
    """The element without its additive constant, where it plainly has one."""
    field = element.field
    if any(field.factor_support[number] & mask for number in element.below):
        return element
    return element - element.collect(mask).get((), field.zero)


def expectation_coordinates(
    structure: Separation, coordinates: Sequence[sympy.Symbol]
) -> list[Element] | None:
    """η = E[F] = ∂ψ/∂θ, if the family is full. This trusts that the density integrates to 1."""
    if len(structure.theta) != len(coordinates):
        return None
    inverse = linear.invert(
        [[theta.diff(x) for theta in structure.theta] for x in coordinates], is_nonzero
    ).inverse
    gradient = [structure.psi.diff(x) for x in coordinates]
    if inverse is None:
        return None
    return [structure.psi.field.dot(zip(row, gradient, strict=True)) for row in inverse]
