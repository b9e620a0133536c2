"""The statements of Kanamori and Fujisawa on Hölder scores, with their misprints corrected."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational as R

import infogeo_sym as ig
from infogeo_sym.scores import FDivergence

F, G = [R(1, 2), R(1, 3), R(1, 6)], [R(1, 5), R(1, 2), R(3, 10)]
gamma, kappa, z = sympy.symbols("gamma kappa z", positive=True)
U, V = sympy.symbols("u:3", positive=True), sympy.symbols("v:3", positive=True)
vectors = st.lists(st.integers(1, 40), min_size=3, max_size=3)


def bregman_holder_phi(gamma, kappa):
    w = kappa * (z - 1) + 1
    return -sympy.sign(w) * abs(w) ** ((1 + gamma) / kappa)


def same(lhs, rhs):
    return ig.verify(sympy.sympify(lhs), sympy.sympify(rhs))


def test_e1_the_potential_of_the_kl_score():
    score = ig.Bregman("⟨f*log(f) - f⟩")
    assert same(score(U, V), sum(v - u * sympy.log(v) for u, v in zip(U, V, strict=True)))
    assert str(score(F, G).evalf(digits=25)).startswith("2.23643015045802")


def test_e2_the_potential_of_the_density_power_score():
    score = ig.Bregman(ig.scores.total(z ** (1 + gamma)) / gamma, z)
    assert same(score(U, V), ig.DensityPower(gamma)(U, V))
    assert score.at(gamma=1)(F, G).expr == R(-19, 75)


def test_e3_density_power_tends_to_kl_only_after_a_shift():
    value = ig.DensityPower(gamma)(F, G)
    assert float(value.evalf({gamma: "1/1000"})) == pytest.approx(-998.7642114, abs=1e-7)
    shifted = value + (1 + gamma) / gamma
    assert float(shifted.evalf({gamma: "1e-30"})) == pytest.approx(2.2364301504580213, rel=1e-15)
    assert ig.DensityPower(0)(F, G).expr == ig.KullbackLeibler()(F, G).expr


def test_e4_the_pseudo_spherical_potential_has_the_exponent_one_over_one_plus_gamma():
    right, printed = (ig.Bregman(f"total(f**3)**({k}/3)")(F, G).evalf() for k in (1, 2))
    assert float(right) == pytest.approx(-0.40150760578799659704, rel=1e-14)
    assert float(printed) == pytest.approx(-0.14122120744788148655, rel=1e-14)
    general = ig.Bregman("total(f**(1 + gamma))**(1/(1 + gamma))", where="gamma > 0")
    assert general.is_equivalent(ig.PseudoSpherical(gamma))
    assert same(ig.PseudoSpherical(1)(F, G), -sympy.sqrt(38) / 12)


def test_e5_the_gamma_score_tends_to_the_kl_score_less_one():
    near, at = (
        ig.GammaScore(gamma)(F, G).evalf({gamma: "1e-30"}),
        ig.GammaScore(gamma).at(gamma=0)(F, G).evalf(),
    )
    assert [float(near), float(at)] == pytest.approx([1.2364301504580213] * 2, rel=1e-14)


@pytest.mark.parametrize(
    "score", [ig.KullbackLeibler(), ig.DensityPower(gamma), ig.PseudoSpherical(gamma)], ids=repr
)
def test_e6_a_proper_score_is_the_bregman_score_of_minus_its_entropy(score):
    """On instances; the theorem itself ranges over all scores."""
    rebuilt = ig.Bregman(
        -score.entropy_formula, score.entropy_formula.atoms(sympy.Symbol).difference([gamma]).pop()
    )
    assert same(rebuilt(U, V), score(U, V))


@pytest.fixture(scope="module")
def holder_divergence():
    return ig.Holder(bregman_holder_phi(gamma, kappa), z, gamma, where=kappa >= 1).divergence(U, V)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(vectors, vectors, st.integers(1, 30), st.integers(10, 40))
def test_e7_holder_scores_are_proper(holder_divergence, f, g, tenths, other):
    point = dict(zip((*U, *V, gamma, kappa), (*f, *g, R(tenths, 10), R(other, 10)), strict=True))
    assert holder_divergence.evalf(point) >= 0


def test_e8_strict_propriety_needs_a_strict_bound_away_from_plus_one():
    doubled = [2 * f for f in F]
    assert ig.Holder(-(z**2), z, 1).divergence(F, doubled).expr == 0
    assert ig.Holder(1 - 2 * z, z, 1).divergence(F, doubled).expr == sum(f**2 for f in F)
    with pytest.raises(ig.StructureError, match=r"φ\(1\) must be −1"):
        ig.Holder(R(11, 10) - 2 * z, z, 1)


def test_e9_bregman_holder_scores_lie_in_both_classes():
    score = ig.BregmanHolder(gamma, kappa)
    assert score.is_equivalent(ig.Holder(bregman_holder_phi(gamma, kappa), z, gamma, where=kappa >= 1))
    assert score.is_equivalent(
        ig.Bregman("total(f**(1+gamma))**(kappa/(1+gamma))", where=["gamma > 0", "kappa >= 1"])
    )
    assert ig.SeparableBregman(z ** (1 + gamma), z).is_equivalent(
        ig.Holder(gamma - (1 + gamma) * z, z, gamma)
    )


def test_e10_the_bregman_score_is_kappa_times_the_printed_one():
    f = sympy.Symbol("f")
    score = ig.Bregman(ig.scores.total(f ** (1 + gamma)) ** (kappa / (1 + gamma)), where=kappa >= 1)
    assert same(score(U, V), kappa * ig.BregmanHolder(gamma, kappa)(U, V))


def test_e11_the_two_ends_of_the_bregman_holder_class():
    assert same(ig.BregmanHolder(gamma, 1)(U, V), ig.PseudoSpherical(gamma)(U, V))
    assert same(
        ig.BregmanHolder(gamma, 1 + gamma)(U, V), ig.DensityPower(gamma)(U, V) * (gamma / (1 + gamma))
    )


def test_e12_the_separable_score():
    J = sympy.Function("J")
    expected = sum((v - u) * J(v).diff(v) - J(v) for u, v in zip(U, V, strict=True))
    assert same(ig.SeparableBregman(J(z), z)(U, V), expected)


def test_e13_the_factor_of_relative_invariance(family):
    sigma = sympy.Symbol("sigma", real=True)
    verdict = ig.Holder("phi(z)", "z", gamma).affine_invariance(sigma)
    assert verdict and verdict.factor == abs(sigma) ** -gamma
    score, normal = ig.Holder("1/2 - 3*z/2", "z", "1/2"), family("normal")
    moved = score.divergence((0, "1/3"), ("-1/3", "2/3"), on=normal)
    assert same(moved, sympy.sqrt(3) * score.divergence((0, 1), (1, 2), on=normal))


def test_e14_a_score_that_is_not_holder_is_not_relatively_invariant():
    """On instances; the theorem itself ranges over all scores."""
    for function in ("z**2 + z**3", "exp(z) - 1 - z"):
        assert ig.SeparableBregman(function).affine_invariance().status == "refuted"


def test_e15_only_the_pseudo_spherical_score_ignores_the_scale_of_the_data():
    assert ig.PseudoSpherical(gamma).is_scale_insensitive()
    score = ig.DensityPower(1)
    assert [score(["3/8", "1/8"], q).expr for q in (["3/4", "1/4"], ["5/8", "3/8"])] == [0, R(-1, 32)]
    vectors = score.is_scale_insensitive().witness.vectors
    half = [p / 2 for p in vectors["p"]]
    assert score(half, vectors["q"]).expr < score(half, vectors["p"]).expr


def test_e16_f_divergences_are_invariant_and_holder_divergences_are_not():
    assert FDivergence("(sqrt(t) - 1)**2").is_invariant_under("y + y**3", {"y": "(-oo, oo)"})
    verdict = ig.DensityPower("1/2").is_invariant_under("y + y**3", {"y": "(-oo, oo)"}, relative=True)
    assert verdict.status == "refuted"


@pytest.mark.parametrize(
    "f", [-sympy.log(z), z * sympy.log(z), (z - 1) ** 2, z * sympy.log(z) - (1 + z) * sympy.log((1 + z) / 2)]
)
def test_e17_the_geometry_of_an_f_divergence(family, f):
    model = family("gamma")
    second, third = (f.diff(z, n).subs(z, 1) for n in (2, 3))
    induced = FDivergence(f, z).geometry(model)
    assert ig.verify(induced.metric().expr, model.metric() * second, on=model)
    assert ig.verify(induced.christoffel(1).expr, model.christoffel(3 + 2 * third / second), on=model)


def test_e18_the_curvature_of_phi_at_one():
    phis = [-(z ** (1 + gamma)), gamma - (1 + gamma) * z, bregman_holder_phi(gamma, kappa)]
    expected = [-gamma * (1 + gamma), 0, -gamma * (1 + gamma) + (kappa - 1) * (1 + gamma)]
    for phi, c in zip(phis, expected, strict=True):
        assert same(ig.Holder(phi, z, gamma, where=[kappa >= 1] * phi.has(kappa)).derivative(2), c)


@pytest.mark.parametrize("name", ["normal", "exponential"])
def test_e19_the_influence_function_of_any_holder_score(family, name):
    model, score = family(name), ig.Holder(sympy.Function("phi"), z, gamma)
    p, s, c = model.density**gamma, sympy.Matrix(model.scores), score.derivative(2)
    b = model.expectation(p).expr
    v = sympy.Matrix(model.expectation(list(p * s)).tolist())
    J = sympy.Matrix(model.expectation((p * s * s.T).tolist()).tolist())
    H = gamma * (1 + gamma) * J + c * v * v.T / b
    right = gamma * (1 + gamma) * (p * s - v) + c * (p / b - 1) * v
    assert ig.verify(list(H * sympy.Matrix(score.influence(model).tolist())), list(right), on=model)


def test_e20_the_criterion_for_redescending_is_derived_for_an_abstract_phi(family):
    score, c = ig.Holder(sympy.Function("phi")(z), z, gamma), sympy.Symbol("c")
    limit = score.influence_at_infinity(family("normal"), at=(0, 1)).subs(score.derivative(2), c)
    assert limit[0] == 0
    assert same(
        limit[1], (1 + gamma) * (c + gamma * (1 + gamma)) / (c * gamma + (1 + gamma) * (gamma**2 + 2))
    )
    for name in ("normal", "exponential", "gamma"):
        last = score.influence_at_infinity(family(name))[-1].subs(score.derivative(2), c)
        assert sympy.factor(last.subs(c, -gamma * (1 + gamma))) == 0 != last.subs(c, 0)
    verdict = score.is_redescending(family("normal"))
    assert verdict.status == "undecided" and "gamma**2 + gamma + φ″(1) = 0" in verdict.reason
    assert score.is_redescending(family("location"))


def test_e21_both_scores_redescend_in_the_mean_and_differ_in_the_scale(family):
    normal, power, spherical = family("normal"), ig.DensityPower(gamma), ig.PseudoSpherical(gamma)
    (x,), standard = normal.sample, dict(zip(normal.coordinates, (0, 1), strict=True))
    e, k = sympy.exp(-gamma * x**2 / 2), (1 + gamma) ** R(3, 2)
    scales = [
        (1 + gamma) * (k * (x**2 - 1) * e + gamma) / (gamma**2 + 2),
        k * ((1 + gamma) * x**2 - 1) * e / 2,
    ]
    for score, scale in zip((power, spherical), scales, strict=True):
        assert ig.verify(score.influence(normal).subs(standard).tolist(), [k * x * e, scale])
    assert list(power.influence_at_infinity(normal, at=(0, 1, 1))) == [0, R(2, 3)]
    assert spherical.is_redescending(normal)
    assert power.is_redescending(normal).status == "refuted"
