"""Distances in the flat, spherical and hyperbolic spaces, in the coordinates that suit each.

A model holds those coordinates as `functions` of a manifold's own. It also knows its `walls`, the
functions whose level sets bound convex regions, and which functions grow without bound only at infinity.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import sympy
from sympy import Add, Expr

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, symbols_of

Values = Sequence[Expr]
Gram = tuple[tuple[Expr, ...], ...]


@dataclass(frozen=True)
class Wall:
    """Convex are: each side of any "level" or of "zero", above a "floor" ≥ 0, and under a "ceiling"."""

    function: Expr
    kind: Literal["level", "zero", "floor", "ceiling"]


@dataclass(frozen=True)
class Model:
    functions: tuple[Expr, ...]
    curvature: Expr

    def distance(self, p: Values, q: Values) -> Expr:
        """The distance between two points, given the values of the `functions` at them."""
        raise NotImplementedError

    def fixed(self, constants: Mapping[sympy.Symbol, Expr]) -> Model:
        """The model with values put for its constants."""

        def put(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(put, value))
            return replace_symbols(value, constants) if isinstance(value, Expr) else value

        return type(self)(*map(put, vars(self).values()))

    def conditions(self, p: Values, q: Values) -> list[sympy.Basic]:
        """What the formula needs beyond the walls."""
        return []

    @property
    def walls(self) -> list[Wall]:
        raise NotImplementedError

    @property
    def unbounded(self) -> list[Expr]:
        raise NotImplementedError

    def _arc(self, cosine: Expr, curved: int) -> Expr:
        inverse = sympy.acos if curved > 0 else sympy.acosh
        return sympy.sqrt(curved / self.curvature) * inverse(cosine, evaluate=bool(cosine.is_Rational))


def _form(gram: Gram, p: Values, q: Values) -> Expr:
    return Add(
        *(weight * a * b for row, a in zip(gram, p, strict=True) for weight, b in zip(row, q, strict=True))
    )


@dataclass(frozen=True)
class Flat(Model):
    """Affine functions, with g = Σ gram_ab df_a df_b."""

    gram: Gram

    def distance(self, p: Values, q: Values) -> Expr:
        gaps = [a - b for a, b in zip(p, q, strict=True)]
        if len(gaps) == 1:
            return sympy.sqrt(self.gram[0][0]) * _size(gaps[0])
        terms = (
            self.gram[a][b] * (gaps[a] ** 2 if a == b else 2 * (gaps[a] * gaps[b]))
            for a in range(len(gaps))
            for b in range(a + 1)
        )
        return sympy.sqrt(Add(*terms))

    @property
    def walls(self) -> list[Wall]:
        return [Wall(f, "level") for f in self.functions]

    @property
    def unbounded(self) -> list[Expr]:
        return list(self.functions)


@dataclass(frozen=True)
class HalfSpace(Model):
    """(σ, x_1, …), with g = −(dσ² + Σ weights_k dx_k²)/(Kσ²)."""

    weights: tuple[Expr, ...]

    def distance(self, p: Values, q: Values) -> Expr:
        gap = Add(*(w * (a - b) ** 2 for w, a, b in zip((1, *self.weights), p, q, strict=True)))
        return self._arc(1 + gap / p[0] / q[0] / 2, -1)

    @property
    def walls(self) -> list[Wall]:
        return [Wall(self.functions[0], "floor"), *(Wall(x, "level") for x in self.functions[1:])]

    @property
    def unbounded(self) -> list[Expr]:
        return [sympy.log(self.functions[0], evaluate=False), *self.functions[1:]]


@dataclass(frozen=True)
class Quadric(Model):
    """The linear coordinates of the sphere or hyperboloid Σ gram_ab f_a f_b = 1; `sign` is that of K."""

    gram: Gram
    sign: int

    def distance(self, p: Values, q: Values) -> Expr:
        return self._arc(_form(self.gram, p, q), self.sign)

    @property
    def walls(self) -> list[Wall]:
        return [Wall(f, "floor" if self.sign > 0 else "zero") for f in self.functions]

    @property
    def unbounded(self) -> list[Expr]:
        return list(self.functions) if self.sign < 0 else []


@dataclass(frozen=True)
class Polar(Model):
    """A surface in (f, |∇f|, θ), where the level sets of f are circles about a point if `turning`, and
    otherwise keep their distance from a geodesic. `norm` is f² + |∇f|²/K; in the plane, f is r²/2.
    """

    norm: Expr
    sign: int
    turning: bool

    def distance(self, p: Values, q: Values) -> Expr:
        wave = (sympy.cos if self.turning else sympy.cosh)(p[2] - q[2])
        if not self.sign:
            return sympy.sqrt(p[1] ** 2 + q[1] ** 2 - 2 * p[1] * q[1] * wave)
        return self._arc((p[0] * q[0] + p[1] * q[1] * wave / self.curvature) / self.norm, self.sign)

    def conditions(self, p: Values, q: Values) -> list[sympy.Basic]:
        """Beyond half a turn the formula's geodesic goes the other way round, off the chart."""
        gaps = (p[2] - q[2], q[2] - p[2]) if self.turning else ()
        return [sympy.Le(gap, sympy.pi, evaluate=False) for gap in gaps]

    @property
    def walls(self) -> list[Wall]:
        f, radius, angle = self.functions
        if self.sign > 0:
            rings = [Wall(f, "floor"), Wall(-f, "floor")]
        else:
            rings = [Wall(radius, "ceiling") if self.turning else Wall(f, "zero")]
        return [Wall(angle, "level"), Wall(radius, "zero"), *rings]

    @property
    def unbounded(self) -> list[Expr]:
        return list(self.functions)


def _size(gap: Expr) -> Expr:
    """|gap|, without the bars where it is a number whose sign Arb can tell."""
    if not symbols_of(gap):
        (ball,) = balls.confirmed([gap], {}, 8)
        if ball > 0 or ball < 0:
            return gap if ball > 0 else -gap
    return sympy.Abs(gap, evaluate=bool(gap.is_Rational))
