"""Named families, as definitions only: every result is derived from the density, like a user's own.

>>> from infogeo_sym import catalog
>>> catalog.gamma("scale").coordinates, catalog.dirichlet(4).dimension
((k, theta), 4)
"""

from __future__ import annotations

import difflib
import functools
import re
from collections.abc import Callable
from typing import Any

from infogeo_sym.catalog import bounded, discrete, half_line, line, multivariate, q_families
from infogeo_sym.catalog.definition import Definition
from infogeo_sym.errors import InputError

__all__ = ["Definition", "describe", "get", "names"]

_FIXED = {
    d.name: d
    for module in (line, half_line, bounded, discrete, multivariate, q_families)
    for d in module.DEFINITIONS
}
_SIZED: dict[str, Callable[..., Definition]] = {
    f.__name__: f for f in (*multivariate.SIZED, *q_families.SIZED)
}


def names() -> list[str]:
    """Every family's name. Each is a function of this module; a sized family takes its size."""
    return sorted([*_FIXED, *_SIZED])


def describe(name: str, size: int | None = None) -> Definition:
    """A family's density, ranges, other parametrizations and scipy.stats call."""
    if name in _SIZED:
        if size is not None and (not isinstance(size, int) or not 1 <= size <= 65):
            raise InputError(f"the size of {name} must be a whole number from 1 to 65, not {size!r}")
        return _SIZED[name]() if size is None else _SIZED[name](size)
    if name not in _FIXED:
        near = difflib.get_close_matches(name.lower(), names(), 1)
        advice = f"did you mean {near[0]}?" if near else "`infogeo list` shows the names"
        raise InputError(f"the catalogue has no family {name[:80]!r}; {advice}")
    if size is not None:
        raise InputError(f"{name} has no size")
    return _FIXED[name]


def _family(
    name: str,
    *options: Any,
    n: int | None = None,
    parametrization: str | None = None,
    q: Any = None,
    constants: Any = None,
) -> Any:
    if q is not None or (options and name in q_families.SIDES):
        return q_families.with_q(name, options[0] if q is None else q, constants=constants)
    size = next((option for option in options if not isinstance(option, str)), n)
    chart = next((option for option in options if isinstance(option, str)), parametrization)
    return describe(name, size).family(chart)


def get(text: str) -> Any:
    """The family for text such as "gamma", "gamma(scale)" or "dirichlet(3)"."""
    match = re.fullmatch(r"\s*(\w+)\s*\(([\w\s,]{0,80})\)\s*", text, re.ASCII)
    options = re.findall(r"\w+", match[2]) if match else []
    return _family(match[1] if match else text.strip(), *(int(o) if o.isdigit() else o for o in options))


def __getattr__(name: str) -> Any:
    if name not in _FIXED and name not in _SIZED:
        near = difflib.get_close_matches(name, names(), 1)
        raise AttributeError(
            f"the catalogue has no family {name!r}" + (f"; did you mean {near[0]}?" if near else "")
        )
    return functools.partial(_family, name)


def __dir__() -> list[str]:
    return [*__all__, *names()]
