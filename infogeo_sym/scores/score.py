"""A score S(f, g), and all that follows from it. Smaller is better; f is the data and g the forecast."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy
from sympy import Expr, Rational

from infogeo_sym.algebra import linear, powers
from infogeo_sym.algebra.calculus import differentiate, symbols_of
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.lock import cached, exclusive
from infogeo_sym.algebra.zero import is_nonzero
from infogeo_sym.errors import InputError, StructureError
from infogeo_sym.expectation.integrator import strongest
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, needs
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.proof.verdict import Verdict
from infogeo_sym.scores import functional, parcels, tails, verdicts
from infogeo_sym.scores.divergence import Divergence
from infogeo_sym.scores.estimator import Estimator, estimating_equations
from infogeo_sym.scores.functional import F, G, total
from infogeo_sym.scores.sensitivity import Sensitivity, sensitivity

if TYPE_CHECKING:
    from infogeo_sym.scores.fitting import Fit
    from infogeo_sym.scores.objective import Objective

PROPER = "S(p, q) ≥ S(p, p) for all densities"


class Score(Divergence):
    """Any formula in totals ⟨f U(g)⟩ and ⟨V(g)⟩, written with ⟨…⟩ or total(…). Other symbols are parameters.

    >>> Score("total(g**2) - 2*total(f*g)").divergence(["1/2", "1/2"], ["1/4", "3/4"])
    D = 1/8
    """

    @exclusive
    def __init__(self, formula: Any, *, where: Any = None) -> None:
        expr = functional.read(formula, {"f": F, "g": G})
        self._define(expr, functional.parameter_domain(expr, where=where))

    def _define(self, formula: Expr, domain: Domain, proper: str = "") -> None:
        """`proper` is the reason why the score is proper, if its form gives one."""
        (outer,), integrands = functional.slotted(formula)
        if outer.has(F, G) or not formula.has(F) or any(t.has(total) for t in integrands.values()):
            raise InputError(
                "a score is a function of totals, none inside another, that use f: such as ⟨g**2⟩ - 2*⟨f*g⟩"
            )
        parts = {}
        for integrand in integrands.values():
            u = differentiate(integrand, F)
            if F in symbols_of(u):
                raise InputError(f"⟨{integrand}⟩ is not linear in f, so data cannot be put for f")
            v = integrand.xreplace({F: sympy.S.Zero})
            parts[total(integrand)] = sum(total(part) for part in (F * u, v) if part != 0)
        self.formula, self.domain, self._proper = formula.xreplace(parts), domain, proper

    @property
    def entropy_formula(self) -> Expr:
        return functional.substituted(self.formula, F, F)

    @property
    def divergence_formula(self) -> Expr:
        return self.formula - self.entropy_formula

    @exclusive
    def score(self, f: Any, g: Any, *, on: Any = None) -> Tensor:
        """S(f, g), for two vectors, measures, points of the family `on`, or formulas on the space `on`."""
        return self._value(self.formula, self.entropy_formula, (f, g), on, "S")

    def __call__(self, f: Any, g: Any, *, on: Any = None) -> Tensor:
        return self.score(f, g, on=on)

    @exclusive
    def entropy(self, f: Any, *, on: Any = None) -> Tensor:
        """S(f, f). A family stands for its general member."""
        return self._value(self.formula, self.entropy_formula, (f, f), on, "H")

    @cached
    def _propriety(self) -> Verdict:
        if self._proper:
            return Verdict("proved", PROPER, scope=self._proper)
        from infogeo_sym.scores.rules import look_alikes

        own = functional.mapped(self.formula)
        for name, formula in look_alikes(own, self.domain):
            if verdicts.proves_increasing(own, functional.mapped(formula), self.domain):
                return Verdict("proved", PROPER, scope=f"it is equivalent to a {name} score")
        return verdicts.impropriety(self.formula, self.domain, PROPER)

    def is_proper(self) -> Verdict:
        """Whether S(p, q) ≥ S(p, p) for all densities p and q."""
        return self._propriety

    @exclusive
    def is_equivalent(self, other: Score) -> Verdict:
        """Whether, on densities, each is an increasing function of the other, so that they estimate alike."""
        if not isinstance(other, Score):
            raise InputError(f"a score can be equivalent only to a score, not to {type(other).__name__}")
        return verdicts.equivalence(
            self.formula, *functional.adopted(other.formula, other.domain, self.domain)
        )

    @exclusive
    def is_scale_insensitive(self) -> Verdict:
        """Whether S(λp, q) ≥ S(λp, p) for all λ > 0 and densities: mass lost to outliers biases nothing."""
        claim, weight = "S(λp, q) ≥ S(λp, p) for all λ > 0", sympy.Symbol("⟨λ⟩", positive=True)
        scaled = functional.substituted(self.formula, weight * F, G)
        if (
            verdicts.proves_increasing(functional.mapped(self.formula), scaled, self.domain)
            and self.is_proper()
        ):
            return Verdict("proved", claim, scope="on densities")
        return verdicts.impropriety(
            self.formula, self.domain, claim, [Rational(1, 2), Rational(2), Rational(1)]
        )

    def _refuse_improper(self) -> None:
        if witness := self.is_proper().witness:
            raise StructureError(
                f"the score is not proper, so it has no geometry and estimates nothing: {witness}",
                witness=witness,
            )

    def geometry(self, family: Family) -> Manifold:
        """The geometry that S(f, g) − S(f, f) induces on a family; see `Divergence.geometry`."""
        self._refuse_improper()
        return super().geometry(family)

    @cached
    def _estimators(self) -> dict[Family, Estimator]:
        return {}

    @exclusive
    def estimator(self, family: Family) -> Estimator:
        """What has been derived so far of the estimator on a family."""
        moments = self.moments(family)
        if family not in self._estimators:
            self._refuse_improper()
            self._estimators[family] = Estimator(moments, self.near_diagonal(2))
        return self._estimators[family]

    def _closure(self, domain: Domain) -> Domain:
        """The domain with any limit of the score's parameters at which its estimator's formulas stay true."""
        return domain

    def _published(self, found: Components, label: str, variance: str) -> Tensor:
        old = found.chart
        if (domain := self._closure(old.domain)) is not old.domain:
            chart, source = Chart(old.coordinates, old.constants, domain), found
            move = old.field.substitution({}, chart.field)
            found = Components(
                chart, found.rank, lambda *i: move(source[i]), found.symmetry, found.conditions
            )
        conditions = strongest(found.chart.field, found.conditions)
        tidy = Components(found.chart, found.rank, lambda *i: found[i], found.symmetry, conditions)
        return Tensor(tidy, label, variance)

    @exclusive
    def estimating_equations(self, family: Family) -> list[sympy.Eq]:
        """∂S(data, p)/∂θ_i = 0 for each coordinate, with `mean(…)` for an average over the data."""
        return estimating_equations(self.moments(family), self.formula)

    @exclusive
    def estimating_function(self, family: Family) -> Tensor:
        """ψ_i(x) = −∂/∂ε ∂S((1 − ε)p + εδ_x, p_θ)/∂θ_i at the model, up to a positive factor free of x.

        The estimator solves mean(ψ) = 0 exactly for a Bregman score and its equivalents, and to first
        order for others.
        """
        return Tensor(self.estimator(family).estimating_function, "psi", "d")

    @exclusive
    def influence(self, family: Family) -> Tensor:
        """IF^i(x) = d/dε θ̂^i((1 − ε)p + εδ_x) at ε = 0, in the coordinates and the sample variables.

        `lambdify` takes the coordinates, the constants, the sample variables and then the score's symbols.
        """
        return self._published(self.estimator(family).influence, "IF", "u")

    @exclusive
    def influence_at_infinity(
        self, family: Family, end: Any = None, *, at: Any = None, where: Any = None
    ) -> sympy.ImmutableDenseNDimArray:
        """The limit of each component of IF as x tends to `end`, by default the space's infinite ends.

        `end` may be ±oo or a finite end. If the limit depends on some symbols, `at` fixes them and
        `where` narrows them.
        """
        return tails.Tails(self.estimator(family), at, where).limit(end)

    @exclusive
    def is_redescending(self, family: Family, *, at: Any = None, where: Any = None) -> Verdict:
        """Whether IF(x) → 0 as ‖x‖ → ∞, at every point of the family."""
        return tails.Tails(self.estimator(family), at, where).redescends()

    @exclusive
    def gross_error_sensitivity(
        self, family: Family, at: Any = None, *, component: Any = None, where: Any = None
    ) -> Sensitivity:
        """sup_x of the Euclidean norm of IF(x), or of |IF| in one `component`.

        It is exact if it is infinite or its critical points solve quadratics; else numeric, at `at`.
        """
        return sensitivity(tails.Tails(self.estimator(family), at, where), component)

    @exclusive
    def variance(self, family: Family) -> Tensor:
        """The sandwich E[IF^i IF^j]: n times the estimator's asymptotic covariance at the model."""
        return self._published(self.estimator(family).variance, "V", "uu")

    @exclusive
    def efficiency(self, family: Family, *, joint: bool = False) -> Tensor:
        """The MLE's variance over this estimator's, by coordinate; if `joint`, (det g⁻¹/det V)^(1/n)."""
        estimator = self.estimator(family)
        best, actual = estimator.fisher_inverse, estimator.variance
        if parcels.heaviest(actual) ** 2 > parcels.TERMS:  # a divisor is factored, and that is slow
            actual = actual.map(parcels.parcel)
        chart, conditions = actual.chart, needs(best, actual)
        if not joint:
            ratios = Components(chart, 1, lambda i: best[i, i] / actual[i, i], conditions=conditions)
            return self._published(ratios, "efficiency", "d")
        best, actual = parcels.invertible(best), parcels.invertible(actual)
        a, b = (
            linear.invert([t.row(i, None) for i in chart.axes], is_nonzero).determinant
            for t in (best, actual)
        )
        ratio = powers.power(a / b, chart.field.one / chart.dimension)
        return self._published(Components.of(chart, {(): ratio}, conditions=conditions), "efficiency", "")

    @cached
    def _objectives(self) -> dict[Family, Objective]:
        return {}

    @exclusive
    def objective(self, family: Family) -> Objective:
        """The score of data, compiled for `fit`."""
        from infogeo_sym.scores.objective import Objective

        if family not in self._objectives:
            self._objectives[family] = Objective(self.estimator(family), self.formula)
        return self._objectives[family]

    def fit(self, family: Family, data: Any, *, constants: Any = None, start: Any = None) -> Fit:
        """The local minimum of S(data, p_θ) that is reached from a start which outliers do not capture.

        `data` has a row for each observation; `constants` gives numbers for the family's constants.
        """
        from infogeo_sym.scores.fitting import fit  # NumPy is slow to import

        return fit(self, family, data, constants, start)
