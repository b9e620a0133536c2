"""Fitting data by minimum score.

The global minimum is not what is wanted: for a scale family the score falls without bound as the model
closes on one observation, and a tight cluster of outliers has a deep minimum of its own. So the descent
starts from the MLE of the half of the data nearest to the median, widened to the points that it explains.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import switches
from infogeo_sym.algebra.domain import Point
from infogeo_sym.errors import ConvergenceError, InfiniteInformationError, InputError
from infogeo_sym.families.family import Family
from infogeo_sym.scores import data as observations
from infogeo_sym.scores.data import Array, Sample
from infogeo_sym.scores.descent import Problem, descend
from infogeo_sym.scores.measures import require_family
from infogeo_sym.scores.objective import State
from infogeo_sym.scores.rules import KullbackLeibler
from infogeo_sym.syntax import reading

if TYPE_CHECKING:
    from infogeo_sym.scores.score import Score

PILOT = 3000  # observations on which the start is found
SHARES = (0.5, 0.75, 0.95, 1.0)  # a larger part is tried when ties leave a smaller one without an MLE
REACH = 6.0  # a point is explained if its log-density is within this of the median: 3.5σ for a normal
FEW = 20  # the reach grows by FEW/n, as the central half of a few points can be far too narrow
ROUGH, COARSE = 0.02, 0.3  # lengths of the last step toward a start
ROUGH_STEPS = 80
SPIKE = 0.01  # a change of the log-density from one float to the next


@dataclass(frozen=True, eq=False)
class Fit:
    """A minimum-score estimate. `covariance` is the data's own sandwich, so it does not assume the model."""

    names: tuple[str, ...]
    values: Array
    covariance: Array
    score: float
    observations: int

    @property
    def estimate(self) -> dict[str, float]:
        return dict(zip(self.names, map(float, self.values), strict=True))

    @property
    def standard_errors(self) -> dict[str, float]:
        return dict(zip(self.names, map(float, np.sqrt(np.diag(self.covariance))), strict=True))

    def __getitem__(self, coordinate: Any) -> float:
        """One estimate, by position, name or symbol."""
        if isinstance(coordinate, int):
            return float(self.values[coordinate])
        if str(coordinate) not in self.names:
            raise InputError(f"{coordinate} is not one of {', '.join(self.names)}")
        return self.estimate[str(coordinate)]

    def interval(self, level: float = 0.95) -> dict[str, tuple[float, float]]:
        """Wald's interval for each coordinate."""
        if not 0 < level < 1:
            raise InputError(f"the level must lie between 0 and 1, such as 0.95, not {level}")
        z = float(special.ndtri((1 + level) / 2))
        return {name: (self[name] - z * e, self[name] + z * e) for name, e in self.standard_errors.items()}

    def __repr__(self) -> str:
        return "\n".join(f"{name} = {self[name]:.6g} ± {e:.2g}" for name, e in self.standard_errors.items())


_LIKELIHOOD = KullbackLeibler()


def _numbers(given: Any, symbols: Any, what: str) -> Point:
    point = reading.assignment(() if given is None else given, symbols)
    if missing := [s.name for s in symbols if s not in point]:
        raise InputError(f"give a number for {', '.join(missing)} in `{what}`")
    return point


def _floats(point: Point, symbols: Any) -> Array:
    return np.array([float(balls.evaluate([point[s]], {}, 17)[0]) for s in symbols])


def fit(score: Score, family: Family, data: Any, constants: Any, start: Any) -> Fit:
    require_family(family)
    if score.domain.symbols or score.formula.has(AppliedUndef) or family.density.has(AppliedUndef):
        left = ", ".join(map(str, score.domain.symbols)) or "its undefined function"
        raise InputError(
            f"a fit needs a definite score and family; give a value for {left}, as in .at(gamma=0.5)"
        )
    fixed = _numbers(constants, family.constants, "constants")
    family.parameter_domain.check(fixed)
    columns = observations.read_columns(data, list(family.sample))
    columns = observations.off_the_ends(columns, family, fixed)
    observations.check_ranges(columns, family.space, fixed)
    count = columns.shape[1]
    if columns.size < family.dimension or count < 2:
        raise InputError(
            f"{count} observation{'s are' if count > 1 else ' is'} too few for a fit with standard errors"
        )
    sample = Sample(columns, np.ones(count))
    if all(extent.integer for extent in family.space.values()):
        sample = sample.merged()
    problem = Problem(score.objective(family), _floats(fixed, family.constants).tolist(), sample)
    pilot = replace(problem, sample=sample.thinned(PILOT))
    guesses = _guesses(family, fixed)
    _check_support(problem, guesses, columns)
    if start is None:
        starts = _starts(_by_likelihood(pilot), guesses)
    else:
        point = _numbers(start.estimate if isinstance(start, Fit) else start, family.coordinates, "start")
        family.parameter_domain.check(point | fixed)
        starts = iter([_floats(point, family.coordinates)])
    failure = None
    for theta in starts:
        try:
            return _finish(problem, pilot, descend(pilot, theta), count)
        except ConvergenceError as error:
            failure = failure or error
    raise failure or problem.failure(guesses[0], "no start was found")


def _by_likelihood(problem: Problem) -> Problem:
    """The MLE's problem on the same data; the problem itself if there is no Fisher metric to step by."""
    try:
        return replace(problem, objective=_LIKELIHOOD.objective(problem.objective.family))
    except InfiniteInformationError:
        return problem


def _finish(problem: Problem, pilot: Problem, state: State, count: int) -> Fit:
    _refuse_spike(pilot, state.theta)
    if pilot.sample is not problem.sample:
        state = descend(problem, state.theta, hessian=pilot.hessian(state, pilot.frame(state.theta)))
    frame = problem.frame(state.theta)
    bread = frame @ np.linalg.inv(problem.hessian(state, frame))
    last = problem.at(state.theta, spread=True)
    assert last is not None and last.spread is not None
    covariance = bread @ (frame.T @ last.spread @ frame) @ bread.T / count
    names = tuple(x.name for x in problem.objective.family.coordinates)
    for array in (state.theta, covariance):
        array.flags.writeable = False
    return Fit(names, state.theta, covariance, float(state.value), count)


def _refuse_spike(problem: Problem, theta: Array) -> None:
    """A density that tells an observation from the next float has closed on it, as on ties at an end."""
    if not any(extent.integer for extent in problem.objective.family.space.values()):
        columns = problem.sample.columns
        here, beside = (
            problem.objective.log_density(theta, problem.constants, x)
            for x in (columns, columns + np.spacing(columns))
        )
        top = np.nanargmax(here)
        if np.isfinite(beside[top]) and abs(beside[top] - here[top]) > SPIKE:
            raise problem.failure(theta, "the density closed on one value")


def _guesses(family: Family, fixed: Mapping[Any, Any]) -> list[Array]:
    """A few points of the family at these constants."""
    whole = family.parameter_domain
    free = replace(
        whole,
        ranges={x: whole.ranges[x].map(lambda e: e.xreplace(fixed)) for x in family.coordinates},
        where=(),
    )
    free = free.extended({}, (c.xreplace(fixed) for c in whole.where))
    _ = free.reference
    return [_floats(point, family.coordinates) for point, _ in zip(free.points(), range(6), strict=False)]


def _check_support(problem: Problem, guesses: list[Array], columns: Array) -> None:
    """Refuse observations at which a density given in pieces, or on a simplex, is zero whatever θ is."""
    family = problem.objective.family
    plain = not switches(family.density) and not any(
        end.has(*family.sample) for extent in family.space.values() for end in extent.ends
    )
    if family.is_smooth and not plain:
        level = problem.objective.log_density(guesses[0], problem.constants, columns)
        observations.refuse_outside(~(level > -np.inf), columns, family.space, "the density is zero there")


def _starts(likelihood: Problem, guesses: list[Array]) -> Iterator[Array]:
    sample = likelihood.sample
    centres = np.array([sample.quantile(column, 0.5) for column in sample.columns])
    gaps = np.abs(sample.columns - centres[:, None])
    scales = np.array([next((q for s in SHARES if (q := sample.quantile(gap, s))), 1.0) for gap in gaps])
    distance = np.max(gaps / scales[:, None], axis=0)
    reach = REACH * (1 + FEW / sample.counts.sum()) + len(centres) - 1
    for share in SHARES:
        core = replace(
            likelihood, sample=sample.where(distance <= sample.quantile(distance, share) * (1 + 1e-9))
        )
        theta = _best_guess(core, guesses, centres, scales)
        # Half of the data has short tails, so its MLE may lie at an edge; a few steps will do to widen from.
        theta, settled = _rough_fit(core, theta) if share == 1 else (_short_of_the_edge(core, theta), False)
        for _ in range(2 if share < 1 else 0):
            level = np.nan_to_num(
                likelihood.objective.log_density(theta, core.constants, sample.columns), nan=-np.inf
            )
            kept = sample.where(level >= sample.quantile(level, 0.5) - reach)
            theta, settled = _rough_fit(replace(core, sample=kept), theta)
        if settled or share == 1:
            yield theta
    yield from guesses[:2]


def _rough_fit(problem: Problem, theta: Array) -> tuple[Array, bool]:
    """The MLE and True; or, if there is no maximum inside the family, a point on the way and False."""
    try:
        state = descend(problem, theta, tolerance=ROUGH, steps=ROUGH_STEPS)
        frame = problem.frame(state.theta).T
        if all(problem.at(probe) for probe in state.theta + 3 * ROUGH * np.vstack([frame, -frame])):
            return state.theta, True
    except ConvergenceError:
        pass  # reported by the False below, upon which the caller takes more of the data
    return _short_of_the_edge(problem, theta), False


def _short_of_the_edge(problem: Problem, theta: Array) -> Array:
    try:
        return descend(problem, theta, tolerance=COARSE, steps=ROUGH_STEPS).theta
    except ConvergenceError:
        return theta


def _best_guess(core: Problem, guesses: list[Array], centres: Array, scales: Array) -> Array:
    """The likeliest point with the data's centres and scales, in a few forms, as its coordinates."""
    with np.errstate(all="ignore"):
        sizes = np.concatenate([np.abs(centres), scales])
        forms = np.concatenate([centres, scales, scales**2, 1 / sizes, np.log(sizes), [1.0]])
    few = replace(core, sample=core.sample.thinned(100))

    def cost(theta: Array) -> float:
        state = few.at(theta)
        return np.inf if state is None else state.value

    best = min(guesses, key=cost)
    for k in [*range(len(best))] * 2:
        best = min(
            [best, *(np.where(np.arange(len(best)) == k, v, best) for v in forms[np.isfinite(forms)])],
            key=cost,
        )
    return best
