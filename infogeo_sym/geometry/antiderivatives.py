"""Antiderivatives in a field by undetermined coefficients, so that each one found is proved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy

from infogeo_sym.algebra import gammas, linear, powers, special
from infogeo_sym.algebra.field import Generator
from infogeo_sym.algebra.ring import Element

MOST_CANDIDATES = 150


def potential(form: Sequence[Element], symbols: Sequence[sympy.Symbol]) -> Element | None:
    """A function whose gradient is the closed 1-form, or None if none is found."""
    total = form[0].field.zero
    for k, (entry, symbol) in enumerate(zip(form, symbols, strict=True)):
        rest = entry - total.diff(symbol)
        part = None if rest.depends_on(*symbols[:k]) else antiderivative(rest, symbol)
        if part is None:
            return None
        total = total + part
    return total


def antiderivative(element: Element, symbol: sympy.Symbol) -> Element | None:
    """F with ∂F/∂symbol = element, among the combinations of a few likely terms; None if there is none."""
    field = element.field
    if not element.depends_on(symbol):
        return element * field.symbol(symbol)
    candidates: list[Element] = []
    pending = [element]
    for _ in range(3):
        offered = (candidate for target in pending for candidate in _candidates(target, symbol))
        new = [c for c in dict.fromkeys(offered) if c.depends_on(symbol) and c not in candidates]
        if not new or len(candidates) + len(new) > MOST_CANDIDATES:
            return None
        candidates = sorted([*candidates, *new], key=lambda c: (len(c.below), c.size))
        slopes = [candidate.diff(symbol) for candidate in candidates]
        weights = linear.combination(element, slopes, field.dependents(symbol))
        if weights is not None:
            return field.dot((weight, candidates[k]) for k, weight in weights.items())
        pending = [candidate.diff(symbol) for candidate in new]
    return None


def _candidates(element: Element, symbol: sympy.Symbol) -> Iterator[Element]:
    """Terms whose derivatives share terms with the element."""
    field, x = element.field, element.field.symbol(symbol)
    mask = field.dependents(symbol)
    poles = {n: power for n, power in element.below.items() if field.factor_support[n] & mask}
    below = field.product(field.factor(n) ** -power for n, power in poles.items())
    simple = field.product(map(field.factor, poles))
    primitives = [p for n in poles for p in _of_pole(field.factor(n), symbol)]
    yield from primitives
    for key in element.top().collect(mask):
        term = field.monomial(key) * below
        yield from (term * x, term, term * simple)
        for index, _ in key:
            generator = field.generators[index]
            if generator.kind != "symbol":
                for earlier in _sources(generator):
                    yield term / generator.element * earlier
            if generator.kind == "log":
                yield term * generator.args[0]
                yield term * generator.args[0] * generator.element
            yield term / generator.element * simple
    if poles:
        yield from (x, below * simple)


def _of_pole(factor: Element, symbol: sympy.Symbol) -> Iterator[Element]:
    """The logarithm of a factor of the denominator, and what its square root or discriminant brings."""
    field = factor.field
    yield powers.log(powers.absolute(factor))
    inner = field.members(factor.support & field.dependents(symbol))
    line = factor.coefficients(inner[0].index) if len(inner) == 1 else []
    if len(line) == 3:
        c, b, a = line
        room, slope = 4 * a * c - b * b, 2 * a * inner[0].element + b
        if field.signs.is_positive(room):
            yield special.atan(slope / powers.sqrt(room))
            yield special.asinh(slope / powers.sqrt(room))
        elif field.signs.is_positive(-room):
            yield powers.log(powers.absolute(slope - powers.sqrt(-room)))


def _sources(generator: Generator) -> Iterator[Element]:
    """Functions whose derivative is the generator."""
    shown = generator.expr
    if isinstance(shown, sympy.polygamma):
        order, z = int(shown.args[0]), generator.element.field.convert(shown.args[1])
        yield gammas.polygamma(order - 1, z) if order else powers.log(gammas.gamma(z))
