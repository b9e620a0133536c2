"""The escort manifolds of a run of orders, as a table."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import sympy

from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.deformed import equivalence
from infogeo_sym.deformed.escort import EscortManifold
from infogeo_sym.errors import DivergenceError, InputError, SingularMetricError
from infogeo_sym.export import latex
from infogeo_sym.geometry.tensor import Tensor

if TYPE_CHECKING:
    from infogeo_sym.deformed.deformation import Deformation

ORDER_COLUMN = 25.0  # points
_NAMES = {"metric": "the metric", "cubic": "the cubic form"}
_WITH_ALPHA = ("connection", "christoffel", "riemann", "ricci", "scalar_curvature")
_RELATIONS = {
    "conformal": equivalence.conformal_equivalence,
    "conformal_projective": equivalence.conformal_projective_equivalence,
    "projective": equivalence.projective_equivalence,
}


class EscortSequence:
    """`sequence[m]` is the manifold of order m. Get one from `Deformation.sequence`.

    >>> import infogeo_sym as ig
    >>> ig.Tsallis("q").sequence(ig.catalog.normal(), 3).relations()[1, 3].status
    'refuted'
    """

    def __init__(self, family: Any, deformation: Deformation, first: int, last: int) -> None:
        if (
            not all(isinstance(m, int | sympy.Integer) and not isinstance(m, bool) for m in (first, last))
            or first > last
        ):
            raise InputError(
                f"a sequence runs between two whole numbers in order, not from {first!r} to {last!r}"
            )
        EscortManifold(family, deformation, last)  # an order past the limit is refused before any work
        self._members = {m: EscortManifold(family, deformation, m) for m in range(first, last + 1)}

    @property
    def orders(self) -> tuple[int, ...]:
        return tuple(self._members)

    def __getitem__(self, order: int) -> EscortManifold:
        if order not in self._members:
            raise InputError(
                f"this sequence has the orders {self.orders[0]} to {self.orders[-1]}, not {order!r}"
            )
        return self._members[order]

    def __iter__(self) -> Iterator[EscortManifold]:
        return iter(self._members.values())

    def __len__(self) -> int:
        return len(self._members)

    def _cells(self, order: int, quantities: Sequence[str], alpha: Any) -> Iterator[Tensor | str]:
        """The tensors of one member, or in place of the first that does not exist, why not."""
        for name in [quantities] if isinstance(quantities, str) else quantities:
            if name not in (*_NAMES, *_WITH_ALPHA):
                raise InputError(
                    f"{name!r} is not one of the quantities {', '.join((*_NAMES, *_WITH_ALPHA))}"
                )
            try:
                yield getattr(self[order], name)(*[alpha] * (name in _WITH_ALPHA))
            except DivergenceError:
                yield f"{_NAMES.get(name, 'the cubic form or the metric')} does not exist"
                return
            except SingularMetricError:
                yield "the metric is degenerate"
                return

    @exclusive
    def latex(self, quantities: Sequence[str] = ("metric", "cubic"), *, alpha: Any = 0) -> str:
        """An array for math mode with a block for each order: the quantities and their conditions."""
        blocks = []
        for order in self.orders:
            rows = [
                row
                for cell in self._cells(order, quantities, alpha)
                for row in (
                    [latex.Row("", rf"\text{{{cell}}}")]
                    if isinstance(cell, str)
                    else latex.rows(cell.formula, width=latex.WIDTH - ORDER_COLUMN)
                )
            ]
            blocks.append(
                "\n".join(
                    rf"{'' if k else order} & \displaystyle {left} & \displaystyle {{}}{right} \\[2ex]"
                    for k, (left, right) in enumerate(rows)
                )
            )
        body = "\n\\hline\n".join(["m & & \\\\", *blocks])
        return f"\\begin{{array}}{{c|rl}}\n{body}\n\\end{{array}}"

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {self.latex()}$"

    @exclusive
    def __repr__(self) -> str:
        cells = ((order, self._cells(order, tuple(_NAMES), 0)) for order in self.orders)
        return "\n\n".join("\n".join([f"m = {order}", *map(str, parts)]) for order, parts in cells)

    @exclusive
    def relations(
        self, kind: str = "conformal", **options: Any
    ) -> dict[tuple[int, int], equivalence.Equivalence]:
        """The "conformal", "conformal_projective" or "projective" equivalence of each pair of orders.

        `options` are those of the test, such as `alpha`.
        """
        if kind not in _RELATIONS:
            raise InputError(f"{kind!r} is not one of the relations {', '.join(_RELATIONS)}")
        pairs = itertools.combinations(self.orders, 2)
        return {(a, b): _RELATIONS[kind](self[a], self[b], **options) for a, b in pairs}  # type: ignore[operator]
