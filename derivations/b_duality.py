"""Chapter B, first part: dual coordinates, potentials and divergences."""

from __future__ import annotations

from functools import cache

import sympy
from sympy import Matrix

import infogeo_sym as ig
from derivations.chapter import REFUTED, Chapter, Derivation
from derivations.models import POSITIVE, TRIANGLE, any_potential, coin, finite, fractions, kl, named, triangle
from derivations.steps import beware, numeric, proved, unequal

entry = Chapter(
    "Dual flatness and algorithms",
    """A dually flat space has affine coordinates `theta` and `eta` for its two connections, convex potentials
    `psi` and `phi`, and the canonical divergence `D(P, Q) = psi(P) + phi(Q) - theta^i(P) eta_i(Q)`.
    Estimation and several algorithms are projections in it. A subscript `P` or `Q` marks a coordinate of that
    point.""",
)


@cache
def tilted() -> ig.Family:
    """An exponential family with a carrier and no symmetry, in its natural coordinates."""
    return ig.from_density("(1 + x)*exp(a*x + b*x^2)", {"x": "0..3"}, {"a": "R", "b": "R"}, normalize=True)


@cache
def mixture() -> ig.Family:
    components = zip((1, 2, 3, 4), (5, 1, 1, 3), (2, 2, 5, 1), strict=True)
    return finite([f"({a}*(1 - s - t) + {b}*s + {c}*t)/10" for a, b, c in components], TRIANGLE)


@entry("An exponential family is a Hessian manifold")
def b1() -> Derivation:
    """Take `p = (1 + x) exp(a x + b x^2 - W)` on `x = 0, …, 3`, where `W` normalises. Its derivatives are the
    cumulants of `(x, x^2)`."""
    potential = {"W": "log(1 + 2exp(a + b) + 3exp(2a + 4b) + 4exp(3a + 9b))"}
    yield proved("g_ij = d_i d_j W", on=tilted(), define=potential)
    yield proved("C_ijk = d_i d_j d_k W", on=tilted(), define=potential)
    yield proved("Gamma(1)_ij,k = 0", on=tilted())


@entry("The Legendre transform")
def b2() -> Derivation:
    """In the family of B1, the gradient of the potential is the mean of the statistics `F = (x, x^2)`."""
    yield proved("eta_i = E[F_i] = d_i psi", on=tilted(), define={"F_i": ["x", "x^2"]})
    yield """For any potential, the metric is the Jacobian of `eta`, and `theta` is the gradient of `phi` in
    `eta`."""
    yield proved("psi + phi = theta^i eta_i", on=any_potential(3))
    yield proved("d_i eta_j = g_ij", on=any_potential(3))
    yield proved("g^ij d_j phi = theta^i", on=any_potential(3))


@entry("The dual potential and the entropy")
def b3() -> Derivation:
    """Average `l = k + theta^i F_i - psi`. With no carrier `k`, the dual potential is minus the entropy."""
    yield proved("phi = E[l]", on=triangle())
    yield """Otherwise the mean of the carrier must be taken off. Two tosses of a coin have `k = log 2` at
    `x = 1`."""
    pair = ig.from_density("binomial(2, x)*m^x*(1 - m)^(2 - x)", {"x": "0..2"}, {"m": "(0, 1)"})
    yield unequal("phi = E[l]", on=pair)
    yield proved("phi = E[l] - 2m*(1 - m)*log(2)", on=pair)


@entry("The dual coordinates of the normal family")
def b4() -> Derivation:
    """The statistics are `(x, x^2)`. Write `theta = (a, b)`."""
    m = named("normal")
    yield proved("theta", m.legendre().theta, ["mu/sigma^2", "-1/(2sigma^2)"])
    yield proved("eta", m.legendre().eta, ["mu", "mu^2 + sigma^2"])
    natural = {"a": "mu/sigma^2", "b": "-1/(2sigma^2)"}
    claim = "a x + b x^2 - l = -a^2/(4b) + log(-pi/b)/2 = mu^2/(2sigma^2) + log(2pi sigma^2)/2"
    yield proved(claim, on=m, define=natural)


@entry("The dual coordinates of the simplex")
def b5() -> Derivation:
    """On three outcomes, with masses `1 - s - t`, `s` and `t`:"""
    structure = triangle().legendre()
    yield proved("theta", structure.theta, ["log(s/(1 - s - t))", "log(t/(1 - s - t))"])
    yield proved("psi = -log(1 - s - t)", on=triangle())


@entry("Mixture weights are affine")
def b6() -> Derivation:
    """Mix the distributions (1, 2, 3, 4)/10, (5, 1, 1, 3)/10 and (2, 2, 5, 1)/10 with weights `1 - s - t`,
    `s` and `t`. The density has no second derivative, and minus the entropy is a potential."""
    yield proved("Gamma(-1)_ij,k = 0", on=mixture())
    yield proved("g_ij = d_i d_j E[l]", on=mixture())


@entry("The dual potential is not the dual coordinate", REFUTED)
def b7() -> Derivation:
    """For a coin, `eta = m`. It is the derivative of `phi` that returns `theta`."""
    yield proved("d_m phi = theta^m", on=coin())
    yield "A variant drops the gradient."
    yield beware("phi = theta^m", on=coin(), assuming="m = 1/4")


@entry("Flat families of neither kind", REFUTED)
def b8() -> Derivation:
    """Exponential and mixture families, such as those of B1 and B6, are flat for both `alpha = 1` and
    `-1`."""
    for m in tilted(), mixture():
        yield proved("R(1)^l_kij = R(-1)^l_kij = 0", on=m)
    yield "A variant says that no other family is. But Cauchy's location family is flat for every `alpha`."
    cauchy = ig.from_density("1/(pi*(1 + (x - u)^2))", {"x": "R"}, {"u": "R"})
    yield proved("g_uu = 1/2", on=cauchy)
    yield proved("Gamma(alpha)_ij,k = 0", on=cauchy)
    yield """Were it exponential, Efron's curvature would vanish. Were it a mixture, then in its affine
    coordinate `u` the density would be linear."""
    yield proved("gamma^2", cauchy.efron_curvature(), "5/2")
    yield beware("gamma^2", cauchy.efron_curvature(), 0)
    yield beware("d_u d_u p = 0", on=cauchy)


@entry("The canonical divergence needs no special chart")
def b9() -> Derivation:
    """Take `psi = log(1 + exp(a) + exp(b))`. Change the coordinates by any affine map of the form
    `(a, b) = (u + c v + 1, 2v - 3)`, and add the affine function `c u - v + 5` to the potential."""

    def potential(a: str, b: str) -> str:
        return f"log(1 + exp({a}) + exp({b}))"

    old = ig.from_potential(potential("a", "b"), {"a": "R", "b": "R"})
    changed = potential("u + c*v + 1", "2*v - 3") + " + c*u - v + 5"
    new = ig.from_potential(changed, {"u": "R", "v": "R"}, constants={"c": "R"})
    (c,), points = new.constants, [sympy.symbols(f"u_{name} v_{name}", real=True) for name in "PQ"]
    images = [(u + c * v + 1, 2 * v - 3) for u, v in points]
    yield proved(
        "bar(D)(P, Q) = D(P, Q)", new.legendre().divergence(*points), old.legendre().divergence(*images).expr
    )


@entry("Relative entropy is the canonical divergence, reversed")
def b10() -> Derivation:
    """Average the difference of two log densities. In the gamma family:"""
    yield proved("KL(P||Q) = psi(Q) + phi(P) - theta^i(Q) eta_i(P) = D(Q, P)", on=named("gamma"))


@entry("The direction of the divergence", REFUTED)
def b11() -> Derivation:
    """The divergence that belongs to `alpha = 1` is `D`, built on natural coordinates. It is the relative
    entropy with its arguments exchanged. For coins:"""
    yield proved("D(P, Q) = KL(Q||P)", on=coin())
    p, q = fractions([1, 1], 2), fractions([9, 1], 10)
    yield proved("D^((1))(1/2, 1/10) = KL(1/10||1/2)", coin().alpha_divergence(p[1:], q[1:], 1), kl(q, p))
    yield proved("D^((-1))(1/2, 1/10) = KL(1/2||1/10)", coin().alpha_divergence(p[1:], q[1:], -1), kl(p, q))
    yield "A variant has the two directions the other way round."
    yield beware("D(P, Q) = KL(P||Q)", on=coin(), assuming=["m_P = 1/2", "m_Q = 1/10"])


@entry("A divergence is not a distance", REFUTED)
def b12() -> Derivation:
    """A divergence vanishes with its gradient where the points meet, and there it is half a squared
    distance."""
    yield proved("diagonal(D) = 0", on=any_potential(2))
    yield proved("diagonal(d_i D) = 0", on=any_potential(2))
    yield proved("diagonal(d_i d_j D) = g_ij", on=any_potential(2))
    yield """A variant takes it for a distance that only lacks symmetry. But between coins a detour can be
    shorter. The triangle inequality would make `T = KL(1/10||1/2) + KL(1/2||9/10) - KL(1/10||9/10)`
    positive."""
    a, b, c = ([m] for m in fractions([1, 5, 9], 10))
    detour = coin().kl(a, b).expr + coin().kl(b, c).expr - coin().kl(a, c).expr
    yield beware("T = Abs(T)", detour, abs(detour))


@entry("The dual divergence")
def b13() -> Derivation:
    """Exchange the two connections, so that `phi` is the potential and `eta` the affine chart. The canonical
    divergence of that space has its arguments exchanged. On three outcomes:"""
    structure = triangle().legendre()
    p, q = (sympy.symbols(f"s_{name} t_{name}", positive=True) for name in "PQ")
    yield proved(
        "D(P, Q) = D^★(Q, P)", structure.divergence(p, q), structure.dual().legendre().divergence(q, p)
    )


@entry("The theorem of Pythagoras")
def b14() -> Derivation:
    """The potentials cancel from a triangle of divergences, and an inner product is left. It vanishes when
    the line in `theta` from `P` meets the line in `eta` to `R` at a right angle."""
    product = "(theta^i(P) - theta^i(Q)) (eta_i(R) - eta_i(Q))"
    yield proved(f"D(P, Q) + D(Q, R) - D(P, R) = {product}", on=any_potential(3))
    yield proved("D(P, R) = D(P, Q) + D(Q, R)", on=any_potential(3), assuming=f"{product} = 0")
    yield """For example, the table `p = (1, 2, 3, 4)/10` has the independent fit `q = (6, 9, 14, 21)/50`. Let
    `r` be uniform."""
    p, q, r = fractions([1, 2, 3, 4], 10), fractions([6, 9, 14, 21], 50), fractions([1] * 4, 4)
    yield proved("KL(p||r) = KL(p||q) + KL(q||r)", kl(p, r), kl(p, q) + kl(q, r))
    yield numeric(
        "(KL(p||q), KL(q||r))", [kl(p, q), kl(q, r)], "0.0040217432304824318402 0.10241839205574071981"
    )


@entry("The projection theorem")
def b15() -> Derivation:
    """Let `W` be the divergence from `P` to a moving point. Its gradient is the direction of the straight
    line from `P`. So `W` is stationary on a submanifold exactly where that line is orthogonal to it."""
    moving = {"W": "psi(P) + phi - theta^i(P) eta_i"}
    yield proved("d_i W = g_ij (theta^j - theta^j(P))", on=any_potential(3), define=moving)


@entry("Mixed coordinates are orthogonal")
def b16() -> Derivation:
    """The vector along `eta_j` has the components `g^kj`, so it is orthogonal to that along `theta^i` for
    `i != j`."""
    yield proved("g_ik g^kj = delta_i^j", on=any_potential(3))
    yield "So the chart `(eta1, theta^2)` of the normal family has a diagonal metric."
    yield proved("g_12", named("normal").legendre().mixed([0]).metric()[0, 1], 0)


@entry("Maximum likelihood is a projection")
def b17() -> Derivation:
    """Let `P` be the frequencies of three outcomes in a sample of size `N`, and `W = (log L)/N` the mean log
    likelihood of `Q`. To raise the likelihood is to lower the divergence."""
    mean = {"W": "s_P*log(s_Q) + t_P*log(t_Q) + (1 - s_P - t_P)*log(1 - s_Q - t_Q)"}
    yield proved("KL(P||Q) = phi(P) - W", on=triangle(), define=mean)


@entry("The likelihood equation of a curved family")
def b18() -> Derivation:
    """Take `N(u, u^2)`, so that `theta = (1/u, -1/(2u^2))` and `eta = (u, 2u^2)`. The score is the residual
    of `F = (x, x^2)`, contracted with the tangent."""
    curved = named("normal").submanifold(["u", "u"], {"u": POSITIVE})
    yield proved("d_u l = (x - u) d_u (1/u) + (x^2 - 2u^2) d_u (-1/(2u^2))", on=curved)
    yield """Only that one combination vanishes at the estimate. The residual itself vanishes in a full
    family, but not here: sample means (1, 3) give `hat(u) = (sqrt(13) - 1)/2`."""
    u = (sympy.sqrt(13) - 1) / 2
    residual, tangent = Matrix([1 - u, 3 - 2 * u**2]), Matrix([-1 / u**2, 1 / u**3])
    yield proved("(hat(eta) - eta)·d_u theta", residual.dot(tangent), 0)
    yield proved("hat(eta) - eta", list(residual), ["(3 - sqrt(13))/2", "sqrt(13) - 4"])


@entry("The Gaussian integral")
def b19() -> Derivation:
    """Let `Z` normalise `exp(-(a x^2 + 2c x y + b y^2)/2)`, whose matrix is `Xi`."""
    ranges = {"a": POSITIVE, "b": POSITIVE, "c": "R"}
    kernel = "exp(-(a*x^2 + 2*c*x*y + b*y^2)/2)"
    m = ig.from_density(kernel, {"x": "R", "y": "R"}, ranges, where="c^2 < a*b", normalize=True)
    (a, b, c), z = m.coordinates, 1 / m.density.subs(dict.fromkeys(m.sample, 0))
    yield proved("Z", z, "2pi/sqrt(a*b - c^2)", on=m)
    yield "The entry `c` stands in two places, and half of its derivative belongs to each."
    slope = [[z.diff(a) / z, z.diff(c) / z / 2], [z.diff(c) / z / 2, z.diff(b) / z]]
    yield proved("nabla log Z = -Xi^(-1)/2", slope, (-Matrix([[a, c], [c, b]]).inv() / 2).tolist(), on=m)


@entry("The derivative of log Z is a normalised moment", REFUTED)
def b20() -> Derivation:
    """In one dimension, let `Z = sqrt(2pi/a)` normalise `exp(-a x^2/2)`."""
    m = ig.from_density("exp(-a*x^2/2)", {"x": "R"}, {"a": POSITIVE}, normalize=True)
    z = {"Z": "sqrt(2pi/a)"}
    yield proved("p = exp(-a x^2/2)/Z", on=m, define=z)
    yield proved("d_a log(Z) = -E[x^2]/2 = -1/(2a)", on=m, define=z)
    yield "A variant integrates against the exponential without dividing by `Z`."
    yield beware("d_a log(Z) = -Z E[x^2]/2", on=m, define=z)
