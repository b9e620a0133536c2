"""From SymPy expressions to elements of a field."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy
from sympy.core.function import AppliedUndef

from infogeo_sym import limits
from infogeo_sym.algebra import circular, gammas, powers, special
from infogeo_sym.algebra.balls import sign_at
from infogeo_sym.algebra.calculus import as_erfc, replace_symbols
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.functions import order_form, uppergamma_d
from infogeo_sym.errors import DomainError, InputError

if TYPE_CHECKING:
    from infogeo_sym.algebra.field import Field


WRITTEN_OUT = 16  # terms; a shorter Sum is one generator, but is shown term by term


def _binomial(n: Element, k: Element) -> Element:
    for whole in (k.integer, (n - k).integer):
        if whole is not None and whole <= limits.FACTORIAL_ARGUMENT:
            return gammas.rising(n - whole + 1, max(whole, 0)) * gammas.reciprocal_gamma(n.field.one + whole)
    return gammas.gamma(n + 1) / (gammas.gamma(k + 1) * gammas.gamma(n - k + 1))


def _rising(start: Element, n: Element) -> Element:
    whole = n.integer
    if whole is not None and abs(whole) <= limits.FACTORIAL_ARGUMENT:
        return gammas.rising(start, whole)
    return gammas.gamma(start + n) / gammas.gamma(start)


def _sinh(z: Element) -> Element:
    return (powers.exp(z) - powers.exp(-z)) / 2


def _cosh(z: Element) -> Element:
    return (powers.exp(z) + powers.exp(-z)) / 2


def _extreme(direction: int) -> Callable[..., Element]:
    def pick(first: Element, *others: Element) -> Element:
        for other in others:
            first = (first + other + powers.absolute(first - other) * direction) / 2
        return first

    return pick


def _sign(z: Element) -> Element:
    return powers.absolute(z) / z if z else z


_RULES: dict[Any, Callable[..., Element]] = {
    sympy.exp: powers.exp,
    sympy.Abs: powers.absolute,
    sympy.sign: _sign,
    sympy.Heaviside: lambda z, at_zero: (1 + _sign(z)) / 2 if z else at_zero,
    sympy.Max: _extreme(1),
    sympy.Min: _extreme(-1),
    sympy.re: lambda z: z,
    sympy.conjugate: lambda z: z,
    sympy.im: lambda z: z.field.zero,
    sympy.sin: circular.sin,
    sympy.cos: circular.cos,
    sympy.tan: lambda z: circular.sin(z) / circular.cos(z),
    sympy.cot: lambda z: circular.cos(z) / circular.sin(z),
    sympy.sec: lambda z: 1 / circular.cos(z),
    sympy.csc: lambda z: 1 / circular.sin(z),
    sympy.sinh: _sinh,
    sympy.cosh: _cosh,
    sympy.tanh: lambda z: _sinh(z) / _cosh(z),
    sympy.coth: lambda z: _cosh(z) / _sinh(z),
    sympy.sech: lambda z: 1 / _cosh(z),
    sympy.csch: lambda z: 1 / _sinh(z),
    sympy.atan: special.atan,
    sympy.acot: lambda z: special.atan(1 / z),
    sympy.asin: special.asin,
    sympy.acos: lambda z: special.pi(z.field) / 2 - special.asin(z),
    sympy.asinh: special.asinh,
    sympy.acosh: lambda z: powers.log(z + powers.sqrt(z * z - 1)),
    sympy.atanh: lambda z: powers.log((1 + z) / (1 - z)) / 2,
    sympy.erf: special.erf,
    sympy.erfc: special.erfc,
    sympy.gamma: gammas.gamma,
    sympy.loggamma: lambda z: powers.log(gammas.gamma(z)),
    sympy.factorial: lambda z: gammas.gamma(z + 1),
    sympy.beta: lambda a, b: gammas.gamma(a) * gammas.gamma(b) / gammas.gamma(a + b),
    sympy.binomial: _binomial,
    sympy.RisingFactorial: _rising,
    sympy.FallingFactorial: lambda z, n: _rising(z - n + 1, n),
    sympy.expint: lambda n, z: powers.power(z, n - 1) * special.ordered(uppergamma_d, 0, 1 - n, z),
}


class Conversion:
    """Converts expressions, with the elements `values` standing for some symbols. It remembers its work.

    A function that no rule covers becomes a generator as it stands, differentiated by its `fdiff`.
    A function class may instead define `in_elementary_terms(self)`, an equal expression to convert.
    """

    def __init__(self, field: Field, values: Mapping[sympy.Symbol, Element]) -> None:
        self.field, self.values = field, values
        self._done: dict[sympy.Basic, Element] = dict(values)

    def __call__(self, expr: sympy.Expr) -> Element:
        element = self._done.get(expr)
        if element is None:
            element = self._done[expr] = self._convert(expr)
        return element

    def _convert(self, expr: sympy.Expr) -> Element:
        field = self.field
        if expr.is_Rational:
            return field.constant(Fraction(expr.p, expr.q))
        if expr.is_Symbol:
            return field.symbol(expr)
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul:
            return field.product(map(self, expr.args))
        if expr.is_Pow:
            return self._power(expr.base, self(expr.exp))
        if expr is sympy.E:
            return powers.exp(field.one)
        if expr.is_NumberSymbol:
            return field.generator(expr, "constant", (), lambda: expr, bounds=lambda: _enclosure(field, expr))
        if expr.is_Float:
            return field.constant(Fraction(str(expr)))
        if expr.is_Atom:
            raise DomainError(f"a formula contains {expr}, which is not a finite real number")
        if not isinstance(expr, sympy.Expr) or expr.is_Matrix:
            raise InputError(f"{expr} stands where a real expression is needed")
        if expr.func is sympy.log:
            value = self.log(expr.args[0])
            return value / self.log(expr.args[1]) if len(expr.args) > 1 else value
        if expr.func in _RULES:
            return _RULES[expr.func](*map(self, expr.args))
        return self._function(expr)

    def _sum(self, expr: sympy.Expr) -> Element:
        if tail := as_erfc(expr):
            return self(tail[0]) * special.erfc(self(tail[1]))
        return self.field.sum(map(self, expr.args))

    def _power(self, base: sympy.Expr, exponent: Element) -> Element:
        if base is sympy.E:
            return powers.exp(exponent)
        if exponent.integer is not None and (base.is_Mul or (base.is_Pow and base.exp.is_Integer)):
            inner = [
                part.as_base_exp() if part.is_Pow else (part, sympy.S.One)
                for part in sympy.Mul.make_args(base)
            ]
            if all(power.is_Integer for _, power in inner):  # keeps factors apart that expansion would join
                return self.field.product(self._power(part, exponent * int(power)) for part, power in inner)
        element = self(base)
        if exponent.integer is None and self.field.signs.of(element) == -1 and self.is_count(exponent):
            minus_one = sympy.Pow(-1, exponent.expr, evaluate=False)
            alternating = self.field.generator(
                minus_one,
                "opaque",
                (),
                lambda: minus_one,
                symbols=minus_one.free_symbols,
                relation=(2, self.field.one),
            )
            return alternating * powers.power(-element, exponent)
        if exponent.integer is None and self.is_count(exponent) and self._is_seen_negative(element):
            shift = int(powers.constant_term(exponent))
            power = sympy.Pow(element.expr, (exponent - shift).expr, evaluate=False)
            signed = self.field.generator(power, "opaque", (), lambda: power, symbols=power.free_symbols)
            return signed * element**shift
        return powers.power(element, exponent)

    def _is_seen_negative(self, element: Element) -> bool:
        field = self.field
        if field.signs.of(element) is not None or element.expr.has(AppliedUndef):
            return False
        symbols = field.free_symbols(element)
        if any(
            symbol.is_Dummy for symbol in symbols
        ):  # a variable of integration, whose range is unknown here
            return all(generator.kind == "symbol" for generator in field.members(element.support))
        points = itertools.islice(field.domain.covering(symbols).points(), 8)
        return any(sign_at(element.expr, point) == -1 for point in points)

    def is_count(self, element: Element) -> bool:
        generators = self.field.members(element.support)
        whole = all(g.kind == "symbol" and g.bounds is not None and g.bounds().integer for g in generators)
        return whole and not element.below and all(c.q == 1 for c in element.numerator.coeffs())

    def log(self, expr: sympy.Expr) -> Element:
        """log(expr), without making generators for the exponentials and powers that it undoes."""
        weight, rest = self.split(expr)
        return weight + powers.log(rest)

    def split(self, expr: sympy.Expr) -> tuple[Element, Element]:
        """(w, r) with expr = exp(w)·r, where w takes the exponentials and the fractional powers."""
        field = self.field
        if expr.is_Mul:
            parts = [self.split(part) for part in expr.args]
            return field.sum(w for w, _ in parts), field.product(r for _, r in parts)
        if expr.func is sympy.exp:
            return self(expr.args[0]), field.one
        if isinstance(expr, sympy.Piecewise) and (branch := self.branch(expr)) is not None:
            return self.split(branch)
        if expr.is_Pow and expr.free_symbols:
            exponent = self(expr.exp)
            weight, rest = self.split(expr.base)
            if exponent.integer is not None:
                return weight * exponent, powers.power(rest, exponent)
            if rest and (field.signs.of(rest) == 1 or not self.is_count(exponent)):
                return (weight + powers.log(rest)) * exponent, field.one
        return field.zero, self(expr)

    def _function(self, expr: sympy.Expr) -> Element:
        field = self.field
        if expr.func is sympy.polygamma and expr.args[0].is_Integer and expr.args[0] >= 0:
            return gammas.polygamma(int(expr.args[0]), self(expr.args[1]))
        if form := order_form(expr):
            return special.ordered(form[0], form[1], self(form[2]), self(form[3]))
        if expr.func is sympy.Ei and field.signs.of(self(expr.args[0])) == -1:
            return -special.ordered(uppergamma_d, 0, field.zero, -self(expr.args[0]))
        if expr.func is sympy.harmonic and len(expr.args) == 1:
            return gammas.polygamma(0, self(expr.args[0]) + 1) + self(sympy.EulerGamma)
        if isinstance(expr, AppliedUndef):
            return special.abstract(expr.func, (0,) * len(expr.args), [self(arg) for arg in expr.args])
        if isinstance(expr, sympy.Subs):
            inner = {symbol: self(value) for symbol, value in zip(expr.variables, expr.point, strict=True)}
            return Conversion(field, {**self.values, **inner})(expr.expr)
        if isinstance(expr, sympy.Derivative):
            return self._derivative(expr)
        if isinstance(expr, sympy.Piecewise) and (branch := self.branch(expr)) is not None:
            return self(branch)
        if isinstance(expr, sympy.KroneckerDelta):
            equal = field.signs.decide(sympy.Eq(*expr.args[:2], evaluate=False), self)
            if equal is not None:
                return field.constant(int(equal))
        if hasattr(expr, "in_elementary_terms"):
            return self(expr.in_elementary_terms())
        return self._opaque(expr)

    def branch(self, expr: sympy.Piecewise) -> sympy.Expr | None:
        """The one branch that holds on the whole domain, if that is proved."""
        for value, condition in expr.args:
            holds = self.field.signs.decide(condition, self)
            if holds is not False:
                return value if holds else None
        return None

    def _derivative(self, expr: sympy.Derivative) -> Element:
        inner, counts = expr.expr, dict(expr.variable_count)
        if isinstance(inner, AppliedUndef) and all(inner.args.count(v) == 1 for v in counts):
            others = [arg for arg in inner.args if arg not in counts]
            if not any(arg.has(*counts) for arg in others):
                orders = tuple(sum(int(n) for v, n in expr.variable_count if v == arg) for arg in inner.args)
                return special.abstract(inner.func, orders, [self(arg) for arg in inner.args])
        element = self.field.convert(inner)
        for symbol in expr.variables:
            element = element.diff(symbol)
        return self.field.substitution(self.values)(element)

    def _opaque(self, expr: sympy.Expr) -> Element:
        field = self.field
        if moved := {s: self.values[s].expr for s in expr.free_symbols if s in self.values}:
            return field.convert(replace_symbols(expr, moved))
        if isinstance(expr, sympy.Function) and all(isinstance(arg, sympy.Expr) for arg in expr.args):
            normal = expr.func(*(self(arg).expr for arg in expr.args))
            if normal.func is not expr.func:
                return self(normal)
            expr = normal
        if isinstance(expr, sympy.Sum) and len(expr.limits) == 1:
            k, low, high = expr.limits[0]
            if low.is_Integer and high.is_Integer and 0 < high - low < WRITTEN_OUT:

                def written() -> sympy.Expr:
                    terms = (replace_symbols(expr.function, {k: sympy.S(n)}) for n in range(low, high + 1))
                    return sympy.Add(*terms)

                return field.generator(expr, "integral", (), written, symbols=expr.free_symbols, source=expr)
        kind = "integral" if expr.has(sympy.Integral, sympy.Sum) else "opaque"
        return field.generator(expr, kind, (), lambda: expr, symbols=expr.free_symbols)


def _enclosure(field: Field, constant: sympy.Expr) -> Range:
    scaled = int(constant.evalf(20) * 10**9)
    return Range(field.constant(Fraction(scaled, 10**9)), field.constant(Fraction(scaled + 1, 10**9)))
