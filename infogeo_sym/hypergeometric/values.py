"""Counts and weights as callers give them, and results as callers get them."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, TypeVar

import mpmath
import sympy
from flint import arb, fmpq

from infogeo_sym import limits
from infogeo_sym.algebra import balls
from infogeo_sym.algebra.lock import precision
from infogeo_sym.errors import DomainError, InputError, LimitError, PrecisionError
from infogeo_sym.syntax import reading

T = TypeVar("T")

CELLS = 2_500
COUNT = 10**15
_AXES = 12


def flatten(values: Any, what: str) -> tuple[tuple[int, ...], list[Any]]:
    """The shape and the entries of nested lists, an array, a matrix or a data frame."""
    values = values.to_numpy(dtype=object) if hasattr(values, "to_numpy") else values
    if (size := math.prod(getattr(values, "shape", ()))) > CELLS**2:
        raise LimitError(f"{what} has {size:,} entries, which is over the limit")
    level, shape = [values.tolist() if hasattr(values, "tolist") else values], []
    while any(map(reading.is_sequence, level)):
        lengths = {len(part) if reading.is_sequence(part) else -1 for part in level}
        if len(lengths) > 1:
            found = " and ".join("a single number" if n < 0 else f"{n} entries" for n in sorted(lengths))
            raise InputError(f"{what} is ragged: its rows have {found}; give every row the same length")
        if any(isinstance(part, set | frozenset | bytes) for part in level):
            raise InputError(f"{what} must be made of lists or arrays, not of a {type(level[0]).__name__}")
        shape.append(lengths.pop())
        if len(shape) > _AXES or math.prod(shape) > CELLS**2:
            raise LimitError(f"{what} has more than {_AXES} axes or {CELLS**2:,} entries")
        level = [entry for part in level for entry in (part.tolist() if hasattr(part, "tolist") else part)]
    if not shape:
        raise InputError(
            f"{what} must be nested lists, an array or a data frame, not {type(values).__name__}"
        )
    if not level:
        raise InputError(f"{what} is empty")
    return tuple(shape), level


def nest(flat: Sequence[T], shape: Sequence[int]) -> list[Any]:
    if len(shape) == 1:
        return list(flat)
    size = math.prod(shape[1:])
    return [nest(flat[k * size : (k + 1) * size], shape[1:]) for k in range(shape[0])]


def whole(value: Any, what: str, *, signed: bool = False) -> int:
    """An integer, which may be written as 3.0."""
    if isinstance(value, bool) or not issubclass(type(value), numbers.Real | Decimal | sympy.Number):
        raise InputError(f"{what} is {value!r:.60}, which is not a number")
    if value != value:
        raise InputError(f"{what} is missing (NaN); write 0 for an empty cell")
    if abs(value) > (limit := COUNT * CELLS if signed else COUNT):
        raise LimitError(f"{what} is over the limit of {limit:.1e}")
    if value - int(value):
        raise InputError(f"{what} is {value}, which is not a whole number; give counts, not proportions")
    if value < 0 and not signed:
        raise InputError(f"{what} is {value}, but a count cannot be negative")
    return int(value)


def is_inexact(value: Any) -> bool:
    return isinstance(value, numbers.Real | sympy.Float) and not isinstance(value, numbers.Rational)


def weight(value: Any) -> sympy.Expr:
    """One entry of p: a formula, or a number that is not negative."""
    if isinstance(value, sympy.Rational):
        expr = value
    else:
        expr = reading.expression(value, {}, invent=lambda name: sympy.Symbol(name, positive=True))
    if not expr.free_symbols:
        sign = sympy.sign(expr) if expr.is_Rational else balls.sign_at(reading.number(expr), {})
        if sign is None or sign < 0:
            raise DomainError(f"p holds weights, which cannot be negative or complex, but it has {expr}")
        if not sign and not expr.is_Rational:
            raise DomainError(f"cannot tell whether the weight {expr} is 0; simplify it")
    return expr


def bits_for(digits: Any) -> int:
    if not isinstance(digits, numbers.Integral) or not 1 <= int(digits) <= limits.DIGITS:
        raise LimitError(f"digits must be a whole number from 1 to {limits.DIGITS:,}")
    return math.ceil(int(digits) * math.log2(10)) + 4


def to_fmpq(value: sympy.Rational) -> fmpq:
    return fmpq(value.p, value.q)


def to_rational(value: fmpq) -> sympy.Rational:
    """Without the second reduction, which Python's integers do in quadratic time."""
    return sympy.Rational.from_coprime_ints(int(value.numerator), int(value.denominator))


def to_ball(value: sympy.Expr, bits: int) -> arb:
    return arb(to_fmpq(value)) if value.is_Rational else balls.confirmed([value], {}, bits)[0]


def accurate(value: arb, bits: int) -> bool:
    return value.is_finite() and value.rel_accuracy_bits() >= bits


def raised(attempt: Callable[[int], T | None], bits: int, spare: int) -> T:
    """The first answer as the working precision is raised."""
    while spare <= limits.WORKING_BITS:
        with precision(bits + spare):
            if (answer := attempt(bits + spare)) is not None:
                return answer
        spare *= 3
    raise PrecisionError(
        f"{limits.WORKING_BITS:,} spare bits did not confirm the digits asked; use rational p"
    )


def rounded(value: arb, bits: int) -> mpmath.mpf:
    """The midpoint, without the bits that mean nothing."""
    return mpmath.fadd(balls.to_mpf(value), 0, prec=max(bits, 53))


def rounded_covariance(matrix: list[list[arb]], bits: int) -> list[list[mpmath.mpf]] | None:
    """The entries, if each is right to the bits asked. A correlation below 4^−bits may be given as 0."""
    if not all(accurate(row[k], bits) for k, row in enumerate(matrix)):
        return None
    scales = [row[k].sqrt() * arb(2) ** -bits for k, row in enumerate(matrix)]
    found = [
        [
            x if accurate(x, bits) else arb(0) if abs(x) < a * b else None
            for x, b in zip(row, scales, strict=True)
        ]
        for row, a in zip(matrix, scales, strict=True)
    ]
    if any(x is None for row in found for x in row):
        return None
    return [[rounded(x, bits) for x in row] for row in found]


def confirmed(found: Sequence[arb], bits: int) -> list[mpmath.mpf] | None:
    """The numbers, if each is right to the bits asked."""
    return [rounded(x, bits) for x in found] if all(accurate(x, bits) for x in found) else None
