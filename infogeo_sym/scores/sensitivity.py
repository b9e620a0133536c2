"""The gross-error sensitivity: the supremum of an influence function's norm over the sample space."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Expr

from infogeo_sym.algebra import balls, powers
from infogeo_sym.algebra.calculus import switches
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.zero import is_nonzero
from infogeo_sym.errors import InputError, UnsupportedError
from infogeo_sym.expectation.regions import root
from infogeo_sym.scores import parcels
from infogeo_sym.scores.asymptotics import Infinite, UndecidedLimit
from infogeo_sym.scores.tails import Tails

LISTED = 12  # outcomes that are compared exactly

Candidate = tuple[list[Element], Expr]  # the components, and the x at which it is met or approached


@dataclass(frozen=True)
class Sensitivity:
    """sup ‖IF‖ as `expr`, met or approached at `x` if one place is known to win.

    Unless `is_exact`, it is the largest value that a search of the sample space found.
    """

    expr: Expr
    x: Expr | None
    is_exact: bool

    def _sympy_(self) -> Expr:
        return self.expr

    def __float__(self) -> float:
        if self.expr.free_symbols:
            raise InputError(f"{self.expr} is not a number; fix its symbols with `at`")
        return float(self.expr if self.expr.is_Number else balls.evaluate([self.expr], {}, 17)[0])

    def __repr__(self) -> str:
        place = "" if self.x is None else f", at x = {self.x}"
        return f"{self.expr}{place}" + ("" if self.is_exact else " (numeric)")


def sensitivity(tails: Tails, component: Any) -> Sensitivity:
    chart, field = tails.estimator.moments.chart, tails.field
    axes = list(chart.axes) if component is None else [chart.axis(component)]
    elements = [tails.elements[i] for i in axes]
    if len(tails.space) > 1:
        raise UnsupportedError("the gross-error sensitivity is found only for one sample variable")
    ((x, extent),) = tails.space.items()
    ends: list[Candidate] = []
    doubt = None
    for side, end in zip((-1, 1), extent.limits, strict=True):
        if extent.integer and not end.is_infinite:
            continue
        values = []
        for element in elements:
            try:
                found = tails.along(element, tails.toward(side))
            except UndecidedLimit as error:
                doubt = f"as {x} → {end}, {error}"
                continue
            if isinstance(found, Element):
                values.append(found)
            elif _never_vanishes(found):
                return Sensitivity(sympy.oo, end, True)
            else:
                doubt = f"as {x} → {end}, the limit is infinite unless {found.direction.expr} = 0"
        ends.append((values, end))
    if doubt is not None:
        raise tails.undecided(doubt)
    if (places := _critical_points(tails, elements)) is not None:
        inner = [([*map(field.substitution({x: place}), elements)], place.expr) for place in places]
        return _largest(tails, inner + ends)
    if tails.domain.symbols:
        raise InputError(
            "the influence function is largest where an equation with no closed solution holds; give numbers "
            f"for {', '.join(map(str, tails.domain.symbols))} in `at`"
        )
    from infogeo_sym.scores.profile import Profile  # NumPy is slow to import

    value, place = Profile(tails).peak(axes)
    if ends and float(edge := _largest(tails, ends)) >= value * (1 - 1e-11):
        return Sensitivity(sympy.Float(float(edge), 10), edge.x, False)
    return Sensitivity(
        sympy.Float(value, 10), sympy.Integer(place) if extent.integer else sympy.Float(place, 10), False
    )


def _never_vanishes(limit: Infinite) -> bool:
    field = limit.direction.field
    if field.free_symbols(limit.direction):
        return field.signs.is_positive(limit.direction**2)
    return is_nonzero(limit.direction)


def _critical_points(tails: Tails, elements: list[Element]) -> list[Element] | None:
    """Every point inside the space at which the norm may have a maximum; None if not all are known."""
    field, ((x, extent),) = tails.field, tails.space.items()
    span = extent.map(field.convert)
    if extent.integer:
        count = (span.high - span.low).integer if len(extent.ends) == 2 else None
        return [span.low + k for k in range(count + 1)] if count is not None and count < LISTED else None
    if switches(tails.estimator.moments.family.density):
        return None
    if sum(parcels.weight(e) ** 2 for e in elements) > parcels.TERMS:  # far too long to be a quadratic
        return None
    slope = elements[0].diff(x) if len(elements) == 1 else field.dot((e, e.diff(x)) for e in elements)
    places = []
    for number, power in slope.factored()[1].items() if slope else ():
        factor, sign = field.factor(number), field.signs.of_factor(number)
        if not factor.depends_on(x) or (sign is not None and (sign.strict or power > 0)):
            continue
        if power < 0 or (found := _roots(factor, x)) is None:
            return None
        for place in found:
            rooms = [
                (place - end) * side for end, side in ((span.low, 1), (span.high, -1)) if end is not None
            ]
            if all(map(field.signs.is_positive, rooms)):
                places.append(place)
            elif not any(field.signs.is_nonnegative(-room) for room in rooms):
                return None
    return places


def _roots(factor: Element, x: sympy.Symbol) -> list[Element] | None:
    field = factor.field
    if factor.support & field.dependents(x) == field.symbol(x).support:
        line = factor.coefficients(field.index(x))
        if not field.signs.is_positive(line[-1] ** 2):
            return None
        if len(line) == 3:
            c, b, a = line
            if not field.signs.is_nonnegative(gap := b * b - 4 * a * c):
                return None
            return [(powers.sqrt(gap) * side - b) / (2 * a) for side in (1, -1)]
    place = root(factor, x)
    return None if place is None else [place]


def _largest(tails: Tails, candidates: list[Candidate]) -> Sensitivity:
    field = tails.field
    signs, kept = field.signs, list[tuple[Element, Expr]]()
    single = len(candidates[0][0]) == 1
    for values, place in candidates:
        size = powers.absolute(values[0]) if single else field.sum(value**2 for value in values)
        if not any(signs.is_nonnegative(other - size) for other, _ in kept):
            kept = [(other, at) for other, at in kept if not signs.is_nonnegative(size - other)]
            kept.append((size, place))
    sizes = [(size if single else powers.sqrt(size)).expr for size, _ in kept]
    if len(kept) == 1:
        return Sensitivity(sizes[0], kept[0][1], True)
    return Sensitivity(sympy.Max(*sizes, evaluate=False), None, True)
