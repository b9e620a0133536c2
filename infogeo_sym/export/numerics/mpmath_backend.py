"""A task as a function of exact numbers, with results in mpmath to any precision."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np
import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.program import Program
from infogeo_sym.errors import DomainError, InputError
from infogeo_sym.export.numerics import exact
from infogeo_sym.export.numerics.task import Task
from infogeo_sym.syntax import reading


def _exact(symbol: sympy.Symbol, value: Any) -> sympy.Expr:
    """A float or an mpf stands for its own binary value, as it does in mpmath."""
    if isinstance(value, float | np.floating | mpmath.mpf):
        if not mpmath.isfinite(value):
            raise DomainError(f"{symbol} = {value} is not a finite number", symbol=symbol)
        if isinstance(value, mpmath.mpf):
            return sympy.Rational(*map(int, mpmath.libmp.to_rational(value._mpf_)))
        return sympy.Rational(*value.as_integer_ratio())
    return reading.assignment([value], [symbol])[symbol]


def build(task: Task, lenient: bool, digits: int | None) -> Callable[..., Any]:
    Program(task.entries, task.arguments)  # refuses now what has no numeric value

    def entries(values: tuple[Any, ...], bits: int) -> list[mpmath.mpf] | None:
        shown = dict(zip(task.arguments, values, strict=True))
        try:
            point = {symbol: _exact(symbol, value) for symbol, value in shown.items()}
            exact.check(task, point, shown)
            return [*map(balls.to_mpf, exact.confirmed(task.entries, point, bits, shown))]
        except DomainError:
            if not lenient:
                raise
            return None

    def function(*arguments: Any) -> Any:
        if len(arguments) != len(task.arguments):
            raise TypeError(
                f"this function takes the arguments {task.arguments}, not {len(arguments)} of them"
            )
        try:
            arrays = np.broadcast_arrays(*(np.array(x, dtype=object) for x in arguments))
        except ValueError as error:
            raise InputError("the shapes of the arguments do not broadcast") from error
        shape = arrays[0].shape
        bits = 4 + (mpmath.mp.prec if digits is None else math.ceil(digits * math.log2(10)))
        tables = [np.full((*shape, math.prod(axes)), mpmath.mpf(0), object) for axes, _ in task.layouts]
        for index in np.ndindex(shape):
            found = entries(tuple(x[index] for x in arrays), bits)
            for table, (_, places) in zip(tables, task.layouts, strict=True):
                if found is None:
                    table[index] = mpmath.nan
                    continue
                for position, entry, sign in places:
                    table[(*index, position)] = balls.signed(found[entry], sign)
        results = [
            table.reshape(shape + axes)[()] for table, (axes, _) in zip(tables, task.layouts, strict=True)
        ]
        return tuple(results) if task.several else results[0]

    return function
