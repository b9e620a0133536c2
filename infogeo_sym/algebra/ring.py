"""Rational functions over Q in a growing list of variables, some of them algebraic.

A denominator is a product of irreducible factors from the ring's table, so cancelling is trial
division and never a gcd. A numerator is reduced by the relations r^k = P of the algebraic variables.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx
from flint.utils.flint_exceptions import DomainError as NotDivisible

from infogeo_sym import limits
from infogeo_sym.errors import DomainError, LimitError

if TYPE_CHECKING:
    from sympy import Expr, Symbol

    from infogeo_sym.algebra.field import Field

SWOLLEN = 60  # terms; a larger sum remembers its addends, which may be far shorter to write

Poly: TypeAlias = Any
Powers: TypeAlias = dict[int, int]
Monomial: TypeAlias = tuple[tuple[int, int], ...]
Operand: TypeAlias = "Element | int | Fraction"


def bits(mask: int) -> Iterator[int]:
    """The positions of the set bits, lowest first."""
    while mask:
        low = mask & -mask
        yield low.bit_length() - 1
        mask ^= low


def support(poly: Poly) -> int:
    """The variables that occur in `poly`, as a bit mask."""
    mask = 0
    for degree in poly.degrees():
        mask = mask << 1 | (degree > 0)
    return mask


def monomials(poly: Poly) -> list[tuple[Monomial, fmpq]]:
    """The terms of `poly`, each as ((variable, power), ...) and a coefficient."""
    used = [(i, -1 - i) for i in bits(support(poly))]
    return [
        (tuple([(i, int(row[at])) for i, at in used if row[at]]), coefficient)
        for row, coefficient in zip(poly.monoms(), poly.coeffs(), strict=True)
    ]


def _refuse_size(terms: int) -> None:
    if terms > limits.POLYNOMIAL_TERMS:
        raise LimitError(
            f"a formula would have over {limits.POLYNOMIAL_TERMS:,} terms when expanded; "
            "lower its powers, or fix some parameters"
        )


def _product(a: Poly, b: Poly) -> Poly:
    if len(a) * len(b) > 2000 * limits.POLYNOMIAL_TERMS:
        _refuse_size(len(a) * len(b))
    result = a * b
    _refuse_size(len(result))
    return result


def _power(poly: Poly, n: int) -> Poly:
    if len(poly) > 1 and n > 1:
        dense = math.prod(int(degree) * n + 1 for degree in poly.degrees())
        _refuse_size(min(dense, math.comb(len(poly) + n - 1, n)))
        _refuse_size((n * max(1, int(poly.total_degree()) if len(poly) > 8 else 1)) ** 2 // 16)
    return poly**n


def _line_factored(poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """What FLINT's `factor` gives for a monic polynomial of degree one, ten times sooner."""
    scale = math.lcm(*(int(c.q) for c in poly.coeffs()))
    return fmpq(1, scale), [(poly * scale, 1)]


class Ring:
    """The polynomial context, the table of irreducible factors and the algebraic relations.

    Later variables rank higher in the lexicographic order, so r^k leads r^k − P and a remainder
    applies the relation.
    """

    def __init__(self) -> None:
        self.size = 0
        self._context = fmpq_mpoly_ctx.get([f"g{i}" for i in range(7, -1, -1)], "lex")
        self._factors: list[Poly] = []
        self._factor_number: dict[str, int] = {}
        self._factor_powers: dict[tuple[int, int], Poly] = {}
        self._factorizations: dict[str, tuple[fmpq, Powers]] = {}
        self._relations: dict[int, tuple[int, Element]] = {}
        self._quadratic = 0  # the variables that are square roots, as a bit mask
        self._conjugates: dict[int, tuple[Element, Element] | None] = {}
        self.factor_support: list[int] = []
        self.factor_variable: dict[int, int] = {}
        self._variable_factor: dict[int, int] = {}
        self.zero = self.constant(0)
        self.one = self.constant(1)

    def constant(self, value: int | Fraction | fmpq) -> Element:
        if isinstance(value, Fraction):
            value = fmpq(value.numerator, value.denominator)
        return Element(self, self._context.constant(value), {})

    def add_variable(self, relation: tuple[int, Element] | None = None) -> Element:
        """A new variable r, with r^k = P if the relation (k, P) is given; P is a polynomial."""
        if self.size == self._context.nvars():
            names = [f"g{i}" for i in range(self.size + max(8, self.size // 16 * 8) - 1, -1, -1)]
            self._context = fmpq_mpoly_ctx.get(names, "lex")
        self.size += 1
        if relation is not None:
            self._relations[self.size - 1] = relation
            self._quadratic |= (relation[0] == 2) << self.size - 1
        return Element(self, self.variable(self.size - 1), {})

    def position(self, index: int) -> int:
        return self._context.nvars() - 1 - index

    def variable(self, index: int) -> Poly:
        return self._context.gen(self.position(index))

    def lift(self, poly: Poly) -> Poly:
        """`poly` in the present context, which is replaced as the ring grows."""
        return poly if poly.context() is self._context else poly.project_to_context(self._context)

    def monomial(self, powers: Iterable[tuple[int, int]], coefficient: fmpq | int = 1) -> Element:
        row = [0] * self._context.nvars()
        for index, power in powers:
            row[-1 - index] = power
        return Element(self, self._context.term(coefficient, row), {})

    def factor(self, number: int) -> Element:
        """The irreducible polynomial that stands at `number` in the table."""
        return Element(self, self._factor_power(number, 1), {})

    def _factor_power(self, number: int, power: int) -> Poly:
        poly = self._factor_powers.get((number, power))
        if poly is None or poly.context() is not self._context:
            poly = self._factor_powers[number, power] = _power(self.lift(self._factors[number]), power)
        return poly

    def _register(self, poly: Poly) -> int:
        key = str(poly)
        if key not in self._factor_number:
            number, mask = len(self._factors), support(poly)
            self.factor_support[number:] = [mask]
            self._factors.append(poly)
            if len(poly) == 1:
                self.factor_variable[number] = mask.bit_length() - 1
                self._variable_factor[mask.bit_length() - 1] = number
            self._factor_number[key] = number
        return self._factor_number[key]

    def factorize(self, poly: Poly) -> tuple[fmpq, Powers]:
        """A non-zero polynomial as a rational times powers of tabled factors."""
        content = poly.term_content()
        powers: Powers = {}
        if not content.is_one():
            poly = poly / content
            for index, power in enumerate(reversed(content.degrees())):
                if power:
                    number = self._variable_factor.get(index)
                    powers[self._register(self.variable(index)) if number is None else number] = int(power)
        lead = poly.leading_coefficient()
        if len(poly) == 1:
            return lead, powers
        poly = poly / lead
        key = str(poly)
        if key not in self._factorizations:
            unit, factors = _line_factored(poly) if poly.total_degree() == 1 else poly.factor()
            self._factorizations[key] = unit, {self._register(f): int(power) for f, power in factors}
        unit, rest = self._factorizations[key]
        return lead * unit, powers | rest

    def reduce(self, poly: Poly) -> Poly:
        """Apply the relations of the algebraic variables."""
        degrees = poly.degrees()
        for index, (power, value) in reversed(self._relations.items()):
            if degrees[-1 - index] >= power:
                poly %= self.variable(index) ** power - value.numerator
                degrees = poly.degrees()
        return poly

    def _conjugate(self, number: int) -> tuple[Element, Element] | None:
        """(c, n) with c·factor = n free of square roots; the factor divides p exactly when n divides c·p."""
        if number not in self._conjugates:
            cofactor, norm = self.one, self.factor(number)
            while (roots := norm.support & self._quadratic) and norm.size < 400:
                even = norm.coefficients(roots.bit_length() - 1)[0]
                mirror = even * 2 - norm
                cofactor, norm = cofactor * mirror, norm * mirror
            self._conjugates[number] = (
                (cofactor, norm) if norm and not roots and cofactor.size < 100 else None
            )
        return self._conjugates[number]

    def cancel(self, poly: Poly, below: Powers, suspects: Iterable[int]) -> Poly:
        """Divide the suspected factors out of `poly` and, in place, out of `below`."""
        if poly.is_zero():
            below.clear()
            return poly
        content = None
        for number in suspects:
            power = below[number]
            index = self.factor_variable.get(number)
            if index is not None:
                content = content or poly.term_content().degrees()
                shared = min(power, int(content[-1 - index]))
                if shared:
                    poly /= self._factor_power(number, shared)
                    power -= shared
            elif len(poly) > 1 or self.factor_support[number] & self._quadratic:
                factor = self._factor_power(number, 1)
                conjugate = self._conjugate(number) if self.factor_support[number] & self._quadratic else None
                try:
                    while power:
                        poly = (
                            self.reduce(poly * conjugate[0].numerator) / conjugate[1].numerator
                            if conjugate
                            else poly / factor
                        )
                        power -= 1
                except NotDivisible:
                    pass
                content = None if conjugate else content
            if power:
                below[number] = power
            else:
                del below[number]
        return poly

    def _combine(self, parts: dict[frozenset[tuple[int, int]], Poly], reduce: bool) -> Element:
        groups = [(dict(below), poly) for below, poly in parts.items() if not poly.is_zero()]
        if not groups:
            return self.zero
        common = groups[0][0].copy()
        for below, _ in groups[1:]:
            for number, power in below.items():
                if power > common.get(number, 0):
                    common[number] = power
        total = None
        for below, poly in groups:
            for number, power in common.items() if below != common else ():
                if missing := power - below.get(number, 0):
                    poly = _product(poly, self._factor_power(number, missing))
            total = poly if total is None else total + poly
        if (reduce or len(groups) > 1) and self._relations:
            total = self.reduce(total)
        return Element(self, self.cancel(total, common, list(common)), common)

    def sum(self, terms: Iterable[Element]) -> Element:
        """Σ terms, over one common denominator."""
        present = [term for term in terms if term]
        if len(present) == 1:
            return present[0]
        parts: dict[frozenset[tuple[int, int]], Poly] = {}
        for term in present:
            key = frozenset(term.below.items())
            parts[key] = parts[key] + term.numerator if key in parts else term.numerator
        total = self._combine(parts, reduce=False)
        if len(total.below) > 2 and total.size > SWOLLEN:
            total.addends = lambda: [part for term in present for part in term.parts()]
        return total

    def dot(self, pairs: Iterable[tuple[Element, Element]]) -> Element:
        """Σ a·b, cancelled once at the end."""
        parts: dict[frozenset[tuple[int, int]], Poly] = {}
        for a, b in list(pairs):  # making a pair may add generators, which replaces the context
            if a and b:
                key = frozenset(_merge(a.below, b.below).items())
                product = _product(a.numerator, b.numerator)
                parts[key] = parts[key] + product if key in parts else product
        return self._combine(parts, reduce=True)

    def product(self, factors: Iterable[Element]) -> Element:
        result = self.one
        for factor in factors:
            result = result * factor
        return result

    def assemble(self, coefficient: fmpq, powers: Powers) -> Element:
        """The inverse of `Element.factored`."""
        poly, below, roots = self._context.constant(coefficient), {}, []
        for number, power in powers.items():
            index = self.factor_variable.get(number)
            if power > 0:
                poly = _product(poly, self._factor_power(number, power))
            elif power and index in self._relations:
                degree, value = self._relations[index]
                roots.append(self.factor(number) ** (power % degree) * value ** (power // degree))
            elif power:
                below[number] = -power
        if self._relations:
            poly = self.cancel(self.reduce(poly), below, list(below))
        return self.product([Element(self, poly, below), *roots]) if roots else Element(self, poly, below)


def _merge(a: Powers, b: Powers) -> Powers:
    if not a or not b:
        return a or b
    merged = a.copy()
    for number, power in b.items():
        merged[number] = merged.get(number, 0) + power
    return merged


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
            self._factored = coefficient, _merge(powers, {n: -p for n, p in self.below.items()})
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
            self._hash = hash((poly(*_probe(size)), frozenset(self.below.items())))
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
        poly, below = _product(a, b), _merge(mine, theirs)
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
        poly, below = _power(self.numerator, n), {number: p * n for number, p in self.below.items()}
        if ring._relations and (reduced := ring.reduce(poly)) is not poly:
            poly = ring.cancel(reduced, below, list(below))
        return Element(ring, poly, below)

    def __repr__(self) -> str:
        return f"<{self.expr}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self.field).convert, (self.field, self.expr)


_PROBES: dict[int, Sequence[fmpq]] = {}


def _probe(size: int) -> Sequence[fmpq]:
    """A fixed integer point, by which polynomials are hashed alike in contexts of any size."""
    if size not in _PROBES:
        _PROBES[size] = [fmpq(2 + (i * i * 37 + i * 11) % 251) for i in range(size - 1, -1, -1)]
    return _PROBES[size]
