"""The A-hypergeometric distribution."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import mpmath
import sympy
from flint import arb

from infogeo_sym.algebra.lock import cached, exclusive, without_caches
from infogeo_sym.errors import DomainError, InputError, LimitError
from infogeo_sym.geometry.constructors import Hessian
from infogeo_sym.hypergeometric import lattice, symbolic, values
from infogeo_sym.hypergeometric.fibre import Fibre, fibre_of
from infogeo_sym.hypergeometric.gaussian import GaussianLimit
from infogeo_sym.hypergeometric.lattice import Matrix, Vector, dot
from infogeo_sym.hypergeometric.mle import ConditionalMLE, for_each
from infogeo_sym.hypergeometric.piece import Piece
from infogeo_sym.hypergeometric.polytope import NewtonPolytope

ENTRY = 1_000  # the largest |A_ij|


class AHypergeometric:
    """P(u) = p^u/(u! Z) on the fibre {u ≥ 0 : Au = β}, where (1, …, 1) is in the row space of A.

    p has a weight for each column of A, and is all ones by default. Rationals and symbols give exact
    SymPy results. Floats, irrational numbers or `digits=` give mpmath numbers, right to that many digits
    (15 by default). `method` is "auto", "holonomic" or "dynamic"; all give the same answer.

    >>> genotypes = AHypergeometric([[2, 1, 0], [0, 1, 2]], [4, 4])
    >>> genotypes.fibre()
    [(0, 4, 0), (1, 2, 1), (2, 0, 2)]
    >>> genotypes.normalizer([1, 2, 1]), genotypes.expectation([1, 2, 1])
    (35/12, [6/7, 16/7, 6/7])
    """

    observation: Vector | None = None

    def __init__(self, A: Any, beta: Any) -> None:
        shape, entries = values.flatten(A, "A")
        if len(shape) != 2:
            raise InputError("A must be a matrix: a list of rows, with a column for each cell")
        if max(shape) > values.CELLS:
            raise LimitError(
                f"A is {shape[0]:,}×{shape[1]:,}, over the limit of {values.CELLS:,} rows or columns"
            )
        flat = [x if type(x) is int else values.whole(x, "an entry of A", signed=True) for x in entries]
        if max(map(abs, flat)) > ENTRY:
            raise LimitError(f"an entry of A is over the limit of {ENTRY:,}")
        self.A: Matrix = tuple(map(tuple, values.nest(flat, shape)))
        self.beta = tuple(
            values.whole(b, "an entry of beta", signed=True) for b in values.flatten(beta, "beta")[1]
        )
        if len(self.beta) != len(self.A):
            raise InputError(f"A has {len(self.A)} rows, but beta has {len(self.beta)} entries")
        weights = lattice.grading(self.A)
        if weights is None:
            raise InputError(
                "A is not homogeneous: (1, ..., 1) must be a combination of its rows, so that the total "
                "count is fixed; add a row of ones, and the total to beta"
            )
        self._total = abs(int(dot(weights, self.beta).ceil()))
        self._cells = shape[1]

    __getstate__ = without_caches

    def __repr__(self) -> str:
        return f"AHypergeometric({[list(row) for row in self.A]}, {list(self.beta)})"

    # A table overrides these four, to put the columns of A in its own shape.

    def _gather(self, given: Any, what: str, *, strict: bool = True) -> list[Any]:
        entries = values.flatten(given, what)[1]
        if len(entries) != self._cells:
            raise InputError(
                f"{what} needs {self._cells} entries, one for each column of A, not {len(entries)}"
            )
        return entries

    def _arrange(self, flat: Sequence[Any], blank: Any = 0) -> Any:
        return list(flat)

    def _contrasts(self) -> list[Any]:
        return list(self.kernel_basis())

    def _coordinate_names(self, basis: Matrix) -> list[str]:
        return [f"theta_{k}" for k in range(1, len(basis) + 1)]

    def _arrange_numbers(self, flat: Sequence[Any]) -> Any:
        return self._arrange(flat, mpmath.mpf(0))

    def _weights(self, p: Any, digits: int | None = None) -> tuple[list[sympy.Expr], int | None]:
        """p exactly, and the bits to compute to, or None for an exact result."""
        given = [1] * self._cells if p is None else self._gather(p, "p", strict=False)
        weights = [values.weight(x) for x in given]
        if any(x.free_symbols for x in weights):
            if digits is not None:
                raise InputError("digits= needs numbers for p, not symbols")
            return weights, None
        exact = (
            digits is None and all(x.is_Rational for x in weights) and not any(map(values.is_inexact, given))
        )
        return weights, None if exact else values.bits_for(15 if digits is None else digits)

    def _counts(self, u: Any) -> Vector:
        if u is not None:
            return tuple(values.whole(x, "an entry of u") for x in self._gather(u, "u"))
        if self.observation is None:
            raise InputError("give the observed counts u, one for each column of A")
        return self.observation

    def _margins(self, u: Vector) -> Vector:
        return tuple(dot(row, u) for row in self.A)

    def _observed(self, u: Any) -> Vector:
        point = self._counts(u)
        if self._margins(point) != self.beta:
            raise InputError(f"u has the margins Au = {self._margins(point)}, not beta = {self.beta}")
        return point

    def _contrast(self, v: Any) -> Vector:
        move = tuple(values.whole(x, "an entry of v", signed=True) for x in self._gather(v, "v"))
        if any(self._margins(move)):
            raise InputError(
                f"p^v is an odds ratio only if the margins of v are 0, but they are {self._margins(move)}"
            )
        return move

    @cached
    def _fibres(self) -> dict[tuple[Vector, str], Fibre | None]:
        return {}

    def _support(self, weights: Sequence[sympy.Expr] = (), method: str = "auto") -> Fibre | None:
        """The points of the fibre that have positive weight."""
        key = tuple(j for j in range(self._cells) if not weights or weights[j] != 0), method
        if key not in self._fibres:
            self._fibres[key] = fibre_of(self.A, self.beta, *key)
        return self._fibres[key]

    def _nonempty(self, weights: Sequence[sympy.Expr] = (), method: str = "auto") -> Fibre:
        fibre = self._support(weights, method)
        if fibre is None:
            zeros = " and is 0 wherever p is" if 0 in weights else ""
            raise DomainError(
                f"no table of counts has these margins{zeros}, so Z = 0 and there is no distribution"
            )
        return fibre

    def _numerically(
        self, weights: Sequence[sympy.Expr], bits: int, compute: Callable[[list[arb]], Any]
    ) -> Any:
        return values.raised(
            lambda working: compute([values.to_ball(x, working) for x in weights]),
            bits,
            16 + 3 * self._total.bit_length(),
        )

    @exclusive
    def normalizer(self, p: Any = None, *, digits: int | None = None, method: str = "auto") -> Any:
        """Z = Σ p^u/u! over the fibre; 0 if it is empty."""
        weights, bits = self._weights(p, digits)
        fibre = self._support(weights, method)
        if fibre is None:
            return mpmath.mpf(0) if bits else sympy.S.Zero
        if bits:
            return self._numerically(
                weights, bits, lambda p: values.confirmed([fibre.moments(p, 0, exact=False).normalizer], bits)
            )[0]
        if not all(x.is_Rational for x in weights):
            return symbolic.Polynomial(fibre, weights).sum()
        return values.to_rational(fibre.moments(list(map(values.to_fmpq, weights)), 0, exact=True).normalizer)

    @exclusive
    def hypergeometric_form(self, p: Any) -> sympy.Expr:
        """Z as a monomial times a terminating pFq, when the fibre lies on a line: ₂F₁ for a 2×2 table."""
        weights, _ = self._weights(p)
        fibre = self._support(weights)
        return sympy.S.Zero if fibre is None else symbolic.hypergeometric_form(fibre, weights)

    @exclusive
    def expectation(self, p: Any = None, *, digits: int | None = None, method: str = "auto") -> Any:
        """The moment map, E[U_j] = p_j Z(β − a_j)/Z(β), in the shape of the data."""
        weights, bits = self._weights(p, digits)
        fibre = self._nonempty(weights, method)
        if bits:
            found = self._numerically(
                weights, bits, lambda p: values.confirmed(fibre.moments(p, 1, exact=False).mean, bits)
            )
            return self._arrange_numbers(found)
        if all(x.is_Rational for x in weights):
            found = map(
                values.to_rational, fibre.moments(list(map(values.to_fmpq, weights)), 1, exact=True).mean
            )
        else:
            found = map(symbolic.Polynomial(fibre, weights).mean, range(self._cells))
        return self._arrange(list(found), sympy.S.Zero)

    @exclusive
    def covariance(
        self, p: Any = None, *, digits: int | None = None, method: str = "auto"
    ) -> list[list[Any]]:
        """Cov(U_j, U_k) at [j][k], for columns j and k of A. It is the Fisher metric in log p."""
        weights, bits = self._weights(p, digits)
        fibre = self._nonempty(weights, method)
        if bits:
            return self._numerically(
                weights,
                bits,
                lambda p: values.rounded_covariance(fibre.moments(p, 2, exact=False).covariance, bits),
            )
        if all(x.is_Rational for x in weights):
            found = fibre.moments(list(map(values.to_fmpq, weights)), 2, exact=True).covariance
            return [list(map(values.to_rational, row)) for row in found]
        return symbolic.Polynomial(fibre, weights).covariance()

    @exclusive
    def probability(self, p: Any = None, u: Any = None, *, digits: int | None = None) -> Any:
        """P(U = u), by default for the observed table; 0 off the fibre."""
        (weights, bits), point = self._weights(p, digits), self._counts(u)
        event = (
            Fibre(self._cells, [Piece(range(self._cells), point)])
            if self._margins(point) == self.beta
            else None
        )
        return self._chance(event, weights, bits)

    @exclusive
    def cell_probability(self, cell: Any, count: int, p: Any = None, *, digits: int | None = None) -> Any:
        """P(U_j = count) = (p_j^count/count!) Z′(β − count·a_j)/Z(β), where Z′ is without the cell."""
        (weights, bits), j, count = self._weights(p, digits), self.column(cell), values.whole(count, "count")
        less = tuple(b - count * row[j] for row, b in zip(self.A, self.beta, strict=True))
        rest = fibre_of(self.A, less, [k for k, x in enumerate(weights) if k != j and x != 0])
        return self._chance(rest and Fibre(self._cells, [*rest.pieces, Piece([j], [count])]), weights, bits)

    def _chance(self, event: Fibre | None, weights: list[sympy.Expr], bits: int | None) -> Any:
        """The probability of a part of the fibre."""
        fibre = self._nonempty(weights)
        if event is None or any(count and x == 0 for count, x in zip(event.point(), weights, strict=True)):
            return mpmath.mpf(0) if bits else sympy.S.Zero

        def ratio(p: list[Any], exact: bool) -> Any:
            return event.moments(p, 0, exact=exact).normalizer / fibre.moments(p, 0, exact=exact).normalizer

        if bits:
            return self._numerically(weights, bits, lambda p: values.confirmed([ratio(p, False)], bits))[0]
        if all(x.is_Rational for x in weights):
            return values.to_rational(ratio(list(map(values.to_fmpq, weights)), True))
        return symbolic.Polynomial(fibre, weights).ratio(set(event.points()).__contains__)

    def column(self, cell: Any) -> int:
        """The column of A for a cell: its own number, or in a table also its index, such as (0, 1)."""
        if not (isinstance(cell, numbers.Integral) and 0 <= int(cell) < self._cells):
            raise InputError(
                f"{cell!r:.60} is not a cell; the columns of A are numbered 0 to {self._cells - 1}"
            )
        return int(cell)

    @exclusive
    def fibre(self) -> list[Vector]:
        """Every u ≥ 0 with Au = β, in lexicographic order."""
        fibre = self._support()
        return [] if fibre is None else fibre.points()

    @exclusive
    def fibre_size(self) -> int:
        """How many there are, without listing them."""
        fibre = self._support()
        return 0 if fibre is None else fibre.size()

    @exclusive
    def estimated_fibre_size(self) -> int:
        """A quick estimate of `fibre_size` from random paths, for a fibre too large to count."""
        from infogeo_sym.hypergeometric.network import Plan  # NumPy is slow to import

        return Plan(self.A, self.beta).estimated_size() or self.fibre_size()

    @cached
    def _kernel(self) -> Matrix:
        return lattice.kernel_basis(self.A, self._cells)

    def kernel_basis(self) -> Matrix:
        """A basis over Z of {v : Av = 0}, in Hermite normal form read from the last cell."""
        return self._kernel

    def odds_ratios(self, p: Any) -> list[Any]:
        """The odds ratios of p, exactly, laid out as those of `conditional_mle`."""
        return self._odds(self._weights(p)[0])

    def sample_odds_ratios(self, u: Any = None) -> list[Any]:
        """Those of the counts themselves. They are *not* the conditional MLE."""
        return self._odds(list(map(sympy.Integer, self._counts(u))))

    def _odds(self, p: Sequence[sympy.Expr]) -> list[Any]:
        def ratio(v: Vector | None) -> sympy.Expr:
            if v is None:
                return sympy.nan
            above, below = (
                math.prod(x ** (s * k) for x, k in zip(p, v, strict=True) if s * k > 0) for s in (1, -1)
            )
            return sympy.oo if below == 0 != above else above / below

        return for_each(ratio, self._contrasts())

    @exclusive
    def newton_polytope(self) -> NewtonPolytope:
        """The convex hull of the fibre."""
        return NewtonPolytope(self._nonempty())

    @exclusive
    def mle_exists(self, u: Any = None) -> bool:
        """Whether u is in the relative interior of the Newton polytope, decided exactly."""
        point = self._observed(u)
        if all(abs(x) <= count for v in self.kernel_basis() for x, count in zip(v, point, strict=True)):
            return True  # u ± v is in the fibre, for a basis of the whole kernel
        fibre = self._nonempty()
        return fibre.face(point).dimension == fibre.dimension

    @exclusive
    def conditional_mle(self, u: Any = None, *, digits: int = 15) -> ConditionalMLE:
        """The odds ratios at which E[U] = u, by default the observed table, with their standard errors."""
        point = self._observed(u)
        return ConditionalMLE(
            self._nonempty(),
            point,
            digits,
            basis=self.kernel_basis(),
            contrasts=self._contrasts(),
            read=self._contrast,
            arrange=self._arrange_numbers,
        )

    @exclusive
    def gaussian_limit(self, p: Any = None, *, digits: int = 15) -> GaussianLimit:
        """The normal approximation for large β. It costs the same at any size."""
        weights, _ = self._weights(p, digits)
        return GaussianLimit(
            self.A, self.beta, weights, digits, read=self._counts, arrange=self._arrange_numbers
        )

    def ips(self, p: Any = None, *, digits: int = 15) -> Any:
        """The limit m of iterative proportional scaling from p. It is near E[U], and not equal to it."""
        return self.gaussian_limit(p, digits=digits).mean

    @exclusive
    def manifold(self, names: Sequence[str | sympy.Symbol] | None = None) -> Hessian:
        """The family in the coordinates θ_k = log p^(v_k), for the rows v_k of `manifold_basis()`.

        Its potential is log Z up to a constant, so its metric is the covariance of the free cells.

        >>> AHypergeometric([[1, 1]], [3]).manifold().metric()
        g[theta, theta] = 3*exp(theta)/(exp(theta) + 1)**2
        """
        basis = self.manifold_basis()
        default = ["theta"] if len(basis) == 1 else self._coordinate_names(basis)
        chosen = (
            default if names is None else [names] if isinstance(names, str | sympy.Symbol) else list(names)
        )
        return symbolic.manifold(self._nonempty(), basis, chosen)

    @exclusive
    def manifold_basis(self) -> Matrix:
        """`kernel_basis()`, or for a Newton polytope thinner than the kernel, a basis of its directions."""
        normals = lattice.nullspace(self._nonempty().directions(), self._cells)
        return lattice.kernel_basis(list(map(lattice.primitive, normals)), self._cells)
