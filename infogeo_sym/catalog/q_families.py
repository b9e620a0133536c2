"""q-exponential families."""

from __future__ import annotations

from collections.abc import Callable

from infogeo_sym.catalog.definition import Definition

DEFINITIONS: list[Definition] = []
SIZED: list[Callable[..., Definition]] = []  # functions of a size, with a default, named as the family
