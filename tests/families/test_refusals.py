import pytest
import sympy

import infogeo_sym as ig

LINE, HALF, UNIT = "(-oo, oo)", "(0, oo)", "(0, 1)"


def test_a_wrong_constant_is_named():
    with pytest.raises(ig.NotNormalizedError, match="integrates to s, not 1") as caught:
        ig.from_density("exp(-x^2/(2*s^2))/sqrt(2*pi)", {"x": LINE}, {"s": HALF})
    assert caught.value.total.name == "s"


@pytest.mark.parametrize(
    ("density", "sample", "parameter"),
    [
        ("0.3989422804*exp(-(x - t)^2/2)", LINE, LINE),
        ("exp(-t*x) * (t*x)^(x - 1)/x!", "1..oo", "(0, 3)"),
        ("t^x*exp(-t)/x!", "1..oo", HALF),
        ("exp(-t*x^2)/(2 + cos(x))", LINE, HALF),
        ("t/x", HALF, HALF),
    ],
)
def test_any_other_mass_is_refused(density, sample, parameter):
    with pytest.raises(ig.NotNormalizedError):
        ig.from_density(density, {"x": sample}, {"t": parameter})


@pytest.mark.parametrize(
    ("density", "sample", "parameter"),
    [("(1 + t*x)/2", "(-1, 1)", "(-1, 1.1)"), ("Piecewise((t, x == 0), (1 - t, True))", "0..1", HALF)],
)
def test_a_negative_density_is_refused_with_a_point(density, sample, parameter):
    with pytest.raises(ig.NegativeDensityError, match="negative at"):
        ig.from_density(density, {"x": sample}, {"t": parameter})


@pytest.mark.parametrize(
    ("density", "sample"),
    [
        ("1/t", "(0, t)"),
        ("1", "(t, t + 1)"),
        ("exp(t - x)", "(t, oo)"),
        ("Piecewise((1/t, x < t), (0, True))", HALF),
        ("Heaviside(x - t)*exp(t - x)", LINE),
        ("Piecewise((exp(x - t)/3, x < t), (2*exp(t - x)/3, True))", LINE),
    ],
)
def test_a_jump_that_moves_is_refused(density, sample):
    with pytest.raises(ig.IrregularModelError, match="moves with t"):
        ig.from_density(density, {"x": sample}, {"t": HALF}).metric()


@pytest.mark.parametrize(
    ("density", "sample"),
    [
        ("exp(-sqrt(|x - t|))/4", LINE),
        ("(x - t)*exp(t - x)", "(t, oo)"),
        ("3/4*(1 - (x - t)^2)", "(t - 1, t + 1)"),
        ("3/4*Max(0, 1 - (x - t)^2)", LINE),
    ],
)
def test_infinite_information_is_refused(density, sample):
    with pytest.raises(ig.InfiniteInformationError):
        ig.from_density(density, {"x": sample}, {"t": LINE}).metric()


def test_an_edge_that_moves_gives_conditions():
    family = ig.from_density("(x - t)^(a - 1)*exp(t - x)/gamma(a)", {"x": "(t, oo)"}, {"t": LINE, "a": HALF})
    a = family.coordinates[1]
    assert (family.metric().conditions, family.cubic().conditions) == (a > 2, a > 3)
    assert family.metric()[0, 0] == 1 / (a - 2)
    assert family.scalar_curvature().conditions == (a > 2)
    with pytest.raises(ig.DomainError, match="a > 2"):
        family.metric().evalf({"t": 0, "a": "3/2"})


def test_a_singular_metric_is_given_but_not_inverted():
    family = ig.from_density("exp(-(x - a - 2*b)^2/2)/sqrt(2*pi)", {"x": LINE}, {"a": LINE, "b": LINE})
    assert family.metric().expr == sympy.Matrix([[1, 2], [2, 4]])
    for quantity in (family.inverse_metric, family.scalar_curvature):
        with pytest.raises(ig.SingularMetricError) as caught:
            quantity()
        assert caught.value.direction == (-2, 1)


def test_formulas_that_are_not_real_on_the_domain_are_refused():
    with pytest.raises(ig.DomainError, match="not real"):
        ig.from_potential("t*log(t)", {"t": LINE})
    with pytest.raises(ig.DensityError, match="not real"):
        ig.from_density("sqrt(t/pi)*exp(-t*x^2)", {"x": LINE}, {"t": LINE})
    with pytest.raises(ig.DomainError, match="no point"):
        ig.from_potential("a*b", {"a": UNIT, "b": UNIT}, where="a + b > 3")


def test_a_range_that_cuts_off_a_tail_far_away_is_refused():
    with pytest.raises(ig.NotNormalizedError):
        ig.from_density("exp(-|x - m|)/2", {"x": "(-60, oo)"}, {"m": LINE})


def test_a_range_may_not_exceed_its_symbols_assumptions():
    x = sympy.Symbol("x", positive=True)
    with pytest.raises(ig.InputError, match="assumed"):
        ig.from_density(sympy.exp(-(x**2)), {x: LINE}, {"m": LINE})


def test_no_derivative_is_offered_at_a_kink():
    with pytest.raises(ig.DomainError):
        ig.from_potential("|t| + t^2", {"t": LINE}).metric().evalf([0])
