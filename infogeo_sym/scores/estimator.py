"""The estimator that minimises a score over a family: its equation, influence function and variance."""

from __future__ import annotations

import sympy
from sympy import Expr, Symbol

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import differentiate, replace_symbols
from infogeo_sym.algebra.domain import describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import cached
from infogeo_sym.algebra.zero import decide_zero
from infogeo_sym.errors import DivergenceError, SingularMetricError, StructureError
from infogeo_sym.geometry import formulas
from infogeo_sym.geometry.components import Components, Index, symmetric, unsymmetric
from infogeo_sym.geometry.constructors import Given
from infogeo_sym.scores import parcels
from infogeo_sym.scores.diagonal import Diagonal, Moments, on_diagonal
from infogeo_sym.scores.functional import F, G, mapped, slotted, total

mean = sympy.Function("mean", real=True)  # over the data

Feature = tuple[Expr, Index]  # K(p(x)) · ∏ s_i(x)


class Estimator(Diagonal):
    """A score's slots are means over the data, ⟨f U(g)⟩, or integrals of the model, ⟨V(g)⟩.

    Every derivative of Ψ is divided by one positive factor, which the estimator does not see. That cancels
    powers such as b^(γ/(1+γ)) while b is still one symbol; for a numeric γ they would be towers of roots.
    """

    def _general_slope(self, *slots: Symbol) -> Expr:
        pulling = [s for s, t in self.integrands.items() if t.has(F) and t.has(G)]
        (slope, *pulls), integrands = slotted(
            *(Diagonal._general_slope(self, *key) for key in (slots, *zip(pulling)))
        )
        field = Field(self.moments.chart.domain)
        sizes = (field.convert(pull) * sign for pull in pulls for sign in (1, -1))
        unit = next(filter(field.signs.is_positive, sizes), field.one)
        return (field.convert(slope) / unit).expr.xreplace({s: total(t) for s, t in integrands.items()})

    @cached
    def _terms(self) -> list[dict[Feature, Element]]:
        """ψ_i = −∂/∂ε ∂′_i S((1 − ε)p + εδ_x, p), as coefficients of features, before centring."""
        found = []
        data = {s: t / F for s, t in self.integrands.items() if t.has(F)}
        for i in self.moments.chart.axes:
            terms: dict[Feature, Element] = {}
            for slot, u in data.items():
                bend = self.field.dot(
                    (weight, self.moments(kernel, [i]))
                    for other, kernel in self._moving([(G, i)]).items()
                    if (weight := self.slope(slot, other))
                )
                for key, c in [((on_diagonal(u, [G]), (i,)), self.slope(slot)), ((on_diagonal(u), ()), bend)]:
                    terms[key] = terms.get(key, self.field.zero) - c
            found.append({key: c for key, c in terms.items() if c and key[0] != 0})
        return found

    def _mean(self, i: int) -> Element:
        return self.field.dot((c, self.moments(F * k, axes)) for (k, axes), c in self._terms[i].items())

    @cached
    def _inverse(self) -> Components:
        metric = self.metric
        for i in self.moments.chart.axes:
            if decide_zero(self.variation((G, i)), count=2).witness is not None:
                raise StructureError(
                    f"the score is not stationary in {self.moments.chart.coordinates[i]} at the true model, "
                    "so it is not proper and its estimator is not consistent; correct its formula"
                )
        try:
            return Given(parcels.invertible(metric)).g_inverse
        except SingularMetricError:
            # Open integrals that diverge wherever they are tried look like zeros to the inversion.
            point = self.moments.chart.domain.extended({}, metric.conditions).reference
            try:
                next(balls.enclosures([metric[i, i].expr for i in metric.chart.axes], point, 40))
            except DivergenceError as error:
                raise DivergenceError(
                    f"the score's metric is infinite on this family, as at {describe(point)}: {error}"
                ) from None
            raise

    @cached
    def estimating_function(self) -> Components:
        def component(i: int) -> Element:
            convert, pointwise = self.field.convert, self.moments.pointwise
            return self.field.dot(
                (c, convert(pointwise(*f))) for f, c in self._terms[i].items()
            ) - self._mean(i)

        return self.moments.table(1, component, unsymmetric, self.metric)

    @cached
    def influence(self) -> Components:
        """IF = H⁻¹ψ, where H is the induced metric."""
        return formulas.contract(self.estimating_function, 0, self._inverse)

    @cached
    def variance(self) -> Components:
        """E[IF IFᵀ] = H⁻¹ E[ψψᵀ] H⁻¹."""

        def filling(i: int, j: int) -> Element:
            second = self.field.dot(
                (c * d, self.moments(F * k * l, (*left, *right)))
                for (k, left), c in self._terms[i].items()
                for (l, right), d in self._terms[j].items()
            )
            return second - self._mean(i) * self._mean(j)

        meat, bread = self.moments.table(2, filling, symmetric, self.metric), self._inverse
        if parcels.heaviest(bread) ** 2 * parcels.heaviest(meat) > parcels.TERMS:
            meat, bread = meat.map(parcels.parcel), bread.map(parcels.parcel)
        return formulas.contract(formulas.contract(meat, 0, bread), 1, bread, symmetric)

    @cached
    def fisher_inverse(self) -> Components:
        fisher = self.moments.table(2, lambda i, j: self.moments(F, (i, j)))
        return Given(parcels.invertible(fisher)).g_inverse


def estimating_equations(moments: Moments, formula: Expr) -> list[sympy.Eq]:
    """∂S(data, p)/∂θ_i = 0, with `mean(…)` for an average over the data."""
    (outer,), integrands = slotted(mapped(moments.adopt(formula)))

    def slot_value(integrand: Expr, *axes: int) -> Expr:
        data = integrand.has(F)
        kernel = on_diagonal(integrand / F if data else integrand, [G] * len(axes))
        if not data:
            return moments(kernel, axes).expr
        outside, inside = moments.field.convert(moments.pointwise(kernel, axes)).expr.as_independent(
            *moments.family.sample, as_Add=False
        )
        return outside if inside == 1 else outside * mean(inside)

    slopes = {slot: differentiate(outer, slot) for slot in integrands}
    used = frozenset().union(*(slope.free_symbols for slope in slopes.values()))
    values = {slot: slot_value(t) for slot, t in integrands.items() if slot in used}
    sides = [
        sympy.Add(
            *(
                sympy.powsimp(replace_symbols(slopes[slot], values) * slot_value(t, i), combine="exp")
                for slot, t in integrands.items()
            )
        )
        for i in moments.chart.axes
    ]
    return [sympy.Eq(side, 0, evaluate=False) for side in sides]
