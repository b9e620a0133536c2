"""Chapter C: deformed exponential families."""

from __future__ import annotations

from functools import cache
from typing import Any

import sympy
from sympy import Matrix, Rational

import infogeo_sym as ig
from derivations.chapter import NOT_COMPUTABLE, REFUTED, Chapter, Derivation
from derivations.models import POSITIVE, TRIANGLE, coin, finite, masses, named, triangle
from derivations.steps import beware, proved

entry = Chapter(
    "Deformed exponential families",
    """A positive function `chi` deforms the logarithm to `ln_chi x = int_1^x dt/chi(t)`. The escorts of a density are
    `P_0 = p` and `P_{m+1} = chi(p) ∂P_m/∂p`, with the masses `Z_m`. With `s_i = d_i ln_chi p` they give the
    tensors `g^(m)_ij = int s_i s_j P_m` and `C^(m)_ijk = int s_i s_j s_k P_{m+1}`. Fisher's are `g^F` and `C^F`.
    The finite model has three outcomes, with masses `1 - s - t`, `s` and `t`. Where a step is made twice, it is
    for `chi = t^q` and then for the deformation of C2.""",
)

q, x, y, kappa = sympy.symbols("q x y kappa", positive=True)
PRIMED = sympy.symbols("s' t'", positive=True)
INSIDE = ["s' + t' < 1"]


@cache
def tsallis() -> ig.Tsallis:
    return ig.Tsallis(q)


@cache
def both() -> tuple[ig.Deformation, ...]:
    return tsallis(), ig.Kaniadakis(kappa, constants={kappa: "(0, 1)"})


@cache
def escort(order: int, deformation: ig.Deformation) -> ig.Manifold:
    return triangle().escort(order, deformation)


@cache
def recognized(deformation: ig.Deformation) -> Any:
    return deformation.recognize(triangle())


def primed(expr: sympy.Expr) -> sympy.Expr:
    """The same at a second point of the finite model."""
    return expr.subs(dict(zip(triangle().coordinates, PRIMED, strict=True)))


def ln_q(value: Any, power: Any = q) -> sympy.Expr:
    return (value ** (1 - power) - 1) / (1 - power)


def q_normals() -> list[tuple[ig.Family, sympy.Symbol, sympy.Expr]]:
    """For q > 1 and for q < 1: the family, its q, and z = 1/p(μ)."""
    families = map(named, ["q_normal", "q_normal_compact"])
    return [(m, m.constants[0], 1 / m.density.subs(m.sample[0], m.coordinates[0])) for m in families]


@entry("The q-logarithm and the q-exponential")
def c1() -> Derivation:
    """Integrate `1/chi` for `chi = t^q`, and invert where `1 + (1 - q) x > 0`."""
    yield proved("ln_q x", ig.Deformation("t^q", "t").log(x), "(x^(1 - q) - 1)/(1 - q)")
    inverse = (1 + (1 - q) * x) ** (1 / (1 - q))
    yield proved("ln_q((1 + (1 - q) x)^(1/(1 - q)))", ln_q(inverse), x, assuming="1 + (1 - q)*x > 0")
    yield proved("exp_q' x", inverse.diff(x), "(1 + (1 - q) x)^(q/(1 - q))", assuming="1 + (1 - q)*x > 0")


@entry("The κ-logarithm")
def c2() -> Derivation:
    """Let `ln_kappa x = (x^kappa - x^(-kappa))/(2kappa)`. Its slope gives `chi`, and a quadratic gives its inverse."""
    log = both()[1].log(x)
    yield proved("chi(x)", 1 / log.diff(x), "2x/(x^kappa + x^(-kappa))")
    inverse = (kappa * y + sympy.sqrt(1 + kappa**2 * y**2)) ** (1 / kappa)
    yield proved("ln_kappa((kappa y + sqrt(1 + kappa^2 y^2))^(1/kappa))", log.subs(x, inverse), y)


@entry("A q-exponential family uses the q-exponential", REFUTED)
def c3() -> Derivation:
    """The definition is `p = exp_q(theta·F - psi)`. Cauchy's density is of this form, with `q = 2` and `F = (x, x^2)`."""
    m = named("cauchy")
    yield proved("ln_2 p", ig.Tsallis(2).log(m.density), "1 - pi*(sigma + (x - mu)^2/sigma)", on=m)
    yield "A variant has the ordinary exponential there. Then `log p` would be quadratic in `x`."
    yield beware("d_x^3 log p", sympy.log(m.density).diff(m.sample[0], 3), 0, on=m)


@entry("The q-normal family is q-exponential")
def c4() -> Derivation:
    """The density is `(1 - (1 - q)(x - mu)^2/((3 - q) sigma^2))^(1/(1 - q))/z`. Put
    `theta2 = -z^(q - 1)/((3 - q) sigma^2)`, `theta1 = -2mu theta2` and `psi = -theta1^2/(4theta2) - (z^(q - 1) - 1)/(1 - q)`.
    First `q > 1`, and then `q < 1`."""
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
    """Let the engine normalise the bell of C4, at `mu = 0` and `sigma = 1`. Either side of `q = 1` gives Euler's
    beta function."""
    bell, reach = "(1 - (1 - q)*x^2/(3 - q))^(1/(1 - q))", "sqrt((3 - q)/(1 - q))"
    for space, extent, value in [
        ("R", "(1, 3)", "sqrt((3 - q)/(q - 1)) beta((3 - q)/(2(q - 1)), 1/2)"),
        (f"(-{reach}, {reach})", "(-oo, 1)", f"{reach} beta((2 - q)/(1 - q), 1/2)"),
    ]:
        m = ig.from_density(bell, {"x": space}, {"q": extent}, normalize=True)
        yield proved(f"z = {value.replace('beta', 'B')}", 1 / m.density.subs(m.sample[0], 0), value, on=m)
    m, q, z = q_normals()[0]
    yield proved(
        "int p^q = (3 - q) z^(1 - q)/2", ig.Tsallis(q).escort(m).normalizer(), (3 - q) * z ** (1 - q) / 2
    )


@entry("Members and moments of the q-normal family")
def c6() -> Derivation:
    """At `q = 2` it is Cauchy's family, and at `q = -1` the semicircle."""
    yield proved("p", ig.catalog.q_normal(q=2).density, "sigma/(pi*(sigma^2 + (x - mu)^2))")
    semicircle = ig.catalog.q_normal(q=-1)
    yield proved("p = sqrt(2sigma^2 - (x - mu)^2)/(pi sigma^2)", on=semicircle)
    yield "The scope of each proof says for which `q` the moment exists."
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
    m, q, z = q_normals()[0]
    (mu, sigma), (x,) = m.coordinates, m.sample
    slope = 2 * z ** (q - 1) * (x - mu) * m.density**q / ((3 - q) * sigma**2)
    yield proved("d_mu p = 2z^(q - 1) (x - mu) p^q/((3 - q) sigma^2)", m.density.diff(mu), slope, on=m)
    yield proved(
        "E_q[x, (x - mu)^2]", ig.Tsallis(q).escort(m).expectation([x, (x - mu) ** 2]), [mu, sigma**2]
    )


@entry("The simplex is exponential for every deformation")
def c9() -> Derivation:
    """Take the indicators of the last two outcomes as statistics. The first outcome then fixes the potential."""
    for d in both():
        rest, *others = map(d.log, masses(triangle()))
        yield proved("psi = -ln_chi(1 - s - t)", recognized(d).psi, -rest)
        yield proved(
            "theta^i = ln_chi p_i - ln_chi p_0", recognized(d).legendre().theta, [v - rest for v in others]
        )


@entry("The escorts of the q-exponential")
def c10() -> Derivation:
    """Each step of `P_{m+1} = p^q ∂P_m/∂p` brings down one exponent."""
    p = sympy.Symbol("p", positive=True)
    for m in range(1, 7):
        factors = "".join(f"({k}q - {k - 1}) " if k > 1 else "q " for k in range(1, m))
        yield proved(
            f"P_{m}", tsallis().escort_function(m, p), f"{factors}p^({m}q - {m - 1})" if m > 1 else "p^q"
        )


@entry("The first metric")
def c11() -> Derivation:
    """One factor `chi(p)` turns a generalised score into a derivative of the density."""
    xi = triangle().coordinates
    for d in both():
        paired = [[sum(p.diff(i) * d.log(p).diff(j) for p in masses(triangle())) for j in xi] for i in xi]
        divided = [
            [sum(p.diff(i) * p.diff(j) / d.chi(p) for p in masses(triangle())) for j in xi] for i in xi
        ]
        yield proved("g^(1)_ij = sum d_i p d_j ln_chi p", escort(1, d).metric(), paired)
        yield proved("g^(1)_ij = sum d_i p d_j p/chi(p)", escort(1, d).metric(), divided)


@entry("The first structure is dually flat")
def c12() -> Derivation:
    """Its connections, Levi-Civita's with `C^(1)/2` taken off or added, put the second derivative on one factor
    of C11. Use the masses `1 - u`, `u v` and `u (1 - v)`, in which neither connection vanishes."""
    m = finite(["1 - u", "u*v", "u*(1 - v)"], dict.fromkeys("uv", "(0, 1)"))
    xi = m.coordinates
    for d in both():
        first, pairs = m.escort(1, d), [(p, d.log(p)) for p in masses(m)]
        for alpha, words in (1, "d_i d_j ln_chi p d_k p"), (-1, "d_i d_j p d_k ln_chi p"):
            ordered = [pair[::-alpha] for pair in pairs]
            total = [
                [[sum(a.diff(i, j) * b.diff(k) for a, b in ordered) for k in xi] for j in xi] for i in xi
            ]
            yield proved(f"Gamma({alpha})_ij,k = sum {words}", first.connection(alpha), total)
        yield proved("R(1)^l_kij = R(-1)^l_kij = 0", on=escort(1, d))


@entry("The β-divergence induces the first structure")
def c13() -> Derivation:
    """Take `D = sum (p^(2 - q)/((1 - q)(2 - q)) - p r^(1 - q)/(1 - q) + r^(2 - q)/(2 - q))`, so that `beta = 1 - q`."""
    pairs = [(p, primed(p)) for p in masses(triangle())]
    total = sum(
        p ** (2 - q) / ((1 - q) * (2 - q)) - p * r ** (1 - q) / (1 - q) + r ** (2 - q) / (2 - q)
        for p, r in pairs
    )
    induced, first = induced_by(total), escort(1, tsallis())
    yield proved("-d_i d'_j D = g^(1)_ij", induced.metric(), first.metric())
    yield proved("-d_i d_j d'_k D = Gamma(-1)_ij,k", induced.connection(1), first.connection(-1))
    yield proved("-d'_i d'_j d_k D = Gamma(1)_ij,k", induced.connection(-1), first.connection(1))
    yield "Its gradient in the second point is the mean of the score of `r`, corrected for its bias."
    corrected = [sum((r - p) * ln_q(r).diff(u) for p, r in pairs) for u in PRIMED]
    yield proved(
        "d'_i D = -E_p[s_i - E_r[s_i]]",
        [total.diff(u) for u in PRIMED],
        corrected,
        on=triangle(),
        assuming=INSIDE,
    )


def induced_by(divergence: sympy.Expr) -> ig.Manifold:
    ranges = dict(zip(triangle().coordinates, TRIANGLE.values(), strict=True))
    return ig.from_divergence(divergence, ranges, second=PRIMED, constants={q: POSITIVE})


@entry("The second metric is conformal to the Hessian one")
def c14() -> Derivation:
    """Differentiate `int p = 1` twice in `theta`. With `g^chi` for the Hessian of `psi`:"""
    for d in both():
        mass = sum(map(d.chi, masses(triangle())))
        yield proved("g^(2) = Z_1 g^chi", escort(2, d).metric(), mass * hessian_metric(d))


def hessian_metric(d: ig.Deformation) -> Matrix:
    """∂∂ψ in θ, carried to the coordinates (s, t)."""
    rest, *others = map(d.log, masses(triangle()))
    xi = triangle().coordinates
    jacobian = Matrix([v - rest for v in others]).jacobian(xi)
    eta = (
        Matrix([-rest]).jacobian(xi)
        * jacobian.adjugate()
        / (jacobian[0] * jacobian[3] - jacobian[1] * jacobian[2])
    )
    return eta.jacobian(xi).T * jacobian


@entry("The dual coordinates are escort means")
def c15() -> Derivation:
    """Differentiate `int p = 1` once. The generalised scores have no escort mean, and so the gradient of `psi` is
    the escort mean of the statistics."""
    xi, p = triangle().coordinates, masses(triangle())
    for d in both():
        on = escort(1, d)
        yield proved("sum P_1 s_i", [sum(d.chi(v) * d.log(v).diff(u) for v in p) for u in xi], 0, on=on)
        paired = [
            sum(d.chi(v) * (d.log(v) - d.log(p[0])).diff(u) for v in p[1:]) / sum(map(d.chi, p)) for u in xi
        ]
        yield proved(
            "d_i psi = sum_a chi(p_a) d_i theta^a/Z_1",
            [recognized(d).psi.expr.diff(u) for u in xi],
            paired,
            on=on,
        )


def escort_divergence(d: ig.Deformation) -> sympy.Expr:
    p = masses(triangle())
    return sum(d.chi(v) * (d.log(v) - d.log(primed(v))) for v in p) / sum(map(d.chi, p))


@entry("The canonical divergence is an escort mean")
def c16() -> Derivation:
    """Average `ln_chi p - ln_chi r = (theta_p - theta_r)·F - psi_p + psi_r` under the escort of `p`."""
    for d in both():
        canonical = recognized(d).legendre().divergence(PRIMED, triangle().coordinates)
        yield proved("D(r, p) = sum chi(p) (ln_chi p - ln_chi r)/Z_1", canonical, escort_divergence(d))


def unnormalised() -> sympy.Expr:
    return sum(p**q * (ln_q(p) - ln_q(primed(p))) for p in masses(triangle())) / q


@entry("The unnormalised divergence gives Fisher's geometry")
def c17() -> Derivation:
    """Take `D = sum p^q (ln_q p - ln_q r)/q`. It is the divergence of A22 with `alpha = 1 - 2q`, and is not flat."""
    induced = induced_by(unnormalised())
    yield proved("-d_i d'_j D = g^F_ij", induced.metric(), triangle().metric())
    yield proved(
        "-d_i d_j d'_k D = Gamma(1 - 2q)_ij,k", induced.connection(1), triangle().connection(1 - 2 * q)
    )
    yield proved("K(1 - 2q) = q*(1 - q)", on=triangle(), constants={"q": POSITIVE})
    yield "The q-normal family has the same curvature."
    yield proved("K(1 - 2q) = q*(1 - q)", on=named("q_normal"))


@entry("The second metric is q times Fisher's", REFUTED)
def c18() -> Derivation:
    """For `chi = t^q` the powers of `p` cancel: `s_i s_j P_2 = q d_i p d_j p/p`."""
    second, fisher = escort(2, tsallis()).metric(), triangle().metric().expr
    yield proved("g^(2) = q g^F", second, q * fisher)
    yield "A variant has the factor upside down."
    yield beware("g^(2) = g^F/q", second, fisher / q)


@entry("The second connections are α-connections", REFUTED)
def c19() -> Derivation:
    """The cubic form gains the factor `2q - 1` more than the metric does. So the exponential connection of the
    second structure has `alpha = 2q - 1`, and it is the mixture connection that belongs to C17."""
    second, m = escort(2, tsallis()), triangle()
    yield proved("C^(2) = q (2q - 1) C^F", second.cubic(), q * (2 * q - 1) * m.cubic().expr)
    yield proved("nabla^(2, e) = nabla(2q - 1)", second.christoffel(1), m.christoffel(2 * q - 1))
    yield proved("nabla^(2, m) = nabla(1 - 2q)", second.christoffel(-1), m.christoffel(1 - 2 * q))
    yield "A variant exchanges the two."
    yield beware("nabla^(2, e) = nabla(1 - 2q)", second.christoffel(1), m.christoffel(1 - 2 * q))


@entry("The normalised Tsallis divergence")
def c20() -> Derivation:
    """The divergence `D^q` of C16 is a multiple of the `D` of C17. The factor depends on the first point only, and
    changes the metric conformally."""
    normalised = tsallis().relative_entropy().between(triangle(), triangle().coordinates, PRIMED)
    yield proved("D^q = q D/Z_1", normalised, q * unnormalised() / sum(p**q for p in masses(triangle())))
    yield proved("-d_i d'_j D^q = g^chi_ij", induced_by(normalised.expr).metric(), hessian_metric(tsallis()))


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
    u, v = sympy.symbols("u v", real=True)
    exist = [1 + (1 - q) * a > 0 for a in (u, v, u + v)]
    yield proved("exp_q u ⊗ exp_q v = exp_q(u + v)", product(exp(u), exp(v)), exp(u + v), assuming=exist)


@entry("The q-likelihood is a divergence")
def c22() -> Derivation:
    """Let `L_q` be the q-product of the probabilities of a sample, here the outcomes 0, 1, 1, 2, 2, 2. Let `hat(p)`
    be the member whose escort has the sample's frequencies, so that `hat(eta)` is the ordinary mean of `F`.
    At `q = 1/2` it is `(1, 4, 9)/14`."""
    d, m = ig.Tsallis("1/2"), triangle()
    structure, fitted = d.recognize(m).legendre(), [Rational(4, 14), Rational(9, 14)]
    at = dict(zip(m.coordinates, fitted, strict=True))
    yield proved("hat(eta)", list(structure.eta.subs(at)), ["1/3", "1/2"])
    right = structure.phi.subs(at) - d.log_likelihood(m, [0, 1, 1, 2, 2, 2]) / 6
    yield proved(
        "D(p, hat(p)) = phi(hat(eta)) - (ln_q L_q)/N", structure.divergence(m.coordinates, fitted), right
    )


@entry("A likelihood is not a density in the parameter", REFUTED)
def c23() -> Derivation:
    """One success and one failure give `L = m (1 - m)`. Its integral over the parameter is its mean under the
    uniform law."""
    area = ig.catalog.beta().expectation("x*(1 - x)").subs(dict.fromkeys(ig.catalog.beta().coordinates, 1))
    yield proved("int_0^1 L dm", area, "1/6")
    yield "A variant calls the likelihood a probability density."
    yield beware("int_0^1 L dm", area, 1)


@entry("The q-likelihood estimate is not consistent")
def c24() -> Derivation:
    """It matches the escort mean to the sample mean. For a coin with a quarter of successes it stays away from 1/4,
    however long the sample is."""
    for power, value in ("1/2", "1/10"), ("1/3", "1/28"):
        found = [ig.Tsallis(power).mle(coin(), [1, 0, 0, 0] * n).exact[0] for n in (1, 25)]
        yield proved(f"(hat(m)_4, hat(m)_100)(q = {power}) = ({value}, {value})", found, [value] * 2)


@entry("Maximum entropy and the q-central limit", NOT_COMPUTABLE)
def c25() -> Derivation:
    """The q-normal law maximises Tsallis's entropy among all densities with its escort variance, and it attracts
    certain dependent sums. Neither is a finite computation, but the condition for a stationary point is: with
    multipliers for the mass and the escort variance, `p^(1 - q)` must be quadratic in `x`."""
    m, q, _ = q_normals()[0]
    yield proved("d_x^3 p^(1 - q)", (m.density ** (1 - q)).diff(m.sample[0], 3), 0, on=m)


@entry("The first metric is not Markov invariant")
def c26() -> Derivation:
    """Take a fair coin and `q = 1/2`. Splitting one outcome in half leaves Fisher's metric alone, by A19, but not this one."""
    halved, d = finite(["1 - m", "m/2", "m/2"], {"m": "(0, 1)"}), ig.Tsallis("1/2")
    for name, m, value in ("g", coin(), "2sqrt(2)"), ("bar(g)", halved, "1 + sqrt(2)"):
        yield proved(f"{name}^(1)", m.escort(1, d).metric(), value, assuming="m = 1/2")


@entry("The Fisher geometry of the q-normal family")
def c27() -> Derivation:
    """Every moment is a beta integral, and the beta functions cancel."""
    m = named("q_normal")
    yield proved("g", m.metric(), [["1/(q sigma^2)", 0], [0, "(3 - q)/(q sigma^2)"]])
    yield proved("C_{mu mu sigma} = 2(2 - q)/(q*(2q - 1) sigma^3)", on=m)
    yield proved("C_{sigma sigma sigma} = 2(3 - q) C_{mu mu sigma}", on=m)
    yield proved("K(alpha) = q*((q - 2)^2 alpha^2 - (2q - 1)^2)/((3 - q) (2q - 1)^2)", on=m)
