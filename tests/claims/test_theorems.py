"""General theorems are proved for undefined functions; their false neighbours fall to an instance."""

import pytest
import sympy

import infogeo_sym as ig
from infogeo_sym.proof import vanishing
from infogeo_sym.proof.judge import PROVED
from tests.claims.manifolds import GAMMA, NORMAL

PYTHAGORAS = "D(P, Q) + D(Q, R) - D(P, R)"
ANGLE = "(theta^i(P) - theta^i(Q)) (eta_i(R) - eta_i(Q))"
THEOREMS = [
    (ig.abstract_metric, "d_k g_ij = Gamma(alpha)_ki,j + Gamma(-alpha)_kj,i"),
    (ig.abstract_metric, "R(alpha)_lkij = -R(-alpha)_klij"),
    (ig.abstract_potential, f"{PYTHAGORAS} = {ANGLE}"),
    (ig.abstract_potential, "d^i phi = theta^i"),
    (ig.abstract_potential, "R(alpha)_lkij = (1 - alpha^2)/4 * (C_jlm C^m_ik - C_ilm C^m_jk)"),
    (ig.abstract_divergence, "Gamma(1)_ij,k = -diagonal(d_i d_j d'_k D)"),
    (ig.abstract_density, "g_ij = -E[d_i d_j l]"),
]


@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize(("make", "claim"), THEOREMS)
def test_theorem_is_proved_with_its_scope(make, claim, dimension):
    verdict = ig.assert_proved(claim, on=make(dimension))
    assert "for every smooth" in verdict.scope and f"dimension {dimension}" in verdict.scope


@pytest.mark.parametrize(("make", "claim"), THEOREMS)
def test_every_false_mutant_of_a_theorem_is_refuted(make, claim):
    found = ig.mutation_check(claim, on=make(2))
    assert all(mutant.sound and mutant.verdict.status != "undecided" for mutant in found)
    assert [mutant.verdict.status for mutant in found[:3]] == ["refuted"] * 3


def test_pythagoras_needs_the_right_angle():
    space = ig.abstract_potential(3)
    assert ig.verify(f"{PYTHAGORAS} = 0", on=space, assuming=f"{ANGLE} = 0")
    assert ig.verify(f"{PYTHAGORAS} = 0", on=space).status == "refuted"
    assert not ig.verify("D(P, Q) = D(Q, P)", on=space, assuming=f"{ANGLE} = 0")


def test_the_instance_of_a_refutation_gives_the_values_reported():
    witness = ig.verify("C_ijk = 0", on=ig.abstract_potential(1)).witness
    ((call, formula),) = witness.instance
    assert float(formula.diff(call.args[0], 3).subs(witness.point)) == pytest.approx(float(witness.lhs))


def test_a_users_own_undefined_functions_are_arbitrary():
    t, f = sympy.Symbol("t", positive=True), sympy.Function("f", positive=True)
    warped = ig.from_metric([[1, 0], [0, f(t) ** 2]], [t, sympy.Symbol("u", real=True)])
    assert "every smooth f" in ig.verify(warped.sectional_curvature(), -f(t).diff(t, 2) / f(t)).scope
    assert ig.verify(warped.sectional_curvature(), f(t).diff(t, 2) / f(t)).witness.instance
    assert ig.verify("d_a f(a*b)/b = d_b f(a*b)/a", on=GAMMA, functions=["f"])


def test_true_mutants_are_proved_and_count_as_sound():
    found = {mutant.kind: mutant for mutant in ig.mutation_check("g_ij = E[d_i l d_j l]", on=GAMMA)}
    assert found["indices 1 and 2"].verdict and found["indices 1 and 2"].sound


def test_the_mutation_check_catches_a_prover_that_proves_everything(monkeypatch):
    monkeypatch.setattr(vanishing, "judge", lambda *_: PROVED)
    found = ig.mutation_check("Gamma_ij,k = Gamma_ji,k", on=NORMAL)
    assert [mutant.sound for mutant in found] == [False, False, False, True, False]


@pytest.mark.parametrize("dimension", [0, 2.5, "3", 100])
def test_a_bad_dimension_is_refused(dimension):
    with pytest.raises(ig.InputError, match="dimension"):
        ig.abstract_metric(dimension)
