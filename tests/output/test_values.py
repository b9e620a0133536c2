"""What is printed has the value of what was derived, however it is collected, named and broken."""

import mpmath
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import infogeo_sym as ig
from infogeo_sym.export import latex, text
from infogeo_sym.syntax import reading
from tests.output.readback import TOKEN, read_rows

a, b, nu = sympy.symbols("a b nu", positive=True)
x, alpha = sympy.symbols("x alpha", real=True)
POINT = {
    "a": "7/3",
    "b": "5/7",
    "nu": "13/4",
    "x": "-3/5",
    "alpha": "2/9",
    "sigma": "3/2",
    "mu": "1",
    "c": "4/3",
}
POINT = {name: sympy.Rational(value) for name, value in POINT.items()}
ATOMS = [a, b, nu, x, alpha, sympy.pi, sympy.sqrt(2), sympy.sqrt(sympy.pi), sympy.sqrt(a), sympy.exp(x)]
ATOMS += [sympy.polygamma(1, nu / 2), sympy.polygamma(1, (nu + 1) / 2), sympy.log(a + b), a**x, 2**x, 1 - b]

leaves = st.sampled_from(ATOMS) | st.fractions(-9, 9, max_denominator=6).filter(bool).map(sympy.Rational)
expressions = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=5).map(lambda terms: sympy.Add(*terms)),
        st.lists(inner, min_size=2, max_size=4).map(lambda factors: sympy.Mul(*factors)),
        st.tuples(inner, st.sampled_from([-2, -1, 2])).map(lambda pair: pair[0] ** pair[1]),
        st.tuples(inner, st.sampled_from(["1/2", "-1/2", "-3/2"])).map(
            lambda pair: (pair[0] ** 2 + 1) ** sympy.Rational(pair[1])
        ),
        inner.map(lambda e: sympy.exp(1 / (e**2 + 1))),
        st.tuples(inner, inner).map(lambda pair: sympy.expand_mul(pair[0] * (pair[1] + a))),
    ),
    max_leaves=18,
)


def value_of(expr):
    point = {s: sympy.Float(POINT[s.name], 50) for s in expr.free_symbols}
    return mpmath.mpf(expr.xreplace(point).evalf(50))


def close(found, expected):
    return abs(found - expected) <= 1e-25 * (1 + abs(expected))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(expressions, st.sampled_from([200, 345, 2000]))
def test_any_expression_reads_back(expr, width):
    assume(not expr.has(sympy.zoo, sympy.nan))
    with mpmath.workdps(50):
        expected = value_of(expr)
        assert close(read_rows(latex.equation("y", expr, width=width), POINT)["y"], expected)
        assert close(read_rows([("y", latex.expression(expr))], POINT)["y"], expected)
        written = text.Writer([expr]).write(expr)
        assert close(value_of(reading.expression(written, reading.names_of(expr.free_symbols))), expected)


def student():
    off = "-2/((nu + 1)*(nu + 3)*sigma)"
    last = "(polygamma(1, nu/2) - polygamma(1, (nu + 1)/2))/4 - (nu + 5)/(2*nu*(nu + 1)*(nu + 3))"
    metric = [["(nu + 1)/((nu + 3)*sigma**2)", 0, 0], [0, "2*nu/((nu + 3)*sigma**2)", off], [0, off, last]]
    return ig.from_metric(metric, {"mu": "R", "sigma": "(0, oo)", "nu": "(0, oo)"})


def dirichlet():
    potential = "loggamma(a) + loggamma(b) + loggamma(c) - loggamma(a + b + c)"
    return ig.from_potential(potential, dict.fromkeys("abc", "(0, oo)"))


@pytest.mark.parametrize("width", [250, 460])
@pytest.mark.parametrize("make", [student, dirichlet])
@pytest.mark.parametrize("quantity", ["connection", "christoffel", "ricci"])
def test_a_large_tensor_reads_back(make, quantity, width):
    tensor = getattr(make(), quantity)(alpha)
    formula = tensor.formula
    table = tensor.evalf({s: POINT[s.name] for s in formula.arguments}, 40)
    letters = [latex.expression(s) for s in formula.coordinates]
    with mpmath.workdps(50):
        found = read_rows(latex.rows(formula, width=width), POINT)
        assert len(found) == len(formula.entries)
        for head, value in found.items():
            scripts = head.split(r"(\alpha)")[1]
            expected = table
            for token in filter(letters.__contains__, TOKEN.findall(scripts)):
                expected = expected[letters.index(token)]
            assert close(value, expected), head


def test_text_with_named_parts_reads_back():
    tensor = student().inverse_metric()
    body, where = repr(tensor).split("\nwhere ")
    names = reading.names_of(tensor.formula.arguments)
    parts = dict(line.strip().split(" = ") for line in where.splitlines())
    symbols = {name: sympy.Symbol(name) for name in parts}
    definitions = {symbols[name]: reading.expression(value, names | symbols) for name, value in parts.items()}
    with mpmath.workdps(50):
        for line, entry in zip(body.splitlines(), tensor.formula.entries.values(), strict=True):
            expr = reading.expression(line.split(" = ")[1], names | symbols)
            for _ in parts:
                expr = expr.xreplace(definitions)
            assert close(value_of(expr), value_of(entry))


def test_students_information_on_nu_has_its_published_shape():
    assert student().metric().latex().splitlines()[-2] == (
        r"g_{\nu\nu} &= \frac{\psi'\!\left(\frac{\nu}{2}\right) - \psi'\!\left(\frac{\nu + 1}{2}\right)}{4}"
        r" - \frac{\nu + 5}{2 \nu(\nu + 1)(\nu + 3)}"
    )
