"""Any fibre as a layered graph, for dynamic programming.

A node of layer j is what remains of β after the first j cells, an edge is a count for the next cell, and
the paths are the points of the fibre. Sums, counts and linear optimisation are sweeps over the edges.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq, fmpz

from infogeo_sym.errors import LimitError
from infogeo_sym.hypergeometric.cones import DualCone, Oracle, separate
from infogeo_sym.hypergeometric.lattice import (
    Matrix,
    Vector,
    difference,
    dot,
    echelon,
    grading,
    nullspace,
    primitive,
)
from infogeo_sym.hypergeometric.piece import Piece, Sums, check_vertices, height, term
from infogeo_sym.hypergeometric.progress import tracked

EDGES = 3_000_000
CELLS = 400
EXACT_WORK = 10**10  # edges times bits, which bounds the memory as well as the time
_FACETS = 300  # past this many, the early layers are pruned by A's rows alone
_PROBES = 4_000


class Layer(NamedTuple):
    """Edges in order of their source."""

    sources: np.ndarray
    counts: np.ndarray
    targets: np.ndarray


def _integers(values: Any, bound: int) -> np.ndarray:
    """Machine integers if no result can pass `bound`, and Python's otherwise."""
    return np.array(values, dtype=np.int64 if bound < 2**62 else object)


def _starts(ordered: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(ordered, prepend=-1))


def _cell_order(rows: Matrix) -> list[int]:
    """Finish the sums that are begun, shortest first, so that few are open at once and paths merge."""
    waiting = [{j for j, x in enumerate(row) if x} for row in rows]
    begun: set[int] = set()
    order = []
    while any(waiting):
        nearest = min(
            (i for i, row in enumerate(waiting) if row), key=lambda i: (len(waiting[i]), i not in begun)
        )
        cell = min(
            waiting[nearest],
            key=lambda j: (sum(j in row and i not in begun for i, row in enumerate(waiting)), j),
        )
        order.append(cell)
        begun |= {i for i, row in enumerate(waiting) if cell in row}
        waiting = [row - {cell} for row in waiting]
    return order


class Plan:
    """An order of the cells, and for each the inequalities that let the later cells complete a table."""

    def __init__(self, rows: Matrix, beta: Vector) -> None:
        if len(rows[0]) > CELLS:
            raise LimitError(
                f"{len(rows[0]):,} linked cells are over the limit of {CELLS} for the dynamic programme; "
                "merge categories, or use gaussian_limit for an approximation"
            )
        self.order, self.beta = _cell_order(rows), beta
        self.vectors = [tuple(row[j] for row in rows) for j in self.order]
        weights = grading(rows)
        assert weights is not None
        reach = max(map(abs, beta)) + abs(int(dot(weights, beta).ceil())) * max(
            abs(x) for row in rows for x in row
        )
        cone = DualCone(len(rows))
        plain = [primitive(weights), *cone.lines, *(tuple(-x for x in f) for f in cone.lines)]
        tests = []
        for vector in reversed(self.vectors):
            sharp = len(cone.rays) <= _FACETS
            tests.append(
                [*cone.rays, *cone.lines, *(tuple(-x for x in f) for f in cone.lines)] * sharp + plain
            )
            plain = [f for f in plain if dot(f, vector) >= 0]
            if sharp:
                cone.add(vector)
        self.bound = 2 * (reach + 1) * max(sum(map(abs, f)) for layer in tests for f in layer)
        if reach > 2**40:
            raise LimitError("the counts are too large for the dynamic programme; use gaussian_limit")
        self.tests = [list(dict.fromkeys(layer)) for layer in reversed(tests)]

    def ranges(self, depth: int, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each state, the least count for the next cell and the number of counts."""
        low, high = np.zeros(len(states), np.int64), np.full(len(states), 2**42)
        coordinates = states.T if self.bound < 2**62 else states.T.astype(object)
        for f in self.tests[depth]:
            slope = dot(f, self.vectors[depth])
            if not slope and depth and f in self.tests[depth - 1]:
                continue
            slack = sum(x * coordinates[i] for i, x in enumerate(f) if x)
            if slope > 0:
                high = np.minimum(high, slack // slope)
            elif slope < 0:
                low = np.maximum(low, -(slack // -slope))
            else:
                high = np.where(slack < 0, -1, high)
        widths = np.maximum(high - low + 1, 0)
        return np.where(widths > 0, low, 0).astype(np.int64), widths.astype(np.int64)

    def estimated_size(self) -> int:
        """Knuth's estimate: the mean product of the branchings along random paths, with a fixed seed."""
        random = np.random.default_rng(0)
        states, weights = np.tile(self.beta, (_PROBES, 1)), np.ones(_PROBES, object)
        for depth, vector in enumerate(self.vectors):
            low, widths = self.ranges(depth, states)
            states = states - np.outer(low + random.integers(np.maximum(widths, 1)), vector)
            weights = weights * widths.astype(object)
        return (int(weights.sum()) + _PROBES // 2) // _PROBES

    def layers(self) -> list[Layer]:
        states, layers, edges = np.array([self.beta]), [], 0
        for depth, vector in enumerate(tracked(self.vectors, "cells of the fibre")):
            low, widths = self.ranges(depth, states)
            edges += widths.sum(dtype=float)
            if edges > EDGES:
                size = self.estimated_size()
                about = f"about {arb(size).str(2, radius=False)}" if size else "very many"
                raise LimitError(
                    f"the fibre has {about} tables, and its "
                    f"dynamic programme passes the limit of {EDGES:,} steps; merge categories, or use "
                    "gaussian_limit for an approximation"
                )
            sources = np.repeat(np.arange(len(states)), widths)
            if not len(sources):
                return []
            counts = np.arange(len(sources)) - (np.cumsum(widths) - widths - low)[sources]
            keys = np.zeros(len(sources), np.int64)
            for coordinate, x in zip(states.T, vector, strict=True):
                if x or np.ptp(coordinate):
                    digit = coordinate[sources] - x * counts
                    span = int(np.ptp(digit)) + 1
                    if (int(keys.max()) + 1) * span >= 2**62:
                        keys, digit = (np.unique(v, return_inverse=True)[1] for v in (keys, digit))
                        span = len(sources)
                    keys = keys * span + (digit - digit.min())
            _, chosen, targets = np.unique(keys, return_index=True, return_inverse=True)
            states = np.asfortranarray(states[sources[chosen]] - np.outer(counts[chosen], vector))
            layers.append(Layer(sources, counts, targets))
        return layers


def _pruned(layers: list[Layer]) -> list[Layer]:
    """Without the edges that lie on no whole path, and with the nodes numbered afresh."""
    layers = list(layers)
    for k in range(len(layers) - 2, -1, -1):
        alive = np.isin(layers[k].targets, layers[k + 1].sources)
        layers[k] = Layer(*(part[alive] for part in layers[k]))
    nodes = np.zeros(1, np.int64)
    for k, layer in enumerate(layers):
        sources, counts, targets = (part[np.isin(layer.sources, nodes)] for part in layer)
        sources = np.searchsorted(nodes, sources)
        nodes, targets = np.unique(targets, return_inverse=True)
        layers[k] = Layer(sources, counts, targets)
    return layers


def network_of(cells: Sequence[int], rows: Matrix, beta: Vector) -> Network | None:
    """The fibre, unless it is empty."""
    plan = Plan(rows, beta)
    layers = _pruned(plan.layers())
    return Network(cells, plan.order, layers, rows) if layers and len(layers[0].counts) else None


class Network(Piece):
    """The paths of a layered graph. Layer k counts the cell at position `order[k]`."""

    def __init__(
        self, cells: Sequence[int], order: list[int], layers: list[Layer], equations: Matrix
    ) -> None:
        self.order, self.layers = order, layers
        self._starts = [_starts(layer.sources) for layer in layers]
        base = self.farthest((0,) * len(cells))
        self._spanning: list[Vector] = []
        while unknown := nullspace([*equations, *self._spanning], len(cells)):
            normal = primitive(unknown[0])
            moves = (difference(self.farthest([sign * x for x in normal]), base) for sign in (1, -1))
            if move := next((move for move in moves if dot(move, normal)), None):
                self._spanning.append(move)
            else:
                equations = (*equations, normal)
        self._equations = equations
        super().__init__(cells, base, echelon(self._spanning))

    def _best_edges(self, cost: Sequence[int]) -> list[np.ndarray]:
        """For each layer, which edges begin a path of the greatest cost from their source."""
        bound = sum(
            (abs(cost[j]) + 1) * (int(layer.counts.max()) + 1)
            for j, layer in zip(self.order, self.layers, strict=True)
        )
        best, masks = _integers([0], bound), []
        for j, layer, starts in reversed(list(zip(self.order, self.layers, self._starts, strict=True))):
            gains = _integers(layer.counts, bound) * cost[j] + best[layer.targets]
            best = np.maximum.reduceat(gains, starts)
            masks.append(gains == best[layer.sources])
        return masks[::-1]

    def farthest(self, cost: Sequence[int]) -> Vector:
        """A vertex with the greatest cost·u: of those that tie, the first in the order of the layers."""
        point, node = [0] * len(self.order), 0
        for j, layer, starts, mask in zip(
            self.order, self.layers, self._starts, self._best_edges(cost), strict=True
        ):
            edge = starts[node] + mask[starts[node] :].argmax()
            point[j], node = int(layer.counts[edge]), layer.targets[edge]
        return tuple(point)

    def _moves_from(self, u: Vector) -> Oracle:
        return lambda cost: difference(self.farthest(cost), u)

    def leads_inward(self, u: Vector, move: Vector) -> bool:
        return separate(move, self._moves_from(u)) is None

    def face(self, u: Vector) -> list[Piece]:
        # u is interior if one can move from it straight away from the centre of a spanning simplex.
        corners = len(self._spanning) + 1
        away = [
            corners * (u[j] - b) - sum(move[j] for move in self._spanning) for j, b in enumerate(self.base)
        ]
        normal = separate(away, self._moves_from(u))
        if normal is None:
            return [self]
        kept = [
            Layer(*(part[mask] for part in layer))
            for layer, mask in zip(self.layers, self._best_edges(normal), strict=True)
        ]
        return Network(self.cells, self.order, _pruned(kept), (*self._equations, normal)).face(u)

    def vertices(self) -> list[Vector]:
        """Grow a hull by the farthest vertex beyond each of its facets, until none has one."""
        found = [self.base, *(tuple(map(sum, zip(self.base, move, strict=True))) for move in self._spanning)]
        hull, final = DualCone(len(self.pivots) + 1), set()
        for vertex in found:
            hull.add((1, *(vertex[j] for j in self.pivots)))
        for _ in tracked(itertools.count(), "facets"):
            facet = next((f for f in hull.rays if f not in final), None)
            if facet is None:
                break
            slopes = dict(zip(self.pivots, facet[1:], strict=True))
            vertex = self.farthest([-slopes.get(j, 0) for j in range(len(self.cells))])
            lifted = (1, *(vertex[j] for j in self.pivots))
            if dot(facet, lifted) < 0:
                found.append(vertex)
                hull.add(lifted)
                check_vertices(max(len(hull.rays), len(found)))
            else:
                final.add(facet)
        return found

    def points(self) -> list[Vector]:
        nodes, table = np.zeros(1, np.int64), np.zeros((1, len(self.order)), np.int64)
        for j, layer, starts in zip(self.order, self.layers, self._starts, strict=True):
            widths = np.diff(starts, append=len(layer.counts))[nodes]
            paths = np.repeat(np.arange(len(nodes)), widths)
            edges = np.arange(len(paths)) + (starts[nodes] - np.cumsum(widths) + widths)[paths]
            table, nodes = table[paths], layer.targets[edges]
            table[:, j] = layer.counts[edges]
        return list(map(tuple, table.tolist()))

    def size(self) -> int:
        paths = np.ones(1, object)
        for layer, starts in zip(self.layers[::-1], self._starts[::-1], strict=True):
            paths = np.add.reduceat(paths[layer.targets], starts)
        return int(paths[0])

    def _weights(self, p: Sequence[fmpq], exact: bool) -> tuple[list[np.ndarray], Any]:
        """Each edge's p^u/u! up to a factor for its layer (an integer if exact), and all those factors."""
        spans = [
            (p[j], int(layer.counts.min()), int(layer.counts.max()))
            for j, layer in zip(self.order, self.layers, strict=True)
        ]
        bits = sum((high - low) * (height(x) + high.bit_length()) for x, low, high in spans)
        edges = sum(len(layer.counts) for layer in self.layers)
        if exact and edges * bits > EXACT_WORK:
            raise LimitError(
                f"the exact sum takes {edges:,} steps on numbers of {bits:,} bits, over the limit of "
                f"{EXACT_WORK:.0e} for their product; pass digits=15 for a numeric answer"
            )
        weights, unit = [], fmpz(1) if exact else arb(1)
        for (x, low, high), layer in zip(spans, self.layers, strict=True):
            values = [x.denominator ** (high - low) * fmpz(low + 1).rising(high - low) if exact else arb(1)]
            for count in range(low + 1, high + 1):
                grown, divisor = values[-1] * x.numerator, x.denominator * count
                values.append(grown // divisor if exact else grown / divisor)
            unit *= values[0]
            weights.append(np.array(values, object)[layer.counts - low])
        return weights, term([x for x, _, _ in spans], [low for _, low, _ in spans], exact=exact) / unit

    def sums(self, p: Sequence[fmpq], order: int, *, exact: bool) -> Sums:
        weights, unit = self._weights(p, exact)
        depths = [self.order.index(j) for j in self.pivots] if order else []
        ahead, marked = {len(self.layers): np.ones(1, object)}, {}
        for k in tracked(range(len(self.layers) - 1, -1, -1), "sum over the fibre"):
            layer = self.layers[k]
            flows = weights[k] * ahead[k + 1][layer.targets]
            ahead[k] = np.add.reduceat(flows, self._starts[k])
            if k in depths:
                counts = layer.counts.astype(object)
                marked[k] = [np.add.reduceat(flows := flows * counts, self._starts[k]) for _ in range(order)]
        z = ahead[0][0]
        # `behind` holds the sums over the paths up to each node: plain, and weighted by an earlier count.
        behind: dict[int | None, np.ndarray] = {None: np.ones(1, object)}
        first, second = {}, {}
        for k in tracked(range(max(depths, default=-1) + 1), "moments over the fibre"):
            if k in depths:
                first[k] = behind[None].dot(marked[k][0]) / fmpq(1) / z
                for earlier, values in behind.items() if order > 1 else ():
                    other = k if earlier is None else earlier
                    second[k, other] = second[other, k] = values.dot(marked[k][earlier is None]) / fmpq(1) / z
            if k == max(depths):
                break
            layer = self.layers[k]
            arrival = np.argsort(layer.targets, kind="stable")
            sources, weight, starts = (
                layer.sources[arrival],
                weights[k][arrival],
                _starts(layer.targets[arrival]),
            )
            arriving = {key: weight * values[sources] for key, values in behind.items()}
            if k in depths and order > 1:
                arriving[k] = arriving[None] * layer.counts[arrival].astype(object)
            behind = {key: np.add.reduceat(values, starts) for key, values in arriving.items()}
        products = [[second[a, b] for b in depths] for a in depths] if order > 1 else []
        return Sums(unit * z, [first[k] for k in depths], products)
