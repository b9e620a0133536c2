import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig

alpha = sympy.Symbol("alpha")
u, v, w = sympy.symbols("u v w", positive=True)


def textbook_riemann(g, cubic, xs, point):
    """R^l_kij at a point by the plain formulas on SymPy matrices, for α = 1."""
    axes, inverse = range(len(xs)), g.adjugate() / g.det(method="berkowitz")

    def first(i, j, k):
        return (g[j, k].diff(xs[i]) + g[i, k].diff(xs[j]) - g[i, j].diff(xs[k]) - cubic[i][j][k]) / 2

    gamma = {
        (k, i, j): sum(inverse[k, l] * first(i, j, l) for l in axes) for k in axes for i in axes for j in axes
    }
    at = {index: value.xreplace(point) for index, value in gamma.items()}

    def half(l, k, i, j):
        return gamma[l, j, k].diff(xs[i]).xreplace(point) + sum(at[l, i, m] * at[m, j, k] for m in axes)

    return {
        (l, k, i, j): half(l, k, i, j) - half(l, k, j, i) for l, k, i, j in itertools.product(axes, repeat=4)
    }


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([0, 1, u, v, u * v, 1 / u, v**2, 1 / (u + v)]), min_size=7, max_size=7))
def test_riemann_agrees_with_the_plain_formula(entries):
    g = sympy.Matrix([[entries[0] + 30, entries[1]], [entries[1], entries[2] - 20]])
    cubic = [[[sympy.S(entries[3 + i + j + k]) for k in (0, 1)] for j in (0, 1)] for i in (0, 1)]
    riemann, point = (
        ig.from_metric(g, [u, v], cubic=cubic).riemann(1),
        {u: sympy.S(2), v: sympy.Rational(1, 3)},
    )
    for index, expected in textbook_riemann(g, cubic, [u, v], point).items():
        assert riemann[index].xreplace(point) == expected


def test_published_curvatures():
    assert float(ig.catalog.gamma().sectional_curvature(0, 1).evalf([1, 5])) == pytest.approx(-0.456303691440)
    assert float(ig.catalog.beta().sectional_curvature(0, 1).evalf([2, 3])) == pytest.approx(-0.475710484451)
    assert ig.catalog.bivariate_normal().scalar_curvature().expr == sympy.Rational(-9, 2)
    assert ig.catalog.normal().sectional_curvature(0, 1, alpha).expr == (alpha**2 - 1) / 2


@pytest.mark.parametrize(
    "declaration",
    [
        {"parameters": {"b": "R"}, "where": "b != 0"},
        {"parameters": [sympy.Symbol("b", real=True, nonzero=True)]},
    ],
)
def test_a_squared_rate_needs_no_piecewise(declaration):
    family = ig.from_density("b^2*exp(-b^2*x)", {"x": "(0, oo)"}, **declaration)
    assert family.metric()[0, 0] == 4 / family.coordinates[0] ** 2
    assert family.metric().conditions is sympy.true


def test_schwarzschild_is_ricci_flat_but_curved():
    entries = ["-(1 - 2*M/r)", "1/(1 - 2*M/r)", "r^2", "r^2*sin(theta)^2"]
    rows = [[entry if i == j else 0 for j in range(4)] for i, entry in enumerate(entries)]
    ranges = {"t": "R", "r": "(2*M, oo)", "theta": "(0, pi)", "phi": "(0, 2*pi)"}
    space = ig.from_metric(rows, ranges, constants={"M": "(0, oo)"})
    assert space.ricci().expr.is_zero_matrix
    assert space.is_flat().status == space.has_constant_curvature().status == "refuted"
    assert ig.verify(space.volume_element(), "r^2*sin(theta)", on=space)


def test_a_null_diagonal_is_inverted():
    assert ig.from_metric([[0, u], [u, 0]], [u, v]).inverse_metric().expr == sympy.Matrix(
        [[0, 1 / u], [1 / u, 0]]
    )


def test_a_connection_with_torsion_and_its_dual():
    sphere = ig.from_metric([[1, 0], [0, "sin(a)^2"]], {"a": "(0, pi)", "b": "(0, 2*pi)"})
    compass = sphere.affine_connection({("b", "a", "b"): "cot(a)"})
    assert ig.verify(compass.riemann(), 0) and ig.verify(compass.torsion()[1, 0, 1], "cot(a)", on=sphere)
    assert ig.verify(compass.dual().christoffel(), compass.christoffel())
    assert not compass.is_flat() and sphere.has_constant_curvature()


def test_raising_lowering_and_the_covariant_derivative():
    family = ig.catalog.gamma()
    raised = family.raise_index(family.cubic(), 1)
    assert raised.variance == "dud" and ig.verify(family.lower_index(raised, 1), family.cubic())
    assert ig.verify(family.covariant_derivative(family.metric(), alpha), alpha * family.cubic())
    assert ig.verify(family.covariant_derivative(family.inverse_metric()), 0)


def test_a_known_geodesic_solves_the_equations():
    t = sympy.Symbol("t", real=True)
    path = {
        sympy.Function("mu")(t): sympy.sqrt(2) * sympy.tanh(t),
        sympy.Function("sigma")(t): 1 / sympy.cosh(t),
    }
    for equation in ig.catalog.normal().geodesic_equations(time=t):
        assert ig.verify(equation.lhs.subs(path).doit(), 0)


def test_a_submanifold_is_the_curved_family():
    curve = ig.catalog.normal().submanifold({"mu": "t", "sigma": "t"}, {"t": "(0, oo)"})
    direct = ig.from_density("exp(-(x - t)^2/(2*t^2))/sqrt(2*pi*t^2)", {"x": "R"}, {"t": "(0, oo)"})
    assert curve.connection(alpha).expr == direct.connection(alpha).expr
    assert curve.entropy().expr == direct.entropy().expr
    with pytest.raises(ig.DomainError, match="leaves the old domain"):
        ig.catalog.normal().submanifold({"mu": "t", "sigma": "t"}, {"t": "R"})


def test_a_divergence_gives_the_metric_and_a_non_divergence_is_refused():
    induced = ig.from_divergence("log(c/b) + b/c - 1", {"b": "(0, oo)"}, second=["c"])
    (b,) = induced.coordinates
    assert (induced.metric()[0, 0], induced.cubic()[0, 0, 0]) == (1 / b**2, -2 / b**3)
    with pytest.raises(ig.StructureError, match="not a divergence"):
        ig.from_divergence("b - b'", {"b": "R"})


def test_results_are_in_the_callers_symbols():
    x, mu, sigma = sympy.Symbol("x"), sympy.Symbol("mu"), sympy.Symbol("sigma", positive=True)
    density = sympy.exp(-sympy.Abs(x - mu) / sigma) / (2 * sigma)
    family = ig.from_density(density, {x: sympy.Interval(-sympy.oo, sympy.oo)}, [mu, sigma])
    assert sympy.sympify(family.metric()).subs(sigma, 2) == sympy.eye(2) / 4


def test_threads_pickles_and_the_callers_precision_change_nothing():
    family, point = ig.catalog.student_t(), [0, 2, "7/2"]
    before = mpmath.mp.prec, flint.ctx.prec
    with ThreadPoolExecutor(4) as pool, mpmath.workdps(5):
        values = list(pool.map(lambda _: family.scalar_curvature().evalf(point, digits=40), range(4)))
    assert (mpmath.mp.prec, flint.ctx.prec) == before
    copies = (
        pickle.loads(pickle.dumps(family)).scalar_curvature(),
        pickle.loads(pickle.dumps(family.scalar_curvature())),
    )
    assert all(abs(copy.evalf(point, digits=50) - value) < 1e-40 for copy in copies for value in values)
