"""A fibre on one line, as for a 2×2 table: a terminating hypergeometric series, by binary splitting."""

from __future__ import annotations

import bisect
import math
from collections.abc import Sequence
from typing import Any

import flint
from flint import arb, fmpq, fmpz

from infogeo_sym.errors import LimitError
from infogeo_sym.hypergeometric.lattice import Vector, echelon, last_nonzero
from infogeo_sym.hypergeometric.piece import Piece, Sums, check_exact_size, height, term

TERMS = 5_000_000  # that matter at the precision asked: about 25 standard deviations at 15 digits
_LEAF = 8


def line_through(cells: Sequence[int], point: Vector, step: Vector) -> Piece | None:
    """The non-negative points of point + Z·step, if there are any."""
    pairs = list(zip(point, step, strict=True))
    first = max(-(u // v) for u, v in pairs if v > 0)
    last = min(u // -v for u, v in pairs if v < 0)
    base = [u + first * v for u, v in pairs]
    if first > last or min(base) < 0:
        return None
    return Line(cells, base, step, last - first + 1) if first < last else Piece(cells, base)


class Line(Piece):
    """The points base + s·step for 0 ≤ s < length."""

    def __init__(self, cells: Sequence[int], base: Sequence[int], step: Vector, length: int) -> None:
        super().__init__(cells, base, echelon([step]))
        self.step, self.length = step, length
        pairs = list(zip(base, step, strict=True))
        # The term at s + 1 is the term at s times p^step ∏(a + bs) over `above` ÷ the same over `below`.
        self.above = [(u - k, v) for u, v in pairs for k in range(-v)]
        self.below = [(u + k + 1, v) for u, v in pairs for k in range(v)]

    def at(self, s: int) -> Vector:
        return tuple(u + s * v for u, v in zip(self.base, self.step, strict=True))

    def size(self) -> int:
        return self.length

    def points(self) -> list[Vector]:
        return [self.at(s) for s in range(self.length)]

    def vertices(self) -> list[Vector]:
        return [self.base, self.at(self.length - 1)]

    def face(self, u: Vector) -> list[Piece]:
        return [Piece(self.cells, u) if u in self.vertices() else self]

    def leads_inward(self, u: Vector, move: Vector) -> bool:
        j = last_nonzero(self.step)
        forward = move[j] * self.step[j]
        return not forward or u != self.vertices()[forward > 0]

    def _split(
        self, odds: fmpq, start: int, stop: int, order: int, number: Any
    ) -> tuple[Any, Any, list[Any]]:
        """(P, Q, T): with t = 1 at `start`, t = P/Q at `stop`, and Σ s^k t_s = T_k/Q between them."""
        if stop - start > _LEAF:
            middle = (start + stop) // 2
            p, q, left = self._split(odds, start, middle, order, number)
            p2, q2, right = self._split(odds, middle, stop, order, number)
            return p * p2, q * q2, [a * q2 + p * b for a, b in zip(left, right, strict=True)]
        top, bottom = odds.numerator, odds.denominator
        p, q, t0, t1, t2 = 1, 1, 0, 0, 0
        for s in range(start, stop):
            down = math.prod([a + b * s for a, b in self.below]) * bottom
            t0, t1, t2 = (t0 + p) * down, (t1 + s * p) * down, (t2 + s * s * p) * down
            p, q = p * (math.prod([a + b * s for a, b in self.above]) * top), q * down
        return number(p), number(q), [number(t) for t in (t0, t1, t2)[: order + 1]]

    def _window(self, p: Sequence[fmpq], odds: fmpq) -> tuple[int, int, arb]:
        """The range of s that matters, and a bound on any term outside it; the terms are log-concave."""

        def falls(s: int) -> bool:
            return odds * math.prod(a + b * s for a, b in self.above) < math.prod(
                a + b * s for a, b in self.below
            )

        mode = bisect.bisect_left(range(self.length - 1), True, key=falls)
        floor = term(p, self.at(mode), exact=False) * arb(2) ** -(
            flint.ctx.prec + 3 * self.length.bit_length()
        )

        def negligible(s: int) -> bool:
            return term(p, self.at(s), exact=False) < floor

        start = bisect.bisect_left(range(mode), True, key=lambda s: not negligible(s))
        stop = bisect.bisect_left(range(self.length), True, mode, key=negligible)
        if stop - start > TERMS:
            raise LimitError(
                f"{stop - start:,} tables matter at this precision, over the limit of {TERMS:,}; "
                "with counts this large use gaussian_limit"
            )
        # One more on each side keeps a variance accurate when nearly all the mass is on one table.
        start, stop = max(start - 1, 0), min(stop + 1, self.length)
        outside = [term(p, self.at(s), exact=False) for s in (start - 1, stop) if 0 <= s < self.length]
        return start, stop, sum(outside, arb(0))

    def sums(self, p: Sequence[fmpq], order: int, *, exact: bool) -> Sums:
        odds = math.prod(x**v for x, v in zip(p, self.step, strict=True))
        if exact:
            check_exact_size(self.length * (height(odds) + len(self.below) * sum(self.base).bit_length()))
            _, q, totals = self._split(odds, 0, self.length, order, fmpz)
            normalizer = None if order else term(p, self.base, exact=True) * fmpq(totals[0], q)
            powers = [fmpq(total, totals[0]) for total in totals[1:]]
        else:
            start, stop, outside = self._window(p, odds)
            _, q, totals = self._split(odds, start, stop, order, arb)
            scale = term(p, self.at(start), exact=False) / q
            totals = [t * scale + arb(0, 1) * outside * self.length ** (k + 1) for k, t in enumerate(totals)]
            normalizer, powers = totals[0], [total / totals[0] for total in totals[1:]]
        u, v = self.base[self.pivots[0]], self.step[self.pivots[0]]
        first = [u + v * powers[0]] if order else []
        second = [[u * u + 2 * u * v * powers[0] + v * v * powers[1]]] if order > 1 else []
        return Sums(normalizer, first, second)
