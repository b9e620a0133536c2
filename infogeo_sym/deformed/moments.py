"""A χ-exponential family whose ψ is implicit, in terms of the moments M(m, a) = ∫ F^a P_m.

The moments are closed under differentiation, ∂_i M(m, a) = M(m + 1, a + e_i) − η_i M(m + 1, a), so every
tensor is rational in a few of them, and no integral stands inside another.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Expr, S

from infogeo_sym.algebra import deformed_functions as functions
from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached, exclusive
from infogeo_sym.deformed import implicit
from infogeo_sym.deformed.escort import EscortManifold
from infogeo_sym.deformed.exponential import ChiExponential
from infogeo_sym.deformed.setting import P, Setting
from infogeo_sym.errors import DivergenceError, InputError
from infogeo_sym.expectation.integrator import Value, positivity, strongest
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.components import Components, Index, symmetric

if TYPE_CHECKING:
    from infogeo_sym.deformed.deformation import Deformation

MOST_LISTED = 65  # outcomes of a finite space, each of which must have positive mass
_PSI = sympy.Dummy("psi", dummy_index=-67, real=True)


class ImplicitExponential(ChiExponential):
    """ψ is the root of ∫ exp_χ(θ·F − ψ) = 1: a SymPy function `Psi` that differentiates and evaluates."""

    def __init__(self, deformation: Deformation, setting: Setting, statistics: Sequence[Expr]) -> None:
        bare, field = setting.family, setting.field
        self.deformation, self._setting, self.statistics = deformation, setting, tuple(statistics)
        linear = sympy.Add(*(x * f for x, f in zip(bare.coordinates, statistics, strict=True)))
        regions = bare.integrator.regions([linear], MOST_LISTED) or []
        listed = bool(regions) and not any(region.variables for region in regions)
        exact = setting.own(deformation.exp(linear - _PSI))
        self._plain, self._inside = _on_support(exact, setting, listed)
        residual = 1 - self._total(exact)
        rate = self._total(self._escort(1, self._inside))
        # With few outcomes the cut-off is a condition on θ: the model is regular where none is lost.
        outcomes = [{x: v.expr for x, v in r.conversion.values.items()} for r in regions if listed]
        needs = [replace_symbols(self._inside, outcome) for outcome in outcomes]
        self._inside = S.true if listed else self._inside
        mass = self._total(self._escort(1, self._inside))
        slopes = tuple(self._total(f * self._escort(1, self._inside)) / mass for f in statistics)
        arguments = (*bare.coordinates, *(c for c in bare.constants if c in symbols_of(residual)))
        definition = implicit.Definition("psi", arguments, residual, slopes, _PSI, rate)
        at = {_PSI: implicit.function(definition)(*arguments)}
        conditions = strongest(field, [replace_symbols(need, at) for need in needs if need is not S.true])
        density = replace_symbols(self._escort(0, self._inside), at)
        family = Family(bare.chart, density, bare.sample, Value(field.one, conditions))
        super().__init__(deformation, family, statistics, bare.coordinates, at[_PSI])

    def _escort(self, order: int, inside: sympy.Basic) -> Expr:
        """P_m as a formula in the sample, θ and ψ."""
        weight = self._setting.own(self.deformation.weight(S(order)))
        base, exponent = self._plain.as_base_exp()
        positive = sympy.Dummy(positive=True)  # so that SymPy joins the exponents
        body = replace_symbols(weight.xreplace({P: positive**exponent}), {positive: base})
        return sympy.Piecewise((body, inside), (0, True))

    def _total(self, body: Expr) -> Expr:
        space = self._setting.family.space
        bound = {x: sympy.Dummy(x.name, dummy_index=-100 - k, **x.assumptions0) for k, x in enumerate(space)}
        body = replace_symbols(body, bound)
        for x, extent in reversed(space.items()):
            limits = [replace_symbols(end, bound) for end in extent.limits]
            body = (sympy.Sum if extent.integer else sympy.Integral)(body, (bound[x], *limits))
        return body

    def _moment(self, order: int, index: Index) -> Element:
        """∫ F_i F_j ... P_m."""
        field, key = self.chart.field, (self, order, tuple(sorted(index)))
        if key not in field.tables:
            body = sympy.Mul(*(self.statistics[i] for i in index)) * self._escort(order, self._inside)
            expr = replace_symbols(self._total(body), {_PSI: self.potential})

            def partial(k: int) -> Element:
                return self._moment(order + 1, (*index, k)) - self._eta[k] * self._moment(order + 1, index)

            field.tables[key] = (
                field.zero
                if body == 0
                else field.generator(
                    expr, "moment", self._theta, lambda: expr, symbols=symbols_of(expr), partial=partial
                )
            )
        return field.tables[key]

    @cached
    def _eta(self) -> list[Element]:  # type: ignore[override]
        return [self._moment(1, (i,)) / self._moment(1, ()) for i in self.chart.axes]

    def _exists(self, order: int, what: str) -> tuple[sympy.Basic, ...]:
        """P_m is integrable up to a cut-off, and has no point mass there, only if P_{m−1} vanishes at it."""
        field, conditions = self.chart.field, self.family.mass.conditions
        if self._inside is S.true or self.deformation.exponent is None:
            return conditions
        power = field.convert(self._setting.own((order - 1) * (self.deformation.exponent - 1) + 1))
        if field.signs.is_nonnegative(-power):
            raise DivergenceError(
                f"{what} does not exist where the density has a cut-off; take a q nearer to 1"
            )
        return conditions if field.signs.is_positive(power) else (*conditions, *positivity([power]))

    def centred(self, order: int, rank: int, what: str) -> Components:
        """∫ (F_i − η_i)(F_j − η_j) ... P_m, with `rank` factors."""
        field = self.chart.field

        def component(*index: int) -> Element:
            return field.dot(
                (
                    self._moment(order, tuple(itertools.compress(index, kept))),
                    field.product(-self._eta[i] for i, keep in zip(index, kept, strict=True) if not keep),
                )
                for kept in itertools.product((0, 1), repeat=rank)
            )

        return Components(self.chart, rank, component, symmetric, self._exists(order, what))

    def derive_metric(self) -> Components:
        g = super().derive_metric()
        return Components(self.chart, 2, lambda *index: g[index], symmetric, self._exists(2, "the metric"))

    def derive_cubic(self) -> Components:
        c = super().derive_cubic()
        return Components(
            self.chart, 3, lambda *index: c[index], symmetric, self._exists(3, "the cubic form")
        )

    @exclusive
    def escort(self, order: Any) -> EscortManifold:
        """The manifold (g^(order), C^(order)) of the same densities under the same deformation."""
        general = self.deformation.escort_manifold(self.family, order)
        return _MomentEscort(self, order) if general.order.is_Integer else general


class _MomentEscort(EscortManifold):
    def __init__(self, form: ImplicitExponential, order: Any) -> None:
        super().__init__(form.family, form.deformation, order)
        self.form = form

    def derive_metric(self) -> Components:
        return self.form.centred(int(self.order), 2, f"the escort metric of order {self.order}")

    def derive_cubic(self) -> Components:
        return self.form.centred(int(self.order) + 1, 3, f"the escort cubic form of order {self.order}")


def _on_support(exact: Expr, setting: Setting, listed: bool) -> tuple[Expr, sympy.Basic]:
    """The formula of a deformed exponential where it is positive, and the condition for that."""
    if isinstance(exact, functions.exp_kappa | sympy.exp):
        return exact, S.true
    if not isinstance(exact, functions.exp_q):
        return exact, sympy.Gt(exact, 0, evaluate=False)
    q = exact.args[1]
    side = setting.field.signs.of(setting.field.convert(1 - q))
    if not side and not listed:
        raise InputError(
            f"exp_q has a cut-off only for q < 1, so say on which side of 1 {q} lies, "
            'as in Tsallis("q", constants={"q": "(1, 3)"})'
        )
    return exact.bracket ** (1 / (1 - q)), S.true if side == -1 else exact.bracket > 0
