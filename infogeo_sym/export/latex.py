"""A formula as LaTeX for math mode, which needs amsmath and amssymb and nothing else."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sympy

from infogeo_sym.algebra.calculus import symbols_of
from infogeo_sym.algebra.domain import Range
from infogeo_sym.errors import InputError
from infogeo_sym.export import notation
from infogeo_sym.export.formula import Formula, Index
from infogeo_sym.export.measure import width as measure
from infogeo_sym.export.names import escape, is_raised, symbol_name
from infogeo_sym.export.printer import Printer, fill, signed_sum

__all__ = [
    "Row",
    "aligned",
    "equation",
    "escape",
    "expression",
    "geodesic_rows",
    "has_form",
    "membership",
    "preview",
    "rows",
    "symbol_name",
    "typeset",
    "values",
]

FORMS = {
    "components": "any tensor",
    "matrix": "a tensor with at most two indices",
    "line_element": "a symmetric tensor with two lower indices",
}
WIDTH = 345.0  # points: the text of LaTeX's article class
CHAIN_FROM = 9  # components; more are chained, as C_aab = C_abb = ..., if most are repeats
PREVIEW_ROWS = 150  # a browser takes seconds over a longer formula
# ψ is kept for the digamma function, so the potential takes the capital.
_LABELS = {
    "Ric": r"\operatorname{Ric}",
    "det_g": r"\det g",
    "sqrt_det_g": r"\sqrt{\lvert\det g\rvert}",
    "nabla_T": r"(\nabla T)",
    "gamma2": r"\gamma^{2}",
    "psi": r"\Psi",
    "phi": r"\varphi",
}


class Row(NamedTuple):
    """One line of an alignment: what stands before the alignment point, and what after."""

    left: str
    right: str


def expression(expr: Any) -> str:
    r"""A SymPy expression, condition or matrix on one line.

    >>> a = sympy.Symbol("a")
    >>> print(expression(sympy.polygamma(1, a) / 2 - a / 2))
    \frac{\psi'(a) - a}{2}
    """
    expr = sympy.sympify(expr, strict=True)
    return Printer([expr]).inner(expr)


def membership(symbol: sympy.Symbol, extent: Range) -> str:
    r"""A symbol in its range, such as x \in (0, \infty) or k \in \{0, \dots, n\}."""
    low, high = map(expression, extent.limits)
    if not extent.ends:
        inside = r"\mathbb{Z}" if extent.integer else r"\mathbb{R}"
    elif not extent.integer:
        left = "[" if extent.low_closed and extent.low is not None else "("
        inside = notation.fence(
            f"{low}, {high}", left, "]" if extent.high_closed and extent.high is not None else ")"
        )
    elif extent.high is None:
        inside = rf"\lbrace {low}, {expression(extent.low + 1)}, \dots\rbrace"
    elif extent.low is None:
        inside = rf"\lbrace \dots, {high}\rbrace"
    else:
        inside = (
            rf"\lbrace {low}, {high}\rbrace"
            if extent.high - extent.low == 1
            else rf"\lbrace {low}, \dots, {high}\rbrace"
        )
    return rf"{symbol_name(symbol.name)} \in {inside}"


def aligned(lines: Sequence[Row], environment: str = "aligned") -> str:
    """Rows as one formula."""
    if len(lines) == 1 and environment == "aligned":
        return " ".join(lines[0]).strip()
    body = " \\\\\n".join(f"{left} &{right}".strip() for left, right in lines)
    return f"\\begin{{{environment}}}\n{body}\n\\end{{{environment}}}"


def _equation(left: str, lines: Sequence[str]) -> list[Row]:
    return [Row(left, f"= {lines[0]}"), *(Row("", rf"\quad {{}}{line}") for line in lines[1:])]


def _clauses(
    printer: Printer, conditions: sympy.Basic, entries: Iterable[tuple[str, list[str]]] = ()
) -> list[Row]:
    """The "where" and the "provided" that follow a formula."""
    needs = [printer.inner(c) for c in sympy.And.make_args(conditions) if c is not sympy.true]
    where = [row for name, lines in (*entries, *printer.definitions()) for row in _equation(name, lines)]
    if where:
        where[0] = Row(rf"\text{{where}}\quad {where[0].left}", where[0].right)
    provided = fill([rf"{need},\ " for need in needs[:-1]] + needs[-1:], printer.room)
    return where + [
        Row("" if k else r"\text{provided}", rf"\quad {line}".removesuffix(r"\ "))
        for k, line in enumerate(provided)
    ]


def _room(width: float, lefts: Iterable[str]) -> float:
    """What is left for a right-hand side, beside the widest left-hand side or "where A₁₀(x)"."""
    return max(width - max([68.0, *map(measure, lefts)]) - 16, 120.0)


def equation(left: str, value: sympy.Expr, *, width: float = WIDTH) -> list[Row]:
    """The rows of `left` = `value`, where `left` is LaTeX, fitted to `width` points."""
    printer = Printer([value], heading=left, room=_room(width, [left]))
    product = printer.arranger.arrange(value)
    return _settled(printer, lambda: _equation(left, printer.lines(product)) + _clauses(printer, sympy.true))


class _Sheet:
    """One formula on its way to rows."""

    def __init__(self, formula: Formula, width: float) -> None:
        self.formula, label = formula, formula.label
        self.letter = label.latex or _LABELS.get(label.name) or symbol_name(label.name)
        orders = sorted(symbols_of(sympy.S(label.order)), key=str) if label.order is not None else []
        self.printer = printer = Printer(
            [*formula.entries.values(), formula.conditions],
            symbols=(*formula.arguments, *orders),
            orders=set(orders) - set(formula.coordinates),
            heading=label.name,
            room=width,
        )
        if self.letter in printer.taken:  # such as the natural coordinate of a family whose parameter is θ
            self.letter = rf"\boldsymbol{{{self.letter}}}"
        if r"\psi" in self.letter:
            printer.taken.add(r"\psi")
        self.order = "" if label.order is None else f"({printer.script(sympy.S(label.order))})"
        self.indices = [printer.symbol(x) for x in formula.coordinates]
        self.gap = r"\," if any(r"\mathrm" in index for index in self.indices) else " "
        widest = max(range(len(self.indices)), key=lambda k: measure(self.indices[k]), default=0)
        printer.room = _room(width, [self.head((widest,) * len(formula.variance))])

    def head(self, index: Index = ()) -> str:
        """The tensor's letter with its order and its indices, each index in its own column."""
        names = [self.indices[k] for k in index]
        runs = [
            ["^" if kind == "u" else "_", self.gap.join(name for _, name in run)]
            for kind, run in itertools.groupby(
                zip(self.formula.variance, names, strict=False), lambda p: p[0]
            )
        ]
        if self.formula.label.comma and runs and runs[-1][1] != names[-1]:
            runs[-1][1] = runs[-1][1].removesuffix(self.gap + names[-1]) + "," + names[-1]
        scripts = [f"{mark}{{{_tight(text)}}}" for mark, text in runs]
        stacked = self.letter == r"\Gamma" and self.formula.variance == "udd"
        letter = self.letter
        if (scripts or self.order) and (is_raised(letter) or "_" in letter):
            letter = f"({letter})"
        if not self.order:
            return letter + ("" if stacked else "{}").join(scripts)
        if runs and runs[0][0] == "^":
            return letter + "{}".join([rf"^{{{self.order}\,{_tight(runs[0][1])}}}", *scripts[1:]])
        return f"{letter}^{{{self.order}}}" + "{}".join(scripts)

    def lines(self, value: sympy.Expr) -> list[str]:
        return self.printer.lines(self.printer.arranger.arrange(value))

    def components(self) -> list[Row]:
        entries = self.formula.entries or {(): sympy.S.Zero}
        equal: dict[sympy.Expr, list[Index]] = {}
        for at, value in entries.items():
            equal.setdefault(value, []).append(at)
        chained = len(entries) > CHAIN_FROM and 2 * len(equal) <= len(entries)
        found = []
        for value, (first, *others) in equal.items() if chained else ((v, [at]) for at, v in entries.items()):
            lines = self.lines(value)
            if others:
                chain = fill(
                    [*(f"= {self.head(at)}" for at in others), f"= {lines[0]}"], self.printer.room + 13
                )
                found += [Row("" if k else self.head(first), line) for k, line in enumerate(chain)]
            found += _equation(self.head(first), lines)[bool(others) :]
        return found + _clauses(self.printer, self.formula.conditions)

    def matrix(self) -> list[Row]:
        """Entries too wide for the line stand in the matrix as g_ab, and are given below it."""
        formula, printer = self.formula, self.printer
        if not formula.shape:
            return self.components()
        axes = range(formula.shape[0])
        grid = [
            [formula.symmetry((i, j)) for j in axes] if formula.shape[1:] else [formula.symmetry((i,))]
            for i in axes
        ]
        values = {at: self.lines(value) for at, value in formula.entries.items()}
        named = {at for at, lines in values.items() if len(lines) > 1}

        def cell(at: Index, sign: int) -> str:
            if not sign or at not in values:
                return "0"
            if at in named:
                return "-" * (sign < 0) + self.head(at)
            if sign > 0:
                return values[at][0]
            return printer.fitted(printer.arranger.arrange(formula.entries[at]).scaled(-1), printer.room)

        sizes = {at: measure(lines[0]) for at, lines in values.items()}
        for size in [*sorted(set(sizes.values()), reverse=True), 0.0]:
            body = notation.matrix([[cell(*place) for place in row] for row in grid])
            wide = {at for at in values if sizes[at] == size > measure(self.head(at)) + 10}
            if measure(body) <= printer.room + 40 * (not named) or not size:
                break
            named |= wide
        below = [(self.head(at), lines) for at, lines in values.items() if at in named]
        left = self.head() + "^{-1}" * (
            formula.label.name == "g" and formula.variance == "uu" and not self.order
        )
        return [Row(left, f"= {body}"), *_clauses(printer, formula.conditions, below)]

    def _quadratic(self, steps: list[str], prefix: Index = (), scale: int = 1) -> list[str]:
        """The lines of scale × Σ t[prefix, i, j] step_i step_j, for a tensor symmetric in i and j."""
        formula, printer = self.formula, self.printer
        terms = []
        for i, j in itertools.combinations_with_replacement(range(len(steps)), 2):
            at, sign = formula.symmetry((*prefix, i, j))
            if sign and at in formula.entries:
                square = f"({steps[i]})^{{2}}" if is_raised(steps[i]) else f"{steps[i]}^{{2}}"
                step = square if i == j else rf"{steps[i]}\,{steps[j]}"
                product = printer.arranger.arrange(formula.entries[at]).scaled(scale * sign * (1 + (i != j)))
                weight = printer.fitted(product, printer.room - measure(step) - 25, bare=False)
                if re.search(r"\\(sum|int|partial|left\.)", weight):
                    weight = notation.fence(weight)
                terms.append(weight[:-1] + step if weight in ("1", "-1") else rf"{weight}\,{step}")
        return fill(signed_sum(terms or ["0"]), printer.room)

    def line_element(self) -> list[Row]:
        is_length = self.formula.label.name == "g" and not self.order and "s" not in self.printer.taken
        lines = self._quadratic([rf"\mathrm{{d}}{name}" for name in self.indices])
        left = r"\mathrm{d}s^{2}" if is_length else self.head()
        return _equation(left, lines) + _clauses(self.printer, self.formula.conditions)

    def geodesics(self) -> list[Row]:
        def dotted(accent: str, name: str) -> str:
            letter = r"^(\\(?:hat|bar|tilde)\{\\?\w+\}|\\[A-Za-z]+(?![A-Za-z{])|[A-Za-z]|.*)"
            return re.sub(letter, rf"\\{accent}{{\1}}", name, count=1)

        speeds = [dotted("dot", name) for name in self.indices]
        found = [
            row
            for k, name in enumerate(self.indices)
            for row in _equation(dotted("ddot", name), self._quadratic(speeds, (k,), -1))
        ]
        return found + _clauses(self.printer, self.formula.conditions)


def _settled(printer: Printer, write: Callable[[], list[Row]]) -> list[Row]:
    """If a draft names any part, a second pass uses each name everywhere, numbered in reading order."""
    draft = write()
    return write() if printer.restart() else draft


def _tight(indices: str) -> str:
    r"""Indices with no space but what ends a command: \mu\sigma, ab and \mu x."""
    return re.sub(r"(\\[A-Za-z]+ (?=[A-Za-z])|\\ )| ", lambda match: match[1] or "", indices)


def has_form(formula: Formula, form: str) -> bool:
    """Whether the tensor can be written in that form."""
    if form != "line_element":
        return form == "components" or len(formula.variance) <= 2
    size, layout = len(formula.coordinates), formula.layout() if formula.variance == "dd" else []
    return bool(layout) and all(
        layout[i * size + j] == layout[j * size + i] for i in range(size) for j in range(i)
    )


def values(
    formula: Formula, decimals: Mapping[Index, str], point: Mapping[sympy.Symbol, sympy.Expr]
) -> list[Row]:
    """The rows for the rounded values of some components at a point."""
    sheet = _Sheet(formula, WIDTH)
    found = [
        Row(sheet.head(index), r"\approx " + re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", decimal))
        for index, decimal in decimals.items()
    ] or [Row(sheet.head(), "= 0")]
    place = r",\ ".join(f"{sheet.printer.symbol(x)} = {expression(value)}" for x, value in point.items())
    return [*found, Row(r"\text{at}", rf"\quad {place}")]


def rows(formula: Formula, form: str = "components", *, width: float = WIDTH) -> list[Row]:
    """The lines of `typeset`, for an environment that may break across pages."""
    if form not in FORMS:
        raise InputError(f"the form must be one of {', '.join(map(repr, FORMS))}, not {form!r}")
    if not has_form(formula, form):
        raise InputError(f"the form {form!r} is for {FORMS[form]}; use 'components'")
    sheet = _Sheet(formula, width)
    return _settled(sheet.printer, getattr(sheet, form))


def typeset(formula: Formula, form: str = "components", *, width: float = WIDTH) -> str:
    r"""The independent non-zero "components", a "matrix" or a "line_element", in lines of `width` points.

    >>> import infogeo_sym as ig
    >>> plane = ig.from_metric([["1/sigma**2", 0], [0, "2/sigma**2"]], {"mu": "R", "sigma": "(0, oo)"})
    >>> print(typeset(plane.metric().formula, "line_element"))
    \mathrm{d}s^{2} = \frac{1}{\sigma^{2}}\,\mathrm{d}\mu^{2} + \frac{2}{\sigma^{2}}\,\mathrm{d}\sigma^{2}
    """
    return aligned(rows(formula, form, width=width))


def geodesic_rows(christoffel: Formula, *, width: float = WIDTH) -> list[Row]:
    """ξ″^k = −Γ^k_ij ξ′^i ξ′^j with dots for derivatives, from the symbols of a torsion-free connection."""
    sheet = _Sheet(christoffel, width)
    return _settled(sheet.printer, sheet.geodesics)


def preview(formula: Formula) -> str:
    """What a notebook shows: the components or, of very many, the first few and how many are left out."""
    entries = list(formula.entries.items())
    count = min(len(entries), PREVIEW_ROWS)
    while True:
        found = rows(replace(formula, entries=dict(entries[:count])), width=560.0)
        if len(found) <= 2 * PREVIEW_ROWS or count <= 1:
            break
        count = max(1, count // 4)
    if len(found) > 2 * PREVIEW_ROWS:
        found, count = [], 0
    if count < len(entries):
        note = (
            f"{len(entries) - count:,} of {len(entries):,} components are not shown; .latex() gives them all"
        )
        found.append(Row("", rf"\text{{{note}}}"))
    return aligned(found)
