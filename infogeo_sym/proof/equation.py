"""One component of a claim."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from infogeo_sym.algebra.element import Element


@dataclass(frozen=True)
class Equation:
    """lhs = rhs in a field, at one `index` of a tensor claim; `part` numbers the links of a = b = c.

    A normal form speaks of points in general position only. So where a side was typed with a root, a
    logarithm, a step or the like, `written` keeps both sides as they were typed.
    """

    component: str
    lhs: Element
    rhs: Element
    written: tuple[sympy.Expr, sympy.Expr] | None = None
    index: tuple[int, ...] = ()
    part: int = 0

    @property
    def sides(self) -> tuple[sympy.Expr, sympy.Expr]:
        return self.written or (self.lhs.expr, self.rhs.expr)
