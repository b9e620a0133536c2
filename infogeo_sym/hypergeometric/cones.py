"""Exact polyhedral cones: the double description, and projection on a cone known by an oracle."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import fmpq, fmpq_mat

from infogeo_sym.hypergeometric.lattice import Vector, dot, primitive

Oracle = Callable[[Vector], Vector]


class DualCone:
    """{f : f·g ≥ 0 for each g added}, as `lines` and extreme `rays` (Motzkin's double description).

    The rays are the facets of the cone that the g span. Each maps to the bit set of the g that lie on it.
    """

    def __init__(self, size: int) -> None:
        self.lines = [tuple(int(i == j) for j in range(size)) for i in range(size)]
        self.rays: dict[Vector, int] = {}
        self.size, self.added = size, 0

    def add(self, generator: Vector) -> None:
        bit = 1 << self.added
        self.added += 1

        def cancelled(up: Vector, other: Vector) -> Vector:
            a, b = dot(up, generator), dot(other, generator)
            return primitive([a * y - b * x for x, y in zip(up, other, strict=True)]) if b else other

        if line := next((f for f in self.lines if dot(f, generator)), None):
            self.lines.remove(line)
            up = line if dot(line, generator) > 0 else tuple(-x for x in line)
            self.lines = [cancelled(up, f) for f in self.lines]
            self.rays = {cancelled(up, f): on | bit for f, on in self.rays.items()} | {up: bit - 1}
            return
        sides = {f: dot(f, generator) for f in self.rays}
        kept = {f: on if sides[f] else on | bit for f, on in self.rays.items() if sides[f] >= 0}
        above = [(f, on) for f, on in self.rays.items() if sides[f] > 0]
        ridge = self.size - len(self.lines) - 2
        for down, below in self.rays.items():
            if sides[down] < 0:
                near = [on for on in self.rays.values() if (on & below).bit_count() >= ridge]
                for up, on in above:
                    both = on & below
                    if both.bit_count() >= ridge and sum(both & other == both for other in near) == 2:
                        kept[cancelled(up, down)] = both | bit
        self.rays = kept


def separate(target: Sequence[int], best: Oracle) -> Vector | None:
    """c with c·target > 0 and c·g ≤ 0 on a cone, or None if the target lies in the cone.

    `best(c)` is a generator g with the greatest c·g. The answer is the residual of the projection on the
    cone, by Lawson and Hanson's non-negative least squares, which ends in exact arithmetic.
    """
    goal = fmpq_mat([[x] for x in target])
    weights: dict[Vector, fmpq] = {}
    residual = primitive(target)
    while any(residual):
        generator = best(residual)
        if dot(generator, residual) <= 0:
            return residual
        weights[generator] = fmpq(0)
        while True:
            active = fmpq_mat([list(g) for g in weights])
            solution = (active * active.transpose()).solve(active * goal)
            free = dict(zip(weights, solution.entries(), strict=True))
            blocked = [weights[g] / (weights[g] - x) for g, x in free.items() if x <= 0]
            if not blocked:
                break
            step = min(blocked)
            moved = {g: w + step * (free[g] - w) for g, w in weights.items()}
            weights = {g: w for g, w in moved.items() if w > 0}
        weights = free
        residual = primitive((goal - active.transpose() * solution).entries())
    return None


def listed(generators: Sequence[Vector]) -> Oracle:
    return lambda c: max(generators, key=lambda g: dot(g, c))


def real_support(vectors: Sequence[Vector], beta: Vector) -> list[int] | None:
    """The j with m_j > 0 for some real m ≥ 0 that has Σ m_j a_j = β; None if there is no such m."""
    if separate(beta, listed([*vectors, (0,) * len(beta)])):
        return None
    support = list(range(len(vectors)))
    while support:
        inside = [vectors[j] for j in support]
        outward = [-sum(row) for row in zip(*inside, strict=True)]
        normal = separate(outward, listed([*inside, tuple(-b for b in beta)]))
        if normal is None:
            break
        support = [j for j in support if not dot(normal, vectors[j])]
    return support
