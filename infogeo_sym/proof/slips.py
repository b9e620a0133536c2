"""The small change that would make a refuted claim true. Each guess is proved before it is offered."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence

import sympy

from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.zero import proves_zero
from infogeo_sym.errors import DomainError
from infogeo_sym.proof.equation import Equation

LARGEST = 400  # terms; a formula that someone printed is smaller, and factoring a larger one is slow

Mend = Callable[[Equation], Element]  # the right side as it should have been


def likely_slip(equations: Sequence[Equation], coordinates: Sequence[sympy.Symbol]) -> str:
    """A sign, α ↔ −α, an order of indices, a reciprocal, a constant factor or term; or nothing."""
    wrong = [e for e in equations if e.lhs - e.rhs]
    if not wrong:
        return ""
    equations = [*wrong, *(e for e in equations if e.part == wrong[0].part)]
    for text, mend in _guesses(wrong[0], equations, coordinates):
        try:
            if all(proves_zero(e.lhs - mend(e)) for e in equations if e.part == wrong[0].part):
                return text
        except DomainError:
            continue  # the guess divides by zero, or leaves the domain
    return ""


def _guesses(
    first: Equation, equations: Sequence[Equation], coordinates: Sequence[sympy.Symbol]
) -> Iterator[tuple[str, Mend]]:
    field = first.lhs.field
    symbols = field.free_symbols(first.rhs)
    for symbol in sorted(symbols - set(coordinates), key=str):
        if not field.domain.range_of(symbol).ends:
            flip = field.substitution({symbol: -field.symbol(symbol)})
            yield f"{symbol} ↔ −{symbol}", lambda e, flip=flip: flip(e.rhs)  # type: ignore[misc]
    yield "a sign; the right side should be negated", lambda e: -e.rhs
    table = {e.index: e.rhs for e in equations if e.part == first.part}
    for i, j in itertools.combinations(range(len(first.index)), 2):
        if all(swapped(index, i, j) in table for index in table):
            text = f"the order of indices; exchange free indices {i + 1} and {j + 1} on the right"
            yield text, lambda e, i=i, j=j: table[swapped(e.index, i, j)]  # type: ignore[misc]
    if max(first.lhs.size, first.rhs.size) > LARGEST:
        return

    def is_constant(element: Element) -> bool:
        return not element.depends_on(*coordinates) if coordinates else not field.free_symbols(element)

    def is_short(element: Element) -> bool:
        return element.size <= 3 and len(str(element.expr)) <= 30

    if first.lhs and first.rhs:
        yield "a reciprocal; the right side should be inverted", lambda e: e.rhs and e.rhs**-1
        ratio = first.lhs / first.rhs
        if is_constant(ratio) and is_short(ratio):
            yield (
                f"a constant factor; the right side should be multiplied by {ratio.expr}",
                lambda e: e.rhs * ratio,
            )
    offset = first.lhs - first.rhs
    if is_constant(offset) and is_short(offset) and not is_constant(first.rhs):
        yield f"a constant term; the right side lacks {offset.expr}", lambda e: e.rhs + offset


def swapped(index: tuple[int, ...], i: int, j: int) -> tuple[int, ...]:
    return tuple(index[{i: j, j: i}.get(k, k)] for k in range(len(index)))
