"""An honest Integral or Sum, for what no route closes, with location and scale taken out where they can be."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import sympy

from infogeo_sym.algebra import powers
from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.ring import Element
from infogeo_sym.expectation.regions import Region
from infogeo_sym.expectation.term import Record, Term, Variable


def as_typed(factors: Sequence[sympy.Expr], space: Mapping[sympy.Symbol, Range]) -> sympy.Expr:
    """The integral over the whole space as it stands, with constant factors outside."""
    parts = [part for factor in factors for part in sympy.Mul.make_args(factor)]
    outside = sympy.Mul(*(part for part in parts if symbols_of(part).isdisjoint(space)))
    body = sympy.Mul(*(part for part in parts if not symbols_of(part).isdisjoint(space)))
    for symbol, extent in reversed(space.items()):
        body = (sympy.Sum if extent.integer else sympy.Integral)(body, (symbol, *extent.limits))
    return outside * body


def _placement(density: Term, variable: Variable) -> tuple[Element, Element]:
    """A location and a scale that the density's shape does not depend on, found from the slope of its logarithm."""
    field, x = density.field, variable.symbol
    slope = density.weight.diff(x) + field.sum(f.diff(x) / f for f in density.factors)
    ends = [end for end in (variable.low, variable.high) if end is not None]
    symbols = sorted(field.free_symbols(slope) - {x}, key=field.index)
    location, scale = ends[0] if ends else field.zero, field.one
    if len(ends) == 2:
        return location, ends[1] - location
    for symbol in symbols if not ends and slope.diff(x) else ():
        if (speed := (slope.diff(symbol) / slope.diff(x)).rational) and not location:
            location = field.symbol(symbol) * -speed
    shape = (variable.element - location) * slope
    for symbol in (
        s for s in symbols if not location.depends_on(s) and field.signs.is_positive(field.symbol(s))
    ):
        stretch = (variable.element - location) * shape.diff(x)
        if stretch and (power := (field.symbol(symbol) * shape.diff(symbol) / stretch).rational):
            scale = scale * powers.power(field.symbol(symbol), -power)
    return location, scale


def standardised(
    field: Field, region: Region, factors: Sequence[sympy.Expr], record: Record
) -> Element | None:
    """The integral over a region of one continuous variable, if a location or a scale can be taken out."""
    (variable,), (x,) = region.variables, region.conversion.values
    location, scale = _placement(region.term(factors[:1]), variable)
    if (
        not (field.free_symbols(location) | field.free_symbols(scale))
        and variable.element == region.conversion.values[x]
        and not any(f.has(sympy.Abs, sympy.Piecewise, sympy.sign) for f in factors)
    ):
        return None
    key = ("standard", variable.symbol, location, scale)
    if key not in field.tables:
        low, high = (
            None if end is None else (end - location) / scale for end in (variable.low, variable.high)
        )
        new = Variable.new(field, "z", low, high)
        field.tables[key] = new, field.substitution({variable.symbol: location + scale * new.element})
    new, move = field.tables[key]
    term = region.term(factors).mapped(move).times(scale)
    outside, inside = _separate(term, new)
    taken = {s.name for s in field.domain.symbols if s != x}
    z = sympy.Symbol(next(name for name in ("z", "u", "v", "z_") if name not in taken), real=True)
    record.note(
        "no closed form: with {} = {}, an integral remains",
        x,
        replace_symbols(move(variable.element).expr, {new.symbol: z}),
    )
    body = replace_symbols(sympy.Mul(*(element.expr for element in inside)), {new.symbol: z})
    limits = Range(new.low, new.high).map(lambda end: end.expr).limits
    return outside * field.convert(sympy.Integral(body, (z, *limits)))


def _separate(term: Term, variable: Variable) -> tuple[Element, list[Element]]:
    """The product of the factors that are free of the variable, and the others."""
    field = term.field
    free = (
        term.weight.collect(variable.mask).get((), field.zero)
        if not variable.poles(term.weight)
        else field.zero
    )
    outside, inside = powers.exp(free), {}
    for factor in (powers.exp(term.weight - free), *term.factors):
        coefficient, parts = factor.factored()
        moving = {n: power for n, power in parts.items() if field.factor_support[n] & variable.mask}
        outside = outside * field.assemble(coefficient, {n: p for n, p in parts.items() if n not in moving})
        for number, power in moving.items():
            inside[number] = inside.get(number, 0) + power
    return outside, [field.factor(number) ** power for number, power in inside.items()]
