"""The source code for a task: its kernel, the test of its domain, and straight code for one point."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from infogeo_sym.algebra.calculus import subexpressions
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.export.numerics import source
from infogeo_sym.export.numerics.compiler import Compiler
from infogeo_sym.export.numerics.graph import Error, NoFloatRule
from infogeo_sym.export.numerics.task import Task

# What the bounds must show. The promises are 1e-12 and 1e-10; the rest is for terms of second order.
TOLERANCE = 9e-13
INTEGRAL_TOLERANCE = 9e-11


@dataclass(frozen=True)
class Plan:
    """`definitions` define the functions named `kernel` and `inside`; None is one that floats cannot do."""

    definitions: list[str]
    kernel: str | None
    inside: str | None
    point: tuple[str, list[str]] | None


def has_integrals(*exprs: sympy.Basic) -> bool:
    return any(isinstance(part, sympy.Integral | sympy.Sum) for part in subexpressions(*exprs))


def _integer_tests(task: Task, names: dict[sympy.Symbol, str]) -> list[str]:
    return [f"({names[symbol]} % 1 == 0)" for symbol in task.integers]


def _kernel(
    task: Task, name: str, names: dict[sympy.Symbol, str]
) -> tuple[list[str], tuple[str, list[str]] | None]:
    compiler = Compiler(name, names, task.signs)
    graph, values = compiler.graph, [*map(compiler, task.entries)]
    conditions = _integer_tests(task, names)
    for requirement in task.requirements:
        if isinstance(requirement, sympy.StrictGreaterThan | sympy.StrictLessThan):
            graph.positive(compiler.difference(requirement.gts, requirement.lts))
        else:
            conditions.append(compiler.condition(requirement))
    compiler.finish()
    bounded: dict[Error, float] = {}
    for entry, value in zip(task.entries, values, strict=True):
        tolerance = INTEGRAL_TOLERANCE if compiler.parts and has_integrals(entry) else TOLERANCE
        bounded[value.error] = min(tolerance, bounded.get(value.error, 1.0))
    tests = [
        *(("finite", x, 0.0) for x in names.values() if x not in graph.windows),
        *(("holds", condition, 0.0) for condition in conditions),
        *source.tests_of(graph, bounded),
    ]
    arguments = [*names.values()]
    definitions = [*compiler.parts, source.kernel(name, arguments, graph, [*map(str, values)], tests)]
    if len(compiler.parts) != compiler.tables:
        return definitions, None
    return definitions, source.point(arguments, graph, values, tests, task.layouts, task.several)


def _inside(task: Task, name: str, names: dict[sympy.Symbol, str]) -> list[str]:
    compiler = Compiler(name, names, {})
    conditions = _integer_tests(task, names)
    for requirement in task.requirements:
        left, right = requirement.args if isinstance(requirement, sympy.Rel) else (sympy.nan, sympy.nan)
        if left in names and right.is_Rational and sympy.Rational(float(right)) == right:
            conditions.append(f"({names[left]} {requirement.rel_op} {float(right)!r})")  # sure at any size
        else:
            conditions.append(compiler.condition(requirement))
    compiler.finish()
    graph, verdict = compiler.graph, " & ".join(conditions) or "True"
    return [
        *compiler.parts,
        source.kernel(name, [*names.values()], graph, [verdict], source.tests_of(graph, {})),
    ]


@exclusive
def plan(task: Task, prefix: str, identifiers: list[str]) -> Plan:
    """The functions' names start with `prefix`; `identifiers` are the arguments' names in the code."""
    names = dict(zip(task.arguments, identifiers, strict=True))
    kernel: str | None
    inside: str | None
    try:
        definitions, point = _kernel(task, kernel := f"{prefix}_kernel", names)
    except NoFloatRule:  # every point then goes to ball arithmetic
        definitions, kernel, point = [], None, None
    try:
        definitions += _inside(task, inside := f"{prefix}_domain_kernel", names)
    except NoFloatRule:
        inside = None
    return Plan(definitions, kernel, inside, point)
