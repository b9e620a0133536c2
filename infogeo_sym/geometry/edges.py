"""Whether a model's geodesics stay inside a domain, so that its formula is the distance there.

They do if each edge of the domain is infinitely far away or lies on one of the model's convex walls. The
edges are probed along the axes, in Arb, to within 2⁻²⁵⁶. This is strong evidence and not a proof, so any
doubt gives False, and the caller then checks the one geodesic that it needs.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence

import sympy
from flint import arb

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import precision
from infogeo_sym.geometry.space_forms import Model, Wall

DEPTHS = (64, 128, 256)
BITS = 1500
RAYS = 6
Function = Callable[[Sequence[arb]], list[arb]]


def _compiled(exprs: Sequence[sympy.Expr], coordinates: Sequence[sympy.Symbol]) -> Function:
    program = balls.compiled(tuple(exprs))
    places = [coordinates.index(symbol) for symbol in program.symbols]
    return lambda x: program(lambda: [x[k] for k in places])


def is_convex(models: Sequence[Model], domain: Domain, coordinates: Sequence[sympy.Symbol]) -> bool:
    """For a domain over the `coordinates` and any constants, which are tried at a few values."""
    conditions = [c for c in domain.conditions if c.has(*coordinates)]
    if not all(c.is_Relational and c.rel_op in ("<", "<=", ">", ">=") for c in conditions):
        return False
    constants = [s for s in domain.symbols if s not in coordinates]
    parts = [*conditions, *(f for model in models for f in model.functions)]
    shaping = [c for c in constants if any(part.has(c) for part in parts)]
    points = itertools.chain(
        itertools.islice(domain.points(), 6), itertools.islice(domain.points(far=True), 2)
    )
    for point in points if shaping else [domain.reference]:
        fixed = {c: point[c] for c in constants}
        ranges = {
            x: domain.range_of(x).map(functools.partial(replace_symbols, values=fixed)) for x in coordinates
        }
        where = tuple(c.xreplace(fixed) for c in domain.where if c.has(*coordinates))
        walls = [Wall(replace_symbols(w.function, fixed), w.kind) for model in models for w in model.walls]
        unbounded = [replace_symbols(f, fixed) for model in models for f in model.unbounded]
        with precision(BITS):
            if not _Probe(Domain(ranges, where), walls, unbounded).passes():
                return False
    return True


class _Probe:
    def __init__(self, domain: Domain, walls: list[Wall], unbounded: list[sympy.Expr]) -> None:
        self.domain, self.walls, self.x = domain, walls, domain.symbols
        self.gaps = [c.gts - c.lts for c in domain.conditions if c is not sympy.true]
        self.gaps_at = _compiled(self.gaps, self.x)
        self.walls_at = _compiled([wall.function for wall in walls], self.x)
        self.unbounded_at = _compiled(unbounded, self.x)

    def inside(self, x: Sequence[arb]) -> bool:
        return all(gap > 0 for gap in self.gaps_at(x))

    def approach(self, point: list[arb], axis: int, direction: int) -> tuple[object, list[list[arb]]] | None:
        """The edge that a ray first meets, and three points ever nearer to it."""

        def at(step: arb) -> list[arb]:
            return [(v + direction * step).mid() if k == axis else v for k, v in enumerate(point)]

        near = arb(0)
        for octave in (*range(-4, 12), 16, 24, 32, 48, 64, 128, 256):
            if not self.inside(at(far := arb(2) ** octave)):
                break
            near = far
        else:
            path = [at(arb(2) ** depth) for depth in DEPTHS]
            # No precision resolves log(1 + exp(−2⁶⁴)), but such a function has shown its trend much sooner.
            if not self.is_resolved(path) and all(abs(v) < 50 for v in point):
                path = [at(arb(3 * depth)) for depth in DEPTHS]
            return (axis, direction), path
        for _ in range(400):
            broken = [k for k, gap in enumerate(self.gaps_at(at(far))) if not gap > 0]
            if far - near < far * (2.0**-12 if len(broken) == 1 else 2.0**-60):
                break
            middle = (near + far) / 2
            near, far = (middle, far) if self.inside(at(middle)) else (near, middle)
        edge, a, b = broken[0], near, far
        for _ in range(14):  # the secant method
            fa, fb = (self.gaps_at(at(step))[edge].mid() for step in (a, b))
            if fa == fb or abs(b - a) < b * arb(2) ** -600:
                break
            a, b = b, (b - fb * (b - a) / (fb - fa)).mid()
        path = [at(b - b * arb(2) ** -depth) for depth in DEPTHS]
        if all(map(self.inside, path)) and not self.inside(at(b + b * arb(2) ** -300)):
            return edge, path
        return None

    def is_resolved(self, path: list[list[arb]]) -> bool:
        return all(
            value.rad() < abs(value.mid()) * 1e-30 + 1e-90 for x in path for value in self.unbounded_at(x)
        )

    def escapes(self, path: list[list[arb]]) -> bool:
        values = zip(*map(self.unbounded_at, path), strict=True)
        return any(abs(c - b) > 0.99 * abs(b - a) and abs(c - b) > 1e-9 for a, b, c in values)

    def is_redundant(self, edge: int, met: list[int]) -> bool:
        """Whether another condition, which the rays did meet, always fails first."""
        field = Field(self.domain)
        trials = (scale * self.gaps[edge] - self.gaps[k] for k in met for scale in (1, 2, 4, 16))
        return any(field.signs.is_nonnegative(field.convert(trial)) for trial in trials)

    def passes(self) -> bool:
        found = itertools.chain(
            itertools.islice(self.domain.points(), RAYS), itertools.islice(self.domain.points(far=True), RAYS)
        )
        points = [[value.mid() for value in balls.confirmed([p[x] for x in self.x], {}, 64)] for p in found]
        edges: dict[object, list[list[list[arb]]]] = {}
        for point, axis, direction in itertools.product(
            filter(self.inside, points), range(len(self.x)), (-1, 1)
        ):
            if (hit := self.approach(point, axis, direction)) is None:
                return False
            paths = edges.setdefault(hit[0], [])
            if self.is_resolved(hit[1]):
                paths.append(hit[1])
        met = [edge for edge in edges if isinstance(edge, int)]
        if (
            not edges
            or not all(edges.values())
            or not all(k in met or self.is_redundant(k, met) for k in range(len(self.gaps)))
        ):
            return False
        samples = [
            self.walls_at(x) for x in (*points, *(path[0] for paths in edges.values() for path in paths))
        ]
        for paths in edges.values():
            ends = [[self.walls_at(x) for x in path[1:]] for path in paths if not self.escapes(path)]
            if ends and not any(
                len(paths) >= 3
                and _supports(wall, [[row[k] for row in end] for end in ends], [s[k] for s in samples])
                for k, wall in enumerate(self.walls)
            ):
                return False
        return True


def _supports(wall: Wall, ends: list[list[arb]], samples: list[arb]) -> bool:
    """Whether the function has one limit all along an edge, with the whole domain on a convex side of it."""
    level = ends[0][1]
    if all(abs(last) < abs(before) * 1e-4 for before, last in ends):
        level = slack = arb(0)
    else:
        slack = abs(level) * 1e-15
        if not all(abs(value - level) < slack for end in ends for value in end):
            return False
    above, below = (not any((value - level) * side < -slack for value in samples) for side in (1, -1))
    if wall.kind == "level" or (level.is_zero() and wall.kind != "ceiling"):
        return above or below
    return (wall.kind == "floor" and above and level > 0) or (wall.kind == "ceiling" and below)
