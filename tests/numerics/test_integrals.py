"""Entries that remain integrals or sums, against closed forms that the package is not told of."""

import math

import numpy as np
import pytest
import sympy
from scipy import special
from sympy import Integral, Sum, exp, oo

import infogeo_sym as ig
from infogeo_sym.export.formula import Formula, Label
from infogeo_sym.export.numeric import numeric_function
from infogeo_sym.export.numerics.exact import Redo
from infogeo_sym.export.standalone import python_module
from infogeo_sym.geometry.components import unsymmetric

a, b = sympy.symbols("a b", positive=True)
x, y, k = *sympy.symbols("x y", real=True), sympy.Symbol("k", integer=True)
DOMAIN = ig.from_metric([[1, 0], [0, 1]], parameters=[a, b]).chart.domain


def formula(expr):
    return Formula(Label("T"), "", (a, b), (a, b), {(): expr}, unsymmetric, DOMAIN, sympy.true)


CASES = {
    "half line": (Integral(x ** (a - 1) * exp(-b * x), (x, 0, oo)), lambda a, b: special.gamma(a) / b**a),
    "singular ends": (Integral(x ** (a - 1) * (1 - x) ** (b - 1), (x, 0, 1)), special.beta),
    "far kink": (Integral(exp(-abs(x - 1000 * a) / b), (x, -oo, oo)), lambda a, b: 2 * b),
    "narrow peak": (
        Integral(exp(-((x - a) ** 2) * 10**12 / b), (x, -oo, oo)),
        lambda a, b: np.sqrt(np.pi * b) / 1e6,
    ),
    "moving end": (Integral(1 / (1 + x**2), (x, -oo, a * b)), lambda a, b: np.arctan(a * b) + np.pi / 2),
    "nested": (Integral(exp(-a * x - b * y), (y, 0, x), (x, 0, oo)), lambda a, b: 1 / (a * (a + b))),
    "poisson": (Sum((30 * a) ** k / sympy.factorial(k), (k, 0, oo)), lambda a, b: np.exp(30 * a)),
    "power tail": (Sum((k + b) ** (-1 - a), (k, 0, oo)), lambda a, b: special.zeta(1 + a, b)),
    "finite": (Sum(sympy.binomial(9, k) * a**k * b ** (9 - k), (k, 0, 9)), lambda a, b: (a + b) ** 9),
    "odd part": (1 + Integral(x * exp(-a * x**2 - b * x**4), (x, -oo, oo)) / b, lambda a, b: 1 + 0 * a),
}


@pytest.mark.parametrize("name", CASES)
def test_ordinary_points_need_only_the_vectorised_rules(name, monkeypatch):
    monkeypatch.setattr(Redo, "__call__", lambda _, point, checked: pytest.fail(f"{point} went to Arb"))
    expr, truth = CASES[name]
    first, second = np.array([0.5, 1.0, 2.5]), np.array([[0.6], [3.0]])
    expected = np.broadcast_to(truth(first, second), (2, 3))
    np.testing.assert_allclose(numeric_function(formula(expr))(first, second), expected, rtol=1e-10)


@pytest.mark.parametrize("point", [(1e-4, 1e-8), (1e8, 1e8)])
def test_extreme_points_in_both_exports(point):
    density = b**a * x ** (a - 1) * exp(-b * x) / sympy.gamma(a)
    mean, module = formula(Integral(x * density, (x, 0, oo))), {}
    exec(python_module({"mean": mean}), module)
    for function in (numeric_function(mean), module["mean"]):
        assert function(*point) == pytest.approx(point[0] / point[1], rel=1e-10)


def test_a_second_narrow_peak_is_not_missed():
    def gamma_density(shape):
        return shape**shape * x ** (shape - 1) * exp(-shape * x) / sympy.gamma(shape)

    total = numeric_function(formula(Integral(gamma_density(a) + gamma_density(b), (x, 0, oo))))
    np.testing.assert_allclose(total(2, [10, 1e3, 1e6]), 2, rtol=1e-10)


def test_a_divergent_integral_is_refused():
    function = numeric_function(formula(Integral(x**-a, (x, 1, oo))))
    assert function(3, 1) == pytest.approx(0.5, rel=1e-10)
    with pytest.raises(ig.DivergenceError):
        function(0.5, 1)


def test_skew_normal_information_at_no_skew():
    found = ig.catalog.skew_normal().metric().lambdify()(0, 1, 0)
    cross = math.sqrt(2 / math.pi)
    np.testing.assert_allclose(found, [[1, 0, cross], [0, 2, 0], [cross, 0, 2 / math.pi]], rtol=1e-10)


def test_a_standalone_sum_finds_the_far_peak_of_a_mixture():
    parameters = {"w": "(0, 1)", "l": "(0, oo)"}
    mixture = ig.from_density("w*l^x*exp(-l)/x! + (1 - w)*exp(-1)/x!", {"x": "0..oo"}, parameters)
    exec(python_module({"g": mixture.tensor(mixture.metric()[1, 1]).formula}), module := {})
    assert module["g"](0.25, 700) == pytest.approx(0.25 / 700, rel=1e-10)  # the parts do not overlap


@pytest.mark.parametrize(
    ("weight", "end"),
    [
        (lambda x, t, exp: exp(-t * x * (300 - x) / 100), 300),
        (lambda x, t, exp: exp(-t * (x**3 - 600 * x**2 + 90000 * x) / 45000), sympy.oo),
        (lambda x, t, exp: exp(-t * x * abs(x - 333)), sympy.oo),
    ],
)
def test_a_sum_whose_terms_rise_again_is_not_cut_short(weight, end):
    line, x = ig.from_potential("-log(t)", parameters={"t": "(0, oo)"}), sympy.Symbol("x", integer=True)
    tensor = line.tensor(sympy.Sum(weight(x, *line.coordinates, sympy.exp), (x, 0, end)))
    exec(python_module({"total": tensor.formula}), module := {})
    truth = weight(np.arange(int(min(end, 1000)) + 1.0), 1, np.exp).sum()
    assert [tensor.lambdify()(1), module["total"](1)] == pytest.approx([truth, truth], rel=1e-10)


@pytest.mark.parametrize("point", [(150, 0.01), (-3e4, 2e4), (1e9, 3e9), (200, 1e15)])
def test_a_standalone_bessel_k_of_large_order_obeys_its_recurrence(point):
    plane = ig.from_potential("p^2 - log(x)", parameters={"p": "R", "x": "(0, oo)"})
    steps = [("up", "+ 1"), ("down", "- 1")]
    ratios = {name: plane.tensor(f"besselk(p {step}, x)/besselk(p, x)").formula for name, step in steps}
    exec(python_module(ratios), module := {})
    up, down = module["up"](*point), module["down"](*point)
    assert up - down == pytest.approx(2 * point[0] / point[1], abs=2e-12 * max(up, down))
