"""Expressions with free indices, and the summation convention.

A letter that stands once above and once below in a product is summed. In a denominator or inside a
function a letter stands neither above nor below.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sympy

from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.conversion import Conversion
from infogeo_sym.algebra.element import Element
from infogeo_sym.errors import InputError, LimitError
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components
from infogeo_sym.proof import hazards

TERMS = 200_000  # assignments of the letters of one product, or of one claim

Axes = Mapping[str, int]  # an axis for each letter


class Slot(NamedTuple):
    """An index: a letter or a fixed axis, placed "u" (above), "d" (below) or "" (neither).

    A `doubtful` letter was repeated in a product without being summed.
    """

    key: str | int
    place: str
    doubtful: bool = False


@dataclass(frozen=True)
class Indexed:
    """`components` has an axis for each free letter. `written` gives a component as it was typed."""

    slots: tuple[Slot, ...]
    components: Components
    written: Callable[[Axes], sympy.Expr]

    @property
    def letters(self) -> tuple[str, ...]:
        return tuple(str(slot.key) for slot in self.slots)

    def at(self, axes: Axes) -> Element:
        return self.components[tuple(axes[letter] for letter in self.letters)]

    def map(self, function: Callable[[Element], Element]) -> Indexed:
        components = self.components.map(function)
        return tensor(components, self.slots)


def assignments(chart: Chart, letters: Sequence[str]) -> Iterator[dict[str, int]]:
    if chart.dimension ** len(letters) > TERMS:
        raise LimitError(
            f"the indices {', '.join(letters)} take over {TERMS:,} values together; "
            "bracket the factors that are summed first, or lower the dimension"
        )
    for axes in itertools.product(chart.axes, repeat=len(letters)):
        yield dict(zip(letters, axes, strict=True))


def _build(
    chart: Chart,
    slots: Sequence[Slot],
    element: Callable[[Axes], Element],
    written: Callable[[Axes], sympy.Expr],
    summed: Sequence[str] = (),
) -> Indexed:
    letters = [str(slot.key) for slot in slots]

    def terms(axes: Axes) -> Iterator[Axes]:
        return ({**axes, **inner} for inner in assignments(chart, summed))

    def component(*index: int) -> Element:
        return chart.field.sum(map(element, terms(dict(zip(letters, index, strict=True)))))

    next(assignments(chart, [*letters, *summed]))
    components = Components(chart, len(letters), component)
    return Indexed(tuple(slots), components, lambda axes: sympy.Add(*map(written, terms(axes))))


def _by_letter(slots: Iterable[Slot]) -> dict[str, list[Slot]]:
    groups: dict[str, list[Slot]] = {}
    for slot in slots:
        if isinstance(slot.key, str):
            groups.setdefault(slot.key, []).append(slot)
    return groups


def _contracted(slots: Iterable[Slot], *, one_tensor: bool) -> tuple[list[Slot], list[str]]:
    free, summed = [], []
    for letter, group in _by_letter(slots).items():
        places = sorted(slot.place for slot in group if slot.place)
        if places == ["d", "u"]:
            summed.append(letter)
        elif len(set(places)) > 1:
            raise InputError(
                f"the index {letter} stands {len(places)} times in one product; rename a summed pair"
            )
        else:
            doubtful = any(slot.doubtful for slot in group) or (len(group) > 1 and not one_tensor)
            free.append(Slot(letter, places[0] if places else "", doubtful))
    return free, summed


def merged(parts: Iterable[Indexed]) -> list[Slot]:
    """The free letters of terms that are added or equated. A term may lack some of them."""
    found = []
    for letter, group in _by_letter(slot for part in parts for slot in part.slots).items():
        places = {slot.place for slot in group} - {""}
        found.append(Slot(letter, places.pop() if len(places) == 1 else "", all(s.doubtful for s in group)))
    return found


def tensor(components: Components, slots: Sequence[Slot]) -> Indexed:
    """Components with a letter or a fixed axis in each slot; g_ii is the diagonal and R^i_i the trace."""

    def element(axes: Axes) -> Element:
        return components[tuple(axes[key] if isinstance(key, str) else key for key, _, _ in slots)]

    free, summed = _contracted(slots, one_tensor=True)
    return _build(components.chart, free, element, lambda axes: element(axes).expr, summed)


def total(chart: Chart, terms: Sequence[Indexed]) -> Indexed:
    return _build(
        chart,
        merged(terms),
        lambda axes: chart.field.sum(term.at(axes) for term in terms),
        lambda axes: sympy.Add(*(term.written(axes) for term in terms)),
    )


def product(chart: Chart, factors: Sequence[Indexed]) -> Indexed:
    free, summed = _contracted((slot for factor in factors for slot in factor.slots), one_tensor=False)
    return _build(
        chart,
        free,
        lambda axes: chart.field.product(factor.at(axes) for factor in factors),
        lambda axes: sympy.Mul(*(factor.written(axes) for factor in factors)),
        summed,
    )


def summation(body: Indexed, letters: Sequence[str]) -> Indexed:
    """An explicit sum over letters, wherever they stand."""
    if missing := [letter for letter in letters if letter not in body.letters]:
        raise InputError(
            f"sum_{missing[0]} finds no free index {missing[0]}; "
            "one that stands above and below is summed already"
        )
    free = [slot for slot in body.slots if slot.key not in letters]
    return _build(body.components.chart, free, body.at, body.written, letters)


def function(chart: Chart, expr: sympy.Expr, arguments: Mapping[sympy.Symbol, Indexed]) -> Indexed:
    """Any other formula, in symbols that stand for indexed arguments."""
    slots = [slot._replace(place="") for slot in merged(arguments.values())]

    exact = hazards.with_exact_steps(expr)

    def element(axes: Axes) -> Element:
        if not arguments:
            return chart.field.convert(exact)
        return Conversion(chart.field, {symbol: part.at(axes) for symbol, part in arguments.items()})(exact)

    def written(axes: Axes) -> sympy.Expr:
        return replace_symbols(expr, {symbol: part.written(axes) for symbol, part in arguments.items()})

    return _build(chart, slots, element, written)
