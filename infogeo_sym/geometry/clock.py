"""The time along a geodesic that was solved in another parameter."""

from __future__ import annotations

import numpy as np
from numpy.polynomial import chebyshev, legendre
from scipy import fft

from infogeo_sym.errors import ConvergenceError
from infogeo_sym.geometry import collocation
from infogeo_sym.geometry.collocation import Arc
from infogeo_sym.geometry.flow import Array, Flow

PANELS = 256
_NODES, _WEIGHTS = legendre.leggauss(8)


class Clock:
    """For a steady arc y(s), the time t(s) from 0 to 1, which solves t″/t′ = −`collocation.along`."""

    def __init__(self, flow: Flow, arc: Arc) -> None:
        for count in (64, 256, 1024, 4096):
            y, velocity = arc((1 - chebyshev.chebpts1(count)) / 2)
            rates = collocation.along(arc.gauge, velocity, flow.acceleration(y, velocity))
            series = fft.dct(-rates) / count
            series[0] /= 2
            self._logarithm = chebyshev.chebint(series, scl=0.5)  # of t′, up to a constant
            if (tail := np.abs(self._logarithm[-count // 8 :]).sum()) < 1e-12:
                break
        if not tail < collocation.LOOSEST:
            raise ConvergenceError("the geodesic was found, but it is too near an edge to be timed")
        self._cuts = np.linspace(0, 1, PANELS + 1)
        self._logarithm[0] -= chebyshev.chebval(2 * self._cuts - 1, self._logarithm).max()
        spans = self._between(self._cuts[:-1], self._cuts[1:])
        # Time is counted from both ends, since almost all of it may pass at one of them.
        self._done, self._left = np.cumsum([0, *spans]), np.cumsum([0, *spans[::-1]])

    def _rate(self, s: Array) -> Array:
        return np.exp(chebyshev.chebval(2 * s - 1, self._logarithm))

    def _between(self, low: Array, high: Array) -> Array:
        half = (high - low) / 2
        return half * (self._rate(np.multiply.outer(half, _NODES + 1) + np.expand_dims(low, -1)) @ _WEIGHTS)

    def __call__(self, t: Array) -> tuple[Array, Array]:
        """s and ds/dt, by Newton's method from the nearest cut on the side of the nearer end."""
        total, late = self._done[-1], t > 0.5
        goal = total * np.clip(np.where(late, 1 - t, t), 0, 1)
        from_end, from_start = (np.searchsorted(sums, goal, "right") - 1 for sums in (self._left, self._done))
        k = np.where(late, from_end, from_start)
        rest = np.where(late, self._left[k] - goal, goal - self._done[k])
        s = cut = self._cuts[np.where(late, PANELS - k, k)]
        for _ in range(8):
            s = s + (rest - self._between(cut, s)) / self._rate(s)
        return s, total / self._rate(s)
