"""An expression in the shape in which a person would write it, for the printers.

SymPy multiplies a number into a sum and orders terms in its own way, so the shape is kept in two small
classes instead. Every step is an identity of polynomials in the opaque parts of the expression.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import flint
import sympy

from infogeo_sym.algebra.lock import LOCK

COLLECT_TERMS = range(4, 3000)  # a shorter sum gains nothing, and nobody reads a longer one
SEARCH_TERMS = 120  # up to this length, several ways of collecting are compared


class Product(NamedTuple):
    """A rational number times integer powers of bases. A base is a `Total` or an opaque SymPy expression."""

    coefficient: Any
    factors: tuple[tuple[Any, int], ...] = ()

    def scaled(self, number: Any) -> Product:
        return Product(self.coefficient * number, self.factors)

    @property
    def total(self) -> Total | None:
        """The sum, if this product is nothing but one sum."""
        if self.coefficient == 1 and len(self.factors) == 1 and self.factors[0][1] == 1:
            base = self.factors[0][0]
            return base if isinstance(base, Total) else None
        return None

    @property
    def summands(self) -> Sequence[Product]:
        """The terms of ±(a sum); any other product is its own only term."""
        if self.coefficient == -1 and (total := self.scaled(-1).total):
            return [term.scaled(-1) for term in total.terms]
        return self.total.terms if self.total else (self,)


class Total:
    """A sum of products, in the order to print. Equal sums are one object."""

    __slots__ = ("terms",)

    def __init__(self, terms: tuple[Product, ...]) -> None:
        self.terms = terms


class Facts(NamedTuple):
    size: int  # roughly, the number of letters and numbers printed
    transcendental: bool
    place: tuple[Any, ...]  # among the factors of a product


def _natural(name: str) -> tuple[Any, ...]:
    """A key that puts x2 before x10."""
    return tuple((len(part), part) if k % 2 else part for k, part in enumerate(re.split("([0-9]+)", name)))


def digits(number: int) -> str:
    """An integer in decimal; Python's own `str` refuses one of over 4,300 digits."""
    return str(flint.fmpz(number))


def _ratio(p: int, q: int) -> Any:
    return p if q == 1 else Fraction(p, q)


class Arranger:
    """Arranges the expressions of one formula. Sums lead with their constant in the symbols `orders`: 1 − α.

    >>> x = sympy.Symbol("x")
    >>> product = Arranger().arrange(x**2 / 2 + x / 2)
    >>> product.coefficient, len(product.factors)
    (Fraction(1, 2), 2)
    """

    def __init__(self, orders: Collection[sympy.Symbol] = ()) -> None:
        self.orders = frozenset(orders)
        self._products: dict[sympy.Basic, Product] = {}
        self._totals: dict[frozenset[Product], Total] = {}
        self._facts: dict[Any, Facts] = {}

    def arrange(self, expr: sympy.Basic) -> Product:
        product = self._products.get(expr)
        if product is None:
            product = self._products[expr] = self._arrange(expr)
        return product

    def _arrange(self, expr: Any) -> Product:
        if expr.is_Rational:
            return Product(_ratio(expr.p, expr.q))
        if expr.is_Add:
            product = self.add([self.arrange(term) for term in expr.args])
            return self._distributed(self._collected(product))
        if expr.is_Mul:
            # Denominators come first, so that a factor found later in a numerator takes their sign.
            args = sorted(expr.args, key=lambda arg: not (arg.is_Pow and arg.exp.is_Integer))
            return self._distributed(self.multiply((self.arrange(arg), 1) for arg in args))
        if expr.is_Pow and expr.exp.is_Integer and not expr.base.is_Rational:
            return self.multiply([(self.arrange(expr.base), expr.exp.p)])
        if expr.is_Pow and expr.exp.is_Rational and expr.exp.p < 0:
            return Product(1, ((sympy.Pow(expr.base, -expr.exp, evaluate=False), -1),))
        if expr.is_Number and expr.is_extended_negative:
            return Product(-1, ((-expr, 1),))
        return Product(1, ((expr, 1),))

    def children(self, base: Any) -> list[Any]:
        """The bases directly inside a base, as often as they are printed."""
        products = base.terms if isinstance(base, Total) else map(self.arrange, base.args)
        return [inner for product in products for inner, _ in product.factors]

    def facts(self, base: Any) -> Facts:
        facts = self._facts.get(base)
        if facts is None:
            facts = self._facts[base] = self._find_facts(base)
        return facts

    def _find_facts(self, base: Any) -> Facts:
        if isinstance(base, Total):
            size = 1 + sum(1 + self.size(term) for term in base.terms)
            inside = self.children(base)
            transcendental = any(self.facts(inner).transcendental for inner in inside)
            rank = 2 if self.orders.issuperset(inside) else 4 + 2 * transcendental
            return Facts(size, transcendental, (rank, "", size, tuple(map(self._spelling, base.terms[:4]))))
        if base.is_Symbol:
            return Facts(1, False, (3 - 2 * (base in self.orders), "", 0, _natural(base.name)))
        arguments = [self.arrange(arg) for arg in base.args]
        size = 1 + sum(map(self.size, arguments))
        if base.is_Atom or (base.is_Pow and base.base.is_Atom and base.is_number):
            rank = -1 if base.is_Number or (base.is_Pow and base.base.is_Number) else 0
        else:
            rank = 5 if base.is_Pow else 9 if isinstance(base, sympy.Integral | sympy.Sum) else 7
        spelling = tuple(map(self._spelling, arguments))
        return Facts(size, True, (rank, type(base).__name__, size, spelling))

    def _spelling(self, product: Product) -> tuple[Any, ...]:
        return tuple((self.facts(base).place, n) for base, n in product.factors), product.coefficient

    def size(self, product: Product) -> int:
        digits = int(abs(product.coefficient) != 1 or not product.factors)
        return digits + sum(self.facts(base).size + (abs(n) > 1) for base, n in product.factors)

    def multiply(self, powers: Iterable[tuple[Product, int]]) -> Product:
        coefficient: Any = 1
        exponents: dict[Any, int] = {}
        for product, n in powers:
            if product.coefficient != 1:
                coefficient *= product.coefficient if n == 1 else Fraction(product.coefficient) ** n
            for base, k in product.factors:
                exponents[base] = exponents.get(base, 0) + k * n
        factors = [item for item in exponents.items() if item[1]]
        if len(factors) > 1:
            factors.sort(key=lambda item: self.facts(item[0]).place)
        return Product(coefficient, tuple(factors))

    def add(self, terms: Sequence[Product], *, either_sign: bool = False) -> Product:
        """A sum with its common factor outside. With `either_sign`, it takes the sign it has had before."""
        if len(terms) == 1:
            return terms[0]
        common = dict(terms[0].factors)
        for term in terms[1:]:
            if common:
                common = {b: min(n, common[b], key=abs) for b, n in term.factors if common.get(b, 0) * n > 0}
        whole = all(n > 0 or common.get(base) == n for term in terms for base, n in term.factors)
        if not whole:  # a denominator taken out would stand under the fractions that remain
            common = {base: n for base, n in common.items() if n > 0}
        outside = Product(1, tuple(common.items()))
        if common:
            terms = [self.multiply([(term, 1), (outside, -1)]) for term in terms]
        terms = [inner for term in terms for inner in term.summands]
        top = math.gcd(*(term.coefficient.numerator for term in terms)) or 1
        bottom = math.lcm(*(term.coefficient.denominator for term in terms)) if whole else 1
        if top != bottom:
            terms = [term.scaled(Fraction(bottom, top)) for term in terms]
        terms = sorted(terms, key=self._term_order)
        in_orders = all(base in self.orders for term in terms for base, _ in term.factors)
        if in_orders:
            terms.reverse()
        flip = terms[0].coefficient < 0 and (
            in_orders or either_sign or all(t.coefficient < 0 for t in terms)
        )
        if either_sign and frozenset(term.scaled(1 if flip else -1) for term in terms) in self._totals:
            flip = not flip
        if flip:
            terms, top = [term.scaled(-1) for term in terms], -top
        return self.multiply([(outside, 1), (Product(_ratio(top, bottom), ((self._total(terms), 1),)), 1)])

    def _total(self, terms: list[Product]) -> Total:
        first = next((k for k, term in enumerate(terms) if term.coefficient > 0), 0)
        terms.insert(0, terms.pop(first))
        key = frozenset(terms)
        if len(key) < len(terms):  # an unevaluated x + x must not be taken for another sum
            return Total(tuple(terms))
        return self._totals.setdefault(key, Total(tuple(terms)))

    def _term_order(self, term: Product) -> tuple[Any, ...]:
        """Functions first, then falling degree, and the constant last."""
        facts = [(self.facts(base), n) for base, n in term.factors if n > 0]
        functions = sum(n for fact, n in facts if fact.transcendental and fact.place[0] > 0)
        return -functions, -sum(n for _, n in facts), [(fact.place, -n) for fact, n in facts]

    def _collected(self, product: Product) -> Product:
        """The product with its sum collected by transcendental parts, if that is shorter."""
        for total, n in product.factors:
            if not isinstance(total, Total) or n != 1 or len(total.terms) not in COLLECT_TERMS:
                continue
            if any(k < 0 for term in total.terms for _, k in term.factors):
                continue
            bases = sorted(dict.fromkeys(self.children(total)), key=lambda base: self.facts(base).place)
            with LOCK:
                choices = [self.add(self._group(total, bases, outer)) for outer in self._splits(total, bases)]
            plain = Product(1, ((total, 1),))
            short = min(choices, key=self.size, default=plain)
            if self.size(short) < 0.9 * self.size(plain):
                return self.multiply([(product, 1), (plain, -1), (short, 1)])
        return product

    def _splits(self, total: Total, bases: list[Any]) -> list[tuple[bool, ...]]:
        """Which bases to collect by: functions and orders, orders alone, or the commonest function."""
        special = [base for base in bases if self.facts(base).transcendental or base in self.orders]
        choices = [special]
        if special and len(total.terms) <= SEARCH_TERMS:
            counts = Counter(self.children(total))
            choices += [[b for b in special if b in self.orders], [max(special, key=counts.__getitem__)]]
        return list(dict.fromkeys(tuple(base in choice for base in bases) for choice in choices if choice))

    def _group(self, total: Total, bases: list[Any], outer: Sequence[bool]) -> list[Product]:
        """`total` as terms (factored polynomial in the plain bases) × (polynomial in the outer ones)."""
        ring = flint.fmpq_mpoly_ctx.get(("x", len(bases)), "lex")
        table: dict[tuple[int, ...], Any] = {}
        for term in total.terms:
            powers = dict(term.factors)
            key = tuple(powers.get(base, 0) for base in bases)
            table[key] = table.get(key, 0) + flint.fmpq(*term.coefficient.as_integer_ratio())
        values = [Product(1, ((base, 1),)) for base in bases]
        poly = self._in_combinations(ring.from_dict(table), values, outer)
        rows: dict[tuple[int, ...], dict[tuple[int, ...], Any]] = {}
        for key, number in poly.terms():
            head = tuple(k if out else 0 for k, out in zip(key, outer, strict=True))
            rows.setdefault(head, {})[tuple(k - h for k, h in zip(key, head, strict=True))] = number
        alike: dict[str, tuple[Any, dict[tuple[int, ...], Any]]] = {}
        for head, row in rows.items():
            weight = ring.from_dict(row)
            lead = weight.leading_coefficient()
            alike.setdefault(str(weight / lead), (weight / lead, {}))[1][head] = lead
        return [
            self.multiply((self._factored(part, values), 1) for part in (weight, ring.from_dict(heads)))
            for weight, heads in alike.values()
        ] or [Product(0)]

    def _in_combinations(self, poly: Any, values: list[Product], outer: Sequence[bool]) -> Any:
        """Where functions enter only as u + c v, as in ψ′(ν/2) − ψ′((ν + 1)/2), make that one variable."""
        alike: dict[str, list[tuple[int, Any]]] = {}
        for k in range(len(values)):
            if outer[k] and not (slope := poly.derivative(k)).is_zero() and not slope.is_constant():
                lead = slope.leading_coefficient()
                alike.setdefault(str(slope / lead), []).append((k, lead))
        for (k, unit), *others in alike.values():
            if others:
                shares = [values[j].scaled(_fraction(lead / unit)) for j, lead in others]
                values[k] = self.add([values[k], *shares], either_sign=True)
                poly = poly.subs({j: 0 for j, _ in others})
        return poly

    def _factored(self, poly: Any, values: list[Product]) -> Product:
        def written(part: Any) -> Product:
            terms = [
                self.multiply((v, int(k)) for v, k in zip(values, key, strict=True) if k).scaled(_fraction(c))
                for key, c in part.terms()
            ]
            return self.add(terms, either_sign=True)

        plain = written(poly)
        if not 2 < len(poly) <= 200 or poly.total_degree() > 60:
            return plain
        number, factors = poly.factor()
        factored = self.multiply((written(part), int(n)) for part, n in factors).scaled(_fraction(number))
        return (
            factored if self.size(factored) <= 1.3 * self.size(plain) else plain
        )  # factors may cancel later

    def _distributed(self, product: Product) -> Product:
        """(u f + v)/u as f + v/u, for a transcendental f, if that is much shorter."""
        below = {base for base, n in product.factors if n < 0}
        for total, n in product.factors if below else ():
            if n == 1 and isinstance(total, Total) and self.facts(total).transcendental:
                if not any(base in below for base in self.children(total)) or len(total.terms) > 6:
                    continue
                rest = self.multiply([(product, 1), (Product(1, ((total, 1),)), -1)])
                split = self.add([self.multiply([(term, 1), (rest, 1)]) for term in total.terms])
                if self.size(split) < 0.9 * self.size(product):
                    return split
        return product


def _fraction(number: Any) -> Any:
    return _ratio(int(number.p), int(number.q))
