"""Deformed divergences against quadrature, and their geometry against Eguchi's formulas."""

import math

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

import infogeo_sym as ig
from infogeo_sym.catalog.q_families import with_q
from infogeo_sym.deformed import AlphaDivergence, BetaDivergence

NORMAL, BERNOULLI = ig.catalog.normal(), ig.catalog.bernoulli()
KANIADAKIS = ig.Kaniadakis("1/3")
DIVERGENCES = [
    BetaDivergence("1/2"),
    BetaDivergence(0),
    BetaDivergence(-1),
    AlphaDivergence("1/3"),
    AlphaDivergence(1),
    AlphaDivergence(-1),
    ig.Tsallis("2/3").relative_entropy(),
    ig.Tsallis(2).relative_entropy(normalize=False),
    KANIADAKIS.u_divergence(),
    KANIADAKIS.relative_entropy(),
    ig.Deformation("t*(1 + t)").u_divergence(),
]


def beta_integrand(p, r, b):
    return p ** (1 + b) / (b * (1 + b)) - p * r**b / b + r ** (1 + b) / (1 + b)


@pytest.mark.parametrize("divergence", DIVERGENCES, ids=str)
def test_the_geometry_is_eguchis(divergence):
    direct = ig.from_divergence(lambda p, r: divergence.between(BERNOULLI, p, r), {"p": "(0, 1)"})
    induced = divergence.geometry(BERNOULLI)
    assert ig.verify(induced.metric(), direct.metric(), on=direct)
    assert ig.verify(induced.cubic(), direct.cubic(), on=direct)
    assert ig.verify(divergence.geometry(BERNOULLI, reverse=True).cubic(), -direct.cubic(), on=direct)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.sampled_from(DIVERGENCES), st.integers(1, 9), st.integers(1, 9))
def test_a_divergence_is_positive_off_the_diagonal(divergence, a, b):
    value = divergence.between(BERNOULLI, [Rational(a, 10)], [Rational(b, 10)]).evalf()
    assert value > 0 if a != b else value == 0


def test_values_between_normals():
    def total(f):
        return float(
            mpmath.quad(lambda x: f(mpmath.npdf(x, 0, 1), mpmath.npdf(x, 1, 2)), [-30, -3, 0, 3, 30])
        )

    def between(divergence, *values):
        return float(divergence.between(NORMAL, [0, 1], [1, 2]).evalf(values))

    def log_kappa(t):
        return 3 * mpmath.sinh(mpmath.log(t) / 3)

    def chi(t):
        return t / mpmath.cosh(mpmath.log(t) / 3)

    assert between(BetaDivergence("b"), "1/2") == pytest.approx(total(lambda p, r: beta_integrand(p, r, 0.5)))
    assert between(BetaDivergence("b"), 0) == pytest.approx(math.log(2) - 1 / 4)
    assert between(BetaDivergence(0)) == pytest.approx(math.log(2) - 1 / 4)
    expected = total(lambda p, r: chi(p) * (log_kappa(p) - log_kappa(r))) / total(lambda p, _: chi(p))
    assert between(KANIADAKIS.relative_entropy()) == pytest.approx(expected)


def test_members_with_different_supports():
    family = with_q("q_exponential", "1/2")

    def p(x, rate):
        return 1.5 * rate * max(1 - rate * x / 2, 0) ** 2

    expected = mpmath.quad(lambda x: beta_integrand(p(x, 1), p(x, 2), 0.5), [0, 1, 2])
    assert float(BetaDivergence("1/2").between(family, [1], [2]).evalf()) == pytest.approx(float(expected))
    with pytest.raises(ig.DivergenceError, match="infinite"):
        BetaDivergence("-1/4").between(family, [1], [2])


def test_the_term_of_a_moving_edge_is_not_lost():
    with pytest.raises(ig.DivergenceError):
        ig.Tsallis("1/2").fisher_structure(with_q("q_normal", "1/2")).cubic()


def test_tsallis_entropy():
    (p,), q = BERNOULLI.coordinates, sympy.Symbol("q", positive=True)
    assert ig.verify(ig.Tsallis(q).entropy(BERNOULLI), (1 - p**q - (1 - p) ** q) / (q - 1))
    assert float(ig.Tsallis(q).entropy(NORMAL).evalf([0, 1, 1])) == pytest.approx(
        math.log(2 * math.pi * math.e) / 2
    )
