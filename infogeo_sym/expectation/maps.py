"""Elementary changes of variable, each made once and with its new range."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from infogeo_sym.algebra import circular, powers, special
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field, Substitution
from infogeo_sym.expectation.term import Term, Variable

End = Element | None
_NAMES = "uvwyzrstuvwyzrst"


@dataclass(frozen=True)
class Change:
    """The old variable, `inverse`, as a function of a new one, with |d old/d new|."""

    new: Variable
    inverse: Element
    substitution: Substitution
    jacobian: Element

    def apply(self, term: Term) -> Term:
        return term.mapped(self.substitution).scaled(self.jacobian)


Candidate = tuple[str, list[Change]]  # a kind, and changes whose ranges together cover the old one


def make(
    old: Variable,
    key: object,
    ends: tuple[End, End],
    sign: int,
    inverse: Callable[[Element], Element],
    *,
    either_way: bool = False,
) -> Change:
    """`ends` are the images of the old ends, and `sign` says whether the map increases. Made once per key."""
    field = old.element.field
    if (old.symbol, key) not in field.tables:
        name = _NAMES[_NAMES.find(old.symbol.name) + 1]
        low, high = ends[::sign]
        place = ("variable", old.symbol, low, high)  # the halves of a fold share it, and so their work
        new = field.tables.get(place) or field.tables.setdefault(place, Variable.new(field, name, low, high))
        image = inverse(new.element)
        jacobian = image.diff(new.symbol)
        jacobian = powers.absolute(jacobian) if either_way else jacobian * sign
        field.tables[old.symbol, key] = Change(new, image, field.substitution({old.symbol: image}), jacobian)
    return field.tables[old.symbol, key]


def affine(
    old: Variable, intercept: Element, slope: Element, sign: int, ends: tuple[End, End] | None = None
) -> Change:
    """v = intercept + slope·u, on the part of the range between `ends`."""
    low, high = (None if end is None else intercept + slope * end for end in ends or (old.low, old.high))
    return make(old, (intercept, slope, ends), (low, high), sign, lambda v: (v - intercept) / slope)


def composed(old: Variable, value: Element, kind: str, inner: Element, exponent: Element) -> Change | None:
    """v = `value`, which is a function of the given kind of `inner`, if that is linear."""
    line, signs = old.line(inner), inner.field.signs
    # A map of the whole line, or a power on (0, ∞), covers the same range whichever way it runs.
    sign = line and (signs.of(line[1]) or int(old.span == (None, None)))
    if not line or not sign:
        return None
    either_way = not signs.of(line[1]) or not signs.of(exponent)
    low, high = [None if end is None else line[0] + line[1] * end for end in (old.low, old.high)][::sign]
    if (outer := outer_map(kind, low, high, exponent)) is None:
        return None
    images, direction, undo = outer
    ordered = images if sign > 0 else (images[1], images[0])
    return make(
        old, value, ordered, sign * direction, lambda v: (undo(v) - line[0]) / line[1], either_way=either_way
    )


def outer_map(
    kind: str, low: End, high: End, exponent: Element
) -> tuple[tuple[End, End], int, Callable[[Element], Element]] | None:
    """The images of the ends under a function, its direction and its inverse."""
    field = exponent.field
    if kind == "exp":
        return (
            (field.zero if low is None else powers.exp(low), None if high is None else powers.exp(high)),
            1,
            powers.log,
        )
    if kind == "asinh":
        images = tuple(None if end is None else special.asinh(end) for end in (low, high))
        return (images[0], images[1]), 1, lambda v: (powers.exp(v) - powers.exp(-v)) / 2
    if kind == "atan":
        left, right = (
            special.pi(field) * s / 2 if e is None else special.atan(e) for e, s in ((low, -1), (high, 1))
        )
        return (left, right), 1, lambda v: circular.sin(v) / circular.cos(v)
    if low is None or not field.signs.is_nonnegative(low):
        return None
    if kind == "log":
        return (powers.log(low) if low else None, None if high is None else powers.log(high)), 1, powers.exp
    direction = field.signs.of(exponent) or int(not low and high is None)
    if kind != "power" or not direction:
        return None
    limits = (field.zero, None)[::direction]
    first, last = (
        powers.power(end, exponent) if end else limit for end, limit in zip((low, high), limits, strict=True)
    )
    return (first, last), direction, lambda v: powers.power(v, 1 / exponent)


def power_change(old: Variable, n: int) -> Change:
    """v = u^n, for a positive u."""
    outer = outer_map("power", old.low, old.high, old.element.field.constant(n))
    assert outer is not None
    return make(old, n, *outer)


def nested(field: Field, mask: int, within: int) -> int:
    """The generators of `within` that occur inside the arguments of those in `mask`, at any depth."""
    found = 0
    for generator in field.members(mask & within):
        inner = 0
        for arg in generator.args:
            inner |= arg.support & within
        found |= inner | nested(field, inner, within)
    return found


def union(elements: tuple[Element, ...] | list[Element]) -> int:
    mask = 0
    for element in elements:
        mask |= element.support
    return mask
