"""Exported functions against mpmath's own evaluation of textbook formulas, at hard points."""

import math

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig
from infogeo_sym.export.standalone import python_module

POSITIVE = "(0, oo)"
mp = mpmath.mp.clone()
mp.dps = 150


def standalone(tensor):
    module = {}
    exec(python_module({"tensor": tensor.formula}), module)
    return module["tensor"]


def scalar(text, **ranges):
    identity = np.eye(len(ranges), dtype=int).tolist()
    return ig.from_metric(identity, parameters=ranges).tensor(text)


def assert_close(found, expected, tolerance=1e-12):
    np.testing.assert_allclose(found, np.array(expected, float), rtol=tolerance, atol=0)


@pytest.fixture(params=[lambda tensor: tensor.lambdify(), standalone], ids=["numpy", "standalone"])
def export(request):
    return request.param


def gamma_curvature(a):
    a = mp.mpf(a)
    return (mp.psi(1, a) + a * mp.psi(2, a)) / (2 * (a * mp.psi(1, a) - 1) ** 2)


def test_gamma_curvature_from_tiny_to_huge_shapes(export):
    function = export(ig.catalog.gamma().scalar_curvature())
    shapes = np.logspace(-8, 16, 49)
    expected = [gamma_curvature(a) for a in shapes]
    assert_close(function(shapes, 2), expected)
    assert_close([function(float(a), 2.0) for a in shapes], expected)
    assert_close(function([1e-300, 1e300], 1e-300), [-0.5, -1])


def test_beta_log_normaliser(export):
    function = export(scalar("loggamma(a) + loggamma(b) - loggamma(a + b)", a=POSITIVE, b=POSITIVE))
    assert function(1e20, 3) == pytest.approx(-137.461958399083, abs=5e-13)


BETA_INVERSE = ig.catalog.beta().inverse_metric().lambdify()


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.floats(-8, 16), st.floats(-8, 16))
def test_inverse_metric_of_beta_anywhere(u, v):
    a, b = mp.mpf(10.0**u), mp.mpf(10.0**v)
    both = mp.psi(1, a + b)
    expected = mp.matrix([[mp.psi(1, a) - both, -both], [-both, mp.psi(1, b) - both]]) ** -1
    assert_close(BETA_INVERSE(10.0**u, 10.0**v), expected.tolist())


@pytest.mark.parametrize("b", [1, 2, 1 + 2**-52, 2 - 2**-30])
def test_removable_singularities_of_kumaraswamy(export, b):
    a, near = mp.mpf(1.5), b + mp.mpf(10) ** -40
    first = 1 + near / (near - 2) * ((mp.psi(0, near) - mp.psi(0, 2)) ** 2 - mp.psi(1, near) + mp.psi(1, 2))
    cross = -(mp.psi(0, near + 1) - mp.psi(0, 2)) / (a * (near - 1))
    found = export(ig.catalog.kumaraswamy().metric())(1.5, b)
    assert_close(found, [[first / a**2, cross], [cross, near**-2]])


def test_ratios_whose_parts_overflow(export):
    concentrations = [1e-8, 0.5, 9.0, 40.0, 800.0, 1e5, 1e16]
    ratios = [(mp.besseli(1, k) / mp.besseli(0, k), k) for k in concentrations]
    metric = export(ig.from_potential("log(besseli(0, k))", parameters={"k": POSITIVE}).metric())
    assert_close(metric(concentrations)[:, 0, 0], [1 - r / k - r * r for r, k in ratios])
    shapes = [3.0, 170.0, 2000.0, 1e16]
    ratio = export(scalar("gamma(a + 1/3)/gamma(a)", a=POSITIVE))
    assert_close(ratio(shapes), [mp.rf(a, mp.mpf(1) / 3) for a in shapes])


def test_silent_overflow_and_underflow_are_caught(export):
    logistic = export(ig.from_potential("log(1 + exp(t))", parameters={"t": "R"}).metric())
    points = [-700.0, -360.0, 0.0, 360.0, 700.0, 1e16]
    assert_close(logistic(points)[:, 0, 0], [mp.sech(t / 2) ** 2 / 4 for t in points])
    power = export(scalar("x**40/(y**40 + x**39*y)", x=POSITIVE, y=POSITIVE))
    assert_close([power(x, x) for x in (1e-200, 1e-8, 1e8, 1e200)], [0.5] * 4)
    assert export(scalar("-exp(x)", x="R"))(1e4) == -math.inf


def test_next_to_a_joint_boundary(export):
    q = math.nextafter(0.7, 0)
    metric = ig.from_metric(
        [["1/p + 1/(1 - p - q)", "1/(1 - p - q)"], ["1/(1 - p - q)", "1/q + 1/(1 - p - q)"]],
        parameters={"p": "(0, 1)", "q": "(0, 1)"},
        where=["p + q < 1"],
    ).metric()
    assert_close(export(metric)(0.3, q)[0, 1], 1 / (1 - mp.mpf(0.3) - q))


def test_exact_zeros_are_zero(export):
    function = export(scalar("polygamma(1, a)/3 - polygamma(1, b)/3", a=POSITIVE, b=POSITIVE))
    assert function(1.1, 1.1) == 0
    assert_close(function(1.1, 1.1 + 2**-52), (mp.psi(1, 1.1) - mp.psi(1, 1.1 + 2**-52)) / 3)


def test_pieces_ignore_the_branch_not_taken(export):
    x = sympy.Symbol("x", real=True)
    line = ig.from_metric([[1]], parameters=[x])
    function = export(line.tensor(sympy.Piecewise((sympy.log(x), x > sympy.Rational(1, 10)), (abs(x), True))))
    assert_close(function([-2, 0, math.nextafter(0.1, 0), 0.1, 3]), [2, 0, 0.1, math.log(0.1), math.log(3)])


def test_functions_without_a_float_rule(export):
    x = sympy.Symbol("x", positive=True)
    formula = sympy.besselj(0, x) + sympy.hyper([1, 2], [sympy.Rational(7, 2)], -x) + sympy.LambertW(x)
    function = export(ig.from_metric([[1]], parameters=[x]).tensor(formula))
    expected = [mp.besselj(0, t) + mp.hyp2f1(1, 2, 3.5, -t) + mp.lambertw(t) for t in (0.5, 30)]
    assert_close(function([0.5, 30]), expected)


def test_derivatives_in_the_order(export):
    function = export(ig.from_potential("log(zeta(s))", parameters={"s": "(1, oo)"}).metric())
    orders = [1 + 2**-20, 1.5, 4.0, 60.0]
    expected = [mp.zeta(s, 1, 2) / mp.zeta(s) - (mp.zeta(s, 1, 1) / mp.zeta(s)) ** 2 for s in orders]
    assert_close(function(orders)[:, 0, 0], expected)


def test_natural_gradient_of_an_ill_conditioned_metric():
    from infogeo_sym.geometry.numeric_functions import natural_gradient

    function = natural_gradient(ig.catalog.gamma())
    for a in (mp.mpf(2), mp.mpf(1e15)):
        g = mp.matrix([[mp.psi(1, a), -0.5], [-0.5, a / 4]])
        v = [float(g[0, 0]), -0.5]  # nearly a column of g, so the contraction cancels as well
        assert_close(function(float(a), 2, v), list(mp.lu_solve(g, v)))
    assert function(np.ones((3, 1)), 2, np.ones((4, 2))).shape == (3, 4, 2)
    with pytest.raises(ig.InputError, match="2 components"):
        function(1, 2, [1, 2, 3])
