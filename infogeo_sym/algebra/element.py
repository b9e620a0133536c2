"""An element of a field: a polynomial over a product of tabled factors."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import fmpq

from infogeo_sym.algebra.polynomials import (
    Monomial,
    Poly,
    Powers,
    bits,
    merge,
    multiply,
    probe,
    raised,
    support,
)
from infogeo_sym.errors import DomainError

if TYPE_CHECKING:
    from sympy import Expr, Symbol

    from infogeo_sym.algebra.field import Field
    from infogeo_sym.algebra.ring import Ring

Operand: TypeAlias = "Element | int | Fraction"


class Element:
    """An immutable member of a field. It is false exactly when its normal form is zero.

    `==` compares representations, which suits dictionaries; test `not (a - b)` for equal values.
    """

    __slots__ = ("_factored", "_hash", "_numerator", "_support", "addends", "below", "field")

    def __init__(self, ring: Ring, numerator: Poly, below: Powers) -> None:
        self.field: Field = ring  # type: ignore[assignment]
        self._numerator = numerator
        self.below = below
        self._support = -1
        self._hash = 0
        self.addends: Callable[[], list[Element]] | None = None
        self._factored: tuple[fmpq, Powers] | None = None

    @property
    def numerator(self) -> Poly:
        if self._numerator.context() is not self.field._context:
            self._numerator = self.field.lift(self._numerator)
        return self._numerator

    @property
    def support(self) -> int:
        """The generators that occur at the top level, as a bit mask."""
        if self._support < 0:
            mask = support(self._numerator)
            for number in self.below:
                mask |= self.field.factor_support[number]
            self._support = mask
        return self._support

    @property
    def size(self) -> int:
        return len(self._numerator) + len(self.below)

    @property
    def rational(self) -> Fraction | None:
        """The value, if it is a rational number."""
        if self.below or len(self._numerator) > 1 or self._numerator.total_degree() > 0:
            return None
        value = self._numerator.leading_coefficient()
        return Fraction(int(value.p), int(value.q))

    @property
    def integer(self) -> int | None:
        """The value, if it is an integer."""
        value = self.rational
        return value.numerator if value is not None and value.denominator == 1 else None

    @property
    def expr(self) -> Expr:
        """The element as a factored SymPy expression."""
        return self.field.surface.expression(self)

    def factored(self) -> tuple[fmpq, Powers]:
        """A non-zero element as a rational times integer powers of tabled factors."""
        if self._factored is None:
            coefficient, powers = self.field.factorize(self.numerator)
            self._factored = coefficient, merge(powers, {n: -p for n, p in self.below.items()})
        return self._factored

    def parts(self) -> list[Element]:
        """Elements whose sum this is."""
        return self.addends() if self.addends else [self]

    def inherit(self, source: Element, linear: Callable[[Element], Element]) -> Element:
        """Note that this new element is a linear map's image of `source`, and so of its addends."""
        if source.addends and self:
            self.addends = lambda: [linear(part) for part in source.parts()]
        return self

    def top(self) -> Element:
        """The numerator as an element."""
        return Element(self.field, self._numerator, {})

    def bottom(self) -> Element:
        """The denominator as an element."""
        return self.field.assemble(fmpq(1), self.below)

    def collect(self, mask: int) -> dict[Monomial, Element]:
        """The coefficients of the monomials in the generators of `mask`, over the whole denominator."""
        ring = self.field
        pending: list[tuple[Monomial, Poly]] = [((), self.numerator)]
        for index in bits(mask & self.support):
            variable, split = ring.variable(index), []
            for key, poly in pending:
                power = 0
                while not poly.is_zero():
                    step = int(poly.term_content().degrees()[-1 - index]) if power else 0
                    power += step
                    poly, rest = divmod(poly / variable**step if step else poly, variable)
                    if not rest.is_zero():
                        split.append(((*key, (index, power)) if power else key, rest))
                    power += 1
            pending = split
        result = {}
        for key, poly in pending if self else ():
            below = self.below.copy()
            result[key] = Element(ring, ring.cancel(poly, below, self.below), below)
        return result

    def coefficients(self, index: int) -> list[Element]:
        """The coefficients of the powers of one generator in the numerator, over the denominator."""
        found = {key[0][1] if key else 0: value for key, value in self.collect(1 << index).items()}
        return [found.get(power, self.field.zero) for power in range(max(found, default=0) + 1)]

    def diff(self, symbol: Symbol) -> Element:
        return self.field.differentiate(self, symbol)

    def depends_on(self, *symbols: Symbol) -> bool:
        return bool(self.support & self.field.dependents(*symbols))

    def _coerce(self, other: Operand) -> Element:
        return other if isinstance(other, Element) else self.field.constant(other)

    def __bool__(self) -> bool:
        return not self._numerator.is_zero()

    def __hash__(self) -> int:
        if not self._hash:
            poly = self._numerator
            size = poly.context().nvars()
            self._hash = hash((poly(*probe(size)), frozenset(self.below.items())))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Element)
            and self.field is other.field
            and self.below == other.below
            and self.numerator == other.numerator
        )

    def __neg__(self) -> Element:
        result = Element(self.field, -self._numerator, self.below)
        if self._factored is not None:
            result._factored = -self._factored[0], self._factored[1]
        return result.inherit(self, Element.__neg__) if self.addends else result

    def __add__(self, other: Operand) -> Element:
        return self.field.sum((self, self._coerce(other)))

    __radd__ = __add__

    def __sub__(self, other: Operand) -> Element:
        return self.field.sum((self, -self._coerce(other)))

    def __rsub__(self, other: Operand) -> Element:
        return -self + other

    def __mul__(self, other: Operand) -> Element:
        ring = self.field
        if not self or not other:
            return ring.zero
        if not isinstance(other, Element):
            result = Element(ring, self._numerator * fmpq(other.numerator, other.denominator), self.below)
            return result.inherit(self, lambda part: part * other)
        mine, theirs = self.below.copy(), other.below.copy()
        a = ring.cancel(self.numerator, theirs, other.below) if theirs else self.numerator
        b = ring.cancel(other.numerator, mine, self.below) if mine else other.numerator
        poly, below = multiply(a, b), merge(mine, theirs)
        if ring._relations and (reduced := ring.reduce(poly)) is not poly:
            poly = ring.cancel(reduced, below, list(below))
        result = Element(ring, poly, below)
        if bool(self.addends) != bool(other.addends):
            long, short = (self, other) if self.addends else (other, self)
            return result.inherit(long, short.__mul__) if short.size < 10 else result
        return result

    __rmul__ = __mul__

    def __truediv__(self, other: Operand) -> Element:
        if not isinstance(other, Element) and other:
            return self * Fraction(1, other)
        return self * self._coerce(other) ** -1

    def __rtruediv__(self, other: Operand) -> Element:
        return self**-1 * other

    def __pow__(self, n: int) -> Element:
        ring = self.field
        if n < 0:
            if not self:
                raise DomainError("a formula divides by zero")
            coefficient, powers = self.factored()
            return ring.assemble(coefficient**n, {number: power * n for number, power in powers.items()})
        if n < 2:
            return self if n else ring.one
        poly, below = raised(self.numerator, n), {number: p * n for number, p in self.below.items()}
        if ring._relations and (reduced := ring.reduce(poly)) is not poly:
            poly = ring.cancel(reduced, below, list(below))
        return Element(ring, poly, below)

    def __repr__(self) -> str:
        return f"<{self.expr}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self.field).convert, (self.field, self.expr)
