"""The conditions under which a metric is definite, degenerate or indefinite."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from infogeo_sym.algebra import balls, linear
from infogeo_sym.algebra.domain import Domain, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.algebra.zero import is_nonzero
from infogeo_sym.errors import DomainError
from infogeo_sym.expectation.integrator import positivity
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components
from infogeo_sym.syntax import reading


@dataclass(frozen=True)
class Definiteness:
    """SymPy booleans, of which exactly one holds at each point where the metric `exists`.

    A plain True or False is proved. Any other condition may still hold everywhere, or nowhere.
    """

    positive: sympy.Basic
    negative: sympy.Basic
    degenerate: sympy.Basic
    indefinite: sympy.Basic
    exists: sympy.Basic
    domain: Domain

    @property
    def cases(self) -> dict[str, sympy.Basic]:
        """The cases that are not ruled out, by name."""
        cases = {
            "positive definite": self.positive,
            "negative definite": self.negative,
            "degenerate": self.degenerate,
            "indefinite": self.indefinite,
        }
        return {word: condition for word, condition in cases.items() if condition is not sympy.false}

    @exclusive
    def at(self, point: Any) -> str:
        """The name of the case that holds at a point."""
        values = reading.assignment(point, self.domain.symbols)
        self.domain.check(values)
        if not balls.holds(self.exists, values):
            raise DomainError(
                f"the metric exists only where {self.exists}, which fails at {describe(values)}"
            )
        return next(word for word, condition in self.cases.items() if balls.holds(condition, values))

    def __repr__(self) -> str:
        lines = [word if c is sympy.true else f"{word} where {c}" for word, c in self.cases.items()]
        return "\n".join([f"exists where {self.exists}"] * (self.exists is not sympy.true) + lines)


def _narrow(chart: Chart, conditions: Iterable[sympy.Basic]) -> Field:
    """A field whose prover of signs knows the conditions."""
    domain = chart.domain.extended({}, conditions)
    return chart.field if domain.where == chart.domain.where else Field(domain)


def _zeros(element: Element) -> list[sympy.Expr]:
    """The factors of a non-zero element that are not proved to keep away from zero."""
    field = element.field
    signs = {n: field.signs.of_factor(n) for n, power in element.factored()[1].items() if power > 0}
    return [field.factor(n).expr for n, sign in signs.items() if sign is None or not sign.strict]


def nonvanishing(element: Element, chart: Chart, conditions: Sequence[sympy.Basic]) -> list[sympy.Basic]:
    """What must hold, beyond the conditions, for an element not to be zero."""
    if not _zeros(element):
        return []
    moved = element.field.substitution({}, _narrow(chart, conditions))(element)
    return [sympy.Ne(factor, 0, evaluate=False) for factor in _zeros(moved)]


def _positive(element: Element) -> sympy.Basic:
    signs = element.field.signs
    if signs.is_nonnegative(-element):
        return sympy.false
    return sympy.true if signs.is_positive(element) else sympy.And(*positivity([element]))


def _vanishes(element: Element) -> sympy.Basic:
    return sympy.Or(*(sympy.Eq(f, 0, evaluate=False) for f in _zeros(element))) if element else sympy.true


def _determinant(rows: Sequence[Sequence[Element]]) -> Element:
    result = linear.invert(rows, is_nonzero)
    return rows[0][0].field.zero if result.inverse is None else result.determinant


def _dependence(g: Components, family: Family) -> Element:
    """An element that vanishes exactly where the family's scores are dependent, for a definite weight."""
    axes = g.chart.axes
    structure = family.structure
    # On a finite space, statistics that look independent need not be.
    if (
        structure is not None
        and len(structure.theta) == len(axes)
        and not any(extent.integer and len(extent.ends) == 2 for extent in family.space.values())
    ):
        return _determinant([[theta.diff(x) for theta in structure.theta] for x in family.coordinates])
    return _determinant([g.row(i, None) for i in axes])


def definiteness(g: Components, scale: Element | None = None, family: Family | None = None) -> Definiteness:
    """By Sylvester's criterion, or more simply if g is `scale` times a Gram matrix of the family's scores."""
    chart = g.chart
    move = chart.field.substitution({}, _narrow(chart, g.conditions))
    if scale is not None and family is not None:
        dependent = _vanishes(move(_dependence(g, family))) if scale else sympy.true
        flat = _vanishes(move(scale))
        dependent = sympy.Or(*(c for c in sympy.Or.make_args(dependent) if c not in sympy.Or.make_args(flat)))
        positive, negative = (sympy.And(_positive(move(scale) * side), ~dependent) for side in (1, -1))
        degenerate, indefinite = sympy.Or(flat, dependent), sympy.false
    else:
        minors = [move(_determinant([g.row(i, None)[: k + 1] for i in range(k + 1)])) for k in chart.axes]
        positive = sympy.And(*map(_positive, minors))
        negative = sympy.And(*(_positive(minor * (-1) ** k) for k, minor in enumerate(minors, 1)))
        degenerate = _vanishes(minors[-1])
        if len(minors) <= 2:
            indefinite = _positive(-minors[1]) if len(minors) == 2 else sympy.false
        else:
            indefinite = sympy.And(
                *(sympy.Not(c, evaluate=c in (True, False)) for c in (positive, negative, degenerate))
            )
    domain = chart.domain.restricted((*chart.coordinates, *chart.constants))
    ordered = Domain({s: domain.ranges[s] for s in (*chart.coordinates, *chart.constants)}, domain.where)
    return Definiteness(positive, negative, degenerate, indefinite, sympy.And(*g.conditions), ordered)
