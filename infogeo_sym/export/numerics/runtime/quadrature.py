"""Integrals and sums at many points at once, each with an estimate of its error.

The range is cut at anchors: its ends and its landmarks. A side runs from an anchor half way to the next, and
has a kernel of its own in the offset from that anchor, so that a singular end is approached without rounding.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from infogeo_sym.export.numerics.runtime.arithmetic import Kernel

NODES_AT_ONCE = 1 << 14
STEPS = (1 / 16, 1 / 32, 1 / 64, 1 / 128, 1 / 256)
TERMS = (64, 256, 1024, 4096, 16384)
SCAN = 2.0 ** np.array([*np.arange(1, 33) / 8, *range(5, 20)])  # in units of the terms summed
HEAD, DIFFERENCES = 128, 12  # of Gregory's formula

Side = tuple[int, int, Kernel]  # the number of its anchor, its direction, and the integrands
Rule = Callable[..., tuple[Any, Any, Any]]


def integrals(
    f: Any,
    method: str,
    count: int,
    bounded: tuple[bool, bool],
    anchors: Kernel,
    sides: Sequence[Side],
    arguments: tuple[Any, ...],
) -> list[Any]:
    """The value and the relative error of each of `count` integrals in turn.

    `method` is "integral", "sum" or "smooth sum". The anchors start with the ends that are `bounded`.
    """
    discrete = method != "integral"
    shape = np.broadcast_shapes(*map(np.shape, arguments))
    columns = [np.broadcast_to(x, shape).reshape(-1) for x in arguments]
    size = int(np.prod(shape))
    found, errors, sure = anchors(f, *columns)
    places = [np.broadcast_to(f.one * x, size) for x in found]
    low = places[0] if bounded[0] else -np.inf
    high = places[bounded[0]] if bounded[1] else np.inf
    sure = np.broadcast_to(sure & (low <= high if discrete else low < high), size)
    blur: Any = sum(abs(x) * error for x, error in zip(places, errors, strict=True))
    total, bound = np.zeros((2, count, size), f.kind)
    for k, direction, kernel in sides:
        x, length = places[k], np.full(size, np.inf, f.kind)
        active = sure & (low <= x) & (x <= high) & (discrete | (x != (high if direction > 0 else low)))
        farthest = np.zeros(size)  # of a sum's landmarks
        for j, other in enumerate(places):
            gap = (other - x) * direction
            if discrete and j >= sum(bounded):
                farthest = np.where((gap > farthest) & (gap < length), gap, farthest)
            elif j != k and discrete:
                length = gap + 1
            elif j != k:
                length, active = (
                    np.where(gap > 0, np.minimum(length, gap / 2), length),
                    active & (j > k or gap != 0),
                )
        at = np.flatnonzero(active)
        if len(at):
            job = f, kernel, count, [c[at] for c in columns], length[at]
            values, slack, mass = (
                _sum(*job, farthest[at], method == "smooth sum") if discrete else _integral(*job)
            )
            total[:, at] += values
            bound[:, at] += slack + (0 if discrete else mass * (blur[at] / length[at]))
        if discrete:
            sure = sure & (x == np.rint(x))
    relative = np.where(sure, bound / (abs(total) + f.tiny), np.nan)
    return [part[k].reshape(shape)[()] for k in range(count) for part in (total, relative)]


def _terms(f: Any, kernel: Kernel, columns: list[Any], offsets: Any, weights: Any) -> tuple[Any, Any, Any]:
    """Weighted terms by [integrand, point, node], the sums of their errors, and where they are sure."""
    values, errors, sure = kernel(f, *(column[:, None] for column in columns), offsets)
    terms, doubts = np.empty((2, len(values), *weights.shape), f.kind)
    for term, doubt, value, error in zip(terms, doubts, values, errors, strict=True):
        np.multiply(value, weights, out=term)
        np.multiply(abs(term), error + 8, out=doubt)
    # The nodes at either end that give no correct digit count as unsure.
    telling = sure & (doubts.sum(axis=0) * (2 * f.unit) <= abs(terms).sum(axis=0))
    rising, falling = (np.logical_or.accumulate(telling[:, ::way], -1)[:, ::way] for way in (1, -1))
    sure = sure & rising & falling
    terms[:, ~sure] = doubts[:, ~sure] = 0
    return terms, doubts.sum(axis=-1), sure


def _beyond(sizes: Any, sure: Any, counted: tuple[Any, Any]) -> Any:
    """The size of the last sure term at each `counted` end; infinite unless terms fall off towards it."""
    rows, nodes = np.arange(len(sure)), sure.shape[-1]
    first, last = sure.argmax(axis=-1), nodes - 1 - sure[:, ::-1].argmax(axis=-1)
    whole = sure.sum(axis=-1) == last - first + 1
    found = np.where(whole, 0.0, np.inf) * np.ones((len(sizes), 1))
    mass = sizes.sum(axis=-1) + np.finfo(sizes.dtype).tiny
    for edge, inwards, wanted in ((first, 1, counted[0]), (last, -1, counted[1])):
        outer, inner = sizes[:, rows, edge], sizes[:, rows, np.clip(edge + inwards, 0, nodes - 1)]
        falling = (((inner - outer) / mass).sum(axis=0) >= 0) & (last > first)
        found = found + np.where(wanted, np.where(falling, outer, np.inf), 0)
    return found


def _refined(f: Any, count: int, size: int, levels: Sequence[tuple[int, Rule]]) -> tuple[Any, Any, Any]:
    """Apply finer rules, each with its number of nodes, to the points that have not settled."""
    found = np.full((3, count, size), np.nan, f.kind)
    pending = np.arange(size)
    for nodes, rule in levels:
        unsettled, rows = [pending[:0]], max(1, NODES_AT_ONCE // nodes)
        for start in range(0, len(pending), rows):
            at = pending[start : start + rows]
            result, settled, hopeless = rule(at)
            found[:, :, at[settled]] = np.array(result)[:, :, settled]
            unsettled.append(at[~settled & ~hopeless])
        pending = np.concatenate(unsettled)
    return found[0], found[1], found[2]


def _integral(f: Any, kernel: Kernel, count: int, columns: list[Any], length: Any) -> tuple[Any, Any, Any]:
    """The trapezoidal rule in t, where 1/offset = 1/(scale·exp(sinh t)) + 1/length."""
    scale = np.minimum(length, 1)
    farthest = np.arcsinh(140.0 * f.reach)
    reach = [-farthest, farthest]

    def sample(at: Any, t: Any) -> tuple[Any, Any, Any, Any]:
        free = scale[at, None] * np.exp(np.sinh(t))
        shrink = 1 / (1 + free / length[at, None])
        offsets = free * shrink
        return (*_terms(f, kernel, [c[at] for c in columns], offsets, offsets * shrink * np.cosh(t)), offsets)

    def grid(step: float) -> Any:
        return np.arange(4 * np.floor(reach[0] / step / 4), reach[1] / step + 1).astype(f.kind) * step

    # Two surveys centre the rule on the mass; the third finds how far it must reach.
    t, seen = grid(1 / 4), False
    for survey in range(3):
        for start in range(0, len(length), NODES_AT_ONCE // len(t)):
            at = slice(start, start + NODES_AT_ONCE // len(t))
            terms, _, _, offsets = sample(at, t)
            sizes = abs(terms)
            shares = (sizes / (sizes.sum(axis=-1, keepdims=True) + f.tiny)).sum(axis=0)
            if survey < 2:
                centre = np.exp((shares * np.log(offsets)).sum(axis=-1) / shares.sum(axis=-1))
                scale[at] = np.where(centre > 0, centre, scale[at])
            else:
                seen = seen | (shares > f.unit**2).any(axis=0)
    if np.any(seen):
        reach = [max(min(t[seen][0] - 0.25, -1), reach[0]), min(max(t[seen][-1] + 0.25, 1), reach[1])]

    def rule(step: float) -> tuple[int, Rule]:
        t = grid(step)

        def apply(at: Any) -> tuple[Any, Any, Any]:
            terms, slack, sure, _ = sample(at, t)
            sizes = abs(terms)
            fine, middle, coarse = (terms[..., ::k].sum(axis=-1) * (k * step) for k in (1, 2, 4))
            mass, gap = sizes.sum(axis=-1) * step, abs(fine - middle)
            # Digits about double at each halving; once they do, the last ratio of gaps bounds the next.
            ratio = gap / (abs(middle - coarse) + f.tiny)
            gap = np.where(ratio < 1e-5, 100 * ratio * gap, gap) / f.unit
            tails = _beyond(sizes, sure, (True, True)) / f.unit
            settled = (gap <= 4 * step * slack + tails).all(axis=0) & (tails <= 1e-9 / f.unit * mass).all(
                axis=0
            )
            hopeless = (tails > 1e-3 / f.unit * mass).any(axis=0) & (step < STEPS[0])
            return (fine, slack * step + gap + tails, mass), settled, hopeless

        return len(t), apply

    return _refined(f, count, len(length), [*map(rule, STEPS)])


@functools.cache
def _gregory(n: int) -> Fraction:
    """The coefficient of tⁿ in t/log(1 + t)."""
    return sum((_gregory(n - k) * (-1) ** (k + 1) / (k + 1) for k in range(1, n + 1)), Fraction(n == 0))


def _long_sum(f: Any, kernel: Kernel, count: int, columns: list[Any]) -> tuple[Any, Any, Any]:
    """The first terms, then Gregory's formula: the rest is an integral plus Σ Gₙ₊₁ Δⁿ(term)."""
    size = len(columns[0]) if columns else 1
    offsets = np.arange(HEAD + DIFFERENCES).astype(f.kind)
    terms, slack, sure = _terms(f, kernel, columns, offsets, np.ones((size, len(offsets))))
    total, rows = terms[..., :HEAD].sum(axis=-1), terms[..., HEAD:]
    for n in range(1, DIFFERENCES + 1):
        last = rows[..., 0] * _gregory(n).numerator / _gregory(n).denominator
        total, rows = total + last, np.diff(rows)
    rest, bound, mass = _integral(
        f, lambda f, *at: kernel(f, *at[:-1], at[-1] + HEAD), count, columns, np.full(size, np.inf, f.kind)
    )
    bound, mass = bound + slack + 4 * abs(last) / f.unit, mass + abs(terms).sum(axis=-1)
    return (
        (total + rest, bound, mass),
        sure.all(axis=-1) & (bound < 1e4 * mass).all(axis=0),
        np.zeros(size, bool),
    )


def _stays_down(f: Any, kernel: Kernel, nodes: int, columns: list[Any], length: Any, mass: Any) -> Any:
    """Whether a scan past the first terms, and the last term of a finite sum, show no second peak."""
    offsets = np.minimum(np.rint(nodes * SCAN), length[:, None] - 1).astype(f.kind)
    offsets[:, -1] = np.where(np.isfinite(length), length - 1, offsets[:, -1])
    values, errors, sure = kernel(f, *(column[:, None] for column in columns), offsets)
    risen = np.zeros(offsets.shape, bool)
    for value, error, total in zip(values, errors, mass, strict=True):
        risen |= sure & (error * f.unit < 0.5) & (abs(value) > 16 * f.unit * total[:, None])
    return ~risen.any(axis=-1)


def _sum(
    f: Any, kernel: Kernel, count: int, columns: list[Any], length: Any, farthest: Any, smooth: bool
) -> tuple[Any, Any, Any]:
    """Term by term, until what is left is negligible and the `farthest` landmark is passed."""

    def rule(nodes: int) -> tuple[int, Rule]:
        offsets = np.arange(nodes).astype(f.kind)

        def apply(at: Any) -> tuple[Any, Any, Any]:
            within = offsets < length[at, None]
            terms, slack, sure = _terms(f, kernel, [c[at] for c in columns], offsets, within * f.one)
            sure, terms = sure & within, np.where(within, terms, 0)
            sizes = abs(terms)
            reached = nodes - sure[:, ::-1].argmax(axis=-1)
            tails = _beyond(sizes, sure, (~sure[:, 0], reached < length[at])) * (16 * nodes / f.unit)
            mass = sizes.sum(axis=-1)
            settled = (tails <= 16 * mass).all(axis=0) & ((mass > 0).all(axis=0) | (reached >= length[at]))
            hopeless = sure.any(axis=-1) & (reached < nodes) & ~settled
            if len(early := np.flatnonzero(settled & (nodes < length[at]))):
                rest = [c[at[early]] for c in columns], length[at[early]], mass[:, early]
                settled[early] = (nodes > 1.1 * farthest[at[early]] + 1) & _stays_down(
                    f, kernel, nodes, *rest
                )
            return (terms.sum(axis=-1), slack + tails, mass), settled, hopeless

        return nodes, apply

    longest = length.max()
    runs = [n for n in TERMS if n < longest] + ([int(longest)] if longest <= TERMS[-1] else [])
    levels = [*map(rule, runs)]
    if smooth and np.isinf(length).all():
        levels.insert(3, (HEAD, lambda at: _long_sum(f, kernel, count, [c[at] for c in columns])))
    return _refined(f, count, len(length), levels)
