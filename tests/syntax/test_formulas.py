import contextlib

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Abs, Rational, exp, factorial, gamma, log, pi, sqrt

import infogeo_sym as ig
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import declare, read_range

x, a, rate = sympy.symbols("x a lambda", real=True)
NAMES = {"x": x, "a": a, "lambda": rate}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^2 − 2·x", x**2 - 2 * x),
        ("-x**-a", -(x**-a)),
        ("2^3^2", 512),
        ("λ exp(-λ x)", rate * exp(-rate * x)),
        ("2x + 3(x - a)(x + a)", 2 * x + (x - a) * (x + a) * 3),
        ("e^x ln(x)", exp(x) * log(x)),
        ("e^{-x}/x!", exp(-x) / factorial(x)),
        ("|x - |a|| |a|", Abs(x - Abs(a)) * Abs(a)),
        ("Γ(a)/Gamma(x)", gamma(a) / gamma(x)),
        ("√(2π) x² a⁻¹", sqrt(2 * pi) * x**2 / a),
        ("0.1 + 1e-3", Rational(101, 1000)),
        ("Piecewise((1, 0 < x <= a), (0, otherwise))", sympy.Piecewise((1, (x > 0) & (x <= a)), (0, True))),
    ],
)
def test_text_as_people_type_it(text, expected):
    assert reading.expression(text, NAMES) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1/2x", "ambiguous"),
        ("x^2a", "ambiguous"),
        ("√2x", "ambiguous"),
        ("lamda*x", "did you mean lambda"),
        ("ax", r"did you mean a\*x"),
        ("sqr(x)", "did you mean [sS]qrt"),
        ("exp(x", "never closed"),
        ("x +", "ends too soon"),
        ("1/0", "not a real number"),
        (r"\frac{1}{x}", "not LaTeX"),
        ("__import__('os').system('true')", "no meaning|not a known function"),
        ("x.func", "no meaning"),
    ],
)
def test_a_fault_is_named_and_pointed_at(text, message):
    with pytest.raises(ig.ParseError, match=message) as caught:
        reading.expression(text, NAMES)
    assert str(caught.value).endswith("^")


@pytest.mark.parametrize(
    "text",
    [
        "9**9**9**9",
        "(1 + x)**10**9",
        "factorial(10**9)",
        "(" * 5000 + "x" + ")" * 5000,
        "-" * 5000 + "x",
        "x+" * 60_000 + "x",
        "1e999999999",
        "((1 + x)**999)**999",
        "polygamma(1, 10**8)",
        "exp(10**9*log(3))",
        "besselk(10**9, x)",
    ],
    ids=lambda text: text[:20],
)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(ig.LimitError):
        reading.expression(text, NAMES)


@pytest.mark.parametrize("name", ["lambda", "pi", "gamma", "N", "E", "I", "theta^1", "θ"])
def test_a_declared_name_shadows_a_built_in_one(name):
    manifold = ig.from_potential(f"{name}**4", {name: "(0, oo)"})
    (symbol,) = manifold.coordinates
    assert symbol.name == name and manifold.metric()[0, 0] == 12 * symbol**2


@pytest.mark.parametrize("text", ["(0, oo)", "[0, ∞)", "(0,inf)", "]0, +oo)", " ( 0.0 , Infinity ] "])
def test_every_spelling_of_the_half_line_is_one_range(text):
    assert str(declare({"t": text}).domain.ranges.popitem()[1]) == "(0, oo)"


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("{0, 1}", "0..1"),
        ("0, 1, 2, …", "0..oo"),
        ("{1, ..., a}", "1..a"),
        ("-oo .. oo", "-oo..oo"),
        ("]0, 1[", "(0, 1)"),
    ],
)
def test_other_spellings_of_ranges(text, plain):
    assert str(read_range(text, NAMES)) == plain


def test_matrix_notation_is_the_formula_written_out():
    declared = declare({"v": "R^2", "S": "positive_definite(2)"})
    v1, v2, s11, s12, s22 = declared.parameters
    form = reading.expression("v' * inv(S) * v * det(S) + tr(S) + prod(v^2) + v^T v", declared.names)
    written = s22 * v1**2 - 2 * s12 * v1 * v2 + s11 * v2**2 + s11 + s22 + (v1 * v2) ** 2 + v1**2 + v2**2
    assert sympy.cancel(form - written) == 0


WORDS = """x a lambda 0 1 2 99 0.5 1e3 oo pi e + - * / ** ^ ( ) ( ) [ ] { } , |
! < <= == != & and or .. √ ² ' True exp( log( gamma( sqrt( Abs( Max( Piecewise( Sum(
Integral( binomial( polygamma( besselk( zeta( hyper( Eq( det( root("""


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.one_of(st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join), st.text(max_size=12)))
def test_any_text_gives_a_value_or_one_of_our_errors(text):
    with contextlib.suppress(ig.InfoGeoError):
        assert isinstance(reading.expression(text, NAMES), sympy.Expr)
    with contextlib.suppress(ig.InfoGeoError):
        assert all(isinstance(end, sympy.Expr) for end in read_range(text, NAMES).ends)
