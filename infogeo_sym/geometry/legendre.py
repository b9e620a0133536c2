"""The Legendre structure of a dually flat manifold: affine coordinates θ and η, and potentials ψ and φ."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import sympy

from infogeo_sym.algebra.lock import cached, exclusive, without_caches
from infogeo_sym.algebra.ring import Element
from infogeo_sym.export.formula import Label
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components
from infogeo_sym.geometry.points import Points
from infogeo_sym.geometry.tensor import Tensor

if TYPE_CHECKING:
    from infogeo_sym.geometry.manifold import Manifold


class Legendre:
    """θ is affine for α = 1 and η for α = −1, with η = ∇ψ(θ), θ = ∇φ(η) and ψ + φ = θ·η.

    The arguments are elements of the chart's field; they are trusted to satisfy dψ = η·dθ.

    >>> import infogeo_sym as ig
    >>> ig.from_potential("exp(t)", parameters={"t": "R"}).legendre().phi.expr
    (t - 1)*exp(t)
    """

    def __init__(
        self,
        chart: Chart,
        theta: Sequence[Element],
        eta: Sequence[Element],
        psi: Element,
        conditions: Iterable[sympy.Basic] = (),
        *,
        manifold: Manifold | None = None,
    ) -> None:
        self.chart, self.conditions, self.manifold = chart, tuple(conditions), manifold
        self.thetas, self.etas, self.psi_element = tuple(theta), tuple(eta), psi

    __getstate__ = without_caches

    @cached
    def phi_element(self) -> Element:
        return self.chart.field.dot(zip(self.thetas, self.etas, strict=True)) - self.psi_element

    def _vector(self, elements: Sequence[Element], name: str, variance: str) -> Tensor:
        table = {(i,): element for i, element in enumerate(elements)}
        return Tensor(Components.of(self.chart, table, conditions=self.conditions), name, variance)

    @cached
    def theta(self) -> Tensor:
        """The e-affine (natural) coordinates θ^i, as functions of the chart's."""
        return self._vector(self.thetas, "theta", "u")

    @cached
    def eta(self) -> Tensor:
        """The m-affine (expectation) coordinates η_i = ∂ψ/∂θ^i."""
        return self._vector(self.etas, "eta", "d")

    @cached
    def psi(self) -> Tensor:
        """The potential ψ, whose Hessian in θ is the metric."""
        return Tensor.scalar(self.chart, self.psi_element, "psi", self.conditions)

    @cached
    def phi(self) -> Tensor:
        """The dual potential φ = θ·η − ψ."""
        return Tensor.scalar(self.chart, self.phi_element, "phi", self.conditions)

    def __repr__(self) -> str:
        return "\n".join(map(repr, (self.theta, self.eta, self.psi, self.phi)))

    def _repr_latex_(self) -> str:
        rows = r" \\ ".join(part.latex() for part in (self.theta, self.eta, self.psi, self.phi))
        return rf"$\displaystyle \begin{{gathered}} {rows} \end{{gathered}}$"

    @exclusive
    def divergence(self, p: Any, q: Any) -> Tensor:
        """The canonical (Bregman) divergence D(p, q) = ψ(p) + φ(q) − θ(p)·η(q).

        In an exponential or a mixture family this is KL(q‖p).
        """
        points = Points((self.chart, p), (self.chart, q))
        return Tensor.scalar(points.chart, self.between(points, 0, 1), Label("D"), self.needs(points))

    def between(self, points: Points, first: int, second: int) -> Element:
        """The canonical divergence between two of `points`."""
        p, q = points.at(first), points.at(second)
        pairs = ((q(theta) - p(theta), q(eta)) for theta, eta in zip(self.thetas, self.etas, strict=True))
        return p(self.psi_element) - q(self.psi_element) + points.field.dot(pairs)

    def needs(self, points: Points) -> list[sympy.Basic]:
        """The conditions at each of `points`."""
        return [c for k in range(len(points.values)) for c in points.conditions(k, self.conditions)]


@exclusive
def legendre(manifold: Manifold) -> Legendre:
    """The Legendre structure of a manifold that is flat for α = ±1 and has a positive definite metric."""
    from infogeo_sym.geometry import flatness  # it builds on the class above

    return flatness.structure(manifold)
