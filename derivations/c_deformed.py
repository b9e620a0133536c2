"""Chapter C, first part: deformed logarithms and the q-normal family."""

from __future__ import annotations

from functools import cache
from typing import Any

import sympy
from sympy import Rational

import infogeo_sym as ig
from derivations.chapter import NOT_COMPUTABLE, REFUTED, Chapter, Derivation
from derivations.models import named
from derivations.steps import beware, computed, proved

entry = Chapter(
    "Deformed exponential families",
    """A positive function `chi` deforms the logarithm to `ln_chi x = int_1^x dt/chi(t)`. The escorts of a
    density are `P_0 = p` and `P_{m+1} = chi(p) ∂P_m/∂p`, with the masses `Z_m`. With `s_i = d_i ln_chi p`
    they give the tensors `g^((m))_ij = int s_i s_j P_m` and `C^((m))_ijk = int s_i s_j s_k P_{m+1}`. Fisher's
    are `g^F` and `C^F`. The finite model has three outcomes, with masses `1 - s - t`, `s` and `t`. Its
    theorems leave `chi` undefined, unless they speak of `q`.""",
)

q, x, y, kappa = sympy.symbols("q x y kappa", positive=True)
u, v = sympy.symbols("u v", real=True)


@cache
def tsallis() -> ig.Tsallis:
    return ig.Tsallis(q)


def ln_q(value: Any, power: Any = q) -> sympy.Expr:
    return (value ** (1 - power) - 1) / (1 - power)


def q_normals() -> list[tuple[ig.Family, sympy.Symbol, sympy.Expr]]:
    """For q > 1 and for q < 1: the family, its q, and z = 1/p(μ)."""
    families = map(named, ["q_normal", "q_normal_compact"])
    return [(m, m.constants[0], 1 / m.density.subs(m.sample[0], m.coordinates[0])) for m in families]


@entry("The q-logarithm and the q-exponential")
def c1() -> Derivation:
    """Integrate `1/chi` for `chi = t^q`, and invert where `1 + (1 - q) u > 0`."""
    yield proved("ln_q x", ig.Deformation("t^q", "t").log(x), "(x^(1 - q) - 1)/(1 - q)")
    inverse, exists = (1 + (1 - q) * u) ** (1 / (1 - q)), "1 + (1 - q)*u > 0"
    yield proved("exp_q u", tsallis().exp(u), "(1 + (1 - q) u)^(1/(1 - q))", assuming=exists)
    yield proved("ln_q(exp_q u)", ln_q(inverse), u, assuming=exists)
    yield proved("exp_q' u", inverse.diff(u), "(1 + (1 - q) u)^(q/(1 - q))", assuming=exists)


@entry("The κ-logarithm")
def c2() -> Derivation:
    """Let `ln_kappa x = (x^kappa - x^(-kappa))/(2kappa)`. Its slope gives `chi`, and a quadratic gives its
    inverse."""
    log = ig.Kaniadakis(kappa).log(x)
    yield proved("chi(x)", 1 / log.diff(x), "2x/(x^kappa + x^(-kappa))")
    inverse = (kappa * u + sympy.sqrt(1 + kappa**2 * u**2)) ** (1 / kappa)
    yield proved("ln_kappa((kappa u + sqrt(1 + kappa^2 u^2))^(1/kappa))", log.subs(x, inverse), u)


@entry("A q-exponential family uses the q-exponential", REFUTED)
def c3() -> Derivation:
    """The definition is `p = exp_q(theta·F - psi)`. Cauchy's density is of this form, with `q = 2` and
    `F = (x, x^2)`."""
    m = named("cauchy")
    yield proved("ln_2 p", ig.Tsallis(2).log(m.density), "1 - pi*(sigma + (x - mu)^2/sigma)", on=m)
    yield "A variant has the ordinary exponential there. Then `log p` would be quadratic in `x`."
    yield beware("d_x^3 log p", sympy.log(m.density).diff(m.sample[0], 3), 0, on=m)


@entry("The q-normal family is q-exponential")
def c4() -> Derivation:
    """The density is `(1 - (1 - q)(x - mu)^2/((3 - q) sigma^2))^(1/(1 - q))/z`. Put
    `theta2 = -z^(q - 1)/((3 - q) sigma^2)`, `theta1 = -2mu theta2` and
    `psi = -theta1^2/(4theta2) - (z^(q - 1) - 1)/(1 - q)`. First `q > 1`, and then `q < 1`."""
    for m, q, z in q_normals():
        (mu, sigma), (x,) = m.coordinates, m.sample
        second = -(z ** (q - 1)) / ((3 - q) * sigma**2)
        first = -2 * mu * second
        psi = -(first**2) / (4 * second) - (z ** (q - 1) - 1) / (1 - q)
        yield proved(
            "ln_q p = theta1 x + theta2 x^2 - psi", ln_q(m.density, q), first * x + second * x**2 - psi, on=m
        )
        paired = [mu * first.diff(u) + (mu**2 + sigma**2) * second.diff(u) for u in m.coordinates]
        yield proved(
            "d_i psi = mu d_i theta1 + (mu^2 + sigma^2) d_i theta2",
            [psi.diff(u) for u in m.coordinates],
            paired,
            on=m,
        )


@entry("The normaliser of the q-normal family")
def c5() -> Derivation:
    """Let the engine normalise the bell of C4, at `mu = 0` and `sigma = 1`. Either side of `q = 1` gives
    Euler's beta function."""
    bell, reach = "(1 - (1 - q)*x^2/(3 - q))^(1/(1 - q))", "sqrt((3 - q)/(1 - q))"
    for space, extent, value in [
        ("R", "(1, 3)", "sqrt((3 - q)/(q - 1)) beta((3 - q)/(2(q - 1)), 1/2)"),
        (f"(-{reach}, {reach})", "(-oo, 1)", f"{reach} beta((2 - q)/(1 - q), 1/2)"),
    ]:
        m = ig.from_density(bell, {"x": space}, {"q": extent}, normalize=True)
        yield proved(f"z = {value.replace('beta', 'B')}", 1 / m.density.subs(m.sample[0], 0), value, on=m)
    for m, q, z in q_normals():
        yield proved(
            "int p^q = (3 - q) z^(1 - q)/2", ig.Tsallis(q).escort(m).normalizer(), (3 - q) * z ** (1 - q) / 2
        )


@entry("Members and moments of the q-normal family")
def c6() -> Derivation:
    """At `q = 2` it is Cauchy's family, and at `q = -1` the semicircle."""
    yield proved("p", ig.catalog.q_normal(q=2).density, "sigma/(pi*(sigma^2 + (x - mu)^2))")
    semicircle = ig.catalog.q_normal(q=-1)
    yield proved("p = sqrt(2sigma^2 - (x - mu)^2)/(pi sigma^2)", on=semicircle)
    m, q, _ = q_normals()[0]
    bounds = [m.expectation(moment).conditions for moment in ("x", "x^2")]
    words = "The mean exists just for `q < 2`, and the variance for `q < 5/3`."
    yield computed(words, bounds, [q < 2, q < Rational(5, 3)])
    yield proved("E[x] = mu", on=named("q_normal"))
    yield proved("E[(x - mu)^2] = sigma^2 (3 - q)/(5 - 3q)", on=named("q_normal"))


@entry("Student's t as a q-normal", REFUTED)
def c7() -> Derivation:
    """Match the exponents, `1/(1 - q) = -(nu + 1)/2`. The densities are then equal."""
    student, (m, q, _) = named("student_t"), q_normals()[0]
    nu = student.coordinates[2]
    yield proved(
        "p(q = 1 + 2/(nu + 1)) = t_nu", m.density.subs(q, 1 + 2 / (nu + 1)), student.density, on=student
    )
    yield "A variant loses the 2. It would put Cauchy's family, `nu = 1`, at `q = 3/2`."
    yield beware(
        "p(q = 1 + 1/(nu + 1)) = t_nu", m.density.subs(q, 1 + 1 / (nu + 1)), student.density, on=student
    )


@entry("The escort moments of the q-normal family")
def c8() -> Derivation:
    """The derivative in `mu` brings in `p^q`. Under the escort `p^q/Z_1`, the parameters are the mean and the
    variance, even where the ordinary ones do not exist."""
    for m, q, z in q_normals():
        (mu, sigma), (x,) = m.coordinates, m.sample
        slope = 2 * z ** (q - 1) * (x - mu) * m.density**q / ((3 - q) * sigma**2)
        yield proved("d_mu p = 2z^(q - 1) (x - mu) p^q/((3 - q) sigma^2)", m.density.diff(mu), slope, on=m)
        yield proved(
            "E_q[x, (x - mu)^2]", ig.Tsallis(q).escort(m).expectation([x, (x - mu) ** 2]), [mu, sigma**2]
        )


@entry("The q-product")
def c21() -> Derivation:
    """Define `x ⊗ y = (x^(1 - q) + y^(1 - q) - 1)^(1/(1 - q))`, where the bracket is positive."""

    def product(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
        return (a ** (1 - q) + b ** (1 - q) - 1) ** (1 / (1 - q))

    def exp(a: sympy.Expr) -> sympy.Expr:
        return (1 + (1 - q) * a) ** (1 / (1 - q))

    yield proved(
        "ln_q(x ⊗ y) = ln_q x + ln_q y",
        ln_q(product(x, y)),
        ln_q(x) + ln_q(y),
        assuming=x ** (1 - q) + y ** (1 - q) > 1,
    )
    exist = [1 + (1 - q) * a > 0 for a in (u, v, u + v)]
    yield proved("exp_q u ⊗ exp_q v = exp_q(u + v)", product(exp(u), exp(v)), exp(u + v), assuming=exist)


@entry("A likelihood is not a density in the parameter", REFUTED)
def c23() -> Derivation:
    """One success and one failure give `L = m (1 - m)`. Its integral over the parameter is its mean under the
    uniform law."""
    area = ig.catalog.beta().expectation("x*(1 - x)").subs(dict.fromkeys(ig.catalog.beta().coordinates, 1))
    yield proved("int_0^1 L dm", area, "1/6")
    yield "A variant calls the likelihood a probability density."
    yield beware("int_0^1 L dm", area, 1)


@entry("Maximum entropy and the q-central limit", NOT_COMPUTABLE)
def c25() -> Derivation:
    """The q-normal law maximises Tsallis's entropy among all densities with its escort variance, and it
    attracts certain dependent sums. Neither is a finite computation, but the condition for a stationary point
    is: with multipliers for the mass and the escort variance, `p^(1 - q)` must be quadratic in `x`."""
    m, q, _ = q_normals()[0]
    yield proved("d_x^3 p^(1 - q)", (m.density ** (1 - q)).diff(m.sample[0], 3), 0, on=m)


@entry("The Fisher geometry of the q-normal family")
def c27() -> Derivation:
    """Every moment is a beta integral, and the beta functions cancel. First `q > 1`, and then `q < 1`."""
    for m, _, _ in q_normals():
        yield proved("g", m.metric(), [["1/(q sigma^2)", 0], [0, "(3 - q)/(q sigma^2)"]])
        yield proved("C_{mu mu sigma} = 2(2 - q)/(q*(2q - 1) sigma^3)", on=m)
        yield proved("C_{sigma sigma sigma} = 2(3 - q) C_{mu mu sigma}", on=m)
        yield proved("K(alpha) = q*((q - 2)^2 alpha^2 - (2q - 1)^2)/((3 - q) (2q - 1)^2)", on=m)
