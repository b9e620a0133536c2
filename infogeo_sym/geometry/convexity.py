"""Refusing a metric that is not positive definite, with a point where it is not."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

import sympy
from flint import arb, fmpq_poly
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.domain import Domain, Point, describe
from infogeo_sym.algebra.lock import precision
from infogeo_sym.algebra.ring import Element, monomials
from infogeo_sym.algebra.zero import trial_points
from infogeo_sym.errors import StructureError
from infogeo_sym.geometry.manifold import Manifold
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
        points = itertools.chain(trial_points(domain, 16), _along_axes(minors, chart.coordinates, domain))
    definite = False
    for point in points:
        sign = _least_pivot(next(balls.enclosures(exprs, point, BITS)), chart.dimension)
        definite = definite or sign > 0
        if sign < 0:
            raise StructureError(
                f"the potential is not convex: the metric is not positive definite at {describe(point)}, so "
                "there is no Legendre dual; narrow the ranges to where it is convex, or change its sign",
                witness=point,
            )
    if not definite:
        _ = manifold.g_inverse  # names the direction in which the metric is singular


def _least_pivot(entries: Sequence[arb], n: int) -> int:
    """1 if the matrix is surely positive definite, −1 if it surely has a negative direction, else 0."""
    rows = [list(entries[i * n : (i + 1) * n]) for i in range(n)]
    with precision(BITS):
        for k, top in enumerate(rows):
            pairs = itertools.combinations(range(k, n), 2) if not top[k] > 0 else ()
            if any(rows[i][i] < 0 for i in range(k, n)) or any(
                rows[i][i] * rows[j][j] < rows[i][j] * rows[i][j] for i, j in pairs
            ):
                return -1
            if not top[k] > 0:
                return 0
            for row in rows[k + 1 :]:
                weight = row[k] / top[k]
                row[k:] = [a - weight * b for a, b in zip(row[k:], top[k:], strict=True)]
    return 1


def _along_axes(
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
            for root in real_roots(field.factor(number)):
                step = (abs(root) or 1) / sympy.Integer(2) ** 40
                yield from (root - step, root + step)


def real_roots(polynomial: Element) -> list[sympy.Rational]:
    """The real zeros of a polynomial in one generator over Q, each to about 30 digits."""
    terms = {key[0][1] if key else 0: value for key, value in monomials(polynomial.numerator)}
    with precision(BITS):
        roots = fmpq_poly([terms.get(k, 0) for k in range(max(terms) + 1)]).complex_roots()
        parts = [root.real.mid().man_exp() for root, _ in roots if root.imag.is_zero()]
    return [int(mantissa) * sympy.Integer(2) ** int(exponent) for mantissa, exponent in parts]
