"""The forms that tables come in, refusals, and the pictures."""

import math

import numpy as np
import pytest
import sympy

import infogeo_sym as ig

TABLE = ig.ContingencyTable([[4, 7, 2], [32, 5, 6]])


def test_arrays_matrices_and_whole_floats():
    for form in np.array(TABLE.counts), np.array(TABLE.counts, np.float32), sympy.Matrix(TABLE.counts):
        assert ig.ContingencyTable(form).counts == TABLE.counts
    p = [[1, 2, 3], [5, 7, 11]]
    assert TABLE.expectation(np.array(p)) == TABLE.expectation(sympy.Matrix(p)) == TABLE.expectation(p)
    assert TABLE.normalizer(np.array(p, float)) == pytest.approx(float(TABLE.normalizer(p)), rel=1e-14)


def test_a_frame_keeps_its_labels_and_loses_its_margins():
    pandas = pytest.importorskip("pandas")
    table = ig.ContingencyTable(
        pandas.crosstab(pandas.Series(list("aabbb")), pandas.Series(list("xyxyy")), margins=True)
    )
    assert (table.counts, table.labels) == ([[1, 1], [1, 2]], (("a", "b"), ("x", "y")))


def test_structural_zeros_as_a_mask():
    table = ig.ContingencyTable(
        [[np.nan, 1], [2, 3]], structural_zeros=np.array([[True, False], [False, False]])
    )
    assert (table.structural_zeros, table.fibre()) == (((0, 0),), [(1, 2, 3)])


def test_the_law_of_one_cell_is_hypergeometric_under_independence():
    expected = sympy.Rational(math.comb(12, 3) * math.comb(44, 10), math.comb(56, 13))
    assert TABLE.cell_probability((0, 1), 3) == expected
    assert TABLE.cell_probability((0, 1), 13) == 0


def test_a_series_with_longer_steps():
    model, p = ig.AHypergeometric([[2, 1, 0], [0, 1, 2]], [7, 9]), sympy.symbols("a b c")
    form = model.hypergeometric_form(p).subs(dict(zip(p, (2, 3, 5), strict=True)))
    assert abs(form.evalf(30) / model.normalizer([2, 3, 5]) - 1) < 1e-25


def test_the_size_estimate_is_near_the_count():
    table = ig.ContingencyTable.from_margins([20, 30, 25], [15, 35, 10, 15])
    assert table.estimated_fibre_size() == pytest.approx(table.fibre_size(), rel=0.1)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: ig.ContingencyTable([[1, -2], [3, 4]]), ig.InputError, r"\[0, 1\] is -2.*negative"),
        (lambda: ig.ContingencyTable([[1, 2.5], [3, 4]]), ig.InputError, "whole number"),
        (lambda: ig.ContingencyTable([[1, 2], [3]]), ig.InputError, "ragged"),
        (lambda: ig.ContingencyTable([[1, 2], 3]), ig.InputError, "ragged"),
        (lambda: ig.ContingencyTable([[1, math.nan], [3, 4]]), ig.InputError, "missing"),
        (lambda: ig.ContingencyTable([[1, None], [3, 4]]), ig.InputError, "not a number"),
        (lambda: ig.ContingencyTable([[1, math.inf], [3, 4]]), ig.LimitError, "limit"),
        (lambda: ig.ContingencyTable([[]]), ig.InputError, "empty"),
        (lambda: ig.ContingencyTable([1, 2]), ig.InputError, "rows and columns"),
        (lambda: ig.ContingencyTable([[1, 2], [3, 4]], [(0, 2)]), ig.InputError, "axes"),
        (
            lambda: ig.ContingencyTable([[1, 2], [3, 4]], structural_zeros=[(0, 0)]),
            ig.InputError,
            "structural",
        ),
        (lambda: ig.ContingencyTable.from_margins([1, 2], [2, 2]), ig.InputError, "add up"),
        (
            lambda: ig.ContingencyTable.from_margins([1, 2], [2, 1]).conditional_mle(),
            ig.InputError,
            "observed",
        ),
        (lambda: ig.AHypergeometric([[1, 1]], [1, 2]), ig.InputError, "beta has 2"),
        (lambda: TABLE.expectation([[1, 1], [1, 1], [1, 1]]), ig.InputError, "shape 3×2"),
        (lambda: TABLE.expectation([[1, -1, 1], [1, 1, 1]]), ig.DomainError, "negative"),
        (lambda: TABLE.expectation(method="guess"), ig.InputError, "method"),
        (lambda: TABLE.conditional_mle([[1, 1, 1], [1, 1, 1]]), ig.InputError, "margins"),
        (lambda: TABLE.conditional_mle(digits=0), ig.LimitError, "digits"),
        (lambda: TABLE.conditional_mle().algebraic(), ig.UnsupportedError, "one odds ratio"),
        (
            lambda: ig.ContingencyTable(np.full((3, 3, 3), 500)).expectation(),
            ig.LimitError,
            "about .* tables",
        ),
        (lambda: ig.ContingencyTable(np.eye(12) + 500).conditional_mle(), ig.LimitError, "rank"),
        (
            lambda: ig.ContingencyTable(np.full((2, 2), 10**9)).expectation([[1, 2], [1, 1]]),
            ig.LimitError,
            "digits=15",
        ),
        (lambda: ig.ContingencyTable(np.full((2, 2), 10**6)).manifold(), ig.LimitError, "covariance"),
    ],
)
def test_refusals_name_their_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


@pytest.fixture
def axes():
    return pytest.importorskip("matplotlib.figure").Figure().subplots()


def test_the_picture_of_the_moment_map(axes):
    from infogeo_sym.plot.tables import moment_map

    assert moment_map(TABLE, ax=axes, cells=[(0, 1), (0, 2)], lines=3) is axes
    outline = axes.patches[0].get_xy()
    assert set(map(tuple, outline)) == {(0, 0), (12, 0), (12, 1), (5, 8), (0, 8)}
    assert axes.lines[2].get_xydata()[30] == pytest.approx([13 * 12 / 56, 13 * 8 / 56])


def test_the_picture_of_the_gaussian_limit(axes):
    from infogeo_sym.plot.tables import gaussian_limit

    gaussian_limit(ig.AHypergeometric([[2, 1, 0], [0, 1, 2]], [40, 60]), [1, 2, 1], ax=axes, cell=1)
    heights = [bar.get_height() for bar in axes.patches]
    assert sum(heights) == pytest.approx(1, abs=1e-4)
    assert max(heights) == pytest.approx(max(axes.lines[0].get_ydata()), rel=0.05)
