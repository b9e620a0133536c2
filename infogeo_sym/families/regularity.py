"""The checks that a function is a density, and that its model is regular."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

import mpmath
import sympy
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, switches
from infogeo_sym.algebra.domain import Point, describe
from infogeo_sym.algebra.zero import decide_zero, trial_points
from infogeo_sym.errors import (
    DensityError,
    DivergenceError,
    DomainError,
    IrregularModelError,
    NegativeDensityError,
    NotNormalizedError,
    PrecisionError,
    UnsupportedError,
)
from infogeo_sym.expectation.integrator import Value, positivity
from infogeo_sym.expectation.regions import root
from infogeo_sym.expectation.term import Step

if TYPE_CHECKING:
    from infogeo_sym.families.family import Family

SIGN_POINTS = 80
MASS_POINTS = 4
MASS_DIGITS = 20
_WAY_OUT = (
    "correct it or its sample space, with exact constants in place of rounded ones, or pass normalize=True"
)


def check_sign(family: Family) -> None:
    """Refuse a density that is negative or not real somewhere, unless its sign is proved."""
    density, signs = family.density, family.chart.field.signs
    if density.has(AppliedUndef):
        return
    roots = [p for p in density.atoms(sympy.Pow) if not p.exp.is_integer] + list(density.atoms(sympy.log))
    try:
        regions = family.integrator.regions([density])
        proved = regions is not None and all(
            signs.is_nonnegative(region.term([density]).multiplier)
            and all(signs.is_nonnegative(region.term([part.args[0]]).multiplier) for part in roots)
            for region in regions
        )
    except DomainError:  # the points below show where
        proved = False
    for point in (
        ()
        if proved
        else trial_points(
            family.chart.domain, SIGN_POINTS // (8 if density.has(sympy.Sum, sympy.Integral) else 1)
        )
    ):
        try:
            sign = balls.sign_at(density, point, 256)
        except (DivergenceError, PrecisionError):  # a normalising sum may be out of reach at an extreme point
            continue
        if sign == -1:
            raise NegativeDensityError(
                f"the density is negative at {describe(point)}; narrow the ranges, or add `where`",
                witness=point,
            )
        if sign is None and any(
            balls.sign_at(part.args[0], point, 256) == -1 and balls.sign_at(part, point, 256) is None
            for part in roots
            if not density.has(sympy.Piecewise)
        ):
            raise DensityError(
                f"the density is not real at {describe(point)}; narrow the ranges, or add `where`",
                witness=point,
            )


def total_mass(family: Family) -> Value:
    try:
        mass = family.integrator.integrate(family.density)
    except DivergenceError as error:
        raise NotNormalizedError(
            f"the density has infinite mass: {error}; check it and its sample space", total=sympy.oo
        ) from None
    field, ends = family.chart.field, (r for r in family.space.values() if len(r.ends) == 2)
    widths = (field.convert(r.high - r.low) + int(r.integer) for r in ends)
    doubtful = [w for w in widths if not w.depends_on(*family.sample) and not field.signs.is_positive(w)]
    return Value(mass.element, (*mass.conditions, *positivity(doubtful)), mass.steps)


def _confirm_mass(mass: Value, point: Point, digits: int) -> None:
    (value,) = balls.evaluate([mass.element.expr + 1], point, digits + 2)  # never zero, so its digits settle
    if abs(mpmath.fsub(value, 2, exact=True)) * 10**digits > 1:
        shown = mpmath.nstr(mpmath.fsub(value, 1, exact=True), digits)
        raise NotNormalizedError(
            f"the density integrates to {shown} at {describe(point)}, not 1; {_WAY_OUT}",
            total=mass.element.expr,
        )


def check_mass(family: Family) -> Value:
    """Refuse a density that does not integrate to 1. Where no route closes the integral, it is checked at
    points.
    """
    mass, field = total_mass(family), family.chart.field
    if mass.is_closed or not mass.element - 1:
        result = decide_zero(mass.element - 1, family.parameter_domain.extended({}, mass.conditions))
        if result.witness is not None:
            raise NotNormalizedError(
                f"the density integrates to {mass.element.expr}, not 1; {_WAY_OUT}", total=mass.element.expr
            )
        if result.status == "zero":
            return Value(field.one, mass.conditions, (Step("the density integrates to 1, exactly"),))
    several = len(family.sample) > 1 and not mass.is_closed
    digits, confirmed = 6 if several else MASS_DIGITS, 0
    domain = family.parameter_domain.extended({}, mass.conditions)
    mild = itertools.islice(domain.points(), 3 * MASS_POINTS)
    for point in mild:
        try:
            _confirm_mass(mass, point, digits)
        except DivergenceError:
            raise NotNormalizedError(
                f"the density has infinite mass at {describe(point)}", total=sympy.oo
            ) from None
        except PrecisionError:
            if several:
                break
            continue
        confirmed += 1
        if confirmed == (1 if several else MASS_POINTS):
            break
    if not several and not mass.element.expr.has(sympy.Sum):  # far out, a range that cuts off a tail shows
        for point in itertools.islice(domain.points(far=True), MASS_POINTS):
            with contextlib.suppress(DivergenceError, DomainError, PrecisionError):
                _confirm_mass(mass, point, 8)
    if not confirmed:
        raise UnsupportedError(
            "the density's total mass could be found neither exactly nor numerically; pass "
            "normalize=True to divide by it"
        )
    return Value(
        field.one,
        mass.conditions,
        (Step(f"the density integrates to 1, numerically: {digits} digits at {confirmed} points"),),
    )


def moving_edges(family: Family) -> Iterator[tuple[sympy.Symbol, sympy.Expr, tuple[int, ...]]]:
    """Each end or kink that moves with the coordinates: the variable, its value there, and the sides
    inside.
    """
    field, moving = family.chart.field, family.coordinates
    for x, extent in family.space.items():
        for end, side in ((extent.low, 1), (extent.high, -1)):
            if end is not None and end.has(*moving):
                yield x, end, (side,)
    for switch, jumps in switches(family.density):
        inside = [x for x in family.sample if switch.has(x)]
        if inside and switch.has(*moving):
            element = field.convert(switch)
            parts = [field.factor(n) for n in element.factored()[1]] if element else []
            for part in (p for p in parts if p.depends_on(inside[-1]) and p.depends_on(*moving)):
                at = root(part, inside[-1])
                if at is not None:
                    yield inside[-1], at.expr, (1, -1)
                elif jumps:
                    raise UnsupportedError(
                        f"the density may jump where {switch} = 0, and that place moves with the parameters; "
                        f"solve the condition for {inside[-1]}"
                    )


def check_support(family: Family) -> None:
    """Refuse a jump that moves. An edge at which the density vanishes is judged by the information's
    convergence.
    """
    for x, at, sides in moving_edges(family):
        points = itertools.islice(family.chart.domain.points(), 5)
        if family.space[x].integer or sum(_jumps(family, x, at, sides, point) for point in points) > (
            2 if len(sides) == 1 else 0
        ):
            moving = ", ".join(s.name for s in family.coordinates if at.has(s))
            what = "the support ends" if len(sides) == 1 else "the density jumps"
            raise IrregularModelError(
                f"{what} at {x} = {at}, which moves with {moving}, and the density does not vanish "
                "there; the model "
                f"is not regular, so it has no Fisher metric. Declare {moving} as a constant"
            )


def _jumps(family: Family, x: sympy.Symbol, at: sympy.Expr, sides: tuple[int, ...], point: Point) -> bool:
    """Whether the density has finite limits on the two sides that differ."""
    if len(sides) == 2 and not all(balls.holds(c, point) for c in family.space[x].conditions(at)):
        return False
    gap = sympy.Dummy("gap", positive=True)
    near = [replace_symbols(family.density, {x: at + side * gap}) for side in sides]
    step = near[0] - near[1] if len(near) == 2 else near[0]
    values = [balls.approximate(step, {**point, gap: sympy.Rational(1, 10**k)}) for k in (25, 50)]
    return bool(values[0] and values[1] and abs(values[0] / values[1] - 1) < 1e-3)
