"""A parametric family of densities, as a statistical manifold."""

from __future__ import annotations

from typing import Any

import sympy

from infogeo_sym.algebra.calculus import elementary, log_derivative, replace_symbols, switches
from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached, exclusive
from infogeo_sym.errors import DivergenceError, InputError, NotNormalizedError
from infogeo_sym.expectation.integrator import Integrator, Value, strongest
from infogeo_sym.expectation.open import as_typed
from infogeo_sym.expectation.term import Step
from infogeo_sym.export.formula import Label
from infogeo_sym.families import exponential, information, regularity
from infogeo_sym.families.identities import Identities
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.checking import checkable
from infogeo_sym.geometry.components import Components, symmetric, unsymmetric
from infogeo_sym.geometry.embedding import Embedding
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import declare


class Family(Manifold):
    """Densities p(x; ξ), with g_ij = E[∂_i l ∂_j l] and C_ijk = E[∂_i l ∂_j l ∂_k l] for l = log p.

    `mass` holds the conditions under which the density integrates to 1. Make one with `from_density`.
    """

    def __init__(
        self, chart: Chart, density: sympy.Expr, sample: tuple[sympy.Symbol, ...], mass: Value | None = None
    ) -> None:
        super().__init__(chart)
        self.density, self.sample = density, sample
        self.mass = mass or Value(chart.field.one)

    @property
    def space(self) -> dict[sympy.Symbol, Range]:
        """The range of each sample variable."""
        return {x: self.chart.domain.ranges[x] for x in self.sample}

    @cached
    def parameter_domain(self) -> Domain:
        return self.chart.domain.restricted((*self.coordinates, *self.constants))

    @property
    def log_density(self) -> sympy.Expr:
        return sympy.log(self.density, evaluate=False) if switches(self.density) else self._log_density.expr

    @cached
    def _log_density(self) -> Element:
        return self.chart.field.convert(sympy.log(self.density, evaluate=False))

    @cached
    def scores(self) -> tuple[sympy.Expr, ...]:
        """∂_i l, with any kinks as they were typed."""
        return tuple(log_derivative(self.density, x) for x in self.coordinates)

    @cached
    def integrator(self) -> Integrator:
        return Integrator(self.chart.field, self.space, self.coordinates)

    @cached
    def is_smooth(self) -> bool:
        """Whether no end or kink moves, so that derivatives pass through the integral."""
        return next(regularity.moving_edges(self), None) is None

    @cached
    def structure(self) -> exponential.Separation | None:
        """log p as carrier + θ·F − ψ, if it has that form. A curved family has more θ than coordinates."""
        if not self.is_smooth or any(s.has(*self.sample) and jumps for s, jumps in switches(self.density)):
            return None
        return exponential.separate(self._log_density, self.sample, self.coordinates)

    @cached
    def eta(self) -> list[Element] | None:
        """E[F], if this is a full exponential family."""
        if self.structure is None:
            return None
        return exponential.expectation_coordinates(self.structure, self.coordinates)

    @cached
    def _identities(self) -> Identities | None:
        finite = all(r.is_listable for r in self.space.values())
        if not self.is_smooth or switches(self.density) or (finite and self.structure is None):
            return None
        return Identities(
            [self.chart.field.convert(score) for score in self.scores], self.sample, self.coordinates
        )

    def closed_expectation(self, *factors: sympy.Expr) -> Value | None:
        """E[∏ factors] in closed form, or None."""
        value = self.integrator.closed(self.density, *factors)
        if value is None and self._identities is not None and not any(map(switches, factors)):
            field = self.chart.field
            element = self._identities.expectation(field.product(map(field.convert, factors)), 4)
            if element is not None:
                return Value(element, (), (Step("the moments follow from differentiating the total mass"),))
        return value

    def open_expectation(self, *factors: sympy.Expr) -> Value:
        return self.integrator.open(self.density, *factors)

    def expected(self, *factors: sympy.Expr) -> Value:
        """E[∏ factors] as an element of the chart's field, with its conditions."""
        value = self.closed_expectation(*factors) or self.open_expectation(*factors)
        return Value(
            value.element,
            strongest(self.chart.field, (*self.mass.conditions, *value.conditions)),
            value.steps,
        )

    @cached
    def _second_moments(self) -> tuple[Components, list[Step]]:
        return information.moments(self, 2)

    def derive_metric(self) -> Components:
        return self._second_moments[0]

    def derive_cubic(self) -> Components:
        _ = self.g  # infinite information is the first thing to report
        return information.moments(self, 3)[0]

    @checkable
    def expectation(self, f: Any) -> Tensor:
        """E[f], for a formula in the sample variables or a vector or matrix of them, one entry for
        each coordinate.

        A moment that exists nowhere is refused, and one that exists somewhere carries its `conditions`.

        >>> from_density("b*exp(-b*x)", {"x": "(0, oo)"}, {"b": "(0, oo)"}).expectation("x^2")
        E = 2/b**2
        """
        table = reading.array(f, (self.dimension,) * reading.rank(f), self.chart.read, "the function")
        try:
            values = {index: self.expected(elementary(entry)) for index, entry in table.items()}
            if cause := next(
                filter(None, (information.divergence_everywhere(self, v) for v in values.values())), None
            ):
                raise cause
        except DivergenceError as error:
            raise DivergenceError(f"this expectation does not exist: {error}") from None
        conditions = strongest(self.chart.field, [c for value in values.values() for c in value.conditions])
        even = all(table[index] == table[symmetric(index)[0]] for index in table)
        elements = {index: value.element for index, value in values.items()}
        return Tensor(
            Components.of(self.chart, elements, symmetric if even else unsymmetric, conditions), Label("E")
        )

    @checkable
    def entropy(self) -> Tensor:
        """−E[log p]."""
        field, structure = self.chart.field, self.structure
        if structure is not None and self.eta is not None:
            known = structure.psi - field.dot(zip(structure.theta, self.eta, strict=True))
            rest = structure.carrier
        else:
            known, rest = field.zero, None
        if rest is not None and not rest.depends_on(*self.sample):
            return Tensor.scalar(self.chart, known - rest, "H", self.mass.conditions)
        value = self.expected(sympy.log(self.density, evaluate=False) if rest is None else rest.expr)
        if cause := information.divergence_everywhere(self, value):
            raise DivergenceError(f"the entropy does not exist: {cause}")
        return Tensor.scalar(self.chart, known - value.element, "H", value.conditions)

    @exclusive
    def explain(self) -> Any:
        """The derivation of the metric as short steps; `.latex()` typesets them."""
        from infogeo_sym.families.explanation import explanation

        scores = [
            Step("the score of {} is {}", pair) for pair in zip(self.coordinates, self.scores, strict=True)
        ]
        conditions = [Step("the metric exists where {}", (c,)) for c in self._second_moments[0].conditions]
        steps = [*self.mass.steps, *scores, *self._second_moments[1], *conditions]
        return explanation(steps, self.chart.domain.symbols, self.sample)

    def by_definition(self) -> Family:
        """This family with every expectation left as the integral that defines it."""
        return _Literal(Chart(self.coordinates, self.constants, self.chart.domain), self.density, self.sample)

    def legendre(self) -> Any:
        """θ, η, ψ and φ of an exponential or a mixture family, in any parametrisation."""
        from infogeo_sym.families.duality import legendre

        return legendre(self)

    def kl(self, p: Any, q: Any, **options: Any) -> Tensor:
        """KL(p‖q) = ∫ p log(p/q) between two members, each a sequence of numbers or symbols."""
        return _divergences().kl(self, p, q, **options)

    def alpha_divergence(self, p: Any, q: Any, alpha: Any, **options: Any) -> Tensor:
        """D_α(p, q); D_−1 is KL(p‖q) and D_1 is KL(q‖p)."""
        return _divergences().alpha_divergence(self, p, q, alpha, **options)

    def renyi(self, p: Any, q: Any, order: Any, **options: Any) -> Tensor:
        """Rényi's divergence log(∫ p^a q^(1−a))/(a − 1)."""
        return _divergences().renyi(self, p, q, order, **options)

    def squared_hellinger(self, p: Any, q: Any, **options: Any) -> Tensor:
        """H² = 1 − ∫ √(pq)."""
        return _divergences().squared_hellinger(self, p, q, **options)

    def bhattacharyya(self, p: Any, q: Any, **options: Any) -> Tensor:
        """−log ∫ √(pq)."""
        return _divergences().bhattacharyya(self, p, q, **options)

    def chi_squared(self, p: Any, q: Any, **options: Any) -> Tensor:
        """Pearson's ∫ (p − q)²/q."""
        return _divergences().chi_squared(self, p, q, **options)

    def jeffreys_divergence(self, p: Any, q: Any, **options: Any) -> Tensor:
        """KL(p‖q) + KL(q‖p)."""
        return _divergences().jeffreys_divergence(self, p, q, **options)

    def jensen_shannon(self, p: Any, q: Any, **options: Any) -> Tensor:
        """(KL(p‖m) + KL(q‖m))/2 with m = (p + q)/2."""
        return _divergences().jensen_shannon(self, p, q, **options)

    def f_divergence(self, p: Any, q: Any, f: Any, **options: Any) -> Tensor:
        """∫ p f(q/p), for a convex f with f(1) = 0."""
        return _divergences().f_divergence(self, p, q, f, **options)

    def mle(self, data: Any = None, **options: Any) -> Any:
        """The maximum-likelihood estimate, as an m-projection."""
        from infogeo_sym.families.likelihood import mle

        return mle(self, data, **options)

    def efron_curvature(self) -> Tensor:
        """Efron's γ², the squared e-curvature, which vanishes for an exponential family."""
        from infogeo_sym.families.efron import efron_curvature

        return efron_curvature(self)

    def escort(self, order: Any, deformation: Any, **options: Any) -> Any:
        """The manifold (g^(order), C^(order)) under a deformation such as `Tsallis(q)`."""
        if not hasattr(deformation, "escort_manifold"):
            raise InputError("escort takes an order and then a deformation, such as escort(2, ig.Tsallis(q))")
        return deformation.escort_manifold(self, order, **options)

    def iid(self, n: Any) -> Manifold:
        """n independent draws, with n·g and n·C; n may be a symbol."""
        from infogeo_sym.families.products import iid

        return iid(self, n)

    def restricted(self, embedding: Embedding) -> Family:
        mass = Value(
            embedding.chart.field.one, tuple(c.xreplace(embedding.values) for c in self.mass.conditions)
        )
        return Family(embedding.chart, replace_symbols(self.density, embedding.values), self.sample, mass)


def _divergences() -> Any:
    from infogeo_sym.families import divergences  # which builds on this module

    return divergences


class _Literal(Family):
    @cached
    def eta(self) -> None:  # type: ignore[override]
        return None

    def derive_metric(self) -> Components:
        return information.by_definition(self, 2)

    def derive_cubic(self) -> Components:
        return information.by_definition(self, 3)

    def closed_expectation(self, *factors: sympy.Expr) -> Value:
        return Value(self.chart.field.convert(as_typed([self.density, *factors], self.space)))


@exclusive
def from_density(
    density: Any,
    sample: Any,
    parameters: Any,
    *,
    constants: Any = None,
    where: Any = None,
    normalize: bool = False,
) -> Family:
    """The family of a density or a mass function. With `normalize`, it may be known only up to a factor.

    >>> gamma = from_density(
    ...     "b**a * x**(a - 1) * exp(-b*x) / gamma(a)", {"x": "(0, oo)"}, {"a": "(0, oo)", "b": "(0, oo)"}
    ... )
    >>> gamma.metric().tolist()
    [[polygamma(1, a), -1/b], [-1/b, a/b**2]]
    """
    declared = declare(parameters, constants, where, sample, given=(density,))
    if not declared.sample:
        raise InputError('declare the sample variables, such as sample={"x": "(0, oo)"}')
    family = Family(
        Chart.declared(declared), elementary(reading.expression(density, declared.names)), declared.sample
    )
    regularity.check_sign(family)
    regularity.check_support(family)  # first, since quadrature across a jump takes long to fail
    if normalize:
        mass = regularity.total_mass(family)
        if not mass.element:
            raise NotNormalizedError("the density is zero everywhere", total=sympy.S.Zero)
        steps = (Step("divide by the total mass {}", (mass.element,)),)
        total = mass.element.expr
        bound = {x: sympy.Dummy(x.name, **x.assumptions0) for x in family.sample}
        family = Family(
            family.chart,
            family.density / total.xreplace(bound),
            family.sample,
            Value(family.mass.element, mass.conditions, steps),
        )
    else:
        family.mass = regularity.check_mass(family)
    return family
