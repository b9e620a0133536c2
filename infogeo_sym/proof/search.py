"""Where to look for a witness: beside and on every kink, at small integers and closed ends, and far out."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import sympy
from flint import fmpq, fmpq_poly
from sympy import Rational

from infogeo_sym.algebra.balls import approximate, holds, sign_at
from infogeo_sym.algebra.calculus import subexpressions, symbols_of
from infogeo_sym.algebra.domain import Domain, Point
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.functions import OrderDerivative
from infogeo_sym.algebra.lock import precision
from infogeo_sym.errors import DomainError, LimitError, UnsupportedError
from infogeo_sym.proof.regions import substituted

GRID = 150  # combinations of special values
LINES = 3  # points through which each coordinate line is searched for kinks
_SCALES = [Fraction(10) ** k for k in (-40, -12, -6, -3, -2, -1, 0, 1, 2, 3, 6, 12, 40)]
_SCALES = sorted([*_SCALES, *map(Fraction, ("1/4", "1/2", "3/4", "3/2", "2", "3", "4", "6"))])

_BY_SERIES = (OrderDerivative, sympy.hyper, sympy.zeta, sympy.polylog, sympy.expint, sympy.polygamma)
_BY_SERIES += (sympy.functions.special.bessel.BesselBase, sympy.uppergamma, sympy.lowergamma)  # type: ignore[assignment]

Cut = tuple[Fraction, Fraction]  # an interval that holds one zero; its ends are equal if the zero is rational


def contains(domain: Domain, point: Point) -> bool:
    whole = all(point[s].is_Integer for s, extent in domain.ranges.items() if extent.integer)
    return whole and all(holds(c, point) for c in domain.conditions if c.free_symbols <= point.keys())


def simplest(low: Fraction | None, high: Fraction | None) -> Fraction:
    """The fraction of least height strictly between two ends; None is infinite."""
    if (low is None or low < 0) and (high is None or high > 0):
        return Fraction(0)
    if low is None or low < 0:
        return -simplest(-high, None if low is None else -low)  # type: ignore[operator]
    whole = math.floor(low)
    if high is None or whole + 1 < high:
        return Fraction(whole + 1)
    return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole) if low > whole else None)


def _ends(domain: Domain, symbol: sympy.Symbol, point: Point) -> tuple[Fraction | None, Fraction | None]:
    def value(end: sympy.Expr) -> Fraction | None:
        exact = end.xreplace(point)
        return Fraction(exact.p, exact.q) if exact.is_Rational else approximate(end, point)

    extent = domain.range_of(symbol).map(value)
    return extent.low, extent.high


def _reach(exprs: Sequence[sympy.Expr]) -> Fraction:
    """The largest value to try. Arb sums these functions by series whose length grows with an argument."""
    slow = any(isinstance(node, _BY_SERIES) for node in subexpressions(*exprs))
    return Fraction(100) if slow else _SCALES[-1]


def _ladder(low: Fraction | None, high: Fraction | None, reach: Fraction) -> list[Fraction]:
    """Values of every order of magnitude between two ends."""
    scales = [s for s in _SCALES if 1 / reach <= s <= reach]
    if low is not None and high is not None:
        return [low + (high - low) * s / (1 + s) for s in scales]
    ups = [(low or 0) + s for s in scales] if high is None else []
    return [*((high or 0) - s for s in reversed(scales) if low is None), *ups]


def _exact_zeros(expr: sympy.Expr, symbol: sympy.Symbol) -> list[Cut] | None:
    """All real zeros and poles of a rational function, or None if `expr` is not one."""
    field = Field()
    try:
        element = field.convert(expr)
    except (DomainError, LimitError):  # on this line the formula has no value, or an enormous one
        return None
    if element.support & ~field.symbol(symbol).support:
        return None
    cuts = []
    for number in element.factored()[1] if element else ():
        row = [c.rational or Fraction(0) for c in field.factor(number).coefficients(field.index(symbol))]
        if len(row) == 2:
            cuts.append((-row[0] / row[1],) * 2)
            continue
        with precision(256):
            roots = fmpq_poly([fmpq(c.numerator, c.denominator) for c in row]).complex_roots()
            for root in (root.real for root, _ in roots if root.imag.is_zero()):
                ends = [end.man_exp() for end in (root.lower(), root.upper())]
                low, high = (int(m) * Fraction(2) ** int(e) for m, e in ends)
                cuts.append((low, high))
    return cuts


def _scanned_zeros(expr: sympy.Expr, symbol: sympy.Symbol, ladder: list[Fraction]) -> list[Cut]:
    """The changes of sign between the rungs of a ladder, narrowed by bisection."""

    def sign(x: Fraction) -> int | None:
        return sign_at(expr, {symbol: Rational(x)}, 256)

    signs, cuts = [sign(x) for x in ladder], []
    for (low, first), (high, last) in itertools.pairwise(zip(ladder, signs, strict=True)):
        if first != last:
            for _ in range(24):
                middle = simplest((2 * low + high) / 3, (low + 2 * high) / 3)
                low, high = (middle, high) if sign(middle) == first else (low, middle)
            cuts += [(low, low), (high, high)] if 0 in (sign(low), sign(high)) else [(low, high)]
    return cuts


def around_zeros(exprs: Sequence[sympy.Expr], domain: Domain) -> Iterator[tuple[Point, bool]]:
    """Points between the zeros of `exprs` along coordinate lines, and on them (marked True) if rational."""
    exprs = [e for e in dict.fromkeys(exprs) if not e.has(sympy.Integral, sympy.Sum)]
    moving = [s for s in domain.symbols if any(s in symbols_of(e) for e in exprs)]
    count = LINES if len(domain.symbols) > 1 else 1
    for base, symbol in itertools.product(itertools.islice(domain.points(), count), moving):
        others = {s: value for s, value in base.items() if s != symbol}
        low, high = _ends(domain, symbol, base)
        walls = [c.lhs - c.rhs for c in domain.where if c.is_Relational]
        cuts: set[Cut] = set()
        for expr in (substituted(e, others) for e in (*exprs, *walls) if symbol in symbols_of(e)):
            try:
                exact = _exact_zeros(expr, symbol)
                cuts.update(
                    _scanned_zeros(expr, symbol, _ladder(low, high, _reach(exprs)))
                    if exact is None
                    else exact
                )
            except UnsupportedError:
                continue  # a function with no numeric value has no zeros to find
        inner = sorted(c for c in cuts if (low is None or c[0] > low) and (high is None or c[1] < high))
        gaps = zip([low, *(c[1] for c in inner)], [*(c[0] for c in inner), high], strict=True)
        found = []
        for a, b in gaps:
            if a is None or b is None or a < b:
                middle = simplest(a, b)  # it may be a special value, such as 0, so its neighbours go too
                found += [(x, False) for x in (middle, simplest(middle, b), simplest(a, middle))]
        for x, on in [*found, *((a, True) for a, b in sorted(cuts) if a == b)]:
            if contains(domain, point := base | {symbol: Rational(x)}):
                yield point, on


def special_points(domain: Domain, symbols: frozenset[sympy.Symbol]) -> Iterator[Point]:
    """Points with the integers among `symbols` small or at their ends, and the others at any closed end."""
    base = domain.reference
    varied = [
        s
        for s, r in domain.ranges.items()
        if s in symbols
        and (r.integer or (r.low_closed and r.low is not None) or (r.high_closed and r.high is not None))
    ]

    def choices(symbol: sympy.Symbol) -> list[sympy.Expr]:
        extent = domain.ranges[symbol]
        ends = [end for end in extent.ends if end.is_Rational]
        near = [end + step for step in (1, -1, 2) for end in ends] if extent.integer else []
        small = map(sympy.Integer, (0, 1, -1, 2, -2, 3) if extent.integer else ())
        values = dict.fromkeys([*ends, *small, *near, base[symbol]])
        bounds = [c for c in extent.conditions(symbol) if c.rhs.is_Rational]
        return [v for v in values if all(holds(c, {symbol: v}) for c in bounds)]

    for values in itertools.islice(itertools.product(*map(choices, varied)), GRID if varied else 0):
        if contains(domain, point := base | dict(zip(varied, values, strict=True))):
            yield point


def far_points(domain: Domain, exprs: Sequence[sympy.Expr]) -> Iterator[Point]:
    """Points of all orders of magnitude: first in every symbol at once, then in one at a time."""
    base, reach = domain.reference, _reach(exprs)
    moving = [s for s in domain.symbols if any(s in symbols_of(expr) for expr in exprs)]
    for point in itertools.islice(domain.points(far=True), 8 if moving else 0):
        if all(abs(point[symbol]) <= reach for symbol in moving):
            yield point
    for symbol in moving:
        ladder = _ladder(
            *_ends(domain, symbol, base),
            min(reach, Fraction(10**6)) if domain.ranges[symbol].integer else reach,
        )
        for x in sorted(ladder, key=lambda x: abs(x.numerator) + x.denominator):
            if contains(domain, point := base | {symbol: Rational(x)}):
                yield point
