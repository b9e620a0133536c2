"""The holonomic gradient method for two-way tables: contiguity matrices of rank C(r + c − 2, r − 1).

With L_j = Σ_i p_ij t_i, Z·∏c_j! is the coefficient of t^r in ∏ L_j^(c_j). Call one column H, and let the
forms ℓ_m be the t_i and the other L_j. Put U = H^(h−1) ∏ ℓ_m^(α_m), where α is −r_i on t_i (one less on
t_0) and h = −Σα. The state holds the residues W_J = ∮ U/∏_{j∈J} ℓ_j, for the independent sets J of r − 1
forms other than t_0. Each is a coefficient of a polynomial, so an integer when p is.

Write each form as ℓ_m = y_m H + Σ_{j∈J} x_mj ℓ_j. Euler's relation about the point where the forms in J
vanish, with the terms in 1/t_0 removed by the relations among logarithmic forms, gives the step that
trades one factor H for one factor ℓ_a:

    W′_J = y_a W_J + 1/(1 − h) Σ_{j∈J} x_aj Σ_m α_m (y_m − y_0 x_mj/x_0j) W_{J−j+m}

The walk starts with the whole total in column H, where Z is one term, and fills the other columns in
turn. It divides only by minors that contain H. So p may be degenerate in any way (zeros, equal columns,
all ones) if H is in general position, and when no column is, an extra one with sum 0 serves as H.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import flint
from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz, fmpz_mat

from infogeo_sym.algebra.lock import precision
from infogeo_sym.hypergeometric.lattice import Vector, primitive
from infogeo_sym.hypergeometric.piece import check_exact_size, term
from infogeo_sym.hypergeometric.progress import tracked

Subset = tuple[int, ...]
State = dict[Subset, Any]
Cell = tuple[int, int]

_DENSE_RANK = 40  # above this, products of steps fill in and cost more than they save
_BALL_BLOCK = 256


class _Row(NamedTuple):
    """W′_J = Σ (constant + s·slope) W_source ÷ (denominator · (1 − h + s)) at step s of a run."""

    denominator: fmpz
    terms: list[tuple[Subset, fmpz, fmpz]]


class _SpecialPositionError(Exception):
    """The column tried as H passes through a point where other forms meet."""


def rank(rows: int, columns: int) -> int:
    """The holonomic rank for tables of this shape."""
    return math.comb(rows + columns - 2, rows - 1)


def _frames(forms: list[Vector], anchor: Vector) -> dict[Subset, list[list[fmpq]]]:
    """For each independent J, every form's coordinates (x_m, y_m) in the basis (ℓ_J, H)."""
    k, everything = len(anchor) - 1, fmpq_mat(forms)
    frames = {}
    for subset in tracked(list(itertools.combinations(range(1, len(forms)), k)), "contiguity matrices"):
        chosen = [forms[m] for m in subset]
        basis = fmpz_mat([*chosen, anchor])
        if basis.det():
            frames[subset] = frame = (everything * fmpq_mat(basis).inv()).tolist()
            if frame[0][-1] and not all(frame[0]):
                raise _SpecialPositionError
        elif fmpz_mat(chosen).rank() == k:
            raise _SpecialPositionError
    return frames


def _extra_columns(size: int) -> Iterator[Vector]:
    """Points of the moment curve: a hyperplane holds fewer than `size` of them, so one is soon general."""
    return (tuple((-x) ** i for i in range(size)) for x in itertools.count(2))


class Walk:
    """The walk for margins that are all positive, at least two of each, and p ≥ 0."""

    def __init__(self, rows: Sequence[int], columns: Sequence[int], p: Sequence[Sequence[fmpq]]) -> None:
        self.rows, self.columns, self.p = rows, columns, p
        size = len(rows)
        self.whole = [primitive(column) for column in zip(*p, strict=True)]
        units = [tuple(int(i == j) for j in range(size)) for i in range(size)]
        # The state grows with each column begun, so the long runs go first.
        by_sum = sorted(range(len(columns)), key=lambda j: -columns[j])
        own = [(j, self.whole[j]) for j in by_sum if all(self.whole[j])][:3]
        for taken, self.anchor in itertools.chain(own, ((-1, h) for h in _extra_columns(size))):
            self.order = [j for j in by_sum if j != taken]
            try:
                self.frames = _frames(units + [self.whole[j] for j in self.order], self.anchor)
            except _SpecialPositionError:
                continue
            break
        self.bits = sum(rows) * max(sum(map(abs, h)).bit_length() for h in [*self.whole, self.anchor])

    def _matrix(self, alpha: Sequence[int], a: int, begun: int) -> dict[Subset, _Row]:
        """The step that multiplies by ℓ_a, on the sets drawn from the first `begun` forms."""
        matrix, lead = {}, 1 + sum(alpha)
        for subset, frame in self.frames.items():
            if subset[-1] >= begun:
                continue
            entries = {subset: [frame[a][-1] * lead, frame[a][-1]]}
            for place, j in enumerate(subset):
                if not (x := frame[a][place]):
                    continue
                ratio = frame[0][-1] and frame[0][-1] / frame[0][place]
                rest = subset[:place] + subset[place + 1 :]
                for m in range(1, begun):
                    if (m == j or m not in subset) and (y := frame[m][-1] - ratio * frame[m][place]):
                        entry = entries.setdefault(tuple(sorted((*rest, m))), [0, 0])
                        entry[0] += alpha[m] * x * y
                        entry[1] += x * y if m == a else 0
            scale = fmpz(1)
            for value in itertools.chain(*entries.values()):
                scale = scale.lcm(value.denominator)
            terms = [(at, (c * scale).numerator, (b * scale).numerator) for at, (c, b) in entries.items()]
            matrix[subset] = _Row(scale, terms)
        return matrix

    def _run(self, state: State, alpha: list[int], a: int, steps: int, begun: int, exact: bool) -> State:
        """The state after `steps` multiplications by ℓ_a; `alpha` is moved along with it."""
        if not steps:
            return state
        matrix, lead = self._matrix(alpha, a, begun), 1 + sum(alpha)
        alpha[a] += steps
        # A set that holds a column not yet begun is multiplied by its exponent 0, so any value serves.
        state = {subset: state.get(subset, 0) for subset in matrix}
        if len(matrix) <= _DENSE_RANK and (after := self._in_blocks(state, matrix, lead, steps, exact)):
            return after
        divide = fmpz.__floordiv__ if exact else lambda x, y: arb(x) / y
        for s in tracked(range(steps), "contiguity steps"):
            state = {
                subset: divide(sum([(c + s * b) * state[at] for at, c, b in terms]), scale * (lead + s))
                for subset, (scale, terms) in matrix.items()
            }
        return state

    def _in_blocks(
        self, state: State, matrix: dict[Subset, _Row], lead: int, steps: int, exact: bool
    ) -> State | None:
        """The same run by binary splitting, or None where single steps are cheaper."""
        size, place = len(matrix), {subset: k for k, subset in enumerate(matrix)}
        scale = math.lcm(*(int(row.denominator) for row in matrix.values()))
        growth = scale.bit_length() + 2 * lead.bit_length()
        block = 2 * self.bits // (growth * size) if exact else _BALL_BLOCK
        if block < 4 or steps < 2 * size:
            return None
        constant, slope = fmpz_mat(size, size), fmpz_mat(size, size)
        for subset, row in matrix.items():
            for at, c, b in row.terms:
                constant[place[subset], place[at]] = c * (scale // row.denominator)
                slope[place[subset], place[at]] = b * (scale // row.denominator)
        kind, number = (fmpz_mat, fmpz) if exact else (arb_mat, arb)

        def product(start: int, stop: int) -> tuple[Any, Any]:
            if stop - start > 1 and (stop - start > 16 or (stop - start) * growth > 2000):
                middle = (start + stop) // 2
                (early, p), (late, q) = product(start, middle), product(middle, stop)
                return late * early, p * q
            total = step = constant + slope * start
            for _ in range(start + 1, stop):
                step = step + slope
                total = step * total
            return kind(total), number(math.prod(range(lead + start, lead + stop)) * scale ** (stop - start))

        vector = list(state.values())
        for start in tracked(range(0, steps, block), "contiguity steps"):
            total, divisor = product(start, min(start + block, steps))
            moved = (total * kind(size, 1, vector)).entries()
            vector = [x // divisor if exact else x / divisor for x in moved]
        return dict(zip(matrix, vector, strict=True))

    def _residues(self, order: int, exact: bool) -> tuple[State, dict[Cell, State]]:
        """The final state, and at order 2 those for the margins less one count in each inner cell."""
        size, total = len(self.rows), sum(self.rows)
        alpha = [-r - (i == 0) for i, r in enumerate(self.rows)] + [0] * len(self.order)
        if exact:
            sums = itertools.accumulate(self.rows)
            start = math.prod(
                fmpz.bin_uiui(n, r) * fmpz(h) ** r
                for n, r, h in zip(sums, self.rows, self.anchor, strict=True)
            )
        else:
            start = term(self.anchor, self.rows, exact=False) * arb(total + 1).gamma()
        state: State = {tuple(range(1, size)): start}
        for a, j in enumerate(self.order, size):
            state = self._run(state, alpha, a, self.columns[j] - (order > 1), a + 1, exact)
        if order < 2:
            return state, {}
        lowered, begun = {}, len(alpha)

        def finish(state: State, alpha: list[int], pending: range) -> State:
            """Take every pending column's last step but one, for each choice of that one, by halves."""
            if len(pending) == 1:
                for i in range(1, size):
                    lowered[i, self.order[pending[0] - size]] = self._run(state, [*alpha], i, 1, begun, exact)
                return self._run(state, [*alpha], pending[0], 1, begun, exact)
            left, right = pending[: len(pending) // 2], pending[len(pending) // 2 :]
            for now, later in (left, right), (right, left):
                moved, exponents = state, [*alpha]
                for a in now:
                    moved = self._run(moved, exponents, a, 1, begun, exact)
                final = finish(moved, exponents, later)
            return final

        return finish(state, alpha, range(size, begun)), lowered

    def _confirmed_residues(self, order: int) -> tuple[State, dict[Cell, State]]:
        """The residues in balls. The walk is not stable, so it takes as many more bits as it loses."""
        wanted = flint.ctx.prec
        bits = wanted + 64
        while 4 * bits < self.bits:
            with precision(bits):
                state, lowered = self._residues(order, exact=False)
            value = state[tuple(range(1, len(self.rows)))]
            if (accuracy := value.rel_accuracy_bits()) >= wanted:
                return state, lowered
            bits = max(2 * bits, 512) if accuracy > 0 else 4 * bits
        check_exact_size(self.bits)
        return self._residues(order, exact=True)

    def moments(
        self, cells: Sequence[Cell], order: int, *, exact: bool
    ) -> tuple[Any, list[Any], list[list[Any]]]:
        """Z, E[U_a] and E[U_a U_b] for the cells given, as far as the order."""
        if exact:
            check_exact_size(self.bits)
        state, lowered = self._residues(order, True) if exact else self._confirmed_residues(order)
        size, number = len(self.rows), fmpq if exact else arb
        top = tuple(range(1, size))
        normalizer = None
        if not (exact and order):
            scales = [
                max(column) / max(h) for column, h in zip(zip(*self.p, strict=True), self.whole, strict=True)
            ]
            normalizer = term(scales, self.columns, exact=exact) * state[top]
        if not order:
            return normalizer, [], []

        def inner(state: State, less: int = -1) -> dict[Cell, Any]:
            """Z·E[U_ij] = p_ij Z(β − a_ij), up to the factorials of the column sums."""
            found = {}
            for (a, j), i in itertools.product(enumerate(self.order, size), top):
                factor = self.whole[j][i] * (self.columns[j] - (j == less))
                found[i, j] = factor and factor * state[(*top[: i - 1], *top[i:], a)]
            return found

        z = state[top]
        first = self._completed(inner(state), z)
        means = [number(first[cell]) / z for cell in cells]
        if order < 2:
            return normalizer, means, []
        products = {}
        for (i, j), less in lowered.items():
            factor = self.whole[j][i] * self.columns[j]
            row = {cell: factor * value for cell, value in inner(less, j).items()}
            row[i, j] += first[i, j]
            products[i, j] = self._completed(row, first[i, j])
        second = [self._completed({a: row[b] for a, row in products.items()}, first[b]) for b in cells]
        return normalizer, means, [[number(row[a]) / z for a in cells] for row in second]

    def _completed(self, inner: dict[Cell, Any], mass: Any) -> dict[Cell, Any]:
        """E[f·U] for every cell from the margins, given it off row 0 and column H, and E[f] = `mass`."""
        full, later = dict(inner), range(1, len(self.rows))
        for j, total in enumerate(self.columns):
            if j not in self.order:
                full |= {(i, j): self.rows[i] * mass - sum(inner[i, m] for m in self.order) for i in later}
            full[0, j] = total * mass - sum(full[i, j] for i in later)
        return full
