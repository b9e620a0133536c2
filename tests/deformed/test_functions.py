"""ln_χ and exp_χ as SymPy functions."""

import math
import pickle

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, oo

import infogeo_sym as ig
from infogeo_sym.deformed import exp_kappa, exp_q, log_kappa, log_q

x, q = sympy.symbols("x q", real=True)
QUICK = settings(derandomize=True, deadline=None, max_examples=25)
positive = st.fractions("1/20", 20, max_denominator=50).map(Rational)
small = st.fractions("-9/10", "9/10", max_denominator=20).map(Rational)


@QUICK
@given(positive, small)
def test_the_logarithm_is_the_integral_of_one_over_chi_and_exp_inverts_it(value, k):
    for deformation in (ig.Tsallis(1 + k), ig.Kaniadakis(k)):
        chi = sympy.lambdify(x, deformation.chi(x), "mpmath")
        logarithm = deformation.log(value)
        assert float(logarithm) == pytest.approx(
            mpmath.quad(lambda t, chi=chi: 1 / chi(t), [1, float(value)])
        )
        assert float(deformation.exp(logarithm.evalf(30))) == pytest.approx(float(value))


@pytest.mark.parametrize("function", [log_q, exp_q, log_kappa, exp_kappa])
@pytest.mark.parametrize("variable", [x, q])
def test_derivatives_agree_with_differences(function, variable):
    at, h = {x: Rational(7, 5), q: Rational(2, 5)}, Rational(1, 10**12)
    above, below = (function(x, q).subs(at | {variable: at[variable] + s}).evalf(40) for s in (h, -h))
    assert abs(function(x, q).diff(variable).subs(at).evalf(30) - (above - below) / (2 * h)) < 1e-20


def test_the_cut_off():
    assert [exp_q(v, Rational(1, 2)) for v in (-3, -2, -1)] == [0, 0, Rational(1, 4)]
    assert [exp_q(v, 2) for v in (Rational(1, 2), 1, 3)] == [2, oo, oo]
    assert (exp_q(-3.0, 0.5), exp_q(3.0, 2.0)) == (0, oo)
    assert (log_q(0, Rational(1, 2)), log_q(0, 2), log_kappa(0, Rational(1, 2))) == (-2, -oo, -oo)
    assert [exp_q(x, Rational(1, 3)).diff(x, n).subs(x, -4) for n in (1, 2, 3)] == [0, 0, 0]
    assert log_q(exp_q(x, q), q).subs({x: -3, q: Rational(1, 2)}) == -2


@pytest.mark.parametrize("modules", ["numpy", "math", "mpmath"])
@pytest.mark.parametrize("gap", [0.0, 1e-13, -1e-15])
@pytest.mark.filterwarnings("error")
def test_exported_code_keeps_its_digits_near_the_ordinary_case(modules, gap):
    f = sympy.lambdify((x, q), [log_q(x, q), exp_q(x, q), log_kappa(x, q - 1), exp_kappa(x, q - 1)], modules)
    d = (1 + gap) - 1
    expected = [math.log(3) * (1 - d * math.log(3) / 2), math.exp(3 + 4.5 * d), math.log(3), math.exp(3)]
    assert list(map(float, f(3.0, 1 + gap))) == pytest.approx(expected, rel=3e-15)


@pytest.mark.filterwarnings("error")
def test_exported_code_is_right_beyond_the_cut_off():
    f = sympy.lambdify((x, q), exp_q(x, q), "numpy")
    assert f(np.array([-3.0, 2.0, 3.0]), np.array([0.5, 0.5, 2.0])) == pytest.approx([0, 4, np.inf])
    tensor = ig.catalog.normal().tensor(exp_q(sympy.Symbol("mu"), Rational(1, 2)))
    assert tensor.lambdify()(np.array([-3.0, 2.0]), 1.0) == pytest.approx([0, 4])


def test_floats_near_one_keep_their_digits():
    assert float(log_q(3.0, 1 + 2.0**-50)) == pytest.approx(math.log(3), rel=1e-15)
    assert float(exp_q(3, 1 - 2.0**-52)) == pytest.approx(math.exp(3), rel=2e-15)


def test_printing():
    assert sympy.latex(exp_q(x, q) ** 2) == r"\exp_{q}^{2}\left(x\right)"
    assert str(log_q(x, q)) == "log_q(x, q)"


def test_a_chi_with_no_closed_logarithm():
    deformation = ig.Deformation("log(1 + t)")
    with mpmath.workdps(30):
        expected = sympy.Float(mpmath.quad(lambda t: 1 / mpmath.log(1 + t), [1, 3]), 30)
    assert abs(deformation.log(3).evalf(25) - expected) < 1e-23
    assert abs(deformation.exp(sympy.Float(expected, 30)).evalf(25) - 3) < 1e-22
    assert deformation.log(x).diff(x) == 1 / sympy.log(x + 1)
    assert deformation.exp(deformation.log(3)) == 3
    assert pickle.loads(pickle.dumps(deformation.exp(x))) == deformation.exp(x)
    assert sympy.lambdify(x, deformation.log(x))(3.0) == pytest.approx(float(expected))


def test_the_cut_off_of_a_users_chi():
    deformation = ig.Deformation("sqrt(t) + t")  # ln_χ x = 2 log((1 + √x)/2), which is −1.386 at 0
    assert deformation.exp(-2).evalf() == 0
    assert float(deformation.exp(-1)) == pytest.approx((2 * math.exp(-1 / 2) - 1) ** 2)
    assert float(deformation.exp(x).diff(x).subs(x, -2)) == 0


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: ig.Deformation("t - 1"), ig.DomainError, "positive"),
        (lambda: ig.Deformation("1/t"), ig.DomainError, "increasing"),
        (lambda: ig.Deformation("Max(t, t^2)"), ig.UnsupportedError, "kink"),
        (lambda: ig.Deformation("s^2"), ig.InputError, "second argument"),
        (lambda: ig.Kaniadakis(1), ig.DomainError, "between"),
        (lambda: ig.Tsallis(float("inf")), ig.InputError, "finite"),
        (lambda: ig.Tsallis([1]), ig.InputError, "list"),
        (lambda: ig.Tsallis("q", constants={"r": "(0, 1)"}), ig.InputError, "does not use"),
    ],
)
def test_bad_deformations_are_refused(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_limits_and_series_at_the_neutral_parameter():
    assert sympy.limit(log_q(x, q), q, 1) == sympy.limit(log_kappa(x, q), q, 0) == sympy.log(x)
    assert sympy.limit(exp_q(x, q), q, 1) == sympy.limit(exp_kappa(x, q), q, 0) == sympy.exp(x)
    for function, neutral in ((log_q, 1), (exp_q, 1), (log_kappa, 0), (exp_kappa, 0)):
        near = neutral + Rational(1, 1000)
        series = function(2, q).series(q, neutral, 3).removeO()
        assert abs((series.subs(q, near) - function(2, near)).evalf(20)) < 1e-7


def test_nan_is_not_taken_for_a_point_beyond_the_cut_off():
    values = sympy.lambdify((x, q), exp_q(x, q), "numpy")(np.array([np.nan, -5, 1]), 0.5)
    assert values == pytest.approx([np.nan, 0, 2.25], nan_ok=True)
