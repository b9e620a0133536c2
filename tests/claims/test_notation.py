"""Index notation means what the same sums mean when they are written out with SymPy's matrices."""

import itertools

import pytest
import sympy

import infogeo_sym as ig
from tests.claims.manifolds import GAMMA, NORMAL, SIMPLEX

a, b = GAMMA.coordinates
G, C, V = GAMMA.metric().expr, GAMMA.cubic().expr, sympy.Matrix([a * b, 1 / b])
INVERSE = G.adjugate() / G.det()
LENGTH = (V.T * G * V)[0]
PAIRS = list(itertools.product(range(2), repeat=2))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("g_ij v^i v^j", LENGTH),
        ("v_i v^i", LENGTH),
        ("(v_i v^i)^2", LENGTH**2),
        ("1/(v_i v^i + 1)", 1 / (LENGTH + 1)),
        ("exp(v_i v^i)", sympy.exp(LENGTH)),
        ("|v_i v^i|", sympy.Abs(LENGTH)),
        ("g^ij", INVERSE),
        ("g_{ij} v^{j}", G * V),
        ("g_ii", [G[0, 0], G[1, 1]]),
        ("sum_i g_ii", G.trace()),
        ("Σ_i v^i log(v^i)", sum(v * sympy.log(v) for v in V)),
        ("d_i v^j", V.jacobian([a, b]).T),
        ("d_i v^i", V.jacobian([a, b]).trace()),
        ("C_i^j_j", [sum(C[i, j, k] * INVERSE[j, k] for j, k in PAIRS) for i in range(2)]),
        ("C[a, b, 1]", C[0, 1, 1]),
        ("g_ab", G[0, 1]),
        ("det_g", G.det()),
        ("Gamma(a + 1)/Gamma(a)", a),
    ],
)
def test_text_equals_the_sum_written_out(text, expected):
    assert ig.verify(text, expected, on=GAMMA, define={"v^i": V})


@pytest.mark.parametrize(
    "claim",
    [
        "∂_k g_ij = Γ^(α)_ki,j + Γ^{(-α)}_{kj,i}",
        "Gamma(alpha)^k_ij = g^kl Gamma(alpha)_ij,l",
        "∇(α)_k g_ij = α C_kij",
        "R^l_kij = d_i Gamma^l_jk - d_j Gamma^l_ik + Gamma^l_im Gamma^m_jk - Gamma^l_jm Gamma^m_ik",
        "R(alpha)_lkij = g_lm R(alpha)^m_kij",
        "R = g^jk R^i_kij = R^i_i = 2K",
        "g_ij = E[∂_i l ∂_j l] = -E[∂_i∂_j l]",
        "g_ij(P) g^jk(P) = delta_i^k",
    ],
)
def test_definitions_hold_in_their_printed_form(claim):
    assert ig.verify(claim, on=GAMMA)


def test_a_letter_that_names_a_coordinate_runs_when_others_do():
    family = ig.from_metric([["1", 0], [0, "s^2"]], {"k": "R", "s": "(0, oo)"})
    assert ig.verify("d_k g_ij = 0", on=family).status == "refuted"
    assert "coordinate" in ig.verify("d_k g_ss = 0", on=family).note


def test_a_repeated_index_that_is_free_elsewhere_is_not_summed():
    assert ig.verify("g_ij = delta_ij/eta_i + 1/eta0", on=SIMPLEX, define={"eta0": "1 - sum_i eta_i"})


def test_a_step_keeps_its_value_on_the_jump_inside_definitions_and_expectations():
    assert ig.verify("s^2 = 1", on=NORMAL, define={"s": "sign(mu)"}).status == "refuted"
    poisson = ig.from_density("exp(-m)*m^x/x!", {"x": "0..oo"}, {"m": "(0, oo)"})
    assert ig.verify("E[sign(x)] = 1", on=poisson).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("g_ij g_ij = 2", "sum_i"),
        ("g^ij g_ij g_ik = 2", "rename"),
        ("g_11 = 2", r"g\[0, 1\]"),
        ("g_ijk = 0", "takes 2 indices"),
        ("R_ijk^l = 0", r"R\^l_kij"),
        ("R = sigam", "did you mean sigma"),
        ("R < 0", "inequality"),
        ("sum_k g_ij = 0", "no free index k"),
        ("nabla_k g_{mu mu} = 0", "whole tensor"),
        ("Integral(R*t, (t, 0, 1)) = 0", "cannot stand inside"),
        ("g[2, 0] = 0", "out of range"),
    ],
)
def test_ambiguous_or_faulty_notation_is_refused(claim, message):
    with pytest.raises(ig.InputError, match=message):
        ig.verify(claim, on=NORMAL)


def test_sides_of_different_shapes_are_refused():
    with pytest.raises(ig.InputError, match="shapes"):
        ig.verify(NORMAL.metric(), NORMAL.cubic())


def test_an_enormous_sum_is_refused_at_once():
    with pytest.raises(ig.LimitError):
        ig.verify("R_ijkl R_mnop R_qrst = 0", on=SIMPLEX)
