"""Divergences ∫ f(p, r) between two members of a family, and the geometry they induce."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Expr

from infogeo_sym.algebra.calculus import differentiate, replace_symbols
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.deformed.equivalence import with_metric
from infogeo_sym.deformed.setting import (
    P,
    Power,
    R,
    Setting,
    as_powers,
    is_plain,
    raised,
    read_constants,
    termwise,
)
from infogeo_sym.errors import DivergenceError, UnsupportedError
from infogeo_sym.expectation.integrator import Value, positivity
from infogeo_sym.families import divergences
from infogeo_sym.families.pairs import Pair
from infogeo_sym.geometry.components import Components, symmetric
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor

if TYPE_CHECKING:
    from infogeo_sym.deformed.deformation import Deformation


class Divergence:
    """D(p, r) = ∫ f(p, r), perhaps divided by ∫ w(p). `integrand` is f, and `normalizer` is w, in P and R."""

    integrand: Expr
    normalizer: Expr | None = None

    def __init__(self, deformation: Deformation, name: str) -> None:
        self.symbols, self.name = deformation.symbols, name

    def __repr__(self) -> str:
        return f"<{self.name}>"

    @exclusive
    def between(self, family: Any, p: Any, r: Any) -> Tensor:
        """D between two members, each a sequence of numbers or symbols."""
        setting = Setting(family, self.symbols)
        pair = _Members(setting.family, p, r)
        values = [pair.total(setting.own(f)) for f in (self.integrand, self.normalizer) if f is not None]
        return pair.tensor(values[0].element / (values[1].element if values[1:] else 1), "D", *values)

    @exclusive
    def geometry(self, family: Any, *, reverse: bool = False) -> Manifold:
        """The manifold that D(p, r) induces; α = 1 is its first slot's connection, as in `from_divergence`.

        With `reverse`, that of D(r, p): the same metric and the opposite cubic form.
        """
        return _Induced(Setting(family, self.symbols), self, -1 if reverse else 1)


class _Induced(Manifold):
    """Eguchi's formulas under the integral sign, so that D itself needs no closed form.

    With the derivatives of f taken at r = p, g = −∫ f_12 ∂p ∂p and C = ∫ (f_112 − f_122) ∂p ∂p ∂p.
    Dividing D by Z(p) gives g/Z and (C + g_ij ∂_k log Z + g_jk ∂_i log Z + g_ik ∂_j log Z)/Z.
    """

    def __init__(self, setting: Setting, divergence: Divergence, side: int) -> None:
        super().__init__(setting.chart)
        self.setting, self.divergence, self.side = setting, divergence, side
        self.name = f"{'reversed ' * (side < 0)}{divergence.name}"

    def _slope(self, *slots: sympy.Symbol) -> Expr:
        return replace_symbols(functools.reduce(differentiate, slots, self.divergence.integrand), {R: P})

    def _mass(self) -> Value:
        if self.divergence.normalizer is None:
            return Value(self.chart.field.one)
        return self.setting.integral(self.divergence.normalizer, what="the escort mass Z")

    def derive_metric(self) -> Components:
        plain = self.setting.moments(-self._slope(P, R) * P**2, 2, f"the metric of the {self.name}", shape=P)
        mass = self._mass()
        conditions = self.setting.conditions(plain, mass)
        return Components(self.chart, 2, lambda *index: plain[index] / mass.element, symmetric, conditions)

    def derive_cubic(self) -> Components:
        setting, normalizer, mass = self.setting, self.divergence.normalizer, self._mass()
        weight = (self._slope(P, R, P) - self._slope(P, R, R)) * P**3
        shape = self._slope(P, R) * P**2
        plain = setting.moments(weight, 3, f"the cubic form of the {self.name}", shape=shape)
        rate = sympy.S.Zero if normalizer is None else P * differentiate(normalizer, P)
        slopes = [setting.integral(rate, score, what="the slope of Z") for score in setting.family.scores]
        shift = with_metric(self.g, [slope.element for slope in slopes])
        return Components(
            self.chart,
            3,
            lambda *index: (plain[index] + shift[index]) * self.side / mass.element,
            symmetric,
            setting.conditions(plain, self.g, *slopes),
        )


class _Members(Pair):
    """Integrals of any function of the two densities."""

    def total(self, f: Expr) -> Value:
        f = self.placed(0, f)  # for the constants that the points fix
        element = self.field.convert(replace_symbols(f, {R: P}) if self.coincide else f)
        powers = as_powers(element, P, R)
        if not element:
            return Value(element)
        if powers is not None and is_plain(powers) and (value := termwise(powers, self._term)):
            return value
        if element.depends_on(R) and self.spaces[0] != self.spaces[1]:
            raise UnsupportedError(
                "the two members have different supports, which only a χ made of powers allows for; "
                "`geometry` needs no second member"
            )
        rest = self._at_densities((element / self.field.symbol(P)).expr)
        return self.integrate(self.spaces[0], self.densities[0], rest)

    def _at_densities(self, expr: Expr) -> Expr:
        return replace_symbols(expr, dict(zip((P, R), self.densities, strict=True)))

    def _term(self, power: Power) -> Value:
        """∫ p^a r^b · logarithms, where each density that occurs is positive."""
        (a, b), rest = power.exponents, power.rest
        if (a + b).integer == 1 and rest.integer == 1:
            return self.overlap(a)
        present = [bool(e) or rest.depends_on(v) for e, v in zip((a, b), (P, R), strict=True)]
        factors = [*raised(self.densities[0], a), *raised(self.densities[1], b)]
        factors += [self._at_densities(rest.expr)] * (rest.integer != 1 or not factors)
        if not all(present):
            return self.integrate(self.spaces[int(present[1])], *factors)
        # Where one density is zero and the other is not, only a positive power of it is finite.
        conditions: list[sympy.Basic] = []
        for k, exponent in enumerate((b, a)):
            if not self.field.signs.is_positive(exponent):
                conditions += self._covered(k, exponent)
        space = self.shared_space()
        value = Value(self.field.zero) if space is None else self.integrate(space, *factors)
        return Value(value.element, (*value.conditions, *conditions))

    def _covered(self, k: int, exponent: Element) -> tuple[sympy.Basic, ...]:
        """What makes a power of the other density finite wherever that of member k is positive."""
        try:
            self._require_covered(k)
            return self._inside(k)
        except DivergenceError:
            if self.field.signs.is_nonnegative(-exponent):
                raise
            return positivity([exponent])


class UDivergence(Divergence):
    """∫ [U(p) − U(r) − (p − r) ln_χ r] with U′ = ln_χ. It induces g^(1), with ∇^(1)(m) in its first slot."""

    def __init__(self, deformation: Deformation) -> None:
        super().__init__(deformation, f"U-divergence of {deformation}")
        logarithm, moment = deformation.primitive(0), deformation.primitive(1)
        self.integrand = P * _rise(logarithm) - _rise(moment)


class ChiDivergence(Divergence):
    """∫ χ(p) (ln_χ p − ln_χ r)/Z_1(p), which induces g^χ and its m-connection; or the same without Z_1."""

    def __init__(self, deformation: Deformation, *, normalize: bool = True) -> None:
        super().__init__(deformation, f"{'normalised ' * normalize}relative entropy of {deformation}")
        self.integrand = deformation.formula * _rise(deformation.primitive(0))
        self.normalizer = deformation.formula if normalize else None


def _rise(function: Expr) -> Expr:
    return function - replace_symbols(function, {P: R})


def _tsallis(value: Any, constants: Any, q: Any) -> tuple[Expr, Deformation]:
    """A parameter that may be any real number, and the deformation with the exponent `q` of it."""
    from infogeo_sym.deformed.deformation import Tsallis  # it builds on this module

    parameter, symbols = read_constants(value, constants, Range())
    deformation = Tsallis(q(parameter))
    deformation.symbols = symbols
    return parameter, deformation


class BetaDivergence(UDivergence):
    """∫ [p^(1+β)/(β(1 + β)) − p r^β/β + r^(1+β)/(1 + β)]: the U-divergence for q = 1 − β; KL at β = 0.

    >>> import infogeo_sym as ig
    >>> BetaDivergence(1).between(ig.catalog.bernoulli(), ["1/2"], ["1/4"]).expr
    1/16
    """

    def __init__(self, beta: Any, *, constants: Any = None) -> None:
        self.beta, deformation = _tsallis(beta, constants, lambda value: 1 - value)
        super().__init__(deformation)
        self.name = f"β-divergence with β = {self.beta}"


class AlphaDivergence(Divergence):
    """4/(1 − α²) · (1 − ∫ p^((1−α)/2) r^((1+α)/2)), which induces the Fisher metric and ∇^(α).

    It is Tsallis's relative entropy, not normalised, divided by q = (1 − α)/2.
    """

    def __init__(self, alpha: Any, *, constants: Any = None) -> None:
        self.alpha, deformation = _tsallis(alpha, constants, lambda value: (1 - value) / 2)
        super().__init__(deformation, f"α-divergence with α = {self.alpha}")
        plain = ChiDivergence(deformation).integrand
        self.integrand = R * sympy.log(R / P) if self.alpha == 1 else plain * 2 / (1 - self.alpha)

    @exclusive
    def between(self, family: Any, p: Any, r: Any) -> Tensor:
        """D_α between two members, each a sequence of numbers or symbols."""
        setting = Setting(family, self.symbols)
        alpha = Pair(setting.family, p, r).placed(0, setting.own(self.alpha))
        return divergences.alpha_divergence(setting.family, p, r, alpha)
