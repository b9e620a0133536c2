"""The Fisher metric and the cubic form of a family, each entry by the first route that closes it."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import differentiate
from infogeo_sym.errors import DivergenceError, DomainError, InfiniteInformationError, PrecisionError
from infogeo_sym.expectation.integrator import Value, strongest
from infogeo_sym.expectation.term import Step
from infogeo_sym.geometry.components import Components, Index, symmetric
from infogeo_sym.geometry.formulas import dually_flat

if TYPE_CHECKING:
    from infogeo_sym.families.family import Family


def moments(family: Family, rank: int) -> tuple[Components, list[Step]]:
    """E[∂_i l ∂_j l] for rank 2 and E[∂_i l ∂_j l ∂_k l] for rank 3, with the steps taken."""
    chart = family.chart
    indices = list(itertools.combinations_with_replacement(chart.axes, rank))
    entry = _from_structure(family) if family.eta is not None else functools.partial(_from_scores, family)
    values = {index: entry(index) for index in indices}
    conditions = strongest(
        chart.field, [c for value in (family.mass, *values.values()) for c in value.conditions]
    )
    table = {index: value.element for index, value in values.items()}
    components = Components.of(chart, table, symmetric, conditions)
    for index in ((i,) * rank for i in chart.axes):
        if cause := divergence_everywhere(family, Value(table[index], conditions)):
            raise _infinite(family, index, cause)
    return components, list(dict.fromkeys(step for value in values.values() for step in value.steps))


def by_definition(family: Family, rank: int) -> Components:
    """The same moments, each asked of the family as a plain expectation."""
    return Components(
        family.chart,
        rank,
        lambda *index: family.expected(*(family.scores[i] for i in index)).element,
        symmetric,
    )


def _from_structure(family: Family) -> Callable[[Index], Value]:
    structure, eta = family.structure, family.eta
    assert structure is not None and eta is not None
    words = "exponential family with statistics {} and natural parameters {}; η = ∂ψ/∂θ gives every moment"
    steps = (Step(words, (tuple(structure.statistics), tuple(structure.theta))),)
    return lambda index: Value(dually_flat(family.chart, structure.theta, eta, *index), (), steps)


def _from_scores(family: Family, index: Index) -> Value:
    scores = [family.scores[i] for i in index]
    try:
        return (
            family.closed_expectation(*scores)
            or _by_bartlett(family, index)
            or family.open_expectation(*scores)
        )
    except DivergenceError as error:
        raise _infinite(family, index, error) from None


def _by_bartlett(family: Family, index: Index) -> Value | None:
    """g_ij = −E[∂_i∂_j l] and C_ijk = ∂_i g_jk + ∂_j g_ik + ∂_k g_ij + 2E[∂_i∂_j∂_k l], where l is smooth."""
    if not family.is_smooth:
        return None
    derivative = functools.reduce(
        differentiate, (family.coordinates[i] for i in index[1:]), family.scores[index[0]]
    )
    value = family.closed_expectation(derivative)
    if value is None:
        return None
    element = -value.element
    if len(index) == 3:
        i, j, k = index
        element = family.g.slope(i, j, k) + family.g.slope(j, i, k) + family.g.slope(k, i, j) - 2 * element
    result = Value(
        element, value.conditions, (Step("Bartlett's identity replaces a product of scores"), *value.steps)
    )
    return result if result.is_closed else None


def _infinite(family: Family, index: Index, cause: Exception) -> DivergenceError:
    names = ", ".join(family.coordinates[i].name for i in index)
    if len(index) == 3:
        return DivergenceError(
            f"the cubic form does not exist: for C[{names}], {cause}; only α = 0 is available"
        )
    return InfiniteInformationError(
        f"the Fisher information is infinite: for g[{names}], {cause}; declare that parameter as a constant"
    )


def divergence_everywhere(family: Family, value: Value) -> DivergenceError | None:
    """Why an open integral diverges, if it is seen to at every point tried; one good point is enough."""
    if value.is_closed or len(family.sample) > 1 or value.element.expr.has(sympy.core.function.AppliedUndef):
        return None
    domain, cause = family.parameter_domain.extended({}, value.conditions), None
    failures, domain = 0, domain.covering(value.element.field.free_symbols(value.element))
    for point in itertools.chain(
        itertools.islice(domain.points(), 4), itertools.islice(domain.points(far=True), 8)
    ):
        try:
            next(balls.enclosures([value.element.expr], point, 40))
        except DivergenceError as error:
            cause = error
        except (PrecisionError, DomainError):
            failures += 1
            if failures == 2:  # each may take seconds
                break
        else:
            return None
    return cause
