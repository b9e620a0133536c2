"""Ranges as people write them: (0, oo), [0, 1), ]0, 1[, R, 0..n, {0, 1} or 0, 1, 2, ..."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

import sympy

from infogeo_sym.algebra.domain import Range
from infogeo_sym.syntax.parser import Parser

_FORMS = "a range is an interval such as (0, oo), or a run of integers such as 0..n"


def parse_range(text: str, names: Mapping[str, Any]) -> Range:
    parser = Parser(text.replace("…", "..."), names)
    words = [token.text for token in parser.tokens[:-1]]
    if words in (["R"], ["real"], ["reals"]):
        return Range()
    if words[-1:] == ["["]:
        parser.tokens[-2] = parser.tokens[-2]._replace(text=")")
    start, integer = parser.token, ".." in words or words[:1] == ["{"]
    if integer:
        (low, high), closed = _integers(parser), (True, True)
    elif parser.take("(", "[", "]"):
        low = parser.value(parser.sum(), start)
        comma = parser.expect(",")
        high = parser.value(parser.sum(), comma)
        closed = start.text == "[", parser.expect(")", "]").text == "]"
    else:
        raise parser.fault(_FORMS)
    parser.finish(None)
    low, high = None if low is -sympy.oo else low, None if high is sympy.oo else high
    if any(end is not None and end.has(sympy.oo, -sympy.oo) for end in (low, high)):
        raise parser.fault("only the lower end may be -oo, and only the upper one oo", start)
    return Range(low, high, integer, *closed)


def _integers(parser: Parser) -> tuple[sympy.Expr, sympy.Expr]:
    """The first and last of a list of consecutive integers, in which dots stand for any number of them."""
    start, braced = parser.token, parser.take("{")
    items: list[sympy.Expr | None] = []
    while parser.token.kind != "end" and parser.token.text != "}":
        items.append(None if parser.take("..") else parser.value(parser.sum(), start))
        parser.take(",")
    if braced:
        parser.expect("}")
    if not items or items[0] is None:
        raise parser.fault(_FORMS, start)
    if any(a is not None and b is not None and b - a != 1 for a, b in itertools.pairwise(items)):
        raise parser.fault(
            "the integers must be consecutive; for the values -1 and 1, write 2*x - 1 with x in 0..1", start
        )
    return items[0], sympy.oo if items[-1] is None else items[-1]
