"""Changes of variable that move the singular points to where the kernels have theirs."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from infogeo_sym.algebra import powers
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Generator
from infogeo_sym.algebra.polynomials import bits
from infogeo_sym.expectation.maps import (
    Candidate,
    Change,
    affine,
    make,
    nested,
    power_change,
    union,
)
from infogeo_sym.expectation.term import Term, Variable


def _singular(term: Term, old: Variable) -> list[Element]:
    """The polynomials in the variable that shape the integrand: exponents, bases and denominators."""
    field, found = term.field, []
    present = union((term.weight, *term.factors))
    inner = [
        arg for g in field.members((present | nested(field, present, old.mask)) & old.mask) for arg in g.args
    ]
    for element in (term.weight, *inner, *term.factors):
        found += [pole for pole, _ in old.poles(element)]
        if element is term.weight or element in inner:
            top = element * field.product(pole**power for pole, power in old.poles(element))
            found += list(top.collect(old.mask & ~old.bit).values())
    return [poly for poly in dict.fromkeys(found) if len(old.polynomial(poly) or ()) > 1]


def algebraic(term: Term, old: Variable) -> Iterator[Candidate]:
    field, u, signs = term.field, old.element, term.field.signs
    polys = [(poly, old.polynomial(poly) or []) for poly in _singular(term, old)]
    exponent = term.weight.collect(old.mask & ~old.bit).get((), field.zero)
    lines = [c for poly, c in polys if len(c) == 2 and (poly - exponent).depends_on(old.symbol)]
    positive = old.low is not None and signs.is_nonnegative(old.low)
    together = list({poly / c[-1]: poly for poly, c in polys if poly != u}.values())
    if positive and (found := _deflation(together, old)):
        yield "power", [_joined_power(old, *found)]
    curves = [c for _, c in polys if len(c) > 2] or [old.polynomial(field.product(together) * u) or []]
    centres = dict.fromkeys(-c[-2] / ((len(c) - 1) * c[-1]) for c in curves if len(c) > 2)
    if len(curves[0]) == 3 and not any(len(c) > 2 for _, c in polys):
        centres = dict.fromkeys(centre for centre in centres if signs.of(u - centre))
    for centre in centres if len(centres) == 1 else ():
        inside = [
            end is None or signs.is_positive((centre - end) * s) for end, s in ((old.low, 1), (old.high, -1))
        ]
        if all(inside):
            halves = ((-1, (old.low, centre)), (1, (centre, old.high)))
            yield "fold", [affine(old, -centre * s, field.constant(s), s, ends) for s, ends in halves]
        elif (side := signs.of(u - centre)) and (centre or side < 0):
            yield "centre", [affine(old, -centre * side, field.constant(side), side)]
    if positive and (
        u in [pole for e in (exponent, *(poly for poly, _ in polys)) for pole, _ in old.poles(e)]
        or old.span == (1, None)
    ):
        yield "reciprocal", [power_change(old, -1)]
    if old.span == (0, 1):
        yield "odds", [make(old, "odds", (field.zero, None), 1, lambda v: v / (1 + v))]
    elif old.span == (0, None):
        for gap in (c[0] / c[1] for c in lines if signs.is_positive(c[0] / c[1])):
            yield (
                "share",
                [make(old, ("share", gap), (field.zero, field.one), 1, partial(_from_share, gap))],
            )
    elif old.low is not None and old.high is not None:
        width = old.high - old.low
        yield "interval", [affine(old, -old.low / width, 1 / width, 1)]
    elif old.low is not None or old.high is not None:
        side = 1 if old.high is None else -1
        yield (
            "interval",
            [affine(old, (old.low or old.high or field.zero) * -side, field.constant(side), side)],
        )
    for c in lines if old.line(exponent) else ():
        if (side := signs.of(u + c[0] / c[1])) and (c[0] or side < 0):
            yield "origin", [affine(old, c[0] / c[1] * side, field.constant(side), side)]


def _from_share(gap: Element, v: Element) -> Element:
    return gap * v / (1 - v)


def _deflation(polys: list[Element], old: Variable) -> tuple[int, list[Element]] | None:
    """The largest n for which each polynomial is one in u^n, alone or as a factor of the product of the
    rest.
    """

    def step(poly: Element) -> int:
        return math.gcd(*(n for n, c in enumerate(old.polynomial(poly) or ()) if c))

    highest = sum(len(old.polynomial(poly) or ()) - 1 for poly in polys)
    for n in range(min(highest, 24), 1, -1):
        rest = [poly for poly in polys if step(poly) % n]
        if step(old.element.field.product(rest)) % n == 0:
            return n, rest
    return None


def _joined_power(old: Variable, n: int, factors: list[Element]) -> Change:
    """v = u^n, where the `factors` occur only through their product."""
    change, field = power_change(old, n), old.element.field
    logs = [log for f in factors for base in (f, -f) if (log := field.find(("log", base)))]
    if factors:
        move = field.substitution({old.symbol: change.inverse})
        move.whole_denominators = True
        if len(logs) == len(factors):
            whole = field.product(field.members(log.support)[0].args[0] for log in logs)
            move.images[next(bits(logs[0].support))] = powers.log(move(whole)) - field.sum(
                map(move, logs[1:])
            )
        raised: dict[Element, list[tuple[Generator, Element]]] = {}
        for g in field.members(old.mask):
            if g.kind == "power" and (g.args[1] in factors or -g.args[1] in factors):
                raised.setdefault(g.args[0], []).append((g, g.args[1]))
        for exponent, ((first, base), *others) in raised.items():
            if len(others) + 1 == len(factors):
                whole = powers.power(move(field.product([base, *(b for _, b in others)])), exponent)
                move.images[first.index] = whole / field.product(move(g.element) for g, _ in others)
        return replace(change, substitution=move)
    return change
