"""Runs a kernel over arrays, a cache-sized block at a time, and passes on the points that it is unsure of."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from infogeo_sym.export.numerics.runtime.arithmetic import DOUBLES, EXTENDED, Kernel

BLOCK = 16_000  # points; an array stays below the 128 kB from which the allocator maps fresh pages
LIVE_BYTES = 1 << 25  # a kernel with very many variables gets shorter blocks
_SCALARS = frozenset([float, int, np.float64, np.float32, np.int64, np.int32])

# A tensor's shape, and its non-zero components as (flat position, number of the entry, sign).
Layout = tuple[tuple[int, ...], Sequence[tuple[int, int, int]]]


class Driver:
    """Evaluates in doubles, then in extended precision, then by `redo(point, checked)`.

    `kernel` gives the entries and `inside` tells whether a point is in the domain; either may be None.
    `redo` returns the entries at one point, and tests the domain itself unless `checked`. Outside the
    domain it raises an error, or if `lenient` returns NaN. `refusal` is the error for a bad argument.
    """

    def __init__(
        self,
        names: Sequence[str],
        layouts: Sequence[Layout],
        kernel: Kernel | None,
        inside: Kernel | None,
        redo: Callable[[list[float], bool], Sequence[float]],
        *,
        lenient: bool = False,
        several: bool = False,
        refusal: type[Exception] = ValueError,
    ) -> None:
        self.names, self.layouts, self.kernel, self.inside, self.redo = names, layouts, kernel, inside, redo
        self.lenient, self.several, self.refusal = lenient, several, refusal
        self.count = 1 + max((entry for _, places in layouts for _, entry, _ in places), default=-1)
        variables = kernel.__code__.co_nlocals if kernel else 1
        self.block = min(BLOCK, max(256, LIVE_BYTES // (8 * variables)))
        self.point: Callable[..., Any] | None = None  # straight code for Python floats, if there is any

    def __call__(self, *arguments: Any) -> Any:
        if self.point and _SCALARS.issuperset(map(type, arguments)):
            try:
                numbers = [*map(float, arguments)]
            except OverflowError as error:
                raise self.refusal("an argument is too large for a float") from error
            return self.point(*numbers)
        return self.arrays(*arguments)

    def retry(self, *point: float) -> Any:
        """One point that doubles have failed at, in extended precision and without the cost of arrays."""
        assert self.kernel is not None
        with np.errstate(all="ignore"):
            values, _, sure = self.kernel(EXTENDED, *map(EXTENDED.kind, point))
            if not sure:
                return self.arrays(*point)
            tables = [np.zeros((math.prod(axes), 1)) for axes, _ in self.layouts]
            self._store(values, 0, tables)
        return self._results(tables, ())

    def _array(self, name: str, argument: Any) -> Any:
        try:
            array = np.asarray(argument)
            if array.dtype.kind not in "fiubO" or argument is None:
                raise TypeError(array.dtype)
            return (
                np.ma.filled(argument.astype(float), np.nan)
                if _masked(argument)
                else np.asarray(array, float)
            )
        except (TypeError, ValueError, OverflowError) as error:
            raise self.refusal(f"{name} must be a real number or an array of real numbers") from error

    def arrays(self, *arguments: Any) -> Any:
        arrays = [*map(self._array, self.names, arguments)]
        shapes = {x.shape for x in arrays if x.ndim} or {()}
        try:
            shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
        except ValueError:
            shown = ", ".join(f"{name} {x.shape}" for name, x in zip(self.names, arrays, strict=True))
            raise self.refusal(f"the shapes of the arguments do not broadcast: {shown}") from None
        size = math.prod(shape)
        columns = [
            x.flat[0] if x.size == 1 else (x if x.shape == shape else np.broadcast_to(x, shape)).reshape(-1)
            for x in arrays
        ]
        # Each component is one run of memory; the tensor's axes are moved last without a copy.
        tables = [
            (np.empty if len(places) == math.prod(axes) else np.zeros)((math.prod(axes), size))
            for axes, places in self.layouts
        ]
        with np.errstate(all="ignore"):
            waiting, held = [], 0
            for start in range(0, size, self.block):
                stop = min(start + self.block, size)
                sure = self._try(DOUBLES, columns, slice(start, stop), tables)
                if sure is not True:
                    waiting.append(start + np.flatnonzero(~np.broadcast_to(sure, stop - start)))
                    held += len(waiting[-1])
                if held >= self.block or (held and stop == size):
                    self._repair(columns, np.concatenate(waiting), tables)
                    waiting, held = [], 0
        return self._results(tables, shape)

    def _results(self, tables: list[Any], shape: tuple[int, ...]) -> Any:
        results = [
            table.T.reshape(shape + axes)[()] for table, (axes, _) in zip(tables, self.layouts, strict=True)
        ]
        return tuple(results) if self.several else results[0]

    def _store(self, values: Any, at: Any, tables: list[Any]) -> None:
        for table, (_, places) in zip(tables, self.layouts, strict=True):
            for position, entry, sign in places:
                table[position, at] = values[entry] if sign > 0 else 0.0 - values[entry]

    def _try(self, f: Any, columns: list[Any], at: Any, tables: list[Any]) -> Any:
        if self.kernel is None:
            return False
        points = _select(columns, at)
        values, _, sure = self.kernel(f, *(points if f is DOUBLES else map(f.kind, points)))
        self._store(values, at, tables)
        return sure

    def _repair(self, columns: list[Any], at: Any, tables: list[Any]) -> None:
        points = _select(columns, at)
        (inside,), _, checked = self.inside(DOUBLES, *points) if self.inside else ((True,), (), False)
        outside = np.zeros(len(at), bool) | (checked & (inside ^ True))
        for column in points:
            outside |= ~np.isfinite(column)
        checked = np.broadcast_to(checked, len(at))
        if outside.any():
            if not self.lenient:
                self.redo(_rows(columns, at[outside][:1])[0].tolist(), False)  # says what is wrong
            for table in tables:
                table[:, at[outside]] = np.nan
            at, checked = at[~outside], checked[~outside]
        if len(at) and EXTENDED.coarse > 1:
            unsure = ~np.broadcast_to(self._try(EXTENDED, columns, at, tables), len(at))
            at, checked = at[unsure], checked[unsure]
        if not len(at):
            return
        known: dict[tuple[float, ...], Sequence[float]] = {}
        found = np.empty((len(at), self.count))
        for k, point in enumerate(_rows(columns, at).tolist()):
            if (key := tuple(point)) not in known:
                known[key] = self.redo(point, checked[k])
            found[k] = known[key][: self.count]
            if known[key] and math.isnan(known[key][0]):
                for table in tables:
                    table[:, at[k]] = np.nan
        self._store(found.T, at, tables)


def _masked(argument: Any) -> bool:
    return isinstance(argument, np.ndarray) and hasattr(argument, "mask")


def _select(columns: list[Any], at: Any) -> list[Any]:
    """Some points. A single one comes as NumPy scalars, which are faster than arrays of one."""
    if not isinstance(at, slice) and len(at) == 1:
        at = at[0]
    return [column[at] if column.ndim else column for column in columns]


def _rows(columns: list[Any], at: Any) -> Any:
    return np.stack([np.broadcast_to(column, len(at)) for column in _select(columns, at)], axis=-1)
