"""Implicit functions: SymPy functions that differentiate exactly and evaluate to any precision."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import sympy
from flint import arb, ctx

from infogeo_sym.algebra import balls, linear
from infogeo_sym.algebra.calculus import differentiate, replace_symbols
from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import cached, exclusive, precision
from infogeo_sym.algebra.program import Program
from infogeo_sym.errors import PrecisionError, StructureError
from infogeo_sym.geometry import newton
from infogeo_sym.geometry.newton import Newton, Vector
from infogeo_sym.geometry.points import moved

REMEMBERED = 64  # points
BITS_WITH_INTEGRALS = 800


@dataclass(frozen=True)
class System:
    """Equations = 0, which define the unknowns as functions of the arguments within `ranges` and `where`.

    Without a `metric` the root is unique. With one, the equations are the gradient of the `merit`, and
    the root meant is its lowest minimum. The functions are named by the unknowns and the `suffix`.
    """

    unknowns: tuple[sympy.Symbol, ...]
    arguments: tuple[sympy.Symbol, ...]
    equations: tuple[sympy.Expr, ...]
    ranges: tuple[tuple[sympy.Symbol, Range], ...]
    where: tuple[sympy.Basic, ...]
    suffix: str
    merit: sympy.Expr | None = None
    metric: tuple[sympy.Expr, ...] | None = None

    def __call__(self, *arguments: sympy.Expr) -> list[sympy.Expr]:
        """The unknowns at the given arguments."""
        return [function(*arguments) for function in _solver(self).functions]


class ImplicitFunction(sympy.Function):
    """Unknown number `position` of `system`."""

    system: ClassVar[System]
    position: ClassVar[int]
    is_real = True
    is_implicit = True

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        system = self.system
        values = zip((*system.unknowns, *system.arguments), (*system(*self.args), *self.args), strict=True)
        return replace_symbols(_solver(system).slope(self.position, argindex - 1), dict(values))

    @classmethod
    def on_balls(cls, *arguments: arb) -> arb:
        root = _solver(cls.system).root(arguments)
        return arb("nan") if root is None else root[cls.position]

    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        return None if self.free_symbols else balls.as_float(self, prec)

    def _should_evalf(self, *_: Any) -> int:
        return -1

    def __reduce_ex__(self, _: Any) -> tuple[Any, ...]:
        return _restored, (self.system, self.position, self.args)


def _restored(system: System, position: int, arguments: tuple[sympy.Expr, ...]) -> sympy.Expr:
    return system(*arguments)[position]


def is_implicit(expr: sympy.Basic) -> bool:
    return expr.has(ImplicitFunction)


@functools.cache
def _solver(system: System) -> _Solver:
    return _Solver(system)


class _Solver:
    """The functions of one system, their derivatives, and the roots last found."""

    def __init__(self, system: System) -> None:
        self.system, self.domain = system, Domain(dict(system.ranges), system.where)
        self.functions = [
            type(f"{x.name}_{system.suffix}", (ImplicitFunction,), {"system": system, "position": k})
            for k, x in enumerate(system.unknowns)
        ]
        self._known: list[_Known] = []

    @cached
    def _equations(self) -> list[Element]:
        return list(map(Field(self.domain).convert, self.system.equations))

    @cached
    def _jacobian(self) -> list[list[Element]]:
        return [[equation.diff(x) for x in self.system.unknowns] for equation in self._equations]

    @cached
    def _inverse(self) -> list[list[Element]]:
        inverse = linear.invert(self._jacobian).inverse
        if inverse is None:
            raise StructureError("the equations do not determine the parameters; fix one of them")
        return inverse

    @exclusive
    def slope(self, position: int, argument: int) -> sympy.Expr:
        """By the implicit function theorem, −J⁻¹ ∂(equations)/∂(argument)."""
        column = [-equation.diff(self.system.arguments[argument]) for equation in self._equations]
        return column[0].field.dot(zip(self._inverse[position], column, strict=True)).expr

    @cached
    def _conditions(self) -> list[sympy.Basic]:
        return [c for c in self.domain.conditions if c.has(*self.system.unknowns)]

    @cached
    def _programs(self) -> newton.Programs:
        system = self.system
        symbols = (*system.unknowns, *system.arguments)
        # Left unexpanded: over one denominator, the Jacobian of a curved model can have thousands of terms.
        jacobian = [differentiate(equation, x) for equation in system.equations for x in system.unknowns]
        extents = map(self.domain.range_of, system.unknowns)
        ends = [[e if e is not None and e.is_Rational else None for e in (r.low, r.high)] for r in extents]
        return newton.Programs(
            Program([*system.equations, *jacobian], symbols),
            Program(list(map(_gap, self._conditions)), symbols),
            None if system.merit is None else Program([system.merit], symbols),
            None if system.metric is None else Program(system.metric, symbols),
            [(low, high) for low, high in ends],
        )

    @cached
    def _polynomial(self) -> Program | None:
        """The coefficients of the one equation, if it is a polynomial in the one unknown."""
        if len(self.system.equations) > 1:
            return None
        top, x = self._equations[0].top(), self.system.unknowns[0]
        if top.support & top.field.dependents(x) != top.field.symbol(x).support:
            return None
        return Program([c.expr for c in top.coefficients(top.field.index(x))], self.system.arguments)

    def root(self, arguments: Sequence[arb]) -> Vector | None:
        """The root at the present precision; None if there is none, or if the balls are too wide to tell."""
        if not all(argument.is_finite() for argument in arguments):
            return None
        problem, slow = Newton(self._programs, arguments), self._programs.linear.has_integrals
        for known in self._known:
            if all(a.overlaps(b) for a, b in zip(arguments, known.arguments, strict=True)):
                if known.root is None and all(map(arb.contains, known.arguments, arguments)):
                    return None
                if known.bits == ctx.prec and all(map(_same, arguments, known.arguments)):
                    return known.root
                if slow and known.root is not None and ctx.prec > BITS_WITH_INTEGRALS:
                    raise PrecisionError("this implicit function needs integrals; ask for at most 100 digits")
                if known.root is not None and (root := problem.enclose([x.mid() for x in known.root])):
                    return self._remember(arguments, root)
        centre = self._search(problem) if self.system.metric is None else self._lowest(problem)
        if centre is None:
            # An ill-conditioned root may yet be proved with more bits.
            return self._remember(arguments, None) if ctx.prec >= (100 if slow else 512) else None
        root = problem.enclose(centre)
        return root and self._remember(arguments, root)

    def _remember(self, arguments: Sequence[arb], root: Vector | None) -> Vector | None:
        self._known = [_Known(list(arguments), ctx.prec, root), *self._known[:REMEMBERED]]
        return root

    @cached
    def _spread(self) -> list[Vector]:
        return self._points(self.domain)

    def _points(self, domain: Domain) -> list[Vector]:
        count = 6 if self.system.metric is None else 64
        points = (
            *itertools.islice(domain.points(), count),
            *itertools.islice(domain.points(far=True), count // 2),
        )
        with precision(newton.SEARCH_BITS):
            return [[newton.ball(point[x]).mid() for x in self.system.unknowns] for point in points]

    def _starts(self, problem: Newton) -> list[Vector]:
        system = self.system
        if not any(c.has(*system.arguments) for c in self._conditions):
            return self._spread
        values = dict(zip(system.arguments, map(newton.rational, problem.arguments), strict=True))
        ranges = {x: self.domain.range_of(x).map(lambda end: end.xreplace(values)) for x in system.unknowns}
        points = self._points(Domain(ranges, tuple(moved(c, values) for c in system.where)))
        return list(filter(problem.inside, points))

    def _search(self, problem: Newton) -> Vector | None:
        starts = self._starts(problem)[: 1 if self._programs.linear.has_integrals else 4]
        return next((x for x, proved in map(problem.search, starts) if proved), None)

    def _lowest(self, problem: Newton) -> Vector | None:
        """The best of the minima reached from many starts, unless a descent to the edge goes lower still."""
        spread = [(problem.merit(x), x) for x in self._starts(problem)]
        ranked = sorted((pair for pair in spread if pair[0].is_finite()), key=lambda pair: pair[0].mid())
        starts = [x for _, x in (*ranked[:6], *spread[:8], *spread[-4:])]
        if self._polynomial is not None:
            zeros = newton.real_roots(
                [newton.rational(c) for c in self._polynomial(lambda: problem.arguments)]
            )
            sides = ([newton.ball(z * (1 + sympy.Rational(k, 10**6))).mid()] for z in zeros for k in (1, -1))
            starts = [*filter(problem.inside, sides), *starts[:2]]
        ends = [(problem.merit(x), x, proved) for x, proved in map(problem.search, starts)]
        minima = [(value, x) for value, x, proved in ends if proved]
        if not minima:
            return None
        value, best = min(minima, key=lambda pair: pair[0].mid())
        return None if any(other < value - abs(value) * 2.0**-40 for other, _, _ in ends) else best


@dataclass(frozen=True)
class _Known:
    arguments: Vector
    bits: int
    root: Vector | None


def _same(a: arb, b: arb) -> bool:
    return bool(a.mid() == b.mid() and a.rad() == b.rad())


def _gap(condition: sympy.Basic) -> sympy.Expr:
    """An expression that is positive where the condition holds."""
    if isinstance(condition, sympy.Ne):
        return (condition.lhs - condition.rhs) ** 2
    if condition.is_Relational:
        return condition.gts - condition.lts
    return sympy.Piecewise((1, condition), (-1, True))
