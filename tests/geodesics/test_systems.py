"""Linear systems by residues, against the spectral integrals and the exact Gaussian likelihood."""

import itertools
import pickle

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg

import infogeo_sym as ig

ALPHA = sympy.Symbol("alpha", real=True)
GRID = np.linspace(-np.pi, np.pi, 2048, endpoint=False)
ARMA = ig.arma(1, 1)
COEFFICIENTS = ig.arma(2, 1, coordinates="coefficients")


def slopes(function, point):
    """By a complex step, which is exact to rounding."""
    return np.array([function(*(np.array(point) + 1e-30j * step)).imag * 1e30 for step in np.eye(len(point))])


def assert_matches_integrals(system, spectrum, point):
    scores = slopes(lambda *at: np.log(spectrum(*at)), point)
    g, c = (np.array(t.evalf(point), dtype=float) for t in (system.metric(), system.cubic()))
    assert g == pytest.approx(scores @ scores.T / 2 / len(GRID), rel=1e-9, abs=1e-11)
    assert c == pytest.approx(
        np.einsum("iw,jw,kw->ijk", scores, scores, scores) / len(GRID), rel=1e-9, abs=1e-11
    )


def power(*coefficients):
    return sum(
        a * b * np.cos((j - k) * GRID)
        for (j, a), (k, b) in itertools.product(enumerate(coefficients), repeat=2)
    )


def test_b21_tensors_are_the_increments_of_the_gaussian_ones():
    point = [0.2, 0.5, -1 / 3]

    def gaussian(n):
        def covariance(s, a, b):
            first = (1 - a * b) * (a - b) * a ** np.arange(n - 1)
            lags = np.exp(s) * np.array([1 - 2 * a * b + b * b, *first]) / (1 - a * a)
            return linalg.toeplitz(lags, lags)

        d = np.linalg.inv(covariance(*point)) @ slopes(covariance, point)
        return np.einsum("iab,jba->ij", d, d) / 2, np.einsum("iab,jbc,kca->ijk", d, d, d, optimize=True)

    for tensor, before, after in zip((ARMA.metric(), ARMA.cubic()), gaussian(60), gaussian(61), strict=True):
        assert np.array(tensor.evalf(point), dtype=float) == pytest.approx(after - before, abs=1e-10)


def test_b21_connection_is_its_spectral_integral():
    point, x = [0.2, 0.5, -0.25], ARMA.coordinates
    log, at = sympy.log(ARMA.spectrum), dict(zip(x, point, strict=True))

    def on_grid(*symbols):
        return sympy.lambdify(ARMA.frequency, log.diff(*symbols).subs(at))(GRID) + 0 * GRID

    found = ARMA.connection("3/10").evalf(point)
    for i, j, k in [(1, 1, 1), (1, 2, 2), (2, 2, 1), (0, 1, 2)]:
        expected = np.mean((on_grid(x[i], x[j]) - 0.3 * on_grid(x[i]) * on_grid(x[j])) * on_grid(x[k])) / 2
        assert float(found[i][j][k]) == pytest.approx(expected, abs=1e-11)


def test_b22_closed_forms_in_poles_and_zeros():
    system = ig.arma(2, 1)
    (s, *roots), g, c = system.coordinates, system.metric(), system.cubic()
    sign = dict(zip(roots, (1, 1, -1), strict=True))
    assert (g[s, s], c[s, s, s], g[s, roots[0]], c[s, s, roots[0]]) == (sympy.S.Half, 1, 0, 0)
    for u, v, w in itertools.combinations_with_replacement(roots, 3):
        terms = sum(a / ((1 - a * b) * (1 - a * d)) for a, b, d in ((u, v, w), (v, u, w), (w, u, v)))
        assert ig.verify(g[u, w], sign[u] * sign[w] / (1 - u * w), on=system)
        assert ig.verify(c[s, u, w], 2 * g[u, w], on=system)
        assert ig.verify(c[u, v, w], 2 * sign[u] * sign[v] * sign[w] * terms, on=system)


@pytest.mark.parametrize("alpha", [1, -1, 2, sympy.Rational(-1, 2)])
def test_b23_fourier_coefficients_of_a_power_of_the_spectrum_are_affine(alpha):
    spectrum = f"(c + 2*d*cos(omega))^(-1/({alpha}))"
    system = ig.from_spectrum(spectrum, {"c": "(0, oo)", "d": "(0, oo)"}, where="c > 2*d")
    assert system.metric().is_closed_form
    assert ig.verify(system.connection(alpha), np.zeros((2, 2, 2), dtype=int).tolist(), on=system)


def test_b23_cepstral_coefficients_are_affine_for_alpha_zero():
    system = ig.from_spectrum("exp(s + 2*a*cos(omega) + 2*b*cos(2*omega))", dict.fromkeys("sab", "R"))
    assert system.metric().expr == sympy.diag(sympy.S.Half, 1, 1)


@pytest.mark.parametrize(
    ("orders", "free", "fixed"),
    [
        ((2, 0), 6 * (ALPHA**2 - 1) / 7, -2 * (4 * ALPHA**2 + 3) / 7),
        ((0, 2), 6 * (ALPHA**2 - 1) / 7, -2 * (4 * ALPHA**2 + 3) / 7),
        ((1, 1), 6 * (1 + ALPHA) ** 2 / 7, -2 * (4 * ALPHA**2 - 6 * ALPHA - 3) / 7),
    ],
)
def test_b24_finite_models_are_curved(orders, free, fixed):
    for variance, expected in ((None, free), (1, fixed)):
        system = ig.arma(*orders, variance=variance)
        u, v = system.coordinates[-2:]
        found = system.sectional_curvature(u, v, ALPHA).subs({u: sympy.S.Half, v: sympy.Rational(-1, 3)})
        assert sympy.expand(found - expected) == 0


def test_b24_which_models_are_flat():
    assert ig.ar(1).is_flat(ALPHA) and ig.ma(1).is_flat(ALPHA)
    assert all(model(2, coordinates="coefficients").is_flat(a) for model in (ig.ar, ig.ma) for a in (1, -1))
    assert [ARMA.is_flat(a).status for a in (-1, 0, 1)] == ["refuted"] * 3


def test_b25_a_spectrum_fixes_only_the_minimum_phase_system():
    ranges = {"k": "(0, oo)", "b": "(0, 1)"}
    least, mirrored = (ig.from_transfer_function(h, ranges) for h in ("k*(1 - b*z)", "k*(b - z)"))
    typed = ig.from_spectrum("k^2*(1 + b^2 - 2*b*cos(omega))", ranges)
    assert sympy.expand(least.spectrum - mirrored.spectrum) == 0
    assert least.cubic().expr == mirrored.cubic().expr == typed.cubic().expr
    assert least.factors[0][0][1].expr == typed.factors[0][0][1].expr == -least.coordinates[1]


@settings(derandomize=True, deadline=None, max_examples=15)
@given(*[st.integers(-8, 8).map(lambda k: k / 10)] * 3)
def test_coefficient_coordinates_with_real_or_complex_roots(first, second, theta):
    point = [0.3, round(first * (1 - second), 6), second, theta]
    assert_matches_integrals(
        COEFFICIENTS, lambda s, a, b, t: np.exp(s) * power(1, t) / power(1, -a, -b), point
    )


def test_seasonal_and_noisy_models():
    seasonal = ig.from_transfer_function(
        "k*(1 + b*z)/(1 - a*z^12)", {"k": "(0, oo)", "a": "(-1, 1)", "b": "(-1, 1)"}
    )
    assert_matches_integrals(
        seasonal, lambda k, a, b: k**2 * power(1, b) / power(1, *[0] * 11, -a), [2, 0.4, 0.7]
    )
    noisy = ig.from_spectrum("v + 1/((1 - a)^2 + 4*a*sin(omega/2)^2)", {"v": "(0, oo)", "a": "(0, 1)"})
    assert noisy.metric().is_closed_form
    assert_matches_integrals(noisy, lambda v, a: v + 1 / power(1, -a), [0.5, 0.6])


def test_a_spectrum_that_is_not_rational_keeps_its_integrals():
    system = ig.from_spectrum("1 + a*exp(cos(omega))", {"a": "(0, oo)"})
    assert not system.metric().is_closed_form
    assert_matches_integrals(system, lambda a: 1 + a * np.exp(np.cos(GRID)), [0.5])


def test_kl_is_the_itakura_saito_integral():
    p, q = (0.2, 0.9, -0.5, 0.3), (-0.1, 0.2, 0.4, -0.6)
    ratio = np.divide(*(np.exp(s) * power(1, t) / power(1, -a, -b) for s, a, b, t in (p, q)))
    assert float(COEFFICIENTS.kl(p, q).evalf()) == pytest.approx(np.mean(ratio - 1 - np.log(ratio)) / 2)
    assert ARMA.kl(["s", "a", "b"], ["t", "c", "d"]).is_closed_form
    wave = ig.from_spectrum("exp(a*cos(omega))", {"a": "R"})
    assert float(wave.kl(1, 0).evalf()) == pytest.approx((np.i0(1) - 1) / 2)


def test_a_system_pickles():
    assert pickle.loads(pickle.dumps(ARMA)).scalar_curvature().expr == ARMA.scalar_curvature().expr


def test_stability_becomes_a_condition():
    g = ig.from_transfer_function("1/(1 - a*z)", {"a": "R"}).metric()
    assert g.evalf(["1/3"]) == [[1.125]]
    with pytest.raises(ig.DomainError):
        g.evalf([2])


def test_refusals():
    with pytest.raises(ig.InputError, match="rational"):
        ig.from_transfer_function("exp(a*z)", {"a": "R"})
    with pytest.raises(ig.DomainError, match="positive"):
        ig.from_spectrum("1 + a*cos(omega)", {"a": "(2, 3)"})
    with pytest.raises(ig.StructureError, match="even"):
        ig.from_spectrum("2 + a*sin(omega)", {"a": "(0, 1)"})
    with pytest.raises(ig.LimitError):
        ig.arma(50, 50)
    with pytest.raises(ig.InputError):
        ig.ar(-1)
