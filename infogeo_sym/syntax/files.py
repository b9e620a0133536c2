"""TOML files, and the keys that a table may have."""

from __future__ import annotations

import difflib
import os
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from infogeo_sym import limits
from infogeo_sym.errors import InputError, LimitError


def read_text(path: str | os.PathLike[str]) -> str:
    """A UTF-8 file of moderate size."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it with that encoding") from None
    if len(text) > limits.FILE_BYTES:
        raise LimitError(f"{path} is over the limit of {limits.FILE_BYTES:,} characters")
    return text


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        advice = 'formulas and ranges go in straight quotes, and so do Greek names: "λ" = "(0, oo)"'
        raise InputError(f"{path} is not valid TOML: {error}; {advice}") from None
    except RecursionError:
        raise LimitError(f"{path} is nested too deeply") from None


def check_keys(table: Mapping[str, Any], allowed: Collection[str], place: str) -> None:
    """Refuse a key that is not allowed, and suggest the nearest that is."""
    for key in table:
        if key not in allowed:
            near = difflib.get_close_matches(key.lower(), allowed, 1)
            advice = f"did you mean {near[0]!r}?" if near else f"the keys are: {', '.join(allowed)}"
            raise InputError(f"unknown key {key!r} in {place}; {advice}")
