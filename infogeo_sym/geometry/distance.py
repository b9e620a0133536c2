"""The Fisher–Rao distance: a formula derived from the metric where one is found, and otherwise numeric.

The metric is split into the factors of a product. A line is measured by its arc length, and a factor of
constant curvature by its map into a model space. The model's formula is given only where its geodesic stays
inside the declared domain.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import sympy

from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.domain import Domain, describe
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import InputError, StructureError, UnsupportedError
from infogeo_sym.geometry import edges
from infogeo_sym.geometry.antiderivatives import is_definite, is_smooth, moving_factors, smooth_root
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, symmetric
from infogeo_sym.geometry.constructors import Given
from infogeo_sym.geometry.convexity import require_convex
from infogeo_sym.geometry.developing import develop
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.numeric_distance import NumericDistance, as_typed
from infogeo_sym.geometry.points import Points, decide, parameter_domain
from infogeo_sym.geometry.space_forms import Model
from infogeo_sym.geometry.tensor import Tensor


@dataclass(frozen=True)
class Decomposition:
    """The factors of a product: `models`, and `lines` (coordinate, √g) whose arc length stays an integral.

    If `convex`, their geodesics stay in the domain.
    """

    models: tuple[Model, ...]
    lines: tuple[tuple[sympy.Symbol, sympy.Expr], ...]
    convex: bool


_KNOWN: weakref.WeakKeyDictionary[Manifold, Decomposition | None] = weakref.WeakKeyDictionary()


def _domain(manifold: Manifold) -> Domain:
    return parameter_domain(manifold.chart).extended({}, manifold.g.conditions)


def _factors(manifold: Manifold) -> list[Manifold]:
    """The blocks of the metric that neither share an entry nor depend on one another's coordinates."""
    chart, g = manifold.chart, manifold.g
    groups = [{i} for i in chart.axes]
    for i, j in g.independent():
        if g[i, j]:
            tied = {i, j, *(k for k, x in enumerate(chart.coordinates) if g[i, j].depends_on(x))}
            groups = [group for group in groups if not group & tied] + [
                tied.union(*(s for s in groups if s & tied))
            ]

    def block(axes: list[int]) -> Manifold:
        own = [chart.coordinates[k] for k in axes]
        part = Chart(own, [*chart.constants, *(x for x in chart.coordinates if x not in own)], chart.domain)
        part.field = chart.field  # type: ignore[assignment]
        return Given(Components(part, 2, lambda i, j: g[axes[i], axes[j]], symmetric, g.conditions))

    return [manifold] if len(groups) == 1 else [block(axes) for axes in sorted(map(sorted, groups))]


def _require_riemannian(manifold: Manifold) -> None:
    try:
        require_convex(manifold)
    except StructureError as error:
        raise StructureError(
            f"the metric is not positive definite at {describe(vars(error)['witness'])}, so it gives no "
            "distance; narrow the ranges, or add `where`"
        ) from None


def _inherited(manifold: Manifold) -> list[Model] | None:
    """The models of the manifold that this one reparametrises."""
    embedding = manifold.embedding
    if embedding is None or embedding.ambient.dimension != manifold.dimension:
        return None
    found, field = decomposition(embedding.ambient), manifold.chart.field
    images = map(field.convert, embedding.values.values())
    if found is None or found.lines or not all(is_smooth(image, manifold.coordinates) for image in images):
        return None
    return [
        replace(model, functions=tuple(replace_symbols(f, embedding.values) for f in model.functions))
        for model in found.models
    ]


def _is_interval(x: sympy.Symbol, manifold: Manifold) -> bool:
    """Whether x ranges over an interval that does not depend on the other coordinates."""
    others, field = [y for y in manifold.coordinates if y != x], manifold.chart.field
    return all(
        c.is_Relational
        and c.rel_op != "!="
        and not c.has(*others)
        and field.signs.of(field.convert(c.lhs - c.rhs).diff(x))
        for c in _domain(manifold).conditions
        if c.has(x)
    )


def _decompose(manifold: Manifold) -> Decomposition | None:
    _require_riemannian(manifold)
    models, lines, probed, moving = [], [], [], []
    convex = True
    factors = _factors(manifold)
    found = [develop(factor) for factor in factors]
    if any(m is None and f.dimension > 1 for f, m in zip(factors, found, strict=True)):
        if (inherited := _inherited(manifold)) is None:
            return None
        models, probed, moving, factors, found = inherited, inherited, list(manifold.coordinates), [], []
    for factor, model in zip(factors, found, strict=True):
        plain = factor.dimension == 1 and _is_interval(factor.coordinates[0], manifold)
        if model is None:
            lines.append((factor.coordinates[0], sympy.sqrt(factor.g[0, 0].expr)))
            convex &= plain
        else:
            models.append(model)
            if not plain:
                probed.append(model)
                moving += factor.coordinates
    if probed and convex:
        # Where the metric degenerates, the map into the model may fold.
        volume = smooth_root(manifold.determinant().components[()], moving)
        regular = volume is not None and all(map(is_definite, moving_factors(volume, moving)))
        domain = _domain(manifold).restricted((*manifold.constants, *moving))
        convex = regular and edges.is_convex(probed, domain, moving)
    return Decomposition(tuple(models), tuple(lines), convex)


def decomposition(manifold: Manifold) -> Decomposition | None:
    if manifold not in _KNOWN:
        _KNOWN[manifold] = _decompose(manifold)
    return _KNOWN[manifold]


def _formula(found: Decomposition, points: Points) -> tuple[sympy.Expr, list[sympy.Basic]]:
    p, q = points.values
    parts, conditions = [], []
    constants = {c: p[c] for c in points.homes[0].constants}
    for model in found.models:
        at = [[replace_symbols(f, values) for f in model.functions] for values in (p, q)]
        if at[0] != at[1]:
            parts.append(model.fixed(constants).distance(*at))
            conditions += model.conditions(*at)
    for x, speed in found.lines:
        if p[x] != q[x]:
            t = sympy.Dummy(x.name, **x.assumptions0)
            arc = sympy.Integral(replace_symbols(speed, {**constants, x: t}), (t, p[x], q[x]))
            parts.append(sympy.Abs(arc, evaluate=False))
    if len(parts) < 2:
        return sympy.Add(*parts), conditions
    return sympy.Pow(sympy.Add(*map(_square, parts)), sympy.S.Half, evaluate=False), conditions


def _square(length: sympy.Expr) -> sympy.Expr:
    """The square, without asking SymPy whether an integral or a special function is real."""
    factors = sympy.Mul.make_args(length)
    return sympy.Mul(*((f.args[0] if isinstance(f, sympy.Abs) else f) ** 2 for f in factors))


@exclusive
def distance(manifold: Manifold, p: Any, q: Any, *, method: str = "auto") -> Tensor:
    """The least length of a path from p to q inside the domain. A point lists numbers, text or symbols.

    Without a formula the result is a `NumericDistance`, whose `is_closed_form` is false. The `method`
    "exact" refuses that, and "numeric" asks for it.

    >>> import infogeo_sym as ig
    >>> plane = ig.from_metric([["1/s**2", 0], [0, "2/s**2"]], parameters={"m": "R", "s": "(0, oo)"})
    >>> distance(plane, (0, 1), (3, 1)).expr
    sqrt(2)*acosh(13/4)
    """
    if method not in ("auto", "exact", "numeric"):
        raise InputError(f'method is "auto", "exact" or "numeric", not {method!r}')
    points = Points((manifold.chart, p), (manifold.chart, q))
    conditions = [c for k in (0, 1) for c in points.conditions(k, manifold.g.conditions)]
    if points.values[0] == points.values[1]:
        return Tensor.scalar(points.chart, sympy.S.Zero, "d", conditions)
    found = None if method == "numeric" else decomposition(manifold)
    numeric = NumericDistance(manifold, points, conditions)
    if found is not None:
        formula, needed = _formula(found, points)
        verdicts = {condition: decide(points.field, condition) for condition in needed}
        if False not in verdicts.values() and (
            found.convex or (not symbols_of(numeric.expr) and numeric.confirms(formula))
        ):
            conditions += [condition for condition, verdict in verdicts.items() if verdict is None]
            return Tensor.scalar(points.chart, as_typed(points.field, formula), "d", conditions)
    if method == "exact":
        raise UnsupportedError(
            "no formula for this distance was found: one needs a line, a space of constant curvature or a "
            "product of those, on a domain that holds its geodesics; "
            'leave out method="exact" for a numeric value'
        )
    return numeric


def distance_function(manifold: Manifold) -> Callable[..., Any]:
    """f(*p, *q, *constants) on floats: the formula if one holds for every pair, or else the solver."""
    ends = [[sympy.Dummy(f"{x.name}{k}", **x.assumptions0) for x in manifold.coordinates] for k in (1, 2)]
    result = distance(manifold, *ends)
    if result.components.conditions and result.is_closed_form:
        result = distance(manifold, *ends, method="numeric")
    return result.lambdify()
