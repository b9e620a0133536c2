"""Family files: one TOML table that holds a constructor's arguments."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from infogeo_sym.errors import InputError
from infogeo_sym.families.family import from_density
from infogeo_sym.geometry.constructors import from_divergence, from_metric, from_potential
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.syntax.files import check_keys, read_toml

_COMMON = ("name", "parameters", "constants", "where")
_KINDS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "density": (from_density, ("sample", "normalize")),
    "potential": (from_potential, ()),
    "metric": (from_metric, ("cubic",)),
    "divergence": (from_divergence, ("second",)),
}
KEYS = (*_COMMON, *_KINDS, *(key for _, extra in _KINDS.values() for key in extra))
_TYPES = {"name": str, "normalize": bool, "sample": dict, "parameters": dict, "constants": dict}


def from_table(table: Mapping[str, Any], place: str = "the family") -> Manifold:
    """The manifold that a table with the keys of a family file defines."""
    check_keys(table, KEYS, place)
    for key, kind in _TYPES.items():
        if key in table and not isinstance(table[key], kind):
            form = {str: "text in quotes", bool: "true or false", dict: f"a table, headed [{key}]"}[kind]
            raise InputError(f"{key} in {place} must be {form}")
    for section in ("sample", "parameters", "constants"):
        for key in ("where", "normalize", *_KINDS):
            if key in table.get(section, ()) and key not in table:
                raise InputError(
                    f"in {place}, {key} stands under [{section}]; move it above the first heading"
                )
    kinds = [kind for kind in _KINDS if kind in table]
    if len(kinds) != 1:
        raise InputError(f"{place} needs exactly one of the keys {', '.join(_KINDS)}")
    constructor, extra = _KINDS[kinds[0]]
    check_keys(table, (*_COMMON, *kinds, *extra), f"{place}, which gives a {kinds[0]}")
    for key in ("parameters", *extra[:1] * (kinds == ["density"])):
        if key not in table:
            raise InputError(f"{place} has no [{key}] table")
    options = {key: value for key, value in table.items() if key not in ("name", *kinds)}
    manifold = constructor(table[kinds[0]], **options)
    manifold.name = table.get("name")
    return manifold


def load(path: str | os.PathLike[str]) -> Any:
    """The manifold that a family file defines; docs/family-files.md gives the format."""
    manifold = from_table(read_toml(path), str(path))
    manifold.name = manifold.name or Path(path).stem
    return manifold
