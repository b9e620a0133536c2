"""The components of a tensor in a field, each independent one computed once, on demand."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import sympy

from infogeo_sym import limits
from infogeo_sym.algebra.element import Element
from infogeo_sym.errors import LimitError
from infogeo_sym.geometry.chart import Chart, Vector

Index = tuple[int, ...]
Symmetry = Callable[[Index], tuple[Index, int]]  # the independent index that one stands for, and the sign


def unsymmetric(index: Index) -> tuple[Index, int]:
    return index, 1


def symmetric(index: Index) -> tuple[Index, int]:
    return tuple(sorted(index)), 1


def symmetric_in_first_pair(index: Index) -> tuple[Index, int]:
    return (index if index[0] <= index[1] else (index[1], index[0], *index[2:])), 1


def symmetric_in_last_pair(index: Index) -> tuple[Index, int]:
    return (index if index[-2] <= index[-1] else (*index[:-2], index[-1], index[-2])), 1


def skew_in_last_pair(index: Index) -> tuple[Index, int]:
    i, j = index[-2:]
    return (index, int(i < j)) if i <= j else ((*index[:-2], j, i), -1)


def riemannian(index: Index) -> tuple[Index, int]:
    """Skew in each pair, and symmetric under their exchange."""
    (first, a), (second, b) = skew_in_last_pair(index[:2]), skew_in_last_pair(index[2:])
    return min(first + second, second + first), a * b


class Components:
    """`compute(*index)` gives a component. `conditions` must hold, beyond the domain, for any to exist."""

    kinks: tuple[sympy.Basic, ...] = ()  # what must hold besides for the components to be differentiable

    def __init__(
        self,
        chart: Chart,
        rank: int,
        compute: Callable[..., Element],
        symmetry: Symmetry = unsymmetric,
        conditions: Iterable[sympy.Basic] = (),
    ) -> None:
        self.chart, self.rank, self.symmetry = chart, rank, symmetry
        self.conditions = tuple(dict.fromkeys(conditions))
        self._compute = compute
        self._values: dict[Index, Element] = {}
        self._rows: dict[tuple[int | None, ...], Vector] = {}

    @classmethod
    def of(
        cls,
        chart: Chart,
        values: Mapping[Index, Any],
        symmetry: Symmetry = unsymmetric,
        conditions: Iterable[sympy.Basic] = (),
    ) -> Components:
        """Components from a table of elements or SymPy expressions, which needs only the independent ones."""

        def look_up(*index: int) -> Element:
            value = values[index]
            return value if isinstance(value, Element) else chart.field.convert(value)

        return cls(chart, len(next(iter(values))), look_up, symmetry, conditions)

    def __getitem__(self, index: Index) -> Element:
        value = self._values.get(index)
        if value is None:
            independent, sign = self.symmetry(index)
            if not sign:
                value = self.chart.field.zero
            elif independent == index:
                value = self.chart.shared.one_copy(self._compute(*index))
            else:
                value = self[independent] if sign > 0 else self.chart.shared.balance((), [self[independent]])
            self._values[index] = value
        return value

    def row(self, *index: int | None) -> Vector:
        """The components along the axis marked None."""
        row = self._rows.get(index)
        if row is None:
            at = index.index(None)
            entries = (self[(*index[:at], m, *index[at + 1 :])] for m in self.chart.axes)  # type: ignore[arg-type]
            row = self._rows[index] = self.chart.shared.vector(entries)
        return row

    def slope(self, axis: int, *index: int) -> Element:
        """The derivative of a component along a coordinate."""
        value = self[index]
        shared = self.chart.shared
        return value if value is shared.zero else shared.diff(value, self.chart.coordinates[axis])

    def indices(self) -> Iterator[Index]:
        if self.chart.dimension**self.rank > limits.COMPONENTS:
            raise LimitError(
                f"this tensor has over {limits.COMPONENTS:,} components; ask for single ones by index"
            )
        return itertools.product(self.chart.axes, repeat=self.rank)

    def independent(self) -> list[Index]:
        """The indices that the symmetry neither sets to zero nor ties to an earlier one."""
        return [index for index in self.indices() if self.symmetry(index) == (index, 1)]

    def map(self, function: Callable[[Element], Element]) -> Components:
        """The components under a linear map."""
        return Components(
            self.chart, self.rank, lambda *index: function(self[index]), self.symmetry, self.conditions
        )

    def __reduce__(self) -> tuple[Any, ...]:
        values = {index: self[index].expr for index in self.independent()} or {(0,) * self.rank: sympy.S.Zero}
        return Components.of, (self.chart, values, self.symmetry, self.conditions)


def needs(*parts: Components) -> list[sympy.Basic]:
    """The conditions of a result that is built from `parts`."""
    return [condition for part in parts for condition in part.conditions]
