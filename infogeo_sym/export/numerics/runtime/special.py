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
def _asymptotics(f: Any, orders: tuple[int, ...]) -> tuple[int, list[tuple[Any, list[float]]]]:
    """How far up to shift, and for each order n the coefficients B_2k (2k + n − 1)!/((2k)! n!).

    The first stands apart; the rest, last first, add so little that doubles do for them at any width.
    """
    shift, series = (8 if f.coarse == 1 else 7) + max(orders[-1], 1), []
    for n in orders:
        terms: list[Fraction] = []
        while not terms or abs(terms[-1]) * max(n, 1) > f.unit / 4 * shift ** (2 * len(terms)):
            k = 2 * len(terms) + 2
            terms.append(_bernoulli(k) * math.factorial(k + n - 1) / (math.factorial(k) * math.factorial(n)))
        first = f.one * terms[0].numerator / terms[0].denominator
        series.append((first, [*map(float, terms[-2:0:-1])]))
    return shift, series


def polygammas(f: Any, x: Any, orders: tuple[int, ...]) -> list[Any]:
    """For x > 0 and each of the increasing orders n: ψ(x) if n = 0, else ζ(n + 1, x) = |ψ⁽ⁿ⁾(x)|/n!.

    The series at x + shift, then the recurrence down to x, small terms first; the orders share their powers.
    """
    shift, series = _asymptotics(f, orders)
    wide = f.coarse > 1
    least = x if type(x) is float or not x.ndim else x.min() if wide else 0
    if least >= 1:
        shift -= int(min(least, shift))
    y = x + shift
    r = 1 / y
    square, totals = r * r, []
    narrow = square.astype(float) if wide else square
    for n, (first, terms) in zip(orders, series, strict=True):
        total = 0.0
        for term in terms:
            total += term
            total *= narrow
        total = (first + total) * square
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
    if not x.ndim:
        return below(x) if x < border else above(x)
    small, result = x < border, np.empty_like(x)
    for chosen, method in ((small, below), (~small, above)):
        if chosen.any():
            result[chosen] = method(x[chosen])
    return result


@functools.cache
def _bessel_coefficients(order: int) -> list[Any]:
    return [1 / np.longdouble(str(math.factorial(k) * math.factorial(k + order))) for k in range(48)]


def wide_besseli(order: Any, x: Any) -> Any:
    """I_ν(x) for ν > −1 in extended precision: the power series, or for I₀ and I₁ from 25 on, Hankel's."""

    def terms(x: Any) -> int:
        largest = float(np.fmax.reduce(x * (x < 200), None, initial=0) if x.ndim else x if x < 200 else 0)
        return int(largest / 2 + 5 * largest**0.5) + 9

    def series(x: Any) -> Any:
        quarter, total = x * x / 4, 0
        for coefficient in _bessel_coefficients(order)[terms(x) :: -1]:
            total = total * quarter + coefficient
        return total * x / 2 if order else total

    def expansion(x: Any) -> Any:
        total = 1
        for k in range(32, 0, -1):
            total = 1 + total * ((2 * k - 1) ** 2 - 4 * order) / (8 * k * x)
        return total * np.exp(x) / np.sqrt(8 * np.arctan(np.longdouble(1)) * x)

    if isinstance(order, int):
        return _by_size(abs(x), 25, series, expansion) * (np.sign(x) if order else 1)
    order, quarter, total = np.longdouble(1) * order, x * x / 4, 1
    for k in range(terms(x), 0, -1):
        total = 1 + total * quarter / (k * (k + order))
    return np.where(x < 200, total * (x / 2) ** order * np.exp(-wide_loggamma(order + 1)), np.nan)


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
    product: Any = 1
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
