"""Functionals of two nonnegative functions, written Ψ(⟨T₁(f, g)⟩, ⟨T₂(f, g)⟩, …) with ⟨·⟩ as `total(·)`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from infogeo_sym.algebra.calculus import replace_symbols, subexpressions, symbols_of
from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.errors import InputError
from infogeo_sym.syntax import reading

F, G = sympy.symbols("f g", positive=True)  # the data and the forecast
STRETCH = Symbol("|dx/dy|", positive=True)  # a Jacobian that varies from point to point
LOCAL = (F, G, STRETCH)


class total(sympy.Function):
    """⟨·⟩: the integral or sum over the sample space."""

    nargs = 1

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_positive or None

    def _eval_is_extended_real(self) -> bool:
        return True

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        shown = rf"\left\langle {printer._print(self.args[0])} \right\rangle"
        return shown if exp is None else f"{shown}^{{{exp}}}"


@dataclass(frozen=True)
class Piece:
    """coefficient · f^a g^b |dx/dy|^c · rest. The rest is logarithms, unless the integrand stays whole."""

    coefficient: Expr
    exponents: tuple[Expr, ...]
    rest: Expr

    @property
    def integrand(self) -> Expr:
        return Mul(*(base**power for base, power in zip(LOCAL, self.exponents, strict=True)), self.rest)

    @property
    def is_plain(self) -> bool:
        """Whether the rest is a product of logarithms."""
        logs = [1, *map(sympy.log, LOCAL)]
        return all(
            base in logs and n.is_Integer for base, n in (e.as_base_exp() for e in Mul.make_args(self.rest))
        )


def _piece(term: Expr) -> Piece:
    coefficient, rest, exponents = [], [], dict.fromkeys(LOCAL, S.Zero)
    for part in Mul.make_args(term):
        base, power = part.as_base_exp()
        if not part.has(*LOCAL):
            coefficient.append(part)
        elif base in exponents and not power.has(*LOCAL):
            exponents[base] += power
        else:
            rest.append(part)
    return Piece(Mul(*coefficient), tuple(map(sympy.expand, exponents.values())), Mul(*rest))


@lru_cache(maxsize=1024)
def pieces(integrand: Expr) -> tuple[Piece, ...]:
    """An integrand as monomials in powers and logarithms, which close one by one.

    Any other integrand stays whole, since its terms may diverge alone, as in exp(f) − 1.
    """
    gathered: dict[tuple[tuple[Expr, ...], Expr], Expr] = {}
    for term in Add.make_args(sympy.expand(integrand, force=True)):
        piece = _piece(term)
        key = piece.exponents, piece.rest
        gathered[key] = gathered.get(key, S.Zero) + piece.coefficient
    tidy = ((key, sympy.factor(c)) for key, c in gathered.items())
    found = tuple(Piece(c, *key) for key, c in tidy if c != 0)
    if len(found) < 2 or all(p.is_plain and not Add(*p.exponents[:2]).is_nonpositive for p in found):
        return found
    return (_piece(integrand),)


def totals(formula: Expr) -> list[Expr]:
    """The distinct ⟨T⟩ of a formula, in a fixed order."""
    return sorted((e for e in subexpressions(formula) if isinstance(e, total)), key=sympy.default_sort_key)


def mapped(formula: Expr, change: Callable[[Expr], Expr] = lambda integrand: integrand) -> Expr:
    """The formula with each integrand changed, and then written in its `pieces`."""
    return formula.xreplace(
        {
            t: Add(*(piece.coefficient * total(piece.integrand) for piece in pieces(change(t.args[0]))))
            for t in totals(formula)
        }
    )


def substituted(formula: Expr, f: Expr, g: Expr) -> Expr:
    """The formula at another pair of functions."""
    return mapped(formula, lambda integrand: replace_symbols(integrand, {F: f, G: g}))


def on_densities(formula: Expr) -> Expr:
    """The formula where ⟨f⟩ = ⟨g⟩ = 1."""
    return formula.xreplace({total(F): S.One, total(G): S.One})


def slotted(*formulas: Expr) -> tuple[list[Expr], dict[Symbol, Expr]]:
    """The outer functions Ψ, with a symbol for each distinct ⟨T⟩, and the integrand of each symbol."""
    slots = {
        t: Symbol(f"⟨{k}⟩", **{"positive" if t.is_positive else "real": True})
        for k, t in enumerate(totals(sympy.Tuple(*formulas)))
    }
    return [formula.xreplace(slots) for formula in formulas], {s: t.args[0] for t, s in slots.items()}


def evaluated(formula: Expr, field: Field, integrate: Callable[[Expr], Element]) -> Element:
    """The formula in a field, with `integrate` giving each ⟨T⟩."""
    (outer,), integrands = slotted(formula)
    return field.substitution({s: integrate(t) for s, t in integrands.items()}).conversion(outer)


def on_vectors(formula: Expr, f: Sequence[Expr], g: Sequence[Expr]) -> Expr:
    """The formula for two vectors with positive entries."""
    return formula.xreplace(
        {
            t: Add(*(replace_symbols(t.args[0], {F: a, G: b}) for a, b in zip(f, g, strict=True)))
            for t in totals(formula)
        }
    )


def symbol_named(value: Any, what: str) -> Symbol:
    """A variable given by name or as a symbol."""
    if isinstance(value, str) and value.isidentifier():
        return reading.real_symbol(value)
    if not isinstance(value, Symbol):
        raise InputError(f"{what} must be a symbol or a name, not {value!r}")
    return value


def read(value: Any, variables: Mapping[Any, Expr], known: Iterable[Symbol] = (), **functions: Any) -> Expr:
    """A formula with `variables`, given by name or symbol, replaced. Any other symbol is a parameter.

    A function, whether Python's or SymPy's, is applied to the variables.
    """
    own = {symbol_named(key, "the variable"): image for key, image in variables.items()}
    if callable(value) and (isinstance(value, sympy.Lambda) or not isinstance(value, sympy.Basic)):
        try:
            value = value(*own)
        except TypeError as error:
            raise InputError(
                f"the function must take SymPy symbols for {', '.join(map(str, own))}, but: {error}"
            ) from error
    names = {**functions, "total": total, **reading.names_of([*known, *own])}
    if isinstance(value, str):
        value = value.replace("⟨", " total(").replace("⟩", ")")
    expr = reading.expression(value, names, invent=reading.real_symbol)
    if expr.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I):
        raise InputError(f"{expr} is not finite and real")
    if taken := [s.name for s in symbols_of(expr) - own.keys() if s.name in (F.name, G.name)]:
        raise InputError(f"{min(taken)} stands for a function in a score, and cannot be used here; rename it")
    return replace_symbols(expr, own)


def parameter_domain(formula: Expr, known: Domain | None = None, where: Any = None) -> Domain:
    """The ranges of a formula's parameters: as `known`, or else as their assumptions allow, and `where`."""
    domain = (known or Domain({})).covering(symbols_of(formula) - set(LOCAL))
    domain = domain.extended({}, reading.conditions(where, reading.names_of(domain.symbols)))
    _ = domain.reference
    return domain


def joined(first: Domain, second: Domain) -> Domain:
    """The domain on which both hold."""
    ranges: dict[Symbol, Range] = {}
    where = list(second.where)
    for symbol, extent in second.ranges.items():
        if symbol not in first.ranges or first.ranges[symbol] == Range.assumed(symbol) == extent:
            ranges[symbol] = extent
        elif extent != first.ranges[symbol]:
            where += extent.conditions(symbol)
    return first.extended(ranges, where)


def adopted(formula: Expr, own: Domain, host: Domain) -> tuple[Expr, Domain]:
    """A formula and the joint domain, with each parameter standing for the host's of the same name."""
    names = reading.names_of(host.symbols)
    twins = {s: names[s.name] for s in own.symbols if s.name in names}
    return formula.xreplace(twins), joined(host, own.renamed(twins))
