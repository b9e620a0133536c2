"""Chapter A: models and statistical manifolds."""

from __future__ import annotations

from functools import cache

import sympy

import infogeo_sym as ig
from derivations.chapter import NOT_COMPUTABLE, REFUTED, Chapter, Derivation
from derivations.models import TRIANGLE, any_density, any_metric, coin, finite, named, triangle
from derivations.steps import beware, positive, proved, refused, unequal

entry = Chapter(
    "Models and statistical manifolds",
    """A family of densities carries the Fisher metric `g_ij = E[d_i l d_j l]` and the cubic form
    `C_ijk = E[d_i l d_j l d_k l]`. Together they give a connection for every `alpha`. The general statements
    are proved with undefined functions for the probabilities, or for the components of `g` and `C`.""",
)


def unit_normal(mean: str, *parameters: str) -> ig.Family:
    return ig.from_density(f"exp(-(x - ({mean}))^2/2)/sqrt(2*pi)", {"x": "R"}, dict.fromkeys(parameters, "R"))


@cache
def sphere() -> tuple[ig.Manifold, ig.Connection]:
    """The unit sphere, and the connection for which a constant compass bearing is straight."""
    m = ig.from_metric([[1, 0], [0, "sin(theta)^2"]], {"theta": "(0, pi)", "phi": "(0, 2*pi)"})
    return m, m.affine_connection({("phi", "theta", "phi"): "cot(theta)"})


@entry("The forms of the Fisher metric")
def a1() -> Derivation:
    """Since `d_i p = p d_i l`, either score may be traded for a derivative of the density."""
    yield proved("g_ij = E[d_i l d_j l] = E[d_i p d_j l/p] = E[d_i p d_j p/p^2]", on=any_density(2))
    yield "The total mass is constant. Differentiate it once, and then again."
    yield proved("E[d_i l] = 0", on=any_density(2))
    yield proved("g_ij = -E[d_i d_j l]", on=any_density(2))


@entry("The metric is a mean square")
def a2() -> Derivation:
    """So it is never negative, and it vanishes on `v` exactly when the scores combine to zero along `v`."""
    vector = {"constants": {"a": "R", "b": "R"}, "define": {"v^i": ["a", "b"]}}
    yield proved("g_ij v^i v^j = E[(v^i d_i l)^2]", on=any_density(2), **vector)
    yield "The two scores of `N(a + b, 1)` coincide."
    redundant = unit_normal("a + b", "a", "b")
    yield proved("det_g = 0", on=redundant)
    yield refused("The metric has no inverse.", ig.SingularMetricError, redundant.inverse_metric)


@entry("Identifiable is not the same as informative")
def a3() -> Derivation:
    """`N(u, 1)` is both. `N(u^2, 1)` has `g > 0` away from zero, yet confuses `u` with `-u`. `N(u^3, 1)`
    tells all values apart, yet has `g = 0` at zero. In that order:"""
    for mean, metric in [("u", "1"), ("u^2", "4u^2"), ("u^3", "9u^4")]:
        yield proved(f"g_uu = {metric}", on=unit_normal(mean, "u"))


@entry("The α-connections")
def a4() -> Derivation:
    """The connection defined by an expectation is that of Levi-Civita, less a multiple of the cubic form."""
    m = any_density(2)
    yield proved("Gamma(alpha)_ij,k = E[(d_i d_j l + (1 - alpha)/2 * d_i l d_j l) d_k l]", on=m)
    yield proved("Gamma(0)_ij,k = (d_i g_jk + d_j g_ik - d_k g_ij)/2", on=m)
    yield proved("Gamma(alpha)_ij,k = Gamma(0)_ij,k - alpha C_ijk/2", on=m)


@entry("Opposite values of α are dual")
def a5() -> Derivation:
    """The cubic terms cancel in the sum, and the Levi-Civita terms add up to the derivative of the metric."""
    yield proved("d_i g_jk = Gamma(alpha)_ij,k + Gamma(-alpha)_ik,j", on=any_metric(3))
    yield "One connection in both places will not do, unless `alpha C = 0`. In the normal family:"
    yield unequal("d_i g_jk = Gamma(alpha)_ij,k + Gamma(alpha)_ik,j", on=named("normal"))


@entry("Two connections differ by the cubic form")
def a6() -> Derivation:
    """Subtract two copies of the last formula of A4."""
    yield proved("(alpha - beta) C_ijk/2 = Gamma(beta)_ij,k - Gamma(alpha)_ij,k", on=any_metric(3))


@entry("The metric of the normal family")
def a7() -> Derivation:
    """The coordinates are the mean `mu` and the standard deviation `sigma`."""
    yield proved("g", named("normal").metric(), [["1/sigma^2", 0], [0, "2/sigma^2"]])


@entry("The curvature of the normal family")
def a8() -> Derivation:
    """Up to symmetry, three components of the connection are not zero."""
    m = named("normal")
    yield proved("Gamma(alpha)_{mu mu, sigma} = (1 - alpha)/sigma^3", on=m)
    yield proved("Gamma(alpha)_{mu sigma, mu} = -(1 + alpha)/sigma^3", on=m)
    yield proved("Gamma(alpha)_{sigma sigma, sigma} = -2(1 + 2alpha)/sigma^3", on=m)
    yield """The curvature is constant: `-1/2` for Levi-Civita, and zero for the exponential and mixture
    connections."""
    yield proved("K(alpha) = (alpha^2 - 1)/2", on=m)
    yield proved("R(1)^l_kij = R(-1)^l_kij = 0", on=m)


@entry("The metric of the simplex")
def a9() -> Derivation:
    """Take four outcomes, with `eta0 = 1 - sum_i eta_i`. The density is linear in `eta`, which is therefore
    affine for the mixture connection."""
    m = named("simplex(3)")
    yield proved("g_ij = delta_ij/eta_i + 1/eta0", on=m, define={"eta0": "1 - sum_i eta_i"})
    yield proved("Gamma(-1)_ij,k = 0", on=m)


@entry("The simplex has constant curvature")
def a10() -> Derivation:
    """At `alpha = 0` it is part of a sphere of radius 2."""
    yield proved(
        "R(alpha)^l_kij = (1 - alpha^2)/4 * (g_jk delta^l_i - g_ik delta^l_j)", on=named("simplex(3)")
    )


@entry("The Bernoulli family")
def a11() -> Derivation:
    """Let `m` be the chance of success. The natural parameter is the log odds, and the potential gives `m`
    back."""
    yield proved("theta^m = log(m/(1 - m))", on=coin())
    yield proved("psi = log(1 + exp(theta^m))", on=coin())
    yield proved("d_m psi = m d_m theta^m", on=coin())
    yield proved("g_mm = 1/(m*(1 - m))", on=coin())


@entry("A change of coordinates")
def a12() -> Derivation:
    """In the normal family put `y = (mu, sigma) = (u v, exp(u) + v^2)`. Let `G` and `L` be the metric and the
    exponential connection in the old coordinates. The metric is a tensor."""
    normal, old = named("normal"), ["u*v", "exp(u) + v^2"]
    new = normal.reparametrize(old, {"u": "R", "v": "R"})
    values = dict(zip(normal.coordinates, new.tensor(old, "u"), strict=True))
    define = {"y^a": old, "G_ab": normal.metric().subs(values), "L_abc": normal.connection(1).subs(values)}
    yield proved("g_ij = d_i y^a d_j y^b G_ab", on=new, define=define)
    yield "The connection is not. It gains a term in the second derivatives of the map."
    law = "Gamma(1)_ij,k = d_i y^a d_j y^b d_k y^c L_abc"
    yield unequal(law, on=new, define=define)
    yield proved(f"{law} + d_i d_j y^a d_k y^b G_ab", on=new, define=define)


@entry("The Cramér–Rao bound needs an unbiased estimator", REFUTED)
def a13() -> Derivation:
    """The indicators `F^i` of the outcomes estimate their probabilities without bias, and attain the bound.
    Averaging `N` draws divides both sides by `N`."""
    counts = {"on": named("simplex(3)"), "define": {"F^i": [f"KroneckerDelta(x, {k})" for k in (1, 2, 3)]}}
    yield proved("E[F^i] = eta^i", **counts)
    yield proved("E[F^i F^j] - E[F^i] E[F^j] = g^ij", **counts)
    yield """A variant claims the bound for every estimator. Then the excess `V` of the variance over the
    bound would equal its absolute value. Estimate a normal mean by `x/2`."""
    excess = {"V": "E[(x/2 - E[x/2])^2] - g^{mu mu}"}
    yield beware("V = Abs(V)", on=named("normal"), define=excess)


@entry("Levi-Civita is unique only without torsion", REFUTED)
def a14() -> Derivation:
    """For a connection `L` without torsion, three copies of `d_i g_jk = L_ijk + L_ikj` can be solved for `L`.
    Let `L` be any array that is symmetric in its first two indices, and `A_ijk = L_ijk + L_ikj`."""
    symbols = [[[f"c{min(i, j)}{max(i, j)}{k}" for k in range(3)] for j in range(3)] for i in range(3)]
    free = dict.fromkeys(sympy.flatten(symbols), "R")
    define = {"L_ijk": symbols, "A_ijk": "L_ijk + L_ikj"}
    yield proved("L_ijk = (A_ijk + A_jik - A_kij)/2", on=any_metric(3), constants=free, define=define)
    yield """A variant leaves out the condition on torsion. But the second connection of A15, `bar(Gamma)`,
    also preserves the metric of the sphere."""
    m, compass = sphere()
    yield proved("bar(nabla) g", compass.covariant_derivative(m.metric()), 0)
    yield beware("bar(Gamma)^k_ij = Gamma(0)^k_ij", compass.christoffel(), m.christoffel())


@entry("Curvature or torsion on the sphere")
def a15() -> Derivation:
    """With `g = diag(1, sin^2 theta)`, the Levi-Civita connection is curved and has no torsion."""
    m, compass = sphere()
    yield proved("K = 1", on=m)
    yield proved("T^k_ij", m.nabla(0).torsion(), 0)
    yield """Make meridians and parallels straight, by the single symbol
    `bar(Gamma)^phi_{theta phi} = cot theta`. The roles are exchanged."""
    yield proved("bar(R)^l_kij", compass.riemann(), 0)
    yield unequal("bar(T)^k_ij", compass.torsion(), 0)


@entry("Any metric and cubic form make a statistical manifold")
def a16() -> Derivation:
    """The metric need not be definite, nor come from a density. The connections are dual by A5, and the
    covariant derivative of the metric is symmetric."""
    yield proved("nabla(alpha)_i g_jk = alpha C_ijk = nabla(alpha)_j g_ik", on=any_metric(3))


@entry("Dual curvatures are opposite transposes")
def a17() -> Derivation:
    """Differentiate A5 and antisymmetrise. So a connection is flat exactly when its dual is."""
    yield proved("R(alpha)_lkij = -R(-alpha)_klij", on=any_metric(3))
    yield "The two sides need not vanish, as the normal family shows."
    yield unequal("R(alpha)_lkij = 0", on=named("normal"))


@entry("The components of curvature")
def a18() -> Derivation:
    """Write `G^k_ij` for `Gamma(alpha)^k_ij`. This is the convention behind the curvatures of A8, A10 and
    A15."""
    claim = "R(alpha)^l_kij = d_i G^l_jk - d_j G^l_ik + G^l_im G^m_jk - G^l_jm G^m_ik"
    yield proved(claim, on=any_metric(2), define={"G^k_ij": "Gamma(alpha)^k_ij"})


@entry("Markov embeddings preserve the geometry")
def a19() -> Derivation:
    """Split four outcomes into seven, in fixed proportions. No score changes, so neither tensor does."""
    m = named("simplex(3)")
    rows = [[1, 0, 0, 0, 0, 0, 0], [0, 2, 3, 0, 0, 0, 0], [0, 0, 0, 1, 0, 0, 0], [0, 0, 0, 0, 1, 2, 3]]
    split = ig.MarkovEmbedding(rows)(m)
    yield proved("bar(g)_ij = g_ij", split.metric(), m.metric())
    yield proved("bar(C)_ijk = C_ijk", split.cubic(), m.cubic())


@entry("No other tensors are invariant", NOT_COMPUTABLE)
def a20() -> Derivation:
    """Up to a factor, `g` and `C` are the only tensors of their ranks that all Markov embeddings preserve.
    That is a statement about every tensor on every simplex, but rivals can be ruled out. Take
    `h = sum (∂p)^2/p^q` for a coin, and halve the outcome of mass `m`. Only `q = 1` leaves `h` as it was."""
    halved = finite(["1 - m", "m/2", "m/2"], {"m": "(0, 1)"})
    before, after = (m.escort(1, ig.Tsallis("q")) for m in (coin(), halved))
    yield proved("bar(h) - h", after.metric()[0, 0] - before.metric()[0, 0], "(2^(q - 1) - 1)/m^q", on=before)


@entry("Merging outcomes loses information")
def a21() -> Derivation:
    """Join the outcomes of masses `s` and `t`, out of three. The metric falls by a square."""
    fine, coarse = triangle(), finite(["1 - s - t", "s + t"], TRIANGLE)
    s, t = fine.coordinates
    v = sympy.Matrix([t, -s])
    loss = fine.metric() - coarse.metric()
    yield proved("g_ij - bar(g)_ij = v_i v_j/(s t (s + t)), v = (t, -s)", loss, v * v.T / (s * t * (s + t)))
    yield positive("g_ss > bar(g)_ss", loss[0, 0], on=fine)


@entry("Divergences induce the connections")
def a22() -> Derivation:
    """A divergence gives a metric `-d_i d'_j D` and a connection `-d_i d_j d'_k D` where its two points meet.
    On three outcomes, take `D = 4(1 - sum p^((1 - alpha)/2) r^((1 + alpha)/2))/(1 - alpha^2)`."""
    m = triangle()
    pairs = [("s", "s'"), ("t", "t'"), ("(1 - s - t)", "(1 - s' - t')")]
    overlap = " + ".join(f"{p}^((1 - alpha)/2) * {r}^((1 + alpha)/2)" for p, r in pairs)
    induced = ig.from_divergence(f"4*(1 - ({overlap}))/(1 - alpha^2)", TRIANGLE, constants={"alpha": "R"})
    yield proved("-d_i d'_j D = g_ij", induced.metric(), m.metric())
    yield proved("-d_i d_j d'_k D = Gamma(alpha)_ij,k", induced.connection(1), m.connection("alpha"))
    yield "`KL(p||r)` gives the mixture connection in its first slot, and the exponential one in its second."
    kl = ig.from_divergence(" + ".join(f"{p}*log({p}/{r})" for p, r in pairs), TRIANGLE)
    yield proved("-d_i d_j d'_k KL = Gamma(-1)_ij,k", kl.connection(1), m.connection(-1))
    yield proved("-d'_i d'_j d_k KL = Gamma(1)_ij,k", kl.nabla(1).dual().connection(), m.connection(1))
