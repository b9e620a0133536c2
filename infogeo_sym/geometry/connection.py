"""An affine connection beside a metric: its curvature, torsion, dual and geodesics."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy

from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached, exclusive, without_caches
from infogeo_sym.algebra.zero import is_nonzero
from infogeo_sym.errors import InputError, StructureError
from infogeo_sym.export.formula import Label
from infogeo_sym.geometry import components as symmetries
from infogeo_sym.geometry import formulas
from infogeo_sym.geometry.components import Components
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.proof.vanishing import vanishes
from infogeo_sym.proof.verdict import Verdict

if TYPE_CHECKING:
    from infogeo_sym.geometry.manifold import Manifold


class Connection:
    """∇, with ∇_i ∂_j = Γ^k_ij ∂_k. Get one from `Manifold.nabla` or `Manifold.affine_connection`."""

    def __init__(
        self,
        manifold: Manifold,
        *,
        alpha: sympy.Expr | None = None,
        upper: Components | None = None,
        lower: Components | None = None,
    ) -> None:
        self.manifold, self.chart, self.alpha = manifold, manifold.chart, alpha
        self._given_upper, self._given_lower = upper, lower

    __getstate__ = without_caches

    def _label(self, letter: str, *, comma: bool = False) -> Label:
        return Label(letter, order=None if self.alpha == 0 else self.alpha, comma=comma)

    @cached
    def lower(self) -> Components:
        """Γ_ij,k."""
        m = self.manifold
        if self._given_upper is not None:
            lowered = formulas.contract(self._given_upper, 0, m.g)
            return Components(self.chart, 3, lambda i, j, k: lowered[k, i, j], conditions=lowered.conditions)
        if self._given_lower is not None:
            return self._given_lower
        if self.alpha == 0:
            return formulas.levi_civita(m.g)
        return formulas.alpha_connection(m.nabla(0).lower, m.c, self.chart.field.convert(self.alpha))

    @cached
    def upper(self) -> Components:
        """Γ^k_ij."""
        return self._given_upper or formulas.raised_connection(self.lower, self.manifold.g_inverse)

    def _brief(self, t: Components) -> Components:
        """Among unevaluated integrals nothing cancels, so from three dimensions on parts are named, not
        expanded.
        """
        return t.map(self.chart.field.named) if self._is_open else t

    @cached
    def _is_open(self) -> bool:
        g, field = self.manifold.g, self.chart.field
        kinds = (generator.kind for index in g.independent() for generator in field.members(g[index].support))
        return self.chart.dimension > 2 and "integral" in kinds

    @cached
    def _inverse(self) -> Components:
        return self._brief(self.manifold.g_inverse)

    @cached
    def _lowered_curvature(self) -> Components:
        upper = (
            self._brief(formulas.raised_connection(self.lower, self._inverse))
            if self._is_open
            else self.upper
        )
        return self._brief(formulas.lowered_riemann(self.lower, self.dual().lower, upper))

    @cached
    def curvature(self) -> Components:
        """R^l_kij, from whichever of Γ^k_ij and Γ_ij,k is smaller.

        Raising an index shrinks the multivariate normal's Γ a hundredfold and swells Dirichlet's as much.
        """

        def size(t: Components) -> int:
            return sum(entry.size**2 for entry in {t[index] for index in t.independent()})

        if self._given_upper is not None or (not self._is_open and size(self.upper) <= size(self.lower)):
            return formulas.riemann(self.upper)
        return formulas.contract(self._lowered_curvature, 0, self._inverse, symmetries.skew_in_last_pair)

    @cached
    def _ricci(self) -> Components:
        return formulas.ricci(
            self.curvature, symmetries.symmetric if self.alpha == 0 else symmetries.unsymmetric
        )

    @exclusive
    def dual(self) -> Connection:
        """∇*, with ∂_i g_jk = Γ_ij,k + Γ*_ik,j."""
        if self.alpha is not None:
            return self.manifold.nabla(-self.alpha)
        return Connection(self.manifold, lower=formulas.dual_connection(self.manifold.g, self.lower))

    def connection(self) -> Tensor:
        """Γ_ij,k at [i, j, k]."""
        return Tensor(self.lower, self._label("Gamma", comma=True))

    def christoffel(self) -> Tensor:
        """Γ^k_ij at [k, i, j]."""
        return Tensor(self.upper, self._label("Gamma"), "udd")

    def torsion(self) -> Tensor:
        """T^k_ij = Γ^k_ij − Γ^k_ji at [k, i, j]."""
        return Tensor(formulas.torsion(self.upper), "T", "udd")

    def riemann(self) -> Tensor:
        """R^l_kij at [l, k, i, j], where R(∂_i, ∂_j)∂_k = R^l_kij ∂_l."""
        return Tensor(self.curvature, self._label("R"), "uddd")

    def ricci(self) -> Tensor:
        """Ric_jk = R^i_kij."""
        return Tensor(self._ricci, self._label("Ric"))

    @exclusive
    def scalar_curvature(self) -> Tensor:
        """g^jk Ric_jk; spheres are positive."""
        return Tensor(formulas.trace(self._ricci, self._inverse), self._label("R"))

    @exclusive
    def sectional_curvature(self, i: Any = 0, j: Any = 1) -> Tensor:
        """K(i, j) = g_il R^l_jij / (g_ii g_jj − g_ij²)."""
        if self.chart.dimension < 2:
            raise StructureError("a curve has no planes, so no sectional curvature; it is flat for every α")
        g, i, j = self.manifold.g, self.chart.axis(i), self.chart.axis(j)
        area = g[i, i] * g[j, j] - g[i, j] ** 2
        if not is_nonzero(area):
            raise InputError("these two coordinates span no plane of non-zero area; choose two others")
        lowered = self._lowered_curvature
        return Tensor(formulas.scalar(self.chart, lowered[i, j, i, j] / area, lowered), self._label("K"))

    @exclusive
    def covariant_derivative(self, tensor: Any) -> Tensor:
        """∇t, with the direction as the first index."""
        t = self.manifold.tensor(tensor)
        return Tensor(
            formulas.covariant_derivative(t.components, t.variance, self.upper), "nabla_T", "d" + t.variance
        )

    @exclusive
    def geodesic_equations(self, time: sympy.Symbol | None = None) -> list[sympy.Eq]:
        """ξ″^k + Γ^k_ij ξ′^i ξ′^j = 0, with each coordinate a function of `time`."""
        chart = self.chart
        time = time or sympy.Symbol(
            next(n for n in ("t", "s", "tau", "time_") if n not in chart.names), real=True
        )
        path = {x: sympy.Function(x.name)(time) for x in chart.coordinates}
        speeds = [function.diff(time) for function in path.values()]
        pairs = [(i, j) for i in chart.axes for j in chart.axes if i <= j]

        def force(k: int, i: int, j: int) -> sympy.Expr:
            weight = self.upper[k, i, j] + self.upper[k, j, i] if i < j else self.upper[k, i, i]
            return replace_symbols(weight.expr, path) * speeds[i] * speeds[j]

        return [
            sympy.Eq(sympy.Add(speeds[k].diff(time), *(force(k, *ij) for ij in pairs)), 0, evaluate=False)
            for k in chart.axes
        ]

    @exclusive
    def is_flat(self) -> Verdict:
        """Whether curvature and torsion both vanish."""
        return self._vanishing("is flat", T=formulas.torsion(self.upper), R=self.curvature)

    @exclusive
    def has_constant_curvature(self) -> Verdict:
        """Whether R^l_kij = K (g_jk δ^l_i − g_ik δ^l_j) for a constant K, which `sectional_curvature`
        gives.
        """
        chart, g, n = self.chart, self.manifold.g, self.chart.dimension
        mean = formulas.trace(self._ricci, self.manifold.g_inverse).map(lambda r: r / max(n * (n - 1), 1))

        def excess(l: int, k: int, i: int, j: int) -> Element:
            return self.curvature[l, k, i, j] - mean[()] * (g[j, k] * int(l == i) - g[i, k] * int(l == j))

        rest = Components(chart, 4, excess, symmetries.skew_in_last_pair, self.curvature.conditions)
        return self._vanishing("has constant curvature", dK=formulas.derivative(mean), R=rest)

    def _vanishing(self, claim: str, **tensors: Components) -> Verdict:
        names = self.chart.coordinates
        parts = (
            (f"{letter}[{', '.join(str(names[i]) for i in index)}]", t[index], self.chart.field.zero)
            for letter, t in tensors.items()
            for index in t.independent()
        )
        domain = self.chart.domain.restricted((*names, *self.chart.constants))
        domain = domain.extended({}, symmetries.needs(*tensors.values()))
        return vanishes(parts, domain, f"the connection {claim}")
