import numpy as np
import pytest
import sympy

import infogeo_sym as ig
from infogeo_sym.algebra import balls

DEFINITIONS = [ig.catalog.describe(name) for name in ig.catalog.names()]


def test_there_are_at_least_eighty():
    assert len(DEFINITIONS) >= 80


@pytest.mark.parametrize("definition", [d for d in DEFINITIONS if d.scipy], ids=lambda d: d.name)
def test_the_density_is_scipys(definition):
    family = definition.family()
    point = family.chart.domain.reference
    law = definition.frozen({s: v for s, v in point.items() if s not in family.sample})
    x = [float(point[s]) for s in family.sample]
    x = np.array(x)[[[0, 1], [1, 2]]] if definition.name == "wishart" else np.squeeze(x)
    expected = law.pmf(x) if hasattr(law, "pmf") else law.pdf(x)
    assert float(balls.evaluate([family.density], point, 15)[0]) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("name", "chart"), [(d.name, chart) for d in DEFINITIONS for chart in d.parametrizations]
)
def test_another_parametrization_is_the_geometry_of_its_own_density(name, chart):
    family = ig.catalog.get(f"{name}({chart})")
    afresh = ig.Family(family.chart, family.density, family.sample)
    assert ig.verify(family.metric(), afresh.metric()).status != "refuted"


@pytest.mark.parametrize("name", ["weibull", "student_t", "gumbel", "kumaraswamy", "wrapped_cauchy", "gev"])
def test_the_metric_is_the_expected_negative_hessian(name):
    family = ig.catalog.get(name)
    hessian = sympy.hessian(family.log_density, family.coordinates)
    assert ig.verify(family.metric(), family.expectation(-hessian))


@pytest.mark.parametrize(("n", "curvature"), [(1, -1), (2, sympy.Rational(-9, 2)), (3, -12)])
def test_both_forms_of_the_multivariate_normal_have_one_curvature(n, curvature):
    for family in (ig.catalog.multivariate_normal(n), ig.catalog.multivariate_normal_precision(n)):
        assert family.scalar_curvature().expr == curvature  # −n(n + 1)²/4


def test_wishart_of_size_one_is_a_gamma_family():
    gamma = ig.catalog.gamma().reparametrize(["nu/2", "1/(2*V11)"], {"nu": "(0, oo)", "V11": "(0, oo)"})
    assert ig.catalog.wishart(1).metric().expr == gamma.metric().expr


def test_a_product_and_repeated_draws_agree_with_their_joint_densities():
    for joint in (ig.product(ig.catalog.normal(), ig.catalog.gumbel()), ig.catalog.weibull().iid(2)):
        afresh = ig.Family(joint.chart, joint.density, joint.sample)
        for quantity in ("metric", "cubic", "entropy"):
            assert ig.verify(getattr(joint, quantity)(), getattr(afresh, quantity)())
    many = ig.catalog.normal().iid("n")
    assert many.scalar_curvature().expr == -1 / many.constants[0]


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(ig.InputError, match="did you mean weibull"):
        ig.catalog.get("weibul")
