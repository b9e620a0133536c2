"""Coordinates on a domain, with the field in which their tensors are computed."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import sympy

from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import cached, without_caches
from infogeo_sym.algebra.ring import Element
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


class Vector(tuple[Element, ...]):
    """A row of shared elements, compared by identity."""

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other


class Shared:
    """Keeps one copy of equal elements, and does each operation on them once.

    The tensors of a symmetric model repeat a few entries many times: on the n-simplex this turns n⁵
    products into n⁴.
    """

    def __init__(self, field: Field) -> None:
        self.field = field
        self._elements: dict[Element, Element] = {}
        self._vectors: dict[tuple[int, ...], Vector] = {}
        self._results: dict[tuple[Any, ...], Element] = {}

    def one_copy(self, element: Element) -> Element:
        return self._elements.setdefault(element, element) if element else self.field.zero

    def vector(self, elements: Iterable[Element]) -> Vector:
        row = Vector(map(self.one_copy, elements))
        return self._vectors.setdefault(tuple(map(id, row)), row)

    def dot(self, a: Vector, b: Vector) -> Element:
        if (a, b) not in self._results:
            self._results[a, b] = self._results[b, a] = self.one_copy(self.field.dot(zip(a, b, strict=True)))
        return self._results[a, b]

    def diff(self, element: Element, symbol: sympy.Symbol) -> Element:
        key = (element, symbol)
        result = self._results.get(key)
        if result is None:
            result = self._results[key] = self.one_copy(element.diff(symbol))
        return result

    def balance(self, plus: Iterable[Element], minus: Iterable[Element]) -> Element:
        """Σ plus − Σ minus."""
        added, taken = [e for e in plus if e], []
        for element in minus:
            if element in added:
                added.remove(element)
            elif element:
                taken.append(element)
        key = (*added, None, *taken)
        result = self._results.get(key)
        if result is None:
            result = self._results[key] = self.one_copy(self.field.sum([*added, *(-e for e in taken)]))
        return result
