"""Text to tokens, with the characters that people paste from papers given their ASCII meaning."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container
from typing import NamedTuple

from infogeo_sym import limits
from infogeo_sym.errors import LimitError, ParseError

_SPELLINGS = {"^": "**", "≤": "<=", "≥": ">=", "≠": "!=", "=": "==", "÷": "/", "∕": "/", "⁄": "/", "∣": "|"}
_SPELLINGS |= dict.fromkeys("−–‐‑", "-") | dict.fromkeys("·⋅×∗∙", "*")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_TOKEN = re.compile(
    r"""(?P<space>[\s\u200b\ufeff]+)
      | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
      | (?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)
      | (?P<name>∞|[^\W\d⁰¹²³⁴⁵⁶⁷⁸⁹½][^\W⁰¹²³⁴⁵⁶⁷⁸⁹½]*)
      | (?P<operator>\*\*|\.\.\.?|<=|>=|==|!=|[-+*/^()\[\]{},<>=!|&√@'≤≥≠÷∕⁄∣−–‐‑·⋅×∗∙])""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # "number", "name", "operator" or "end"
    text: str
    position: int


def fault(text: str, position: int, problem: str) -> ParseError:
    """An error that points at a place in the text."""
    start = max(0, position - 50)
    shown = "".join(c if c.isprintable() else " " for c in text[start : position + 30])
    return ParseError(f"{problem}\n  {shown}\n  {' ' * (position - start)}^", position=position)


def plain_name(name: str) -> str:
    """A name with look-alike characters unified: the micro sign is mu, and x₁ is x1."""
    return unicodedata.normalize("NFKC", name).replace("′", "'")


def tokenize(text: str, declared: Container[str] = ()) -> list[Token]:
    """The tokens, closed by an end mark. A declared name such as theta^1 stays one token."""
    if len(text) > limits.TEXT_LENGTH:
        raise LimitError(f"the text has {len(text):,} characters; the limit is {limits.TEXT_LENGTH:,}")
    tokens, position = [], 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None:
            advice = "; write a formula as in Python, not LaTeX" if text[position] == "\\" else ""
            raise fault(
                text, position, f"the character {text[position]!r} has no meaning in a formula{advice}"
            )
        kind, word, end = match.lastgroup, match[0], match.end()
        if kind == "name":
            index = re.compile(r"\^\w+'?|['′]").match(text, end)
            if index and plain_name(word + index[0]) in declared:
                word, end = word + index[0], index.end()
            tokens.append(Token("name", plain_name(word), position))
        elif kind == "raised":
            digits = word.translate(_RAISED)
            tokens += [
                Token("operator", sign, position) for sign in ("**", "-")[: 1 + digits.startswith("-")]
            ]
            tokens.append(Token("number", digits.lstrip("-"), position))
        elif kind == "number":
            tokens.append(Token("number", word.replace("−", "-"), position))
        elif kind == "operator":
            tokens.append(Token("operator", ".." if word == "..." else _SPELLINGS.get(word, word), position))
        position = end
    return [*tokens, Token("end", "", len(text))]
