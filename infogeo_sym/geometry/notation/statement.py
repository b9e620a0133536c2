"""A claim made ready for a verdict: its equations, on the domain that its assumptions leave."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra.calculus import replace_symbols, subexpressions, symbols_of
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.errors import DomainError, InputError
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.notation.parser import Letters, RunningIndex
from infogeo_sym.geometry.notation.sides import Reader
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.proof import regions
from infogeo_sym.proof.equation import Equation
from infogeo_sym.proof.instances import origin
from infogeo_sym.proof.slips import likely_slip
from infogeo_sym.proof.vanishing import decide
from infogeo_sym.proof.verdict import Verdict
from infogeo_sym.syntax.declarations import read_range, symbol_for


@dataclass(frozen=True)
class Statement:
    """`values` are the symbols that assumed equations fix; `premises` vanish by those that fix none."""

    text: str
    equations: Sequence[Equation]
    domain: Domain
    coordinates: tuple[sympy.Symbol, ...]
    typed: Sequence[sympy.Expr]
    instances: Mapping[Any, sympy.Lambda]
    values: Mapping[sympy.Symbol, sympy.Expr]
    premises: Sequence[Element]
    scope: str
    note: str

    def decide(self, equations: Sequence[Equation]) -> Verdict:
        """The verdict on these equations, or on a mutant of them."""
        if self.premises:
            equations = [replace(e, rhs=e.lhs, written=None) if self._follows(e) else e for e in equations]
        verdict = decide(equations, self.domain, typed=self.typed, functions=self.instances)
        if verdict.witness and self.premises:
            verdict = Verdict("undecided", reason="it is no multiple of an assumed equation")
        if verdict.witness and self.values:
            point = verdict.witness.point
            fixed = {symbol: replace_symbols(value, point) for symbol, value in self.values.items()}
            verdict = replace(verdict, witness=replace(verdict.witness, point=point | fixed))
        scope = ", ".join(filter(None, [self.scope, verdict.scope]))
        return replace(verdict, claim=self.text, scope=scope, note=self.note)

    def _follows(self, equation: Equation) -> bool:
        gap = (equation.lhs - equation.rhs).top()
        return not equation.written and any(not (gap / premise.top()).below for premise in self.premises)

    def verdict(self) -> Verdict:
        verdict = self.decide(self.equations)
        real = verdict.witness is not None and verdict.witness.difference is not None
        return replace(verdict, slip=likely_slip(self.equations, self.coordinates)) if real else verdict


def read_statement(lhs: Any, rhs: Any, on: Any, **options: Any) -> Statement:
    if on is not None and not isinstance(on, Manifold):
        raise InputError(f"`on` takes a manifold or a family, not {type(on).__name__}")
    if lhs is None or isinstance(lhs, bool | sympy.logic.boolalg.BooleanAtom):
        raise InputError(
            f"the claim is just {lhs}; pass its two sides, as verify(lhs, rhs), "
            "so that nothing compares them first"
        )
    if rhs is None and isinstance(lhs, sympy.Eq):
        lhs, rhs = lhs.args
    try:
        return _read(lhs, rhs, on, Letters(fixed=True), **options)
    except RunningIndex:
        return _read(lhs, rhs, on, Letters(fixed=False), **options)


def _mapping(value: Any, what: str, example: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping | None):
        raise InputError(f"`{what}` takes a mapping, such as {example}")
    return value or {}


def _declare(reader: Reader, constants: Any, functions: Any) -> None:
    for key, value in _mapping(constants, "constants", '{"q": "(0, 1)"}').items():
        extent = read_range(value, reader.names)
        symbol = reader.names.setdefault(str(key), symbol_for(key, extent) if isinstance(key, str) else key)
        if symbol in reader.chart.domain.ranges:
            raise InputError(f"{symbol} is declared already; narrow its range with `assuming`")
        reader.conditions += reader.domain.range_of(symbol).conditions(symbol) * (
            symbol in reader.domain.ranges
        )
        reader.domain = reader.domain.extended({symbol: extent})
    for name in [functions] if isinstance(functions, str) else functions or ():
        if not isinstance(name, str) or not name.isidentifier() or name in reader.names:
            raise InputError(f"`functions` lists new names, such as ['f']; {name!r} is not one")
        reader.names[name] = sympy.Function(name, real=True)


def _read(
    lhs: Any,
    rhs: Any,
    on: Any,
    letters: Letters,
    *,
    assuming: Any,
    constants: Any,
    functions: Any,
    define: Any,
) -> Statement:
    tensors = [side for side in (lhs, rhs) if isinstance(side, Tensor)]
    chart = on.chart if on else tensors[0].chart if tensors else Chart((), (), Domain({}))
    reader = Reader(chart, on, letters)
    definitions = _mapping(define, "define", '{"v^i": ["a", "b"]}')
    reader.meet([lhs, rhs, *definitions.values(), assuming])
    _declare(reader, constants, functions)
    known = set(reader.names)
    for head, value in definitions.items():
        reader.define(head, value)
    assumptions = reader.assumptions(assuming)
    if rhs is None and isinstance(lhs, str):
        sides = reader.text(lhs)
    else:
        sides = [reader.side(side) for side in (lhs, rhs) if side is not None]
    equations = reader.equations(sides if len(sides) > 1 else [*sides, reader.side(0)])
    texts = [side for side in (lhs, rhs) if side is not None]
    text = " = ".join(map(str, texts)) if all(isinstance(side, str | int) for side in texts) else ""
    _check_use(assumptions, known, reader)
    return _narrowed(reader, equations, assumptions, " ".join(text.split()), on)


def _check_use(assumptions: list[sympy.Basic], known: set[str], reader: Reader) -> None:
    """An assumption may bring a symbol in, but one that the claim never uses is a misspelling."""
    for name in sorted(reader.names.keys() - known - reader.used):
        if any(condition.has(reader.names[name]) for condition in assumptions):
            raise InputError(f"an assumption speaks of {name}, which is neither declared nor in the claim")


def _narrowed(
    reader: Reader, equations: list[Equation], assumptions: list[sympy.Basic], text: str, on: Any
) -> Statement:
    chart, glossary, typed = reader.chart, reader.glossary, reader.typed
    conditions = [*reader.conditions, *(glossary.conditions if glossary else ())]
    conditions = [c for c in dict.fromkeys(conditions) if not chart.field.signs.decide(c)]
    conditions += [c for c in assumptions if not isinstance(c, sympy.Eq)]
    elements = {side for e in equations for side in (e.lhs, e.rhs)}
    written = [side for e in equations for side in e.written or ()]
    used = frozenset().union(
        *map(chart.field.free_symbols, elements),
        *map(symbols_of, [*written, *typed, *conditions, *assumptions]),
    )
    domain = (glossary.extended(reader.domain) if glossary else reader.domain).covering(used)
    sample = set(chart.domain.symbols) - {*chart.coordinates, *chart.constants}
    unused = set() if sample & used else set(sample)
    for point in glossary.points.values() if glossary else ():
        unused |= set() if used & set(point.values()) else set(point.values())
    domain = domain.restricted(set(domain.symbols) - unused)
    stated = [*(c for c in conditions if c not in assumptions), *reader.assumed]
    scope = _scope(domain, stated, elements, written, on)
    domain, values, premises = _solved(regions.narrowed(domain, conditions), assumptions, scope)
    if conditions or values or any(r != chart.domain.range_of(s) for s, r in domain.ranges.items()):
        field = Field(domain)
        move = chart.field.substitution({s: field.convert(value) for s, value in values.items()}, field)

        def moved(e: Equation) -> Equation:
            sides = e.written and (
                regions.substituted(e.written[0], values),
                regions.substituted(e.written[1], values),
            )
            return replace(e, lhs=move(e.lhs), rhs=move(e.rhs), written=sides)

        equations, typed = list(map(moved, equations)), [regions.substituted(part, values) for part in typed]
    fixed = ", ".join(reader.letters.read_as_fixed)
    return Statement(
        text,
        equations,
        domain,
        (
            *chart.coordinates,
            *(s for p in (glossary.points.values() if glossary else ()) for s in p.values()),
        ),
        typed,
        getattr(on, "instances", {}),
        values,
        [gap for gap in map(equations[0].lhs.field.convert, premises) if gap],
        scope,
        fixed and f"an index was read as the coordinate of its name: {fixed}",
    )


def _solved(
    domain: Domain, assumptions: list[sympy.Basic], scope: str
) -> tuple[Domain, dict[sympy.Symbol, sympy.Expr], list[sympy.Expr]]:
    """Eliminate a symbol by each assumed equation that is linear in one."""
    values: dict[sympy.Symbol, sympy.Expr] = {}
    premises = []
    left: Domain | None = domain
    for gap in (c.lhs - c.rhs for c in assumptions if isinstance(c, sympy.Eq)):
        if left is None or not _has_points(left):
            break
        element = Field(left).convert(replace_symbols(gap, values))
        if root := regions.solved(element):
            values = {s: replace_symbols(v, dict([root])) for s, v in values.items()} | dict([root])
            left = regions.eliminated(left, *root)
        elif element.field.signs.is_positive(element**2):
            left = None
        else:
            premises.append(gap)
    if left is None or not _has_points(left):
        raise DomainError(f"the claim is made {scope}, but no such point was found; check the assumptions")
    return left, values, [replace_symbols(gap, values) for gap in premises]


def _has_points(domain: Domain) -> bool:
    if sympy.false in domain.where:
        return False
    if any(condition.has(AppliedUndef) for condition in domain.where):
        raise InputError("an inequality in an undefined function cannot be assumed; put it on the symbols")
    return next(domain.points(), None) is not None


def _scope(
    domain: Domain, conditions: list[Any], elements: set[Element], written: list[sympy.Expr], on: Any
) -> str:
    """For what a verdict holds, in words."""
    groups: dict[str, list[str]] = {}
    for symbol, extent in domain.ranges.items():
        groups.setdefault(str(extent), []).append(symbol.name)
    ranges = "; ".join(f"{', '.join(names)} in {extent}" for extent, names in groups.items())
    shown = [
        f"{c.lhs} = {c.rhs}" if isinstance(c, sympy.Eq) else str(c) for c in (*domain.where, *conditions)
    ]
    joint = f" with {', '.join(dict.fromkeys(shown))}" if shown else ""
    generality = getattr(on, "generality", "")
    if not generality:
        generators = [g for element in elements for g in element.field.members(element.support)]
        calls = subexpressions(*written, *(g.expr for g in generators if g.kind == "abstract"))
        names = sorted({str(origin(call)) for call in calls if isinstance(call, AppliedUndef)})
        generality = f"for every smooth {', '.join(names)}" if names else ""
    return ", ".join(filter(None, [generality, ranges and f"for all {ranges}{joint}"]))
