"""The holonomic gradient method for two-way tables: contiguity matrices of rank C(r + c − 2, r − 1).

With L_j = Σ_i p_ij t_i, Z·∏c_j! is the coefficient of t^r in ∏ L_j^(c_j). Call one column H, and let the
forms ℓ_m be the t_i and the other L_j. Put U = H^(h−1) ∏ ℓ_m^(α_m), where α is −r_i on t_i (one less on
t_0) and h = −Σα. The state holds the residues W_J = ∮ U/∏_{j∈J} ℓ_j, for the independent sets J of r − 1
forms other than t_0. Each is a coefficient of a polynomial, so an integer when p is.

One step trades a factor H for a factor ℓ_a, in two halves. For a set K of r − 2 forms, take the point v
with H(v) = 1 where they and t_0 vanish. Euler's relation about v gives V_K = ∮ U/(H ∏_{j∈K} ℓ_j):

    (1 − h) V_K = Σ_m α_m ℓ_m(v) W_{K+m}

Then ℓ_a = y H + Σ_{j∈J} x_j ℓ_j gives the new state, W′_J = y W_J + Σ_j x_j V_{J−j}.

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
from infogeo_sym.hypergeometric.piece import Sums, check_exact_size, term
from infogeo_sym.hypergeometric.progress import tracked

Subset = tuple[int, ...]
State = dict[Subset, Any]
Cell = tuple[int, int]

_DENSE_RANK = 24  # above this, products of steps fill in and cost more than they save
_BALL_BLOCK = 256


class _Frame(NamedTuple):
    """Each form's (x, y) in the basis (ℓ_J, H), over one denominator; and the sets J − j."""

    forms: list[list[fmpz]]
    denominator: fmpz
    smaller: list[Subset]


class _Euler(NamedTuple):
    """The terms (m, ℓ_m(v), K + m) of V_K, over one denominator."""

    terms: list[tuple[int, fmpz, Subset]]
    denominator: fmpz


def rank(rows: int, columns: int) -> int:
    """The holonomic rank for tables of this shape."""
    return math.comb(rows + columns - 2, rows - 1)


def products(rows: Sequence[int], columns: Sequence[int]) -> int:
    """About how many multiplications the walk takes, with those for its matrices."""
    size, runs = len(rows), sorted(columns, reverse=True)[1:]
    matrices = rank(size, len(columns) + 1) * size * (size + len(columns)) * size
    return matrices + sum(steps * rank(size, k + 1) * 2 * size for k, steps in enumerate(runs, 1))


def _frames(forms: list[Vector], anchor: Vector) -> dict[Subset, _Frame] | None:
    """A frame for each independent set, or None if H passes through a point where other forms meet."""
    k, everything = len(anchor) - 1, fmpz_mat(forms)
    frames = {}
    for subset in tracked(list(itertools.combinations(range(len(forms)), k)), "contiguity matrices"):
        chosen = [forms[m] for m in subset]
        basis = fmpz_mat([*chosen, anchor])
        if basis.det():
            inverse, denominator = basis.inv().numer_denom()
            smaller = [subset[:j] + subset[j + 1 :] for j in range(k)]
            frames[subset] = _Frame((everything * inverse).tolist(), denominator, smaller)
        elif fmpz_mat(chosen).rank() == k:
            return None
    return frames


def _relations(frames: dict[Subset, _Frame]) -> dict[Subset, _Euler]:
    """The first frame that holds K holds t_0 too, unless t_0 vanishes wherever K does."""
    found = {}
    for frame in frames.values():
        for rest in frame.smaller:
            if rest not in found and 0 not in rest:
                terms = [(m, x[-1], tuple(sorted((*rest, m)))) for m, x in enumerate(frame.forms) if x[-1]]
                found[rest] = _Euler(terms, frame.denominator)
    return found


def _extra_columns(size: int) -> Iterator[Vector]:
    """Points of the moment curve: a hyperplane holds fewer than `size` of them, so one is soon general."""
    return (tuple((-x) ** i for i in range(size)) for x in itertools.count(2))


def _divided(value: Any, divisor: fmpz) -> Any:
    return value / divisor if isinstance(value, arb) else value // divisor


class Walk:
    """The walk for margins that are all positive, at least two of each, and p ≥ 0.

    `lost` is a guess at the bits that ball arithmetic loses on it, and is kept up to date.
    """

    def __init__(
        self, rows: Sequence[int], columns: Sequence[int], p: Sequence[Sequence[fmpq]], lost: int = 0
    ) -> None:
        self.rows, self.columns, self.p, self.lost = rows, columns, p, lost
        size = len(rows)
        self.whole = [primitive(column) for column in zip(*p, strict=True)]
        units = [tuple(int(i == j) for j in range(size)) for i in range(size)]
        # The state grows with each column begun, so the long runs go first.
        by_sum = sorted(range(len(columns)), key=lambda j: -columns[j])
        own = [(j, self.whole[j]) for j in by_sum if all(self.whole[j])][:3]
        for taken, self.anchor in itertools.chain(own, ((-1, h) for h in _extra_columns(size))):
            self.order = [j for j in by_sum if j != taken]
            if frames := _frames(units + [self.whole[j] for j in self.order], self.anchor):
                self.frames = {subset: frame for subset, frame in frames.items() if subset[0]}
                self.relations = _relations(frames)
                break
        self.bits = sum(rows) * max(sum(map(abs, h)).bit_length() for h in [*self.whole, self.anchor])

    def _lowered(self, state: State, alpha: Sequence[int]) -> State:
        """The V_K, on the forms that have an exponent in `alpha`."""
        begun, lead = len(alpha), 1 + sum(alpha)
        return {
            rest: _divided(sum([y * alpha[m] * state[at] for m, y, at in terms if m < begun]), scale * lead)
            for rest, (terms, scale) in self.relations.items()
            if not rest or rest[-1] < begun
        }

    def _raised(self, state: State, lowered: State, a: int) -> State:
        """The W′_J."""
        found = {}
        for subset, value in state.items():
            forms, scale, smaller = self.frames[subset]
            if a in subset:
                found[subset] = lowered[smaller[subset.index(a)]]
            else:
                parts = [x * lowered[rest] for x, rest in zip(forms[a], smaller, strict=False)]
                found[subset] = _divided(sum(parts, forms[a][-1] * value), scale)
        return found

    def _run(self, state: State, alpha: list[int], a: int, steps: int, exact: bool) -> State:
        """The state after `steps` multiplications by ℓ_a; `alpha` is moved along with it."""
        if (
            len(state) <= _DENSE_RANK
            and steps > 4 * len(state)
            and (after := self._in_blocks(state, alpha, a, steps, exact))
        ):
            alpha[a] += steps
            return after
        for _ in tracked(range(steps), "contiguity steps"):
            state = self._raised(state, self._lowered(state, alpha), a)
            alpha[a] += 1
        return state

    def _matrices(
        self, subsets: Sequence[Subset], alpha: Sequence[int], a: int
    ) -> tuple[fmpz_mat, fmpz_mat, int]:
        """(A, B, d), where step s of a run is W′ = (A + sB) W ÷ d(1 − h + s)."""
        size, place = len(subsets), {subset: k for k, subset in enumerate(subsets)}
        both = fmpq_mat(2 * size, size)
        for k, subset in enumerate(subsets):
            forms, scale, smaller = self.frames[subset]
            both[k, k] = fmpq(forms[a][-1] * (1 + sum(alpha)), scale)
            both[size + k, k] = fmpq(forms[a][-1], scale)
            for x, rest in zip(forms[a], smaller, strict=False):
                terms, divisor = self.relations[rest]
                for m, y, at in terms:
                    if at in place:
                        both[k, place[at]] += fmpq(x * y * alpha[m], scale * divisor)
                        both[size + k, place[at]] += fmpq(x * y * int(m == a), scale * divisor)
        whole, denominator = both.numer_denom()
        return fmpz_mat(whole.tolist()[:size]), fmpz_mat(whole.tolist()[size:]), int(denominator)

    def _in_blocks(self, state: State, alpha: Sequence[int], a: int, steps: int, exact: bool) -> State | None:
        """A run by binary splitting, or None where single steps are cheaper."""
        constant, slope, scale = self._matrices(list(state), alpha, a)
        lead = 1 + sum(alpha)
        growth = scale.bit_length() + 2 * lead.bit_length()
        block = 2 * self.bits // (growth * len(state)) if exact else _BALL_BLOCK
        if block < 4:
            return None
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
            vector = [_divided(x, divisor) for x in (total * kind(len(state), 1, vector)).entries()]
        return dict(zip(state, vector, strict=True))

    def _residues(self, order: int, exact: bool) -> tuple[State, dict[Cell, State]]:
        """The final state, and at order 2 those for the margins less one count in each inner cell."""
        size = len(self.rows)
        alpha = [-r - (i == 0) for i, r in enumerate(self.rows)]
        if exact:
            sums = itertools.accumulate(self.rows)
            start = math.prod(
                fmpz.bin_uiui(n, r) * fmpz(h) ** r
                for n, r, h in zip(sums, self.rows, self.anchor, strict=True)
            )
        else:
            start = term(self.anchor, self.rows, exact=False) * arb(sum(self.rows) + 1).gamma()
        state: State = {tuple(range(1, size)): start}
        for a, j in enumerate(self.order, size):
            # A set that holds a column with the exponent 0 is only ever multiplied by it: any value serves.
            state |= {subset: 0 * start for subset in self.frames if subset[-1] == a}
            alpha.append(0)
            state = self._run(state, alpha, a, self.columns[j] - (order > 1), exact)
        less = {}

        def finish(state: State, alpha: list[int], pending: range) -> State:
            """Take the last step of every pending column but one, for each choice of that one, by halves."""
            if len(pending) == 1:
                lowered = self._lowered(state, alpha)
                for i in range(1, size):
                    less[i, self.order[pending[0] - size]] = self._raised(state, lowered, i)
                return self._raised(state, lowered, pending[0])
            left, right = pending[: len(pending) // 2], pending[len(pending) // 2 :]
            for now, later in (left, right), (right, left):
                moved, exponents = state, [*alpha]
                for a in now:
                    moved = self._run(moved, exponents, a, 1, exact)
                final = finish(moved, exponents, later)
            return final

        return finish(state, alpha, range(size, len(alpha))) if order > 1 else state, less

    def _confirmed_residues(self, order: int) -> tuple[State, dict[Cell, State]]:
        """The residues in balls. The walk is not stable, so it takes as many more bits as it loses."""
        wanted, steps = flint.ctx.prec, sum(self.columns[j] for j in self.order)
        while 2 * (bits := wanted + 64 + self.lost * 9 // 8) < self.bits:
            with precision(bits):
                state, less = self._residues(order, exact=False)
            accuracy = state[tuple(range(1, len(self.rows)))].rel_accuracy_bits()
            self.lost = max(bits - accuracy, 0) if accuracy > 8 else max(2 * bits, steps)
            if accuracy >= wanted + 16:
                return state, less
        check_exact_size(self.bits)
        return self._residues(order, exact=True)

    def sums(self, cells: Sequence[Cell], order: int, *, exact: bool) -> Sums:
        """Z, E[U_a] and E[U_a U_b] for the cells given, as far as the order."""
        if exact:
            check_exact_size(self.bits)
        state, reduced = self._residues(order, True) if exact else self._confirmed_residues(order)
        size, number = len(self.rows), fmpq if exact else arb
        top = tuple(range(1, size))
        normalizer = None
        if not (exact and order):
            scales = [
                max(column) / max(h) for column, h in zip(zip(*self.p, strict=True), self.whole, strict=True)
            ]
            normalizer = term(scales, self.columns, exact=exact) * state[top]
        if not order:
            return Sums(normalizer, [], [])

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
            return Sums(normalizer, means, [])
        products = {}
        for (i, j), less in reduced.items():
            factor = self.whole[j][i] * self.columns[j]
            row = {cell: factor * value for cell, value in inner(less, j).items()}
            row[i, j] += first[i, j]
            products[i, j] = self._completed(row, first[i, j])
        second = [self._completed({a: row[b] for a, row in products.items()}, first[b]) for b in cells]
        return Sums(normalizer, means, [[number(row[a]) / z for a in cells] for row in second])

    def _completed(self, inner: dict[Cell, Any], mass: Any) -> dict[Cell, Any]:
        """E[f·U] for every cell from the margins, given it off row 0 and column H, and E[f] = `mass`."""
        full, later = dict(inner), range(1, len(self.rows))
        for j, total in enumerate(self.columns):
            if j not in self.order:
                full |= {(i, j): self.rows[i] * mass - sum(inner[i, m] for m in self.order) for i in later}
            full[0, j] = total * mass - sum(full[i, j] for i in later)
        return full
