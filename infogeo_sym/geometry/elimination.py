"""Solving a few equations in closed form, one unknown at a time and in bounded time.

An equation is solved for an unknown when it is linear or quadratic in one function of it, a sum of its
logarithms, or a pair of its powers. With `truth`, which rewrites an element as it is at the solution sought,
the sign prover picks each branch. Without it every branch is offered, and the caller must test them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import sympy

from infogeo_sym.algebra import circular, powers, special
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field, Generator
from infogeo_sym.algebra.zero import proves_zero
from infogeo_sym.errors import DomainError

LARGEST = 400  # terms in an equation; the trivariate normal needs under 100
LARGEST_BLIND = 30  # the same when every branch is followed
SWELL = 200_000  # terms that one substitution may make
SPARE_STEPS = 12  # substitutions that may lead nowhere
DEPTH = 5
TURNS = 4  # half turns on each side of zero in which the branch of an angle is sought

Solution = tuple[dict[sympy.Symbol, Element], list[Element]]  # the values, and what must be positive
Root = tuple[Element, list[Element]]

_UNDONE: dict[str, Callable[[Element], Element]] = {
    "log": powers.exp,
    "atan": lambda z: circular.sin(z) / circular.cos(z),
    "asin": circular.sin,
    "asinh": lambda z: (powers.exp(z) - powers.exp(-z)) / 2,
}


def _swell(element: Element, x: sympy.Symbol, value: Element) -> int:
    """A bound on the terms of an element once the value is put for x."""
    index, terms = element.field.index(x), value.top().size + value.bottom().size
    degree = max(len(part.coefficients(index)) for part in (element.top(), element.bottom())) - 1
    return element.size * math.comb(terms + degree - 1, degree)


class Eliminator:
    def __init__(self, field: Field, truth: Callable[[Element], Element] | None = None) -> None:
        self.field, self.truth = field, truth
        self.largest = LARGEST if truth else LARGEST_BLIND
        self._steps = 0

    def solve(self, equations: Sequence[Element], unknowns: Sequence[sympy.Symbol]) -> Iterator[Solution]:
        """The solutions of equations = 0 that are found."""
        self._steps = 2 * len(unknowns) + SPARE_STEPS
        return self._solve(list(equations), list(unknowns))

    def sign(self, number: int) -> int | None:
        """The strict sign of a tabled factor at the solution, which the field is then told."""
        signs, factor = self.field.signs, self.field.factor(number)
        known = signs.of_factor(number)
        if known is not None and known.strict:
            return known.value
        value = self.truth(factor) if self.truth else factor
        found = next((s for s in (1, -1) if signs.is_positive(value * s)), None)
        if found:
            signs.assume(factor * found, strict=True)
        return found

    def _learn(self, element: Element) -> None:
        for number in element.factored()[1] if element else ():
            self.sign(number)

    def _solve(self, equations: list[Element], unknowns: list[sympy.Symbol]) -> Iterator[Solution]:
        if not unknowns:
            yield {}, []
            return
        for k, x in self._order(equations, unknowns):
            found = False
            for value, facts in self._roots(equations[k], x, DEPTH):
                self._steps -= 1
                if self._steps < 0:
                    return
                if any(_swell(other, x, value) > SWELL for other in equations):
                    continue
                try:
                    move = self.field.substitution({x: value})
                    rest = [move(equation) for j, equation in enumerate(equations) if j != k]
                    for values, more in self._solve(rest, [u for u in unknowns if u != x]):
                        if any(_swell(value, u, v) > SWELL for u, v in values.items()):
                            continue
                        back = self.field.substitution(values)
                        found = True
                        yield {x: back(value), **values}, [*map(back, facts), *more]
                except DomainError:  # this branch is not real, or it lies on a pole
                    continue
            if found:
                return

    def _order(
        self, equations: list[Element], unknowns: list[sympy.Symbol]
    ) -> list[tuple[int, sympy.Symbol]]:
        """Each equation with each of its unknowns, the simplest pairs first."""
        options = []
        for (k, equation), (j, x) in itertools.product(enumerate(equations), enumerate(unknowns)):
            top = equation.top()
            if top.depends_on(x) and top.size <= self.largest:
                inner = self.field.members(top.support & self.field.dependents(x))
                degree = len(top.coefficients(inner[0].index))
                crowd = sum(map(top.depends_on, unknowns))
                options.append(((crowd > 1, len(inner), degree, crowd, top.size), k, j))
        return [(k, unknowns[j]) for _, k, j in sorted(options)]

    def _roots(self, equation: Element, x: sympy.Symbol, depth: int) -> Iterator[Root]:
        field, mask = self.field, self.field.dependents(x)
        if not depth or not equation or equation.size > self.largest:
            return
        numbers = [n for n, power in equation.factored()[1].items() if power > 0]
        factors = [field.factor(n) for n in numbers if field.factor_support[n] & mask]
        if self.truth is not None and len(numbers) > 1:
            factors = [factor for factor in factors if proves_zero(self.truth(factor))][:1]
        for factor in factors:
            for simpler, facts in self._simpler(factor, x):
                if simpler.diff(x).integer == 1:
                    yield field.symbol(x) - simpler, facts
                    continue
                for value, more in self._roots(simpler, x, depth - 1):
                    yield value, [*map(field.substitution({x: value}), facts), *more]

    def _simpler(self, equation: Element, x: sympy.Symbol) -> list[Root]:
        """Equations that follow from an irreducible one and are nearer to x − value = 0."""
        field, mask = self.field, self.field.dependents(x)
        inner, terms = field.members(equation.support & mask), equation.collect(mask)
        line = equation.coefficients(inner[0].index) if len(inner) == 1 else []
        try:
            if len(line) == 2:
                return self._undo(inner[0], -line[0] / line[1])
            if len(line) == 3:
                found = [
                    (self._undo(inner[0], level), facts) for level, facts in self._quadratic(inner[0], line)
                ]
                return [(simpler, [*facts, *more]) for parts, facts in found for simpler, more in parts]
            if all(g.kind == "log" for g in inner) and all(sum(p for _, p in key) <= 1 for key in terms):
                scale = terms[max(terms)]
                return [(powers.exp(equation / scale) - 1, [])]
            if len(terms) == 2 and all(field.signs.is_positive(g.element) for g in inner):
                (first, a), (second, b) = terms.items()
                return self._by_logarithm(field.monomial(first) / field.monomial(second), -b / a)
            if len(terms) == 2 and len(line) % 2 == 0 and line[:1] != [field.zero] and len(inner) == 1:
                level = -line[0] / line[-1]  # an odd power, of either sign
                size = powers.absolute(level)
                return self._undo(inner[0], powers.power(size, Fraction(1, len(line) - 1)) * level / size)
        except DomainError:
            return []
        if tangent := self._by_tangent(equation, inner):
            return tangent
        radicals = [g for g in inner if g.kind == "root" and len(equation.coefficients(g.index)) == 2]
        if radicals and not (radicals[-1].element ** 2).support >> radicals[-1].index & 1:
            a, b = equation.coefficients(radicals[-1].index)
            return [(a * a - b * b * radicals[-1].element ** 2, [])]
        return []

    def _undo(self, generator: Generator, level: Element) -> list[Root]:
        """What generator = level says of the generator's argument."""
        if generator.kind == "symbol":
            return [(generator.element - level, [])]
        if generator.kind in _UNDONE:
            return [(generator.args[0] - _UNDONE[generator.kind](level), [])]
        if generator.kind in ("sin", "cos"):
            phase = generator.args[0] + special.pi(self.field) * int(generator.kind == "cos") / 2
            room = [1 - level, 1 + level]
            return [(rest - special.asin(level) * sign, room) for rest, sign in self._half_turn(phase)]
        if generator.power is not None and level and self.field.signs.of(level) != -1:
            return self._by_logarithm(generator.element, level)
        return []

    def _half_turn(self, angle: Element) -> list[tuple[Element, int]]:
        """The angle less kπ, and (−1)^k, if it is sure to lie within π/2 of kπ."""
        pi, positive = special.pi(self.field), self.field.signs.is_positive
        rests = {k: angle - pi * k for k in range(-TURNS, TURNS + 1)}
        return [
            (r, (-1) ** abs(k)) for k, r in rests.items() if positive(pi / 2 - r) and positive(pi / 2 + r)
        ]

    def _by_tangent(self, equation: Element, inner: Sequence[Generator]) -> list[Root]:
        """Solve for the angle an equation that is linear in its tangent, up to a power of its cosine."""
        if sorted(g.kind for g in inner) != ["cos", "sin"] or inner[0].args != inner[1].args:
            return []
        (angle,) = inner[0].args
        cosine, sine = circular.pair(angle)
        mask = cosine.support | sine.support
        for line in (equation, equation * cosine / (1 - sine * sine)):
            terms = {} if line.bottom().support & mask else line.collect(mask)
            parts = {self.field.monomial(key): value for key, value in terms.items()}
            if parts.keys() == {cosine, sine}:
                tangent, quarter = -parts[cosine] / parts[sine], special.pi(self.field) / 2
                for rest, _ in self._half_turn(angle):
                    return [(rest - special.atan(tangent), [])]
                for rest, _ in self._half_turn(angle - quarter):
                    return [(rest + special.atan(1 / tangent), [])]
        return []

    def _by_logarithm(self, power: Element, level: Element) -> list[Root]:
        self._learn(level)
        return [(powers.log(power) - powers.log(level), [level])]

    def _quadratic(self, generator: Generator, line: list[Element]) -> list[Root]:
        """The roots of c + b·g + a·g². Squares leave the radical with their signs, so none needs |·|."""
        field, (c, b, a) = self.field, line
        coefficient, parts = (b * b - 4 * a * c).factored()
        outside = field.product(field.factor(n) ** (power // 2) for n, power in parts.items())
        inside = field.assemble(coefficient, {n: power % 2 for n, power in parts.items()})
        self._learn(inside)
        branches = [1, -1]
        if self.truth is not None:
            side = field.signs.of(self.truth((2 * a * generator.element + b) / outside))
            branches = [side] if side else []
        radicals = [powers.sqrt(inside) * outside * side for side in branches]
        if self.truth is not None and not all(
            map(self.sign, a.factored()[1])
        ):  # where a = 0 one root stays finite
            return [(-2 * c / (radical + b), [inside]) for radical in radicals]
        return [((radical - b) / (2 * a), [inside]) for radical in radicals]
