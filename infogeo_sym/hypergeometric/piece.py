"""A fibre is a product of pieces, on disjoint sets of cells. This is what every kind of piece provides."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpz

from infogeo_sym.errors import LimitError
from infogeo_sym.hypergeometric.lattice import Vector, last_nonzero

EXACT_BITS = 200_000_000  # of one exact number; reducing a fraction of this size takes about a minute
VERTICES = 2_000


class Sums(NamedTuple):
    """Z, E[U_j] and E[U_j U_k] for a piece's pivots, as far as the order asked.

    An exact Z is given only at order 0, since its factorials can be far longer than the moments.
    """

    normalizer: Any
    first: list[Any]
    second: list[list[Any]]

    def widened(self, spread: arb) -> Sums:
        """Balls that hold the sums if each term may be off by a factor of up to e^spread."""
        blur = (arb(0, 2) * spread).exp()
        second = [[x * blur for x in row] for row in self.second]
        return Sums(self.normalizer * blur, [x * blur for x in self.first], second)


def check_exact_size(bits: float) -> None:
    if bits > EXACT_BITS:
        raise LimitError(
            f"the exact answer needs numbers of about {bits:.1e} bits, over the limit of {EXACT_BITS:,}; "
            "pass digits=15 for a numeric one"
        )


def check_vertices(count: int) -> None:
    if count > VERTICES:
        raise LimitError(
            f"the Newton polytope has too many vertices or facets to list (the limit is {VERTICES:,}); "
            "its dimension, and whether the MLE exists, do not need the list"
        )


def height(value: fmpq) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def term(p: Sequence[Any], u: Sequence[int], *, exact: bool) -> Any:
    """p^u / u!, as a rational or as a ball."""
    if not exact:
        return math.prod((arb(x) ** k * arb(k + 1).rgamma() for x, k in zip(p, u, strict=True)), start=arb(1))
    check_exact_size(sum(k * (height(x) + k.bit_length()) for x, k in zip(p, u, strict=True)))
    return math.prod((x**k for x, k in zip(p, u, strict=True)), start=fmpq(1)) / math.prod(
        map(fmpz.fac_ui, u)
    )


class Piece:
    """The lattice points of a polytope. As it stands, a single point.

    `base` is one of the points and `directions` is the echelon basis of their differences, so a point is
    known by its counts at the `pivots`. Vectors are indexed by position in `cells`.
    """

    def __init__(self, cells: Sequence[int], base: Sequence[int], directions: Sequence[Any] = ()) -> None:
        self.cells, self.base, self.directions = tuple(cells), tuple(base), list(directions)
        self.pivots = [last_nonzero(direction) for direction in self.directions]

    def own(self, vector: Sequence[Any]) -> tuple[Any, ...]:
        """The entries for this piece's cells."""
        return tuple(vector[j] for j in self.cells)

    def sums(self, p: Sequence[fmpq], order: int, *, exact: bool) -> Sums:
        """The sums at p > 0: rationals, or else balls about as accurate as Arb's working precision."""
        return Sums(None if exact and order else term(p, self.base, exact=exact), [], [])

    def size(self) -> int:
        return 1

    def points(self) -> list[Vector]:
        return [self.base]

    def vertices(self) -> list[Vector]:
        return [self.base]

    def face(self, u: Vector) -> list[Piece]:
        """The smallest face that holds the point u, as a product of pieces."""
        return [self]

    def leads_inward(self, u: Vector, move: Vector) -> bool:
        """Whether u + ε·move lies in the polytope for a small ε, given that A·move = 0."""
        return not any(move)
