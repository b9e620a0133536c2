"""An integrand as the kernels see it: powers of polynomials, one exponential and a rational multiplier."""

from __future__ import annotations

import math
from dataclasses import dataclass

from infogeo_sym.algebra import linear, powers
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Generator
from infogeo_sym.algebra.polynomials import bits
from infogeo_sym.expectation.term import NotClosed, Term, Variable

Logs = tuple[int, ...]


@dataclass(frozen=True)
class Shape:
    """exp(constant + exponent) · ∏ base^power · multiplier, for one variable.

    `exponent` is rational, no power is an integer, and the multiplier may hold any generators.
    """

    variable: Variable
    constant: Element
    exponent: Element
    powers: dict[Element, Element]
    factors: tuple[Element, ...]

    @classmethod
    def of(cls, term: Term, variable: Variable) -> Shape:
        field, weight = term.field, term.weight
        logs = weight.support & variable.mask & ~variable.bit
        if any(g.kind != "log" or not variable.is_rational(g.args[0]) for g in field.members(logs)):
            raise NotClosed
        if any(field.factor_support[number] & logs for number in weight.below):
            raise NotClosed
        parts = weight.collect(logs)
        rest, found = parts.pop((), field.zero), {}
        for key, power in parts.items():
            if len(key) > 1 or key[0][1] > 1 or power.support & variable.mask:
                raise NotClosed
            (base,) = field.generators[key[0][0]].args
            found[base] = power
        constant = constant_part(rest, variable)
        return cls(variable, constant, rest - constant, found, term.factors)

    @property
    def logs(self) -> list[Generator]:
        """The generators besides the variable that the multiplier depends on; they must be logarithms."""
        mask = 0
        for factor in self.factors:
            mask |= factor.support & self.variable.mask & ~self.variable.bit
        generators = self.constant.field.members(mask)
        if any(g.kind != "log" or not self.variable.is_rational(g.args[0]) for g in generators):
            raise NotClosed
        return generators

    def over(self, *bases: Element, poles: bool = False) -> tuple[list[Element], Element]:
        """The power of each base and the multiplier, if no other base has a power or a logarithm.

        Other factors may stand in the denominator only if `poles` is set.
        """
        if any(base not in bases for base in (*self.powers, *(g.args[0] for g in self.logs))):
            raise NotClosed
        field, allowed = self.constant.field, [*bases, *(-base for base in bases)]
        multiplier = field.product(self.factors)
        for pole, _ in self.variable.poles(multiplier):
            if not self.variable.is_rational(pole) or not (poles or pole in allowed):
                raise NotClosed
        return [self.powers.get(base, field.zero) for base in bases], multiplier

    def result(self, value: Element, weight: Element | int = 0) -> Term:
        return Term(self.constant + weight, (value,))


def constant_part(element: Element, variable: Variable) -> Element:
    """The constant term of the polynomial part of a rational function of the variable."""
    return quotient(element, variable)[0]


def quotient(element: Element, variable: Variable) -> list[Element]:
    """The coefficients of the polynomial part of a rational function of the variable."""
    field = element.field
    below = field.product(pole**power for pole, power in variable.poles(element))
    top, bottom = variable.polynomial(element * below), variable.polynomial(below)
    if top is None or bottom is None:
        raise NotClosed
    if len(bottom) == 1:
        return top
    result = [field.zero] * max(len(top) - len(bottom) + 1, 1)
    for k in range(len(top) - len(bottom), -1, -1):
        result[k] = top[k + len(bottom) - 1] / bottom[-1]
        for j, coefficient in enumerate(bottom):
            top[k + j] = top[k + j] - result[k] * coefficient
    return result


def by_logs(multiplier: Element, *bases: Element) -> dict[Logs, Element]:
    """The coefficients of the products of powers of the bases' logarithms."""
    field = multiplier.field
    masks = [getattr(field.find(("log", base)), "support", 0) for base in bases]
    indices = [next(bits(mask), -1) for mask in masks]
    return {
        tuple(dict(key).get(i, 0) for i in indices): part
        for key, part in multiplier.collect(sum(masks)).items()
    }


def pole_order(element: Element, variable: Variable, base: Element) -> int:
    return next((power for pole, power in variable.poles(element) if pole in (base, -base)), 0)


def order_at(multiplier: Element, variable: Variable, base: Element, enough: Element) -> int:
    """The order of the multiplier at the zero of a linear `base`, whose logarithm counts as a constant.

    The search stops once `enough` + order is provably positive.
    """
    line = variable.line(base)
    assert line is not None
    at, depth = variable.at(-line[0] / line[1]), pole_order(multiplier, variable, base)
    signs, order = base.field.signs, -depth
    if not signs.is_positive(enough + order):
        parts = list(by_logs(multiplier * base**depth, base).values())
        while order < 8 and not signs.is_positive(enough + order) and not any(map(at, parts)):
            parts, order = [part.diff(variable.symbol) for part in parts], order + 1
    return order


def degree(element: Element, variable: Variable) -> int:
    """The order of growth of a rational function at infinity."""
    index = variable.bit.bit_length() - 1
    below = sum((len(pole.coefficients(index)) - 1) * power for pole, power in variable.poles(element))
    return len(element.top().coefficients(index)) - 1 - below


def partial_fractions(
    element: Element, variable: Variable
) -> tuple[list[Element], list[tuple[Element, int, list[Element]]]]:
    """The polynomial part's coefficients, and (pole, k, numerator's coefficients) for each fraction."""
    field, u = element.field, variable.element
    whole, fractions = quotient(element, variable), []
    for pole, power in variable.poles(element):
        width = len(variable.polynomial(pole) or ()) - 1
        if not 1 <= width <= 2:
            raise NotClosed
        rest = element * pole**power
        for k in range(power, 0, -1):
            top = _residue(rest, pole, variable)
            fractions.append((pole, k, top))
            rest = (rest - field.sum(c * u**j for j, c in enumerate(top))) / pole if k > 1 else rest
    return whole, [fraction for fraction in fractions if any(fraction[2])]


def _residue(element: Element, pole: Element, variable: Variable) -> list[Element]:
    """A rational function modulo an irreducible polynomial of degree one or two."""
    field, u = element.field, variable.element
    if line := variable.line(pole):
        return [variable.at(-line[0] / line[1])(element)]

    def reduced(poly: Element) -> Element:
        return poly - pole * field.sum(c * u**k for k, c in enumerate(quotient(poly / pole, variable)))

    below = field.product(other**power for other, power in variable.poles(element))
    top, bottom = reduced(element * below), reduced(below)
    found = linear.combination(top, [bottom, reduced(bottom * u)], variable.mask) if top else {}
    if found is None:
        raise NotClosed
    return [found.get(k, field.zero) for k in range(2)]


def spread(j: int, shift: Element) -> list[tuple[int, Element]]:
    """(i, coefficient) in (L + shift)^j = Σ coefficient·L^i."""
    return [(i, shift ** (j - i) * math.comb(j, i)) for i in range(j + 1) if shift or i == j]


def log_of(element: Element) -> Element:
    return powers.log(powers.absolute(element))
