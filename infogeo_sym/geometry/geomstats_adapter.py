"""Any manifold as a geomstats space, with its tensors derived exactly instead of by autodiff.

Importing this module imports geomstats; `geodesics.to_geomstats` does so on first use.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import geomstats.backend as gs
import numpy as np
from geomstats.geometry.base import VectorSpaceOpenSet
from geomstats.geometry.euclidean import Euclidean
from geomstats.geometry.riemannian_metric import RiemannianMetric

from infogeo_sym.algebra.lock import cached, without_caches
from infogeo_sym.errors import DomainError, InputError
from infogeo_sym.geometry import formulas, geodesics
from infogeo_sym.geometry.distance import distance_function
from infogeo_sym.geometry.flow import Array, Flow, fixed_constants, real
from infogeo_sym.geometry.tensor import Tensor

if TYPE_CHECKING:
    from infogeo_sym.geometry.manifold import Manifold


class Space(VectorSpaceOpenSet):
    """The domain of a manifold's coordinates, at fixed constants."""

    def __init__(self, manifold: Manifold, constants: Any = None) -> None:
        self.manifold, self.constants = manifold, fixed_constants(manifold, constants)
        self.flow = Flow(manifold, self.constants)
        super().__init__(dim=manifold.dimension, embedding_space=Euclidean(manifold.dimension, equip=False))

    @staticmethod
    def default_metric() -> type[Metric]:
        return Metric

    def belongs(self, point: Array, atol: float = gs.atol) -> Array:
        x = np.asarray(point, dtype=float)
        if x.shape[-1:] != (self.dim,):
            return gs.array(np.zeros(x.shape[:-1], dtype=bool))
        return gs.array(self.flow.contains(x))

    def _anchor(self) -> Array:
        chart = self.manifold.chart
        for point in itertools.islice(chart.domain.extended({}, self.manifold.g.conditions).points(), 200):
            if self.flow.contains(x := np.array([real(point[x]) for x in chart.coordinates])):
                return x
        raise DomainError("no point of the domain was found at these constants")

    def projection(self, point: Array, atol: float = gs.atol) -> Array:
        """A point outside the domain is clipped to the ranges, then drawn in until it is inside."""
        x = np.array(point, dtype=float)
        for index in np.ndindex(x.shape[:-1]):
            if not self.flow.contains(x[index]):
                near, anchor = self.flow.clip(x[index], atol), self._anchor()
                shares = np.concatenate([[0], 2.0 ** np.arange(-40, -6), np.linspace(1 / 64, 1, 64)])[:, None]
                trials = np.vstack([near + shares * (anchor - near), anchor])
                x[index] = trials[self.flow.contains(trials).argmax()]
        return gs.array(x)

    def random_point(self, n_samples: int = 1, bound: float = 1.0) -> Array:
        """Points within `bound` of a simple one, in the logarithm or logit of each bounded coordinate."""
        centre, points = self.flow.straighten(self._anchor()), np.zeros((0, self.dim))
        while len(points) < n_samples:
            draws = np.asarray(gs.random.rand(8 * n_samples + 32, self.dim))
            x = self.flow.place(centre + bound * (2 * draws - 1))[0]
            inside = self.flow.contains(x)
            points, bound = np.vstack([points, x[inside]]), bound if inside.any() else bound / 2
        return gs.array(points[0] if n_samples == 1 else points[:n_samples])


class Metric(RiemannianMetric):
    """geomstats' interface, in its own index order, answered by this package's tensors and solvers."""

    __getstate__ = without_caches

    @cached
    def _functions(self) -> dict[str, Callable[..., Array]]:
        return {}

    def _call(self, name: str, build: Callable[[Manifold], Callable[..., Array]], *points: Array) -> Array:
        space = self._space
        if any(point is None or np.shape(point)[-1:] != (space.dim,) for point in points):
            raise InputError(f"a point is an array whose last axis has length {space.dim}")
        if name not in self._functions:
            self._functions[name] = build(space.manifold)
        columns = (
            column for point in points for column in np.moveaxis(np.asarray(point, dtype=float), -1, 0)
        )
        return np.asarray(self._functions[name](*columns, *map(real, space.constants.values())))

    def metric_matrix(self, base_point: Array = None) -> Array:
        return gs.array(self._call("g", lambda m: m.metric().lambdify(), base_point))

    def cometric_matrix(self, base_point: Array = None) -> Array:
        return gs.array(self._call("inverse", lambda m: m.inverse_metric().lambdify(), base_point))

    def inner_product_derivative_matrix(self, base_point: Array = None) -> Array:
        slopes = self._call("slopes", lambda m: Tensor(formulas.derivative(m.g)).lambdify(), base_point)
        return gs.array(np.moveaxis(slopes, -3, -1))

    def christoffels(self, base_point: Array = None) -> Array:
        return gs.array(self._call("christoffel", lambda m: m.christoffel().lambdify(), base_point))

    def riemann_tensor(self, base_point: Array = None) -> Array:
        return gs.array(
            np.moveaxis(self._call("riemann", lambda m: m.riemann().lambdify(), base_point), -4, -1)
        )

    def ricci_tensor(self, base_point: Array = None) -> Array:
        return gs.array(self._call("ricci", lambda m: m.ricci().lambdify(), base_point))

    def scalar_curvature(self, base_point: Array = None) -> Array:
        return gs.array(self._call("scalar", lambda m: m.scalar_curvature().lambdify(), base_point))

    def dist(self, point_a: Array, point_b: Array) -> Array:
        return gs.array(self._call("distance", distance_function, point_a, point_b))

    def squared_dist(self, point_a: Array, point_b: Array) -> Array:
        return self.dist(point_a, point_b) ** 2

    def _each(self, answer: Callable[..., Array], *arrays: Array) -> Array:
        """`answer` for each row of arrays that broadcast."""
        rows = np.broadcast_arrays(*(np.asarray(array, dtype=float) for array in arrays))
        found = np.array([answer(*(row[index] for row in rows)) for index in np.ndindex(rows[0].shape[:-1])])
        return found.reshape(rows[0].shape[:-1] + found.shape[1:])

    def _geodesic(self, start: Array, end: Array = None, **options: Any) -> geodesics.Geodesic:
        return geodesics.geodesic(
            self._space.manifold, start, end, constants=self._space.constants, **options
        )

    def exp(self, tangent_vec: Array, base_point: Array) -> Array:
        return gs.array(self._each(lambda v, p: self._geodesic(p, velocity=v).end, tangent_vec, base_point))

    def log(self, point: Array, base_point: Array) -> Array:
        return gs.array(self._each(lambda q, p: self._geodesic(p, q).velocity(), point, base_point))

    def parallel_transport(
        self, tangent_vec: Array, base_point: Array, direction: Array = None, end_point: Array = None
    ) -> Array:
        if direction is None and end_point is None:
            raise InputError("give either `direction` or `end_point`")

        def carried(vector: Array, p: Array, goal: Array) -> Array:
            path = self._geodesic(p, goal) if direction is None else self._geodesic(p, velocity=goal)
            return path.transport(vector)

        return gs.array(
            self._each(carried, tangent_vec, base_point, end_point if direction is None else direction)
        )

    def geodesic(
        self, initial_point: Array, end_point: Array = None, initial_tangent_vec: Array = None
    ) -> Any:
        """A function from times to points, of shape [..., times, dimension]."""
        if (end_point is None) == (initial_tangent_vec is None):
            raise InputError("give either `end_point` or `initial_tangent_vec`")
        velocity = self.log(end_point, initial_point) if initial_tangent_vec is None else initial_tangent_vec

        def points(times: Array, p: Array, v: Array) -> Array:
            found = np.empty((len(times), len(p)))
            for side in (times < 0, times >= 0):
                if side.any():
                    last = times[side][np.abs(times[side]).argmax()]
                    found[side] = self._geodesic(p, velocity=v, time=float(last))(times[side])
            return found

        def path(t: Array) -> Array:
            times = np.atleast_1d(np.asarray(t, dtype=float))
            return gs.array(self._each(lambda p, v: points(times, p, v), initial_point, velocity))

        return path
