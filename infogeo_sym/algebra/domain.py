"""Where symbols range: an interval or a run of integers each, and joint conditions."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import sympy
from sympy import Rational, Symbol

from infogeo_sym.algebra.balls import approximate, holds
from infogeo_sym.algebra.lock import cached
from infogeo_sym.errors import DomainError

Point = dict[Symbol, sympy.Expr]


@dataclass(frozen=True)
class Range:
    """An interval, or the integers in one. An infinite end is None. Ends are expressions or elements."""

    low: Any = None
    high: Any = None
    integer: bool = False
    low_closed: bool = False
    high_closed: bool = False

    @staticmethod
    def integers(low: Any, high: Any) -> Range:
        return Range(low, high, True, True, True)

    @staticmethod
    def assumed(symbol: Symbol) -> Range:
        """The range that a symbol's SymPy assumptions allow."""
        if symbol.is_integer:
            low = sympy.S.One if symbol.is_positive else sympy.S.Zero if symbol.is_nonnegative else None
            high = -sympy.S.One if symbol.is_negative else sympy.S.Zero if symbol.is_nonpositive else None
            return Range.integers(low, high)
        low = sympy.S.Zero if symbol.is_nonnegative else None
        high = sympy.S.Zero if symbol.is_nonpositive else None
        return Range(low, high, False, not symbol.is_positive, not symbol.is_negative)

    @property
    def ends(self) -> list[Any]:
        """The finite ends."""
        return [end for end in (self.low, self.high) if end is not None]

    @property
    def is_listable(self) -> bool:
        """Whether this is a run of integers whose length is a number."""
        return self.integer and len(self.ends) == 2 and bool((self.high - self.low).is_Integer)

    @property
    def limits(self) -> tuple[sympy.Expr, sympy.Expr]:
        """The ends as SymPy writes them in an Integral."""
        return -sympy.oo if self.low is None else self.low, sympy.oo if self.high is None else self.high

    def map(self, function: Callable[[Any], Any]) -> Range:
        low, high = (None if end is None else function(end) for end in (self.low, self.high))
        return replace(self, low=low, high=high)

    def conditions(self, value: sympy.Expr) -> list[sympy.Rel]:
        """The inequalities that put `value` between the ends."""
        sides = [(self.low, ">=" if self.low_closed else ">"), (self.high, "<=" if self.high_closed else "<")]
        return [sympy.Rel(value, end, sign, evaluate=False) for end, sign in sides if end is not None]

    def __str__(self) -> str:
        low, high = self.limits
        if self.integer:
            return f"{low}..{high}"
        left = "[" if self.low_closed and self.low is not None else "("
        return f"{left}{low}, {high}{']' if self.high_closed and self.high is not None else ')'}"


@dataclass(frozen=True, eq=False)
class Domain:
    """The ranges of some symbols, and the conditions `where` that they meet together."""

    ranges: Mapping[Symbol, Range]
    where: tuple[sympy.Basic, ...] = field(default=())

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(self.ranges)

    def range_of(self, symbol: Symbol) -> Range:
        return self.ranges.get(symbol) or Range.assumed(symbol)

    def extended(self, ranges: Mapping[Symbol, Range], where: Iterable[sympy.Basic] = ()) -> Domain:
        """This domain with more symbols or conditions."""
        parts = [part for c in where for part in sympy.And.make_args(c) if part is not sympy.true]
        return Domain({**self.ranges, **ranges}, tuple(dict.fromkeys([*self.where, *parts])))

    def covering(self, symbols: Iterable[Symbol]) -> Domain:
        """This domain with any missing symbols added, each ranging as its assumptions allow."""
        missing = sorted(set(symbols) - set(self.ranges), key=sympy.default_sort_key)
        return self.extended({s: Range.assumed(s) for s in missing}) if missing else self

    def restricted(self, symbols: Iterable[Symbol]) -> Domain:
        """The part of this domain that speaks of `symbols` alone."""
        kept = set(symbols)
        ranges = {symbol: extent for symbol, extent in self.ranges.items() if symbol in kept}
        return Domain(ranges, tuple(c for c in self.where if c.free_symbols <= kept))

    def renamed(self, names: Mapping[Symbol, Symbol]) -> Domain:
        """A copy in other symbols, as for the second point of a divergence."""
        ranges = {names.get(s, s): r.map(lambda end: end.xreplace(names)) for s, r in self.ranges.items()}
        return Domain(ranges, tuple(condition.xreplace(names) for condition in self.where))

    @cached
    def conditions(self) -> tuple[sympy.Basic, ...]:
        """Every inequality of the domain: the ends of the ranges, then `where`."""
        return (
            *(c for symbol, extent in self.ranges.items() for c in extent.conditions(symbol)),
            *self.where,
        )

    def check(self, point: Mapping[Symbol, sympy.Expr]) -> None:
        """Refuse a point that breaks a condition on the symbols that it gives."""
        for symbol, value in point.items():
            extent = self.range_of(symbol)
            known = [c for c in extent.conditions(symbol) if c.free_symbols <= point.keys()]
            if (extent.integer and not value.is_integer) or not all(holds(c, point) for c in known):
                raise DomainError(f"{symbol} = {value} is outside its range {extent}", symbol=symbol)
        for condition in self.where:
            if condition.free_symbols <= point.keys() and not holds(condition, point):
                at = describe({s: v for s, v in point.items() if s in condition.free_symbols})
                raise DomainError(f"the point {at} breaks the condition {condition}", condition=condition)

    @cached
    def _plan(self) -> list[tuple[Symbol, list[sympy.Basic]]]:
        """The symbols in an order that puts each after those in its ends, with the conditions then due."""
        order: list[Symbol] = []
        while waiting := [s for s in self.ranges if s not in order]:
            ready = (s for s in waiting if all(e.free_symbols <= set(order) for e in self.ranges[s].ends))
            order.append(next(ready, waiting[0]))
        place = {symbol: k for k, symbol in enumerate(order)}
        due: list[list[sympy.Basic]] = [[] for _ in order]
        joint = [c for s, r in self.ranges.items() for c in r.conditions(s) if not c.rhs.is_Rational]
        for condition in (*joint, *self.where):
            if order and condition.free_symbols <= place.keys():
                due[max((place[s] for s in condition.free_symbols), default=0)].append(condition)
        return list(zip(order, due, strict=True))

    def points(self, *, far: bool = False) -> Iterator[Point]:
        """Rational points of the domain, simple ones first, always the same. `far` ones near its edges.

        The stream ends only if many attempts in a row find nothing.
        """
        generator, failures = random.Random(20 + far), 0
        for attempt in itertools.count():
            point = self._attempt(generator, attempt, failures, far)
            failures = 0 if point is not None else failures + 1
            if point is not None:
                yield point
            elif failures > 120:
                return

    def _attempt(self, generator: random.Random, attempt: int, failures: int, far: bool) -> Point | None:
        # Constraints such as Σp < 1 or det > 0 hold near a corner or an axis, so failures shrink the draws.
        shrink = Rational(1, 2 ** generator.randrange(min(failures, 7) + 1))
        point: Point = {}
        for symbol, due in self._plan:
            extent = self.ranges[symbol].map(lambda end: _rational_near(end, point))
            for retry in range(12):
                height = 5 + attempt + 2 * retry + len(point)
                size = Rational(generator.randint(1, 2 * height), generator.randint(2, height))
                if far or retry > 5 or failures > 20:
                    size *= Rational(10) ** generator.randint(-6 if far else -2, 6 if far else 3)
                point[symbol] = _place(extent, size, shrink, generator.random() < 0.5)
                crowded = retry < 4 and not extent.integer and list(point.values()).count(point[symbol]) > 1
                if not crowded and all(holds(condition, point) for condition in due):
                    break
            else:
                return None
        return point

    @cached
    def reference(self) -> Point:
        """One simple point of the domain."""
        point = next(self.points(), None)
        if point is None:
            shown = ", ".join(map(str, self.conditions))
            raise DomainError(f"no point was found that meets {shown}; check the ranges and `where`")
        return point


def _rational_near(end: sympy.Expr, point: Point) -> sympy.Expr | None:
    if end.is_Rational:
        return end
    if not end.free_symbols <= point.keys():
        return None
    value = approximate(end, point)
    return (
        None if value is None else Rational(value).limit_denominator(10**4 * (1 + int(1 / (abs(value) or 1))))
    )


def _place(extent: Range, size: Rational, shrink: Rational, flip: bool) -> Rational:
    """A value in the range, for a positive `size`."""
    low, high = extent.low, extent.high
    if extent.integer:
        step = min(int(2 * size), 1000)
        if low is not None:
            return sympy.ceiling(low) + (step if high is None else step % max(int(high - low) + 1, 1))
        return sympy.Integer(-step if flip else step) if high is None else sympy.floor(high) - step
    if low is None and high is None:
        return (-size if flip else size) * shrink
    if low is None or high is None:
        return high - size if low is None else low + size
    anchor = sympy.S.Zero if low < 0 < high else low
    return anchor + (low + (high - low) * size / (1 + size) - anchor) * shrink


def describe(point: Mapping[Symbol, Any]) -> str:
    """A point as text, such as "a = 7/3, b = 2"."""
    return ", ".join(f"{symbol} = {value}" for symbol, value in point.items())
