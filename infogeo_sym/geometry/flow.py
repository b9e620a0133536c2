"""A manifold in floats, at fixed constants, in coordinates whose ranges are the whole line.

A half-line is straightened by a logarithm and an interval by a logit, so a solver's steps cannot cross
the end of a range and keep their relative accuracy beside it. Any other point outside the domain gives NaN.
"""

from __future__ import annotations

import functools
import time
import weakref
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, subexpressions
from infogeo_sym.algebra.domain import Domain, describe
from infogeo_sym.algebra.functions import OrderDerivative
from infogeo_sym.algebra.lock import cached, exclusive
from infogeo_sym.errors import ConvergenceError, DomainError, InputError
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.points import parameter_domain
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading

if TYPE_CHECKING:
    from infogeo_sym.geometry.manifold import Manifold

Array = Any
MOST_SECONDS = 30
LARGE = 60  # terms in one Γ^k_ij
_FUNCTIONS: weakref.WeakKeyDictionary[Any, dict[Any, Callable[..., Array]]] = weakref.WeakKeyDictionary()


def real(value: Any) -> float:
    """A number, or text such as "7/3", as the nearest float."""
    if isinstance(value, float) and np.isfinite(value):
        return value
    result = float(balls.confirmed([reading.number(value)], {}, 60)[0])
    if not np.isfinite(result):
        raise InputError("a number is too large for the floats in which geodesics are computed")
    return result


def vector(manifold: Manifold, values: Any, what: str) -> Array:
    """One float for each coordinate, from a sequence or a mapping."""
    values = values.tolist() if isinstance(values, Tensor | np.ndarray) else values
    given = reading.assignment(values, manifold.coordinates, real)  # type: ignore[arg-type]
    if len(given) != manifold.dimension:
        raise InputError(f"{what} needs a number for each of ({', '.join(map(str, manifold.coordinates))})")
    return np.array([given[x] for x in manifold.coordinates])


def fixed_constants(manifold: Manifold, constants: Any) -> dict[sympy.Symbol, sympy.Expr]:
    """An exact value for every constant, inside its range."""
    if constants is not None and not manifold.constants and len(constants):
        raise InputError("this manifold has no constants")
    given = reading.assignment(() if constants is None else constants, manifold.constants)
    if missing := [c.name for c in manifold.constants if c not in given]:
        raise InputError(f'a numeric result needs every constant; pass constants={{"{missing[0]}": ...}}')
    manifold.chart.domain.check(given)
    return {c: given[c] for c in manifold.constants}


def _gap(condition: sympy.Basic) -> sympy.Expr:
    """A formula that keeps one sign on each connected part of the set where a condition holds."""
    if isinstance(condition, sympy.And | sympy.Or):
        parts = (abs(_gap(part)) if isinstance(part, sympy.Ne) else _gap(part) for part in condition.args)
        return (sympy.Min if isinstance(condition, sympy.And) else sympy.Max)(*parts, evaluate=False)
    if not condition.is_Relational:
        return _gap(condition.to_nnf(simplify=False))
    return (
        condition.lhs - condition.rhs if condition.rel_op in ("!=", "==") else condition.gts - condition.lts
    )


class Flow:
    """g and Γ^(α) at arrays of points. `y` is the straightened form of the coordinates `x`."""

    def __init__(
        self, manifold: Manifold, constants: Mapping[sympy.Symbol, sympy.Expr], alpha: Any = 0
    ) -> None:
        self.manifold, self.constants, self.alpha = manifold, dict(constants), reading.number(alpha)
        self.dimension = manifold.dimension
        self._numbers = [real(value) for value in constants.values()]

        def fixed(end: sympy.Expr | None) -> sympy.Expr | None:
            return None if end is None or end.has(*manifold.coordinates) else replace_symbols(end, constants)

        extents = [manifold.chart.domain.range_of(x) for x in manifold.coordinates]
        self.ends = [(fixed(extent.low), fixed(extent.high)) for extent in extents]
        self._ends = [[None if end is None else real(end) for end in pair] for pair in self.ends]
        self.bounded = np.array([pair != (None, None) for pair in self.ends])
        self._sides: Array = None
        self.spent = 0.0  # seconds in g and Γ, for one answer

    def __reduce__(self) -> tuple[Any, ...]:
        return Flow, (self.manifold, self.constants, self.alpha), {"_sides": self._sides}

    @exclusive
    def _function(self, key: Any, tensor: Callable[[], Tensor]) -> Callable[[Array], Array]:
        known = _FUNCTIONS.setdefault(self.manifold, {})
        if key not in known:
            known[key] = tensor().lambdify(outside="nan")
        function, numbers = known[key], self._numbers
        return lambda x: np.asarray(function(*(x.tolist() if x.ndim == 1 else x.T), *numbers))

    @cached
    def _metric(self) -> Callable[[Array], Array]:
        return self._function("g", self.manifold.metric)

    @cached
    def _christoffel(self) -> Callable[[Array], Array]:
        if self.has_integrals:  # the guard on a large formula in integrals redoes many of them in Arb
            return self._raised
        return self._function(self.alpha, lambda: self.manifold.christoffel(self.alpha))

    @cached
    def _lower(self) -> Callable[[Array], Array]:
        return self._function(("lower", self.alpha), lambda: self.manifold.connection(self.alpha))

    def _raised(self, x: Array) -> Array:
        """Γ^k_ij with its index raised in floats, which loses the digits of g's condition number."""
        g = self._metric(x)
        usable = (np.isfinite(g).all(axis=(-1, -2)) & (np.linalg.det(np.nan_to_num(g)) != 0))[..., None, None]
        inverse = np.where(usable, np.linalg.inv(np.where(usable, g, np.eye(self.dimension))), np.nan)
        return np.einsum("...kl,...ijl->...kij", inverse, self._lower(x))

    @cached
    def _rough(self) -> Callable[[Array], Array]:
        """Γ^k_ij for choosing steps. A large one cancels, and its guard made it 40 times slower for GEV."""
        upper = self.manifold.nabla(self.alpha).upper
        if self.has_integrals or max(upper[index].size for index in upper.independent()) > LARGE:
            return self._raised
        return self._christoffel

    @cached
    def _gaps(self) -> list[Callable[[Array], Array]]:
        """The room left by each condition that is more than a fixed end of a range."""
        chart, x = self.manifold.chart, self.manifold.coordinates
        ends = [c for s in x for c in chart.domain.range_of(s).conditions(s) if c.rhs.has(*x)]
        conditions = [*ends, *chart.domain.where, *self.manifold.g.conditions]
        free = Chart(x, chart.constants, Domain({}).covering((*x, *chart.constants)))
        gaps = [_gap(c) for c in conditions if c.has(*x)]
        return [self._function(("gap", e), functools.partial(Tensor.scalar, free, e, "T")) for e in gaps]

    @cached
    def has_integrals(self) -> bool:
        entries = self.manifold.metric().formula.entries.values()
        return any(isinstance(part, sympy.Integral | sympy.Sum) for part in subexpressions(*entries))

    @cached
    def is_slow(self) -> bool:
        """Whether a point costs a millisecond or so, and not a microsecond."""
        entries = self.manifold.metric().formula.entries.values()
        costly = (
            isinstance(e, OrderDerivative) or getattr(e, "is_implicit", False)
            for e in subexpressions(*entries)
        )
        return self.has_integrals or any(costly)

    def point(self, values: Any) -> Array:
        """A checked point. The first one fixes the side of each condition a ≠ b."""
        x = vector(self.manifold, values, "a point")
        at = dict(zip(self.manifold.coordinates, x.tolist(), strict=True))
        if not np.isfinite(self._metric(x)).all() or not np.isfinite(self._christoffel(x)).all():
            exact = {symbol: reading.number(value) for symbol, value in at.items()} | self.constants
            parameter_domain(self.manifold.chart).check(exact)
            self.manifold.christoffel(self.alpha).evalf(exact, digits=3)
            raise DomainError(f"the metric or the connection is beyond the range of floats at {describe(at)}")
        sides = np.array([gap(x) for gap in self._gaps])
        if self._sides is not None and (np.sign(sides) * np.sign(self._sides) < 0).any():
            raise DomainError("a `where` condition separates the points, so no path in the domain joins them")
        self._sides = sides if self._sides is None else self._sides
        return x

    def contains(self, x: Array) -> Array:
        """Which points lie in the domain, with a finite metric."""
        return np.isfinite(self._metric(x.reshape(-1, self.dimension))).all(axis=(1, 2)).reshape(x.shape[:-1])

    def clip(self, x: Array, margin: float) -> Array:
        """The nearest point that lies `margin` inside the ranges."""
        low = [-np.inf if end is None else end + margin for end, _ in self._ends]
        return np.clip(x, low, [np.inf if end is None else end - margin for _, end in self._ends])

    def straighten(self, x: Array) -> Array:
        y = np.array(x, dtype=float)
        for k, (low, high) in enumerate(self._ends):
            if low is not None or high is not None:
                above, below = (
                    (1 if low is None else x[..., k] - low),
                    (1 if high is None else high - x[..., k]),
                )
                y[..., k] = np.log(above) - np.log(below)
        return y

    def place(self, y: Array) -> tuple[Array, Array, Array]:
        """x(y), x′ and x″/x′."""
        x, slope, bend = np.array(y, dtype=float), np.ones(y.shape), np.zeros(y.shape)
        for k, (low, high) in enumerate(self._ends):
            if low is not None and high is not None:
                share, rest = 1 / (1 + np.exp(-y[..., k])), 1 / (1 + np.exp(y[..., k]))
                x[..., k] = np.where(share < rest, low + (high - low) * share, high - (high - low) * rest)
                slope[..., k], bend[..., k] = (high - low) * share * rest, rest - share
            elif (end := high if low is None else low) is not None:
                sign = -1 if low is None else 1
                slope[..., k], bend[..., k] = np.exp(sign * y[..., k]), sign
                x[..., k] = end + sign * slope[..., k]
        return x, slope, bend

    def margin(self, y: Array) -> Array:
        """The least room that a joint condition leaves, as a share of what it leaves at the first point."""
        x, least = self.place(y)[0], np.full(y.shape[:-1], np.inf)
        for gap, side in zip(self._gaps, () if self._sides is None else self._sides, strict=False):
            least = np.fmin(least, gap(x) / side)
        return least

    def room(self, y: Array) -> float:
        """The `margin`, or the distance to an end of a range as a share of the coordinate, if less."""
        x, slope, _ = self.place(y)
        return float(np.fmin.reduce((slope / abs(x))[self.bounded], initial=self.margin(y)))

    def exit_time(self, positions: Callable[[Array], Array], time: float) -> float | None:
        """When a path first breaks a joint condition, if it does. A solver's steps can leap a narrow gap."""
        if not self._gaps or not time:
            return None
        times = np.linspace(0, time, 257)
        margins = np.concatenate([[np.inf], self.margin(positions(times)), [np.inf]])
        middle = margins[1:-1]
        dips = (middle < margins[:-2]) & (middle <= margins[2:]) & (middle < 0.5 * middle.max())
        for k in np.flatnonzero(dips | (middle <= 0)).tolist():
            before, after = times[max(k - 1, 0)], times[min(k + 1, 256)]
            for _ in range(9):
                near = np.linspace(before, after, 33)
                values = self.margin(positions(near))
                broken = values <= 0
                j = int(broken.argmax() if broken.any() else values.argmin())
                before, after = near[max(j - 1, 0)], near[j if broken.any() else min(j + 1, 32)]
            if broken.any():
                return float(before)
        return None

    def _timed(self, function: Callable[[Array], Array], x: Array) -> Array:
        """The values, within a budget: at a point far out, one integral can take a second."""
        if self.is_slow and x.ndim == 2 and len(x) > 16:
            return np.concatenate([self._timed(function, x[k : k + 16]) for k in range(0, len(x), 16)])
        began = time.thread_time()
        values = function(x)
        self.spent += time.thread_time() - began
        if self.spent > MOST_SECONDS:
            raise ConvergenceError(
                f"the metric is slow to evaluate here, and {MOST_SECONDS} CPU seconds of it did not give a "
                "geodesic; take points that are nearer, or further from the edge of the domain"
            )
        return values

    def restrained(self, step: Array) -> float:
        """The share of a step that moves no bounded coordinate by more than a factor e²."""
        return float(2 / max(2, np.abs(step[..., self.bounded]).max(initial=0)))

    def metric(self, y: Array) -> Array:
        """g_ij in the straightened coordinates."""
        x, slope, _ = self.place(y)
        return self._timed(self._metric, x) * slope[..., :, None] * slope[..., None, :]

    def christoffel(self, y: Array, *, rough: bool = False) -> Array:
        """Γ^k_ij at [k, i, j] in the straightened coordinates."""
        x, slope, bend = self.place(y)
        values = self._timed(self._rough if rough else self._christoffel, x) * (
            slope[..., None, :, None] / slope[..., :, None, None]
        )
        values *= slope[..., None, None, :]
        axes = np.arange(self.dimension)
        values[..., axes, axes, axes] += bend
        return values

    def acceleration(self, y: Array, velocity: Array, *, rough: bool = False) -> Array:
        """−Γ^k_ij v^i v^j."""
        return -np.einsum("...kij,...i,...j->...k", self.christoffel(y, rough=rough), velocity, velocity)

    def weights(self, y: Array) -> Array:
        """The length of a unit step along each axis, which makes the axes comparable."""
        sizes = np.sqrt(np.abs(np.einsum("...ii->...i", self.metric(y))))
        return np.where(sizes == 0, 1.0, sizes)

    def steps(self, y: Array, size: float) -> Array:
        """Steps for finite differences, of about `size` in length."""
        steps = size / self.weights(y)
        return np.maximum(np.where(self.bounded, np.minimum(steps, size), steps), 1e-12 * np.abs(y))
