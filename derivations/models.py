"""The models that several derivations share. Each is built on first use, and then keeps what it derives."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import sympy

import infogeo_sym as ig

POSITIVE = "(0, oo)"
TRIANGLE = {"s": "(0, 1)", "t": "(0, 1 - s)"}

any_density = cache(ig.abstract_density)
any_metric = cache(ig.abstract_metric)
any_potential = cache(ig.abstract_potential)
named = cache(ig.catalog.get)


def finite(probabilities: Sequence[Any], parameters: Any, **options: Any) -> ig.Family:
    """The family with these probabilities of the outcomes 0, 1, …"""
    branches = ", ".join(f"({p}, x == {k})" for k, p in enumerate(probabilities))
    return ig.from_density(
        f"Piecewise({branches})", {"x": f"0..{len(probabilities) - 1}"}, parameters, **options
    )


@cache
def coin() -> ig.Family:
    return finite(["1 - m", "m"], {"m": "(0, 1)"})


@cache
def triangle() -> ig.Family:
    """All distributions on three outcomes."""
    return finite(["1 - s - t", "s", "t"], TRIANGLE)


def masses(family: ig.Family) -> list[sympy.Expr]:
    """The probabilities of a finite family."""
    ((x, extent),) = family.space.items()
    return [family.density.subs(x, k) for k in range(extent.low, extent.high + 1)]


def kl(p: Any, r: Any) -> sympy.Expr:
    """Σ p log(p/r), straight from the definition."""
    return sum(a * sympy.log(a / b) for a, b in zip(sympy.flatten(p), sympy.flatten(r), strict=True))


def fractions(numerators: Sequence[int], denominator: int) -> list[sympy.Rational]:
    return [sympy.Rational(n, denominator) for n in numerators]
