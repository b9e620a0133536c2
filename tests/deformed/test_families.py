"""χ-exponential families made from statistics, against root finding and differences."""

import mpmath
import numpy as np
import pytest
import sympy
from scipy import integrate, optimize

import infogeo_sym as ig
from tests.deformed.oracle import floats

QUADRATIC = ["x", "x^2"], {"x": "R"}, {"a": "R", "b": "(-oo, 0)"}


def exp_q(q):
    return lambda u: max(1 + (1 - q) * u, 1e-30) ** (1 / (1 - q))


def over_outcomes(f):
    return sum(map(f, range(3)))


def over(low, high):
    return lambda f: integrate.quad(f, low, high, epsabs=1e-13, epsrel=1e-13, limit=200)[0]


@pytest.mark.parametrize("extent", ["(0, 1)", "(1, 3)"])
def test_the_q_normal_arises_from_its_statistics(extent):
    form = ig.Tsallis("q", constants={"q": extent}).exponential_family(*QUADRATIC)
    assert not form.psi.expr.has(sympy.Integral) and "Psi" not in str(form.psi)
    assert ig.verify(form.family.integrator.integrate(form.family.density).element.expr, 1, on=form)
    assert ig.verify(form.escort(2).sectional_curvature(0, 1, 1), "1 - q", on=form)


@pytest.mark.parametrize(
    ("deformation", "exp", "statistic", "sample", "total", "theta"),
    [
        (ig.Tsallis("1/2"), exp_q(0.5), "x", "0..2", over_outcomes, 0.25),
        (ig.Tsallis("3/2"), exp_q(1.5), "x", "0..2", over_outcomes, 4.0),
        (ig.Tsallis("2/3"), exp_q(2 / 3), "x", "(0, 1)", over(0, 1), 20.0),
        (ig.Tsallis("3/4"), exp_q(0.75), "x", "(0, oo)", over(0, 9), -1.0),
        (
            ig.Kaniadakis("1/3"),
            lambda u: np.exp(3 * np.arcsinh(u / 3)),
            "x",
            "(0, oo)",
            over(0, np.inf),
            -2.0,
        ),
        (
            ig.Deformation("t*(1 + t)"),
            lambda u: 1 / max(2 * np.exp(-u) - 1, 1e-9),
            "x",
            "0..2",
            over_outcomes,
            0.5,
        ),
    ],
    ids=lambda value: str(value) if isinstance(value, ig.Deformation | str) else "",
)
def test_psi_and_its_derivatives(deformation, exp, statistic, sample, total, theta):
    def psi(value):
        return optimize.brentq(lambda s: total(lambda x: exp(value * x - s)) - 1, -20, 40, xtol=1e-14)

    form = deformation.exponential_family([statistic], {"x": sample}, {"a": "R" if theta > 0 else "(-oo, 0)"})
    h = 1e-2
    values = np.array([psi(theta + k * h) for k in range(-2, 3)])
    assert float(form.psi.evalf([theta])) == pytest.approx(values[2], rel=1e-8)
    assert floats(form.legendre().eta, [theta]).item() == pytest.approx(
        values @ [1, -8, 0, 8, -1] / (12 * h), rel=1e-6
    )
    assert floats(form.metric(), [theta]).item() == pytest.approx(
        values @ [-1, 16, -30, 16, -1] / (12 * h**2), rel=1e-5
    )
    assert floats(form.cubic(), [theta]).item() == pytest.approx(
        values @ [-1, 2, 0, -2, 1] / (2 * h**3), rel=1e-2
    )


def test_theorems_hold_with_an_implicit_psi():
    form = ig.Kaniadakis("kappa").exponential_family(*QUADRATIC)
    assert form.is_flat(1) and form.escort(1).is_flat(-1)
    assert ig.deformed.conformal_equivalence(form, form.escort(2), alpha=1)


def test_the_moments_give_the_escort_of_the_density():
    form, at = ig.Tsallis("3/2").exponential_family(["x"], {"x": "0..2"}, {"a": "R"}), [1]
    general = form.family.escort(1, form.deformation).metric()
    assert floats(form.escort(1).metric(), at) == pytest.approx(floats(general, at))


def test_an_outcome_must_not_be_cut_off():
    form = ig.Tsallis("1/2").exponential_family(["x"], {"x": "0..2"}, {"a": "R"})
    with pytest.raises(ig.DomainError, match="exists only where"):
        form.metric().evalf([3])


def test_a_curved_family_has_the_induced_structure():
    deformation, curve = ig.Tsallis("q"), ig.catalog.hardy_weinberg()
    form, (x,) = deformation.recognize(curve), curve.sample
    masses = [curve.density.subs(x, k) for k in (1, 2)]
    ambient = deformation.recognize(ig.catalog.simplex(2)).submanifold(
        masses, {curve.coordinates[0]: "(0, 1)"}
    )
    assert not form.is_full
    assert ig.verify(form.cubic(), ambient.cubic(), on=form)
    with pytest.raises(ig.StructureError, match="curved"):
        form.legendre()


def test_the_dual_potential_is_the_escort_mean_of_the_logarithm():
    family = ig.catalog.q_exponential()
    phi = ig.Tsallis("q").recognize(family).legendre().phi.evalf([2, "3/2"])

    def p(x):
        return 1 / (1 + x) ** 2

    top, mass = (
        mpmath.quad(lambda x, k=k: p(x) ** 1.5 * (2 - 2 / p(x) ** 0.5) ** k, [0, mpmath.inf]) for k in (1, 0)
    )
    assert float(phi) == pytest.approx(float(top / mass))


@pytest.mark.parametrize(
    ("deformation", "arguments", "error", "words"),
    [
        (ig.Tsallis(4), QUADRATIC, ig.NotNormalizedError, "no ψ"),
        (ig.Tsallis(2), (["x"], {"x": "(0, oo)"}, {"a": "(0, oo)"}), ig.NotNormalizedError, "no ψ"),
        (ig.Tsallis("q"), QUADRATIC, ig.InputError, "which side"),
        (ig.Tsallis(2), (["x"], *QUADRATIC[1:]), ig.InputError, "as many"),
        (ig.Tsallis(2), (["x", "a*x"], *QUADRATIC[1:]), ig.InputError, "uses a parameter"),
    ],
)
def test_bad_families_are_refused(deformation, arguments, error, words):
    with pytest.raises(error, match=words):
        deformation.exponential_family(*arguments)
