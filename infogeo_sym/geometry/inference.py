"""What a statistician reads off (g, C): variance bounds, priors, bias and the curvature of a submodel."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

import sympy

from infogeo_sym.algebra import powers
from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.domain import Range, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.algebra.zero import decide_zero
from infogeo_sym.errors import DivergenceError, InputError, StructureError, UnsupportedError
from infogeo_sym.expectation.integrator import Integrator
from infogeo_sym.export.formula import Label
from infogeo_sym.geometry import antiderivatives, formulas
from infogeo_sym.geometry.components import Components, needs, skew_in_last_pair, symmetric
from infogeo_sym.geometry.points import parameter_domain
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading

if TYPE_CHECKING:
    from infogeo_sym.geometry.manifold import Manifold


@exclusive
def cramer_rao(manifold: Manifold, estimand: Any = None, other: Any = None, *, n: Any = 1) -> Tensor:
    """The least covariance of an unbiased estimator from n draws: g⁻¹/n, or J g⁻¹ Jᵀ/n with J = ∂estimand/∂ξ.

    The estimand is one formula, or one for each coordinate. With `other`, the result is the entry of the
    bound that pairs two formulas.

    >>> import infogeo_sym as ig
    >>> cramer_rao(ig.from_density("b*exp(-b*x)", {"x": "(0, oo)"}, {"b": "(0, oo)"}), "1/b", n=10).expr
    1/(10*b**2)
    """
    chart, inverse = manifold.chart, manifold.g_inverse
    size = chart.scalar(n)
    if chart.field.signs.is_nonnegative(-size):
        raise InputError(f"the number of draws must be positive, not {size.expr}")
    if estimand is None:
        return Tensor(inverse.map(lambda entry: entry / size), "V", "uu")

    def gradient(value: Any) -> list[Element]:
        expr = chart.read(value)
        parameters = (*chart.coordinates, *chart.constants)
        if used := [s for s in chart.domain.symbols if s not in parameters and expr.has(s)]:
            raise InputError(
                f"an estimand is a function of the parameters, but {used[0]} is a sample variable"
            )
        return [chart.field.convert(expr).diff(x) for x in chart.coordinates]

    def pairing(u: list[Element], v: list[Element]) -> Element:
        return chart.field.dot((inverse[i, j], u[i] * v[j]) for i, j in inverse.indices()) / size

    if not reading.rank(estimand):
        value = pairing(gradient(estimand), gradient(estimand if other is None else other))
        return Tensor(formulas.scalar(chart, value, inverse), "V")
    if other is not None or len(list(estimand)) != chart.dimension:
        raise InputError(
            f"a list of estimands needs {chart.dimension} entries, one for each parameter; "
            "for any other number ask for each entry, as cramer_rao(first, second)"
        )
    rows = reading.array(estimand, (chart.dimension,), gradient, "the estimand")
    bound = Components(chart, 2, lambda i, j: pairing(rows[i,], rows[j,]), symmetric, inverse.conditions)
    return Tensor(bound, "V", "uu")


@exclusive
def prior_obstruction(manifold: Manifold) -> Tensor:
    """dT_ij = ∂_i T_j − ∂_j T_i for T_i = C_ijk g^jk. It obstructs α-parallel priors for α ≠ 0."""
    trace = _trace_of_cubic(manifold)

    def curl(i: int, j: int) -> Element:
        return trace.slope(i, j) - trace.slope(j, i)

    return Tensor(Components(manifold.chart, 2, curl, skew_in_last_pair, trace.conditions), "dT")


def _trace_of_cubic(manifold: Manifold) -> Components:
    chart, cubic, inverse = manifold.chart, manifold.c, manifold.g_inverse

    def component(i: int) -> Element:
        return chart.field.dot((inverse[jk], cubic[(i, *jk)]) for jk in inverse.indices())

    return Components(chart, 1, component, conditions=needs(cubic, inverse))


@exclusive
def alpha_parallel_prior(manifold: Manifold, alpha: Any = 0, *, normalize: bool = False) -> Tensor:
    """The density π that ∇^(α) preserves, up to a factor: ∂_i log π = Γ^(α)k_ik.

    So π = √det g · exp(−αφ/2) with dφ = T. Where T is not closed there is none, and the `StructureError`
    carries dT as its `obstruction`.

    >>> import infogeo_sym as ig
    >>> alpha_parallel_prior(ig.from_density("b*exp(-b*x)", {"x": "(0, oo)"}, {"b": "(0, oo)"}), -1).expr
    b**(-2)
    """
    chart, order = manifold.chart, manifold.chart.scalar(alpha)
    volume = manifold.volume_element().components
    density, conditions = volume[()], needs(volume)
    if order:
        density = density * powers.exp(-order * _potential_of_trace(manifold) / 2)
        conditions += manifold.c.conditions
    if normalize:
        mass = _total(manifold, density, conditions)
        density, conditions = density / mass.element, [*conditions, *mass.conditions]
    return Tensor.scalar(chart, density, Label("prior", order=order.expr if order else None), conditions)


def _potential_of_trace(manifold: Manifold) -> Element:
    chart, curl = manifold.chart, prior_obstruction(manifold)
    domain = parameter_domain(chart).extended({}, curl.components.conditions)
    for i, j in curl.components.independent():
        test = decide_zero(curl.components[i, j], domain)
        entry = f"dT[{chart.coordinates[i]}, {chart.coordinates[j]}]"
        if test.status == "nonzero":
            raise StructureError(
                f"there is no α-parallel prior for α ≠ 0: T_i = C_ijk g^jk is not closed, since "
                f"{entry} is not zero at {describe(test.witness or {})}; "
                "Jeffreys' prior (α = 0) always exists",
                obstruction=curl,
                witness=test.witness,
            )
        if test.status == "undecided":
            raise UnsupportedError(
                f"an α-parallel prior exists only if {entry} vanishes, which is neither proved nor refuted",
                obstruction=curl,
            )
    trace = _trace_of_cubic(manifold)
    form = [trace[i,] for i in chart.axes]
    found = antiderivatives.potential(form, chart.coordinates, poles=True)
    return _line_integral(manifold, form) if found is None else found


def _line_integral(manifold: Manifold, form: list[Element]) -> Element:
    """∫ form from a fixed point, one axis after another; the path stays inside a box."""
    chart = manifold.chart
    ends = [end for x in chart.coordinates for end in chart.domain.range_of(x).ends]
    if any(part.has(*chart.coordinates) for part in (*chart.domain.where, *manifold.c.conditions)) or any(
        end.free_symbols for end in ends
    ):
        raise UnsupportedError(
            "the α-parallel prior exists, but it has no closed form that was found, and the domain is not a "
            "box to integrate over; declare numeric ranges without `where`"
        )
    origin, t, parts = chart.domain.reference, sympy.Dummy("t", real=True), []
    for i, x in enumerate(chart.coordinates):
        if form[i]:
            path = {x: t} | {y: origin[y] for y in chart.coordinates[i + 1 :]}
            parts.append(sympy.Integral(replace_symbols(form[i].expr, path), (t, origin[x], x)))
    return chart.field.convert(sympy.Add(*parts))


def _fold_into_ends(space: dict[sympy.Symbol, Range], condition: sympy.Basic) -> bool:
    """Write Σ x < c, for x that range from 0 to c or beyond, as ends that depend on the earlier x."""
    if not isinstance(condition, sympy.StrictLessThan | sympy.StrictGreaterThan):
        return False
    left, total = (condition.gts - condition.lts).as_coeff_Add()
    members = [x for x in space if total.has(x)]
    if total != -sympy.Add(*members) or not all(
        space[x].low == 0 and (space[x].high is None or (space[x].high - left).is_nonnegative)
        for x in members
    ):
        return False
    for k, x in enumerate(members):
        space[x] = Range(sympy.S.Zero, left - sympy.Add(*members[:k]))
    return True


def _total(manifold: Manifold, density: Element, conditions: list[sympy.Basic]) -> Any:
    chart = manifold.chart
    space = {x: chart.domain.range_of(x) for x in chart.coordinates}
    joint = [c for c in dict.fromkeys((*chart.domain.where, *conditions)) if c.has(*space)]
    if not all(_fold_into_ends(space, condition) for condition in joint):
        raise UnsupportedError(
            "a prior is normalised only over plain ranges and simplices; write the joint conditions as ends, "
            'such as {"p": "(0, 1)", "q": "(0, 1 - p)"}'
        )
    try:
        mass = Integrator(chart.field, space).integrate(density.expr)
        if not mass.is_closed and not chart.field.free_symbols(mass.element):
            Tensor.scalar(chart, mass.element, "Z").evalf({}, digits=3)
    except DivergenceError as error:
        raise DivergenceError(f"this prior is improper, so leave out `normalize`: {error}") from None
    return mass


@exclusive
def bias(manifold: Manifold) -> Tensor:
    """n times the first-order (Cox–Snell) bias of the MLE in this chart: b^k = −½ g^ij Γ^(−1)k_ij.

    >>> import infogeo_sym as ig
    >>> bias(ig.from_density("b*exp(-b*x)", {"x": "(0, oo)"}, {"b": "(0, oo)"}))[0]
    b
    """
    chart, inverse, lower = manifold.chart, manifold.g_inverse, manifold.nabla(-1).lower

    def lowered(k: int) -> Element:
        return chart.field.dot((inverse[ij], lower[(*ij, k)]) for ij in inverse.indices()) / -2

    return Tensor(
        formulas.contract(Components(chart, 1, lowered, conditions=needs(lower)), 0, inverse), "bias", "u"
    )


def _normal_parts(manifold: Manifold, alpha: Any) -> tuple[list[Components], dict[tuple[int, int], Element]]:
    """H^k_ab for each ambient axis k, and the ambient metric along the submanifold."""
    if manifold.embedding is None:
        raise StructureError(
            "embedding curvature belongs to a manifold made by `submanifold`; "
            "for a family of densities by itself, ask for `efron_curvature`"
        )
    chart, field, ambient = manifold.chart, manifold.chart.field, manifold.embedding.ambient
    values, axes = manifold.embedding.values, ambient.chart.axes
    order = chart.scalar(alpha).expr
    images = [field.convert(values[x]) for x in ambient.coordinates]
    move = ambient.chart.field.substitution(dict(zip(ambient.coordinates, images, strict=True)), field)
    # A stand-in keeps α apart from an ambient coordinate of the same name.
    stand_in = order if order.is_number else sympy.Dummy("alpha", real=True)
    outer, inner = ambient.nabla(stand_in).upper, manifold.nabla(order).upper
    rename = field.substitution({} if order.is_number else {stand_in: field.convert(order)})
    tangent = [[image.diff(u) for u in chart.coordinates] for image in images]

    def normal(k: int) -> Components:
        def component(a: int, b: int) -> Element:
            pairs = itertools.product(axes, repeat=2)
            bend = field.dot((move(outer[k, i, j]), tangent[i][a] * tangent[j][b]) for i, j in pairs)
            along = field.dot((inner[c, a, b], tangent[k][c]) for c in chart.axes)
            return tangent[k][a].diff(chart.coordinates[b]) + rename(bend) - along

        return Components(chart, 2, component, symmetric, inner.conditions)

    return [normal(k) for k in axes], {(i, j): move(ambient.g[i, j]) for i in axes for j in axes}


@exclusive
def embedding_curvature(manifold: Manifold, alpha: Any = 1) -> tuple[Tensor, ...]:
    """H^k_ab at [k][a, b], the normal part of ∂_a B^k_b + B^i_a B^j_b Γ^(α)k_ij, with k an ambient axis.

    It vanishes exactly when the submanifold is α-autoparallel.
    """
    parts, _ = _normal_parts(manifold, alpha)
    return tuple(Tensor(part, "H") for part in parts)


@exclusive
def squared_embedding_curvature(manifold: Manifold, alpha: Any = 1) -> Tensor:
    """g^ac g^bd ⟨H_ab, H_cd⟩. Inside an exponential family, α = 1 gives Efron's γ²."""
    parts, metric = _normal_parts(manifold, alpha)
    field, inverse = manifold.chart.field, manifold.g_inverse
    mixed = [formulas.contract(part, 0, inverse) for part in parts]
    value = field.dot(
        (entry, field.dot((mixed[k][a, b], mixed[l][b, a]) for a, b in inverse.indices()))
        for (k, l), entry in metric.items()
        if entry
    )
    return Tensor(formulas.scalar(manifold.chart, value, *parts), "H2")
