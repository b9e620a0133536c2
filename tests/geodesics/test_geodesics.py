"""α-geodesics and parallel transport, against the affine coordinates in which they are straight."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig

NORMAL, GAMMA, SIMPLEX = ig.catalog.normal(), ig.catalog.gamma(), ig.catalog.get("categorical(3)")
TIMES = np.linspace(0, 1, 7)
AFFINE = {1: lambda m, s: np.array([m / s**2, 1 / s**2]), -1: lambda m, s: np.array([m, m**2 + s**2])}


@pytest.mark.parametrize("alpha", AFFINE)
def test_e_and_m_geodesics_are_straight_in_their_coordinates(alpha):
    path = NORMAL.geodesic((-1, 0.5), (3, 2), alpha=alpha)
    line = np.linspace(AFFINE[alpha](-1, 0.5), AFFINE[alpha](3, 2), 7)
    assert pytest.approx(line, abs=1e-10) == AFFINE[alpha](*path(TIMES).T).T


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.floats(-1, 1), st.floats(0.3, 8), st.floats(0.3, 8))
def test_shooting_with_the_found_velocity_retraces_the_geodesic(alpha, a, b):
    path = GAMMA.geodesic((2, 1), (a, b), alpha=round(alpha, 1))
    shot = GAMMA.geodesic((2, 1), velocity=path.velocity(), alpha=round(alpha, 1))
    assert shot(TIMES) == pytest.approx(path(TIMES), rel=1e-8)
    assert shot.end == pytest.approx([a, b], rel=1e-8)


def test_length_negative_time_and_pickling():
    shot = NORMAL.geodesic((0, 1), velocity=(0, 1), time=-3)
    assert shot.end == pytest.approx([0, np.exp(-3)], rel=1e-11)
    assert pickle.loads(pickle.dumps(shot)).length() == pytest.approx(3 * 2**0.5, rel=1e-10)
    with pytest.raises(ig.InputError, match="times from 0 to -3"):
        shot(1)


def test_leaving_the_domain_is_reported_with_its_time():
    with pytest.raises(ig.DomainError, match="leaves the domain") as caught:
        NORMAL.geodesic((0, 1), velocity=(0, -2), alpha=-1)  # σ² = 1 − 4t
    assert caught.value.time == pytest.approx(0.25, rel=1e-6)
    part = SIMPLEX.geodesic((0.3, 0.3), velocity=(1, 1), alpha=-1, at_edge="stop")
    assert part.time == pytest.approx(0.2, rel=1e-5)
    assert (part(part.time * TIMES).sum(axis=1) < 1).all()


def test_a_geodesic_does_not_bounce_off_a_face_of_the_simplex():
    # On the sphere of radius 2, the face is reached after an angle of asin √0.4.
    expected = 2 * np.arcsin(0.4**0.5) / (2 / 0.3 + 4 / 0.4) ** 0.5
    assert SIMPLEX.geodesic((0.3, 0.3), velocity=(1, 1), at_edge="stop").time == pytest.approx(
        expected, rel=2e-3
    )


def test_failure_to_converge_is_reported():
    strip = ig.from_metric([["1/y^2", 0], [0, "1/y^2"]], {"x": "R", "y": "(0, 2)"})
    with pytest.raises(ig.ConvergenceError):
        strip.geodesic((0, 1), (10, 1))


def test_dual_transports_preserve_the_inner_product():
    path, g = GAMMA.geodesic((1, 2), (4, 1), alpha="1/3"), GAMMA.metric().lambdify()
    u, v = np.array([1.0, -2.0]), np.array([0.5, 3.0])
    carried = path.transport(u, alpha="0.7") @ g(4, 1) @ path.transport(v, alpha="-0.7")
    assert carried == pytest.approx(u @ g(1, 2) @ v, rel=1e-9)
    assert path.transport(path.velocity()) == pytest.approx(path.velocity(1), rel=1e-9)
    assert GAMMA.parallel_transport(u, (1, 2), (4, 1), alpha=1) == pytest.approx(u, rel=1e-10)


def test_holonomy_round_a_parallel_is_foucaults_angle():
    sphere = ig.from_metric([[1, 0], [0, "sin(a)^2"]], {"a": "(0, pi)", "f": "R"})
    turn = 2 * np.pi * np.cos(1)
    carried = sphere.parallel_transport((1, 0), along=["1", "2*pi*t"])
    assert carried == pytest.approx([np.cos(turn), -np.sin(turn) / np.sin(1)], rel=1e-9)
    with pytest.raises(ig.DomainError):
        sphere.parallel_transport((1, 0), along=["1 - 2*t", "t"])


def test_constants():
    line = ig.from_metric([["t^(2*k)"]], {"t": "(0, oo)"}, constants={"k": "(0, oo)"})
    assert line.geodesic(1, 3, constants={"k": 1})(0.5) == pytest.approx([5**0.5])
    with pytest.raises(ig.InputError, match="every constant"):
        line.geodesic(1, 3)


@pytest.mark.parametrize(
    ("arguments", "options", "error"),
    [
        ([(0, 1)], {}, ig.InputError),
        ([(0, 1), (1, 1)], {"velocity": (1, 1)}, ig.InputError),
        ([(0, 1), (1, 1, 1)], {}, ig.InputError),
        ([(0, 1), (float("nan"), 1)], {}, ig.InputError),
        ([(0, 1), (1, 1)], {"alpha": "a"}, ig.InputError),
        ([(0, 1), (1, 0)], {}, ig.DomainError),
        ([(0, 1)], {"velocity": (1e300, 1)}, ig.InputError),
    ],
)
def test_bad_input(arguments, options, error):
    with pytest.raises(error):
        NORMAL.geodesic(*arguments, **options)


@pytest.mark.parametrize("alpha", [-1, 1])
@pytest.mark.parametrize("end", [(30, 1e-3), (300, 1)])
def test_flat_geodesics_between_very_different_scales_are_lines_in_their_own_chart(alpha, end):
    def affine(mu, sigma):
        return np.transpose([mu, mu**2 + sigma**2] if alpha < 0 else [mu / sigma**2, sigma**-2.0])

    path, t = ig.catalog.normal().geodesic((0, 1), end, alpha=alpha), np.array([1e-6, 0.3, 0.9, 1])
    np.testing.assert_allclose(
        affine(*path(t).T), np.outer(1 - t, affine(0, 1)) + np.outer(t, affine(*end)), rtol=1e-8
    )


def test_a_shortest_path_may_start_beside_an_edge():
    poisson = ig.catalog.poisson()
    path, speed = poisson.geodesic([1e-6], [1e4]), 100 - 1e-3  # √λ is linear in time
    assert path(0.5)[0] == pytest.approx((1e-3 + speed / 2) ** 2, rel=1e-11)
    assert path.velocity([0, 1])[:, 0] == pytest.approx([2e-3 * speed, 200 * speed], rel=1e-11)
    assert path.length() == pytest.approx(2 * speed, rel=1e-11)
    p, q = np.array([0.2, 0.3, 0.5]), np.array([1e-8, 0.5, 0.5 - 1e-8])
    found = ig.catalog.categorical().distance(p[:2].tolist(), q[:2].tolist(), method="numeric").evalf()
    assert float(found) == pytest.approx(2 * np.arccos(np.sqrt(p * q).sum()), rel=1e-13)


def test_a_geodesic_stops_at_an_end_that_is_not_zero():
    path = ig.catalog.bernoulli().geodesic([0.5], velocity=[3], at_edge="stop")
    assert path.time == pytest.approx(np.pi / 12, rel=1e-3)
