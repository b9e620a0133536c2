"""Two-way tables. Their matrix is totally unimodular, so the geometry of a fibre is that of a flow."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from flint import fmpq

from infogeo_sym.algebra.lock import cached
from infogeo_sym.errors import LimitError
from infogeo_sym.hypergeometric import contiguity
from infogeo_sym.hypergeometric.cones import DualCone
from infogeo_sym.hypergeometric.lattice import Matrix, Vector, dot, nullspace, primitive
from infogeo_sym.hypergeometric.line import line_through
from infogeo_sym.hypergeometric.piece import Piece, Sums, check_vertices

RANK = 7_000  # 8×9 tables
PRODUCTS = 200_000_000  # of a matrix entry and a residue, along one walk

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
    ends, margins = [], {}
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


def pieces_through(
    cells: Sequence[int], edges: Sequence[Edge], table: Vector, *, holonomic: bool = False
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
            piece = TwoWay(*([values[k] for k in inside] for values in (cells, edges, table)))  # type: ignore[arg-type]
            straight = not holonomic and len(piece.pivots) == 1
            pieces.append(
                (straight and line_through(piece.cells, piece.base, primitive(piece.directions[0]))) or piece
            )
    return [*pieces, Piece([cells[k] for k in sorted(rest)], [table[k] for k in sorted(rest)])]


class TwoWay(Piece):
    """The tables on a connected set of cells, each of which can be positive, with the margins of `base`."""

    def __init__(self, cells: Sequence[int], edges: Sequence[Edge], base: Sequence[int]) -> None:
        self.edges = edges
        sides = [sorted({edge[k] for edge in edges}) for k in (0, 1)]
        self.matrix = tuple(tuple(int(node in edge) for edge in edges) for side in sides for node in side)
        super().__init__(cells, base, nullspace(self.matrix, len(edges)))
        self.beta = tuple(dot(row, base) for row in self.matrix)
        margins = [self.beta[: len(sides[0])], self.beta[len(sides[0]) :]]
        # The shorter side is taken as the rows; of two equal sides, the walk skips the largest column.
        a, b = sorted((0, 1), key=lambda k: (len(sides[k]), max(margins[k])))
        self.rows, self.columns = margins[a], margins[b]
        self.places = [(sides[a].index(edge[a]), sides[b].index(edge[b])) for edge in edges]

    @cached
    def _network(self) -> Piece:
        from infogeo_sym.hypergeometric.network import network_of  # NumPy is slow to import

        found = network_of(self.cells, self.matrix, self.beta)
        assert found is not None
        return found

    def size(self) -> int:
        return self._network.size()

    def estimated_size(self) -> int:
        from infogeo_sym.hypergeometric.network import Plan

        return Plan(self.matrix, self.beta).estimated_size()

    def points(self) -> list[Vector]:
        return self._network.points()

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
        cells, edges, table = (
            [x for x, count in zip(values, u, strict=True) if count] for values in (self.cells, self.edges, u)
        )
        empty = [cell for cell in self.cells if cell not in cells]
        return [*pieces_through(cells, edges, tuple(table)), Piece(empty, [0] * len(empty))]  # type: ignore[arg-type]

    def leads_inward(self, u: Vector, move: Vector) -> bool:
        return all(count or change >= 0 for count, change in zip(u, move, strict=True))

    def products(self) -> int:
        """About how many multiplications the walk takes."""
        size, runs = len(self.rows), sorted(self.columns, reverse=True)[1:]
        return sum(steps * contiguity.rank(size, k + 1) * (size - 1) * k for k, steps in enumerate(runs, 1))

    def sums(self, p: Sequence[fmpq], order: int, *, exact: bool) -> Sums:
        table = [[fmpq(0)] * len(self.columns) for _ in self.rows]
        for (i, j), value in zip(self.places, p, strict=True):
            table[i][j] = value
        wanted = [self.places[k] for k in self.pivots]
        rank = contiguity.rank(len(self.rows), len(self.columns))
        if rank <= RANK and self.products() <= PRODUCTS:
            return Sums(*contiguity.Walk(self.rows, self.columns, table).moments(wanted, order, exact=exact))
        try:
            network = self._network
        except LimitError as error:
            raise LimitError(
                f"this table needs contiguity matrices of rank {rank:,} and {self.products():.1e} products "
                f"(the limits are {RANK:,} and {PRODUCTS:.0e}), and {error}"
            ) from None
        return network.sums(p, order, exact=exact)
