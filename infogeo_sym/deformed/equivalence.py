"""Conformal and projective equivalence of two statistical manifolds in the same coordinates."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.algebra.zero import is_nonzero
from infogeo_sym.errors import InputError, SingularMetricError
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, Index, needs, symmetric
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.proof.vanishing import vanishes
from infogeo_sym.proof.verdict import Verdict

Equations = Iterator[tuple[str, Element, Element]]


@dataclass(frozen=True, repr=False)
class Equivalence(Verdict):
    """A verdict and, unless it is a refutation, what relates the sides: a `factor` λ, a 1-`form`, or both.

    With symbols such as q, "refuted" means that it fails for some of their values.
    """

    factor: Tensor | None = None
    form: Tensor | None = None

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *(repr(t) for t in (self.factor, self.form) if t is not None)])

    def as_dict(self) -> dict[str, Any]:
        parts = {"factor": self.factor, "form": self.form}
        return super().as_dict() | {key: None if t is None else str(t.expr) for key, t in parts.items()}


class _Pair:
    """Two manifolds on one chart, which covers the points and the constants that both allow."""

    def __init__(self, first: Any, second: Any) -> None:
        if not isinstance(first, Manifold) or not isinstance(second, Manifold):
            raise InputError(
                "equivalence is a relation between two manifolds, such as two escorts of a family"
            )
        a, b = first.chart, second.chart
        if [x.name for x in a.coordinates] != [x.name for x in b.coordinates]:
            raise InputError(
                f"the coordinates differ, {a.coordinates} and {b.coordinates}; reparametrize one of the two"
            )
        own = {s.name: s for s in (*a.coordinates, *a.constants)}
        self.names = {s: own.get(s.name, s) for s in (*b.coordinates, *b.constants)}
        self.chart = a
        if b is not a:
            theirs = b.domain.restricted(self.names).renamed(self.names)
            mine = a.domain.restricted(own.values())
            added = {s: extent for s, extent in theirs.ranges.items() if s not in mine.ranges}
            where = [c for c in theirs.conditions if c not in mine.extended(added).conditions]
            self.chart = Chart(a.coordinates, (*a.constants, *added), mine.extended(added, where))

    def move(self, t: Components) -> Components:
        if t.chart is self.chart:
            return t
        field = self.chart.field
        names = {old: new for old, new in self.names.items() if old != new and old in t.chart.domain.ranges}
        image = t.chart.field.substitution({old: field.symbol(new) for old, new in names.items()}, field)
        conditions = [replace_symbols(condition, names) for condition in t.conditions]
        return Components(self.chart, t.rank, lambda *index: image(t[index]), t.symmetry, conditions)

    def name(self, letter: str, index: Iterable[int]) -> str:
        return f"{letter}[{', '.join(self.chart.coordinates[i].name for i in index)}]"

    def conformal(self, g: Components, h: Components) -> tuple[Element, Equations]:
        """The only λ that can give h = λg, and the equations that it does."""
        pivot = next((index for index in g.independent() if is_nonzero(g[index])), None)
        if pivot is None or not any(h[index] for index in h.independent()):
            raise SingularMetricError(
                "one of the metrics is zero, so nothing is conformal to it", direction=()
            )
        factor = h[pivot] / g[pivot]
        return factor, ((self.name("g", index), h[index], factor * g[index]) for index in g.independent())

    def verdict(
        self,
        equations: Iterable[tuple[str, Element, Element]],
        claim: str,
        parts: Iterable[Components],
        factor: Element | None = None,
        form: list[Element] | None = None,
    ) -> Equivalence:
        chart, conditions = self.chart, needs(*parts)
        domain = chart.domain.restricted((*chart.coordinates, *chart.constants)).extended({}, conditions)
        verdict = vanishes(equations, domain, claim)
        if verdict.status == "refuted":
            return Equivalence(**vars(verdict))
        table: dict[Index, Element] = {(i,): entry for i, entry in enumerate(form or ())}
        return Equivalence(
            **vars(verdict),
            factor=None if factor is None else Tensor.scalar(chart, factor, "lambda", conditions),
            form=Tensor(Components.of(chart, table, conditions=conditions), "omega") if table else None,
        )


def with_metric(g: Components, form: list[Element]) -> Components:
    """g_ij ω_k + g_jk ω_i + g_ik ω_j."""

    def component(i: int, j: int, k: int) -> Element:
        return g.chart.field.dot([(g[i, j], form[k]), (g[j, k], form[i]), (g[i, k], form[j])])

    return Components(g.chart, 3, component, symmetric, g.conditions)


def _cubic_equations(
    pair: _Pair, g: Components, c: Components, d: Components, factor: Element, form: list[Element]
) -> Equations:
    shift = with_metric(g, form)
    return (
        (pair.name("C", index), d[index], factor * (c[index] + shift[index])) for index in c.independent()
    )


@exclusive
def conformal_equivalence(first: Manifold, second: Manifold, *, alpha: Any = None) -> Equivalence:
    """Whether g̃ = λ g, where the tilde marks the second manifold and λ, the `factor`, may have either sign.

    With `alpha`, whether the two are α-conformally equivalent in Kurose's sense: also
    C̃_ijk = λ (C_ijk + g_ij ω_k + g_jk ω_i + g_ik ω_j) for ω = α d log|λ|.

    >>> import infogeo_sym as ig
    >>> flat = ig.from_metric([[1, 0], [0, 1]], {"x": "R", "y": "(0, oo)"})
    >>> plane = ig.from_metric([["1/y^2", 0], [0, "1/y^2"]], {"x": "R", "y": "(0, oo)"})
    >>> conformal_equivalence(flat, plane).factor.expr
    y**(-2)
    """
    pair = _Pair(first, second)
    g, h = pair.move(first.g), pair.move(second.g)
    factor, equations = pair.conformal(g, h)
    if alpha is None or not factor:
        return pair.verdict(equations, "the metrics are conformal", (g, h), factor)
    level = pair.chart.scalar(alpha)
    form = [level * factor.diff(x) / factor for x in pair.chart.coordinates]
    c, d = pair.move(first.c), pair.move(second.c)
    return pair.verdict(
        itertools.chain(equations, _cubic_equations(pair, g, c, d, factor, form)),
        f"the manifolds are α-conformally equivalent for α = {level.expr}",
        (g, h, c, d),
        factor,
        form,
    )


@exclusive
def conformal_projective_equivalence(first: Manifold, second: Manifold) -> Equivalence:
    """Whether g̃ = λ g and C̃_ijk = λ (C_ijk + g_ij ω_k + g_jk ω_i + g_ik ω_j) for some closed 1-form ω.

    Every α-conformal equivalence is a case of this one.
    """
    pair, claim = _Pair(first, second), "the manifolds are conformally-projectively equivalent"
    chart, g, h = pair.chart, pair.move(first.g), pair.move(second.g)
    factor, equations = pair.conformal(g, h)
    if (metrics := pair.verdict(equations, claim, (g, h), factor)).status == "refuted" or not factor:
        return metrics
    c, d, inverse, x = pair.move(first.c), pair.move(second.c), pair.move(first.g_inverse), chart.coordinates
    form = [
        chart.field.dot((inverse[ij], d[(*ij, k)] / factor - c[(*ij, k)]) for ij in inverse.indices())
        / (chart.dimension + 2)
        for k in chart.axes
    ]
    closed = (
        (pair.name("dω", (i, j)), form[j].diff(x[i]), form[i].diff(x[j]))
        for i, j in itertools.combinations(chart.axes, 2)
    )
    every = itertools.chain(pair.conformal(g, h)[1], _cubic_equations(pair, g, c, d, factor, form), closed)
    return pair.verdict(every, claim, (inverse, h, c, d), factor, form)


@exclusive
def projective_equivalence(
    first: Manifold, second: Manifold, *, alpha: Any = 1, second_alpha: Any = None
) -> Equivalence:
    """Whether Γ̃^k_ij = Γ^k_ij + ω_i δ^k_j + ω_j δ^k_i for a 1-form ω, so that geodesics keep their paths.

    The connections are ∇^(alpha) of the first manifold and ∇^(second_alpha), or the same, of the other.
    """
    pair = _Pair(first, second)
    chart = pair.chart
    levels = [chart.scalar(a).expr for a in (alpha, alpha if second_alpha is None else second_alpha)]
    a, b = (pair.move(m.nabla(level).upper) for m, level in zip((first, second), levels, strict=True))
    form = [
        chart.field.sum(b[k, i, k] - a[k, i, k] for k in chart.axes) / (chart.dimension + 1)
        for i in chart.axes
    ]
    equations = (
        (
            pair.name("Gamma", (k, i, j)),
            b[k, i, j],
            a[k, i, j] + form[i] * int(k == j) + form[j] * int(k == i),
        )
        for k, i, j in a.independent()
    )
    return pair.verdict(equations, "the connections are projectively equivalent", (a, b), form=form)
