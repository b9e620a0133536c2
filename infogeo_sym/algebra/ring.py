"""Rational functions over Q in a growing list of variables, some of them algebraic.

A denominator is a product of irreducible factors from the ring's table, so cancelling is trial
division and never a gcd. A numerator is reduced by the relations r^k = P of the algebraic variables.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from flint import fmpq, fmpq_mpoly_ctx
from flint.utils.flint_exceptions import DomainError as NotDivisible

from infogeo_sym import limits
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.polynomials import (
    Poly,
    Powers,
    factored,
    merge,
    multiply,
    raised,
    support,
)
from infogeo_sym.errors import LimitError

SWOLLEN = 60  # terms; a larger sum remembers its addends, which may be far shorter to write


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
            poly = self._factor_powers[number, power] = raised(self.lift(self._factors[number]), power)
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
            unit, factors = factored(poly)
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
        if len(common) > limits.DENOMINATOR_FACTORS:
            raise LimitError(
                f"a sum has over {limits.DENOMINATOR_FACTORS} different denominators; write it as a Sum"
            )
        total = None
        for below, poly in groups:
            for number, power in common.items() if below != common else ():
                if missing := power - below.get(number, 0):
                    poly = multiply(poly, self._factor_power(number, missing))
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
                key = frozenset(merge(a.below, b.below).items())
                product = multiply(a.numerator, b.numerator)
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
                poly = multiply(poly, self._factor_power(number, power))
            elif power and index in self._relations:
                degree, value = self._relations[index]
                roots.append(self.factor(number) ** (power % degree) * value ** (power // degree))
            elif power:
                below[number] = -power
        if self._relations:
            poly = self.cancel(self.reduce(poly), below, list(below))
        return self.product([Element(self, poly, below), *roots]) if roots else Element(self, poly, below)
