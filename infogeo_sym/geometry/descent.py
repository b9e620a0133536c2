"""Shortest paths: descent on the energy of a polygon from several starts, then collocation.

Newton's method alone finds any geodesic. Descent finds short ones, and shows when a path along the edge
of the domain is shorter than every geodesic.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import interpolate, linalg

from infogeo_sym.geometry import collocation
from infogeo_sym.geometry.collocation import Arc
from infogeo_sym.geometry.flow import Array, Flow

SEGMENTS = 32
STEPS = 80
SLACK = 3e-3  # a polygon's length is trusted to this fraction


def _energy(flow: Flow, y: Array) -> float:
    """By the trapezoidal rule, which unlike the midpoint rule does not reward a leap over a costly region."""
    g, sides = flow.metric(y), np.diff(y, axis=0)
    squares = np.einsum("aij,ai,aj->a", (g[1:] + g[:-1]) / 2, sides, sides)
    return float(squares.sum() * len(sides)) if (squares >= 0).all() else np.inf


def _gradients(flow: Flow, y: Array) -> Array:
    """Half the gradient of Σ|side|² at the inner vertices, for a stack of polygons."""
    n = y.shape[-1]
    g = flow.metric(y.reshape(-1, n)).reshape(*y.shape, n)
    christoffel = flow.christoffel(y[:, 1:-1].reshape(-1, n), rough=True).reshape(len(y), -1, n, n, n)
    sides = np.diff(y, axis=1)
    momenta = np.einsum("paij,paj->pai", (g[:, 1:] + g[:, :-1]) / 2, sides)
    total = momenta[:, :-1] - momenta[:, 1:]
    for side in (sides[:, :-1], sides[:, 1:]):
        lowered = np.einsum("paij,paj->pai", g[:, 1:-1], side)
        total += np.einsum("pal,palk->pak", lowered, np.einsum("palki,pai->palk", christoffel, side)) / 2
    return total


def _matrices(flow: Flow, y: Array) -> tuple[Array, Array, Array]:
    """The gradient, the Hessian, and the Hessian's definite part, which holds g fixed."""
    count, n = len(y) - 2, flow.dimension
    inner, steps = np.arange(count), flow.steps(y[1:-1], 1e-6)
    # A vertex feels only its neighbours, so every third one can be moved at once.
    probes = np.repeat(y[None], 3 * n + 1, axis=0)
    for probe, (colour, k) in zip(probes[1:], np.ndindex(3, n), strict=True):
        probe[1 + colour : -1 : 3, k] += steps[colour::3, k]
    gradients = _gradients(flow, probes)
    changes = np.nan_to_num(gradients[1:] - gradients[0]).reshape(3, n, count, n)
    hessian, stiffness = np.zeros((2, count, n, count, n))
    g = flow.metric(y)
    mean = (g[1:] + g[:-1]) / 2
    stiffness[inner, :, inner] = mean[1:] + mean[:-1]
    stiffness[inner[1:], :, inner[:-1]] = stiffness[inner[:-1], :, inner[1:]] = -mean[1:-1]
    for shift in (-1, 0, 1):
        moved = inner[(inner + shift >= 0) & (inner + shift < count)]
        block = changes[moved % 3, :, moved + shift] / steps[moved][:, :, None]
        hessian[moved + shift, :, moved] = block.transpose(0, 2, 1)
    hessian = hessian.reshape(count * n, -1)
    return gradients[0].ravel(), (hessian + hessian.T) / 2, stiffness.reshape(count * n, -1)


def descend(flow: Flow, y: Array, rivals: list[Array]) -> tuple[float, Array] | None:
    """A polygon of locally least energy, by Levenberg and Marquardt's method, and its length.

    None if the start is outside the domain, or if the descent runs into one of the `rivals`.
    """
    energy, damping = _energy(flow, y), 1.0
    if not np.isfinite(energy):
        return None
    for _ in range(STEPS):
        g = flow.metric(y)
        apart = (np.einsum("aij,ai,aj->a", g, y - other, y - other).max() for other in rivals)
        if any(gap < 0.0025 * min(1, energy) for gap in apart):
            return None
        gradient, hessian, stiffness = _matrices(flow, y)
        trial, lower = y.copy(), np.inf
        while damping < 1e12 and not lower <= energy:
            factor, failed = linalg.lapack.dpotrf(hessian + damping * stiffness)
            if not failed:
                step = linalg.cho_solve((factor, False), gradient, check_finite=False)
                step = step.reshape(-1, flow.dimension)
                trial[1:-1] = y[1:-1] - step * flow.restrained(step)
                lower = _energy(flow, trial)
            damping = damping / 8 if lower <= energy else max(4 * damping, 1e-3)
        if not lower <= energy:
            break
        y, energy, gain = trial, lower, energy - lower
        if gain < 1e-7 * energy and damping < 1:
            break
    return energy**0.5, y


def _starts(flow: Flow, p: Array, q: Array) -> list[Array]:
    """The straight lines in both charts, then the first one bent each way along each of a few axes."""
    t = np.linspace(0, 1, SEGMENTS + 1)[:, None]
    start, end = flow.straighten(p), flow.straighten(q)
    lines = [start + t * (end - start), flow.straighten((1 - t) * p + t * q)]
    line = next((line for line in lines if np.isfinite(_energy(flow, line))), None)
    if line is None or flow.dimension == 1 or flow.is_slow:
        return lines
    reach = min(_energy(flow, line) ** 0.5 / 2, 2) / flow.weights(line)[SEGMENTS // 2]
    reach = np.where(flow.bounded, np.minimum(reach, 3), reach)
    bends = np.diag(reach)[:4]
    return lines + [line + 4 * t * (1 - t) * bend * sign for bend in bends for sign in (1, -1)]


def length(flow: Flow, arc: Arc) -> float:
    nodes, weights = np.polynomial.legendre.leggauss(min(arc.degree, 100) if arc.gauge is None else 100)
    y, velocity = arc((nodes + 1) / 2)
    return float(weights @ np.sqrt(np.einsum("aij,ai,aj->a", flow.metric(y), velocity, velocity)) / 2)


def _steady(flow: Flow, y: Array) -> Arc | None:
    """The geodesic beside a polygon whose sides differ too much in the chart for one series in time."""
    line = collocation.steadied(flow, Arc(y[0], y[-1] - y[0], np.zeros((3, flow.dimension))))
    places = np.cumsum([0, *np.sqrt(np.diff(y, axis=0) ** 2 @ line.gauge)])
    times = collocation.grid(48)[0]
    points = np.transpose([np.interp(times * places[-1], places, column) for column in y.T])
    guess = collocation.through(line.start, line.chord, times, points, 8)
    return collocation.resolved(flow, replace(guess, gauge=line.gauge))


def _polished(flow: Flow, y: Array, size: float) -> Arc | None:
    """The geodesic beside a polygon, if it is no longer than the polygon."""
    for _ in range(2):
        degree = collocation.DEGREES[0 if size < 4 else 1 if size < 10 else 3]
        times = collocation.grid(degree + 4)[0]
        spline = interpolate.CubicSpline(np.linspace(0, 1, len(y)), y)
        arc = collocation.resolved(
            flow, collocation.through(y[0], y[-1] - y[0], times, spline(times), degree)
        )
        if arc is not None and length(flow, arc) <= size * (1 + SLACK):
            return arc
        if not flow.is_slow and (arc := _steady(flow, y)) and length(flow, arc) <= size * (1 + SLACK):
            return arc
        finer = (
            descend(flow, spline(np.linspace(0, 1, 4 * SEGMENTS + 1)), []) if len(y) < 2 * SEGMENTS else None
        )
        if finer is None:
            break
        size, y = finer
    return None


def shortest(flow: Flow, p: Array, q: Array) -> Arc | None:
    """The shortest geodesic found, or None if the shortest path found is not a geodesic of the domain."""
    found: list[tuple[float, Array]] = []
    starts = _starts(flow, p, q)
    line = Arc(starts[0][0], starts[0][-1] - starts[0][0], np.zeros((3, flow.dimension)))
    energy = _energy(flow, starts[0])
    if energy < 1e-8:  # so short that rounding would swamp the descent
        return collocation.resolved(flow, line)
    # Descent takes ten times the evaluations, so a slow metric settles for a geodesic that beats the line.
    direct = collocation.newton(flow, line, collocation.DEGREES[0]) if flow.is_slow else None
    if (
        direct
        and (direct := collocation.resolved(flow, direct))
        and length(flow, direct) ** 2 <= energy * (1 + SLACK)
    ):
        return direct
    for start in starts:
        if result := descend(flow, start, [y for _, y in found]):
            found.append(result)
    found.sort(key=lambda pair: pair[0])
    close = [(size, y) for size, y in found if size <= found[0][0] * (1 + SLACK)]
    arcs = [arc for size, y in close[:3] if (arc := _polished(flow, y, size)) is not None]
    return min(arcs, key=lambda arc: length(flow, arc), default=None)
