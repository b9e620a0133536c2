"""Distances without a formula: marked as numeric, right to the digits asked, or refused."""

import pickle

import mpmath
import numpy as np
import pytest
from scipy import integrate, special

import infogeo_sym as ig

GAMMA = ig.from_potential("loggamma(a) - a*log(b)", {"a": "(0, oo)", "b": "(0, oo)"})
PLANE = ig.from_metric([["1/y^2", 0], [0, "1/y^2"]], {"x": "R", "y": "(0, oo)"})


def test_it_is_visibly_numeric():
    d = GAMMA.distance((1, 1), (2, 3))
    assert not d.is_closed_form and not (2 * d).is_closed_form
    assert "numeric" in repr(d) and "numeric" in d.latex() and "numeric" in str(d.expr)
    assert float(d.expr) == float(d.evalf()) == float(pickle.loads(pickle.dumps(d)).evalf())


def test_gamma_at_a_fixed_mean_is_an_arc_length():
    # In (shape, mean) the metric is diagonal and free of the mean's scale, so these lines are geodesics.
    with mpmath.workdps(45):
        expected = mpmath.quad(lambda a: mpmath.sqrt(mpmath.psi(1, a) - 1 / a), [1, 2, 5])
        assert abs(GAMMA.distance((1, 2), (5, 10)).evalf(digits=35) / expected - 1) < 1e-35


def test_gamma_against_clairauts_integrals():
    def along(weight):
        def integrand(a):
            return np.sqrt((special.polygamma(1, a) - 1 / a) / (1 - 0.64 / a)) * weight(a)

        return integrate.quad(integrand, 1, 4, epsrel=1e-13)[0]

    mean = np.exp(along(lambda a: 0.8 / a))
    assert float(GAMMA.distance((1, 1), (4, 4 / mean)).evalf()) == pytest.approx(
        along(lambda a: 1), rel=1e-11
    )


@pytest.mark.parametrize("end", [("10^-20", 1), (3, 1), (1000, 2), (5, 10**8)])
def test_near_and_far_points_to_thirty_digits(end):
    numeric, exact = (PLANE.distance((0, 1), end, method=m).evalf(digits=30) for m in ("numeric", "exact"))
    with mpmath.workdps(40):
        assert abs(numeric / exact - 1) < 1e-30


def test_too_many_digits_are_refused():
    with pytest.raises(ig.PrecisionError, match="at most 60 digits"):
        GAMMA.distance((1, 1), (2, 3)).evalf(digits=100)


def test_symbols_and_arrays():
    d = GAMMA.distance((1, 1), ("a", "b"))
    values = d.lambdify(outside="nan")([1, 2, -1], [1, 3, 1])
    assert values[:2] == pytest.approx([0, float(GAMMA.distance((2, 3), (1, 1)).evalf())])
    assert np.isnan(values[2])
    with pytest.raises(ig.DomainError, match="give a value for b"):
        d.evalf({"a": 2})


def test_the_way_round_a_hill_beats_the_geodesic_over_it():
    factor = "(1 + 9/(1 + x^2 + y^2)^2)^2"
    hill = ig.from_metric([[factor, 0], [0, factor]], {"x": "R", "y": "R"})
    over = mpmath.quad(lambda x: 1 + 9 / (1 + x**2) ** 2, [-3, 0, 3])
    assert 6 < hill.distance((-3, 0), (3, 0)).evalf() < 0.6 * over
