"""Scores of members, measures and vectors, their geometry, and the verdicts on them."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import infogeo_sym as ig
from infogeo_sym.scores import FDivergence, measure, member

C = 0.5
DEFINITIONS = [
    (ig.KullbackLeibler(), lambda total: total(lambda f, g: g - f * np.log(g))),
    (ig.DensityPower(C), lambda total: total(lambda f, g: g ** (1 + C) - (1 + C) / C * f * g**C)),
    (
        ig.GammaScore(C),
        lambda total: (
            np.log(total(lambda f, g: g ** (1 + C))) / (1 + C) - np.log(total(lambda f, g: f * g**C)) / C
        ),
    ),
    (ig.SeparableBregman("exp(z) - 1"), lambda total: total(lambda f, g: (g - f) * np.exp(g) - np.expm1(g))),
]


@pytest.mark.parametrize(("score", "definition"), DEFINITIONS, ids=["kl", "power", "gamma", "exp"])
def test_scores_of_unnormalised_members_match_quadrature(family, score, definition):
    model = family("gamma")
    f, g = 2 * member(model, (3, 2)) + "1/2" * member(model, (5, 1)), member(model, (2, "3/2"))
    data, forecast = (sympy.lambdify(model.sample, m.density) for m in (f, g))

    def expected(second):
        return definition(lambda t: integrate.quad(lambda x: t(data(x), second(x)), 0, 60)[0])

    assert float(score(f, g).evalf()) == pytest.approx(expected(forecast))
    assert float(score.entropy(f).evalf()) == pytest.approx(expected(data))
    assert float(score.divergence(f, g).evalf()) == pytest.approx(expected(forecast) - expected(data))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 9)), min_size=1, max_size=5))
def test_the_kl_divergence_of_vectors_with_zeros(pairs):
    from scipy.special import kl_div

    f, g = zip(*pairs, strict=True)
    assert float(ig.KullbackLeibler().divergence(f, g).evalf()) == pytest.approx(kl_div(f, g).sum())


def test_a_divergence_between_members_is_closed_and_keeps_its_conditions(family):
    value = ig.DensityPower("c").divergence(family("gamma"), ("k", 1), on=family("gamma"))
    assert value.is_closed_form
    f, g = stats.gamma(2, scale=1 / 3).pdf, stats.gamma(4).pdf
    expected = integrate.quad(lambda x: (f(x) - g(x)) ** 2, 0, np.inf)[0]
    assert float(value.evalf({"a": 2, "b": 3, "k": 4, "c": 1})) == pytest.approx(expected)
    with pytest.raises(ig.DomainError):
        value.evalf({"a": 2, "b": 3, "k": "1/3", "c": 1})


def test_formulas_on_a_sample_space():
    score, space = ig.DensityPower(1), {"x": "(0, oo)"}
    assert score.divergence("2*exp(-x)", "exp(-x)", on=space).expr == sympy.Rational(1, 2)
    scaled = measure("w*exp(-x)", space, {"w": "(0, oo)"})
    assert ig.PseudoSpherical("c").divergence(measure("exp(-x)", space), scaled).expr == 0


@pytest.mark.parametrize(
    "score", [ig.DensityPower("c"), ig.GammaScore(1), ig.Holder("(z - 1)**2 - z**2", "z", 1)], ids=repr
)
def test_the_geometry_is_that_of_the_closed_divergence(family, score):
    model = family("normal")
    constants = dict.fromkeys(score.domain.symbols, "(0, oo)")
    closed = score.divergence(model, ("m2", "s2"), on=model).expr
    direct = ig.from_divergence(closed, list(model.coordinates), second=["m2", "s2"], constants=constants)
    induced = score.geometry(model)
    assert ig.verify(induced.metric(), direct.metric().expr)
    assert ig.verify(induced.cubic(), direct.cubic().expr)


@pytest.mark.parametrize(
    ("phi", "gamma"),
    [
        ("-z", 1),
        ("1 - 2*z - 2*(z - 1)**2", 1),
        ("(z - 1)**2*((z - 53/10)**2 - 1e-12) - z**2", 1),
        ("(z - 1)**2*(1 - z/1e9) - z**(3/2)", "1/2"),
        ("(z - 1)**2*((log(z) - 3)**2 - 1e-8) - z**2", 1),
        ("1 - 2*z", "c"),
    ],
)
def test_a_phi_below_the_bound_is_refused_with_a_true_witness(phi, gamma):
    with pytest.raises(ig.StructureError) as caught:
        ig.Holder(phi, "z", gamma)
    point = {str(s): v for s, v in caught.value.witness.items()}
    gap = sympy.sympify(f"{phi} + z**(1 + {gamma})", rational=True)
    assert gap.subs(point).evalf(50) < 0


def test_a_witness_against_equivalence_is_ranked_in_opposite_ways():
    first, second = ig.DensityPower(1), ig.DensityPower("1.001")
    v = first.is_equivalent(second).witness.vectors
    changes = [(s(v["f2"], v["g2"]) - s(v["f"], v["g"]).expr).evalf() for s in (first, second)]
    assert changes[0] * changes[1] < 0


@pytest.mark.parametrize("psi", ["-1/(b - 2*a)", "(b - 2*a)**2", "2*a - b", "b - 2*a - sign(b - 2*a)"])
def test_a_function_of_a_score_that_is_not_increasing_is_not_equivalent(psi):
    assert ig.DensityPower(1).is_equivalent(ig.Composite(psi, "z", "z**2")).status == "refuted"


def test_changes_of_variable():
    line = {"y": "(-oo, oo)"}
    assert ig.GammaScore("c").is_invariant_under("3*y + 1", line)
    assert ig.DensityPower("c").is_invariant_under("1 - y", line)
    assert ig.DensityPower(1).is_invariant_under("3*y", line).status == "refuted"
    assert ig.DensityPower(1).is_invariant_under("3*y", line, relative=True).factor == sympy.Rational(1, 3)
    assert ig.KullbackLeibler().is_invariant_under(
        ["r*cos(t)", "r*sin(t)"], {"r": "(0, oo)", "t": "(0, 2*pi)"}
    )
    assert ig.DensityPower(1).is_invariant_under(["y", "w + y**2"], {**line, "w": "(-oo, oo)"})
    with pytest.raises(ig.StructureError, match="folds"):
        ig.KullbackLeibler().is_invariant_under("y**2", line)


def test_a_score_survives_pickling(family):
    score = ig.Holder("(z - 1)**2 - z**2", "z", 1)
    expected = score.influence(family("normal")).expr
    assert pickle.loads(pickle.dumps(score)).influence(family("normal")).expr == expected


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: ig.DensityPower(-1), ig.DomainError, "at least 0"),
        (lambda: ig.DensityPower(float("nan")), ig.InputError, "NaN"),
        (lambda: ig.DensityPower(10**9), ig.LimitError, "limit"),
        (lambda: ig.BregmanHolder(1, 0.5), ig.DomainError, "at least 1"),
        (lambda: ig.Bregman("total(sqrt(f))"), ig.StructureError, "not convex"),
        (lambda: ig.Bregman("f**2"), ig.InputError, "totals"),
        (lambda: ig.SeparableBregman("z**3 - z**2"), ig.StructureError, "convex"),
        (lambda: ig.Score("total(f**2*g)"), ig.InputError, "linear"),
        (lambda: FDivergence("t**2"), ig.StructureError, "must be 0"),
        (lambda: ig.DensityPower(1)([1, 2], [1]), ig.InputError, "length"),
        (lambda: ig.DensityPower(1)([], []), ig.InputError, "length"),
        (lambda: ig.DensityPower(1)([1, -2], [1, 1]), ig.NegativeDensityError, "-2"),
        (lambda: ig.KullbackLeibler()([1, 1], [1, 0]), ig.DivergenceError, "infinite"),
        (lambda: ig.GammaScore(1)([1, 0], [0, 1]), ig.DivergenceError, "no finite value"),
        (lambda: measure("x", {"x": "(-1, 1)"}), ig.NegativeDensityError, "negative"),
    ],
)
def test_bad_input_is_refused(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_members_must_lie_in_the_family_and_share_a_space(family):
    score = ig.DensityPower(1)
    with pytest.raises(ig.DomainError, match="outside its range"):
        score((0, 1), (0, -1), on=family("normal"))
    with pytest.raises(ig.InputError, match="discrete in both"):
        score(family("normal"), family("poisson"))
    with pytest.raises(ig.DivergenceError):
        score.entropy(("1/3", 1), on=family("gamma"))


def test_a_measure_is_zero_beyond_its_own_space(family):
    p, q = ig.scores.member(family("exponential"), [1]), ig.scores.member(family("normal"), [0, 1])
    square = mpmath.quad(lambda x: (mpmath.exp(-x) * (x > 0) - mpmath.npdf(x)) ** 2, [-40, 0, 40])
    for pair in ((p, q), (q, p)):
        assert ig.DensityPower(1).divergence(*pair).evalf({}) == pytest.approx(square)
    assert ig.KullbackLeibler().divergence(p, q).evalf({}) == pytest.approx(mpmath.log(2 * mpmath.pi) / 2)
    with pytest.raises(ig.DivergenceError):
        ig.KullbackLeibler().divergence(q, p)


def test_a_moving_edge():
    ramp = ig.from_density("2*(b - x)/b**2", {"x": "(0, b)"}, {"b": "(0, oo)"})
    square = mpmath.quad(lambda x: (max(2 - 2 * x, 0) - (1 - x / 2)) ** 2, [0, 1, 2])
    assert ig.DensityPower("c").divergence([1], [2], on=ramp).evalf({"c": 1}) == pytest.approx(square)
    with pytest.raises(ig.DivergenceError):  # ∫(p − q)² has a term in |b − b′|³
        ig.DensityPower(1).geometry(ramp).cubic()


def test_an_open_integral_that_diverges_is_named():
    with pytest.raises(ig.DivergenceError, match="infinite on this family"):
        ig.DensityPower("c").influence(ig.catalog.log_cauchy())


def test_long_vectors_of_floats():
    f, g = np.random.default_rng(0).random((2, 200))
    f[3] = 0
    expected = np.log((g**1.3).sum()) / 1.3 - np.log(f @ g**0.3) / 0.3
    assert float(ig.GammaScore(0.3)(f, g).evalf()) == pytest.approx(expected)
    assert ig.PseudoSpherical(0.3).divergence(range(50), range(0, 150, 3)).expr == 0


def test_an_abstract_phi_is_minus_one_at_one():
    score = ig.Holder("phi(z)", "z", 1)
    assert (score([1, 2], [1, 2]).expr, score.divergence([1, 2], [1, 2]).expr) == (-5, 0)
