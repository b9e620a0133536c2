"""Matrix notation: vectors and matrices of symbols, declared at once and used as wholes."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import sympy
from sympy import ImmutableMatrix

from infogeo_sym import limits
from infogeo_sym.errors import LimitError

LARGEST_SQUARE = 5  # a determinant has n! terms, and the curvature of such a family is out of reach anyway
_FORM = re.compile(
    r"\s*(?:(symmetric|positive_definite|simplex)\(\s*([0-9]{1,9})\s*\)|(R|.*[)\]])\s*\^\s*([0-9]{1,9}))\s*"
)


class Block(NamedTuple):
    """The names of an array's entries, the range of each distinct one, and their joint conditions."""

    rows: list[list[str]]
    ranges: dict[str, Any]
    where: list[Any]


def block(name: Any, form: Any, *, sample: bool) -> Block | None:
    """The entries for R^n, (a, b)^n, simplex(n), symmetric(n) or positive_definite(n); None for a
    plain range.

    Sample variables take their joint conditions as dependent ends.
    """
    match = (
        _FORM.fullmatch(form) if isinstance(name, str) and isinstance(form, str) and len(form) < 200 else None
    )
    if match is None or (match[3] and ".." in match[3] and match[3].strip()[0] != "("):
        return None
    kind, n = match[1], int(match[2] or match[4])
    if not 1 <= n <= (limit := limits.DIMENSION if kind in (None, "simplex") else LARGEST_SQUARE):
        raise LimitError(f"{name} has size {n}; it must be from 1 to {limit}")
    if kind in (None, "simplex"):
        names = [f"{name}{i + 1}" for i in range(n)]
        each = match[3].strip()[1:-1] if match[3] and ".." in match[3] else match[3] or "(0, 1)"
        ends = [f"(0, {' - '.join(['1', *names[:i]])})" if kind and sample else each for i in range(n)]
        where = [" + ".join(names) + " < 1"] if kind and not sample and n > 1 else []
        return Block([[entry] for entry in names], dict(zip(names, ends, strict=True)), where)
    rows = [[f"{name}{min(i, j) + 1}{max(i, j) + 1}" for j in range(n)] for i in range(n)]
    ranges: dict[str, Any] = {rows[i][j]: "R" for j in range(n) for i in range(j + 1)}
    where = []
    for k in range(n if kind == "positive_definite" else 0):
        corner = ImmutableMatrix(
            [[sympy.Symbol(entry, real=True) for entry in row[: k + 1]] for row in rows[: k + 1]]
        )
        minor, last = determinant(corner), corner[k, k]
        ranges[rows[k][k]] = (-minor.subs(last, 0) / minor.diff(last), sympy.oo) if sample else "(0, oo)"
        where += [sympy.Gt(minor, 0, evaluate=False)] if k and not sample else []
    return Block(rows, ranges, where)


def is_matrix(value: Any) -> bool:
    return isinstance(value, sympy.MatrixBase)


def _whole(value: Any) -> ImmutableMatrix:
    return value if is_matrix(value) else ImmutableMatrix([[value]])


def determinant(matrix: Any) -> sympy.Expr:
    """By Laplace's expansion, which neither divides nor simplifies."""
    square = _whole(matrix)
    if not square.is_square:
        raise ValueError("a determinant needs a square matrix")
    if square.rows <= 1:
        return square[0, 0] if square.rows else sympy.S.One
    return sympy.Add(
        *((-1) ** j * square[0, j] * determinant(square.minor_submatrix(0, j)) for j in range(square.cols))
    )


def inverse(matrix: Any) -> Any:
    square, scale = _whole(matrix), 1 / determinant(matrix)
    entries = ImmutableMatrix(
        *square.shape, lambda i, j: (-1) ** (i + j) * determinant(square.minor_submatrix(j, i)) * scale
    )
    return _collapsed(entries)


REDUCTIONS: dict[str, Callable[[Any], Any]] = {
    "det": determinant,
    "inv": inverse,
    "tr": lambda matrix: _whole(matrix).trace(),
    "trace": lambda matrix: _whole(matrix).trace(),
    "sum": lambda matrix: sympy.Add(*_whole(matrix)),
    "prod": lambda matrix: sympy.Mul(*_whole(matrix)),
}


def _collapsed(matrix: Any) -> Any:
    return matrix[0, 0] if is_matrix(matrix) and matrix.shape == (1, 1) else matrix


def _multiply(a: Any, b: Any) -> Any:
    columns = is_matrix(a) and is_matrix(b) and a.cols == b.cols == 1
    return a.multiply_elementwise(b) if columns else _collapsed(a * b)


def apply(function: Callable[..., Any], args: Sequence[Any]) -> Any:
    """An operation with a matrix among its arguments. On vectors, all but u'v and Mv act entry by entry."""
    if function in REDUCTIONS.values():
        return function(*args)
    if function is sympy.Mul:
        return functools.reduce(_multiply, args)
    shapes = {arg.shape for arg in args if is_matrix(arg)}
    (rows, columns), *others = shapes
    if others:
        raise ValueError("the sizes differ")
    if columns > 1 and function is sympy.Pow and args[1] == -1:
        return inverse(args[0])
    if columns > 1 and not (function is sympy.Add and all(map(is_matrix, args))):
        raise ValueError("a matrix allows only sums of matrices, products, the transpose, det, inv and tr")
    return ImmutableMatrix(
        rows, columns, lambda i, j: function(*(a[i, j] if is_matrix(a) else a for a in args))
    )
