"""The answer to a claim."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import mpmath
import sympy

from infogeo_sym.algebra.domain import describe


@dataclass(frozen=True)
class Witness:
    """A point of the domain at which the two sides differ, and their values there."""

    point: dict[sympy.Symbol, sympy.Expr]
    component: str
    lhs: mpmath.mpf
    rhs: mpmath.mpf

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.component, self.point and f"at {describe(self.point)}"]))
        return f"{place}{': ' * bool(place)}{mpmath.nstr(self.lhs, 15)} ≠ {mpmath.nstr(self.rhs, 15)}"


@dataclass(frozen=True)
class Verdict:
    """True only when proved. Numeric agreement alone is "undecided", with the `digits` that agreed."""

    status: Literal["proved", "refuted", "undecided"]
    claim: str = ""
    witness: Witness | None = None
    digits: int = 0

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        detail = f"; the sides agree to {self.digits} digits" if self.digits else ""
        return f"{self.status}{': ' * bool(self.claim)}{self.claim}{f'; {self.witness}' if self.witness else detail}"
