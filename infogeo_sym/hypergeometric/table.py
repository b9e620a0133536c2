"""Contingency tables of any number of ways, given some of their margins."""

from __future__ import annotations

import itertools
import math
import numbers
import os
from collections.abc import Sequence
from typing import Any

from infogeo_sym.errors import InputError, LimitError
from infogeo_sym.hypergeometric import spreadsheet, values
from infogeo_sym.hypergeometric.distribution import AHypergeometric
from infogeo_sym.hypergeometric.lattice import Matrix, Vector, dot, last_nonzero
from infogeo_sym.hypergeometric.sheet import Sheet, from_frame
from infogeo_sym.syntax import reading


def _positions(given: Any, sizes: Sequence[int], what: str) -> tuple[int, ...]:
    found = list(given) if reading.is_sequence(given) else [given]
    sizes = [*sizes] * len(found) if len(sizes) == 1 else sizes
    if len(found) != len(sizes) or not all(
        isinstance(k, numbers.Integral) and not isinstance(k, bool) and 0 <= int(k) < size
        for k, size in zip(found, sizes, strict=True)
    ):
        raise InputError(f"{given!r:.60} is not {what}; the numbering starts at 0")
    return tuple(map(int, found))


def _structural_zeros(given: Any, shape: tuple[int, ...]) -> set[tuple[int, ...]]:
    """From a list of indices, or from a mask of booleans in the table's shape."""
    if given is None or (reading.is_sequence(given) and not len(given)):
        return set()
    listed = list(given) if isinstance(given, set | frozenset) else given
    found, flat = values.flatten(listed, "structural_zeros")
    if found == shape and all(isinstance(x, bool) for x in flat):
        return set(itertools.compress(itertools.product(*map(range, shape)), flat))
    what = f"a cell; structural_zeros is a list such as [{(0,) * len(shape)}], or a mask of booleans"
    return {_positions(index, shape, what) for index in values.nest(flat, found)}


class ContingencyTable(AHypergeometric):
    """An observed table, and the distribution of tables with the same margins.

    `margins` lists the groups of axes whose sums are fixed: each axis alone by default, and
    [(0, 1), (0, 2), (1, 2)] for no three-way interaction. `structural_zeros` lists the cells that cannot
    occur; p is ignored there. The other `cells`, in row-major order, are the columns of A.

    >>> table = ContingencyTable([[4, 7], [32, 5]])
    >>> table.expectation([[1, 3], [1, 1]])[0][1]
    58543431749/12379745078
    >>> table.conditional_mle(), table.sample_odds_ratios()
    (<conditional MLE: odds ratios [[0.0960536262079213]]>, [[5/56]])
    """

    def __init__(self, counts: Any, margins: Any = None, *, structural_zeros: Any = None) -> None:
        self.labels: tuple[tuple[str, ...], ...] | None = None
        if isinstance(counts, str | os.PathLike):
            raise InputError(
                "the counts must be nested lists or an array; for a file use ContingencyTable.from_csv"
            )
        if hasattr(counts, "columns") and hasattr(counts, "to_numpy"):
            counts = from_frame(counts)
        if isinstance(counts, Sheet):
            counts, self.labels = counts.counts, (counts.rows, counts.columns)
        self.shape, flat = values.flatten(counts, "the table")
        if len(self.shape) < 2:
            raise InputError("a table needs rows and columns, such as [[4, 7], [32, 5]]")
        if len(flat) > values.CELLS:
            raise LimitError(f"the table has {len(flat):,} cells, over the limit of {values.CELLS:,}")
        self._indices = list(itertools.product(*map(range, self.shape)))
        self.structural_zeros = tuple(sorted(_structural_zeros(structural_zeros, self.shape)))
        self._open = [index not in self.structural_zeros for index in self._indices]
        self.cells = tuple(itertools.compress(self._indices, self._open))
        if not self.cells:
            raise InputError("every cell is a structural zero")
        entries = zip(self.cells, self._gather(counts, "the table"), strict=True)
        self.observation: Vector = tuple(
            values.whole(x, f"the count at {list(index)}") for index, x in entries
        )
        ways = len(self.shape)
        if margins is not None and not (reading.is_sequence(margins) and len(margins)):
            raise InputError("margins is a list of groups of axes, such as [(0, 1), (2,)]")
        self.margins = tuple(
            _positions(axes, [ways], f"a group of axes of a {ways}-way table")
            for axes in (range(ways) if margins is None else margins)
        )
        rows = []
        for axes in self.margins:
            keys = [tuple(index[k] for k in axes) for index in self.cells]
            rows += [[int(key == fixed) for key in keys] for fixed in sorted(set(keys))]
        super().__init__(rows, [dot(row, self.observation) for row in rows])

    @classmethod
    def from_margins(cls, rows: Any, columns: Any) -> ContingencyTable:
        """The two-way tables with these sums, with none of them observed."""
        left, top = (
            [values.whole(x, "a margin") for x in values.flatten(m, "a margin")[1]] for m in (rows, columns)
        )
        if sum(left) != sum(top):
            raise InputError(f"the rows add up to {sum(left):,} but the columns to {sum(top):,}")
        if len(left) * len(top) > values.CELLS:
            raise LimitError(f"the table is over the limit of {values.CELLS:,} cells")
        corner = []
        for i, j in itertools.product(range(len(left)), range(len(top))):
            corner.append(count := min(left[i], top[j]))
            left[i], top[j] = left[i] - count, top[j] - count
        table = cls(values.nest(corner, (len(left), len(top))))
        del table.observation
        return table

    @classmethod
    def from_csv(cls, path: str | os.PathLike[str], **options: Any) -> ContingencyTable:
        """A two-way table as a spreadsheet saves it; the options are those of `spreadsheet.read`."""
        sheet = spreadsheet.read(path, **options)
        return cls(sheet, structural_zeros=sheet.structural_zeros)

    @property
    def counts(self) -> list[Any]:
        """The observed table, as nested lists."""
        return self._arrange(self._counts(None))

    @property
    def is_two_way(self) -> bool:
        """Whether this is a table of rows and columns with the sums of both fixed."""
        return len(self.shape) == 2 and set(self.margins) - {()} == {(0,), (1,)}

    def __repr__(self) -> str:
        if "observation" not in vars(self):
            rows = self.shape[0]
            return f"ContingencyTable.from_margins({list(self.beta[:rows])}, {list(self.beta[rows:])})"
        margins = "" if self.is_two_way else f", margins={list(self.margins)}"
        zeros = f", structural_zeros={list(self.structural_zeros)}" if self.structural_zeros else ""
        return f"ContingencyTable({self.counts}{margins}{zeros})"

    def column(self, cell: Any) -> int:
        if not reading.is_sequence(cell):
            return super().column(cell)
        if tuple(cell) not in self.cells:
            raise InputError(f"{cell!r:.60} is outside the table, or is a structural zero")
        return self.cells.index(tuple(cell))

    def _gather(self, given: Any, what: str, *, strict: bool = True) -> list[Any]:
        shape, flat = values.flatten(given, what)
        if shape == (len(self.cells),):
            return flat
        if shape not in (self.shape, (math.prod(self.shape),)):
            found, wanted = ("×".join(map(str, s)) for s in (shape, self.shape))
            raise InputError(f"{what} has the shape {found}, but the table is {wanted}")
        for index, x, is_open in zip(self._indices, flat, self._open, strict=True):
            if strict and not is_open and isinstance(x, numbers.Number) and x == x and x != 0:
                raise InputError(f"{what} has {x} at {list(index)}, which is a structural zero")
        return list(itertools.compress(flat, self._open))

    def _arrange(self, flat: Sequence[Any], blank: Any = 0) -> Any:
        rest = iter(flat)
        return values.nest([next(rest) if is_open else blank for is_open in self._open], self.shape)

    def _contrasts(self) -> list[Any]:
        if not self.is_two_way:
            return super()._contrasts()

        def contrast(i: int, j: int) -> Vector | None:
            corners = {(0, 0): 1, (i, j): 1, (0, j): -1, (i, 0): -1}
            if any(index in self.structural_zeros for index in corners):
                return None
            return tuple(corners.get(index, 0) for index in self.cells)  # type: ignore[arg-type]

        return [[contrast(i, j) for j in range(1, self.shape[1])] for i in range(1, self.shape[0])]

    def _coordinate_names(self, basis: Matrix) -> list[str]:
        joint = "" if max(self.shape) <= 10 else "_"
        return ["theta_" + joint.join(map(str, self.cells[last_nonzero(row)])) for row in basis]
