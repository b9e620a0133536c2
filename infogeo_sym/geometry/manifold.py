"""A statistical manifold (g, C) in one chart, and everything that follows from those two."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy

from infogeo_sym.algebra import powers
from infogeo_sym.algebra.lock import cached, exclusive, without_caches
from infogeo_sym.errors import InputError, SingularMetricError
from infogeo_sym.export.formula import Label
from infogeo_sym.geometry import formulas
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.checking import checkable
from infogeo_sym.geometry.components import Components, symmetric
from infogeo_sym.geometry.connection import Connection
from infogeo_sym.geometry.embedding import Embedding, read_embedding
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.proof.verdict import Verdict
from infogeo_sym.syntax import reading


class Manifold:
    """A metric g and a symmetric cubic form C. A subclass supplies them; each is derived once, on demand.

    α may be a number or a symbol everywhere: 1 is the exponential connection and −1 the mixture one.

    >>> import infogeo_sym as ig
    >>> plane = ig.from_metric([["1/s**2", 0], [0, "2/s**2"]], parameters={"m": "R", "s": "(0, oo)"})
    >>> plane.sectional_curvature(0, 1)
    K = -1/2
    """

    name: str | None = None
    embedding: Embedding | None = None  # how this manifold lies in the one that it was made from

    def __init__(self, chart: Chart) -> None:
        self.chart = chart

    __getstate__ = without_caches

    def derive_metric(self) -> Components:
        raise NotImplementedError

    def derive_cubic(self) -> Components:
        return Components(self.chart, 3, lambda *_: self.chart.field.zero, symmetric)

    @cached
    def g(self) -> Components:
        return self.embedding.pull_back(self.embedding.ambient.g) if self.embedding else self.derive_metric()

    @cached
    def c(self) -> Components:
        return self.embedding.pull_back(self.embedding.ambient.c) if self.embedding else self.derive_cubic()

    @cached
    def _inversion(self) -> tuple[Components, Components]:
        return formulas.invert(self.g)

    @property
    def g_inverse(self) -> Components:
        return self._inversion[0]

    @property
    def _determinant(self) -> Components:
        try:
            return self._inversion[1]
        except SingularMetricError as singular:
            if not vars(singular).get("proved"):
                raise
            return formulas.scalar(self.chart, self.chart.field.zero, self.g)

    @cached
    def _connections(self) -> dict[sympy.Expr, Connection]:
        return {}

    @property
    def coordinates(self) -> tuple[sympy.Symbol, ...]:
        return self.chart.coordinates

    @property
    def constants(self) -> tuple[sympy.Symbol, ...]:
        return self.chart.constants

    @property
    def dimension(self) -> int:
        return self.chart.dimension

    def __repr__(self) -> str:
        ranges = ", ".join(f"{x} in {self.chart.domain.range_of(x)}" for x in self.coordinates)
        return f"<{self.name or type(self).__name__}: {ranges}>"

    @checkable
    def metric(self) -> Tensor:
        """g_ij."""
        return Tensor(self.g, "g")

    @checkable
    def inverse_metric(self) -> Tensor:
        """g^ij."""
        return Tensor(self.g_inverse, "g", "uu")

    @checkable
    def cubic(self) -> Tensor:
        """C_ijk, the Amari–Chentsov tensor."""
        return Tensor(self.c, "C")

    @checkable
    def determinant(self) -> Tensor:
        """det g."""
        return Tensor(self._determinant, Label("det_g"))

    @checkable
    def volume_element(self) -> Tensor:
        """√|det g|."""
        return Tensor(
            self._determinant.map(lambda det: powers.sqrt(powers.absolute(det))), Label("sqrt_det_g")
        )

    @exclusive
    def nabla(self, alpha: Any = 0) -> Connection:
        """The α-connection as an object, Γ^(α) = Γ^(0) − (α/2) C."""
        expr = self.chart.scalar(alpha).expr
        return self._connections.setdefault(expr, Connection(self, alpha=expr))

    @exclusive
    def affine_connection(self, christoffel: Any) -> Connection:
        """Any connection, from Γ^k_ij at [k][i][j] or from a mapping of the non-zero ones by (k, i, j)."""
        return Connection(self, upper=self.tensor(christoffel, "udd").components)

    @checkable
    def connection(self, alpha: Any = 0) -> Tensor:
        """Γ^(α)_ij,k at [i, j, k]."""
        return self.nabla(alpha).connection()

    @checkable
    def christoffel(self, alpha: Any = 0) -> Tensor:
        """Γ^k_ij at [k, i, j]."""
        return self.nabla(alpha).christoffel()

    @checkable
    def riemann(self, alpha: Any = 0) -> Tensor:
        """R^l_kij at [l, k, i, j], where R(∂_i, ∂_j)∂_k = R^l_kij ∂_l."""
        return self.nabla(alpha).riemann()

    @checkable
    def ricci(self, alpha: Any = 0) -> Tensor:
        """Ric_jk = R^i_kij."""
        return self.nabla(alpha).ricci()

    @checkable
    def scalar_curvature(self, alpha: Any = 0) -> Tensor:
        """g^jk Ric_jk. Spheres are positive, and the normal family has −1."""
        return self.nabla(alpha).scalar_curvature()

    @checkable
    def sectional_curvature(self, i: Any = 0, j: Any = 1, alpha: Any = 0) -> Tensor:
        """K(i, j) = g_il R^l_jij / (g_ii g_jj − g_ij²); the normal family has −1/2."""
        return self.nabla(alpha).sectional_curvature(i, j)

    def covariant_derivative(self, tensor: Any, alpha: Any = 0) -> Tensor:
        """∇^(α) t, with the direction as the first index; ∇^(α) g = α C."""
        return self.nabla(alpha).covariant_derivative(tensor)

    def geodesic_equations(self, alpha: Any = 0, *, time: sympy.Symbol | None = None) -> list[sympy.Eq]:
        """ξ″^k + Γ^k_ij ξ′^i ξ′^j = 0."""
        return self.nabla(alpha).geodesic_equations(time)

    def is_flat(self, alpha: Any = 0) -> Verdict:
        """Whether R^(α) vanishes; for a symbol α, whether it does for all its values."""
        return self.nabla(alpha).is_flat()

    def has_constant_curvature(self, alpha: Any = 0) -> Verdict:
        """Whether R^l_kij = K (g_jk δ^l_i − g_ik δ^l_j) for a constant K."""
        return self.nabla(alpha).has_constant_curvature()

    @exclusive
    def tensor(self, values: Any, variance: str = "") -> Tensor:
        """A tensor of your own, from nested lists or a mapping of its non-zero components by index.

        `variance` has a letter for each axis: u for an upper index, d for a lower one.
        """
        chart = self.chart
        if isinstance(values, Tensor):
            if values.chart is chart:
                return values
            values, variance = values.expr, variance or values.variance
        if set(variance) - set("ud"):
            raise InputError(f"variance is a word of the letters u and d, such as 'udd', not {variance!r}")
        if not isinstance(values, Mapping):
            table = reading.array(values, (chart.dimension,) * len(variance), chart.read, "the tensor")
            return Tensor(Components.of(chart, table), "T", variance)
        keys = [key if isinstance(key, tuple) else (key,) for key in values]
        if any(len(key) != len(variance) for key in keys):
            raise InputError(f"each component needs {len(variance)} indices")
        table = {
            tuple(map(chart.axis, key)): chart.read(v) for key, v in zip(keys, values.values(), strict=True)
        }
        entries = Components(
            chart, len(variance), lambda *index: chart.field.convert(table.get(index, sympy.S.Zero))
        )
        return Tensor(entries, "T", variance)

    def raise_index(self, tensor: Tensor, axis: int = 0) -> Tensor:
        """The tensor with one lower index raised by g^ij, and left in its place."""
        return self._move_index(tensor, axis, "d", "u", self.g_inverse)

    def lower_index(self, tensor: Tensor, axis: int = 0) -> Tensor:
        """The tensor with one upper index lowered by g_ij, and left in its place."""
        return self._move_index(tensor, axis, "u", "d", self.g)

    def _move_index(self, tensor: Tensor, axis: int, old: str, new: str, matrix: Components) -> Tensor:
        t = self.tensor(tensor)
        if not -t.rank <= axis < t.rank or t.variance[axis] != old:
            raise InputError(
                f"axis {axis} of this tensor is not {'an upper' if old == 'u' else 'a lower'} index"
            )
        axis %= t.rank
        variance = t.variance[:axis] + new + t.variance[axis + 1 :]
        return Tensor(formulas.contract(t.components, axis, matrix), t.label, variance)

    @exclusive
    def submanifold(
        self, old_in_terms_of_new: Any, parameters: Any, *, constants: Any = None, where: Any = None
    ) -> Any:
        """The manifold that a map from new parameters traces out, with the induced g and C.

        The map lists the old coordinates or names those that change; the old constants carry over.
        """
        embedding = read_embedding(self, old_in_terms_of_new, parameters, constants, where)
        inner = self.restricted(embedding)
        inner.embedding = embedding
        return inner

    def reparametrize(
        self, old_in_terms_of_new: Any, parameters: Any, *, constants: Any = None, where: Any = None
    ) -> Any:
        """The same manifold in another chart. With fewer parameters this is `submanifold`."""
        return self.submanifold(old_in_terms_of_new, parameters, constants=constants, where=where)

    def restricted(self, embedding: Embedding) -> Manifold:
        """A manifold of this kind on the embedding's chart."""
        return Manifold(embedding.chart)

    def legendre(self) -> Any:
        """The dual coordinates θ and η and the potentials ψ and φ of a dually flat manifold."""
        from infogeo_sym.geometry.legendre import legendre

        return legendre(self)

    def distance(self, p: Any, q: Any, **options: Any) -> Tensor:
        """The Fisher–Rao distance between two points, each a sequence of numbers or symbols."""
        from infogeo_sym.geometry.distance import distance

        return distance(self, p, q, **options)

    @checkable
    def bias(self) -> Tensor:
        """n times the first-order (Cox–Snell) bias of the maximum-likelihood estimator."""
        from infogeo_sym.geometry.inference import bias

        return bias(self)

    def geodesic(self, start: Any, end: Any = None, **options: Any) -> Any:
        """The numeric α-geodesic to `end`, or with an initial `velocity`; call it with times for points."""
        from infogeo_sym.geometry.geodesics import geodesic

        return geodesic(self, start, end, **options)

    def parallel_transport(self, tangent: Any, start: Any = None, end: Any = None, **options: Any) -> Any:
        """A vector carried by ∇^(α) along the α-geodesic between two points, or `along` a curve."""
        from infogeo_sym.geometry.geodesics import parallel_transport

        return parallel_transport(self, tangent, start, end, **options)

    def to_geomstats(self, *, constants: Any = None) -> Any:
        """This manifold as a geomstats space, equipped with its metric."""
        from infogeo_sym.geometry.geodesics import to_geomstats

        return to_geomstats(self, constants=constants)

    def cramer_rao(self, estimand: Any = None, other: Any = None, *, n: Any = 1) -> Tensor:
        """The least covariance of an unbiased estimator from n draws, g⁻¹/n or J g⁻¹ Jᵀ/n."""
        from infogeo_sym.geometry.inference import cramer_rao

        return cramer_rao(self, estimand, other, n=n)

    def jeffreys_prior(self, *, normalize: bool = False) -> Tensor:
        """√det g; with `normalize`, divided by its integral."""
        return self.alpha_parallel_prior(0, normalize=normalize)

    def alpha_parallel_prior(self, alpha: Any = 0, *, normalize: bool = False) -> Tensor:
        """The density that ∇^(α) preserves. If there is none, the error carries the `obstruction`."""
        from infogeo_sym.geometry.inference import alpha_parallel_prior

        return alpha_parallel_prior(self, alpha, normalize=normalize)

    def embedding_curvature(self, alpha: Any = 1) -> tuple[Tensor, ...]:
        """H^k_ab at [k][a, b] for a submanifold, with k an axis of the ambient manifold."""
        from infogeo_sym.geometry.inference import embedding_curvature

        return embedding_curvature(self, alpha)

    def squared_embedding_curvature(self, alpha: Any = 1) -> Tensor:
        """g^ac g^bd ⟨H_ab, H_cd⟩ for a submanifold."""
        from infogeo_sym.geometry.inference import squared_embedding_curvature

        return squared_embedding_curvature(self, alpha)
