"""The TOML form of a list of claims."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from infogeo_sym.errors import InputError
from infogeo_sym.syntax.files import check_keys, read_toml

_OPTIONS = {"assuming": list, "constants": dict, "functions": list, "define": dict}
_SHARED = ("family", *_OPTIONS)
_FILE_KEYS = ("title", *_SHARED, "claim")
_CLAIM_KEYS = ("name", "formula", "lhs", "rhs", "expect", "note", *_SHARED)
_STATUSES = ("proved", "refuted", "undecided")


@dataclass(frozen=True)
class Claim:
    """One [[claim]] table, with what it inherits from its file. `options` are those of `verify`."""

    path: Path
    name: str
    lhs: Any
    rhs: Any
    expect: str
    family: str | Mapping[str, Any] | None
    options: Mapping[str, Any]


def read_claims(path: str | os.PathLike[str]) -> list[Claim]:
    """The claims of a file. Its form is checked here, and its formulas when they are verified."""
    table = read_toml(path)
    if "claim" not in table and {"density", "potential", "metric"} & table.keys():
        raise InputError(f'{path} defines a family; name it in a claim file, as family = "{Path(path).name}"')
    check_keys(table, _FILE_KEYS, str(path))
    entries = table.get("claim")
    entries = [entries] if isinstance(entries, dict) else entries
    if not entries or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f'{path} has no claims; add a line [[claim]], and below it formula = "lhs = rhs"')
    return [_claim(Path(path), number, entry, table) for number, entry in enumerate(entries, 1)]


def _option(table: Mapping[str, Any], key: str, place: str) -> Any:
    kind = _OPTIONS[key]
    value = table.get(key, kind())
    value = [value] if kind is list and isinstance(value, str) else value
    if not isinstance(value, kind):
        raise InputError(
            f"{key} in {place} must be {'a table' if kind is dict else 'text or a list of texts'}"
        )
    return value


def _claim(path: Path, number: int, entry: Mapping[str, Any], outer: Mapping[str, Any]) -> Claim:
    place = f"claim {number} of {path}"
    check_keys(entry, _CLAIM_KEYS, place)
    given = [key for key in ("formula", "lhs", "rhs") if key in entry]
    if given not in (["formula"], ["lhs", "rhs"]):
        raise InputError(f'{place} needs either formula = "lhs = rhs", or both lhs and rhs')
    if given == ["formula"] and (not isinstance(entry["formula"], str) or "=" not in entry["formula"]):
        raise InputError(f'the formula of {place} must be an equation in quotes, such as "R = -1"')
    expect = str(entry.get("expect", "proved")).strip().lower()
    if expect not in _STATUSES:
        raise InputError(f"expect in {place} must be one of {', '.join(_STATUSES)}, not {expect!r}")
    family = entry.get("family", outer.get("family"))
    if not isinstance(family, str | dict | None):
        raise InputError(f"the family of {place} must be a catalogue name, a file name or a table")
    options = {}
    for key, kind in _OPTIONS.items():
        shared, own = _option(outer, key, str(path)), _option(entry, key, place)
        options[key] = shared | own if kind is dict else shared + own
    name = " ".join(str(entry.get("name", number)).split())
    return Claim(path, name, entry[given[0]], entry.get("rhs"), expect, family, options)
