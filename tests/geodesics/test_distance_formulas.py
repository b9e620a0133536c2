"""Closed-form distances, against published formulas and against the numeric geodesic."""

import itertools
import pickle

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig

POSITIVE = "(0, oo)"


def normal(mean, deviation, parameters):
    density = f"exp(-(x - ({mean}))^2/(2*({deviation})^2))/(sqrt(2*pi)*({deviation}))"
    return ig.from_density(density, {"x": "R"}, parameters)


def published(m1, s1, m2, s2):
    return mpmath.sqrt(2) * mpmath.acosh(1 + ((m1 - m2) ** 2 / 2 + (s1 - s2) ** 2) / (2 * s1 * s2))


def symbolic(manifold):
    return manifold.distance(*([f"{x}_{k}" for x in manifold.coordinates] for k in "pq"))


NORMAL = normal("m", "s", {"m": "R", "s": POSITIVE})


def test_normal_distance_is_the_stated_figure():
    d = NORMAL.distance((0, 1), (3, 1))
    assert d.expr == sympy.sqrt(2) * sympy.acosh(sympy.Rational(13, 4))
    with mpmath.workdps(60):
        assert abs(d.evalf(digits=50) - mpmath.sqrt(2) * mpmath.acosh(mpmath.mpf(13) / 4)) < 1e-49


def test_result_is_in_the_callers_symbols():
    a, b = sympy.symbols("a b", positive=True)
    d = NORMAL.distance((0, a), (3, b))
    assert d.expr.free_symbols == {a, b}
    assert float(d.subs({a: 1, b: 2})) == pytest.approx(float(published(0, 1, 3, 2)))
    assert float(pickle.loads(pickle.dumps(d)).evalf([1, 2])) == pytest.approx(float(published(0, 1, 3, 2)))


@pytest.mark.parametrize(
    ("mean", "deviation", "parameters", "p", "q"),
    [
        ("a", "exp(b)", {"a": "R", "b": "R"}, (0, -1), (3, 2)),
        ("-a/(2*b)", "sqrt(-1/(2*b))", {"a": "R", "b": "(-oo, 0)"}, (1, -1), (-3, -2)),
        ("a", "sqrt(b - a^2)", {"a": "R", "b": "(a^2, oo)"}, (1, 2), (-3, 10)),
        ("a + b^3", "exp(a - b)", {"a": "R", "b": "R"}, (1, 2), (0, -1)),
        ("a*cos(b)", "a*sin(b)", {"a": POSITIVE, "b": "(0, pi)"}, (1, 1), (2, 3)),
    ],
)
def test_normal_in_any_chart(mean, deviation, parameters, p, q):
    family = normal(mean, deviation, parameters)
    d = symbolic(family)
    moments = [family.chart.read(text) for text in (mean, deviation)]
    values = [float(e.subs(dict(zip(family.coordinates, at, strict=True)))) for at in (p, q) for e in moments]
    assert d.is_closed_form
    assert float(d.evalf([*p, *q])) == pytest.approx(float(published(*values)), rel=1e-12)


CLOSED = {
    name: getattr(ig.catalog, name)
    for name in [
        "cauchy",
        "logistic",
        "weibull",
        "inverse_gaussian",
        "gumbel",
        "bernoulli",
        "poisson",
        "geometric",
        "lindley",
    ]
} | {
    "simplex": lambda: ig.catalog.get("categorical(4)"),
    "softmax": lambda: ig.from_potential("log(1 + exp(a) + exp(b))", {"a": "R", "b": "R"}),
    "normal times Poisson": lambda: ig.from_metric(
        [["1/s^2", 0, 0], [0, "1/l", 0], [0, 0, "2/s^2"]], {"m": "R", "l": POSITIVE, "s": POSITIVE}
    ),
    "two Poissons by total and share": lambda: ig.from_metric(
        [["1/a", 0], [0, "a/(b*(1 - b))"]], {"a": POSITIVE, "b": "(0, 1)"}
    ),
    "disc": lambda: ig.from_metric(
        [["4/(1 - x^2 - y^2)^2", 0], [0, "4/(1 - x^2 - y^2)^2"]], {"x": "R", "y": "R"}, where="x^2 + y^2 < 1"
    ),
    "lune": lambda: ig.from_metric([[1, 0], [0, "cos(t)^2"]], {"t": "(-pi/2, pi/2)", "f": "(0, 1)"}),
    "Fermi": lambda: ig.from_metric([[1, 0], [0, "cosh(r)^2"]], {"r": "R", "f": "R"}),
    "correlation": lambda: ig.from_metric([["(1 + r^2)/(1 - r^2)^2"]], {"r": "(-1, 1)"}),
}


@pytest.mark.parametrize("name", CLOSED)
def test_formula_is_the_length_of_the_numeric_geodesic(name):
    manifold = CLOSED[name]()
    p, q = (
        [at[x] for x in manifold.coordinates] for at in itertools.islice(manifold.chart.domain.points(), 2)
    )
    d = symbolic(manifold)
    assert d.is_closed_form
    assert abs(d.evalf([*p, *q], 20) - manifold.distance(p, q, method="numeric").evalf(digits=20)) < 1e-17


def test_simplex_distance_is_bhattacharyyas_angle():
    d = ig.catalog.get("categorical(3)").distance(("1/2", "1/4"), ("1/10", "3/10"))
    overlap = sum(map(mpmath.sqrt, (1 / 20, 3 / 40, 3 / 20)))
    assert float(d.evalf()) == pytest.approx(float(2 * mpmath.acos(overlap)), rel=1e-13)


def test_arc_length_without_an_antiderivative_stays_an_integral():
    d = ig.from_potential("loggamma(a)", {"a": POSITIVE}).distance(3, 1)
    assert not d.is_closed_form
    assert abs(d.evalf() - mpmath.quad(lambda a: mpmath.sqrt(mpmath.psi(1, a)), [1, 3])) < 1e-13


def test_constants_stay_symbols_or_are_fixed_by_a_point():
    plane = ig.from_metric([["c/y^2", 0], [0, "c/y^2"]], {"x": "R", "y": POSITIVE}, constants={"c": POSITIVE})
    assert abs(plane.distance((0, 1), (0, 5)).evalf({"c": 4}) - 2 * mpmath.log(5)) < 1e-14
    assert abs(plane.distance({"x": 0, "y": 1, "c": 9}, (0, 5)).evalf() - 3 * mpmath.log(5)) < 1e-14


def test_a_point_is_at_distance_zero_from_itself():
    assert NORMAL.distance(("1/3", 2), ("1/3", 2)).expr == 0
    assert symbolic(NORMAL).evalf(["1/3", "1/7", "1/3", "1/7"]) == 0
    assert symbolic(ig.catalog.get("categorical(3)")).lambdify()(0.3, 0.2, 0.3, 0.2) == 0


def test_formula_is_withheld_where_its_geodesic_leaves_the_domain():
    strip = normal("m", "s", {"m": "R", "s": "(0, 2)"})
    assert not symbolic(strip).is_closed_form
    assert strip.distance((0, 1), (1, 1)).expr == NORMAL.distance((0, 1), (1, 1)).expr
    with pytest.raises(ig.ConvergenceError, match="inside the domain"):
        strip.distance((0, 1), (10, 1)).evalf()
    assert symbolic(normal("m", "s", {"m": "(0, 5)", "s": "(1, oo)"})).is_closed_form


def test_a_constant_can_turn_an_edge_the_wrong_way():
    def plane(extent):
        metric = [["exp(-2*c*t)", 0], [0, "c^2"]]  # the height is exp(c·t), so t > 0 is convex only for c > 0
        return ig.from_metric(metric, {"x": "R", "t": POSITIVE}, constants={"c": extent})

    assert symbolic(plane(POSITIVE)).is_closed_form
    assert not symbolic(plane("R")).is_closed_form


def test_an_angle_carries_its_condition():
    slit = ig.from_metric([[1, 0], [0, "r^2"]], {"r": POSITIVE, "f": "(-pi, pi)"})
    d = symbolic(slit)
    assert abs(d.evalf([3, 0, 4, "pi/2"]) - 5) < 1e-14
    with pytest.raises(ig.DomainError):
        d.evalf([1, -3, 1, 3])


def test_a_folded_chart_gets_no_formula():
    folded = ig.from_metric([["4*a^2/s^2", 0], [0, "1/s^2"]], {"a": "R", "s": POSITIVE})
    assert not symbolic(folded).is_closed_form
    assert ig.from_metric([["4*t^2"]], {"t": "R"}).distance(-1, 2).evalf() == 5


@pytest.mark.parametrize(
    ("metric", "where", "p", "q"),
    [([[1]], "x^2 > 1/10000", [-2], [2.3]), ([[1, 0], [0, 1]], "x^2 + y^2 > 1/10000", [-2, 0], [2.3, 0])],
)
def test_a_narrow_gap_in_the_domain_is_not_leapt(metric, where, p, q):
    manifold = ig.from_metric(metric, dict.fromkeys("xy"[: len(p)], "R"), where=where)
    with pytest.raises(ig.ConvergenceError):
        manifold.distance(p, q).evalf()


def test_refusals():
    with pytest.raises(ig.DomainError, match="outside its range"):
        NORMAL.distance((0, 1), (0, -1))
    with pytest.raises(ig.InputError, match="missing"):
        NORMAL.distance((0,), (0, 1))
    with pytest.raises(ig.StructureError, match="positive definite"):
        ig.from_metric([[1, 0], [0, -1]], {"x": "R", "y": "R"}).distance((0, 0), (2, 1))
    with pytest.raises(ig.UnsupportedError, match="no formula"):
        ig.catalog.gamma().distance((1, 1), (2, 3), method="exact")


points = st.tuples(st.integers(-50, 50), st.fractions("1/9", 9, max_denominator=9))


@settings(derandomize=True, deadline=None, max_examples=20)
@given(points, points, points)
def test_symmetry_and_the_triangle_inequality(p, q, r):
    pq, qp, qr, pr = (NORMAL.distance(a, b).evalf() for a, b in ((p, q), (q, p), (q, r), (p, r)))
    assert abs(pq - qp) < 1e-13
    assert pr <= pq + qr + 1e-13
