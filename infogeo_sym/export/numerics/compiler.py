"""From SymPy expressions to a graph of floating-point operations."""

from __future__ import annotations

import collections
import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import symbols_of
from infogeo_sym.algebra.functions import besselk_d
from infogeo_sym.errors import DomainError
from infogeo_sym.export.numerics import rules, sides, smooth, source
from infogeo_sym.export.numerics.graph import ONE, WINDOW, Error, Graph, Monomial, NoFloatRule, Sign, Value

OFFSET_WINDOW = 200  # bits; a node may come this close to a singular end
DECAY_WINDOW = 364  # bits; just below the floor of `decay`
HORNER_DEGREE = 100  # the scheme recurses once for each degree
HIGHEST_ORDER = 20  # of a polygamma function


class Compiler:
    """Writes one kernel, called `name`. `signs` holds 1 or −1 for the arguments whose sign is known.

    `parts` collects the kernels that this one calls. `offset` is the last argument of an integrand.
    """

    def __init__(
        self,
        name: str,
        arguments: Mapping[sympy.Symbol, str],
        signs: Mapping[sympy.Symbol, int],
        parts: list[str] | None = None,
        offset: sympy.Symbol | None = None,
    ) -> None:
        self.name, self.arguments, self.signs, self.offset = name, arguments, signs, offset
        self.parts = [] if parts is None else parts
        self.graph = Graph(lenient=offset is not None)
        self.tables: int | None = 0 if parts is None else None  # how many parts are tables; a part has none
        self._values: dict[sympy.Basic, Value] = {}
        self._polygammas: dict[str, tuple[int, dict[int, str]]] = {}
        self._batches: dict[tuple[Any, ...], tuple[int, list[sympy.Expr], list[str]]] = {}

    def __call__(self, expr: sympy.Basic) -> Value:
        if expr not in self._values:
            self._values[expr] = self._compile(expr)
        return self._values[expr]

    def _compile(self, expr: sympy.Basic) -> Value:
        if not symbols_of(expr):
            return self._constant(expr)
        if expr.is_Symbol:
            return self._input(expr)
        if self.tables is not None and (value := self._tabulated(expr)):
            return value
        if expr.is_Add:
            return self._difference_from_one(expr) or self._sum(expr.args)
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
            return self._product(expr)
        if expr.is_Pow:
            return self._power(expr)
        if isinstance(expr, sympy.Integral | sympy.Sum):
            return self._integral(expr)
        if isinstance(expr, sympy.Piecewise):
            return self._piecewise([(e, self.condition(when)) for e, when in expr.args])
        if isinstance(expr, sympy.expint) and expr.args[0] == 1:
            return self._apply(rules.EXP1, self(expr.args[1]))
        if (reduced := _reduced(expr)) != expr:
            return self(reduced)
        return self._function(expr, *expr.args)

    def _tabulated(self, expr: sympy.Expr) -> Value | None:
        graph = self.graph
        for x in self.arguments:
            if self.signs.get(x) == 1 and (factors := smooth.tabulated_factors(expr, x)):
                part = self._part([sympy.Mul(*factors), smooth.denominator(factors)], {x: self.arguments[x]})
                self.tables = (self.tables or 0) + 1
                name, error = graph.several(2, f"f.tabulated({part}, {self(x)})")
                value = graph.settle(graph.atom(name, Error(0.0, ((error, 1.0),)), Sign.UNKNOWN, rules.WIDE))
                rest = sympy.Mul(*(factor for factor in sympy.Mul.make_args(expr) if factor not in factors))
                return graph.product([(value, 1), (self(rest), 1)])
        return None

    def _function(self, expr: sympy.Basic, *args: sympy.Expr) -> Value:
        graph, kind = self.graph, expr.func
        if kind is sympy.log:
            return self._logarithm(args[0])
        if kind is sympy.gamma and not (x := self(args[0])).is_positive:  # two steps up reach x > −2
            value = self._apply(rules.RULES[kind], self(args[0] + 2))
            return graph.product([(value, 1), (x, -1), (self(args[0] + 1), -1)])
        if kind in rules.RULES:
            return self._apply(rules.RULES[kind], self(args[0]))
        if kind is sympy.polygamma and args[0].is_Integer and 0 <= args[0] <= HIGHEST_ORDER:
            n = int(args[0])
            factor = graph.number(Fraction(-((-1) ** n) * math.factorial(n) if n else 1))
            return graph.product([(self._hurwitz(n, args[1]), 1), (factor, 1)])
        if kind is sympy.zeta and len(args) == 2 and args[0].is_Integer and 2 <= args[0] <= HIGHEST_ORDER:
            return self._hurwitz(int(args[0]) - 1, args[1])
        if kind is sympy.besseli and args[0] in (0, 1, -1):
            return self._apply(rules.BESSEL_I[abs(int(args[0]))], self(args[1]))
        if kind is sympy.besseli:
            order = abs(args[0]) if args[0].is_Integer else args[0]
            graph.positive(self(order + 1))
            return self._apply(rules.BESSEL_I_OF_ORDER, self(args[1]), self(order))
        if kind in (sympy.besselk, besselk_d):
            n = int(args[0]) if kind is besselk_d else 0
            return self._apply(rules.bessel_k(n), self(args[-1]), self(args[-2]))
        if kind is sympy.zeta:
            graph.positive(self(args[0] - 1))
            return self._apply(rules.ZETA, self(args[1]) if args[1:] else ONE, self(args[0]))
        if kind is sympy.Ei:
            return -self._apply(rules.EXP1, -self(args[0]))
        if kind is sympy.Abs:
            return graph.absolute(self(args[0]))
        if kind is sympy.sign:
            if (x := self(args[0])).sign == Sign.POSITIVE:
                return replace(ONE, negated=x.negated)
            return graph.atom(graph.emit(f"f.sign({graph.settle(x)})"), Error(), Sign.UNKNOWN, 1)
        if kind is sympy.Heaviside:
            return self._step(args[0], sympy.S.Zero, args[1], sympy.S.One)
        if kind is sympy.KroneckerDelta:
            return self._step(args[0] - args[1], sympy.S.Zero, sympy.S.One, sympy.S.Zero)
        if kind in (sympy.Max, sympy.Min):
            a, b = args[0], kind(*args[1:], evaluate=False) if len(args) > 2 else args[1]
            return self._step(a - b if kind is sympy.Max else b - a, b, a, a)
        raise NoFloatRule(expr)

    def _constant(self, expr: sympy.Basic) -> Value:
        if expr.is_Rational:
            return self.graph.number(Fraction(expr.p, expr.q))
        try:
            (ball,) = balls.confirmed([expr], {}, 72)
        except DomainError as error:  # harmless if it stands in a piece that no point reaches
            raise NoFloatRule(expr) from error
        if not ball.is_zero() and not 1e-300 < abs(float(ball)) < 1e300:
            raise NoFloatRule(expr)
        return self.graph.number(Fraction(float(ball)), ball.mid().str(22, radius=False).lstrip("-"))

    def _input(self, symbol: sympy.Symbol) -> Value:
        if symbol not in self.arguments:
            raise NoFloatRule(symbol)
        name, sign = self.arguments[symbol], self.signs.get(symbol)
        if symbol == self.offset and not sign:
            return self.graph.atom(name, Error(), Sign.NONNEGATIVE, OFFSET_WINDOW)
        if sign == -1:
            return -self.graph.atom(self.graph.emit(f"-{name}"), Error(), Sign.POSITIVE)
        bits = OFFSET_WINDOW if symbol == self.offset else WINDOW
        return self.graph.atom(name, Error(), Sign.POSITIVE if sign else Sign.UNKNOWN, bits)

    def _apply(self, rule: rules.Rule, x: Value, s: Value = ONE) -> Value:
        graph = self.graph
        if graph.lenient and rule is rules.RULES[sympy.exp]:
            name, bound = graph.several(2, f"f.decay({x}, {x.size} * {x.error})")
            return graph.atom(name, Error(0.0, ((bound, 1.0),)), Sign.POSITIVE, DECAY_WINDOW)
        if rule.needs_positive:
            x = graph.positive(x)
        negated = rule.sign is None and x.negated and rule is not rules.EXPM1  # the others are odd
        argument = -x if negated else x
        name = graph.emit(rule.call.format(x=argument, s=graph.settle(s)))
        sign = x.sign if rule.sign is None else rule.sign
        if rule is rules.EXPM1 and x.negated:
            name, negated = graph.emit(f"-{name}"), True
        if rule.absolute and (x.error or isinstance(rule.own, str)):  # off zero, by far less than its error
            name = graph.emit(f"{name} + f.unit / 64")
        own, condition, first = (
            part.format(x=argument, s=s, v=name) if isinstance(part, str) else part
            for part in (rule.own, rule.condition, rule.first_condition)
        )
        if rule is not rules.RULES[sympy.exp]:  # which feels only the absolute error of its argument
            graph.settle(x)
        error = graph.magnified(own, (x, condition), (s, first))
        value = replace(graph.atom(name, error, sign, rule.bits), negated=negated)
        return value if rule.absolute else graph.settle(value)

    def _logarithm(self, argument: sympy.Expr) -> Value:
        constant, rest = argument.as_coeff_Add()
        if constant == 1 and rest != 0:
            x = self(rest)
            return self._apply(rules.LOG1P_OF_POSITIVE if x.is_positive else rules.LOG1P, x)
        if not symbols_of(argument):
            return self._constant(sympy.log(argument, evaluate=False))
        return self._apply(rules.RULES[sympy.log], self(argument))

    def _difference_from_one(self, expr: sympy.Add) -> Value | None:
        """eˣ − 1, bˣ − 1 and 1 ± erf x, by the functions made for them."""
        constant, rest = expr.as_coeff_Add()
        factor, function = rest.as_coeff_Mul()
        if abs(constant) != 1 or abs(factor) != 1:
            return None
        if isinstance(function, sympy.erf):
            x = self(function.args[0])
            value = self._apply(rules.RULES[sympy.erfc], -x if factor == constant else x)
            return value if constant == 1 else -value
        if factor != constant and (exponent := self._exponent(function, gammas=False)):
            value = self._apply(rules.EXPM1, exponent)
            return value if factor == 1 else -value
        return None

    def _exponent(self, factor: sympy.Expr, *, gammas: bool) -> Value | None:
        """The logarithm of an exponential, of a power with a variable exponent, or of a power of Γ."""
        base, exponent = factor.as_base_exp()
        if base is sympy.E:
            return self(exponent)
        if gammas and isinstance(base := _reduced(base), sympy.gamma):
            logarithm = self(sympy.loggamma(base.args[0], evaluate=False))
        elif symbols_of(exponent):
            logarithm = self._logarithm(base)
        else:
            return None
        return self.graph.product([(logarithm, 1), (self(exponent), 1)])

    def _sum(self, terms: Sequence[sympy.Expr]) -> Value:
        """The positive monomials of a long sum, and the negative ones, each go by Horner's scheme."""
        if len(terms) < 6 or self.offset is not None or _degree(terms) > HORNER_DEGREE:
            return self.graph.sum(map(self, terms))
        sides: dict[bool, list[Monomial]] = {False: [], True: []}
        others = []
        for term in terms:
            factors = [
                (self(f.base), int(f.exp)) if f.is_Pow and f.exp.is_Integer and f.exp > 0 else (self(f), 1)
                for f in sympy.Mul.make_args(term)
            ]
            if any(not value.sign or value.error.weights for value, _ in factors):
                others.append(self(term))
                continue
            powers: Monomial = collections.Counter()
            for value, n in factors:
                powers[replace(value, negated=False)] += n
            sides[bool(sum(value.negated * n for value, n in factors) % 2)].append(powers)
        plus, minus = (self.graph.polynomial(sides[side]) for side in (False, True))
        return self.graph.sum([plus, -minus, *others])

    def _product(self, expr: sympy.Expr) -> Value:
        factors, exponents = [], []
        for factor in _factors(expr):
            # In an integrand, xᵃ, e⁻ˣ and Γ(x) overflow long before their product does.
            if self.offset in symbols_of(factor) and (exponent := self._exponent(factor, gammas=True)):
                exponents.append(exponent)
            elif factor.is_Pow and factor.exp.is_Integer and symbols_of(factor):
                factors.append((self(factor.base), int(factor.exp)))
            else:
                factors.append((self(factor), 1))
        if exponents:
            factors.append((self._apply(rules.RULES[sympy.exp], self.graph.sum(exponents)), 1))
        return self.graph.product(factors)

    def _power(self, expr: sympy.Pow) -> Value:
        graph = self.graph
        if self.offset in symbols_of(expr) and (exponent := self._exponent(expr, gammas=True)):
            return self._apply(rules.RULES[sympy.exp], exponent)
        x = graph.positive(self(expr.base))
        if expr.exp.is_Rational and expr.exp.q == 2:
            return graph.product([(graph.root(x), expr.exp.p)])
        y = self(expr.exp)
        name = graph.emit(f"f.power({x}, {y})")
        error = graph.magnified(
            2, (x, y.size if symbols_of(expr.exp) else abs(float(expr.exp))), (y, f"abs(f.log({name}))")
        )
        return graph.settle(graph.atom(name, error, Sign.POSITIVE, rules.WIDE))

    def _hurwitz(self, n: int, argument: sympy.Expr) -> Value:
        """ψ(x) if n is 0, else ζ(n + 1, x). All the orders at one argument come from one call."""
        graph, x = self.graph, self(argument)
        if not x.is_positive:  # two steps up reach x > −2
            steps = [graph.product([(self(argument + k), -n - 1)]) for k in (0, 1)]
            shifted = self._hurwitz_at(n, graph.positive(self(argument + 2)))
            return graph.sum([shifted, *(step if n else -step for step in steps)])
        return self._hurwitz_at(n, graph.settle(x))

    def _hurwitz_at(self, n: int, x: Value) -> Value:
        graph = self.graph
        if x.name not in self._polygammas:
            self._polygammas[x.name] = len(graph.lines), {}
            graph.lines.append(([], ""))
        line, names = self._polygammas[x.name]
        if n not in names:
            names[n] = graph.fresh()
            orders = tuple(sorted(names))
            graph.lines[line] = [names[k] for k in orders], f"f.polygammas({x}, {orders})"
        if n:
            return graph.atom(
                names[n], x.error * (n + 1) + (2 * n + 3), Sign.POSITIVE, min(32 * (n + 1), 300)
            )
        name = graph.emit(f"{names[0]} + f.unit / 64")
        condition = f"1 + 3 / abs({name})"
        return graph.atom(name, graph.magnified(0, (replace(x, error=x.error + 4), condition)), Sign.UNKNOWN)

    def difference(self, left: sympy.Expr, right: sympy.Expr) -> Value:
        """left − right, with a sure sign."""
        graph = self.graph
        return graph.settle(
            graph.sum(
                [*map(self, sympy.Add.make_args(left)), *(-self(e) for e in sympy.Add.make_args(right))]
            )
        )

    def condition(self, expr: sympy.Basic) -> str:
        """Code for a SymPy boolean."""
        if isinstance(expr, sympy.And | sympy.Or):
            parts = map(self.condition, expr.args)
            return self.graph.emit((" & " if isinstance(expr, sympy.And) else " | ").join(parts))
        if isinstance(expr, sympy.Not):
            return self.graph.emit(f"{self.condition(expr.args[0])} ^ True")
        if isinstance(expr, sympy.Rel):
            return self.graph.emit(f"{self.difference(expr.lhs, expr.rhs)} {expr.rel_op} 0")
        if expr in (sympy.true, sympy.false):
            return str(bool(expr))
        raise NoFloatRule(expr)

    def _used(self, exprs: Iterable[sympy.Basic]) -> dict[sympy.Symbol, str]:
        symbols = frozenset().union(*map(symbols_of, exprs))
        return {symbol: name for symbol, name in self.arguments.items() if symbol in symbols}

    def _part(
        self,
        exprs: Sequence[sympy.Expr],
        used: Mapping[sympy.Symbol, str],
        offset: sympy.Symbol | None = None,
    ) -> str:
        """The name of a new kernel for some expressions."""
        number = len(self.parts)
        self.parts.append("")
        name, signs = f"{self.name.rpartition('_')[0]}_part{number + 1}", self.signs
        if offset is not None:
            used, signs = (
                {**used, offset: f"_offset{number + 1}"},
                {**signs, offset: int(bool(offset.is_positive))},
            )
        inner = Compiler(name, used, signs, self.parts, offset)
        inner.graph.lenient |= self.graph.lenient
        values = [*map(inner, exprs)]
        inner.finish()
        self.parts[number] = source.part(name, [*used.values()], inner.graph, values)
        return name

    def _step(self, x: sympy.Expr, below: sympy.Expr, at: sympy.Expr, above: sympy.Expr) -> Value:
        sign = self.difference(x, sympy.S.Zero)
        return self._piecewise([(below, f"{sign} < 0"), (above, f"{sign} > 0"), (at, "True")])

    def _piecewise(self, pieces: Sequence[tuple[sympy.Expr, str]]) -> Value:
        graph, used = self.graph, self._used(expr for expr, _ in pieces)
        table = source.tuple_of(f"({when}, {self._part([expr], used)})" for expr, when in pieces)
        name, error = graph.several(2, f"f.piecewise({table}, {source.tuple_of(used.values())})")
        return graph.atom(name, Error(0.0, ((error, 1.0),)), Sign.UNKNOWN, rules.WIDE)

    def _integral(self, expr: sympy.Integral | sympy.Sum) -> Value:
        """Integrals over one range share their nodes and their common parts."""
        graph = self.graph
        *inner, limit = expr.limits
        if len(limit) != 3:
            raise NoFloatRule(expr)
        key = (expr.func, limit, self.offset in symbols_of(expr))
        if key not in self._batches:
            self._batches[key] = len(graph.lines), [], []
            graph.lines.append(([], ""))
        _, bodies, names = self._batches[key]
        bodies.append(expr.func(expr.function, *inner) if inner else expr.function)
        names += graph.fresh(), graph.fresh()
        return graph.settle(graph.atom(names[-2], Error(0.0, ((names[-1], 1.0),)), Sign.UNKNOWN, 2 * WINDOW))

    def finish(self) -> None:
        """Write the calls for the integrals, now that all are known."""
        for (kind, (x, low, high), _), (line, bodies, names) in self._batches.items():
            cuts, used = sides.cut(kind is sympy.Sum, bodies, x, low, high), self._used([*bodies, low, high])
            used.pop(x, None)
            table = [
                f"({k}, {way}, {self._part(shifted, used, cuts.offset)})" for k, way, shifted in cuts.sides
            ]
            self.graph.lines[line] = names, (
                f"integrals(f, {cuts.method!r}, {len(bodies)}, {cuts.bounded}, "
                f"{self._part(cuts.anchors, used)}, "
                f"{source.tuple_of(table)}, {source.tuple_of(used.values())})"
            )  # fmt: skip


def _degree(terms: Sequence[sympy.Expr]) -> int:
    return max(
        sum(abs(int(f.exp)) if f.is_Pow and f.exp.is_Integer else 1 for f in sympy.Mul.make_args(term))
        for term in terms
    )


@functools.lru_cache(maxsize=4096)
def _reduced(expr: sympy.Basic) -> sympy.Basic:
    if expr.func in rules.REDUCTIONS:
        return rules.REDUCTIONS[expr.func](*expr.args)
    return expr.in_elementary_terms() if hasattr(expr, "in_elementary_terms") else expr


def _factors(expr: sympy.Expr) -> list[sympy.Expr]:
    """The factors of a product, with binomials and beta functions as ratios of Γ."""
    found: list[sympy.Expr] = []
    for factor in sympy.Mul.make_args(expr):
        ratio = isinstance(factor, sympy.binomial | sympy.beta | sympy.RisingFactorial) and symbols_of(factor)
        found += sympy.Mul.make_args(_reduced(factor)) if ratio else [factor]
    return found
