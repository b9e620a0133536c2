"""Verdicts on scores and divergences.

A proof treats each distinct ⟨T⟩ as a free variable; a witness is a pair of vectors. A vector stands for a
step density on cells of volume 1, so a witness holds on a continuous space too.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import mpmath
import sympy
from sympy import Expr, Rational, Symbol
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra import balls, powers
from infogeo_sym.algebra.calculus import differentiate, replace_symbols, symbols_of
from infogeo_sym.algebra.domain import Domain, Point, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.zero import excludes_zero, measure, proves_zero
from infogeo_sym.proof.verdict import Verdict, Witness
from infogeo_sym.scores.functional import STRETCH, F, G, mapped, on_densities, on_vectors, slotted, total
from infogeo_sym.syntax import reading

Vector = tuple[Expr, ...]
PARAMETER_POINTS = 4


def _vector(*weights: int) -> Vector:
    return tuple(Rational(w, sum(weights)) for w in weights)


_VECTORS = [_vector(*w) for w in [(3, 2, 1), (2, 5, 3), (1, 1, 8), (97, 2, 1), (1, 30, 29)]]
_GENERAL = [tuple(Symbol(f"⟨{name}{k}⟩", positive=True) for k in range(3)) for name in ("f", "g", "f2", "g2")]
PAIRS = list(itertools.permutations(_VECTORS, 2))


@dataclass(frozen=True)
class Counterexample(Witness):
    """A witness with the `vectors` that it speaks of. `component` words the comparison of `lhs` and `rhs`."""

    vectors: dict[str, Vector] = field(default_factory=dict)

    def __str__(self) -> str:
        place = ", ".join(filter(None, [describe(self.vectors), describe(self.point)]))  # type: ignore[arg-type]
        text = self.component.format(mpmath.nstr(self.lhs, 12), mpmath.nstr(self.rhs, 12))
        return f"{text}, at {place}" if place else text


@dataclass(frozen=True, repr=False)
class Invariance(Verdict):
    """If proved, D(p, q) = `factor` · D(p′, q′), where p′ and q′ are the densities of the new variable."""

    factor: Expr | None = None

    def as_dict(self) -> dict[str, object]:
        return super().as_dict() | {"factor": None if self.factor is None else str(self.factor)}


def compared(
    lhs: Expr, rhs: Expr, point: Point, words: str, sign: int = 0, **vectors: Vector
) -> Counterexample | None:
    """A witness that lhs − rhs has the given sign at a point, or any sign if that is 0."""
    values = None if (lhs - rhs).has(AppliedUndef) else measure(lhs - rhs, (lhs, rhs), point)
    if not values or not excludes_zero(values[0]) or not all(value.is_finite() for value in values):
        return None
    gap, left, right = map(balls.to_mpf, values)
    point = {s: v for s, v in point.items() if not any(s in general for general in _GENERAL)}
    return Counterexample(point, words, left, right, gap, vectors=vectors) if gap * sign >= 0 else None


def _points(domain: Domain) -> list[Point]:
    return list(itertools.islice(domain.points(), PARAMETER_POINTS if domain.symbols else 1))


def _verdict(claim: str, witnesses: Iterator[Witness | None]) -> Verdict:
    witness = next(filter(None, witnesses), None)
    if witness is None:
        return Verdict("undecided", claim, reason="no proof was found, and no witness")
    return Verdict("refuted", claim, witness)


def _in_field(domain: Domain, *formulas: Expr) -> tuple[list[Element], list[Symbol]]:
    outers, integrands = slotted(*map(on_densities, formulas))
    ring = Field(domain)
    return [ring.convert(outer) for outer in outers], list(integrands)


def _is_positive_almost_everywhere(element: Element) -> bool:
    """A factor such as |w| + w is nonnegative and not zero, yet vanishes on a whole region."""
    ring = element.field
    if ring.signs.is_positive(element):
        return True
    if ring.signs.of(element) != 1:
        return False
    sums = (n for n in element.factored()[1] if n not in ring.factor_variable)
    return all(
        g.kind not in ("abs", "opaque", "abstract")
        for n in sums
        for g in ring.members(ring.factor_support[n])
    )


def _is_continuous(element: Element, slots: Sequence[Symbol]) -> bool:
    """Whether each divisor w that may change sign is outweighed by a power of |w|, as in sign(w)·|w|^c."""
    ring = element.field
    generators = ring.members(element.support)
    if any(g.kind == "opaque" for g in generators):
        return False
    for number, depth in element.below.items():
        w = ring.factor(number)
        if not w.depends_on(*slots) or ring.signs.is_positive(w * w):
            continue
        modulus = powers.absolute(w)
        orders = {g.index: g.power[1] for g in generators if g.power and g.power[0].element == modulus}
        orders |= {g.index: ring.one for g in generators if g.element == modulus}
        for monomial, c in element.collect(sum(1 << index for index in orders)).items():
            order = ring.sum(orders[index] * n for index, n in monomial) - min(c.below.get(number, 0), depth)
            if (monomial or number in c.below) and not ring.signs.is_positive(order):
                return False
    return True


def proves_increasing(first: Expr, second: Expr, domain: Domain) -> bool:
    """Whether, on densities, the gradients in the totals are parallel with a positive ratio."""
    (a, b), slots = _in_field(domain, first, second)
    if proves_zero(a - b):
        return True
    if not (_is_continuous(a, slots) and _is_continuous(b, slots)):
        return False  # no gradient sees a jump or a pole, as in −1/S
    slopes = [(a.diff(slot), b.diff(slot)) for slot in slots]
    ratio = next((v / u for u, v in slopes if u and v), None)
    if ratio is None or not all(proves_zero(u * ratio - v) for u, v in slopes):
        return False
    return _is_positive_almost_everywhere(ratio)


def _entries(*vectors: Vector) -> Point:
    """Values for the general vectors. They go into balls, since SymPy is slow to take powers of fractions."""
    return {
        s: v
        for general, vector in zip(_GENERAL, vectors, strict=False)
        for s, v in zip(general, vector, strict=True)
    }


def _gradient(general: Expr, f: Vector, g: Vector, point: Point) -> list[Rational] | None:
    """In the entries of g, within the plane of vectors that sum to 1."""
    if general.has(AppliedUndef):
        return None
    values = next(
        balls.enclosures([differentiate(general, s) for s in _GENERAL[1]], point | _entries(f, g), 256)
    )
    if not all(value.is_finite() for value in values):
        return None
    slopes = [reading.number(balls.to_mpf(value)) for value in values]
    return [s - sum(slopes) / len(slopes) for s in slopes]


def _unit(vector: Sequence[Rational]) -> list[Rational]:
    size = Rational(sympy.sqrt(sympy.Float(sum(v * v for v in vector), 60)))
    return [v / size if size else v for v in vector]


def _steps(start: Vector, direction: Sequence[Rational]) -> Iterator[Vector]:
    """Probability vectors ever nearer to `start` along a direction, with few digits."""
    unit = _unit(direction)
    for power in (1, 2, 4, 8, 16) if any(unit) else ():
        moves = [Rational(round(u * 10**power), 10 ** (2 * power)) for u in unit[:-1]]
        moved = tuple(s + m for s, m in zip(start, [*moves, -sum(moves)], strict=True))
        if min(moved) > 0:
            yield moved


def equivalence(first: Expr, second: Expr, domain: Domain) -> Verdict:
    """Refuted by two pairs that the scores rank in opposite ways, found by a step between their gradients."""
    claim = "each score is an increasing function of the other"
    first, second = mapped(first), mapped(second)
    if proves_increasing(first, second, domain):
        return Verdict("proved", claim, scope="on densities")

    general = [on_vectors(s, *_GENERAL[:2]) for s in (first, second)]
    gaps = [on_vectors(s, *_GENERAL[2:]) - start for s, start in zip((first, second), general, strict=True)]

    def opposed(point: Point, f: Vector, g: Vector, f2: Vector, g2: Vector) -> Witness | None:
        words = "from (f, g) to (f2, g2) the first score changes by {} and the second by {}"
        point = point | _entries(f, g, f2, g2)
        if not compared(gaps[0] * gaps[1], sympy.S.Zero, point, "", -1):
            return None
        return compared(gaps[0], gaps[1], point, words, f=f, g=g, f2=f2, g2=g2)

    def witnesses() -> Iterator[Witness | None]:
        for point, (f, g) in itertools.product(_points(domain), PAIRS[::3]):
            u, v = (_gradient(s, f, g, point) for s in general)
            if u is not None and v is not None:
                # With the data fixed, the witness shows that the two scores prefer different forecasts.
                between = [a - b for a, b in zip(_unit(u), _unit(v), strict=True)]
                yield from (opposed(point, f, g, f, g2) for g2 in _steps(g, between))
        for point, (one, other) in itertools.product(
            _points(domain)[:2], itertools.combinations(PAIRS[::2], 2)
        ):
            yield opposed(point, *one, *other)

    return _verdict(claim, witnesses())


def impropriety(
    formula: Expr, domain: Domain, claim: str, weights: Sequence[Expr] = (sympy.S.One,)
) -> Verdict:
    """Search for densities with S(λp, q) < S(λp, p): downhill from q = p, and among distant pairs."""

    lhs, rhs = (on_vectors(formula, _GENERAL[0], forecast) for forecast in _GENERAL[1:3])

    def witnesses() -> Iterator[Witness | None]:
        for point, weight, p in itertools.product(_points(domain), weights, _VECTORS):
            f = tuple(weight * entry for entry in p)
            slopes = _gradient(lhs, f, p, point)
            downhill = _steps(p, [-s for s in slopes]) if slopes else ()
            data = "p" if weight == 1 else f"{weight}·p"
            words = f"S({data}, q) = {{}} is less than S({data}, p) = {{}}"
            for q in (*itertools.islice(downhill, 3), *(q for q in _VECTORS if q != p)):
                yield compared(lhs, rhs, point | _entries(f, q, p), words, -1, p=p, q=q)

    return _verdict(claim, witnesses())


def pushed(formula: Expr, stretch: Expr, domain: Domain) -> Expr:
    """The functional of stretch·f and stretch·g in the new variable, by totals in the old one."""
    ring = Field(domain)

    def change(integrand: Expr) -> Expr:
        element = ring.convert(integrand)
        degree = (ring.symbol(F) * element.diff(F) + ring.symbol(G) * element.diff(G)) / element
        if not degree.depends_on(F, G) and not integrand.has(sympy.Piecewise):  # Euler's test of homogeneity
            return stretch ** (degree - 1).expr * integrand
        return replace_symbols(integrand, {F: stretch * F, G: stretch * G}) / stretch

    return mapped(mapped(formula), change)


def invariance(
    formula: Expr,
    domain: Domain,
    stretch: Expr,
    cells: Sequence[dict[Symbol, tuple[Expr, Expr]]],
    claim: str,
    *,
    relative: bool,
) -> Invariance:
    """Whether D is unchanged, or if `relative` changed by a factor, under a map with |dx/dy| = stretch.

    `cells` are three disjoint boxes in the new variables, on which a witness's densities are constant.
    """
    varies = not symbols_of(stretch).isdisjoint(cells[0])
    scale = STRETCH if varies else Symbol("⟨scale⟩", positive=True)
    (old, new), slots = _in_field(domain, mapped(formula), pushed(formula, scale, domain))
    if not varies and new:
        ratio = old / new
        if all(proves_zero(ratio.diff(slot)) for slot in slots) and not ratio.depends_on(*slots):
            factor = replace_symbols(ratio.expr, {scale: stretch})
            if relative or proves_zero(Field(domain).convert(factor - 1)):
                return Invariance("proved", claim, scope=f"with the factor h = {factor}", factor=factor)
    elif proves_zero(old - new):
        return Invariance("proved", claim, scope="under every smooth bijection", factor=sympy.S.One)

    def sides(p: Vector, q: Vector) -> list[Expr]:
        def on_cells(integrand: Expr, w: Expr) -> Expr:
            terms = []
            for cell, a, b in zip(cells, p, q, strict=True):
                volume = sympy.Mul(*(high - low for low, high in cell.values()))
                body = w * replace_symbols(integrand, {F: a / volume / w, G: b / volume / w})
                for y, (low, high) in cell.items():
                    body = sympy.Integral(body, (y, low, high)) if body.has(y) else body * (high - low)
                terms.append(body)
            return sympy.Add(*terms)

        found = formula.atoms(total)
        return [formula.xreplace({t: on_cells(t.args[0], w) for t in found}) for w in (stretch, sympy.S.One)]

    def witnesses() -> Iterator[Witness | None]:
        shown = {
            "cells": tuple(
                tuple(cell.values()) if len(cell) > 1 else next(iter(cell.values())) for cell in cells
            )
        }
        for point, (one, other) in itertools.product(
            _points(domain)[:2], [(PAIRS[0], PAIRS[9]), PAIRS[5::9]]
        ):
            a, b = sides(*one)
            vectors = {"p": one[0], "q": one[1], **shown}
            if relative:
                c, d = sides(*other)
                words = (
                    "D in the old variable over D in the new is {} for the masses (p, q) but {} for (p2, q2)"
                )
                yield compared(a / b, c / d, point, words, 0, **vectors, p2=other[0], q2=other[1])
            else:
                words = "for the masses p and q on the cells, D = {} in the old variable but {} in the new"
                yield compared(a, b, point, words, 0, **vectors)

    return Invariance(**vars(_verdict(claim, witnesses())))
