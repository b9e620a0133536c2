"""Straight-line floating-point code, with the error of each value worked out as far as possible beforehand.

A value's relative error is a constant plus a linear form in a few variables of the code, in units of the
roundoff. Products only add these forms, which costs nothing at run time; a variable is needed only
where a sum may cancel or a function magnifies errors. Likewise each value has a bound on |log₂| of its
size, so that a test of the few inputs and function values rules out overflow and underflow everywhere.
"""

from __future__ import annotations

import collections
import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction

BUDGET = 940  # bits of exponent that any value may use, of a double's 1022
WINDOW = 64  # bits; inputs and function values beyond 2^±64 are left to extended precision
SETTLED = 1e-4  # relative error up to which first-order bounds are trusted


class NoFloatRule(Exception):
    """The formula holds something that only ball arithmetic evaluates."""


class Sign(IntEnum):
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


@dataclass(frozen=True)
class Error:
    """constant + Σ weight·variable."""

    constant: float = 0.0
    weights: tuple[tuple[str, float], ...] = ()

    def __add__(self, other: Error | float) -> Error:
        if not isinstance(other, Error):
            return Error(self.constant + other, self.weights)
        weights = dict(self.weights)
        for name, weight in other.weights:
            weights[name] = weights.get(name, 0.0) + weight
        return Error(self.constant + other.constant, tuple(sorted(weights.items())))

    def __mul__(self, factor: float) -> Error:
        return Error(self.constant * factor, tuple((name, w * factor) for name, w in self.weights))

    def __bool__(self) -> bool:
        return bool(self.constant or self.weights)

    def __str__(self) -> str:
        terms = [name if weight == 1 else f"{weight!r} * {name}" for name, weight in self.weights]
        return f"({' + '.join(terms + [repr(self.constant)] * bool(self.constant or not terms))})"


@dataclass(frozen=True)
class Value:
    """The variable `name`, or its negative. `sign` speaks of the variable."""

    name: str
    error: Error
    sign: Sign
    negated: bool = False

    def __neg__(self) -> Value:
        return replace(self, negated=not self.negated)

    def __str__(self) -> str:
        return f"(-{self.name})" if self.negated else self.name

    @property
    def size(self) -> str:
        return self.name if self.sign else f"abs({self.name})"

    @property
    def is_positive(self) -> bool:
        return self.sign == Sign.POSITIVE and not self.negated


Monomial = collections.Counter[Value]  # the power of each value

ONE = Value("1.0", Error(), Sign.POSITIVE)
ZERO = Value("0.0", Error(), Sign.NONNEGATIVE)


class Graph:
    """`lines` assign variables; `windows` and `settled` are the tests on which the error bounds rest.

    If `lenient`, a sum may cancel completely so long as nothing but products and sums is made of it:
    an integrand may pass through zero.
    """

    def __init__(self, *, lenient: bool = False) -> None:
        self.lenient = lenient
        self.lines: list[tuple[list[str], str]] = []
        self.windows: dict[str, tuple[str, float]] = {}
        self.settled: dict[str, float] = {}
        self._bits: dict[str, float] = {ONE.name: 0, ZERO.name: 0}
        self._literals = {ONE.name: Fraction(1), ZERO.name: Fraction(0)}
        self._constants = set(self._literals)
        self._names: dict[str, str] = {}
        self._count = 0

    def fresh(self) -> str:
        self._count += 1
        return f"t{self._count}"

    def emit(self, text: str) -> str:
        if text not in self._names:
            self._names[text] = self.fresh()
            self.lines.append(([self._names[text]], text))
        return self._names[text]

    def several(self, count: int, text: str) -> list[str]:
        """The names of the results of one call."""
        self.lines.append(([self.fresh() for _ in range(count)], text))
        return self.lines[-1][0]

    def variable(self, text: str) -> Error:
        return Error(0.0, ((self.emit(text), 1.0),))

    def number(self, value: Fraction, digits: str | None = None) -> Value:
        """An exact rational, or with `digits` the size of an irrational number that `value` is close to."""
        size = abs(value)
        if not size:
            return ZERO
        bits = abs(size.numerator.bit_length() - size.denominator.bit_length()) + 1
        if bits > BUDGET // 3:
            raise NoFloatRule(value)
        if digits is None and float(size) == size:
            name, error = repr(float(size)), Error()
            self._literals[name] = size
        else:
            places = 25 + bits // 3
            digits = digits or f"{round(size * 10**places)}e-{places}"
            name, error = f'f.number("{digits}")', Error(1.0)
        self._bits.setdefault(name, bits)
        self._constants.add(name)
        return Value(name, error, Sign.POSITIVE, value < 0)

    def atom(self, name: str, error: Error, sign: Sign, bits: int = WINDOW) -> Value:
        """An input or a function's value, of which only a test can tell the size."""
        self._bits.setdefault(name, bits)
        self._test(name, "positive" if sign == Sign.POSITIVE else "moderate", bits)
        return Value(name, error, sign)

    def _test(self, name: str, kind: str, bits: float = math.inf) -> None:
        """Without `bits`, only the sign is tested."""
        if name in self._constants:
            if bits < self._bits[name] or name == ZERO.name:
                raise NoFloatRule(name)
            return
        order = ["moderate", "nonzero", "positive"]
        old_kind, old_bits = self.windows.get(name, ("moderate", math.inf))
        bits = min(bits if math.isinf(bits) else math.ceil(bits), old_bits)
        self.windows[name] = max(kind, old_kind, key=order.index), bits
        self._bits[name] = min(self._bits[name], bits)

    def _result(self, text: str, error: Error, sign: Sign, bits: float, negated: bool = False) -> Value:
        name = self.emit(text)
        self._bits.setdefault(name, bits)
        return Value(name, error, sign, negated)

    def settle(self, value: Value) -> Value:
        """Require enough correct digits for the sign, and for first-order bounds on a function of it."""
        for name, weight in value.error.weights:
            self.settled[name] = min(self.settled.get(name, math.inf), SETTLED / weight)
        return value

    def nonzero(self, value: Value) -> Value:
        if value.sign != Sign.POSITIVE:
            self._test(value.name, "nonzero")
        return self.settle(value)

    def positive(self, value: Value) -> Value:
        """The value, with a test that it is positive unless that is known."""
        if value.is_positive:
            return self.settle(value)
        if value.negated:
            value = self._result(f"-f.one * {value.name}", value.error, Sign.UNKNOWN, self._bits[value.name])
        self._test(value.name, "positive")
        return self.settle(replace(value, sign=Sign.POSITIVE))

    def absolute(self, value: Value) -> Value:
        if value.sign:
            return replace(value, negated=False)
        return self._result(value.size, value.error, Sign.NONNEGATIVE, self._bits[value.name])

    def root(self, value: Value) -> Value:
        value = self.positive(value)
        return self._result(f"f.sqrt({value})", value.error * 0.5 + 1, value.sign, self._bits[value.name] / 2)

    def _binary(self, a: Value, operator: str, b: Value) -> Value:
        negated = a.negated != b.negated
        if b.name == ONE.name or (a.name == ONE.name and operator == "*"):
            return replace(a if b.name == ONE.name else b, negated=negated)
        if self._bits[a.name] + self._bits[b.name] > BUDGET:
            small, large = sorted((a.name, b.name), key=self._bits.__getitem__)
            if self._bits[small] > BUDGET // 2:
                self._test(small, "moderate", BUDGET // 2)
            self._test(large, "moderate", min(BUDGET // 2, BUDGET - self._bits[small]))
        scales = [self._literals.get(v.name) for v in ((a, b) if operator == "*" else (b,))]
        exact = any(s and (s.numerator * s.denominator).bit_count() == 1 for s in scales)
        sign = max(a.sign, Sign.NONNEGATIVE) if a.name == b.name else min(a.sign, b.sign)
        # Two literals would meet in double precision, whatever the precision of the rest.
        lead = "f.one * " if a.name in self._literals and b.name in self._literals else ""
        error, bits = a.error + b.error + (not exact), self._bits[a.name] + self._bits[b.name]
        return self._result(f"{lead}{a.name} {operator} {b.name}", error, sign, bits, negated)

    def _power(self, base: Value, n: int) -> Value:
        if n < 2:
            return base
        half = self._power(base, n // 2)
        square = self._binary(half, "*", half)
        return self._binary(square, "*", base) if n % 2 else square

    def product(self, factors: Iterable[tuple[Value, int]]) -> Value:
        """Π valueⁿ. Factors are taken in one fixed order, so that products share their beginnings."""
        ordered = sorted(factors, key=lambda f: (f[0].name in self._constants, len(f[0].name), f[0].name))
        above, below = ONE, ONE
        for value, n in ordered:
            if n > 0:
                above = self._binary(above, "*", self._power(value, n))
            elif n < 0:
                below = self._binary(below, "*", self._power(self.nonzero(value), -n))
        return self._binary(above, "/", below)

    def _total(self, names: Sequence[str]) -> str:
        """In pairs, so that n terms are rounded log₂ n times."""
        if len(names) == 1:
            return names[0]
        a, b = self._total(names[: len(names) // 2]), self._total(names[len(names) // 2 :])
        return self.emit(f"{'f.one * ' * (a in self._literals and b in self._literals)}{a} + {b}")

    def _mass(self, terms: Sequence[Value]) -> str:
        """Σ |term|, from the same partial sums as the value wherever the signs are known."""
        groups = [[t.name for t in terms if t.sign and t.negated == side] for side in (False, True)]
        groups.append([self.emit(t.size) for t in terms if not t.sign])
        return self._total([self._total(group) for group in groups if group])

    def sum(self, terms: Iterable[Value]) -> Value:
        terms = [term for term in terms if term.name != ZERO.name]
        if len(terms) < 2:
            return terms[0] if terms else ZERO
        sides = []
        for side in (False, True):
            groups = [
                [t.name for t in terms if t.negated == side and bool(t.sign) == k] for k in (True, False)
            ]
            if any(groups):
                sides.append(self._total([self._total(group) for group in groups if group]))
        lead = "f.one * " * all(side in self._literals for side in sides)
        name = sides[0] if len(sides) == 1 else self.emit(f"{lead}{sides[0]} - {sides[1]}")
        negated = len(sides) == 1 and terms[0].negated
        cancels = len(sides) == 2 or not all(term.sign for term in terms)
        sign = Sign.UNKNOWN if cancels else max(term.sign for term in terms)
        roundings = (len(terms) - 1).bit_length()
        bits = max(self._bits[term.name] for term in terms) + roundings + 64 * cancels
        constant = max(term.error.constant for term in terms) + roundings
        by_form: dict[tuple[tuple[str, float], ...], list[Value]] = {}
        for term in terms:
            by_form.setdefault(term.error.weights, []).append(term)
        if (not cancels and len(by_form) == 1) or (len(terms) == 2 and not any(t.error for t in terms)):
            error = Error(constant, terms[0].error.weights)
        else:
            mass = self._mass(terms)
            if self.lenient and cancels:  # off zero, where a relative error would say nothing
                name, bits = self.emit(f"{name} + f.unit / 64 * {mass}"), bits + 12
            size = name if sign else f"abs({name})"
            if all(term.sign != Sign.POSITIVE for term in terms):
                size = f"({size} + f.tiny)"  # an exact zero has no error
            parts = [
                self.emit(f"{self._mass(group)} * {Error(0.0, form)}")
                for form, group in by_form.items()
                if form
            ]
            if parts:
                error = self.variable(f"({constant!r} * {mass} + {self._total(parts)}) / {size}")
            else:
                error = self.variable(f"{mass} / {size}") * constant
        self._bits.setdefault(name, bits)
        if bits > BUDGET:
            self._test(name, "moderate", BUDGET // 2)
        result = Value(name, error, sign, negated)
        return result if self.lenient else self.settle(result)

    def polynomial(self, monomials: Sequence[Monomial]) -> Value:
        """A sum of monomials in non-negative values, with the commonest factor taken out again and again."""
        terms = []
        while monomials:
            counts = collections.Counter(v for m in monomials for v in m if v.name not in self._constants)
            common, count = counts.most_common(1)[0] if counts else (ONE, 0)
            if count < 2:
                terms += [self.product(monomial.items()) for monomial in monomials]
                break
            n = min(m[common] for m in monomials if common in m)
            inner = self.polynomial([m - Monomial({common: n}) for m in monomials if common in m])
            terms.append(self.product([(inner, 1), (common, n)]))
            monomials = [m for m in monomials if common not in m]
        return self.sum(terms)

    def magnified(self, own: float | str, *parts: tuple[Value, float | str]) -> Error:
        """A function's error: its `own`, and each argument's times a condition number. Text is code."""
        errors = [self.variable(own) if isinstance(own, str) else Error(own)]
        for value, condition in parts:
            error = value.error
            if not isinstance(condition, str):
                errors.append(error * condition)
            elif error.weights:
                errors.append(self.variable(f"({condition}) * {error}"))
            elif error:
                errors.append(self.variable(condition) * error.constant)
        return functools.reduce(Error.__add__, errors)
