"""The minimum over a chart of potential − Σ own·target, which is what every projection comes to."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from infogeo_sym.algebra import balls, powers
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import precision
from infogeo_sym.errors import DomainError, SingularMetricError
from infogeo_sym.geometry.affine import affine_part
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.elimination import Eliminator
from infogeo_sym.geometry.implicit import System
from infogeo_sym.geometry.inversion import FoldError, Inverse, invert, placeholders
from infogeo_sym.geometry.newton import least_pivot
from infogeo_sym.geometry.points import Points, decide, moved, parameter_domain

MOST_OPERATIONS = 400  # in equations for which a closed form is sought
AGREEMENT = 160  # bits to which a root in closed form must match the minimum found, to be taken for it


@dataclass(frozen=True)
class Minimum:
    """`is_unique` if no other minimum can exist; otherwise it is the lowest that a search has found."""

    values: list[Element]
    conditions: list[sympy.Basic]
    is_unique: bool


@dataclass(frozen=True)
class Model:
    """A chart in a flat space, on which duals = ∂potential/∂own holds for the ambient coordinates."""

    chart: Chart
    own: Sequence[Element]
    duals: Sequence[Element]
    potential: Element
    conditions: Sequence[sympy.Basic] = ()

    def minimum(self, points: Points, k: int, target: Sequence[Element]) -> Minimum:
        """The minimum, with the constants of point k. A `DomainError` says that there is none."""
        chart, field = self.chart, points.field
        part = affine_part(chart, self.own, self.duals)
        if part is None:
            return self._curved(points, k, target)
        key = (chart, "inverse", *part.duals)
        if key not in chart.field.tables:
            names = [f"eta{i + 1}" for i in chart.axes]
            merit = self.potential, part.coordinates
            try:
                found = invert(chart, part.duals, names, conditions=self.conditions, merit=merit)
            except FoldError:  # several values of the parameters may give the one best point
                return self._curved(points, k, target)
            chart.field.tables[key] = found
        inverse: Inverse = chart.field.tables[key]
        place = chart.field.substitution({c: points.at(k).values[c] for c in chart.constants}, field)
        reduced = [field.dot(zip(map(place, row), target, strict=True)) for row in part.basis]
        return Minimum(*inverse.at(points, k, reduced), True)

    @property
    def _domain(self) -> Domain:
        return parameter_domain(self.chart).extended({}, self.conditions)

    def _system(self) -> System:
        chart, slots = self.chart, placeholders(len(self.own))
        gaps = [dual.expr - y for dual, y in zip(self.duals, slots, strict=True)]
        tangents, cotangents = (
            [[entry.diff(u).expr for entry in side] for u in chart.coordinates]
            for side in (self.own, self.duals)
        )
        metric = [_dot(a, b) for a in tangents for b in cotangents]
        self._require_regular(metric)
        return System(
            chart.coordinates,
            (*slots, *chart.constants),
            tuple(_dot(tangent, gaps) for tangent in tangents),
            tuple(self._domain.ranges.items()),
            self._domain.where,
            "hat",
            self.potential.expr - sympy.Add(*(a.expr * y for a, y in zip(self.own, slots, strict=True))),
            tuple(metric),
        )

    def _require_regular(self, metric: list[sympy.Expr]) -> None:
        with precision(128):
            for point in itertools.islice(self._domain.points(), 4):
                if least_pivot(next(balls.enclosures(metric, point, 128)), self.chart.dimension) > 0:
                    return
        raise SingularMetricError(
            "the parameters of this model are not identifiable, as its metric is singular; fix one of them"
        )

    def _curved(self, points: Points, k: int, target: Sequence[Element]) -> Minimum:
        system, field = self._system(), points.field
        constants = {c: points.values[k][c] for c in self.chart.constants}
        arguments = [*(entry.expr for entry in target), *constants.values()]
        names = {u: sympy.Dummy(u.name, real=True) for u in system.unknowns}
        ranges = {
            names[u]: self._domain.range_of(u).map(lambda e: e.xreplace(names | constants)) for u in names
        }
        joint = Field(points.chart.domain.extended(ranges))
        given = dict(zip(system.arguments, arguments, strict=True)) | names
        convert = joint.substitution({s: joint.convert(value) for s, value in given.items()}).conversion
        implicit = system(*arguments)
        small = len(names) == 1 or sum(map(sympy.count_ops, system.equations)) <= MOST_OPERATIONS
        equations = list(map(convert, system.equations)) if small else []
        sole = _only_minimum(equations[0], *names.values()) if len(names) == 1 else None
        if sole is not None:
            return self._checked(field, constants, [sole.expr])
        if not any(argument.free_symbols for argument in arguments):
            if not any(value.is_finite() for (value,) in balls.enclosures(implicit[:1], {}, ceiling=512)):
                raise DomainError("a numeric search finds no isolated best fit inside the domain")
            for values, _ in Eliminator(joint).solve(equations, list(names.values())):
                exprs = [values[u].expr for u in names.values()]
                if all(map(_agree, exprs, implicit)):
                    return Minimum(list(map(field.convert, exprs)), [], False)
        return Minimum(list(map(field.convert, implicit)), [], False)

    def _checked(
        self, field: Field, constants: dict[sympy.Symbol, sympy.Expr], exprs: list[sympy.Expr]
    ) -> Minimum:
        values = constants | dict(zip(self.chart.coordinates, exprs, strict=True))
        conditions = []
        for condition in (c for c in self._domain.conditions if c.has(*self.chart.coordinates)):
            if (verdict := decide(field, moved(condition, values))) is False:
                raise DomainError(f"the best fit is approached only at the edge of {condition}")
            conditions += [] if verdict else [moved(condition, values)]
        return Minimum(list(map(field.convert, exprs)), conditions, True)


def _dot(a: Sequence[sympy.Expr], b: Sequence[sympy.Expr]) -> sympy.Expr:
    return sympy.Add(*(x * y for x, y in zip(a, b, strict=True)))


def _agree(closed: sympy.Expr, implicit: sympy.Expr) -> bool:
    a, b = next(balls.enclosures([closed, implicit], {}, 2 * AGREEMENT))
    return bool(a.is_finite() and a.overlaps(b) and a.rad() + b.rad() < (abs(a) or 1) * 2.0**-AGREEMENT)


def _only_minimum(slope: Element, u: sympy.Symbol) -> Element | None:
    """The root of a slope that is a positive factor times a line or parabola that rises through 0 once."""
    field, extent = slope.field, slope.field.domain.range_of(u).map(slope.field.convert)
    signs, mask = field.signs, field.dependents(u)
    numbers = [n for n, power in slope.factored()[1].items() if power > 0 and power % 2] if slope else []
    core = field.product(
        field.factor(n)
        for n in numbers
        if not (signs.of_factor(n) or (0, False))[1] and field.factor_support[n] & mask
    )
    side = next((s for s in (1, -1) if signs.of(slope / core) == s), None)
    if side is None or core.support & mask != field.symbol(u).support:
        return None
    core = core * side
    line = core.coefficients(field.index(u))
    if len(line) == 2:
        return -line[0] / line[1] if signs.is_positive(line[1]) else None
    if len(line) != 3 or not signs.is_positive(line[2] ** 2):
        return None
    c, b, a = line
    low, high = (
        a if end is None else field.substitution({u: end})(core) for end in (extent.low, extent.high)
    )
    if signs.of(low) != -1 or signs.of(high) != 1:
        return None
    return (powers.sqrt(b * b - 4 * a * c) - b) / (2 * a)
