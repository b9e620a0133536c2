"""A sign that the prover gives holds at every point, the closed ends included."""

import itertools

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import exp, log, polygamma, sin, sqrt

from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.algebra.field import Field
from tests.algebra.formulas import ATOMS, DOMAIN, ONE, POINTS, ZERO, a, p, quick, rationals, value, x
from tests.algebra.test_field import EXAMPLES

u, v = sympy.symbols("u v", real=True)
DOMAINS = [
    Domain({u: Range(ZERO, ONE, False, True, True), v: Range(None, ONE, high_closed=True)}),
    Domain({u: Range(ZERO, ONE), v: Range(ZERO, 1 - u)}),
    Domain({u: Range(), v: Range(ZERO)}, (u**2 < v,)),
    Domain({u: Range(), v: Range()}, (u >= v, u * v >= 0)),
    Domain({u: Range(-ONE, ONE), v: Range(ZERO, None, low_closed=True)}, (u * v <= 0, sympy.Ne(u, 0))),
    Domain({u: Range.integers(ZERO, None), v: Range.integers(ZERO, u)}),
]
GRID = rationals("-9 -1 -1/2 -1/9 0 1/9 1/3 1/2 8/9 1 2 9")
INSIDE = [
    [
        point
        for point in ({u: s, v: t} for s, t in itertools.product(GRID, GRID))
        if all(c.xreplace(point) for c in domain.conditions)
        and (not domain.ranges[u].integer or all(z.is_Integer for z in point.values()))
    ]
    for domain in DOMAINS
]
monomials = st.sampled_from([ONE, u, v, u * v, u**2, v**2, 1 - u, u - v, u**2 * v, abs(u), abs(v - u)])


@quick(20 * EXAMPLES)
@given(
    st.integers(0, len(DOMAINS) - 1),
    st.lists(st.tuples(st.integers(-2, 2), monomials), min_size=1, max_size=3),
)
def test_signs_of_polynomials_hold_on_a_grid(which, terms):
    expr = sympy.Add(*(c * m for c, m in terms))
    field = Field(DOMAINS[which])
    element = field.convert(expr)
    if (sign := field.signs.of(element)) is not None:
        least = min(expr.xreplace(point) * (sign or 1) for point in INSIDE[which])
        assert least > 0 if field.signs.is_positive(element * sign) else least >= 0


@quick(20 * EXAMPLES)
@given(st.one_of(*ATOMS.values()), st.sampled_from([ZERO, ONE, -ONE, 2 * ONE, 1 / a, -1 / a**2]))
def test_signs_of_functions_hold_at_sample_points(atom, level):
    field = Field(DOMAIN)
    if (sign := field.signs.of(field.convert(atom - level))) is not None:
        assert all(value(atom - level, point, 20).real * sign > -1e-15 for point in POINTS)


@pytest.mark.parametrize(
    "expr",
    [1 - p**3, x**2 - x + 1, -log(p), exp(a) - 1, a * polygamma(1, a) - 1, sin(p), 1 - sqrt(p), 1 - p**a],
)
def test_familiar_positive_quantities_are_proved_positive(expr):
    field = Field(DOMAIN)
    assert field.signs.is_positive(field.convert(expr))


def test_an_integer_power_of_a_real_number_has_no_sign():
    field = Field(DOMAIN)
    assert field.signs.of(field.convert(x ** sympy.Symbol("n", integer=True, positive=True))) is None
