"""Two-way tables with large counts: Cauchy's integral by the trapezoid rule, at a cost free of the total.

Scale the rows of p so that independent multinomial columns, with probabilities π_ij, have row sums X
whose mean is r. Then Z is P(X = r) up to a known factor, and P(X = r) is the mean over the torus of
∏_j (Σ_i π_ij z_i)^(c_j) / z^r. Both errors of the rule are bounded and go into the balls:

- a grid of M_l points on circle l also counts the X with X_l ≡ r_l mod M_l (Bernstein's inequality);
- the integrand is below exp(−2 Σ_{i<l} w_il sin²((θ_i − θ_l)/2)), where w_il = Σ_j (c_j − 2) π_ij π_lj,
  so the points far from z = 1 are left out.

About (2D/π)^(r−1) points remain for an error of e^−D, so the method suits few rows and any columns.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import flint
import sympy
from flint import acb, acb_mat, arb, fmpq

from infogeo_sym.algebra.lock import precision
from infogeo_sym.hypergeometric.lattice import Vector, dot
from infogeo_sym.hypergeometric.piece import Sums, term
from infogeo_sym.hypergeometric.progress import tracked

_CHUNK = 500


def _exponent(rows: Sequence[int]) -> float:
    """D, such that e^−D is negligible beside P(X = r) at the working precision."""
    return flint.ctx.prec * math.log(2) + sum(map(math.log, rows[1:])) / 2


def expected_points(rows: Sequence[int]) -> float:
    k = len(rows) - 1
    return 0.7 * (_exponent(rows) ** 2 / math.pi) ** (k / 2) / math.gamma(k / 2 + 1)


def _grid(
    rows: Sequence[int], columns: Sequence[int], shares: list[list[float]], exponent: float, most: float
) -> tuple[list[int], list[Vector]] | None:
    """The M_l, and one of each conjugate pair of points that matter, unless there are more than `most`."""
    moduli = [1]
    for row, total in zip(shares[1:], rows[1:], strict=True):
        others = [sum(other[j] for other in shares if other is not row) for j in range(len(row))]
        variance = sum(c * x * y for c, x, y in zip(columns, row, others, strict=True))
        far = exponent / 3 + math.sqrt(exponent**2 / 9 + 2 * variance * exponent)
        # A sum of a few roots of unity of large prime orders is never 0, so the moments may divide by it.
        moduli.append(sympy.nextprime(int(far + abs(dot(columns, row) - total)) + len(rows)))
    points: list[tuple[Vector, float]] = [((0,), 0.0)]
    for l, modulus in enumerate(moduli[1:], 1):
        w = [
            sum(2 * max(c - 2, 0) * x * y for c, x, y in zip(columns, row, shares[l], strict=True))
            for row in shares[:l]
        ]
        nearest = w.index(max(w))
        width = math.asin(math.sqrt(exponent / max(w[nearest], exponent))) / math.pi * modulus
        width = min(int(width) + 2, modulus // 2)
        grown = []
        for point, decay in points:
            turns = [n / m for n, m in zip(point, moduli, strict=False)]
            centre = round(turns[nearest] * modulus)
            for n in range(centre - width if any(point) else 0, centre + width + 1):
                more = decay + sum(
                    [x * math.sin(math.pi * (n / modulus - t)) ** 2 for x, t in zip(w, turns, strict=True)]
                )
                if more < exponent:
                    grown.append(((*point, n), more))
            if len(grown) > most:
                return None
        points = grown
    return moduli, [point for point, _ in points]


def sums(
    rows: Sequence[int],
    columns: Sequence[int],
    p: Sequence[Sequence[fmpq]],
    scales: Sequence[arb],
    cells: Sequence[tuple[int, int]],
    order: int,
    most: float,
) -> Sums | None:
    """The sums for the `cells`, given the scales of the rows; None if it takes more than `most` points."""
    exponent, total, size = _exponent(rows), sum(rows), len(cells) if order else 0
    with precision(flint.ctx.prec + 2 * total.bit_length() + 24):
        tilted = [[t * x for x in row] for t, row in zip(scales, p, strict=True)]
        masses = [sum(column) for column in zip(*tilted, strict=True)]
        shares = [[x / mass for x, mass in zip(row, masses, strict=True)] for row in tilted]
        grid = _grid(rows, columns, [list(map(float, row)) for row in shares], exponent + 1, most)
        if grid is None:
            return None
        moduli, points = grid
        turns = [{point[l] for point in points} for l in range(len(rows))]
        roots, phases = (
            [
                {n: acb(fmpq(2 * (n * k % m), m)).exp_pi_i() for n in used}
                for used, m, k in zip(turns, moduli, powers, strict=True)
            ]
            for powers in ([1] * len(rows), [-r for r in rows])
        )
        matrix, found = acb_mat(shares), acb_mat(1 + size * (order > 1), 1 + size)
        for start in tracked(range(0, len(points), _CHUNK), "Cauchy's integral"):
            chunk = points[start : start + _CHUNK]
            zs = [[root[n] for root, n in zip(roots, point, strict=True)] for point in chunk]
            plain, weighted = [], []
            for point, z, forms in zip(chunk, zs, (acb_mat(zs) * matrix).tolist(), strict=True):
                powers = itertools.chain(map(pow, forms, columns), map(dict.__getitem__, phases, point))
                value = math.prod(powers, start=2 if any(point) else 1)
                ratios = [z[i] / forms[j] for i, j in cells[:size]]
                plain.append([1, *ratios])
                weighted.append([value, *(value * x for x in ratios if order > 1)])
            found += acb_mat(weighted).transpose() * acb_mat(plain)
        # U_ij brings down c_j π_ij z_i/L_j, and a second count in the same column c_j − 1 in place of c_j.
        error, volume = arb(0, 2 * len(rows)) * arb(-exponent).exp(), math.prod(moduli)
        mass = found[0, 0].real / volume + error
        factors = [columns[j] * shares[i][j] for i, j in cells[:size]]
        first = [(x * found[0, a].real / volume + error * total) / mass for a, x in enumerate(factors, 1)]

        def product(a: int, b: int) -> arb:
            j = cells[a][1]
            pairs = factors[a] * factors[b] * fmpq(columns[j] - (j == cells[b][1]), columns[j])
            return (pairs * found[a + 1, b + 1].real / volume + error * total**2) / mass + first[a] * int(
                a == b
            )

        second = [[product(a, b) for b in range(size)] for a in range(size)] if order > 1 else []
        untilted = term(masses, columns, exact=False) / math.prod(map(pow, scales, rows))
        return Sums(untilted * mass, first, second)
