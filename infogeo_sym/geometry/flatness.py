"""Finding the affine coordinates and the potential of a flat manifold from its g and C."""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from flint import arb, arb_mat
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls, powers
from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import precision
from infogeo_sym.algebra.zero import QUADRATURE_MARGIN, proves_zero
from infogeo_sym.errors import StructureError, UnsupportedError
from infogeo_sym.geometry import antiderivatives, formulas
from infogeo_sym.geometry.affine import affine_part
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, needs, symmetric
from infogeo_sym.geometry.constructors import Hessian
from infogeo_sym.geometry.convexity import require_convex, require_convex_kinks
from infogeo_sym.geometry.legendre import Legendre, Potential
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.points import fresh, parameter_domain


def structure(manifold: Manifold) -> Legendre:
    if not isinstance(manifold, Potential):
        require_convex(manifold)
    if isinstance(manifold, Hessian):
        return _of_potential(manifold)
    found = _inherited(manifold) or _from_affine_coordinates(manifold)
    if found is not None:
        return found
    verdict = None if _is_plainly_curved(manifold) else manifold.is_flat(1)
    if verdict is None or verdict.status == "refuted":
        raise StructureError(
            "this manifold is not flat: its curvature for α = ±1 is not zero, so it has no affine "
            "coordinates and no Legendre dual; embed it in a flat one with `submanifold`, and project"
        )
    raise UnsupportedError(
        f"this manifold {'is' if verdict else 'may be'} flat, but no affine coordinates were found for it; "
        "reparametrise it so that `connection(1)` or `connection(-1)` vanishes"
    )


def _is_plainly_curved(manifold: Manifold) -> bool:
    """Whether R^(1) is seen not to vanish at one point; a g with integrals is inverted only there."""
    chart, field, g = manifold.chart, manifold.chart.field, manifold.g
    if manifold.metric().is_closed_form or any(g[index].expr.has(AppliedUndef) for index in g.independent()):
        return False
    slots = {index: field.local("inverse", Range()) for index in g.independent()}
    lower = manifold.nabla(1).lower
    upper = formulas.raised_connection(lower, Components.of(chart, slots, symmetric))
    curvature = formulas.lowered_riemann(lower, manifold.nabla(-1).lower, upper)
    place = {field.index(slot): index for index, slot in slots.items()}
    point = parameter_domain(chart).extended({}, curvature.conditions).reference
    for j in chart.axes[1:]:
        parts = curvature[0, j, 0, j].collect(field.dependents(*slots.values()))
        exprs = [*(g[index].expr for index in g.indices()), *(part.expr for part in parts.values())]
        with precision(80):
            values, n = next(balls.enclosures(exprs, point, 80)), chart.dimension
            inverse = arb_mat(n, n, values[: n * n]).inv(nonstop=True)
            terms = zip(parts, values[n * n :], strict=True)
            total = sum((value * inverse[place[key[0][0]]] if key else value for key, value in terms), arb(0))
            if total.abs_lower() > QUADRATURE_MARGIN * total.rad():
                return True
    return False


def _inherited(manifold: Manifold) -> Legendre | None:
    """The structure of a potential's manifold, carried to a new chart or to an affine submanifold."""
    values = {x: x for x in manifold.coordinates}
    ambient = manifold
    while ambient.embedding is not None:
        values = {x: replace_symbols(v, values) for x, v in ambient.embedding.values.items()}
        ambient = ambient.embedding.ambient
    if not isinstance(ambient, Hessian):
        return None
    field = manifold.chart.field
    move = ambient.chart.field.substitution({x: field.convert(v) for x, v in values.items()}, field)
    outer = _of_potential(ambient)
    return restricted(
        manifold, list(map(move, outer.thetas)), list(map(move, outer.etas)), move(outer.psi_element)
    )


def _of_potential(manifold: Hessian) -> Legendre:
    if isinstance(manifold, Potential):
        return manifold.structure
    chart = manifold.chart
    require_convex_kinks(manifold.potential, chart)
    psi = chart.field.convert(manifold.potential)
    theta = [chart.field.symbol(x) for x in chart.coordinates]
    return Legendre(chart, theta, [psi.diff(x) for x in chart.coordinates], psi, manifold=manifold)


def restricted(
    manifold: Manifold, theta: Sequence[Element], eta: Sequence[Element], psi: Element
) -> Legendre | None:
    """The structure of a submanifold on which the ambient θ or η, given here, fills an affine subspace."""
    chart = manifold.chart
    if part := affine_part(chart, theta, eta):
        return Legendre(chart, part.coordinates, part.duals, psi, manifold=manifold)
    if part := affine_part(chart, eta, theta):
        return Legendre(chart, part.duals, part.coordinates, psi - part.offset, manifold=manifold)
    return None


def _from_affine_coordinates(manifold: Manifold) -> Legendre | None:
    """Integrate dη = g·dξ/dθ and dψ = η·dθ, for whichever connection has known affine coordinates."""
    chart = manifold.chart
    for alpha in (1, -1):
        lower = manifold.nabla(alpha).lower
        if all(proves_zero(lower[index]) for index in lower.independent()):
            own = [chart.field.symbol(x) for x in chart.coordinates]
            duals = [_integrate(chart, manifold.g.row(i, None)) for i in chart.axes]
            return _completed(manifold, own, duals, alpha)
    if chart.dimension > 1:
        return None
    speed = powers.exp(_integrate(chart, [manifold.nabla(1).upper[0, 0, 0]]))
    own, duals = [_integrate(chart, [speed])], [_integrate(chart, [manifold.g[0, 0] / speed])]
    return _completed(manifold, own, duals, 1)


def _completed(manifold: Manifold, own: list[Element], duals: list[Element], alpha: int) -> Legendre:
    chart, field = manifold.chart, manifold.chart.field
    form = [field.dot((a, b.diff(x)) for a, b in zip(own, duals, strict=True)) for x in chart.coordinates]
    if all(a == field.symbol(x) for a, x in zip(own, chart.coordinates, strict=True)):
        form = [field.dot(zip(own, manifold.g.row(i, None), strict=True)) for i in chart.axes]
    product = field.dot(zip(own, duals, strict=True))
    direct = [product.diff(x) - entry for x, entry in zip(chart.coordinates, form, strict=True)]
    potential = antiderivatives.potential(direct, chart.coordinates)
    if potential is None:
        potential = product - _integrate(chart, form)
    conditions = needs(manifold.g, manifold.c)
    if alpha == 1:
        return Legendre(chart, own, duals, potential, conditions, manifold=manifold)
    return Legendre(chart, duals, own, product - potential, conditions, manifold=manifold)


def _integrate(chart: Chart, form: Sequence[Element]) -> Element:
    """The potential of a closed 1-form: in closed form, or else an integral from a point of the domain."""
    found = antiderivatives.potential(form, chart.coordinates)
    if found is not None:
        return found
    domain = parameter_domain(chart)
    if any(c.has(*chart.coordinates) and c.has(*chart.constants) for c in domain.conditions):
        raise UnsupportedError(
            "the potential has no closed form and the domain moves with the constants; give them values"
        )
    start, t = domain.reference, sympy.Symbol(fresh("t", chart.names), real=True)
    if chart.dimension == 1:
        (x,) = chart.coordinates
        return chart.field.convert(sympy.Integral(replace_symbols(form[0].expr, {x: t}), (t, start[x], x)))
    path = {x: start[x] + t * (x - start[x]) for x in chart.coordinates}
    terms = (replace_symbols(entry.expr, path) * (x - start[x]) for entry, x in zip(form, path, strict=True))
    return chart.field.convert(sympy.Integral(sympy.Add(*terms), (t, 0, 1)))
