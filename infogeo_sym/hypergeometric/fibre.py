"""The fibre {u ≥ 0 : Au = β} as a product of pieces, each with the method that its structure allows.

| piece | method |
| --- | --- |
| the integer solutions lie on a line | `line`: the series, by binary splitting |
| A holds the margins of a two-way table | `twoway`: contiguity matrices, or Cauchy's integral for digits |
| anything else | `network`: a dynamic programme over the cells |

benchmarks/tables.py times them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from flint import arb, fmpq

from infogeo_sym.errors import InputError, LimitError, UnsupportedError
from infogeo_sym.hypergeometric import lattice, twoway
from infogeo_sym.hypergeometric.lattice import Matrix, Vector, dot
from infogeo_sym.hypergeometric.line import line_through
from infogeo_sym.hypergeometric.piece import Piece, Sums, check_vertices

METHODS = ("auto", "holonomic", "dynamic")
LISTED_POINTS = 1_000_000


class Moments(NamedTuple):
    """Z, E[U] and Cov(U) over all the cells, as far as the order asked."""

    normalizer: Any
    mean: list[Any]
    covariance: list[list[Any]]


def sums_in_balls(piece: Piece, p: Sequence[arb], order: int) -> Sums:
    """The sums at the midpoint of p, widened: a relative change δ in p moves each term by at most e^(Nδ)."""
    spread = sum((x.rad() / x.lower() for x in p), arb(0)) * sum(piece.base)
    return piece.sums([x.mid().fmpq() for x in p], order, exact=False).widened(spread)


def central(sums: Sums) -> list[list[Any]]:
    """The covariance of the pivots."""
    return [
        [x - a * b for x, b in zip(row, sums.first, strict=True)]
        for row, a in zip(sums.second, sums.first, strict=False)
    ]


class Fibre:
    """A non-empty product of pieces. A cell in none of them is 0."""

    def __init__(self, cells: int, pieces: Iterable[Piece]) -> None:
        self.cells, self.pieces = cells, [piece for piece in pieces if piece.cells]
        self.dimension = sum(len(piece.pivots) for piece in self.pieces)

    def _spread(self, parts: Iterable[tuple[Piece, Sequence[Any]]]) -> tuple[Any, ...]:
        found = {j: x for piece, part in parts for j, x in zip(piece.cells, part, strict=True)}
        return tuple(found.get(j, 0) for j in range(self.cells))

    def _product(self, lists: Sequence[list[Vector]]) -> list[Vector]:
        return sorted(
            self._spread(zip(self.pieces, parts, strict=True)) for parts in itertools.product(*lists)
        )

    def directions(self) -> list[tuple[Any, ...]]:
        """The echelon basis of the differences of points."""
        found = [self._spread([(piece, row)]) for piece in self.pieces for row in piece.directions]
        return sorted(found, key=lattice.last_nonzero)

    def point(self) -> Vector:
        return self._spread((piece, piece.base) for piece in self.pieces)

    def size(self) -> int:
        return math.prod(piece.size() for piece in self.pieces)

    def points(self, limit: int = LISTED_POINTS, advice: str = "") -> list[Vector]:
        if (size := self.size()) > limit:
            raise LimitError(
                f"the fibre has {size:,} tables, over the limit of {limit:,} for listing them{advice}"
            )
        return self._product([piece.points() for piece in self.pieces])

    def vertices(self) -> list[Vector]:
        lists = [piece.vertices() for piece in self.pieces]
        check_vertices(math.prod(map(len, lists)))
        return self._product(lists)

    def face(self, u: Vector) -> Fibre:
        """The smallest face that holds the point u."""
        return Fibre(self.cells, (part for piece in self.pieces for part in piece.face(piece.own(u))))

    def leads_inward(self, u: Vector, move: Vector) -> bool:
        """Whether u + ε·move lies in the Newton polytope for a small ε."""
        along = [(row, move[lattice.last_nonzero(row)]) for row in self.directions()]
        along = [(row, amount) for row, amount in along if amount]
        return all(x == sum(row[j] * amount for row, amount in along) for j, x in enumerate(move)) and all(
            piece.leads_inward(piece.own(u), piece.own(move)) for piece in self.pieces
        )

    def moments(self, p: Sequence[Any], order: int, *, exact: bool) -> Moments:
        """The moments at rationals p if `exact`, and otherwise at balls."""
        zero = fmpq(0) if exact else arb(0)
        normalizer, mean = zero + 1, [zero] * self.cells
        covariance = [[zero] * self.cells for _ in range(self.cells if order > 1 else 0)]
        for piece in self.pieces:
            own = piece.own(p)
            if not piece.pivots:  # its cells may have p = 0, where the count is 0 too
                own = tuple(x if count else zero + 1 for x, count in zip(own, piece.base, strict=True))
            sums = piece.sums(own, order, exact=True) if exact else sums_in_balls(piece, own, order)
            if not order:
                normalizer *= sums.normalizer
                continue
            slopes = [
                [(k, row[a]) for k, row in enumerate(piece.directions) if row[a]] for a in range(len(own))
            ]
            for j, count, slope in zip(piece.cells, piece.base, slopes, strict=True):
                offset = count - sum(x * piece.base[piece.pivots[k]] for k, x in slope)
                mean[j] = sum((x * sums.first[k] for k, x in slope), zero + offset)
            if order > 1:
                inner = central(sums)
                for j, slope in zip(piece.cells, slopes, strict=True):
                    half = [sum((x * row[k] for k, x in slope), zero) for row in inner]
                    for other, second in zip(piece.cells, slopes, strict=True):
                        covariance[j][other] = sum((x * half[k] for k, x in second), zero)
        return Moments(normalizer, mean, covariance)


def _blocks(rows: Matrix, cells: Sequence[int]) -> list[list[int]]:
    """The groups of cells that no row of A joins."""
    blocks: list[set[int]] = []
    for row in rows:
        if joined := {j for j in cells if row[j]}:
            blocks = [block for block in blocks if not block & joined] + [
                joined.union(*(b for b in blocks if b & joined))
            ]
    return sorted(map(sorted, blocks))


def _pieces(cells: Sequence[int], rows: Matrix, beta: Vector, method: str) -> list[Piece] | None:
    weights = lattice.grading(rows)
    assert weights is not None
    total = dot(weights, beta)
    if total.denominator != 1 or total < 0:
        return None
    if method != "dynamic":
        if found := twoway.as_two_way(rows, beta, int(total.numerator)):
            table = twoway.some_table(*found)
            if table is None or tuple(dot(row, table) for row in rows) != beta:
                return None
            return twoway.pieces_through(cells, found[0], table, only_walk=method == "holonomic")
        if len(lattice.nullspace(rows, len(cells))) <= 1:
            point = lattice.integer_solution(rows, beta)
            if point is None:
                return None
            for step in lattice.kernel_basis(rows, len(cells)):
                line = line_through(cells, point, step)
                return None if line is None else [line]
            return [Piece(cells, point)] if min(point) >= 0 else None
    if method == "holonomic":
        raise UnsupportedError(
            "the holonomic gradient method is implemented for two-way tables and for kernels of rank 1; "
            "leave the method as 'auto'"
        )
    from infogeo_sym.hypergeometric.network import network_of  # NumPy is slow to import

    network = network_of(cells, rows, beta)
    return None if network is None else [network]


def fibre_of(rows: Matrix, beta: Vector, allowed: Sequence[int], method: str = "auto") -> Fibre | None:
    """The points that are 0 off the `allowed` cells, or None if there are none."""
    if method not in METHODS:
        raise InputError(f"the method is one of {', '.join(map(repr, METHODS))}, not {method!r}")
    empty = [row for row, b in zip(rows, beta, strict=True) if not b and min(row) >= 0]
    cells = [j for j in allowed if not any(row[j] for row in empty)]
    if any(b and not any(row[j] for j in cells) for row, b in zip(rows, beta, strict=True)):
        return None
    pieces = []
    for block in _blocks(rows, cells):
        used = [(row, b) for row, b in zip(lattice.columns(rows, block), beta, strict=True) if any(row)]
        found = _pieces(block, tuple(row for row, _ in used), tuple(b for _, b in used), method)
        if found is None:
            return None
        pieces += found
    return Fibre(len(rows[0]), pieces)
