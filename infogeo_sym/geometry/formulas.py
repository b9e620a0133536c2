"""The formulas of the geometry, written once from (g, C). docs/conventions.md fixes signs and indices."""

from __future__ import annotations

from collections.abc import Sequence

from infogeo_sym.algebra import linear
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.zero import is_nonzero, proves_zero
from infogeo_sym.errors import SingularMetricError
from infogeo_sym.geometry import components as symmetries
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, Symmetry, needs


def scalar(chart: Chart, value: Element, *parts: Components) -> Components:
    return Components.of(chart, {(): value}, conditions=needs(*parts))


def invert(g: Components) -> tuple[Components, Components]:
    """g^ij and det g. A singular metric is refused with a direction of length zero."""
    chart = g.chart
    matrix = [g.row(i, None) for i in chart.axes]
    result = linear.invert(matrix, is_nonzero)
    if (rows := result.inverse) is not None:
        inverse = Components(chart, 2, lambda i, j: rows[i][j], symmetries.symmetric, g.conditions)
        return inverse, Components(chart, 0, lambda: result.determinant, conditions=g.conditions)
    null = result.null_vector or []
    proved = all(proves_zero(chart.field.dot(zip(row, null, strict=True))) for row in matrix)
    direction = tuple(entry.expr for entry in null)
    parts = zip(direction, chart.coordinates, strict=True)
    along = " + ".join(f"d/d{x}" if v == 1 else f"({v}) d/d{x}" for v, x in parts if v != 0)
    raise SingularMetricError(
        f"the metric {'is' if proved else 'seems, numerically, to be'} singular: the direction {along} "
        "has length zero, so there is no inverse or curvature; fix one parameter or reparametrise",
        direction=direction,
        proved=proved,
    )


def derivative(t: Components, symmetry: Symmetry = symmetries.unsymmetric) -> Components:
    """∂_i t_jk…, with the new index first."""
    return Components(t.chart, t.rank + 1, t.slope, symmetry, (*t.conditions, *t.kinks))


def dually_flat(chart: Chart, theta: Sequence[Element], eta: Sequence[Element], *index: int) -> Element:
    """g_ij = ∂_i θ · ∂_j η for two indices, and C_ijk = ∂_i∂_j η · ∂_k θ − ∂_i∂_j θ · ∂_k η for three."""

    def slopes(entries: Sequence[Element], axes: Sequence[int]) -> Sequence[Element]:
        for axis in axes:
            entries = [chart.shared.diff(entry, chart.coordinates[axis]) for entry in entries]
        return entries

    def pairing(first: Sequence[int], second: Sequence[int]) -> Element:
        return chart.field.dot(zip(slopes(theta, first), slopes(eta, second), strict=True))

    *pair, k = index
    return pairing([k], pair) - pairing(pair, [k]) if len(pair) == 2 else pairing([k], pair)


def levi_civita(g: Components) -> Components:
    """Γ_ij,k = (∂_i g_jk + ∂_j g_ik − ∂_k g_ij)/2."""

    def component(i: int, j: int, k: int) -> Element:
        return g.chart.shared.balance((g.slope(i, j, k), g.slope(j, i, k)), (g.slope(k, i, j),)) / 2

    return Components(g.chart, 3, component, symmetries.symmetric_in_first_pair, (*g.conditions, *g.kinks))


def alpha_connection(levi: Components, cubic: Components, alpha: Element) -> Components:
    """Γ^(α)_ij,k = Γ^(0)_ij,k − (α/2) C_ijk; α = 1 is the exponential connection."""
    half = alpha / 2
    return Components(
        levi.chart, 3, lambda *ijk: levi[ijk] - half * cubic[ijk], levi.symmetry, needs(levi, cubic)
    )


def dual_connection(g: Components, lower: Components) -> Components:
    """Γ*_ik,j = ∂_i g_jk − Γ_ij,k."""
    return Components(
        g.chart, 3, lambda i, k, j: g.slope(i, j, k) - lower[i, j, k], conditions=needs(g, lower)
    )


def raised_connection(lower: Components, inverse: Components) -> Components:
    """Γ^k_ij = g^kl Γ_ij,l, at [k, i, j]."""
    dot, free = lower.chart.shared.dot, lower.symmetry is symmetries.symmetric_in_first_pair
    symmetry = symmetries.symmetric_in_last_pair if free else symmetries.unsymmetric
    return Components(
        lower.chart,
        3,
        lambda k, i, j: dot(inverse.row(k, None), lower.row(i, j, None)),
        symmetry,
        needs(lower, inverse),
    )


def contract(
    t: Components, axis: int, matrix: Components, symmetry: Symmetry = symmetries.unsymmetric
) -> Components:
    """One index of `t` raised by g^ij or lowered by g_ij, and left in its place."""

    def component(*index: int) -> Element:
        return t.chart.shared.dot(
            matrix.row(index[axis], None), t.row(*index[:axis], None, *index[axis + 1 :])
        )

    return Components(t.chart, t.rank, component, symmetry, needs(t, matrix))


def riemann(upper: Components) -> Components:
    """R^l_kij = ∂_i Γ^l_jk − ∂_j Γ^l_ik + Γ^l_im Γ^m_jk − Γ^l_jm Γ^m_ik."""
    shared = upper.chart.shared

    def half(l: int, k: int, i: int, j: int) -> tuple[Element, Element]:
        return upper.slope(i, l, j, k), shared.dot(upper.row(l, i, None), upper.row(None, j, k))

    def component(l: int, k: int, i: int, j: int) -> Element:
        return shared.balance(half(l, k, i, j), half(l, k, j, i))

    return Components(upper.chart, 4, component, symmetries.skew_in_last_pair, upper.conditions)


def lowered_riemann(lower: Components, dual: Components, upper: Components) -> Components:
    """R_lkij = ∂_i Γ_jk,l − ∂_j Γ_ik,l − Γ*_il,m Γ^m_jk + Γ*_jl,m Γ^m_ik, which never differentiates g⁻¹."""
    shared = upper.chart.shared

    def component(l: int, k: int, i: int, j: int) -> Element:
        return shared.balance(
            (lower.slope(i, j, k, l), shared.dot(dual.row(j, l, None), upper.row(None, i, k))),
            (lower.slope(j, i, k, l), shared.dot(dual.row(i, l, None), upper.row(None, j, k))),
        )

    symmetry = symmetries.riemannian if dual is lower else symmetries.skew_in_last_pair
    return Components(upper.chart, 4, component, symmetry, needs(lower, dual, upper))


def ricci(curvature: Components, symmetry: Symmetry) -> Components:
    """Ric_jk = R^i_kij."""
    chart = curvature.chart

    def component(j: int, k: int) -> Element:
        return chart.shared.balance((curvature[i, k, i, j] for i in chart.axes), ())

    return Components(chart, 2, component, symmetry, curvature.conditions)


def trace(t: Components, inverse: Components) -> Components:
    """g^jk t_jk."""
    chart = t.chart
    return scalar(
        chart, chart.field.dot((inverse[jk], t[jk]) for jk in t.indices() if inverse[jk]), t, inverse
    )


def torsion(upper: Components) -> Components:
    """T^k_ij = Γ^k_ij − Γ^k_ji."""
    return Components(
        upper.chart,
        3,
        lambda k, i, j: upper[k, i, j] - upper[k, j, i],
        symmetries.skew_in_last_pair,
        upper.conditions,
    )


def covariant_derivative(t: Components, variance: str, upper: Components) -> Components:
    """∇_i t, with i first: ∂_i t, plus Γ^a_im t^m for each upper index, minus Γ^m_ia t_m for each lower."""
    shared = t.chart.shared

    def component(i: int, *index: int) -> Element:
        plus, minus = [t.slope(i, *index)], []
        for at, a in enumerate(index):
            row = t.row(*index[:at], None, *index[at + 1 :])
            if variance[at] == "u":
                plus.append(shared.dot(upper.row(a, i, None), row))
            else:
                minus.append(shared.dot(upper.row(None, i, a), row))
        return shared.balance(plus, minus)

    return Components(t.chart, t.rank + 1, component, conditions=needs(t, upper))


def pull_back(t: Components, chart: Chart, images: Sequence[Element]) -> Components:
    """t_ab… = B^i_a B^j_b … t_ij…, for a symmetric t and old coordinates given as `images` on a new chart."""
    old = t.chart
    move = old.field.substitution(dict(zip(old.coordinates, images, strict=True)), chart.field)
    jacobian = [[image.diff(u) for image in images] for u in chart.coordinates]
    done: dict[tuple[tuple[int, ...], tuple[int, ...]], Element] = {}

    def partly(new: tuple[int, ...], rest: tuple[int, ...]) -> Element:
        if (new, rest) not in done:
            done[new, rest] = (
                chart.field.dot(
                    (b, partly(new[1:], tuple(sorted((i, *rest)))))
                    for i, b in enumerate(jacobian[new[0]])
                    if b
                )
                if new
                else move(t[rest])
            )
        return done[new, rest]

    values = {x: image.expr for x, image in zip(old.coordinates, images, strict=True)}
    moved = [condition.xreplace(values) for condition in t.conditions]
    conditions = [c for c in moved if not chart.field.signs.decide(c)]
    return Components(chart, t.rank, lambda *new: partly(new, ()), symmetries.symmetric, conditions)
