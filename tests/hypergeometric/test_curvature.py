"""The curvature of a table's manifold, against sums over its fibre."""

import itertools
import math

import numpy as np
import pytest

import infogeo_sym as ig
from infogeo_sym.errors import LimitError


def scalar_curvature(counts, theta):
    """R = (C_ijk C^ijk − C_i C^i)/4, from the central moments of the inner cells."""
    rows, columns = np.sum(counts, axis=1), np.sum(counts, axis=0)
    inner, weights = [], []
    for cells in itertools.product(*(range(min(r, c) + 1) for r in rows[1:] for c in columns[1:])):
        u = np.reshape(cells, (len(rows) - 1, -1))
        u = np.column_stack([rows[1:] - u.sum(axis=1), u])
        u = np.vstack([columns - u.sum(axis=0), u])
        if u.min() >= 0:
            inner.append(cells)
            weights.append(math.exp(np.dot(cells, theta)) / math.prod(map(math.factorial, u.flat)))
    w = np.array(weights) / sum(weights)
    s = np.array(inner) - w @ np.array(inner)
    g = np.linalg.inv(np.einsum("a,ai,aj->ij", w, s, s))
    c = np.einsum("a,ai,aj,ak->ijk", w, s, s, s)
    trace = np.einsum("ijk,jk->i", c, g)
    return (np.einsum("ijk,lmn,il,jm,kn", c, c, g, g, g, optimize=True) - trace @ g @ trace) / 4


@pytest.mark.parametrize(
    "counts", [[[2, 1, 0], [0, 1, 1], [1, 0, 1]], [[2, 1, 0, 1], [0, 1, 2, 1]], [[4, 3, 4], [3, 5, 3]]]
)
def test_scalar_curvature(counts):
    family = ig.ContingencyTable(counts).manifold()
    theta = [0.5, -0.25, 1.0, 0.75][: family.dimension]
    assert float(family.scalar_curvature().evalf(theta)) == pytest.approx(scalar_curvature(counts, theta))
    assert (family.is_flat(0).status, family.is_flat(1).status) == ("refuted", "proved")


def test_the_cumulants_are_the_derivatives_of_the_potential():
    family = ig.ContingencyTable([[1, 0, 0], [0, 1, 0], [0, 0, 1]]).manifold()
    ig.assert_proved("C_ijk = d_i d_j d_k psi", on=family)


def test_a_multinomial_is_a_sphere_in_lowest_terms():
    # Its radius is 2√5, and a 4-sphere has R = 12/radius².
    assert ig.AHypergeometric([[1] * 5], [5]).manifold().scalar_curvature().expr * 5 == 3


def test_too_many_coordinates_are_refused():
    with pytest.raises(LimitError, match="at most 6 odds ratios"):
        ig.ContingencyTable(np.eye(4, dtype=int)).manifold().scalar_curvature()
