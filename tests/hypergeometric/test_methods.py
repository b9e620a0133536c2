"""Every method gives the sums that the definition gives."""

from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig
from tests.hypergeometric import brute_force
from tests.hypergeometric.brute_force import flat

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)
WEIGHTS = st.sampled_from([0, 1, 1, 1, 2, 2, 3, Fraction(1, 2), Fraction(7, 3), 11])


def grid(entries, rows, columns):
    return st.lists(st.lists(entries, min_size=columns, max_size=columns), min_size=rows, max_size=rows)


@st.composite
def two_way(draw):
    rows, columns, most = draw(
        st.sampled_from([(2, 2, 9), (2, 3, 5), (4, 2, 3), (3, 3, 2), (3, 4, 1), (4, 4, 1), (1, 3, 2)])
    )
    return draw(grid(st.integers(0, most), rows, columns)), draw(grid(WEIGHTS, rows, columns))


@st.composite
def general(draw):
    size = draw(st.integers(2, 6))
    matrix = [[1] * size, *draw(grid(st.integers(-2, 3), draw(st.integers(1, 3)), size))]
    return matrix, draw(grid(st.integers(0, 2), 1, size))[0], draw(grid(WEIGHTS, 1, size))[0]


def close(found, expected, digits=15):
    with mpmath.workdps(digits + 20):
        exact = [mpmath.mpf(x.numerator) / x.denominator for x in flat(expected)]
        return all(abs(a - b) <= abs(b) / 10**digits for a, b in zip(flat(found), exact, strict=True))


def check(model, p, total, methods):
    points = brute_force.fibre(model.A, model.beta, total)
    z, mean, covariance = brute_force.moments(points, flat(p))
    assert model.fibre() == sorted(points)
    assert model.fibre_size() == len(points)
    for method in methods:
        assert model.normalizer(p, method=method) == z
        if not z:
            with pytest.raises(ig.DomainError, match="no table"):
                model.expectation(p, method=method)
            continue
        assert flat(model.expectation(p, method=method)) == mean
        assert model.covariance(p, method=method) == covariance
        assert close(model.normalizer(p, digits=20, method=method), z, 20)
        assert close(model.expectation(p, digits=20, method=method), mean, 20)
        assert close(model.covariance(p, digits=20, method=method), covariance, 20)


@quick
@given(two_way())
def test_two_way_tables_with_degenerate_weights_and_zero_margins(case):
    counts, p = case
    check(ig.ContingencyTable(counts), p, sum(flat(counts)), ["auto", "holonomic", "dynamic"])


@quick
@given(general(), st.integers(0, 1))
def test_any_homogeneous_matrix(case, shift):
    matrix, u, p = case
    beta = [sum(a * x for a, x in zip(row, u, strict=True)) for row in matrix]
    beta[-1] += shift
    check(ig.AHypergeometric(matrix, beta), p, sum(u), ["auto", "dynamic"])


@settings(quick, max_examples=25)
@given(
    st.lists(grid(st.integers(0, 1), 2, 3), min_size=2, max_size=2),
    st.lists(grid(WEIGHTS, 2, 3), min_size=2, max_size=2),
    st.sampled_from([None, [(0, 1), (2,)], [(0, 2), (1, 2)], [(0, 1), (0, 2), (1, 2)]]),
)
def test_three_way_tables(counts, p, margins):
    check(ig.ContingencyTable(counts, margins), p, sum(flat(counts)), ["auto", "dynamic"])


@settings(quick, max_examples=15)
@given(two_way())
def test_formulas_take_the_same_values(case):
    counts, p = case
    table = ig.ContingencyTable(counts)
    x = sympy.Symbol("x")
    p = [[w + 1 for w in row] for row in p]
    formula = [[x * w if i == j else w for j, w in enumerate(row)] for i, row in enumerate(p)]
    for quantity in table.normalizer, table.expectation, table.covariance, table.probability:
        assert [entry.subs(x, 1) for entry in flat(quantity(formula))] == flat(quantity(p))


@pytest.mark.parametrize(
    "p",
    [
        [[1, 1, 1], [1, 1, 1], [1, 1, 1]],
        [[1, 1, 2], [3, 3, 1], [5, 5, 7]],
        [[0, 1, 2], [3, 0, 1], [5, 4, 0]],
        [[1, 2, 3], [4, 5, 6], [7, 8, 9]],
        [["17/100", 1, 10], ["7/50", 1, "33/10"], [1, 1, 1]],
    ],
)
def test_the_walk_agrees_with_the_dynamic_programme_beyond_brute_force(p):
    table = ig.ContingencyTable.from_margins([21, 34, 17], [25, 19, 28])
    assert table.normalizer(p) == table.normalizer(p, method="dynamic")
    assert table.covariance(p) == table.covariance(p, method="dynamic")


def test_independence_has_the_classical_moments_at_any_size():
    rows, columns = [700, 1100, 1300, 900], [1500, 600, 1900]
    table = ig.ContingencyTable.from_margins(rows, columns)
    assert table.expectation(method="holonomic") == [[Fraction(r * c, 4000) for c in columns] for r in rows]
    assert table.covariance(method="holonomic") == table.covariance()
    assert table.covariance()[0][0] == Fraction(700 * 1500 * 3300 * 2500, 4000**2 * 3999)


@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ([3000, 5000], [4500, 3500]),
        ([900, 700], [500, 600, 500]),
        ([400, 300, 500], [350, 450, 400]),
        ([60, 50, 70, 40], [55] * 4),
    ],
)
@pytest.mark.parametrize("digits", [15, 60])
def test_digits_agree_with_exact_values_on_large_tables(rows, columns, digits):
    table = ig.ContingencyTable.from_margins(rows, columns)
    p = [
        [Fraction(1 + (i * j + 2 * i * i * j * j) % 7, 1 + j) for j in range(len(columns))]
        for i in range(len(rows))
    ]
    for quantity in table.normalizer, table.expectation, table.covariance:
        assert close(quantity(p, digits=digits), quantity(p), digits)


def test_one_huge_row_among_small_ones():
    table = ig.ContingencyTable([[3000, 3000, 3000, 3000], [1, 2, 1, 3], [2, 1, 1, 1]])
    p = [[1, 1, 1, 1], [5, 5, 7, 2], [1, 9, 1, 3]]
    assert table.covariance(p) == table.covariance(p, method="dynamic")
    assert close(table.covariance(p, digits=15, method="holonomic"), table.covariance(p))


def test_extreme_weights_neither_underflow_nor_cancel():
    for table in (
        ig.ContingencyTable([[40, 70], [32, 50]]),
        ig.ContingencyTable([[400, 700, 300], [320, 500, 100]]),
    ):
        p = [[1] * table.shape[1], [Fraction(1, 10**40)] + [1] * (table.shape[1] - 1)]
        assert close(table.expectation(p, digits=15), table.expectation(p))
        assert close(table.covariance(p, digits=15), table.covariance(p))


def test_irrational_weights_are_right_to_the_digits_asked():
    table = ig.ContingencyTable([[4, 7, 2], [32, 5, 6]])
    x = sympy.Symbol("x")
    expected = table.normalizer([[1, x, 2], [1, 1, 1]]).subs(x, sympy.pi).evalf(60)
    assert abs(sympy.Float(table.normalizer([[1, "pi", 2], [1, 1, 1]], digits=50), 60) / expected - 1) < 1e-50
