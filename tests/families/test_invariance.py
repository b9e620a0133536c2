"""The metric does not see a change of the sample variable, and is a tensor under a change of parameters."""

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig

y = sympy.Symbol("y", positive=True)
NUMBERS = st.sampled_from([2, 3, sympy.Rational(1, 2), sympy.Rational(3, 2)])
# Increasing maps of (0, ∞) onto itself, and decreasing ones, with the sign of their slope.
MAPS = [
    lambda t, c: (c * t, 1),
    lambda t, c: (t**c, 1),
    lambda t, c: (c / t, -1),
    lambda t, c: (sympy.exp(c * t) - 1, 1),
    lambda t, c: (sympy.log(1 + c * t), 1),
]
seeded = settings(max_examples=25, derandomize=True, deadline=None)


@seeded
@given(
    st.sampled_from(["weibull", "lomax", "log_logistic", "frechet", "burr_xii", "half_t"]),
    st.lists(st.tuples(st.sampled_from(MAPS), NUMBERS), min_size=1, max_size=2),
)
def test_a_change_of_the_sample_variable_leaves_the_metric_alone(name, steps):
    family, x, sign = ig.catalog.get(name), y, 1
    for step, c in steps:
        x, direction = step(x, c)
        sign *= direction
    density = family.density.subs(family.sample[0], x) * x.diff(y) * sign
    moved = ig.from_density(density, [y], list(family.coordinates))
    point = family.parameter_domain.reference
    for ours, theirs in zip(moved.metric().evalf(point), family.metric().evalf(point), strict=True):
        assert all(abs(a - b) <= 1e-12 * abs(b) for a, b in zip(ours, theirs, strict=True))


@seeded
@given(st.sampled_from(["weibull", "gamma", "lomax", "beta", "kumaraswamy"]), NUMBERS, NUMBERS)
def test_a_change_of_parameters_transforms_the_metric_as_a_tensor(name, c, d):
    family, (u, v) = ig.catalog.get(name), sympy.symbols("u v", positive=True)
    old = dict(zip(family.coordinates, [c * u + v, u**d * v], strict=True))
    moved = ig.from_density(family.density.subs(old), family.space, [u, v])
    jacobian = sympy.Matrix(list(old.values())).jacobian([u, v])
    assert ig.verify(moved.metric(), jacobian.T * family.metric().expr.subs(old) * jacobian, on=moved)
