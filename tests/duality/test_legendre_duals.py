"""Duals of potentials, against a numeric maximum of θ·η − ψ."""

import pickle

import mpmath
import numpy as np
import pytest
import scipy.optimize
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig

POTENTIALS = [
    ("cosh(t)", "R", -3, 3, True),
    ("sqrt(1 + t^2)", "R", -3, 3, True),
    ("t^4/4", "R", -3, 3, True),
    ("-t^3", "(-oo, 0)", -3, 0, True),
    ("t^3", "(0, oo)", 0, 3, True),
    ("1/t", "(0, oo)", 0, 3, True),
    ("-log(t) - log(1 - t)", "(0, 1)", 0, 1, True),
    ("exp(t) + exp(2*t)", "R", -3, 3, True),
    ("exp(t) + t^2", "R", -3, 3, False),
    ("loggamma(t)", "(0, oo)", 0, 3, False),
]


@pytest.mark.parametrize(("potential", "extent", "low", "high", "closed"), POTENTIALS)
def test_phi_is_the_maximum(potential, extent, low, high, closed):
    manifold = ig.from_potential(potential, {"t": extent})
    dual, psi = manifold.legendre(), sympy.lambdify(manifold.coordinates, manifold.potential, "scipy")
    assert dual.phi_of_eta.is_closed_form == closed
    assert dual.dual().legendre().dual() is manifold
    for t in np.linspace(low, high, 6)[1:-1]:
        eta = float(dual.eta.evalf([t])[0])
        best = scipy.optimize.minimize_scalar(lambda s, eta=eta: psi(s) - s * eta, bounds=(low, high))
        assert float(dual.phi_of_eta.evalf([eta])) == pytest.approx(-best.fun, abs=1e-7)


@pytest.mark.parametrize(
    ("potential", "parameters"),
    [
        ("t^3", {"t": "R"}),
        ("t^4 - t^2/10^6", {"t": "R"}),
        ("x*y", {"x": "R", "y": "R"}),
        ("t^2 - Abs(t - 1)", {"t": "R"}),
    ],
)
def test_a_potential_that_is_not_convex_is_refused(potential, parameters):
    with pytest.raises(ig.StructureError, match="not convex"):
        ig.from_potential(potential, parameters).legendre()


@pytest.mark.parametrize("name", ["cauchy", "weibull"])
def test_a_curved_family_is_refused(name):
    with pytest.raises(ig.StructureError, match="not flat"):
        ig.catalog.get(name).legendre()


GAMMA = ig.catalog.gamma()


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(-8, 12), st.integers(-40, 40))
def test_the_implicit_dual_metric_is_the_inverse(i, j):
    point, dual = [sympy.Integer(7) ** i, sympy.Integer(7) ** j], GAMMA.legendre()
    found = dual.dual().metric().evalf(dual.eta.evalf(point, digits=60), digits=30)
    with mpmath.workdps(60):
        a, b = (mpmath.mpf(x.p) / x.q for x in point)
        determinant = (a * mpmath.psi(1, a) - 1) / b**2
        assert abs(found[0][0] * determinant * b**2 / a - 1) < 1e-28
        assert abs(found[0][1] * determinant * b + 1) < 1e-28


def test_the_implicit_dual_cubic_form_is_the_slope_of_its_metric():
    dual = ig.catalog.beta().legendre().dual()
    g, step = dual.metric().lambdify(), 1e-5
    slope = (g(-1 + step, -0.8) - g(-1 - step, -0.8)) / (2 * step)
    assert dual.cubic().lambdify()(-1, -0.8)[0] == pytest.approx(slope, rel=1e-6)


def test_an_implicit_dual_knows_its_domain_and_pickles():
    dual = pickle.loads(pickle.dumps(GAMMA.legendre())).dual()
    assert pickle.loads(pickle.dumps(dual.metric())).evalf([0, 2]) == dual.metric().evalf([0, 2])
    with pytest.raises(ig.DomainError, match=r"exp\(eta1\) < eta2"):
        dual.metric().evalf([1, 2])


@pytest.mark.parametrize(
    "manifold",
    [
        ig.from_metric([["1/t^2"]], {"t": "(0, oo)"}),
        ig.from_metric([["exp(t^2)"]], {"t": "R"}),
        ig.from_potential("-log(t) - log(s)", dict.fromkeys("st", "(0, oo)")).reparametrize(
            ["exp(u)", "u^2 + v"], {"u": "R", "v": "(0, oo)"}
        ),
        ig.from_divergence(GAMMA.kl, dict.fromkeys("ab", "(0, oo)")),
        ig.from_density("w*exp(-x) + 2*(1 - w)*exp(-2*x)", {"x": "(0, oo)"}, {"w": "(0, 1)"}),
    ],
    ids=str,
)
def test_any_flat_manifold_has_g_from_theta_and_eta(manifold):
    dual, xs, at = manifold.legendre(), manifold.coordinates, [0.6, 1.5][: manifold.dimension]
    theta, eta = (sympy.Matrix(part.tolist()) for part in (dual.theta, dual.eta))
    g = manifold.tensor(theta.jacobian(xs).T * eta.jacobian(xs), "dd")
    assert np.array(g.evalf(at), float) == pytest.approx(np.array(manifold.metric().evalf(at), float))
    slope, paired = [dual.psi.expr.diff(x) for x in xs], list(theta.jacobian(xs).T * eta)
    assert manifold.tensor(slope, "d").evalf(at) == pytest.approx(manifold.tensor(paired, "d").evalf(at))


@pytest.mark.parametrize("alpha", [1, -1])
def test_geodesics_solve_their_equation(alpha):
    dual = GAMMA.legendre()
    path = (dual.e_geodesic if alpha == 1 else dual.m_geodesic)([1, 2], [4, 3]).lambdify()
    h = 1e-4
    start, before, here, after, end = path([0, 0.4 - h, 0.4, 0.4 + h, 1])
    speed, christoffel = (after - before) / (2 * h), GAMMA.christoffel(alpha).lambdify()(*here)
    assert [*start, *end] == pytest.approx([1, 2, 4, 3])
    assert (after - 2 * here + before) / h**2 == pytest.approx(-christoffel @ speed @ speed, abs=1e-5)


def test_the_e_geodesic_of_two_normals_is_their_geometric_mean():
    m, s, t = sympy.symbols("m s t", positive=True)
    mean, deviation = ig.catalog.normal().legendre().e_geodesic([0, 1], [m, s], t)
    assert sympy.simplify(deviation**-2 - (1 - t + t / s**2)) == 0
    assert sympy.simplify(mean / deviation**2 - t * m / s**2) == 0
