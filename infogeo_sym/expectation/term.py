"""What the routes pass between them: integrands, variables, and the record of one integration."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sympy

from infogeo_sym.algebra import powers
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field, Substitution
from infogeo_sym.errors import DivergenceError


class NotClosed(Exception):
    """A route does not apply. Never seen by callers: the next route is tried, and last an open integral."""


@dataclass(frozen=True)
class Term:
    """exp(weight)·∏ factors. The factors stay apart, so that a change of variable maps each score once."""

    weight: Element
    factors: tuple[Element, ...] = ()

    @property
    def field(self) -> Field:
        return self.weight.field

    @property
    def multiplier(self) -> Element:
        return self.field.product(self.factors)

    @property
    def value(self) -> Element:
        multiplier = self.multiplier
        return multiplier * powers.exp(self.weight) if multiplier else multiplier

    def times(self, *factors: Element, weight: Element | int = 0) -> Term:
        return Term(self.weight + weight, (*self.factors, *factors))

    def scaled(self, factor: Element) -> Term:
        """With the first factor, which is the density's own, multiplied; so a Jacobian can cancel against
        it.
        """
        first, *others = self.factors or (self.field.one,)
        return Term(self.weight, (first * factor, *others))

    def mapped(self, substitution: Substitution) -> Term:
        return Term(substitution(self.weight), tuple(map(substitution, self.factors)))


def gathered(terms: Iterable[Term]) -> list[Term]:
    """The non-zero terms, with those of equal weight added up."""
    groups: dict[Element, list[Term]] = {}
    for term in terms:
        if all(term.factors):
            groups.setdefault(term.weight, []).append(term)
    merged = [
        group[0] if len(group) == 1 else Term(weight, (weight.field.sum(t.multiplier for t in group),))
        for weight, group in groups.items()
    ]
    return [term for term in merged if all(term.factors)]


@dataclass(frozen=True)
class Variable:
    """A variable of integration between two elements; None is an infinite end."""

    symbol: sympy.Symbol
    element: Element
    low: Element | None
    high: Element | None
    integer: bool = False

    @classmethod
    def new(
        cls, field: Field, name: str, low: Element | None, high: Element | None, integer: bool = False
    ) -> Variable:
        symbol = field.local(name, Range(low, high, integer, integer, integer))
        return cls(symbol, field.symbol(symbol), low, high, integer)

    @property
    def mask(self) -> int:
        """The generators that depend on the variable."""
        return self.element.field.dependents(self.symbol)

    @property
    def bit(self) -> int:
        return self.element.support

    @property
    def span(self) -> tuple[Any, Any]:
        """The ends as rationals where they are; None if infinite, and the element otherwise."""
        low, high = (
            end if end is None or end.rational is None else end.rational for end in (self.low, self.high)
        )
        return low, high

    def is_rational(self, element: Element) -> bool:
        return not element.support & self.mask & ~self.bit

    def polynomial(self, element: Element) -> list[Element] | None:
        """The coefficients of a polynomial in the variable, or None for any other element."""
        mask, supports = self.mask, element.field.factor_support
        if not self.is_rational(element) or any(supports[number] & mask for number in element.below):
            return None
        return element.coefficients(self.bit.bit_length() - 1)

    def line(self, element: Element) -> tuple[Element, Element] | None:
        """(intercept, slope), if the element is of degree one in the variable."""
        found = self.polynomial(element)
        return (found[0], found[1]) if found is not None and len(found) == 2 else None

    def poles(self, element: Element) -> list[tuple[Element, int]]:
        """The factors of the denominator that depend on the variable, with their powers."""
        field, mask = element.field, self.mask
        return [
            (field.factor(n), power) for n, power in element.below.items() if field.factor_support[n] & mask
        ]

    def at(self, value: Element) -> Substitution:
        field = value.field
        key = ("at", self.symbol, value)
        if key not in field.tables:
            field.tables[key] = field.substitution({self.symbol: value})
        return field.tables[key]


@dataclass(frozen=True)
class Step:
    """One line of a derivation: words with a {} for each formula. Formulas are written only when shown."""

    words: str
    formulas: tuple[Element | sympy.Basic | tuple[Element, ...], ...] = ()


@dataclass
class Record:
    """What one integration needed and did. `moving` are the symbols in which results get differentiated."""

    moving: tuple[sympy.Symbol, ...]
    positive: list[Element] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    attempts: int = 0

    def note(self, words: str, *formulas: Element | sympy.Basic) -> None:
        self.steps.append(Step(words, formulas))

    def require(self, quantity: Element, place: str) -> None:
        """The integral converges at `place` exactly where `quantity` is positive."""
        signs = quantity.field.signs
        if not signs.is_positive(quantity):
            if signs.is_nonnegative(-quantity):
                raise DivergenceError(f"the integral diverges {place}")
            self.positive.append(quantity)
