"""The symbols that a caller declares, with their ranges."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from infogeo_sym import limits
from infogeo_sym.algebra.balls import sign_at
from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.errors import InputError, LimitError, ParseError
from infogeo_sym.syntax import matrices, reading
from infogeo_sym.syntax.ranges import parse_range


@dataclass(frozen=True)
class Declarations:
    """Parameters, constants and sample variables in the order given, on one domain."""

    parameters: tuple[sympy.Symbol, ...]
    constants: tuple[sympy.Symbol, ...]
    sample: tuple[sympy.Symbol, ...]
    domain: Domain
    arrays: Mapping[str, sympy.ImmutableMatrix]  # vectors and matrices of declared symbols, by name

    @property
    def names(self) -> dict[str, Any]:
        return {**self.arrays, **reading.names_of(self.domain.symbols)}


def read_range(value: Any, names: reading.Names) -> Range:
    """A range from text, a pair of ends, or a SymPy `Interval`, `Range`, `Naturals0` and the like."""
    if isinstance(value, str):
        return parse_range(value, names)

    def end(item: Any) -> sympy.Expr | None:
        expr = reading.expression(item, names)
        return None if expr.is_infinite else expr

    if isinstance(value, Range):
        return value.map(end)
    if isinstance(value, sympy.Interval):
        return Range(end(value.start), end(value.end), False, not value.left_open, not value.right_open)
    if isinstance(value, sympy.Range | range) and value.step == 1:
        return Range.integers(end(value.start), end(value.stop - 1))
    if isinstance(value, sympy.Set):
        if value in (sympy.S.Naturals0, sympy.S.Naturals, sympy.S.Integers):
            return Range.integers(end(value.inf), None)
        if (
            value.is_FiniteSet
            and len(value) > 0
            and all(item.is_Integer for item in value)
            and len(value) == value.sup - value.inf + 1
        ):
            return Range.integers(value.inf, value.sup)
    if isinstance(value, list | tuple) and len(value) == 2:
        return Range(end(value[0]), end(value[1]))
    raise InputError(
        f'{value!r} is not a range; write an interval such as "(0, oo)" or integers such as "0..n"'
    )


def symbol_for(name: str, extent: Range) -> sympy.Symbol:
    """A symbol with the SymPy assumptions that its range implies."""
    facts = {"integer" if extent.integer else "real": True}
    low, high = (
        None if end is None or end.free_symbols else sign_at(end, {}) for end in (extent.low, extent.high)
    )
    if low is not None and low >= 0:
        facts["positive" if low or not extent.low_closed else "nonnegative"] = True
    elif high is not None and high <= 0:
        facts["negative" if high or not extent.high_closed else "nonpositive"] = True
    return sympy.Symbol(name, **facts)


def _entries(group: Any, what: str, blocks: dict[str, matrices.Block]) -> list[tuple[Any, Any]]:
    if group is None:
        return []
    if isinstance(group, sympy.Symbol):
        group = [group]
    if not isinstance(group, Mapping) and not reading.is_sequence(group):
        raise InputError(
            f'{what} must map names to ranges, such as {{"a": "(0, oo)"}}, or list SymPy symbols'
        )
    entries: list[tuple[Any, Any]] = []
    for key, extent in group.items() if isinstance(group, Mapping) else ((key, None) for key in group):
        block = matrices.block(key, extent, sample=what.startswith("sample"))
        entries += block.ranges.items() if block else [(key, extent)]
        blocks |= {key: block} if block else {}
    if len(entries) > limits.DIMENSION:
        raise LimitError(f"there are {len(entries)} {what}; the limit is {limits.DIMENSION}")
    for key, extent in entries:
        if not isinstance(key, sympy.Symbol | str) or not str(key).strip():
            raise InputError(f"{key!r} among the {what} is neither a name nor a SymPy symbol")
        if isinstance(key, str) and extent is None:
            raise InputError(f'{key} among the {what} needs a range, such as "(0, oo)"')
    return entries


def declare(
    parameters: Any,
    constants: Any = None,
    where: Any = None,
    sample: Any = None,
    *,
    given: tuple[Any, ...] = (),
) -> Declarations:
    """Read the declarations. A name that a SymPy object among `given` uses stands for that very symbol."""
    blocks: dict[str, matrices.Block] = {}
    groups = [
        _entries(group, what, blocks)
        for group, what in (
            (constants, "constants"),
            (parameters, "parameters"),
            (sample, "sample variables"),
        )
    ]
    entries = [entry for group in groups for entry in group]
    labels = [key if isinstance(key, str) else key.name for key, _ in entries]
    if repeated := sorted({label for label in labels if [*labels, *blocks].count(label) > 1}):
        raise InputError(f"{', '.join(repeated)} is declared more than once; give each symbol its own name")
    own = reading.names_of(s for item in _flatten((given, where)) for s in getattr(item, "free_symbols", ()))
    own |= reading.names_of(key for key, _ in entries if isinstance(key, sympy.Symbol))
    draft = {label: own.get(label) or sympy.Symbol(label, real=True) for label in labels}
    labelled = iter(labels)
    ranges = {
        draft[label]: _range_for(label, entry, draft, role)
        for role, group in zip(("constant", "parameter", "sample"), groups, strict=True)
        for entry, label in zip(group, labelled, strict=False)
    }
    final = {draft[label]: own.get(label) or symbol_for(label, ranges[draft[label]]) for label in labels}
    domain = Domain(ranges).renamed(final)
    names = reading.names_of(domain.symbols)
    arrays = {
        name: sympy.ImmutableMatrix([[names[e] for e in row] for row in b.rows]) for name, b in blocks.items()
    }
    implied = [condition for block in blocks.values() for condition in block.where]
    implied += [
        sympy.Ne(s, 0, evaluate=False)
        for s in domain.symbols
        if s.is_nonzero and s.is_positive is s.is_negative
    ]
    domain = domain.extended(
        {}, [*reading.conditions(implied, names), *reading.conditions(where, arrays | names)]
    )
    symbols = iter(domain.symbols)
    fixed, free, observed = (tuple(next(symbols) for _ in group) for group in groups)
    declared = Declarations(free, fixed, observed, domain, arrays)
    _check_dependence(declared)
    return declared


def _range_for(label: str, entry: tuple[Any, Any], names: reading.Names, role: str) -> Range:
    key, value = entry
    try:
        extent = Range.assumed(key) if value is None else read_range(value, names)
    except ParseError as error:
        raise ParseError(f"in the range of {label}: {error}", **vars(error)) from None
    assumed = Range.assumed(names[label])
    for bound, end, outside in ((assumed.low, extent.low, -1), (assumed.high, extent.high, 1)):
        if bound is not None and (end is None or (end.is_number and sign_at(end, {}) == outside)):
            raise InputError(
                f"the symbol {label} is assumed to lie in {assumed}, which its range {extent} exceeds; "
                "SymPy simplifies by that assumption, so drop it or narrow the range"
            )
    if role == "parameter" and extent.integer:
        raise InputError(
            f"the parameter {label} must range over an interval; declare an integer as a constant"
        )
    # Geometry lives on the interior, and one point has no mass; only a constant keeps a closed end.
    return _checked(label, extent if extent.integer or role == "constant" else Range(extent.low, extent.high))


def _flatten(items: Any) -> list[Any]:
    return [leaf for item in items for leaf in _flatten(item)] if isinstance(items, list | tuple) else [items]


def _checked(label: str, extent: Range) -> Range:
    if extent.integer and any(end.is_number and not end.is_integer for end in extent.ends):
        raise InputError(f"the ends of {label}'s range {extent} must be integers")
    if len(extent.ends) == 2 and not (width := extent.high - extent.low).free_symbols:
        sign = sign_at(width, {})
        if sign is None or sign < (0 if extent.integer else 1):
            raise InputError(f"the range {extent} of {label} is empty; its lower end comes first")
    return extent


def _check_dependence(declared: Declarations) -> None:
    if not declared.parameters:
        raise InputError('declare at least one parameter, such as parameters={"t": "(0, oo)"}')
    for symbol, extent in declared.domain.ranges.items():
        later = (
            declared.sample[declared.sample.index(symbol) :]
            if symbol in declared.sample
            else (symbol, *declared.sample)
        )
        if used := [s for s in later if any(end.has(s) for end in extent.ends)]:
            raise InputError(
                f"the range of {symbol} uses {used[0]}; an end may use other parameters and constants and, "
                "for a sample variable, the sample variables declared before it"
            )
    for condition in declared.domain.where:
        if condition is sympy.false:
            raise InputError("a `where` condition is false everywhere on the declared ranges")
        if isinstance(condition, sympy.Eq):
            raise InputError(
                f"`where` takes inequalities; to impose {condition.lhs} = {condition.rhs}, eliminate "
                "a parameter"
            )
        if condition.has(*declared.sample):
            raise InputError(
                f"`where` constrains parameters; put {condition} into the ranges of the sample variables"
            )
