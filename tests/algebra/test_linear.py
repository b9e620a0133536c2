"""Inverses, determinants, null vectors and linear relations."""

import sympy
from hypothesis import given
from hypothesis import strategies as st

from infogeo_sym.algebra import linear
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.zero import is_nonzero
from tests.algebra.formulas import DOMAIN, ONE, ZERO, a, b, quick, x

entries = st.sampled_from([ZERO, ZERO, ZERO, ONE, -ONE, a, x, a + x, 1 / b, sympy.sqrt(a), sympy.exp(x)])


@quick(60)
@given(
    st.integers(1, 4).flatmap(
        lambda n: st.lists(st.lists(entries, min_size=n, max_size=n), min_size=n, max_size=n)
    )
)
def test_a_matrix_has_an_inverse_or_a_null_vector(rows):
    field = Field(DOMAIN)
    matrix = [[field.convert(entry) for entry in row] for row in rows]
    result = linear.invert(matrix, is_nonzero)
    assert not result.determinant - field.convert(sympy.Matrix(rows).det(method="laplace"))
    if result.inverse is None:
        assert any(result.null_vector)
        assert not any(field.dot(zip(row, result.null_vector, strict=True)) for row in matrix)
    else:
        for i, row in enumerate(matrix):
            for j, column in enumerate(zip(*result.inverse, strict=True)):
                assert not field.dot(zip(row, column, strict=True)) - int(i == j)


def test_a_pivot_that_is_zero_only_by_a_deep_relation_is_not_used():
    field, gamma = Field(DOMAIN), sympy.gamma
    hidden = gamma(a) * gamma(a + ONE / 2) - 2 ** (1 - 2 * a) * sympy.sqrt(sympy.pi) * gamma(2 * a)
    assert linear.invert([[field.convert(hidden)]], is_nonzero).inverse is None


def test_a_combination_has_coefficients_free_of_the_masked_symbols():
    field = Field(DOMAIN)
    basis = [field.convert(e) for e in (1 / x, 1 / (x + 1))]
    found = linear.combination(field.convert(a / (x * (x + 1))), basis, field.dependents(x))
    assert {k: c.expr for k, c in found.items()} == {0: a, 1: -a}
    assert linear.combination(field.convert(1 / x**2), basis, field.dependents(x)) is None
