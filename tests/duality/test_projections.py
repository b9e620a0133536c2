"""Projections, maximum likelihood and the algorithms, against direct numeric minimisation."""

import numpy as np
import pytest
import scipy.optimize
import scipy.stats
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig

NORMAL, GAMMA, SIMPLEX = ig.catalog.normal(), ig.catalog.gamma(), ig.catalog.categorical()
QUICK = settings(derandomize=True, deadline=None, max_examples=12)


def normal_kl(m, s, n, t):
    return np.log(t / s) + (s**2 + (m - n) ** 2) / (2 * t**2) - 0.5


@pytest.mark.parametrize("kind", ["m", "e"])
@pytest.mark.parametrize("curve", [["0", "u"], ["u", "u"], ["u", "exp(u)"], ["3*sin(2*u)", "1 + u"]], ids=str)
def test_a_projection_is_the_global_minimum(curve, kind):
    model = NORMAL.submanifold(curve, {"u": "(0, oo)"})
    foot = getattr(NORMAL.legendre(), f"{kind}_projection")([1, 3], model)
    u = np.linspace(1e-3, 8, 400_001)
    path = sympy.lambdify(model.coordinates, list(model.embedding.values.values()))(u)
    costs = normal_kl(1, 3, *path) if kind == "m" else normal_kl(*path, 1, 3)
    assert float(foot.parameters.evalf()[0]) == pytest.approx(u[costs.argmin()], abs=1e-4)
    assert float(foot.divergence.evalf()) == pytest.approx(costs.min(), abs=1e-7)


def test_projections_by_fixed_coordinates():
    m, s, c = sympy.symbols("m s c", positive=True)
    assert NORMAL.legendre().m_projection([m, s], theta={0: 0}).point.tolist() == [0, sympy.sqrt(m**2 + s**2)]
    assert NORMAL.legendre().e_projection([m, s], eta={0: c}).point.tolist() == [c, s]


def test_a_projection_that_does_not_exist():
    with pytest.raises(ig.StructureError, match="does not exist"):
        NORMAL.legendre().m_projection([-1, 1], NORMAL.submanifold(["u", 1], {"u": "(0, oo)"}))
    with pytest.raises(ig.InputError, match="submanifold"):
        NORMAL.legendre().m_projection([0, 1], GAMMA)


@pytest.mark.parametrize("size", [3, 500])
def test_the_gamma_estimate_agrees_with_scipy(size):
    data = np.random.default_rng(1).gamma(3, 2, size)
    shape, _, scale = scipy.stats.gamma.fit(data, floc=0)
    assert list(map(float, GAMMA.mle(data).evalf())) == pytest.approx([shape, 1 / scale], rel=1e-9)


def test_an_estimate_from_nearly_equal_data():
    assert float(GAMMA.mle([1, "1.0000000001"]).evalf()[0]) == pytest.approx(4e20, rel=1e-9)


def test_the_linkage_estimate():
    density = "Piecewise(((2 + t)/4, Eq(x, 0)), (t/4, Eq(x, 3)), ((1 - t)/4, True))"
    fit = ig.from_density(density, {"x": "0..3"}, {"t": "(0, 1)"}).mle({0: 125, 1: 18, 2: 20, 3: 34})
    root = scipy.optimize.brentq(lambda t: 125 / (2 + t) - 38 / (1 - t) + 34 / t, 0.1, 0.9)
    assert fit.is_closed_form and float(fit[0]) == pytest.approx(root)


def test_forms_of_data():
    a, b = sympy.symbols("a b", positive=True)
    assert ig.catalog.exponential().mle([a, b])[0] == 2 / (a + b)
    assert ig.catalog.binomial().mle({"x": [1, 4]}, constants={"n": 10})[0] == sympy.Rational(1, 4)
    assert ig.catalog.bernoulli().mle(np.array([True, False]), weights=[1, 3])[0] == sympy.Rational(1, 4)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("normal", [1, 1]),
        ("gamma", [2, 2]),
        ("poisson", [0, 0]),
        ("categorical", [1, 2]),
        ("zero_inflated_poisson", [0, 1, 1, 1, 2]),
    ],
)
def test_no_estimate_on_the_boundary(name, data):
    with pytest.raises(ig.StructureError, match="no maximum likelihood estimate"):
        ig.catalog.get(name).mle(data)


@pytest.mark.parametrize("data", [[], [1, -1], [0, 1], [1, float("nan")], [[1, 2]], "12", [1, None]], ids=str)
def test_bad_data_are_refused(data):
    with pytest.raises((ig.InputError, ig.DomainError)):
        GAMMA.mle(data)


def falls(steps):
    return all(np.diff([float(step.divergence.evalf()) for step in steps]) <= 1e-14)


@QUICK
@given(st.lists(st.integers(1, 30), min_size=6, max_size=6))
def test_mean_field_falls_and_rounding_follows_it(cells):
    target = [cells[:3], cells[3:]]
    exact, rounded = ig.mean_field(target, steps=3), ig.mean_field(target, steps=3, digits=20)
    assert falls(exact) and exact[-1].is_exact and not rounded[-1].is_exact
    assert float(exact[-1].state[0][0]) == pytest.approx(float(rounded[-1].state[0][0]))


def test_em_falls_and_stops_before_its_numbers_explode():
    density = "(w*a^x*exp(-a))^z * ((1 - w)*b^x*exp(-b))^(1 - z) / factorial(x)"
    joint = ig.from_density(
        density, {"x": "0..oo", "z": "0..1"}, {"w": "(0, 1)", "a": "(0, oo)", "b": "(0, oo)"}
    )
    counts = {0: 5, 1: 4, 6: 3, 9: 2}
    assert falls(ig.em(joint, counts, [0.5, 1, 2], hidden="z", steps=6, digits=20))
    assert falls(ig.em(joint, counts, [0.5, 1, 2], hidden="z", steps=3))
    with pytest.raises(ig.LimitError, match="digits"):
        ig.em(joint, counts, [0.5, 1, 2], hidden="z", steps=50)


@QUICK
@given(st.lists(st.integers(1, 9), min_size=4, max_size=4))
def test_markov_embeddings_preserve_g_and_c(w):
    split = ig.MarkovEmbedding([[w[0], 0, w[1], 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, w[2], w[3]]])
    assert split(SIMPLEX).metric().expr == SIMPLEX.metric().expr
    assert split(SIMPLEX).cubic().expr == SIMPLEX.cubic().expr
    assert split.merge(split(["1/2", "1/3", "1/6"])) == [sympy.Rational(1, k) for k in (2, 3, 6)]


@QUICK
@given(st.permutations(range(4)), st.fractions("1/10", "9/10", max_denominator=10))
def test_merging_loses_information(order, p):
    family = ig.from_density("binomial(3, x)*p^x*(1 - p)^(3 - x)", {"x": "0..3"}, {"p": "(0, 1)"})
    merged = ig.merge_outcomes(family, [order[:2], order[2:3], order[3:]])
    assert merged.metric().evalf([p])[0][0] < family.metric().evalf([p])[0][0]
    assert merged.kl([p], ["1/11"]).evalf() < family.kl([p], ["1/11"]).evalf()


def test_overlapping_blocks_are_refused():
    with pytest.raises(ig.InputError, match="exactly one"):
        ig.MarkovEmbedding([[1, 1, 0], [0, 1, 1]])
