"""Chapter C, second part: escorts and their geometries, on a finite sample space."""

from __future__ import annotations

from functools import cache
from typing import Any

import sympy
from sympy import Matrix, Rational

import infogeo_sym as ig
from derivations.c_deformed import entry, ln_q, q, tsallis
from derivations.chapter import REFUTED, Derivation
from derivations.models import POSITIVE, TRIANGLE, coin, finite, masses, named, triangle
from derivations.steps import beware, proved

PRIMED = sympy.symbols("s' t'", positive=True)
INSIDE = ["s' + t' < 1"]


@cache
def any_deformation() -> ig.Deformation:
    return ig.Deformation.abstract()


@cache
def escort(order: int, deformation: ig.Deformation) -> ig.Manifold:
    return triangle().escort(order, deformation)


@cache
def recognized(deformation: ig.Deformation) -> Any:
    return deformation.recognize(triangle())


def primed(expr: sympy.Expr) -> sympy.Expr:
    """The same at a second point of the finite model."""
    return expr.subs(dict(zip(triangle().coordinates, PRIMED, strict=True)))


def induced_by(divergence: sympy.Expr) -> ig.Manifold:
    ranges = dict(zip(triangle().coordinates, TRIANGLE.values(), strict=True))
    return ig.from_divergence(divergence, ranges, second=PRIMED, constants={q: POSITIVE})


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


def escort_divergence(d: ig.Deformation) -> sympy.Expr:
    p = masses(triangle())
    return sum(d.chi(v) * (d.log(v) - d.log(primed(v))) for v in p) / sum(map(d.chi, p))


def unnormalised() -> sympy.Expr:
    return sum(p**q * (ln_q(p) - ln_q(primed(p))) for p in masses(triangle())) / q


@entry("The simplex is exponential for every deformation")
def c9() -> Derivation:
    """Take the indicators of the last two outcomes as statistics. The first outcome then fixes the
    potential."""
    d = any_deformation()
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
    d = any_deformation()
    paired = [[sum(p.diff(i) * d.log(p).diff(j) for p in masses(triangle())) for j in xi] for i in xi]
    divided = [[sum(p.diff(i) * p.diff(j) / d.chi(p) for p in masses(triangle())) for j in xi] for i in xi]
    yield proved("g^((1))_ij = sum d_i p d_j ln_chi p", escort(1, d).metric(), paired)
    yield proved("g^((1))_ij = sum d_i p d_j p/chi(p)", escort(1, d).metric(), divided)


@entry("The first structure is dually flat")
def c12() -> Derivation:
    """Its connections, Levi-Civita's with `C^((1))/2` taken off or added, put the second derivative on one
    factor of C11. Use the masses `1 - u`, `u v` and `u (1 - v)`, in which neither connection vanishes."""
    m = finite(["1 - u", "u*v", "u*(1 - v)"], dict.fromkeys("uv", "(0, 1)"))
    xi = m.coordinates
    d = any_deformation()
    first, pairs = m.escort(1, d), [(p, d.log(p)) for p in masses(m)]
    for alpha, words in (1, "d_i d_j ln_chi p d_k p"), (-1, "d_i d_j p d_k ln_chi p"):
        ordered = [pair[::-alpha] for pair in pairs]
        total = [[[sum(a.diff(i, j) * b.diff(k) for a, b in ordered) for k in xi] for j in xi] for i in xi]
        yield proved(f"Gamma({alpha})_ij,k = sum {words}", first.connection(alpha), total)
    yield proved("R(1)^l_kij = R(-1)^l_kij = 0", on=escort(1, d))


@entry("The β-divergence induces the first structure")
def c13() -> Derivation:
    """Take `D = sum (p^(2 - q)/((1 - q)(2 - q)) - p r^(1 - q)/(1 - q) + r^(2 - q)/(2 - q))`, so that
    `beta = 1 - q`."""
    pairs = [(p, primed(p)) for p in masses(triangle())]
    total: sympy.Expr = sum(
        p ** (2 - q) / ((1 - q) * (2 - q)) - p * r ** (1 - q) / (1 - q) + r ** (2 - q) / (2 - q)
        for p, r in pairs
    )
    induced, first = induced_by(total), escort(1, tsallis())
    yield proved("-d_i d'_j D = g^((1))_ij", induced.metric(), first.metric())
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


@entry("The second metric is conformal to the Hessian one")
def c14() -> Derivation:
    """Differentiate `int p = 1` twice in `theta`. With `g^chi` for the Hessian of `psi`:"""
    d = any_deformation()
    mass = sum(map(d.chi, masses(triangle())))
    yield proved("g^((2)) = Z_1 g^chi", escort(2, d).metric(), mass * hessian_metric(d))


@entry("The dual coordinates are escort means")
def c15() -> Derivation:
    """Differentiate `int p = 1` once. The generalised scores have escort mean zero, and so the gradient of
    `psi` is the escort mean of the statistics."""
    xi, p = triangle().coordinates, masses(triangle())
    d = any_deformation()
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


@entry("The canonical divergence is an escort mean")
def c16() -> Derivation:
    """Average `ln_chi p - ln_chi r = (theta_p - theta_r)·F - psi_p + psi_r` under the escort of `p`."""
    d = any_deformation()
    canonical = recognized(d).legendre().divergence(PRIMED, triangle().coordinates)
    yield proved("D(r, p) = sum chi(p) (ln_chi p - ln_chi r)/Z_1", canonical, escort_divergence(d))


@entry("The unnormalised divergence gives Fisher's geometry")
def c17() -> Derivation:
    """Take `D = sum p^q (ln_q p - ln_q r)/q`. It is the divergence of A22 with `alpha = 1 - 2q`, and is not
    flat."""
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
    yield proved("g^((2)) = q g^F", second, q * fisher)
    yield "A variant has the factor upside down."
    yield beware("g^((2)) = g^F/q", second, fisher / q)


@entry("The second connections are α-connections", REFUTED)
def c19() -> Derivation:
    """The cubic form gains the factor `2q - 1` more than the metric does. So the exponential connection of
    the second structure has `alpha = 2q - 1`, and it is the mixture connection that belongs to C17."""
    second, m = escort(2, tsallis()), triangle()
    yield proved("C^((2)) = q (2q - 1) C^F", second.cubic(), q * (2 * q - 1) * m.cubic().expr)
    yield proved("nabla^((2, e)) = nabla(2q - 1)", second.christoffel(1), m.christoffel(2 * q - 1))
    yield proved("nabla^((2, m)) = nabla(1 - 2q)", second.christoffel(-1), m.christoffel(1 - 2 * q))
    yield "A variant exchanges the two."
    yield beware("nabla^((2, e)) = nabla(1 - 2q)", second.christoffel(1), m.christoffel(1 - 2 * q))


@entry("The normalised Tsallis divergence")
def c20() -> Derivation:
    """The divergence `D^q` of C16 is a multiple of the `D` of C17. The factor depends on the first point
    only, and changes the metric conformally."""
    normalised = tsallis().relative_entropy().between(triangle(), triangle().coordinates, PRIMED)
    yield proved("D^q = q D/Z_1", normalised, q * unnormalised() / sum(p**q for p in masses(triangle())))
    yield proved("-d_i d'_j D^q = g^chi_ij", induced_by(normalised.expr).metric(), hessian_metric(tsallis()))


@entry("The q-likelihood is a divergence")
def c22() -> Derivation:
    """Let `L_q` be the q-product of the probabilities of a sample, here the outcomes 0, 1, 1, 2, 2, 2. Let
    `hat(p)` be the member whose escort has the sample's frequencies, so that `hat(eta)` is the ordinary mean
    of `F`. At `q = 1/2` it is `(1, 4, 9)/14`."""
    d, m = ig.Tsallis("1/2"), triangle()
    structure, fitted = d.recognize(m).legendre(), [Rational(4, 14), Rational(9, 14)]
    at = dict(zip(m.coordinates, fitted, strict=True))
    yield proved("hat(eta)", list(structure.eta.subs(at)), ["1/3", "1/2"])
    right = structure.phi.subs(at) - d.log_likelihood(m, [0, 1, 1, 2, 2, 2]) / 6
    yield proved(
        "D(p, hat(p)) = phi(hat(eta)) - (ln_q L_q)/N", structure.divergence(m.coordinates, fitted), right
    )


@entry("The q-likelihood estimate is not consistent")
def c24() -> Derivation:
    """It matches the escort mean to the sample mean. For a coin with a quarter of successes it stays away
    from 1/4, however long the sample is."""
    for power, value in ("1/2", "1/10"), ("1/3", "1/28"):
        found = [ig.Tsallis(power).mle(coin(), [1, 0, 0, 0] * n).exact[0] for n in (1, 25)]
        yield proved(f"(hat(m)_4, hat(m)_100)(q = {power}) = ({value}, {value})", found, [value] * 2)


@entry("The first metric is not Markov invariant")
def c26() -> Derivation:
    """Take a fair coin and `q = 1/2`. Splitting one outcome in half leaves Fisher's metric alone, by A19, but
    not this one."""
    halved, d = finite(["1 - m", "m/2", "m/2"], {"m": "(0, 1)"}), ig.Tsallis("1/2")
    for name, m, value in ("g", coin(), "2sqrt(2)"), ("bar(g)", halved, "1 + sqrt(2)"):
        yield proved(f"{name}^((1))", m.escort(1, d).metric(), value, assuming="m = 1/2")
