"""The steps of a derivation. Each function does its check at once and returns the record of it.

A statement is in the notation of `ig.verify`. Alone, it is the claim. Followed by two sides, it names
them: either as a whole equation, or as the left side only, and then the right side is shown as given.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import mpmath
import sympy

import infogeo_sym as ig

Kind = Literal["proved", "computed", "unequal", "beware", "numeric"]


@dataclass(frozen=True)
class Step:
    """`statement` is a formula, or prose if `is_prose`. `surprise` is empty if all came out as expected."""

    kind: Kind
    statement: str
    detail: str = ""
    surprise: str = ""
    right: Any = None
    is_prose: bool = False
    mutants: Callable[[], Sequence[Any]] | None = None


def _detail(verdict: ig.Verdict) -> str:
    return verdict.scope if verdict else str(verdict.witness or verdict.reason)


def _checked(kind: Kind, expected: str, statement: str, sides: Sequence[Any], options: Any) -> Step:
    claim = sides or [statement]
    verdict = ig.verify(*claim, **options)
    return Step(
        kind,
        statement,
        _detail(verdict),
        "" if verdict.status == expected else f"expected {expected}, but {verdict!r}",
        right=None if " = " in statement else sides[1],
        mutants=partial(ig.mutation_check, *claim, **options) if verdict else None,
    )


def proved(statement: str, *sides: Any, **options: Any) -> Step:
    """An equation that `ig.verify` must prove."""
    return _checked("proved", "proved", statement, sides, options)


def unequal(statement: str, *sides: Any, **options: Any) -> Step:
    """An equation whose failure is part of the argument, such as R = 0 on a curved space."""
    return _checked("unequal", "refuted", statement, sides, options)


def beware(statement: str, *sides: Any, **options: Any) -> Step:
    """A faulty variant, which `ig.verify` must refute."""
    return _checked("beware", "refuted", statement, sides, options)


def positive(statement: str, value: Any, **options: Any) -> Step:
    """An inequality, proved as sign(value) = 1."""
    return replace(proved(" = ", sympy.sign(value, evaluate=False), 1, **options), statement=statement)


def decided(words: str, verdict: ig.Verdict, *, holds: bool = True) -> Step:
    """The verdict of one of the engine's own tests, such as `is_flat`."""
    expected = "proved" if holds else "refuted"
    surprise = "" if verdict.status == expected else f"expected {expected}, but {verdict!r}"
    return Step("computed" if holds else "unequal", words, _detail(verdict), surprise, is_prose=True)


def computed(words: str, found: Any, expected: Any = True) -> Step:
    """A finite fact, such as the vertices of a polytope, by exact arithmetic."""
    surprise = "" if found == expected else f"expected {expected}, but found {found}"
    return Step("computed", words, surprise=surprise, is_prose=True)


def refused(words: str, error: type[ig.InfoGeoError], call: Callable[[], Any]) -> Step:
    """An input that the engine must turn down; its message is shown."""
    try:
        call()
    except error as refusal:
        return Step("computed", words, f"the engine says: {refusal}", is_prose=True)
    return Step("computed", words, surprise=f"expected {error.__name__}", is_prose=True)


def numeric(statement: str, found: Any, printed: str) -> Step:
    """Numbers that must round to the `printed` ones, which spaces separate. This proves nothing."""
    texts = printed.split()
    values = [v.expr if isinstance(v, ig.Tensor) else v for v in sympy.flatten([found])]
    agree = len(values) == len(texts) and all(map(_rounds_to, values, texts))
    surprise = "" if agree else f"expected {printed}, but found {[sympy.N(v, 25) for v in values]}"
    return Step("numeric", statement, "", surprise, right=texts)


def _rounds_to(value: Any, text: str) -> bool:
    mantissa, _, exponent = text.partition("e")
    with mpmath.workdps(50):
        unit = mpmath.mpf(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
        return bool(abs(mpmath.mpf(sympy.N(value, 50)) - mpmath.mpf(text)) <= unit / 2)
