"""Expectations that follow from ∫p = 1 alone: E[∂^k p / p] = 0 for every derivative of the density."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import sympy

from infogeo_sym.algebra import linear
from infogeo_sym.algebra.element import Element

MOST = 20  # identities; the linear algebra beyond this costs seconds and has not been seen to succeed
LARGEST = 400  # terms in one of them


class Identities:
    """If f = c + Σ c_k ∂^k p/p with coefficients free of the sample, then E[f] = c.

    This closes the generalised Poisson family, whose sums are not hypergeometric.
    """

    def __init__(
        self, scores: Sequence[Element], sample: Sequence[sympy.Symbol], coordinates: Sequence[sympy.Symbol]
    ) -> None:
        self.scores, self.sample, self.coordinates = scores, sample, coordinates
        self._ratios: dict[tuple[int, ...], Element] = {(): scores[0].field.one}

    def _ratio(self, index: tuple[int, ...]) -> Element:
        if index not in self._ratios:
            lower = self._ratio(index[:-1])
            self._ratios[index] = lower.diff(self.coordinates[index[-1]]) + lower * self.scores[index[-1]]
        return self._ratios[index]

    def expectation(self, f: Element, highest: int) -> Element | None:
        """E[f] by the derivatives up to the order `highest`, or None."""
        field, axes = f.field, range(len(self.coordinates))
        mask, indices = field.dependents(*self.sample), list[tuple[int, ...]]()
        tied = mask & field.dependents(*self.coordinates)
        if any(element.support & tied for element in (f, *self.scores)):
            return None
        for order in range(highest + 1):
            indices += itertools.combinations_with_replacement(axes, order)
            if len(indices) > MOST or any(self._ratio(index).size > LARGEST for index in indices):
                return None
            found = linear.combination(f, [self._ratio(index) for index in indices], mask)
            if found is not None:
                return found.get(0, field.zero)
        return None
