"""The value of a functional at two members of families or unnormalised measures."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Expr, Symbol

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.domain import Domain, Range, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.algebra.zero import trial_points
from infogeo_sym.errors import (
    DivergenceError,
    DomainError,
    InputError,
    NegativeDensityError,
    UnsupportedError,
)
from infogeo_sym.expectation.integrator import Integrator, strongest
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.scores.functional import F, G, Piece, adopted, evaluated, joined, mapped, pieces
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import declare, symbol_for


@dataclass(frozen=True, eq=False)
class Measure:
    """A nonnegative function on a sample space, of any total mass. Make one with `measure` or `member`.

    `2 * m` scales it and `m + n` adds two, so `0.9 * p + 0.1 * q` is a contaminated model.
    """

    density: Expr
    space: Mapping[Symbol, Range]
    domain: Domain  # of the other symbols
    normalized: bool = False

    def __mul__(self, weight: Any) -> Measure:
        factor = entry(weight, reading.names_of(self.domain.symbols))
        if factor.has(*self.space):
            raise InputError("a measure can be scaled only by a constant; use `measure` for a new function")
        return Measure(factor * self.density, self.space, required(self.domain, [factor > 0], "a weight"))

    __rmul__ = __mul__

    def __add__(self, other: Measure) -> Measure:
        first, second, space, domain = _aligned(self, _as_measure(other, None))
        return Measure(first + second, space, domain)

    def __repr__(self) -> str:
        return f"<Measure {self.density} on {', '.join(f'{x} in {r}' for x, r in self.space.items())}>"


def entry(value: Any, names: dict[str, Symbol]) -> Expr:
    expr = reading.expression(value, names, invent=reading.real_symbol)
    if expr.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I):
        raise InputError(f"expected a finite real number or a symbol, not {value!r}")
    names |= reading.names_of(symbols_of(expr))
    return expr


def required(domain: Domain, conditions: Sequence[sympy.Basic], what: str) -> Domain:
    """The part of a domain on which some inequalities hold; a bound on a lone symbol becomes its range."""
    for condition in conditions:
        if not condition.free_symbols:
            if not balls.holds(condition, {}):
                raise DomainError(
                    f"{what} is outside its range" + f": {condition} fails" * condition.is_Relational
                )
            continue
        domain = domain.covering(condition.free_symbols)
        symbol, kind = getattr(condition, "lhs", None), getattr(condition, "rel_op", "")
        if kind in (">", ">=") and symbol in domain.ranges and condition.rhs.is_Rational:
            extent = domain.ranges[symbol]
            if extent == Range():
                domain = domain.extended({symbol: Range(condition.rhs, low_closed=kind == ">=")})
                continue
        if not Field(domain).signs.decide(condition):
            domain = domain.extended({}, [condition])
    _ = domain.reference
    return domain


@exclusive
def measure(function: Any, sample: Any, parameters: Any = None, *, where: Any = None) -> Measure:
    """A nonnegative function on a sample space, which need not integrate to 1.

    >>> measure("c*exp(-x)", {"x": "(0, oo)"}, {"c": "(0, oo)"})
    <Measure c*exp(-x) on x in (0, oo)>
    """
    unused = sympy.Dummy("unused")  # a declaration needs a parameter, and a measure does not
    declared = declare([unused], parameters, where, sample, given=(function,))
    if not declared.sample:
        raise InputError('declare the sample variables, such as sample={"x": "(0, oo)"}')
    density = reading.expression(function, declared.names)
    for point in trial_points(declared.domain, 40):
        if balls.sign_at(density, point, 256) in (-1, None) and not density.atoms(
            sympy.core.function.AppliedUndef
        ):
            del point[unused]
            raise NegativeDensityError(
                f"the function is negative or not real at {describe(point)}; narrow the ranges", witness=point
            )
    space = {x: declared.domain.ranges[x] for x in declared.sample}
    return Measure(density, space, declared.domain.restricted(declared.constants))


@exclusive
def member(family: Family, point: Any = None) -> Measure:
    """The density of a family at a point: numbers or symbols for its coordinates and then any constants."""
    family = require_family(family)
    symbols, whole = (*family.coordinates, *family.constants), family.parameter_domain
    names = reading.names_of(symbols)
    values = {} if point is None else reading.assignment(point, symbols, lambda v: entry(v, names))
    if point is not None and not isinstance(point, Mapping) and len(values) < family.dimension:
        raise InputError(f"a point needs a value for each of {', '.join(map(str, family.coordinates))}")
    if clash := [x for x in family.sample if x.name in names]:
        raise InputError(f"{clash[0]} is a sample variable; choose another name in the point")
    whole.check({s: v for s, v in values.items() if not v.free_symbols})
    used = {u for s in symbols for u in symbols_of(values.get(s, s))}
    order = [*(s for s in symbols if s in used), *(s for s in names.values() if s in used)]
    # One of the family's own symbols keeps its range, if that speaks of no other symbol.
    ranges = {
        s: r if (r := whole.range_of(s)) and not any(e.free_symbols for e in r.ends) else Range.assumed(s)
        for s in order
    }
    needed = [
        c.func(*(replace_symbols(side, values) for side in c.args), evaluate=False) for c in whole.conditions
    ]
    needed += [replace_symbols(c, values) for c in family.mass.conditions]
    space = {x: r.map(lambda end: replace_symbols(end, values)) for x, r in family.space.items()}
    domain = required(Domain(ranges), needed, "the point")
    return Measure(replace_symbols(family.density, values), space, domain, normalized=True)


def require_family(family: Any) -> Family:
    if not isinstance(family, Family):
        raise InputError(
            f"a score needs a family of densities, such as ig.catalog.normal(), not {type(family).__name__}"
        )
    return family


def _as_measure(value: Any, on: Any) -> Measure:
    if isinstance(value, Measure):
        return value
    if isinstance(value, Family):
        return member(value)
    if isinstance(on, Mapping):
        return measure(value, on, sorted(_strangers(value, on), key=str))
    if on is None:
        raise InputError(
            "give two vectors, two measures, two points with on=family, or two formulas with a sample space, "
            'such as on={"x": "(0, oo)"}'
        )
    return member(on, value)


def _strangers(value: Any, sample: Mapping[Any, Any]) -> list[Symbol]:
    names = {str(x) for x in sample}
    return [s for s in symbols_of(entry(value, {})) if s.name not in names]


def _aligned(first: Measure, second: Measure) -> tuple[Expr, Expr, dict[Symbol, Range], Domain]:
    """Both densities in the first's sample variables, a space that holds both, and their joint domain."""
    if [r.integer for r in first.space.values()] != [r.integer for r in second.space.values()]:
        raise InputError(
            f"{first} and {second} need the same number of sample variables, each discrete in both or "
            "continuous in both"
        )
    names = reading.names_of(first.domain.symbols)
    same = {s: names[s.name] for s in second.domain.symbols if s.name in names}
    same |= dict(zip(second.space, first.space, strict=False))
    theirs = {same[x]: r.map(lambda end: end.xreplace(same)) for x, r in second.space.items()}
    space = {x: _hull(extent, theirs[x]) for x, extent in first.space.items()}
    domain = joined(first.domain, second.domain.renamed(same))
    if clash := {x.name for x in first.space} & {s.name for s in domain.symbols}:
        raise InputError(f"{min(clash)} is both a sample variable and a parameter; rename one")
    f, g = first.density, replace_symbols(second.density, same)
    # A symbol that is positive by assumption would settle the very condition that cuts its density off.
    wider = {x: x if r == first.space[x] else symbol_for(x.name, r) for x, r in space.items()}
    f, g = (_by_zero(density, own, space, wider) for density, own in ((f, first.space), (g, theirs)))
    return f, g, {wider[x]: r.map(lambda end: end.xreplace(wider)) for x, r in space.items()}, domain


def _hull(first: Range, second: Range) -> Range:
    """A range that holds both. Ends in an unknown order give way to an infinite one."""

    def outer(a: Expr | None, b: Expr | None, pick: Any) -> Expr | None:
        if a is None or b is None or not (a - b).is_Rational:
            return None
        return b + pick(a - b, 0)

    low, high = outer(first.low, second.low, min), outer(first.high, second.high, max)
    return first if first == second else (Range.integers if first.integer else Range)(low, high)


def _by_zero(
    density: Expr, own: Mapping[Symbol, Range], space: Mapping[Symbol, Range], names: Mapping[Symbol, Symbol]
) -> Expr:
    """The density on a wider space with new `names` for its variables; it is zero beyond its own."""
    inside = [c for x, extent in own.items() for c in extent.conditions(x) if c not in space[x].conditions(x)]
    density, when = replace_symbols(density, names), sympy.And(*(c.xreplace(names) for c in inside))
    return sympy.Piecewise((density, when), (0, True))


def factors_of(piece: Piece, f: Expr, g: Expr) -> list[Expr]:
    """A piece at two densities, as the factors that an `Integrator` takes: the powers first."""
    weights = [
        density if power == 1 else sympy.Pow(density, power, evaluate=False)
        for density, power in zip((f, g), piece.exponents, strict=False)
        if power != 0
    ]
    images = {F: f, G: g} | {sympy.log(s): sympy.log(d, evaluate=False) for s, d in ((F, f), (G, g))}
    rest = [
        replace_symbols(part, {F: f, G: g}) if part.has(sympy.Derivative) else part.xreplace(images)
        for part in sympy.Mul.make_args(piece.rest)
        if part != 1
    ]
    return [*weights, *rest] or [sympy.S.One]


def value(formula: Expr, equal: Expr, own: Domain, pair: tuple[Any, Any], on: Any, label: str) -> Tensor:
    """A functional with parameters on `own`, at two measures or points of `on`; `equal` if they are."""
    first, second = pair
    one, other = _as_measure(first, on), _as_measure(second, on)
    f, g, space, host = _aligned(one, other)
    if clash := {x.name for x in one.space} & {s.name for s in own.symbols}:
        raise InputError(f"{min(clash)} is a sample variable here; choose another name in the score")
    formula, domain = adopted(mapped(equal if f == g else formula), own, host)
    chart = Chart(host.symbols, domain.symbols[len(host.symbols) :], domain.extended(space))
    field = chart.field
    integrator, conditions = Integrator(field, space), list[sympy.Basic]()

    def integrate(integrand: Expr) -> Element:
        if (integrand == F and one.normalized) or (integrand == G and other.normalized):
            return field.one
        (piece,) = pieces(integrand)
        try:
            found = integrator.integrate(*factors_of(piece, f, g))
        except (DivergenceError, DomainError) as error:
            if isinstance(error, DomainError) and not piece.is_plain:
                raise UnsupportedError(
                    f"⟨{integrand}⟩ has no value as written where a density is zero; write it in powers and "
                    "logarithms of f and g, or restrict both to where they are positive"
                ) from None
            raise DivergenceError(f"⟨{integrand}⟩ has no finite value: {error}") from None
        conditions.extend(found.conditions)
        return found.element * field.convert(piece.coefficient)

    element = finite(formula, field, integrate)
    return Tensor.scalar(chart, element, label, strongest(field, conditions))


def finite(formula: Expr, field: Field, integrate: Callable[[Expr], Element]) -> Element:
    try:
        return evaluated(formula, field, integrate)
    except DomainError as error:
        raise DivergenceError(f"{formula} has no finite value at these two functions: {error}") from None
