"""The adapter against geomstats' own manifolds, and under its algorithms."""

import numpy as np
import pytest

import infogeo_sym as ig

pytest.importorskip("geomstats", exc_type=ImportError)
POINTS = np.array([[1.0, 2.0], [3.0, 0.5], [0.7, 4.0]])
VECTOR = np.array([0.3, -0.2])


@pytest.fixture(scope="module")
def beta():
    return ig.catalog.beta().to_geomstats()


def test_beta_agrees_with_geomstats_own(beta):
    from geomstats.information_geometry.beta import BetaDistributions

    ours, theirs = beta.metric, BetaDistributions().metric
    assert ours.metric_matrix(POINTS) == pytest.approx(theirs.metric_matrix(POINTS))
    assert ours.christoffels(POINTS) == pytest.approx(theirs.christoffels(POINTS))
    assert ours.exp(VECTOR, POINTS) == pytest.approx(theirs.exp(np.tile(VECTOR, (3, 1)), POINTS), rel=1e-2)
    assert ours.dist(POINTS[0], POINTS[1]) == pytest.approx(theirs.dist(POINTS[0], POINTS[1]), rel=1e-2)


def test_normal_agrees_with_geomstats_own():
    from geomstats.information_geometry.normal import UnivariateNormalDistributions

    ours, theirs = ig.catalog.normal().to_geomstats().metric, UnivariateNormalDistributions().metric
    assert ours.dist(POINTS[0], POINTS) == pytest.approx(theirs.dist(POINTS[0], POINTS), abs=1e-7)
    assert ours.log(POINTS[1], POINTS[0]) == pytest.approx(theirs.log(POINTS[1], POINTS[0]), rel=1e-8)
    assert ours.sectional_curvature(VECTOR, POINTS[1], POINTS[0]) == pytest.approx(-0.5)


def test_index_orders_suit_geomstats_generic_formulas(beta):
    from geomstats.geometry.riemannian_metric import RiemannianMetric

    metric = beta.metric
    assert RiemannianMetric.christoffels(metric, POINTS) == pytest.approx(metric.christoffels(POINTS))
    assert RiemannianMetric.ricci_tensor(metric, POINTS) == pytest.approx(metric.ricci_tensor(POINTS))
    assert RiemannianMetric.scalar_curvature(metric, POINTS) == pytest.approx(metric.scalar_curvature(POINTS))


def test_geodesics_and_transport(beta):
    metric = beta.metric
    path = metric.geodesic(POINTS[0], end_point=POINTS[1:])(np.array([-0.1, 0, 1]))
    assert path.shape == (2, 3, 2) and path[:, -1] == pytest.approx(POINTS[1:])
    carried = metric.parallel_transport(VECTOR, POINTS[0], end_point=POINTS[1])
    assert metric.norm(carried, POINTS[1]) == pytest.approx(metric.norm(VECTOR, POINTS[0]))


def test_frechet_mean_of_two_points_is_their_midpoint(beta):
    from geomstats.learning.frechet_mean import FrechetMean

    mean = FrechetMean(beta).fit(POINTS[:2]).estimate_
    assert mean == pytest.approx(beta.manifold.geodesic(*POINTS[:2])(0.5), rel=1e-2)


def test_membership_with_constants_and_joint_conditions():
    space = ig.catalog.get("multinomial(3)").to_geomstats(constants={"n": 5})
    assert space.belongs(np.array([[0.2, 0.3], [0.8, 0.7], [-1, 0.5]])).tolist() == [True, False, False]
    assert space.belongs(space.projection(np.array([[0.8, 0.7], [-1, 0.5]]))).all()
    assert space.belongs(space.random_point(20)).all()
    assert space.metric.metric_matrix(np.array([0.25, 0.25])) == pytest.approx(np.array([[30, 10], [10, 30]]))
