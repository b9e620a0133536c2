"""The Newton polytope of Z."""

from __future__ import annotations

from infogeo_sym.algebra.lock import cached
from infogeo_sym.hypergeometric.fibre import Fibre
from infogeo_sym.hypergeometric.lattice import Vector, last_nonzero


class NewtonPolytope:
    """The convex hull of the fibre, which may be smaller than {u ≥ 0 real : Au = β}.

    The moment map is onto its relative interior. The counts of the `free_cells` are coordinates on it,
    and `point` is one of its lattice points.

    >>> import infogeo_sym as ig
    >>> ig.ContingencyTable([[4, 7], [32, 5]]).newton_polytope().vertices
    [(0, 11, 36, 1), (11, 0, 25, 12)]
    """

    def __init__(self, fibre: Fibre) -> None:
        self._fibre = fibre
        self.point = fibre.point()
        self.dimension = fibre.dimension
        self.free_cells = tuple(map(last_nonzero, fibre.directions()))

    @cached
    def vertices(self) -> list[Vector]:
        """In lexicographic order, each with a count for every column of A."""
        return self._fibre.vertices()

    def __repr__(self) -> str:
        return f"<Newton polytope of dimension {self.dimension}>"
