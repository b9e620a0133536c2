"""Limits by leading terms, against the value very far out."""

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import exp, gamma, log, polygamma

from infogeo_sym.algebra.field import Field
from infogeo_sym.scores.asymptotics import Growth, Infinite, UndecidedLimit

x = sympy.Symbol("x", positive=True)
PARTS = [
    x,
    x + 3,
    sympy.sqrt(x**2 + 1),
    log(x + 2),
    exp(x),
    1 + exp(-x),
    exp(log(x) ** 2),
    gamma(x + 1),
    gamma(x + sympy.S.Half),
    sympy.erfc(x),
    polygamma(0, x + 1),
    abs(x - 50),
    x**x,
]


def limit(expr):
    growth = Growth(Field())
    return growth.limit(growth.field.substitution({x: growth.t}).conversion(expr))


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PARTS), st.sampled_from([-2, -1, 1, 2])), min_size=1, max_size=4))
def test_a_product_of_powers(parts):
    expr = sympy.Mul(*(base**power for base, power in parts))
    found = limit(expr)
    with mpmath.workdps(260):
        far = sympy.lambdify(x, expr, "mpmath")(mpmath.mpf(10) ** 100)
    if isinstance(found, Infinite):
        assert found.expr == sympy.oo and far > 100
    else:
        assert float(far) == pytest.approx(float(found.expr), abs=1e-2)


def test_terms_that_cancel_are_expanded_or_refused():
    assert limit(x * (log(x + 3) - log(x))).expr == 3
    assert limit(x * (polygamma(0, x) - log(x))).expr == -sympy.S.Half
    for expr in (x**2 * (polygamma(0, x) - log(x)) + x / 2, sympy.sin(x)):
        with pytest.raises(UndecidedLimit):
            limit(expr)


def test_a_smooth_function_at_a_finite_argument():
    assert limit(x * sympy.sin(2 / x) * sympy.cos(1 / x)).expr == 2
    assert limit(x * sympy.erf(1 / x)).expr == 2 / sympy.sqrt(sympy.pi)
