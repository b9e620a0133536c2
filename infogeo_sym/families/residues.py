"""Σ a_k b_k for the Taylor coefficients of two rational functions with no pole in the closed unit disc.

The sum is that of the residues of a(z) b(1/z)/z inside the circle. It is taken modulo the reversed
denominator of b, so no root is ever computed and repeated or complex roots need no special case.
"""

from __future__ import annotations

from dataclasses import dataclass

from infogeo_sym.algebra import linear
from infogeo_sym.algebra.element import Element
from infogeo_sym.errors import StructureError

Polynomial = tuple[Element, ...]  # from the constant term up


@dataclass(frozen=True)
class Ratio:
    """top/bottom, with bottom(0) = 1 and one coefficient more in the bottom than in the top."""

    top: Polynomial
    bottom: Polynomial


def reflections(polynomial: Polynomial) -> list[Element] | None:
    """Schur–Cohn's coefficients: all roots lie outside the circle just if each is in (−1, 1).

    None if one of them is identically ±1.
    """
    found, rest = [], list(polynomial)
    while len(rest) > 1:
        k = rest[-1] / rest[0]
        if not 1 - k * k:
            return None
        found.append(k)
        rest = [a - k * b for a, b in zip(rest[:-1], reversed(rest), strict=False)]
    return found


class Residues:
    """Arithmetic modulo z^d·bottom(1/z), whose roots are the poles of 1/bottom(1/z)."""

    def __init__(self, bottom: Polynomial) -> None:
        self.field, self.degree = bottom[0].field, len(bottom) - 1
        self._modulus = bottom[:0:-1]  # the leading 1 is left out
        self._inverses: dict[Polynomial, list[Element]] = {}
        self._ratios: dict[Ratio, list[Element]] = {}

    def shifted(self, value: list[Element]) -> list[Element]:
        """z·value."""
        lower = [self.field.zero, *value[:-1]]
        return [entry - value[-1] * m for entry, m in zip(lower, self._modulus, strict=True)]

    def times(self, polynomial: Polynomial | list[Element], value: list[Element]) -> list[Element]:
        rows = [value]
        for _ in polynomial[1:]:
            rows.append(self.shifted(rows[-1]))
        return [self.field.dot(zip(polynomial, column, strict=True)) for column in zip(*rows, strict=True)]

    @property
    def one(self) -> list[Element]:
        return [self.field.one] + [self.field.zero] * (self.degree - 1)

    def of(self, ratio: Ratio) -> list[Element]:
        """A ratio's remainder."""
        if ratio.bottom not in self._inverses:
            rows = [self.times(ratio.bottom, self.one)]
            for _ in range(self.degree - 1):
                rows.append(self.shifted(rows[-1]))
            inverse = linear.invert(rows).inverse
            if inverse is None:
                raise StructureError("the system has a pole or a zero on the unit circle")
            self._inverses[ratio.bottom] = inverse[0]
        if ratio not in self._ratios:
            self._ratios[ratio] = self.times(ratio.top, self._inverses[ratio.bottom])
        return self._ratios[ratio]

    def pairing(self, value: list[Element], top: Polynomial) -> Element:
        """Σ a_k b_k, where `value` is the remainder of a, and b = top/bottom."""
        return self.times(top[::-1], value)[-1]
