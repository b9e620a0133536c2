"""From elements back to factored SymPy expressions.

SymPy's constructors would take most of the time of a derivation, in sorting and in searching for
simplifications that a normal form has already made. Sums and products of plain generators are
therefore assembled directly, in SymPy's own canonical order; a test holds the two equal.
"""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import sympy
from flint import fmpq
from sympy import Add, Expr, Mul, S
from sympy.core.basic import ordering_of_classes

from infogeo_sym.algebra.balls import approximate
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.polynomials import Monomial, Powers, bits, monomials

if TYPE_CHECKING:
    from infogeo_sym.algebra.field import Field

FACTOR_LIMIT = 3000  # terms; a larger numerator is seldom a product, and FLINT may take seconds to say so
_RANK = {name: rank for rank, name in enumerate(ordering_of_classes)}

Keyed = tuple[Any, Expr]  # an expression behind its place in SymPy's canonical order


def _class_key(name: str) -> tuple[int, str]:
    return _RANK.get(name, len(_RANK) + 1), name


_ADD, _MUL, _POW = map(_class_key, ("Add", "Mul", "Pow"))


@lru_cache(maxsize=1 << 14, typed=True)
def _key(item: Any) -> Any:
    """A tuple that sorts as `Basic.compare` does."""
    if isinstance(item, frozenset):
        item = sympy.Basic(*item)
    if not isinstance(item, sympy.Basic):
        return item
    content = item._hashable_content()
    return _class_key(type(item).__name__), len(content), tuple(map(_key, content))


def _keyed(expr: Expr) -> Keyed:
    return _key(expr), expr


def _number(value: fmpq) -> Keyed:
    return _rational(int(value.p), int(value.q))


@lru_cache(maxsize=1 << 12)
def _rational(p: int, q: int) -> Keyed:
    return _keyed(sympy.Rational(p, q))


def _first(item: Keyed) -> Any:
    return item[0]


def _join(cls: Any, tag: Any, lead: fmpq | None, parts: list[Keyed]) -> Keyed:
    parts.sort(key=_first)
    if lead is not None:
        parts.insert(0, _number(lead))
    if len(parts) == 1:
        return parts[0]
    keys, args = zip(*parts, strict=True)
    return (tag, len(args), keys), cls._from_args(args, True)


def _product(coefficient: fmpq, parts: list[Keyed]) -> Keyed:
    return _join(Mul, _MUL, coefficient if coefficient != 1 or not parts else None, parts)


def _power(base: Keyed, n: int) -> Keyed:
    if n == 1:
        return base
    exponent = _number(fmpq(n))
    expr = Expr.__new__(sympy.Pow, base[1], exponent[1])
    expr.is_commutative = True
    return (_POW, 2, (base[0], exponent[0])), expr


class Surface:
    """Writes the elements of one field."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self._done: dict[Element, Expr] = {}
        self._generator_powers: dict[tuple[int, int], Keyed] = {}
        self._factor_powers: dict[tuple[int, int], Keyed] = {}
        self._joined: dict[Monomial, tuple[fmpq, list[Keyed]]] = {}
        self._orientations: dict[int, int] = {}
        self._values: dict[int, fmpq | None] = {}
        self._conjugates: dict[tuple[int, int], Element | None] = {}

    def expression(self, element: Element) -> Expr:
        if not element:
            return S.Zero
        expr = self._done.get(element)
        if expr is None:
            expr = self._done[element] = self._write(element)
        return expr

    def prefer(self, element: Element, expr: Expr) -> None:
        """Write an element as an equal expression from now on."""
        self._done[element] = expr

    def _merging(self, mask: int) -> int:
        """The generators that SymPy would merge with others in a product: powers, roots and moduli."""
        generators = self.field.generators
        return sum(1 << i for i in bits(mask) if generators[i].power or generators[i].kind == "abs")

    def _write(self, element: Element) -> Expr:
        field = self.field
        if element.addends and (fractions := self._fractions(element)):
            return Add(*map(self.expression, fractions))
        if element.size > FACTOR_LIMIT:
            return self._polynomial(element.top())[1] * self.expression(field.one / element.bottom())
        coefficient, powers = element.factored()
        powers, sums = self._pair_off(powers)
        if sum(power % 2 for number, power in powers.items() if self._orientation(number) < 0) % 2:
            coefficient = -coefficient
        lone = [*powers.values(), *(power for _, power in sums)] == [1] and len(element.numerator) > 1
        if lone and coefficient != 1:  # SymPy distributes a number over one sum
            return self._polynomial(element)[1]
        powers, parts = self._decaying(powers)
        parts += [self._factor_power(number, power) for number, power in powers.items()]
        for poly, power in sums:
            sign = self._sign_to_show(poly)
            coefficient *= sign ** (power % 2)
            parts.append(_power(self._polynomial(poly * sign), power))
        variables = [field.factor_variable.get(number) for number in powers]
        if self._merging(element.support & sum(1 << i for i in variables if i is not None)) or len(parts) < 2:
            return self._merged(coefficient, [expr for _, expr in parts])
        return _product(coefficient, parts)[1]

    def _fractions(self, element: Element) -> list[Element] | None:
        """The addends joined by denominator, if that is much shorter than one fraction."""
        groups: dict[frozenset[int], list[Element]] = {}
        for part in element.parts():
            groups.setdefault(frozenset(n for n in part.below if self.field.factor(n).size > 2), []).append(
                part
            )
        fractions = [self.field.sum(group) for group in groups.values()] if len(groups) > 1 else [element]
        return fractions if 2 * sum(fraction.size for fraction in fractions) < element.size else None

    def _decaying(self, powers: Powers) -> tuple[Powers, list[Keyed]]:
        """Take an exponential below into the one sum above that holds it: (e^t − 1)/e^t is 1 − e^(−t)."""
        field = self.field
        for number, power in powers.items():
            index = field.factor_variable.get(number)
            if power < 0 and index is not None and field.generators[index].kind == "exp":
                holders = [n for n in powers if n != number and field.factor_support[n] >> index & 1]
                if len(holders) == 1 and powers[holders[0]] == 1:
                    poly = field.factor(holders[0]) * self._orientation(holders[0])
                    terms = [(dict(key), c) for key, c in monomials(poly.numerator)]
                    shifted = [
                        (tuple((i, n) for i, n in {**key, index: key.get(index, 0) + power}.items() if n), c)
                        for key, c in terms
                    ]
                    rest = {n: p for n, p in powers.items() if n not in (number, holders[0])}
                    return rest, [self._sum(sorted(shifted, key=lambda term: not term[0]), poly.support)]
        return powers, []

    def _pair_off(self, powers: Powers) -> tuple[Powers, list[tuple[Element, int]]]:
        """Join binomials to the same power whose product is a binomial: (1 − α)(1 + α) is 1 − α²."""
        field = self.field
        binomials = [n for n in powers if n not in field.factor_variable and field.factor(n).size == 2]
        if len(binomials) < 2:
            return powers, []
        powers, sums = dict(powers), []
        for k, a in enumerate(binomials):
            for b in binomials[:k]:
                if powers.get(a) and powers.get(a) == powers.get(b):
                    if (a, b) not in self._conjugates:
                        product = field.factor(a) * field.factor(b)
                        self._conjugates[a, b] = product if product.size == 2 else None
                    if joined := self._conjugates[a, b]:
                        sums.append((joined, powers.pop(a)))
                        del powers[b]
        return powers, sums

    def _factor_power(self, number: int, power: int) -> Keyed:
        if (number, power) not in self._factor_powers:
            index = self.field.factor_variable.get(number)
            if index is not None:
                value = self._generator_power(index, power)
            elif power == 1:
                value = self._polynomial(self.field.factor(number) * self._orientation(number))
            else:
                value = _power(self._factor_power(number, 1), power)
            self._factor_powers[number, power] = value
        return self._factor_powers[number, power]

    def _generator_power(self, index: int, power: int) -> Keyed:
        if (index, power) not in self._generator_powers:
            expr = self.field.generators[index].expr
            plain = not self._merging(1 << index) and not (expr.is_Pow or expr.is_Mul)
            self._generator_powers[index, power] = (
                _power(_keyed(expr), power) if plain else _keyed(expr**power)
            )
        return self._generator_powers[index, power]

    def _polynomial(self, poly: Element) -> Keyed:
        return self._sum(monomials(poly.numerator), poly.support)

    def _sum(self, terms: list[tuple[Monomial, fmpq]], mask: int) -> Keyed:
        """Terms in the generators of `mask`, of which only the last may be constant."""
        merging = self._merging(mask)
        for generator in self.field.members(merging):
            base = generator.power[0].element if generator.power else None
            merging |= base.support if base is not None and base.size == 1 else 0
        constant = terms.pop()[1] if not terms[-1][0] else None
        products = [self._term(key, c, merging) for key, c in terms]
        if any(expr.is_Add or expr.is_Number for _, expr in products):
            return _keyed(Add(_number(constant or fmpq(0))[1], *(expr for _, expr in products)))
        return _join(Add, _ADD, constant, products)

    def _term(self, key: Monomial, coefficient: fmpq, merging: int) -> Keyed:
        parts = [self._generator_power(*part) for part in key if not merging >> part[0] & 1]
        if joint := merging and tuple(part for part in key if merging >> part[0] & 1):
            if joint not in self._joined:
                factors = [self._generator_power(*part)[1] for part in joint]
                lead, rest = self._merged(fmpq(1), factors).as_coeff_Mul()
                self._joined[joint] = fmpq(lead.p, lead.q), [_keyed(f) for f in Mul.make_args(rest) if f != 1]
            coefficient, parts = coefficient * self._joined[joint][0], parts + self._joined[joint][1]
        return _product(coefficient, parts)

    def _merged(self, coefficient: fmpq, factors: list[Expr]) -> Expr:
        """A product in which the powers of one base are joined, and so are the exponentials."""
        exponents: dict[Expr, list[Expr]] = {}
        for part in (part for factor in factors for part in Mul.make_args(factor)):
            base, exponent = (part, S.One) if part.is_Rational else part.as_base_exp()
            exponents.setdefault(base, []).append(exponent)
        joined = []
        for base, found in exponents.items():
            total = found[0] if len(found) == 1 else Add(*found)
            if len(found) > 1 and not total.is_Rational:
                total = self.expression(self.field.convert(total))
            joined.append(base**total)
        return Mul(_number(coefficient)[1], *joined)

    def _orientation(self, number: int) -> int:
        if number not in self._orientations:
            self._orientations[number] = self._sign_to_show(self.field.factor(number))
        return self._orientations[number]

    def _sign_to_show(self, poly: Element) -> int:
        """Which of ±poly to print: the one positive at a point of the domain, or with a positive constant."""
        coefficients = poly.numerator.coeffs()
        if min(coefficients) > 0:
            return 1
        values = {index: self._value(index) for index in bits(poly.support)}
        if None not in values.values():
            size = poly.numerator.context().nvars()
            value = poly.numerator(*(values.get(index, fmpq(0)) for index in range(size - 1, -1, -1)))
            if value:
                return 1 if value > 0 else -1
        return 1 if coefficients[-1] > 0 else -1

    def _value(self, index: int) -> fmpq | None:
        """The generator's approximate value at the domain's reference point, if that is cheap to get."""
        if index not in self._values:
            generator, point = self.field.generators[index], self.field.domain.reference
            value = None
            if generator.symbols <= point.keys() and generator.kind not in ("integral", "abstract", "opaque"):
                expr = generator.expr
                if expr.is_Symbol:
                    value = Fraction(point[expr].p, point[expr].q)
                elif not expr.has(sympy.Integral, sympy.Sum, sympy.core.function.AppliedUndef):
                    value = approximate(expr, point)
            self._values[index] = None if value is None else fmpq(value.numerator, value.denominator)
        return self._values[index]
