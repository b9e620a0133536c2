"""Changes of variable for sines and cosines: rotation, the sine itself, and the half angle."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import sympy

from infogeo_sym.algebra import circular, powers, special
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Generator
from infogeo_sym.algebra.polynomials import bits
from infogeo_sym.expectation.maps import (
    Candidate,
    Change,
    affine,
    make,
    nested,
    union,
)
from infogeo_sym.expectation.term import Term, Variable


def angles(term: Term, old: Variable, generators: list[Generator]) -> Iterator[Candidate]:
    field, pi = term.field, special.pi(term.field)
    angle = generators[0].args[0]
    line = old.line(angle)
    sign = line and field.signs.of(line[1])
    if not line or not sign or old.low is None or old.high is None:
        return
    if angle != old.element:
        yield "angle", [affine(old, line[0], line[1], sign)]
        return
    pair = circular.pair(angle)
    both, turns = pair[0].support | pair[1].support, ((old.high - old.low) / (2 * pi)).integer
    elements = (term.weight, *term.factors)
    present = union(elements)
    others = (present | nested(field, present, old.mask & ~both)) & old.mask & ~both
    periodic = not (present | union([a for g in field.members(others) for a in g.args])) & old.bit
    if turns and periodic:
        inner = [
            term.weight,
            *(pole for e in elements for pole, _ in old.poles(e)),
            *(g.args[0] for g in field.members(others)),
        ]
        a, b = next(filter(None, (_harmonic(e, pair, old) for e in inner)), (field.one, field.zero))
        if b or turns > 1 or old.low != -pi:
            yield "rotation", [_rotation(old, pair, a, b, turns)]
            return
    if term.weight.support & both or any(g.power is not None for g in field.members(others)):
        for sign, phase in ((1, field.zero), (-1, pi / 2)):  # v = sin u, then v = cos u
            ends = [phase + end * sign for end in (old.low, old.high)]
            if all(field.signs.is_nonnegative(pi / 2 + end * side) for end in ends for side in (1, -1)):
                images = circular.sin(ends[0]), circular.sin(ends[1])
                yield (
                    "sine",
                    [
                        make(
                            old,
                            ("sin", sign),
                            images,
                            sign,
                            partial(_arcsine, sign, phase),
                        )
                    ],
                )
    if field.signs.is_nonnegative(old.low + pi) and field.signs.is_nonnegative(pi - old.high):
        halves = [circular.pair(end / 2) for end in (old.low, old.high)]
        low, high = (sine / cosine if cosine else None for cosine, sine in halves)
        yield "half angle", [make(old, "tan", (low, high), 1, lambda t: 2 * special.atan(t))]
    elif field.signs.is_nonnegative(2 * pi - (old.high - old.low)):
        yield "angle", [affine(old, -(old.low + old.high) / 2, field.one, 1)]


def _arcsine(sign: int, phase: Element, v: Element) -> Element:
    return (special.asin(v) - phase) * sign


def _harmonic(
    element: Element, pair: tuple[Element, Element], old: Variable
) -> tuple[Element, Element] | None:
    """(a, b), if the element is a·cos u + b·sin u plus a constant."""
    parts = element.collect(old.mask)
    parts.pop((), None)
    a, b = (parts.pop(((next(bits(g.support)), 1),), element.field.zero) for g in pair)
    return (a, b) if (a or b) and not parts and not old.poles(element) else None


def _rotation(old: Variable, pair: tuple[Element, Element], a: Element, b: Element, turns: int) -> Change:
    """v = u − φ on (−π, π), where a·cos u + b·sin u = r·cos v; the integrand is periodic, so φ is never
    needed.
    """
    field = a.field
    key = (old.symbol, "rotation", a, b)
    if key not in field.tables:
        new = Variable.new(field, "v", -special.pi(field), special.pi(field))
        radius, (cosine, sine) = powers.sqrt(a * a + b * b) if a and b else a + b, circular.pair(new.element)
        move = field.substitution({old.symbol: new.element})
        move.images[next(bits(pair[0].support))] = (a * cosine - b * sine) / radius
        move.images[next(bits(pair[1].support))] = (b * cosine + a * sine) / radius
        phase = field.convert(sympy.Dummy("phi", real=True))
        field.tables[key] = Change(
            new, new.element + phase if b else new.element, move, field.constant(turns)
        )
    return field.tables[key]
