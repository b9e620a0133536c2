"""Independent families side by side, and repeated draws from one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import sympy

from infogeo_sym import limits
from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import InputError, LimitError
from infogeo_sym.expectation.integrator import Value
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.checking import checkable
from infogeo_sym.geometry.components import Components, symmetric
from infogeo_sym.geometry.constructors import Given
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading

SPELLED_OUT = 16  # draws; up to here each gets its own sample variables
Renaming = dict[sympy.Symbol, sympy.Symbol]


class Product(Family):
    """The joint family of independent parts. Their g, C and entropies add up."""

    def __init__(self, parts: Sequence[tuple[Family, Renaming]]) -> None:
        def joined(symbols: Callable[[Family], Sequence[sympy.Symbol]]) -> tuple[sympy.Symbol, ...]:
            return tuple(dict.fromkeys(names.get(s, s) for family, names in parts for s in symbols(family)))

        domain = Domain({})
        for family, names in parts:
            copy = family.chart.domain.renamed(names)
            domain = domain.extended(copy.ranges, copy.where)
        chart = Chart(joined(lambda f: f.coordinates), joined(lambda f: f.constants), domain)
        density = sympy.Mul(*(replace_symbols(family.density, names) for family, names in parts))
        conditions = tuple(c.xreplace(names) for family, names in parts for c in family.mass.conditions)
        super().__init__(chart, density, joined(lambda f: f.sample), Value(chart.field.one, conditions))
        self.parts = tuple(parts)

    def _added(self, quantity: Callable[[Family], Components]) -> Components:
        field, conditions = self.chart.field, list[sympy.Basic]()
        totals: dict[tuple[int, ...], Element] = {}
        for family, names in self.parts:
            part = quantity(family)
            move = family.chart.field.substitution(
                {old: field.symbol(new) for old, new in names.items()}, field
            )
            axes = [self.coordinates.index(names.get(x, x)) for x in family.coordinates]
            conditions += [condition.xreplace(names) for condition in part.conditions]
            for index in part.independent():
                at = tuple(axes[i] for i in index)
                totals[at] = totals.get(at, field.zero) + move(part[index])
        return Components(
            self.chart, part.rank, lambda *index: totals.get(index, field.zero), symmetric, conditions
        )

    def derive_metric(self) -> Components:
        return self._added(lambda family: family.g)

    def derive_cubic(self) -> Components:
        return self._added(lambda family: family.c)

    @checkable
    def entropy(self) -> Tensor:
        return Tensor(self._added(lambda family: family.entropy().components), "H")


def _numbered(symbols: Sequence[sympy.Symbol], k: int, taken: Sequence[str]) -> Renaming:
    names = {symbol: sympy.Symbol(f"{symbol.name}_{k}", **symbol.assumptions0) for symbol in symbols}
    if clash := [new for new in names.values() if new.name in taken]:
        raise InputError(f"the name {clash[0]} is needed for a copy but is already declared; rename it")
    return names


@exclusive
def product(*families: Family) -> Product:
    """The family of independent draws, one from each. A name used by several gets the suffix _1, _2, ….

    >>> from infogeo_sym import catalog
    >>> product(catalog.poisson(), catalog.poisson()).coordinates
    (lambda_1, lambda_2)
    """
    if not families or not all(isinstance(family, Family) for family in families):
        raise InputError("a product takes one or more families of densities")
    if sum(family.dimension for family in families) > limits.DIMENSION:
        raise LimitError(f"the product would have over {limits.DIMENSION} parameters")
    used = [symbol.name for family in families for symbol in family.chart.domain.symbols]
    shared = [[s for s in family.chart.domain.symbols if used.count(s.name) > 1] for family in families]
    return Product([(family, _numbered(shared[k], k + 1, used)) for k, family in enumerate(families)])


@exclusive
def iid(family: Family, n: Any) -> Manifold:
    """A few draws are a family in x_1, …, x_n; many, or a symbolic number, are the manifold (n·g, n·C)."""
    old = family.chart
    count = reading.expression(
        n, old.names, invent=lambda name: sympy.Symbol(name, integer=True, positive=True)
    )
    if not (count.is_Symbol or (count.is_Integer and count > 0)) or count in (
        *old.coordinates,
        *family.sample,
    ):
        raise InputError(f"the number of draws must be a positive integer or a new symbol, not {count}")
    if count.is_Integer and count <= SPELLED_OUT:
        return Product(
            [(family, _numbered(family.sample, k + 1, list(old.names))) for k in range(int(count))]
        )
    added = [count] if count.is_Symbol and count not in old.constants else []
    domain = family.parameter_domain.extended(dict.fromkeys(added, Range.integers(sympy.S.One, None)))
    chart = Chart(old.coordinates, (*old.constants, *added), domain)
    move = old.field.substitution({}, chart.field)

    def scaled(t: Components) -> Components:
        return Components(
            chart, t.rank, lambda *index: move(t[index]) * chart.field.convert(count), symmetric, t.conditions
        )

    return Given(scaled(family.g), scaled(family.c))
