"""The verdict on a list of equations between elements of a field."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy

from infogeo_sym.algebra.calculus import symbols_of
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.element import Element
from infogeo_sym.proof.equation import Equation
from infogeo_sym.proof.instances import Instance
from infogeo_sym.proof.judge import Trial, judge
from infogeo_sym.proof.realness import divides_by_zero, realness
from infogeo_sym.proof.verdict import Verdict


def vanishes(equations: Iterable[tuple[str, Element, Element]], domain: Domain, claim: str = "") -> Verdict:
    """Decide equations, each (component, lhs, rhs), on a domain."""
    return replace(decide((Equation(*equation) for equation in equations), domain), claim=claim)


def decide(
    equations: Iterable[Equation],
    domain: Domain,
    *,
    typed: Sequence[sympy.Expr] = (),
    functions: Mapping[Any, sympy.Lambda] | None = None,
) -> Verdict:
    """Proved if every equation is, and refuted if any is.

    `typed` are parts of the text that must be real too, though SymPy may have cancelled them.
    `functions` are the instances to try for undefined functions.
    """
    instance, seen = Instance(functions), set()
    undecided: list[Verdict] = []
    provisos: list[str] = []
    divisors = set(typed)
    for equation in equations:
        lhs, rhs, written = key = equation.lhs, equation.rhs, equation.written
        if any(divides_by_zero(part, lhs.field) for part in divisors):
            return Verdict("undecided", reason="it divides by something that is zero on the whole domain")
        divisors.clear()
        if (lhs is rhs and not written) or key in seen:
            continue
        seen.add(key)
        field = lhs.field
        symbols = field.free_symbols(lhs).union(field.free_symbols(rhs), *map(symbols_of, written or ()))
        scope = domain.covering(symbols.union(*map(symbols_of, typed)))
        verdict = judge(equation, scope, instance)
        if verdict and written:
            verdict, point = realness([*written, *typed], field, scope)
            typed = ()
            if point is not None and (witness := Trial(equation, scope, instance).witness(point)):
                verdict = Verdict("refuted", witness=witness)
        if verdict.witness:
            return verdict
        if verdict:
            provisos.append(verdict.scope)
        else:
            undecided.append(verdict)
    if undecided:
        return min(undecided, key=lambda verdict: verdict.digits)
    return Verdict("proved", scope=", ".join(filter(None, dict.fromkeys(provisos))))
