"""Changes of variable, proposed by the integrand's own generators and singular points."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import sympy

from infogeo_sym.algebra import circular, powers, special
from infogeo_sym.algebra.field import Field, Generator, Substitution
from infogeo_sym.algebra.ring import Element, bits
from infogeo_sym.expectation.term import Term, Variable

End = Element | None
_REMOVABLE = ("exp", "power", "root", "log", "asinh", "atan", "abs")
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


def _change(
    old: Variable, key: object, ends: tuple[End, End], sign: int, inverse: Callable[[Element], Element]
) -> Change:
    """`ends` are the images of the old ends, and `sign` says whether the map increases. Made once per key."""
    field = old.element.field
    if (old.symbol, key) not in field.tables:
        name = _NAMES[_NAMES.find(old.symbol.name) + 1]
        new = Variable.new(field, name, *ends[::sign])
        image = inverse(new.element)
        jacobian = image.diff(new.symbol) * sign
        field.tables[old.symbol, key] = Change(new, image, field.substitution({old.symbol: image}), jacobian)
    return field.tables[old.symbol, key]


def affine(
    old: Variable, intercept: Element, slope: Element, sign: int, ends: tuple[End, End] | None = None
) -> Change:
    """v = intercept + slope·u, on the part of the range between `ends`."""
    low, high = (None if end is None else intercept + slope * end for end in ends or (old.low, old.high))
    return _change(old, (intercept, slope, ends), (low, high), sign, lambda v: (v - intercept) / slope)


def nested(field: Field, mask: int, within: int) -> int:
    """The generators of `within` that occur inside the arguments of those in `mask`, at any depth."""
    found = 0
    for generator in field.members(mask & within):
        inner = 0
        for arg in generator.args:
            inner |= arg.support & within
        found |= inner | nested(field, inner, within)
    return found


def essential(term: Term, variable: Variable) -> int:
    """The generators that must be removed before a kernel can match: all but free factors and plain logarithms."""
    field, within = term.field, variable.mask & ~variable.bit
    found, present = 0, term.weight.support
    for element in (term.weight, *term.factors):
        present |= element.support
        for number in element.below:
            generator = field.generators.get(field.factor_variable.get(number, -1))
            if generator is None or generator.power is None or element is term.weight:
                found |= field.factor_support[number]
    logs = sum(1 << g.index for g in field.members(term.weight.support & within) if g.kind == "log")
    found |= term.weight.support & ~logs
    for key, coefficient in term.weight.collect(logs & ~found).items():
        if len(key) > 1 or (key and key[0][1] > 1) or coefficient.support & variable.mask:
            found |= sum(1 << index for index, _ in key)
    free_roots = sum(1 << g.index for g in field.members(present & within & ~found) if g.kind == "root")
    for root in field.members(free_roots):  # a root of an exponential counts as that exponential does
        assert root.power is not None
        inner = (root.power[0].element or field.one).support | root.power[1].support
        found |= inner | nested(field, inner, within)
    found = (found | nested(field, present & ~free_roots, within)) & within
    return found


def _through(old: Variable, generator: Generator) -> Change | None:
    """v = the generator, if it is a monotone function of something linear in the old variable."""
    field, kind = old.element.field, generator.kind
    inner, exponent = generator.args[0], field.one
    if generator.power is not None:
        base, exponent = generator.power
        moves = base.element is not None and base.element.support & old.mask
        kind = "power" if moves else "exp"
        inner = base.element if moves else exponent * (powers.log(base.element) if base.element else 1)  # type: ignore[assignment]
        if moves and exponent.support & old.mask:
            return None
    change = _composed(old, generator.element, kind, inner, exponent)
    if change is not None:
        change.substitution.images[generator.index] = change.new.element
    return change


def _composed(old: Variable, value: Element, kind: str, inner: Element, exponent: Element) -> Change | None:
    """v = `value`, which is a function of the given kind of `inner`, if that is linear."""
    line = old.line(inner)
    sign = line and inner.field.signs.of(line[1])
    if not line or not sign:
        return None
    low, high = [None if end is None else line[0] + line[1] * end for end in (old.low, old.high)][::sign]
    if (outer := _outer(kind, low, high, exponent)) is None:
        return None
    images, direction, undo = outer
    ordered = images if sign > 0 else (images[1], images[0])
    return _change(old, value, ordered, sign * direction, lambda v: (undo(v) - line[0]) / line[1])


def _joint_exponentials(term: Term, old: Variable, mask: int) -> Iterator[Candidate]:
    """v = a product of powers that occur together, as 2^u and 5^u do in 10^u, and u^a and u^b in u^(a + b)."""
    field = term.field
    present = _union((term.weight, *term.factors))
    holders = [term.weight, *(arg for g in field.members(present & old.mask) for arg in g.args)]
    holders += [pole for factor in term.factors for pole, _ in old.poles(factor)]
    for key in dict.fromkeys(key for holder in holders for key in holder.collect(mask) if len(key) > 1):
        product = field.monomial(key)
        logarithm = powers.log(product)
        logs = field.members(logarithm.support & old.mask & ~old.bit)
        if len(logs) == 1 and logs[0].kind == "log":
            slope = logarithm.coefficients(logs[0].index)[-1]
            change = (
                None if slope.support & old.mask else _composed(old, product, "power", logs[0].args[0], slope)
            )
        else:
            change = _composed(old, product, "exp", logarithm, field.one)
        if change:
            yield "inner", [change]
            return


def _outer(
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
        first, last = (
            special.pi(field) * s / 2 if e is None else special.atan(e) for e, s in ((low, -1), (high, 1))
        )
        return (first, last), 1, lambda v: circular.sin(v) / circular.cos(v)
    if low is None or not field.signs.is_nonnegative(low):
        return None
    if kind == "log":
        return (powers.log(low) if low else None, None if high is None else powers.log(high)), 1, powers.exp
    direction = field.signs.of(exponent)
    if kind != "power" or not direction:
        return None
    limits = (field.zero, None)[::direction]
    first, last = (
        powers.power(end, exponent) if end else limit for end, limit in zip((low, high), limits, strict=True)
    )
    return (first, last), direction, lambda v: powers.power(v, 1 / exponent)


def _angles(term: Term, old: Variable, generators: list[Generator]) -> Iterator[Candidate]:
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
    present = _union(elements)
    others = (present | nested(field, present, old.mask & ~both)) & old.mask & ~both
    periodic = not (present | _union([a for g in field.members(others) for a in g.args])) & old.bit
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
                        _change(
                            old,
                            ("sin", sign),
                            images,
                            sign,
                            lambda v, s=sign, p=phase: (special.asin(v) - p) * s,
                        )
                    ],
                )  # type: ignore[misc]
    if field.signs.is_nonnegative(old.low + pi) and field.signs.is_nonnegative(pi - old.high):
        halves = [circular.pair(end / 2) for end in (old.low, old.high)]
        low, high = (sine / cosine if cosine else None for cosine, sine in halves)
        yield "half angle", [_change(old, "tan", (low, high), 1, lambda t: 2 * special.atan(t))]
    elif field.signs.is_nonnegative(2 * pi - (old.high - old.low)):
        yield "angle", [affine(old, -(old.low + old.high) / 2, field.one, 1)]


def _union(elements: tuple[Element, ...] | list[Element]) -> int:
    mask = 0
    for element in elements:
        mask |= element.support
    return mask


def _harmonic(
    element: Element, pair: tuple[Element, Element], old: Variable
) -> tuple[Element, Element] | None:
    """(a, b), if the element is a·cos u + b·sin u plus a constant."""
    parts = element.collect(old.mask)
    parts.pop((), None)
    a, b = (parts.pop(((next(bits(g.support)), 1),), element.field.zero) for g in pair)
    return (a, b) if (a or b) and not parts and not old.poles(element) else None


def _rotation(old: Variable, pair: tuple[Element, Element], a: Element, b: Element, turns: int) -> Change:
    """v = u − φ on (−π, π), where a·cos u + b·sin u = r·cos v; the integrand is periodic, so φ is never needed."""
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


def _singular(term: Term, old: Variable) -> list[Element]:
    """The polynomials in the variable that shape the integrand: exponents, bases and denominators."""
    field, found = term.field, []
    present = _union((term.weight, *term.factors))
    inner = [
        arg for g in field.members((present | nested(field, present, old.mask)) & old.mask) for arg in g.args
    ]
    for element in (term.weight, *inner, *term.factors):
        found += [pole for pole, _ in old.poles(element)]
        if element is term.weight or element in inner:
            top = element * field.product(pole**power for pole, power in old.poles(element))
            found += list(top.collect(old.mask & ~old.bit).values())
    return [poly for poly in dict.fromkeys(found) if len(old.polynomial(poly) or ()) > 1]


def _algebraic(term: Term, old: Variable) -> Iterator[Candidate]:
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
        yield "reciprocal", [_monomial(old, -1)]
    if old.span == (0, 1):
        yield "odds", [_change(old, "odds", (field.zero, None), 1, lambda v: v / (1 + v))]
    elif old.span == (0, None):
        for c in (c[0] / c[1] for c in lines if signs.is_positive(c[0] / c[1])):
            yield (
                "share",
                [_change(old, ("share", c), (field.zero, field.one), 1, lambda v, c=c: c * v / (1 - v))],
            )  # type: ignore[misc]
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


def _deflation(polys: list[Element], old: Variable) -> tuple[int, list[Element]] | None:
    """The largest n for which each polynomial is one in u^n, alone or as a factor of the product of the rest."""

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
    change, field = _monomial(old, n), old.element.field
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


def _monomial(old: Variable, n: int) -> Change:
    """v = u^n, for a positive u."""
    outer = _outer("power", old.low, old.high, old.element.field.constant(n))
    assert outer is not None
    return _change(old, n, *outer)


def candidates(term: Term, old: Variable) -> Iterator[Candidate]:
    """Changes worth trying, the likeliest first: remove an inner transcendental, then tidy the singular points."""
    field = term.field
    needed = field.members(essential(term, old))
    present = field.members(_union(term.factors) & old.mask)
    if waves := [g for g in (*needed, *present) if g.kind in ("sin", "cos")]:
        yield from _angles(term, old, waves[::-1])
        if old.low is not None and old.high is not None:
            return
    simple = [
        g
        for g in needed
        if g.args
        and all(
            map(old.is_rational, g.args if g.power is None else (g.power[0].element or field.one, g.power[1]))
        )
    ]
    curved = [g for g in simple if g.kind == "exp" and not old.line(g.args[0])]
    if len(curved) > 1 or any(g.kind not in _REMOVABLE for g in needed):
        return
    yield from _joint_exponentials(term, old, sum(1 << g.index for g in simple if g.power is not None))
    through = [change for generator in reversed(simple) if (change := _through(old, generator))]
    inner = {g.args[-1] if g.power is None else g.power[0].element for g in simple}
    both_ends = len(inner) > 1 and old.low is not None and old.high is not None
    if not both_ends:
        yield from (("inner", [change]) for change in through)
    if not needed or (simple and (len(through) < len(simple) or len(inner) > 1)):
        yield from _algebraic(term, old)
    if both_ends:
        yield from (("inner", [change]) for change in through)
