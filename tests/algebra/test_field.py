"""The field keeps the value of a formula, of its derivatives and of its substitutions."""

import os

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from infogeo_sym.algebra.balls import evaluate
from infogeo_sym.algebra.field import Field
from tests.algebra.formulas import ATOMS, DOMAIN, POINTS, a, assert_same, b, formulas, p, quick, value, x, y

EXAMPLES = int(os.environ.get("INFOGEO_EXAMPLES", 5))  # raise it for a long search


@pytest.mark.parametrize("kind", ATOMS)
@quick(EXAMPLES)
@given(data=st.data(), thorough=st.booleans())
def test_normal_form_has_the_value_of_the_formula(kind, data, thorough):
    expr = data.draw(formulas(kind))
    assert_same(Field(DOMAIN, thorough=thorough).convert(expr).expr, expr, POINTS[:2])


@pytest.mark.parametrize("kind", ATOMS)
@quick(EXAMPLES)
@given(data=st.data(), thorough=st.booleans())
def test_derivative_matches_a_central_difference(kind, data, thorough):
    expr = data.draw(ATOMS[kind]) * data.draw(ATOMS[kind]) / (1 + a * b * p * x**2)
    symbol = data.draw(st.sampled_from(sorted(expr.free_symbols, key=str)))
    slope = Field(DOMAIN, thorough=thorough).convert(expr).diff(symbol).expr
    point, step = POINTS[0], sympy.Rational(1, 10**15)
    above, below = (value(expr, point | {symbol: point[symbol] + h}) for h in (step, -step))
    (got,) = evaluate([slope], point, 25)
    with mpmath.workdps(50):
        assert abs(got - (above - below) * 10**15 / 2) < 1e-18 * (1 + abs(got))


@pytest.mark.parametrize("kind", ATOMS)
@quick(EXAMPLES)
@given(data=st.data(), elsewhere=st.booleans())
def test_substitution_commutes_with_evaluation(kind, data, elsewhere):
    expr = data.draw(ATOMS[kind]) + data.draw(ATOMS[kind]) ** 2
    images = {
        a: data.draw(st.sampled_from([a + 1, b / 2, a**2, 1 / a])),
        x: data.draw(st.sampled_from([-x, 3 * y, x + a, sympy.log(b)])),
        p: data.draw(st.sampled_from([1 - p, a / (1 + a), p**2])),
    }
    source = Field(DOMAIN)
    target = Field(DOMAIN) if elsewhere else source
    move = source.substitution({s: target.convert(v) for s, v in images.items()}, target)
    assert_same(move(source.convert(expr)).expr, expr.xreplace(images), POINTS[:1])


@quick(4 * EXAMPLES)
@given(st.lists(ATOMS["rational"] | ATOMS["roots"] | ATOMS["powers"], min_size=3, max_size=3))
def test_field_axioms_hold_in_normal_form(exprs):
    field = Field(DOMAIN)
    u, v, w = (field.convert(e) + k for k, e in enumerate(exprs, 5))
    assert not u * (v + w) - (u * v + u * w)
    assert not (u / v) * (v / w) - u / w
    assert not 1 / u + 1 / v - (u + v) / (u * v)
    assert not u**-2 * u**3 - u
    assert not (u / v).diff(a).diff(x) - (u / v).diff(x).diff(a)
    assert not field.dot([(u, 1 / v), (w, 1 / u)]) - (u / v + w / u)


@quick(8 * EXAMPLES)
@given(st.sampled_from(list(ATOMS)).flatmap(formulas))
def test_assembled_expressions_equal_those_that_sympy_would_build(expr):
    for node in sympy.preorder_traversal(Field(DOMAIN).convert(expr).expr):
        if node.is_Add or node.is_Mul or node.is_Pow:
            rebuilt = node.func(*node.args)
            assert rebuilt == node
            assert hash(rebuilt) == hash(node)
