"""The conditional MLE: its value, when it exists, and its limits on the boundary."""

import math
import pickle

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.stats.contingency import odds_ratio

import infogeo_sym as ig
from tests.hypergeometric import brute_force
from tests.hypergeometric.brute_force import flat

quick = settings(derandomize=True, deadline=None, max_examples=40, database=None)


@st.composite
def observed(draw):
    if draw(st.booleans()):
        rows, columns = draw(st.sampled_from([(2, 2), (2, 3), (3, 3)]))
        u = draw(st.lists(st.integers(0, 2), min_size=rows * columns, max_size=rows * columns))
        return ig.ContingencyTable(np.reshape(u, (rows, columns))), u
    size = draw(st.integers(3, 6))
    row = st.lists(st.integers(0, 4), min_size=size, max_size=size)
    matrix = [[1] * size, *draw(st.lists(row, min_size=1, max_size=2))]
    u = draw(st.lists(st.integers(0, 2), min_size=size, max_size=size))
    return ig.AHypergeometric(matrix, np.dot(matrix, u)), u


def in_cone(vectors, target):
    return linprog(np.zeros(len(vectors)), A_eq=np.transpose(vectors), b_eq=target).status == 0


@quick
@given(observed())
def test_existence_limits_and_vertices_agree_with_linear_programming(case):
    model, u = case
    points = np.array(brute_force.fibre(model.A, model.beta, sum(u)))
    moves, mle = points - u, model.conditional_mle(u)
    assert mle.exists == model.mle_exists(u) == in_cone(moves, -moves.sum(axis=0))
    for v, ratio in zip(mle.basis, mle.generalized_odds_ratios, strict=True):
        kind = "nan" if mpmath.isnan(ratio) else "inf" if mpmath.isinf(ratio) else "finite" if ratio else "0"
        sides = in_cone(moves, v), in_cone(moves, np.negative(v))
        assert kind == {(1, 1): "finite", (1, 0): "0", (0, 1): "inf", (0, 0): "nan"}[sides]
    if 1 < len(points) < 25:
        corners = [tuple(x) for k, x in enumerate(points) if not in_cone(np.delete(points, k, 0), x)]
        assert model.newton_polytope().vertices == corners or not sum(u)
    assert model.newton_polytope().dimension == np.linalg.matrix_rank(moves)
    if mle.exists:
        mean = brute_force.moments(
            points.tolist() and list(map(tuple, points.tolist())), list(map(float, flat(mle.p)))
        )[1]
        assert mean == pytest.approx(u, abs=1e-12)


@quick
@given(st.lists(st.integers(0, 60), min_size=4, max_size=4))
def test_two_by_two_tables_agree_with_scipy(u):
    counts = [u[:2], u[2:]]
    found = float(ig.ContingencyTable(counts).conditional_mle().odds_ratios[0][0])
    assert found == pytest.approx(odds_ratio(counts).statistic, rel=1e-9, nan_ok=True)


def test_the_tea_tasting_table_is_not_its_sample_odds_ratio():
    table = ig.ContingencyTable([[3, 1], [1, 3]])
    mle = table.conditional_mle(digits=200)
    assert mpmath.nstr(mle.odds_ratios[0][0], 15) == "6.40831965819967"
    assert table.sample_odds_ratios() == [[9]]
    assert mle.polynomial().all_coeffs() == [1, 0, -36, -32, -3]
    with mpmath.workdps(220):
        assert (
            abs(mle.odds_ratios[0][0] - mpmath.findroot(lambda y: y**4 - 36 * y**2 - 32 * y - 3, 6)) < 1e-199
        )


@pytest.mark.parametrize(
    "counts",
    [
        [[4_000_000, 7_000_001], [32_000_003, 5_000_000]],
        [[3, 9_000_000], [7_000_000, 2]],
        [[10**12, 5], [10**12, 17]],
    ],
)
def test_counts_in_the_millions_against_a_direct_sum(counts):
    (a, b), (c, d) = counts
    mle = ig.ContingencyTable(counts).conditional_mle()
    with mpmath.workdps(30):
        y, totals = mle.odds_ratios[0][0], [1, 0, 0]
        for sign in 1, -1:
            weight, s = mpmath.mpf(1), 0
            while weight > 1e-24:
                if sign > 0:
                    weight *= y * ((b - s) * (c - s)) / ((a + s + 1) * (d + s + 1))
                else:
                    weight *= (a + s) * (d + s) / (y * ((b - s + 1) * (c - s + 1)))
                s += sign
                totals = [totals[0] + weight, totals[1] + s * weight, totals[2] + s * s * weight]
        assert abs(totals[1] / totals[2]) < 1e-15  # the error in log y
        assert abs(mle.standard_errors[0][0] * mpmath.sqrt(totals[2] / totals[0]) - 1) < 1e-14


def test_standard_errors_invert_the_exact_covariance():
    table = ig.ContingencyTable([[4, 7, 2], [3, 5, 6], [8, 1, 2]])
    mle, free = table.conditional_mle(), [4, 5, 7, 8]
    covariance = np.array(table.covariance(mle.p, method="dynamic"), float)[np.ix_(free, free)]
    assert np.array(mle.covariance, float) == pytest.approx(np.linalg.inv(covariance), rel=1e-12)
    assert flat(mle.standard_errors) == pytest.approx(np.sqrt(np.diag(np.linalg.inv(covariance))), rel=1e-12)
    assert flat(mle.log_odds_ratios) == pytest.approx([math.log(x) for x in flat(mle.odds_ratios)])


def test_on_the_boundary_the_finite_ratios_are_those_of_the_face():
    mle = ig.ContingencyTable([[3, 1, 0], [1, 3, 2]]).conditional_mle()
    assert (mle.exists, mle.p) == (False, None)
    assert mle.odds_ratios == [[pytest.approx(6.40831965819967, rel=1e-14), mpmath.inf]]
    assert ig.ContingencyTable([[0, 3], [2, 2]]).conditional_mle().algebraic() == 0


def test_positive_counts_can_lie_on_the_boundary_of_the_integer_hull():
    model = ig.AHypergeometric([[1, 1, 1], [0, 1, 3]], [6, 7])
    assert model.fibre() == [(1, 4, 1), (3, 1, 2)]
    assert [model.conditional_mle(u).odds_ratios for u in model.fibre()] == [[0], [mpmath.inf]]


def test_structural_zeros_leave_the_ratios_that_avoid_them():
    table = ig.ContingencyTable([[0, 5, 3], [2, 0, 6], [4, 1, 0]], structural_zeros=[(0, 0), (1, 1), (2, 2)])
    mle = table.conditional_mle()
    assert mle.exists and all(map(mpmath.isnan, flat(mle.odds_ratios)))
    assert flat(table.expectation(mle.p)) == pytest.approx(flat(table.counts))
    assert mle.generalized_odds_ratios == [pytest.approx(float(mle.algebraic()), rel=1e-14)]


def test_no_three_way_interaction_in_many_strata():
    counts = np.arange(24).reshape(2, 2, 6) * 7 % 11 + 3
    table = ig.ContingencyTable(counts, [(0, 1), (0, 2), (1, 2)])
    assert flat(table.expectation(table.conditional_mle().p)) == pytest.approx(counts.ravel(), rel=1e-12)


def test_the_kernel_basis_spans_the_whole_lattice():
    basis = sympy.Matrix(ig.AHypergeometric([[1, 1, 1, 1], [0, 2, 3, 5]], [3, 7]).kernel_basis())
    assert math.gcd(*(basis[:, [i, j]].det() for i in range(4) for j in range(i))) == 1


def test_the_manifold_has_the_cumulants_for_its_metric_and_is_dually_flat():
    table = ig.ContingencyTable([[1, 2, 1], [2, 1, 1]])
    family = table.manifold()
    assert [x.name for x in family.coordinates] == ["theta_11", "theta_12"]
    covariance = table.covariance([[1, 1, 1], [1, 2, 5]])
    metric = family.metric().subs(dict(zip(family.coordinates, map(sympy.log, (2, 5)), strict=True)))
    assert metric.tolist() == [row[4:] for row in covariance[4:]]
    assert family.is_flat(1) and "theta" in family.scalar_curvature().latex()
    eta = family.legendre().eta.evalf(["log(2)", "log(5)"])
    assert eta == pytest.approx([float(x) for x in table.expectation([[1, 1, 1], [1, 2, 5]])[1][1:]])


def test_two_counts_in_three_columns_make_a_sphere():
    assert ig.AHypergeometric([[1, 1, 1]], [2]).manifold().sectional_curvature(0, 1).expr == sympy.Rational(
        1, 8
    )


def test_the_gaussian_limit_has_the_large_sample_covariance():
    table = ig.ContingencyTable.from_margins([300, 700], [200, 500, 300])
    exact = np.array(table.covariance(), float)
    assert np.array(table.gaussian_limit().covariance, float) == pytest.approx(exact * 999 / 1000, rel=1e-14)


def test_scaling_on_the_boundary_and_with_extreme_weights():
    assert ig.ContingencyTable([[2, 0], [0, 3]]).ips([[1, 1], [0, 1]]) == [[2, 0], [0, 3]]
    m = ig.ContingencyTable([[2, 0], [0, 3]]).ips([[1, "1/10**200"], [1, 1]])
    assert m[0][1] / mpmath.sqrt(6) * 10**100 == pytest.approx(1, rel=1e-14)


def test_results_survive_pickling():
    table = ig.ContingencyTable([[4, 7, 2], [32, 5, 6]])
    mle = table.conditional_mle()
    assert pickle.loads(pickle.dumps(table)).expectation() == table.expectation()
    assert pickle.loads(pickle.dumps(mle)).odds_ratios == mle.odds_ratios
