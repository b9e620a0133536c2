"""A divergence between members, with its Taylor polynomial where the two points meet."""

from __future__ import annotations

import math

import sympy

from infogeo_sym.algebra.calculus import replace_symbols, switches
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.components import needs
from infogeo_sym.geometry.points import Values
from infogeo_sym.geometry.tensor import Tensor

Bend = tuple[sympy.Expr, sympy.Expr]  # f″(1) and f‴(1)


def power_bend(exponent: sympy.Expr | int, scale: sympy.Expr | int = 1) -> Bend:
    """The bend of an f with f″ = scale·t^(exponent − 2); exponent 0 is −log t."""
    return sympy.S.One * scale, sympy.S.One * scale * (exponent - 2)


class MemberDivergence(Tensor):
    """A divergence between two `ends` in a family that is ∫ p f(q/p) to third order in their distance."""

    def __init__(self, plain: Tensor, family: Family, ends: list[Values], bend: Bend) -> None:
        super().__init__(plain.components, plain.label)
        self.family, self.ends, self.bend = family, ends, bend

    @exclusive
    def germ(self, meet: Values) -> sympy.Expr | None:
        """f″/2 · (g_ij dⁱdʲ + Γ^(−1)_ij,k dⁱdʲdᵏ) + f‴/6 · C_ijk dⁱdʲdᵏ at p, with d = q − p.

        `from_divergence` differentiates this in place of a formula with integrals or kinks. It is None
        for any other formula, and if the points do not coincide when their symbols `meet`.
        """
        family, (p, q) = self.family, self.ends
        if self.is_closed_form and not switches(self.expr):
            return None
        if any(replace_symbols(q[x], meet) != replace_symbols(p[x], meet) for x in p):
            return None
        if needs(family.g, family.c):
            return None
        second, third = self.bend
        steps = [q[x] - p[x] for x in family.coordinates]
        parts = (family.g, second / 2), (family.nabla(-1).lower, second / 2), (family.c, third / 6)
        return sympy.Add(
            *(
                weight * replace_symbols(part[index].expr, p) * math.prod(steps[i] for i in index)
                for part, weight in parts
                for index in part.indices()
            )
        )
