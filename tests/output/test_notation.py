"""The notation is the one that papers use, and no two things share a sign."""

import pytest
import sympy

import infogeo_sym as ig
from infogeo_sym.algebra.deformed_functions import exp_q, log_q
from infogeo_sym.algebra.functions import besselk_d, zeta_d
from infogeo_sym.export import latex
from infogeo_sym.export.formula import Label

a, p, x, alpha, psi, pi, e = sympy.symbols("a p x alpha psi pi e", real=True)
k = sympy.Symbol("k", integer=True)
f = sympy.Function("f")

CASES = [
    (exp_q(x, p), r"\exp_{p}(x)"),
    (log_q(x, p / 3), r"\ln_{p/3}(x)"),
    (-x / 2 - a / 2, r"-\frac{a + x}{2}"),
    (1 - p - x, "1 - p - x"),
    (2 * 3**x, r"2 \cdot 3^{x}"),
    ((-2) ** k, "(-2)^{k}"),
    (sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi), r"\frac{e^{-x^{2}/2}}{\sqrt{2 \pi}}"),
    (sympy.polygamma(1, a) ** 2, "\\psi'(a)^{2}"),
    (sympy.polygamma(4, a), r"\psi^{(4)}(a)"),
    (psi * sympy.polygamma(1, a), r"\psi\,(\log\Gamma)''(a)"),
    (pi / sympy.pi, r"\frac{\mathrm{pi}}{\pi}"),
    (e * sympy.exp(x), r"e\,\exp(x)"),
    (sympy.log(x) ** 2, r"\log^{2}(x)"),
    (sympy.Symbol("theta^1") ** 2, r"(\theta^{1})^{2}"),
    (sympy.Symbol("a'") ** 2, "(a')^{2}"),
    (besselk_d(2, p, x) / a, r"\frac{\partial_{p}^{2} K_{p}(x)}{a}"),
    (besselk_d(1, p, p), r"\left.\partial_{s} K_{s}(p)\right|_{s = p}"),
    (zeta_d(2, a, 1), r"\zeta''(a)"),
    (f(x).diff(x, 2), "f''(x)"),
    (f(2 * x).diff(x), "2 f'(2 x)"),
    (f(x, a**2).diff(a), "2 a\\,f^{(0,1)}(x, a^{2})"),
    (a * f(x, a).diff(x), r"a\,(\partial_{x} f(x, a))"),
    (sympy.Integral(x + a, (x, 0, 1)) / 2, r"\frac{1}{2} \int_{0}^{1} (a + x) \,\mathrm{d}x"),
    (sympy.Sum(p**k, (k, 0, sympy.oo)) ** 2, r"\left(\sum_{k = 0}^{\infty} p^{k}\right)^{2}"),
    (sympy.factorial(k + 1) * sympy.binomial(a, k), r"\binom{a}{k}\,(k + 1)!"),
    (sympy.Or(a > 2, sympy.Ne(p, 0)), r"a > 2 \text{ or } p \ne 0"),
    (
        sympy.Piecewise((1, x < 0), (a, True)),
        r"\begin{cases} 1 & \text{if } x < 0 \\ a & \text{otherwise} \end{cases}",
    ),
    (sympy.Matrix([[1, -a]]), r"\begin{pmatrix} 1 & -a \end{pmatrix}"),
    (sympy.Float("-2.5e-20") * a, r"-2.5 \cdot 10^{-20}\,a"),
]


@pytest.mark.parametrize(("expr", "expected"), CASES, ids=str)
def test_expression(expr, expected):
    assert latex.expression(expr) == expected


@pytest.fixture(scope="module")
def normal():
    density = "exp(-(x - mu)**2/(2*sigma**2))/(sqrt(2*pi)*sigma)"
    return ig.from_density(density, {"x": "R"}, {"mu": "R", "sigma": "(0, oo)"})


def test_the_normal_curvature_is_as_short_as_in_the_textbook(normal):
    assert normal.sectional_curvature(0, 1, alpha).latex() == r"K^{(\alpha)} = -\frac{1 - \alpha^{2}}{2}"


@pytest.mark.parametrize(
    ("ask", "start"),
    [
        (lambda m: m.inverse_metric(), r"g^{\mu\mu} &="),
        (lambda m: m.connection(alpha), r"\Gamma^{(\alpha)}_{\mu\mu,\sigma} &="),
        (lambda m: m.christoffel(), r"\Gamma^{\mu}_{\mu\sigma} &="),
        (lambda m: m.riemann(), r"R^{\mu}{}_{\sigma\mu\sigma} &="),
        (lambda m: m.riemann(1), "R^{(1)} = 0"),
        (lambda m: m.ricci(), r"\operatorname{Ric}_{\mu\mu} &="),
        (lambda m: m.determinant(), r"\det g ="),
        (lambda m: m.volume_element(), r"\sqrt{\lvert\det g\rvert} ="),
        (lambda m: m.covariant_derivative(m.metric(), 1), r"(\nabla T)_{\mu\mu\sigma} &="),
        (lambda m: ig.Tensor(m.determinant().components, Label("psi")), r"\Psi ="),
    ],
)
def test_labels_and_indices(normal, ask, start):
    assert ask(normal).latex().removeprefix("\\begin{aligned}\n").startswith(start)


def test_matrix_and_line_element():
    m = ig.from_metric([["a", "-1"], ["-1", "b + 1"]], {"a": "(1, oo)", "b": "(0, oo)"})
    assert m.metric().latex("matrix") == r"g = \begin{pmatrix} a & -1 \\ -1 & b + 1 \end{pmatrix}"
    assert m.metric().latex("line_element") == (
        r"\mathrm{d}s^{2} = a\,\mathrm{d}a^{2} - 2\,\mathrm{d}a\,\mathrm{d}b + (b + 1)\,\mathrm{d}b^{2}"
    )


def test_arc_length_is_not_called_s_beside_a_coordinate_s():
    assert ig.from_metric([[1]], {"s": "R"}).metric().latex("line_element") == r"g = \mathrm{d}s^{2}"


def test_a_form_that_does_not_apply_is_refused(normal):
    lopsided = normal.tensor([[1, 2], [3, 4]], "dd")
    for tensor, form in [(normal.cubic(), "matrix"), (lopsided, "line_element"), (lopsided, "head")]:
        with pytest.raises(ig.InputError, match="form"):
            tensor.latex(form)


def test_geodesics_of_the_half_plane():
    m = ig.from_metric([["1/y**2", 0], [0, "1/y**2"]], {"x": "R", "y": "(0, oo)"})
    assert latex.geodesic_rows(m.christoffel().formula) == [
        (r"\ddot{x}", r"= \frac{2}{y}\,\dot{x}\,\dot{y}"),
        (r"\ddot{y}", r"= -\frac{1}{y}\,\dot{x}^{2} + \frac{1}{y}\,\dot{y}^{2}"),
    ]


def test_conditions_are_shown(normal):
    tensor = ig.Tensor.scalar(normal.chart, normal.coordinates[0], "E", [normal.coordinates[1] > 2])
    assert r"\text{provided} &\quad \sigma > 2" in tensor.latex()
    assert repr(tensor) == "E = mu\nprovided sigma > 2"


def test_a_part_of_an_integrand_shows_its_variable():
    body = sympy.Add(*(sympy.sin(n * x + a) for n in range(1, 12))) * sympy.exp(-x)
    lefts = [row.left for row in latex.equation("y", sympy.Integral(body, (x, 0, 1)))]
    assert lefts[1] == r"\text{where}\quad A_{1}(x)"


def test_a_notebook_is_told_what_it_is_not_shown():
    m = ig.from_metric(sympy.eye(6), {f"t{n}": "R" for n in range(6)})
    values = [[[36 * i + 6 * j + n + 1 for n in range(6)] for j in range(6)] for i in range(6)]
    assert "66 of 216 components are not shown" in latex.preview(m.tensor(values, "ddd").formula)


def test_everything_compiles_and_fits_an_article(pdflatex, normal):
    from tests.output.test_values import dirichlet, student

    wide = ig.from_metric(sympy.eye(11), {f"t{n}": "R" for n in range(11)})
    many = sympy.Mul(*(a + n for n in range(1, 30))) / sympy.Mul(*(x + n for n in range(1, 20)))
    formulas = [latex.expression(expr) for expr, _ in CASES] + [latex.aligned(latex.equation("y", many))]
    formulas += [wide.metric().latex("matrix"), normal.riemann(alpha).latex()]
    for m in (student(), dirichlet()):
        formulas += [m.metric().latex(form) for form in latex.FORMS]
        formulas += [m.inverse_metric().latex("matrix"), m.scalar_curvature(alpha).latex(), m.cubic().latex()]
    body = "\n\n".join(rf"\[{formula}\]" for formula in formulas)
    log = pdflatex(
        r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}" + body + r"\end{document}"
    )
    assert "Output written" in log


def test_deep_nesting_and_long_numbers():
    deep = sympy.Symbol("z")
    for _ in range(58):
        deep = sympy.log(2 * deep + 1)
    assert latex.aligned(latex.equation("y", deep)).count(r"\log") == 58
    with pytest.raises(ig.LimitError, match="nested"):
        latex.expression(deep)
    assert latex.expression(a * 10**5000) == "1" + "0" * 5000 + " a"
