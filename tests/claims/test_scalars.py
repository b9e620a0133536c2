"""Verdicts on scalar identities, above all those that a normal form or a few points would get wrong."""

import json

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig
from tests.claims.manifolds import GAMMA, NORMAL

x = sympy.Symbol("x", real=True)
COUNT = {"n": "0..oo"}


@pytest.mark.parametrize(
    "claim",
    [
        "sign(x*y) = sign(x)*sign(y)",
        "Heaviside(x) + Heaviside(-x) = 1",
        "Piecewise((x, x > 0), (-x, True)) = Abs(x)",
        "Piecewise((log(x), x > 0), (log(-x), x < 0), (0, True)) = log(Abs(x))",
        "Max(x, y, z) = (Max(x, y) + z + Abs(Max(x, y) - z))/2",
        "(x^2 - 1)/(x - 1) = x + 1",
        "sign(1/x)/x = Abs(1/x)",
        "Sum(k*x, (k, 1, 3)) = 6x",
        "n*KroneckerDelta(n, 0) = 0",
    ],
)
def test_true_identities_are_proved(claim):
    assert ig.verify(claim, constants=COUNT).status == "proved"


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("Abs(x - 10^9) = 10^9 - x", lambda v: v > 10**9),
        ("Abs((x - 1/3)^2 - 1e-20) = (x - 1/3)^2 - 1e-20", lambda v: abs(3 * v - 1) < 3e-10),
        ("Abs(exp(x) - 1e-30) = exp(x) - 1e-30", lambda v: v < -69),
        ("atan(x) + atan(1/1000) = atan((x + 1/1000)/(1 - x/1000))", lambda v: v > 1000),
        ("floor(x/10^11)*floor(x/10^11 + 1) = 0", lambda v: abs(v) >= 10**11),
        ("sign(x - 17/3)^2 = 1", lambda v: 3 * v == 17),
        ("Heaviside(x)^2 = Heaviside(x)", lambda v: v == 0),
        ("log(x^2) = 2 log(x)", lambda v: v < 0),
        ("Piecewise((x, x > 0)) = x", lambda v: v < 0),
        ("Piecewise((sign(1/x), x != 0), (5, True)) = sign(x)", lambda v: v == 0),
        ("0^n = 0", lambda v: v == 0),
        ("KroneckerDelta(n, 17) = 0", lambda v: v == 17),
    ],
)
def test_a_witness_is_found_beside_a_kink_on_it_or_far_out(claim, where):
    verdict = ig.verify(claim, constants=COUNT if "n," in claim or "^n" in claim else None)
    (value,) = verdict.witness.point.values()
    assert value.is_Rational
    assert where(value)


@pytest.mark.parametrize(
    "claim",
    [
        "sqrt(x)^2 = x",
        "exp(log(x + 10^6)) = x + 10^6",
        "log(x) + log(2) = log(2x)",
        "(Abs(x) + x)/(Abs(x) + x) = 1",
        "sqrt(x^2 + y^2 - 1e-6)^2 = x^2 + y^2 - 1e-6",
        "Max(x, 0)^y * Max(x, 0)^(1 - y) = Max(x, 0)",
        "sin(asin(x)) = x",
        "sign(x^2 - 2)^2 = 1",
        "sign(exp(x) - 2)^2 = 1",
    ],
)
def test_nothing_is_proved_that_fails_on_an_open_set_or_an_irrational_kink(claim):
    assert not ig.verify(claim)


def test_assumptions_narrow_the_domain():
    assert ig.verify("sqrt(x)^2 = x", assuming="x > 0")
    assert ig.verify("sign(x)^2 = 1", assuming="x != 0")
    assert ig.verify(sympy.Abs(x - 1), x - 1, assuming=x > 1)
    assert ig.verify("sign(x) = 0", assuming="x = 0")
    assert ig.verify("R(alpha) = 0", on=GAMMA, assuming="alpha^2 = 1")
    a, b = ig.verify("a = 2b", on=GAMMA, assuming=["a = b", "a > 1000"]).witness.point.values()
    assert a == b > 1000


@pytest.mark.parametrize(
    ("assuming", "error"),
    [
        ("a < 0", ig.DomainError),
        ("a = -1", ig.DomainError),
        (["a > b", "b > a"], ig.DomainError),
        ("aa > 1", ig.InputError),
        ("a + 1", ig.InputError),
        (sympy.Q.positive(GAMMA.coordinates[0] - 1), ig.InputError),
    ],
)
def test_impossible_or_misspelt_assumptions_prove_nothing(assuming, error):
    with pytest.raises(error):
        ig.verify("a = b", on=GAMMA, assuming=assuming)


def test_numeric_agreement_is_undecided_with_relative_digits():
    verdicts = [
        ig.verify(f"{c}*Integral(exp(-(t - x)^2), (t, -oo, oo)) = {c}*sqrt(pi)") for c in ("1e-50", "1e50")
    ]
    assert not any(verdicts)
    assert all(v.status == "undecided" and 15 <= v.digits <= 29 for v in verdicts)
    assert ig.verify("asin(x/sqrt(1 + x^2)) = atan(x)").digits == 100


@pytest.mark.parametrize(
    "claim",
    [
        "Integral(t^(a - 1)*exp(-b*t), (t, 0, oo)) = gamma(a)/b^a",
        "Integral(log(t)^2*t^(a - 1)*exp(-t), (t, 0, oo))/gamma(a) - digamma(a)^2 = trigamma(a)",
        "Integral((t - a)*exp(-Abs(t - a)/b), (t, -oo, oo)) = 0",
        "Sum(a^k/k!, (k, 0, oo)) = exp(a)",
    ],
)
def test_quadrature_noise_refutes_nothing_but_a_small_error_is_seen(claim):
    assert ig.verify(claim, on=GAMMA).status == "undecided"
    assert ig.verify(f"{claim} + 1e-12", on=GAMMA).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "slip"),
    [
        ("K = 1/2", "a sign"),
        ("g[1, 1] = 1/sigma^2", "multiplied by 2"),
        ("g[0, 0] = sigma^2", "a reciprocal"),
        ("Γ(α)_μμ,σ = (1 + α)/σ³", "alpha ↔ −alpha"),
        ("H = log(2 pi sigma^2)/2", "lacks 1/2"),
        ("Gamma_ij,k = Gamma_ik,j", "the order of indices"),
    ],
)
def test_the_likely_slip_is_named(claim, slip):
    assert slip in ig.verify(claim, on=NORMAL).slip


def test_a_witness_gives_the_component_the_point_and_both_values():
    verdict = ig.verify(GAMMA.metric(), [["trigamma(a)", "-1/b"], ["-1/b", "a/b"]])
    witness = verdict.witness
    a, b = (float(witness.point[symbol]) for symbol in GAMMA.coordinates)
    assert (witness.component, verdict.slip) == ("[b, b]", "")
    assert mpmath.almosteq(witness.lhs, a / b**2, 1e-14) and mpmath.almosteq(witness.rhs, a / b, 1e-14)
    assert json.loads(json.dumps(verdict.as_dict()))["witness"]["component"] == "[b, b]"


def test_symbols_of_one_name_are_one_symbol():
    alpha = sympy.Symbol("alpha")
    assert ig.verify(NORMAL.scalar_curvature(alpha), "alpha^2 - 1")
    assert ig.verify(NORMAL.scalar_curvature(alpha), NORMAL.scalar_curvature("alpha"))


def test_a_tensor_from_a_narrower_chart_narrows_the_claim():
    half = ig.from_metric([["Abs(t)"]], {"t": "(0, oo)"})
    whole = ig.from_metric([["1"]], {"t": "R"})
    assert "t > 0" in ig.verify(half.metric(), "t", on=whole).scope


def test_the_assertion_helpers_show_the_witness():
    with pytest.raises(AssertionError, match=r"at mu = .*-0\.5 ≠ 0\.5; likely slip: a sign"):
        ig.assert_proved("K = 1/2", on=NORMAL)
    with pytest.raises(AssertionError, match="is proved"):
        ig.assert_refuted("K = -1/2", on=NORMAL)


pieces = st.builds(
    lambda f, c, k: k * f(x - c),
    st.sampled_from([sympy.Abs, sympy.sign, sympy.Heaviside, lambda u: u, lambda u: sympy.Max(u, 0)]),
    st.integers(-1, 1),
    st.sampled_from([-1, 1, 2]),
)
steps = st.builds(lambda u, v, w: u * v + w, pieces, pieces, pieces | st.just(0))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(steps, steps)
def test_piecewise_quadratics_are_decided_as_brute_force_decides_them(first, second):
    grid = [sympy.Rational(k, 4) for k in range(-8, 9)]  # the kinks, and three points between each two
    for rhs in (second, first.rewrite(sympy.Piecewise)):
        equal = all((first - rhs).subs(x, value) == 0 for value in grid)
        assert ig.verify(first, rhs).status == ("proved" if equal else "refuted")


def test_a_witness_has_short_fractions_in_a_range_with_an_irrational_end():
    point = ig.verify("sin(t) = t/u", constants={"t": "(0, pi)", "u": "(0, 2*pi)"}).witness.point
    assert all(value > 0 and value.q <= 10 for value in point.values())


@pytest.mark.parametrize(
    ("claim", "assuming"),
    [("(sin(x)^2 + cos(x)^2 - 1)/(sin(x)^2 + cos(x)^2 - 1) = 1", None), ("x/x = 1", "x = 0")],
)
def test_a_cancelled_division_by_zero_is_not_proved(claim, assuming):
    assert "zero on the whole domain" in ig.verify(claim, assuming=assuming).reason


def test_a_kink_in_an_arbitrary_function_gets_a_verdict():
    assert ig.verify("Abs(f(x)) = f(x)", functions=["f"]).status != "proved"
    assert ig.verify("Abs(f(x)) = -f(x)", functions=["f"]).status == "refuted"
