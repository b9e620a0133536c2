"""Coordinates on a domain, with the field in which their tensors are computed."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sympy

from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import cached, without_caches
from infogeo_sym.algebra.polynomials import bits
from infogeo_sym.errors import InputError
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import Declarations


class Chart:
    """`domain` covers the coordinates, the constants and any sample variables."""

    def __init__(
        self, coordinates: Sequence[sympy.Symbol], constants: Sequence[sympy.Symbol], domain: Domain
    ) -> None:
        self.coordinates, self.constants, self.domain = tuple(coordinates), tuple(constants), domain
        self.dimension = len(self.coordinates)
        self.axes = range(self.dimension)

    @classmethod
    def declared(cls, declarations: Declarations) -> Chart:
        """The chart for some declarations; an empty domain is refused."""
        _ = declarations.domain.reference
        return cls(declarations.parameters, declarations.constants, declarations.domain)

    __getstate__ = without_caches

    @cached
    def field(self) -> Field:
        return Field(self.domain)

    @cached
    def shared(self) -> Shared:
        return Shared(self.field)

    @property
    def names(self) -> dict[str, sympy.Symbol]:
        return reading.names_of(self.domain.symbols)

    def read(self, value: Any) -> sympy.Expr:
        """A formula in the chart's symbols. It may bring new symbols, such as an α, but not in text."""
        return reading.expression(
            value, self.names, invent=None if isinstance(value, str) else reading.real_symbol
        )

    def scalar(self, value: Any) -> Element:
        """A number or a free symbol, such as α, that does not depend on the point."""
        own = isinstance(value, sympy.Basic)
        expr = reading.expression(value, {} if own else self.names, invent=reading.real_symbol)
        if clash := [symbol for symbol in self.coordinates if expr.has(symbol)]:
            raise InputError(f"{clash[0]} is a coordinate here; choose another name for this symbol")
        return self.field.convert(expr)

    def axis(self, key: Any) -> int:
        """The position of a coordinate given by position, name or symbol."""
        if isinstance(key, numbers.Integral):
            if not -self.dimension <= int(key) < self.dimension:
                raise AxisError(
                    f"index {key} is out of range: the coordinates are numbered 0 to {self.dimension - 1}"
                )
            return int(key) % self.dimension
        return self.coordinates.index(reading.find_symbol(key, self.coordinates))


class AxisError(InputError, IndexError):
    """An index names no coordinate."""


class Vector(Sequence[Element]):
    """A row of shared elements, compared by identity. `present` marks its non-zero places."""

    __slots__ = ("entries", "present")

    def __init__(self, entries: list[Element], present: int) -> None:
        self.entries, self.present = entries, present

    def __getitem__(self, index: Any) -> Any:
        return self.entries[index]

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Element]:
        return iter(self.entries)


class Shared:
    """Keeps one copy of equal elements, and does each operation on them once.

    The tensors of a symmetric model repeat a few entries many times: on the n-simplex this turns n⁵
    products into n⁴.
    """

    def __init__(self, field: Field) -> None:
        self.field, self.zero = field, field.zero
        self._kept = {id(field.zero)}  # identities are quicker to look up than polynomials
        self._elements: dict[Element, Element] = {}
        self._vectors: dict[tuple[int, ...], Vector] = {}
        self._results: dict[tuple[Any, ...], Element] = {}

    def one_copy(self, element: Element) -> Element:
        if id(element) in self._kept:
            return element
        kept = self._elements.setdefault(element, element) if element else self.zero
        self._kept.add(id(kept))
        return kept

    def vector(self, elements: Iterable[Element]) -> Vector:
        row = [self.one_copy(element) for element in elements]
        key = tuple(map(id, row))
        if key not in self._vectors:
            self._vectors[key] = Vector(row, sum(1 << k for k, e in enumerate(row) if e is not self.zero))
        return self._vectors[key]

    def dot(self, a: Vector, b: Vector) -> Element:
        common = a.present & b.present
        if not common:
            return self.zero
        result = self._results.get((a, b))
        if result is None:
            result = self.one_copy(self.field.dot([(a.entries[k], b.entries[k]) for k in bits(common)]))
            self._results[a, b] = self._results[b, a] = result
        return result

    def diff(self, element: Element, symbol: sympy.Symbol) -> Element:
        if not element.support & self.field.dependents(symbol):
            return self.zero
        key = (id(self.one_copy(element)), symbol)
        result = self._results.get(key)
        if result is None:
            result = self._results[key] = self.one_copy(element.diff(symbol))
        return result

    def balance(self, plus: Iterable[Element], minus: Iterable[Element]) -> Element:
        """Σ plus − Σ minus."""
        zero, one_copy = self.zero, self.one_copy
        added, taken = (
            [one_copy(e) for e in plus if e is not zero],
            [one_copy(e) for e in minus if e is not zero],
        )
        if not taken and len(added) < 2:
            return added[0] if added else zero
        key = (*map(id, added), None, *map(id, taken))
        result = self._results.get(key)
        if result is None:
            result = self._results[key] = one_copy(self.field.sum([*added, *[-e for e in taken]]))
        return result
