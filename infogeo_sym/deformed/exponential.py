"""χ-exponential families p = exp_χ(carrier + θ·F − ψ), and their dually flat χ-Fisher structure."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Expr

from infogeo_sym.algebra.calculus import replace_symbols, switches
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached, exclusive
from infogeo_sym.deformed import likelihood
from infogeo_sym.deformed.setting import Constants, P, Setting, on_support, without_cut_off
from infogeo_sym.errors import StructureError
from infogeo_sym.export.formula import Label
from infogeo_sym.families import duality, exponential
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.components import Components, symmetric
from infogeo_sym.geometry.formulas import dually_flat
from infogeo_sym.geometry.legendre import Legendre
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor

if TYPE_CHECKING:
    from infogeo_sym.deformed.deformation import Deformation

CHI = sympy.Symbol("chi")


class ChiExponential(Manifold):
    """The manifold (g^χ, C^χ) = (∂∂ψ, ∂∂∂ψ) of the densities in `family`, in that family's coordinates.

    `natural` holds θ, one for each of the `statistics`. With more of them than coordinates the family is
    curved, and has the induced structure. Get one from `Deformation.recognize` or `.exponential_family`.

    >>> import infogeo_sym as ig
    >>> form = ig.Tsallis(2).recognize(ig.catalog.cauchy())
    >>> form.statistics, form.escort_means
    ((x, x**2), (mu, mu**2 + sigma**2))
    """

    def __init__(
        self,
        deformation: Deformation,
        family: Family,
        statistics: Sequence[Expr],
        natural: Sequence[Expr],
        potential: Expr,
        carrier: Expr = sympy.S.Zero,
    ) -> None:
        super().__init__(family.chart)
        self.deformation, self.family = deformation, family
        self.statistics, self.natural = tuple(statistics), tuple(natural)
        self.potential, self.carrier = potential, carrier
        self.name = f"{family.name or 'Family'} as an exponential family of {deformation}"

    @cached
    def _theta(self) -> list[Element]:
        return [self.chart.field.convert(theta) for theta in self.natural]

    @cached
    def _eta(self) -> list[Element] | None:
        """∂ψ/∂θ, if θ is a chart."""
        field = self.chart.field
        form = exponential.Separation([], self._theta, field.convert(self.potential), field.zero)
        return exponential.expectation_coordinates(form, self.coordinates)

    @property
    def is_full(self) -> bool:
        """Whether θ is a chart, so that the family is not curved."""
        return self._eta is not None

    @property
    def psi(self) -> Tensor:
        """The potential ψ, which makes the density integrate to 1."""
        return Tensor.scalar(self.chart, self.potential, "psi", self.family.mass.conditions)

    @property
    @exclusive
    def escort_means(self) -> tuple[Expr, ...]:
        """η_a = ∫ F_a P_1/Z_1 for each statistic; in a full family, ∂ψ/∂θ^a."""
        if self._eta is not None:
            return tuple(eta.expr for eta in self._eta)
        escort = self.deformation.escort(self.family)
        return tuple(escort.expectation(statistic).expr for statistic in self.statistics)

    @cached
    def _by_integrals(self) -> Manifold | None:
        """A curved family has no ∂ψ/∂θ among its own derivatives."""
        return self.deformation.fisher_structure(self.family) if self._eta is None else None

    def _flat(self, rank: int) -> Components:
        component = functools.partial(dually_flat, self.chart, self._theta, self._eta or ())
        return Components(self.chart, rank, component, symmetric, self.family.mass.conditions)

    def derive_metric(self) -> Components:
        return self._flat(2) if self._by_integrals is None else self._by_integrals.g

    def derive_cubic(self) -> Components:
        return self._flat(3) if self._by_integrals is None else self._by_integrals.c

    def metric(self) -> Tensor:
        """g^χ_ij."""
        return Tensor(self.g, Label("g", order=CHI))

    def cubic(self) -> Tensor:
        """C^χ_ijk."""
        return Tensor(self.c, Label("C", order=CHI))

    @exclusive
    def legendre(self) -> Legendre:
        """θ, the escort coordinates η, ψ and φ; its `divergence(r, p)` is the relative entropy D(p, r)."""
        if self._eta is None:
            raise StructureError(
                f"this family is curved: it has {len(self.natural)} natural parameters and {self.dimension} "
                "coordinates, so it has no Legendre dual; read `natural`, `escort_means` and `psi` instead"
            )
        psi = self.chart.field.convert(self.potential)
        return Legendre(self.chart, self._theta, self._eta, psi, self.family.mass.conditions, manifold=self)

    def escort(self, order: Any) -> Manifold:
        """The manifold (g^(order), C^(order)) of the same densities under the same deformation."""
        return self.deformation.escort_manifold(self.family, order)

    @exclusive
    def project(
        self, data: Any, *, constants: Mapping[Any, Any] | None = None, start: Any = None, digits: int = 15
    ) -> likelihood.Estimate:
        """The m-projection of the sample mean η̂ of the statistics: the point that maximises θ·η̂ − ψ.

        This is the q-MLE as long as every observation lies in its support.
        """
        return likelihood.project(self, data, constants, start, digits)


def recognize(deformation: Deformation, family: Any) -> ChiExponential | None:
    """The form of ln_χ p on the support, if it separates into functions of x and of the coordinates."""
    setting = Setting(family, deformation.symbols)
    family, field = setting.family, setting.field
    plain = without_cut_off(family.density)
    logarithm = replace_symbols(setting.own(deformation.log(P)), {P: plain})
    forms: list[ChiExponential] = []
    if not any(jumps and switch.has(*family.sample) for switch, jumps in switches(plain)):
        found = exponential.separate(field.convert(logarithm), family.sample, family.coordinates)
        if found is not None and found.theta:
            statistics, theta = ([entry.expr for entry in part] for part in (found.statistics, found.theta))
            forms.append(
                ChiExponential(deformation, family, statistics, theta, found.psi.expr, found.carrier.expr)
            )
    if not forms or not forms[0].is_full:
        # Outcome by outcome, the form is the ordinary one of the function exp(ln_χ p).
        shadow = Family(
            family.chart, on_support(family.density, sympy.exp(logarithm, evaluate=False)), family.sample
        )
        if (form := duality.exponential_form(shadow)) is not None and form.theta:
            theta = [entry.expr for entry in form.theta]
            forms.append(
                ChiExponential(deformation, family, form.statistics, theta, form.psi.expr, form.carrier)
            )
    return min(forms, key=lambda form: not form.is_full, default=None)


def likely_exponents(family: Any) -> list[Expr]:
    """q = 1, and q = 1 − 1/e for each constant exponent e on a factor that holds the sample."""
    family = Setting(family, Constants()).family
    field, found = family.chart.field, [sympy.S.One]
    logarithm = field.convert(sympy.log(without_cut_off(family.density), evaluate=False))
    for key, exponent in logarithm.collect(field.dependents(*family.sample)).items():
        single = len(key) == 1 and key[0][1] == 1 and field.generators[key[0][0]].kind == "log"
        if single and not exponent.depends_on(*family.coordinates, *family.sample):
            found.append((1 - 1 / exponent).expr)
    return list(dict.fromkeys(found))
