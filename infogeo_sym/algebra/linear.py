"""Linear algebra over a field's elements: inverses, null vectors and linear relations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from flint import fmpq

from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.polynomials import Monomial

Matrix = Sequence[Sequence[Element]]


@dataclass(frozen=True)
class Inversion:
    """The inverse and determinant of a square matrix or, if it is singular, a vector that it annuls."""

    inverse: list[list[Element]] | None
    pivots: list[Element]
    null_vector: list[Element] | None = None

    @property
    def determinant(self) -> Element:
        return self.pivots[0].field.product(self.pivots)


def invert(matrix: Matrix, is_nonzero: Callable[[Element], bool] = bool) -> Inversion:
    """Gauss–Jordan elimination in place, on the smallest pivot that `is_nonzero` confirms."""
    field, n = matrix[0][0].field, len(matrix)
    rows, order, pivots = [list(row) for row in matrix], list(range(n)), []
    for k in range(n):
        candidates = sorted((i for i in range(k, n) if rows[i][k]), key=lambda i: (i != k, rows[i][k].size))
        at = next((i for i in candidates if is_nonzero(rows[i][k])), None)
        if at is None:
            null = [-rows[i][k] for i in range(k)] + [field.one] + [field.zero] * (n - k - 1)
            return Inversion(None, [field.zero], null)
        rows[k], rows[at], order[k], order[at] = rows[at], rows[k], order[at], order[k]
        pivots.append(rows[k][k] if at == k else -rows[k][k])
        scale, rows[k][k] = rows[k][k] ** -1, field.one
        top = rows[k] = [entry * scale for entry in rows[k]]
        for row in rows:
            if row is not top and row[k]:
                weight, row[k] = -row[k], field.zero
                for j, entry in enumerate(top):
                    if entry:
                        row[j] = row[j] + weight * entry
    place = {original: now for now, original in enumerate(order)}
    return Inversion([[row[place[j]] for j in range(n)] for row in rows], pivots)


def coordinates(elements: Sequence[Element], mask: int) -> list[dict[Monomial, Element]]:
    """Each element as a vector over the scalars free of `mask`, after one common denominator is cleared."""
    field, common = elements[0].field, dict[int, int]()
    for element in elements:
        for number, power in element.below.items():
            if field.factor_support[number] & mask:
                common[number] = max(power, common.get(number, 0))
    vectors = []
    for element in elements:
        missing = {number: power - element.below.get(number, 0) for number, power in common.items()}
        rest = {number: -power for number, power in element.below.items() if number not in common}
        top = element.top() * field.assemble(fmpq(1), missing)
        scale = field.assemble(fmpq(1), rest)
        vectors.append({key: value * scale for key, value in top.collect(mask).items()})
    return vectors


def relations(elements: Sequence[Element], mask: int) -> list[dict[int, Element]]:
    """Write each element by the earliest independent ones, with coefficients free of `mask`.

    Entry k maps positions to coefficients; it is {k: 1} when element k is independent of those before.
    """
    field = elements[0].field
    echelon: list[tuple[Monomial, dict[Monomial, Element], dict[int, Element]]] = []
    found = []
    for k, vector in enumerate(coordinates(elements, mask)):
        used: dict[int, Element] = {}
        for lead, row, recipe in echelon:
            if weight := vector.get(lead):
                for key, value in row.items():
                    vector[key] = vector.get(key, field.zero) - weight * value
                for j, value in recipe.items():
                    used[j] = used.get(j, field.zero) + weight * value
        vector = {key: value for key, value in vector.items() if value}
        if not vector:
            found.append({j: value for j, value in used.items() if value})
            continue
        lead = min(vector, key=lambda key: (vector[key].size, key))
        scale = vector[lead] ** -1
        recipe = {j: -value * scale for j, value in used.items()} | {k: scale}
        echelon.append((lead, {key: value * scale for key, value in vector.items()}, recipe))
        found.append({k: field.one})
    return found


def combination(target: Element, basis: Sequence[Element], mask: int = -1) -> dict[int, Element] | None:
    """Coefficients free of `mask` (by default, rational) with target = Σ c_j basis[j], if there are any."""
    found = relations([*basis, target], mask)[-1]
    return None if len(basis) in found else found
