"""Chapter B, second part: linear systems, and algorithms as projections."""

from __future__ import annotations

from functools import cache

import numpy
import sympy
from sympy import Matrix, Rational

import infogeo_sym as ig
from derivations.b_duality import entry
from derivations.chapter import NOT_COMPUTABLE, NUMERIC, REFUTED, Derivation
from derivations.models import fractions, kl
from derivations.steps import beware, numeric, proved

arma = cache(ig.arma)
HALF, THIRD = Rational(1, 2), Rational(1, 3)


def gaussian_tensors(point: dict[sympy.Symbol, sympy.Expr], size: int) -> tuple[numpy.ndarray, numpy.ndarray]:
    """g and C of `size` successive values of ARMA(1, 1), from their covariance matrix."""
    s, a, b = sorted(point, key=lambda x: "sab".index(x.name[0]))
    lags = [1 - 2 * a * b + b**2, *(a**k * (a - b) * (1 - a * b) for k in range(size - 1))]
    lags = Matrix(lags) * sympy.exp(s) / (1 - a**2)
    gaps = numpy.array([[abs(i - j) for j in range(size)] for i in range(size)])

    def matrix(column: Matrix) -> numpy.ndarray:
        return numpy.array(list(column.xreplace(point)), dtype=float)[gaps]

    ratios = numpy.array([numpy.linalg.solve(matrix(lags), matrix(lags.diff(x))) for x in point])
    cubic = numpy.einsum("iab,jbc,kca->ijk", ratios, ratios, ratios, optimize=True)
    return numpy.einsum("iab,jba->ij", ratios, ratios) / 2, cubic


@entry("The geometry of a spectrum", NUMERIC)
def b21() -> Derivation:
    """With `L = log S` for a spectrum `S`, each time step adds `g_ij = int d_i L d_j L/(4pi)` and
    `C_ijk = int d_i L d_j L d_k L/(2pi)`, over all frequencies. Take ARMA(1, 1) with the pole 1/2 and the
    zero `-1/3`, and compare with what the 61st observation adds to the exact Gaussian tensors."""
    m = arma(1, 1)
    point = {x: {"s": sympy.S.Zero, "a": HALF, "b": -THIRD}[x.name[0]] for x in m.coordinates}
    tensors = zip(
        "gC", (m.metric(), m.cubic()), gaussian_tensors(point, 60), gaussian_tensors(point, 61), strict=True
    )
    for name, spectral, before, after in tensors:
        error = abs(after - before - numpy.array(spectral.evalf(point), dtype=float)).max()
        yield numeric(f"max Abs({name}^((61)) - {name}^((60)) - {name})", error, "0.000000000")


@entry("Poles and zeros as coordinates")
def b22() -> Derivation:
    """For ARMA(1, 1) with log variance `s`, pole `a1` and zero `b1`, residues give the integrals of B21. Let
    `u_i` be the roots, and `e_i` be 1 for the pole and `-1` for the zero."""
    free, fixed = arma(1, 1), arma(1, 1, variance=1)
    roots = {"on": fixed, "define": {"u_i": ["a1", "b1"], "e_i": [1, -1]}}
    yield proved("g_ij = e_i e_j/(1 - u_i u_j)", **roots)
    terms = (f"u_{i}/((1 - u_{i} u_{j}) (1 - u_{i} u_{k}))" for i, j, k in ("ijk", "jik", "kij"))
    yield proved(f"C_ijk = 2 e_i e_j e_k ({' + '.join(terms)})", **roots)
    yield "The variance is orthogonal to the roots."
    s, g, c = "s", free.metric(), free.cubic()
    yield proved("(g_ss, g_sa, g_sb)", [g[s, x] for x in (s, "a1", "b1")], ["1/2", 0, 0])
    yield proved(
        "C_sij = 2 g_ij",
        [[c[s, x, y] for x in free.coordinates] for y in free.coordinates],
        2 * g.expr,
        on=free,
    )


@entry("The space of all spectra is flat")
def b23() -> Derivation:
    """The connection is `int (d_i d_j L - alpha d_i L d_j L) d_k L/(4pi)`. Let `S^(-alpha)` be linear in the
    coordinates, as `c + a u + b v` at each frequency. Then the bracket vanishes. (At `alpha = 0`, let `L` be
    linear.)"""
    plane = ig.from_metric([[1, 0], [0, 1]], {"u": "R", "v": "R"}, constants=dict.fromkeys("abc", "R"))
    line = {"define": {"L": "-log(c + a*u + b*v)/alpha"}, "assuming": "c + a*u + b*v > 0"}
    yield proved("d_i d_j L = alpha d_i L d_j L", on=plane, **line)


@entry("Finite models do not inherit that flatness", REFUTED)
def b24() -> Derivation:
    """With free variance, AR(1) and MA(1) are flat for every `alpha`."""
    for m in arma(1, 0), arma(0, 1):
        yield proved("R(alpha)^l_kij = 0", on=m)
    yield """Larger models are not. Here is the curvature of the plane of the roots at `(1/2, -1/3)`, first
    with free variance and then with the variance fixed."""
    alpha = sympy.Symbol("alpha", real=True)
    for name, orders, *values in [
        ("AR(2)", (2, 0), "6(alpha^2 - 1)/7", "-2(4alpha^2 + 3)/7"),
        ("MA(2)", (0, 2), "6(alpha^2 - 1)/7", "-2(4alpha^2 + 3)/7"),
        ("ARMA(1, 1)", (1, 1), "6(1 + alpha)^2/7", "-2(4alpha^2 - 6alpha - 3)/7"),
    ]:
        found = []
        for m in arma(*orders), arma(*orders, variance=1):
            u, v = (x for x in m.coordinates if x.name != "s")
            found.append(m.sectional_curvature(u, v, alpha).subs({u: HALF, v: -THIRD}))
        yield proved(f"K_({name})", found, values)
    yield """A variant carries B23 over to these models. AR(2) refutes it, and ARMA(1, 1) is not flat even at
    `alpha = -1`, where that one curvature vanishes."""
    yield beware("R(0)^l_kij = 0", on=arma(2, 0))
    yield beware("R(-1)^l_kij = 0", on=arma(1, 1))


@entry("A spectrum has one minimum-phase factor", NOT_COMPUTABLE)
def b25() -> Derivation:
    """Up to sign, a stable system of minimum phase is fixed by its spectrum. This is a theorem about all such
    systems. An instance shows why the phase matters: `1 - b z` and `b - z` have the same modulus on the unit
    circle, and only one has its root outside."""
    yield proved("(1 - b cos(omega))^2 + (b sin(omega))^2 = (b - cos(omega))^2 + sin(omega)^2")


@entry("Alternating projections are the EM algorithm")
def b26() -> Derivation:
    """Fit the mixture `w Bin(2, a) + (1 - w) Bin(2, b)` to the frequencies (1/2, 1/5, 3/10), from
    `(w, a, b) = (1/3, 1/4, 2/3)`. Project on the joint laws with that marginal, and back on the model. EM
    instead weighs each value by its posterior and takes weighted means."""
    joint = "binomial(2, x)*(w*a^x*(1 - a)^(2 - x))^z*((1 - w)*b^x*(1 - b)^(2 - x))^(1 - z)"
    m = ig.from_density(joint, {"x": "0..2", "z": "0..1"}, dict.fromkeys("wab", "(0, 1)"))
    observed, start = fractions([5, 2, 3], 10), fractions([4, 3, 8], 12)
    before, after = ig.em(m, observed, start, hidden="z")
    density, (x, z) = m.density.subs(dict(zip(m.coordinates, start, strict=True))), m.sample
    weights = [
        [
            f * density.subs({x: k, z: j}) / (density.subs({x: k, z: 0}) + density.subs({x: k, z: 1}))
            for k, f in enumerate(observed)
        ]
        for j in (1, 0)
    ]
    by_em = [sum(weights[0]), *((w[1] + 2 * w[2]) / (2 * sum(w)) for w in weights)]
    yield proved("(w, a, b)", list(after.state), by_em)
    yield numeric("(KL_0, KL_1)", [before.divergence, after.divergence], "0.1582830497 0.05686558151")


@entry("Mean field is an e-projection")
def b27() -> Derivation:
    """Approximate `pi = (9, 1, 1, 9)/20` on two bits by a product `r` with means `u` and `v`. The divergence
    is stationary when each log odds is the mean of that of `pi`, given the other bit."""
    u, v = sympy.symbols("u v", positive=True)
    target = fractions([9, 1, 1, 9], 20)
    slope = kl([a * b for a in (1 - u, u) for b in (1 - v, v)], target).diff(u)
    yield proved("d_u KL(r||pi)", slope, "log(u/(1 - u)) - (2v - 1) log(9)", assuming=["u < 1", "v < 1"])
    yield """The products are not flat in the sense that would make this unique. A sweep leaves three of them
    in place."""
    for mean in fractions([1, 2, 3], 4):
        start = [[1 - mean, mean]] * 2
        swept = ig.mean_field([target[:2], target[2:]], start)[-1].state
        yield proved("(u, v)", [r[1] for r in swept], [mean, mean])


@entry("A Gibbs step is a projection")
def b28() -> Derivation:
    """Resampling the second of two bits turns `r` into `r'`, which keeps the first marginal of `r` and takes
    the conditional of the target `pi`. For any positive tables `r` and `pi`:"""
    r, target = (Matrix(2, 2, sympy.symbols(f"{name}1:5", positive=True)) for name in "rp")
    r, target = (r / sum(r)).tolist(), (target / sum(target)).tolist()
    moved = ig.gibbs_step(target, r, axis=1).state
    yield proved("KL(r||pi) = KL(r||r') + KL(r'||pi)", kl(r, target), kl(r, moved) + kl(moved, target))
    yield "With `pi = (1, 2, 3, 4)/10` and `r = (5, 1, 2, 4)/12`:"
    step = ig.gibbs_step([[1, 2], [3, 4]], [[5, 1], [2, 4]], axis=1)
    yield proved("r'", sympy.flatten(step.state), ["1/6", "1/3", "3/14", "2/7"])
    yield numeric("KL(r'||pi)", step.divergence, "0.087176693572388876350")


@entry("Gibbs sampling converges if it can move", NOT_COMPUTABLE)
def b29() -> Derivation:
    """By B28 the divergence never rises. That it tends to zero from every start is a limit theorem, and needs
    an irreducible chain. If `pi` is uniform on 00 and 11, a sweep from 00 goes nowhere."""
    state = [[1, 0], [0, 0]]
    for axis in 0, 1:
        state = ig.gibbs_step([[1, 0], [0, 1]], state, axis=axis).state
    yield proved("r'", sympy.flatten(state), [1, 0, 0, 0])


@entry("A round of boosting is a projection")
def b30() -> Derivation:
    """Five examples have the weight 1/5, and the learner errs on the last, so the margins `f` are 1, 1, 1, 1
    and `-1`. The new weights `r = w exp(-a f)` leave the learner no better than chance."""
    old, margins = fractions([1] * 5, 5), [1, 1, 1, 1, -1]
    step = ig.boosting_round(old, margins)
    yield proved("a", step.coefficient, "log(2)")
    yield proved("r", step.weights, fractions([1, 1, 1, 1, 4], 10))
    yield """They are the nearest such weights. For any other positive `v` with `v·f = 0`, and with the
    relative entropy `sum (v log(v/w) - v + w)` of positive measures:"""
    free = sympy.symbols("v1:5", positive=True)
    v = [*free, sum(free)]
    whole, first, second = (
        kl(p, q) - sum(p) + sum(q) for p, q in [(v, old), (v, step.weights), (step.weights, old)]
    )
    yield proved("KL(v||w) = KL(v||r) + KL(r||w)", whole, first + second)
