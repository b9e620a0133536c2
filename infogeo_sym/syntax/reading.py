"""Whatever a caller passes for a formula, a condition, a number or a point, as checked SymPy objects."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import mpmath
import sympy

from infogeo_sym import limits
from infogeo_sym.algebra.calculus import replace_symbols, subexpressions, symbols_of
from infogeo_sym.errors import InputError, LimitError
from infogeo_sym.syntax import vocabulary
from infogeo_sym.syntax.parser import Parser, is_condition, spelled_out
from infogeo_sym.syntax.tokens import plain_name

Names = Mapping[str, Any]


def names_of(symbols: Iterable[sympy.Symbol]) -> dict[str, sympy.Symbol]:
    return {symbol.name: symbol for symbol in symbols}


def real_symbol(name: str) -> sympy.Symbol:
    return sympy.Symbol(name, real=True)


def _exact(value: Any) -> sympy.Basic:
    """A Python or SymPy value with each float read as the decimal that it prints as."""
    if isinstance(value, sympy.Rational):
        return value
    if isinstance(value, bool):
        return sympy.true if value else sympy.false
    if isinstance(value, numbers.Rational) and not isinstance(value, sympy.Basic):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, mpmath.mpf) and mpmath.isfinite(value):
        return sympy.Rational(*mpmath.libmp.to_rational(value._mpf_))
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, sympy.Basic):
        if value != value:
            raise InputError("NaN is not a number that a formula can take")
        if abs(value) == float("inf"):
            return sympy.oo if float(value) > 0 else -sympy.oo
        return sympy.Rational(Fraction(str(value)))
    if hasattr(value, "_sympy_"):
        value = value._sympy_()
    if not isinstance(value, sympy.Basic):
        raise InputError(f"expected text, a number or a SymPy expression, not {type(value).__name__}")
    return _checked(value)


@lru_cache(maxsize=1024)
def _checked(value: sympy.Basic) -> sympy.Basic:
    depths = {value: 1}
    for part in subexpressions(value):
        depths |= dict.fromkeys(part.args, depths[part] + 1)
        if depths[part] > 3 * limits.NESTING:
            raise LimitError(f"the expression is nested more than {3 * limits.NESTING} deep")
        if part.is_Pow:
            vocabulary.check_power(part.base, part.exp)
    floats = {f: _exact(float(f)) if f._prec <= 53 else sympy.Rational(str(f)) for f in depths if f.is_Float}
    return value.xreplace(floats) if floats else value


def _read(value: Any, names: Names, invent: Callable[[str], Any] | None) -> Any:
    if isinstance(value, str):
        parser = Parser(value, names, invent)
        return parser.finish(parser.condition())
    expr = _exact(value)
    declared = set(names.values())
    strangers = sorted(symbols_of(expr) - declared, key=str)
    twins = {symbol: names[symbol.name] for symbol in strangers if symbol.name in names}
    for symbol in strangers:
        if symbol not in twins and invent is None:
            raise InputError(Parser("", names).undeclared(symbol.name, called=False))
    return replace_symbols(expr, twins) if twins else expr


def expression(value: Any, names: Names, *, invent: Callable[[str], Any] | None = None) -> sympy.Expr:
    """A formula in the declared `names`. A SymPy symbol stands for the declared one of the same name.

    With `invent`, other names are allowed, and it makes the symbols for those in text.
    """
    expr = _read(value, names, invent)
    if not isinstance(expr, sympy.Expr) or expr.is_Matrix:
        raise InputError(f"expected a formula, but {str(value)[:80]!r} is a condition or a list")
    return expr


def conditions(values: Any, names: Names) -> list[sympy.Basic]:
    """One condition or several, as a flat list."""
    if values is None:
        return []
    found = []
    for value in values if isinstance(values, list | tuple | set) else [values]:
        condition = _read(value, names, None)
        if not is_condition(condition):
            raise InputError(f"expected a condition such as 'p < q', not {str(value)[:80]!r}")
        found += sorted(sympy.And.make_args(condition), key=sympy.default_sort_key)
    return found


def number(value: Any) -> sympy.Expr:
    """An exact real number, such as 2, 0.1, "7/3" or "pi/4"."""
    expr = expression(value, {})
    if expr.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I):
        raise InputError(f"expected a finite real number, not {value!r}")
    return expr


def find_symbol(key: Any, symbols: Sequence[sympy.Symbol]) -> sympy.Symbol:
    """The one of `symbols` that a name or a symbol means."""
    if isinstance(key, sympy.Symbol) and key in symbols:
        return key
    name = spelled_out(plain_name(str(key)) or " ")
    found = next((s for s in symbols if s.name == str(key)), None)
    found = found or next((s for s in symbols if spelled_out(plain_name(s.name)) == name), None)
    if found is None:
        raise InputError(Parser("", names_of(symbols)).undeclared(str(key), called=False))
    return found


def is_sequence(value: Any) -> bool:
    return (
        not isinstance(value, str | Mapping)
        and (isinstance(value, Iterable) or hasattr(value, "tolist"))
        and hasattr(value, "__len__")
    )


def assignment(
    values: Any, symbols: Sequence[sympy.Symbol], read: Callable[[Any], sympy.Expr] = number
) -> dict[sympy.Symbol, sympy.Expr]:
    """Values for the first of `symbols` from a sequence, or for any of them from a mapping."""
    if isinstance(values, Mapping):
        return {find_symbol(key, symbols): read(value) for key, value in values.items()}
    given = list(values) if is_sequence(values) else [values]
    if len(given) > len(symbols):
        raise InputError(f"{len(given)} values were given for ({', '.join(map(str, symbols))})")
    return {symbol: read(value) for symbol, value in zip(symbols, given, strict=False)}


def array(
    values: Any, shape: tuple[int, ...], read: Callable[[Any], Any], what: str
) -> dict[tuple[int, ...], Any]:
    """The entries of nested lists, a matrix or an array of the given shape, by index."""
    values = values._sympy_() if hasattr(values, "_sympy_") and shape else values
    if not shape:
        return {(): read(values)}
    rows = values.tolist() if hasattr(values, "tolist") else values
    if len(shape) == 1 and is_sequence(rows) and all(isinstance(row, list) and len(row) == 1 for row in rows):
        rows = [row[0] for row in rows]
    if not is_sequence(rows) or len(rows) != shape[0]:
        raise InputError(f"{what} needs {shape[0]} entries along each of its axes, one for each parameter")
    return {
        (i, *rest): v for i, row in enumerate(rows) for rest, v in array(row, shape[1:], read, what).items()
    }


def rank(values: Any) -> int:
    """How deeply lists, a matrix or an array are nested; a column counts as a vector."""
    if hasattr(values, "shape"):
        return len(values.shape) - (
            getattr(values, "is_Matrix", False) and values.shape[0] > values.shape[1] == 1
        )
    return 1 + rank(values[0]) if isinstance(values, list | tuple) and values else 0
