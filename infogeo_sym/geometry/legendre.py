"""The Legendre structure of a dually flat manifold: affine coordinates θ and η, and potentials ψ and φ."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import sympy

from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached, exclusive, without_caches
from infogeo_sym.errors import InputError
from infogeo_sym.export.formula import Label
from infogeo_sym.geometry import formulas, projection
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, Index, symmetric
from infogeo_sym.geometry.constructors import Hessian
from infogeo_sym.geometry.embedding import Embedding
from infogeo_sym.geometry.inversion import Inverse, invert
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.points import Point, Points
from infogeo_sym.geometry.presentation import by_terms, rationalised
from infogeo_sym.geometry.projection import Projection
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import symbol_for


class Pythagoras(NamedTuple):
    """first + second = whole + defect, and the defect vanishes at a right angle."""

    whole: Tensor
    first: Tensor
    second: Tensor
    defect: Tensor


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

    def __getstate__(self) -> dict[str, Any]:
        """Elements travel as formulas, since the chart makes a new field."""
        parts = {name: [entry.expr for entry in getattr(self, name)] for name in ("thetas", "etas")}
        return without_caches(self) | parts | {"psi_element": self.psi_element.expr}

    def __setstate__(self, state: dict[str, Any]) -> None:
        convert = state["chart"].field.convert
        parts = {name: tuple(map(convert, state[name])) for name in ("thetas", "etas")}
        self.__dict__.update(state | parts | {"psi_element": convert(state["psi_element"])})

    @cached
    def phi_element(self) -> Element:
        return self.chart.field.dot(zip(self.thetas, self.etas, strict=True)) - self.psi_element

    def _vector(self, elements: Sequence[Element], name: str, variance: str) -> Tensor:
        table: dict[Index, Element] = {(i,): element for i, element in enumerate(elements)}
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
        return Tensor.scalar(self.chart, by_terms(self.psi_element), "psi", self.conditions)

    @cached
    def phi(self) -> Tensor:
        """The dual potential φ = θ·η − ψ."""
        return Tensor.scalar(self.chart, by_terms(self.phi_element), "phi", self.conditions)

    def __repr__(self) -> str:
        return "\n".join(map(repr, (self.theta, self.eta, self.psi, self.phi)))

    def _repr_latex_(self) -> str:
        rows = r" \\ ".join(part.latex() for part in (self.theta, self.eta, self.psi, self.phi))
        return rf"$\displaystyle \begin{{gathered}} {rows} \end{{gathered}}$"

    def mean_bounds(self, eta: Sequence[sympy.Symbol]) -> list[sympy.Basic]:
        """Inequalities that η is known to satisfy, for a domain that has no closed form."""
        return []

    def _names(self, letter: str) -> list[str]:
        return [letter] if self.chart.dimension == 1 else [f"{letter}{i + 1}" for i in self.chart.axes]

    @cached
    def theta_inverse(self) -> Inverse:
        merit = self.phi_element, self.etas
        names = self._names("theta")
        return invert(
            self.chart, self.thetas, names, conditions=self.conditions, merit=merit, suffix="of_theta"
        )

    @cached
    def eta_inverse(self) -> Inverse:
        merit = self.psi_element, self.thetas
        names = self._names("eta")
        return invert(
            self.chart, self.etas, names, conditions=self.conditions, merit=merit, bounds=self.mean_bounds
        )

    @cached
    def _sides(self) -> dict[Any, Any]:
        return {}

    def _side(self, *, dual: bool) -> Potential:
        if dual not in self._sides:
            self._sides[dual] = Potential(self, dual=dual)
        return self._sides[dual]

    @exclusive
    def dual(self) -> Manifold:
        """The Hessian manifold of φ in the coordinates η: its metric is g⁻¹ and its cubic form is ∂∂∂φ.

        It swaps the two connections, so its own `legendre()` has θ and η, and ψ and φ, exchanged.
        """
        return self._side(dual=True)

    @exclusive
    def primal(self) -> Manifold:
        """The Hessian manifold of ψ in the coordinates θ; the manifold itself if those are its own."""
        own = self.thetas == tuple(map(self.chart.field.symbol, self.chart.coordinates))
        return self.manifold if own and self.manifold is not None else self._side(dual=False)

    @property
    def psi_of_theta(self) -> Tensor:
        """ψ as a function of θ; its `domain` is that of θ."""
        inverse = self.theta_inverse
        return Tensor.scalar(inverse.chart, by_terms(inverse.carry(self.psi_element)), "psi")

    @property
    def phi_of_eta(self) -> Tensor:
        """φ as a function of η; its `domain` is that of η."""
        inverse = self.eta_inverse
        return Tensor.scalar(inverse.chart, by_terms(inverse.carry(self.phi_element)), "phi")

    @exclusive
    def from_theta(self, theta: Any) -> Point:
        """The point that has the given θ."""
        return self._located(self.theta_inverse, theta)

    @exclusive
    def from_eta(self, eta: Any) -> Point:
        """The point that has the given η."""
        return self._located(self.eta_inverse, eta)

    def _located(self, inverse: Inverse, values: Any) -> Point:
        points = Points((inverse.chart, values))
        target = [points.field.convert(points.values[0][y]) for y in inverse.chart.coordinates]
        return Point(self.chart.coordinates, points.chart, *inverse.at(points, 0, target))

    def _axes(self, keys: Any) -> frozenset[int]:
        return frozenset(map(self.chart.axis, keys if reading.is_sequence(keys) else [keys]))

    def mixed_inverse(self, axes: frozenset[int]) -> Inverse:
        """The chart of η_i on the given axes and θ^i on the others."""
        if len(axes) in (0, self.chart.dimension):
            return self.eta_inverse if axes else self.theta_inverse
        if axes not in self._sides:
            forward = [(self.etas if i in axes else self.thetas)[i] for i in self.chart.axes]
            names = [self._names("eta" if i in axes else "theta")[i] for i in self.chart.axes]
            self._sides[axes] = invert(
                self.chart, forward, names, conditions=self.conditions, suffix="of_mixed"
            )
        return self._sides[axes]

    @exclusive
    def mixed(self, eta: Any) -> Manifold:
        """The manifold in mixed coordinates: η_i at the positions `eta`, θ^i elsewhere.

        Its metric is block diagonal.
        """
        inverse = self.mixed_inverse(self._axes(eta))
        ambient, values = self.manifold, inverse.values
        if ambient is None:
            ambient = self.primal()
            values = {y: inverse.carry(t).expr for y, t in zip(ambient.coordinates, self.thetas, strict=True)}
        manifold = Manifold(inverse.chart)
        manifold.embedding = Embedding(ambient, inverse.chart, values)
        return manifold

    def e_geodesic(self, p: Any, q: Any, time: Any = None) -> Point:
        """The point at a time from 0 to 1 on the path from p to q that is straight in θ.

        `time` is a number or a symbol, by default t; it comes first among the result's arguments.
        """
        return self._geodesic(p, q, time, dual=False)

    def m_geodesic(self, p: Any, q: Any, time: Any = None) -> Point:
        """The same for the path that is straight in η."""
        return self._geodesic(p, q, time, dual=True)

    @exclusive
    def _geodesic(self, p: Any, q: Any, time: Any, *, dual: bool) -> Point:
        ends, span = ((self.chart, p), (self.chart, q)), Range(sympy.S.Zero, sympy.S.One, False, True, True)
        if time is None:
            taken = Points(*ends).chart.names | self.chart.names
            time = next(name for name in ("t", "s", "tau", "time", "time_") if name not in taken)
        time = reading.expression(time, {}, invent=lambda name: symbol_for(name, span))
        if time.free_symbols and not time.is_Symbol:
            raise InputError(f"the time is a number or one symbol, not {time}")
        points = Points(*ends, leading={time: span} if time.is_Symbol else None)
        t, start, end = points.field.convert(time), points.at(0), points.at(1)
        own, inverse = (self.etas, self.eta_inverse) if dual else (self.thetas, self.theta_inverse)
        values, conditions = inverse.at(points, 0, [start(a) + t * (end(a) - start(a)) for a in own])
        return Point(self.chart.coordinates, points.chart, values, (*self.needs(points), *conditions))

    @exclusive
    def m_projection(self, p: Any, onto: Any = None, *, theta: Mapping[Any, Any] | None = None) -> Projection:
        """The point r that minimises D(r, p) = KL(p‖r), on a `submanifold` or where some θ^i are fixed."""
        return projection.project(self, p, onto, theta, dual=False)

    @exclusive
    def e_projection(self, p: Any, onto: Any = None, *, eta: Mapping[Any, Any] | None = None) -> Projection:
        """The point r that minimises D(p, r) = KL(r‖p), on a `submanifold` or where some η_i are fixed."""
        return projection.project(self, p, onto, eta, dual=True)

    @exclusive
    def pythagoras(self, p: Any, q: Any, r: Any) -> Pythagoras:
        """KL(p‖r), KL(p‖q), KL(q‖r) and the defect (η_p − η_q)·(θ_r − θ_q), where KL(p‖r) is D(r, p).

        The defect vanishes if the m-geodesic from p meets the e-geodesic to r at a right angle at q.
        """
        points = Points(*((self.chart, point) for point in (p, q, r)))
        whole, first, second = (self.between(points, *pair) for pair in ((2, 0), (1, 0), (2, 1)))
        parts = map(by_terms, (whole, first, second, first + second - whole))
        return Pythagoras(*(Tensor.scalar(points.chart, part, "D", self.needs(points)) for part in parts))

    @exclusive
    def jensen(self, p: Any, q: Any, weight: Any = "1/2") -> Tensor:
        """Jensen's divergence wψ(p) + (1 − w)ψ(q) − ψ(wθ_p + (1 − w)θ_q).

        In an exponential family this is −log ∫ p^w q^(1−w).
        """
        points = Points((self.chart, p), (self.chart, q))
        gap, conditions = self.jensen_gap(points, points.chart.scalar(weight))
        return Tensor.scalar(points.chart, by_terms(gap), "J", (*self.needs(points), *conditions))

    def jensen_gap(self, points: Points, w: Element) -> tuple[Element, list[sympy.Basic]]:
        """Jensen's divergence between two `points`, and the conditions for the mean of their θ to be one."""
        first, second, psi = points.at(0), points.at(1), self.psi_element
        middle = [w * first(theta) + (1 - w) * second(theta) for theta in self.thetas]
        values, conditions = self.theta_inverse.at(points, 0, middle)
        return w * first(psi) + (1 - w) * second(psi) - points.move(0, values)(psi), conditions

    @exclusive
    def divergence(self, p: Any, q: Any) -> Tensor:
        """The canonical (Bregman) divergence D(p, q) = ψ(p) + φ(q) − θ(p)·η(q).

        In an exponential or a mixture family this is KL(q‖p).
        """
        points = Points((self.chart, p), (self.chart, q))
        return Tensor.scalar(
            points.chart, by_terms(self.between(points, 0, 1)), Label("D"), self.needs(points)
        )

    def between(self, points: Points, first: int, second: int) -> Element:
        """The canonical divergence between two of `points`."""
        p, q = points.at(first), points.at(second)
        pairs = ((q(theta) - p(theta), q(eta)) for theta, eta in zip(self.thetas, self.etas, strict=True))
        return p(self.psi_element) - q(self.psi_element) + points.field.dot(pairs)

    def needs(self, points: Points) -> list[sympy.Basic]:
        """The conditions at each of `points`."""
        return [c for k in range(len(points.values)) for c in points.conditions(k, self.conditions)]


class Potential(Hessian):
    """One side of a Legendre structure as a Hessian manifold: ψ in θ, or if `dual` φ in η.

    g is the derivative of the known gradient, which stays exact when the potential is implicit.
    """

    def __init__(self, source: Legendre, *, dual: bool) -> None:
        self.source, self.is_dual = source, dual
        self.inverse = source.eta_inverse if dual else source.theta_inverse
        super().__init__(self.inverse.chart, (source.phi_of_eta if dual else source.psi_of_theta).expr)

    @cached
    def structure(self) -> Legendre:
        return _Side(self)

    def derive_metric(self) -> Components:
        return formulas.derivative(self.structure.eta.components, symmetric)


class _Side(Legendre):
    """The structure of a `Potential`, whose dual is the other side of the same source."""

    def __init__(self, side: Potential) -> None:
        source, carry, chart = side.source, side.inverse.carry, side.chart
        gradient = source.thetas if side.is_dual else source.etas
        potential = carry(source.phi_element if side.is_dual else source.psi_element)
        theta = [chart.field.symbol(y) for y in chart.coordinates]
        super().__init__(
            chart, theta, [rationalised(carry(entry)) for entry in gradient], potential, manifold=side
        )
        self.side = side

    @cached
    def eta_inverse(self) -> Inverse:
        source = self.side.source
        other, own = (
            (source.theta_inverse, source.etas) if self.side.is_dual else (source.eta_inverse, source.thetas)
        )
        values = {y: other.carry(a).expr for y, a in zip(self.chart.coordinates, own, strict=True)}
        return Inverse(self.chart, other.chart, values)

    @property
    def phi_of_eta(self) -> Tensor:
        return self.side.source.psi_of_theta if self.side.is_dual else self.side.source.phi_of_eta

    def dual(self) -> Manifold:
        return self.side.source.primal() if self.side.is_dual else self.side.source.dual()


@exclusive
def legendre(manifold: Manifold) -> Legendre:
    """The Legendre structure of a manifold that is flat for α = ±1 and has a positive definite metric."""
    from infogeo_sym.geometry import flatness  # it builds on the class above

    memory = manifold.chart.field.tables
    if (manifold, "flat") not in memory:
        memory[manifold, "flat"] = flatness.structure(manifold)
    return memory[manifold, "flat"]
