"""Integer linear algebra: kernels as lattices, integer solutions and echelon bases of subspaces."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

Vector = tuple[int, ...]
Matrix = tuple[Vector, ...]


def dot(a: Iterable[Any], b: Iterable[Any]) -> Any:
    return sum(map(operator.mul, a, b))


def difference(a: Iterable[int], b: Iterable[int]) -> Vector:
    return tuple(map(operator.sub, a, b))


def last_nonzero(vector: Sequence[Any]) -> int:
    return max(j for j, x in enumerate(vector) if x)


def common_denominator(values: Iterable[Any]) -> int:
    return int(functools.reduce(fmpz.lcm, (fmpz(x.denominator) for x in values), fmpz(1)))


def primitive(vector: Sequence[Any]) -> Vector:
    """The shortest integer vector in the direction of a rational one."""
    scale = common_denominator(vector)
    whole = [int((x * scale).numerator) for x in vector]
    divisor = math.gcd(*whole) or 1
    return tuple(x // divisor for x in whole)


def _reduced(rows: Sequence[Sequence[Any]]) -> list[list[fmpq]]:
    if not rows:
        return []
    reduced, rank = fmpq_mat([list(row) for row in rows]).rref()
    return reduced.tolist()[:rank]


def echelon(rows: Sequence[Sequence[Any]]) -> list[list[fmpq]]:
    """The basis of the rows' span that is the identity on the last possible coordinates, its pivots."""
    return [row[::-1] for row in _reduced([row[::-1] for row in rows])][::-1]


def nullspace(rows: Sequence[Sequence[Any]], size: int) -> list[list[fmpq]]:
    """The rational kernel, in the form that `echelon` gives."""
    solved = {next(j for j, x in enumerate(row) if x): row for row in _reduced(rows)}
    zero, one = fmpq(0), fmpq(1)
    return [
        [-solved[j][free] if j in solved else one if j == free else zero for j in range(size)]
        for free in range(size)
        if free not in solved
    ]


def kernel_basis(rows: Sequence[Sequence[int]], size: int) -> Matrix:
    """A basis over Z of {v : Av = 0}, in Hermite normal form read from the last coordinate.

    Clearing denominators would give (−1, 2, 0) and (−1, 0, 2) here, which span only a sublattice:

    >>> kernel_basis([[2, 1, 1]], 3)
    ((-1, 2, 0), (-1, 1, 1))
    """
    rational = nullspace(rows, size)
    if all(x.denominator == 1 for row in rational for x in row):
        return tuple(tuple(int(x.numerator) for x in row) for row in rational)
    joined = [[row[j] for row in rows] + [int(k == size - 1 - j) for k in range(size)] for j in range(size)]
    normal = fmpz_mat(joined).hnf().tolist()
    return tuple(tuple(map(int, row[len(rows) :][::-1])) for row in normal[::-1] if not any(row[: len(rows)]))


def integer_solution(rows: Matrix, beta: Vector) -> Vector | None:
    """Some integer u, of any sign, with Au = β."""
    basis = kernel_basis([(*row, -b) for row, b in zip(rows, beta, strict=True)], len(rows[0]) + 1)
    return basis[-1][:-1] if basis and basis[-1][-1] == 1 else None


def grading(rows: Matrix) -> list[fmpq] | None:
    """w with wA = (1, …, 1), so that w·β is the total count; None if A is not homogeneous."""
    basis = nullspace([(*column, -1) for column in zip(*rows, strict=True)], len(rows) + 1)
    return basis[-1][:-1] if basis and basis[-1][-1] else None


def columns(rows: Matrix, chosen: Sequence[int]) -> Matrix:
    return tuple(tuple(row[j] for j in chosen) for row in rows)
