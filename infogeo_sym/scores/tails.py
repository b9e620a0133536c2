"""The influence function at the ends of the sample space."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import mpmath
import sympy
from sympy import Symbol

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.domain import Domain, Point, Range, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import cached
from infogeo_sym.algebra.zero import decide_zero, proves_zero
from infogeo_sym.errors import DomainError, InputError, StructureError
from infogeo_sym.proof.verdict import Verdict
from infogeo_sym.scores.asymptotics import Growth, Infinite, UndecidedLimit
from infogeo_sym.scores.estimator import Estimator
from infogeo_sym.scores.verdicts import Counterexample
from infogeo_sym.syntax import reading

Path = dict[Symbol, Element]
WITNESS_POINTS = 4
CLAIM = "the influence function tends to 0 at infinity"


class Tails:
    """An influence function with numbers `at` some of its symbols, on the part of the domain `where` says."""

    def __init__(self, estimator: Estimator, at: Any = None, where: Any = None) -> None:
        influence, family = estimator.influence, estimator.moments.family
        self.estimator, self.coordinates = estimator, family.coordinates
        symbols = (*family.coordinates, *family.constants, *estimator.moments.extras)
        self.point: Point = {} if at is None else reading.assignment(at, symbols)
        narrowed = reading.conditions(where, reading.names_of(symbols))
        whole = influence.chart.domain.extended({}, [*influence.conditions, *narrowed])
        whole.check(self.point)
        ranges = {s: r.map(self.fixed) for s, r in whole.ranges.items() if s not in self.point}
        bounds = [c for s in self.point for c in whole.ranges[s].conditions(s)]
        left = [self.fixed(c) for c in (*bounds, *whole.where) if not c.free_symbols <= self.point.keys()]
        self.space = {x: ranges[x] for x in family.sample}
        self.domain = Domain({s: r for s, r in ranges.items() if s not in self.space}).extended({}, left)
        _ = self.domain.reference
        self.field = Field(self.domain.extended(self.space))
        self.growth = Growth(self.field)

    def fixed(self, expr: sympy.Basic) -> sympy.Basic:
        return replace_symbols(expr, self.point)

    @cached
    def elements(self) -> list[Element]:
        influence = self.estimator.influence
        values = {s: self.field.convert(value) for s, value in self.point.items()}
        move = influence.chart.field.substitution(values, self.field)
        return [move(influence[(i,)]) for i in influence.chart.axes]

    def undecided(self, why: str) -> UndecidedLimit:
        if self.domain.symbols:
            return UndecidedLimit(f"{why}; fix the symbols with `at`, or narrow them with `where`")
        return UndecidedLimit(f"{why}; evaluate `influence` near that end, or plot it")

    def toward(self, side: int) -> Path:
        """The path to the lower or the upper end of a space of one variable."""
        ((x, extent),) = self.space.items()
        end = extent.low if side < 0 else extent.high
        return {x: self.growth.toward(None if end is None else self.field.convert(end), side)}

    def along(self, element: Element, path: Path) -> Element | Infinite:
        return self.growth.limit(self.field.substitution(path)(element))

    def _infinite_paths(self) -> Iterator[tuple[str, Path]]:
        """Every way to infinity. In ℝⁿ these are the rays through the closed faces of a cube."""
        if all(len(extent.ends) == 2 for extent in self.space.values()):
            raise StructureError("the sample space is bounded, so x cannot tend to infinity")
        if len(self.space) > 1 and any(extent.ends for extent in self.space.values()):
            raise UndecidedLimit("limits in several variables are taken only on the whole of ℝⁿ")
        one, t = self.field.one, self.growth.t
        slants = {x: self.field.local(f"{x}_slope", Range(-one, one, False, True, True)) for x in self.space}
        for (x, extent), side in itertools.product(self.space.items(), (1, -1)):
            if (extent.high if side > 0 else extent.low) is None:
                rays = {y: self.field.symbol(u) * t for y, u in slants.items()}
                yield f"{x} → {'-' * (side < 0)}oo", rays | {x: t * side}

    def limit(self, end: Any) -> sympy.ImmutableDenseNDimArray:
        if end is None:
            paths = [path for _, path in self._infinite_paths()]
        else:
            ends = next(iter(self.space.values())).limits
            target = reading.expression(end, reading.names_of(self.domain.symbols))
            if len(self.space) > 1 or target not in ends:
                raise InputError(
                    f"`end` must be an end of the range of a single sample variable, not {target}"
                )
            paths = [self.toward(1 if target == ends[1] else -1)]
        try:
            rows = [[self.along(element, path).expr for element in self.elements] for path in paths]
        except UndecidedLimit as error:
            raise self.undecided(str(error)) from None
        if any(row != rows[0] for row in rows) or any(
            isinstance(s, sympy.Dummy) for e in rows[0] for s in e.free_symbols
        ):
            raise StructureError(
                f"the limit depends on the direction, as in {rows[:2]}; choose `end`, oo or -oo"
            )
        return sympy.ImmutableDenseNDimArray(rows[0])

    def redescends(self) -> Verdict:
        verdict = self._judged()
        # Where the general limit turns on a sign, one point of the family may still refute the claim.
        open_question = verdict.status == "undecided" and self.domain.symbols
        for point in itertools.islice(self.domain.points(), WITNESS_POINTS if open_question else 0):
            try:
                special = Tails(self.estimator, self.point | point)._judged()
            except DomainError:  # a removable singularity of the formula
                continue
            if special.status == "refuted":
                return special
        return verdict

    def _judged(self) -> Verdict:
        reason = ""
        try:
            paths = list(self._infinite_paths())
        except UndecidedLimit as error:
            return Verdict("undecided", CLAIM, reason=str(error))
        for (words, path), (name, element) in itertools.product(
            paths, zip(self.coordinates, self.elements, strict=True)
        ):
            try:
                found = self.along(element, path)
            except UndecidedLimit as error:
                reason = str(error)
                continue
            size = found.direction if isinstance(found, Infinite) else found
            if proves_zero(size):
                continue
            slants = {s: self.field.constant(1) / 3 for s in self.field.free_symbols(size) if s.is_Dummy}
            size = self.field.substitution(slants)(size)
            if (point := decide_zero(size, self.domain).witness) is not None:
                return Verdict("refuted", CLAIM, self._witness(found, size, point, f"as {words}, IF[{name}]"))
            reason = (
                f"it holds exactly where {_vanishing(size)}" if isinstance(found, Element) else "no witness"
            )
        if reason:
            return Verdict("undecided", CLAIM, reason=reason)
        return Verdict("proved", CLAIM, scope=f"at {describe(self.point)}" if self.point else "")

    def _witness(
        self, found: Element | Infinite, size: Element, point: Mapping[Symbol, Any], words: str
    ) -> Counterexample:
        (value,) = balls.evaluate([size.expr], point, 15)
        value = value * mpmath.inf if isinstance(found, Infinite) else value
        words = words.replace("{", "{{").replace("}", "}}")
        return Counterexample({**self.point, **point}, words + " tends to {}", value, mpmath.mpf(0), value)


def _vanishing(size: Element) -> str:
    """The factors that may vanish, as equations."""
    field = size.field
    factors = [n for n, power in size.factored()[1].items() if power > 0]
    doubtful = [field.factor(n) for n in factors if not ((sign := field.signs.of_factor(n)) and sign.strict)]
    return " or ".join(f"{_primed(factor.expr)} = 0" for factor in doubtful)


def _primed(expr: sympy.Expr) -> sympy.Expr:
    """With φ″(1) for SymPy's long way to write the second derivative of an undefined function at a point."""
    names = {}
    for part in expr.atoms(sympy.Subs):
        if isinstance(part.expr, sympy.Derivative) and part.expr.derivative_count == 2:
            name = part.expr.expr.func.__name__
            names[part] = Symbol(f"{'φ' if name == 'phi' else name}″({part.point[0]})")
    return expr.xreplace(names)
