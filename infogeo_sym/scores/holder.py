"""Hölder scores, S = φ(a/b)·b, with the user's own φ or an abstract one."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, Self

import sympy
from sympy import Expr, Rational, S, Symbol
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import differentiate, replace_symbols, switches
from infogeo_sym.algebra.domain import Domain, Range, describe
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.algebra.zero import decide_zero, proves_zero
from infogeo_sym.errors import DomainError, InputError, StructureError
from infogeo_sym.scores import functional
from infogeo_sym.scores.divergence import VARIABLE as Z
from infogeo_sym.scores.functional import F, total
from infogeo_sym.scores.inequalities import negative_point, proves_nonnegative
from infogeo_sym.scores.rules import HOLDER, PowerScore, bounded

BESIDE = Rational(1, 10**12)  # the width of the intervals on which φ's kinks at 1 are resolved


class Holder(PowerScore):
    """S = φ(a/b)·b, where φ(1) = −1 and φ(z) ≥ −z^(1+γ) for z ≥ 0; a φ that breaks either is refused.

    φ is a formula in z, a function, or an undefined SymPy function (in text, "phi(z)"). An abstract φ is
    taken to meet both conditions, which force φ′(1) = −(1 + γ).

    >>> Holder("gamma - (1 + gamma)*z", "z", "gamma").entropy(["1/2", "1/2"]).expr
    -1/2**gamma
    """

    @exclusive
    def __init__(self, phi: Any, z: Any, gamma: Any, *, where: Any = None) -> None:
        self.gamma, domain = bounded(gamma, "γ", Range(S.Zero), Domain({}))
        self.z = functional.symbol_named(z, "z")
        if self.z.name in (s.name for s in domain.symbols):
            raise InputError(
                f"{self.z} cannot be both the variable of φ and part of γ; the order is (phi, z, gamma)"
            )
        abstract = dict.fromkeys(["phi", "φ"], sympy.Function("phi"))
        self._phi = functional.read(phi, {self.z: Z}, domain.symbols, **abstract)
        self.phi = replace_symbols(self._phi, {Z: self.z})
        self.domain = functional.parameter_domain(replace_symbols(self._phi, {Z: F}), domain, where)
        self._check()
        self._build(self.domain, HOLDER if self.gamma == 0 or self._proves_bound() else "")

    def _of(self, a: Expr, b: Expr) -> Expr:
        return replace_symbols(self._phi, {Z: a / b}) * b

    def _at(self, point: Mapping[Symbol, Expr]) -> Self:
        where = [c for c in (replace_symbols(c, point) for c in self.domain.where) if c is not sympy.true]
        return type(self)(
            replace_symbols(self.phi, point), self.z, replace_symbols(self.gamma, point), where=where
        )

    def _closure(self, domain: Domain) -> Domain:
        return domain  # unless φ″(1) vanishes with γ, the limit need not be the MLE

    @property
    def _gap(self) -> Expr:
        return self._phi + Z ** (1 + self.gamma)

    def _check(self) -> None:
        try:
            at_one = Field(self.domain).convert(replace_symbols(self._phi, {Z: S.One}))
        except DomainError:
            raise StructureError(
                "φ(1) must be −1, but φ has no value there", witness={self.z: S.One}
            ) from None
        if (point := decide_zero(at_one + 1).witness) is not None:
            point = {self.z: S.One, **point}
            raise StructureError(
                f"φ(1) must be −1, but it is {at_one.expr} at {describe(point)}", witness=point
            )
        point = negative_point(self._gap, Z, self.domain)
        if point is None and not self._phi.has(AppliedUndef):
            origin = self.domain.reference | {Z: S.Zero}
            point = origin if balls.sign_at(replace_symbols(self._phi, {Z: S.Zero}), origin) == -1 else None
        if point is not None:
            sides = [balls.approximate(e, point) for e in (self._phi, self._phi - self._gap)]
            shown = "" if None in sides else ": {:.15g} < {:.15g}".format(*map(float, sides))  # type: ignore[arg-type]
            point = {self.z if s == Z else s: value for s, value in point.items()}
            raise StructureError(
                f"φ(z) ≥ −z^(1+γ) must hold for z ≥ 0, but it fails at {describe(point)}{shown}; "
                "correct φ, or narrow its symbols with `where`",
                witness=point,
            )

    def _proves_bound(self) -> bool:
        """Directly, or because the gap is convex and touches zero at z = 1."""
        if isinstance(self._phi, AppliedUndef):
            return True  # by the definition of an abstract φ
        field, slope = Field(self.domain), differentiate(self._gap, Z)
        if not proves_zero(field.convert(replace_symbols(self._gap, {Z: S.One}))):
            return False
        if proves_nonnegative(self._gap, Z, self.domain):
            return True
        if switches(self._gap) or not proves_nonnegative(differentiate(slope, Z), Z, self.domain):
            return False
        return proves_zero(field.convert(replace_symbols(slope, {Z: S.One})))

    @exclusive
    def derivative(self, order: int) -> Expr:
        """The derivative of φ at z = 1. The second is all of φ that the influence function depends on."""
        if self._phi.has(AppliedUndef) and order < 2:
            return -(1 + self.gamma) if order else -S.One
        target, found = Field(self.domain), []
        for extent in (Range(1 - BESIDE, S.One), Range(S.One, 1 + BESIDE)):
            field = Field(self.domain.extended({Z: extent}))
            element = field.convert(self._phi)
            for _ in range(order):
                element = element.diff(Z)
            try:
                found.append(field.substitution({Z: target.one}, target)(element))
            except DomainError:
                break
        if len(found) < 2 or not proves_zero(found[0] - found[1]):
            raise StructureError(
                f"φ has no derivative of order {order} at z = 1, which is where the data and the model agree"
            )
        return found[0].expr

    @property
    def entropy_formula(self) -> Expr:
        return super().entropy_formula if self.gamma == 0 else -total(F ** (1 + self.gamma))

    def near_diagonal(self, order: int) -> Expr:
        """The score of φ's Taylor polynomial at 1."""
        if self.gamma == 0:
            return self.formula
        a, b = self._totals
        return b * sympy.Add(
            *(self.derivative(n) * (a / b - 1) ** n / math.factorial(n) for n in range(order + 1))
        )
