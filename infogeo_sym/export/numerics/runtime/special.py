"""Special functions for floats of any width, where SciPy's are slow, inexact or stop at double precision."""

from __future__ import annotations

import functools
import math
from fractions import Fraction
from typing import Any

import numpy as np


@functools.cache
def _bernoulli(n: int) -> Fraction:
    return -sum((math.comb(n + 1, k) * _bernoulli(k) for k in range(n)), Fraction(-(n == 0))) / (n + 1)


@functools.cache
def _asymptotics(f: Any, orders: tuple[int, ...]) -> tuple[int, list[list[Any]]]:
    """How far up to shift, and for each order n the terms B_2k (2k + n − 1)!/((2k)! n!), last first."""
    shift, series = (8 if f.unit > 1e-17 else 11) + orders[-1], []
    for n in orders:
        terms: list[Fraction] = []
        while not terms or abs(terms[-1]) * max(n, 1) > f.unit / 4 * shift ** (2 * len(terms)):
            k = 2 * len(terms) + 2
            terms.append(_bernoulli(k) * math.factorial(k + n - 1) / (math.factorial(k) * math.factorial(n)))
        series.append([f.number(str(c.numerator)) / f.number(str(c.denominator)) for c in terms[-2::-1]])
    return shift, series


def polygammas(f: Any, x: Any, orders: tuple[int, ...]) -> list[Any]:
    """For x > 0 and each of the increasing orders n: ψ(x) if n = 0, else ζ(n + 1, x) = |ψ⁽ⁿ⁾(x)|/n!.

    The series at x + shift, then the recurrence down to x, small terms first; the orders share their powers.
    """
    shift, series = _asymptotics(f, orders)
    if type(x) is float and x >= 1:
        shift = max(shift - int(x), 0)
    y = x + shift
    r = 1 / y
    square, totals = r * r, []
    for n, terms in zip(orders, series, strict=True):
        total = 0.0
        for term in terms:
            total += term
            total *= square
        total += 0.5 * r
        if n:
            total += f.one / n
            for _ in range(n):
                total *= r
        totals.append(total)
    places = range(len(orders))
    for k in range(shift - 1, -1, -1):
        power = r = 1 / (x + k)
        reached = 0
        for place in places:
            while reached < orders[place]:
                power = power * r
                reached += 1
            totals[place] += power
    if not orders[0]:
        totals[0] = f.log(y) - totals[0]
    return totals


def _by_size(x: Any, border: float, below: Any, above: Any) -> Any:
    x = np.asarray(x)
    small, result = x < border, np.empty_like(x)
    for chosen, method in ((small, below), (~small, above)):
        if chosen.any():
            result[chosen] = method(x[chosen] if x.ndim else x[()])
    return result[()]


def wide_besseli(order: Any, x: Any) -> Any:
    """I_ν(x) for ν > −1 in extended precision: the power series, or for I₀ and I₁ from 25 on, Hankel's."""

    def series(x: Any) -> Any:
        quarter, total = x * x / 4, 1
        largest = float(np.max(np.where(x < 200, x, 0)))
        for k in range(int(largest / 2 + 5 * largest**0.5) + 9, 0, -1):
            total = 1 + total * quarter / (k * (k + order))
        if isinstance(order, int):
            return total * x / 2 if order else total
        return np.where(x < 200, total * (x / 2) ** order * np.exp(-wide_loggamma(order + 1)), np.nan)

    def expansion(x: Any) -> Any:
        total = 1
        for k in range(32, 0, -1):
            total = 1 + total * ((2 * k - 1) ** 2 - 4 * order) / (8 * k * x)
        return total * np.exp(x) / np.sqrt(8 * np.arctan(np.longdouble(1)) * x)

    if not isinstance(order, int):
        order = np.longdouble(1) * order
        return series(x)
    return _by_size(abs(x), 25, series, expansion) * (np.sign(x) if order else 1)


def besselk(f: Any, n: int, order: Any, x: Any) -> Any:
    """∂ⁿK_ν(x)/∂νⁿ = ∫ tⁿ exp(−x cosh t) (cosh or sinh)(νt) dt by the trapezoidal rule; NaN if unsettled."""
    nodes, size = 64, abs(f.one * order)
    end = peak = np.arcsinh(size / x)
    for _ in range(3):
        end = np.arccosh(np.cosh(peak) + (52 + 4 * n + size * (end - peak)) / x)
    step, wave = end / nodes, np.sinh if n % 2 else np.cosh

    def term(k: Any) -> Any:
        t = k * step
        value = np.exp(-2 * x * np.sinh(t / 2) ** 2) * wave(order * t)
        return value * t**n if n else value

    if np.size(step) < 128:  # few points: all their nodes at once
        terms = term(np.arange(1, nodes + 1).reshape(-1, *[1] * np.ndim(step)))
        odd, even = terms[::2].sum(axis=0), terms[1::2].sum(axis=0)
    else:
        odd, even = (sum(map(term, range(first, nodes + 1, 2))) for first in (1, 2))
    even = even + (0 if n else 0.5)
    total = odd + even
    settled = (abs(odd - even) <= 1e-11 * abs(total)) & (abs(term(nodes)) <= f.unit * abs(total))
    return np.where(settled, total * step * np.exp(-x), np.nan)[()]


def _erf_series(x: Any) -> Any:
    twice, total = 2 * x * x, 1
    for k in range(24, 0, -1):
        total = 1 + total * twice / (2 * k + 1)
    return total * x * np.exp(-x * x) / np.sqrt(np.arctan(np.longdouble(1)))


def _erfc_trapezoid(x: Any) -> Any:
    """(x/π) ∫ exp(−x² − t²)/(x² + t²) dt with step 7/16, less the residue that this rule picks up."""
    step, pi, square = np.longdouble(7) / 16, 4 * np.arctan(np.longdouble(1)), x * x
    total = sum(np.exp(-((k * step) ** 2)) / (square + (k * step) ** 2) for k in range(16, 0, -1))
    pole = (x < pi / step) * 2 / np.expm1(2 * pi * x / step)
    return (2 * total + 1 / square) * step * x * np.exp(-square) / pi - pole


def wide_erf(x: Any) -> Any:
    return _by_size(abs(x), 0.75, _erf_series, lambda x: 1 - _erfc_trapezoid(x)) * np.sign(x)


def wide_erfc(x: Any) -> Any:
    return _by_size(x, 0.75, lambda x: 1 - wide_erf(x), _erfc_trapezoid)


def wide_loggamma(x: Any) -> Any:
    """log Γ(x) for x > 0, by Stirling's series at 10 or above."""
    product = 1
    for _ in range(10):
        low = x < 10
        product, x = product * np.where(low, x, 1), x + low
    square, total = 1 / (x * x), 0
    for k in range(22, 0, -2):
        total = total * square + np.longdouble(_bernoulli(k).numerator) / (
            _bernoulli(k).denominator * k * (k - 1)
        )
    constant = np.log(8 * np.arctan(np.longdouble(1))) / 2
    return (x - 0.5) * np.log(x) - x - np.log(product) + constant + total / x
