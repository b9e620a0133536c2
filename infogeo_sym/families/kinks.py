"""An integral over a line with two kinks in an unknown order, taken for each order in turn."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from infogeo_sym.algebra.calculus import replace_symbols, switches
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.field import Field
from infogeo_sym.expectation.integrator import Integrator, Value
from infogeo_sym.expectation.regions import root


def integrate(integrator: Integrator, factors: Sequence[sympy.Expr]) -> Value | None:
    """The integral by the distance d between the kinks: in |d| if the two orders agree, else by cases."""
    field, space = integrator.field, integrator.space
    x = next(iter(space))
    if len(space) != 1 or space[x].integer or space[x].ends:
        return None
    found = [root(field.convert(s), x) for factor in factors for s, _ in switches(factor) if s.has(x)]
    places = [place for place in dict.fromkeys(found) if place is not None]
    if len(places) != 2 or None in found:
        return None
    gap = places[1] - places[0]
    free = [s for s in field.domain.symbols if gap.diff(s).rational and not field.domain.range_of(s).ends]
    if not free:
        return None
    symbol, distance = free[-1], sympy.Dummy("d", positive=True)
    wider = Field(field.domain.extended({distance: Range(sympy.S.Zero)}))
    sides = []
    for sign in (1, -1):
        position = field.symbol(symbol) + (field.symbol(distance) * sign - gap) / gap.diff(symbol)
        placed = (replace_symbols(factor, {symbol: position.expr}) for factor in factors)
        value = Integrator(wider, space, (*integrator.moving, distance)).closed(*placed)
        if value is None or any(condition.has(distance) for condition in value.conditions):
            return None
        sides.append(value)
    conditions = tuple(dict.fromkeys(c for side in sides for c in side.conditions))
    above, below = (side.element for side in sides)
    if not above - below:
        return Value(field.convert(replace_symbols(above.expr, {distance: sympy.Abs(gap.expr)})), conditions)
    cases = sympy.Piecewise(
        (replace_symbols(above.expr, {distance: gap.expr}), gap.expr >= 0),
        (replace_symbols(below.expr, {distance: -gap.expr}), True),
    )
    return Value(field.convert(cases), conditions)
