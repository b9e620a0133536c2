"""A local minimum by steps measured in the model's own metric, so that the data's units do not matter."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from infogeo_sym.errors import ConvergenceError
from infogeo_sym.scores.data import Array, Sample
from infogeo_sym.scores.objective import Objective, State

STEPS = 200
TOLERANCE = 1e-10  # the length of the last step; one standard error is about 1/√n
NEAR = 0.2  # below this length the metric is nearly constant, and BFGS takes over from scoring
PROBE = 1e-4  # for the differences of the gradient that give the Hessian


@dataclass(frozen=True, eq=False)
class Problem:
    objective: Objective
    constants: Sequence[float]
    sample: Sample

    def at(self, theta: Array, *, spread: bool = False) -> State | None:
        return self.objective.state(theta, self.constants, self.sample, spread=spread)

    def failure(self, theta: Array, why: str) -> ConvergenceError:
        point = dict(zip((x.name for x in self.objective.family.coordinates), map(float, theta), strict=True))
        shown = ", ".join(f"{name} = {value:.6g}" for name, value in point.items())
        return ConvergenceError(
            f"the fit did not converge: {why}, at {shown}. The score may have no minimum inside the family, "
            "as when many observations are equal; try a smaller γ, another family, or `start`",
            point=point,
        )

    def frame(self, theta: Array) -> Array:
        """Columns that are orthonormal in the metric."""
        metric = self.objective.metric(theta, self.constants)
        if np.isfinite(metric).all() and (np.diag(metric) > 0).all():
            scale = np.sqrt(np.diag(metric))
            sizes, axes = np.linalg.eigh(metric / scale / scale[:, None])
            if sizes[0] > 1e-14:
                return axes / np.sqrt(sizes) / scale[:, None]
        raise self.failure(theta, "the metric became singular")

    def hessian(self, state: State, frame: Array) -> Array:
        """In the frame, over the state's weight. If the density has kinks, it averages over many."""
        width = PROBE if self.objective.is_smooth else min(0.5, self.sample.counts.sum() ** -0.2) / 2
        rows = []
        for direction in frame.T:
            step = max(width, resolution(state.theta, frame) * 100)
            for _ in range(1 if self.objective.is_smooth else 5):  # a wide probe may leave the domain
                above, below = (self.at(state.theta + side * step * direction) for side in (1, -1))
                if above is not None and below is not None:
                    break
                step /= 2
            if above is None or below is None:
                raise self.failure(state.theta, "it ran to the edge of the parameters' domain")
            rows.append((above.gradient - below.gradient) / state.weight @ frame / (2 * step))
        hessian = (np.array(rows) + np.array(rows).T) / 2
        if not np.linalg.eigvalsh(hessian)[0] > 1e-7:
            raise self.failure(state.theta, "the score is flat or has a saddle")
        return hessian


def resolution(theta: Array, frame: Array) -> float:
    """The length of a step by which θ changes in its last bits."""
    return min(float(np.sum(np.abs(np.linalg.inv(frame)) @ np.spacing(np.abs(theta)))) * 2, 1e-3)


def _strained(problem: Problem, state: State, frame: Array) -> bool:
    """Whether the frame is no longer nearly orthonormal, which short steps near an edge can bring about."""
    sizes = np.diag(frame.T @ problem.objective.metric(state.theta, problem.constants) @ frame)
    return not np.all((sizes > 0.25) & (sizes < 4))


def _escaped(start: Array, first: Array, theta: Array, frame: Array) -> bool:
    """Whether a coordinate has grown until doubling it changes nothing, as Student's ν may."""
    before, now = (np.hypot.reduce(np.linalg.inv(f), axis=0) for f in (first, frame))
    faded = now / before < 1e-3 * np.max(now / before)
    return bool(np.any(faded & (np.abs(theta) > 100 * np.abs(start)) & (np.abs(theta) * now < 1e-3)))


def descend(
    problem: Problem,
    theta: Array,
    *,
    tolerance: float = TOLERANCE,
    steps: int = STEPS,
    hessian: Array | None = None,
) -> State:
    """Scoring steps of length at most 1, then BFGS. A `hessian` in the frame at θ starts BFGS at once."""
    state = problem.at(theta)
    if state is None:
        raise problem.failure(theta, "the score is not finite or gives the data no weight")
    frame, unit, identity = problem.frame(theta), state.weight, np.eye(len(theta))
    inverse = identity if hessian is None else np.linalg.inv(hessian)
    smooth, first = problem.objective.is_smooth, frame
    for _ in range(steps if smooth else min(steps, STEPS // 4)):
        slope = state.gradient / unit @ frame
        length = float(np.linalg.norm(slope)) * unit / state.weight
        if length < max(tolerance, resolution(state.theta, frame)):
            return state
        step = -inverse @ slope
        step /= max(float(np.linalg.norm(step)), 1)
        found = _along(problem, state, frame, step)
        if found is None:
            if length < 1e-6:
                return state
            if inverse is identity:
                break
            inverse = identity
            continue
        state, step = found
        change = state.gradient / unit @ frame - slope
        if (
            max(length, float(np.linalg.norm(step))) > NEAR
            or not 0.5 < unit / state.weight < 2
            or _strained(problem, state, frame)
        ):
            frame, unit, inverse = problem.frame(state.theta), state.weight, identity
            if _escaped(theta, first, state.theta, frame):
                raise problem.failure(state.theta, "a parameter runs off to infinity")
        elif (curve := step @ change) > 0:
            turn = identity - np.outer(step, change) / curve
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / curve
    if not smooth:
        return _past_kinks(problem, state, tolerance)
    raise problem.failure(state.theta, "the gradient does not vanish")


def _along(problem: Problem, state: State, frame: Array, step: Array) -> tuple[State, Array] | None:
    """Armijo's search. Once rounding hides the fall in the value, a fall in the gradient will do."""
    noise = 1e-12 * (abs(state.value) + state.weight)
    for _ in range(30):
        theta = state.theta + frame @ step
        if (theta == state.theta).all():
            break
        if (new := problem.at(theta)) is not None:
            fall, promised = state.value - new.value, -state.gradient @ frame @ step
            sizes = [np.linalg.norm(s.gradient / state.weight @ frame) for s in (new, state)]
            if fall > max(0.1 * promised, noise) or (
                fall > -noise and sizes[0] < sizes[1] and promised < 100 * noise
            ):
                return new, step
        step = step / 2
    return None


def _past_kinks(problem: Problem, state: State, tolerance: float) -> State:
    """A minimum at a kink has no zero gradient, so the simplex method finishes."""
    frame, size = problem.frame(state.theta), len(state.theta)

    def height(step: Array) -> float:
        new = problem.at(state.theta + frame @ step)
        return np.inf if new is None or step @ step > 1 else (new.value - state.value) / state.weight

    simplex = np.vstack([np.zeros(size), np.eye(size) * problem.sample.counts.sum() ** -0.5 / 4])
    options = {
        "initial_simplex": simplex,
        "xatol": max(tolerance, 1e-7),
        "fatol": np.inf,
        "maxfev": 300 * size,
    }
    result = optimize.minimize(height, simplex[0], method="Nelder-Mead", options=options)
    found = problem.at(state.theta + frame @ result.x)
    if found is None or not result.success or result.x @ result.x > 0.25:
        raise problem.failure(state.theta, "the score keeps falling")
    return found
