"""Helpers on FLINT's polynomials, with the limit on their size."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from infogeo_sym import limits
from infogeo_sym.errors import LimitError

Poly: TypeAlias = Any
Powers: TypeAlias = dict[int, int]
Monomial: TypeAlias = tuple[tuple[int, int], ...]


def bits(mask: int) -> Iterator[int]:
    """The positions of the set bits, lowest first."""
    while mask:
        low = mask & -mask
        yield low.bit_length() - 1
        mask ^= low


def support(poly: Poly) -> int:
    """The variables that occur in `poly`, as a bit mask."""
    mask = 0
    for degree in poly.degrees():
        mask = mask << 1 | (degree > 0)
    return mask


def monomials(poly: Poly) -> list[tuple[Monomial, fmpq]]:
    """The terms of `poly`, each as ((variable, power), ...) and a coefficient."""
    used = [(i, -1 - i) for i in bits(support(poly))]
    return [
        (tuple([(i, int(row[at])) for i, at in used if row[at]]), coefficient)
        for row, coefficient in zip(poly.monoms(), poly.coeffs(), strict=True)
    ]


def _refuse_size(terms: int) -> None:
    if terms > limits.POLYNOMIAL_TERMS:
        raise LimitError(
            f"a formula would have over {limits.POLYNOMIAL_TERMS:,} terms when expanded; "
            "lower its powers, or fix some parameters"
        )


def multiply(a: Poly, b: Poly) -> Poly:
    if len(a) * len(b) > 2000 * limits.POLYNOMIAL_TERMS:
        _refuse_size(len(a) * len(b))
    result = a * b
    _refuse_size(len(result))
    return result


def raised(poly: Poly, n: int) -> Poly:
    if len(poly) > 1 and n > 1:
        dense = math.prod(int(degree) * n + 1 for degree in poly.degrees())
        _refuse_size(min(dense, math.comb(len(poly) + n - 1, n)))
        _refuse_size((n * max(1, int(poly.total_degree()) if len(poly) > 8 else 1)) ** 2 // 16)
    return poly**n


def factored(poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """FLINT's `factor` of a monic polynomial; its cost grows with the context, so that is cut down."""
    if poly.total_degree() == 1:
        scale = math.lcm(*(int(c.q) for c in poly.coeffs()))
        return fmpq(1, scale), [(poly * scale, 1)]
    context = poly.context()
    if context.nvars() <= 32:
        return poly.factor()
    used = [k for k, degree in enumerate(poly.degrees()) if degree]
    narrow = fmpq_mpoly_ctx.get(("v", len(used)), "lex")
    terms = {tuple(row[k] for k in used): c for row, c in poly.terms()}
    unit, factors = narrow.from_dict(terms).factor()
    if len(factors) == 1 and factors[0][1] == 1:
        return unit, [(poly / unit, 1)]
    variables = [context.gen(k) for k in used]
    return unit, [(factor.compose(*variables, ctx=context), power) for factor, power in factors]


def merge(a: Powers, b: Powers) -> Powers:
    if not a or not b:
        return a or b
    merged = a.copy()
    for number, power in b.items():
        merged[number] = merged.get(number, 0) + power
    return merged


_PROBES: dict[int, Sequence[fmpq]] = {}


def probe(size: int) -> Sequence[fmpq]:
    """A fixed integer point, by which polynomials are hashed alike in contexts of any size."""
    if size not in _PROBES:
        _PROBES[size] = [fmpq(2 + (i * i * 37 + i * 11) % 251) for i in range(size - 1, -1, -1)]
    return _PROBES[size]
