"""Manifolds made of undefined functions. What is proved on one is a theorem in its dimension."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

import sympy

from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached, exclusive
from infogeo_sym.errors import InputError, LimitError
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, symmetric
from infogeo_sym.geometry.constructors import Given, Hessian, Induced
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.proof.hazards import with_exact_steps
from infogeo_sym.proof.instances import generic

__all__ = ["abstract_density", "abstract_divergence", "abstract_metric", "abstract_potential"]

DIMENSION = 4  # curvature divides by the square of a general determinant; R^l_kij takes a minute at 4
OUTCOMES = 12


class General:
    """`generality` words the scope of a proof; `instances` are the functions tried against a false claim."""

    generality: str
    instances: Mapping[Any, sympy.Lambda]


class AbstractPotential(Hessian, General):
    """The Hessian manifold of an undefined ψ."""


class AbstractMetric(Given, General):
    """The manifold of undefined g_ij and C_ijk."""


class AbstractDivergence(Induced, General):
    """The manifold that an undefined divergence induces."""


def _count(value: Any, what: str, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise InputError(f"{what} must be a whole number, {least} or more, not {value!r}")
    if value > most:
        raise LimitError(f"{what} of an abstract manifold is at most {most}, not {value}")
    return value


def _chart(dimension: int, stem: str, sample: Mapping[sympy.Symbol, Range] | None = None) -> Chart:
    count = _count(dimension, "the dimension", 1, DIMENSION)
    coordinates = sympy.symbols(f"{stem}1:{count + 1}", real=True)
    return Chart(coordinates, (), Domain({**dict.fromkeys(coordinates, Range()), **(sample or {})}))


def _functions(letter: str, chart: Chart, rank: int) -> dict[tuple[int, ...], Any]:
    indices = itertools.combinations_with_replacement(chart.axes, rank)
    return {i: sympy.Function(letter + "".join(str(k + 1) for k in i), real=True) for i in indices}


def _definite(
    functions: Mapping[tuple[int, ...], Any], variables: tuple[sympy.Symbol, ...]
) -> dict[Any, Any]:
    """A matrix of functions whose diagonal dominates, so that it is positive definite everywhere."""

    def entry(seed: int, i: int, j: int) -> sympy.Expr:
        value = generic(variables, seed)
        return 1 + value if i == j else 1 / (DIMENSION + value)

    return {f: sympy.Lambda(variables, entry(seed, *ij)) for seed, (ij, f) in enumerate(functions.items())}


def abstract_potential(dimension: int) -> AbstractPotential:
    """The dually flat space of any smooth ψ(θ) with an invertible Hessian.

    >>> import infogeo_sym as ig
    >>> claim = "D(P, Q) + D(Q, R) - D(P, R) = (theta^i(P) - theta^i(Q)) (eta_i(R) - eta_i(Q))"
    >>> ig.verify(claim, on=abstract_potential(2)).status
    'proved'
    """
    chart, psi = _chart(dimension, "theta"), sympy.Function("psi", real=True)
    manifold = AbstractPotential(chart, psi(*chart.coordinates))
    manifold.generality = (
        f"for every smooth potential psi with an invertible Hessian in dimension {dimension}"
    )
    manifold.instances = {psi: sympy.Lambda(chart.coordinates, generic(chart.coordinates, 0))}
    return manifold


@exclusive
def abstract_metric(dimension: int) -> AbstractMetric:
    """The statistical manifold of any smooth invertible g_ij, definite or not, and any symmetric C_ijk."""
    chart = _chart(dimension, "xi")
    metric, cubic = _functions("g", chart, 2), _functions("C", chart, 3)
    manifold = AbstractMetric(
        *(
            Components.of(chart, {index: f(*chart.coordinates) for index, f in table.items()}, symmetric)
            for table in (metric, cubic)
        )
    )
    manifold.generality = f"for every smooth invertible g and symmetric C in dimension {dimension}"
    manifold.instances = _definite(metric, chart.coordinates)
    return manifold


def abstract_divergence(dimension: int) -> AbstractDivergence:
    """The geometry of any smooth D(ξ, ξ′) that vanishes with its gradient at ξ′ = ξ.

    By Taylor's theorem such a D is h_ij(ξ, ξ′)(ξ − ξ′)^i (ξ − ξ′)^j/2 for smooth h_ij, which stay undefined.
    """
    chart = _chart(dimension, "xi")
    first, weights = chart.coordinates, _functions("h", chart, 2)
    second = tuple(sympy.Symbol(f"{x.name}'", real=True) for x in first)
    step = [x - y for x, y in zip(first, second, strict=True)]
    terms = (h(*first, *second) * step[i] * step[j] / (1 + (i == j)) for (i, j), h in weights.items())
    manifold = AbstractDivergence(chart, sympy.Add(*terms), second)
    manifold.generality = f"for every smooth divergence with an invertible metric in dimension {dimension}"
    manifold.instances = _definite(weights, (*first, *second))
    return manifold


class AbstractDensity(Manifold, General):
    """Any smooth positive probabilities of the outcomes x = 0, 1, …: w(x, ξ), and the rest at x = 0."""

    def __init__(self, dimension: int, outcomes: int) -> None:
        self.outcome = x = sympy.Symbol("x", integer=True, nonnegative=True)
        last = sympy.Integer(outcomes - 1)
        super().__init__(_chart(dimension, "xi", {x: Range.integers(sympy.S.Zero, last)}))
        self.outcomes, xi = range(outcomes), self.coordinates
        w = sympy.Function("w", positive=True)
        only_at_zero = sympy.Mul(*(1 - x / k for k in self.outcomes[1:]))
        self.density = w(x, *xi) + only_at_zero * (1 - sympy.Add(*(w(k, *xi) for k in self.outcomes)))
        self.generality = f"for every smooth positive density on {outcomes} outcomes in dimension {dimension}"
        weight = 1 + sympy.Add(*((t + (k + 1) * x) ** 2 / (1 + x) ** k for k, t in enumerate(xi)))
        total = sympy.Add(*(weight.subs(x, k) for k in self.outcomes))
        self.instances = {w: sympy.Lambda((x, *xi), weight / total)}

    @cached
    def _at_outcomes(self) -> list[Any]:
        field = self.chart.field
        return [field.substitution({self.outcome: field.constant(k)}) for k in self.outcomes]

    @cached
    def _probabilities(self) -> list[Element]:
        return [at.conversion(self.density) for at in self._at_outcomes]

    def _moment(self, *index: int) -> Element:
        field = self.chart.field
        return field.sum(
            field.product(p.diff(self.coordinates[i]) / p for i in index) * p for p in self._probabilities
        )

    def derive_metric(self) -> Components:
        return Components(self.chart, 2, self._moment, symmetric)

    def derive_cubic(self) -> Components:
        return Components(self.chart, 3, self._moment, symmetric)

    def mean(self, element: Element) -> Element:
        values = [at(element) for at in self._at_outcomes]
        return self.chart.field.dot(zip(self._probabilities, values, strict=True))

    @exclusive
    def expectation(self, f: Any) -> Tensor:
        """Σ_x p(x) f(x)."""
        element = self.chart.field.convert(with_exact_steps(self.chart.read(f)))
        return Tensor.scalar(self.chart, self.mean(element), "E")


def abstract_density(dimension: int, outcomes: int | None = None) -> AbstractDensity:
    """The Fisher geometry of any smooth positive density on a finite set; by default, a hypersurface."""
    least = _count(dimension, "the dimension", 1, DIMENSION) + 1
    count = least + 1 if outcomes is None else _count(outcomes, "the number of outcomes", least, OUTCOMES)
    return AbstractDensity(dimension, count)
