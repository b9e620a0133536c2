"""The one entry to every route: the integral of a product of expressions over a sample space."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import sympy

from infogeo_sym import limits
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.expectation import continuous, regions, sums
from infogeo_sym.expectation import open as open_form
from infogeo_sym.expectation.regions import Region
from infogeo_sym.expectation.term import NotClosed, Record, Step, Term, gathered

LISTED = 12  # outcomes; a longer run is first tried as a series, whose result is more compact
LONGEST_DENOMINATOR = 4000  # terms; at 2,600 a curvature in three parameters already takes 2 s


@dataclass(frozen=True)
class Value:
    """An integral, which exists where its `conditions` hold."""

    element: Element
    conditions: tuple[sympy.Basic, ...] = ()
    steps: tuple[Step, ...] = ()

    @property
    def is_closed(self) -> bool:
        field = self.element.field
        return all(generator.kind != "integral" for generator in field.members(self.element.support))


class Integrator:
    """Integrates over `space`, whose later variables may have ends that use the earlier ones.

    Results will be differentiated in the symbols `moving`, so no form is used that cannot be.

    >>> a, x = sympy.symbols("a x", positive=True)
    >>> Integrator(Field(), {x: Range(sympy.S.Zero)}).integrate(sympy.exp(-x**2), x**a).element
    <gamma(a/2 + 1/2)/2>
    """

    def __init__(
        self, field: Field, space: Mapping[sympy.Symbol, Range], moving: Iterable[sympy.Symbol] = ()
    ) -> None:
        self.field, self.space, self.moving = field, dict(space), tuple(moving)
        self._regions: dict[tuple[tuple[sympy.Expr, ...], int], list[Region] | None] = {}
        self._closed: dict[tuple[sympy.Expr, ...], Value | None] = {}

    def regions(self, factors: Sequence[sympy.Expr], listed: int = LISTED) -> list[Region] | None:
        """The space cut at the factors' kinks; None if their positions are not known."""
        key = regions.kinks_of(factors, self.space), listed
        if key not in self._regions:
            try:
                self._regions[key] = regions.cut(self.field, self.space, *key)
            except NotClosed:
                self._regions[key] = None
        return self._regions[key]

    def integrate(self, *factors: sympy.Expr) -> Value:
        """∫ ∏ factors, in closed form if a route finds one. Put the density, or its power, first.

        Raises `DivergenceError` if the integral is infinite on the whole domain.
        """
        return self.closed(*factors) or self.open(*factors)

    def closed(self, *factors: sympy.Expr) -> Value | None:
        """The integral in closed form, or None."""
        if factors not in self._closed:
            value = self._by_routes(factors, LISTED)
            if value is None and any(r.is_listable for r in self.space.values()):
                value = self._by_routes(factors, limits.OUTCOMES // 20)
            self._closed[factors] = value
        return self._closed[factors]

    def _by_routes(self, factors: Sequence[sympy.Expr], listed: int) -> Value | None:
        parts = self.regions(factors, listed)
        record, values = Record(self.moving), []
        if parts is None:
            return None
        if len(parts) > 1 or not (parts and parts[0].variables):
            kind = "regions" if any(part.variables for part in parts) else "points"
            record.note(f"the sample space falls into {len(parts)} {kind}, taken one by one")
        if _is_swollen([region.term(factors) for region in parts if not region.variables]):
            return None
        try:
            for region in parts:
                terms = gathered([region.term(factors)])
                for variable in reversed(region.variables):
                    record.attempts = 0
                    terms = continuous.each(
                        sums.total if variable.integer else continuous.integrate, terms, variable, record
                    )
                if any(q.depends_on(*(v.symbol for v in region.variables)) for q in record.positive):
                    raise NotClosed
                values += terms
        except NotClosed:
            return None
        element = self.field.sum(term.value for term in gathered(values))
        return Value(element, positivity(record.positive), tuple(record.steps))

    def open(self, *factors: sympy.Expr) -> Value:
        """The integral left standing, as a generator that is differentiated under the sign."""
        record, parts = Record(self.moving), self.regions(factors)
        if parts is not None and len(self.space) == 1 and not any(r.integer for r in self.space.values()):
            live = [region for region in parts if all(region.term(factors).factors)]
            pieces = [open_form.standardised(self.field, region, factors, record) for region in live]
            return Value(self.field.sum(pieces), (), tuple(record.steps))
        steps = (Step("no closed form: the integral or sum stays as it is"),)
        return Value(self.field.convert(open_form.as_typed(factors, self.space)), (), steps)


def _is_swollen(terms: Sequence[Term]) -> bool:
    """Whether the terms have a huge common denominator, as those of a finite mixture do."""
    below = {factor.field.factor(n) for term in terms for factor in term.factors for n in factor.below}
    long = [factor for factor in below if factor.size > 3]
    dense = math.prod(
        int(sum(column)) + 1 for column in zip(*(f.numerator.degrees() for f in long), strict=True)
    )
    return len(long) > 3 and min(dense, math.prod(f.size for f in long)) > LONGEST_DENOMINATOR


def positivity(quantities: Iterable[Element]) -> tuple[sympy.Basic, ...]:
    """That each quantity is positive, as readable inequalities of which none implies another."""
    cores: list[Element] = []
    for quantity in quantities:
        field = quantity.field
        coefficient, powers = quantity.factored()
        signs = {number: field.signs.of_factor(number) for number in powers}
        known = {
            n: sign.value for n, sign in signs.items() if sign is not None and (sign.strict or powers[n] < 0)
        }
        flips = (coefficient < 0) + sum(value < 0 and powers[n] % 2 for n, value in known.items())
        core = (
            field.product(field.factor(n) ** (2 - powers[n] % 2) for n in powers if n not in known)
            * (-1) ** flips
        )
        if not any(_implies(other, core) for other in cores):
            cores = [other for other in cores if not _implies(core, other)] + [core]
    return tuple(map(_inequality, cores))


def _implies(strong: Element, weak: Element) -> bool:
    scales = (abs(e.numerator.leading_coefficient()) for e in (strong, weak))
    a, b = (e / e.field.constant(scale) for e, scale in zip((strong, weak), scales, strict=True))
    return strong.field.signs.is_nonnegative(b - a)


def _inequality(core: Element) -> sympy.Basic:
    coefficient, powers = core.factored()
    if coefficient > 0 and powers and not any(power % 2 for power in powers.values()):
        return sympy.Ne(core.field.product(map(core.field.factor, powers)).expr, 0, evaluate=False)
    generators = core.field.members(core.support)
    line = core.coefficients(generators[0].index) if len(generators) == 1 else []
    if len(line) == 2 and line[1].rational:
        return sympy.Rel(
            generators[0].expr,
            (-line[0] / line[1]).expr,
            ">" if line[1].rational > 0 else "<",
            evaluate=False,
        )
    terms = sympy.Add.make_args(core.expr)
    left = sympy.Add(*(term for term in terms if not term.could_extract_minus_sign()))
    return sympy.Rel(left, left - core.expr, ">", evaluate=False)


def strongest(field: Field, conditions: Iterable[sympy.Basic]) -> tuple[sympy.Basic, ...]:
    """The inequalities that `positivity` made for several integrals, without those that others imply."""
    gaps = ((field.convert(c.lhs) - field.convert(c.rhs), c.rel_op) for c in dict.fromkeys(conditions))
    return positivity(gap**2 if sign == "!=" else gap if ">" in sign else -gap for gap, sign in gaps)
