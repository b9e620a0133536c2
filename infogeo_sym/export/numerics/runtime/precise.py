"""The last resort of a standalone module: its formulas in mpmath, on numbers that carry an error bound."""

from __future__ import annotations

import functools
import itertools
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import mpmath

from infogeo_sym.export.numerics.runtime.driver import Driver, Layout

PRECISIONS = (128, 384, 1280, 4096, 16384)  # bits; from the third on, an undecided sign counts as zero
INTEGRAL_PRECISIONS = (80, 200)
MOST_TERMS, QUIET_TERMS = 50_000, 200

_mp = mpmath.mp.clone()  # so that the caller's precision stays as it is
_mp_lock = threading.RLock()


class Ball:
    """A number within `radius` of `middle`. Where there is no real value, the middle is NaN."""

    def __init__(self, middle: Any, radius: Any = 0, *, rounded: bool = True) -> None:
        self.middle = _mp.convert(middle)
        self.radius = radius + (abs(self.middle) * _mp.eps if rounded else 0)

    def __add__(self, other: Any) -> Ball:
        other = _ball(other)
        return Ball(self.middle + other.middle, self.radius + other.radius)

    def __mul__(self, other: Any) -> Ball:
        other = _ball(other)
        radius = abs(self.middle) * other.radius + self.radius * (abs(other.middle) + other.radius)
        return Ball(self.middle * other.middle, radius)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Ball:
        return self * -1

    def __sub__(self, other: Any) -> Ball:
        return self + -other

    def __truediv__(self, other: Any) -> Ball:
        return self * (1 / _ball(other))

    def __rtruediv__(self, other: Any) -> Ball:
        size = abs(self.middle)
        if not size > self.radius:
            return Ball(_mp.nan)
        return Ball(1 / self.middle, self.radius / (size * (size - self.radius))) * other

    def __pow__(self, n: int) -> Ball:
        return Ball(self.middle**n, n * self.radius * (abs(self.middle) + self.radius) ** (n - 1))


Body = Callable[[Ball], Any]


def _ball(x: Any) -> Ball:
    return x if isinstance(x, Ball) else Ball(x, rounded=False)


class Precise:
    """mpmath's functions on balls. `doubtful` records a sign that the precision could not decide."""

    doubtful = False

    def number(self, above: int, below: int = 1) -> Ball:
        return _ball(above) / below if below > 1 else _ball(above)

    def constant(self, name: str) -> Ball:
        return Ball(+getattr(_mp, name))

    def __getattr__(self, name: str) -> Any:
        return functools.partial(self.apply, getattr(_mp, name))

    def apply(self, function: Callable[..., Any], *arguments: Any) -> Ball:
        """The radius comes from moving each argument to both ends of its ball."""

        def real(*at: Any) -> Any:
            try:
                value = function(*at)
            except (ValueError, ZeroDivisionError):  # mpmath's ways to report a pole
                return _mp.nan
            except mpmath.libmp.NoConvergence as error:
                raise ArithmeticError("mpmath's series for a function does not converge here") from error
            return _mp.re(value) if abs(_mp.im(value)) <= 64 * _mp.eps * abs(value) < _mp.inf else _mp.nan

        balls = [*map(_ball, arguments)]
        middles = [x.middle for x in balls]
        if not all(_mp.isfinite(x.middle + x.radius) for x in balls):
            return Ball(_mp.nan)
        value = real(*middles)
        radius = 256 * _mp.eps * abs(value)
        for (k, x), side in itertools.product(enumerate(balls), (-2, 2)):
            if x.radius:
                radius += abs(real(*middles[:k], x.middle + side * x.radius, *middles[k + 1 :]) - value)
        return Ball(value, radius)

    def sign(self, x: Any) -> float:
        x = _ball(x)
        if abs(x.middle) > x.radius or not x.radius:
            return int(_mp.sign(x.middle))
        self.doubtful = True
        return math.nan if _mp.isnan(x.middle + x.radius) else 0

    def select(self, *pieces: tuple[Any, bool]) -> Ball:
        return _ball(next((value for value, condition in pieces if condition), _mp.nan))

    def uppergamma(self, s: Any, z: Any) -> Ball:
        return self.gammainc(s, z)

    def lowergamma(self, s: Any, z: Any) -> Ball:
        return self.gammainc(s, 0, z)

    def besselk(self, order: Any, x: Any) -> Ball:
        return self.apply(_besselk, order, x)

    def erfcinv(self, z: Any) -> Ball:
        return self.erfinv(-z + 1)

    def hyper(self, upper: int, *arguments: Any) -> Ball:
        return self.apply(lambda *x: _mp.hyper(x[:upper], x[upper:-1], x[-1]), *arguments)

    def in_order(self, name: str, n: int, order: Any, z: Any) -> Ball:
        """The nth derivative of a function in its first argument."""

        def derivative(s: Any, z: Any) -> Any:
            if name == "zeta":  # at large s, differences would see only the first term
                return _mp.zeta(s, z, n)
            if name == "besselk" and z > 0:
                return _besselk(s, z, n)
            return _mp.diff(lambda s: getattr(self, name)(s, z).middle, s, n)

        return self.apply(derivative, order, z)

    def integral(self, body: Body, low: Any, high: Any, *marks: Any, bumps: Sequence[Body] = ()) -> Ball:
        """Cut at the landmarks and the `bumps`' peaks, then on each side around the place of most mass."""
        a, b = _ball(low).middle, _ball(high).middle
        if a > b:
            return -self.integral(body, high, low, *marks, bumps=bumps)
        places = [*(_ball(mark).middle for mark in marks or [0]), *_peaks(bumps, a, b, whole=False)]
        cuts = sorted({a, b, *(x for x in places if a < x < b)})
        if len(cuts) == 2 and _mp.isinf(a) and _mp.isinf(b):
            cuts.insert(1, _mp.zero)
        total = Ball(0)
        for left, right in itertools.pairwise(cuts):
            for anchor, direction in ((left, 1), (right, -1)):
                if _mp.isfinite(anchor):
                    total += _side(body, anchor, direction, (right - left) / 2)
        return total

    def sum(self, body: Body, low: Any, high: Any, *marks: Any, bumps: Sequence[Body] = ()) -> Ball:
        """Outwards from each end, landmark and peak, the tallest first, until the terms stay negligible."""
        a, b = _ball(low).middle, _ball(high).middle
        places = [a, b, 0, *(_ball(mark).middle for mark in marks), *_peaks([body, *bumps], a, b, whole=True)]
        starts = {int(_mp.nint(x)) for x in places if _mp.isfinite(x) and a <= x <= b}
        total, mass, sizes = Ball(0), _mp.zero, {}
        for start in sorted(starts, key=lambda k: _height(body, k), reverse=True):
            for way in (1, -1):
                k, quiet = start, 0
                while a <= k <= b and quiet <= QUIET_TERMS:
                    if k not in sizes:
                        term = _ball(body(_ball(k)))
                        sizes[k] = abs(term.middle)
                        total, mass = total + term, mass + sizes[k]
                    if _mp.isnan(mass):
                        return total
                    if len(sizes) > MOST_TERMS:
                        raise ArithmeticError(f"a sum needs more than {MOST_TERMS} terms at this point")
                    k, quiet = k + way, quiet + 1 if sizes[k] * MOST_TERMS < _mp.eps * mass else 0
        return total


def _besselk(order: Any, x: Any, n: int = 0) -> Any:
    """∂ⁿK_ν(x)/∂νⁿ = ½∫ tⁿ exp(νt − x cosh t) dt by trapezoids; mpmath's series stall at large ν."""
    if not n and (abs(order) < 100 or x <= 0):
        return _mp.besselk(order, x)
    if n % 2 and not order:
        return _mp.zero
    bend = _mp.hypot(order, x) + 1
    with _mp.extraprec(30 + 8 * n + _mp.mag(bend) + (max(0, -_mp.mag(order)) if n % 2 else 0)):
        peak, strip = _mp.asinh(order / x), min(1, _mp.sqrt(_mp.prec / bend))
        step = 2 * _mp.pi * strip / (_mp.prec + bend * strip**2)  # the rule's error is below exp(−prec)
        top = _mp.exp(order * peak - x * _mp.cosh(peak))
        total = top * peak**n
        for way in (step, -step):
            t, term = peak, top
            while term > _mp.eps * top:
                t += way
                term = _mp.exp(order * t - x * _mp.cosh(t))
                total += term * t**n
        return total * step / 2


def _height(body: Body, x: Any) -> Any:
    value = _ball(body(_ball(x))).middle
    return abs(value) if _mp.isfinite(value) else _mp.zero


def _peaks(bodies: Sequence[Body], a: Any, b: Any, *, whole: bool) -> Iterator[Any]:
    """The tops of each body inside (a, b): a scan by octaves, then a ternary search."""
    anchors = [x for x in (a, b) if _mp.isfinite(x)] or [_mp.zero]
    steps = [0, *(way * _mp.ldexp(1, k) for k in range(0 if whole else -48, 48) for way in (1, -1))]
    scan = sorted({x + step for x in anchors for step in steps if a <= x + step <= b})
    for body in bodies:
        heights = [_height(body, x) for x in scan]
        tops = [k for k in range(1, len(scan) - 1) if heights[k - 1] < heights[k] >= heights[k + 1]]
        for best in sorted(tops, key=heights.__getitem__)[-4:]:
            left, right = scan[best - 1], scan[best + 1]
            while third := (int(right - left) // 3 if whole else (right - left) / 3):
                lower, upper = _height(body, left + third), _height(body, right - third)
                if not whole and (abs(lower - upper) < upper / 1e4 or third < abs(right) / 1e15):
                    break
                left, right = (left + third, right) if lower < upper else (left, right - third)
            yield (left + right) / 2


def _side(body: Body, anchor: Any, direction: int, length: Any) -> Ball:
    """∫ body(anchor + direction·eˢ) eˢ ds up to eˢ = length."""

    def height(s: Any) -> Any:
        offset = _mp.exp(s)
        with _mp.extraprec(40 + min(int(2 * abs(s)), 4000)):
            value = _ball(body(_ball(anchor + direction * offset)))
        return value.middle * offset if _mp.isfinite(value.middle) else _mp.zero

    top = min(_mp.log(length), 2000)
    peak = max((min(top, s) for s in range(-100, 100)), key=lambda s: abs(height(s)))
    width = _mp.one
    while width > _mp.eps:
        near = {s: abs(height(s)) for s in (peak, peak - width, min(top, peak + width))}
        peak = max(near, key=near.__getitem__)
        if 3 * min(near.values()) >= near[peak]:
            break
        width /= 2
    scale, cuts, tails = near[peak], [peak], _mp.zero
    if not scale:
        return Ball(0)
    for way, end in ((-1, -2000), (1, top)):
        step = width
        while (s := peak + way * step) * way < end * way and abs(height(s)) > scale * _mp.eps**2:
            cuts.append(s)
            step *= 3
        cuts.append(s if s * way < end * way else end)
        tails += abs(height(cuts[-1])) * 2000 * (abs(cuts[-1]) == 2000)
    value, error = _mp.quad(
        lambda s: height(s) / scale, sorted(set(cuts)), error=True, method="gauss-legendre"
    )
    return Ball(value * scale, (error + 64 * _mp.eps * width) * scale + tails)


class Exported:
    """One function of a standalone module. `formulas(f, *point)` gives the entries, and `demands` the
    conditions on the point, each with its wording.
    """

    def __init__(
        self,
        names: Sequence[str],
        layout: Layout,
        kernels: tuple[Any, Any],
        formulas: Callable[..., Sequence[Any]],
        demands: Callable[..., Sequence[tuple[bool, str]]],
        integers: Sequence[int] = (),
        integrals: bool = False,
    ) -> None:
        self.names, self.formulas, self.demands = names, formulas, demands
        self.integers, self.integrals = integers, integrals
        self.drivers = {
            outside: Driver(names, [layout], *kernels, functools.partial(self.redo, lenient), lenient=lenient)
            for outside, lenient in (("raise", False), ("nan", True))
        }

    def __call__(self, outside: str, *arguments: Any) -> Any:
        if outside not in self.drivers:
            raise ValueError(f"outside is 'raise' or 'nan', not {outside!r}")
        return self.drivers[outside].arrays(*arguments)

    def redo(self, lenient: bool, point: list[float], checked: bool) -> list[float]:
        with _mp_lock:
            fault = None if checked else self.fault(point)
            values = None if fault else self.values(point)
        if values is None and not lenient:
            raise ValueError(f"{fault or 'the formula is infinite or not real'} at {self.describe(point)}")
        return [math.nan] * (self.drivers["nan"].count or 1) if values is None else values

    def describe(self, point: list[float]) -> str:
        return ", ".join(f"{name} = {x}" for name, x in zip(self.names, point, strict=True))

    def fault(self, point: list[float]) -> str | None:
        for k, (name, x) in enumerate(zip(self.names, point, strict=True)):
            if not math.isfinite(x) or (k in self.integers and x % 1):
                return f"{name} must be {'an integer' if k in self.integers else 'finite'}, but is not"
        _mp.prec = 2400
        demands = self.demands(Precise(), *map(_ball, point))
        return next((f"the condition {text} fails" for holds, text in demands if not holds), None)

    def nearby(self, point: list[float], step: Any) -> Sequence[Any]:
        moves = [0 if k in self.integers else (abs(x) or 1) * step * (7 + k * k) for k, x in enumerate(point)]
        return self.formulas(Precise(), *(_ball(x + move) for x, move in zip(point, moves, strict=True)))

    def values(self, point: list[float]) -> list[float] | None:
        """Raise the precision until each entry is sure; at a removable singularity, take the limit."""
        found: dict[int, float] = {}
        ladder, tolerance = (INTEGRAL_PRECISIONS, 1e-11) if self.integrals else (PRECISIONS, 1e-14)
        for bits in ladder:
            _mp.prec, f = bits, Precise()
            balls = [*map(_ball, self.formulas(f, *map(_ball, point)))]
            singular = [k for k, x in enumerate(balls) if _mp.isnan(x.middle + x.radius)]
            if singular and bits > ladder[0]:
                above, below = (self.nearby(point, _mp.ldexp(side, -bits // 6)) for side in (1, -2))
                for k in singular:
                    gap = _ball(above[k]) - below[k]
                    balls[k] = Ball(_ball(above[k]).middle, abs(gap.middle) + gap.radius)
            elif f.doubtful and bits < min(PRECISIONS[2], ladder[-1]):
                continue
            for k, x in enumerate(balls):
                least = _mp.ldexp(1, -120 if bits == ladder[-1] else -1076)
                if x.radius <= tolerance * abs(x.middle):
                    found[k] = float(x.middle)
                elif abs(x.middle) <= x.radius < least:
                    found.setdefault(k, 0.0)
            if len(found) == len(balls):
                return [found[k] for k in range(len(balls))]
            if bits >= PRECISIONS[3] and any(not balls[k].radius < 1 for k in singular if k not in found):
                break
        if singular:
            return None
        raise ArithmeticError(f"{bits} bits do not confirm the value at {self.describe(point)}")
