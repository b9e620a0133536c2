"""Integrals that vanish for all values of the parameters, by a symmetry that the algebra did not see.

No bound on a relative error can vouch for a zero, so each point would go to Arb and take most of a second.
"""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
import sympy

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import STEPS, subexpressions, symbols_of
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import InfoGeoError
from infogeo_sym.export.numerics import source
from infogeo_sym.export.numerics.compiler import Compiler
from infogeo_sym.export.numerics.graph import NoFloatRule
from infogeo_sym.export.numerics.runtime.arithmetic import DOUBLES
from infogeo_sym.export.numerics.runtime.quadrature import integrals
from infogeo_sym.export.numerics.task import Task

_KINKS = (*STEPS, sympy.Piecewise, sympy.Abs, sympy.Max, sympy.Min)


def _is_analytic(expr: sympy.Expr) -> bool:
    """In its free symbols, so that being zero at a point in general position means being zero throughout."""
    free = symbols_of(expr)
    return not any(symbols_of(part) & free for part in subexpressions(expr) if isinstance(part, _KINKS))


def _general_points(task: Task) -> list[dict[sympy.Symbol, sympy.Expr]]:
    domain = task.domain.extended({}, task.conditions)
    points = []
    for simple in itertools.islice(domain.points(), 3):
        point = {
            s: simple[s] + sympy.Rational(1 + k * k, 100_003 + 7 * k) for k, s in enumerate(task.arguments)
        }
        points += [point] * all(balls.holds(condition, point) for condition in task.requirements)
    return points


@exclusive
def without_null_integrals(task: Task) -> Task:
    """The task less each integral that first floats and then Arb cannot tell from 0 at general points."""
    known = set(task.arguments)
    candidates = [
        part
        for part in subexpressions(*task.entries)
        if isinstance(part, sympy.Integral | sympy.Sum) and symbols_of(part) <= known and _is_analytic(part)
    ]
    if not candidates or task.integers or len(points := _general_points(task)) < 2:
        return task
    compiler = Compiler("screen_kernel", dict(zip(task.arguments, task.names, strict=True)), task.signs)
    try:
        values = [*map(compiler, candidates)]
        compiler.finish()
    except NoFloatRule:
        return task
    scope: dict[str, Any] = {"integrals": integrals}
    exec(
        "\n".join([*compiler.parts, source.part("screen_kernel", task.names, compiler.graph, values)]), scope
    )
    with np.errstate(all="ignore"):
        columns = [np.array([float(point[s]) for point in points]) for s in task.arguments]
        errors = scope["screen_kernel"](DOUBLES, *columns)[1]
    suspects = [
        part for part, error in zip(candidates, errors, strict=True) if np.all(error * DOUBLES.unit > 0.5)
    ]
    try:
        for point in points:
            found = balls.confirmed(suspects, point, 35)
            suspects = [part for part, value in zip(suspects, found, strict=True) if value.is_zero()]
    except InfoGeoError:  # nothing is concluded; a call at such a point meets the same error and reports it
        return task
    zeros = dict.fromkeys(suspects, sympy.S.Zero)
    return replace(task, entries=tuple(entry.xreplace(zeros) for entry in task.entries)) if zeros else task
