"""Escort geometry with a symbolic q, against quadrature."""

import functools

import mpmath
import numpy as np
import pytest
import sympy
from sympy import Rational

import infogeo_sym as ig
from tests.deformed.oracle import Oracle, floats, gap, q_escort

TSALLIS = ig.Tsallis("q")
ALPHA = sympy.Symbol("alpha")
MEMBERS = {
    "normal": [1, 2],
    "exponential": [3],
    "gamma": [3, 2],
    "inverse_gamma": [4, 2],
    "weibull": [2, 3],
    "lognormal": [1, "1/2"],
    "gumbel": [1, 2],
    "logistic": [1, 2],
    "cauchy": [1, 2],
    "inverse_gaussian": [2, 3],
    "geometric": ["1/2"],
    "poisson": [3],
}


@functools.cache
def family_and_oracle(name):
    family = ig.catalog.get(name)
    return family, Oracle(family)


@pytest.mark.parametrize("order", range(1, 6))
@pytest.mark.parametrize("q", [Rational(2, 3), Rational(3, 2), Rational(2)])
def test_the_q_normal_sequence(order, q):
    family, oracle = family_and_oracle("q_normal" if q > 1 else "q_normal_compact")
    escort, at, point = family.escort(order, TSALLIS), [Rational(1, 3), 2, q], [1 / 3, 2.0, float(q)]
    curvature = escort.scalar_curvature(ALPHA)
    assert escort.metric().is_closed_form and escort.cubic().is_closed_form and curvature.is_closed_form
    # The integrand with r scores is like |x|^(−2e) in the tails for q > 1, and like d^(−e − r) at an edge.
    e = ((order - 2) * (q - 1) + 1) / (q - 1)
    exists = [2 * e > 1 if q > 1 else -e - rank > -1 for rank in (2, 3)]
    for tensor, expected, finite in zip(
        (escort.metric(), escort.cubic()), (oracle.metric, oracle.cubic), exists, strict=True
    ):
        if finite:
            assert gap(floats(tensor, at), expected(point, order, float(q))) < 1e-11
        else:
            with pytest.raises(ig.DomainError, match="exists only where"):
                tensor.evalf(at)
    if all(exists):
        expected = oracle.scalar_curvature(point, order, float(q), 0.4)
        assert float(curvature.evalf([*at, "2/5"])) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("name", MEMBERS)
def test_catalogue_families(name, order):
    family, oracle = family_and_oracle(name)
    escort, point = family.escort(order, TSALLIS), [float(Rational(v)) for v in MEMBERS[name]]
    mass = TSALLIS.escort(family, order).normalizer()
    for q in (Rational(9, 10), Rational(5, 4)):
        at = [*MEMBERS[name], q]
        assert gap(floats(escort.metric(), at), oracle.metric(point, order, float(q))) < 1e-9
        assert gap(floats(escort.cubic(), at), oracle.cubic(point, order, float(q))) < 1e-9
        assert gap(floats(mass, at), oracle.integral(point, q_escort(order, float(q)), 0)) < 1e-9


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("name", ["normal", "exponential"])
def test_kaniadakis_escorts(name, order):
    family, oracle = family_and_oracle(name)
    u, k = sympy.Symbol("u"), Rational(1, 3)
    derivative = sympy.lambdify(u, sympy.exp(sympy.asinh(k * u) / k).diff(u, order), "numpy")

    def weight(p):
        return derivative(3 * np.sinh(np.log(p) / 3)) * np.cosh(np.log(p) / 3) ** 2

    found = floats(family.escort(order, ig.Kaniadakis("kappa")).metric(), [*MEMBERS[name], k])
    assert gap(found, oracle.integral(list(map(float, MEMBERS[name])), weight, 2)) < 1e-10


def test_a_density_with_a_kink_and_one_with_a_cut_off():
    laplace = ig.catalog.laplace().escort(3, ig.Tsallis(2)).metric().evalf([0, 1])
    assert float(laplace[1][1]) == pytest.approx(
        12 * mpmath.quad(lambda x: (x - 1) ** 2 * mpmath.exp(-2 * x) / 4, [0, 40])
    )
    ramp = ig.from_density("3*Max(1 - x/b, 0)^2/b", {"x": "(0, oo)"}, {"b": "(0, oo)"})
    for deformation, weight in [
        (ig.Tsallis("3/4"), lambda p: p**1.25),
        (ig.Deformation("t + sqrt(t)"), lambda p: p**2 / (p + p**0.5)),
    ]:
        expected = mpmath.quad(lambda x, w=weight: w(3 * (1 - x) ** 2) * (2 * x / (1 - x) - 1) ** 2, [0, 1])
        assert float(ramp.escort(1, deformation).metric().evalf([1])[0][0]) == pytest.approx(float(expected))


def test_an_abstract_chi_on_the_line():
    family, oracle = family_and_oracle("normal")
    general = family.escort(2, ig.Deformation.abstract()).metric()
    cubed = general[0, 0].replace(sympy.Function("chi", positive=True), lambda t: t**3)
    found = floats(
        family.tensor(cubed.replace(lambda part: isinstance(part, sympy.Subs), lambda part: part.doit())),
        [1, 2],
    )
    assert found == pytest.approx(oracle.metric([1.0, 2.0], 2, 3.0)[0, 0])
