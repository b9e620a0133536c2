"""What the means of some statistics must satisfy, whatever the distribution."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from infogeo_sym.algebra import linear, powers
from infogeo_sym.algebra.calculus import switches
from infogeo_sym.algebra.element import Element
from infogeo_sym.families.family import Family


def jensen_bounds(
    family: Family, statistics: Sequence[sympy.Expr], means: Sequence[sympy.Symbol]
) -> list[sympy.Basic]:
    """Each identity Σ convex(F_i) = affine(F) as the inequality Σ convex(η_i) < affine(η).

    So exp(log x) = x gives exp(η1) < η2 for the gamma family, and sin² + cos² = 1 the unit disc.
    """
    field = family.chart.field
    if any(map(switches, statistics)):
        return []
    own = list(map(field.convert, statistics))
    convex: list[tuple[Element, sympy.Expr]] = []
    for statistic, mean in zip(own, means, strict=True):
        convex.append((statistic**2, mean**2))
        if field.signs.is_positive(statistic):
            convex.append((1 / statistic, 1 / mean))
        if all(generator.kind == "log" for generator in field.members(statistic.support)):
            convex += [(powers.exp(statistic * sign), sympy.exp(mean * sign)) for sign in (1, -1)]
    shown = [sympy.S.One, *means, *(expr for _, expr in convex)]
    rows = linear.relations(
        [field.one, *own, *(element for element, _ in convex)], field.dependents(*family.sample)
    )
    bounds = []
    for k, row in enumerate(rows):
        curved = [j for j in row if j > len(own)]
        if k > len(own) and k not in row and all(field.signs.is_positive(-row[j]) for j in curved):
            left = shown[k] - sympy.Add(*(row[j].expr * shown[j] for j in curved))
            right = sympy.Add(*(row[j].expr * shown[j] for j in row if j not in curved))
            bounds.append(sympy.Lt(left, right, evaluate=False))
    return bounds
