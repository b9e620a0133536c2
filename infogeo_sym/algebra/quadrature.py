"""Double-exponential quadrature on balls, to the present precision, wherever the mass lies.

Balls neither overflow nor underflow, so even far from a narrow peak the integrand points towards it.
The range is cut at its landmarks and at every peak that a scan finds; each side of a cut gets a rule
centred on the scale at which its mass lies. The radius of a result is an estimate, not a proof.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from flint import arb, ctx

from infogeo_sym import limits
from infogeo_sym.errors import DivergenceError, DomainError, PrecisionError

Lazy = Callable[[], arb]  # a number at whatever precision is in force when it is called
Integrand = Callable[[Lazy], list[arb]]

GUARD_BITS = 24
SCAN_BITS = 42  # a scan needs few digits, and an inner integral is far cheaper at this precision
DIVERGENT = 25  # in t; terms that still grow at e^(±3.6e10) of the scale are taken never to fall
FARTHEST = 400  # reached only by tails that fall like a power of log x
LEVELS = 11
_OCTAVES = (
    0,
    1,
    2,
    3,
    4,
    5,
    6,
    7,
    8,
    10,
    12,
    15,
    19,
    24,
    30,
    38,
    48,
    64,
    90,
    128,
    200,
    400,
    *(10**k for k in range(3, 11)),
)
_budget: list[int] = []


def remembered(number: Lazy) -> Lazy:
    values: dict[int, arb] = {}

    def value() -> arb:
        if ctx.prec not in values:
            values[ctx.prec] = number()
        return values[ctx.prec]

    return value


@contextmanager
def budget() -> Iterator[None]:
    """Count nodes from the outermost integral down, so that no nest of integrals runs on for ever."""
    outermost = not _budget
    if outermost:
        _budget.append(limits.QUADRATURE_NODES)
    try:
        yield
    finally:
        if outermost:
            _budget.clear()


def magnitude(values: Sequence[arb]) -> arb:
    return sum(map(abs, values), arb(0))


def sample(f: Integrand, x: Lazy, floor: arb, *, extra: int = 0, accuracy: int = 0) -> list[arb] | None:
    """f(x), at whatever precision makes it accurate or puts its error below `floor`; None if it has no
    value.
    """
    wanted, first = accuracy or ctx.prec - GUARD_BITS - 6, ctx.prec + (extra + 63) // 64 * 64
    bits, values = first, None
    enough = 4 * first
    while bits <= min(limits.WORKING_BITS, 4 * enough):
        _budget[0] -= 1 + bits // 1024
        if _budget[0] < 0:
            raise PrecisionError(
                f"a numeric integral or sum needs over {limits.QUADRATURE_NODES:,} nodes; ask for "
                "fewer digits"
            )
        with ctx.workprec(bits):
            found = f(x)
            size = magnitude(found)
        if size.is_finite():
            values = found
            if size.rad() <= floor or size.rel_accuracy_bits() >= wanted:
                break
        if bits == first:  # far out, Γ(x + a)/Γ(x) and the like lose as many bits as x has
            enough += 2 * min(abs(_log2(x())), 1024)
        if size.is_finite() and bits >= enough:
            break
        bits *= 2
    return values


def _log2(value: arb) -> int:
    mantissa, exponent = value.mid().man_exp()
    return int(exponent + abs(mantissa).bit_length())


@dataclass
class _Side:
    """The points anchor + direction·offset, for offsets in (0, length)."""

    anchor: Lazy
    direction: int
    length: Lazy | None
    scale: arb | None = None
    mass: arb | None = None

    def sample(self, f: Integrand, offset: Lazy, floor: arb, accuracy: int = 0) -> list[arb] | None:
        origin = self.anchor()
        extra = 0 if origin.is_zero() else max(0, _log2(origin) - _log2(offset()) - 8)
        return sample(
            f, lambda: self.anchor() + self.direction * offset(), floor, extra=extra, accuracy=accuracy
        )

    def height(self, f: Integrand, offset: arb) -> arb | None:
        """The mass per unit of log offset; None where the integrand has no value."""
        with ctx.workprec(min(ctx.prec, SCAN_BITS)):
            values = self.sample(f, lambda: offset, arb(0), accuracy=8)
        if values is None:
            return None
        size = magnitude(values)
        return (size * offset).mid() if size.rel_accuracy_bits() > 1 else arb(0)

    def _outwards(self, f: Integrand, unit: arb, sign: int) -> dict[int, arb]:
        """Heights by octave, until they fall for good. However small, heights that never fall mean
        divergence.
        """
        heights, rising = {}, False
        last = arb(0)
        for k in _OCTAVES:
            height = self.height(f, unit * arb(2) ** (sign * k))
            if height is None and rising and k > 64:
                break
            height = heights[sign * k] = height or arb(0)
            was_rising, rising, last = rising, bool(2 * height > last), height
            if k >= 64 and not rising and not was_rising:
                return heights
        if rising:
            raise DivergenceError(f"an integral diverges {self.place(sign)}")
        return heights

    def place(self, direction: int) -> str:
        return "at infinity" if direction > 0 and self.length is None else "at a finite point"

    def survey(self, f: Integrand) -> list[arb]:
        """Find the scale of the mass, and return the offsets of peaks too narrow for a rule on that scale."""
        top = None if self.length is None else self.length().mid()
        unit = top or arb(1)
        heights: dict[int, arb] = {}

        def scan(octaves: Iterable[int]) -> None:
            for k in octaves:
                if k not in heights and (top is None or k <= 0):
                    heights[k] = self.height(f, unit * arb(2) ** k) or arb(0)

        for sign in (1, -1) if top is None else (-1,):
            heights |= self._outwards(f, unit, sign)
        best = max(heights, key=heights.__getitem__)
        scan(range(best - 6, best + 7))
        order = sorted(heights)
        best = max(order, key=heights.__getitem__)
        self.scale, self.mass, narrow = unit * arb(2) ** best, heights[best], []
        for before, k, after in zip(order, order[1:], [*order[2:], order[-1]], strict=False):
            if heights[before] < heights[k] >= heights[after] and (k != after or top is not None):
                reach = after + (k == after)
                points = [unit * arb(2) ** j for j in (before, k, reach)]
                ends = [heights[before], heights[k], heights[after] if k != after else arb(0)]
                peak, height, sharp = climb(lambda offset: self.height(f, offset) or arb(0), points, ends)
                if top is None or peak < top:
                    narrow += [(peak, height)] if sharp else []
                    self.scale, self.mass = (peak, height) if height > self.mass else (self.scale, self.mass)
        return [peak for peak, height in narrow if height > self.mass * arb(2) ** -(2 * ctx.prec)]

    def node(self, f: Integrand, t: arb, floor: arb) -> list[arb] | None:
        """The integrand times d offset/dt, where 1/offset = 1/(scale·e^(sinh t)) + 1/length."""
        assert self.scale is not None
        scale, length = self.scale, self.length
        with ctx.workprec(ctx.prec + 64 + 2 * int(float(abs(t)))):
            free = (scale * t.sinh().exp()).mid()
            weight = free * t.cosh() / (1 if length is None else (1 + free / length()) ** 2)

        def offset() -> arb:
            return free if length is None else free / (1 + free / length())

        values = self.sample(f, offset, floor / weight)
        return values and [value * weight for value in values]


def climb(height: Callable[[arb], arb], points: list[arb], heights: list[arb]) -> tuple[arb, arb, bool]:
    """Narrow a bracket of positive points until its ends are within a factor 3 of its middle.

    Returns the middle, its height, and whether the peak is narrow beside its position.
    """
    (a, b, c), (fa, fb, fc) = points, heights
    for _ in range(4 * ctx.prec):
        if (3 * fa > fb and 3 * fc > fb) or c - a < b * arb(2) ** (8 - ctx.prec):
            break
        left = 3 * fc > fb or (b / a > c / b and not 3 * fa > fb)
        trial = (b * (a if left else c)).sqrt().mid()
        value = height(trial)
        if value > fb:
            (a, fa, c, fc) = (a, fa, b, fb) if left else (b, fb, c, fc)
            b, fb = trial, value
        elif left:
            a, fa = trial, value
        else:
            c, fc = trial, value
    return b, fb, bool(c < a * 1.3)


def _sides(cuts: list[Lazy], low: Lazy | None, high: Lazy | None) -> list[_Side]:
    sides = [_Side(cuts[0], -1, None)] if low is None else []
    for a, b in itertools.pairwise(cuts):
        half = remembered(lambda a=a, b=b: (b() - a()) / 2)  # type: ignore[misc]
        sides += [_Side(a, 1, half), _Side(b, -1, half)]
    return sides + ([_Side(cuts[-1], 1, None)] if high is None else [])


def _plan(f: Integrand, low: Lazy | None, high: Lazy | None, marks: Sequence[Lazy]) -> list[_Side]:
    """Cut at the landmarks, then at narrow peaks until the scans find no more."""
    cuts = [end for end in (low, high) if end]
    surveyed: dict[tuple[int, int, int], _Side] = {}
    pending = list(marks) or ([] if cuts else [lambda: arb(0)])
    for _ in range(6):
        for mark in pending:
            x = mark()
            inside = (low is None or low() < x) and (high is None or x < high())
            if inside and x.is_finite() and not any(x.overlaps(cut()) for cut in cuts):
                cuts.append(mark)
        cuts = sorted(cuts or [lambda: arb(0)], key=lambda cut: cut().mid())
        sides, pending = [], []
        for side in _sides(cuts, low, high):
            at = cuts.index(side.anchor) + side.direction
            key = id(side.anchor), side.direction, id(cuts[at]) if 0 <= at < len(cuts) else 0
            if key not in surveyed:
                surveyed[key] = side
                pending += [
                    remembered(lambda s=side, p=peak: s.anchor() + s.direction * p)  # type: ignore[misc]
                    for peak in side.survey(f)
                ]
            sides.append(surveyed[key])
        if not pending:
            break
    return sides


def with_peaks(
    terms: Sequence[Integrand], low: Lazy | None, high: Lazy | None, marks: list[Lazy]
) -> list[Lazy]:
    """The marks and the narrow peaks of each term alone: in a mixture, a wide term hides a narrow one."""
    if low and high and not low() < high():
        return marks
    with budget():
        for term in terms:
            with suppress(DivergenceError):  # a term that only grows has no peak
                cuts = (side.anchor for side in _plan(term, low, high, marks))
                # Far out, a term that levels off loses its accuracy, which looks like a peak.
                marks = list(dict.fromkeys([*marks, *(cut for cut in cuts if abs(cut()) < arb(2) ** 512)]))
    return marks


def integrate(
    f: Integrand, low: Lazy | None, high: Lazy | None, marks: Sequence[Lazy], count: int
) -> list[arb]:
    """The `count` integrals of f from `low` to `high`; None is an infinite end."""
    if low and high and not low() < high():
        if high() < low():
            return [-value for value in integrate(f, high, low, marks, count)]
        width = high() - low()
        if width.is_zero() or not width.is_finite():
            return [arb(0) if width.is_zero() else arb("nan")] * count
        return [width * value for value in f(lambda: low().union(high()))]
    with budget():
        sides = _plan(f, low, high, marks)
        tolerance = arb(2) ** (GUARD_BITS - ctx.prec)
        rules = [_Rule(f, side, count) for side in sides]
        rough = max(side.mass or arb(0) for side in sides)
        for rule in rules:
            rule.begin(tolerance, rough)
        for _ in range(LEVELS):
            allowed = [(tolerance * sum(rule.sizes[k] for rule in rules)).mid() for k in range(count)]
            unsettled = [r for r in rules if any(e > a for e, a in zip(r.errors, allowed, strict=True))]
            if not unsettled:
                return [
                    sum((r.sums[k] + arb(0, r.errors[k] + allowed[k]) for r in rules), arb(0))
                    for k in range(count)
                ]
            for rule in unsettled:
                rule.halve(min(allowed) / 64)
    raise PrecisionError(
        "a numeric integral did not settle: its integrand oscillates, or has a kink or a pole inside "
        "the range; "
        "write it as a Piecewise that breaks there"
    )


class _Rule:
    """The trapezoidal rule in t on one side, with its step halved on demand."""

    def __init__(self, f: Integrand, side: _Side, count: int) -> None:
        self.f, self.side = f, side
        self.step, self.reach = arb(0.5), [0, 0]
        self.sums, self.sizes = [arb(0)] * count, [arb(0)] * count
        self.errors = [arb.pos_inf()] * count
        self._gaps = self.errors
        self._inner = [arb.neg_inf(), arb.pos_inf()]  # in t; beyond these the terms are negligible

    def _add(self, values: list[arb]) -> None:
        step = self.step
        self.sums = [total + step * value for total, value in zip(self.sums, values, strict=True)]
        self.sizes = [
            total + step * value.abs_upper() for total, value in zip(self.sizes, values, strict=True)
        ]

    def begin(self, tolerance: arb, rough: arb) -> None:
        """Walk out in both directions until the terms are negligible."""
        floor = tolerance * tolerance * rough
        for end, direction in enumerate((-1, 1)):
            last, growing, small = arb(0), False, False
            for k in itertools.count(end):
                reach = 2 * (DIVERGENT if growing else FARTHEST)
                values = self.side.node(self.f, self.step * k * direction, floor) if k <= reach else None
                if values is None and small:  # a doubly exponential tail soon leaves even a ball's range
                    self.reach[end], self._inner[end] = k, self.step * (k - 1) * direction
                    break
                if values is None and k < 4:
                    raise DomainError(f"an integrand is not a finite real number {self.side.place(-1)}")
                if values is None:
                    place = self.side.place(direction)
                    if growing:
                        raise DivergenceError(f"an integral diverges {place}")
                    raise PrecisionError(f"an integral converges too slowly {place} to be evaluated")
                self._add(values)
                size = magnitude(values).upper()
                small = all(
                    v.abs_upper() <= tolerance * s or (size <= floor and (v.contains(0) or k > 12))
                    for v, s in zip(values, self.sizes, strict=True)
                )
                if k >= 4 and small and (size <= last or size <= floor):
                    self.reach[end] = k
                    break
                last, growing = size, bool(magnitude(values) > last * 0.999)

    def halve(self, floor: arb) -> None:
        before, self.step = self.sums, self.step / 2
        self.sums, self.sizes = [value / 2 for value in before], [value / 2 for value in self.sizes]
        self.reach = [2 * k for k in self.reach]
        for k in range(1 - self.reach[0], self.reach[1], 2):
            values = self.side.node(self.f, self.step * k, floor)
            if values is None and self._inner[0] < self.step * k < self._inner[1]:
                raise DomainError("an integrand is not a finite real number inside its range")
            self._add(values or [arb(0)] * len(self.sums))
        gaps = [abs(now.mid() - then.mid()).upper() for now, then in zip(self.sums, before, strict=True)]
        # Digits about double at each halving; once they do, the last ratio of gaps bounds the next.
        ratios = [
            (gap / old).upper() if old > 0 and old.is_finite() else arb(1)
            for gap, old in zip(gaps, self._gaps, strict=True)
        ]
        self.errors = [
            (gap * r * 100).upper() if r < 1e-5 else gap for gap, r in zip(gaps, ratios, strict=True)
        ]
        self._gaps = gaps
