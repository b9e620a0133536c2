"""New coordinates y = f(ξ) as a chart of their own: the inverse map, closed or implicit, and its domain."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import sympy
from flint import arb_mat
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra.balls import approximate, compiled, enclosures, holds
from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.domain import Domain, Point, Range, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field, Substitution
from infogeo_sym.algebra.lock import cached, precision, without_caches
from infogeo_sym.algebra.zero import decide_zero
from infogeo_sym.errors import DomainError, StructureError
from infogeo_sym.expectation.integrator import positivity
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.convexity import along_axes
from infogeo_sym.geometry.elimination import Eliminator
from infogeo_sym.geometry.implicit import System, is_implicit
from infogeo_sym.geometry.points import Points, Values, decide, fresh, moved, parameter_domain
from infogeo_sym.geometry.presentation import rationalised
from infogeo_sym.syntax.declarations import symbol_for

SPREAD = 8  # points at which a closed inverse is tried

Bounds = Callable[[Sequence[sympy.Symbol]], list[sympy.Basic]]  # what new coordinates must satisfy


class FoldError(StructureError):
    """The new coordinates turn back on themselves, so they have no inverse."""


@dataclass(frozen=True, eq=False)
class Inverse:
    """`values` gives the coordinates of `old` in those of `chart`; so does `fallback`, implicitly."""

    old: Chart
    chart: Chart
    values: Values
    fallback: System | None = None

    __getstate__ = without_caches

    @cached
    def carry(self) -> Substitution:
        """The map from elements on the old chart to elements on the new."""
        images = {x: self.chart.field.convert(value) for x, value in self.values.items()}
        return self.old.field.substitution(images, self.chart.field)

    def at(
        self, points: Points, k: int, target: Sequence[Element]
    ) -> tuple[list[Element], list[sympy.Basic]]:
        """The old coordinates where the new are `target`, with the constants of point k, and the conditions.

        A target that is sure to be outside the new domain raises a `DomainError`.
        """
        field = points.field
        values = {c: points.values[k][c] for c in self.chart.constants}
        values |= {y: entry.expr for y, entry in zip(self.chart.coordinates, target, strict=True)}
        conditions = []
        for condition in self.chart.domain.conditions:
            placed = moved(condition, values)
            if not condition.has(*self.chart.coordinates) or (is_implicit(condition) and placed.free_symbols):
                continue
            if (verdict := decide(field, placed)) is False:
                shown = ", ".join(f"{y} = {values[y]}"[:80] for y in self.chart.coordinates)
                cause = ", by a numeric search" if is_implicit(condition) else f", which breaks {condition}"
                raise DomainError(f"no point of the domain has {shown}{cause}", condition=condition)
            conditions += [] if verdict else [placed]
        move = self.chart.field.substitution({s: field.convert(v) for s, v in values.items()}, field)
        try:
            return [move(image) for image in self.carry.values.values()], conditions
        except DomainError:
            if (system := self.fallback) is None:
                raise
        # The closed form has a removable singularity just here.
        return [field.convert(v) for v in system(*(values[s] for s in self._arguments))], conditions

    @property
    def _arguments(self) -> tuple[sympy.Symbol, ...]:
        return (*self.chart.coordinates, *self.chart.constants)


@dataclass(frozen=True, eq=False)
class Image(Domain):
    """A domain with an implicit edge. Its points come from the `source`, as a miss is slow to find out."""

    source: Domain | None = None
    formulas: Values | None = None

    def extended(self, ranges: Mapping[sympy.Symbol, Range], where: Iterable[sympy.Basic] = ()) -> Domain:
        wider = super().extended(ranges, where)
        source = self.source and self.source.extended(
            {s: r for s, r in ranges.items() if s not in self.ranges}
        )
        return Image(wider.ranges, wider.where, source, self.formulas)

    def points(self, *, far: bool = False) -> Iterator[Point]:
        assert self.source is not None and self.formulas is not None
        if any(formula.has(AppliedUndef) for formula in self.formulas.values()):
            yield from Domain(self.ranges).points(far=far)
            return
        # Far out in the source is too near the edge for a rounded image to stay inside.
        for old in itertools.islice(self.source.points(), 50 if far else 0, 100 if far else 50):
            values = {y: approximate(formula, old) for y, formula in self.formulas.items()}
            point = {s: old[s] for s in self.ranges if s not in values}
            point |= {y: sympy.Rational(f"{float(v):.6g}") for y, v in values.items() if v is not None}
            if len(point) == len(self.ranges) and all(holds(c, point) for c in self.conditions):
                yield point


def invert(
    chart: Chart,
    forward: Sequence[Element],
    names: Sequence[str],
    *,
    conditions: Iterable[sympy.Basic] = (),
    merit: tuple[Element, Sequence[Element]] | None = None,
    bounds: Bounds | None = None,
    suffix: str = "of_eta",
) -> Inverse:
    """Invert a map that is one to one where `conditions` hold. Its branch is the one that the domain fixes.

    `merit` is (ψ, θ) if forward = ∂ψ/∂θ, so that the inverse minimises ψ − θ·y.
    """
    domain = parameter_domain(chart).extended({}, conditions)
    if all(entry == chart.field.symbol(x) for entry, x in zip(forward, chart.coordinates, strict=True)):
        same = Chart(chart.coordinates, chart.constants, domain)
        return Inverse(chart, same, {x: x for x in chart.coordinates})
    drafts = [sympy.Dummy(name, real=True) for name in names]
    field = Field(domain.extended(dict.fromkeys(drafts, Range())))
    images = dict(zip(drafts, map(chart.field.substitution({}, field), forward), strict=True))
    equations = [image - field.symbol(y) for y, image in images.items()]
    written = [entry.expr - y for entry, y in zip(forward, drafts, strict=True)]
    cost = merit and merit[0].expr - sympy.Add(*(a.expr * y for a, y in zip(merit[1], drafts, strict=True)))
    system = _system(chart, domain, drafts, written, suffix, cost)
    eliminator = Eliminator(field, field.substitution(images))
    for values, facts in eliminator.solve(equations, chart.coordinates):
        exprs = {x: rationalised(values[x]).expr for x in chart.coordinates}
        known = _image_conditions(eliminator, domain, values, facts)
        inverse = replace(_assembled(chart, domain, drafts, exprs, known), fallback=system)
        gaps = zip(map(inverse.carry, forward), inverse.chart.coordinates, strict=True)
        solves = all(decide_zero(a - inverse.chart.field.symbol(y)).status != "nonzero" for a, y in gaps)
        if solves and _covers(inverse, domain, forward):
            return inverse
        break
    _require_unfolded(chart, domain, forward)
    exprs = dict(zip(chart.coordinates, system(*drafts, *chart.constants), strict=True))
    known = [c for y, image in images.items() for c in _simple_bounds(y, image)]
    known += bounds(drafts) if bounds else []
    # The old conditions on the implicit functions say where those have a value at all.
    exists = [moved(c, exprs) for c in domain.conditions if c.has(*exprs)]
    exists = exists or [sympy.Gt(sympy.exp(exprs[chart.coordinates[0]]), 0, evaluate=False)]
    inverse = _assembled(chart, domain, drafts, exprs, known, exists)
    new = inverse.chart
    formulas = {y: entry.expr for y, entry in zip(new.coordinates, forward, strict=True)}
    image = Image(new.domain.ranges, new.domain.where, domain, formulas)
    return Inverse(chart, Chart(new.coordinates, new.constants, image), inverse.values)


def _require_unfolded(chart: Chart, domain: Domain, forward: Sequence[Element]) -> None:
    """Refuse a map whose Jacobian is seen to change sign, as that of m² does; a root would not be unique."""
    slopes = [entry.diff(x) for entry in forward for x in chart.coordinates]
    exprs, n = tuple(slope.expr for slope in slopes), chart.dimension
    if n == 1 and chart.field.signs.of(slopes[0]):
        return
    if any(e.has(AppliedUndef) or is_implicit(e) for e in exprs) or compiled(exprs).has_integrals:
        return
    fixed = {c: domain.reference[c] for c in chart.constants}
    spread = (point | fixed for point in itertools.islice(domain.points(), 2 * SPREAD))
    seen: dict[bool, Point] = {}
    for point in itertools.chain(spread, along_axes(slopes, chart.coordinates, domain) if n == 1 else ()):
        if all(holds(condition, point) for condition in domain.conditions):
            with precision(128):
                determinant = arb_mat(n, n, next(enclosures(exprs, point, 128))).det()
            if determinant > 0 or determinant < 0:
                seen.setdefault(determinant > 0, point)
        if len(seen) == 2:
            raise FoldError(
                f"the parameters are not identifiable: they turn back between {describe(seen[False])} and "
                f"{describe(seen[True])}, so different values give one point; narrow their ranges"
            )


def _covers(inverse: Inverse, domain: Domain, forward: Sequence[Element]) -> bool:
    """Whether the inverse brings back some spread points, and those where a pivot is likeliest to vanish."""
    coordinates, base = inverse.old.coordinates, domain.reference
    images = dict(zip(inverse.chart.coordinates, (entry.expr for entry in forward), strict=True))
    if any(image.has(AppliedUndef) for image in images.values()):
        return True
    conditions = [moved(condition, images) for condition in inverse.chart.domain.conditions]
    errors = [replace_symbols(value, images) - x for x, value in inverse.values.items()]
    levels = (sympy.S.Zero, sympy.S.One, sympy.S.Half)
    special = [base | dict.fromkeys(group, c) for group in (coordinates, *zip(coordinates)) for c in levels]
    for k, point in enumerate((*itertools.islice(domain.points(), SPREAD), *special)):
        if all(holds(c, point) for c in domain.conditions):
            if not all(holds(c, point) for c in conditions):
                return False
            # At a special point the formula may have a removable singularity.
            values = next(enclosures(errors, point, 128))
            if not all(value.contains(0) if value.is_finite() else k >= SPREAD for value in values):
                return False
    return True


def _system(
    chart: Chart,
    domain: Domain,
    drafts: Sequence[sympy.Symbol],
    equations: Sequence[sympy.Expr],
    suffix: str,
    merit: sympy.Expr | None,
) -> System:
    names = dict(zip(drafts, placeholders(len(drafts)), strict=True))
    return System(
        chart.coordinates,
        (*names.values(), *chart.constants),
        tuple(equation.xreplace(names) for equation in equations),
        tuple(domain.ranges.items()),
        domain.where,
        suffix,
        None if merit is None else merit.xreplace(names),
    )


def placeholders(count: int) -> list[sympy.Symbol]:
    """Arguments for a system, the same each time so that equal systems give equal functions."""
    return [sympy.Dummy(f"y{k}", dummy_index=k, real=True) for k in range(count)]


def _simple_bounds(y: sympy.Symbol, image: Element) -> list[sympy.Basic]:
    positive = image.field.signs.is_positive
    low = next((c for c in (1, 0, -1) if positive(image - c)), None)
    high = next((c for c in (-1, 0, 1) if positive(c - image)), None)
    return Range(low, high).map(sympy.Integer).conditions(y)


def _image_conditions(
    eliminator: Eliminator, domain: Domain, values: Mapping[sympy.Symbol, Element], facts: list[Element]
) -> list[sympy.Basic]:
    """Where the solution is real and in the old domain, split into factors wherever their signs are fixed."""
    field, others = eliminator.field, []
    convert, needed = field.substitution(values).conversion, list(facts)
    for condition in (c for c in domain.conditions if c.has(*values)):
        if getattr(condition, "rel_op", "") in ("<", ">"):
            needed.append(convert(condition.gts) - convert(condition.lts))
        else:
            others.append(moved(condition, {x: value.expr for x, value in values.items()}))
    queue = [*values.values(), *needed]
    for element in queue:
        for generator in field.members(element.support):
            if generator.kind in ("log", "root", "power") and generator.args[-1] not in queue:
                queue.append(generator.args[-1])
                moduli = all(g.kind == "abs" for g in field.members(generator.args[-1].support))
                needed += [] if moduli else [generator.args[-1]]
    parts, plain = [], Field(domain.restricted(set(domain.symbols) - set(values)))
    for element in filter(None, needed):
        angles = any(generator.kind == "asin" for generator in field.members(element.support))
        if angles and plain.signs.is_nonnegative(plain.convert(element.expr)):
            continue  # |asin z| < π/2 follows from |z| < 1, which is among the facts
        signs = {number: eliminator.sign(number) for number in element.factored()[1]}
        parts += [field.factor(number) * sign for number, sign in signs.items() if sign]
        parts += [] if all(signs.values()) else [element]
    poles = (field.factor(n) * (eliminator.sign(n) or 0) for value in values.values() for n in value.below)
    ordered = sorted(dict.fromkeys([*parts, *filter(None, poles)]), key=lambda part: _complexity(part.expr))
    return [*(c for part in ordered for c in positivity([plain.convert(part.expr)])), *others]


def _complexity(expr: sympy.Expr) -> int:
    """Smaller for a part of an expression than for the whole, so a radicand is tested before its root."""
    return 1 + sum(map(_complexity, expr.args))


def _assembled(
    chart: Chart,
    domain: Domain,
    drafts: Sequence[sympy.Symbol],
    values: Values,
    conditions: Sequence[sympy.Basic],
    exists: Sequence[sympy.Basic] = (),
) -> Inverse:
    """The new chart: conditions on one coordinate become its range, and those that others imply go."""
    fixed = domain.restricted(chart.constants)
    ranges, where = dict.fromkeys(drafts, Range()), []
    for given in dict.fromkeys(c for c in conditions if c.has(*drafts)):
        condition = given
        if given.is_Relational and not given.lhs.has(*drafts):
            condition = given.reversed
        y, side = (
            getattr(condition, "lhs", None),
            {">": "low", "<": "high"}.get(getattr(condition, "rel_op", "")),
        )
        if side and y in ranges and not condition.rhs.has(*drafts) and getattr(ranges[y], side) is None:
            ranges[y] = replace(ranges[y], **{side: condition.rhs})
        else:
            where.append(condition)
    box = fixed.extended(ranges)
    for condition in reversed(list(where)):
        rest = [c for c in where if c is not condition]
        simpler = [c for c in rest if c in where[: where.index(condition)] or not c.has(sympy.Pow, sympy.log)]
        where = rest if Field(box.extended({}, simpler)).signs.decide(condition) else where
    taken = [c.name for c in chart.constants]
    names = {y: symbol_for(fresh(y.name, taken), ranges[y]) for y in drafts}
    renamed = {names[y]: extent for y, extent in ranges.items()}
    placed = [moved(condition, names) for condition in (*where, *exists)]
    new = Chart(list(names.values()), chart.constants, fixed.extended(renamed, placed))
    return Inverse(chart, new, {x: replace_symbols(value, names) for x, value in values.items()})
