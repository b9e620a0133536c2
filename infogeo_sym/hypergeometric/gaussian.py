"""The Gaussian limit of an A-hypergeometric distribution."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import flint
import mpmath
import sympy
from flint import arb, arb_mat

from infogeo_sym.algebra.lock import cached, without_caches
from infogeo_sym.errors import DomainError
from infogeo_sym.hypergeometric import lattice, values
from infogeo_sym.hypergeometric.cones import real_support
from infogeo_sym.hypergeometric.lattice import Matrix, Vector, dot
from infogeo_sym.hypergeometric.scaling import scaled


class GaussianLimit:
    """An *approximation*: the normal law that U approaches as β grows.

    Its `mean` is the m with Am = β and the odds ratios of p, which is near E[U] and not equal to it. With
    M = diag(m) and Ā a kernel basis, its `covariance` is Āᵀ(Ā M⁻¹ Āᵀ)⁻¹Ā, indexed by the columns of A.

    >>> import infogeo_sym as ig
    >>> ig.ContingencyTable([[4, 7], [32, 5]]).gaussian_limit().mean[0]
    [mpf('8.25'), mpf('2.75')]
    """

    def __init__(
        self,
        rows: Matrix,
        beta: Vector,
        p: Sequence[sympy.Expr],
        digits: int,
        *,
        read: Callable[[Any], Vector],
        arrange: Callable[[Sequence[Any]], Any],
    ) -> None:
        self._bits, self._read, self._arrange = values.bits_for(digits), read, arrange
        allowed = [j for j, x in enumerate(p) if x != 0]
        support = real_support([tuple(row[j] for row in rows) for j in allowed], beta)
        if support is None:
            raise DomainError("no table, even of real numbers, has these margins and is 0 wherever p is")
        self._cells = [allowed[k] for k in support]
        self._rows, self._beta, self._p = rows, beta, p
        self._inner = lattice.columns(rows, self._cells)

    __getstate__ = without_caches

    @cached
    def _found(self) -> dict[int, list[arb]]:
        return {}

    def _scaled(self, bits: int) -> list[arb]:
        if bits not in self._found:

            def weights() -> list[arb]:
                return [values.to_ball(self._p[j], flint.ctx.prec) for j in self._cells]

            self._found[bits] = scaled(self._inner, self._beta, weights, bits)[0] if self._cells else []
        return self._found[bits]

    def _information(self, m: list[arb]) -> tuple[arb_mat, arb_mat]:
        """Ā and Ā M⁻¹ Āᵀ."""
        basis = lattice.kernel_basis(self._inner, len(m))
        kernel = arb_mat(len(basis), len(m), [x for row in basis for x in row])
        weighted = arb_mat(len(basis), len(m), [x / y for row in basis for x, y in zip(row, m, strict=True)])
        return kernel, weighted * kernel.transpose()

    @property
    def mean(self) -> Any:
        """m, in the shape of the data."""
        found = dict(zip(self._cells, self._scaled(self._bits + 24), strict=True))
        return self._arrange([values.rounded(found.get(j, arb(0)), self._bits) for j in range(len(self._p))])

    @property
    def covariance(self) -> list[list[mpmath.mpf]]:
        def attempt(working: int) -> list[list[mpmath.mpf]] | None:
            kernel, information = self._information(self._scaled(working))
            inner = (kernel.transpose() * information.inv(nonstop=True) * kernel).tolist()
            place, cells = {j: k for k, j in enumerate(self._cells)}, range(len(self._p))
            full = [
                [inner[place[a]][place[b]] if a in place and b in place else arb(0) for b in cells]
                for a in cells
            ]
            return values.rounded_covariance(full, self._bits)

        return values.raised(attempt, self._bits, 24)

    def density(self, u: Any) -> mpmath.mpf:
        """The approximation to P(u): det(Ā M⁻¹ Āᵀ/2π)^½ exp(−Σ (u_j − m_j)²/2m_j), and 0 off the fibre."""
        point = self._read(u)
        inside = [point[j] for j in self._cells]
        if sum(inside) < sum(point) or tuple(dot(row, point) for row in self._rows) != self._beta:
            return mpmath.mpf(0)

        def attempt(working: int) -> mpmath.mpf | None:
            m = self._scaled(working)
            _, information = self._information(m)
            distance = sum(
                ((count - x) * (count - x) / x for count, x in zip(inside, m, strict=True)), arb(0)
            )
            value = ((information / (2 * arb.pi())).det() * (-distance).exp()).sqrt()
            return values.rounded(value, self._bits) if values.accurate(value, self._bits) else None

        return values.raised(attempt, self._bits, 24)

    def __repr__(self) -> str:
        return f"<Gaussian approximation with mean {mpmath.nstr(self.mean, 8)}>"
