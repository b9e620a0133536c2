"""Bounds, priors, bias and statistical curvature, against textbook values and quadrature."""

import math

import mpmath
import pytest
import sympy

import infogeo_sym as ig

POSITIVE = "(0, oo)"
NORMAL = ig.from_density("exp(-(x - m)^2/(2*v))/sqrt(2*pi*v)", {"x": "R"}, {"m": "R", "v": POSITIVE})
CAUCHY = ig.from_density("1/(pi*(1 + (x - m)^2))", {"x": "R"}, {"m": "R"})
BERNOULLI = ig.from_density("p^x*(1 - p)^(1 - x)", {"x": "0..1"}, {"p": "(0, 1)"})
ALPHA = sympy.Symbol("alpha", real=True)


def test_cramer_rao():
    assert ig.verify(NORMAL.cramer_rao(n=5), [["v/5", 0], [0, "2*v^2/5"]], on=NORMAL)
    # The sample moments attain the bound, so it is their covariance.
    assert ig.verify(
        NORMAL.cramer_rao(["m", "m^2 + v"]), [["v", "2*m*v"], ["2*m*v", "4*m^2*v + 2*v^2"]], on=NORMAL
    )
    assert ig.verify(NORMAL.cramer_rao("m^2 + v"), "4*m^2*v + 2*v^2", on=NORMAL)
    assert ig.verify(NORMAL.cramer_rao("m", "m^2 + v"), "2*m*v", on=NORMAL)
    for estimand, n in (("x", 1), (["m"], 1), ("m", 0)):
        with pytest.raises(ig.InputError):
            NORMAL.cramer_rao(estimand, n=n)


def test_jeffreys_prior():
    assert ig.verify(BERNOULLI.jeffreys_prior(normalize=True), "1/(pi*sqrt(p*(1 - p)))", on=BERNOULLI)
    with pytest.raises(ig.DivergenceError, match="improper"):
        NORMAL.jeffreys_prior(normalize=True)


def test_parallel_priors_are_uniform_in_the_affine_coordinates():
    assert BERNOULLI.alpha_parallel_prior(-1).expr == 1
    assert ig.verify(BERNOULLI.alpha_parallel_prior(1), "1/(p*(1 - p))", on=BERNOULLI)


@pytest.mark.parametrize("name", ["gamma", "beta", "inverse_gaussian", "laplace", "zero_inflated_poisson"])
def test_parallel_prior_is_parallel(name):
    family = getattr(ig.catalog, name)()
    prior, christoffel = family.alpha_parallel_prior(ALPHA), family.christoffel(ALPHA)
    at = dict(zip((*family.coordinates, ALPHA), (0.7, 0.4, 0.3), strict=True))
    assert prior.is_closed_form
    for i, x in enumerate(family.coordinates):
        slope = (prior.expr.diff(x) / prior.expr).subs(at)
        assert float(slope) == pytest.approx(float(sum(christoffel[k, i, k] for k in range(2)).subs(at)))


def test_prior_without_a_closed_form_is_an_integral():
    line = ig.from_metric([[1]], {"t": "R"}, cubic=[[["exp(-t^4)"]]])
    prior = line.alpha_parallel_prior(2)
    expected = mpmath.exp(-mpmath.quad(lambda t: mpmath.exp(-(t**4)), [0, 1]))
    assert not prior.is_closed_form
    assert abs(prior.evalf([1]) / prior.evalf([0]) - expected) < 1e-13


def test_obstruction_is_the_skew_part_of_ricci():
    weibull = ig.catalog.weibull()
    with pytest.raises(ig.StructureError, match="not closed") as caught:
        weibull.alpha_parallel_prior(1)
    ricci = weibull.ricci(1)
    assert ig.verify(caught.value.obstruction[0, 1] / 2, ricci[0, 1] - ricci[1, 0], on=weibull)


def test_bias_of_the_gamma_shape_and_the_inverse_gaussian():
    gamma = ig.from_density(
        "x^(k - 1)*exp(-x/s)/(gamma(k)*s^k)", {"x": POSITIVE}, {"k": POSITIVE, "s": POSITIVE}
    )
    expected = "(k*(polygamma(1, k) - k*polygamma(2, k)) - 2)/(2*(k*polygamma(1, k) - 1)^2)"
    assert ig.verify(gamma.bias()["k"], expected, on=gamma)
    wald = ig.catalog.inverse_gaussian()
    assert wald.bias().tolist() == [0, 3 * wald.coordinates[1]]
    assert NORMAL.bias().tolist() == [0, -NORMAL.coordinates[1]]  # E[v̂] = (n − 1)v/n


def test_b8_cauchy_location_is_flat_and_yet_not_exponential():
    assert CAUCHY.metric()[0, 0] == sympy.Rational(1, 2)
    assert CAUCHY.connection(ALPHA)[0, 0, 0] == 0
    assert CAUCHY.efron_curvature().expr == sympy.Rational(5, 2)
    pair = ig.from_density(
        "1/(pi^2*(1 + (x - a)^2)*(1 + (y - b)^2))", {"x": "R", "y": "R"}, {"a": "R", "b": "R"}
    )
    assert pair.is_flat(ALPHA)
    assert pair.efron_curvature().expr == 5


def test_efron_curvature_against_quadrature():
    family = ig.from_density("a/(1 + x)^(a + 1)", {"x": POSITIVE}, {"a": POSITIVE})
    assert family.efron_curvature().expr == 0
    scale = ig.from_density("3/s*(1 + x/s)^-4", {"x": POSITIVE}, {"s": POSITIVE})

    def mean(f):
        return mpmath.quad(
            lambda x: 3 * (1 + x) ** -4 * f(4 * x / (1 + x) - 1, -3 + 4 / (1 + x) ** 2), [0, mpmath.inf]
        )

    information, mixed, second = mean(lambda a, b: a * a), mean(lambda a, b: a * b), mean(lambda a, b: b * b)
    expected = (second - information**2 - mixed**2 / information) / information**2
    assert abs(scale.efron_curvature().evalf([1]) - expected) < 1e-12


def test_efron_curvature_of_a_kink_is_refused():
    with pytest.raises(ig.DivergenceError, match="jumps"):
        ig.catalog.laplace().efron_curvature()


def test_embedding_curvature_in_an_exponential_family_is_efrons():
    curve = NORMAL.submanifold(["t", "t^2"], {"t": POSITIVE})
    assert curve.squared_embedding_curvature().expr == curve.efron_curvature().expr == sympy.Rational(2, 27)
    known_mean = NORMAL.submanifold([0, "t"], {"t": POSITIVE})
    assert [h[0, 0] for h in known_mean.embedding_curvature(ALPHA)] == [0, 0]
    with pytest.raises(ig.StructureError, match="submanifold"):
        NORMAL.embedding_curvature()


def test_second_fundamental_form_of_a_paraboloid():
    space = ig.from_metric(sympy.eye(3), {"x": "R", "y": "R", "z": "R"})
    bowl = space.submanifold(["u", "v", "u^2 + 3*v^2"], {"u": "R", "v": "R"})
    assert bowl.embedding_curvature(0)[2].evalf([0, 0]) == [[2, 0], [0, 6]]
    assert bowl.squared_embedding_curvature(0).evalf([0, 0]) == 40


def test_jeffreys_prior_on_a_simplex_is_the_dirichlet_density_of_halves():
    prior = ig.catalog.categorical(4).jeffreys_prior(normalize=True)
    assert float(prior.evalf([0.1, 0.2, 0.3])) == pytest.approx((0.1 * 0.2 * 0.3 * 0.4) ** -0.5 / math.pi**2)
