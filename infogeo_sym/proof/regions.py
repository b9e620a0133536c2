"""Parts of a domain: those that inequalities cut out, and those on which an equation holds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import sympy

from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.algebra.element import Element


def narrowed(domain: Domain, conditions: Iterable[sympy.Basic]) -> Domain:
    """The domain under more conditions. A bound on one symbol moves its end, so that points are found."""
    ranges, where = dict(domain.ranges), []
    for condition in (part for c in conditions for part in sympy.And.make_args(c)):
        if moved := _moved_end(condition, ranges):
            ranges[moved[0]] = moved[1]
        else:
            where.append(condition)
    return domain.extended(ranges, where)


def _moved_end(
    condition: sympy.Basic, ranges: dict[sympy.Symbol, Range]
) -> tuple[sympy.Symbol, Range] | None:
    if getattr(condition, "rel_op", "") not in ("<", "<=", ">", ">=") or len(condition.free_symbols) != 1:
        return None
    (symbol,) = condition.free_symbols
    offset, rest = (condition.gts - condition.lts).as_coeff_Add()
    slope, variable = rest.as_coeff_Mul()
    if variable != symbol or symbol not in ranges or not (offset.is_Rational and slope.is_Rational):
        return None
    extent, end, closed = ranges[symbol], -offset / slope, "=" in condition.rel_op
    if not all(e.is_Rational for e in extent.ends):
        return None
    if extent.integer:
        inward = sympy.sign(slope)
        end = inward * (sympy.ceiling(inward * end) if closed else sympy.floor(inward * end) + 1)
    if (extent.low is not None and end <= extent.low) or (extent.high is not None and end >= extent.high):
        return None
    closed = closed or extent.integer
    moved = {"low": end, "low_closed": closed} if slope > 0 else {"high": end, "high_closed": closed}
    return symbol, replace(extent, **moved)


def solved(element: Element) -> tuple[sympy.Symbol, sympy.Expr] | None:
    """(s, v) such that the element vanishes exactly where s = v, if it is linear in some symbol s."""
    field, top = element.field, element.top()
    order = {symbol: k for k, symbol in enumerate(field.domain.symbols)}
    for symbol in sorted(field.free_symbols(top), key=lambda s: (-order.get(s, len(order)), s.name)):
        if top.support & field.dependents(symbol) != field.symbol(symbol).support:
            continue
        line = top.coefficients(field.index(symbol))
        if len(line) == 2 and field.signs.is_positive(line[1] ** 2):
            value = (-line[0] / line[1]).expr
            if value.is_number or value.is_integer or not field.domain.range_of(symbol).integer:
                return symbol, value
    return None


def substituted(expr: sympy.Basic, values: Mapping[sympy.Symbol, sympy.Expr]) -> Any:
    """`expr` with values put in; NaN if it then compares a number that is not real, which SymPy refuses."""
    try:
        return replace_symbols(expr, values)
    except (TypeError, ValueError):
        if not isinstance(expr, sympy.Piecewise):
            compares = not isinstance(expr, sympy.Expr) or isinstance(
                expr, sympy.Max | sympy.Min | sympy.Heaviside
            )
            return sympy.nan if compares else expr.func(*(substituted(arg, values) for arg in expr.args))
    for value, condition in expr.args:  # the refusal may concern a branch that is not taken
        holds = substituted(condition, values)
        if holds is sympy.true:
            return substituted(value, values)
        if holds is not sympy.false:
            return sympy.nan if holds is sympy.nan else sympy.Dummy("unknown", real=True)
    return sympy.nan


def eliminated(domain: Domain, symbol: sympy.Symbol, value: sympy.Expr) -> Domain | None:
    """The other symbols' domain where symbol = value, or None if it is plainly empty."""
    if domain.range_of(symbol).integer and not value.is_integer:
        return None
    ranges, conditions = {}, [*domain.where, *domain.range_of(symbol).conditions(symbol)]
    for other, extent in domain.ranges.items():
        if other != symbol:
            ranges[other] = extent.map(lambda end: None if end.has(symbol) else end)
            conditions += [c for c in extent.conditions(other) if c.has(symbol)]
    moved = [substituted(condition, {symbol: value}) for condition in conditions]
    return None if sympy.false in moved or sympy.nan in moved else narrowed(Domain(ranges), moved)
