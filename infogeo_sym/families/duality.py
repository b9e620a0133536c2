"""The Legendre structure of a family of densities: exponential, mixture, or flat for another reason."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from infogeo_sym.algebra.calculus import differentiate, replace_symbols, switches
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.expectation.integrator import strongest
from infogeo_sym.expectation.regions import Region
from infogeo_sym.families import exponential
from infogeo_sym.families.family import Family
from infogeo_sym.families.mean_space import jensen_bounds
from infogeo_sym.geometry import legendre as flat
from infogeo_sym.geometry.legendre import Legendre

MOST_LISTED = 65  # outcomes; the simplex of the largest dimension allowed has this many


@dataclass(frozen=True)
class ExponentialForm:
    """log p = carrier + θ·F − ψ. `eta` is E[F] if the family is full, and None if it is curved."""

    statistics: tuple[sympy.Expr, ...]
    carrier: sympy.Expr
    theta: list[Element]
    psi: Element
    eta: list[Element] | None


class ExponentialLegendre(Legendre):
    """The structure of p = exp(carrier + θ·statistics − ψ); both are formulas in the sample variables."""

    def __init__(self, family: Family, form: ExponentialForm) -> None:
        assert form.eta is not None
        super().__init__(
            family.chart, form.theta, form.eta, form.psi, family.mass.conditions, manifold=family
        )
        self.family, self.statistics, self.carrier = family, form.statistics, form.carrier

    def mean_bounds(self, eta: Sequence[sympy.Symbol]) -> list[sympy.Basic]:
        return jensen_bounds(self.family, self.statistics, eta)


@exclusive
def legendre(family: Family) -> Legendre:
    """θ, η, ψ and φ of a flat family, in whatever coordinates it was given.

    >>> import infogeo_sym as ig
    >>> poisson = ig.from_density("l**x*exp(-l)/factorial(x)", {"x": "0..oo"}, {"l": "(0, oo)"}).legendre()
    >>> poisson.statistics, poisson.theta[0], poisson.eta[0], poisson.psi.expr
    ((x,), log(l), l, l)
    """
    memory = family.chart.field.tables
    if (family, "legendre") not in memory:
        form = exponential_form(family)
        if form is not None and form.eta is not None:
            memory[family, "legendre"] = ExponentialLegendre(family, form)
        else:
            memory[family, "legendre"] = mixture(family) or flat.legendre(family)
    return memory[family, "legendre"]


def exponential_form(family: Family) -> ExponentialForm | None:
    """The family as a full exponential family if it is one, or else as a curved one, or None."""
    memory = family.chart.field.tables
    if (family, "form") not in memory:
        whole = _in_one_piece(family)
        pieces = _in_pieces(family) if whole is None or whole.eta is None else None
        better = pieces is not None and (whole is None or pieces.eta is not None)
        memory[family, "form"] = pieces if better else whole
    return memory[family, "form"]


def _in_one_piece(family: Family) -> ExponentialForm | None:
    found, field = family.structure, family.chart.field
    if found is None:
        return None
    psi, carrier = found.psi, found.carrier
    if carrier.depends_on(*family.sample) and all(extent.integer for extent in family.space.values()):
        # The n! of a binomial coefficient belongs with the rest of it, as the textbooks have it.
        moving = field.dependents(*family.coordinates)
        if not psi.bottom().support & moving:
            constant = psi.collect(moving).get((), field.zero)
            psi, carrier = psi - constant, carrier - constant
    order = _order(found, family.coordinates)
    return ExponentialForm(
        tuple(found.statistics[k].expr for k in order),
        carrier.expr,
        [found.theta[k] for k in order],
        psi,
        family.eta and [family.eta[k] for k in order],
    )


def _order(found: exponential.Separation, coordinates: Sequence[sympy.Symbol]) -> list[int]:
    """Each θ beside its own coordinate if each has just one, and otherwise reciprocals last."""
    theta = found.theta
    places = [[i for i, x in enumerate(coordinates) if entry.depends_on(x)] for entry in theta]
    if sorted(places) != [[i] for i in range(len(coordinates))]:
        return sorted(range(len(theta)), key=lambda k: bool(found.statistics[k].below))
    return sorted(range(len(theta)), key=places.__getitem__)


def _live_regions(family: Family) -> list[Region]:
    regions = family.integrator.regions([family.density], MOST_LISTED) if family.is_smooth else None
    return [region for region in regions or () if all(region.term([family.density]).factors)]


def _glued(family: Family, parts: Sequence[Element]) -> tuple[Element, list[sympy.Symbol]]:
    """One element for a function given region by region, with an indicator symbol for all but the first."""
    field = family.chart.field
    marks = [field.local("indicator", Range()) for _ in parts[1:]]
    jumps = ((field.symbol(mark), part - parts[0]) for mark, part in zip(marks, parts[1:], strict=True))
    return parts[0] + field.dot(jumps), marks


def _in_pieces(family: Family) -> ExponentialForm | None:
    """The form of a density given by cases, or of any model with few outcomes."""
    regions, field = _live_regions(family), family.chart.field
    if len(regions) < 2:
        return None
    logs = [region.conversion.log(family.density) for region in regions]
    # The base of the odds is the outcome that the others leave over, such as 1 − p1 − p2.
    base = max(range(len(logs)), key=lambda k: (sum(map(logs[k].depends_on, family.coordinates)), -k))
    if any(region.variables for region in regions):
        base = next((k for k, region in enumerate(regions) if not region.variables), len(regions) - 1)
    regions.insert(0, regions.pop(base))
    logs.insert(0, logs.pop(base))
    glued, marks = _glued(family, logs)
    variables = [variable.symbol for region in regions for variable in region.variables]
    found = exponential.separate(glued, (*marks, *variables), family.coordinates)
    if found is None or not found.theta:
        return None
    moves = [
        field.substitution({mark: field.constant(int(j == k)) for j, mark in enumerate(marks, 1)})
        for k in range(len(regions))
    ]

    def by_cases(element: Element) -> sympy.Expr:
        cases = [_case(region, move(element)) for region, move in zip(regions, moves, strict=True)]
        return sympy.Piecewise(*(case for case in cases[1:] if case[0] != cases[0][0]), (cases[0][0], True))

    eta = exponential.expectation_coordinates(found, family.coordinates)
    statistics = tuple(map(by_cases, found.statistics))
    return ExponentialForm(statistics, by_cases(found.carrier), found.theta, found.psi, eta)


def _case(region: Region, element: Element) -> tuple[sympy.Expr, sympy.Basic]:
    """An element on a region, and the condition for that region, in the sample variables."""
    values = region.conversion.values
    free = {x: v for x, value in values.items() for v in region.variables if v.element == value}
    names = {variable.symbol: x for x, variable in free.items()}
    conditions = [sympy.Eq(x, value.expr) for x, value in values.items() if x not in free]
    for x, variable in free.items():
        extent = Range(variable.low, variable.high, False, True, True).map(lambda end: end.expr)
        conditions += extent.conditions(x)
    return replace_symbols(element.expr, names), sympy.And(*conditions).xreplace(names)


def mixture(family: Family) -> Legendre | None:
    """For p = F_0 + Σ w_i D_i: η = w, θ^i = ∫ D_i log p and φ = ∫ p log p."""
    found = _mixture_parts(family)
    if found is None:
        return None
    field, (weights, directions) = family.chart.field, found
    log_density = sympy.log(family.density, evaluate=False)
    values = [family.integrator.integrate(part, log_density) for part in (family.density, *directions)]
    phi, *theta = (value.element for value in values)
    conditions = strongest(field, [c for value in (family.mass, *values) for c in value.conditions])
    psi = field.dot(zip(theta, weights, strict=True)) - phi
    return Legendre(family.chart, theta, weights, psi, conditions, manifold=family)


def _mixture_parts(family: Family) -> tuple[list[Element], list[sympy.Expr]] | None:
    field, coordinates = family.chart.field, family.coordinates
    if not family.is_smooth:
        return None
    slopes = [differentiate(family.density, x) for x in coordinates]
    if not any(field.convert(slope).depends_on(*coordinates) for slope in slopes):
        return [field.symbol(x) for x in coordinates], slopes
    if switches(family.density):
        return None
    mark = field.local("mark", Range())  # so that no part of the density is taken for a normaliser
    marked = field.convert(family.density) * field.symbol(mark)
    found = exponential.separate(marked, (*family.sample, mark), coordinates)
    if found is None or len(found.theta) != len(coordinates):
        return None
    return found.theta, [(part / field.symbol(mark)).expr for part in found.statistics]
