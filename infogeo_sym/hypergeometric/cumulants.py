"""The Hessian manifold of a long sum of exponentials, written in its cumulants.

Multiplied out, the curvature of ψ = log Σ c·exp(θ·s) has about (3n)^n times as many terms as the sum, in
n coordinates. So each derivative of ψ is one generator of the field, whose derivative is the next.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import sympy

from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached
from infogeo_sym.errors import LimitError
from infogeo_sym.geometry import formulas
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, Index, symmetric
from infogeo_sym.geometry.constructors import Hessian

COORDINATES = 6  # for the inverse metric, whose determinant has about n!/2 terms


class Cumulants(Hessian):
    """ψ = log Σ terms + a linear function, where each term is c·exp(θ·s) for its row s of `statistics`."""

    def __init__(
        self,
        chart: Chart,
        potential: sympy.Expr,
        terms: Sequence[sympy.Expr],
        statistics: Sequence[Sequence[sympy.Rational]],
    ) -> None:
        super().__init__(chart, potential)
        self._terms, self._statistics = terms, statistics

    @cached
    def _formulas(self) -> tuple[dict[Index, sympy.Expr], dict[Index, sympy.Expr]]:
        return {}, {}

    def _sum(self, index: Index) -> sympy.Expr:
        """Σ s_i s_j … c·exp(θ·s)."""
        known = self._formulas[0]
        if index not in known:
            pairs = zip(self._statistics, self._terms, strict=True)
            known[index] = sympy.Add(*(math.prod(s[i] for i in index) * term for s, term in pairs))
        return known[index]

    def _formula(self, index: Index) -> sympy.Expr:
        """The cumulant, from E[s_I] = Σ κ_J E[s_(I∖J)] over the J ⊆ I that hold the first index."""
        known, rest = self._formulas[1], index[1:]
        if index not in known:
            lower = (
                self._formula((index[0], *itertools.compress(rest, inside)))
                * self._sum(tuple(i for i, taken in zip(rest, inside, strict=True) if not taken))
                for inside in itertools.product((False, True), repeat=len(rest))
                if not all(inside)
            )
            known[index] = (self._sum(index) - sympy.Add(*lower)) / self._sum(())
        return known[index]

    def _cumulant(self, *axes: int) -> Element:
        field, index = self.chart.field, tuple(sorted(axes))
        return field.generator(
            ("cumulant", index),
            "integral",  # a sum that the field does not look into, so the curvature names its parts
            [field.symbol(x) for x in self.coordinates],
            lambda: self._formula(index),
            partial=lambda k: self._cumulant(*index, k),
        )

    def derive_metric(self) -> Components:
        return Components(self.chart, 2, self._cumulant, symmetric)

    @cached
    def _inversion(self) -> tuple[Components, Components]:
        if self.dimension > COORDINATES:
            raise LimitError(
                f"the inverse metric and the curvature are formulas for at most {COORDINATES} odds ratios, "
                f"not {self.dimension}; the metric at a point is covariance(p), at any size"
            )
        return formulas.invert(self.g)
