"""e- and m-projections of a point of a dually flat manifold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy

from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.element import Element
from infogeo_sym.errors import DomainError, InputError, StructureError
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.points import Point, Points, Values, loose, moved
from infogeo_sym.geometry.presentation import by_terms
from infogeo_sym.geometry.stationary import Minimum, Model
from infogeo_sym.geometry.tensor import Tensor

if TYPE_CHECKING:
    from infogeo_sym.geometry.legendre import Legendre


@dataclass(frozen=True)
class Projection:
    """The foot of a projection, as a `point` of the manifold and in the submanifold's own `parameters`.

    `divergence` is the least value. `is_unique` says that no other minimum can exist, as on a submanifold
    that is flat in the right sense; otherwise this is the lowest minimum that a numeric search has found.
    """

    point: Point
    parameters: Point
    divergence: Tensor
    is_unique: bool

    def __repr__(self) -> str:
        note = "" if self.is_unique else "\n(the lowest minimum found; the submanifold is curved)"
        return f"{self.point!r}\n{self.divergence!r}{note}"


def project(space: Legendre, p: Any, onto: Any, fixed: Mapping[Any, Any] | None, *, dual: bool) -> Projection:
    """The m-projection or, if `dual`, the e-projection."""
    name = "eta" if dual else "theta"
    if (onto is None) == (fixed is None) or not isinstance(fixed, Mapping | None):
        raise InputError(f"give either a submanifold to project on, or values to fix such as {name}={{0: 1}}")
    if fixed is None:
        values = _placement(space, onto)
        points = Points((space.chart, p), loose(onto.chart, []))
    else:
        points = Points((space.chart, p), loose(space.chart, list(fixed.values())))
    own, duals = (space.etas, space.thetas) if dual else (space.thetas, space.etas)
    potential, at = space.phi_element if dual else space.psi_element, points.at(0)
    target = list(map(at, duals))
    try:
        if fixed is None:
            inner, found = onto.chart, _on_submanifold(space, onto, values, points, target, dual=dual)
            foot = _ambient_point(onto, values, points, found)
        else:
            inner, found = space.chart, _on_level_set(space, fixed, points, target, dual=dual)
            foot = found.values
    except DomainError as error:
        raise StructureError(f"the projection does not exist: {error}") from None
    there, field = points.move(0, foot), points.field
    least = (
        there(potential)
        - at(potential)
        + field.dot((at(a) - there(a), y) for a, y in zip(own, target, strict=True))
    )
    conditions = (*points.conditions(0, space.conditions), *found.conditions)
    return Projection(
        Point(space.chart.coordinates, points.chart, foot, conditions),
        Point(inner.coordinates, points.chart, found.values, conditions, "u"),
        Tensor.scalar(points.chart, by_terms(least), "D", conditions),
        found.is_unique,
    )


def _placement(space: Legendre, onto: Any) -> Values:
    """The manifold's coordinates in those of the submanifold."""
    if isinstance(onto, Manifold):
        values, step = {u: u for u in onto.coordinates}, onto
        while step.chart is not space.chart and step.embedding is not None:
            values = {x: replace_symbols(v, values) for x, v in step.embedding.values.items()}
            step = step.embedding.ambient
        if step.chart is space.chart:
            return values
    raise InputError("the set to project on must be made by this manifold's own `submanifold`")


def _on_submanifold(
    space: Legendre, onto: Manifold, values: Values, points: Points, target: list[Element], *, dual: bool
) -> Minimum:
    field = onto.chart.field
    move = space.chart.field.substitution({x: field.convert(v) for x, v in values.items()}, field)
    theta, eta = list(map(move, space.thetas)), list(map(move, space.etas))
    parts = (eta, theta, move(space.phi_element)) if dual else (theta, eta, move(space.psi_element))
    conditions = [moved(condition, values) for condition in space.conditions]
    return Model(onto.chart, *parts, conditions).minimum(points, 1, target)


def _ambient_point(onto: Manifold, values: Values, points: Points, found: Minimum) -> list[Element]:
    images: dict[sympy.Symbol, Element] = {c: points.at(1).values[c] for c in onto.constants}
    images |= dict(zip(onto.coordinates, found.values, strict=True))
    return list(map(points.field.substitution(images).conversion, values.values()))


def _on_level_set(
    space: Legendre, fixed: Mapping[Any, Any], points: Points, target: list[Element], *, dual: bool
) -> Minimum:
    """In mixed coordinates the fixed ones take their values, and the others stay as they are at the point."""
    axes = [space.chart.axis(key) for key in fixed]
    if len(set(axes)) < len(axes):
        raise InputError("a coordinate is fixed twice")
    levels = dict(zip(axes, (points.at(1).values[slot] for slot in points.homes[1].coordinates), strict=True))
    inverse = space.mixed_inverse(frozenset(i for i in space.chart.axes if (i in levels) == dual))
    return Minimum(*inverse.at(points, 0, [levels.get(i, entry) for i, entry in enumerate(target)]), True)
