"""The LaTeX of the book, from the outcomes of a run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import sympy

from derivations.chapter import STATUSES, Chapter, Outcome
from derivations.notation import tex
from derivations.steps import Kind, Step
from infogeo_sym.export import latex
from infogeo_sym.report.document import Latex

PAGE = Latex()
MARKS = {
    "proved": "proved",
    "computed": "exact",
    "unequal": "fails",
    "beware": "beware",
    "numeric": "numeric",
}
PREFACE = """Every line with a mark in its margin was executed when this book was written, and the small
print under it is the engine's own: the scope of a proof, or the point at which a formula fails. A theorem is
proved only as far as that scope says. Where it names no arbitrary function, the theorem was proved for the
model or the numbers at hand. A proof passes over values at which a side divides by zero, such as `q = 1`.

Repeated indices are summed, `l = log p`, and `KL(p||r) = int p log(p/r)`. The exponential connection has
`alpha = 1`, the first index of `Gamma_ij,k` is the direction, and spheres have positive curvature."""
LEGEND: dict[Kind, str] = {
    "proved": "The difference of the two sides has the normal form zero.",
    "computed": "A finite computation in exact arithmetic, or an exact test such as that of propriety.",
    "unequal": "This is false, and the argument needs it to be.",
    "beware": "A faulty variant that is easy to meet or to write. It is refuted.",
    "numeric": "A number was evaluated. Nothing is proved by it.",
}


def prose(text: str) -> str:
    """Paragraphs, with formulas between backticks."""
    return "\n\n".join(
        "".join(
            f"${tex(piece)}$" if k % 2 else PAGE.text(piece) for k, piece in enumerate(paragraph.split("`"))
        )
        for paragraph in (" ".join(lines.split()) for lines in text.split("\n\n"))
    )


def _value(value: Any) -> str:
    """A side as it was given: text, an expression, or lists of them."""
    if isinstance(value, str | sympy.Rational):
        return tex(str(value))
    if not isinstance(value, list | tuple):
        return latex.expression(sympy.sympify(value, strict=True))
    if isinstance(value[0], list | tuple):
        rows = r"\\".join(" & ".join(map(_value, row)) for row in value)
        return rf"\begin{{pmatrix}}{rows}\end{{pmatrix}}"
    return "(" + r",\allowbreak\ ".join(map(_value, value)) + ")"


def _line(step: Step) -> str:
    if step.is_prose:
        body = prose(step.statement)
    elif step.kind == "numeric":
        numbers = [n.replace("e", "·10^(") + ")" * ("e" in n) for n in step.right]
        body = rf"${tex(step.statement)} \approx {_value(numbers if numbers[1:] else numbers[0])}$"
    else:
        right = "" if step.right is None else f" = {_value(step.right)}"
        body = f"${tex(step.statement)}{right}$"
    mark = "surprise" if step.surprise else MARKS[step.kind]
    label = PAGE.strong(mark) if mark in ("beware", "surprise") else rf"\textsc{{{mark}}}"
    detail = PAGE.text(step.surprise or step.detail)
    return rf"\step{{{label}}}{{{body}}}{{{detail}}}"


def _entry(outcome: Outcome) -> Iterator[str]:
    entry = outcome.entry
    status = "surprise" if outcome.surprises else entry.status
    yield PAGE.section(
        rf"{entry.id}\quad {PAGE.text(entry.title)}\hfill{{\normalfont\small\itshape {status}}}", 2
    )
    yield from (prose(part) if isinstance(part, str) else _line(part) for part in outcome.parts)
    if outcome.error:
        yield PAGE.listing(outcome.error.splitlines()[-1])


def _summary(outcomes: Sequence[Outcome]) -> str:
    rows = []
    for status in (*STATUSES, "surprise"):
        ids = [o.entry.id for o in outcomes if status == ("surprise" if o.surprises else o.entry.status)]
        rows += [[status, str(len(ids)), ", ".join(ids)]] * bool(ids)
    return PAGE.table(["outcome", "count", "entries"], rows, shares=[3.2, 1.2, 10])


def book(chapters: Sequence[Chapter], outcomes: Sequence[Outcome]) -> str:
    """A whole file for pdflatex."""
    blocks = [
        r"\renewcommand{\thesection}{\Alph{section}}",
        r"\newcommand{\step}[3]{\par\noindent\makebox[5.5em][l]{\small#1}\parbox[t]{\dimexpr\linewidth-5.5em}"
        r"{\raggedright#2\if\relax\detokenize{#3}\relax\else\par\smallskip\scriptsize#3\par\fi}\par}",
        r"\bigskip",
        prose(PREFACE),
        *(_line(Step(kind, words, is_prose=True)) for kind, words in LEGEND.items()),
        _summary(outcomes),
    ]
    for number, chapter in enumerate(chapters):
        if own := [outcome for outcome in outcomes if outcome.entry in chapter.entries]:
            blocks += [
                rf"\setcounter{{section}}{{{number}}}",
                PAGE.section(PAGE.text(chapter.title), new_page=True),
            ]
            blocks += [prose(chapter.introduction), *(block for outcome in own for block in _entry(outcome))]
    return PAGE.document("Derivations in information geometry", blocks, contents=True)
