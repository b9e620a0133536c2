"""What a numeric function computes: the distinct entries of some tensors, and where each one goes."""

from __future__ import annotations

import itertools
import keyword
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import sympy

from infogeo_sym.algebra.calculus import symbols_of
from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import InputError
from infogeo_sym.export.formula import Formula

# A tensor's shape, and its non-zero components as (flat position, number of the entry, sign).
Layout = tuple[tuple[int, ...], tuple[tuple[int, int, int], ...]]

_RESERVED = re.compile(
    r"t\d+|f|sure|integrals|abs|type|float|ArithmeticError|ValueError|_.*|.*_(kernel|domain|part\d+)"
)


def identifiers(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Distinct Python names that resemble a user's, and that no generated code uses for anything else."""
    found: list[str] = []
    taken = set(reserved)
    for text in names:
        name = "".join(c if f"x{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", text[:60]))
        name = unicodedata.normalize(
            "NFKC", name if name[:1].isidentifier() and name[0] != "_" else f"x{name}"
        )
        while keyword.iskeyword(name) or _RESERVED.fullmatch(name) or name in taken:
            name += "_"
        found.append(name)
        taken.add(name)
    return found


def _sign(extent: Range) -> int:
    for sign, end, closed in ((1, extent.low, extent.low_closed), (-1, extent.high, extent.high_closed)):
        if end is not None and ((sign * end).is_positive or (not closed and (sign * end).is_nonnegative)):
            return sign
    return 0


@dataclass(frozen=True, eq=False)
class Task:
    """`conditions` must hold beyond the `domain`. If `several`, the result is a tuple of tensors."""

    arguments: tuple[sympy.Symbol, ...]
    domain: Domain
    conditions: tuple[sympy.Basic, ...]
    entries: tuple[sympy.Expr, ...]
    layouts: tuple[Layout, ...]
    several: bool

    @classmethod
    def of(cls, formulas: Formula | Sequence[Formula]) -> Task:
        several = not isinstance(formulas, Formula)
        parts = [formulas] if isinstance(formulas, Formula) else list(formulas)
        if not parts or any(part.coordinates != parts[0].coordinates for part in parts):
            raise InputError("one numeric function needs one or more tensors in the same coordinates")
        domain = parts[0].domain
        for part in parts[1:]:
            ranges = part.domain.ranges
            if clash := [s for s in ranges if domain.ranges.get(s, ranges[s]) != ranges[s]]:
                raise InputError(f"the tensors give {clash[0]} different ranges; export them one by one")
            domain = domain.extended(ranges, part.domain.where)
        numbers: dict[sympy.Expr, int] = {}
        layouts = []
        for part in parts:
            places = [
                (position, numbers.setdefault(expr, len(numbers)), sign)
                for position, (expr, sign) in enumerate(part.layout())
                if sign
            ]
            layouts.append((part.shape, tuple(places)))
        arguments = dict.fromkeys(itertools.chain(*(part.arguments for part in parts)))
        conditions = dict.fromkeys(
            condition
            for part in parts
            for condition in sorted(sympy.And.make_args(part.conditions), key=sympy.default_sort_key)
            if condition is not sympy.true
        )
        return cls(tuple(arguments), domain, tuple(conditions), tuple(numbers), tuple(layouts), several)

    @property
    def names(self) -> list[str]:
        return identifiers(symbol.name for symbol in self.arguments)

    @property
    def signs(self) -> dict[sympy.Symbol, int]:
        """1 or −1 for an argument whose range fixes its sign, else 0."""
        return {symbol: _sign(self.domain.range_of(symbol)) for symbol in self.arguments}

    @property
    def integers(self) -> list[sympy.Symbol]:
        return [symbol for symbol in self.arguments if self.domain.range_of(symbol).integer]

    @property
    def requirements(self) -> list[sympy.Basic]:
        """All that must hold of a point, but for being an integer."""
        known = set(self.arguments)
        ranges = [c for symbol in self.arguments for c in self.domain.range_of(symbol).conditions(symbol)]
        return [c for c in (*ranges, *self.domain.where, *self.conditions) if symbols_of(c) <= known]

    @exclusive
    def derivative(self, argument: int) -> Task:
        """The same tensors differentiated in one argument, in the field, so that what cancels is gone."""
        symbol = self.arguments[argument]
        field = Field(self.domain)
        slopes = [
            field.convert(entry).diff(symbol).expr if symbol in symbols_of(entry) else sympy.S.Zero
            for entry in self.entries
        ]
        numbers = {expr: k for k, expr in enumerate(dict.fromkeys(s for s in slopes if s != 0))}
        layouts = tuple(
            (shape, tuple((at, numbers[slopes[k]], sign) for at, k, sign in places if slopes[k] != 0))
            for shape, places in self.layouts
        )
        return replace(self, entries=tuple(numbers), layouts=layouts)
