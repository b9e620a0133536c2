"""Deformations χ of the logarithm, ln_χ x = ∫_1^x dt/χ(t), and the way in to all that follows from one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls
from infogeo_sym.algebra import deformed_functions as functions
from infogeo_sym.algebra.calculus import differentiate, replace_symbols, switches
from infogeo_sym.algebra.domain import Range, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import cached, exclusive, without_caches
from infogeo_sym.algebra.zero import trial_points
from infogeo_sym.deformed import exponential, generated, implicit, likelihood
from infogeo_sym.deformed.divergences import ChiDivergence, UDivergence
from infogeo_sym.deformed.escort import Escort, EscortManifold, read_order
from infogeo_sym.deformed.likelihood import Estimate
from infogeo_sym.deformed.sequence import EscortSequence
from infogeo_sym.deformed.setting import Constants, P, Setting, read_constants
from infogeo_sym.errors import DomainError, InputError, LimitError, StructureError, UnsupportedError
from infogeo_sym.export import latex
from infogeo_sym.export.formula import Label
from infogeo_sym.geometry.antiderivatives import antiderivative
from infogeo_sym.geometry.components import Components, Index
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading

HIGHEST_ORDER = 12  # P_m of an abstract χ has a term for each partition of m − 1
HIGHEST_Q_ORDER = 200
POSITIVE = Range(S.Zero)

_S = sympy.Dummy("t", dummy_index=-63, positive=True)  # the variable of integration in ln_χ
_Y = sympy.Dummy("y", dummy_index=-64, real=True)
_V = sympy.Dummy("v", dummy_index=-65, real=True)
_W = sympy.Dummy("w", dummy_index=-66, real=True)
_GRID = [sympy.Rational(3, 2) ** k for k in (-60, -30, *range(-16, 17), 30, 60)]


class Deformation:
    """A positive increasing χ on (0, ∞): a formula in `t`, a callable, or an undefined function.

    Its other symbols are constants. They are positive unless `constants`, their assumptions or the family at
    hand say otherwise. In text, `chi(t)` is an undefined function.

    >>> Deformation("t*(1 + t)", "t").log("x")
    log(x) - log(x + 1) + log(2)
    >>> Deformation.abstract().escort_function(2, "p")
    chi(p)*Derivative(chi(p), p)
    """

    highest_order = HIGHEST_ORDER

    def __init__(self, chi: Any, t: Any = "t", *, constants: Any = None) -> None:
        if not isinstance(t, str | sympy.Symbol) or not str(t).strip():
            raise InputError(f"the second argument names the variable of χ, such as 't', not {t!r}")
        name = t if isinstance(t, str) else t.name
        variable = sympy.Symbol(name, positive=True)
        if isinstance(chi, sympy.Lambda) or (callable(chi) and not isinstance(chi, sympy.Basic)):
            chi = chi(variable)
        names = {"chi": sympy.Function("chi", positive=True), name: variable}
        formula, self.symbols = read_constants(chi, constants, POSITIVE, names)
        if not formula.has(variable):
            raise InputError(
                f"χ = {formula} does not depend on {name}; give its variable as the second argument"
            )
        self.formula, self._variable = replace_symbols(formula, {variable: P}), variable
        self._check()

    __getstate__ = without_caches

    @staticmethod
    def abstract(name: str = "chi") -> Deformation:
        """An undefined positive χ, for theorems about every deformation."""
        return Deformation(sympy.Function(name, positive=True))

    def __repr__(self) -> str:
        return f"Deformation({self._shown}, {self._variable})"

    @property
    def _shown(self) -> Expr:
        return replace_symbols(self.formula, {P: self._variable})

    def _repr_latex_(self) -> str:
        return rf"$\chi({latex.expression(self._variable)}) = {latex.expression(self._shown)}$"

    @property
    def constants(self) -> tuple[sympy.Symbol, ...]:
        return self.symbols.symbols

    @cached
    def _field(self) -> Field:
        return Field(self.symbols.domain)

    @exclusive
    def _check(self) -> None:
        """Refuse a χ that has a kink, is seen not to be positive, or falls whatever its constants are."""
        if self.formula.has(AppliedUndef):
            return
        falls = []
        for point in trial_points(self.symbols.domain, 6):
            for t in _GRID:
                if balls.sign_at(self.formula, {**point, P: t}, 256) != 1:
                    raise DomainError(
                        f"χ must be positive on (0, ∞), but {self._shown} is not at "
                        f"{describe({self._variable: t, **point})}; correct it, or declare `constants`"
                    )
            slope = differentiate(self.formula, P)
            falls.append(next((t for t in _GRID if balls.sign_at(slope, {**point, P: t}, 128) == -1), None))
        if None not in falls:
            raise DomainError(
                f"χ must be increasing, but {self._shown} falls at {self._variable} = {falls[0]}"
            )
        if any(switch.has(P) for switch, _ in switches(self._field.convert(self.formula).expr)):
            raise UnsupportedError(
                f"χ must be smooth, as the escorts are its derivatives, but {self._shown} has a kink"
            )

    def _read(self, value: Any) -> Expr:
        return reading.expression(value, reading.names_of(self.constants), invent=reading.real_symbol)

    def chi(self, x: Any) -> Expr:
        """χ(x)."""
        return replace_symbols(self.formula, {P: self._read(x)})

    def log(self, x: Any) -> Expr:
        """ln_χ x = ∫_1^x dt/χ(t)."""
        return self._log(self._read(x))

    def exp(self, x: Any) -> Expr:
        """exp_χ x, the inverse of ln_χ. Below the range of ln_χ it is 0."""
        return self._exp(self._read(x))

    @exclusive
    def primitive(self, power: int) -> Expr:
        """∫_1^P t^power dt/χ(t), in closed form if one is found."""
        field = self._field
        if (key := ("primitive", power)) not in field.tables:
            integrand = P**power / self.formula
            found = None if integrand.has(AppliedUndef) else antiderivative(field.convert(integrand), P)
            field.tables[key] = (
                sympy.Integral(replace_symbols(integrand, {P: _S}), (_S, 1, P))
                if found is None
                else (found - field.substitution({P: field.one})(found)).expr
            )
        return field.tables[key]

    def _log(self, x: Expr) -> Expr:
        formula = self.primitive(0)
        if not isinstance(formula, sympy.Integral):
            return replace_symbols(formula, {P: x})
        definition = implicit.Definition("log", (P, *self.constants), formula, (1 / self.formula,))
        return implicit.function(definition)(x, *self.constants)

    def _exp(self, x: Expr) -> Expr:
        if self.exponent is not None:
            return functions.exp_q(x, self.exponent)
        logarithm, rate = self.primitive(0), replace_symbols(P / self.formula, {P: sympy.exp(_V)})
        in_logs = (
            sympy.Integral(replace_symbols(rate, {_V: _W}), (_W, 0, _V))
            if isinstance(logarithm, sympy.Integral)
            else replace_symbols(logarithm, {P: sympy.exp(_V)})
        )
        slopes = [self.formula, *(-self.formula * differentiate(logarithm, c) for c in self.constants)]
        definition = implicit.Definition(
            "exp",
            (_Y, *self.constants),
            in_logs - _Y,
            tuple(replace_symbols(slope, {P: _V}) for slope in slopes),
            _V,
            rate,
        )
        return implicit.function(definition)(x, *self.constants)

    @property
    def exponent(self) -> Expr | None:
        """q, if χ = t^q."""
        base, exponent = self.formula.as_base_exp()
        return S.Zero if self.formula == 1 else exponent if base == P and not exponent.has(P) else None

    @exclusive
    def weight(self, order: Expr, *, scores: int = 0) -> Expr:
        """P_m · (p/χ)^scores as a formula in P: what turns that many ordinary scores into s_i s_j ... P_m."""
        field, chi = self._field, self._field.convert(self.formula)
        if not order.is_Integer:
            if (q := self.exponent) is None:
                raise UnsupportedError(
                    f"the order may be a symbol only for χ = t^q; give a number for {order}"
                )
            return functions.escort_factor(order, q) * P ** sympy.expand((order - scores) * (q - 1) + 1)
        if order > self.highest_order + (scores == 3):
            raise LimitError(
                f"the order {order} is past the limit of {self.highest_order} for this deformation"
            )
        escorts: list[Element] = field.tables.setdefault("escorts", [field.symbol(P)])
        while len(escorts) <= order:
            escorts.append(chi * escorts[-1].diff(P))
        return (escorts[order] * (field.symbol(P) / chi) ** scores).expr

    def escort_function(self, order: Any, p: Any) -> Expr:
        """P_m as a function of the density's value: P_0 = p and P_{m+1} = χ(p) dP_m/dp."""
        weight, value = self.weight(read_order(order)[0]), self._read(p)
        renames = value.is_Symbol and value not in self.constants
        return weight.xreplace({P: value}) if renames else replace_symbols(weight, {P: value})

    @exclusive
    def escort(self, family: Any, order: Any = 1, *, normalize: bool = True) -> Escort:
        """The escort of a family, with its `density()`, `normalizer()` and `expectation(f)`."""
        return Escort(family, self, order, normalize)

    @exclusive
    def escort_manifold(self, family: Any, order: Any) -> EscortManifold:
        """The manifold (g^(order), C^(order)); `family.escort(order, deformation)` is the same."""
        return EscortManifold(family, self, order)

    @exclusive
    def sequence(self, family: Any, last: int, *, first: int = 1) -> EscortSequence:
        """The escort manifolds of orders `first` to `last`, which print as a table."""
        return EscortSequence(family, self, first, last)

    @exclusive
    def scores(self, family: Any, *, corrected: bool = False) -> Tensor:
        """The generalised scores s_i = ∂_i ln_χ p, whose escort mean is 0; if `corrected`, s_i − E_p[s_i]."""
        setting = Setting(family, self.symbols)
        field, ratio = setting.field, P / self.formula
        table: dict[Index, Element] = {
            (i,): field.convert(setting.at_density(ratio) * score)
            for i, score in enumerate(setting.family.scores)
        }
        means = [
            setting.integral(P * ratio, score, what="the mean of a generalised score")
            for score in (setting.family.scores if corrected else ())
        ]
        table |= {(i,): table[i,] - mean.element for i, mean in enumerate(means)}
        return Tensor(Components.of(setting.chart, table, conditions=setting.conditions(*means)), "s")

    @exclusive
    def entropy(self, family: Any) -> Tensor:
        """−∫ χ(p) ln_χ p. For χ = t^q it is Tsallis's entropy (1 − ∫p^q)/(q − 1)."""
        setting = Setting(family, self.symbols)
        if self.formula == P:
            return setting.family.entropy()
        value = setting.integral(-self.formula * self._log(P), what="the entropy")
        return Tensor.scalar(setting.chart, value.element, Label("S"), value.conditions)

    def u_divergence(self) -> UDivergence:
        """The Bregman divergence of ∫U(p) with U′ = ln_χ; for χ = t^q, the β-divergence with β = 1 − q."""
        return UDivergence(self)

    def relative_entropy(self, *, normalize: bool = True) -> ChiDivergence:
        """∫ χ(p) (ln_χ p − ln_χ r), divided by Z_1(p) if normalised; for χ = t^q, Tsallis's."""
        return ChiDivergence(self, normalize=normalize)

    @exclusive
    def fisher_structure(self, family: Any) -> Manifold:
        """(g^χ, C^χ) of any family, by integrals. In a χ-exponential family they are ∂∂ψ and ∂∂∂ψ."""
        return self.relative_entropy().geometry(family, reverse=True)

    @exclusive
    def recognize(self, family: Any) -> exponential.ChiExponential:
        """The family as p = exp_χ(carrier + θ·F − ψ), in whatever coordinates it was given."""
        found = exponential.recognize(self, family)
        if found is None:
            raise StructureError(
                f"no form exp_χ(θ·F − ψ) was found for this family under {self}; `Tsallis.of(family)` looks "
                "for a q that fits, and `fisher_structure` needs no such form"
            )
        return found

    @exclusive
    def exponential_family(
        self, statistics: Any, sample: Any, parameters: Any, *, constants: Any = None, where: Any = None
    ) -> exponential.ChiExponential:
        """p = exp_χ(θ·F − ψ) for the statistics F, with the `parameters` as θ; ψ may be implicit."""
        return generated.family(self, statistics, sample, parameters, constants, where)

    def product(self, *factors: Any) -> Expr:
        """x ⊗ y ⊗ ... = exp_χ(ln_χ x + ln_χ y + ...); for χ = t^q, the q-product."""
        return self._exp(sympy.Add(*map(self.log, factors)))

    @exclusive
    def log_likelihood(self, family: Any, data: Any) -> Expr:
        """ln_χ L = Σ ln_χ p(x_t), which exists even where the product L does not."""
        return likelihood.log_likelihood(self, family, data)

    def likelihood(self, family: Any, data: Any) -> Expr:
        """L = p(x_1) ⊗ ... ⊗ p(x_N)."""
        return Setting(family, self.symbols).own(self._exp(self.log_likelihood(family, data)))

    @exclusive
    def mle(
        self,
        family: Any,
        data: Any,
        *,
        constants: Mapping[Any, Any] | None = None,
        start: Any = None,
        digits: int = 15,
    ) -> Estimate:
        """The point that maximises Σ ln_χ p(x_t); for χ = t^q, the q-MLE.

        It matches the *escort* mean of the statistics to their sample mean, so it estimates the member whose
        escort is the data's distribution. For ordinary independent draws from p it is therefore inconsistent
        unless χ = t: a Bernoulli frequency of 1/4 gives 1/10 at q = 1/2, whatever the size of the sample.

        >>> import infogeo_sym as ig
        >>> Tsallis("1/2").mle(ig.catalog.bernoulli(), [1, 0, 0, 0]).exact
        (1/10,)
        """
        return likelihood.mle(self, family, data, constants, start, digits)


class Tsallis(Deformation):
    """χ = t^q, with ln_q x = (x^(1−q) − 1)/(1 − q). q may be any real; a symbol is positive by default.

    >>> Tsallis("q").escort_function(3, "p")
    p**(3*q - 2)*q*(2*q - 1)
    """

    highest_order = HIGHEST_Q_ORDER

    def __init__(self, q: Any, *, constants: Any = None) -> None:
        self.q, self.symbols = read_constants(q, constants, POSITIVE)
        self.formula, self._variable = P**self.q, _variable_beside(self.symbols)

    def __repr__(self) -> str:
        return f"Tsallis({self.q})"

    def _log(self, x: Expr) -> Expr:
        return functions.log_q(x, self.q)

    @staticmethod
    @exclusive
    def of(family: Any) -> Tsallis:
        """The deformation under which a family is q-exponential, found from the powers in its density.

        >>> import infogeo_sym as ig
        >>> Tsallis.of(ig.catalog.cauchy())
        Tsallis(2)
        """
        forms = (exponential.recognize(Tsallis(q), family) for q in exponential.likely_exponents(family))
        fitting = [form for form in forms if form is not None]
        if not fitting:
            raise StructureError(
                "no q was found for which this family is q-exponential; an exponent that varies, "
                "such as Student's ν, must be declared as a constant"
            )
        return Tsallis(min(fitting, key=lambda form: len(form.statistics)).deformation.exponent)


class Kaniadakis(Deformation):
    """χ = 2t/(t^κ + t^−κ), with ln_κ x = (x^κ − x^−κ)/(2κ), for |κ| < 1.

    >>> Kaniadakis("1/2").log(4)
    3/2
    """

    def __init__(self, kappa: Any, *, constants: Any = None) -> None:
        self.kappa, self.symbols = read_constants(kappa, constants, Range(S.NegativeOne, S.One))
        for point in trial_points(self.symbols.domain, 8):
            if balls.sign_at(1 - self.kappa**2, point) != 1:
                at = f" at {describe(point)}; declare narrower ranges in `constants`" if point else ""
                raise DomainError(
                    f"Kaniadakis's κ must lie strictly between −1 and 1, but {self.kappa} does not{at}"
                )
        self.formula = 2 * P / (P**self.kappa + P**-self.kappa)
        self._variable = _variable_beside(self.symbols)

    def __repr__(self) -> str:
        return f"Kaniadakis({self.kappa})"

    def _log(self, x: Expr) -> Expr:
        return functions.log_kappa(x, self.kappa)

    def _exp(self, x: Expr) -> Expr:
        return functions.exp_kappa(x, self.kappa)


def _variable_beside(symbols: Constants) -> sympy.Symbol:
    taken = reading.names_of(symbols.symbols)
    return sympy.Symbol(next(name for name in ("t", "u", "t'") if name not in taken), positive=True)
