"""Functions of one variable that are interpolated keep the accuracy of the rest."""

import mpmath
import numpy as np
import pytest

import infogeo_sym as ig
from infogeo_sym.export.standalone import python_module

LINE = ig.from_potential("-log(x)", parameters={"x": "(0, oo)"})
CASES = {
    "(besseli(0, x)^2 - besseli(1, x)^2)/(x*besseli(0, x)^2 - 3*besseli(1, x)^2)": lambda x: (
        (mpmath.besseli(0, x) ** 2 - mpmath.besseli(1, x) ** 2)
        / (x * mpmath.besseli(0, x) ** 2 - 3 * mpmath.besseli(1, x) ** 2)
    ),
    "x^2*(polygamma(1, x/3) - polygamma(1, x/3 + 1/5))/(polygamma(0, x)^2 - 1)": lambda x: (
        x**2 * (mpmath.psi(1, x / 3) - mpmath.psi(1, x / 3 + mpmath.mpf(1) / 5)) / (mpmath.psi(0, x) ** 2 - 1)
    ),
}


@pytest.mark.parametrize("text", CASES)
def test_tables_are_right_across_scales_and_beside_poles(text):
    tensor = LINE.tensor(text)
    source = python_module({"value": tensor.formula})
    assert "f.tabulated(" in source
    exec(source, module := {})
    generator = np.random.default_rng(0)
    poles = 3.2031714683769 + np.array([0, 1e-9, 1e-3, -0.1])
    xs = np.array([*10 ** generator.uniform(-22, 22, 20), *generator.uniform(0, 40, 40), 1, 2, *poles])
    with mpmath.workdps(80):
        truth = [float(CASES[text](mpmath.mpf(x))) for x in xs]
    function = tensor.lambdify()
    for found in ([*map(function, xs.tolist())], function(xs), module["value"](xs)):
        np.testing.assert_allclose(found, truth, rtol=1e-12)


def test_a_faint_pole_between_the_nodes_is_seen():
    gap = "(polygamma(1, x)^2 + 1)*(x - 3)"
    function = LINE.tensor(f"({gap} + 10^-25)/({gap} + 10^-40)").lambdify()
    assert function(3.0) == pytest.approx(1e15) and function([3.0, 3.01]) == pytest.approx([1e15, 1])


def test_points_outside_the_domain_do_not_reach_a_table():
    function = ig.catalog.von_mises().scalar_curvature().lambdify(outside="nan")
    bad = [-2.0, 0.0, np.nan, np.inf]
    assert np.isnan(function(0, bad)).all() and all(np.isnan(function(0.0, x)) for x in bad)
