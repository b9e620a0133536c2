"""Ball evaluation, limits, quadrature and sums against mpmath and against closed forms."""

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from infogeo_sym.algebra.balls import evaluate
from infogeo_sym.errors import DivergenceError, DomainError, PrecisionError
from infogeo_sym.syntax import reading
from tests.algebra.formulas import ATOMS, POINTS, a, quick, value


def read(text):
    return reading.expression(text, {"a": a})


def assert_digits(got, expected, digits):
    with mpmath.workdps(60):
        assert abs(got - expected) <= abs(expected) * mpmath.mpf(10) ** -digits + mpmath.mpf(10) ** -48


@quick(80)
@given(st.one_of(*ATOMS.values()), st.sampled_from(POINTS))
def test_functions_on_balls_agree_with_mpmath(expr, point):
    assert_digits(evaluate([expr], point, 30)[0], value(expr, point), 30)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("(2**(a - 1) - 1)/(a - 1)", "log(2)"),
        ("(digamma(a) + EulerGamma)/(a - 1)", "pi**2/6"),
        ("(log(a) - a + 1)/(a - 1)**2", "-1/2"),
        ("gamma(a - 1) - 1/(a - 1)", "-EulerGamma"),
        ("(sin(a - 1) - a + 1)/(a - 1)**2", "0"),
        ("(exp(a - 1) - a - (a - 1)**2/2 - (a - 1)**3/6)/(a - 1)**4", "1/24"),
    ],
)
def test_a_removable_singularity_gives_the_limit(text, limit):
    assert_digits(evaluate([read(text)], {a: sympy.S.One}, 30)[0], value(read(limit), {}), 30)


@pytest.mark.parametrize(
    "text", ["1/(a - 1)", "1/(a - 1)**2", "log(Abs(a - 1))", "Abs(a - 1)/(a - 1)", "sqrt(a - 2)"]
)
def test_a_pole_or_a_jump_has_no_value(text):
    with pytest.raises((DomainError, PrecisionError)):
        evaluate([read(text)], {a: sympy.S.One}, 15)


@pytest.mark.parametrize(
    ("text", "at", "closed"),
    [
        ("Integral(t**(a - 1)*exp(-t), (t, 0, oo))", "1/50", "gamma(a)"),
        ("Integral(t**(a - 1)*exp(-t), (t, 0, oo))", "100000", "gamma(a)"),
        ("Integral(exp(-(t - a)**2*10**6), (t, -oo, oo))", "1000000", "sqrt(pi)/1000"),
        ("Integral(exp(-(t - a)**2) + exp(-(t + 3*a)**2/4), (t, -oo, oo))", "500", "3*sqrt(pi)"),
        ("Integral(exp(-(log(t) - a)**2*10**4)/t, (t, 0, oo))", "30", "sqrt(pi)/100"),
        ("Integral((t*(1 - t))**(a - 1), (t, 0, 1))", "1/20", "beta(a, a)"),
        ("Integral(exp(-Abs(t - a)), (t, -oo, oo))", "7/3", "2"),
        ("Integral((1 + t)**(-1 - a), (t, 0, oo))", "1/100", "1/a"),
        ("Integral(exp(a*cos(t)), (t, 0, 2*pi))", "500", "2*pi*besseli(0, a)"),
        ("Integral(t, (t, a, 0))", "3", "-a**2/2"),
        ("Integral(s*t, (s, 0, t), (t, 0, a))", "3", "a**4/8"),
        ("Sum(a**k/k!, (k, 0, oo))", "1/3", "exp(a)"),
        ("Sum(a**k/k!, (k, 0, oo))", "100000", "exp(a)"),
        ("Sum(k**(-a), (k, 1, oo))", "11/10", "zeta(a)"),
        ("Sum(a**k, (k, 0, oo))", "99999/100000", "1/(1 - a)"),
        ("Sum(exp(-Abs(k)*a), (k, -oo, oo))", "1/2", "coth(a/2)"),
        ("Sum(binomial(1000, k)*a**k, (k, 0, 1000))", "1/7", "(1 + a)**1000"),
    ],
)
def test_integrals_and_sums_match_their_closed_forms(text, at, closed):
    point = {a: sympy.Rational(at)}
    assert_digits(evaluate([read(text)], point, 15)[0], value(read(closed), point), 15)


@pytest.mark.parametrize(
    "text", ["Integral(1/t, (t, 0, 1))", "Integral(1/(1 + t), (t, 0, oo))", "Sum(1/k, (k, 1, oo))"]
)
def test_a_divergent_integral_or_sum_is_refused(text):
    with pytest.raises((DivergenceError, PrecisionError)):
        evaluate([read(text)], {}, 15)


@pytest.mark.parametrize(
    ("name", "order", "z"), [("besseli", -500, 3), ("besseli", 1000, 7), ("besselk", 1, 10**6)]
)
def test_bessel_functions_far_out(name, order, z):
    value = evaluate([getattr(sympy, name)(order, z, evaluate=False)], {}, 15)[0]
    assert abs(value / getattr(mpmath, name)(abs(order), z) - 1) < 1e-14
