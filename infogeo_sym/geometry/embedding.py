"""A map from a new chart into a manifold: a change of coordinates, or a submanifold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.domain import describe
from infogeo_sym.algebra.zero import trial_points
from infogeo_sym.errors import DomainError, InputError
from infogeo_sym.geometry import formulas
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import declare

if TYPE_CHECKING:
    from infogeo_sym.geometry.manifold import Manifold


@dataclass(frozen=True)
class Embedding:
    """`values` gives each coordinate of `ambient` in the symbols of `chart`."""

    ambient: Manifold
    chart: Chart
    values: dict[sympy.Symbol, sympy.Expr]

    def pull_back(self, t: Components) -> Components:
        return formulas.pull_back(t, self.chart, [self.chart.field.convert(v) for v in self.values.values()])


def read_embedding(ambient: Manifold, mapping: Any, parameters: Any, constants: Any, where: Any) -> Embedding:
    """Read a map, and refuse one that is seen to leave the old domain."""
    old = ambient.chart
    ranges = old.domain.ranges
    added = constants if isinstance(constants, Mapping) else dict.fromkeys(constants or ())
    kept = {symbol: ranges[symbol] for symbol in old.constants}
    given = tuple(mapping.values()) if isinstance(mapping, Mapping) else (mapping,)
    declared = declare(parameters, {**kept, **added}, where, given=given)
    values = reading.assignment(
        mapping, old.coordinates, lambda value: reading.expression(value, declared.names)
    )
    for x in old.coordinates:
        if x not in values and x.name not in declared.names:
            raise InputError(f"the map does not give {x}; write it in the new parameters")
    values = {x: values.get(x, declared.names.get(x.name)) for x in old.coordinates}
    others = [s for s in ranges if s not in values and s not in kept]  # sample variables
    if clash := [s for s in others if s.name in declared.names]:
        raise InputError(f"{clash[0]} is a sample variable; choose another name for the parameter")
    domain = declared.domain.extended({}, (c for c in old.domain.where if not c.has(*values)))
    for point in trial_points(domain, 6):
        for condition in (c for c in old.domain.conditions if not c.has(*others)):
            moved = condition.func(
                *(replace_symbols(side, values) for side in condition.args), evaluate=False
            )
            # An image such as exp(−10⁶) may be closer to the edge than any ball can tell.
            if not balls.holds(moved, point) and not (
                moved.is_Relational
                and balls.holds(sympy.Eq(*moved.args, evaluate=False), point)
                and point != domain.reference
            ):
                raise DomainError(
                    f"the map leaves the old domain: at {describe(point)} it breaks {condition}; "
                    "narrow the new ranges, or add `where`"
                )
    sample = {s: ranges[s].map(lambda end: replace_symbols(end, values)) for s in others}
    return Embedding(ambient, Chart(declared.parameters, declared.constants, domain.extended(sample)), values)
