"""Manifolds from a metric, a potential or a divergence."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy

from infogeo_sym.algebra.calculus import switches
from infogeo_sym.algebra.domain import describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field, Substitution
from infogeo_sym.algebra.lock import cached, exclusive
from infogeo_sym.algebra.zero import decide_zero, require_real
from infogeo_sym.errors import DomainError, InputError, StructureError
from infogeo_sym.geometry import formulas
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, Index, symmetric
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import declare


class Given(Manifold):
    """A manifold whose g and C are already derived."""

    def __init__(self, g: Components, cubic: Components | None = None) -> None:
        super().__init__(g.chart)
        self._given = g, cubic

    def derive_metric(self) -> Components:
        return self._given[0]

    def derive_cubic(self) -> Components:
        return self._given[1] or super().derive_cubic()


class Hessian(Manifold):
    """g = ∂∂ψ and C = ∂∂∂ψ, so that the chart is affine for α = 1."""

    def __init__(self, chart: Chart, potential: sympy.Expr) -> None:
        super().__init__(chart)
        self.potential = potential

    def derive_metric(self) -> Components:
        gradient = formulas.derivative(_typed(self.chart, {(): self.potential}))
        return formulas.derivative(gradient, symmetric)

    def derive_cubic(self) -> Components:
        return formulas.derivative(self.g, symmetric)


class Induced(Manifold):
    """Eguchi's geometry of D(ξ, ξ′): g = −∂∂′D, Γ = −∂∂∂′D, Γ* = −∂′∂′∂D and C = Γ* − Γ."""

    def __init__(
        self,
        chart: Chart,
        divergence: sympy.Expr,
        second: tuple[sympy.Symbol, ...],
        germ: sympy.Expr | None = None,
    ) -> None:
        super().__init__(chart)
        self.divergence_formula, self.second = divergence, second
        self._germ = divergence if germ is None else germ  # agrees with D to third order on the diagonal

    @cached
    def _diagonal(self) -> Substitution:
        chart = self.chart
        copy = chart.domain.renamed(dict(zip(chart.coordinates, self.second, strict=True)))
        pairs = Field(chart.domain.extended(copy.ranges, copy.where))
        same = {y: chart.field.symbol(x) for x, y in zip(chart.coordinates, self.second, strict=True)}
        return pairs.substitution(same, chart.field)

    @cached
    def _derivatives(self) -> dict[tuple[sympy.Symbol, ...], Element]:
        return {(): self._diagonal.source.convert(self._germ)}

    def _derivative(self, symbols: tuple[sympy.Symbol, ...]) -> Element:
        if symbols not in self._derivatives:
            self._derivatives[symbols] = self._derivative(symbols[:-1]).diff(symbols[-1])
        return self._derivatives[symbols]

    def on_diagonal(self, *symbols: sympy.Symbol) -> Element:
        """A derivative of D at ξ′ = ξ."""
        element = self._derivative(symbols)
        try:
            return self._diagonal(element)
        except DomainError:
            raise StructureError(
                "the divergence is not smooth where its two points meet, as it is written; "
                "cancel any factor such as (a − a′) that stands both above and below"
            ) from None

    def derive_metric(self) -> Components:
        x, y = self.coordinates, self.second
        return Components(self.chart, 2, lambda i, j: -self.on_diagonal(x[i], y[j]), symmetric)

    def derive_cubic(self) -> Components:
        x, y = self.coordinates, self.second

        def component(i: int, j: int, k: int) -> Element:
            return self.on_diagonal(x[i], y[k], x[j]) - self.on_diagonal(x[k], y[i], y[j])

        return Components(self.chart, 3, component, symmetric)


def _typed(chart: Chart, table: dict[Index, sympy.Expr]) -> Components:
    """Components as the user gave them. A derivative would drop a delta at a kink, so it is not offered
    there.
    """
    components = Components.of(chart, table, symmetric)
    moving = {
        s: None
        for value in dict.fromkeys(table.values())
        for s, _ in switches(value)
        if s.has(*chart.coordinates)
    }
    away = (sympy.Ne(switch, 0, evaluate=False) for switch in moving)
    components.kinks = tuple(condition for condition in away if not chart.field.signs.decide(condition))
    return components


def _symmetric(chart: Chart, values: Any, rank: int, what: str) -> Components:
    names = chart.names
    table = reading.array(values, (chart.dimension,) * rank, lambda v: reading.expression(v, names), what)
    for index, value in table.items():
        twin = tuple(sorted(index))
        if value != table[twin] and decide_zero(chart.field.convert(value - table[twin])).status != "zero":
            raise InputError(
                f"{what} must be symmetric, but it has {value} at {list(index)} and {table[twin]} at "
                f"{list(twin)}"
            )
    require_real(list(dict.fromkeys(table.values())), chart.field, what)
    return _typed(chart, table)


@exclusive
def from_metric(
    metric: Any, parameters: Any, *, cubic: Any = None, constants: Any = None, where: Any = None
) -> Manifold:
    """The manifold with a given symmetric matrix g_ij, definite or not, and cubic form C_ijk (zero by
    default).
    """
    chart = Chart.declared(declare(parameters, constants, where, given=(metric, cubic)))
    g = _symmetric(chart, metric, 2, "the metric")
    return Given(g, None if cubic is None else _symmetric(chart, cubic, 3, "the cubic form"))


@exclusive
def from_potential(potential: Any, parameters: Any, *, constants: Any = None, where: Any = None) -> Hessian:
    """The Hessian manifold of ψ: g = ∂∂ψ and C = ∂∂∂ψ.

    >>> from_potential("log(1 + exp(t))", parameters={"t": "(-oo, oo)"}).metric()
    g[t, t] = exp(t)/(exp(t) + 1)**2
    """
    declared = declare(parameters, constants, where, given=(potential,))
    chart, expr = Chart.declared(declared), reading.expression(potential, declared.names)
    require_real([expr], chart.field, "the potential")
    return Hessian(chart, expr)


@exclusive
def from_divergence(
    divergence: Any | Callable[..., Any],
    parameters: Any,
    *,
    second: Any = None,
    constants: Any = None,
    where: Any = None,
) -> Induced:
    """The geometry that D(ξ, ξ′) induces, with `connection(1)` the connection of its first slot.

    KL(p‖r) induces the mixture connection, so it gives the Fisher metric and *minus* the usual cubic
    form; KL(r‖p) gives the family's own (g, C). `second` names the second point's coordinates, by
    default the first's with a prime. D may also be a function of two points, such as a family's `kl`.

    >>> from_divergence("log(b/b') + b'/b - 1", parameters={"b": "(0, oo)"}).metric()
    g[b, b] = b**(-2)
    """
    chart = Chart.declared(declare(parameters, constants, where, given=(divergence,)))
    own = reading.names_of(getattr(getattr(divergence, "expr", divergence), "free_symbols", ()))
    keys = (
        [f"{x.name}'" for x in chart.coordinates]
        if second is None
        else list(second)
        if reading.is_sequence(second)
        else [second]
    )
    if (
        len(keys) != chart.dimension
        or any(str(key) in chart.names for key in keys)
        or len(set(keys)) < len(keys)
    ):
        raise InputError(f"`second` needs {chart.dimension} new names, one for each parameter")
    others = tuple(
        key if isinstance(key, sympy.Symbol) else own.get(key) or sympy.Symbol(key, **x.assumptions0)
        for key, x in zip(keys, chart.coordinates, strict=True)
    )
    if callable(divergence) and not isinstance(divergence, sympy.Basic):
        divergence = divergence(chart.coordinates, others)
    names, meet = chart.names | reading.names_of(others), dict(zip(others, chart.coordinates, strict=True))
    germ = divergence.germ(meet) if hasattr(divergence, "germ") else None
    formula = reading.expression(divergence, names)
    manifold = Induced(chart, formula, others, None if germ is None else reading.expression(germ, names))
    for symbols in [(), *((x,) for x in chart.coordinates)]:
        value = manifold.on_diagonal(*symbols)
        if witness := decide_zero(value).witness:
            what = f"its derivative in {symbols[0]}" if symbols else "it"
            raise StructureError(
                f"this is not a divergence: where the two points meet, {what} is {value.expr}, "
                f"not 0 (as at {describe(witness)})"
            )
    return manifold
