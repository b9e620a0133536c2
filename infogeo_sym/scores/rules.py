"""The named scores. With γ > 0, write a = ⟨f g^γ⟩ and b = ⟨g^(1+γ)⟩."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import sympy
from sympy import Expr, S, Symbol, log

from infogeo_sym import limits
from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import differentiate, replace_symbols
from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import DomainError, InputError, LimitError, StructureError
from infogeo_sym.scores import functional
from infogeo_sym.scores.divergence import VARIABLE, convex
from infogeo_sym.scores.functional import F, G, total
from infogeo_sym.scores.inequalities import proves_nonnegative
from infogeo_sym.scores.score import Score
from infogeo_sym.syntax.declarations import symbol_for

LOGARITHMIC = total(G) - total(F * log(G))
HOLDER = "by Hölder's inequality"
TANGENT = "a convex potential lies above its tangents"


def bounded(value: Any, name: str, extent: Range, domain: Domain) -> tuple[Expr, Domain]:
    """A parameter, and the domain narrowed to put it in `extent`. A number may also lie at the lower end."""
    fresh = [symbol_for(value, extent)] if isinstance(value, str) and value.isidentifier() else []
    expr = functional.read(value, {}, [*fresh, *domain.symbols])
    if not expr.free_symbols:
        if balls.sign_at(expr - extent.low, {}) in (-1, None):
            raise DomainError(f"{name} must be at least {extent.low}, not {expr}")
        if expr > limits.EXPONENT:
            raise LimitError(f"{name} = {expr} is above the limit of {limits.EXPONENT}; keep it a symbol")
        return expr, domain
    if expr.is_Symbol and expr not in domain.ranges and not expr.is_integer and not expr.is_nonpositive:
        return expr, domain.extended({expr: extent})
    domain = domain.covering(expr.free_symbols).extended({}, extent.conditions(expr))
    _ = domain.reference
    return expr, domain


class KullbackLeibler(Score):
    """S = ⟨g − f log g⟩, whose estimator is the MLE.

    >>> KullbackLeibler().divergence([1, 0], ["1/2", "1/2"])
    D = log(2)
    """

    def __init__(self) -> None:
        self._define(LOGARITHMIC, Domain({}), "by Gibbs's inequality")


class PowerScore(Score):
    """A function of a and b. A symbolic γ is positive; at γ = 0 the score is the KL score."""

    at_zero = LOGARITHMIC

    @exclusive
    def __init__(self, gamma: Any) -> None:
        self.gamma, domain = bounded(gamma, "γ", Range(S.Zero), Domain({}))
        self._build(domain, HOLDER)

    def _build(self, domain: Domain, proper: str) -> None:
        self._define(self.at_zero if self.gamma == 0 else self._of(*self._totals), domain, proper)

    @property
    def _totals(self) -> tuple[Expr, Expr]:
        return total(F * G**self.gamma), total(G ** (1 + self.gamma))

    def _of(self, a: Expr, b: Expr) -> Expr:
        raise NotImplementedError

    def _at(self, point: Mapping[Symbol, Expr]) -> Self:
        return type(self)(replace_symbols(self.gamma, point))

    def _closure(self, domain: Domain) -> Domain:
        """As γ → 0 the estimator tends to the MLE, and its formulas are continuous there."""
        extent = domain.ranges.get(self.gamma)
        return domain if extent is None else domain.extended({self.gamma: replace(extent, low_closed=True)})


class DensityPower(PowerScore):
    """S = b − (1 + γ)a/γ. As γ → 0, S + (1 + γ)⟨f⟩/γ tends to the KL score.

    >>> DensityPower(1).score(["1/2", "1/3", "1/6"], ["1/5", "1/2", "3/10"])
    S = -19/75
    """

    def _of(self, a: Expr, b: Expr) -> Expr:
        return b - (1 + self.gamma) * a / self.gamma


class PseudoSpherical(PowerScore):
    """S = −a/b^(γ/(1+γ)), which ignores the scale of g.

    >>> PseudoSpherical(1).score(["1/2", "1/3", "1/6"], ["1/5", "1/2", "3/10"]).expr
    -sqrt(38)/12
    """

    def _of(self, a: Expr, b: Expr) -> Expr:
        return -a / b ** (self.gamma / (1 + self.gamma))


class GammaScore(PowerScore):
    """S = −log(a)/γ + log(b)/(1 + γ). At γ = 0 it is log⟨g⟩ − ⟨f log g⟩/⟨f⟩, the limit of S + log⟨f⟩/γ.

    >>> bool(GammaScore("gamma").is_equivalent(PseudoSpherical("gamma")))
    True
    """

    at_zero = log(total(G)) - total(F * log(G)) / total(F)

    def _of(self, a: Expr, b: Expr) -> Expr:
        return -log(a) / self.gamma + log(b) / (1 + self.gamma)


class BregmanHolder(PowerScore):
    """S = b^(κ/(1+γ)) (1 − 1/κ − a/b), for κ ≥ 1: pseudo-spherical at κ = 1 and density power at κ = 1 + γ.

    >>> bool(BregmanHolder("gamma", "1 + gamma").is_equivalent(DensityPower("gamma")))
    True
    """

    @exclusive
    def __init__(self, gamma: Any, kappa: Any) -> None:
        self.gamma, domain = bounded(gamma, "γ", Range(S.Zero), Domain({}))
        self.kappa, domain = bounded(kappa, "κ", Range(S.One, low_closed=True), domain)
        self._build(domain, TANGENT)

    def _of(self, a: Expr, b: Expr) -> Expr:
        return b ** (self.kappa / (1 + self.gamma)) * (1 - 1 / self.kappa - a / b)

    def _at(self, point: Mapping[Symbol, Expr]) -> Self:
        return type(self)(replace_symbols(self.gamma, point), replace_symbols(self.kappa, point))


def look_alikes(formula: Expr, domain: Domain) -> Iterator[tuple[str, Expr]]:
    """Proper scores in the same totals as a formula, to which it may be equivalent."""
    yield "KL", LOGARITHMIC
    field = Field(domain)
    for part in functional.totals(formula):
        (piece,) = functional.pieces(part.args[0])
        gamma = piece.exponents[1]
        if piece.exponents[0] == 1 == piece.rest and field.signs.is_positive(field.convert(gamma)):
            yield "density power", DensityPower(gamma).formula
            yield "pseudo-spherical", PseudoSpherical(gamma).formula


def _tangent(potential: Expr) -> Expr:
    """−G(g) − ⟨(f − g) G*(g)⟩, for a potential in totals of g."""
    (outer,), integrands = functional.slotted(potential)
    values = {slot: total(t) for slot, t in integrands.items()}
    slopes = [
        (replace_symbols(differentiate(outer, slot), values), differentiate(t, G))
        for slot, t in integrands.items()
    ]
    return -potential - sympy.Add(*(weight * (total(F * u) - total(G * u)) for weight, u in slopes if u != 0))


class Bregman(Score):
    """S = −G(g) − ⟨(f − g) G*(g)⟩, for a convex potential G written in totals of f.

    A potential that is seen not to be convex is refused.

    >>> bool(Bregman("sqrt(total(f**2))").is_equivalent(PseudoSpherical(1)))
    True
    """

    @exclusive
    def __init__(self, potential: Any, f: Any = "f", *, where: Any = None) -> None:
        self.potential = functional.read(potential, {f: F})
        if functional.slotted(self.potential)[0][0].has(F) or not self.potential.has(F):
            raise InputError(f"a potential is a function of totals of {f}, such as sqrt(total({f}**2))")
        domain = functional.parameter_domain(self.potential, where=where)
        self._define(_tangent(self.potential.xreplace({F: G})), domain)
        if witness := self.is_proper().witness:
            raise StructureError(
                f"the potential is not convex: {witness}; correct it, or add `where`", witness=witness
            )


class SeparableBregman(Score):
    """S = −⟨f J′(g)⟩ + ⟨g J′(g) − J(g)⟩, the Bregman score of ⟨J(f)⟩ for a convex J.

    >>> SeparableBregman("z*log(z) - z")
    <SeparableBregman: total(g) - total(f*log(g))>
    """

    @exclusive
    def __init__(self, function: Any, z: Any = "z", *, where: Any = None) -> None:
        expr, domain = convex(function, z, where, "J")
        j = replace_symbols(expr, {VARIABLE: G})
        slope = differentiate(j, G)
        field = Field(domain)
        u, v = (field.convert(part).expr for part in (slope, G * slope - j))
        sure = not j.has(sympy.Abs, sympy.Piecewise, sympy.Max, sympy.Min) and proves_nonnegative(
            differentiate(slope, G), G, domain
        )
        self._define(total(v) - total(F * u), domain, TANGENT * sure)


class Composite(Score):
    """S = ψ(⟨f U(g)⟩, ⟨V(g)⟩). By default ψ is written in a and b, and U and V in z.

    >>> bool(Composite("-a/sqrt(b)", "z", "z**2").is_scale_insensitive())
    True
    """

    @exclusive
    def __init__(
        self,
        psi: Any,
        u: Any,
        v: Any,
        *,
        z: Any = "z",
        totals: tuple[Any, Any] = ("a", "b"),
        where: Any = None,
    ) -> None:
        inner = functional.read(u, {z: G})
        other = functional.read(v, {z: G}, inner.free_symbols - {G})
        known = (inner.free_symbols | other.free_symbols) - {G}
        formula = functional.read(psi, {totals[0]: total(F * inner), totals[1]: total(other)}, known)
        self._define(formula, functional.parameter_domain(formula, where=where))
