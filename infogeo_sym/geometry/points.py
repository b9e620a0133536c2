"""Points that a caller names by numbers, text or symbols, and the chart of the symbols that they bring."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.domain import Domain, Range, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field, Substitution
from infogeo_sym.algebra.lock import cached
from infogeo_sym.errors import DomainError, InputError
from infogeo_sym.export.formula import Formula, Label
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, Index
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import symbol_for

Values = dict[sympy.Symbol, sympy.Expr]
LARGE = 12  # multiplied out, the KL of two gamma laws with shapes near 2,000 took 2 s


class Point(Tensor):
    """A point of a manifold, indexed by its coordinates, as a function of the symbols of `source`.

    It can be passed wherever a point is expected.
    """

    def __init__(
        self,
        coordinates: Sequence[sympy.Symbol],
        source: Chart,
        values: Sequence[Element],
        conditions: Iterable[sympy.Basic] = (),
        label: Label | str = "xi",
    ) -> None:
        chart = Chart(coordinates, source.constants, source.domain)
        chart.field = source.field  # type: ignore[assignment]
        table: dict[Index, Element] = {(i,): value for i, value in enumerate(values)}
        super().__init__(Components.of(chart, table, conditions=conditions), label, "u")
        self.source = source

    @property
    def elements(self) -> list[Element]:
        return [self.components[index] for index in self.components.indices()]

    @cached
    def formula(self) -> Formula:
        entries: dict[Index, sympy.Expr] = {
            (i,): element.expr for i, element in enumerate(self.elements) if element
        }
        arguments = (*self.source.coordinates, *self.source.constants)
        return Formula(
            self.label,
            self.variance,
            self.chart.coordinates,
            arguments,
            entries,
            self.components.symmetry,
            self.source.domain.restricted(arguments),
            self.conditions,
        )


def moved(condition: sympy.Basic, values: Mapping[sympy.Symbol, sympy.Expr]) -> sympy.Basic:
    """A condition with values put for symbols, left for balls or the sign prover to decide."""
    if condition.is_Relational:
        return condition.func(*(replace_symbols(side, values) for side in condition.args), evaluate=False)
    return condition.func(*(moved(part, values) for part in condition.args)) if condition.args else condition


def decide(field: Field, condition: sympy.Basic) -> bool | None:
    """Whether a condition holds on all of a field's domain or on none of it; None if neither is proved."""
    return field.signs.decide(condition) if symbols_of(condition) else balls.holds(condition, {})


def fresh(name: str, taken: Iterable[str]) -> str:
    """The name, with as many primes as set it apart."""
    names = set(taken)
    while name in names:
        name += "'"
    return name


def whole(field: Field, expr: sympy.Expr, extent: Range | None = None) -> Element:
    """An expression as one generator. Logarithms and powers would otherwise bring one for each prime."""
    if expr.is_Rational:
        return field.convert(expr)
    bounds = (extent or Range()).map(field.convert)
    return field.generator(
        ("whole", expr), "opaque", (), lambda: expr, symbols=symbols_of(expr), bounds=lambda: bounds
    )


class Evaluation(Substitution):
    """A substitution that leaves Γ and its derivatives at a large number standing, not multiplied out."""

    def _image(self, index: int) -> Element:
        generator = self.source.generators[index]
        if index not in self.images and generator.kind in ("gamma", "polygamma"):
            argument = self(generator.args[0])
            if (argument.rational or 0) > LARGE:
                expr = generator.expr.func(*generator.expr.args[:-1], argument.expr, evaluate=False)
                extent = Range(sympy.S.Zero) if generator.kind == "gamma" else None
                self.images[index] = whole(self.target, expr, extent)
        return super()._image(index)


def parameter_domain(chart: Chart) -> Domain:
    return chart.domain.restricted((*chart.coordinates, *chart.constants))


class Points:
    """Points, each given with its own chart. `values[k]` places point k and `chart` holds their symbols.

    A symbol that stands alone for a coordinate takes that coordinate's range. The new coordinates are
    `leading`, then the symbols in the order in which they are met. A mapping may fix constants too.
    """

    def __init__(
        self, *given: tuple[Chart, Any], leading: Mapping[sympy.Symbol, Range] | None = None
    ) -> None:
        self.homes = [home for home, _ in given]
        raw = [_entries(home, point) for home, point in given]
        self._names: dict[str, sympy.Symbol] = {}
        for home in self.homes:
            self._names = reading.names_of(home.constants) | self._names
        constants = list(self._names.values())
        for value in (value for entries in raw for value in entries.values()):
            found = symbols_of(value) if isinstance(value, sympy.Basic) else ()
            self._names = reading.names_of(sorted(found, key=sympy.default_sort_key)) | self._names
        self.values = [
            {x: self._read(home, x, value) for x, value in entries.items()}
            for home, entries in zip(self.homes, raw, strict=True)
        ]
        self._share_constants()
        met = [
            symbol
            for values in self.values
            for value in values.values()
            for symbol in sorted(symbols_of(value), key=sympy.default_sort_key)
        ]
        if clash := [s for s in leading or () if s.name in reading.names_of(met)]:
            raise InputError(f"{clash[0]} already stands in a point; choose another name for it")
        coordinates = [*(leading or ()), *(s for s in dict.fromkeys(met) if s not in constants)]
        constants = [c for c in constants if c in met]
        inherited = [point for _, point in given if isinstance(point, Point)]
        self.chart = Chart(
            coordinates, constants, self._domain([*constants, *coordinates], leading, inherited)
        )
        self._moves: dict[int, Substitution] = {}

    @property
    def field(self) -> Field:
        return self.chart.field

    def _read(self, home: Chart, coordinate: sympy.Symbol, value: Any) -> sympy.Expr:
        def invent(name: str) -> sympy.Symbol:
            alone = isinstance(value, str) and value.strip() == name
            return symbol_for(name, home.domain.range_of(coordinate) if alone else Range())

        names = reading.names_of(home.coordinates) | self._names
        expr = reading.expression(value, names, invent=invent)
        if expr.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I):
            raise InputError(f"{coordinate} must be a finite real number or a formula, not {value!r}")
        self._names |= reading.names_of(symbols_of(expr))
        return expr

    def _share_constants(self) -> None:
        """A constant that one point fixes is fixed for every point that leaves it open."""
        fixed: Values = {}
        for home, values in zip(self.homes, self.values, strict=True):
            for c in (c for c in home.constants if c in values):
                rivals = [v[c] for h, v in zip(self.homes, self.values, strict=True) if h is home and c in v]
                if len(set(rivals)) > 1:
                    raise InputError(
                        f"the constant {c} is given two values, but points of one manifold share it; "
                        "for a divergence between two families, make the family twice and use `other=`"
                    )
                fixed.setdefault(self._names[c.name], values[c])
        for home, values in zip(self.homes, self.values, strict=True):
            for c in home.constants:
                values.setdefault(c, self._names[c.name])
            values.update({x: replace_symbols(value, fixed) for x, value in values.items()})

    def _domain(
        self,
        symbols: list[sympy.Symbol],
        leading: Mapping[sympy.Symbol, Range] | None,
        inherited: list[Point],
    ) -> Domain:
        ranges, where = dict(leading or {}), []
        for point in inherited:
            known = point.domain.restricted(symbols)
            ranges = dict(known.ranges) | ranges
            where += [*known.where, *point.components.conditions]
        for home, values in zip(self.homes, self.values, strict=True):
            own = parameter_domain(home)
            own.check({x: value for x, value in values.items() if not symbols_of(value)})
            for x, value in values.items():
                if value.is_Symbol and value not in ranges:
                    ranges[value] = _range(value, own.range_of(x))
                    where += Range.assumed(value).conditions(value)
            where += [moved(condition, values) for condition in own.conditions]
        box = Domain({s: ranges.get(s) or Range.assumed(s) for s in symbols})
        field, kept = Field(box), []
        for condition in dict.fromkeys(where):
            if symbols_of(condition) <= set(symbols) and not (verdict := decide(field, condition)):
                if verdict is False:
                    at = "; ".join(map(describe, self.values))
                    raise DomainError(f"a point is outside the domain: {condition} fails for {at}")
                kept.append(condition)
        return box.extended({}, kept)

    def at(self, k: int) -> Substitution:
        """The map that takes an element of point k's own chart to its value at that point."""
        if k not in self._moves:
            images = {x: self.field.convert(value) for x, value in self.values[k].items()}
            self._moves[k] = Evaluation(self.homes[k].field, self.field, images)
        return self._moves[k]

    def move(self, k: int, coordinates: Sequence[Element]) -> Substitution:
        """The same map for other values of the coordinates, with the constants of point k."""
        images = self.at(k).values | dict(zip(self.homes[k].coordinates, coordinates, strict=True))
        return Evaluation(self.homes[k].field, self.field, images)

    def conditions(self, k: int, conditions: Iterable[sympy.Basic]) -> list[sympy.Basic]:
        """Conditions of point k's chart at that point, without those that are sure to hold."""
        return self.undecided(moved(condition, self.values[k]) for condition in conditions)

    def undecided(self, conditions: Iterable[sympy.Basic]) -> list[sympy.Basic]:
        """The conditions that are not sure to hold. One that is sure to fail is refused."""
        verdicts = {condition: decide(self.field, condition) for condition in conditions}
        for condition, verdict in verdicts.items():
            if verdict is False:
                raise DomainError(f"the value exists only where {condition}, which fails at the points given")
        return [condition for condition, verdict in verdicts.items() if verdict is None]


def _range(symbol: sympy.Symbol, extent: Range) -> Range:
    """The numeric ends of a coordinate's range, and otherwise those that the symbol assumes."""
    result = replace(Range.assumed(symbol), integer=extent.integer)
    if extent.low is not None and not extent.low.free_symbols:
        result = replace(result, low=extent.low, low_closed=extent.low_closed)
    if extent.high is not None and not extent.high.free_symbols:
        result = replace(result, high=extent.high, high_closed=extent.high_closed)
    return result


def _entries(home: Chart, point: Any) -> dict[sympy.Symbol, Any]:
    """What was given for each coordinate and for any constants, as it was given."""
    declared = (*home.coordinates, *home.constants)
    if isinstance(point, Tensor):
        point = point.tolist()
    if isinstance(point, set | frozenset):
        raise InputError("a point is a sequence or a mapping; a set has no order")
    if getattr(point, "is_Matrix", False):
        point = list(point)
    entries = reading.assignment(point, declared, lambda value: value)
    if missing := [x.name for x in home.coordinates if x not in entries]:
        raise InputError(
            f"a point needs a value for each of ({', '.join(map(str, home.coordinates))}); "
            f"{', '.join(missing)} is missing"
        )
    if not isinstance(point, Mapping) and len(entries) not in (home.dimension, len(declared)):
        raise InputError(
            f"a point lists ({', '.join(map(str, home.coordinates))}), then all constants or none"
        )
    return {x: entries[x] for x in declared if x in entries}


def loose(
    chart: Chart, values: Sequence[Any], constants: Mapping[Any, Any] | None = None
) -> tuple[Chart, Any]:
    """An entry for `Points` that brings some real values, with a chart's constants fixed as given."""
    slots = [sympy.Dummy(f"value{k + 1}", real=True) for k in range(len(values))]
    domain = chart.domain.restricted(chart.constants).extended(dict.fromkeys(slots, Range()))
    fixed = reading.assignment(constants or {}, chart.constants, lambda value: value)
    return Chart(slots, chart.constants, domain), dict(zip(slots, values, strict=True)) | fixed
