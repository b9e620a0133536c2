"""Escort densities and expectations, and the manifolds (g^(m), C^(m))."""

from __future__ import annotations

import numbers
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Expr

from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached, exclusive
from infogeo_sym.algebra.zero import is_nonzero
from infogeo_sym.deformed.definiteness import Definiteness, definiteness, nonvanishing
from infogeo_sym.deformed.exponential import recognize
from infogeo_sym.deformed.setting import Constants, P, Setting, as_powers, read_constants
from infogeo_sym.errors import InputError, SingularMetricError, StructureError
from infogeo_sym.expectation.integrator import Value
from infogeo_sym.export.formula import Label
from infogeo_sym.geometry.components import Components, Index, Symmetry, symmetric, unsymmetric
from infogeo_sym.geometry.legendre import Legendre
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading

if TYPE_CHECKING:
    from infogeo_sym.deformed.deformation import Deformation

ORDERS = Range.integers(sympy.S.One, None)


def read_order(order: Any) -> tuple[Expr, Constants]:
    """A whole number from 0 on, or a symbol for any from 1 on, perhaps plus a whole number."""
    if isinstance(order, str | numbers.Real | sympy.Expr) and not isinstance(order, bool):
        expr = read_constants(order, None, ORDERS)[0]
        shift, rest = expr.as_coeff_Add()
        if (
            shift.is_Integer
            and shift >= 0
            and (rest == 0 or (rest.is_Symbol and rest.is_positive is not False))
        ):
            return expr, Constants(((rest, ORDERS),) if rest != 0 else ())
    raise InputError(f"the order of an escort is a whole number from 0 on, or a symbol, not {order!r}")


def setting_for(family: Any, deformation: Deformation, order: Any) -> tuple[Setting, Expr]:
    """The setting for escorts of an order, and that order."""
    expr, own = read_order(order)
    constants = deformation.symbols
    if {s.name for s in own.symbols} & {s.name for s in constants.symbols}:
        raise InputError(f"{own.symbols[0]} is a symbol of the deformation; choose another for the order")
    return Setting(family, Constants(constants.ranges + own.ranges, constants.declared)), expr


class Escort:
    """P_m = exp_χ^(m)(ln_χ p), or P_m/Z_m if normalised. Get one from `Deformation.escort`."""

    def __init__(self, family: Any, deformation: Deformation, order: Any, normalize: bool) -> None:
        self.setting, self.order = setting_for(family, deformation, order)
        self.deformation, self.is_normalized = deformation, normalize
        self.weight = deformation.weight(self.order)

    def __repr__(self) -> str:
        return f"<{'normalised' if self.is_normalized else 'canonical'} escort of order {self.order}>"

    def _label(self, letter: str) -> Label:
        return Label(letter, order=self.setting.own(self.order))

    def _mass(self) -> Value:
        return self.setting.integral(self.weight, what=f"the mass Z of the escort of order {self.order}")

    def _tensor(self, values: dict[Index, Value], letter: str, symmetry: Symmetry = unsymmetric) -> Tensor:
        """The values as a tensor, divided by Z_m if this escort is normalised."""
        setting, mass, scale = self.setting, Value(self.setting.field.one), self.setting.field.one
        if self.is_normalized:
            mass, scale = self._mass(), _scale(setting, self.weight)
            if not mass.element or (mass.is_closed and not is_nonzero(mass.element)):
                raise StructureError(
                    f"the escort of order {self.order} has mass 0 to divide by; pass normalize=False"
                )
        conditions = setting.conditions(mass, *values.values())
        table = {index: value.element / mass.element for index, value in values.items()}
        needs = (*conditions, *nonvanishing(scale, setting.chart, conditions))
        return Tensor(Components.of(setting.chart, table, symmetry, needs), self._label(letter))

    @exclusive
    def normalizer(self) -> Tensor:
        """Z_m = ∫ P_m."""
        mass = self._mass()
        return Tensor.scalar(self.setting.chart, mass.element, self._label("Z"), mass.conditions)

    @exclusive
    def density(self) -> Tensor:
        """The escort as a function of the sample variables; it is zero outside the family's support."""
        return self._tensor(
            {(): Value(self.setting.field.convert(self.setting.at_density(self.weight)))}, "P"
        )

    @exclusive
    def expectation(self, f: Any) -> Tensor:
        """∫ f P_m, divided by Z_m if normalised, for a formula or a vector or matrix of formulas."""
        chart = self.setting.chart
        table = reading.array(f, (chart.dimension,) * reading.rank(f), chart.read, "the function")
        values = {
            index: self.setting.integral(self.weight, entry, what="this escort expectation")
            for index, entry in table.items()
        }
        even = all(table[index] == table[symmetric(index)[0]] for index in table)
        return self._tensor(values, "E", symmetric if even else unsymmetric)


def _scale(setting: Setting, weight: Expr) -> Element:
    """The factor of a weight that is free of the density: c_m for a q-escort."""
    field = setting.field
    element = field.convert(setting.own(weight))
    if not element:
        return element
    coefficient, powers = element.factored()
    mask = field.dependents(P)
    return field.assemble(
        coefficient, {n: k for n, k in powers.items() if not field.factor_support[n] & mask}
    )


class EscortManifold(Manifold):
    """g^(m)_ij = ∫ s_i s_j P_m and C^(m)_ijk = ∫ s_i s_j s_k P_{m+1}, with s_i = ∂_i ln_χ p.

    α = 1 is the exponential connection ∇^(m)(e), and α = −1 its dual ∇^(m)(m). The deformation's symbols
    follow the family's own among the `constants`, and a symbolic order comes last.

    >>> import infogeo_sym as ig
    >>> ig.catalog.normal().escort(2, ig.Tsallis("q")).metric()[0, 0]
    q/sigma**2
    """

    def __init__(self, family: Any, deformation: Deformation, order: Any) -> None:
        self.setting, order = setting_for(family, deformation, order)
        super().__init__(self.setting.chart)
        self.deformation, self.order = deformation, self.setting.own(order)
        self._weights = deformation.weight(order, scores=2), deformation.weight(order + 1, scores=3)
        self.name = f"{family.name or 'Family'}, escort of order {order} under {deformation}"

    def _moments(self, rank: int, name: str) -> Components:
        q = self.deformation.exponent
        shape = None if q is None else P ** sympy.expand((self.order - 2) * (q - 1) + 1)
        what = f"the escort {name} of order {self.order}"
        return self.setting.moments(self._weights[rank - 2], rank, what, shape=shape)

    def derive_metric(self) -> Components:
        return self._moments(2, "metric")

    def derive_cubic(self) -> Components:
        return self._moments(3, "cubic form")

    def metric(self) -> Tensor:
        """g^(m)_ij."""
        return Tensor(self.g, Label("g", order=self.order))

    def cubic(self) -> Tensor:
        """C^(m)_ijk."""
        return Tensor(self.c, Label("C", order=self.order))

    @cached
    def g_inverse(self) -> Components:
        """c_m cancels from the connections, which would then seem to exist where the metric is zero."""
        scale = _scale(self.setting, self._weights[0])
        if not scale:
            raise SingularMetricError(
                f"the escort of order {self.order} is zero under {self.deformation}, and so is the metric: "
                "there is no inverse, connection or curvature; take a lower order or another deformation",
                direction=tuple(sympy.S(int(i == 0)) for i in self.chart.axes),
            )
        inverse = super().g_inverse
        needs = (*inverse.conditions, *nonvanishing(scale, self.chart, inverse.conditions))
        return Components(self.chart, 2, lambda *index: inverse[index], symmetric, needs)

    @property
    @exclusive
    def conditions(self) -> sympy.Basic:
        """What must hold for g^(m) and C^(m) to exist. An integral that is left open may need more."""
        return sympy.And(*self.setting.conditions(self.g, self.c))

    @exclusive
    def definiteness(self) -> Definiteness:
        """Where g^(m) is positive definite, negative definite, degenerate or indefinite.

        In the q case it is c_m times a Gram matrix, so it is never indefinite.
        """
        field, scale = self.chart.field, _scale(self.setting, self._weights[0])
        shape = field.convert(self.setting.own(self._weights[0])) / scale if scale else field.one
        side = field.signs.of(shape)
        if not side or not field.signs.is_positive(shape * side):
            return definiteness(self.g)
        return definiteness(self.g, scale * side, self.setting.family)

    @exclusive
    def legendre(self) -> Any:
        """For order 1 of a χ-exponential family: θ, the means η = E[F], and φ = ∫ U(p) with U′ = ln_χ."""
        setting, deformation = self.setting, self.deformation
        form = recognize(deformation, setting.family) if self.order == 1 else None
        if form is None or not form.is_full:
            return super().legendre()
        field = setting.field
        convex = field.convert(setting.own(P * deformation.primitive(0) - deformation.primitive(1)))
        # U is fixed only up to a constant, whose integral may be infinite.
        terms = as_powers(convex, P) or ()
        convex = convex - field.sum(p.coefficient for p in terms if not any(p.exponents) and p.rest.integer)
        total = setting.integral(convex.expr, what="the potential ∫ U(p)")
        carrier, *means = (
            setting.integral(P, f, what="the mean of a statistic") for f in (form.carrier, *form.statistics)
        )
        theta, eta = [field.convert(entry) for entry in form.natural], [mean.element for mean in means]
        psi = field.dot(zip(theta, eta, strict=True)) - total.element + carrier.element
        return Legendre(
            self.chart, theta, eta, psi, setting.conditions(total, carrier, *means), manifold=self
        )
