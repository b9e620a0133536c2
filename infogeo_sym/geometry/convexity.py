"""Refusing a metric that is not positive definite, with a point where it is not."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

import sympy
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, switches
from infogeo_sym.algebra.domain import Domain, Point, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import precision
from infogeo_sym.algebra.zero import trial_points
from infogeo_sym.errors import StructureError
from infogeo_sym.expectation.regions import root
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.newton import least_pivot, real_roots
from infogeo_sym.geometry.points import parameter_domain

BITS = 128


def require_convex(manifold: Manifold) -> None:
    """Search for a negative pivot of g at spread points, on a grid, and beside the zeros of its factors."""
    g, chart = manifold.g, manifold.chart
    exprs = [g[index].expr for index in g.indices()]
    if any(expr.has(AppliedUndef) for expr in exprs):
        return
    domain = parameter_domain(chart).extended({}, g.conditions)
    if balls.compiled(tuple(exprs)).has_integrals:
        points: Iterator[Point] = itertools.islice(domain.points(), 1)
    elif chart.dimension == 1 and chart.field.signs.is_positive(g[0, 0]):
        return
    else:
        minors = [g[i, i] for i in chart.axes]
        minors += [g[0, 0] * g[1, 1] - g[0, 1] ** 2] if chart.dimension == 2 else []
        points = itertools.chain(trial_points(domain, 16), along_axes(minors, chart.coordinates, domain))
    definite = False
    for point in points:
        with precision(BITS):
            sign = least_pivot(next(balls.enclosures(exprs, point, BITS)), chart.dimension)
        definite = definite or sign > 0
        if sign < 0:
            raise StructureError(
                f"the potential is not convex: the metric is not positive definite at {describe(point)}, so "
                "there is no Legendre dual; narrow the ranges to where it is convex, or change its sign",
                witness=point,
            )
    if not definite:
        _ = manifold.g_inverse  # names the direction in which the metric is singular


def require_convex_kinks(potential: sympy.Expr, chart: Chart) -> None:
    """A kink is unseen by the Hessian, so test the chord across each one that a coordinate reaches."""
    domain, step = parameter_domain(chart), sympy.Rational(1, 2**30)
    for (switch, _), x in itertools.product(switches(potential), chart.coordinates):
        place = root(chart.field.convert(switch), x)
        if place is not None:
            middle = replace_symbols(place.expr, domain.reference)
            points = [domain.reference | {x: middle + k * step} for k in (-1, 0, 1)]
            if all(balls.holds(c, point) for c in domain.conditions for point in points):
                a, b, c = (replace_symbols(potential, point) for point in points)
                if balls.sign_at(a + c - 2 * b, {}) == -1:
                    raise StructureError(
                        f"the potential is not convex: it bends down where {switch} = 0, so there is no "
                        "Legendre dual; narrow the ranges to one side",
                        witness=points[1],
                    )


def along_axes(
    minors: Sequence[Element], coordinates: Sequence[sympy.Symbol], domain: Domain
) -> Iterator[Point]:
    """Points on lines through a simple point and through the origin, where dips of a minor would show."""
    grid = [sympy.Integer(0)]
    if len(coordinates) <= 2:
        grid += [sympy.Rational(k, 4) for k in range(-40, 41)]
        grid += [sign * sympy.Rational(2) ** k for k in range(-12, 13) for sign in (1, -1)]
    origin = domain.reference | dict.fromkeys(coordinates, sympy.S.Zero)
    for base, x in itertools.product((domain.reference, origin)[: len(coordinates)], coordinates):
        for value in (*(v for minor in minors for v in _between_roots(minor, x)), *grid):
            point = base | {x: value}
            if all(balls.holds(condition, point) for condition in domain.conditions):
                yield point


def _between_roots(element: Element, x: sympy.Symbol) -> Iterator[sympy.Rational]:
    """Values beside the real zeros of each factor that is a polynomial in x alone."""
    field = element.field
    for number in element.factored()[1] if element else ():
        if field.factor_support[number] == field.symbol(x).support:
            for zero in real_roots([c.expr for c in field.factor(number).coefficients(field.index(x))]):
                step = (abs(zero) or 1) / sympy.Integer(2) ** 40
                yield from (zero - step, zero + step)
