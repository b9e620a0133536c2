"""Efron's statistical curvature: how far a family is from being exponential."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

from infogeo_sym.algebra.calculus import differentiate
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.algebra.zero import decide_zero
from infogeo_sym.errors import DivergenceError
from infogeo_sym.expectation.integrator import strongest
from infogeo_sym.geometry import formulas
from infogeo_sym.geometry.components import Components, symmetric
from infogeo_sym.geometry.tensor import Tensor

if TYPE_CHECKING:
    from infogeo_sym.families.family import Family


@exclusive
def efron_curvature(family: Family) -> Tensor:
    """γ² = g^ac g^bd (Cov(∂_a∂_b l, ∂_c∂_d l) − Γ^(1)_ab,k Γ^(1)k_cd), the same in every chart.

    It is the variance of the second derivatives of l = log p that the scores do not explain.

    >>> import infogeo_sym as ig
    >>> efron_curvature(ig.from_density("1/(pi*(1 + (x - m)^2))", {"x": "R"}, {"m": "R"})).expr
    5/2
    """
    chart, field, g, inverse = family.chart, family.chart.field, family.g, family.g_inverse
    if family.eta is not None:
        return Tensor.scalar(chart, field.zero, "gamma2", g.conditions)
    pairs = list(itertools.combinations_with_replacement(chart.axes, 2))
    second = {(a, b): differentiate(family.scores[a], chart.coordinates[b]) for a, b in pairs}
    if not family.is_smooth:
        # A score that jumps has a point mass in its derivative, and Bartlett's identity then fails.
        for pair in pairs:
            if decide_zero(family.expected(second[pair]).element + g[pair], count=4).status == "nonzero":
                raise DivergenceError(
                    f"Efron's curvature is infinite: the score of {chart.coordinates[pair[0]]} jumps at a "
                    "place that moves with the parameters; declare that place as a constant"
                )
    try:
        lower, upper = family.nabla(1).lower, family.nabla(1).upper
        conditions = list(upper.conditions)
        residuals: dict[tuple[tuple[int, ...], ...], Element] = {}

        def residual(*indices: int) -> Element:
            ab, cd = key = tuple(sorted((symmetric(indices[:2])[0], symmetric(indices[2:])[0])))
            if key not in residuals:
                moment = family.expected(second[ab], second[cd])  # type: ignore[index]
                conditions.extend(moment.conditions)
                explained = field.dot((lower[(*ab, k)], upper[(k, *cd)]) for k in chart.axes)
                residuals[key] = moment.element - g[ab] * g[cd] - explained
            return residuals[key]

        def traced(b: int, d: int) -> Element:
            return field.dot((inverse[a, c], residual(a, b, c, d)) for a, c in g.indices() if inverse[a, c])

        value = formulas.trace(Components(chart, 2, traced, symmetric), inverse)[()]
    except DivergenceError as error:
        raise DivergenceError(
            f"Efron's curvature does not exist, for want of fourth moments: {error}"
        ) from None
    return Tensor.scalar(chart, value, "gamma2", strongest(field, conditions))
