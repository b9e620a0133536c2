"""The verdict on a list of equations between elements of a field."""

from __future__ import annotations

from collections.abc import Iterable

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.ring import Element
from infogeo_sym.algebra.zero import decide_zero
from infogeo_sym.proof.verdict import Verdict, Witness


def vanishes(equations: Iterable[tuple[str, Element, Element]], domain: Domain, claim: str = "") -> Verdict:
    """Decide equations, each (component, lhs, rhs), on a domain."""
    undecided = []
    for component, lhs, rhs in equations:
        if lhs is rhs:
            continue
        scope = domain.covering(lhs.field.free_symbols(lhs) | lhs.field.free_symbols(rhs))
        result = decide_zero(lhs - rhs, scope)
        if result.witness is not None:
            values = balls.evaluate([lhs.expr, rhs.expr], result.witness, 15)
            return Verdict("refuted", claim, Witness(result.witness, component, *values))
        if result.status == "undecided":
            undecided.append(result.digits)
    return Verdict("undecided", claim, digits=min(undecided)) if undecided else Verdict("proved", claim)
