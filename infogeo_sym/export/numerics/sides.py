"""Where the range of an integral or a sum is cut, and its bodies as seen from each side of a cut."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from infogeo_sym.algebra.calculus import STEPS, replace_symbols, subexpressions, symbols_of
from infogeo_sym.algebra.program import bumps, landmarks
from infogeo_sym.export.numerics.graph import NoFloatRule


@dataclass(frozen=True)
class Cuts:
    """The arguments of `runtime.quadrature.integrals`. A side is (anchor, direction, bodies in `offset`)."""

    method: str
    bounded: tuple[bool, bool]
    anchors: list[sympy.Expr]
    offset: sympy.Symbol
    sides: list[tuple[int, int, list[sympy.Expr]]]


def _between(low: sympy.Expr, mark: sympy.Expr, high: sympy.Expr) -> bool:
    """False if the mark is plainly outside the open range."""
    gaps = [a - b for a, b in ((mark, low), (high, mark)) if not (a.is_infinite or b.is_infinite)]
    return not mark.has(sympy.zoo, sympy.nan) and not any(
        not gap.has(sympy.Integral, sympy.Sum) and gap.is_nonpositive for gap in gaps
    )


def cut(
    discrete: bool, bodies: Sequence[sympy.Expr], x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr
) -> Cuts:
    anchors = [end for end in (low, high) if not end.is_infinite]
    bounded = not low.is_infinite, not high.is_infinite
    if (
        low is sympy.oo
        or high is -sympy.oo
        or (discrete and not anchors)
        or (discrete and bumps(bodies, x))  # a mixture's terms fall off and then rise again
        or x in symbols_of(low) | symbols_of(high)
    ):
        raise NoFloatRule(x)
    free = frozenset().union(*map(symbols_of, bodies))
    marks = [m for m in landmarks(bodies, x) if symbols_of(m) <= free and _between(low, m, high)]
    if discrete:
        anchors += marks  # a sum is not cut at them, but must not stop short of one
        smooth = not any(isinstance(part, (sympy.Piecewise, *STEPS)) for part in subexpressions(*bodies))
        method, offset = "smooth sum" if smooth else "sum", sympy.Dummy("k", integer=True, nonnegative=True)
        ways = [(0, 1 if bounded[0] else -1)]
    else:
        method, offset = "integral", sympy.Dummy("h", positive=True)
        ways = [(0, 1)] * bounded[0] + [(len(anchors) - 1, -1)] * bounded[1]
        for mark in marks or [sympy.S.Zero] * (not anchors):
            ways += [(len(anchors), 1), (len(anchors), -1)]
            anchors.append(mark)
    sides = [
        (k, way, [replace_symbols(body, {x: anchors[k] + way * offset}) for body in bodies])
        for k, way in ways
    ]
    return Cuts(method, bounded, anchors, offset, sides)
