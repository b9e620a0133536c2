"""A two-way table as people lay it out: with titles, labels, empty rows, totals and notes."""

from __future__ import annotations

import csv
import io
import itertools
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from infogeo_sym.errors import InputError, LimitError
from infogeo_sym.hypergeometric import values
from infogeo_sym.syntax.files import read_text

_DELIMITERS = ("\t", ";", ",", "|", " ")
_TOTAL = re.compile(
    r"((grand|row|column|col\.?|marginal) ?)?(totals?|totale|totaal|sums?|summe|suma|somme|gesamt(ergebnis)?|"
    r"insgesamt|all|overall|margins?|σ|合計|計|总计|итого|всего)( (général|general|\(?n\)?))?:?"
)
_PLAIN = re.compile(r"[+-]?\d+([.,]\d*)?(e[+-]?\d{1,3})?|[+-]?[.,]\d+", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. '’_])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")
_MISSING = re.compile(r"[<>≤]? ?\d+ ?(\(.*\)|\*+)?|n/?a|nan|null|none|#.*|\W+", re.IGNORECASE)
_CATEGORY = re.compile(
    r"(year|month|week|day|age|dose|dosage|grade|stage|level|class|group|category|score|rating|id|code|row|index|"
    r"arm|wave|site|treatment|exposure|exposed|outcome|status|#|no\.?|nr\.?)( ?\(.*\))?"
)
_FREQUENCY = re.compile(r"n|counts?|freq(uency)?|number|value|weight")
_ASIDE = re.compile(r"notes?|comments?|remarks?|%|percent(age)?")


class Sheet(NamedTuple):
    """`notes` says what was left out, such as totals."""

    counts: list[list[Any]]
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    structural_zeros: tuple[tuple[int, int], ...] = ()
    notes: tuple[str, ...] = ()


class _Line(NamedTuple):
    number: int
    fields: list[str]


def _is_number(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def _is_total(label: str) -> bool:
    return bool(_TOTAL.fullmatch(label.lower()))


def _is_category(label: str) -> bool:
    return bool(_CATEGORY.fullmatch(label.lower()))


def _count(text: str, place: str, thousands: str | None) -> int:
    if not _is_number(text):
        found = f"is {text!r:.40}, not a count" if text else "is empty"
        raise InputError(
            f"{place} {found}; write 0 if none were seen, or for a cell that cannot occur name its mark, "
            f"as in --structural-zero={(text if len(text) < 5 else '-')!r}"
        )
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped[1]
        # 1,234 can only be a count if it is 1234, but the table may hold rates; 1,000 may also be 1.
        if mark in ".," and text.count(mark) == 1 and not grouped[2] and thousands is None:
            raise InputError(
                f"{place} is {text}, where {mark!r} may mark thousands or decimals; "
                f"pass --thousands='{mark}' if it marks thousands, or write the count without it"
            )
        if thousands in (None, mark) or mark not in ".," or not _PLAIN.fullmatch(text):
            text = text.replace(mark, "")
    return values.whole(Decimal(text.replace(",", ".")), place)


def _split(text: str, delimiter: str) -> list[_Line]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines = []
    for row in reader:
        fields = [
            " ".join(unicodedata.normalize("NFKC", x).replace("−", "-").replace("\ufeff", "").split())
            for x in row
        ]
        lines.append(_Line(reader.line_num, [re.sub(r"^'(?=\d)|^=\"(.*)\"$", r"\1", x) for x in fields]))
    return [line for line in lines if any(line.fields)]


def _lines(text: str) -> list[_Line]:
    """The lines that hold anything, split by the delimiter that sets apart the most numbers."""
    try:
        ways = [_split(text, delimiter) for delimiter in _DELIMITERS]
    except csv.Error as error:
        raise InputError(f"it is not CSV: {error}") from None

    def numbers(lines: list[_Line]) -> int:
        found = (sum(map(_is_number, line.fields)) for line in lines)
        return sum(n for n in found if n > 1)

    # Commas and spaces also occur within numbers, so they count only if no other delimiter makes a table.
    for group in ways[:2] + ways[3:4], ways[2:3], ways[4:]:
        if numbers(best := max(group, key=numbers)) >= 4:
            return best
    return max(ways, key=lambda lines: (numbers(lines), sum(len(line.fields) > 1 for line in lines)))


def _block(
    lines: list[_Line], is_count: Callable[[str], bool]
) -> tuple[list[_Line], list[_Line], list[_Line]]:
    """The lines above the table's body, in it and below it. A doubtful line stays in, to be refused."""
    lines = [line for line in lines if not line.fields[0].startswith("#") or any(line.fields[1:])]
    full = [k for k, line in enumerate(lines) if sum(map(is_count, filter(None, line.fields))) > 1]
    some = [k for k, line in enumerate(lines) if any(map(is_count, filter(None, line.fields)))]
    if not some:
        raise InputError("it has no rows of counts; a table looks like 4,7 on one line and 32,5 on the next")
    first, last = (full or some)[0], (full or some)[-1]
    while first - 1 in some and sum(map(bool, lines[first - 1].fields)) > 1:
        first -= 1
    width = sum(map(bool, lines[last].fields))
    for k in range(last + 1, len(lines)):
        filled = [x for x in lines[k].fields if x]
        if (k in some and not _is_total(filled[0].split()[0])) or len(filled) >= width:
            last = k
    return lines[:first], lines[first : last + 1], lines[last + 1 :]


def _looks_like_codes(texts: Sequence[str]) -> bool:
    """Whether numbers could well be labels: years, 1, 2, 3, or 0, 10, 20."""
    if not all(map(str.isdecimal, texts)) or len(set(texts)) < len(texts) or max(map(len, texts)) > 4:
        return False
    codes = sorted(map(int, texts))
    steps = {b - a for a, b in itertools.pairwise(codes)}
    in_turn = steps == {1} and (len(codes) > 2 or codes[0] < 2) and list(map(int, texts)) == codes
    return (
        in_turn
        or 1900 <= codes[0] <= codes[-1] <= 2100
        or (len(codes) > 2 and not any(c % 5 for c in codes) and list(map(int, texts)) == codes)
    )


def _header(
    above: list[_Line], body: list[_Line], header: bool | None
) -> tuple[list[str] | None, list[_Line]]:
    """The names of the columns, if there are any, and the rows below them."""
    first, width = body[0].fields, max(len(line.fields) for line in body)
    # pandas writes the name of the index on a line of its own, under the names of the columns.
    for line in [] if header is False else above[:-3:-1]:
        if any(line.fields[1:]) and sum(map(bool, line.fields)) >= sum(map(bool, body[-1].fields)) - 2:
            if len(body) > 2 and not first[0] and all(row.fields[0] for row in body[1:]):
                break  # it spans a row of numeric labels
            return [""] * (len(line.fields) == width - 1 and bool(line.fields[0])) + line.fields, body
    if header is None and len(body) > 2:
        start = min(next(k for k, x in enumerate(line.fields) if x) for line in body)
        corner, below = first[start], [line.fields[start] for line in body[1:] if len(line.fields) > start]
        names = [x for x in first[start + 1 :] if x]
        if all(below) and (
            not corner or (not _is_number(corner) and _is_number(below[0]) and _is_category(corner))
        ):
            header = True
        elif not _is_number(corner) and (
            _looks_like_codes(names) or "/" in corner or "\\" in corner or _is_category(corner)
        ):
            raise InputError(
                f"line {body[0].number} may name the columns or hold counts; pass --header or --no-header"
            )
    return (first, body[1:]) if header else (None, body)


def _label_columns(
    names: list[str] | None, columns: list[list[str]], labels: bool | None, is_count: Callable[[str], bool]
) -> int:
    """How many columns at the left hold labels."""
    if labels is False:
        return 0
    words = [
        all(not is_count(x) and (k == 0 or not _MISSING.fullmatch(x)) for x in column if x)
        for k, column in enumerate(columns)
    ]
    last = max(
        (
            k
            for k, column in enumerate(columns)
            if words[k] and not all(words[k:]) and k < 4 and (k < 2 or words[k - 1])
        ),
        default=-1,
    )
    if last >= 0 or labels or (names and not names[0]) or any(map(_is_total, columns[0])):
        return max(last + 1, 1)
    named = names is not None and _is_category(names[0])
    if len(columns) > 2 and (
        named or (names and _looks_like_codes(columns[0])) or not all(is_count(x) for x in columns[0] if x)
    ):
        raise InputError(
            f"the first column ({', '.join(columns[0][:3])!r:.60}) may hold labels or counts; "
            "pass --labels or --no-labels"
        )
    return 0


def _pivoted(factors: list[list[str]], counts: list[int | None], lines: list[_Line]) -> Sheet:
    """From a list of cells, one on each line. Those not listed are 0."""
    if len(factors) != 2:
        raise InputError(
            "it has only one column of counts; a table needs two or more, or else two columns of labels"
            if len(factors) < 2
            else f"it lists the cells of a {len(factors)}-way table; use ContingencyTable for those"
        )
    cells: dict[tuple[str, str], int | None] = {}
    for row, column, count, line in zip(*factors, counts, lines, strict=True):
        if (row, column) in cells or not (row and column):
            raise InputError(f"line {line.number} must name a row and a column, and no cell twice")
        cells[row, column] = count
    rows, columns = (tuple(dict.fromkeys(factor)) for factor in factors)
    if len(rows) * len(columns) > values.CELLS:
        raise LimitError(f"the table is over the limit of {values.CELLS:,} cells")
    return Sheet([[cells.get((r, c), 0) for c in columns] for r in rows], rows, columns)


def _without_totals(sheet: Sheet, totals: bool | None) -> Sheet:
    """Drop a row of totals. It must add up; if nothing names it as totals, the caller must say."""
    counts, labels = sheet.counts, sheet.rows
    named = [k for k, label in enumerate(labels) if _is_total(label)]
    if totals is False or not named:
        return sheet
    k = named[-1]
    rest = counts[:k] + counts[k + 1 :]
    for label, given, column in zip(sheet.columns, counts[k], zip(*rest, strict=True), strict=False):
        if given is not None and given != (found := sum(x or 0 for x in column)):
            raise InputError(
                f"{labels[k]!r} is {given} for {label!r}, but the counts there add up to {found}; "
                "correct or delete the totals, or pass --no-totals if these are counts"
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


def _trimmed(sheet: Sheet, totals: bool | None) -> Sheet:
    for what in "row", "column":
        trimmed = _without_totals(sheet, totals)
        if trimmed is sheet and totals is not False and _adds_up(sheet):
            if totals is None:
                raise InputError(
                    f"the last {what} is the sum of the others; pass --totals if it holds totals, "
                    "or --no-totals if it holds counts"
                )
            trimmed = sheet._replace(
                counts=sheet.counts[:-1],
                rows=sheet.rows[:-1],
                notes=(*sheet.notes, f"left out the last {what}, as totals"),
            )
        if not trimmed.counts:
            raise InputError("it holds only totals")
        sheet = _transposed(trimmed)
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
        if any(map(_is_total, sheet.rows)):
            numbers = [[values.whole(x, "a count") for x in row] for row in sheet.counts]
            sheet = _without_totals(sheet._replace(counts=numbers), None)
        sheet = _transposed(sheet)
    return sheet


def _parsed(
    text: str,
    header: bool | None,
    labels: bool | None,
    totals: bool | None,
    thousands: str | None,
    mark: str | None,
) -> Sheet:
    def is_count(field: str) -> bool:
        return _is_number(field) or field == mark

    above, body, below = _block(_lines(text), is_count)
    names, body = _header(above, body, header)
    width = max(len(line.fields) for line in body) if body else 0
    if len(body) * width > 4 * values.CELLS:
        raise LimitError(
            f"it has {len(body):,} rows of {width:,} fields, over the limit of {values.CELLS:,} cells"
        )
    if len(body) < 2:
        raise InputError("it has only one row of counts, and a table needs at least two")
    notes = [f"left out line {line.number}, below the table" for line in below]
    padded = [[*fields, *[""] * width] for fields in (names or [], *(line.fields for line in body))]
    kept = []
    for k in range(max(width, len(names or ()))):
        name, *column = (row[k] if k < len(row) else "" for row in padded)
        if kept and _ASIDE.fullmatch(name.lower()):
            notes.append(f"left out the column {name!r}")
        elif any(column) or (name and kept):
            kept.append((k, name, column))
    heads, columns = [name for _, name, _ in kept], [column for _, _, column in kept]
    listed = (
        len(kept) > 2
        and _FREQUENCY.fullmatch(heads[-1].lower())
        and len(set(columns[-2])) < len(body) > len(set(columns[-3]))
    )
    start = len(kept) - 1 if listed else _label_columns(heads if names else None, columns, labels, is_count)

    def count(k: int, name: str, field: str, line: _Line) -> int | None:
        summed = _is_total(name) or (start and _is_total(next(filter(None, line.fields))))
        if field == mark or (summed and not field):
            return None
        if k >= len(line.fields) and mark is None:
            raise InputError(
                f"line {line.number} has {len(line.fields)} fields, but the table has {kept[-1][0] + 1}"
            )
        return _count(field, f"line {line.number}, field {k + 1}", thousands)

    counts = [
        [count(k, name, column[i], line) for k, name, column in kept[start:]] for i, line in enumerate(body)
    ]
    if len(kept) - start < 2:
        factors = [
            column
            for name, column in zip(heads[:start], columns, strict=False)
            if name or not column[0].isdecimal()
        ]
        sheet = _pivoted(factors if len(kept) > start else [], [x for row in counts for x in row], body)
    else:
        rows = [" ".join(filter(None, parts)) for parts in zip(*columns[:start], strict=True)] or [""] * len(
            body
        )
        sheet = Sheet(
            counts,
            tuple(name or f"row {i}" for i, name in enumerate(rows, 1)),
            tuple(name or f"column {j}" for j, name in enumerate(heads[start:], 1)),
        )
    sheet = _trimmed(sheet, totals)
    if min(len(sheet.rows), len(sheet.columns)) < 2:
        raise InputError("without its totals it has only one row or column of counts")
    zeros = tuple((i, j) for i, row in enumerate(sheet.counts) for j, x in enumerate(row) if x is None)
    return sheet._replace(
        counts=[[x or 0 for x in row] for row in sheet.counts],
        structural_zeros=zeros,
        notes=(*notes, *sheet.notes),
    )


def read(
    path: str | os.PathLike[str],
    *,
    header: bool | None = None,
    labels: bool | None = None,
    totals: bool | None = None,
    thousands: str | None = None,
    structural_zero: str | None = None,
) -> Sheet:
    """The table in a CSV file. The options settle what the file leaves ambiguous, which is otherwise refused.

    `header`: the first row names the columns. `labels`: the first column names the rows. `totals`: a last
    row or column that is the sum of the others holds totals. `thousands`: the mark in 1,234 or 1.234.
    `structural_zero`: the text of a cell that cannot occur.
    """
    text = read_text(path)
    try:
        return _parsed(text, header, labels, totals, thousands, structural_zero)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
