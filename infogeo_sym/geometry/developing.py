"""The map from a metric of constant curvature K, in any chart, into its model space.

The linear coordinates of the model are the solutions of Hess f = −K f g. They are sought as products of
powers of the metric's own factors, then as such a product times a polynomial. One solution is enough for a
surface, or for a hyperbolic space if it is 1/σ: the other coordinates are then potentials of closed forms.
Floats only suggest exponents. Every function that is kept is proved in the field.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
import sympy

from infogeo_sym.algebra import balls, linear, powers
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.zero import is_nonzero
from infogeo_sym.geometry import antiderivatives
from infogeo_sym.geometry.antiderivatives import is_definite, is_smooth, moving_factors, smooth_root
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.points import parameter_domain
from infogeo_sym.geometry.space_forms import Flat, Gram, HalfSpace, Model, Polar, Quadric

MOST_FACTORS = 40
MOST_POLYNOMIAL_DIMENSION = 4
Matrix = list[list[Element]]


def develop(manifold: Manifold) -> Model | None:
    """A model that the manifold maps into by a local isometry, if one is found."""
    if manifold.dimension == 1:
        return _line(manifold)
    curvature = manifold.sectional_curvature().components[()]
    return None if curvature.depends_on(*manifold.coordinates) else _Search(manifold, curvature).model()


def _split(element: Element, coordinates: Sequence[sympy.Symbol]) -> tuple[Element, Element]:
    """The constant factor, and the rest."""
    moving = element.field.product(f**power for f, power in moving_factors(element, coordinates).items())
    return element / moving, moving


def _line(manifold: Manifold) -> Flat | None:
    (x,), g = manifold.coordinates, manifold.g[0, 0]
    if not g.field.signs.is_nonnegative(g) and not g.field.signs.of(_split(g, [x])[1]):
        return None
    moving = powers.absolute(_split(g, [x])[1])
    found = antiderivatives.antiderivative(powers.sqrt(moving), x)
    if found is None:
        return None
    scale, function = _split(found, [x])
    return Flat((function.expr,), sympy.S.Zero, (((g / moving * scale**2).expr,),))


class _Search:
    def __init__(self, manifold: Manifold, curvature: Element) -> None:
        self.manifold, self.curvature, self.field = manifold, curvature, manifold.chart.field
        self.x, self.axes, self.g = manifold.coordinates, manifold.chart.axes, manifold.g
        self.pairs = list(itertools.combinations_with_replacement(self.axes, 2))
        self.domain = parameter_domain(manifold.chart).extended({}, self.g.conditions)
        self.determinant = manifold.determinant().components[()]

    def gradient(self, f: Element) -> list[Element]:
        return [f.diff(x) for x in self.x]

    def inner(self, f: Element, h: Element) -> Element:
        """⟨∇f, ∇h⟩."""
        inverse, a, b = self.manifold.g_inverse, self.gradient(f), self.gradient(h)
        return self.field.dot((inverse[i, j], a[i] * b[j]) for i, j in inverse.indices() if a[i] and b[j])

    def hessian(self, f: Element) -> list[Element]:
        upper, slopes = self.manifold.nabla(0).upper, self.gradient(f)
        return [
            slopes[i].diff(self.x[j]) - self.field.dot(zip(upper.row(None, i, j), slopes, strict=True))
            for i, j in self.pairs
        ]

    def defect(self, f: Element) -> list[Element]:
        """Hess f + K f g."""
        scale = self.curvature * f
        return [entry + scale * self.g[ij] for entry, ij in zip(self.hessian(f), self.pairs, strict=True)]

    def pairing(self, f: Element, h: Element) -> Element:
        """The model's constant form on the solutions."""
        return f * h + self.inner(f, h) / self.curvature if self.curvature else self.inner(f, h)

    def sign(self, constant: Element) -> int | None:
        """The sign of a constant, if it is the same at some points of the domain."""
        found = {balls.sign_at(constant.expr, p) for p in itertools.islice(self.domain.points(), 8)}
        return found.pop() if len(found) == 1 else None

    def model(self) -> Model | None:
        if (sign := self.sign(self.curvature)) is None:
            return None
        if not self.curvature and (found := self.squares([list(self.g.row(i, None)) for i in self.axes])):
            weights, functions = found
            gram = tuple(
                tuple(w if i == k else sympy.S.Zero for i in self.axes) for k, w in enumerate(weights)
            )
            return Flat(functions, sympy.S.Zero, gram)
        solutions: list[Element] = []
        # A hyperbolic space has many heights σ, and the simplest gives the simplest formula.
        products = (
            sorted(self.products(), key=lambda f: sympy.count_ops(f.expr)) if sign < 0 else self.products()
        )
        for f in itertools.chain(products, self.polynomials(solutions)):
            mask = self.field.dependents(*self.x)  # each candidate may bring new generators
            if linear.combination(f, solutions if sign else [self.field.one, *solutions], mask) is not None:
                continue
            solutions.append(f)
            if sign < 0 and not self.pairing(f, f) and (half := self.half_space(f)):
                return half
            if len(solutions) == len(self.x) + abs(sign) and (inverse := self.gram(solutions)):
                shown = tuple(f.expr for f in solutions)
                return (
                    Quadric(shown, self.curvature.expr, inverse, sign)
                    if sign
                    else Flat(shown, sympy.S.Zero, inverse)
                )
        candidates = itertools.chain(solutions if sign else (), self.radial()) if len(self.x) == 2 else ()
        return next(filter(None, (self.polar(f, sign) for f in candidates)), None)

    def gram(self, solutions: list[Element]) -> Gram | None:
        matrix = [[self.pairing(f, h) for h in solutions] for f in solutions]
        if any(entry.depends_on(*self.x) for row in matrix for entry in row):
            return None
        inverse = linear.invert(matrix, is_nonzero).inverse
        return None if inverse is None else tuple(tuple(entry.expr for entry in row) for row in inverse)

    def squares(self, form: Matrix) -> tuple[tuple[sympy.Expr, ...], tuple[sympy.Expr, ...]] | None:
        """Constants w_k and functions x_k with form = Σ w_k dx_k², by completing squares."""
        if not any(map(any, form)):
            return (), ()
        for k in (k for k in self.axes if form[k][k]):
            root = smooth_root(form[k][k], self.x)
            found = root and antiderivatives.potential([e * root / form[k][k] for e in form[k]], self.x)
            if root and found:
                rest = self.squares(
                    [
                        [e - row[k] * top / form[k][k] for e, top in zip(row, form[k], strict=True)]
                        for row in form
                    ]
                )
                if rest is None:
                    return None
                scale, function = _split(found, self.x)
                return ((form[k][k] * (scale / root) ** 2).expr, *rest[0]), (function.expr, *rest[1])
        return None

    def half_space(self, f: Element) -> HalfSpace | None:
        if not is_definite(f):
            return None
        height = 1 / powers.absolute(f)
        slopes, scale = self.gradient(height), -self.curvature * height**2
        found = self.squares(
            [[scale * self.g[i, j] - slopes[i] * slopes[j] for j in self.axes] for i in self.axes]
        )
        return found and HalfSpace((height.expr, *found[1]), self.curvature.expr, found[0])

    def polar(self, f: Element, sign: int) -> Polar | None:
        """From g = df²/N + N dφ² with N = |∇f|²; θ is φ rescaled so that a full turn is 2π."""
        size, slopes = self.inner(f, f), self.gradient(f)
        norm = self.pairing(f, f) if sign else self.field.one
        radius = smooth_root(size, self.x)
        if not norm or not size or radius is None or not is_definite(radius) or not is_smooth(f, self.x):
            return None
        side = self.sign(norm)
        found = self.squares(
            [[(self.g[i, j] - slopes[i] * slopes[j] / size) / size for j in self.axes] for i in self.axes]
        )
        if not side or not found or len(found[0]) != 1:
            return None
        stretch = self.curvature**2 * norm * side if sign else norm
        angle = powers.sqrt(self.field.convert(found[0][0]) * stretch).expr * found[1][0]
        return Polar(
            (f.expr, (powers.absolute(radius) * powers.sqrt(size / radius**2)).expr, angle),
            self.curvature.expr,
            norm.expr,
            sign,
            side > 0,
        )

    def radial(self) -> Iterator[Element]:
        """If one coordinate is an angle about a centre, f is the rate at which its circles grow (or r²/2)."""
        for k, j in ((0, 1), (1, 0)):
            size = self.field.product(
                f**power for f, power in moving_factors(self.g[k, k], [self.x[j]]).items()
            )
            warp, unit = smooth_root(size, self.x), smooth_root(self.g[j, j], self.x)
            if not warp or not unit or not warp.depends_on(*self.x):
                continue
            if self.curvature and not any(self.defect(f := warp.diff(self.x[j]) / unit)) and f:
                yield f
            if not self.curvature:
                f = 2 * size**2 / self.inner(size, size)
                if not any(e - self.g[ij] for e, ij in zip(self.hessian(f), self.pairs, strict=True)):
                    yield f

    def products(self) -> Iterator[Element]:
        """The solutions exp(Σ c_a u_a), where the u_a are the logarithms of the metric's definite factors."""
        sources = [
            self.determinant,
            *(self.g[ij].bottom() for ij in self.pairs),
            *(self.g[i, i] for i in self.axes),
        ]
        factors = dict.fromkeys(f for source in sources for f in moving_factors(source, self.x))
        logs = [powers.log(powers.absolute(f)) for f in list(factors)[:MOST_FACTORS] if is_definite(f)]
        logs = (
            [u for k, (u, row) in enumerate(zip(logs, linear.relations(logs, -1), strict=True)) if k in row]
            if logs
            else []
        )
        if not logs:
            return
        parts = [[*self.hessian(u), *self.gradient(u)] for u in logs]
        table = [self.curvature, *(self.g[ij] for ij in self.pairs), *(e for row in parts for e in row)]
        exprs, n, size = [e.expr for e in table], len(self.x), len(self.pairs)
        first, second = np.array(self.pairs).T
        constant, straight, slopes = [], [], []
        for point in itertools.islice(self.domain.points(), 3 + 2 * len(logs) // size):
            values = np.array([float(v) for v in next(balls.enclosures(exprs, point, 200))])
            g, rows = values[1 : 1 + size], values[1 + size :].reshape(len(logs), size + n)
            units = np.sqrt(np.abs(g[first == second]))
            if np.isfinite(values).all() and units.all():
                constant.append(values[0] * g / units[first] / units[second])
                straight.append(rows[:, :size] / units[first] / units[second])
                slopes.append(rows[:, size:] / units)
        if not constant:
            return
        left, right = (np.hstack([s[:, axis] for s in slopes]) for axis in (first, second))
        for exponents in _rational_roots(np.hstack(constant), np.hstack(straight), left, right):
            f = powers.exp(self.field.sum(u * c for u, c in zip(logs, exponents, strict=True)))
            if not any(self.defect(f)) and is_smooth(f, self.x):
                yield f

    def polynomials(self, known: list[Element]) -> Iterator[Element]:
        """The solutions that are a quadratic times a known one, or times the conformal factor."""
        field, n = self.field, len(self.x)
        if n > MOST_POLYNOMIAL_DIMENSION:
            return
        volume = _split(self.determinant, self.x)[1]
        conformal = [powers.power(powers.absolute(volume), Fraction(1, 2 * n))] if is_definite(volume) else []
        marker = field.local("m", Range())
        symbols = [field.one, *map(field.symbol, self.x)]
        terms = [a * b for a, b in itertools.combinations_with_replacement(symbols, 2)]
        for weight in dict.fromkeys([*known[:1], *conformal, field.one]):
            basis = [weight * term for term in terms]
            # Powers of a marker keep the components of the equation apart in one element.
            defects = [
                field.dot((e, field.symbol(marker) ** k) for k, e in enumerate(self.defect(f))) for f in basis
            ]
            for k, row in enumerate(linear.relations(defects, field.dependents(marker, *self.x))):
                if k not in row and is_smooth(
                    f := basis[k] - field.dot((c, basis[j]) for j, c in row.items()), self.x
                ):
                    yield f


def _rational_roots(
    constant: np.ndarray, straight: np.ndarray, left: np.ndarray, right: np.ndarray
) -> Iterator[tuple[Fraction, ...]]:
    """Simple rational roots of constant + c·straight + (c·left)(c·right), by Gauss–Newton."""
    count, seen = len(straight), set()
    starts = [row * size for size in (0.5, -1, 1, -0.5) for row in np.eye(count)]

    def residual(c: np.ndarray) -> np.ndarray:
        return constant + c @ straight + (c @ left) * (c @ right)

    for c in (*starts, *np.random.default_rng(0).uniform(-1.5, 1.5, (10 + 6 * count, count))):
        for _ in range(25):
            jacobian = straight + left * (c @ right) + right * (c @ left)
            step = np.linalg.lstsq(jacobian.T, residual(c), rcond=None)[0]
            c = c - step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-6:
                break
        exact = tuple(Fraction(value).limit_denominator(24) for value in c)
        if exact not in seen and np.abs(residual(np.array(exact, dtype=float))).max() < 1e-7 * (
            1 + np.abs(straight).max()
        ):
            seen.add(exact)
            yield exact
