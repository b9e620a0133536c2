"""Markov embeddings of one simplex in another, and the merging of outcomes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy

from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import InputError
from infogeo_sym.expectation.integrator import Value
from infogeo_sym.families import finite
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.syntax import reading


class MarkovEmbedding:
    """y_k = Σ_j x_j Q_j(k), where row j of `rows` weighs the block of outcomes into which outcome j splits.

    It preserves g and C. It applies to a list of probabilities, or to a family with that many outcomes.

    >>> split = MarkovEmbedding([[1, 2, 0], [0, 0, 1]])
    >>> split(["p", "1 - p"])
    [p/3, 2*p/3, 1 - p]
    """

    @exclusive
    def __init__(self, rows: Any) -> None:
        table = finite.read_table(rows, "the embedding")
        if len(finite.shape_of(table)) != 2 or any(map(symbols_of, table.values())):
            raise InputError(
                "an embedding is a matrix of numbers: a row for each old outcome, a column for each new"
            )
        self.rows = tuple(
            tuple(finite.normalised(dict(enumerate(row)), "a row").values()) for row in finite.nested(table)
        )
        self.blocks = tuple(tuple(k for k, q in enumerate(row) if q != 0) for row in self.rows)
        if sorted(k for block in self.blocks for k in block) != list(range(len(self.rows[0]))):
            raise InputError("each column of a Markov embedding needs exactly one entry that is not zero")

    def __repr__(self) -> str:
        return f"MarkovEmbedding({[list(row) for row in self.rows]})"

    @exclusive
    def __call__(self, distribution: Any) -> Any:
        old = _probabilities(distribution)
        if len(old) != len(self.rows):
            raise InputError(f"this embedding takes {len(self.rows)} outcomes, not {len(old)}")
        columns = zip(*self.rows, strict=True)
        return _like(
            distribution, [sympy.Add(*(x * q for x, q in zip(old, c, strict=True))) for c in columns]
        )

    def merge(self, distribution: Any) -> Any:
        """The left inverse, which joins each block again."""
        return merge_outcomes(distribution, self.blocks)


@exclusive
def merge_outcomes(distribution: Any, blocks: Any) -> Any:
    """A list of probabilities or a finite family with each block of outcomes joined; g can only decrease.

    Outcomes are numbered from 0 in the order of the sample space, and the blocks must cover each once.
    """
    old = _probabilities(distribution)
    parts = (
        [list(b) if reading.is_sequence(b) else [b] for b in blocks] if reading.is_sequence(blocks) else []
    )
    members = [k for part in parts for k in part]
    if not all(parts) or len(members) != len(old) or any(k not in members for k in range(len(old))):
        raise InputError(f"the blocks must hold each of the outcomes 0 to {len(old) - 1} exactly once")
    return _like(distribution, [sympy.Add(*(old[int(k)] for k in part)) for part in parts])


def _probabilities(distribution: Any) -> list[sympy.Expr]:
    if not isinstance(distribution, Family):
        return list(finite.read_table(distribution, "the distribution").values())
    cells = finite.outcomes(distribution, distribution.sample, {})
    return [replace_symbols(distribution.density, cell) for cell in cells]


def _like(distribution: Any, probabilities: Sequence[sympy.Expr]) -> Any:
    if not isinstance(distribution, Family):
        return finite.tidy(probabilities)
    y = sympy.Symbol(distribution.sample[0].name, integer=True, nonnegative=True)
    extent = Range.integers(sympy.S.Zero, sympy.Integer(len(probabilities) - 1))
    chart = Chart(
        distribution.coordinates, distribution.constants, distribution.parameter_domain.extended({y: extent})
    )
    *cases, last = (chart.field.convert(p).expr for p in probabilities)
    density = sympy.Piecewise(*((p, sympy.Eq(y, k)) for k, p in enumerate(cases)), (last, True))
    return Family(chart, density, (y,), Value(chart.field.one, distribution.mass.conditions))
