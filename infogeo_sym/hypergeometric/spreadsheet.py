"""A two-way table as people lay it out: with titles, labels, empty rows, totals and notes."""

from __future__ import annotations

import itertools
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from infogeo_sym.errors import InputError, LimitError
from infogeo_sym.hypergeometric import values
from infogeo_sym.hypergeometric.fields import Line, is_number, read_count, split_lines
from infogeo_sym.hypergeometric.sheet import Sheet, is_total, trimmed
from infogeo_sym.syntax.files import read_text

_ABSENT = re.compile(r"[<>≤]? ?\d+ ?(\(.*\)|\*+|%)?|n/?a|nan|null|#.*|\W*", re.IGNORECASE)
_CATEGORY = re.compile(
    r"(year|month|week|day|age|dose|dosage|grade|stage|level|class|group|category|score|rating|id|code|row|index|"
    r"arm|wave|site|treatment|exposure|exposed|outcome|status|#|no\.?|nr\.?)( ?\(.*\))?"
)
_FREQUENCY = re.compile(r"n|counts?|freq(uency)?|number|value|weight")
_ASIDE = re.compile(r"notes?|comments?|remarks?|%|percent(age)?")


def _is_category(label: str) -> bool:
    return bool(_CATEGORY.fullmatch(label.lower()))


def _block(lines: list[Line], is_count: Callable[[str], bool]) -> tuple[list[Line], list[Line], list[Line]]:
    """The lines above the table's body, in it and below it. A doubtful line stays in, to be refused."""
    lines = [line for line in lines if not line.fields[0].startswith("#") or any(line.fields[1:])]
    full = [k for k, line in enumerate(lines) if sum(map(is_count, filter(None, line.fields))) > 1]
    some = [k for k, line in enumerate(lines) if any(map(is_count, filter(None, line.fields)))]
    if not some:
        raise InputError("it has no rows of counts; a table looks like 4,7 on one line and 32,5 on the next")
    first, last = (full or some)[0], (full or some)[-1]
    while first - 1 in some:
        first -= 1
    width = sum(map(bool, lines[last].fields))
    for k in range(last + 1, len(lines)):
        filled = [x for x in lines[k].fields if x]
        if (k in some and not is_total(filled[0].split()[0])) or len(filled) >= width:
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


def _header(above: list[Line], body: list[Line], header: bool | None) -> tuple[list[str] | None, list[Line]]:
    """The names of the columns, if there are any, and the rows below them."""
    first, width = body[0].fields, max(len(line.fields) for line in body)
    start = min(next(k for k, x in enumerate(line.fields) if x) for line in body)
    corner, *names = [*first[start:], ""]
    below = [[*line.fields, *[""] * width][start] for line in body[1:]]
    numeric = len(body) > 2 and not is_number(corner) and all(below)
    # pandas writes the name of the index on a line of its own, under the names of the columns.
    for line in [] if header is False or (numeric and not corner) else above[:-3:-1]:
        named = [x for x in line.fields[1:] if x]
        if named and len(named) >= sum(map(bool, body[-1].fields)) - 3:
            if len(above) > 1 and not line.fields[0] and body[0].fields[0] and set(named) <= set("-–—"):
                return _header(
                    above[: above.index(line)], body, header
                )  # a row of units, and counts have none
            recurs = all(any(row.fields[k : k + 1] == [line.fields[k]] for row in body) for k in (0, 1))
            if (recurs and line.fields[0] and line.fields[1]) or (
                all(map(_ABSENT.fullmatch, named)) and len(set(named)) < len(named)
            ):
                return _header(above[: above.index(line)], [line, *body], header)  # a row with no counts
            return [""] * (len(line.fields) == width - 1 and bool(line.fields[0])) + line.fields, body
    if header is None and numeric:
        codes = _looks_like_codes([x for x in names if x])
        labelled = codes or _looks_like_codes(below) or not any(map(is_number, below))
        if (labelled and not corner) or (is_number(below[0]) and _is_category(corner)):
            header = True
        elif codes or not corner or _is_category(corner) or "/" in corner or "\\" in corner:
            raise InputError(
                f"line {body[0].number} may name the columns or hold counts; pass --header or --no-header"
            )
    return (first, body[1:]) if header else (None, body)


class _Column(NamedTuple):
    position: int
    name: str
    fields: list[str]


def _label_columns(
    columns: list[_Column], has_header: bool, labels: bool | None, is_count: Callable[[str], bool]
) -> list[_Column]:
    """The columns that hold labels: those of words, and perhaps a first one of numbers."""
    first = columns[0]
    if labels is False:
        return []
    for count in columns if len(columns) == 3 else ():  # a list of cells, whose labels may be numbers
        others = [column for column in columns if column is not count]
        if _FREQUENCY.fullmatch(count.name.lower()) and all(
            len(set(c.fields)) < len(c.fields) for c in others
        ):
            return others
    words = [
        column
        for column in columns
        if not any(map(is_count, filter(None, column.fields)))
        and (column is first or not all(map(_ABSENT.fullmatch, column.fields)))
    ]
    if first in words:
        return words
    if labels or (has_header and not first.name) or any(map(is_total, first.fields)):
        return [first, *words]
    coded = _is_category(first.name) or (has_header and _looks_like_codes(first.fields))
    if words:
        return [first, *words] if coded and words[0] is columns[1] else words
    if len(columns) > 2 and (coded or not all(map(is_count, filter(None, first.fields)))):
        raise InputError(
            f"the first column ({', '.join(first.fields[:3])!r:.60}) may hold labels or counts; "
            "pass --labels or --no-labels"
        )
    return []


def _pivoted(factors: list[_Column], counts: list[int | None], lines: list[Line]) -> Sheet:
    """From a list of cells, one on each line."""
    if len(factors) != 2:
        raise InputError(
            "it has only one column of counts; a table needs two or more, or else two columns of labels"
            if len(factors) < 2
            else f"it lists the cells of a {len(factors)}-way table; use ContingencyTable for those"
        )
    cells: dict[tuple[str, str], int | None] = {}
    for row, column, count, line in zip(factors[0].fields, factors[1].fields, counts, lines, strict=True):
        if (
            line is lines[-1]
            and is_total(row + column)
            and count in (None, sum(filter(None, cells.values())))
        ):
            break
        if (row, column) in cells or not (row and column):
            raise InputError(f"line {line.number} must name a row and a column, and no cell twice")
        cells[row, column] = count
    rows, columns = (tuple(dict.fromkeys(labels)) for labels in zip(*cells, strict=True))
    # A misspelt label would otherwise become a category of its own.
    if absent := next((cell for cell in itertools.product(rows, columns) if cell not in cells), None):
        raise InputError(
            f"no line gives the cell {absent}; check the spelling of the labels, or list it with 0"
        )
    return Sheet([[cells[row, column] for column in columns] for row in rows], rows, columns)


def _labelled(counts: list[list[int | None]], factors: list[_Column], others: list[_Column]) -> Sheet:
    names = [" ".join(filter(None, (c.fields[i] for c in factors))) for i in range(len(counts))]
    rows = tuple(name or f"row {i}" for i, name in enumerate(names, 1))
    if twice := next((name for name, times in Counter(rows).items() if times > 1), None):
        raise InputError(f"two rows are labelled {twice!r:.60}; give each its own label, or add them up")
    return Sheet(counts, rows, tuple(c.name or f"column {j}" for j, c in enumerate(others, 1)))


def _parsed(
    text: str,
    header: bool | None,
    labels: bool | None,
    totals: bool | None,
    thousands: str | None,
    mark: str | None,
) -> Sheet:
    def is_count(field: str) -> bool:
        return is_number(field) or field == mark

    above, body, below = _block(split_lines(text), is_count)
    names, body = _header(above, body, header)
    if len(body) < 2:
        raise InputError("it has only one row of counts, and a table needs at least two")
    if (filled := sum(bool(x) for line in body for x in line.fields)) > 4 * values.CELLS:
        raise LimitError(f"it has {filled:,} fields, and a table has a limit of {values.CELLS:,} cells")
    notes = [f"left out line {line.number}, below the table" for line in below]
    used = {k for line in body for k, x in enumerate(line.fields) if x}
    columns: list[_Column] = []
    for k in sorted(used | {k for k, x in enumerate(names or ()) if x and k > min(used)}):
        name, *fields = ("".join(row[k : k + 1]) for row in (names or [], *(line.fields for line in body)))
        if columns and _ASIDE.fullmatch(name.lower()):
            notes.append(f"left out the column {name!r}")
        else:
            columns.append(_Column(k, name, fields))
        if len(columns) * len(body) > 8 * values.CELLS:
            raise LimitError(
                f"it has {len(body):,} long rows, and a table has a limit of {values.CELLS:,} cells"
            )
    factors = _label_columns(columns, names is not None, labels, is_count)
    others = [column for column in columns if column not in factors]

    def count(i: int, column: _Column) -> int | None:
        line, field = body[i], column.fields[i]
        summed = is_total(column.name) or any(is_total(c.fields[i]) for c in factors)
        if field == mark or (summed and not field):
            return None
        if column.position >= len(line.fields):
            raise InputError(
                f"line {line.number} has {len(line.fields)} fields, but needs {columns[-1].position + 1}"
            )
        return read_count(field, f"line {line.number}, field {column.position + 1}", thousands)

    counts = [[count(i, column) for column in others] for i in range(len(body))]
    if len(others) > 1:
        sheet = _labelled(counts, factors, others)
    else:
        named = [c for c in factors if others and (c.name or not c.fields[0].isdecimal())]
        sheet = _pivoted(named, [x for row in counts for x in row], body)
    sheet = trimmed(sheet, totals)
    if min(len(sheet.rows), len(sheet.columns)) < 2:
        raise InputError("without its totals it has only one row or column of counts")
    zeros = tuple((i, j) for i, row in enumerate(sheet.counts) for j, x in enumerate(row) if x is None)
    counts = [[x or 0 for x in row] for row in sheet.counts]
    return sheet._replace(counts=counts, structural_zeros=zeros, notes=(*notes, *sheet.notes))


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
