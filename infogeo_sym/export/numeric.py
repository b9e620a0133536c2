"""A formula as a numeric function that is right at every point of its domain."""

from __future__ import annotations

from typing import Any

import numpy as np
import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.errors import DomainError, InputError
from infogeo_sym.export.formula import Formula


class NumericFunction:
    """f(*arguments): arguments broadcast, and the tensor's axes come last."""

    def __init__(self, formula: Formula, outside: str) -> None:
        self.formula, self.outside, self.layout = formula, outside, formula.layout()

    def _at(self, values: Any) -> list[float]:
        formula = self.formula
        for symbol, value in zip(formula.arguments, values, strict=True):
            if not np.isfinite(value):
                raise DomainError(f"{symbol} = {value} is not a finite number", symbol=symbol)
        point = dict(zip(formula.arguments, map(sympy.Rational, values), strict=True))
        formula.domain.check(point)
        if not balls.holds(formula.conditions, point):
            raise DomainError(f"the value exists only where {formula.conditions}")
        exprs = list(dict.fromkeys(formula.entries.values()))
        found = dict(zip(exprs, map(float, balls.confirmed(exprs, point, 44)), strict=True))
        return [sign * found[expr] if sign else 0.0 for expr, sign in self.layout]

    def __call__(self, *arguments: Any) -> Any:
        if len(arguments) != len(self.formula.arguments):
            raise InputError(f"this function takes the arguments {self.formula.arguments}")
        arrays = np.broadcast_arrays(*(np.asarray(x, dtype=float) for x in arguments))
        result = np.full((*arrays[0].shape, len(self.layout)), np.nan)
        for index in np.ndindex(arrays[0].shape):
            try:
                result[index] = self._at([float(x[index]) for x in arrays])
            except DomainError:
                if self.outside == "raise":
                    raise
        return result.reshape(arrays[0].shape + self.formula.shape)[()]


def numeric_function(formula: Formula, *, outside: str = "raise") -> NumericFunction:
    """The formula as a function; `outside="nan"` gives NaN at points outside the domain."""
    return NumericFunction(formula, outside)
