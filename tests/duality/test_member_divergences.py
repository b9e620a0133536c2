"""Divergences between members, against quadrature and published forms."""

import numpy as np
import pytest
import scipy.integrate
import scipy.stats as stats
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig

NORMAL, EXPONENTIAL = ig.catalog.normal(), ig.catalog.exponential()

# Each kind as (method, its extra arguments, the integrand in p and q, a function of the integral).
KINDS = [
    ("kl", (), lambda p, q: p * np.log(p / q), float),
    ("jeffreys_divergence", (), lambda p, q: (p - q) * np.log(p / q), float),
    ("alpha_divergence", (0.4,), lambda p, q: p**0.3 * q**0.7, lambda i: 4 * (1 - i) / 0.84),
    ("renyi", (1.2,), lambda p, q: p * (p / q) ** 0.2, lambda i: np.log(i) / 0.2),
    ("squared_hellinger", (), lambda p, q: (p**0.5 - q**0.5) ** 2 / 2, float),
    ("bhattacharyya", (), lambda p, q: (p * q) ** 0.5, lambda i: -np.log(i)),
    ("chi_squared", (), lambda p, q: (p - q) ** 2 / q, float),
    (
        "jensen_shannon",
        (),
        lambda p, q: (p * np.log(2 * p / (p + q)) + q * np.log(2 * q / (p + q))) / 2,
        float,
    ),
    ("f_divergence", ("t*log(t) + 1/t - 1",), lambda p, q: q * np.log(q / p) + p * p / q - p, float),
]
PAIRS = [
    ("normal", [0.3, 1], [1, 1.4], stats.norm(0.3, 1), stats.norm(1, 1.4), (-25, 25)),
    ("gamma", [3.3, 2], [2.5, 1.1], stats.gamma(3.3, scale=0.5), stats.gamma(2.5, scale=1 / 1.1), (0, 90)),
    ("laplace", [1, 1], [-1, 1.5], stats.laplace(1, 1), stats.laplace(-1, 1.5), (-90, 90)),
    (
        "weibull",
        [2.37, 1.3],
        [1.71, 1.1],
        stats.weibull_min(2.37, 0, 1.3),
        stats.weibull_min(1.71, 0, 1.1),
        (0, 15),
    ),
]


def quadrature(integrand, p, q, ends):
    inner = [x for x in (-1, 1, 5) if ends[0] < x < ends[1]]
    return scipy.integrate.quad(lambda x: integrand(p.pdf(x), q.pdf(x)), *ends, points=inner, limit=200)[0]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind[0])
@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair[0])
def test_each_kind_agrees_with_quadrature(pair, kind):
    (name, p, q, *laws), (method, extra, integrand, finish) = pair, kind
    value = getattr(ig.catalog.get(name), method)(p, q, *extra).evalf(digits=10)
    assert float(value) == pytest.approx(finish(quadrature(integrand, *laws)), rel=1e-6)


def test_cauchy_kl_in_the_callers_symbols():
    l1, s1, l2, s2 = sympy.symbols("l1 s1 l2 s2")
    kl = ig.catalog.cauchy().kl([l1, s1], [l2, s2])
    assert kl.expr == sympy.log(((s1 + s2) ** 2 + (l1 - l2) ** 2) / (4 * s1 * s2))
    assert kl.lambdify()(0, 1, 3, 2) == pytest.approx(np.log(18 / 8))


@pytest.mark.parametrize(("p", "q"), [([0, 1], [1, 1]), ([0.3, 1], [1, 1.4]), ([2, 3], [0, 1])])
def test_total_variation(p, q):
    x = np.linspace(-30, 30, 600_001)
    expected = np.abs(stats.norm(*p).pdf(x) - stats.norm(*q).pdf(x)).sum() / 2e4
    assert float(NORMAL.f_divergence(p, q, "Abs(t - 1)/2").evalf()) == pytest.approx(expected)


def test_large_shapes():
    p, q = stats.beta(1997, 1500.5), stats.beta(1900, 1400)
    for method, extra, integrand, finish in KINDS[:5]:
        value = getattr(ig.catalog.beta(), method)([1997, 1500.5], [1900, 1400], *extra).evalf()
        assert float(value) == pytest.approx(finish(quadrature(integrand, p, q, (0.5, 0.65))), rel=1e-6)


def test_wrapped_cauchy_kl():
    p, q = stats.wrapcauchy(0.3), stats.wrapcauchy(0.6)
    expected = scipy.integrate.quad(
        lambda x: p.pdf(x) * np.log(p.pdf(x) / q.pdf((x - 1) % (2 * np.pi))), 0, 2 * np.pi
    )[0]
    kl = ig.catalog.wrapped_cauchy().kl([0, "r"], ["m", "s"])
    assert kl.is_closed_form and float(kl.evalf([0.3, 1, 0.6])) == pytest.approx(expected)


def test_kl_between_two_families():
    kl = ig.catalog.gamma().kl(["a", "b"], ["m", "s"], other=ig.catalog.lognormal())
    expected = quadrature(KINDS[0][2], stats.gamma(3, scale=0.5), stats.lognorm(0.7, scale=np.e), (0, 60))
    assert kl.is_closed_form and float(kl.evalf([3, 2, 1, 0.7])) == pytest.approx(expected)


def test_sample_spaces_that_differ():
    with pytest.raises(ig.DivergenceError, match="infinite"):
        NORMAL.kl([0, 1], [1], other=EXPONENTIAL)
    with pytest.raises(ig.InputError, match="discrete"):
        NORMAL.kl([0, 1], [1], other=ig.catalog.poisson())
    overlap = quadrature(KINDS[5][2], stats.norm(), stats.expon(), (0, 30))
    assert float(NORMAL.squared_hellinger([0, 1], [1], other=EXPONENTIAL).evalf()) == pytest.approx(
        1 - overlap
    )


def test_conditions_say_where_a_divergence_is_finite():
    chi = NORMAL.chi_squared([0, "s"], [0, 1])
    assert chi.evalf(["1.4"]) > 0
    with pytest.raises(ig.DomainError):
        chi.evalf(["1.42"])
    with pytest.raises(ig.DivergenceError):
        NORMAL.chi_squared([0, 1.42], [0, 1])


@pytest.mark.parametrize(
    ("divergence", "scale", "alpha"),
    [
        (NORMAL.kl, 1, -1),
        (NORMAL.legendre().divergence, 1, 1),
        (NORMAL.legendre().jensen, "1/4", 0),
        (lambda p, q: NORMAL.alpha_divergence(p, q, "1/3"), 1, "1/3"),
        (lambda p, q: NORMAL.renyi(p, q, 2), 2, -3),
        (NORMAL.squared_hellinger, "1/4", 0),
        (NORMAL.chi_squared, 2, -3),
        (lambda p, q: NORMAL.f_divergence(p, q, lambda t: t * sympy.log(t)), 1, 1),
    ],
)
def test_each_divergence_induces_the_fisher_metric_and_an_alpha_connection(divergence, scale, alpha):
    induced = ig.from_divergence(divergence, NORMAL.coordinates)
    assert ig.verify(induced.metric(), NORMAL.metric() * scale, on=NORMAL)
    assert ig.verify(induced.christoffel(1), NORMAL.christoffel(alpha), on=NORMAL)


@settings(derandomize=True, deadline=None, max_examples=5)
@given(*[st.fractions("1/10", 20, max_denominator=50)] * 4)
def test_renyi_rises_with_its_order(a, b, c, d):
    values = [ig.catalog.beta().renyi([a, b], [c, d], order).evalf() for order in ("1/5", "1/2", 1)]
    assert 0 <= values[0] <= values[1] <= values[2]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: NORMAL.kl([0, -1], [0, 1]), ig.DomainError),
        (lambda: NORMAL.kl([0], [0, 1]), ig.InputError),
        (lambda: NORMAL.kl([0, float("nan")], [0, 1]), ig.InputError),
        (lambda: NORMAL.renyi([0, 1], [1, 1], -1), ig.DomainError),
        (lambda: NORMAL.f_divergence([0, 1], [1, 1], "log(t)"), ig.StructureError),
        (lambda: NORMAL.f_divergence([0, 1], [1, 1], "t^2"), ig.StructureError),
    ],
)
def test_bad_input_is_refused(call, error):
    with pytest.raises(error):
        call()
