"""A divergence between nonnegative functions: its values, its geometry and its invariances."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Mapping
from typing import Any, Self

import sympy
from sympy import Expr, Rational, Symbol

from infogeo_sym.algebra import balls, linear
from infogeo_sym.algebra.calculus import differentiate, replace_symbols, switches
from infogeo_sym.algebra.domain import Domain, Range, describe
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import cached, exclusive, without_caches
from infogeo_sym.algebra.zero import decide_zero, is_nonzero, trial_points
from infogeo_sym.errors import InputError, StructureError
from infogeo_sym.families.family import Family
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.scores import functional, measures, vectors, verdicts
from infogeo_sym.scores.diagonal import Diagonal, Moments
from infogeo_sym.scores.functional import F, G, total
from infogeo_sym.scores.inequalities import negative_point
from infogeo_sym.scores.verdicts import Invariance
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import declare

VARIABLE = Symbol("⟨z⟩", positive=True)  # of a user's function of one variable


class InducedGeometry(Manifold):
    """Eguchi's geometry of a divergence on a family. The divergence's own symbols are constants of it."""

    def __init__(self, divergence: Divergence, family: Family) -> None:
        moments = divergence.moments(family)
        super().__init__(
            Chart(family.coordinates, (*family.constants, *moments.extras), moments.chart.domain)
        )
        self._source = divergence, family

    def _derived(self, order: int) -> Components:
        divergence, family = self._source
        diagonal = Diagonal(divergence.moments(family), divergence.near_diagonal(order))
        found = diagonal.metric if order == 2 else diagonal.cubic
        move = diagonal.field.substitution({}, self.chart.field)
        return Components(
            self.chart, order, lambda *index: move(found[index]), found.symmetry, found.conditions
        )

    def derive_metric(self) -> Components:
        return self._derived(2)

    def derive_cubic(self) -> Components:
        return self._derived(3)


class Divergence:
    """D(f, g), a formula in totals ⟨T(f, g)⟩ whose parameters range over `domain`."""

    def __init__(self, formula: Expr, domain: Domain) -> None:
        self.formula, self.domain = formula, domain

    __getstate__ = without_caches

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.formula}>"

    def _repr_latex_(self) -> str:
        shown = {s: Symbol(s.name if s.name.isalnum() else "c") for s in self.domain.symbols}
        return f"$\\displaystyle {sympy.latex(self.formula.xreplace(shown))}$"

    @property
    def divergence_formula(self) -> Expr:
        return self.formula

    def near_diagonal(self, order: int) -> Expr:
        """A formula with the same mixed derivatives at f = g, up to `order`."""
        return self.formula

    @cached
    def _moments(self) -> dict[Family, Moments]:
        return {}

    def moments(self, family: Family) -> Moments:
        """The integrals over a family that this divergence has needed so far."""
        if measures.require_family(family) not in self._moments:
            self._moments[family] = Moments(family, self.domain)
        return self._moments[family]

    @exclusive
    def at(self, values: Mapping[Any, Any] | None = None, **named: Any) -> Self:
        """The same with numbers for some of its symbols."""
        point = reading.assignment({**(values or {}), **named}, self.domain.symbols)
        return self._at(point)

    def _at(self, point: Mapping[Symbol, Expr]) -> Self:
        self.domain.check(point)
        result = copy.copy(self)
        result.formula = replace_symbols(self.formula, point)
        rest = Domain({s: r for s, r in self.domain.ranges.items() if s not in point})
        result.domain = rest.extended({}, (replace_symbols(c, point) for c in self.domain.where))
        return result

    @exclusive
    def divergence(self, f: Any, g: Any, *, on: Any = None) -> Tensor:
        """D(f, g), for two vectors, measures, points of the family `on`, or formulas on the space `on`."""
        return self._value(self.divergence_formula, sympy.S.Zero, (f, g), on, "D")

    def _value(self, formula: Expr, equal: Expr, pair: tuple[Any, Any], on: Any, label: str) -> Tensor:
        if on is None and all(map(reading.is_sequence, pair)):
            return vectors.value(formula, equal, self.domain, pair, label)
        return measures.value(formula, equal, self.domain, pair, on, label)

    @exclusive
    def geometry(self, family: Family) -> Manifold:
        """The manifold with g = −∂∂′D and C = ∂∂∂′D − ∂′∂′∂D; `connection(1)` is that of the first slot.

        As in `from_divergence`, KL gives the Fisher metric and minus the usual cubic form.
        """
        return InducedGeometry(self, family)

    @exclusive
    def affine_invariance(self, scale: Any = "sigma") -> Invariance:
        """Whether D(p, q) = h·D(p′, q′) under y = (x − μ)/σ, with h as `.factor`. In ℝⁿ, read det σ."""
        sigma = functional.symbol_named(scale, "the scale")
        if sigma.name in reading.names_of(self.domain.symbols):
            raise InputError(f"{sigma} is a symbol of this score; pass another name as `scale`")
        domain = self.domain.covering([sigma]).extended({}, [sympy.Ne(sigma**2, 1), sympy.Ne(sigma, 0)])
        y = sympy.Dummy("y", real=True)
        claim = "relatively invariant under affine maps"
        return verdicts.invariance(
            self.divergence_formula, domain, sympy.Abs(sigma), _cells({y: Range()}), claim, relative=True
        )

    @exclusive
    def is_invariant_under(self, old: Any, new: Any, *, relative: bool = False) -> Invariance:
        """Whether D is the same after a change of variable, or if `relative` up to a constant factor.

        `old` gives the old variable, or a list of them, in the `new` ones, which map to their ranges.
        """
        parts = list(old) if reading.is_sequence(old) else [old]
        declared = declare(new, given=tuple(parts))
        variables = declared.parameters
        if len(parts) != len(variables) or any(
            e.free_symbols for r in declared.domain.ranges.values() for e in r.ends
        ):
            raise InputError("give one formula for each new variable, and ranges whose ends are numbers")
        if clash := declared.names.keys() & reading.names_of(self.domain.symbols).keys():
            raise InputError(
                f"{min(clash)} is a symbol of this score; choose another name for the new variable"
            )
        images = [functional.read(part, {y: y for y in variables}, self.domain.symbols) for part in parts]
        domain = self.domain.covering(sympy.Tuple(*images).free_symbols - set(variables))
        stretch = _stretch(images, variables, domain.extended(declared.domain.ranges))
        claim = f"{'relatively ' * relative}invariant under x = {images[0] if len(images) == 1 else images}"
        cells = _cells(declared.domain.ranges)
        return verdicts.invariance(self.divergence_formula, domain, stretch, cells, claim, relative=relative)


def _stretch(images: list[Expr], variables: tuple[Symbol, ...], domain: Domain) -> Expr:
    """|det ∂x/∂y|. A map that is seen to fold is refused."""
    field = Field(domain)
    rows = [[field.convert(differentiate(x, y)) for y in variables] for x in images]
    determinant = linear.invert(rows, is_nonzero).determinant
    if not determinant:
        raise StructureError("the change of variable has a Jacobian of zero, so it is not a bijection")
    if field.signs.of(determinant) is None and determinant.depends_on(*variables):
        seen = {}
        for point in trial_points(domain, 60):
            point = domain.reference | {y: point[y] for y in variables}
            seen[balls.sign_at(determinant.expr, point, 256)] = point
        if 1 in seen and -1 in seen:
            raise StructureError(
                f"the change of variable folds: its Jacobian is positive at {describe(seen[1])} and negative "
                f"at {describe(seen[-1])}; narrow the range"
            )
    return field.convert(sympy.Abs(determinant.expr, evaluate=False)).expr


def _cells(ranges: Mapping[Symbol, Range]) -> list[dict[Symbol, tuple[Expr, Expr]]]:
    """Three disjoint boxes well inside the ranges."""

    def marks(extent: Range) -> list[Expr]:
        if len(extent.ends) == 2:
            return [extent.low + (extent.high - extent.low) * Rational(k, 8) for k in (1, 3, 5, 7)]
        start = extent.high - 5 if extent.high is not None else extent.low or sympy.S.Zero
        return [start + k for k in (1, 2, 3, 4)]

    sides = [list(itertools.pairwise(marks(extent))) for extent in ranges.values()]
    return [dict(zip(ranges, box, strict=True)) for box in zip(*sides, strict=True)]


def convex(function: Any, variable: Any, where: Any, name: str) -> tuple[Expr, Domain]:
    """A user's function in `VARIABLE` and its parameters' domain; it is refused if seen not to be convex."""
    expr = functional.read(function, {variable: VARIABLE})
    domain = functional.parameter_domain(replace_symbols(expr, {VARIABLE: F}), where=where)
    second = differentiate(differentiate(expr, VARIABLE), VARIABLE)
    if switches(expr):
        # A kink is invisible to the second derivative, but not to a chord.
        second = sum(replace_symbols(expr, {VARIABLE: VARIABLE * Rational(k, 4)}) for k in (3, 5)) - 2 * expr
    if not Field(domain).convert(second):
        raise StructureError(f"{name} is linear, so its divergence is zero; it must be strictly convex")
    if point := negative_point(second, VARIABLE, domain):
        point = {functional.symbol_named(variable, "") if s == VARIABLE else s: v for s, v in point.items()}
        raise StructureError(
            f"{name} must be real and convex, but it is not at {describe(point)}; correct it, or add `where`",
            witness=point,
        )
    return expr, domain


class FDivergence(Divergence):
    """D(p, q) = ⟨p f(q/p)⟩, for a convex f with f(1) = 0. It is not a score: data cannot be put for p.

    >>> FDivergence("(t - 1)**2").divergence(["1/2", "1/2"], ["1/4", "3/4"])
    D = 1/4
    """

    @exclusive
    def __init__(self, f: Any, t: Any = "t", *, where: Any = None) -> None:
        expr, domain = convex(f, t, where, "f")
        at_one = Field(domain).convert(replace_symbols(expr, {VARIABLE: sympy.S.One}))
        if decide_zero(at_one).status == "nonzero":
            raise StructureError(f"f(1) must be 0, but it is {at_one.expr}; subtract that")
        super().__init__(total(F * replace_symbols(expr, {VARIABLE: G / F})), domain)
