"""Two-way tables. Their matrix is totally unimodular, so the geometry of a fibre is that of a flow."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from typing import TypeVar

import flint
from flint import arb, fmpq, fmpq_mat

from infogeo_sym.algebra.lock import cached
from infogeo_sym.errors import LimitError
from infogeo_sym.hypergeometric import cauchy, contiguity
from infogeo_sym.hypergeometric.cones import DualCone
from infogeo_sym.hypergeometric.lattice import Matrix, Vector, dot, nullspace, primitive
from infogeo_sym.hypergeometric.line import line_through
from infogeo_sym.hypergeometric.piece import Piece, Sums, check_vertices, height, term
from infogeo_sym.hypergeometric.scaling import scaled

RANK = 7_000  # 8×9 tables
WORK = 500_000_000  # products along one walk, counted again for each 10,000 bits up to a million

# Rough costs, from benchmarks/tables.py. They choose between methods and never change an answer.
_PRODUCT_SECONDS = 1e-6
_POINT_SECONDS = 3e-6
_TERM_SECONDS = 3e-6
_PATIENCE = 200
_SPARSE = 100  # so few counts may suit the dynamic programme, whatever the rank

T = TypeVar("T")
Edge = tuple[int, int]  # a cell, as its row i and the complement ~j of its column


def as_two_way(rows: Matrix, beta: Vector, total: int) -> tuple[list[Edge], dict[int, int]] | None:
    """The cells as edges, and the margins, if A's rows are the row and column sums of some table.

    One sum of each kind may be missing, and the total may be there.
    """
    if any(x not in (0, 1) for row in rows for x in row):
        return None
    sums = {
        frozenset(j for j, x in enumerate(row) if x): b
        for row, b in zip(rows, beta, strict=True)
        if not all(row)
    }
    kinds: dict[frozenset[int], bool] = {}
    for seed in sums:
        pending = [] if seed in kinds else [seed]
        kinds.setdefault(seed, False)
        while pending:
            current = pending.pop()
            for other in sums:
                if other != current and other & current:
                    if other not in kinds:
                        pending.append(other)
                    if kinds.setdefault(other, not kinds[current]) == kinds[current]:
                        return None
    ends = []
    margins: dict[int, int] = {}
    for kind in (False, True):
        groups = [group for group in sums if kinds[group] == kind]
        names = [~k if kind else k for k in range(len(groups) + 1)]
        totals = [sums[group] for group in groups]
        margins |= dict(zip(names, [*totals, total - sum(totals)], strict=True))
        where = {j: name for name, group in zip(names, groups, strict=False) for j in group}
        ends.append([where.get(j, names[-1]) for j in range(len(rows[0]))])
    edges = list(zip(*ends, strict=True))
    return (edges, margins) if len(set(edges)) == len(edges) else None


def _reach(starts: Sequence[int], flow: dict[Edge, int], *, forward: bool = True) -> dict[int, int | None]:
    """Breadth-first search: a row leads to a column by any cell, and back by a positive one."""
    onward: dict[int, list[int]] = {}
    for (i, j), count in flow.items():
        for a, b in [(i, j), (j, i)][: 2 if count else 1]:
            onward.setdefault(a if forward else b, []).append(b if forward else a)
    before: dict[int, int | None] = dict.fromkeys(starts)
    queue = deque(starts)
    while queue:
        node = queue.popleft()
        for other in onward.get(node, ()):
            if other not in before:
                before[other] = node
                queue.append(other)
    return before


def some_table(edges: Sequence[Edge], margins: dict[int, int]) -> Vector | None:
    """One table with these margins, by shortest augmenting paths; None if there is none."""
    flow, left = dict.fromkeys(edges, 0), dict(margins)
    if min(left.values()) < 0:
        return None
    while any(left.values()):
        before = _reach([i for i, rest in left.items() if i >= 0 and rest], flow)
        path = [j for j in before if j < 0 and left[j]][:1]
        if not path:
            return None
        while (node := before[path[-1]]) is not None:
            path.append(node)
        gains, losses = (
            zip(path[1::2], path[::2], strict=True),
            list(zip(path[1::2], path[2::2], strict=False)),
        )
        amount = min(left[path[0]], left[path[-1]], *(flow[edge] for edge in losses))
        for edge in gains:
            flow[edge] += amount
        for edge in losses:
            flow[edge] -= amount
        left[path[0]] -= amount
        left[path[-1]] -= amount
    return tuple(flow.values())


def _at(values: Sequence[T], positions: Sequence[int]) -> tuple[T, ...]:
    return tuple(values[k] for k in positions)


def pieces_through(
    cells: Sequence[int], edges: Sequence[Edge], table: Vector, *, only_walk: bool = False
) -> list[Piece]:
    """The fibre of a table. A cell can be positive only within a strong component of the flow's graph."""
    flow = dict(zip(edges, table, strict=True))
    pieces: list[Piece] = []
    rest = set(range(len(edges)))
    seen: set[int] = set()
    for row, _ in edges:
        if row in seen:
            continue
        component = _reach([row], flow).keys() & _reach([row], flow, forward=False).keys()
        seen |= component
        inside = [k for k, (i, j) in enumerate(edges) if i in component and j in component]
        if len(inside) >= len(component):
            rest -= set(inside)
            pieces.append(
                TwoWay(_at(cells, inside), _at(edges, inside), _at(table, inside), only_walk=only_walk)
            )
    return [*pieces, Piece(_at(cells, sorted(rest)), _at(table, sorted(rest)))]


class TwoWay(Piece):
    """The tables on a connected set of cells, each of which can be positive, with the margins of `base`."""

    def __init__(
        self, cells: Sequence[int], edges: Sequence[Edge], base: Sequence[int], *, only_walk: bool = False
    ) -> None:
        self.edges = edges
        sums: list[dict[int, int]] = [{}, {}]
        for edge, count in zip(edges, base, strict=True):
            for side, node in zip(sums, edge, strict=True):
                side[node] = side.get(node, 0) + count
        # The shorter side is taken as the rows; of two equal sides, the walk skips the largest column.
        a, b = sorted((0, 1), key=lambda k: (len(sums[k]), max(sums[k].values())))
        rows, columns = list(sums[a]), list(sums[b])
        self.rows, self.columns = tuple(sums[a].values()), tuple(sums[b].values())
        self.places = [(rows.index(edge[a]), columns.index(edge[b])) for edge in edges]
        self.matrix = tuple(tuple(int(node in edge) for edge in edges) for node in rows + columns)
        self.beta, self.only_walk, self._lost = self.rows + self.columns, only_walk, 0
        super().__init__(cells, base, nullspace(self.matrix, len(edges)))

    @cached
    def _listing(self) -> Piece:
        """The same tables, in a form that can count them and run through them."""
        if len(self.pivots) == 1:
            found = line_through(self.cells, self.base, primitive(self.directions[0]))
        else:
            from infogeo_sym.hypergeometric.network import network_of  # NumPy is slow to import

            found = network_of(self.cells, self.matrix, self.beta)
        assert found is not None
        return found

    def size(self) -> int:
        return self._listing.size()

    def points(self) -> list[Vector]:
        return self._listing.points()

    def vertices(self) -> list[Vector]:
        cone = DualCone(len(self.pivots) + 1)
        rows = [primitive([1, *row])[1:] for row in zip(*self.directions, strict=True)]
        cone.add((1,) + (0,) * len(self.pivots))
        for k in sorted(range(len(rows)), key=lambda k: k not in self.pivots):
            cone.add((self.base[k], *rows[k]))
            check_vertices(len(cone.rays))
        return [
            tuple(u + dot(row, ray[1:]) // ray[0] for u, row in zip(self.base, rows, strict=True))
            for ray in cone.rays
        ]

    def face(self, u: Vector) -> list[Piece]:
        if all(u):
            return [self]
        filled, empty = ([k for k, count in enumerate(u) if bool(count) == kind] for kind in (True, False))
        inner = pieces_through(_at(self.cells, filled), _at(self.edges, filled), _at(u, filled))
        return [*inner, Piece(_at(self.cells, empty), _at(u, empty))]

    def leads_inward(self, u: Vector, move: Vector) -> bool:
        return all(count or change >= 0 for count, change in zip(u, move, strict=True))

    def _independent(self, table: list[list[fmpq]], order: int, exact: bool) -> Sums:
        """For p_ij = a_i b_j the sum is Vandermonde's: Z = N! (a^r/r!) (b^c/c!)."""
        total, normalizer = sum(self.rows), None
        if not (exact and order):
            weights = [*(row[0] / table[0][0] for row in table), *table[0]]
            normalizer = term(weights, self.beta, exact=exact) / term([fmpq(1)], [total], exact=exact)
        cells, number = [self.places[k] for k in self.pivots] if order else [], fmpq if exact else arb
        means = {(i, j): fmpq(self.rows[i] * self.columns[j], total) for i, j in cells}

        def product(i: int, j: int, k: int, l: int) -> fmpq:
            others = fmpq((self.rows[k] - int(i == k)) * (self.columns[l] - int(j == l)), total - 1)
            return number(means[i, j] * (others + int((i, j) == (k, l))))

        second = [[product(*a, *b) for b in cells] for a in cells] if order > 1 else []
        return Sums(normalizer, list(map(number, means.values())), second)

    def _integrated(self, table: list[list[fmpq]], order: int, seconds: float) -> Sums | None:
        """The sums by Cauchy's integral, if it takes less time than this."""
        most = min(seconds, _PATIENCE) / (_POINT_SECONDS * (len(self.edges) + 4) * (1 + flint.ctx.prec / 400))
        if cauchy.expected_points(self.rows) + 100 > most:
            return None
        weights = [table[i][j] for i, j in self.places]
        _, logs = scaled(self.matrix, self.beta, lambda: list(map(arb, weights)), sum(self.rows).bit_length())
        scales = [x.exp().mid() for x in logs[: len(self.rows)]]
        return cauchy.sums(
            self.rows, self.columns, table, scales, [self.places[k] for k in self.pivots], order, 2 * most
        )

    def _walked(self, table: list[list[fmpq]], order: int, *, turned: bool, exact: bool) -> Sums:
        """The sums by contiguity steps, if `turned` on the transposed table."""
        rows, columns, cells = self.rows, self.columns, _at(self.places, self.pivots)
        if turned:
            rows, columns, cells = columns, rows, tuple((j, i) for i, j in cells)
            table = [list(column) for column in zip(*table, strict=True)]
        # The walk skips a column only if it is in general position, as any is after a negligible nudge.
        if nudged := not exact and 2 * max(columns) > sum(columns) > _SPARSE**2:
            j, scale = columns.index(max(columns)), 2 ** (flint.ctx.prec + 32) * sum(rows)
            table = [
                [*row[:j], row[j] * (1 + fmpq(pow(7, 11 + i * i, 2**31 - 1), scale)), *row[j + 1 :]]
                for i, row in enumerate(table)
            ]
        walk = contiguity.Walk(rows, columns, table, self._lost)
        found = walk.sums(cells, order, exact=exact)
        self._lost = walk.lost
        return found.widened(arb(2) ** -flint.ctx.prec) if nudged else found

    def sums(self, p: Sequence[fmpq], order: int, *, exact: bool) -> Sums:
        table = [[fmpq(0)] * len(self.columns) for _ in self.rows]
        for (i, j), value in zip(self.places, p, strict=True):
            table[i][j] = value
        if not self.only_walk and fmpq_mat(table).rank() == 1:
            return self._independent(table, order, exact)
        sides = self.rows, self.columns
        turned = contiguity.products(*sides[::-1]) < contiguity.products(*sides)
        rows, columns = sides[::-1] if turned else sides
        # Exact numbers grow with every count; balls need a few more bits for each step.
        length = sum(rows) * (max(map(height, p)) + 2) if exact else 4 * (sum(rows) - max(columns))
        work = contiguity.products(rows, columns) * (1 + min(length, 10**6) // 10**4)
        straight = len(self.pivots) == 1 and not self.only_walk
        seconds = (
            min(self.size(), 15 * math.sqrt(self.size())) * _TERM_SECONDS
            if straight
            else min(work, WORK) * _PRODUCT_SECONDS
        )
        if not (exact or self.only_walk) and (found := self._integrated(table, order, seconds)):
            return found
        rank = contiguity.rank(len(rows), len(columns))
        if not straight and rank <= RANK and work <= WORK:
            return self._walked(table, order, turned=turned, exact=exact)
        if straight or sum(rows) <= _SPARSE or len(self.pivots) ** 2 <= _SPARSE:
            return self._listing.sums(p, order, exact=exact)
        numeric = exact and len(self.rows) < 5
        advice = (
            "pass digits=15 for a numeric answer" if numeric else "merge categories, or use gaussian_limit"
        )
        raise LimitError(
            f"a {len(self.rows)}×{len(self.columns)} table with the total {sum(rows):,} is over the limit: "
            f"its contiguity matrices have rank {rank:,} (at most {RANK:,}) and take "
            f"{arb(work).str(2, radius=False)} products (at most {WORK:.0e}); {advice}"
        )
