"""Numeric α-geodesics and parallel transport, which stay inside the domain or say where they leave it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import integrate

from infogeo_sym.algebra.calculus import differentiate
from infogeo_sym.algebra.domain import Domain, describe
from infogeo_sym.errors import ConvergenceError, DomainError, InputError, UnsupportedError
from infogeo_sym.geometry import collocation, descent
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.clock import Clock
from infogeo_sym.geometry.collocation import Arc
from infogeo_sym.geometry.flow import Array, Flow, fixed_constants, real, vector
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading

if TYPE_CHECKING:
    from infogeo_sym.geometry.manifold import Manifold

__all__ = ["Geodesic", "geodesic", "parallel_transport", "to_geomstats"]

MOST_STEPS = 3_000
TOLERANCE = 1e-12
Path = Callable[[Array], tuple[Array, Array]]  # times to straightened positions and velocities


def quietly(function: Callable[..., Any]) -> Any:
    """A trial step that overflows or leaves the domain gives NaN and is refused, so NumPy need not warn."""

    @functools.wraps(function)
    def quiet(*args: Any, **kwargs: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*args, **kwargs)

    return quiet


class Geodesic:
    """A solution of ξ″^k + Γ^(α)k_ij ξ′^i ξ′^j = 0 for times from 0 to `time`. Call it for points."""

    def __init__(self, flow: Flow, path: Path, time: float) -> None:
        self._flow, self._path, self.time = flow, path, time
        self.manifold, self.alpha = flow.manifold, flow.alpha
        # Length and transport do not depend on the parameter, so they keep the path's own.
        self._clock = Clock(flow, path) if isinstance(path, Arc) and path.gauge is not None else None

    def _parameter(self, t: Any) -> tuple[Array, Array]:
        """The path's parameter at the times t, and its rate of change."""
        times = np.asarray(t if reading.is_sequence(t) else real(t), dtype=float)
        if not (np.abs(times - self.time / 2) <= abs(self.time) * (0.5 + 1e-12)).all():
            raise InputError(f"this geodesic was solved for times from 0 to {self.time:g} only")
        return self._clock(times) if self._clock else (times, np.ones(times.shape))

    def __call__(self, t: Any) -> Array:
        """The points at the times t, with the coordinates along the last axis."""
        return self._flow.place(self._path(self._parameter(t)[0])[0])[0]

    def velocity(self, t: Any = 0.0) -> Array:
        """ξ′(t). At 0 this is the logarithmic map of the end."""
        s, rate = self._parameter(t)
        y, velocity = self._path(s)
        return self._flow.place(y)[1] * velocity * rate[..., None]

    @property
    def start(self) -> Array:
        return self(0.0)

    @property
    def end(self) -> Array:
        return self(self.time)

    @quietly
    def length(self) -> float:
        """∫√g(ξ′, ξ′) dt."""

        self._flow.spent = 0.0

        def speed(t: float) -> float:
            y, velocity = self._path(np.asarray(t))
            return float(np.sqrt(velocity @ self._flow.metric(y) @ velocity))

        value, error, *_ = integrate.quad(speed, 0, self.time, epsabs=0, epsrel=1e-11, full_output=True)
        if not error <= 1e-8 * abs(value):
            raise ConvergenceError(
                "the length did not settle; the metric must be positive along the geodesic"
            )
        return abs(value)

    def transport(self, tangent: Any, *, alpha: Any = None, t: Any = None) -> Array:
        """A vector carried from the start to the time t by ∇^(alpha); by default, to the end by its own α."""
        flow = self._flow if alpha is None else Flow(self.manifold, self._flow.constants, alpha)
        return _transport(flow, self._path, tangent, self.time if t is None else float(self._parameter(t)[0]))

    def __repr__(self) -> str:
        ends = (", ".join(f"{x:.6g}" for x in point) for point in (self.start, self.end))
        return "<geodesic with α = {} from ({}) to ({})>".format(self.alpha, *ends)


def _solve(
    slope: Callable[[float, Array], Array],
    state: Array,
    time: float,
    floor: Array,
    margin: Callable[[Array], float] = lambda _: 1.0,
    is_far: Callable[[Array], bool] = lambda _: False,
) -> tuple[Any, str]:
    """Dormand and Prince's method: the solution as far as it got, and "finished", "failed" or "running"."""
    first = min(abs(time), 0.01 / max(np.abs(slope(0.0, state) * TOLERANCE / floor).max() * 1e-2, 1e-300))
    solver = integrate.DOP853(slope, 0.0, state, time, rtol=TOLERANCE, atol=floor, first_step=first)
    times, pieces = [0.0], list[Any]()
    while solver.status == "running" and len(pieces) < MOST_STEPS:
        solver.step()
        if solver.status != "failed":
            piece = solver.dense_output()
            # Steps this small are creeping up on an edge, or on a time at which the path reaches infinity.
            # Beside a joint condition or an end other than 0, rounding slows the steps much sooner.
            progress = abs(1 - times[-40] / solver.t) if len(times) > 40 else 1
            creeping = progress < 1e-7 or (progress < 1e-3 and margin(solver.y) < 1e-6)
            if not np.isfinite(piece(solver.t)).all() or (creeping and solver.t != time):
                solver.status = "failed"
                break
            times.append(solver.t)
            pieces.append(piece)
            if is_far(solver.y):
                solver.status = "finished"
    return (integrate.OdeSolution(times, pieces) if pieces else None), solver.status


class _Shot:
    """A solution of the initial value problem, which is held as its displacement and velocity."""

    def __init__(self, start: Array, solution: Any) -> None:
        self.start, self.solution = start, solution

    def __call__(self, t: Array) -> tuple[Array, Array]:
        n = len(self.start)
        state = self.solution(t.ravel()).T.reshape(*t.shape, 2 * n) if t.size else np.zeros((*t.shape, 2 * n))
        return self.start + state[..., :n], state[..., n:]


@quietly
def shoot(flow: Flow, p: Array, velocity: Array, time: float, stop: bool, reach: Any = np.inf) -> Geodesic:
    """The initial value problem. It ends early once a coordinate has moved further than `reach`."""
    start, n = flow.straighten(p), flow.dimension
    velocity = velocity / flow.place(start)[1]
    weights = flow.weights(start)
    speed = np.abs(weights * velocity).max()
    if not speed or not time:
        return Geodesic(flow, Arc(start, velocity, np.zeros((3, n))), time)

    def slope(_: float, state: Array) -> Array:
        return np.concatenate([state[n:], flow.acceleration(start + state[:n], state[n:])])

    if not np.isfinite(slope(0.0, state := np.concatenate([np.zeros(n), velocity]))).all():
        raise InputError("the velocity is too large for floats; scale it down")
    floor = TOLERANCE / 100 * np.concatenate([min(speed * abs(time), 1) / weights, speed / weights])
    solution, status = _solve(
        slope,
        state,
        time,
        floor,
        lambda state: flow.room(start + state[:n]),
        lambda state: bool((abs(flow.place(start + state[:n])[0] - p) > reach).any()),
    )
    reached = 0.0 if solution is None else float(solution.ts[-1])
    path = Arc(start, velocity, np.zeros((3, n))) if solution is None else _Shot(start, solution)
    if (left := flow.exit_time(lambda t: path(t)[0], reached)) is not None:
        reached, status = left, "failed"
    part = Geodesic(flow, path, reached)
    if status == "finished" or (stop and status == "failed"):
        return part
    near = describe({x: f"{v:.6g}" for x, v in zip(flow.manifold.coordinates, part.end, strict=True)})
    if status == "failed":
        raise DomainError(
            f"the geodesic leaves the domain, or the range of floats, at about t = {reached:.6g}, "
            f"near {near}; "
            'shorten the velocity or the time, or pass at_edge="stop"',
            time=reached,
        )
    raise ConvergenceError(
        f"{MOST_STEPS:,} steps reached only t = {reached:.8g}, near {near}; shorten the time", time=reached
    )


def is_riemannian(flow: Flow, *points: Array) -> bool:
    """Whether the metric is positive definite at the points, as far as floats can tell."""
    y = flow.straighten(np.array(points))
    weights = flow.weights(y)
    return bool(
        (np.linalg.eigvalsh(flow.metric(y) / weights[:, :, None] / weights[:, None, :]) > -1e-13).all()
    )


@quietly
def join(flow: Flow, p: Array, q: Array) -> Arc:
    """The geodesic from p to q; for a Riemannian Levi-Civita connection, the shortest that is found."""
    start, end = flow.straighten(p), flow.straighten(q)
    line = Arc(start, end - start, np.zeros((3, flow.dimension)))
    if (start == end).all():
        return line
    if flow.alpha == 0 and is_riemannian(flow, p, q):
        arc = descent.shortest(flow, p, q)
    else:

        def chord(s: Any) -> Array:
            return flow.straighten(np.multiply.outer(1 - s, p) + np.multiply.outer(s, q))

        times = collocation.grid(24)[0]
        arc = (
            collocation.resolved(flow, line)
            or collocation.resolved(flow, collocation.through(start, end - start, times, chord(times), 20))
            or collocation.continued(flow, start, lambda s: start + s * (end - start))
            or collocation.continued(flow, start, chord)
        )
    if arc is None:
        raise ConvergenceError(
            f"no {'shortest ' * (flow.alpha == 0)}geodesic with α = {flow.alpha} was found between "
            "these points inside the domain: the path may run into its edge, or be too long to resolve; "
            "widen the ranges, or take points that are nearer"
        )
    return arc


def geodesic(
    manifold: Manifold,
    start: Any,
    end: Any = None,
    *,
    velocity: Any = None,
    alpha: Any = 0,
    time: Any = None,
    constants: Any = None,
    at_edge: str = "raise",
) -> Geodesic:
    """The α-geodesic from `start` that reaches `end` at time 1, or leaves with `velocity` for a `time`.

    One that leaves the domain raises a `DomainError` with that `time`; with at_edge="stop" it ends there.

    >>> import infogeo_sym as ig
    >>> plane = ig.from_metric([["1/y^2", 0], [0, "1/y^2"]], {"x": "R", "y": "(0, oo)"})
    >>> geodesic(plane, (0, 4), (6, 4))(0.5).round(9)
    array([3., 5.])
    """
    if (end is None) == (velocity is None):
        raise InputError("give either the point `end` or the initial `velocity`")
    if end is not None and time is not None:
        raise InputError("a geodesic between two points runs from time 0 to 1; `time` goes with `velocity`")
    if at_edge not in ("raise", "stop"):
        raise InputError(f'at_edge is "raise" or "stop", not {at_edge!r}')
    flow = Flow(manifold, fixed_constants(manifold, constants), alpha)
    p = flow.point(start)
    if end is not None:
        return Geodesic(flow, join(flow, p, flow.point(end)), 1.0)
    tangent = vector(manifold, velocity, "the velocity")
    return shoot(flow, p, tangent, 1.0 if time is None else real(time), at_edge == "stop")


@quietly
def _transport(flow: Flow, path: Path, tangent: Any, time: float) -> Array:
    flow.spent = 0.0
    start, end = (path(np.asarray(t))[0] for t in (0.0, time))
    carried = vector(flow.manifold, tangent, "the vector") / flow.place(start)[1]
    if time and carried.any():

        def slope(t: float, state: Array) -> Array:
            y, velocity = path(np.asarray(t))
            return -np.einsum("kij,i,j->k", flow.christoffel(y), velocity, state)

        weights = flow.weights(path(np.linspace(0, time, 9))[0])
        floor = TOLERANCE / 100 * np.abs(weights[0] * carried).max() / np.nanmax(weights, axis=0)
        solution, status = (
            _solve(slope, carried, time, floor)
            if np.isfinite(slope(0.0, carried)).all()
            else (None, "failed")
        )
        reached = 0.0 if solution is None else float(solution.ts[-1])
        if status == "failed":
            raise DomainError(
                f"the path leaves the domain of the connection at t = {reached:.8g}", time=reached
            )
        if status == "running":
            raise ConvergenceError(f"{MOST_STEPS:,} steps carried the vector only to t = {reached:.8g}")
        assert solution is not None
        carried = solution(time)
    return carried * flow.place(end)[1]


def parallel_transport(
    manifold: Manifold,
    tangent: Any,
    start: Any = None,
    end: Any = None,
    *,
    along: Any = None,
    alpha: Any = 0,
    constants: Any = None,
) -> Array:
    """V(1), where V′^k + Γ^(α)k_ij ξ′^i V^j = 0 and V(0) is `tangent`.

    The path is the α-geodesic from `start` to `end`, or the curve `along`: a formula in t from 0 to 1 for
    each coordinate.

    >>> import infogeo_sym as ig
    >>> plane = ig.from_metric([["1/y^2", 0], [0, "1/y^2"]], {"x": "R", "y": "(0, oo)"})
    >>> parallel_transport(plane, (1, 1), along=["0", "1 + 2*t"]).round(9)
    array([3., 3.])
    """
    if (along is None) == (start is None) or (start is None) != (end is None):
        raise InputError("give either the points `start` and `end`, or the curve `along`")
    if along is None:
        return geodesic(manifold, start, end, alpha=alpha, constants=constants).transport(tangent)
    flow, t = Flow(manifold, fixed_constants(manifold, constants), alpha), reading.real_symbol("t")
    curve = reading.assignment(along, manifold.coordinates, lambda value: reading.expression(value, {"t": t}))
    if len(curve) != manifold.dimension:
        raise InputError(f"`along` needs a formula in t for each of the {manifold.dimension} coordinates")
    chart = Chart([t], [], Domain({}).covering([t]))
    places = [curve[x] for x in manifold.coordinates]
    functions = [
        Tensor.scalar(chart, e, "T").lambdify() for e in (*places, *(differentiate(e, t) for e in places))
    ]

    def path(times: Array) -> tuple[Array, Array]:
        x, velocity = np.split(np.stack([f(times) for f in functions], axis=-1), 2, axis=-1)
        y = flow.straighten(x)
        return y, velocity / flow.place(y)[1]

    flow.point([float(f(0.0)) for f in functions[: manifold.dimension]])
    if (left := quietly(flow.exit_time)(lambda t: path(t)[0], 1.0)) is not None:
        raise DomainError(f"the curve leaves the domain at t = {left:.8g}", time=left)
    return _transport(flow, path, tangent, 1.0)


def to_geomstats(manifold: Manifold, *, constants: Any = None) -> Any:
    """The manifold as a geomstats space whose `.metric` is g, for geomstats' algorithms."""
    try:
        from infogeo_sym.geometry.geomstats_adapter import Space
    except ImportError as error:
        raise UnsupportedError(
            f"geomstats could not be imported ({error}); version 2.8 needs NumPy below 2.4: "
            "run `pip install 'infogeo_sym[geomstats]'`"
        ) from error
    return Space(manifold, constants)
