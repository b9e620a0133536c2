"""Numeric sums on balls: term by term where the mass is, or by Gregory's formula where it is spread out."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence

from flint import arb, ctx, fmpq

from infogeo_sym.algebra import quadrature
from infogeo_sym.algebra.quadrature import Integrand, Lazy, magnitude
from infogeo_sym.errors import DivergenceError, DomainError, UnsupportedError

DIRECT = 20_000  # terms; past this the integral and its end corrections are cheaper


def total(f: Integrand, low: Lazy | None, high: Lazy | None, marks: Sequence[Lazy], count: int) -> list[arb]:
    """The `count` sums of f over the integers from `low` to `high`; None is an infinite end."""
    if low is None:
        start = (lambda: -high()) if high else (lambda: arb(1))
        opposite: list[Lazy] = [lambda mark=mark: -mark() for mark in marks]  # type: ignore[misc]
        mirrored = total(lambda k: f(lambda: -k()), start, None, opposite, count)
        return mirrored if high else _plus(mirrored, total(f, lambda: arb(0), None, marks, count))
    ends = [end().unique_fmpz() for end in (low, high) if end]
    if None in ends:
        raise UnsupportedError("a sum has an end that is not an integer")
    first, last = int(ends[0]), int(ends[1]) if high else None
    # A run ends at each peak, kink or pole, so that it is met, and Gregory's formula never crosses it.
    places = [x.mid() for mark in marks if abs(x := mark()) < arb(2) ** 1000]
    nearest = {int((x + 0.5).mid().floor().unique_fmpz()) for x in places}
    starts = sorted({first, *(k for k in nearest if first < k and (last is None or k <= last))})
    with quadrature.budget():
        runs = zip(starts, [*(k - 1 for k in starts[1:]), last], strict=True)
        return functools.reduce(_plus, (_Sum(f, a, b, count).value() for a, b in runs))


def _plus(a: list[arb], b: list[arb]) -> list[arb]:
    return [x + y for x, y in zip(a, b, strict=True)]


@functools.cache
def _gregory(order: int) -> list[fmpq]:
    """The coefficients of t/log(1 + t), from the first power on."""
    found = [fmpq(1)]
    for n in range(1, order + 2):
        found.append(sum((found[n - k] * fmpq((-1) ** (k + 1), k + 1) for k in range(1, n + 1)), fmpq(0)))
    return found[1:]


class _Sum:
    def __init__(self, f: Integrand, low: int, high: int | None, count: int) -> None:
        self.f, self.low, self.high, self.count = f, low, high, count
        self.tolerance = arb(2) ** (quadrature.GUARD_BITS - ctx.prec)
        self.floor = arb(0)
        self._heights: dict[int, arb] = {}

    def term(self, k: int) -> list[arb]:
        values = quadrature.sample(self.f, lambda: arb(k), self.floor)
        return values or self.vanishing(k)

    def vanishing(self, k: int) -> list[arb]:
        """The limit for a term that holds 0·log 0 or the like, and so has no value."""
        near, nearer = (
            quadrature.sample(self.f, lambda n=n: k + arb(2) ** -n, arb(0), extra=128, accuracy=8)  # type: ignore[misc]
            for n in (40, 80)
        )
        if near and nearer and magnitude(nearer) * 1000 < magnitude(near):
            return [arb(0)] * self.count
        if near and nearer and magnitude(nearer) > magnitude(near) * 1.1:
            raise DivergenceError(f"term {k} of a sum is infinite")
        if near and nearer and k == 0:  # beside 0 a ball can come as close as any precision needs
            near, nearer = (
                quadrature.sample(self.f, functools.partial(pow, arb(2), -n), self.floor)
                for n in (10**6, 10**7)
            )
            if near and nearer:
                return [a.union(b) for a, b in zip(near, nearer, strict=True)]
        raise DomainError(f"term {k} of a sum is not a finite real number")

    def height(self, k: int) -> arb:
        if k not in self._heights:
            inside = self.high is None or k <= self.high
            values = quadrature.sample(self.f, lambda: arb(k), arb(0), accuracy=8) if inside else None
            self._heights[k] = magnitude(values).upper() if values else arb(0)
        return self._heights[k]

    def direct(self, first: int, last: int) -> list[arb]:
        return functools.reduce(_plus, map(self.term, range(first, last + 1)), [arb(0)] * self.count)

    def value(self) -> list[arb]:
        low, high = self.low, self.high
        if high is not None and high - low < 200:
            return self.direct(low, high)
        self.term(low)  # the scan takes an infinite term for 0, and the first is where one usually lies
        first, last = self.window()
        if last is not None and last - first <= DIRECT:
            terms = self.direct(first, last)
            return (
                terms
                if last == high
                else _plus(terms, [arb(0, (v * last).abs_upper()) for v in self.term(last)])
            )
        edge = 6 * ctx.prec
        result = _plus(self.direct(low, low + edge - 1), self.correction(low + edge, 1))
        if high is not None:
            result = _plus(
                result, _plus(self.direct(high - edge + 1, high), self.correction(high - edge, -1))
            )
        end = None if high is None else lambda: arb(high - edge)
        return _plus(result, quadrature.integrate(self.f, lambda: arb(low + edge), end, [], self.count))

    def window(self) -> tuple[int, int | None]:
        """A run of terms outside which all that a scan sees is negligible."""
        low, high = self.low, self.high
        faint = False
        for k in range(65 if high is None else (high - low).bit_length()):
            if not faint or k % 4 == 0:  # even the faintest tail may rise again
                now = self.height(low + 2**k - 1)
                self.height(low if high is None else high - 2**k + 1)
                faint = high is None and k > 12 and bool(now < self.height(low) * self.tolerance**8)
        seen = sorted(self._heights)
        peaks = []
        for a, b, c in zip([seen[0], *seen], seen, [*seen[1:], seen[-1]], strict=False):
            if self.height(a) <= self.height(b) >= self.height(c) and self.height(b) > 0:
                points = [arb(k - low + 1) for k in (a, b, c)]
                top = quadrature.climb(
                    lambda x: self.height(low - 1 + int(x.floor().unique_fmpz())),
                    points,
                    [self.height(k) for k in (a, b, c)],
                )[0]
                peaks.append(low - 1 + int(top.floor().unique_fmpz()))
        for peak in peaks:
            for k in range(30):
                for at in (peak - math.ceil(1.5**k), peak + math.ceil(1.5**k)):
                    self.height(max(at, low))
        self.floor = max(self._heights.values()) * self.tolerance * arb(2) ** -20
        seen = sorted(k for k in self._heights if high is None or k <= high)
        heavy = [n for n, k in enumerate(seen) if self.height(k) * (k - low + 1) > self.floor] or [0]
        return seen[max(heavy[0] - 1, 0)], seen[heavy[-1] + 1] if heavy[-1] + 1 < len(seen) else high

    def correction(self, start: int, direction: int) -> list[arb]:
        """Σ f(k) − ∫ f, both from `start` onwards, as Σ G_(n+1) Δⁿf(start)."""
        order = ctx.prec // 2
        with ctx.workprec(ctx.prec + order + 20):
            self.floor, floor = arb(0), self.floor
            rows = [self.term(start + direction * k) for k in range(order + 1)]
            self.floor, result = floor, [arb(0)] * self.count
            for weight in _gregory(order):
                last = [value * weight for value in rows[0]]
                result = _plus(result, last)
                rows = [_plus(b, [-x for x in a]) for a, b in itertools.pairwise(rows)]
            return _plus(result, [arb(0, 4 * value.abs_upper()) for value in last])
