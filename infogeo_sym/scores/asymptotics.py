"""One-sided limits by leading terms, in bounded time: a limit is either proved or refused.

Every quantity is written c·exp(L)(1 + o(1)) as t → ∞, with c free of t and L an exact element of the
field. Two such orders are compared by the limit of their difference, which is a simpler problem, down to
the iterated logarithms of t. Where leading terms cancel, logarithms, log Γ and ψ are expanded by one
term; if they cancel still, the limit is an `UndecidedLimit`.
"""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from infogeo_sym.algebra import powers
from infogeo_sym.algebra.calculus import differentiate
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field, Generator
from infogeo_sym.algebra.zero import is_nonzero
from infogeo_sym.errors import UnsupportedError

DEPTH = 40
QUESTIONS = 20_000  # for one limit, with those that it leads to
LOGARITHMS = 4  # t, log t, log log t, …


class UndecidedLimit(UnsupportedError):
    """The leading terms do not settle a limit."""


class _Cancellation(UndecidedLimit):
    """More terms might settle the limit."""


@dataclass(frozen=True)
class Infinite:
    """An infinite limit with the sign of `direction`, wherever that is not zero."""

    direction: Element

    @property
    def expr(self) -> sympy.Expr:
        """±oo, or `zoo` for a size that grows without bound with a sign that is not the same everywhere."""
        sign = self.direction.field.signs.of(self.direction)
        return sympy.oo * sign if sign else sympy.zoo


Lead = tuple[Element, Element]  # (c, L)


class Growth:
    """Limits in a field as its new symbol `t` tends to +∞."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.symbol = field.local("t", Range(field.constant(16)))
        self.t = field.symbol(self.symbol)
        self._scale = [self.t]
        for _ in range(LOGARITHMS):
            self._scale.append(powers.log(self._scale[-1]))
        self._leads: dict[Element, Lead] = {}
        self._depth = self._questions = 0

    def toward(self, end: Element | None, side: int) -> Element:
        """A point that tends to the lower (−1) or the upper (+1) end of a range; None is an infinite end."""
        return self.t * side if end is None else end - side / self.t

    def limit(self, element: Element) -> Element | Infinite:
        if not element.depends_on(self.symbol):
            return element
        if (slope := self._on_scale(element)) is not None:
            return Infinite(slope)
        self._questions = self._questions + 1 if self._depth else 0
        self._depth += 1
        try:
            if self._depth > DEPTH or self._questions > QUESTIONS:
                raise UndecidedLimit("the limit is nested too deeply")
            return self._limit(element)
        except _Cancellation:
            if (expanded := self._expanded(element)) == element:
                raise
            return self.limit(expanded)
        finally:
            self._depth -= 1

    def _expanded(self, element: Element) -> Element:
        field = self.field
        generators = field.members(element.top().support & field.dependents(self.symbol))
        images = {g.index: self._expansion(g) or g.element for g in generators}
        terms = element.collect(sum(1 << index for index in images)).items()
        return field.dot((field.product(images[i] ** n for i, n in key), c) for key, c in terms)

    def _expansion(self, generator: Generator) -> Element | None:
        """The generator as its main part plus a remainder, of which only the leading term is known."""
        field, expr = self.field, generator.expr
        if isinstance(expr, sympy.loggamma) or (isinstance(expr, sympy.polygamma) and expr.args[0] == 0):
            z = field.convert(expr.args[-1])
            if isinstance(end := self._signed_limit(z), Element) or end < 0:
                return None
            main, rest = powers.log(z), -1 / (2 * z)
            if isinstance(expr, sympy.loggamma):
                main, rest = (
                    z * main - z - main / 2 + field.convert(sympy.log(2 * sympy.pi)) / 2,
                    1 / (12 * z),
                )
        elif generator.kind == "log" and generator.element not in self._scale:
            c, order = self.lead(generator.args[0])
            main, rest = powers.log(c) + order, generator.args[0] / (c * powers.exp(order)) - 1
        else:
            return None
        if not rest:
            return main
        lead, shown = self.lead(rest), sympy.Function("remainder")(expr)
        remainder = field.generator(shown, "remainder", (), lambda: shown, symbols=[self.symbol])
        self._leads[remainder] = lead
        return main + remainder

    def _limit(self, element: Element) -> Element | Infinite:
        finite, growing = self.field.zero, []
        # Terms that die are dropped first: their order among themselves may depend on the parameters.
        for c, order in self._terms(element):
            size = self._signed_limit(order)
            if isinstance(size, Element):
                finite = finite + c * powers.exp(size)
            elif size > 0:
                growing.append((c, order))
        return Infinite(self._largest(growing)[0]) if growing else finite

    def _on_scale(self, element: Element) -> Element | None:
        """The leading coefficient of a linear combination of the iterated logarithms."""
        moving = self.field.dependents(self.symbol)
        if element.bottom().support & moving:
            return None
        found = element.collect(moving)
        keys = [((e.support.bit_length() - 1, 1),) for e in self._scale]
        return next(found[k] for k in keys if k in found) if found.keys() <= {(), *keys} else None

    def _sign(self, element: Element) -> int:
        for sign in (1, -1):
            if self.field.signs.is_positive(element * sign):
                return sign
        raise UndecidedLimit(f"the limit depends on the sign of {element.expr}")

    def _signed_limit(self, element: Element) -> Element | int:
        value = self.limit(element)
        return self._sign(value.direction) if isinstance(value, Infinite) else value

    def _terms(self, element: Element) -> list[Lead]:
        field, moving = self.field, self.field.dependents(self.symbol)
        scale, shift = field.one, field.zero
        for number, power in element.below.items():
            c, order = self.lead(field.factor(number))
            scale, shift = scale / c**power, shift - order * power
        terms = []
        for monomial, c in element.top().collect(moving).items():
            if not all(self._branch(field.generators[index]) for index, _ in monomial):
                continue
            parts = [(self.lead(field.generators[index].element), power) for index, power in monomial]
            terms.append(
                (
                    field.product([c, scale, *(lead[0] ** power for lead, power in parts)]),
                    field.sum([shift, *(lead[1] * power for lead, power in parts)]),
                )
            )
        return terms

    def _largest(self, terms: list[Lead]) -> Lead:
        c, order = terms[0] if terms else (self.field.zero, self.field.zero)
        for other, other_order in terms[1:]:
            gap = self._signed_limit(other_order - order)
            if isinstance(gap, Element):
                c = c + other * powers.exp(gap)
            elif gap > 0:
                c, order = other, other_order
        if not is_nonzero(c):
            raise _Cancellation("the leading terms cancel")
        return c, order

    def lead(self, element: Element) -> Lead:
        """(c, L) with element ~ c·exp(L)."""
        if not element:
            raise UndecidedLimit("the formula is zero near that end")
        if not element.depends_on(self.symbol):
            return element, self.field.zero
        if element not in self._leads:
            first = self.field.members(element.support)[0]
            self._leads[element] = self._generator(first) if first.element == element else self._sum(element)
        return self._leads[element]

    def _sum(self, element: Element) -> Lead:
        """The lead of a sum. Two terms that cancel, as in 1 − exp(−1/t), are u − v ~ v·log(u/v)."""
        try:
            return self._largest(self._terms(element))
        except _Cancellation:
            field = self.field
            if (expanded := self._expanded(element)) != element:
                return self.lead(expanded)
            terms = element.top().collect(field.dependents(self.symbol)).items()
            if len(terms) != 2 or any(g.kind == "remainder" for g in field.members(element.support)):
                raise
            u, v = (field.monomial(key) * c for key, c in terms)
            if not field.signs.is_positive(ratio := -u / v) or ratio.support == self.t.support:
                raise
            return self.lead(-v * powers.log(ratio) / element.bottom())

    def _generator(self, generator: Generator) -> Lead:
        one = self.field.one
        if generator.element in self._scale[:-1]:
            return one, self._scale[self._scale.index(generator.element) + 1]
        if generator.power is not None:
            base, exponent = generator.power
            if base.element is None or exponent.depends_on(self.symbol):
                return one, powers.log(generator.element)
            c, order = self.lead(base.element)
            return powers.power(c, exponent), order * exponent
        if generator.kind == "abs":
            c, order = self.lead(generator.args[0])
            return powers.absolute(c), order
        if generator.kind == "log":
            c, order = self.lead(generator.args[0])
            size = self._signed_limit(order)
            if not isinstance(size, Element):
                return self.lead(order)
            value = powers.log(c) + size
            return (value, self.field.zero) if is_nonzero(value) else self.lead(generator.args[0] - 1)
        if isinstance(generator.expr, sympy.Piecewise):
            return self.lead(self._branch(generator))
        return self._special(generator.expr)

    def _branch(self, generator: Generator) -> Element:
        """The generator itself or, if it is given in pieces, the one that holds for all large t."""
        if generator.kind != "opaque" or not isinstance(generator.expr, sympy.Piecewise):
            return generator.element
        for value, when in generator.expr.args:
            if self._eventually(when):
                return self.field.convert(value)
        raise UndecidedLimit("the formula is not defined near that end")

    def _eventually(self, condition: sympy.Basic) -> bool:
        """Whether a condition holds for all large t."""
        if isinstance(condition, sympy.And | sympy.Or):
            return (all if isinstance(condition, sympy.And) else any)(map(self._eventually, condition.args))
        if isinstance(condition, sympy.Not):
            return not self._eventually(condition.args[0])
        if not condition.is_Relational:
            return bool(condition)
        gap = self.field.convert(condition.lhs - condition.rhs)
        return bool(condition.func(self._sign(self.lead(gap)[0]) if gap else 0, 0))

    def _special(self, expr: sympy.Expr) -> Lead:
        field, kind = self.field, expr.func
        refusal = UndecidedLimit(f"the growth of {kind.__name__} is not known")
        if kind is sympy.asinh:
            z = field.convert(expr.args[0])
            if not isinstance(end := self._signed_limit(z), Element):
                return self.lead(powers.log(2 * z * end) * end)
        if kind not in _SMOOTH or any(arg.has(self.symbol) for arg in expr.args[:-1]):
            raise refusal
        z = field.convert(expr.args[-1])
        end, root_pi = self._signed_limit(z), field.convert(sympy.sqrt(sympy.pi))
        if isinstance(end, Element):
            if kind is sympy.besseli and not end and (n := expr.args[0]).is_Integer:
                return self.lead((z / 2) ** int(abs(n)) / int(sympy.factorial(abs(n))))
            if kind not in _ENTIRE and not field.signs.is_positive(end):
                raise refusal
            u = sympy.Dummy("u", real=True)
            call, there = kind(*expr.args[:-1], u), field.substitution({u: end}).conversion
            for order in (1, 2, 3):  # Taylor's first term that is not zero
                if value := there(call):
                    if is_nonzero(value):
                        return self.lead(value * (z - end) ** (order - 1))
                    break
                call = differentiate(call, u) / order
            raise refusal
        if kind in (sympy.erf, sympy.atan):
            return (field.one if kind is sympy.erf else root_pi**2 / 2) * end, field.zero
        if end < 0:
            if kind is sympy.erfc:
                return field.constant(2), field.zero
            raise refusal
        log, root_two = powers.log(z), powers.sqrt(field.constant(2))
        if kind is sympy.polygamma and expr.args[0] == 0:
            return self.lead(log)
        laws = {
            sympy.gamma: (root_two * root_pi, z * log - z - log / 2),
            sympy.erfc: (1 / root_pi, -z * z - log),
            sympy.besseli: (1 / (root_two * root_pi), z - log / 2),
            sympy.besselk: (root_pi / root_two, -z - log / 2),
        }
        if kind not in laws:
            raise refusal
        return laws[kind]


_ENTIRE = (sympy.asinh, sympy.erf, sympy.erfc, sympy.atan, sympy.sin, sympy.cos)  # smooth on the whole line
_SMOOTH = (*_ENTIRE, sympy.gamma, sympy.polygamma, sympy.besseli, sympy.besselk)
