"""Kinks in f and in a density, supports that differ, angles, and parameters that fold."""

import math

import mpmath
import pytest
import sympy

import infogeo_sym as ig
from infogeo_sym.errors import InputError, StructureError

VARIATION = "Abs(t - 1)/2"
a, b, c = sympy.symbols("a b c")


def close(value, expected):
    return abs(value - expected) < 1e-12


def test_total_variation_between_plain_symbols_holds_in_either_order():
    value = ig.catalog.normal().f_divergence([a, c], [b, c], VARIATION)
    for first, second in ((0, 1), (3, 1), (2, 2)):
        assert close(value.evalf({a: first, b: second, c: 1}), math.erf(abs(first - second) / 8**0.5))


def test_total_variation_is_the_gap_in_mass_between_the_crossings():
    low, high = (-mpmath.lambertw(-0.25, branch).real for branch in (0, -1))  # where 4x exp(−x) = 1
    gap = mpmath.gammainc(3, 2 * low, 2 * high) / 2 - mpmath.gammainc(2, low, high)
    assert close(ig.catalog.gamma().f_divergence([2, 1], [3, 2], VARIATION).evalf(), gap)


def test_total_variation_with_doubly_exponential_tails():
    gumbel = ig.from_density("exp(m - x - exp(m - x))", {"x": "R"}, {"m": "R"})
    value = gumbel.f_divergence([0], ["log(2)"], VARIATION)
    assert close(value.evalf(), 0.25)  # exp(−x) is exponential, with the rates 1 and 2


def test_a_kink_away_from_one():
    expected = mpmath.ncdf(0.5 - math.log(2)) - 2 * mpmath.ncdf(-0.5 - math.log(2))
    assert close(ig.catalog.normal().f_divergence([0, 1], [1, 1], "Max(t - 2, 0)").evalf(), expected)


def test_jensen_shannon_between_different_supports():
    def both(x):
        p, q = mpmath.exp(-x), mpmath.npdf(x)
        return p * mpmath.log(2 * p / (p + q)) + q * mpmath.log(2 * q / (p + q))

    expected = (mpmath.quad(both, [0, 1, 3, 8, 50]) + math.log(2) / 2) / 2
    value = ig.catalog.exponential().jensen_shannon([1], [0, 1], other=ig.catalog.normal())
    assert close(value.evalf(), expected)


@pytest.mark.parametrize(
    "method, options",
    [
        ("kl", ()),
        ("jeffreys_divergence", ()),
        ("squared_hellinger", ()),
        ("bhattacharyya", ()),
        ("chi_squared", ()),
        ("renyi", (3,)),
        ("alpha_divergence", ("1/3",)),
        ("f_divergence", ("t**3 - 1",)),
    ],
)
def test_laplace_induces_on_its_scale_what_the_exponential_law_does(method, options):
    def induced(family):
        return ig.from_divergence(lambda p, q: getattr(family, method)(p, q, *options), family.coordinates)

    kinked = induced(ig.catalog.laplace())
    smooth = induced(ig.from_density("exp(-x/b)/b", {"x": "(0, oo)"}, {"b": "(0, oo)"}))
    assert close(kinked.metric().evalf([0, 2])[1][1], smooth.metric().evalf([2])[0][0])
    assert close(kinked.cubic().evalf([0, 2])[1][1][1], smooth.cubic().evalf([2])[0][0][0])


def test_jensen_shannon_induces_a_quarter_of_the_fisher_metric():
    gamma = ig.catalog.gamma()
    induced = ig.from_divergence(gamma.jensen_shannon, gamma.coordinates)
    assert induced.metric().expr == gamma.metric().expr / 4
    assert induced.cubic().evalf([2, 3]) == [[[0, 0], [0, 0]]] * 2


def test_points_that_never_meet_induce_nothing():
    laplace = ig.catalog.laplace()
    with pytest.raises(StructureError):
        ig.from_divergence(lambda p, q: laplace.kl([*p, 1], [*q, 2]), {"m": "R"})


def test_kl_in_a_mixture_family_is_closed():
    value = ig.from_density("(1 + w*x)/2", {"x": "(-1, 1)"}, {"w": "(-1, 1)"}).kl([a], [b])
    expected = mpmath.quad(lambda x: (1 + x / 2) / 2 * mpmath.log((1 + x / 2) / (1 - x / 4)), [-1, 1])
    assert value.is_closed_form and close(value.evalf(["1/2", "-1/4"]), expected)


def test_an_f_that_takes_only_floats_is_refused():
    with pytest.raises(InputError, match="SymPy"):
        ig.catalog.exponential().f_divergence([1], [2], lambda t: -math.log(t))


@pytest.mark.parametrize(
    "potential, extent, inside",
    [
        ("-log(cos(t))", "(-pi/2, pi/2)", -1),
        ("-log(-cos(t))", "(pi/2, 3*pi/2)", 2),
        ("-log(sin(t))", "(0, pi)", 3),
        ("-sin(t)", "(2*pi, 3*pi)", 7),
        ("cos(t)", "(pi/2, 3*pi/2)", 4),
    ],
)
def test_an_angle_is_inverted_on_the_branch_of_its_domain(potential, extent, inside):
    flat = ig.from_potential(potential, parameters={"t": extent}).legendre()
    point = flat.from_eta([flat.eta[0].subs(flat.chart.coordinates[0], inside)])
    assert flat.phi_of_eta.is_closed_form and close(point.evalf()[0], inside)


def test_parameters_that_fold_have_no_dual_and_no_unique_estimate():
    folded = ig.from_density("exp(-(x - m**2)**2/2)/sqrt(2*pi)", {"x": "R"}, {"m": "R"})
    with pytest.raises(StructureError, match="not identifiable"):
        folded.legendre().dual()
    estimate = folded.mle([4])
    assert abs(estimate[0]) == 2 and not estimate.is_unique
    assert folded.mle([-4])[0] == 0
    assert close(folded.squared_hellinger([1], [-2]).evalf(), 1 - math.exp(-9 / 8))


def test_an_estimate_at_the_centre_of_curvature_exists():
    parabola = ig.from_density(
        "exp(-((x - u)**2 + (y - u**2)**2)/2)/(2*pi)", {"x": "R", "y": "R"}, {"u": "R"}
    )
    assert parabola.mle([(0, "1/2")])[0] == 0
