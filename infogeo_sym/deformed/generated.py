"""The χ-exponential family of given statistics: ψ in closed form if it can be had, or else implicit."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls, powers
from infogeo_sym.algebra.calculus import differentiate, replace_symbols
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.deformed.exponential import ChiExponential
from infogeo_sym.deformed.moments import ImplicitExponential
from infogeo_sym.deformed.setting import Setting, as_powers
from infogeo_sym.errors import DivergenceError, DomainError, InputError, NotNormalizedError, PrecisionError
from infogeo_sym.expectation.integrator import Integrator, Value
from infogeo_sym.expectation.regions import root
from infogeo_sym.families import information, regularity
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import declare

if TYPE_CHECKING:
    from infogeo_sym.deformed.deformation import Deformation

TRIED = 5  # points at which an implicit ψ is looked for, before the family is refused
_LEVEL = sympy.Dummy("A", dummy_index=-68, positive=True)


def family(
    deformation: Deformation, statistics: Any, sample: Any, parameters: Any, constants: Any, where: Any
) -> ChiExponential:
    given = list(statistics) if reading.is_sequence(statistics) else [statistics]
    declared = declare(parameters, constants, where, sample, given=tuple(given))
    if not declared.sample:
        raise InputError('declare the sample variables, such as sample={"x": "(0, oo)"}')
    formulas = [reading.expression(entry, declared.names) for entry in given]
    if len(formulas) != len(declared.parameters):
        raise InputError(
            f"there are {len(formulas)} statistics, so declare as many parameters, one θ for each"
        )
    ends = [end for x in declared.sample for end in declared.domain.ranges[x].ends]
    if moving := [part for part in (*formulas, *ends) if part.has(*declared.parameters)]:
        raise InputError(
            f"{moving[0]} uses a parameter; the statistics and the sample space must be free of θ"
        )
    if fixed := [formula for formula in formulas if not formula.has(*declared.sample)]:
        raise InputError(f"the statistic {fixed[0]} does not depend on the sample, so ψ would absorb it")
    linear = sympy.Add(
        *(theta * formula for theta, formula in zip(declared.parameters, formulas, strict=True))
    )
    setting = Setting(
        Family(Chart.declared(declared), sympy.exp(linear), declared.sample), deformation.symbols
    )
    q = None if deformation.exponent is None else setting.own(deformation.exponent)
    try:
        found = _classical(setting.family, linear) if q == 1 else None
        found = found or (None if q is None else _by_scaling(setting.family, linear, q))
    except DivergenceError as error:
        raise NotNormalizedError(
            f"no ψ gives this family mass 1: {error}; check the ranges of θ and the deformation",
            total=S.Infinity,
        ) from None
    if found is None:
        return _checked(ImplicitExponential(deformation, setting, formulas))
    return ChiExponential(deformation, found[0], formulas, declared.parameters, found[1])


def _checked(form: ImplicitExponential) -> ImplicitExponential:
    """Refuse a family whose ψ exists at none of a few points."""
    if form.deformation.formula.has(AppliedUndef) or len(form.family.sample) > 1:
        return form
    for point in itertools.islice(form.family.parameter_domain.points(), TRIED):
        try:
            if next(balls.enclosures([form.potential], point, 48))[0].is_finite():
                return form
        except PrecisionError:  # the quadrature says nothing either way
            return form
    raise NotNormalizedError(
        f"no ψ gives this family mass 1 at any of {TRIED} points; check the ranges of θ and the deformation",
        total=S.Infinity,
    )


def _classical(bare: Family, linear: Expr) -> tuple[Family, Expr]:
    mass = regularity.total_mass(bare)
    if cause := information.divergence_everywhere(bare, mass):
        raise cause
    total = mass.element.expr.xreplace({x: sympy.Dummy(x.name, **x.assumptions0) for x in bare.sample})
    normalised = Family(
        bare.chart, sympy.exp(linear) / total, bare.sample, Value(bare.chart.field.one, mass.conditions)
    )
    return normalised, powers.log(bare.chart.field.convert(total)).expr


def _centres(field: Field, linear: Expr, x: sympy.Symbol, extent: Range) -> Iterator[Expr]:
    """Places about which θ·F may be homogeneous, so that the mass is a power of the density's value there."""
    if extent.ends:
        yield from extent.ends if len(extent.ends) == 1 else ()
        return
    slope = field.convert(differentiate(linear, x))
    top = root(slope, x) if slope else None
    yield from dict.fromkeys([*([] if top is None else [top.expr]), S.Zero])


def _by_scaling(bare: Family, linear: Expr, q: Expr) -> tuple[Family, Expr] | None:
    """With A the bracket of exp_q at the centre, a mass c·A^s gives A = c^(−1/s), and so ψ."""
    chart, (x, extent) = bare.chart, next(iter(bare.space.items()))
    side = chart.field.signs.of(chart.field.convert(1 - q))
    if len(bare.sample) > 1 or extent.integer or not side:
        return None
    y = sympy.Dummy(x.name, real=True)
    for centre in _centres(chart.field, linear, x, extent):
        shifted = extent.map(lambda end, centre=centre: end - centre)  # type: ignore[misc]
        field = Field(chart.domain.extended({_LEVEL: Range(S.Zero), y: shifted}))
        try:
            peak = field.convert(replace_symbols(linear, {x: centre}))
        except DomainError:  # a statistic such as log x is infinite there
            continue
        bracket = _LEVEL + (1 - q) * (field.convert(replace_symbols(linear, {x: centre + y})) - peak).expr
        shape = bracket ** (1 / (1 - q))
        shape = sympy.Piecewise((shape, bracket > 0), (0, True)) if side > 0 else shape
        integrator = Integrator(field, {y: shifted}, chart.coordinates)
        mass = integrator.closed(shape)
        terms = as_powers(mass.element, _LEVEL) if mass else None
        if (
            mass is None
            or not terms
            or len(terms) > 1
            or terms[0].rest.integer != 1
            or not terms[0].exponents[0]
        ):
            continue
        level = powers.power(terms[0].coefficient, -1 / terms[0].exponents[0])
        live = [r.variables[0] for r in integrator.regions([shape]) or () if all(r.term([shape]).factors)]
        if any(c.has(_LEVEL) for c in mass.conditions) or any(
            a.high != b.low for a, b in itertools.pairwise(live)
        ):
            continue
        solved = field.substitution({_LEVEL: level})

        def placed(end: Element, centre: Expr = centre, solved: Any = solved) -> Expr:
            return centre + solved(end).expr

        domain = chart.domain.extended({x: replace(extent, low=live[0].low, high=live[-1].high).map(placed)})
        moved = Chart(chart.coordinates, chart.constants, domain)
        density = replace_symbols(bracket, {_LEVEL: level.expr, y: x - centre}) ** (1 / (1 - q))
        psi = peak + (1 - level) / field.convert(1 - q)
        return Family(moved, density, bare.sample, Value(moved.field.one, mass.conditions)), psi.expr
    return None
