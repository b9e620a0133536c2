"""Recognising a submanifold that is straight in one system of affine coordinates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from infogeo_sym.algebra import linear
from infogeo_sym.algebra.element import Element
from infogeo_sym.geometry.chart import Chart


@dataclass(frozen=True)
class AffinePart:
    """On the submanifold, ambient coordinate a is origin[a] + Σ_k basis[k][a]·coordinates[k].

    `duals` and `offset` are the ambient dual coordinates paired with the basis and with the origin.
    """

    coordinates: list[Element]
    basis: list[list[Element]]
    duals: list[Element]
    offset: Element


def affine_part(chart: Chart, own: Sequence[Element], duals: Sequence[Element]) -> AffinePart | None:
    """The affine subspace that `own` fills as the chart's coordinates vary, if it fills one."""
    field = chart.field
    rows = linear.relations([field.one, *own], field.dependents(*chart.coordinates))[1:]
    free = [k for k, row in enumerate(rows, 1) if k in row]
    if len(free) != chart.dimension:
        return None
    origin, *basis = ([row.get(k, field.zero) for row in rows] for k in (0, *free))
    offset, *paired = (field.dot(zip(column, duals, strict=True)) for column in (origin, *basis))
    return AffinePart([own[k - 1] for k in free], basis, paired, offset)
