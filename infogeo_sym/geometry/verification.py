"""`verify`: the verdict on an equation between scalars or tensors."""

from __future__ import annotations

from typing import Any

from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import InputError
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.proof.vanishing import vanishes
from infogeo_sym.proof.verdict import Verdict
from infogeo_sym.syntax import reading


def _shape(value: Any) -> tuple[int, ...]:
    if hasattr(value, "shape"):
        return tuple(value.shape)
    return (len(value), *_shape(value[0])) if isinstance(value, list | tuple) and value else ()


@exclusive
def verify(lhs: Any, rhs: Any = 0, *, on: Manifold | None = None) -> Verdict:
    """Whether lhs = rhs on the domain of `on`: proved, refuted with a witness, or undecided."""
    tensors = [side for side in (lhs, rhs) if isinstance(side, Tensor)]
    chart = on.chart if on else tensors[0].chart if tensors else Chart((), (), Domain({}))
    field = chart.field

    def entries(side: Any) -> dict[tuple[int, ...], Any]:
        if isinstance(side, Tensor) and side.chart is chart:
            return {index: side.components[index] for index in side.components.indices()}
        return reading.array(
            side,
            _shape(side),
            lambda v: field.convert(reading.expression(v, chart.names, invent=reading.real_symbol)),
            "a side",
        )

    left, right = entries(lhs), entries(rhs)
    if not any(right.values()) and () in right:
        right = dict.fromkeys(left, field.zero)
    if left.keys() != right.keys():
        raise InputError(f"the two sides have different shapes, {_shape(lhs)} and {_shape(rhs)}")
    domain = chart.domain.extended({}, (t.conditions for t in tensors))
    return vanishes(
        ((str(list(index)) if index else "", left[index], right[index]) for index in left), domain
    )
