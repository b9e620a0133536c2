"""The error that a kernel reports is never less than its true error, which Arb measures."""

import numpy as np
import pytest
import sympy
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.functions import besselk_d, lowergamma_d, polylog_d, uppergamma_d, zeta_d
from infogeo_sym.algebra.lock import precision
from infogeo_sym.algebra.program import Program
from infogeo_sym.export.formula import Formula, Label
from infogeo_sym.export.numeric import numeric_function
from infogeo_sym.export.numerics import source
from infogeo_sym.export.numerics.compiler import Compiler
from infogeo_sym.export.numerics.graph import NoFloatRule
from infogeo_sym.export.numerics.rules import RULES
from infogeo_sym.export.numerics.runtime.arithmetic import DOUBLES, EXTENDED
from infogeo_sym.export.numerics.runtime.quadrature import integrals
from infogeo_sym.geometry.components import unsymmetric

x, y = sympy.Symbol("x", positive=True), sympy.Symbol("y", real=True)


def worst_ratio(expr, count, decades=(-3, 2)):
    """The largest true error over its bound, and the number of points at which a bound was given."""
    compiler = Compiler("test_kernel", {x: "x", y: "y"}, {x: 1})
    value = compiler(expr)
    compiler.finish()
    scope = {"integrals": integrals}
    exec("\n".join([*compiler.parts, source.part("kernel", ["x", "y"], compiler.graph, [value])]), scope)
    generator = np.random.default_rng(1)
    xs, ys = 10 ** generator.uniform(*decades, (2, count))
    ys *= generator.choice([-1, 1], count)
    program, worst, checked = Program([expr], [x, y]), 0.0, 0
    with precision(400), np.errstate(all="ignore"):
        truths = [program(lambda point=point: [*map(arb, point)])[0] for point in zip(xs, ys, strict=True)]
        for f in (DOUBLES, EXTENDED):
            (values,), (errors,), sure = scope["kernel"](f, xs.astype(f.kind), ys.astype(f.kind))
            for found, bound, trusted, truth in np.broadcast(values, errors, sure, np.array(truths, object)):
                if trusted and bound * f.unit < 1e-6 and truth.rel_accuracy_bits() > 80 and truth != 0:
                    above, below = f.kind(found).as_integer_ratio()
                    error = float(abs(arb(above) / below / truth - 1)) / f.unit
                    worst, checked = max(worst, error / max(float(bound), 1e-3)), checked + 1
    return worst, checked


FUNCTIONS = [
    *(function(argument) for function in RULES for argument in (y, x / 3)),
    *(sympy.polygamma(n, argument) for n in (0, 1, 2, 5, 20) for argument in (x, y / 3)),
    *(sympy.besseli(order, x) for order in (0, 1, 2, sympy.Rational(-1, 3), y / 7)),
    *(besselk_d(n, y / 7, x) for n in range(4)),
    sympy.besselk(0, x / 3),
    sympy.besseli(1, y / 3),
    sympy.expint(1, x),
    sympy.Ei(-x / 3),
    sympy.zeta(1 + x),
    sympy.zeta(1 + x, abs(y)),
    sympy.exp(y / 3) - 1,
    1 - sympy.exp(-x / 3),
    x ** (y / 3) - 1,
    x ** sympy.Rational(-2, 3),
    sympy.log(1 + y / 3),
    sympy.log(1 + x / 3),
    1 + sympy.erf(y / 3),
    sympy.erf(y) - 1,
    -sympy.pi * x + sympy.zeta(3) / 7,
    sympy.beta(x, abs(y)),
    sympy.Max(x, y, 2) / 3 + sympy.Min(x, y / 3) * sympy.sign(y - 1) + sympy.Heaviside(y - x),
]
SERIES = [
    sympy.uppergamma(y / 7, x),
    sympy.lowergamma(x, abs(y)),
    sympy.expint(y, x),
    uppergamma_d(2, 0, x),
    lowergamma_d(1, x + 1, abs(y)),
    zeta_d(2, 1 + x, 1),
    polylog_d(1, y, x / (1 + x)),
]
POINTS = 60


@pytest.mark.parametrize("expr", FUNCTIONS, ids=str)
def test_each_rule_bounds_the_error_of_its_function(expr):
    worst, checked = worst_ratio(expr, POINTS)
    assert worst <= 1 and checked > POINTS / 5


@pytest.mark.parametrize("expr", SERIES, ids=str)
def test_functions_that_reduce_to_integrals_and_sums(expr):
    worst, checked = worst_ratio(expr, POINTS // 15, (-1, 1))
    assert worst <= 1 and checked >= POINTS // 15


@pytest.mark.parametrize("expr", FUNCTIONS, ids=str)
def test_one_python_float_agrees_with_an_array(expr):
    domain = Domain({}).covering([x, y])
    function = numeric_function(
        Formula(Label("T"), "", (x, y), (x, y), {(): expr}, unsymmetric, domain, sympy.true), outside="nan"
    )
    points = [(0.7, 0.4), (4.5, 1.5), (2.5, -0.6)]
    np.testing.assert_allclose(
        [function(*point) for point in points], function(*np.transpose(points)), rtol=2e-12
    )


def grow(parts):
    unary = st.sampled_from(
        [sympy.exp, sympy.atan, sympy.erfc, lambda e: sympy.log(e**2 + x), lambda e: e**3]
    )
    binary = st.sampled_from([sympy.Add, sympy.Mul, lambda a, b: a - b, lambda a, b: a / (b + y)])
    return st.builds(lambda f, a: f(a), unary, parts) | st.builds(
        lambda f, a, b: f(a, b), binary, parts, parts
    )


LEAVES = st.sampled_from([x, y, x + 1, y / 3, x * sympy.pi, sympy.sqrt(x), sympy.polygamma(1, x)])


@settings(derandomize=True, deadline=None, max_examples=POINTS)
@given(st.recursive(LEAVES, grow, max_leaves=8))
def test_bounds_hold_for_any_formula(expr):
    try:
        assert worst_ratio(expr, 12, (-9, 9))[0] <= 1
    except NoFloatRule:
        assert expr.has(sympy.zoo, sympy.nan, sympy.I)
