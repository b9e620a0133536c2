"""The answer to a claim."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import mpmath
import sympy

from infogeo_sym.algebra.domain import describe


@dataclass(frozen=True)
class Witness:
    """A point of the domain at which the two sides differ, and their values there.

    A side with no real value is NaN. `difference` is lhs − rhs, right even when the sides print alike.
    `instance` gives the functions that were put for the undefined ones, as (f(x), formula).
    """

    point: dict[sympy.Symbol, sympy.Expr]
    component: str
    lhs: mpmath.mpf
    rhs: mpmath.mpf
    difference: mpmath.mpf | None = None
    instance: tuple[tuple[sympy.Expr, sympy.Expr], ...] = ()

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.component, f"at {describe(self.point)}" if self.point else ""]))
        left, right = _shown(self.lhs), _shown(self.rhs)
        text = f"{place}{': ' * bool(place)}{left} ≠ {right}"
        if left[:12] == right[:12] and self.difference is not None:
            text += f" (they differ by {mpmath.nstr(self.difference, 3)})"
        functions = ", ".join(f"{call} = {formula}" for call, formula in self.instance)
        return f"{text}, for {functions}" if functions else text

    def as_dict(self) -> dict[str, Any]:
        """The witness as plain data for JSON; numbers are text, so that none loses digits."""
        return {
            "component": self.component,
            "point": {str(symbol): str(value) for symbol, value in self.point.items()},
            "lhs": _shown(self.lhs),
            "rhs": _shown(self.rhs),
            "difference": None if self.difference is None else mpmath.nstr(self.difference, 3),
            "instance": {str(call): str(formula) for call, formula in self.instance},
        }


def _shown(value: mpmath.mpf) -> str:
    return "no real value" if mpmath.isnan(value) else str(mpmath.nstr(value, 15))


@dataclass(frozen=True)
class Verdict:
    """True only when proved. Numeric agreement alone is "undecided", with the `digits` that agreed.

    `scope` says for what the verdict holds, `slip` what would mend a refuted claim, and `reason` why
    a claim stayed undecided. `note` says how notation with two meanings was read.
    """

    status: Literal["proved", "refuted", "undecided"]
    claim: str = ""
    witness: Witness | None = None
    digits: int = 0
    scope: str = ""
    slip: str = ""
    reason: str = ""
    note: str = ""

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def detail(self) -> str:
        """The scope of a proof, the witness and slip of a refutation, or what is known short of either."""
        parts = [
            self.scope if self else "",
            str(self.witness or ""),
            self.slip and f"likely slip: {self.slip}",
            f"the sides agree to {self.digits} digits" if self.digits else "",
            self.reason,
            self.note,
        ]
        return "; ".join(filter(None, parts))

    def __repr__(self) -> str:
        return "; ".join(filter(None, [f"{self.status}{': ' * bool(self.claim)}{self.claim}", self.detail]))

    def as_dict(self) -> dict[str, Any]:
        """The verdict as plain data for JSON."""
        return vars(self) | {"witness": self.witness and self.witness.as_dict()}
