"""A task at one point in Arb: the last resort of the float code, and the whole of the mpmath back end."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import sympy
from flint import arb

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.domain import describe
from infogeo_sym.algebra.lock import precision
from infogeo_sym.algebra.program import Program
from infogeo_sym.errors import DomainError
from infogeo_sym.export.numerics.task import Task

BITS = 46  # confirmed in each entry; 2⁻⁴⁶ is 1.4e-14
INTEGRAL_BITS = 35
LADDER = (128, 256, 512, 1280)  # at the last, a ball around zero is below the least double
UNDERFLOW = arb(2) ** -1076


def check(task: Task, point: Mapping[sympy.Symbol, sympy.Expr], shown: Mapping[sympy.Symbol, Any]) -> None:
    """Refuse a point outside the domain or the conditions. `shown` has the values as they were given."""
    for symbol, value in point.items():
        extent = task.domain.range_of(symbol)
        known = [c for c in extent.conditions(symbol) if c.free_symbols <= point.keys()]
        if (extent.integer and not value.is_integer) or not all(balls.holds(c, point) for c in known):
            raise DomainError(f"{symbol} = {shown[symbol]} is outside its range {extent}", symbol=symbol)
    for condition in (*task.domain.where, *task.conditions):
        if not balls.holds(condition, point):
            at = describe({s: v for s, v in shown.items() if s in condition.free_symbols})
            raise DomainError(
                f"the value exists only where {condition}, which fails at {at}", condition=condition
            )


def confirmed(
    entries: Sequence[sympy.Expr], point: balls.Point, bits: int, shown: Mapping[sympy.Symbol, Any]
) -> list[arb]:
    try:
        return balls.confirmed(entries, point, bits)
    except DomainError as error:
        raise DomainError(f"{error} ({describe(shown)})") from error


class Redo:
    """The entries as floats at one point. If `lenient`, they are NaN where they do not exist."""

    def __init__(self, task: Task, lenient: bool) -> None:
        self.task, self.lenient = task, lenient
        self.program = Program(task.entries, task.arguments)

    def __call__(self, numbers: Sequence[float], checked: bool) -> list[float]:
        try:
            return self._values(numbers, checked)
        except DomainError:
            if not self.lenient:
                raise
            return [math.nan] * (len(self.task.entries) or 1)

    def _point(self, numbers: Sequence[float]) -> tuple[dict[Any, sympy.Expr], dict[Any, float]]:
        shown = dict(zip(self.task.arguments, numbers, strict=True))
        for symbol, x in shown.items():
            if not math.isfinite(x):
                raise DomainError(f"{symbol.name} = {x} is not a finite number", symbol=symbol)
        return {symbol: sympy.Rational(*x.as_integer_ratio()) for symbol, x in shown.items()}, shown

    def _values(self, numbers: Sequence[float], checked: bool) -> list[float]:
        if not checked:
            check(self.task, *self._point(numbers))
        found: list[Any] = [None] * len(self.task.entries)
        inputs = [*map(arb, numbers)]
        for working in () if self.program.has_integrals else LADDER:
            with precision(working):
                values = self.program(lambda: inputs)
            singular = False
            for k, value in enumerate(values):
                if not value.is_finite():
                    singular = True
                elif value.rel_accuracy_bits() >= BITS:
                    found[k] = float(value)
                elif value.abs_upper() < UNDERFLOW:
                    found[k] = 0.0
            if None not in found:
                return found
            if singular and working > LADDER[0]:
                break
        pending = [k for k, value in enumerate(found) if value is None]
        point, shown = self._point(numbers)
        bits = INTEGRAL_BITS if self.program.has_integrals else BITS
        for k, value in zip(
            pending, confirmed([self.task.entries[k] for k in pending], point, bits, shown), strict=True
        ):
            found[k] = float(value)
        return found
