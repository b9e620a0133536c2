"""Random formulas, and their values by mpmath, which shares no code with the field or with Arb."""

import mpmath
import sympy
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from sympy import Rational

from infogeo_sym.algebra.domain import Domain, Range

a, b, p = sympy.symbols("a b p", positive=True)
x, y = sympy.symbols("x y", real=True)
SYMBOLS = (a, b, p, x, y)
ZERO, ONE = sympy.S.Zero, sympy.S.One
DOMAIN = Domain({a: Range(ZERO), b: Range(ZERO), p: Range(ZERO, ONE), x: Range(), y: Range()})
POINTS = [
    dict(zip(SYMBOLS, map(Rational, values.split()), strict=True))
    for values in (
        "7/11 19/13 5/17 -23/29 31/37",
        "43/19 9/23 26/31 17/13 -12/41",
        "3/7 47/29 6/13 -9/7 -5/19",
    )
]


def rationals(text):
    return [Rational(word) for word in text.split()]


def quick(examples):
    return settings(
        max_examples=examples, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
    )


def value(expr, point, digits=50):
    with mpmath.workdps(digits):
        at = [mpmath.mpf(v.p) / v.q for v in point.values()]
        return mpmath.mpmathify(sympy.lambdify(list(point), expr, "mpmath", docstring_limit=0)(*at))


def assert_same(got, expected, points=POINTS):
    for point in points:
        left, right = value(got, point), value(expected, point)
        assert abs(left - right) <= 1e-25 * (1 + abs(right)), (got, expected, point)


fractions = st.sampled_from(rationals("1/2 -1/2 1/3 2/3 3/2 -1 2 -2 3 1/4 -3/4 5/6"))
positive = st.sampled_from(
    [a, b, p, 1 - p, a + b, 2 * a, a / b, 1 + x**2, p / (1 - p), a * b**2, 4 * a + 4, sympy.pi * a, ONE * 12]
)
real = st.sampled_from(
    [x, y, -x, x - y, 2 * x, x * y, x / 2, a - 1, x + 1, x / a, p - a, y**3, x / 3 + y / 2]
)
exponents = st.one_of(
    fractions,
    st.sampled_from([a, 2 * a - 1, a / 2, -a, 1 / a, 1 - 1 / a, a + b, x, a * b, a / (a + 1), 1 / (a + 1)]),
)
shifts = st.sampled_from(rationals("0 1 2 3 -1 -2 1/2 3/2 -1/2"))
gamma_arguments = st.builds(
    lambda z, n: z + n, st.sampled_from([a, 2 * a, a / 2, -a, -2 * a, a + b, p, -p, 1 / a, 4 * a]), shifts
) | st.sampled_from(rationals("1/2 1/3 2/3 1/4 3/4 1/6 5/6 7/3 -1/2 3 1/8 3/8"))
orders = st.builds(lambda z, n: z + n, st.sampled_from([a, -a, ZERO, 2 * a]), shifts)


def apply(functions, *arguments):
    chosen = st.sampled_from([getattr(sympy, name) for name in functions.split()])
    return st.builds(lambda f, *args: f(*args, evaluate=False), chosen, *arguments)


ATOMS = {
    "rational": positive | real | fractions,
    "powers": st.builds(sympy.Pow, positive, exponents) | apply("exp", real | exponents),
    "roots": st.builds(sympy.Pow, positive | real.map(lambda z: z**2), fractions),
    "logs": apply("log", positive | real.map(lambda z: z**2) | st.builds(sympy.Pow, positive, exponents))
    | st.builds(lambda z, c: sympy.exp(c * sympy.log(z) + x), positive, exponents),
    "kinks": apply("Abs sign", real)
    | st.builds(sympy.Max, real, real)
    | st.builds(sympy.Min, real, positive),
    "gamma": apply("gamma", gamma_arguments) | apply("beta", positive, positive),
    "polygamma": apply("polygamma", st.integers(0, 3), gamma_arguments),
    "bessel": apply("besseli besselk", orders, st.sampled_from([b, 2 * b])),
    "incomplete": apply("uppergamma expint", orders, st.just(b))
    | apply("lowergamma", orders.filter(lambda s: s.is_positive), st.just(b)),
    "circular": apply(
        "sin cos tan", real | fractions.map(lambda c: c * sympy.pi / 5 + x) | apply("atan", real)
    )
    | apply("asin acos", st.sampled_from([p, -p, 2 * p - 1])),
    "hyperbolic": apply("sinh cosh tanh asinh", real) | apply("atanh", st.sampled_from([p, -p])),
    "erf": apply("erf erfc", real) | real.map(lambda z: 1 - sympy.erf(z)),
    "zeta": apply("zeta", st.sampled_from([a + 1, 2 * ONE, 3 * ONE]), st.sampled_from([b, b + 2, 3 * ONE]))
    | apply("polylog", st.integers(-2, 3), st.sampled_from([p, -p])),
}


def formulas(kind):
    """u·v + c·w/(1 + z²) for four atoms of a kind, which makes them meet in one field."""
    atom = ATOMS[kind]
    return st.builds(lambda u, v, w, z, c: u * v + c * w / (1 + z**2), atom, atom, atom, atom, fractions)
