"""The claims B1–B20 and B26–B30 of the literature on dually flat spaces."""

import mpmath
import pytest
import sympy
from sympy import Rational as R

import infogeo_sym as ig
from infogeo_sym.families.finite import table_kl


def near(value, text, digits=18):
    with mpmath.workdps(40):
        return abs(value - mpmath.mpf(text)) < mpmath.mpf(10) ** -digits


def same(a, b):
    return sympy.simplify(sympy.expand_log(sympy.sympify(a) - b, force=True)) == 0


@pytest.fixture(scope="module")
def model():
    """An exponential family with no special structure, in its natural coordinates."""
    density = "(1 + x) * exp(s*x + t*x^3)"
    return ig.from_density(density, {"x": "0..3"}, {"s": "R", "t": "R"}, normalize=True)


@pytest.fixture(scope="module")
def square():
    """The distributions on four outcomes, with the independent ones among them."""
    cells = "Piecewise((a, Eq(x, 1)), (b, Eq(x, 2)), (c, Eq(x, 3)), (1 - a - b - c, True))"
    full = ig.from_density(cells, {"x": "0..3"}, dict.fromkeys("abc", "(0, 1)"), where="a + b + c < 1")
    return full, full.submanifold(["(1 - u)*v", "u*(1 - v)", "u*v"], dict.fromkeys("uv", "(0, 1)"))


P, Q = ["1/3", "-1/7"], ["-1/2", "1/9"]


def brute_kl(model, p, q):
    first, second = (model.density.subs(dict(zip(model.coordinates, map(R, z), strict=True))) for z in (p, q))
    return str(sum((first * sympy.log(first / second)).subs(model.sample[0], k) for k in range(4)).evalf(30))


def test_b1_the_potential_gives_g_and_c(model):
    hessian = ig.from_potential(model.legendre().psi.expr, model.coordinates)
    assert ig.verify(hessian.metric(), model.metric(), on=model)
    assert ig.verify(hessian.cubic(), model.cubic(), on=model)
    assert not any(sympy.flatten(model.connection(1).tolist()))


def test_b2_dual_coordinates(model):
    dual = model.legendre()
    assert ig.verify(dual.eta, model.expectation(list(dual.statistics)), on=model)
    jacobian = sympy.Matrix(dual.eta.tolist()).jacobian(model.coordinates)
    assert ig.verify(jacobian, model.metric(), on=model)
    phi, eta = dual.phi_of_eta, dual.eta.evalf(P, digits=40)
    at = dict(zip(dual.dual().coordinates, eta, strict=True))
    slopes = dual.dual().tensor([phi.expr.diff(y) for y in at], "d").evalf(at, digits=25)
    assert all(map(near, slopes, P))
    with mpmath.workdps(40):
        assert near(dual.psi.evalf(P, 25) + phi.evalf(at, 25), eta[0] / 3 - eta[1] / 7)


def test_b3_phi_is_the_negative_entropy_less_the_carrier():
    binomial = ig.from_density("binomial(2, x)*p^x*(1 - p)^(2 - x)", {"x": "0..2"}, {"p": "(0, 1)"})
    half = {binomial.coordinates[0]: R(1, 2)}
    assert same(binomial.legendre().phi.subs(half), -2 * sympy.log(2))
    assert same(binomial.entropy().subs(half), 3 * sympy.log(2) / 2)


def test_b4_the_normal_family():
    dual = ig.catalog.normal().legendre()
    (mu, sigma), (t1, t2) = dual.chart.coordinates, dual.primal().coordinates
    assert same(dual.psi_of_theta.expr, -(t1**2) / (4 * t2) + sympy.log(-sympy.pi / t2) / 2)
    assert same(dual.psi.expr, mu**2 / (2 * sigma**2) + sympy.log(2 * sympy.pi * sigma**2) / 2)
    assert dual.eta.tolist() == [mu, mu**2 + sigma**2]


def test_b5_the_simplex(square):
    dual, rest = square[0].legendre(), 1 - sum(square[0].coordinates)
    assert dual.theta.tolist() == [sympy.log(p) - sympy.log(rest) for p in square[0].coordinates]
    assert dual.psi.expr == -sympy.log(rest)


def test_b6_mixture_weights_are_m_affine():
    density = "a/4 + b*x/6 + (1 - a - b)*x^2/14"
    mixture = ig.from_density(density, {"x": "0..3"}, dict.fromkeys("ab", "(0, 1)"), where="a + b < 1")
    dual = mixture.legendre()
    assert tuple(dual.eta) == mixture.coordinates
    assert not any(sympy.flatten(mixture.connection(-1).tolist()))
    assert ig.verify(dual.phi, -mixture.entropy(), on=mixture)
    assert ig.verify(
        sympy.Matrix(dual.theta.tolist()).jacobian(mixture.coordinates), mixture.metric(), on=mixture
    )


def test_b7_the_gradient_of_the_dual_potential_is_theta():
    dual = ig.from_potential("log(1 + exp(t))", {"t": "R"}).legendre().dual().legendre()
    assert near(dual.psi.evalf(["1/4"], 25), "-0.56233514461880835029")
    assert near(dual.eta.evalf(["1/4"], 25)[0], "-1.0986122886681096914")


def test_b8_flat_families_of_neither_kind():
    density = "1/(pi^2*(1 + (x - m)^2)*(1 + (y - n)^2))"
    cauchy = ig.from_density(density, {"x": "R", "y": "R"}, {"m": "R", "n": "R"})
    m, n = cauchy.coordinates
    assert cauchy.structure is None
    assert not any(sympy.flatten(cauchy.connection("alpha").tolist()))
    assert same(cauchy.legendre().psi.expr, (m**2 + n**2) / 4)


def test_b9_the_canonical_divergence_ignores_affine_changes(model):
    s, t = model.coordinates
    psi = model.legendre().psi.expr.subs({s: 2 * s + t - 1, t: s - t}, simultaneous=True) + 5 * s - 3
    changed = ig.from_potential(psi, [s, t]).legendre().divergence([1, 0], [0, "1/2"])
    assert near(
        changed.evalf(digits=25), model.legendre().divergence([1, 1], ["-1/2", "-1/2"]).evalf(digits=25)
    )


def test_b10_kl_is_the_canonical_divergence_reversed(model):
    assert near(model.legendre().divergence(Q, P).evalf(digits=25), brute_kl(model, P, Q))
    assert near(model.kl(P, Q).evalf(digits=25), brute_kl(model, P, Q))


def test_b11_the_direction_of_the_divergences():
    coin, f, g = ig.catalog.bernoulli(), ["1/2"], ["1/10"]
    for one in (coin.legendre().divergence(f, g), coin.alpha_divergence(f, g, 1)):
        assert near(one.evalf(digits=25), "0.36806420716849706991")
    for other in (coin.kl(f, g), coin.alpha_divergence(f, g, -1)):
        assert near(other.evalf(digits=25), "0.51082562376599068321")


def test_b12_a_divergence_is_no_distance():
    coin, s = ig.catalog.bernoulli(), sympy.Symbol("s", real=True)
    assert near(coin.kl([0.1], [0.9]).evalf(), "1.75777966187", 11)
    assert near(coin.kl([0.1], [0.5]).evalf() + coin.kl([0.5], [0.9]).evalf(), "0.878889830934", 11)
    assert coin.kl(["1/3"], [R(1, 3) + s]).expr.diff(s, 2).subs(s, 0) / 2 == R(9, 4)


def test_b13_the_dual_divergence_is_the_reverse(model):
    dual = model.legendre()
    p, q = (dual.eta.evalf(point, digits=40) for point in (P, Q))
    assert near(
        dual.dual().legendre().divergence(q, p).evalf(digits=25), dual.divergence(P, Q).evalf(digits=25)
    )


def test_b14_pythagoras(square):
    dual, p = square[0].legendre(), [0.2, 0.3, 0.4]
    foot = dual.m_projection(p, square[1])
    assert foot.point.tolist() == [R(9, 50), R(14, 50), R(21, 50)] and foot.is_unique
    whole, first, second, defect = dual.pythagoras(p, foot.point, ["1/4"] * 3)
    assert near(whole.evalf(digits=25), "0.10644013528622315165")
    assert near(first.evalf(digits=25), "0.0040217432304824318402")
    assert near(second.evalf(digits=25), "0.10241839205574071981")
    assert defect.expr == 0 and same(first.expr, foot.divergence.expr)


def test_b15_the_gradient_of_the_divergence(model):
    r = sympy.Matrix(model.coordinates)
    gradient = sympy.Matrix([model.legendre().divergence(P, model.coordinates).expr]).jacobian(r)
    expected = model.metric().expr * (r - sympy.Matrix(list(map(R, P))))
    assert ig.verify(model.tensor(list(gradient), "d"), model.tensor(list(expected), "d"), on=model)


def test_b16_mixed_coordinates_are_orthogonal(model):
    assert model.metric()[0, 1] != 0
    mixed = model.legendre().mixed([0])
    at = [model.legendre().eta.evalf(P, digits=30)[0], P[1]]
    assert mixed.metric()[0, 1] == 0
    assert mixed.metric().evalf(at)[0][0] == pytest.approx(1 / model.metric().evalf(P)[0][0])


def test_b17_the_likelihood_is_a_divergence():
    normal, data, u = ig.catalog.normal(), [1, 2, 6], [R(1, 2), 3]
    fit, at = normal.mle(data), dict(zip(normal.coordinates, u, strict=True))
    likelihood = sum(sympy.log(normal.density.subs(at).subs(normal.sample[0], x)) for x in data) / 3
    expected = normal.legendre().phi_of_eta.evalf(fit.means) - float(likelihood)
    assert normal.kl(fit, u).evalf() == pytest.approx(expected, rel=1e-13)


def test_b18_a_curved_family_does_not_match_the_means():
    curved = ig.catalog.normal().submanifold(["u", "u"], {"u": "(0, oo)"})
    (u,) = curved.mle(means=[1, 3])
    assert same(u, (sympy.sqrt(13) - 1) / 2)
    assert same(3 - 2 * u**2, sympy.sqrt(13) - 4)


def test_b19_the_centred_gaussian():
    ranges = {"a": "(0, oo)", "b": "R", "c": "(0, oo)"}
    density = "exp(-(a*x^2 + 2*b*x*y + c*y^2)/2)"
    gaussian = ig.from_density(density, {"x": "R", "y": "R"}, ranges, where="a*c > b^2", normalize=True)
    (a, b, c), psi = gaussian.coordinates, gaussian.legendre().psi.expr
    assert same(sympy.exp(psi), 2 * sympy.pi / sympy.sqrt(a * c - b**2))
    inverse = sympy.Matrix([[a, b], [b, c]]).inv()
    assert same(psi.diff(a), -inverse[0, 0] / 2) and same(psi.diff(b), -inverse[0, 1])


def test_b20_the_moment_needs_the_normaliser():
    gaussian = ig.from_density("exp(-k*x^2/2)", {"x": "R"}, {"k": "(0, oo)"}, normalize=True)
    (k,) = gaussian.coordinates
    assert gaussian.legendre().psi.expr.diff(k).subs(k, 1) == R(-1, 2)


def test_b26_em_is_em():
    density = "binomial(2, x) * (w*a^x*(1 - a)^(2 - x))^z * ((1 - w)*b^x*(1 - b)^(2 - x))^(1 - z)"
    joint = ig.from_density(density, {"x": "0..2", "z": "0..1"}, dict.fromkeys("wab", "(0, 1)"))
    before, after = ig.em(joint, ["1/2", "1/5", "3/10"], ["1/3", "1/4", "2/3"], hidden="z")
    assert after.state == (R(616275, 1408771), R(12882, 114125), R(154358, 247655))
    assert near(before.divergence.evalf(), "0.1582830497", 10)
    assert near(after.divergence.evalf(), "0.05686558151", 11)


@pytest.mark.parametrize("mean", [R(1, 4), R(3, 4), R(1, 2)])
def test_b27_mean_field_has_several_solutions(mean):
    start = [[1 - mean, mean]] * 2
    assert ig.mean_field([[9, 1], [1, 9]], start)[1].state == start


def test_b27_mean_field_is_the_e_projection(square):
    foot = square[0].legendre().e_projection(["1/20", "1/20", "9/20"], square[1])
    assert not foot.is_unique
    assert [float(u) for u in foot.parameters.evalf()] in ([0.25, 0.25], [0.75, 0.75])


def test_b28_the_gibbs_step():
    pi, r = [[0.1, 0.2], [0.3, 0.4]], [["5/12", "1/12"], ["2/12", "4/12"]]
    step = ig.gibbs_step(pi, r, axis=1)
    assert step.state == [[R(1, 6), R(1, 3)], [R(3, 14), R(2, 7)]]
    assert near(table_kl(r, pi).evalf(digits=25), "0.36293779032223102376")
    assert near(table_kl(r, step.state).evalf(digits=25), "0.27576109674984214741")
    assert near(step.divergence.evalf(digits=25), "0.087176693572388876350")


def test_b29_gibbs_sampling_needs_irreducibility():
    for axis in (0, 1):
        step = ig.gibbs_step([[1, 0], [0, 1]], [[1, 0], [0, 0]], axis)
        assert step.state == [[1, 0], [0, 0]] and step.divergence.expr == sympy.log(2)


def test_b30_a_boosting_round():
    result = ig.boosting_round(["1/5"] * 5, [1, 1, 1, 1, -1])
    assert result.coefficient == sympy.log(2)
    assert result.weights == [R(1, 10)] * 4 + [R(2, 5)]
    assert result.divergence.evalf() == pytest.approx(1 - 0.8)
