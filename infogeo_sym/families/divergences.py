"""Divergences between two members of a family, or between members of two families.

Each takes the family, the points p and q, and `other`, the family of q if that is another one.
"""

from __future__ import annotations

import itertools
from typing import Any

import sympy

from infogeo_sym.algebra import balls, powers
from infogeo_sym.algebra.calculus import differentiate, replace_symbols, switches
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.algebra.zero import decide_zero
from infogeo_sym.errors import DomainError, InputError, StructureError, UnsupportedError
from infogeo_sym.expectation.integrator import Value, positivity
from infogeo_sym.export.formula import Label
from infogeo_sym.families import crossings
from infogeo_sym.families.family import Family
from infogeo_sym.families.germs import Bend, power_bend
from infogeo_sym.families.pairs import Pair
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading

HALF = sympy.S.Half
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
    return pair.tensor(value.element, KL, value, bend=power_bend(0))


@exclusive
def jeffreys_divergence(family: Family, p: Any, q: Any, *, other: Family | None = None) -> Tensor:
    """KL(p‖q) + KL(q‖p)."""
    pair = Pair(family, p, q, other)
    there, back = pair.relative_entropy(0), pair.relative_entropy(1)
    return pair.tensor(there.element + back.element, "J", there, back, bend=power_bend(HALF, 2))


@exclusive
def alpha_divergence(family: Family, p: Any, q: Any, alpha: Any, *, other: Family | None = None) -> Tensor:
    """D_α = 4/(1 − α²) · (1 − ∫ p^((1−α)/2) q^((1+α)/2)); D_−1 is KL(p‖q) and D_1 is KL(q‖p)."""
    pair = Pair(family, p, q, other)
    order = pair.chart.scalar(alpha)
    label, bend = Label("D", order=order.expr), power_bend((1 + order.expr) / 2)
    if order.integer in (-1, 1):
        value = pair.relative_entropy(int(order.integer == 1))
        return pair.tensor(value.element, label, value, bend=bend)
    value = pair.overlap((1 - order) / 2)
    return pair.tensor(4 * (1 - value.element) / (1 - order**2), label, value, bend=bend)


@exclusive
def renyi(family: Family, p: Any, q: Any, order: Any, *, other: Family | None = None) -> Tensor:
    """Rényi's divergence log(∫ p^a q^(1−a))/(a − 1) of order a > 0; order 1 is KL(p‖q)."""
    pair = Pair(family, p, q, other)
    a = pair.chart.scalar(order)
    if pair.field.signs.is_nonnegative(-a):
        raise DomainError(f"the order of Rényi's divergence must be positive, not {a.expr}")
    label = Label("R", order=a.expr)
    value = pair.relative_entropy() if a.integer == 1 else pair.log_overlap(a)
    element = value.element if a.integer == 1 else value.element / (a - 1)
    return pair.tensor(element, label, value, Value(a, positivity([a])), bend=power_bend(1 - a.expr, a.expr))


@exclusive
def squared_hellinger(family: Family, p: Any, q: Any, *, other: Family | None = None) -> Tensor:
    """H² = ½ ∫ (√p − √q)² = 1 − ∫ √(pq), between 0 and 1."""
    pair = Pair(family, p, q, other)
    value = pair.overlap(pair.field.one / 2)
    return pair.tensor(1 - value.element, Label("H2", latex="H^{2}"), value, bend=power_bend(HALF, HALF**2))


@exclusive
def bhattacharyya(family: Family, p: Any, q: Any, *, other: Family | None = None) -> Tensor:
    """−log ∫ √(pq). In an exponential family this is Jensen's divergence of ψ."""
    pair = Pair(family, p, q, other)
    value = pair.log_overlap(pair.field.one / 2)
    return pair.tensor(-value.element, "B", value, bend=power_bend(HALF, HALF**2))


@exclusive
def chi_squared(family: Family, p: Any, q: Any, *, other: Family | None = None) -> Tensor:
    """Pearson's χ²(p‖q) = ∫ (p − q)²/q."""
    pair = Pair(family, p, q, other)
    value = pair.overlap(pair.field.constant(2))
    return pair.tensor(value.element - 1, Label("chi2", latex=r"\chi^{2}"), value, bend=power_bend(-1, 2))


@exclusive
def jensen_shannon(family: Family, p: Any, q: Any, *, other: Family | None = None) -> Tensor:
    """(KL(p‖m) + KL(q‖m))/2 with m = (p + q)/2."""
    pair = Pair(family, p, q, other)
    label, bend = Label("JS", latex=r"\mathrm{JS}"), power_bend(HALF, HALF**2)
    if pair.coincide or (pair.spaces[0] == pair.spaces[1] and not pair.by_cases):
        t = sympy.Dummy("t", positive=True)
        value = _of_ratio(pair, (t * sympy.log(t) - (1 + t) * sympy.log((1 + t) / 2)) / 2, t)
        return pair.tensor(value.element, label, value, bend=bend)
    # As log 2 less two integrals, nothing is to be counted where one density is zero.
    space, densities = pair.shared_space(), pair.densities
    orders = (densities, densities[::-1]) if space else ()
    values = [pair.integrate(space or {}, a, sympy.log(1 + b / a)) for a, b in orders]
    element = powers.log(pair.field.constant(2)) - pair.field.sum(value.element for value in values) / 2
    return pair.tensor(element, label, *values, bend=bend)


@exclusive
def f_divergence(
    family: Family, p: Any, q: Any, f: Any, *, variable: Any = "t", other: Family | None = None
) -> Tensor:
    """D_f = ∫ p f(q/p), for a convex f with f(1) = 0, given as a formula in `variable` or as a function.

    So f = −log t gives KL(p‖q), and f = t log t gives KL(q‖p).
    """
    pair = Pair(family, p, q, other)
    t = sympy.Dummy(str(variable), positive=True)
    formula = reading.expression(_applied(f, t), pair.chart.names | {t.name: t}, invent=reading.real_symbol)
    if not formula.has(t):
        raise InputError(f"f must be a formula in {t.name}; name another variable with `variable`")
    _check_generator(formula, t)
    terms, bend = _power_terms(pair.field.convert(formula), t), _bend(formula, t)
    if terms is None:
        value = _of_ratio(pair, formula, t)
        return pair.tensor(value.element, Label("D_f"), value, bend=bend)
    values = [pair.overlap(1 - exponent, logs) for _, exponent, logs in terms]
    parts = ((c * (-1) ** logs, v.element) for (c, _, logs), v in zip(terms, values, strict=True))
    return pair.tensor(pair.field.dot(parts), Label("D_f"), *values, bend=bend)


def _applied(f: Any, t: sympy.Symbol) -> Any:
    if not callable(f) or (isinstance(f, sympy.Basic) and not isinstance(f, sympy.Lambda)):
        return f
    try:
        return f(t)
    except (TypeError, AttributeError) as error:
        raise InputError(
            f"f cannot take a symbol ({error}); write it with SymPy's functions, not those of math or "
            "NumPy, or as text such as 't*log(t)'"
        ) from error


def _bend(formula: sympy.Expr, t: sympy.Symbol) -> Bend | None:
    if switches(formula):
        return None
    second = differentiate(differentiate(formula, t), t)
    bend = [replace_symbols(slope, {t: sympy.S.One}) for slope in (second, differentiate(second, t))]
    return None if any(b.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo) for b in bend) else (bend[0], bend[1])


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
    return crossings.integrate(pair, formula, t) or pair.integrate(
        space, p, replace_symbols(formula, {t: q / p})
    )
