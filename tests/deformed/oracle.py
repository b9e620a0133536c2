"""Escort geometry by another road: SymPy's own derivatives, and double-exponential quadrature in floats."""

import itertools
import math

import numpy as np
import sympy

_T = np.arange(-4.5, 4.5, 1 / 48)
_U, _DU = np.pi / 2 * np.sinh(_T), np.pi / 2 * np.cosh(_T) / 48


def nodes(low, high, integer=False):
    if integer:
        x = np.arange(low, min(high, 150) + 1)
        return x, np.ones_like(x)
    if math.isinf(low):
        return np.sinh(_U), np.cosh(_U) * _DU
    if math.isinf(high):
        return low + np.exp(_U), np.exp(_U) * _DU
    return low + (high - low) / (1 + np.exp(-2 * _U)), (high - low) / 2 / np.cosh(_U) ** 2 * _DU


def q_escort(order, q):
    return lambda p: math.prod(k * q - k + 1 for k in range(order)) * p ** (order * q - order + 1)


class Oracle:
    """g^(m) and C^(m) of a family in one sample variable under χ = t^q, at numbers for all its symbols."""

    def __init__(self, family):
        (x,), self.dimension = family.sample, family.dimension
        symbols = (*family.coordinates, *family.constants)
        scores = [sympy.diff(family.density, c) / family.density for c in family.coordinates]
        self._values = sympy.lambdify((x, *symbols), [family.density, *scores], "scipy", cse=True)
        self._limits = sympy.lambdify(symbols, list(family.space[x].limits), "math")
        self._integer = family.space[x].integer

    def integral(self, point, weight, rank):
        """∫ weight(p) ∂_i l ∂_j l ..."""
        x, dx = nodes(*map(float, self._limits(*point)), self._integer)
        result = np.zeros((self.dimension,) * rank)
        with np.errstate(all="ignore"):
            p, *scores = np.broadcast_arrays(*self._values(x, *point))
            for index in itertools.product(range(self.dimension), repeat=rank):
                terms = weight(p) * math.prod(scores[i] for i in index) * dx
                result[index] = terms[np.isfinite(terms) & (p > 0)].sum()
        return result

    def metric(self, point, order, q):
        return self.integral(point, lambda p: q_escort(order, q)(1.0) * p ** ((order - 2) * (q - 1) + 1), 2)

    def cubic(self, point, order, q):
        return self.integral(
            point, lambda p: q_escort(order + 1, q)(1.0) * p ** ((order - 2) * (q - 1) + 1), 3
        )

    def scalar_curvature(self, point, order, q, alpha):
        """From the integrals alone, by differences of fourth order."""

        def slopes(f, at):
            def moved(i, h):
                return f([v + h * (k == i) for k, v in enumerate(at)])

            h = 4e-3
            steps = range(self.dimension)
            return np.array(
                [
                    (8 * (moved(i, h) - moved(i, -h)) - moved(i, 2 * h) + moved(i, -2 * h)) / (12 * h)
                    for i in steps
                ]
            )

        def christoffel(at):
            dg = slopes(lambda a: self.metric(a, order, q), at)
            lower = (
                dg + dg.transpose(1, 0, 2) - dg.transpose(1, 2, 0) - alpha * self.cubic(at, order, q)
            ) / 2
            return np.einsum("ijl,lk->kij", lower, np.linalg.inv(self.metric(at, order, q)))

        gamma = christoffel(point)
        half = np.einsum("iljk->lkij", slopes(christoffel, point)) + np.einsum("lim,mjk->lkij", gamma, gamma)
        ricci = np.einsum("ikij->jk", half - half.transpose(0, 1, 3, 2))
        return np.sum(ricci * np.linalg.inv(self.metric(point, order, q)))


def floats(tensor, at):
    return np.array(tensor.evalf(at), dtype=float)


def gap(found, expected):
    """The largest difference, beside the largest entry; for a tensor that is exactly zero, as it is."""
    return np.max(np.abs(found - expected)) / (np.max(np.abs(found)) or 1)
