"""A tensor as plain SymPy data: all that printers and exporters know of it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import sympy

from infogeo_sym.algebra.domain import Domain

Index = tuple[int, ...]


@dataclass(frozen=True)
class Label:
    """A tensor's name. `order` is shown as ^(α); `comma` sets off the last index, as in Γ_ij,k.

    `latex` is the package's own markup for the name, never a user's text.
    """

    name: str
    order: sympy.Expr | None = None
    comma: bool = False
    latex: str | None = None


@dataclass(frozen=True)
class Formula:
    """`entries` holds the independent non-zero components; `symmetry(index)` is (independent index, sign).

    `arguments` are the coordinates, the constants and then any other symbol that occurs, all on `domain`.
    """

    label: Label
    variance: str
    coordinates: tuple[sympy.Symbol, ...]
    arguments: tuple[sympy.Symbol, ...]
    entries: Mapping[Index, sympy.Expr]
    symmetry: Callable[[Index], tuple[Index, int]]
    domain: Domain
    conditions: sympy.Basic

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.coordinates),) * len(self.variance)

    def layout(self) -> list[tuple[sympy.Expr, int]]:
        """Every component in row-major order, as an entry and a sign; a zero has sign 0."""
        found = map(self.symmetry, itertools.product(*map(range, self.shape)))
        return [
            (self.entries[at], sign) if sign and at in self.entries else (sympy.S.Zero, 0)
            for at, sign in found
        ]
