"""A graph as Python source: a kernel for arrays, and straight code for one point.

The text holds only names from `task.identifiers`, names made here, and numbers.
"""

from __future__ import annotations

import collections
import math
import re
from collections.abc import Iterable, Mapping, Sequence

from infogeo_sym.export.numerics.graph import Error, Graph, Value
from infogeo_sym.export.numerics.task import Layout

UNIT = 2.0**-53
LONGEST = 80  # characters; a longer expression keeps a variable of its own

Line = tuple[list[str], str]
Test = tuple[str, str, float]  # the kind of test, what is tested, and its bits or tolerance

_TEMPORARY = re.compile(r"\bt\d+\b")
_NUMBER = re.compile(r'f\.number\("([^"]*)"\)')
_UNPACKED = ("f.polygammas(", "integrals(")


def tuple_of(items: Iterable[str]) -> str:
    parts = list(items)
    return f"({', '.join(parts)}{',' * (len(parts) == 1)})"


def tests_of(graph: Graph, bounded: Mapping[Error, float]) -> list[Test]:
    """The graph's own tests, and one for each error that must stay below a tolerance."""
    forms: dict[Error, float] = {}
    for error, tolerance in bounded.items():
        least = min((weight for _, weight in error.weights), default=1.0)
        form = Error(0.0, tuple((name, weight / least) for name, weight in error.weights))
        room = (tolerance - error.constant * UNIT) / least
        if error.weights or room < 0:
            forms[form] = min(forms.get(form, math.inf), room)
    implied: dict[str, float] = {}
    for form, room in forms.items():
        for name, weight in form.weights:
            implied[name] = min(implied.get(name, math.inf), room / weight)
    return [
        *((kind, name, 0 if math.isinf(bits) else bits) for name, (kind, bits) in graph.windows.items()),
        *(
            ("below", name, room)
            for name, room in graph.settled.items()
            if implied.get(name, math.inf) > room
        ),
        *(("below", str(form), room) for form, room in forms.items()),
    ]


def _inlined(lines: Sequence[Line], roots: Sequence[str]) -> tuple[list[Line], list[str]]:
    """Drop what the roots do not need, and write what is used once in the place of its use."""
    uses = collections.Counter(name for root in roots for name in _TEMPORARY.findall(root))
    needed = []
    for targets, text in reversed(lines):
        if any(uses[target] for target in targets):
            uses.update(_TEMPORARY.findall(text))
            needed.append((targets, text))
    waiting: dict[str, str] = {}

    def filled(text: str) -> str:
        return _TEMPORARY.sub(lambda found: waiting.pop(found[0], found[0]), text)

    kept = []
    for targets, text in reversed(needed):
        text = filled(text)
        if (
            len(targets) == 1
            and uses[targets[0]] == 1
            and len(text) < LONGEST
            and not text.startswith(_UNPACKED)
        ):
            waiting[targets[0]] = f"({text})"
        else:
            kept.append((targets, text))
    return kept, [*map(filled, roots)]


def _assignment(targets: Sequence[str], text: str) -> str:
    return f"{tuple_of(targets) if text.startswith(_UNPACKED) else ', '.join(targets)} = {text}"


def _recycled(lines: Sequence[Line]) -> list[Line]:
    """Reuse each name after its last use: that frees its array while the memory is still in the cache."""
    last = {name: k for k, (_, text) in enumerate(lines) for name in _TEMPORARY.findall(text)}
    names: dict[str, str] = {}
    free: list[str] = []
    count, found = 0, []
    for k, (targets, text) in enumerate(lines):
        renamed = _TEMPORARY.sub(lambda match: names[match[0]], text)
        free += [names[name] for name in dict.fromkeys(_TEMPORARY.findall(text)) if last[name] == k]
        for target in filter(_TEMPORARY.fullmatch, targets):
            count += not free
            names[target] = free.pop() if free else f"t{count}"
        found.append(([names.get(target, target) for target in targets], renamed))
    return found


def kernel(
    name: str,
    arguments: Sequence[str],
    graph: Graph,
    values: Sequence[str],
    tests: Sequence[Test],
    errors: Sequence[str] = (),
) -> str:
    """`def name(f, *arguments)`, returning the values, their errors, and where these can be trusted."""
    calls = [f"f.{kind}({what}, {limit!r})" if limit else f"f.{kind}({what})" for kind, what, limit in tests]
    lines, (result, *calls) = _inlined(graph.lines, [f"{tuple_of(values)}, {tuple_of(errors)}, sure", *calls])
    place = {target: k for k, (targets, _) in enumerate(lines) for target in targets}
    due = collections.defaultdict(list)  # each test comes as early as it can
    for call in calls:
        due[max((place[name] for name in _TEMPORARY.findall(call)), default=-1)].append(
            (["sure"], f"sure & {call}")
        )
    ordered = [
        (["sure"], "True"),
        *due[-1],
        *(line for k, own in enumerate(lines) for line in (own, *due[k])),
    ]
    *body, (_, result) = _recycled([*ordered, ([], result)])
    statements = [*(_assignment(*line) for line in body), f"return {result}"]
    return "\n    ".join([f"def {name}({', '.join(['f', *arguments])}):", *statements])


def part(name: str, arguments: Sequence[str], graph: Graph, values: Sequence[Value]) -> str:
    """A kernel that another calls: it reports its errors and leaves the verdict to its caller."""
    errors = [str(value.error) for value in values]
    return kernel(name, arguments, graph, [*map(str, values)], tests_of(graph, {}), errors)


def _comparison(kind: str, what: str, limit: float) -> str:
    if kind == "holds":
        return what
    if kind == "finite":
        return f"{what} - {what} == 0.0"
    if kind == "below":
        return f"{what} < {limit / UNIT!r}"
    if not limit:
        return f"{what} {'>' if kind == 'positive' else '!='} 0.0"
    low, high = repr(2.0**-limit), repr(2.0**limit)
    options = [f"{low} < {what} < {high}", f"-{high} < {what} < -{low}", f"{what} == 0.0"]
    return f"({' or '.join(options[: 1 + ['positive', 'nonzero', 'moderate'].index(kind)])})"


def point(
    arguments: Sequence[str],
    graph: Graph,
    values: Sequence[Value],
    tests: Sequence[Test],
    layouts: Sequence[Layout],
    several: bool,
) -> tuple[str, list[str]]:
    """`def _point(*arguments)` for Python floats, and the struct format by which `_pack<k>` fills tensor k.

    Other kinds of argument go to `_convert`, and a point that fails a test to `_retry`.
    """
    filling, formats, results = [], [], []
    for k, (shape, places) in enumerate(layouts):
        items = [str(values[entry] if sign > 0 else -values[entry]) for _, entry, sign in places]
        ends = [-1, *(position for position, _, _ in places)]
        gaps = [b - a - 1 for a, b in zip(ends, [*ends[1:], math.prod(shape)], strict=True)]
        formats.append("d".join(f"{8 * gap}x" * bool(gap) for gap in gaps))
        if shape:
            filling += [f"_{k} = _empty({shape})", f"_pack{k}({', '.join([f'_{k}', '0', *items])})"]
        results.append(f"_{k}" if shape else f"_float64({items[0] if items else 0.0})")
    ending = [*filling, f"return {tuple_of(results) if several else results[0]}"]
    verdict = " and ".join(_comparison(*test) for test in tests) or "True"
    lines, (verdict, *ending) = _inlined(graph.lines, [verdict, *ending])
    listed = ", ".join(arguments)
    text = [
        f"def _point({listed}):",
        f"    if {' or '.join(f'type({name}) is not float' for name in arguments) or 'False'}:",
        f"        return _convert({listed})",
        "    try:",
        *(f"        {_assignment(*line)}" for line in lines),
        f"        if {verdict}:",
        *(f"            {line}" for line in ending),
        "    except (ArithmeticError, ValueError):",
        "        pass  # an overflow or a pole, which wider numbers deal with",
        f"    return _retry({listed})",
    ]
    return _NUMBER.sub(r"\1", "\n".join(text)).replace("f.one * ", ""), formats
