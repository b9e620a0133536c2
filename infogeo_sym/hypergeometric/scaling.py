"""Iterative proportional scaling: the e-projection of p on the real tables with given margins."""

from __future__ import annotations

from collections.abc import Callable

from flint import arb, arb_mat

from infogeo_sym.algebra.lock import precision
from infogeo_sym.hypergeometric import lattice
from infogeo_sym.hypergeometric.lattice import Matrix, Vector, dot
from infogeo_sym.hypergeometric.newton import Local, maximize

_SWEEPS = 8
_STEPS = 5_000  # a cell that is far too large shrinks by only a factor e at each step


def independent_rows(rows: Matrix) -> list[int]:
    dependent = {
        lattice.last_nonzero(row) for row in lattice.nullspace(list(zip(*rows, strict=True)), len(rows))
    }
    return [i for i in range(len(rows)) if i not in dependent]


def scaled(rows: Matrix, beta: Vector, p: Callable[[], list[arb]], bits: int) -> tuple[list[arb], list[arb]]:
    """(m, λ) with m = p·exp(Aᵀλ) and Am = β, for β inside the cone of A. `p()` gives the weights as balls.

    Proportional scaling brings m near, but converges only linearly; Newton's method in λ finishes.
    """
    kept = independent_rows(rows)
    basis, target = arb_mat([list(rows[i]) for i in kept]), [beta[i] for i in kept]
    total = int(dot(lattice.grading(rows) or (), beta).ceil())
    with precision(bits + 64):
        m = p()
        share = total / sum(m)
        m = [x * share for x in m]
        for row, b in list(zip(rows, beta, strict=True)) * _SWEEPS:
            if set(row) == {0, 1}:
                factor = (b / dot(row, m)).mid()
                m = [(x * factor).mid() if a else x for x, a in zip(m, row, strict=True)]
        shifts = arb_mat([[(x / start).log()] for x, start in zip(m, p(), strict=True)])
        start = [
            x.mid() for x in (basis * basis.transpose()).solve(basis * shifts, algorithm="approx").entries()
        ]

    def table(x: list[arb]) -> list[arb]:
        return [w * y.exp() for w, y in zip(p(), (arb_mat([x]) * basis).entries(), strict=True)]

    def dual(x: list[arb]) -> Local:
        m = table(x)
        weighted = arb_mat([[a * y for a, y in zip(rows[i], m, strict=True)] for i in kept])
        gap = [b - sum(row) for b, row in zip(target, weighted.tolist(), strict=True)]
        return Local(dot(target, x) - sum(m), gap, (weighted * basis.transpose()).tolist())

    reach = 2 * max(sum(map(abs, column)) for column in zip(*rows, strict=True))
    x, _ = maximize(dual, start, bits + reach.bit_length(), reach, evaluations=_STEPS)
    with precision(bits + 64):
        logs = dict(zip(kept, x, strict=True))
        return [y * arb(1, arb(2) ** -bits) for y in table(x)], [
            logs.get(i, arb(0)) for i in range(len(rows))
        ]
