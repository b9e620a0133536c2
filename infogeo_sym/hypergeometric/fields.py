"""CSV text as lines of fields, and a field as a count."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from infogeo_sym.errors import InputError
from infogeo_sym.hypergeometric import values

_PLAIN = re.compile(r"[+-]?\d+([.,]\d*)?(e[+-]?\d{1,3})?|[+-]?[.,]\d+", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. '’_])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")


class Line(NamedTuple):
    number: int
    fields: list[str]


def is_number(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def read_count(text: str, place: str, thousands: str | None) -> int:
    if not is_number(text):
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


def _split(text: str, delimiter: str) -> list[Line]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines = []
    for row in reader:
        fields = [
            " ".join(unicodedata.normalize("NFKC", x).replace("−", "-").replace("\ufeff", "").split())
            for x in row
        ]
        lines.append(Line(reader.line_num, [re.sub(r"^'(?=\d)|^=\"(.*)\"$", r"\1", x) for x in fields]))
    return [line for line in lines if any(line.fields)]


def split_lines(text: str) -> list[Line]:
    """The lines that hold anything, split by the delimiter that sets apart the most numbers."""

    def numbers(lines: list[Line]) -> int:
        return sum(sum(map(is_number, line.fields)) for line in lines if len(line.fields) > 1)

    # Commas and spaces also occur within numbers, so they count only if no other delimiter makes a table.
    try:
        for delimiters in "\t;|", ",", " ":
            best = max((_split(text, delimiter) for delimiter in delimiters), key=numbers)
            if sum(numbers([line]) > 0 for line in best) > 1:
                return best
        return _split(text, max(",;\t", key=text.count))
    except csv.Error as error:
        raise InputError(f"it is not CSV: {error}") from None
