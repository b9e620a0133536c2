"""Divergences between two members of a family, or between members of two families.

Each takes the family, the points p and q, and `other`, the family of q if that is another one.
"""

from __future__ import annotations

import itertools
from typing import Any

import sympy

from infogeo_sym.algebra import balls, powers
from infogeo_sym.algebra.calculus import replace_symbols, switches
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.algebra.ring import Element
from infogeo_sym.algebra.zero import decide_zero
from infogeo_sym.errors import DomainError, InputError, StructureError, UnsupportedError
from infogeo_sym.expectation.integrator import Value, positivity
from infogeo_sym.export.formula import Label
from infogeo_sym.families.family import Family
from infogeo_sym.families.pairs import Pair
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading

KL = Label("KL", latex=r"\mathrm{KL}")


@exclusive
def kl(family: Family, p: Any, q: Any, *, other: Family | None = None) -> Tensor:
    """KL(p‖q) = ∫ p log(p/q).

    >>> import infogeo_sym as ig
    >>> waiting = ig.from_density("b*exp(-b*x)", {"x": "(0, oo)"}, {"b": "(0, oo)"})
    >>> waiting.kl([1], [2]).expr
    1 - log(2)
    """
    pair = Pair(family, p, q, other)
    value = pair.relative_entropy()
    return pair.tensor(value.element, KL, value)


@exclusive
def jeffreys_divergence(family: Family, p: Any, q: Any, *, other: Family | None = None) -> Tensor:
    """KL(p‖q) + KL(q‖p)."""
    pair = Pair(family, p, q, other)
    there, back = pair.relative_entropy(0), pair.relative_entropy(1)
    return pair.tensor(there.element + back.element, "J", there, back)


@exclusive
def alpha_divergence(family: Family, p: Any, q: Any, alpha: Any, *, other: Family | None = None) -> Tensor:
    """D_α = 4/(1 − α²) · (1 − ∫ p^((1−α)/2) q^((1+α)/2)); D_−1 is KL(p‖q) and D_1 is KL(q‖p)."""
    pair = Pair(family, p, q, other)
    order = pair.chart.scalar(alpha)
    label = Label("D", order=order.expr)
    if order.integer in (-1, 1):
        value = pair.relative_entropy(int(order.integer == 1))
        return pair.tensor(value.element, label, value)
    value = pair.overlap((1 - order) / 2)
    return pair.tensor(4 * (1 - value.element) / (1 - order**2), label, value)


@exclusive
def renyi(family: Family, p: Any, q: Any, order: Any, *, other: Family | None = None) -> Tensor:
    """Rényi's divergence log(∫ p^a q^(1−a))/(a − 1) of order a > 0; order 1 is KL(p‖q)."""
    pair = Pair(family, p, q, other)
    a = pair.chart.scalar(order)
    if pair.field.signs.is_nonnegative(-a):
        raise DomainError(f"the order of Rényi's divergence must be positive, not {a.expr}")
    label = Label("R", order=a.expr)
    value = pair.relative_entropy() if a.integer == 1 else pair.log_overlap(a)
    return pair.tensor(
        value.element if a.integer == 1 else value.element / (a - 1), label, value, Value(a, positivity([a]))
    )


@exclusive
def squared_hellinger(family: Family, p: Any, q: Any, *, other: Family | None = None) -> Tensor:
    """H² = ½ ∫ (√p − √q)² = 1 − ∫ √(pq), between 0 and 1."""
    pair = Pair(family, p, q, other)
    value = pair.overlap(pair.field.one / 2)
    return pair.tensor(1 - value.element, Label("H2", latex="H^{2}"), value)


@exclusive
def bhattacharyya(family: Family, p: Any, q: Any, *, other: Family | None = None) -> Tensor:
    """−log ∫ √(pq). In an exponential family this is Jensen's divergence of ψ."""
    pair = Pair(family, p, q, other)
    value = pair.log_overlap(pair.field.one / 2)
    return pair.tensor(-value.element, "B", value)


@exclusive
def chi_squared(family: Family, p: Any, q: Any, *, other: Family | None = None) -> Tensor:
    """Pearson's χ²(p‖q) = ∫ (p − q)²/q."""
    pair = Pair(family, p, q, other)
    value = pair.overlap(pair.field.constant(2))
    return pair.tensor(value.element - 1, Label("chi2", latex=r"\chi^{2}"), value)


@exclusive
def jensen_shannon(family: Family, p: Any, q: Any, *, other: Family | None = None) -> Tensor:
    """(KL(p‖m) + KL(q‖m))/2 with m = (p + q)/2."""
    pair = Pair(family, p, q, other)
    t = sympy.Dummy("t", positive=True)
    value = _of_ratio(pair, (t * sympy.log(t) - (1 + t) * sympy.log((1 + t) / 2)) / 2, t)
    return pair.tensor(value.element, Label("JS", latex=r"\mathrm{JS}"), value)


@exclusive
def f_divergence(
    family: Family, p: Any, q: Any, f: Any, *, variable: Any = "t", other: Family | None = None
) -> Tensor:
    """D_f = ∫ p f(q/p), for a convex f with f(1) = 0, given as a formula in `variable` or as a function.

    So f = −log t gives KL(p‖q), and f = t log t gives KL(q‖p).
    """
    pair = Pair(family, p, q, other)
    t = sympy.Dummy(str(variable), positive=True)
    given = f(t) if isinstance(f, sympy.Lambda) or (callable(f) and not isinstance(f, sympy.Basic)) else f
    formula = reading.expression(given, pair.chart.names | {t.name: t}, invent=reading.real_symbol)
    if not formula.has(t):
        raise InputError(f"f must be a formula in {t.name}; name another variable with `variable`")
    _check_generator(formula, t)
    terms = _power_terms(pair.field.convert(formula), t)
    if terms is None:
        value = _of_ratio(pair, formula, t)
        return pair.tensor(value.element, Label("D_f"), value)
    values = [pair.overlap(1 - exponent, logs) for _, exponent, logs in terms]
    parts = ((c * (-1) ** logs, v.element) for (c, _, logs), v in zip(terms, values, strict=True))
    return pair.tensor(pair.field.dot(parts), Label("D_f"), *values)


def _check_generator(formula: sympy.Expr, t: sympy.Symbol) -> None:
    at_one = Field().convert(replace_symbols(formula, {t: sympy.S.One}))
    if decide_zero(at_one).status == "nonzero":
        raise StructureError(f"an f-divergence needs f(1) = 0, but here f(1) = {at_one.expr}; subtract that")
    if formula.free_symbols != {t}:
        return
    grid = [sympy.Rational(3, 2) ** k for k in range(-24, 25)]
    for (a, b), (_, c) in itertools.pairwise(itertools.pairwise(grid)):
        fa, fb, fc = (replace_symbols(formula, {t: value}) for value in (a, b, c))
        if balls.sign_at(fa * (c - b) + fc * (b - a) - fb * (c - a), {}, 128) in (-1, None):
            raise StructureError(
                f"an f-divergence needs a real convex f; this is not so near {t.name} = {float(b):.3g}"
            )


def _power_terms(f: Element, t: sympy.Symbol) -> list[tuple[Element, Element, int]] | None:
    """f as a sum of terms c·t^a·log(t)^k, each as (c, a, k); None if it is no such sum."""
    field = f.field
    variable, mask = field.symbol(t), field.dependents(t)
    logarithm = powers.log(variable)
    below = field.product(field.factor(n) ** k for n, k in f.below.items() if field.factor_support[n] & mask)
    terms = []
    for key, coefficient in (f * below).collect(mask).items():
        logs = dict(key).get(logarithm.support.bit_length() - 1, 0)
        power = field.monomial(key) / below / logarithm**logs
        exponent = power.diff(t) * variable / power
        if exponent.depends_on(t) or switches(power.expr):
            return None
        terms.append((coefficient * field.substitution({t: field.one})(power), exponent, logs))
    return terms


def _of_ratio(pair: Pair, formula: sympy.Expr, t: sympy.Symbol) -> Value:
    """∫ p f(q/p) as it stands."""
    if pair.coincide:
        return Value(pair.field.zero)
    space: dict[sympy.Symbol, Range] = pair.spaces[0]
    if space != pair.spaces[1]:
        raise UnsupportedError(
            "the two sample spaces differ, which only sums of powers and logarithms of t allow for; "
            "write f in that form, or declare both families on one space"
        )
    p, q = pair.densities
    ratio = q / p
    pieces = pair.crossings() if switches(formula) else None
    if pieces is not None:
        sides = {1: Range(sympy.S.One), -1: Range(sympy.S.Zero, sympy.S.One)}
        branches = {
            side: Field(pair.chart.domain.extended({t: r})).convert(formula).expr for side, r in sides.items()
        }
        if not any(map(switches, branches.values())):
            values = [
                pair.integrate(part, p, replace_symbols(branches[side], {t: ratio})) for part, side in pieces
            ]
            conditions = tuple(c for value in values for c in value.conditions)
            return Value(pair.field.sum(value.element for value in values), conditions)
    return pair.integrate(space, p, replace_symbols(formula, {t: ratio}))
