"""Closed moments against quadrature, published values, and the places where they stop existing."""

import pytest
import sympy
from sympy import pi, sqrt

import infogeo_sym as ig

CLOSED = {
    "normal": "x^4; exp(x); cos(x); x*sin(2x); |x|; log(|x - mu|); exp(x^2); Max(x, 0)",
    "gamma": "1/x; log(x)^2; x^(1/3); sin(x); exp(x); 1/(1 + x)",
    "beta": "x/(1 - x); log(x)*log(1 - x)",
    "cauchy": "1/(1 + x^2)",
    "student_t": "x^2",
    "laplace": "x^2; cos(x); exp(x)",
    "gumbel": "x^2; exp(x)",
    "logistic": "x^2; exp(x)",
    "von_mises": "cos(2x); sin(x)",
    "wrapped_cauchy": "cos(x)",
    "half_logistic": "x",
    "bradford": "x^2; log(1 + c*x)",
    "generalized_inverse_gaussian": "log(x)/x",
    "gompertz": "x",
    "poisson": "x^3; exp(x); 1/(x + 1); Piecewise((1, x <= 2), (0, True))",
    "binomial": "x^3; 2^x; 1/(x + 1)",
    "geometric": "x^2; 1/x",
    "negative_binomial": "x^2",
    "beta_binomial": "x^2",
    "zeta": "x; log(x)",
    "borel": "x^2",
    "discrete_laplace": "x^2",
}


@pytest.mark.parametrize(("name", "f"), [(name, f) for name, fs in CLOSED.items() for f in fs.split("; ")])
def test_a_closed_moment_agrees_with_quadrature(name, f):
    moment = ig.catalog.get(name).expectation(f)
    assert moment.is_closed_form
    assert moment.check()


def test_the_cauchy_characteristic_function():
    family = ig.catalog.cauchy()
    mu, sigma = family.coordinates
    assert family.expectation("cos(x)").expr == sympy.exp(-sigma) * sympy.cos(mu)


def test_a_quadratic_with_complex_roots_normalises():
    family = ig.from_density(
        "1/(x^2 + b*x + c)", {"x": "R"}, {"b": "R", "c": "R"}, where="4c > b^2", normalize=True
    )
    (x,), (b, c) = family.sample, family.coordinates
    assert ig.verify(family.density * (x**2 + b * x + c), sqrt(4 * c - b**2) / (2 * pi), on=family)


def test_normalize_without_a_closed_form_still_gives_numbers():
    family = ig.from_density("exp(-t*x^2)/(2 + cos(x))", {"x": "R"}, {"t": "(0, oo)"}, normalize=True)
    assert not family.metric().is_closed_form
    assert family.metric().check([1])


def test_the_log_logistic_has_two_moments_and_no_third():
    family = ig.from_density("3/s*(x/s)^2/(1 + (x/s)^3)^2", {"x": "(0, oo)"}, {"s": "(0, oo)"})
    assert family.expectation("x^2").subs(family.coordinates[0], 1) == 4 * pi / (3 * sqrt(3))
    with pytest.raises(ig.DivergenceError):
        family.expectation("x^3")
    third = ig.catalog.log_logistic().expectation("x^3")
    for shape in (3, 2):
        with pytest.raises(ig.DomainError, match="beta > 3"):
            third.evalf({"alpha": 1, "beta": shape})


@pytest.mark.parametrize(
    ("name", "f"), [("cauchy", "x"), ("student_t", "exp(x)"), ("normal", "1/x"), ("lognormal", "exp(x)")]
)
def test_a_moment_that_exists_nowhere_is_refused(name, f):
    with pytest.raises(ig.DivergenceError):
        ig.catalog.get(name).expectation(f)


def test_terms_that_diverge_alone_converge_together():
    metric = ig.catalog.kumaraswamy().metric()
    assert metric.conditions is sympy.true
    assert metric.check([3, 1]) and metric.check([3, 2])


def test_published_forms():
    assert ig.catalog.weibull().sectional_curvature(0, 1).expr == -6 / pi**2
    student = ig.catalog.student_t()
    _, sigma, nu = student.coordinates
    assert student.metric()["sigma", "nu"] == -2 / (sigma * (nu + 1) * (nu + 3))
    assert not ig.catalog.gumbel().metric().expr.has(sympy.I)


def test_only_the_entries_that_need_it_stay_open():
    g = ig.catalog.negative_binomial().metric()
    assert [g[index].has(sympy.Sum) for index in [(0, 0), (0, 1), (1, 1)]] == [True, False, False]
    skew = ig.catalog.skew_normal().metric().expr
    assert {s.name for integral in skew.atoms(sympy.Integral) for s in integral.free_symbols} == {"alpha"}


def test_a_kink_keeps_its_delta_term():
    family = ig.catalog.laplace()
    b = family.coordinates[1]
    # Γ^(1)_μμ,b = E[l_μμ l_b], where l_μμ = −2δ(x − μ)/b, and p = 1/(2b) and l_b = −1/b at the kink.
    assert family.connection(1)[0, 0, 1] == 1 / b**3


def test_explain_names_the_substitution_and_the_kernel():
    steps = ig.catalog.weibull().explain()
    assert "x = u**(1/k)" in str(steps) and "Gamma kernel" in str(steps)
    assert steps.latex().startswith(r"\begin{enumerate}")


def test_check_notices_a_wrong_formula():
    family = ig.catalog.gamma()
    wrong = family.metric() * 2
    wrong.origin = family.metric().origin
    assert family.scalar_curvature().check() and not wrong.check()


@pytest.mark.parametrize(
    ("density", "sample", "far"),
    [
        ("w*c^x*exp(-c)/x! + (1 - w)*exp(-1)/x!", "0..oo", 100_000),
        ("w*x^(c - 1)*exp(-x)/gamma(c) + (1 - w)*exp(-x)", "(0, oo)", 3000),
    ],
)
def test_a_far_narrow_component_of_a_mixture_is_not_missed(density, sample, far):
    family = ig.from_density(density, {"x": sample}, {"w": "(0, 1)"}, constants={"c": "(0, oo)"})
    assert float(family.metric().evalf(["1/2", far])[0][0]) == pytest.approx(4)  # 1/(w(1 − w))


def test_an_infinite_first_term_is_not_skipped():
    with pytest.raises(ig.DivergenceError):
        ig.catalog.poisson().expectation("log(x)").evalf([1])


def test_a_long_binomial_with_a_numeric_size():
    family = ig.from_density("binomial(500, x)*p^x*(1 - p)^(500 - x)", {"x": "0..500"}, {"p": "(0, 1)"})
    assert ig.verify(family.expectation("x^2"), "500*p*(1 - p) + (500*p)^2", on=family)


def test_a_finite_mixture_keeps_its_fractions_apart():
    density = "binomial(8, x) * (w*p^x*(1 - p)^(8 - x) + (1 - w)*q^x*(1 - q)^(8 - x))"
    family = ig.from_density(density, {"x": "0..8"}, dict.fromkeys("wpq", "(0, 1)"), where="p < q")
    (x,), p = family.sample, family.coordinates[1]
    point = dict(zip(family.coordinates, map(sympy.Rational, ["1/3", "1/5", "3/4"]), strict=True))
    masses = [family.density.subs(x, k) for k in range(9)]
    assert family.metric().is_closed_form
    assert family.metric()[1, 1].subs(point) == sum((m.diff(p) ** 2 / m).subs(point) for m in masses)


@pytest.mark.parametrize(
    ("density", "sample"),
    [
        ("|b|*x^(b - 1)*a*exp(-a*x^b)", "(0, oo)"),
        ("exp(-(x - a)/b)/(|b|*(1 + exp(-(x - a)/b))^2)", "R"),
        ("|b|*(1/b^2)^(1/b^2)/gamma(1/b^2) * exp((b*(x - a) - exp(b*(x - a)))/b^2)", "R"),
    ],
)
def test_a_parameter_of_either_sign_closes(density, sample):
    family = ig.from_density(density, {"x": sample}, {"a": "(0, oo)", "b": "R"}, where="b != 0")
    for tensor in (family.metric(), family.cubic(), family.entropy()):
        assert tensor.is_closed_form and tensor.check([2, "3/2"]) and tensor.check([2, "-3/2"])


def test_a_first_term_with_zero_log_zero_is_its_limit():
    family = ig.from_density("q^(x^b) - q^((x + 1)^b)", {"x": "0..oo"}, {"q": "(0, 1)", "b": "(0, oo)"})
    # At b = 1 this is the geometric law.
    assert float(family.metric().evalf(["1/2", 1])[0][0]) == pytest.approx(1 / (0.5 * 0.5**2))
