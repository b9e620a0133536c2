"""∫ p f(q/p) for an f with kinks, such as total variation's, taken between the points where q/p meets one."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import sympy

from infogeo_sym.algebra import balls, powers
from infogeo_sym.algebra.calculus import replace_symbols, switches, symbols_of
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.quadrature import SCAN_BITS
from infogeo_sym.expectation.integrator import Value
from infogeo_sym.expectation.regions import root
from infogeo_sym.families.pairs import Pair
from infogeo_sym.geometry.implicit import System
from infogeo_sym.geometry.inversion import placeholders

OCTAVES = 30  # on each side of 1, in the distances at which the sign of log(q/p) is read
HALVINGS = 6  # of a bracket, before Newton's method takes over
MOST_CROSSINGS = 8


def integrate(pair: Pair, f: sympy.Expr, t: sympy.Symbol) -> Value | None:
    """The integral over one continuous variable; None if the crossings are not found."""
    (x, extent), *others = pair.spaces[0].items()
    if others or extent.integer or not switches(f):
        return None
    return _exactly(pair, f, t, x, extent) or _between_brackets(pair, f, t, x, extent)


def _total(pair: Pair, x: sympy.Symbol, ends: list[sympy.Expr | None], bodies: list[sympy.Expr]) -> Value:
    spans = ({x: Range(*span)} for span in itertools.pairwise(ends))
    values = [pair.integrate(span, pair.densities[0], body) for span, body in zip(spans, bodies, strict=True)]
    conditions = tuple(c for value in values for c in value.conditions)
    return Value(pair.field.sum(value.element for value in values), conditions)


def _exactly(pair: Pair, f: sympy.Expr, t: sympy.Symbol, x: sympy.Symbol, extent: Range) -> Value | None:
    """For a kink at 1, if log(q/p) is a line, or a parabola on R.

    Two densities on one space must cross, so the line has its root inside it and the parabola has two.
    """
    field, (p, q) = pair.wide, pair.densities
    level = -field.convert(pair.log_ratio())
    if level.support & field.dependents(x) != field.symbol(x).support or level.bottom().depends_on(x):
        return None
    line = level.coefficients(field.index(x))
    halves = {1: Range(sympy.S.One), -1: Range(sympy.S.Zero, sympy.S.One)}
    branches = {side: Field(pair.chart.domain.extended({t: r})).convert(f).expr for side, r in halves.items()}
    if len(line) > (2 if extent.ends else 3) or any(map(switches, branches.values())):
        return None

    def with_lead(side: int) -> Value:
        roots = _roots(line, side)
        signs = (side * (-1) ** (len(roots) - k) for k in range(len(roots) + 1))
        bodies = [replace_symbols(branches[sign], {t: q / p}) for sign in signs]
        return _total(pair, x, [extent.low, *(r.expr for r in roots), extent.high], bodies)

    if side := next((s for s in (1, -1) if field.signs.is_positive(line[-1] * s)), None):
        return with_lead(side)
    if len(line) > 2:
        return None
    rising, falling, slope = with_lead(1), with_lead(-1), pair.restored(line[1].expr)
    cases = (rising.element.expr, slope > 0), (falling.element.expr, slope < 0), (0, True)
    return Value(pair.field.convert(sympy.Piecewise(*cases)), (*rising.conditions, *falling.conditions))


def _roots(line: list[Element], side: int) -> list[Element]:
    if len(line) == 2:
        return [-line[0] / line[1]]
    c, b, a = line
    return [(powers.sqrt(b * b - 4 * a * c) * (s * side) - b) / (2 * a) for s in (-1, 1)]


def _between_brackets(
    pair: Pair, f: sympy.Expr, t: sympy.Symbol, x: sympy.Symbol, extent: Range
) -> Value | None:
    """Cut at the crossings that a scan finds. f keeps its kinks, so a missed one changes no value."""
    p, q = pair.densities
    if pair.by_cases or symbols_of(pair.restored(q / p * f)) - {x, t}:
        return None
    log_ratio = pair.restored(pair.wide.convert(pair.log_ratio()).expr)
    field = Field()
    cuts: dict[tuple[sympy.Rational, sympy.Rational], sympy.Expr] = {}
    for kink in dict.fromkeys(root(field.convert(switch), t) for switch, _ in switches(f)):
        if kink is not None and field.signs.is_positive(kink):
            gap = log_ratio + sympy.log(kink.expr)
            cuts |= dict.fromkeys(_brackets(gap, x, _grid(pair, x, extent)), gap)
    if not 0 < len(cuts) <= MOST_CROSSINGS:
        return None
    slot = tuple(placeholders(1))
    places = [
        System((x,), slot, (cuts[span],), ((x, Range(*span)),), (), "crossing")(sympy.Integer(k))[0]
        for k, span in enumerate(sorted(cuts), 1)
    ]
    # Quadrature surveys its range with few bits, at which a root far from zero may not be proved.
    rough = next(balls.enclosures(places, {}, SCAN_BITS))
    places = [place for place, ball in zip(places, rough, strict=True) if ball.is_finite()]
    body = replace_symbols(f, {t: q / p})
    spans = ({x: Range(*span)} for span in itertools.pairwise([extent.low, *places, extent.high]))
    return Value(pair.field.sum(pair.left_open(span, p, body).element for span in spans))


def _grid(pair: Pair, x: sympy.Symbol, extent: Range) -> list[sympy.Rational]:
    """Points that crowd towards zero, the ends, and the parameters, since one may be a location."""
    given = (value for values in pair.points.values for value in values.values())
    anchors = {sympy.S.Zero, *(value for value in (*given, *extent.ends) if value.is_Rational)}
    steps = [m * sympy.Integer(2) ** k for k in range(-OCTAVES, OCTAVES) for m in (2, 3, -2, -3)]
    points = sorted({anchor + step for anchor in anchors for step in steps})
    return [v for v in points if all(balls.holds(c, {x: v}) for c in extent.conditions(x))]


def _brackets(
    gap: sympy.Expr, x: sympy.Symbol, grid: list[sympy.Rational]
) -> Iterator[tuple[sympy.Rational, sympy.Rational]]:
    """Narrow intervals over which the gap changes sign."""

    def sign(value: sympy.Rational) -> int:
        (ball,) = next(balls.enclosures([gap], {x: value}, 128))
        return (ball > 0) - (ball < 0)

    signed = [(value, side) for value in grid if (side := sign(value))]
    for (low, first), (high, second) in itertools.pairwise(signed):
        if first != second:
            for _ in range(HALVINGS):
                middle = (low + high) / 2
                if not (side := sign(middle)):
                    low, high = (low + middle) / 2, (middle + high) / 2
                else:
                    low, high = (middle, high) if side == first else (low, middle)
            yield low, high
