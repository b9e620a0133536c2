"""What the pictures draw, read back from their axes."""

import numpy as np
import pytest
from scipy import stats

import infogeo_sym as ig

figure = pytest.importorskip("matplotlib.figure")
NORMAL, SIMPLEX = ig.catalog.normal(), ig.catalog.get("categorical(3)")


@pytest.fixture
def ax():
    return figure.Figure().subplots()


def test_curvature_map_is_blank_outside_the_domain(ax):
    assert ig.plot.curvature_map(SIMPLEX, cells=10, ax=ax) is ax
    values = ax.collections[0].get_array()
    assert values.compressed() == pytest.approx(0.5)
    assert values.mask[-1, -1] and not values.mask[0, 0]


def test_ellipses_have_the_radius_asked(ax):
    ig.plot.fisher_ellipses(NORMAL, {"sigma": (1, 3)}, radius=0.1, cells=2, ax=ax)
    for patch, centre in zip(ax.patches, ax.lines[0].get_xydata(), strict=True):
        assert (patch.get_xy() - centre) ** 2 @ [1, 2] == pytest.approx(0.01 * centre[1] ** 2)


def test_rays_of_the_fan_end_at_the_length_asked(ax):
    ig.plot.geodesic_fan(NORMAL, (0, 1), alpha=[0, -1], length=1, rays=4, ax=ax)
    ends = [line.get_xydata()[-1] for line in ax.lines[:4]]
    assert [float(NORMAL.distance((0, 1), end).evalf()) for end in ends] == pytest.approx([1] * 4)
    assert len(ax.get_legend().get_texts()) == 2
    assert all((line.get_ydata() > 0).all() for line in ax.lines)


def test_densities_along_a_geodesic(ax):
    ig.plot.densities_along(NORMAL, (100, 1), (100, 4), steps=3, ax=ax)
    x, y = ax.lines[1].get_data()
    assert y == pytest.approx(stats.norm(100, 2).pdf(x))
    assert 80 < x[0] < 92 and 108 < x[-1] < 120


def test_masses_along_a_geodesic(ax):
    ig.plot.densities_along(ig.catalog.poisson(), 2, 8, alpha=1, steps=3, ax=ax)
    x, y = ax.lines[1].get_data()
    assert y == pytest.approx(stats.poisson(4).pmf(x)) and (np.diff(x) == 1).all()


def test_refusals(ax):
    with pytest.raises(ig.InputError, match="two coordinates"):
        ig.plot.curvature_map(ig.catalog.student_t(), ax=ax)
    with pytest.raises(ig.InputError, match="no point of the window"):
        ig.plot.curvature_map(NORMAL, {"sigma": (-2, -1)}, cells=3, ax=ax)
    with pytest.raises(ig.InputError, match="matplotlib Axes"):
        ig.plot.fisher_ellipses(NORMAL, ax="left")
