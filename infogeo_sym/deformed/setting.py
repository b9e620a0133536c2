"""A family with a deformation's symbols, and the integrals ∫ w(p) f that everything here is made of."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy
from sympy import Expr, Symbol

from infogeo_sym.algebra.calculus import log_derivative, replace_symbols, switches, symbols_of
from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.errors import DivergenceError, InputError
from infogeo_sym.expectation.integrator import Value, positivity, strongest
from infogeo_sym.families import information
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, symmetric
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import read_range, symbol_for

MOST_LISTED = 4  # outcomes over which an irrational weight is summed; each has its own denominator

# The values of one density and of a second. Their indices are fixed, so that they survive pickling.
P = sympy.Dummy("t", dummy_index=-61, positive=True)
R = sympy.Dummy("r", dummy_index=-62, positive=True)

_LIFTED: weakref.WeakKeyDictionary[Family, dict[Any, Family]] = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Constants:
    """The symbols of a deformation. A range is `declared` if the caller gave it, and otherwise a default."""

    ranges: tuple[tuple[Symbol, Range], ...] = ()
    declared: frozenset[Symbol] = frozenset()

    @property
    def domain(self) -> Domain:
        return Domain(dict(self.ranges))

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(symbol for symbol, _ in self.ranges)


def read_constants(
    value: Any, constants: Any, default: Range, names: Mapping[str, Any] | None = None
) -> tuple[Expr, Constants]:
    """A formula and its symbols. One with no declared range has `default`, cut by its assumptions."""
    if constants is not None and not isinstance(constants, Mapping):
        raise InputError('constants must map names to ranges, such as {"q": "(1, 3)"}')
    known = dict(names or {})
    own = reading.names_of(getattr(value, "free_symbols", ()))
    given = {}
    for key, text in (constants or {}).items():
        extent = read_range(text, {})
        symbol = key if isinstance(key, Symbol) else own.get(key) or symbol_for(str(key), extent)
        given[known.setdefault(symbol.name, symbol)] = extent
    expr = reading.expression(value, known, invent=lambda name: symbol_for(name, default))
    if expr.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I):
        raise InputError(f"expected a finite real formula, not {expr}")
    free = sorted(symbols_of(expr) - set((names or {}).values()), key=sympy.default_sort_key)
    if unused := [symbol for symbol in given if symbol not in free]:
        raise InputError(f"{unused[0]} is declared among the constants, but {expr} does not use it")
    ranges = tuple((symbol, given.get(symbol) or _narrowed(symbol, default)) for symbol in free)
    _ = Domain(dict(ranges)).reference if ranges else None
    return expr, Constants(ranges, frozenset(given))


def _narrowed(symbol: Symbol, default: Range) -> Range:
    own = Range.assumed(symbol)
    if own.integer:
        return own
    if own.high is not None:
        return Range(None if default.low == 0 else default.low, own.high, high_closed=own.high_closed)
    return default if own.low is None else Range(own.low, default.high, low_closed=own.low_closed)


class Power(NamedTuple):
    """coefficient · ∏ variable^exponent · rest, where the rest holds logarithms and the like."""

    coefficient: Element
    exponents: tuple[Element, ...]
    rest: Element


def as_powers(element: Element, *variables: Symbol) -> list[Power] | None:
    """The element as a sum of products of powers of positive variables, if its denominator is a monomial."""
    field = element.field
    mask, bases = field.dependents(*variables), [field.symbol(variable) for variable in variables]
    poles = {number: power for number, power in element.below.items() if field.factor_support[number] & mask}
    if any(number not in field.factor_variable for number in poles):
        return None
    below = field.product(field.factor(number) ** power for number, power in poles.items())
    lowered = [(field.factor_variable[number], -power) for number, power in poles.items()]
    found = []
    for key, coefficient in (element * below).collect(mask).items():
        exponents, rest = [field.zero] * len(bases), field.one
        for index, count in (*key, *lowered):
            generator = field.generators[index]
            base, inner = (
                (generator.power[0].element, generator.power[1])
                if generator.power
                else (generator.element, field.one)
            )
            if base in bases and not inner.support & mask:
                exponents[bases.index(base)] += inner * count
            else:
                rest = rest * generator.element**count
        found.append(Power(coefficient, tuple(exponents), rest))
    return found


class Setting:
    """`family` is the caller's, on a chart with the constants too, whose ranges decide what closes.

    A constant with the name of one of the family's own is that one.
    """

    def __init__(self, family: Any, constants: Constants) -> None:
        if not isinstance(family, Family):
            raise InputError(
                f"escorts and deformed divergences need a family of densities, not {type(family).__name__}; "
                "make one with from_density"
            )
        names = family.chart.names
        self.twins = {s: names[s.name] for s in constants.symbols if s.name in names}
        for twin in self.twins.values():
            if twin not in family.constants:
                role = "a coordinate" if twin in family.coordinates else "a sample variable"
                raise InputError(f"{twin} is {role} of this family; choose another name for this symbol")
        added = {s: extent for s, extent in constants.ranges if s not in self.twins}
        where = [
            condition
            for s, extent in constants.ranges
            if s in self.twins and s in constants.declared
            for condition in extent.conditions(self.twins[s])
            if not family.chart.field.signs.decide(condition)
        ]
        self.family = _lifted(family, added, where) if added or where else family
        self.chart = self.family.chart

    @property
    def field(self) -> Field:
        return self.chart.field

    def own(self, expr: Expr) -> Expr:
        """A formula of the deformation, in this chart's symbols."""
        return replace_symbols(expr, self.twins) if self.twins else expr

    def at_density(self, expr: Expr) -> Expr:
        """A function of P at the density, and zero outside the support."""
        density = self.family.density
        return on_support(density, replace_symbols(self.own(expr), {P: without_cut_off(density)}))

    def conditions(self, *values: Value | Components) -> tuple[sympy.Basic, ...]:
        needs = [condition for value in values for condition in value.conditions]
        return strongest(self.field, (*self.family.mass.conditions, *needs))

    def integral(self, weight: Expr, *factors: Expr, what: str, check: bool = True) -> Value:
        """∫ weight(p) ∏ factors over the support. With `check`, an open integral is tried for convergence."""
        family = self.family
        try:
            element = self.field.convert(self.own(weight))
            value = _integrate(family, element, factors)
            value = Value(value.element, self.conditions(value), value.steps)
            if check and (cause := information.divergence_everywhere(family, value)):
                raise cause
        except DivergenceError as error:
            raise DivergenceError(f"{what} does not exist: {error}; {_WAY_OUT}") from None
        return value

    def moments(self, weight: Expr, rank: int, what: str, *, shape: Expr | None = None) -> Components:
        """∫ weight(p) ∂_i l ∂_j l ..., with `rank` scores. `shape` is the weight without its constant factor.

        A factor of zero hides the term of a moving edge, which is absent only if the shape's integral exists.
        """
        if shape is not None and not self.field.convert(self.own(weight)) and not self.family.is_smooth:
            return self.moments(shape, rank, what).map(lambda _: self.field.zero)
        scores = self.family.scores
        values = {
            index: self.integral(weight, *(scores[i] for i in index), what=what, check=len(set(index)) == 1)
            for index in itertools.combinations_with_replacement(self.chart.axes, rank)
        }
        table = {index: value.element for index, value in values.items()}
        return Components.of(self.chart, table, symmetric, self.conditions(*values.values()))


_WAY_OUT = "take a deformation nearer to the logarithm, another order, or other ranges"


def _lifted(family: Family, added: Mapping[Symbol, Range], where: Sequence[sympy.Basic]) -> Family:
    """The family with more constants. It is kept, so that the members of a sequence share one field."""
    known = _LIFTED.setdefault(family, {})
    key = (tuple(added.items()), tuple(where))
    if key not in known:
        domain = family.chart.domain.extended(added, where)
        _ = domain.reference if where else None
        chart = Chart(family.coordinates, (*family.constants, *added), domain)
        known[key] = Family(
            chart, family.density, family.sample, Value(chart.field.one, family.mass.conditions)
        )
    return known[key]


def _cut_offs(density: Expr) -> Iterable[tuple[Expr, sympy.Basic, Expr | None]]:
    """Each factor that is zero on part of the space, where it is not, and its one formula there, if any."""
    for factor in sympy.Mul.make_args(density):
        base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
        if isinstance(base, sympy.Max) and len(base.args) == 2 and 0 in base.args:
            yield factor, sum(base.args) > 0, sum(base.args) ** exponent
        elif isinstance(base, sympy.Heaviside):
            yield factor, base.args[0] > 0, sympy.S.One
        elif isinstance(base, sympy.Piecewise) and any(value == 0 for value, _ in base.args):
            live = [k for k, (value, _) in enumerate(base.args) if value != 0]
            inside = sympy.Or(
                *(sympy.And(base.args[k][1], *(~when for _, when in base.args[:k])) for k in live)
            )
            yield factor, inside, base.args[live[0]][0] ** exponent if len(live) == 1 else None


def without_cut_off(density: Expr) -> Expr:
    """The formula that the density has on its support."""
    plain = {factor: inside for factor, _, inside in _cut_offs(density) if inside is not None}
    return sympy.Mul(*(plain.get(f, f) for f in sympy.Mul.make_args(density))) if plain else density


def support(density: Expr) -> sympy.Basic:
    """Where none of the density's cut-offs is in force."""
    return sympy.And(*(inside for _, inside, _ in _cut_offs(density)))


def on_support(density: Expr, expr: Expr) -> Expr:
    """The formula on the density's support, and zero beyond it."""
    inside = support(density)
    return expr if inside is sympy.true else sympy.Piecewise((expr, inside), (0, True))


def is_plain(powers: Sequence[Power]) -> bool:
    """Whether nothing but logarithms stands beside the powers."""
    return all(g.kind == "log" for power in powers for g in power.rest.field.members(power.rest.support))


def raised(density: Expr, exponent: Element) -> list[Expr]:
    """density^exponent as the routes take it: one unexpanded factor, or none."""
    return (
        [density if exponent.integer == 1 else sympy.Pow(density, exponent.expr, evaluate=False)]
        if exponent
        else []
    )


def termwise(powers: Sequence[Power], integrate: Callable[[Power], Value]) -> Value | None:
    """Σ coefficient · integrate(term). None if several terms diverge, since their sum may yet converge."""
    values, errors = [], []
    for power in powers:
        try:
            values.append(integrate(power))
        except DivergenceError as error:
            errors.append(error)
    if errors:
        signs = {p.rest.field.signs.of(p.coefficient * p.rest * powers[0].coefficient) for p in powers}
        if len(errors) == 1 or signs == {1}:
            raise errors[0]
        return None
    return Value(
        powers[0].rest.field.dot((p.coefficient, v.element) for p, v in zip(powers, values, strict=True)),
        tuple(condition for value in values for condition in value.conditions),
        tuple(dict.fromkeys(step for value in values for step in value.steps)),
    )


def _decaying(family: Family, exponent: Element, value: Value) -> Value:
    """An open integral of p^γ over an unbounded space, with the condition γ > 0.

    Otherwise the integrand falls towards the mode and grows only far beyond it, where numerics may not look.
    """
    signs = exponent.field.signs
    if signs.is_positive(exponent) or all(len(extent.ends) == 2 for extent in family.space.values()):
        return value
    if signs.is_nonnegative(-exponent):
        raise DivergenceError(f"the density to the power {exponent.expr} does not decay in the tails")
    return Value(value.element, (*value.conditions, *positivity([exponent])), value.steps)


def _integrate(family: Family, weight: Element, factors: Sequence[Expr]) -> Value:
    """∫ weight(p) ∏ factors. A sum of powers goes term by term, as p^γ has the kernel that p has."""
    density, plain = family.density, without_cut_off(family.density)
    variable = weight.field.symbol(P)

    def one(exponent: Element, rest: Element) -> Value:
        others = [*([] if rest.integer == 1 else [replace_symbols(rest.expr, {P: plain})]), *factors]
        if support(density) is sympy.true:
            value = family.integrator.integrate(*(raised(density, exponent) or [sympy.S.One]), *others)
            return value if value.is_closed else _decaying(family, exponent, value)
        # The density stands first, so that nothing else is looked at where it is zero.
        others = [*raised(plain, exponent - 1), *others]
        return family.integrator.closed(density, *others) or family.integrator.open(
            density, on_support(density, sympy.Mul(*others))
        )

    if not weight:
        return Value(weight)
    powers = as_powers(weight, P)
    value = termwise(powers, lambda p: one(p.exponents[0], p.rest)) if powers and is_plain(powers) else None
    if value is not None:
        return value
    field = weight.field
    rational = all(g.kind == "symbol" for g in field.members(weight.support & field.dependents(P)))
    straight = not any(log_derivative(density, x).has(*family.sample) for x in family.sample)
    finite = [r for r in family.space.values() if r.integer and len(r.ends) == 2]
    outcomes = sympy.Mul(*(r.high - r.low + 1 for r in finite))
    if not rational and outcomes.is_Integer and outcomes > max(MOST_LISTED, family.dimension + 1):
        return family.integrator.open(
            density, replace_symbols((weight / variable).expr, {P: density}), *factors
        )
    if rational or straight or switches(density) or any(r.integer for r in family.space.values()):
        return one(field.one, weight / variable)
    # A weight such as tanh(κ log p) closes only where log p is linear; trying elsewhere took seconds.
    return family.integrator.open(density, replace_symbols((weight / variable).expr, {P: density}), *factors)
