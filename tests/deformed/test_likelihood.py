"""The q-likelihood and its maximum."""

import numpy as np
import pytest
import scipy.optimize
import scipy.stats
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig
from infogeo_sym.catalog.q_families import with_q

DATA = [1.2, 2.0, 4.5, 7.0, 3.0, 3.3]
CAUCHY, BERNOULLI = ig.catalog.cauchy(), ig.catalog.bernoulli()


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.integers(-50, 50), min_size=2, max_size=6, unique=True), st.sampled_from([1e-6, 1, 1e6]))
def test_the_q_mle_of_a_q_normal_is_the_sample_mean_and_deviation(values, scale):
    data = np.array(values) * scale
    estimate = ig.Tsallis(2).mle(CAUCHY, data)
    assert estimate.is_global
    assert list(map(float, estimate.values)) == pytest.approx([data.mean(), data.std()], abs=1e-12 * scale)


def test_a_family_that_is_not_q_exponential():
    def loss(point):
        return -np.sum(scipy.stats.gamma(point[0], scale=1 / point[1]).pdf(DATA) ** 0.1)

    expected = scipy.optimize.minimize(loss, [3, 1], method="Nelder-Mead", tol=1e-10).x
    estimate = ig.Tsallis(0.9).mle(ig.catalog.gamma(), DATA)
    assert list(map(float, estimate)) == pytest.approx(expected, rel=1e-5)
    assert estimate.exact is None and "local" in repr(estimate)


def test_a_large_sample_is_reduced_to_its_mean():
    data = np.random.default_rng(0).normal(size=6000)
    estimate = ig.Tsallis("q").mle(ig.catalog.q_normal(), data, constants={"q": "3/2"})
    assert [float(estimate["mu"]), float(estimate["sigma"])] == pytest.approx([data.mean(), data.std()])


def test_an_implicit_family_matches_its_escort_mean_to_the_data():
    form = ig.Kaniadakis("1/2").exponential_family(["x"], {"x": "0..3"}, {"a": "R"})
    estimate = form.project([0, 0, 1, 3])
    assert float(form.legendre().eta.evalf(estimate.values)[0]) == pytest.approx(1)


def test_an_observation_outside_the_support():
    family, deformation, data = with_q("q_normal", 0), ig.Tsallis(0), [0] * 9 + [10]
    at = dict(zip(family.coordinates, (0, 1), strict=True))
    inside = deformation.log(family.density.subs(at).subs(*family.sample, 0))
    assert ig.verify(deformation.log_likelihood(family, data).subs(at), 9 * inside - 1)
    with pytest.raises(ig.StructureError, match="outside the support"):
        deformation.mle(family, data)
    assert deformation.recognize(family).project(data).exact == (1, 3)


def test_the_product_is_zero_where_its_bracket_is_negative():
    assert ig.Tsallis("1/2").product(*[sympy.Rational(1, 9)] * 2) == 0
    assert ig.Tsallis("1/2").product(4, 9) == 16


@pytest.mark.parametrize(
    ("deformation", "data", "error", "words"),
    [
        (ig.Tsallis(2), [], ig.InputError, "non-empty"),
        (ig.Tsallis(2), [0, 2], ig.DomainError, "outside its range"),
        (ig.Tsallis(2), [0, 0.5], ig.DomainError, "outside its range"),
        (ig.Tsallis(2), [0, float("nan")], ig.InputError, "NaN"),
        (ig.Tsallis(2), [[0, 1]], ig.InputError, "one number"),
        (ig.Tsallis("q"), [0, 1], ig.InputError, "give q a value"),
        (ig.Tsallis(2), [0, 0], ig.StructureError, "no maximum"),
    ],
)
def test_bad_data_are_refused(deformation, data, error, words):
    with pytest.raises(error, match=words):
        deformation.mle(BERNOULLI, data)
