"""Chapter E: scores, Hölder divergences and robustness."""

from __future__ import annotations

from functools import cache
from typing import Any

import sympy
from sympy import Matrix, Rational

import infogeo_sym as ig
from derivations.chapter import NOT_COMPUTABLE, NUMERIC, REFUTED, Chapter, Derivation
from derivations.models import POSITIVE, TRIANGLE, fractions, named, triangle
from derivations.steps import beware, decided, numeric, proved
from infogeo_sym.scores import FDivergence, total

entry = Chapter(
    "Scores and robustness",
    """A score `S(f, g)` judges a forecast `g` on data `f`, and smaller is better. Brackets mean a sum or an
    integral, `a = ⟨f g^gamma⟩` and `b = ⟨g^(1 + gamma)⟩`. A convex potential `G` has the Bregman score
    `-G(g) - ⟨(f - g) G'(g)⟩`, and a function `phi` has the Hölder score `phi(a/b) b`. Identities are proved
    for any positive vectors with three entries. Numbers are for `f = (1/2, 1/3, 1/6)` and
    `g = (1/5, 1/2, 3/10)`.""",
)

gamma, kappa, z = sympy.symbols("gamma kappa z", positive=True)
F, G = sympy.symbols("f1:4", positive=True), sympy.symbols("g1:4", positive=True)
NUMBERS = fractions([3, 2, 1], 6), fractions([2, 5, 3], 10)
A = sum(f * g**gamma for f, g in zip(F, G, strict=True))
B = sum(g ** (1 + gamma) for g in G)
KL = sum(g - f * sympy.log(g) for f, g in zip(F, G, strict=True))
LINE = {"y": "R"}


def bregman_holder_phi() -> sympy.Expr:
    w = kappa * (z - 1) + 1
    return -sympy.sign(w) * abs(w) ** ((1 + gamma) / kappa)


def power_potential(exponent: Any, **options: Any) -> ig.Bregman:
    return ig.Bregman(total(z ** (1 + gamma)) ** exponent, z, **options)


@cache
def any_holder() -> ig.Holder:
    return ig.Holder(sympy.Function("phi"), z, gamma)


def slope_at_zero(expr: sympy.Expr) -> sympy.Expr:
    """The limit of expr/γ, by l'Hôpital's rule, for an expression that vanishes at γ = 0."""
    return expr.diff(gamma).subs(gamma, 0)


@entry("The logarithmic score")
def e1() -> Derivation:
    """Take the potential `G = ⟨f log f - f⟩`, whose gradient is `log f`."""
    score = ig.Bregman("total(f*log(f) - f)")
    yield proved("S = ⟨g - f log g⟩", score(F, G), KL)
    yield numeric("S", score(*NUMBERS), "2.2364301504580212892")


@entry("The density-power score")
def e2() -> Derivation:
    """Take the potential `G = ⟨f^(1 + gamma)⟩/gamma`."""
    score = ig.Bregman(total(z ** (1 + gamma)) / gamma, z)
    yield proved("S = b - (1 + gamma) a/gamma", score(F, G), B - (1 + gamma) * A / gamma)
    yield proved("S(gamma = 1) = -19/75", score.at(gamma=1)(*NUMBERS), "-19/75")


@entry("The limit of density power needs a shift", REFUTED)
def e3() -> Derivation:
    """Add `(1 + gamma)⟨f⟩/gamma`, which the forecast does not affect, and call the result `T`. Then `gamma T`
    vanishes at `gamma = 0`, and its slope there is the limit of `T`."""
    scaled: sympy.Expr = sum(
        gamma * term for term in sympy.Add.make_args(sympy.expand_mul(ig.DensityPower(gamma)(F, G).expr))
    )
    shifted = scaled + (1 + gamma) * sum(F)
    yield proved("lim gamma T", shifted.subs(gamma, 0), 0)
    yield proved("lim T = ⟨g - f log g⟩", slope_at_zero(shifted), KL)
    yield "A variant claims that limit for `S` itself. Then `gamma S` would tend to zero."
    yield beware("lim gamma S", scaled.subs(gamma, 0), 0)
    yield numeric("S(1/1000)", ig.DensityPower("1/1000")(*NUMBERS), "-998.7642114")


@entry("The potential of the pseudo-spherical score", REFUTED)
def e4() -> Derivation:
    """The potential is the norm `G = ⟨f^(1 + gamma)⟩^(1/(1 + gamma))`."""
    claim, spherical = "S = -a/b^(gamma/(1 + gamma))", -A / B ** (gamma / (1 + gamma))
    yield proved(claim, power_potential(1 / (1 + gamma))(F, G), spherical)
    yield """A variant has the exponent `gamma/(1 + gamma)` in the potential too. A test at `gamma = 1` would
    miss it, so take 2."""
    yield beware(claim, ig.Bregman("total(f^3)^(2/3)")(*NUMBERS), ig.PseudoSpherical(2)(*NUMBERS))


@entry("The limit of the gamma score")
def e5() -> Derivation:
    """The gamma score is `S = -log(a)/gamma + log(b)/(1 + gamma)`. For densities, `gamma S` vanishes at
    `gamma = 0`. The limit of `S` is the logarithmic score, less the constant 1."""
    scaled = -sympy.log(A) + gamma * sympy.log(B) / (1 + gamma)
    yield proved(
        "gamma S = -log a + gamma log(b)/(1 + gamma)", gamma * ig.GammaScore(gamma)(F, G).expr, scaled
    )
    densities = [sympy.Eq(sum(F), 1), sympy.Eq(sum(G), 1)]
    yield proved("lim gamma S", scaled.subs(gamma, 0), 0, assuming=densities)
    yield proved("lim S = ⟨g - f log g⟩ - 1", slope_at_zero(scaled), KL - 1, assuming=densities)


@entry("Proper scores are Bregman scores", NOT_COMPUTABLE)
def e6() -> Derivation:
    """Every regular, strictly proper score is the Bregman score of `G(f) = -S(f, f)`. The theorem ranges over
    all scores. For the logarithmic, density-power and pseudo-spherical ones in turn:"""
    for score in ig.KullbackLeibler(), ig.DensityPower(gamma), ig.PseudoSpherical(gamma):
        yield proved("S_G = S", ig.Bregman(-score.entropy_formula)(F, G), score(F, G))


@entry("Hölder scores are proper", NUMERIC)
def e7() -> Derivation:
    """If `phi(z) >= -z^(1 + gamma)`, then `S(f, g) >= -a^(1 + gamma)/b^gamma`, which by Hölder's inequality
    is at least `S(f, f)`. The engine does not prove that inequality. Here is the least divergence between
    distinct densities on three points with masses in sixths, for the `phi` of E9 with `gamma = 1/2` and
    `kappa = 5/4`."""
    phi = bregman_holder_phi().subs({gamma: Rational(1, 2), kappa: Rational(5, 4)})
    divergence = ig.Holder(phi, z, "1/2").divergence(F, G)
    grid = [fractions([i, j, 6 - i - j], 6) for i in range(1, 5) for j in range(1, 6 - i)]
    least = min(
        divergence.evalf(dict(zip((*F, *G), f + g, strict=True))) for f in grid for g in grid if f != g
    )
    yield numeric("min D", least, "0.032294607939")


@entry("The condition for strict propriety", REFUTED)
def e8() -> Derivation:
    """Hölder's inequality is an equality for `f = z g`. There the divergence is a multiple of
    `phi(z) + z^(1 + gamma)`, so this must be positive for all `z != 1`."""
    phi = sympy.Function("phi")
    divergence = any_holder().divergence([z * g for g in G], G)
    yield proved("D(z g, g) = (phi(z) + z^(1 + gamma)) b", divergence, (phi(z) + z ** (1 + gamma)) * B)
    yield "A variant excludes `z = -1` instead. It asks for a positive value at `z = 1`, where `phi(1) = -1`."
    yield beware("sign(phi(1) + 1)", sympy.sign(any_holder().derivative(0) + 1), 1)


@entry("Scores of both classes", NOT_COMPUTABLE)
def e9() -> Derivation:
    """Up to equivalence, the only Hölder scores that are Bregman scores are those of E10, and the only
    separable one is density power. That they do lie in both classes can be computed. Let
    `w = kappa (z - 1) + 1`."""
    holder = ig.Holder(bregman_holder_phi(), z, gamma, where=kappa >= 1)
    words = (
        "The score of E10 is equivalent to the Hölder score of `phi = -sign(w) Abs(w)^((1 + gamma)/kappa)`."
    )
    yield decided(words, ig.BregmanHolder(gamma, kappa).is_equivalent(holder))
    words = "The separable score of `z^(1 + gamma)` is equivalent to that of `phi = gamma - (1 + gamma) z`."
    yield decided(
        words,
        ig.SeparableBregman(z ** (1 + gamma), z).is_equivalent(ig.Holder(gamma - (1 + gamma) * z, z, gamma)),
    )


@entry("The Bregman–Hölder scores")
def e10() -> Derivation:
    """Take the potential `G = ⟨f^(1 + gamma)⟩^(kappa/(1 + gamma))`. The factor `kappa` in front changes no
    estimate, and is usually dropped."""
    score = power_potential(kappa / (1 + gamma), where=kappa >= 1)
    value = kappa * B ** (kappa / (1 + gamma)) * (1 - 1 / kappa - A / B)
    yield proved("S = kappa b^(kappa/(1 + gamma)) (1 - 1/kappa - a/b)", score(F, G), value)


@entry("The two ends of that class")
def e11() -> Derivation:
    """Without the factor, `kappa = 1` is pseudo-spherical and `kappa = 1 + gamma` is a multiple of density
    power."""
    yield proved(
        "S_1 = -a/b^(gamma/(1 + gamma))", ig.BregmanHolder(gamma, 1)(F, G), -A / B ** (gamma / (1 + gamma))
    )
    power = gamma * (B - (1 + gamma) * A / gamma) / (1 + gamma)
    yield proved(
        "S_{1 + gamma} = gamma (b - (1 + gamma) a/gamma)/(1 + gamma)",
        ig.BregmanHolder(gamma, 1 + gamma)(F, G),
        power,
    )


@entry("Separable scores")
def e12() -> Derivation:
    """For a potential `G = ⟨J(f)⟩`, the gradient is taken point by point."""
    j = sympy.Function("J")
    value = sum(-f * j(g).diff(g) + g * j(g).diff(g) - j(g) for f, g in zip(F, G, strict=True))
    yield proved("S = -⟨f J'(g)⟩ + ⟨g J'(g) - J(g)⟩", ig.SeparableBregman(j(z), z)(F, G), value)


@entry("Hölder divergences under a change of scale")
def e13() -> Derivation:
    """Under `y = (x - mu)/sigma`, both `a` and `b` gain the factor `Abs(sigma)^gamma`, and their ratio
    stays."""
    sigma = sympy.Symbol("sigma", real=True)
    verdict = any_holder().affine_invariance(sigma)
    yield decided(
        "For every `phi`, `D(p, q)` is a multiple `h` of the divergence in the new variable.", verdict
    )
    yield proved("h", verdict.factor, "Abs(sigma)^(-gamma)", assuming=sympy.Ne(sigma, 0))
    yield "For example, take `gamma = 1/2` and `sigma = -3`, with two normal laws."
    score, m = ig.DensityPower("1/2"), named("normal")
    before, after = (
        score.divergence((0, 1), (1, 2), on=m),
        score.divergence((0, "1/3"), ("-1/3", "2/3"), on=m),
    )
    yield proved(
        "D(N(0, 1/9), N(-1/3, 4/9)) = sqrt(3) D(N(0, 1), N(1, 4))", after, sympy.sqrt(3) * before.expr
    )


@entry("Relative invariance forces a Hölder score", NOT_COMPUTABLE)
def e14() -> Derivation:
    """Among regular composite scores, the property of E13 forces a Hölder score, up to equivalence. The
    theorem ranges over all such scores. Two separable scores outside the class do lack it."""
    for function in "z^2 + z^3", "exp(z) - 1 - z":
        words = f"The divergence of `J = {function}` changes by a constant factor."
        yield decided(words, ig.SeparableBregman(function).affine_invariance(), holds=False)


@entry("Losing mass to outliers")
def e15() -> Derivation:
    """Contamination leaves a fraction `lambda` of the data where the model is. A score takes no bias from
    that if `S(lambda p, q) >= S(lambda p, p)`."""
    yield decided(
        "The pseudo-spherical score has this property.", ig.PseudoSpherical(gamma).is_scale_insensitive()
    )
    yield """Density power has not. At `gamma = 1`, `lambda = 1/2` and `p = (3/4, 1/4)` it prefers
    `q = (5/8, 3/8)`."""
    scores = [ig.DensityPower(1)(["3/8", "1/8"], q).expr for q in (["3/4", "1/4"], ["5/8", "3/8"])]
    yield proved("(S(lambda p, p), S(lambda p, q))", scores, [0, "-1/32"])


@entry("Changes of variable that are not affine")
def e16() -> Derivation:
    """In an f-divergence `⟨p f(q/p)⟩` the Jacobian cancels, and in a Hölder divergence it does not. Put
    `x = y + y^3`."""
    yield decided(
        "Hellinger's divergence is unchanged.",
        FDivergence("(sqrt(t) - 1)^2").is_invariant_under("y + y^3", LINE),
    )
    verdict = ig.DensityPower("1/2").is_invariant_under("y + y^3", LINE, relative=True)
    yield decided("The density-power divergence changes by a constant factor.", verdict, holds=False)


@entry("The geometry of an f-divergence")
def e17() -> Derivation:
    """Only `f''(1)` and `f'''(1)` enter, so the cubic `f(z) = u (z - 1)^2/2 + v (z - 1)^3/6` stands for every
    `f`. On three outcomes:"""
    pairs = [("s", "s'"), ("t", "t'"), ("(1 - s - t)", "(1 - s' - t')")]
    divergence = " + ".join(f"{p}*(u*({r}/{p} - 1)^2/2 + v*({r}/{p} - 1)^3/6)" for p, r in pairs)
    induced = ig.from_divergence(divergence, TRIANGLE, constants={"u": POSITIVE, "v": "R"})
    u, v = induced.constants
    yield proved("-d_i d'_j D = f''(1) g_ij", induced.metric(), u * triangle().metric().expr)
    yield proved(
        "nabla^D = nabla(3 + 2f'''(1)/f''(1))", induced.christoffel(1), triangle().christoffel(3 + 2 * v / u)
    )


@entry("The second derivative of φ")
def e18() -> Derivation:
    """Robustness depends on `phi` through this one number. For the pseudo-spherical, density-power and
    Bregman–Hölder scores in turn:"""
    yield proved("phi''(1)", ig.Holder(-(z ** (1 + gamma)), z, gamma).derivative(2), "-gamma*(1 + gamma)")
    yield proved("phi''(1)", ig.Holder(gamma - (1 + gamma) * z, z, gamma).derivative(2), 0)
    between = ig.Holder(bregman_holder_phi(), z, gamma, where=kappa >= 1)
    yield proved("phi''(1)", between.derivative(2), "-gamma*(1 + gamma) + (kappa - 1) (1 + gamma)")


@entry("The influence function of a Hölder score")
def e19() -> Derivation:
    """Let `s` be the score vector, `c = phi''(1)`, `v = ⟨p^(1 + gamma) s⟩`, `J = ⟨p^(1 + gamma) s s^T⟩` and
    `H = gamma (1 + gamma) J + c v v^T/b`. In the normal family, for every `phi`:"""
    m, c = named("normal"), any_holder().derivative(2)
    p, s = m.density**gamma, Matrix(m.scores)
    b, v = m.expectation(p).expr, Matrix(m.expectation(list(p * s)).tolist())
    h = gamma * (1 + gamma) * Matrix(m.expectation((p * s * s.T).tolist()).tolist()) + c * v * v.T / b
    right = gamma * (1 + gamma) * (p * s - v) + c * (p / b - 1) * v
    claim = "H IF(x) = gamma (1 + gamma) (p^gamma s - v) + c (p^gamma/b - 1) v"
    yield proved(claim, list(h * Matrix(any_holder().influence(m).tolist())), list(right), on=m)


@entry("When the influence dies away")
def e20() -> Derivation:
    """Far out, the right side of E19 is `-(c + gamma (1 + gamma)) v`. So the influence vanishes there in
    every regular model just when `c = -gamma (1 + gamma)`. At the standard normal law:"""
    limit = any_holder().influence_at_infinity(named("normal"), at=(0, 1))
    limit = list(limit.subs(any_holder().derivative(2), sympy.Symbol("c", real=True)))
    scale = "(1 + gamma) (c + gamma*(1 + gamma))/(c gamma + (1 + gamma) (gamma^2 + 2))"
    yield proved("IF(oo)", limit, [0, scale])
    yield proved("IF(oo)", limit, 0, assuming="c = -gamma*(1 + gamma)")


@entry("The two scores differ in the scale, not in the mean", REFUTED)
def e21() -> Derivation:
    """At the standard normal law, the pseudo-spherical and density-power scores have the same influence on
    the mean."""
    m, scores = named("normal"), (ig.PseudoSpherical(gamma), ig.DensityPower(gamma))
    for score in scores:
        influence = score.influence(m)[0].subs(dict(zip(m.coordinates, (0, 1), strict=True)))
        yield proved("IF_mu", influence, "(1 + gamma)^(3/2) x exp(-gamma x^2/2)")
    yield "Far out, the influence on the scale vanishes for the first and not for the second."
    spherical, power = (score.influence_at_infinity(m, at=(0, 1)) for score in scores)
    yield proved("IF_sigma(oo)", [spherical[1], power[1]], [0, "gamma*(1 + gamma)/(gamma^2 + 2)"])
    yield "A variant says that density power keeps some influence on the mean as well."
    yield beware("sign(Abs(IF_mu(oo)))", sympy.sign(abs(power[0])), 1)
