"""Observations as checked arrays."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sympy import Symbol

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.domain import Point, Range
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import DomainError, InputError, UnsupportedError
from infogeo_sym.families.family import Family

Array = np.ndarray[Any, Any]


@dataclass(frozen=True, eq=False)
class Sample:
    """`columns[k]` holds sample variable k; each observation counts `counts` times."""

    columns: Array
    counts: Array

    @property
    def weights(self) -> Array:
        return self.counts / self.counts.sum()

    def where(self, kept: Array) -> Sample:
        return Sample(self.columns[:, kept], self.counts[kept])

    def merged(self) -> Sample:
        """The same with equal observations counted together."""
        one = len(self.columns) == 1
        values, places = np.unique(self.columns, axis=None if one else 1, return_inverse=True)
        return Sample(values[None] if one else values, np.bincount(places.ravel(), self.counts))

    def thinned(self, size: int) -> Sample:
        """A random part, always the same."""
        if len(self.counts) <= size:
            return self
        places, counts = np.unique(
            np.random.default_rng(0).choice(len(self.counts), size, p=self.weights), return_counts=True
        )
        return Sample(self.columns[:, places], counts.astype(float))

    def quantile(self, values: Array, share: float) -> float:
        return float(
            np.quantile(np.repeat(values, np.ceil(self.weights * 20_000).astype(int)), share, method="higher")
        )


def read_columns(data: Any, variables: list[Symbol]) -> Array:
    """A sequence, an array with a row for each observation, or a table with a column for each variable."""
    names = [x.name for x in variables]
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        if all(name in data for name in names):
            data = [data[name] for name in names]
            return _finite(_floats(data).reshape(len(names), -1), names)
        if isinstance(data, Mapping):
            raise InputError(f"the data need a column named for each of {', '.join(names)}")
    array = _floats(data)
    if array.size and (array.shape[1:] != (len(names),) and (array.ndim, len(names)) != (1, 1)):
        raise InputError(
            f"the data have the shape {array.shape}; give a row for each observation of ({', '.join(names)})"
        )
    return _finite(np.ascontiguousarray(array.reshape(-1, len(names)).T), names)


def _floats(data: Any) -> Array:
    try:
        array = np.asarray(data)
        if array.dtype.kind not in "fiubO" or data is None:
            raise TypeError(f"their type is {array.dtype if data is not None else None}")
        return np.ma.filled(data.astype(float), np.nan) if np.ma.isMaskedArray(data) else array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the data must be an array of real numbers, with none missing: {error}") from None


def _finite(columns: Array, names: list[str]) -> Array:
    if not columns.size:
        raise InputError("the data are empty; give at least as many observations as there are parameters")
    for name, column in zip(names, columns, strict=True):
        if (bad := np.flatnonzero(~np.isfinite(column))).size:
            shown = "NaN" if np.isnan(column[bad[0]]) else "infinite"
            raise InputError(
                f"{name} is {shown} in observation {bad[0]} ({bad.size} such in all); drop or fill those"
            )
    return columns


def refuse_outside(outside: Array, columns: Array, space: Mapping[Symbol, Range], why: str) -> None:
    if (bad := np.flatnonzero(outside)).size:
        shown = ", ".join(f"{x} = {column[bad[0]]:g}" for x, column in zip(space, columns, strict=True))
        raise DomainError(
            f"observation {bad[0]} ({shown}) is outside the support: {why} ({bad.size} such in all); "
            "drop those, or choose another family",
            index=int(bad[0]),
        )


@exclusive
def off_the_ends(columns: Array, family: Family, constants: Point) -> Array:
    """The observations, with any at a harmless end, such as the exponential's 0, moved just inside it."""
    columns = columns.copy()
    for (x, extent), column in zip(family.space.items(), columns, strict=True):
        for end, side in ((extent.low, 1), (extent.high, -1)):
            if end is None or extent.integer or not end.free_symbols <= constants.keys():
                continue
            edge = float(balls.evaluate([end], constants, 17)[0])
            if (there := column == edge).any() and _is_harmless(family, {x: end}):
                column[there] += side * max(4 * np.spacing(abs(edge)), 1e-200)
    return columns


def _is_harmless(family: Family, end: Point) -> bool:
    """Whether the density is finite and positive at an end, at every point of the family."""
    field = Field(family.chart.domain)
    try:
        return field.signs.is_positive(field.convert(replace_symbols(family.density, end)))
    except (DomainError, UnsupportedError):  # the formula has no value there
        return False


def check_ranges(columns: Array, space: Mapping[Symbol, Range], constants: Point) -> None:
    """Refuse observations beyond the ends that the constants fix."""
    for (x, extent), column in zip(space.items(), columns, strict=True):
        outside = column != np.round(column) if extent.integer else np.zeros(len(column), bool)
        for end, side in ((extent.low, 1), (extent.high, -1)):
            if end is not None and end.free_symbols <= constants.keys():
                room = (column - float(balls.evaluate([end], constants, 17)[0])) * side
                outside |= room < 0 if extent.integer else room <= 0
        refuse_outside(outside, columns, space, f"{x} ranges over {extent}")
