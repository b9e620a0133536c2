"""The value of a functional at two finite vectors."""

from __future__ import annotations

from typing import Any

import sympy
from sympy import Expr

from infogeo_sym import limits
from infogeo_sym.algebra import balls
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.errors import DivergenceError, InputError, LimitError, NegativeDensityError
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.scores.asymptotics import Growth, Infinite
from infogeo_sym.scores.functional import F, G, mapped, pieces, substituted
from infogeo_sym.scores.measures import entry, factors_of, finite, required
from infogeo_sym.scores.parcels import packed
from infogeo_sym.syntax import reading

# Each prime in an entry brings its own root or logarithm, so long vectors and long decimals stay as written.
SHORT = 8  # distinct pairs of entries
HEIGHT = 1000  # of a numerator or a denominator


def _read(pair: tuple[Any, Any], own: Domain) -> list[list[Expr]]:
    sizes = [len(vector) for vector in pair]
    if sizes[0] != sizes[1] or not sizes[0]:
        raise InputError(f"the vectors need one length above zero, not {sizes[0]} and {sizes[1]}")
    if sizes[0] > limits.OUTCOMES:
        raise LimitError(f"the vectors have {sizes[0]:,} entries; the limit is {limits.OUTCOMES:,}")
    names = reading.names_of(own.symbols)
    vectors = [[entry(item, names) for item in vector] for vector in pair]
    for e in (*vectors[0], *vectors[1]):
        if e.is_negative or (e.is_number and not e.is_Rational and balls.sign_at(e, {}) in (-1, None)):
            raise NegativeDensityError(f"a vector has the entry {e}; entries must be ≥ 0", witness=e)
    return vectors


def _at_zeros(integrand: Expr, a: Expr, b: Expr, own: Domain) -> Expr:
    """The integrand's limit where an entry is zero, so that 0·log 0 = 0."""
    growth = Growth(Field(own))
    zeros = {s: 1 / growth.t for s, e in ((F, a), (G, b)) if e == 0}
    found = growth.limit(growth.field.substitution(zeros).conversion(integrand))
    if isinstance(found, Infinite):
        raise DivergenceError(f"{integrand} is infinite where f = {a} and g = {b}")
    return found.expr


def value(formula: Expr, equal: Expr, own: Domain, pair: tuple[Any, Any], label: str) -> Tensor:
    """A functional with parameters on `own` at two vectors; `equal` if they are. Symbols are positive."""
    f, g = _read(pair, own)
    symbolic = sorted((e for e in dict.fromkeys((*f, *g)) if e.free_symbols), key=lambda e: not e.is_Symbol)
    domain = required(own, [sympy.Gt(e, 0, evaluate=False) for e in symbolic], "an entry")
    chart = Chart(domain.symbols[len(own.symbols) :], own.symbols, domain)
    field, pairs = chart.field, list(zip(f, g, strict=True))
    ratios = {b / a if a != 0 else sympy.oo for a, b in pairs if (a, b) != (0, 0)}
    if ratios <= {1}:
        formula = equal
    elif len(ratios) == 1 and (ratio := ratios.pop()).is_Rational and ratio > 0:
        formula = substituted(formula, F, ratio * F)  # so that an exact zero shows, however long the vectors
    numbers = (n for e in (*f, *g) for n in e.atoms(sympy.Rational))
    simple = len(set(pairs)) <= SHORT and all(max(abs(n.p), n.q) <= HEIGHT for n in numbers)

    def add_up(integrand: Expr) -> Element:
        forms = {(False, False): integrand}
        for a, b in pairs:
            if (a == 0, b == 0) not in forms:
                forms[a == 0, b == 0] = _at_zeros(integrand, a, b, own)
        terms = [(forms[a == 0, b == 0], a, b) for a, b in pairs]
        if simple or integrand.is_polynomial(F, G):
            convert = field.convert
            return field.sum(
                field.substitution({F: convert(a), G: convert(b)}).conversion(t) for t, a, b in terms
            )
        written = [
            sympy.Mul(
                *[piece.coefficient] * (piece.coefficient != 1), *factors_of(piece, a, b), evaluate=False
            )
            for t, a, b in terms
            for piece in pieces(t)
        ]
        return packed(field, sympy.Add(*written, evaluate=False)) if written else field.zero

    return Tensor.scalar(chart, finite(mapped(formula), field, add_up), label)
