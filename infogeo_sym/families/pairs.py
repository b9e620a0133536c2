"""Two densities on one sample space, and the integrals ∫ p^a q^(1−a) log^k(p/q) between them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import sympy

from infogeo_sym.algebra import powers
from infogeo_sym.algebra.calculus import replace_symbols, subexpressions, symbols_of
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import cached
from infogeo_sym.errors import DivergenceError, DomainError, InputError, UnsupportedError
from infogeo_sym.expectation.integrator import Integrator, Value, positivity, strongest
from infogeo_sym.export.formula import Label
from infogeo_sym.families import kinks, poisson_kernel
from infogeo_sym.families.duality import exponential_form, legendre, mixture
from infogeo_sym.families.family import Family
from infogeo_sym.families.germs import Bend, MemberDivergence
from infogeo_sym.geometry.implicit import is_implicit
from infogeo_sym.geometry.inversion import FoldError
from infogeo_sym.geometry.points import Evaluation, Points, decide, fresh, moved, whole
from infogeo_sym.geometry.presentation import by_terms
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax.declarations import symbol_for

SIMPLE = 12  # integers and halves up to this size are integrated as the numbers that they are


class Pair:
    """Member p of `family` (number 0) and member q of `other` (number 1), by default the same family."""

    def __init__(self, family: Family, p: Any, q: Any, other: Family | None = None) -> None:
        other = family if other is None else other
        if not isinstance(other, Family):
            raise InputError(f"`other` is the family of the second point, not a {type(other).__name__}")
        kinds = [[extent.integer for extent in f.space.values()] for f in (family, other)]
        if kinds[0] != kinds[1]:
            raise InputError(
                "the two families need the same number of sample variables, each discrete in both or "
                "continuous in both; they are matched in the order declared"
            )
        self.families = family, other
        self.points = Points((family.chart, p), (other.chart, q))
        self.chart, self.field = self.points.chart, self.points.field
        names = [fresh(x.name, self.chart.names) for x in family.sample]
        if other is family:
            self.sample = [
                sympy.Symbol(n, **x.assumptions0) for n, x in zip(names, family.sample, strict=True)
            ]
        else:
            self.sample = [symbol_for(n, Range(integer=k)) for n, k in zip(names, kinds[0], strict=True)]

    @cached
    def _numbers(self) -> dict[sympy.Expr, sympy.Symbol]:
        """A stand-in symbol for each number that is not simple.

        Routes would read x^(37/50) as a power of a root, and expand polynomials of that degree.
        """
        given = (value for values in self.points.values for value in values.values() if value.is_Rational)
        return {v: sympy.Dummy("c", real=True) for v in given if v.q > 2 or abs(v) > SIMPLE}

    @cached
    def wide(self) -> Field:
        """The field in which each stand-in ranges over a sliver, so that signs are as at its number."""
        slivers = {s: Range(v - abs(v) / 2**60, v + abs(v) / 2**60) for v, s in self._numbers.items()}
        return Field(self.chart.domain.extended(slivers)) if slivers else self.field

    @cached
    def _originals(self) -> dict[sympy.Symbol, sympy.Expr]:
        return {symbol: number for number, symbol in self._numbers.items()}

    @cached
    def _back(self) -> Evaluation:
        return Evaluation(
            self.wide, self.field, {s: self.field.convert(v) for s, v in self._originals.items()}
        )

    def restored(self, expr: sympy.Expr) -> sympy.Expr:
        """A formula with the numbers back in place of their stand-ins."""
        return replace_symbols(expr, self._originals)

    def placed(self, k: int, expr: sympy.Expr) -> sympy.Expr:
        """A formula of family k at its point, in the shared sample variables and the stand-ins."""
        family = self.families[k]
        ends = frozenset().union(
            *(symbols_of(end) for extent in family.space.values() for end in extent.ends)
        )
        values = {
            x: v if x in ends or x.is_integer else self._numbers.get(v, v)
            for x, v in self.points.values[k].items()
        }
        return replace_symbols(expr, values | dict(zip(family.sample, self.sample, strict=True)))

    @cached
    def densities(self) -> list[sympy.Expr]:
        return [self.placed(k, family.density) for k, family in enumerate(self.families)]

    @cached
    def spaces(self) -> list[dict[sympy.Symbol, Range]]:
        def space(k: int) -> dict[sympy.Symbol, Range]:
            extents = (r.map(lambda end: self.placed(k, end)) for r in self.families[k].space.values())
            return dict(zip(self.sample, extents, strict=True))

        return [space(0), space(1)]

    @cached
    def coincide(self) -> bool:
        return self.spaces[0] == self.spaces[1] and self.densities[0] == self.densities[1]

    @cached
    def by_cases(self) -> bool:
        """Whether a density is given by cases, and so may be zero on a part of its space."""
        return any(isinstance(part, sympy.Piecewise) for part in subexpressions(*self.densities))

    def tensor(self, element: Element, label: Label | str, *parts: Value, bend: Bend | None = None) -> Tensor:
        """A result that exists where its `parts` do. Near p = q it is an f-divergence with that `bend`."""
        conditions = [c for part in parts for c in part.conditions]
        for k, family in enumerate(self.families):
            conditions += self.points.conditions(k, family.mass.conditions)
        strict = [c for c in conditions if getattr(c, "rel_op", "") in ("<", ">")]
        others = [c for c in conditions if c not in strict]
        kept = self._possible([*strongest(self.field, strict), *others])
        plain = Tensor.scalar(self.chart, by_terms(element), label, kept)
        if bend is None or self.families[0] is not self.families[1]:
            return plain
        return MemberDivergence(plain, self.families[0], self.points.values, bend)

    def _possible(self, conditions: Iterable[sympy.Basic]) -> tuple[sympy.Basic, ...]:
        try:
            return tuple(self.points.undecided(conditions))
        except DomainError:
            raise DivergenceError(
                "the divergence is infinite at these points: its integral diverges"
            ) from None

    def _inside(self, k: int) -> tuple[sympy.Basic, ...]:
        """The conditions for the sample space of member k to lie within the other's."""
        conditions = []
        for inner, outer in zip(self.spaces[k].values(), self.spaces[1 - k].values(), strict=True):
            for mine, theirs, sign in zip(inner.limits, outer.limits, (">=", "<="), strict=True):
                if mine != theirs and not theirs.is_infinite:
                    condition = sympy.Rel(mine, theirs, sign, evaluate=False)
                    verdict = False if mine.is_infinite else decide(self.field, condition)
                    if verdict is False:
                        raise DivergenceError(
                            f"the divergence is infinite: one density has mass on {inner}, "
                            f"and the other only on {outer}"
                        )
                    if verdict is None and condition.has(*self.sample):
                        raise UnsupportedError(f"it is not known whether {inner} lies within {outer}")
                    conditions += [] if verdict else [condition]
        return tuple(conditions)

    def shared_space(self) -> dict[sympy.Symbol, Range] | None:
        """The intersection of the two sample spaces; None if it is empty."""
        space = {}
        for x in self.sample:
            a, b = self.spaces[0][x], self.spaces[1][x]
            low, high = self._nearer(a.low, b.low, 1), self._nearer(a.high, b.high, -1)
            if low is not None and high is not None and a != b:
                apart = decide(self.field, sympy.Rel(low, high, ">" if a.integer else ">=", evaluate=False))
                if apart is None and (low, high) not in ((a.low, a.high), (b.low, b.high)):
                    raise UnsupportedError(
                        f"it is not known whether {a} meets {b}; give numbers for the ends"
                    )
                if apart:
                    return None
            space[x] = Range.integers(low, high) if a.integer else Range(low, high)
        return space

    def _nearer(self, a: Any, b: Any, direction: int) -> Any:
        if a is None or b is None or a == b:
            return b if a is None else a
        sign = self.field.signs.of(self.field.convert(a - b))
        if sign is None:
            raise UnsupportedError(
                f"the sample spaces end at {a} and at {b}, in an unknown order; give numbers for these"
            )
        return a if sign * direction >= 0 else b

    def integrate(self, space: dict[sympy.Symbol, Range], *factors: sympy.Expr) -> Value:
        """∫ ∏ factors over a space, in closed form if there is a route to one."""
        integrator = Integrator(self.wide, space, self.chart.coordinates)
        try:
            value = (
                integrator.closed(*factors)
                or poisson_kernel.integrate(integrator, factors)
                or kinks.integrate(integrator, factors)
            )
        except DivergenceError as error:
            cause = "its integral diverges" if self._numbers else error
            raise DivergenceError(f"the divergence is infinite: {cause}") from None
        if value is None:
            return self.left_open(space, *factors)
        conditions = self._possible(moved(c, self._originals) for c in value.conditions)
        try:
            return Value(self._back(value.element), conditions)
        except DomainError:  # the closed form has a removable singularity at these numbers
            return Value(self.left_open(space, *factors).element, conditions)

    def left_open(self, space: dict[sympy.Symbol, Range], *factors: sympy.Expr) -> Value:
        """The same integral, left standing."""
        return Value(self._back(Integrator(self.wide, space, self.chart.coordinates).open(*factors).element))

    def log_ratio(self) -> sympy.Expr:
        p, q = (sympy.log(density, evaluate=False) for density in self.densities)
        return sympy.Add(p, -q, evaluate=False)

    def relative_entropy(self, k: int = 0) -> Value:
        """KL of member k from the other."""
        if self.coincide:
            return Value(self.field.zero)
        if self.families[0] is self.families[1] and (quick := self._by_statistics(k)):
            return quick
        value = self.mean(k, self.log_ratio())
        if not value.is_closed and (closed := self._by_entropy(k)):
            return closed
        return Value(-value.element if k else value.element, value.conditions)

    def mean(self, k: int, function: sympy.Expr) -> Value:
        """The expectation under member k of a function that needs the other's density to be positive."""
        inside = self._inside(k)
        self._require_covered(k)
        value = self.integrate(self.spaces[k], self.densities[k], function)
        return Value(value.element, (*value.conditions, *inside))

    def _require_covered(self, k: int) -> None:
        """Refuse if the other density, given by cases, is zero where that of member k is not."""
        if not self.by_cases:
            return
        for region in Integrator(self.wide, self.spaces[k]).regions(self.densities) or ():
            mine, theirs = (all(region.term([self.densities[j]]).factors) for j in (k, 1 - k))
            if mine and not theirs:
                raise DivergenceError(
                    "the divergence is infinite: one density is zero where the other is not"
                )

    def _by_statistics(self, k: int) -> Value | None:
        """KL(p‖q) = (θ_p − θ_q)·E_p[F] − ψ_p + ψ_q, in a full or a curved exponential family."""
        family = self.families[0]
        form = exponential_form(family)
        if form is None or (form.eta is None and family.structure is None):
            return None
        means, conditions = form.eta, []
        if means is None:
            values = [family.expected(statistic) for statistic in form.statistics]
            means = [value.element for value in values]
            conditions = self.points.conditions(k, (c for value in values for c in value.conditions))
        p, q = self.points.at(k), self.points.at(1 - k)
        try:
            pairs = [(p(theta) - q(theta), p(mean)) for theta, mean in zip(form.theta, means, strict=True)]
            return Value(self.field.dot(pairs) - p(form.psi) + q(form.psi), tuple(conditions))
        except DomainError:  # a removable singularity of the general formula
            return None

    def _by_entropy(self, k: int) -> Value | None:
        """In a mixture family KL is the Bregman divergence of ∫ p log p, which may have a closed form."""
        flat = mixture(self.families[0]) if self.families[0] is self.families[1] else None
        if flat is None or flat.conditions or not flat.psi.is_closed_form:
            return None
        try:
            return Value(flat.between(self.points, 1 - k, k))
        except DomainError:  # a removable singularity of the general formula
            return None

    def overlap(self, a: Element, logs: int = 0) -> Value:
        """∫ p^a q^(1−a) log(p/q)^logs."""
        field = self.field
        if self.coincide or (a.integer in (0, 1) and not logs):
            return Value(field.zero if logs else field.one)
        if a.integer in (0, 1) and logs == 1:
            value = self.relative_entropy(1 - (a.integer or 0))
            return Value(value.element if a else -value.element, value.conditions)
        quick = None if logs else self._by_potential(a)
        if quick and _is_plain(quick):
            return self._exponential(quick)
        conditions = self._for_order(a)
        space = self.shared_space()
        if space is None:
            return Value(field.zero, conditions)
        p, q = self.densities
        factors = [sympy.Pow(d, e.expr, evaluate=False) for d, e in ((p, a), (q, 1 - a)) if e]
        factors = [factor.base if factor.exp == 1 else factor for factor in factors]
        value = self.integrate(space, *factors, *[self.log_ratio()] * logs)
        if quick and not value.is_closed:
            value = self._exponential(quick)
        return Value(value.element, (*value.conditions, *conditions))

    def _by_potential(self, a: Element) -> Value | None:
        """In a full exponential family the overlap's logarithm is minus Jensen's divergence of ψ."""
        family = self.families[0]
        form = exponential_form(family) if self.families[1] is family else None
        if form is None or form.eta is None:
            return None
        try:
            gap, conditions = legendre(family).jensen_gap(self.points, a)
        except (DomainError, FoldError):  # the declared domain may be smaller than the natural one
            return None
        return Value(-gap, tuple(conditions))

    def _exponential(self, logarithm: Value) -> Value:
        element = logarithm.element
        if self._numbers and not self.field.free_symbols(element):
            expr = sympy.exp(by_terms(element).expr, evaluate=False)
            return Value(whole(self.field, expr, Range(sympy.S.Zero)), logarithm.conditions)
        return Value(powers.exp(element), logarithm.conditions)

    def _for_order(self, a: Element) -> tuple[sympy.Basic, ...]:
        """A power a ≥ 1 of p needs q to be positive wherever p is, and a power a ≤ 0 the reverse."""
        conditions: list[sympy.Basic] = []
        for k, room in enumerate((1 - a, a)):
            if self.field.signs.is_positive(room):
                continue
            try:
                inside = self._inside(k)
                self._require_covered(k)
            except DivergenceError:
                if self.field.signs.is_nonnegative(-room):
                    raise
                inside = positivity([room])
            conditions += inside
        return tuple(conditions)

    def log_overlap(self, a: Element) -> Value:
        if (quick := self._by_potential(a)) and _is_plain(quick):
            return quick
        value = self.overlap(a)
        if not value.element:
            raise DivergenceError("the divergence is infinite: the two densities have no mass in common")
        return Value(powers.log(value.element), value.conditions)


def _is_plain(value: Value) -> bool:
    return not value.conditions and not is_implicit(value.element.expr)
