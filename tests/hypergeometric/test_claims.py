"""The claims of the literature on A-hypergeometric polynomials, and the numbers of its three tables."""

import math
from fractions import Fraction

import mpmath
import pytest
import sympy
from sympy.matrices.normalforms import invariant_factors

import infogeo_sym as ig
from tests.hypergeometric.brute_force import flat

A1 = [[0, 0, 1, 1], [1, 0, 1, 0], [0, 1, 0, 1]]
A3 = [[0, 0, 0, 1, 1, 1, 1], [1, 0, 0, 1, 0, 1, 0], [0, 1, 1, 0, 1, 0, 1], [1, 1, 0, 1, 1, 0, 0]]
U1, U3 = (4, 7, 32, 5), (19, 132, 9, 11, 52, 6, 97)
T1 = ig.AHypergeometric(A1, (37, 36, 12))
T2 = ig.ContingencyTable([[4, 7, 2], [32, 5, 6]])
T3 = ig.AHypergeometric(A3, (166, 36, 290, 214))
P0 = [Fraction(u, 326) for u in U3]
P = sympy.symbols("p1:8", positive=True)
COEFFICIENTS = "1 66/13 1210/117 3025/273 18150/2639 968/377 6776/11687 1815/23374 275/46748 275/1192074"
COEFFICIENTS = [
    *map(sympy.Rational, COEFFICIENTS.split()),
    sympy.Rational(11, 2781506),
    sympy.Rational(1, 50067108),
]


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(40):
        yield


def assert_printed(found, printed):
    """Each number rounds to the text printed for it."""
    for value, text in zip(flat(found), printed.split(), strict=True):
        mantissa, _, exponent = text.partition("e")
        unit = mpmath.mpf(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
        assert abs(mpmath.mpf(sympy.N(value, 40)) - mpmath.mpf(text)) <= 0.501 * unit, (value, text)


def odds(y):
    return [1, y, 1, 1]


def test_d1_no_row_is_positive_but_two_add_up_to_ones():
    for model in T1, T3:
        assert not any(min(row) > 0 for row in model.A)
        assert {a + b for a, b in zip(*model.A[1:3], strict=True)} == {1}


def test_d2_the_fibre_and_the_kernel():
    assert T1.fibre()[::-1] == [(11 - v, v, 25 + v, 12 - v) for v in range(12)]
    assert T1.kernel_basis() == ((1, -1, -1, 1),)


def test_d3_the_gauss_series():
    p1, p2, p3, p4 = p = P[:4]
    lead = p1**11 * p3**25 * p4**12 / math.prod(map(math.factorial, (11, 25, 12)))
    y = p2 * p3 / (p1 * p4)
    assert T1.hypergeometric_form(p) == lead * sympy.hyper([-11, -12], [26], y)
    assert T1.normalizer(p) == sympy.expand(lead * sum(c * y**k for k, c in enumerate(COEFFICIENTS)))


def test_d4_the_moment_map_is_the_gradient_and_the_mle_inverts_it():
    z = T1.normalizer(P[:4])
    for p, mean in zip(P, T1.expectation(P[:4]), strict=False):
        assert sympy.cancel(p * z.diff(p) / z - mean) == 0
    assert T1.expectation(T1.conditional_mle(U1, digits=25).p, digits=25) == pytest.approx(U1, abs=1e-22)


def test_d5_the_gauge():
    p, t = [2, 3, 5, 7], [Fraction(2, 3), 5, 11]
    moved = [x * math.prod(s ** row[j] for s, row in zip(t, A1, strict=True)) for j, x in enumerate(p)]
    assert T1.expectation(moved) == T1.expectation(p)
    assert sympy.Matrix(T1.covariance(p)).rank() == 1


def test_d6_the_conditional_odds_ratio_of_t1():
    mle = T1.conditional_mle(U1, digits=30)
    assert_printed(
        [mle.odds_ratio([-1, 1, 1, -1]), mle.odds_ratios], "10.41085109931573330423 0.09605362620792130025005"
    )
    assert_printed(T1.expectation(odds("10.4167"))[1], "7.0009418937")
    assert T1.sample_odds_ratios(U1) == [Fraction(5, 56)]
    published = [4, 594, 23100, 294525, 0, -29028384, -257108544, -1033025400, -2219091600, -2588940200]
    swapped = ig.ContingencyTable([[7, 4], [5, 32]]).conditional_mle()
    assert swapped.polynomial().all_coeffs() == [*published, -1525121136, -350469756]
    assert_printed(swapped.algebraic(), "10.41085109931573330423")


def test_d7_the_kernel_is_a_saturated_lattice():
    assert T3.kernel_basis() == ((1, -1, 0, -1, 1, 0, 0), (0, 1, -1, -1, 0, 1, 0), (1, 0, -1, -1, 0, 0, 1))
    for model in T1, T3:
        assert set(invariant_factors(sympy.Matrix(model.A))) == {1}
        assert len(model.kernel_basis()) == len(model.A[0]) - len(model.A)


def test_d8_the_mle_exists_at_exactly_the_interior_points():
    for u in T2.fibre():
        assert T2.mle_exists(u) == (0 < u[1] < 12 and 0 < u[2] < 8 and u[1] + u[2] < 13)
    for u in filter(T2.mle_exists, T2.fibre()):
        assert flat(T2.expectation(T2.conditional_mle(u).p)) == pytest.approx(u, abs=1e-12)


def test_d9_the_image_is_the_open_segment():
    assert_printed([T1.expectation(odds(y))[2] for y in ("1/10**9", 10**9)], "25.0000000051 35.9999998020")


def test_d10_the_polytope_may_be_thinner_than_the_real_solutions():
    model = ig.AHypergeometric([[1, 1, 1], [0, 1, 2]], [1, 1])
    assert (model.fibre(), model.newton_polytope().dimension) == ([(0, 1, 0)], 0)
    assert min(model.ips()) > 0


def test_d11_the_pentagon():
    assert {u[1:3] for u in T2.newton_polytope().vertices} == {(0, 0), (12, 0), (12, 1), (5, 8), (0, 8)}
    assert T2.fibre_size() == 89


def test_d12_the_conditional_mle_of_t2():
    ratios = T2.conditional_mle(digits=25).odds_ratios[0]
    assert_printed([1 / x for x in ratios], "10.555736497826783231 2.6209676960318449976")
    assert_printed(
        T2.expectation(T2.counts)[0], "3.9090262859500306976 7.1033003551790441169 1.9876733588709251855"
    )


def test_d14_d15_scaling_solves_both_equations_from_any_start():
    m = T1.ips(odds(3), digits=30)
    assert [sum(a * x for a, x in zip(row, m, strict=True)) for row in A1] == pytest.approx(
        T1.beta, abs=1e-27
    )
    assert abs(m[1] * m[2] / (m[0] * m[3]) - 3) < 1e-27
    assert T1.ips([10**9, 3, 10**9 * 7, 7], digits=30) == pytest.approx(m, abs=1e-27)


@pytest.mark.parametrize(
    ("y", "mean", "printed"),
    [
        ("1/3", "49837793306807/38564373070090", "1.0058508700137716954 1.3118189982806132337"),
        ("1", "11/4", "1.6236702127659574468 2.7500000000000000000"),
        ("3", "58543431749/12379745078", "1.8983983728214296746 4.6784697752812882507"),
        ("56/5", "7.1216399004444004513", "1.6523858995343060614 7.0000000000000000000"),
    ],
)
def test_d16_the_scaled_table_is_near_the_mean(y, mean, printed):
    if "/" in mean:
        assert T1.expectation(odds(y))[1] == sympy.Rational(mean)
    else:
        assert_printed(T1.expectation(odds(y))[1], mean)
    assert_printed([T1.covariance(odds(y))[1][1], T1.ips(odds(y), digits=25)[1]], printed)


@pytest.mark.parametrize(
    ("k", "printed"),
    [
        (1, "0.981557785128"),
        (10, "0.997671689025 0.0079"),
        (100, "0.999751158435 0.0030"),
        (1000, "0.999960373243 0.0011"),
    ],
)
def test_d17_the_local_limit_theorem(k, printed):
    model = ig.AHypergeometric(A1, [k * b for b in T1.beta])
    limit = model.gaussian_limit(odds(3))

    def ratio(v):
        u = (11 * k - v, v, 25 * k + v, 12 * k - v)
        return model.probability(odds(3), u, digits=15) / limit.density(u)

    centre = limit.mean[1]
    near = range(int(mpmath.ceil(centre - k**0.55)), int(centre + k**0.55) + 1)
    found = [ratio(int(mpmath.nint(centre))), max(abs(ratio(v) - 1) for v in near)]
    assert_printed(found[: len(printed.split())], printed)


def test_d18_a_matrix_that_is_not_homogeneous_is_refused():
    with pytest.raises(ig.InputError, match="not homogeneous"):
        ig.AHypergeometric([[1, 2]], [3])
    # A slack cell makes it homogeneous, and the weight of that cell, 1/u_3!, is then divided out.
    weights = {
        u[:2]: Fraction(1, math.factorial(u[0]) * math.factorial(u[1]))
        for u in ig.AHypergeometric([[1, 2, 0], [1, 1, 1]], [300, 300]).fibre()
    }
    mean = [sum(w * u[j] for u, w in weights.items()) / sum(weights.values()) for j in (0, 1)]
    assert_printed(mean, "12.01000041 143.9949998")


def test_d19_the_three_way_table_with_a_structural_zero():
    table = ig.ContingencyTable([[[19, 132], [0, 9]], [[11, 52], [6, 97]]], structural_zeros=[(0, 1, 0)])
    assert (table.observation, table.kernel_basis()) == (U3, T3.kernel_basis())
    assert table.fibre_size() == T3.fibre_size() == 71003
    assert {u[4:] for u in T3.newton_polytope().vertices} == {
        *[(54, 0, 112), (166, 0, 0), (54, 36, 76), (130, 36, 0), (18, 0, 112), (130, 0, 0)]
    }


def test_d20_the_moments_of_t3():
    assert_printed(
        T3.expectation(P0),
        "19.008524173212416581 132.07249322691993302 8.9189825998676503956 10.999549421978286192 "
        "51.919433177889364203 5.9919264048092972267 97.089090995323052378",
    )
    found = [
        T3.normalizer(P0, digits=25),
        T3.probability(P0, U3, digits=15),
        T3.gaussian_limit(P0).density(U3),
    ]
    assert_printed(found, "7.4833570271302269218e-684 0.00445461256853 0.00460976135087")


def test_d21_one_newton_step_and_the_mle_of_t3():
    mean, covariance = T3.expectation(P0, digits=30), T3.covariance(P0, digits=30)
    delta = mpmath.lu_solve([row[4:] for row in covariance[4:]], [U3[j] - mean[j] for j in (4, 5, 6)])
    p = [mpmath.mpf(u) / 326 for u in U3]
    step = [x * d for x, d in zip(p[4:], delta, strict=True)]
    assert_printed(step, "0.000256153694361939167 -0.00015258467777500819382 -0.003109825193941408867")
    assert_printed(
        [x * mpmath.expm1(d) for x, d in zip(p[4:], delta, strict=True)],
        "0.000256359481 -0.000151953925 -0.00309363037",
    )
    after = T3.expectation(p[:4] + [x + h for x, h in zip(p[4:], step, strict=True)], digits=25)
    assert_printed(after[4:], "52.000575491259692916 6.0000598528348907661 96.999281178058180676")
    mle = T3.conditional_mle(U3, digits=25)
    assert_printed(mle.p[4:], "0.15976538092290683548 0.018253681706649724956 0.29446427822300208114")
    assert_printed(mle.odds_ratios, "0.6815335877661742004 7.9342669818237471142 18.423350902154291824")


def test_d22_the_contiguity_euler_and_toric_relations():
    beta = (4, 3, 4, 4)
    model = ig.AHypergeometric(A3, beta)
    z = model.normalizer(P)
    lower = [
        ig.AHypergeometric(A3, [b - row[j] for b, row in zip(beta, A3, strict=True)]).normalizer(P)
        for j in range(7)
    ]
    assert [z.diff(p) for p in P] == lower
    for row, b in zip(A3, beta, strict=True):
        assert sympy.expand(sum(a * p * w for a, p, w in zip(row, P, lower, strict=True))) == b * z
    for v in model.kernel_basis():
        plus, minus = ([p for p, k in zip(P, v, strict=True) if k == sign] for sign in (1, -1))
        assert z.diff(*plus) == z.diff(*minus) != 0


def test_d23_the_recurrence_for_the_gauss_series():
    y, b, c = Fraction(7, 3), -12, 26
    f, t = 1, 0
    for a in range(0, -11, -1):
        lower = ((1 - y) * t + (c - a - b * y) * f) / (c - a)
        f, t = lower, (a - 1) * (f - lower)
    assert T1.normalizer(odds(y), method="holonomic") * math.prod(map(math.factorial, (11, 25, 12))) == f
    assert T1.expectation(odds(y), method="holonomic")[1] == t / f


def test_d24_the_generating_function_and_recurrence_for_two_rows():
    t, sums = sympy.Symbol("t"), (36, 12, 8)
    ys = [sympy.Rational(1, k) for k in (1, 2, 3)]
    q = sympy.Poly(math.prod(1 + y * t for y in ys), t)
    n = sum(q.quo(sympy.Poly(1 + y * t)) * (c * y) for c, y in zip(sums, ys, strict=True))
    z = [1]
    for m in range(13):
        z.append(
            sum((n.nth(k - 1) - (m + 1 - k) * q.nth(k)) * z[m + 1 - k] for k in range(1, min(m + 1, 3) + 1))
            / (m + 1)
        )
    series = math.prod(sympy.Poly(1 + y * t) ** c for c, y in zip(sums, ys, strict=True))
    found = T2.normalizer([ys, [1, 1, 1]]) * math.prod(map(math.factorial, sums))
    assert found == z[13] == series.nth(13) == Fraction(62329085911109843, 746496)
    tops = (90303309722198423, 17339217993291696, 8111488976571018)
    assert T2.expectation([ys, [1, 1, 1]])[0] == [Fraction(top, 8904155130158549) for top in tops]


def test_the_published_two_by_three_example():
    table, p = ig.ContingencyTable.from_margins([4, 5], [2, 4, 3]), [[1, "1/2", "1/3"], [1, 1, 1]]
    assert (table.normalizer(p), table.expectation(p)[0][0]) == (Fraction(4483, 124416), Fraction(5648, 4483))
