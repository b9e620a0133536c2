"""Whatever a caller passes for the sides of a claim, as equations in one field."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from infogeo_sym.algebra.calculus import symbols_of
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.element import Element
from infogeo_sym.errors import InputError
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, Index
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.notation import indexed
from infogeo_sym.geometry.notation.glossary import Entry, Glossary
from infogeo_sym.geometry.notation.indexed import Indexed
from infogeo_sym.geometry.notation.parser import Letters, Notation
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.proof import hazards
from infogeo_sym.proof.equation import Equation
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.parser import spelled_out

FREE_NAMES = ("alpha", "beta")  # real numbers, numbered or not, that a claim may use undeclared
_DEFINED = re.compile(r"([^\W\d_][^\W_]*)((?:[_^](?:[^\W\d_]+|\{[^\W\d_]+\}))*)")


@dataclass(frozen=True)
class Table:
    """A side by position: each entry's element, and a way to get the entry as it was typed."""

    shape: tuple[int, ...]
    entries: Mapping[Index, tuple[Element, Callable[[], sympy.Expr]]]


def _shape(value: Any) -> tuple[int, ...]:
    if hasattr(value, "shape"):
        return tuple(value.shape)
    return (len(value), *_shape(value[0])) if isinstance(value, list | tuple) and value else ()


def _leaves(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in _leaves(item)] if isinstance(value, list | tuple) else [value]


def _is_comparison(value: Any) -> bool:
    if isinstance(value, sympy.And | sympy.Or | sympy.Not):
        return all(map(_is_comparison, value.args))
    return isinstance(value, sympy.Rel) or value is sympy.true or value is sympy.false


class Reader:
    """Reads the parts of one claim in one set of names, and gathers the domain that they need."""

    def __init__(self, chart: Chart, manifold: Manifold | None, letters: Letters) -> None:
        self.chart, self.letters = chart, letters
        self.glossary = Glossary(manifold) if manifold else None
        self.names: dict[str, Any] = chart.names
        self.domain: Domain = chart.domain
        self.conditions: list[sympy.Basic] = []
        self.typed: list[sympy.Expr] = []
        self.delicate = False
        self.assumed: list[Any] = []  # the assumptions as they were given
        self.used: set[str] = set()  # the names in the text of the sides and the definitions

    def meet(self, value: Any) -> None:
        """Take in the symbols of the objects in `value`. Two symbols of one name are one symbol."""
        for leaf in _leaves(value):
            if isinstance(leaf, Tensor):
                self._meet_tensor(leaf)
            for symbol in sorted(getattr(leaf, "free_symbols", ()), key=sympy.default_sort_key):
                if not symbol.is_Dummy:
                    self.names.setdefault(symbol.name, symbol)

    def _symbols(self, tensor: Tensor) -> list[sympy.Symbol]:
        chart, components = tensor.chart, tensor.components
        used = frozenset().union(
            *(chart.field.free_symbols(components[index]) for index in components.independent()),
            *map(symbols_of, components.conditions),
        )
        declared = [*chart.coordinates, *chart.constants]
        everything = chart.domain.symbols if (used - set(declared)) & set(chart.domain.symbols) else declared
        return [*everything, *sorted(used - set(everything), key=sympy.default_sort_key)]

    def _meet_tensor(self, tensor: Tensor) -> None:
        """A tensor's formula holds on its own domain only, so the claim is narrowed to that."""
        symbols = self._symbols(tensor)
        same = {s: s if s.is_Dummy else self.names.setdefault(s.name, s) for s in symbols}
        own = tensor.chart.domain.covering(symbols).restricted(symbols).renamed(same)
        new = {
            new: own.ranges[new] for old, new in same.items() if new == old and new not in self.domain.ranges
        }
        self.domain = self.domain.extended(new)
        for symbol, extent in own.ranges.items():
            mine = self.domain.range_of(symbol).conditions(symbol)
            self.conditions += [c for c in extent.conditions(symbol) if c not in mine]
        self.conditions += [c for c in own.where if c not in self.domain.where]
        self.conditions += [c.xreplace(same) for c in tensor.components.conditions]

    def parser(self, text: str, *, inventing: bool = False) -> Notation:
        def invent(word: str) -> sympy.Symbol:
            if inventing or not self.chart.dimension or spelled_out(word).rstrip("_0123456789") in FREE_NAMES:
                return self.names.setdefault(spelled_out(word), reading.real_symbol(spelled_out(word)))
            raise parser.fault(parser.undeclared(word, called=False), parser.tokens[parser.at - 1])

        parser = Notation(text, self.names, invent, self.chart, self.glossary, self.letters)
        return parser

    def text(self, text: str) -> list[Indexed]:
        parser = self.parser(text)
        sides = parser.sides()
        self.typed += parser.typed
        self.used |= {spelled_out(token.text) for token in parser.tokens if token.kind == "name"}
        self.delicate = self.delicate or parser.delicate
        return sides

    def assumptions(self, values: Any) -> list[sympy.Basic]:
        found = []
        for value in [] if values is None else _leaves(values):
            condition = (
                self.parser(value, inventing=True).scalar_condition()
                if isinstance(value, str)
                else sympy.And(*reading.conditions(value, self.names))
            )
            if not _is_comparison(condition):
                raise InputError(f"`assuming` takes conditions such as 'a > 1' or 'alpha = 1', not {value!r}")
            self.assumed.append(value)
            found += sorted(sympy.And.make_args(condition), key=sympy.default_sort_key)
        return found

    def define(self, head: str, value: Any) -> None:
        """Name a tensor or a scalar, such as "v^i", for use in the text of the claim."""
        match = _DEFINED.fullmatch(str(head).strip())
        if self.glossary is None or match is None or match[1] in self.names:
            raise InputError(
                f"cannot define {head!r}: a definition needs `on`, "
                "and a new name with its indices, such as 'v^i'"
            )
        groups = re.findall(r"([_^])\{?([^\W_]+)", match[2])
        slots = [(letter, "u" if mark == "^" else "d") for mark, word in groups for letter in word]
        letters, shape = [letter for letter, _ in slots], (self.chart.dimension,) * len(slots)
        if isinstance(value, str):
            if slots and self.letters.fixed:
                self.letters, outer = Letters(fixed=False), self.letters
                body, self.letters = self._one(value), outer
            else:
                body = self._one(value)
            if stray := [letter for letter in body.letters if letter not in letters]:
                raise InputError(f"the definition of {head} leaves the index {stray[0]} free")
            table = self._tabulated(body, letters)
        else:
            table = self._table(value, shape)
        components = Components(self.chart, len(slots), lambda *index: table.entries[index][0])
        if self.delicate:
            self.typed += [written() for _, written in table.entries.values()]
        self.glossary.defined[spelled_out(match[1])] = Entry(components, "".join(place for _, place in slots))

    def _one(self, text: str) -> Indexed:
        first, *others = self.text(text)
        if others:
            raise InputError(f"expected a formula, but {text[:80]!r} is an equation")
        return first

    def side(self, value: Any) -> Any:
        """A scalar or a text as an `Indexed`; an array as it is, since the other side fixes its shape."""
        if isinstance(value, str):
            return self._one(value)
        if _shape(value):
            return value
        if isinstance(value, Tensor):
            return indexed.tensor(self._components(value), ())
        expr = reading.expression(value, self.names, invent=reading.real_symbol)
        self.delicate = self.delicate or hazards.is_delicate(expr)
        return indexed.function(self.chart, expr, {})

    def _components(self, tensor: Tensor) -> Components:
        field, theirs = self.chart.field, tensor.components
        twins = {s: self.names.get(s.name, s) for s in self._symbols(tensor) if not s.is_Dummy}
        values = {old: field.symbol(new) for old, new in twins.items() if old != new}
        if tensor.chart is self.chart and not values:
            return theirs
        move = tensor.chart.field.substitution(values, field)
        return Components(self.chart, theirs.rank, lambda *index: move(theirs[index]), theirs.symmetry)

    def _tabulated(self, side: Indexed, letters: Sequence[str]) -> Table:
        entries = {
            tuple(axes.values()): (side.at(axes), lambda axes=axes: side.written(axes))
            for axes in indexed.assignments(self.chart, letters)
        }
        return Table((self.chart.dimension,) * len(letters), entries)  # type: ignore[arg-type]

    def _table(self, side: Any, shape: tuple[int, ...]) -> Table:
        indices = list(itertools.product(*map(range, shape)))
        side = side if isinstance(side, Indexed) else self.side(side)
        own = (self.chart.dimension,) * len(side.slots) if isinstance(side, Indexed) else _shape(side)
        if isinstance(side, Indexed) and not own and (len(indices) == 1 or not side.at({})):
            return Table(shape, dict.fromkeys(indices, (side.at({}), lambda: side.written({}))))
        if own != shape and not (own == (*shape, 1) and len(shape) == 1 and not isinstance(side, Tensor)):
            raise InputError(f"the two sides have different shapes, {shape} and {own}")
        if isinstance(side, Indexed):
            return self._tabulated(side, side.letters)
        if isinstance(side, Tensor):
            values = self._components(side)
            return Table(shape, {i: (values[i], lambda i=i: values[i].expr) for i in indices})  # type: ignore[misc]
        entries = {}
        for index, entry in reading.array(side, shape, self.side, "a side").items():
            if not isinstance(entry, Indexed) or entry.slots:
                raise InputError(f"the entry at {list(index)} must be one formula, with no free index")
            entries[index] = entry.at({}), lambda entry=entry: entry.written({})
        return Table(shape, entries)  # type: ignore[arg-type]

    def equations(self, sides: Sequence[Any]) -> list[Equation]:
        """The components of side 1 = side 2, then of side 2 = side 3, and so on."""
        slots = indexed.merged(side for side in sides if isinstance(side, Indexed))
        arrays = [side for side in sides if not isinstance(side, Indexed)]
        letters = [str(slot.key) for slot in slots]
        if not arrays and (doubtful := [slot.key for slot in slots if slot.doubtful]):
            raise InputError(
                f"the index {doubtful[0]} is repeated, but not once above and once below; to sum over it, "
                f"place it so or write sum_{doubtful[0]}"
            )
        if arrays:
            shape = min(map(_shape, arrays), key=len)
            shape = shape[:1] if len(letters) == 1 and shape[1:] == (1,) else shape
            tables = [self._table(side, shape) for side in sides]
        else:
            tables = [self._tabulated(side, letters) for side in sides]
        found = []
        for part, (left, right) in enumerate(itertools.pairwise(tables)):
            for index, (lhs, typed_lhs) in left.entries.items():
                rhs, typed_rhs = right.entries[index]
                link = f"equation {part + 1}" if len(tables) > 2 else ""
                component = ", ".join(filter(None, [link, self._label(index, left.shape, letters)]))
                written = (typed_lhs(), typed_rhs()) if self.delicate else None
                found.append(Equation(component, lhs, rhs, written, index, part))
        return found

    def _label(self, index: Index, shape: tuple[int, ...], letters: Sequence[str]) -> str:
        if not index or set(shape) != {self.chart.dimension}:
            return str(list(index)) if index else ""
        names = f"[{', '.join(self.chart.coordinates[axis].name for axis in index)}]"
        return f"[{', '.join(letters)}] = {names}" if letters else names
