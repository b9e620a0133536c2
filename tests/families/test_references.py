"""Every family in reference/ against numbers computed from its definition by an independent program."""

import json
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy

import infogeo_sym as ig

FILES = sorted((Path(__file__).parent / "reference").glob("*.toml"))
QUANTITIES = {
    "metric": lambda m: m.metric(),
    "cubic": lambda m: m.cubic(),
    "e_connection": lambda m: m.connection(1),
    "entropy": lambda m: m.entropy(),
    "scalar_curvature": lambda m: m.scalar_curvature(),
}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_values_and_closed_forms(path):
    reference, family = json.loads(path.with_suffix(".json").read_text()), ig.load(path)
    assert family.metric().is_closed_form == (reference["tier"] < 3)
    point = reference["points"][0]
    for name in point.keys() & QUANTITIES.keys():
        expected = np.array(point[name], dtype=float)
        found = np.array(QUANTITIES[name](family).evalf(point["at"], digits=12), dtype=float)
        assert found == pytest.approx(expected, abs=1e-9 * (np.abs(expected).max() or 1)), name


@pytest.mark.parametrize("name", ["weibull", "gig", "zeta", "gompertz", "student_t", "binomial_mixture"])
def test_sympy_gives_the_printed_formula_the_same_value(name):
    path = FILES[0].with_stem(name)
    point = json.loads(path.with_suffix(".json").read_text())["points"][0]
    matrix = ig.load(path).metric().expr
    values = matrix.subs({s: sympy.Rational(point["at"][s.name]) for s in matrix.free_symbols}).evalf(25)
    for value, text in zip(values, np.ravel(point["metric"]), strict=True):
        assert abs(value - sympy.Float(str(text), 25)) < 1e-17


def test_an_open_integral_is_right_to_many_digits_far_from_the_origin():
    family = ig.load(FILES[0].with_stem("normal_mixture"))
    # Components 10⁶ standard deviations apart do not overlap, so this is a labelled mixture.
    g = family.metric().evalf({"w": "1/4", "mu1": 10**6, "mu2": 10**6 + 100, "sigma": "1/10000"}, digits=25)
    with mpmath.workdps(30):
        expected = [mpmath.mpf(16) / 3, 25 * 10**6, 75 * 10**6, 2 * 10**8]
        assert all(abs(g[k][k] / value - 1) < 1e-24 for k, value in enumerate(expected))
