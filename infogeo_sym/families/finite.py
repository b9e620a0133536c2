"""Finite distributions as tables of exact numbers or formulas."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import sympy
from flint import arb, ctx

from infogeo_sym import limits
from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import exclusive, precision
from infogeo_sym.algebra.program import Program
from infogeo_sym.errors import DivergenceError, DomainError, InputError, LimitError
from infogeo_sym.families.divergences import KL
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.newton import ball
from infogeo_sym.geometry.points import whole
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading

Table = dict[tuple[int, ...], sympy.Expr]


def read_weight(value: Any, what: str) -> sympy.Expr:
    """A number that is not negative, or a formula; a symbol in text is positive."""
    expr = reading.expression(value, {}, invent=lambda name: sympy.Symbol(name, positive=True))
    if expr.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I) or (
        expr.is_negative if expr.is_Rational or symbols_of(expr) else balls.sign_at(expr, {}) in (-1, None)
    ):
        raise DomainError(f"{what} must be finite and not negative, but one is {expr}")
    return expr


def read_table(values: Any, what: str) -> Table:
    """Nested lists or an array of weights, by index."""
    rows = values.tolist() if hasattr(values, "tolist") else values
    if not reading.is_sequence(rows) or not len(rows) or isinstance(rows, set | frozenset):
        raise InputError(f"{what} is a list of weights, nested once for each variable")
    table: Table = {}
    shapes = set()
    for i, row in enumerate(rows):
        inner: Table = (
            read_table(row, what)
            if reading.is_sequence(row)
            else {(): read_weight(row, f"the entries of {what}")}
        )
        shapes.add(shape_of(inner))
        table |= {(i, *index): value for index, value in inner.items()}
        if len(table) > limits.OUTCOMES:
            raise LimitError(f"{what} has more than {limits.OUTCOMES:,} entries")
    if len(shapes) > 1:
        raise InputError(f"the rows of {what} differ in length")
    return table


def shape_of(table: Table) -> tuple[int, ...]:
    return tuple(i + 1 for i in next(reversed(table)))


def nested(table: Table) -> Any:
    flat: list[Any] = list(table.values())
    for size in reversed(shape_of(table)):
        flat = [flat[k : k + size] for k in range(0, len(flat), size)]
    return flat[0]


def tidy(exprs: Iterable[sympy.Expr]) -> list[sympy.Expr]:
    """Each expression in the field's normal form."""
    field = Field()
    return [expr if expr.is_Rational else field.convert(expr).expr for expr in exprs]


def normalised(table: dict[Any, sympy.Expr], what: str) -> dict[Any, sympy.Expr]:
    total = sympy.Add(*table.values())
    if total == 0:
        raise DomainError(f"the weights of {what} are all zero")
    return dict(zip(table, tidy(value / total for value in table.values()), strict=True))


class NamedNumber(sympy.Function):
    """An exact number too long to write out. It shows as a name, and evaluates to any precision.

    It is Σ weight·formula(row) over the `rows` of its `definition`, (name, tag, formula, variables, rows).
    """

    definition: ClassVar[tuple[Any, ...]]
    known: ClassVar[dict[int, arb]]
    is_real = True

    @staticmethod
    def of(
        name: str,
        tag: sympy.Expr,
        formula: sympy.Expr,
        variables: Sequence[sympy.Symbol] = (),
        rows: Mapping[tuple[sympy.Expr, ...], sympy.Expr] | None = None,
    ) -> sympy.Expr:
        definition = name, tag, formula, tuple(variables), rows or {(): sympy.S.One}
        return type(name, (NamedNumber,), {"definition": definition, "known": {}})(tag)

    @classmethod
    def on_balls(cls, _: arb) -> arb:
        bits = max([ctx.prec, 256, *cls.known])
        if bits not in cls.known:
            formula, variables, rows = cls.definition[2:]
            program = Program([formula], variables)
            with precision(bits):
                values = (ball(w) * program(list(map(ball, row)).copy)[0] for row, w in rows.items())
                cls.known[bits] = sum(values, arb(0))
        return cls.known[bits]

    def _eval_evalf(self, prec: int) -> sympy.Expr:
        return balls.as_float(self, prec)

    def __reduce_ex__(self, _: Any) -> tuple[Any, ...]:
        return NamedNumber.of, self.definition


def relative_entropy(p: Sequence[sympy.Expr], q: Sequence[sympy.Expr], *, masses: bool = False) -> Tensor:
    """Σ p log(p/q), and with `masses` also Σ (q − p), for measures that are not normalised."""
    if any(a != 0 and b == 0 for a, b in zip(p, q, strict=True)):
        raise DivergenceError("the divergence is infinite: the second table is zero where the first is not")
    logs = (a * sympy.log(a / b, evaluate=False) for a, b in zip(p, q, strict=True) if a not in (0, b))
    expr = sympy.Add(*logs, *tidy([sympy.Add(*q) - sympy.Add(*p)] if masses else []))
    domain = Domain({}).covering(symbols_of(expr))
    chart = Chart(domain.symbols, (), domain)
    return Tensor.scalar(chart, expr if domain.symbols else whole(chart.field, expr), KL)


@exclusive
def table_kl(p: Any, q: Any) -> Tensor:
    """KL(p‖q) = Σ p log(p/q) − p + q for two tables of one shape, which need not be normalised.

    >>> table_kl(["1/2", "1/2"], ["1/10", "9/10"]).evalf(digits=20)
    mpf('0.51082562376599068')
    """
    first, second = read_table(p, "p"), read_table(q, "q")
    if shape_of(first) != shape_of(second):
        raise InputError(f"the tables differ in shape: {shape_of(first)} and {shape_of(second)}")
    return relative_entropy(list(first.values()), list(second.values()), masses=True)


def outcomes(
    family: Family, variables: Sequence[sympy.Symbol], known: dict[sympy.Symbol, sympy.Expr]
) -> list[dict[sympy.Symbol, sympy.Expr]]:
    """Every value of some sample variables in order, each with the values already `known`."""

    def extended(
        partial: list[dict[sympy.Symbol, sympy.Expr]], x: sympy.Symbol
    ) -> list[dict[sympy.Symbol, sympy.Expr]]:
        def values(point: dict[sympy.Symbol, sympy.Expr]) -> range:
            low, high = (replace_symbols(end, point) for end in family.space[x].limits)
            if not (family.space[x].integer and low.is_Integer and high.is_Integer):
                raise InputError(f"{x} must range over a known finite set of integers, not {family.space[x]}")
            return range(int(low), int(high) + 1)

        found = ({**point, x: sympy.Integer(k)} for point in partial for k in values(point))
        listed = list(itertools.islice(found, limits.OUTCOMES + 1))
        if len(listed) > limits.OUTCOMES:
            raise LimitError(f"there are more than {limits.OUTCOMES:,} outcomes")
        return listed

    return functools.reduce(extended, variables, [known])
