"""Signs of elements on the domain, by proof only.

A polynomial is expanded about the ends of its last generator's range (Taylor's coefficients on a
half-line, Bernstein's on an interval); if the coefficients share a sign, so does the polynomial.
"""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, NamedTuple

import sympy

from infogeo_sym.algebra.balls import sign_at
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.polynomials import bits

if TYPE_CHECKING:
    from infogeo_sym.algebra.field import Field

LARGEST = 300  # terms; the search is exponential in the worst case, and larger factors rarely yield
STEPS = 400  # factors examined for one question


class Sign(NamedTuple):
    """value·e ≥ 0 on the whole domain, and > 0 if strict."""

    value: int
    strict: bool


class Signs:
    """The prover of signs for one field."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self._known: dict[int, Sign | None] = {}
        self._open: set[int] = set()
        self._nonzero: set[int] = set()
        self._steps = 0
        self._ranges: dict[int, Range] = {}
        self._facts: list[tuple[Element, bool]] | None = None

    def of(self, element: Element) -> int | None:
        """+1 if element ≥ 0 throughout, −1 if ≤ 0, 0 for zero, None if not proved."""
        sign = self._sign(element) if element else Sign(0, False)
        return sign.value if sign else None

    def is_positive(self, element: Element) -> bool:
        return bool(element) and self._sign(element) == (1, True)

    def is_nonnegative(self, element: Element) -> bool:
        return self.of(element) in (0, 1)

    def decide(self, condition: sympy.Basic, convert: object = None) -> bool | None:
        """Whether a SymPy boolean holds on the whole domain, nowhere on it, or neither is proved."""
        to_element = convert if callable(convert) else self.field.convert
        if condition in (sympy.true, sympy.false):
            return bool(condition)
        if isinstance(condition, sympy.Not):
            inner = self.decide(condition.args[0], convert)
            return None if inner is None else not inner
        if isinstance(condition, sympy.And | sympy.Or):
            decisive = isinstance(condition, sympy.Or)
            parts = [self.decide(part, convert) for part in condition.args]
            return decisive if decisive in parts else None if None in parts else not decisive
        if not isinstance(condition, sympy.Rel):
            return None
        if condition.lhs.is_infinite or condition.rhs.is_infinite:
            sides = [side if side.is_infinite else 0 for side in condition.args]
            return bool(condition.func(*sides))
        gap = to_element(condition.lhs) - to_element(condition.rhs)
        sign = self._sign(gap) if gap else Sign(0, True)
        if sign is None:
            return None
        outcomes = {bool(condition.func(v, 0)) for v in ([sign.value] if sign.strict else [sign.value, 0])}
        return outcomes.pop() if len(outcomes) == 1 else None

    def _sign(self, element: Element) -> Sign | None:
        if element.size > LARGEST:
            return None
        coefficient, powers = element.factored()
        value, strict = 1 if coefficient > 0 else -1, True
        for number, power in powers.items():
            sign = self.of_factor(number)
            if sign is None and power % 2:
                return None
            if sign is not None and power % 2:
                value *= sign.value
            strict = strict and (power < 0 or number in self._nonzero or (sign is not None and sign.strict))
        return Sign(value, strict)

    def of_factor(self, number: int) -> Sign | None:
        """The sign of an irreducible factor of the ring's table."""
        if self._facts is None:
            self._learn()
        if number in self._known:
            return self._known[number]
        outermost = not self._open
        self._steps = 0 if outermost else self._steps + 1
        if number in self._open or self._steps > STEPS:
            return None
        self._open.add(number)
        try:
            sign = self._prove(self.field.factor(number))
        finally:
            self._open.discard(number)
        if outermost or (sign is not None and sign.strict):  # a nested failure may be owed to a cycle
            self._known[number] = sign
        return sign

    def _learn(self) -> None:
        """Take in the domain's joint conditions."""
        self._facts = []
        for condition in self.field.domain.conditions:
            if isinstance(condition, sympy.Rel) and condition.rel_op in ("<", "<=", ">", ">="):
                if (
                    condition.lhs.is_Symbol
                    and condition.rhs.is_Rational
                    and condition not in self.field.domain.where
                ):
                    continue
                fact = self.field.convert(condition.gts) - self.field.convert(condition.lts)
                self.assume(fact, strict=condition.rel_op in "<>")
        for condition in self.field.domain.where:
            if isinstance(condition, sympy.Ne) and (gap := self.field.convert(condition.lhs - condition.rhs)):
                self._nonzero.update(gap.factored()[1])

    def assume(self, fact: Element, *, strict: bool) -> None:
        """Take it as given that fact ≥ 0, or > 0 if strict."""
        if self._facts is None:
            self._learn()
        if not fact or self._facts is None:
            return
        coefficient, powers = fact.factored()
        signs = {number: self.of_factor(number) for number, power in powers.items() if power % 2}
        unknown = [number for number, sign in signs.items() if sign is None]
        self._known = {number: sign for number, sign in self._known.items() if sign is not None}
        if strict:
            self._known |= {number: Sign(sign.value, True) for number, sign in signs.items() if sign}
        others = [self._known.get(number) for number in powers if number not in unknown]
        if len(unknown) == 1 and (strict or all(sign and sign.strict for sign in others)):
            negatives = (coefficient < 0) + sum(sign.value < 0 for sign in signs.values() if sign)
            self._known[unknown[0]] = Sign((-1) ** negatives, strict)
            self._facts.append((self.field.factor(unknown[0]) * (-1) ** negatives, strict))

    def _prove(self, poly: Element) -> Sign | None:
        field = self.field
        if not field.free_symbols(poly) and not poly.expr.has(sympy.core.function.AppliedUndef):
            value = sign_at(poly.expr, {})
            return Sign(value, True) if value else None
        if poly.size > LARGEST:
            return None
        weak = None
        for index in itertools.islice(reversed(list(bits(poly.support))), 1 if len(self._open) > 1 else 3):
            coefficients = poly.coefficients(index)
            for extent in self._extents(index):
                sign = self._on_range(coefficients, extent)
                if sign is not None and sign.strict:
                    return sign
                weak = weak or sign
            sign = self._on_line(coefficients)
            if sign is not None and sign.strict:
                return sign
            weak = weak or sign
        return self._by_norm(poly) or weak

    def _by_norm(self, poly: Element) -> Sign | None:
        """a + b·√c has the sign of a if a² > b²c, and that of b if a² < b²c."""
        for generator in reversed(self.field.members(poly.support)):
            square = generator.element**2
            if generator.kind in ("root", "abs") and not square.support >> generator.index & 1:
                a, b = poly.coefficients(generator.index)
                norm = a * a - b * b * square
                side = self._sign(norm) if norm and a else None
                lead = self._sign(a if side.value > 0 else b) if side and side.strict else None
                return lead and Sign(lead.value, True)
        return None

    def _extents(self, index: int) -> list[Range]:
        """The generator's own range, then the ranges that facts linear in it give."""
        if index not in self._ranges:
            bounds = self.field.generators[index].bounds
            self._ranges[index] = bounds() if bounds else Range()
        own = self._ranges[index]
        lows, highs = [(own.low, own.low_closed)], [(own.high, own.high_closed)]
        for fact, strict in self._facts or ():
            if fact.support >> index == 1 and len(line := fact.coefficients(index)) == 2:
                slope = self._sign(line[1])
                if slope is not None and slope.strict:
                    (lows if slope.value > 0 else highs).append((-line[0] / line[1], not strict))
        return [
            Range(low, high, False, low_closed, high_closed)
            for (low, low_closed), (high, high_closed) in itertools.product(lows, highs)
            if low is not None or high is not None
        ]

    def _on_range(self, coefficients: list[Element], extent: Range) -> Sign | None:
        if extent.low is None:
            mirrored = [-c if k % 2 else c for k, c in enumerate(coefficients)]
            return self._on_range(mirrored, Range(-extent.high, None, low_closed=extent.high_closed))
        shifted = _shift(coefficients, extent.low)
        if extent.high is None:
            return self._shared(shifted, [0] if extent.low_closed else [])
        width = extent.high - extent.low
        scaled = [c * width**k for k, c in enumerate(shifted)]
        bernstein = _shift(scaled[::-1], self.field.one)[::-1]
        return self._shared(bernstein, [0] * extent.low_closed + [-1] * extent.high_closed)

    def _on_line(self, coefficients: list[Element]) -> Sign | None:
        """The sign for any real value of the generator: even powers only, or a negative discriminant."""
        if not any(coefficients[1::2]):
            return self._shared(coefficients, [0])
        if len(coefficients) != 3:
            return None
        c, b, a = coefficients
        lead, room = self._sign(a), 4 * a * c - b * b
        gap = self._sign(room) if room else Sign(1, False)
        if lead is None or not lead.strict or gap is None or gap.value < 0:
            return None
        return Sign(lead.value, gap.strict)

    def _shared(self, coefficients: list[Element], closed: list[int]) -> Sign | None:
        """The common sign of the coefficients; at a closed end only one of them counts."""
        signs: list[Sign | None] = []
        value = 0
        for coefficient in coefficients:
            sign = self._sign(coefficient) if coefficient else None
            if coefficient and (sign is None or sign.value == -value):
                return None
            value = sign.value if sign else value
            signs.append(sign)
        strict = [sign is not None and sign.strict for sign in signs]
        return Sign(value, any(strict) and all(strict[k] for k in closed)) if value else None


def _shift(coefficients: list[Element], origin: Element) -> list[Element]:
    """The coefficients of p(origin + t), by Horner's scheme."""
    shifted = list(coefficients)
    for done in range(len(shifted) - 1 if origin else 0):
        for k in range(len(shifted) - 2, done - 1, -1):
            shifted[k] = shifted[k] + origin * shifted[k + 1]
    return shifted
