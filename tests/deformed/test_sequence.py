"""The members of the escort sequence: where they exist, their signature, and how they relate."""

import pickle

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

import infogeo_sym as ig
from infogeo_sym.deformed import (
    conformal_equivalence,
    conformal_projective_equivalence,
    projective_equivalence,
)
from tests.deformed.oracle import floats

q = sympy.Symbol("q", positive=True)
m = sympy.Symbol("m", integer=True, positive=True)
TSALLIS, ABSTRACT = ig.Tsallis(q), ig.Deformation.abstract()
SIMPLEX, NORMAL = ig.catalog.simplex(2), ig.catalog.normal()
MIXED = (
    SIMPLEX.escort(3, ig.Deformation("t^(1/4) + t^2")).definiteness(),
    SIMPLEX.escort(4, TSALLIS).definiteness(),
)


@pytest.mark.parametrize("family", [SIMPLEX, NORMAL, ig.catalog.q_normal()], ids=str)
def test_a_symbolic_order_gives_each_member(family):
    general, fourth = family.escort(m, TSALLIS), family.escort(4, TSALLIS)
    assert general.constants[-1] == m
    at = ["1/3", "1/2", "5/4"]
    assert float(general.scalar_curvature(1).evalf([*at, 4])) == pytest.approx(
        float(fourth.scalar_curvature(1).evalf(at))
    )
    assert ig.verify(general.cubic().subs(m, 4), fourth.cubic(), on=fourth)


@pytest.mark.parametrize("order", range(4))
def test_every_escort_of_the_logarithm_is_fishers(order):
    gamma = ig.catalog.gamma()
    assert ig.verify(gamma.escort(order, ig.Kaniadakis(0)).cubic(), gamma.cubic())
    assert floats(gamma.escort(order, TSALLIS).metric(), [2, 3, 1]) == pytest.approx(
        floats(gamma.metric(), [2, 3])
    )


def test_escorts_commute_with_a_change_of_coordinates():
    change = {"mu": "a*b", "sigma": "b^2"}, {"a": "R", "b": "(0, oo)"}
    one, other = (
        NORMAL.reparametrize(*change).escort(3, TSALLIS),
        NORMAL.escort(3, TSALLIS).reparametrize(*change),
    )
    assert ig.verify(one.cubic(), other.cubic())


def test_conditions_of_existence():
    assert NORMAL.escort(1, TSALLIS).conditions == (q < 2)
    assert NORMAL.escort(5, TSALLIS).conditions == (q > Rational(2, 3))
    with pytest.raises(ig.DivergenceError, match="escort metric of order 1 does not exist"):
        NORMAL.escort(1, ig.Tsallis(2)).metric()
    assert ig.catalog.poisson().escort(1, TSALLIS).conditions == (q < 2)
    with pytest.raises(ig.DivergenceError, match="does not exist"):
        ig.catalog.poisson().escort(1, ig.Tsallis(3)).metric()


def test_a_degenerate_member_has_no_curvature():
    assert SIMPLEX.escort(3, ig.Tsallis("1/2")).metric().expr.is_zero_matrix
    with pytest.raises(ig.SingularMetricError, match="is zero"):
        SIMPLEX.escort(3, ig.Tsallis("1/2")).christoffel()
    with pytest.raises(ig.DomainError, match="exists only where"):
        SIMPLEX.escort(3, TSALLIS).christoffel().evalf(["1/3", "1/4", "1/2"])
    with pytest.raises(ig.StructureError, match="mass 0"):
        ig.Tsallis("1/2").escort(SIMPLEX, 3).density()


def test_the_signature_in_the_q_case():
    third = NORMAL.escort(3, TSALLIS).definiteness()
    assert (third.positive, third.negative, third.indefinite) == (
        q > Rational(1, 2),
        q < Rational(1, 2),
        False,
    )
    assert third.at({"q": "1/2"}) == "degenerate"
    cubed = NORMAL.submanifold({"mu": "u^3", "sigma": 1}, {"u": "R"}).escort(2, TSALLIS).definiteness()
    assert [cubed.at([u, 2]) for u in (0, 1)] == ["degenerate", "positive definite"]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.tuples(*[st.sampled_from([1, 3, 10, 100, 1000])] * 3), st.sampled_from(["1/4", "3/5", "7/10", "2"]))
def test_the_signature_is_that_of_the_eigenvalues(weights, value):
    p = np.array(weights) / sum(weights)
    chi, slope, bend, k = p**0.25 + p**2, p**-0.75 / 4 + 2 * p, 2 - 3 / 16 * p**-1.75, float(Rational(value))
    point = [Rational(w, sum(weights)) for w in weights[1:]]
    diagonals = slope**2 / chi + bend, k * (2 * k - 1) * (3 * k - 2) * p ** (2 * k - 3)
    for found, w, at in zip(MIXED, diagonals, (point, [*point, value]), strict=True):
        signs = set(np.sign(np.linalg.eigvalsh(np.diag(w[1:]) + w[0])))
        assert found.at(at) == (
            "indefinite" if len(signs) == 2 else "positive definite" if 1 in signs else "negative definite"
        )


def test_the_table():
    table = ig.Tsallis("1/2").sequence(ig.catalog.q_normal_compact(), 2).latex(["metric", "scalar_curvature"])
    assert table.startswith(r"\begin{array}{c|rl}") and table.count(r"\hline") == 2
    table = ig.Tsallis(2).sequence(NORMAL, 3).latex()
    assert r"\text{the metric does not exist}" in table
    assert r"2 & \displaystyle g^{(2)}_{\mu\mu} & \displaystyle {}= \frac{2}{\sigma^{2}}" in table
    assert "the metric is degenerate" in ig.Tsallis("1/2").sequence(SIMPLEX, 3).latex(["ricci"])


def test_members_on_the_simplex_are_not_conformal():
    relations = TSALLIS.sequence(SIMPLEX, 3).relations()
    assert {pair: verdict.status for pair, verdict in relations.items()} == dict.fromkeys(
        [(1, 2), (1, 3), (2, 3)], "refuted"
    )
    assert conformal_equivalence(SIMPLEX, SIMPLEX.escort(2, TSALLIS)).factor.expr == q


def test_the_second_member_is_projectively_flat_for_every_chi():
    flat, second = ABSTRACT.recognize(SIMPLEX), SIMPLEX.escort(2, ABSTRACT)
    assert projective_equivalence(flat, second, alpha=-1)
    assert projective_equivalence(flat, second, alpha=1).status == "refuted"
    assert conformal_projective_equivalence(flat, second)
    assert conformal_equivalence(flat, second, alpha=-1).status == "refuted"


def test_known_equivalences():
    plane = {"x": "(-1/2, 1/2)", "y": "(-1/2, 1/2)"}
    flat = ig.from_metric([[1, 0], [0, 1]], plane)
    poincare = ig.from_metric([["4/(1 - x^2 - y^2)^2", 0], [0, "4/(1 - x^2 - y^2)^2"]], plane)
    rows = [["1 - y^2", "x*y"], ["x*y", "1 - x^2"]]
    klein = ig.from_metric([[f"({entry})/(1 - x^2 - y^2)^2" for entry in row] for row in rows], plane)
    assert conformal_equivalence(flat, poincare, alpha=0) and projective_equivalence(flat, klein)
    assert (
        conformal_equivalence(flat, klein).status
        == projective_equivalence(flat, poincare).status
        == "refuted"
    )
    curl = ig.from_metric([[1, 0], [0, 1]], plane, cubic=[[["3*y", 0], [0, "y"]], [[0, "y"], ["y", 0]]])
    assert "dω" in conformal_projective_equivalence(flat, curl).witness.component


def test_an_escort_survives_pickling():
    third = NORMAL.escort(3, TSALLIS)
    assert pickle.loads(pickle.dumps(third)).cubic().expr == third.cubic().expr


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: NORMAL.escort(-1, TSALLIS), ig.InputError, "whole number"),
        (lambda: NORMAL.escort(1.5, TSALLIS), ig.InputError, "whole number"),
        (lambda: NORMAL.escort(10**9, TSALLIS), ig.LimitError, "limit"),
        (lambda: NORMAL.escort(m, ABSTRACT), ig.UnsupportedError, "symbol only"),
        (lambda: NORMAL.escort("q", TSALLIS), ig.InputError, "another"),
        (lambda: NORMAL.escort(1, ig.Tsallis("sigma")), ig.InputError, "coordinate"),
        (lambda: TSALLIS.escort(ig.from_potential("t^2", {"t": "R"})), ig.InputError, "densities"),
        (lambda: TSALLIS.sequence(NORMAL, 0), ig.InputError, "in order"),
        (lambda: conformal_equivalence(NORMAL, SIMPLEX), ig.InputError, "coordinates differ"),
    ],
)
def test_bad_input_is_refused(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize(
    ("family", "deformation"), [(ig.catalog.q_normal(), TSALLIS), (SIMPLEX, ABSTRACT)], ids=str
)
def test_the_first_member_has_the_ordinary_means_as_dual_coordinates(family, deformation):
    first = family.escort(1, deformation)
    dual = first.legendre()
    theta, eta = (sympy.Matrix(part.tolist()).jacobian(first.coordinates) for part in (dual.theta, dual.eta))
    slope = sympy.Matrix([dual.psi.expr]).jacobian(first.coordinates)
    assert ig.verify(theta.T * eta, first.metric(), on=first)
    assert ig.verify(list(slope), list(sympy.Matrix([dual.eta.tolist()]) * theta), on=first)


def test_a_zero_factor_does_not_hide_the_term_of_a_moving_edge():
    with pytest.raises(ig.DivergenceError):  # with C = 0 this dually flat manifold would be curved
        ig.catalog.q_normal(q=0).escort(1, ig.Tsallis(0)).cubic()
    with pytest.raises(ig.DivergenceError):
        ig.Tsallis(0).fisher_structure(ig.catalog.q_normal(q=0)).metric()
