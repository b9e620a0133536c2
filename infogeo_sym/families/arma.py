"""The autoregressive and moving-average models, as transfer functions on their stable regions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import InputError, LimitError
from infogeo_sym.expectation.integrator import positivity
from infogeo_sym.families.residues import reflections
from infogeo_sym.families.spectra import System, from_transfer_function
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import declare

MOST_ROOTS = 16
MOST_COEFFICIENTS = 8


@exclusive
def arma(p: int, q: int = 0, *, coordinates: str = "roots", variance: Any = None) -> System:
    """ARMA(p, q) with innovation variance e^s, or with the fixed `variance` and no coordinate s.

    In "roots", H = ∏(1 − b_j z)/∏(1 − a_i z) with real a_i and b_j in (−1, 1). In "coefficients",
    H = (1 + Σ theta_j z^j)/(1 − Σ phi_i z^i) on the whole stationary and invertible region.

    >>> arma(1, 1).sectional_curvature("a1", "b1").evalf({"a1": "1/2", "b1": "-1/3"}) * 7
    mpf('6.0')
    """
    if not all(isinstance(order, int) and order >= 0 for order in (p, q)):
        raise InputError("the orders p and q must be whole numbers, 0 or more")
    if coordinates not in ("roots", "coefficients"):
        raise InputError(f'`coordinates` is "roots" or "coefficients", not {coordinates!r}')
    most = MOST_ROOTS if coordinates == "roots" else MOST_COEFFICIENTS
    if p + q > most:
        raise LimitError(f"p + q is {p + q}; the limit in {coordinates} is {most}")
    if variance is not None and balls.sign_at(reading.number(variance), {}) != 1:
        raise InputError(f"the variance must be positive, not {variance}")
    z, s = sympy.symbols("z s", real=True)
    letters = ("a", "b") if coordinates == "roots" else ("phi", "theta")
    poles, zeros = (
        [sympy.Symbol(f"{letter}{k + 1}", real=True) for k in range(order)]
        for letter, order in zip(letters, (p, q), strict=True)
    )
    ranges: dict[sympy.Symbol, Range] = {s: Range()} if variance is None else {}
    if coordinates == "roots":
        ranges |= dict.fromkeys([*poles, *zeros], Range(-sympy.S.One, sympy.S.One))
        top, bottom = (sympy.Mul(*(1 - root * z for root in roots)) for roots in (zeros, poles))
    else:
        ranges |= _coefficient_ranges(poles) | _coefficient_ranges(zeros)
        top, bottom = (
            1 + sign * sympy.Add(*(c * z**k for k, c in enumerate(row, 1)))
            for sign, row in ((1, zeros), (-1, poles))
        )
    gain = sympy.exp(s / 2) if variance is None else sympy.sqrt(reading.number(variance))
    where = [] if coordinates == "roots" else _stable_region(ranges, z, top, bottom)
    system = from_transfer_function(gain * top / bottom, ranges, variable=z, where=where)
    system.name = f"ARMA({p}, {q})" if p and q else f"MA({q})" if q else f"AR({p})"
    return system


def _coefficient_ranges(symbols: list[sympy.Symbol]) -> dict[sympy.Symbol, Range]:
    """The box around the stable region: the k-th coefficient is a sum of (n choose k) products of roots."""
    bounds = (sympy.binomial(len(symbols), k + 1) for k in range(len(symbols)))
    return {symbol: Range(-bound, bound) for symbol, bound in zip(symbols, bounds, strict=True)}


def _stable_region(
    ranges: Mapping[sympy.Symbol, Range], z: sympy.Symbol, *polynomials: sympy.Expr
) -> list[Any]:
    field = Chart.declared(declare(ranges)).field
    found = [reflections(tuple(field.convert(f).coefficients(field.index(z)))) or [] for f in polynomials]
    margins = [1 + k * sign for row in found for k in row for sign in (-1, 1)]
    region: list[sympy.Basic] = []
    for margin in margins:
        if not field.signs.is_positive(margin):
            region += positivity([margin])
            field.signs.assume(margin, strict=True)
    return region


def ar(p: int, *, coordinates: str = "roots", variance: Any = None) -> System:
    """AR(p), which is `arma(p, 0)`."""
    return arma(p, 0, coordinates=coordinates, variance=variance)


def ma(q: int, *, coordinates: str = "roots", variance: Any = None) -> System:
    """MA(q), which is `arma(0, q)`."""
    return arma(0, q, coordinates=coordinates, variance=variance)
