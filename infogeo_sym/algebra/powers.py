"""Generators for exp, log, powers, roots and absolute values.

A positive element is a product of powers of *bases*: primes, e, and irreducible polynomials oriented
to be positive. Logarithms add over the bases. The exponents met for one base are kept linearly
independent over Q, so exp(2t) is exp(t)² and p^(2q − 1) is (p^q)²/p.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import sympy
from flint import fmpq, fmpz

from infogeo_sym import limits
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.linear import combination
from infogeo_sym.algebra.polynomials import monomials
from infogeo_sym.errors import DomainError, LimitError

if TYPE_CHECKING:
    from infogeo_sym.algebra.field import Field

HEIGHT = 64  # a relation with larger integers is left unknown, since it would raise degrees as much


@dataclass(frozen=True)
class Base:
    """A positive element that is not a product of simpler ones; None stands for e."""

    element: Element | None

    @property
    def expr(self) -> sympy.Expr:
        return sympy.E if self.element is None else self.element.expr


EULER = Base(None)


def _kind_mask(field: Field, mask: int, kind: str) -> int:
    return sum(1 << generator.index for generator in field.members(mask) if generator.kind == kind)


def absolute(element: Element) -> Element:
    """|element|, by the signs that the domain proves."""
    if not element:
        return element
    field = element.field
    coefficient, powers = element.factored()
    result = -element if coefficient < 0 else element
    for number, exponent in powers.items():
        if exponent % 2:
            sign = field.signs.of_factor(number)
            factor = field.factor(number)
            result = result * sign.value if sign else result / factor * _absolute_factor(factor)
    return result


def _absolute_factor(factor: Element) -> Element:
    field = factor.field
    result: Element = field.generator(
        ("abs", factor),
        "abs",
        [factor],
        lambda: sympy.Abs(factor.expr, evaluate=False),
        relation=(2, factor**2),
        rebuild=lambda _, image: absolute(image),
        partial=lambda _: result / factor,
        bounds=lambda: Range(field.zero, None, low_closed=True),
    )
    return result


def bases(element: Element) -> list[tuple[Base, Element]]:
    """A positive element as powers of bases. Factors of unknown sign stay together in one base."""
    field = element.field
    if not element:
        raise DomainError("a formula takes the logarithm of zero")
    coefficient, powers = element.factored()
    found, unknown, orientation = [], {}, 1 if coefficient > 0 else -1
    for number, exponent in powers.items():
        factor, index = field.factor(number), field.factor_variable.get(number)
        inner = None if index is None else field.generators[index].power
        if inner is not None:
            found.append((inner[0], inner[1] * exponent))
        elif sign := field.signs.of_factor(number):
            orientation *= sign.value ** (exponent % 2)
            found.append((Base(factor * sign.value), field.constant(exponent)))
        elif exponent % 2:
            unknown[number] = exponent
        else:
            found.append((Base(_absolute_factor(factor)), field.constant(exponent)))
    if len(unknown) == 1:
        ((number, exponent),) = unknown.items()
        found.append((Base(field.factor(number) * orientation), field.constant(exponent)))
    elif unknown:
        found.append((Base(field.assemble(fmpq(orientation), dict.fromkeys(unknown, 1))), field.one))
        found += [
            (Base(_absolute_factor(field.factor(number))), field.constant(exponent - 1))
            for number, exponent in unknown.items()
            if exponent != 1
        ]
    elif orientation < 0:
        raise DomainError(f"{element.expr} is negative on the domain, so its root or logarithm is not real")
    for whole, direction in ((abs(coefficient.p), 1), (coefficient.q, -1)):
        primes = fmpz(whole).factor_smooth(15) if whole > 1 else []
        found += [(Base(field.constant(int(p))), field.constant(direction * int(k))) for p, k in primes]
    return found


def log(element: Element) -> Element:
    return element.field.dot([(_log_base(element.field, base), power) for base, power in bases(element)])


def _log_base(field: Field, base: Base) -> Element:
    inner = base.element
    if inner is None:
        return field.one

    def show() -> sympy.Expr:
        shown = inner.expr
        if isinstance(shown, sympy.gamma):
            return sympy.loggamma(shown.args[0], evaluate=False)
        return sympy.log(shown, evaluate=False)

    def bounds() -> Range:
        side, strict = field.signs.of(inner - 1), field.signs.is_positive((inner - 1) ** 2)
        ends = (field.zero if side == 1 else None, field.zero if side == -1 else None)
        return Range(*ends, False, not strict, not strict)

    return field.generator(
        ("log", inner),
        "log",
        [inner],
        show,
        rebuild=lambda _, image: log(image),
        partial=lambda _: inner**-1,
        bounds=bounds,
        base=base,
    )


def exp(element: Element) -> Element:
    """exp(element); a term c·log(b) becomes the power b^c."""
    field = element.field
    logs = _kind_mask(field, element.support, "log")
    for number in element.below:
        logs &= ~field.factor_support[number]
    result, rest = field.one, element
    for key, coefficient in element.collect(logs).items() if logs else ():
        if len(key) == 1 and key[0][1] == 1:
            generator = field.generators[key[0][0]]
            assert generator.base is not None
            result = result * _raise(generator.base, coefficient)
            rest = rest - coefficient * generator.element
    return result * _raise(EULER, rest)


def power(element: Element, exponent: Element | Fraction) -> Element:
    """element ** exponent. The element must be non-negative unless the exponent is an integer."""
    field = element.field
    if not isinstance(exponent, Element):
        exponent = field.constant(exponent)
    if (whole := exponent.integer) is not None:
        return _whole_power(element, whole)
    if not element:
        if field.signs.of(exponent) == 1:
            return element
        raise DomainError(f"0**({exponent.expr}) has no value unless the exponent is positive")
    if _kind_mask(field, exponent.support, "log"):
        return exp(exponent * log(element))
    return field.product(
        exp(inner * exponent) if base is EULER else _raise(base, inner * exponent)
        for base, inner in bases(element)
    )


def sqrt(element: Element) -> Element:
    return power(element, Fraction(1, 2))


def _whole_power(element: Element, n: int) -> Element:
    if abs(n) > 100 * limits.EXPONENT and element.rational not in (0, 1, -1):
        raise LimitError(f"the exponent {n} is too large for exact arithmetic; keep it a symbol")
    return element**n


def constant_term(element: Element) -> Fraction:
    """The rational part of an element: the constant term of its polynomial part."""
    poly = element.numerator // element.bottom().numerator if element.below else element.numerator
    if poly.is_zero() or any(poly.monomial(len(poly) - 1)):
        return Fraction(0)
    value = poly.coefficient(len(poly) - 1)
    return Fraction(int(value.p), int(value.q))


def _raise(base: Base, exponent: Element) -> Element:
    field = exponent.field
    if not exponent:
        return field.one
    rational = constant_term(exponent) if base is not EULER or not exponent.below else Fraction(0)
    result, rest = field.one, exponent - rational
    if rational and base.element is not None and rational.denominator <= HEIGHT:
        result = _fractional_power(base.element, (base, field.one), rational)
    elif rational:
        result = _transcendental(base, field.constant(rational))
    if not rest:
        return result
    linear = not rest.below and rest.numerator.total_degree() == 1
    parts = [field.monomial(*term) for term in monomials(rest.numerator)] if linear else [rest]
    return field.product([result, *(_transcendental(base, part) for part in parts)])


def _transcendental(base: Base, exponent: Element) -> Element:
    """base ** exponent by the powers of this base met so far, or as a new generator."""
    field = exponent.field
    if (known := field.tables.get((base, exponent))) is not None:
        return known
    met: list[tuple[Element, Element]] = field.tables.setdefault(base, [])
    near = [(e, g) for e, g in met if e.support & exponent.support or e.support == exponent.support]
    if base.element is not None and exponent.below:
        near.append((field.one, base.element))
    found = combination(exponent, [e for e, _ in near]) if near else None
    weights = {k: Fraction(c.rational or 0) for k, c in (found or {}).items()}
    if any(near[k][0].support & ~exponent.support for k, w in weights.items() if w):
        found = None  # exp(l) written as exp(l·x + l)/exp(l·x) would seem to depend on x
    monomial = base is EULER and exponent.size == 1 and exponent.support
    top = limits.EXPONENT if monomial else HEIGHT  # for polynomials in exp(t)
    if found and all(abs(w.numerator) <= top and w.denominator <= HEIGHT for w in weights.values()):
        result = field.product(
            _fractional_power(near[k][1], (base, near[k][0]), w) for k, w in weights.items()
        )
    elif (shifted := _by_shift(base, exponent, near)) is not None:
        result = shifted
    else:
        lead = exponent.numerator.leading_coefficient()
        # An integer multiple is a power of the generator; a fraction of one would be a root.
        whole = exponent.size == 1 and abs(lead.p) <= (top if lead.q == 1 else HEIGHT)
        multiple = int(lead.p) if whole else 1 if lead > 0 else -1
        generator = _new_power(base, exponent / multiple)
        met.append((exponent / multiple, generator))
        result = generator**multiple
    field.tables[base, exponent] = result
    return result


def _by_shift(base: Base, exponent: Element, near: list[tuple[Element, Element]]) -> Element | None:
    """exp(l·x + l) as exp(l·x)·exp(l): by a known power, if the rest of the exponent has fewer generators."""
    for known, generator in near:
        if known.support == exponent.support and known.below == exponent.below:
            ratio = exponent.numerator.leading_coefficient() / known.numerator.leading_coefficient()
            weight = Fraction(int(ratio.p), int(ratio.q))
            rest = exponent - known * weight
            if rest and rest.support != exponent.support and max(abs(ratio.p), ratio.q) <= HEIGHT:
                return _fractional_power(generator, (base, known), weight) * _raise(base, rest)
    return None


def _new_power(base: Base, exponent: Element) -> Element:
    field, inner = exponent.field, base.element

    def show() -> sympy.Expr:
        return sympy.Pow(base.expr, exponent.expr)

    def bounds() -> Range:
        side = field.signs.of(exponent), 1 if inner is None else field.signs.of(inner - 1)
        sure = inner is None or field.signs.is_positive(inner)
        if side[0] is None or side[1] is None:
            return Range(field.zero, None, low_closed=not sure)
        touches = not field.signs.is_positive((exponent if inner is None else exponent * (inner - 1)) ** 2)
        if side[0] == side[1]:
            return Range(field.one, None, low_closed=touches)
        return Range(field.zero, field.one, False, not sure, touches)

    def partial(k: int) -> Element:
        return result * (_log_base(field, base) if k == 0 else exponent / args[1])

    args = [exponent] if inner is None else [exponent, inner]
    result: Element = field.generator(
        ("power", base, exponent),
        "exp" if inner is None else "power",
        args,
        show,
        rebuild=(lambda _, e: exp(e)) if inner is None else (lambda _, e, b: power(b, e)),
        partial=partial,
        bounds=bounds,
        power=(base, exponent),
    )
    return result


def _fractional_power(element: Element, meaning: tuple[Base, Element], exponent: Fraction) -> Element:
    """A rational power of a polynomial, in a tower of roots of prime degree."""
    result = element.field.one
    for prime, depth in fmpz(exponent.denominator).factor():
        modulus = int(prime) ** int(depth)
        share = exponent.numerator * pow(exponent.denominator // modulus, -1, modulus) % modulus
        exponent -= Fraction(share, modulus)
        root, (base, inner) = element, meaning
        for _ in range(int(depth)):
            inner = inner / int(prime)
            root = _root(root, int(prime), (base, inner))
        result = result * root**share
    return result * _whole_power(element, int(exponent))


def _root(element: Element, degree: int, meaning: tuple[Base, Element]) -> Element:
    field = element.field

    def bounds() -> Range:
        if field.signs.is_positive(element - 1):
            return Range(field.one, None)
        high = field.one if field.signs.is_positive(1 - element) else None
        return Range(field.zero, high, low_closed=not field.signs.is_positive(element))

    result: Element = field.generator(
        ("root", element, degree),
        "root",
        [element],
        lambda: sympy.Pow(meaning[0].expr, meaning[1].expr),
        relation=(degree, element),
        rebuild=lambda _, image: power(image, Fraction(1, degree)),
        partial=lambda _: result / (degree * element),
        bounds=bounds,
        power=meaning,
    )
    return result
