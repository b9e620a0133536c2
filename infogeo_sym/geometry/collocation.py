"""The geodesic between two points, as a Chebyshev series found by Newton's method.

The unknowns are the accelerations at the nodes. Integrating them twice keeps the linear systems well
conditioned at any degree, which differentiating positions would not.
"""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import chebyshev
from scipy import linalg

from infogeo_sym.geometry.flow import Array, Flow

DEGREES = (20, 32, 48, 72, 108, 162, 243, 364, 546)
MOST_UNKNOWNS = 2_400
NEWTON_STEPS = 30
LOOSEST = 1e-8  # the relative error that is accepted once rounding keeps Newton's steps from shrinking


@dataclass(frozen=True)
class Arc:
    """y(t) = start + t·chord + bump(2t − 1), where `bump` holds Chebyshev coefficients and vanishes at ±1.

    With a `gauge` the arc is steady: its parameter is not the geodesic's time, but keeps Σ gauge·y′² fixed.
    Between points of very different scales a geodesic is nearly singular in time, though its shape is plain.
    """

    start: Array
    chord: Array
    bump: Array
    gauge: Array = None

    @property
    def degree(self) -> int:
        return len(self.bump) - 2

    def derivative(self, t: Array, order: int) -> Array:
        t = np.asarray(t, dtype=float)
        curved = np.moveaxis(chebyshev.chebval(2 * t - 1, chebyshev.chebder(self.bump, order, 2)), 0, -1)
        return curved + (self.start + t[..., None] * self.chord if order == 0 else self.chord * (order == 1))

    def __call__(self, t: Array) -> tuple[Array, Array]:
        return self.derivative(t, 0), self.derivative(t, 1)


@functools.cache
def grid(degree: int) -> tuple[Array, Array, Array, Array]:
    """The nodes, and the matrices from accelerations there to the bump's coefficients, values and slopes."""
    s = chebyshev.chebpts1(degree)
    to_series = chebyshev.chebvander(s, degree - 1).T * (2 / degree)
    to_series[0] /= 2
    series = chebyshev.chebint(to_series, 2, scl=0.5)
    series[0], series[1] = -series[2::2].sum(axis=0), -series[3::2].sum(axis=0)
    values = chebyshev.chebvander(s, degree + 1) @ series
    return (s + 1) / 2, series, values, chebyshev.chebvander(s, degree) @ chebyshev.chebder(series, 1, 2)


def steadied(flow: Flow, arc: Arc) -> Arc:
    """The same guess, with a gauge that makes an unbounded coordinate count as much as a logarithm."""
    unit = 1 / flow.weights(np.array([arc.start, arc.start + arc.chord])).max(axis=0)
    return replace(arc, gauge=np.where(flow.bounded, 1, np.maximum(np.abs(arc.chord) / 4, unit) ** -2.0))


def along(gauge: Array, velocity: Array, pull: Array) -> Array:
    """The part of an acceleration that lies along the velocity, as a multiple of it."""
    return (gauge * velocity * pull).sum(axis=-1) / (gauge * velocity * velocity).sum(axis=-1)


def _pull(flow: Flow, y: Array, velocity: Array, gauge: Array, rough: bool) -> Array:
    """What y″ must be."""
    pull = flow.acceleration(y, velocity, rough=rough)
    return pull if gauge is None else pull - along(gauge, velocity, pull)[:, None] * velocity


def _weights(flow: Flow, y: Array, gauge: Array) -> Array:
    return flow.weights(y) if gauge is None else np.broadcast_to(np.sqrt(gauge), y.shape)


def linearised(flow: Flow, y: Array, velocity: Array, gauge: Array) -> Callable[[Array], Array] | None:
    """Newton's step as a function of the defect y″ + Γ(y′, y′) at the nodes; None outside the domain."""
    count, n = y.shape
    _, _, values, slopes = grid(count)
    weights, steps = _weights(flow, y, gauge), flow.steps(y, 1e-6)
    shifts = np.eye(n)[:, None, :] * steps
    probes = np.concatenate([y + shifts, y - shifts])
    pulls = _pull(flow, probes.reshape(-1, n), np.tile(velocity, (2 * n, 1)), gauge, True)
    pulls = pulls.reshape(2, n, count, n)
    widths = np.einsum("jaj->ja", probes[:n] - probes[n:])
    by_place = np.nan_to_num((pulls[0] - pulls[1]) / widths[:, :, None]).transpose(1, 2, 0)
    by_speed = -2 * np.einsum("akij,ai->akj", flow.christoffel(y, rough=True), velocity)
    if gauge is not None:
        pull, covector = np.einsum("akj,aj->ak", by_speed, velocity) / 2, gauge * velocity
        share = along(gauge, velocity, pull)[:, None]
        change = gauge * pull + np.einsum("ak,akj->aj", covector, by_speed) - 2 * share * covector
        change /= (covector * velocity).sum(axis=-1, keepdims=True)
        by_speed -= share[:, :, None] * np.eye(n) + velocity[:, :, None] * change[:, None, :]
    matrix = (
        by_place[:, :, None, :] * values[:, None, :, None]
        + by_speed[:, :, None, :] * slopes[:, None, :, None]
    )
    scale = weights.ravel()
    matrix = np.eye(count * n) - matrix.reshape(count * n, -1) * scale[:, None] / scale
    if not np.isfinite(matrix).all():
        return None
    with (
        warnings.catch_warnings()
    ):  # a singular matrix gives steps that are not finite, and those are refused
        warnings.simplefilter("ignore", linalg.LinAlgWarning)
        factors = linalg.lu_factor(matrix, check_finite=False)
    return lambda defect: (
        -(linalg.lu_solve(factors, defect.ravel() * scale, check_finite=False) / scale).reshape(count, n)
    )


def newton(flow: Flow, guess: Arc, degree: int) -> Arc | None:
    """The collocation solution near a guess, with damped steps; None if they do not converge."""
    nodes, series, values, slopes = grid(degree)
    line, chord = guess.start + nodes[:, None] * guess.chord, guess.chord
    u = guess.derivative(nodes, 2)

    rough = True

    def defect(u: Array) -> Array:
        return u - _pull(flow, line + values @ u, chord + slopes @ u, guess.gauge, rough)

    for _ in range(NEWTON_STEPS):
        y, velocity = line + values @ u, chord + slopes @ u
        solve = linearised(flow, y, velocity, guess.gauge)
        if solve is None:
            return None
        weights = _weights(flow, y, guess.gauge)
        weights = weights / np.abs(weights * velocity).max()
        step = solve(defect(u))
        size = np.abs(weights * (slopes @ step)).max()
        if rough and size < 1e-4:
            rough = False
            step = solve(defect(u))
            size = np.abs(weights * (slopes @ step)).max()
        if size < 1e-13:
            return replace(guess, bump=series @ (u + step))
        for damping in flow.restrained(values @ step) * 0.5 ** np.arange(1 if size < LOOSEST else 9):
            trial = u + damping * step
            after = solve(defect(trial))
            rest = np.abs(weights * (slopes @ after)).max()
            if rest < (1 - damping / 4) * size:
                break
        else:
            return replace(guess, bump=series @ u) if size < LOOSEST else None
        if damping == 1 and size < 1e-6 and rest < 1e-11:
            return replace(guess, bump=series @ (trial + after))
        u = trial
    return None


def truncation(flow: Flow, arc: Arc) -> float:
    """The size of the last terms of the velocity's series, beside the speed."""
    y, velocity = arc(grid(arc.degree)[0])
    weights = _weights(flow, y, arc.gauge)
    terms = np.abs(chebyshev.chebder(arc.bump, 1, 2))
    tail = terms[-4:].max(axis=0)
    tail = np.where(tail < 4e-16 * terms.max(axis=0), 0, tail)
    return float((weights * tail).max() / np.abs(weights * velocity).max())


def resolved(flow: Flow, guess: Arc, tolerance: float = 1e-12) -> Arc | None:
    """The geodesic near a guess, with the degree raised until its series has converged."""
    arc, error, failures = None, np.inf, 0
    for degree in DEGREES:
        if degree < guess.degree or (degree * flow.dimension > MOST_UNKNOWNS and degree != DEGREES[0]):
            continue
        found = newton(flow, arc or guess, degree)
        if found is None:
            failures += 1
            if failures == 3:
                break
            continue
        arc, before, error = found, error, truncation(flow, found)
        if error < tolerance or before / 2 < error < LOOSEST:
            break
    if arc is None or not error < max(tolerance, LOOSEST):
        return None
    return arc if flow.exit_time(functools.partial(arc.derivative, order=0), 1.0) is None else None


def through(start: Array, chord: Array, times: Array, y: Array, degree: int) -> Arc:
    """An arc that passes near the points y at the `times`."""
    offsets = y - start - times[:, None] * chord
    bump = chebyshev.chebfit(2 * times - 1, offsets, degree + 1)
    bump[0], bump[1] = -bump[2::2].sum(axis=0), -bump[3::2].sum(axis=0)
    return Arc(start, chord, bump)


def continued(flow: Flow, start: Array, ends: Callable[[float], Array]) -> Arc | None:
    """The steady geodesic to ends(1), followed from the constant one as its far end moves along `ends`."""
    reached, stride, bump = 0.0, 1.0, np.zeros((3, flow.dimension))
    for _ in range(40):
        goal = min(1.0, reached + stride)
        growth = np.where(flow.bounded, 1, goal / reached if reached else 1)
        guess = steadied(flow, Arc(start, ends(goal) - start, bump * growth))
        arc = resolved(flow, guess, 1e-12 if goal == 1 else 1e-4)
        if arc is not None and goal == 1:
            return arc
        if arc is not None:
            reached, stride, bump = goal, 1.5 * stride, arc.bump
        elif (stride := stride / 3) < 2e-3 * (reached or 0.01):
            break
    return None
