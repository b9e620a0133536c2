"""A sample space cut at the kinks of an integrand, so that one formula holds on each region."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import sympy

from infogeo_sym import limits
from infogeo_sym.algebra import powers
from infogeo_sym.algebra.calculus import switches
from infogeo_sym.algebra.conversion import Conversion
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.expectation.term import NotClosed, Term, Variable

MOST_CUTS = 64


@dataclass
class Region:
    """`conversion` puts the `variables`, or the points at which some are fixed, for the sample variables."""

    variables: list[Variable]
    conversion: Conversion
    _terms: dict[sympy.Expr, Term] = field(default_factory=dict)

    def term(self, factors: Sequence[sympy.Expr]) -> Term:
        """A product of expressions. After a zero the others are not looked at: they may be infinite."""
        term = Term(self.conversion.field.zero)
        for expr in factors:
            if expr not in self._terms:
                weight, rest = self.conversion.split(expr)
                self._terms[expr] = Term(weight, (rest,))
            term = term.times(*self._terms[expr].factors, weight=self._terms[expr].weight)
            if not term.factors[-1]:
                break
        return term


def root(factor: Element, symbol: sympy.Symbol) -> Element | None:
    """The zero of an element that is linear in the symbol, or in one logarithm, exponential or power of
    such.
    """
    ring = factor.field
    inner = ring.members(factor.support & ring.dependents(symbol))
    if len(inner) > 1 and all(generator.kind == "log" for generator in inner):
        slope = factor.top().coefficients(inner[0].index)[-1]
        level = (powers.exp(factor.top() / slope) - 1).top()
        return None if ring.members(level.support & ring.dependents(symbol))[1:] else root(level, symbol)
    line = factor.top().coefficients(inner[0].index) if len(inner) == 1 else []
    if (
        len(line) == 3
        and not line[1]
        and inner[0].kind == "symbol"
        and ring.signs.of(line[0] * line[2]) == -1
    ):
        side = ring.signs.of(inner[0].element)
        return powers.sqrt(-line[0] / line[2]) * side if side else None
    if len(line) != 2:
        return None
    generator, level = inner[0], -line[0] / line[1]
    if generator.kind == "symbol":
        return level
    if generator.kind == "log":
        return root(generator.args[0] - powers.exp(level), symbol)
    if generator.power is not None and ring.signs.is_positive(level):
        return root(powers.log(generator.element) - powers.log(level), symbol)
    return None


def cut(
    ring: Field, space: Mapping[sympy.Symbol, Range], kinks: Sequence[sympy.Expr], listed: int
) -> list[Region]:
    """The regions on which no switch changes sign. Runs of at most `listed` integers are taken point by
    point.
    """
    regions: list[Region] = []
    symbols = list(space)

    def descend(values: dict[sympy.Symbol, Element], variables: list[Variable]) -> None:
        if len(values) == len(symbols):
            regions.append(Region(variables, Conversion(ring, values)))
            if len(regions) > limits.OUTCOMES:
                raise NotClosed
            return
        extent = space[symbols[len(values)]].map(Conversion(ring, values))
        place(values, variables, extent.low, extent.high, 0, ())

    def place(
        values: dict[sympy.Symbol, Element],
        variables: list[Variable],
        low: Element | None,
        high: Element | None,
        depth: int,
        facts: tuple[tuple[Element, sympy.Symbol], ...],
    ) -> None:
        x = symbols[len(values)]
        integer = space[x].integer
        count = (high - low + 1).integer if integer and low is not None and high is not None else None
        if count is not None and low is not None and count <= max(listed, 1):
            for k in range(count):
                descend({**values, x: low + k}, variables)
            return
        variable = Variable.new(ring, x.name, low, high, integer)
        known = [(ring.substitution({old: variable.element})(fact), variable.symbol) for fact, old in facts]
        for fact, _ in known:
            ring.signs.assume(fact, strict=True)
        inner = {**values, x: variable.element}
        later = symbols[len(inner) :]
        factor = _unresolved(
            [k for k in kinks if k.has(x) and not k.has(*later)], Conversion(ring, inner), variable
        )
        if factor is None:
            descend(inner, [*variables, variable])
            return
        at, rising = root(factor, variable.symbol), ring.signs.of(factor.diff(variable.symbol))
        if at is None and not integer and ring.signs.of(variable.element) is None:
            factor, at, rising = variable.element, ring.zero, 1
        if at is None or not rising or depth > MOST_CUTS:
            raise NotClosed
        for part_low, part_high, side in _parts(variable, at):
            told = (*known, (factor * (side * rising), variable.symbol)) if side else ()
            place(values, variables, part_low, part_high, depth + 1, told)

    descend({}, [])
    return regions


def _unresolved(kinks: Sequence[sympy.Expr], convert: Conversion, variable: Variable) -> Element | None:
    """A factor of a switch that may vanish on the variable's range."""
    ring = convert.field
    for switch in kinks:
        element = convert(switch)
        for number, power in element.factored()[1].items() if element else ():
            sign = ring.signs.of_factor(number)
            open_question = sign is None and (power % 2 or variable.integer)
            if ring.factor_support[number] & variable.mask and (
                open_question or (variable.integer and sign and not sign.strict)
            ):
                return ring.factor(number)
    return None


def _parts(variable: Variable, at: Element) -> list[tuple[Element | None, Element | None, int]]:
    """The ranges on the two sides of a point and, among the integers, the point itself."""
    ring, low, high = at.field, variable.low, variable.high
    if (low is not None and not ring.signs.is_nonnegative(at - low)) or (
        high is not None and not ring.signs.is_nonnegative(high - at)
    ):
        raise NotClosed
    if not variable.integer:
        return [
            (a, b, side) for a, b, side in ((low, at, -1), (at, high, 1)) if a is None or b is None or b - a
        ]
    if at.rational is not None and at.integer is None:
        below = ring.constant(math.floor(at.rational))
        return [(low, below, -1), (below + 1, high, 1)]
    if not Conversion(ring, {}).is_count(at):
        raise NotClosed
    return [(low, at - 1, -1), (at, at, 0), (at + 1, high, 1)]


def kinks_of(factors: Sequence[sympy.Expr], space: Mapping[sympy.Symbol, Range]) -> tuple[sympy.Expr, ...]:
    """The switches that involve a sample variable, inner ones first."""
    return tuple(dict.fromkeys(s for factor in factors for s, _ in switches(factor) if s.has(*space)))
