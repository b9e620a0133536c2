"""Z and the moments as formulas in p, and the family as a Hessian manifold."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence

import sympy
from flint import fmpq, fmpq_mat

from infogeo_sym import limits
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached
from infogeo_sym.errors import InputError, LimitError, StructureError, UnsupportedError
from infogeo_sym.geometry.constructors import Hessian, from_potential
from infogeo_sym.hypergeometric import lattice
from infogeo_sym.hypergeometric.cumulants import Cumulants
from infogeo_sym.hypergeometric.fibre import Fibre
from infogeo_sym.hypergeometric.lattice import Matrix, Vector
from infogeo_sym.hypergeometric.piece import term
from infogeo_sym.hypergeometric.values import to_fmpq, to_rational

TERMS = 20_000
POINTS = 100_000
TOTAL = 5_000  # the coefficients hold factorials of the counts
MANIFOLD_POINTS = 1_000
MULTIPLIED_OUT = {1: MANIFOLD_POINTS, 2: 40, 3: 6}  # the most terms in a factor of Z, by dimension


class Polynomial:
    """Σ f(u) p^u/u! over the fibre, for any f, with like terms collected."""

    def __init__(self, fibre: Fibre, p: Sequence[sympy.Expr]) -> None:
        advice = "; give p as numbers, or for a 2×2 table use hypergeometric_form"
        self.points, self.directions = fibre.points(POINTS, advice), fibre.directions()
        if sum(self.points[0]) > TOTAL:
            raise LimitError(f"the total count is over the limit of {TOTAL:,} for a polynomial{advice}")
        factors = [(x, sympy.S.One) if x.is_Rational else x.as_coeff_Mul(rational=True) for x in p]
        numbers = [to_fmpq(number) for number, _ in factors]
        groups = defaultdict(list)
        for j, (_, rest) in enumerate(factors):
            if rest != 1:
                groups[rest].append(j)
        self.exponents = [tuple(sum(u[j] for j in group) for group in groups.values()) for u in self.points]
        if len(distinct := set(self.exponents)) > TERMS:
            raise LimitError(f"Z has {len(distinct):,} terms, over the limit of {TERMS:,}{advice}")
        self.coefficients = [term(numbers, u, exact=True) for u in self.points]
        self.monomials = {e: sympy.Mul(*(x**k for x, k in zip(groups, e, strict=True))) for e in distinct}
        self.scale = lattice.primitive(self.coefficients)[0] / self.coefficients[0]

    def sum(self, f: Callable[[Vector], int | fmpq] = lambda _: 1) -> sympy.Expr:
        totals: dict[Vector, fmpq] = defaultdict(fmpq)
        for u, exponent, coefficient in zip(self.points, self.exponents, self.coefficients, strict=True):
            totals[exponent] += f(u) * coefficient
        return sympy.Add(*(to_rational(total) * self.monomials[e] for e, total in totals.items()))

    @cached
    def _scaled_total(self) -> sympy.Expr:
        return self.sum(lambda _: self.scale)

    def ratio(self, f: Callable[[Vector], int]) -> sympy.Expr:
        """E[f(U)]."""
        if len(found := set(map(f, self.points))) == 1:
            return sympy.Integer(int(found.pop()))
        return self.sum(lambda u: self.scale * int(f(u))) / self._scaled_total

    def mean(self, *cells: int) -> sympy.Expr:
        """E[∏ U_j] over the cells given."""
        return self.ratio(lambda u: math.prod(u[j] for j in cells))

    def covariance(self) -> list[list[sympy.Expr]]:
        """From that of the free cells, of which the others are affine functions."""
        free = [lattice.last_nonzero(row) for row in self.directions]
        means = [self.mean(j) for j in free]
        inner = {}
        for a, b in itertools.combinations_with_replacement(range(len(free)), 2):
            inner[a, b] = inner[b, a] = self.mean(free[a], free[b]) - means[a] * means[b]
        slopes = [[to_rational(fmpq(row[j])) for row in self.directions] for j in range(len(self.points[0]))]
        return [
            [sympy.Add(*(x[a] * y[b] * c for (a, b), c in inner.items())) for y in slopes] for x in slopes
        ]


def _monomial(p: Sequence[sympy.Expr], u: Sequence[int]) -> sympy.Expr:
    """p^u/u!, with a factorial left as it is where it would be too long to read."""
    factorials = (sympy.factorial(k, evaluate=k <= limits.FACTORIAL_ARGUMENT) for k in u)
    powers = (
        sympy.Pow(x, k, evaluate=not x.is_Rational or x == 1 or k <= limits.EXPONENT)
        for x, k in zip(p, u, strict=True)
    )
    parts = [*powers, *(1 / f if f.is_Integer else sympy.Pow(f, -1, evaluate=False) for f in factorials)]
    return sympy.Mul(*(part for part in parts if part != 1), evaluate=max(u) <= limits.EXPONENT)


def hypergeometric_form(fibre: Fibre, p: Sequence[sympy.Expr]) -> sympy.Expr:
    """Z = (p^û/û!) · pFq(…; y) for a fibre on a line, from its end û and the ratio of successive terms."""
    if fibre.dimension > 1:
        raise UnsupportedError(
            f"the fibre has dimension {fibre.dimension}, so Z is not a series in one variable; use normalizer"
        )
    ends = fibre.vertices()
    if not fibre.dimension:
        return _monomial(p, ends[0])
    step = lattice.primitive([-x for x in fibre.directions()[0]])
    start = min(ends, key=lambda u: lattice.dot(u, step))
    upper = [sympy.Rational(k - u, -v) for u, v in zip(start, step, strict=True) for k in range(-v)]
    lower = [sympy.Rational(u + k + 1, v) for u, v in zip(start, step, strict=True) for k in range(v)]
    lower.remove(1)
    argument = sympy.Mul(*((x / v) ** v for x, v in zip(p, step, strict=True) if v))
    series = sympy.hyper(upper, lower, argument)
    return sympy.Mul(_monomial(p, start), series, evaluate=max(start) <= limits.EXPONENT)


def _is_short(factor: Element) -> bool:
    """Whether a factor of Z gives a curvature that can be put in lowest terms at once, as a simplex does."""
    dimension = factor.support.bit_count()
    return factor.size <= MULTIPLIED_OUT.get(dimension, dimension + 1)


def manifold(fibre: Fibre, basis: Matrix, names: Sequence[str | sympy.Symbol]) -> Hessian:
    """ψ(θ) = log Σ exp(θ·s)/u!, where θ_k = basis_k·log p, and Σ s_k basis_k = u on the free cells."""
    if not basis:
        raise StructureError("the margins leave only one table, so the family is a single point")
    if len(names) != len(basis):
        raise InputError(f"the family has {len(basis)} coordinates, but {len(names)} names were given")
    points = fibre.points(MANIFOLD_POINTS, "; the metric at a point is covariance(p), at any size")
    if sum(points[0]) > TOTAL:
        raise LimitError(
            f"the total count is over the limit of {TOTAL:,}; the metric at a point is covariance(p)"
        )
    free = [lattice.last_nonzero(row) for row in basis]
    statistics = (
        fmpq_mat([[u[j] for j in free] for u in points]) * fmpq_mat(lattice.columns(basis, free)).inv()
    )
    theta = [name if isinstance(name, sympy.Symbol) else sympy.Symbol(name, real=True) for name in names]
    lowest = [min(column) for column in statistics.transpose().tolist()]
    weights = [term([fmpq(1)] * fibre.cells, u, exact=True) for u in points]
    integers = lattice.primitive(weights)
    rows = [[to_rational(s - low) for s, low in zip(row, lowest, strict=True)] for row in statistics.tolist()]
    terms = [c * sympy.exp(lattice.dot(row, theta)) for c, row in zip(integers, rows, strict=True)]
    shift = sum(to_rational(low) * t for low, t in zip(lowest, theta, strict=True))
    # The constant that turns 1/u! into coprime integers is left out: no derivative sees it.
    plain = from_potential(
        sympy.log(sympy.Add(*terms)) + shift, parameters=dict.fromkeys(theta, sympy.S.Reals)
    )
    field = plain.chart.field
    if all(_is_short(field.factor(k)) for k in field.convert(sympy.Add(*terms)).factored()[1]):
        return plain
    return Cumulants(plain.chart, plain.potential, terms, rows)
