"""Derivatives of a functional where both of its arguments are one member p of a family.

A *direction* (F, i) moves f by p·s_i, where s_i = ∂_i log p, and (G, i) moves g alike. Only first
derivatives of p occur, so a density may have kinks: the second ones cancel in the metric and the cubic form.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence

import sympy
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.utilities.iterables import multiset_partitions

from infogeo_sym.algebra.calculus import differentiate, replace_symbols
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached
from infogeo_sym.errors import DivergenceError, InputError, UnsupportedError
from infogeo_sym.expectation.integrator import Integrator, Value, strongest
from infogeo_sym.families.family import Family
from infogeo_sym.families.information import divergence_everywhere
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, Index, Symmetry, symmetric
from infogeo_sym.scores.functional import (
    F,
    G,
    Piece,
    adopted,
    evaluated,
    mapped,
    pieces,
    slotted,
    substituted,
    total,
)
from infogeo_sym.scores.measures import factors_of, require_family

Direction = tuple[Symbol, int]


class Moments:
    """The integrals ⟨K(p) s_i s_j …⟩ of a family, in a chart that also has a functional's parameters."""

    def __init__(self, family: Family, own: Domain) -> None:
        self.family, self.own = require_family(family), own
        taken = {s.name for s in (*family.coordinates, *family.sample)}
        if clash := [s for s in own.symbols if s.name in taken]:
            raise InputError(
                f"{clash[0]} is a variable of this family; choose another name for it in the score"
            )
        domain = adopted(sympy.S.One, own, family.chart.domain)[1]
        self.extras = tuple(s for s in domain.symbols if s not in family.chart.domain.ranges)
        self.chart = Chart(family.coordinates, family.constants, domain)
        self.field = self.chart.field
        self._integrator = Integrator(self.field, family.space, family.coordinates)
        self._values: dict[tuple[Expr, Index], Value] = {}
        self._tried: set[Expr] = set()  # kernels seen to converge: one quadrature each, as that is slow
        self._conditions: list[sympy.Basic] = []

    def adopt(self, formula: Expr) -> Expr:
        return adopted(formula, self.own, self.family.chart.domain)[0]

    def __call__(self, kernel: Expr, axes: Iterable[int] = ()) -> Element:
        """⟨kernel · ∏ s_i⟩, for a kernel in F."""
        terms = []
        for piece in pieces(kernel):
            key = piece.integrand, tuple(sorted(axes))
            if key not in self._values:
                self._values[key] = self._integrate(piece, key[1])
            self._conditions += self._values[key].conditions
            terms.append((self.field.convert(piece.coefficient), self._values[key].element))
        return self.field.dot(terms)

    def _integrate(self, piece: Piece, axes: Index) -> Value:
        family = self.family
        if piece.integrand == F:  # the family knows these, by more routes than integration
            if len(axes) < 2:
                return Value(self.field.constant(1 - len(axes)), family.mass.conditions)
            known = family.g if len(axes) == 2 else family.c
            return Value(self.field.convert(known[axes].expr), known.conditions)
        factors = (*factors_of(piece, family.density, family.density), *(family.scores[i] for i in axes))
        try:
            found = self._integrator.integrate(*factors)
            if not found.is_closed and len(axes) in (0, 2) and piece.integrand not in self._tried:
                if cause := divergence_everywhere(family, self._bounded(found)):
                    raise cause
                self._tried.add(piece.integrand)
        except DivergenceError as error:
            shown = "".join(f"·s_{family.coordinates[i]}" for i in axes)
            raise DivergenceError(f"⟨{piece.integrand}{shown}⟩ is infinite on this family: {error}") from None
        return Value(found.element, (*family.mass.conditions, *found.conditions))

    def _bounded(self, value: Value) -> Value:
        """The value with the ranges of the functional's parameters among its conditions."""
        own = self.chart.domain.restricted((*self.chart.coordinates, *self.chart.constants, *self.extras))
        return Value(value.element, (*value.conditions, *own.conditions))

    def pointwise(self, kernel: Expr, axes: Iterable[int] = ()) -> Expr:
        """kernel · ∏ s_i, as a formula in the sample variables."""
        density = self.family.density
        terms = (
            sympy.Mul(piece.coefficient, *factors_of(piece, density, density)) for piece in pieces(kernel)
        )
        return sympy.Mul(sympy.Add(*terms), *(self.family.scores[i] for i in axes))

    def table(
        self, rank: int, component: Callable[..., Element], symmetry: Symmetry = symmetric, *needs: Components
    ) -> Components:
        """All components at once, with the conditions of the integrals that they take and of `needs`."""
        outer, self._conditions = self._conditions, [c for part in needs for c in part.conditions]
        try:
            indices = itertools.product(self.chart.axes, repeat=rank)
            values = {index: component(*index) for index in indices if symmetry(index) == (index, 1)}
            return Components.of(self.chart, values, symmetry, strongest(self.field, self._conditions))
        finally:
            self._conditions = outer


def on_diagonal(integrand: Expr, moved: Iterable[Symbol] = ()) -> Expr:
    """f^m g^n ∂_f^m ∂_g^n T at g = f, for the functions that are `moved`."""
    moved = list(moved)
    return replace_symbols(sympy.Mul(*moved, functools.reduce(differentiate, moved, integrand)), {G: F})


class Diagonal:
    """The variations of Ψ(⟨T₁⟩, ⟨T₂⟩, …) at f = g = p."""

    def __init__(self, moments: Moments, formula: Expr) -> None:
        self.moments, self.field = moments, moments.field
        self.formula = mapped(moments.adopt(formula))
        if undefined := [call for call in self.formula.atoms(AppliedUndef) if call.has(F, G)]:
            raise UnsupportedError(
                f"put a definite function for {min(call.name for call in undefined)}; only the φ of a Hölder "
                "score may stay abstract here"
            )
        (self.outer,), self.integrands = slotted(self.formula)
        self._totals = {slot: substituted(total(t), F, F) for slot, t in self.integrands.items()}
        self._slopes: dict[tuple[Symbol, ...], Expr] = {}

    def _general_slope(self, *slots: Symbol) -> Expr:
        return functools.reduce(differentiate, slots, self.outer).xreplace(self._totals)

    def slope(self, *slots: Symbol) -> Element:
        """A partial derivative of Ψ."""
        key = tuple(sorted(slots, key=str))
        if key not in self._slopes:
            self._slopes[key] = self._general_slope(*key)
        return evaluated(self._slopes[key], self.field, self.moments)

    def _moving(self, block: Sequence[Direction]) -> dict[Symbol, Expr]:
        kernels = {s: on_diagonal(t, (which for which, _ in block)) for s, t in self.integrands.items()}
        return {slot: kernel for slot, kernel in kernels.items() if pieces(kernel)}

    def variation(self, *directions: Direction) -> Element:
        """The mixed derivative along some directions, by Faà di Bruno's sum over their partitions."""
        terms = []
        for partition in multiset_partitions(len(directions)):
            blocks = [[directions[k] for k in block] for block in partition]
            for choice in itertools.product(*(self._moving(block).items() for block in blocks)):
                if weight := self.slope(*(slot for slot, _ in choice)):
                    inner = (
                        self.moments(kernel, [axis for _, axis in block])
                        for (_, kernel), block in zip(choice, blocks, strict=True)
                    )
                    terms.append(self.field.product([weight, *inner]))
        return self.field.sum(terms)

    @cached
    def metric(self) -> Components:
        """g_ij = −∂_i ∂′_j D."""
        return self.moments.table(2, lambda i, j: -self.variation((F, i), (G, j)))

    @cached
    def cubic(self) -> Components:
        """C_ijk = ∂_i ∂_j ∂′_k D − ∂′_i ∂′_j ∂_k D."""

        def component(i: int, j: int, k: int) -> Element:
            if not self.moments.family.is_smooth:
                # A coefficient of zero hides the term of a moving edge, which is absent only if these exist.
                for kernel in self._moving([(F, i), (G, j)]).values():
                    self.moments(kernel, (i, j, k))
            return self.variation((F, i), (F, j), (G, k)) - self.variation((G, i), (G, j), (F, k))

        return self.moments.table(3, component, symmetric, self.metric)
