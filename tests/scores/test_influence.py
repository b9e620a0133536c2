"""Influence functions and what follows from them, against quadrature and SciPy's densities."""

import numpy as np
import pytest
import sympy
from scipy import optimize, stats

import infogeo_sym as ig

# A density, a point, an outlier, and the nodes and weights of a rule over the sample space.
STEP = 0.02
GRID = np.arange(-30, 14, STEP)
LINE, HALF = (GRID, STEP), (np.exp(GRID), STEP * np.exp(GRID))
CASES = {
    "normal": (stats.norm.pdf, (0.5, 1.25), 3.0, LINE),
    "exponential": (lambda x, b: stats.expon.pdf(x, scale=1 / b), (1.5,), 2.0, HALF),
    "gamma": (lambda x, a, b: stats.gamma.pdf(x, a, scale=1 / b), (2.5, 1.5), 4.0, HALF),
    "lognormal": (lambda x, m, s: stats.lognorm.pdf(x, s, scale=np.exp(m)), (0.5, 0.75), 5.0, HALF),
    "poisson": (stats.poisson.pmf, (2.5,), 6, (np.arange(80), 1.0)),
}
C = 0.3
# Each score beside its definition in a = ⟨f g^γ⟩ and b = ⟨g^(1+γ)⟩, at γ = C.
SCORES = {
    "density power": (ig.DensityPower("c"), lambda a, b: b - (1 + C) * a / C),
    "pseudo-spherical": (ig.PseudoSpherical("c"), lambda a, b: -a / b ** (C / (1 + C))),
    "holder": (
        ig.Holder("(z - 1)**2 - z**(1 + c)", "z", "c"),
        lambda a, b: b * ((a / b - 1) ** 2 - (a / b) ** (1 + C)),
    ),
}


def contaminated_estimate(name, definition, epsilon):
    density, theta, outlier, (nodes, weights) = CASES[name]
    truth = density(nodes, *theta) * weights

    def score(t):
        g = density(nodes, *t)
        a = (1 - epsilon) * truth @ g**C + epsilon * density(outlier, *t) ** C
        return definition(a, np.sum(weights * g ** (1 + C)))

    def gradient(t):
        return [(score(t + e) - score(t - e)) / 2e-5 for e in np.eye(len(t)) * 1e-5]

    return optimize.root(gradient, theta, tol=1e-9, options={"eps": 1e-8}).x


@pytest.mark.parametrize("kind", SCORES)
@pytest.mark.parametrize("name", CASES)
def test_the_influence_function_is_the_effect_of_a_small_contamination(family, name, kind):
    (score, definition), (_, theta, outlier, _) = SCORES[kind], CASES[name]
    influence = score.influence(family(name))
    assert influence.is_closed_form == (name != "poisson")
    above, below = (contaminated_estimate(name, definition, e) for e in (2e-4, -2e-4))
    assert influence.lambdify()(*theta, outlier, C) == pytest.approx((above - below) / 4e-4, rel=1e-4)


@pytest.mark.parametrize("name", CASES)
def test_the_sandwich_is_the_second_moment_of_the_influence(family, name):
    density, theta, _, (nodes, weights) = CASES[name]
    score, model = ig.DensityPower(C), family(name)
    mass = density(nodes, *theta) * weights
    kept = mass > 1e-16
    values = score.influence(model).lambdify()(*theta, nodes[kept])
    variance = values.T @ (values * mass[kept, None])
    assert mass[kept] @ values == pytest.approx(0, abs=1e-8)
    assert np.array(score.variance(model).evalf(theta), float) == pytest.approx(variance, rel=1e-7, abs=1e-9)
    best = np.array(model.inverse_metric().evalf(theta), float)
    assert np.array(score.efficiency(model).evalf(theta), float) == pytest.approx(
        np.diag(best) / np.diag(variance)
    )
    joint = (np.linalg.det(best) / np.linalg.det(variance)) ** (1 / len(theta))
    assert float(score.efficiency(model, joint=True).evalf(theta)) == pytest.approx(joint)


def test_gamma_zero_is_maximum_likelihood(family):
    model, point = family("gamma"), {"a": 2, "b": 3, "x": 5}
    inverse = np.array(model.inverse_metric().evalf((2, 3)), float)
    expected = inverse @ [np.log(15) - (1 - np.euler_gamma), 2 / 3 - 5]
    for kind in (ig.DensityPower, ig.PseudoSpherical, ig.GammaScore):
        for value in (
            kind(0).influence(model).evalf(point),
            kind("c").influence(model).evalf(point | {"c": 0}),
        ):
            assert np.array(value, float) == pytest.approx(expected)


def test_the_condition_of_existence_is_kept(family):
    influence = ig.DensityPower(1).influence(family("gamma"))
    with pytest.raises(ig.DomainError, match="a > 1/2"):
        influence.evalf({"a": "1/3", "b": 1, "x": 1})


def test_the_estimating_equations_vanish_at_the_fit(family):
    data, model = [0.1, 0.9, 1.3, 1.8, 2.0, 2.6, 3.1, 4.4, 30.0], family("normal")
    score = ig.Holder("(z - 1)**2 - z**(3/2)", "z", "1/2")
    point = dict(zip(model.coordinates, score.fit(model, data).values, strict=True))
    for equation in score.estimating_equations(model):
        means = {
            m: sum(m.args[0].subs(model.sample[0], x) for x in data) / len(data)
            for m in equation.atoms(sympy.core.function.AppliedUndef)
        }
        side = equation.lhs.xreplace(means)
        assert abs(side.subs(point)) < 1e-9 < abs(side.subs({s: v + 0.01 for s, v in point.items()}))


@pytest.mark.parametrize(
    ("name", "component"),
    [("normal", 0), ("normal", 1), ("normal", None), ("exponential", 0), ("gamma", None), ("poisson", 0)],
)
def test_the_gross_error_sensitivity_is_the_largest_influence(family, name, component):
    _, theta, _, (nodes, _) = CASES[name]
    score, model = SCORES["density power"][0], family(name)
    values = score.influence(model).lambdify()(*theta, nodes[nodes < 60], C)
    sizes = np.linalg.norm(values, axis=1) if component is None else abs(values[:, component])
    found = score.gross_error_sensitivity(model, (*theta, C), component=component)
    assert sizes.max() * (1 - 1e-9) <= float(found) <= sizes.max() * 1.001
    assert found.is_exact == (component is not None and name != "poisson")


def test_the_sensitivity_follows_the_location_and_the_scale(family):
    score = ig.GammaScore("1/2")
    near, far = (
        float(score.gross_error_sensitivity(family("normal"), at)) for at in [(0, 1), (10**6, "1/1000")]
    )
    assert far == pytest.approx(near / 1000)
    assert float(score.gross_error_sensitivity(family("laplace"), (3, 1), component="m")) == pytest.approx(
        1.5
    )


def test_an_unbounded_influence_has_infinite_sensitivity(family):
    assert ig.KullbackLeibler().gross_error_sensitivity(family("normal")).expr == sympy.oo
    score = ig.PseudoSpherical("1/2")
    spike = score.gross_error_sensitivity(family("gamma"), {"a": "4/5", "b": 1})
    assert (spike.expr, spike.x) == (sympy.oo, 0)
    with pytest.raises(ig.UnsupportedError, match="depends on the sign"):
        score.influence_at_infinity(family("gamma"), 0)
    assert list(score.influence_at_infinity(family("gamma"), 0, where="a > 1")) == [0, 0]


def test_limits_that_differ_by_direction_need_an_end(family):
    with pytest.raises(ig.StructureError, match="direction"):
        ig.KullbackLeibler().influence_at_infinity(family("normal"))
    assert list(ig.KullbackLeibler().influence_at_infinity(family("normal"), "-oo")) == [-sympy.oo, sympy.oo]
    with pytest.raises(ig.StructureError, match="bounded"):
        ig.DensityPower(1).is_redescending(family("bernoulli"))


def test_what_estimates_nothing_is_refused(family):
    with pytest.raises(ig.StructureError, match="not proper"):
        ig.Composite("-a", "z", "z").influence(family("normal"))
    with pytest.raises(ig.StructureError, match="no derivative"):
        ig.Holder("abs(z - 1) - z**2", "z", 1).influence(family("normal"))
    with pytest.raises(ig.InputError, match="another name"):
        ig.DensityPower("s").influence(family("normal"))


def test_the_picture_draws_the_influence(family):
    figure = pytest.importorskip("matplotlib.figure")
    from infogeo_sym.plot.scores import influence

    ax = influence(
        [ig.PseudoSpherical(1), ig.KullbackLeibler()],
        family("normal"),
        (0, 1),
        component="m",
        ax=figure.Figure().subplots(),
    )
    (x, robust), (_, plain) = (line.get_data() for line in ax.lines[1:])
    assert x.min() < -4 < 4 < x.max()
    assert robust == pytest.approx(2**1.5 * x * np.exp(-(x**2) / 2)) and plain == pytest.approx(x)


def test_the_sensitivity_looks_at_every_outcome_of_a_long_run():
    model = ig.from_density(
        "binomial(n, x)*p**x*(1 - p)**(n - x)", {"x": "0..n"}, {"p": "(0, 1)"}, constants={"n": "1..oo"}
    )
    x = np.arange(31)
    p, s = stats.binom.pmf(x, 30, 0.3), (x - 9) / 0.21
    expected = abs(p**0.5 * s - p**1.5 @ s) / (p**1.5 @ s**2)
    found = ig.DensityPower(0.5).gross_error_sensitivity(model, (0.3, 30))
    assert (float(found), found.x) == (pytest.approx(expected.max()), expected.argmax())
