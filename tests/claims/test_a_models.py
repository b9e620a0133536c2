"""Claims A1 to A22, on models and statistical manifolds. A20, Chentsov's uniqueness, is not computable."""

import pytest
import sympy

import infogeo_sym as ig
from infogeo_sym import assert_proved, assert_refuted
from tests.claims.manifolds import NORMAL, SIMPLEX, UNIT, finite

DENSITY, METRIC = ig.abstract_density(2), ig.abstract_metric(3)
SPHERE = ig.from_metric([[1, 0], [0, "sin(theta)^2"]], {"theta": "(0, pi)", "phi": "(0, 2*pi)"})
COMPASS = SPHERE.affine_connection({("phi", "theta", "phi"): "cot(theta)"})
REST = {"eta0": "1 - sum_i eta_i"}


def unit_normal(mean, parameters):
    return ig.from_density(f"exp(-(x - ({mean}))^2/2)/sqrt(2*pi)", {"x": "R"}, parameters)


def test_a1_the_forms_of_the_fisher_metric_agree():
    claim = "g_ij = E[d_i l d_j l] = E[d_i p d_j l/p] = E[d_i p d_j p/p^2] = -E[d_i d_j l]"
    assert_proved(claim, on=DENSITY)


def test_a2_the_metric_is_a_mean_square_and_singular_for_dependent_scores():
    vector = {"constants": {"a": "R", "b": "R"}, "define": {"v^i": ["a", "b"]}}
    assert_proved("g_ij v^i v^j = E[(v^i d_i l)^2]", on=DENSITY, **vector)
    assert_refuted("det_g = 0", on=DENSITY)
    with pytest.raises(ig.SingularMetricError) as caught:
        unit_normal("a + b", {"a": "R", "b": "R"}).inverse_metric()
    assert sum(caught.value.direction) == 0


@pytest.mark.parametrize(("mean", "metric"), [("u", "1"), ("u^2", "4u^2"), ("u^3", "9u^4")])
def test_a3_identifiability_and_definiteness_are_independent(mean, metric):
    assert_proved(unit_normal(mean, {"u": "R"}).metric(), metric)


def test_a4_the_expectation_formula_gives_levi_civita_and_the_alpha_connection():
    mean = "E[(d_i d_j l + (1 - alpha)/2 * d_i l d_j l) d_k l]"
    assert_proved(
        f"{mean} = (d_i g_jk + d_j g_ik - d_k g_ij)/2 - alpha C_ijk/2 = Gamma(alpha)_ij,k", on=DENSITY
    )


def test_a5_opposite_alphas_are_dual():
    assert_proved("d_i g_jk = Gamma(alpha)_ij,k + Gamma(-alpha)_ik,j", on=METRIC)
    assert_refuted("d_i g_jk = Gamma(alpha)_ij,k + Gamma(alpha)_ik,j", on=METRIC)


def test_a6_two_connections_differ_by_the_cubic_form():
    assert_proved("(alpha - beta) C_ijk/2 = Gamma(beta)_ij,k - Gamma(alpha)_ij,k", on=METRIC)


def test_a7_normal_metric():
    assert_proved(NORMAL.metric(), [["1/sigma^2", 0], [0, "2/sigma^2"]])


@pytest.mark.parametrize(
    "claim",
    [
        "K(α) = (α² − 1)/2",
        "R(1)^l_kij = R(-1)^l_kij = 0",
        "Γ(α)_μμ,σ = (1 − α)/σ³",
        "Γ(α)_μσ,μ = −(1 + α)/σ³",
        "Γ(α)_σσ,σ = −2(1 + 2α)/σ³",
    ],
)
def test_a8_normal_connections_and_curvature(claim):
    assert_proved(claim, on=NORMAL)


def test_a9_simplex_metric_and_mixture_coordinates():
    assert_proved("g_ij = delta_ij/eta_i + 1/eta0", on=SIMPLEX, define=REST)
    assert_proved("Gamma(-1)_ij,k = 0", on=SIMPLEX)


def test_a10_simplex_has_constant_curvature():
    assert_proved("R(alpha)^l_kij = (1 - alpha^2)/4 * (g_jk delta^l_i - g_ik delta^l_j)", on=SIMPLEX)


def test_a11_bernoulli_potential():
    natural = ig.from_potential("log(1 + exp(t))", {"t": "R"})
    assert_proved("eta[0] = exp(t)/(1 + exp(t))", on=natural)
    mean = natural.reparametrize(["log(m/(1 - m))"], {"m": "(0, 1)"})
    assert_proved(mean.metric(), finite(["1 - m", "m"], {"m": "(0, 1)"}).metric())
    assert_proved(mean.metric(), "1/(m*(1 - m))")


def test_a12_the_metric_is_a_tensor_and_the_connection_is_not():
    old = ["u*v", "exp(u) + v^2"]
    new = NORMAL.reparametrize(old, {"u": "R", "v": "R"})
    values = dict(zip(NORMAL.coordinates, new.tensor(old, "u"), strict=True))
    define = {"y^a": old, "G_ab": NORMAL.metric().subs(values), "L_abc": NORMAL.connection(1).subs(values)}
    assert_proved("g_ij = d_i y^a d_j y^b G_ab", on=new, define=define)
    law = "Gamma(1)_ij,k = d_i y^a d_j y^b d_k y^c L_abc"
    assert_refuted(law, on=new, define=define)
    assert_proved(f"{law} + d_i d_j y^a d_k y^b G_ab", on=new, define=define)


def test_a13_frequencies_attain_the_bound_and_a_biased_estimator_beats_it():
    counts = {"F^i": [f"KroneckerDelta(x, {k})" for k in (1, 2, 3)]}
    assert_proved("E[F^i] = eta^i", on=SIMPLEX, define=counts)
    assert_proved("E[F^i F^j] - E[F^i] E[F^j] = g^ij", on=SIMPLEX, define=counts)
    assert_proved("E[(x/2 - E[x/2])^2] = g^μμ/4", on=NORMAL)


def test_a14_a_second_connection_preserves_the_metric():
    assert_proved(COMPASS.covariant_derivative(SPHERE.metric()), 0)
    assert_refuted(COMPASS.christoffel(), SPHERE.christoffel())


def test_a15_the_sphere_has_curvature_or_torsion():
    assert_proved("K = 1", on=SPHERE)
    assert_proved(SPHERE.nabla(0).torsion(), 0)
    assert_proved(COMPASS.riemann(), 0)
    assert_refuted(COMPASS.torsion(), 0)


def test_a16_any_metric_and_cubic_form_give_a_statistical_manifold():
    assert_proved("nabla(alpha)_i g_jk = alpha C_ijk = nabla(alpha)_j g_ik", on=METRIC)


def test_a17_dual_curvatures_are_opposite_transposes():
    assert_proved("g_ml R(alpha)^l_kij + g_kl R(-alpha)^l_mij = 0", on=METRIC)
    assert_refuted("R(alpha)^l_kij = 0", on=METRIC)


def test_a18_component_formula_of_curvature():
    slopes, products = "d_i G^l_jk - d_j G^l_ik", "G^l_im G^m_jk - G^l_jm G^m_ik"
    define = {"G^k_ij": "Gamma(alpha)^k_ij"}
    assert_proved(f"R(alpha)^l_kij = {slopes} + {products}", on=METRIC, define=define)


def test_a19_a_markov_embedding_preserves_both_tensors():
    rest = "(1 - eta1 - eta2 - eta3)"
    parts = [rest, "q*eta1", "(1 - q)*eta1", "eta2", "eta3/6", "eta3/3", "eta3/2"]
    split = finite(parts, UNIT, constants={"q": "(0, 1)"})
    assert_proved(split.metric(), SIMPLEX.metric())
    assert_proved(split.cubic(), SIMPLEX.cubic())


def test_a21_merging_outcomes_takes_a_square_from_the_metric():
    plane = {"s": "(0, 1)", "t": "(0, 1 - s)"}
    fine, coarse = finite(["1 - s - t", "s", "t"], plane), finite(["1 - s - t", "s + t"], plane)
    s, t = fine.coordinates
    v = sympy.Matrix([t, -s])
    assert_proved(fine.metric() - coarse.metric(), v * v.T / (s * t * (s + t)))


def test_a22_divergences_induce_their_connections():
    plane = {"s": "(0, 1)", "t": "(0, 1 - s)"}
    family = finite(["1 - s - t", "s", "t"], plane)
    pairs = [("s", "s'"), ("t", "t'"), ("(1 - s - t)", "(1 - s' - t')")]
    overlap = " + ".join(f"{p}^((1 - alpha)/2) * {r}^((1 + alpha)/2)" for p, r in pairs)
    induced = ig.from_divergence(f"4*(1 - ({overlap}))/(1 - alpha^2)", plane, constants={"alpha": "R"})
    assert_proved(induced.metric(), family.metric())
    assert_proved(induced.connection(1), family.connection("alpha"))
    kl = ig.from_divergence(" + ".join(f"{p}*log({p}/{r})" for p, r in pairs), plane)
    assert_proved(kl.connection(1), family.connection(-1))
    assert_proved(kl.nabla(1).dual().connection(), family.connection(1))
