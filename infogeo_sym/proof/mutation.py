"""A check of the prover itself: perturb a claim, and see that no false mutant is proved."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy

from infogeo_sym.algebra.calculus import symbols_of
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.zero import excludes_zero, measure
from infogeo_sym.proof.equation import Equation
from infogeo_sym.proof.instances import Instance
from infogeo_sym.proof.slips import swapped
from infogeo_sym.proof.verdict import Verdict


@dataclass(frozen=True)
class Mutant:
    """A perturbed claim and its verdict.

    A mutant may be true, as when indices of a symmetric tensor are exchanged. It is `sound` unless it
    was proved although its two sides, evaluated apart and without the field, differ at a point.
    """

    kind: str
    verdict: Verdict
    sound: bool


def mutated(equations: Sequence[Equation]) -> Iterator[tuple[str, list[Equation]]]:
    """The claim with its right side negated, doubled, moved by 1e-40, and with two indices exchanged."""
    for kind, scale, shift in (("sign", -1, 0), ("factor", 2, 0), ("1e-40", 1, Fraction(1, 10**40))):
        yield (
            kind,
            [
                replace(
                    e,
                    rhs=e.rhs * scale + shift,
                    written=e.written and (e.written[0], e.written[1] * scale + sympy.Rational(shift)),
                )
                for e in equations
            ],
        )
    table = {(e.part, e.index): e for e in equations}
    for i in range(max(len(e.index) for e in equations) - 1):
        twins = [table[e.part, swapped(e.index, i, i + 1)] if i + 1 < len(e.index) else e for e in equations]
        yield (
            f"indices {i + 1} and {i + 2}",
            [
                replace(e, rhs=twin.rhs, written=e.written and (e.written[0], twin.sides[1]))
                for e, twin in zip(equations, twins, strict=True)
            ],
        )


def mutants(
    equations: Sequence[Equation],
    domain: Domain | None,
    decide: Callable[[list[Equation]], Verdict],
    functions: Any,
) -> list[Mutant]:
    """With no `domain` to draw points from, only the mutant moved by 1e-40 is known to be false."""
    found = []
    for kind, changed in mutated(equations):
        verdict = decide(changed)
        if not verdict or domain is None:
            sound = not verdict or kind != "1e-40"
        else:
            sound = not _seen_false(changed, domain, Instance(functions))
        found.append(Mutant(kind, verdict, sound))
    return found


def _seen_false(equations: Sequence[Equation], domain: Domain, instance: Instance) -> bool:
    for sides in dict.fromkeys(e.sides for e in equations):
        lhs, rhs = map(instance, sides)
        points = domain.covering(symbols_of(lhs) | symbols_of(rhs)).points() if lhs != rhs else ()
        for point in itertools.islice(points, 2):
            values = measure(sympy.Add(lhs, -rhs, evaluate=False), (), point)
            if values and excludes_zero(values[0]):
                return True
    return False
