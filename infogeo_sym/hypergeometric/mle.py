"""The conditional maximum likelihood estimate: the p at which E[U] is the observed u."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import flint
import mpmath
import sympy
from flint import arb, arb_mat, fmpq, fmpz_poly

from infogeo_sym.algebra.lock import cached, precision, without_caches
from infogeo_sym.errors import InputError, LimitError, UnsupportedError
from infogeo_sym.hypergeometric import lattice, values
from infogeo_sym.hypergeometric.fibre import Fibre, central, sums_in_balls
from infogeo_sym.hypergeometric.lattice import Matrix, Vector, dot
from infogeo_sym.hypergeometric.newton import Local, maximize
from infogeo_sym.hypergeometric.piece import Piece

ODDS_RATIOS = 400  # that are estimated together
DEGREE = 60  # of an algebraic odds ratio; SymPy isolates the root in a few seconds at this size


def _first_guess(piece: Piece, u: list[arb]) -> list[arb]:
    """The log odds ratios of (u + h/2)/u, for the leverages h: the saddle point's estimate, to O(1/N²)."""
    moves = arb_mat(
        [[fmpq(x) / row[j] for x in row] for row, j in zip(piece.directions, piece.pivots, strict=True)]
    )
    relative = arb_mat([[x / count for x, count in zip(row, u, strict=True)] for row in moves.tolist()])
    solved = (relative * moves.transpose()).solve(relative, nonstop=True, algorithm="approx")
    leverages = [
        1 - dot(a, b) for a, b in zip(moves.transpose().tolist(), solved.transpose().tolist(), strict=True)
    ]
    gains = [
        (h / (2 * count)).log1p() if 0 < h < 2 else arb(0) for h, count in zip(leverages, u, strict=True)
    ]
    return [dot(row, gains).mid() for row in moves.tolist()]


def _fit(piece: Piece, u: Vector, bits: int) -> tuple[list[arb], arb_mat]:
    """p, which differs from u only at the pivots, and the inverse of their covariance there."""
    start = [arb(count or 0.5) for count in u]
    if not piece.pivots:
        return start, arb_mat(0, 0)
    if len(piece.pivots) > ODDS_RATIOS:
        raise LimitError(
            f"{len(piece.pivots):,} odds ratios are over the limit of {ODDS_RATIOS}; merge categories"
        )
    observed = [u[j] for j in piece.pivots]

    def moved(x: list[arb]) -> list[arb]:
        shifts = dict(zip(piece.pivots, x, strict=True))
        with precision(flint.ctx.prec + 2 * sum(u).bit_length()):  # a rounding of p is raised to the counts
            return [p * shifts[j].exp() if j in shifts else p for j, p in enumerate(start)]

    def likelihood(x: list[arb]) -> Local:
        sums = sums_in_balls(piece, moved(x), 2)
        score = [count - mean for count, mean in zip(observed, sums.first, strict=True)]
        return Local(dot(observed, x) - sums.normalizer.log(), score, central(sums))

    x, inverse = maximize(likelihood, _first_guess(piece, start), bits, sum(u) * len(observed))
    return moved(x), inverse


class ConditionalMLE:
    """The maximum of u·log p − log Z(p), with numbers right to `digits` significant digits.

    It `exists` exactly when u is in the relative interior of the Newton polytope. Otherwise the
    likelihood rises towards a face, and each odds ratio is its limit there: a number, 0, inf, or nan if
    it has none. One that the data do not identify at all is nan too.

    >>> import infogeo_sym as ig
    >>> print(ig.ContingencyTable([[3, 1], [1, 3]]).conditional_mle().odds_ratios[0][0])
    6.40831965819967
    """

    def __init__(
        self,
        fibre: Fibre,
        u: Vector,
        digits: int,
        *,
        basis: Matrix,
        contrasts: list[Any],
        read: Callable[[Any], Vector | None],
        arrange: Callable[[Sequence[Any]], Any],
    ) -> None:
        self.digits, self.basis, self._bits = digits, basis, values.bits_for(digits)
        self._fibre, self._face, self._u = fibre, fibre.face(u), u
        self._contrasts, self._read, self._arrange = contrasts, read, arrange
        self.exists = self._face.dimension == fibre.dimension
        self._working = self._bits + 64
        self._limits: dict[Vector | None, mpmath.mpf | None] = {None: mpmath.nan}
        _ = self._fits  # so that a refusal comes from the call that asked for the estimate

    __getstate__ = without_caches

    @cached
    def _fits(self) -> list[tuple[list[arb], arb_mat]]:
        with precision(self._working):
            return [_fit(piece, piece.own(self._u), self._bits + 8) for piece in self._face.pieces]

    def _limit(self, v: Vector | None) -> mpmath.mpf | None:
        """The limit of v·log p if it is infinite or undetermined, and None if it is finite."""
        if v is not None and v not in self._limits:
            falls, rises = (self._fibre.leads_inward(self._u, move) for move in (v, tuple(-x for x in v)))
            self._limits[v] = (
                None if falls and rises else mpmath.ninf if falls else mpmath.inf if rises else mpmath.nan
            )
        return self._limits[v]

    def _ratio(self, v: Vector | None) -> mpmath.mpf:
        if (limit := self._limit(v)) is not None:
            return mpmath.exp(limit)
        with precision(self._working):
            return values.rounded(self._logarithm(v).exp(), self._bits)

    def _logarithm(self, v: Any) -> arb:
        parts = zip(self._face.pieces, self._fits, strict=True)
        return sum(
            (k * x.log() for piece, (p, _) in parts for k, x in zip(piece.own(v), p, strict=True) if k),
            arb(0),
        )

    def _log_ratio(self, v: Vector | None) -> mpmath.mpf:
        if (limit := self._limit(v)) is not None:
            return limit
        with precision(self._working):
            value = self._logarithm(v)
            return mpmath.mpf(0) if abs(value) < arb(2) ** -self._bits else values.rounded(value, self._bits)

    def _covariance(self, v: Any, w: Any) -> arb:
        total = arb(0)
        for piece, (_, inverse) in zip(self._face.pieces, self._fits, strict=True):
            left, right = (
                [(k, x) for k, j in enumerate(piece.pivots) if (x := y[piece.cells[j]])] for y in (v, w)
            )
            total += sum(x * y * inverse[a, b] for a, x in left for b, y in right)
        return total

    def _error(self, v: Vector | None) -> mpmath.mpf:
        if self._limit(v) is not None:
            return mpmath.nan
        with precision(self._working):
            return values.rounded(self._covariance(v, v).sqrt(), self._bits)

    @property
    def odds_ratios(self) -> list[Any]:
        """For a two-way table p_ij p_00/(p_0j p_i0) at [i − 1][j − 1]; else `generalized_odds_ratios`."""
        return for_each(self._ratio, self._contrasts)

    @property
    def log_odds_ratios(self) -> list[Any]:
        """Their logarithms, right to `digits` decimal places."""
        return for_each(self._log_ratio, self._contrasts)

    @property
    def standard_errors(self) -> list[Any]:
        """Those of the *log* odds ratios, from the inverse of the conditional information Cov(U)."""
        return for_each(self._error, self._contrasts)

    @property
    def generalized_odds_ratios(self) -> list[mpmath.mpf]:
        """p^v for each row v of `basis`. With structural zeros, these are the ratios that avoid them."""
        return [self._ratio(v) for v in self.basis]

    @property
    def covariance(self) -> list[list[mpmath.mpf]]:
        """The asymptotic covariance of the logarithms of the generalised odds ratios."""
        with precision(self._working):
            return [
                [
                    values.rounded(self._covariance(v, w), self._bits)
                    if self._limit(v) is None and self._limit(w) is None
                    else mpmath.nan
                    for w in self.basis
                ]
                for v in self.basis
            ]

    @property
    def p(self) -> Any:
        """One p at the maximum: u/Σu, changed only in the last free cells. None on the boundary."""
        if not self.exists:
            return None
        found = [mpmath.mpf(0)] * len(self._u)
        with precision(self._working):
            for piece, (p, _) in zip(self._face.pieces, self._fits, strict=True):
                for j, x in zip(piece.cells, p, strict=True):
                    found[j] = values.rounded(x / (sum(self._u) or 1), self._bits + sum(self._u).bit_length())
        return self._arrange(found)

    def odds_ratio(self, v: Any) -> mpmath.mpf:
        """p^v for any integer v with Av = 0, given in the shape of the data."""
        return self._ratio(self._read(v))

    def log_odds_ratio(self, v: Any) -> mpmath.mpf:
        """v·log p."""
        return self._log_ratio(self._read(v))

    def standard_error(self, v: Any) -> mpmath.mpf:
        """That of the logarithm of `odds_ratio(v)`."""
        return self._error(self._read(v))

    def polynomial(self, variable: sympy.Symbol | None = None) -> sympy.Poly:
        """The minimal polynomial over Z of the one odds ratio: a factor of Σ (s − s_observed) y^s/u(s)!."""
        if len(self.basis) != 1:
            raise UnsupportedError(
                f"an exact value needs just one odds ratio, as in a 2×2 table, not {len(self.basis)}"
            )
        (step,) = self.basis
        if self._limit(step) is not None:
            raise InputError(f"the odds ratio is {self._ratio(step)}, so it has no minimal polynomial")
        if (degree := self._fibre.size() - 1) > DEGREE:
            raise LimitError(
                f"the odds ratio is a root of a polynomial of degree {degree:,}, over the limit of {DEGREE}; "
                "conditional_mle(digits=...) gives it to any precision"
            )
        j = lattice.last_nonzero(step)
        points = sorted(self._fibre.points(), key=lambda u: u[j])
        weights = [fmpq(1)]
        for before, after in itertools.pairwise(points):
            weights.append(weights[-1] * _factorial_ratio(before, after))
        score = fmpz_poly(
            list(lattice.primitive([(u[j] - self._u[j]) * w for u, w in zip(points, weights, strict=True)]))
        )
        # The coefficients change sign once, so by Descartes' rule one factor has the one positive root.
        (factor,) = (f for f, _ in score.factor()[1] if f[0] * f[f.degree()] < 0)
        return sympy.Poly([int(c) for c in factor.coeffs()[::-1]], variable or sympy.Symbol("y"))

    def algebraic(self) -> sympy.Expr:
        """The one odds ratio exactly: a rational, a radical or a `CRootOf`; on the boundary 0, oo or nan."""
        if len(self.basis) == 1 and (limit := self._limit(self.basis[0])) is not None:
            return sympy.exp(sympy.sympify(limit))
        return self.polynomial().real_roots()[-1]

    def __repr__(self) -> str:
        shown = mpmath.nstr(self.odds_ratios, min(self.digits, 15))
        return f"<conditional MLE{'' if self.exists else ', on the boundary'}: odds ratios {shown}>"


def _factorial_ratio(before: Vector, after: Vector) -> fmpq:
    """before!/after!, for nearby points with counts of any size."""
    ratio = fmpq(1)
    for a, b in zip(before, after, strict=True):
        for k in range(min(a, b) + 1, max(a, b) + 1):
            ratio = ratio * k if a > b else ratio / k
    return ratio


def for_each(f: Callable[[Vector | None], Any], contrasts: list[Any]) -> list[Any]:
    """f of each contrast, in their nesting."""
    return [for_each(f, v) if isinstance(v, list) else f(v) for v in contrasts]
