"""A labelled two-way table, and the removal of its totals."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from infogeo_sym.errors import InputError
from infogeo_sym.hypergeometric import values

_TOTAL = re.compile(
    r"((grand|row|column|col\.?|marginal) ?)?(totals?|totale|totaal|sums?|summe|suma|somme|gesamt(ergebnis)?|"
    r"insgesamt|all|overall|margins?|σ|合計|計|总计|итого|всего)( (général|general|\(?n\)?))?:?"
)


class Sheet(NamedTuple):
    """`notes` says what was left out, such as totals."""

    counts: list[list[Any]]
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    structural_zeros: tuple[tuple[int, int], ...] = ()
    notes: tuple[str, ...] = ()


def is_total(label: str) -> bool:
    return bool(_TOTAL.fullmatch(label.lower()))


def _without_totals(sheet: Sheet, totals: bool | None) -> Sheet:
    """Drop a row of totals. It must add up; if nothing names it as totals, the caller must say."""
    counts, labels = sheet.counts, sheet.rows
    named = [k for k, label in enumerate(labels) if is_total(label)]
    if totals is False or not named:
        return sheet
    k = named[-1]
    rest = counts[:k] + counts[k + 1 :]
    for label, given, column in zip(sheet.columns, counts[k], zip(*rest, strict=True), strict=False):
        if given is not None and given != (found := sum(x or 0 for x in column)):
            raise InputError(
                f"{labels[k]!r} is {given} for {label!r}, but the counts there add up to {found}; "
                "correct or delete the totals, or rename them if they are counts"
            )
    return sheet._replace(
        counts=rest,
        rows=labels[:k] + labels[k + 1 :],
        notes=(*sheet.notes, f"left out the totals {labels[k]!r}"),
    )


def _transposed(sheet: Sheet) -> Sheet:
    return sheet._replace(
        counts=[list(x) for x in zip(*sheet.counts, strict=True)], rows=sheet.columns, columns=sheet.rows
    )


def _adds_up(sheet: Sheet) -> bool:
    *rest, last = sheet.counts
    return len(rest) > 1 and last == [sum(x or 0 for x in column) for column in zip(*rest, strict=True)]


def trimmed(sheet: Sheet, totals: bool | None) -> Sheet:
    for what in "row", "column":
        shorter = _without_totals(sheet, totals)
        if shorter is sheet and totals is not False and _adds_up(sheet):
            if totals is None:
                raise InputError(
                    f"the last {what} is the sum of the others; pass --totals if it holds totals, "
                    "or --no-totals if it holds counts"
                )
            shorter = sheet._replace(
                counts=sheet.counts[:-1],
                rows=sheet.rows[:-1],
                notes=(*sheet.notes, f"left out the last {what}, as totals"),
            )
        if not shorter.counts:
            raise InputError("it holds only totals")
        sheet = _transposed(shorter)
    if totals and not sheet.notes:
        raise InputError(
            "--totals was given, but neither the last row nor the last column is the sum of the others"
        )
    return sheet


def from_frame(frame: Any) -> Sheet:
    """A data frame's counts and labels, without the margins that `pandas.crosstab` can add."""
    shape, flat = values.flatten(frame, "the table")
    sheet = Sheet(values.nest(flat, shape), tuple(map(str, frame.index)), tuple(map(str, frame.columns)))
    if text := [x for x in flat if isinstance(x, str)]:
        raise InputError(
            f"the frame holds the text {text[0]!r:.40}; move its labels to the index with set_index"
        )
    for _ in range(2):
        if any(map(is_total, sheet.rows)):
            numbers = [[values.whole(x, "a count") for x in row] for row in sheet.counts]
            sheet = _without_totals(sheet._replace(counts=numbers), None)
        sheet = _transposed(sheet)
    return sheet
