"""Fits by minimum score, on seeded samples."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import infogeo_sym as ig

SCORE = ig.GammaScore(0.5)


def contaminated(size, seed=0, spread=1.0):
    random = np.random.default_rng(seed)
    return np.concatenate([random.normal(3, 2, size * 4 // 5), random.normal(50, spread, size // 5)])


@pytest.mark.parametrize("spread", [1.0, 1e-6, 0.0])
def test_the_gamma_score_recovers_what_the_mle_loses(family, spread):
    data = contaminated(5000, spread=spread)
    robust, plain = (score.fit(family("normal"), data) for score in (SCORE, ig.KullbackLeibler()))
    assert robust.values == pytest.approx([3, 2], abs=0.1)
    assert plain.values == pytest.approx([data.mean(), data.std()]) and plain["m"] > 12
    assert plain.standard_errors["m"] == pytest.approx(data.std() / 5000**0.5)


def test_the_fit_minimises_the_score_as_defined(family):
    data = contaminated(200)

    def score(t):
        b = (2 * np.pi * t[1] ** 2) ** -0.25 / 1.5**0.5
        return np.log(b) / 1.5 - 2 * np.log(np.mean(stats.norm.pdf(data, *t) ** 0.5))

    best, fit = (
        optimize.minimize(score, [3, 2], method="Nelder-Mead", tol=1e-9),
        SCORE.fit(family("normal"), data),
    )
    assert fit.values == pytest.approx(best.x) and fit.score == pytest.approx(best.fun)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(-60, 60), st.sampled_from([-1, 1]), st.floats(-1e5, 1e5), st.integers(0, 99))
def test_the_fit_is_affine_equivariant(family, power, sign, shift, seed):
    data, scale = contaminated(100, seed), sign * 10.0**power
    old, new = (SCORE.fit(family("normal"), x) for x in (data, scale * (data + shift)))
    assert new.values / [scale, abs(scale)] - [shift, 0] == pytest.approx(old.values, abs=1e-8)
    assert np.diag(new.covariance) / scale**2 == pytest.approx(np.diag(old.covariance), rel=1e-4)


@pytest.mark.parametrize(
    "score", [SCORE, ig.DensityPower(0.5), ig.Holder("(z - 1)**2 - z**2", "z", 1)], ids=repr
)
def test_standard_errors_are_those_of_the_exact_sandwich_when_the_model_holds(family, score):
    fit = score.fit(family("gamma"), np.random.default_rng(1).gamma(3, 0.5, 50_000))
    exact = np.array(score.variance(family("gamma")).evalf((3, 2)), float)
    assert fit.covariance * 50_000 == pytest.approx(exact, rel=0.08)
    assert all(low < t < high for t, (low, high) in zip((3, 2), fit.interval(0.999).values(), strict=True))


@pytest.mark.parametrize(
    ("name", "truth", "draw"),
    [
        ("exponential", [1e-3], lambda r: r.exponential(1000, 4000)),
        ("gamma", [0.7, 1], lambda r: r.gamma(0.7, 1, 4000)),
        ("lognormal", [3, 1], lambda r: r.lognormal(3, 1, 4000)),
        ("laplace", [4, 2], lambda r: r.laplace(4, 2, 4000)),
        ("poisson", [0.3], lambda r: r.poisson(0.3, 4000)),
    ],
)
def test_other_families_ignore_far_outliers(family, name, truth, draw):
    data = np.concatenate([draw(np.random.default_rng(2)), np.full(1000, 1e7)])
    assert SCORE.fit(family(name), data).values == pytest.approx(truth, rel=0.1)


def test_a_small_sample_ends_where_a_start_from_its_clean_part_does(family):
    for seed in range(50, 60):
        data = contaminated(10, seed)
        informed = SCORE.fit(family("normal"), data, start=[data[:8].mean(), data[:8].std()])
        assert SCORE.fit(family("normal"), data).values == pytest.approx(informed.values)


def test_observations_may_lie_at_an_end_where_the_density_is_positive(family):
    data = [0, 1, 2, 0.5, 3]
    assert ig.KullbackLeibler().fit(family("exponential"), data)["b"] == pytest.approx(1 / np.mean(data))
    with pytest.raises(ig.DomainError, match="observation 0"):
        SCORE.fit(family("gamma"), data)
    with pytest.raises(ig.ConvergenceError, match="closed on one value"):
        SCORE.fit(ig.catalog.pareto(), [1, 1, 2, 1.5, 3, 99], constants={"xm": 1})


def test_a_family_with_infinite_fisher_information():
    arch = "Piecewise((3*(1 - ((x - m)/s)**2)/(4*s), abs(x - m) < s), (0, True))"
    model = ig.from_density(arch, {"x": "R"}, {"m": "R", "s": "(0, oo)"})
    data = np.concatenate([np.random.default_rng(0).beta(2, 2, 2000) * 2 - 1, [30] * 200])
    assert ig.GammaScore(1).fit(model, data).values == pytest.approx([0, 1], abs=0.06)


def test_a_kinked_family_near_the_edge_of_its_domain():
    data = np.concatenate([stats.gennorm(1.5, 3, 2).rvs(800, random_state=2), np.full(200, 1e5)])
    assert SCORE.fit(ig.catalog.generalized_normal(), data).values == pytest.approx([3, 2, 1.5], rel=0.1)


def test_several_variables_by_name():
    model = ig.from_density(
        "b*exp(-b*y - (x - m)**2/2)/sqrt(2*pi)", {"x": "R", "y": "(0, oo)"}, {"m": "R", "b": "(0, oo)"}
    )
    random = np.random.default_rng(3)
    x, y = contaminated(2000) / 2, random.exponential(0.5, 2000)
    fit = SCORE.fit(model, {"y": y, "x": x})
    assert fit.values == pytest.approx([1.5, 2], rel=0.1)
    assert SCORE.fit(model, np.column_stack([x, y])).values == pytest.approx(fit.values)


@pytest.mark.parametrize(
    ("name", "data", "error", "words"),
    [
        ("normal", [], ig.InputError, "empty"),
        ("normal", [1.0], ig.InputError, "too few"),
        ("normal", [1, 2, np.nan, 3], ig.InputError, "NaN in observation 2"),
        ("normal", [1, 2, None, 3], ig.InputError, "NaN in observation 2"),
        ("normal", [1, np.inf, 3], ig.InputError, "infinite"),
        ("normal", np.ma.masked_less([1.0, 2, 3], 2), ig.InputError, "NaN in observation 0"),
        ("normal", ["a", "b"], ig.InputError, "real numbers"),
        ("normal", np.ones((5, 2)), ig.InputError, "shape"),
        ("gamma", [1, 2, -3, 4], ig.DomainError, "observation 2 .* outside the support"),
        ("poisson", [1, 2.5, 3], ig.DomainError, "outside the support"),
        ("normal", [7.0] * 20, ig.ConvergenceError, "did not converge"),
        ("bernoulli", [0] * 20, ig.ConvergenceError, "edge"),
    ],
)
def test_bad_data_are_refused(family, name, data, error, words):
    with pytest.raises(error, match=words):
        SCORE.fit(family(name), data)


def test_a_fit_needs_a_definite_score(family):
    with pytest.raises(ig.InputError, match="give a value for c"):
        ig.GammaScore("c").fit(family("normal"), [1, 2, 3])
