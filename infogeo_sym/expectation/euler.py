"""The gamma and beta kernels, whole or incomplete.

Each moment is a shift and a derivative of Γ(s) or B(s, t). A moment that diverges alone is given its
finite part, and convergence is judged on the whole integrand, so the parts add up to its true value.
"""

from __future__ import annotations

import math
from fractions import Fraction

import sympy

from infogeo_sym.algebra import gammas, powers, special
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.functions import lowergamma_d, polylog_d, uppergamma_d
from infogeo_sym.expectation import shape as shapes
from infogeo_sym.expectation.shape import Shape
from infogeo_sym.expectation.term import NotClosed, Record, Term, Variable

Series = dict[int, Element]  # the coefficients of a Laurent series in ε, by power


def _gamma_series(s: Element, order: int, sign: int = 1) -> Series:
    """Γ(s + ε)^sign up to ε^order."""
    field = s.field
    key = ("gamma series", s, order, sign)
    if key not in field.tables:
        if gammas.is_pole(s):  # Γ(s + ε) = Γ(s + 1 + ε)/(s + ε)
            above = _gamma_series(s + 1, order + (sign > 0 and not s), sign)
            step = (
                {0: s, 1: field.one}
                if sign < 0
                else {k: -((-s) ** (-k - 1)) for k in range(order + 2)}
                if s
                else {-1: field.one}
            )
            series = _multiply(above, step, order)
        else:
            series = {0: gammas.gamma(s) ** sign}
            for n in range(1, order + 1):
                parts = (gammas.polygamma(k, s) * series[n - 1 - k] / math.factorial(k) for k in range(n))
                series[n] = field.sum(parts) * Fraction(sign, n)
        field.tables[key] = series
    return field.tables[key]


def _multiply(a: Series, b: Series, order: int) -> Series:
    field = next(iter(b.values())).field
    return {n: field.dot((c, b[n - k]) for k, c in a.items() if n - k in b) for n in range(-1, order + 1)}


def beta_moment(s: Element, t: Element, j: int, k: int) -> Element:
    """The finite part of ∫ u^(s−1) (1−u)^(t−1) log^j u log^k (1−u) over (0, 1)."""
    field = s.field
    key = ("beta moment", s, t, j, k)
    if key not in field.tables:
        poles = gammas.is_pole(s) + gammas.is_pole(t)
        a, b, c = _gamma_series(s, j), _gamma_series(t, k), _gamma_series(s + t, j + k + poles, -1)
        parts = [
            (a[p] * b[q], c[j - p + k - q] * math.comb(j - p + k - q, j - p))
            for p in a
            for q in b
            if a[p] and b[q]
        ]
        field.tables[key] = field.dot(parts) * (math.factorial(j) * math.factorial(k))
    return field.tables[key]


def _laurent(
    part: Element, variable: Variable, *bases: Element
) -> tuple[list[int], list[tuple[int, Element]]]:
    """The order of the pole at each base, and the terms (n, coefficient) of the polynomial above them."""
    depths = [shapes.pole_order(part, variable, base) for base in bases]
    top = variable.polynomial(part * part.field.product(b**d for b, d in zip(bases, depths, strict=True)))
    if top is None:
        raise NotClosed
    return depths, [(n, c) for n, c in enumerate(top) if c]


def _pole_moment(master: Element, place: sympy.Symbol, value: Element, k: int) -> Element:
    """∫ w/(u − c)^k from master = ∫ w/(u − c), by differentiating in c."""
    for n in range(1, k):
        master = master.diff(place) / n
    return master.field.substitution({place: value})(master)


def _split_poles(
    part: Element, variable: Variable, *bases: Element
) -> tuple[Element, list[tuple[Element, int, Element]]]:
    """The part with poles at the bases alone, and (c, k, coefficient) for each other term coefficient/(u −
    c)^k.
    """
    own = [*bases, *(-base for base in bases)]
    if all(pole in own for pole, _ in variable.poles(part)):
        return part, []
    others = []
    for pole, k, top in shapes.partial_fractions(part, variable)[1]:
        if pole not in own:
            line, sign = variable.line(pole), part.field.signs.of(pole)
            if line is None or sign is None:
                raise NotClosed
            part = part - top[0] / pole**k
            others.append((-line[0] / line[1], k, top[0] / line[1] ** k))
    return part, others


def beta(shape: Shape, record: Record) -> list[Term]:
    """u^(s−1) (1−u)^(t−1) on (0, 1), with logarithms of both; a further pole gives polylogarithms or ₂F₁."""
    variable, field = shape.variable, shape.constant.field
    u = variable.element
    if variable.span != (0, 1) or shape.exponent:
        raise NotClosed
    (s, t), multiplier = shape.over(u, 1 - u, poles=True)
    s, t, pairs = s + 1, t + 1, []
    if not shape.powers and not shape.logs and variable.poles(multiplier):
        raise NotClosed  # left to the rational kernel
    for (j, k), part in shapes.by_logs(multiplier, u, 1 - u).items():
        part, others = _split_poles(part, variable, u, 1 - u)
        pairs += [(weight, _beta_pole(s, t, j, k, c, power, record)) for c, power, weight in others]
        (a, b), top = _laurent(part, variable, u, 1 - u)
        pairs += [(c, beta_moment(s + (n - a), t - b, j, k)) for n, c in top]
    record.require(s + shapes.order_at(multiplier, variable, u, s), "at an end of its range")
    record.require(t + shapes.order_at(multiplier, variable, 1 - u, t), "at an end of its range")
    record.note(
        "beta kernel in {}, with s = {} and t = {}: moments are shifts and derivatives of B(s, t)", u, s, t
    )
    return [shape.result(field.dot(pairs))]


def _beta_pole(s: Element, t: Element, j: int, k: int, c: Element, power: int, record: Record) -> Element:
    field = s.field
    place = Variable.new(field, "c", None, None)
    z = 1 / place.element
    if s.integer == 1 and t.integer == 1 and not j * k:
        argument, sign = (1 / (1 - place.element), 1) if k else (z, -1)
        master = special.ordered(polylog_d, 0, field.constant(j + k + 1), argument)
        master = master * (sign * (-1) ** (j + k) * math.factorial(j + k))
    elif c.integer == -1 and t.integer == 1 and not k and field.signs.is_positive(s):
        return _alternating(s, j, power)
    elif (
        j
        or k
        or s.depends_on(*record.moving)
        or t.depends_on(*record.moving)
        or not all(map(field.signs.is_positive, (s, t)))
    ):
        raise NotClosed
    else:
        series = field.convert(sympy.hyper((power, s.expr), ((s + t).expr,), (1 / c).expr))
        return beta_moment(s, t, 0, 0) * series / (-c) ** power
    return _pole_moment(master, place.symbol, c, power)


def _alternating(s: Element, j: int, power: int) -> Element:
    """∫ u^(s−1) log^j u/(1 + u)^power over (0, 1), from a difference of digamma functions."""
    order = Variable.new(s.field, "s", s.field.zero, None)
    t = order.element
    value = (gammas.polygamma(0, (t + 1) / 2) - gammas.polygamma(0, t / 2)) / 2
    for n in range(1, power):
        value = (Fraction(1, 2**n) + (n - t) * value) / n
    for _ in range(j):
        value = value.diff(order.symbol)
    return order.at(s)(value)


def gamma(shape: Shape, record: Record) -> list[Term]:
    """u^(s−1) e^(−bu) on (0, ∞) or a part of it, with powers of log u."""
    variable, field = shape.variable, shape.constant.field
    u, low, high = variable.element, variable.low, variable.high
    line = variable.line(shape.exponent)
    if line is None or low is None or not field.signs.is_nonnegative(low):
        raise NotClosed
    (s,), multiplier = shape.over(u, poles=True)
    s, rate, pairs = s + 1, -line[1], []
    if high is None:
        record.require(rate, "at infinity")
    elif not field.signs.is_positive(rate):
        raise NotClosed
    if not low:
        record.require(s + shapes.order_at(multiplier, variable, u, s), "at an end of its range")

    def moment(order: Element, i: int) -> Element:
        """∫ v^(order−1) log^i v e^(−v), for v = bu."""
        if not low and high is None:
            return _gamma_series(order, i).get(i, field.zero) * math.factorial(i)
        if not low:
            if gammas.is_pole(order):
                raise NotClosed
            return special.ordered(lowergamma_d, i, order, rate * high)  # type: ignore[operator]
        tails = [special.ordered(uppergamma_d, i, order, rate * end) for end in (low, high) if end]
        return tails[0] - tails[1] if high else tails[0]

    for (j,), part in shapes.by_logs(multiplier, u).items():
        part, others = _split_poles(part, variable, u)
        for c, power, weight in others:
            if j or variable.span != (0, None) or not field.signs.is_positive(s):
                raise NotClosed
            place = Variable.new(field, "c", None, field.zero)
            z = -rate * place.element
            master = powers.power(z, s - 1) * powers.exp(z) * special.ordered(uppergamma_d, 0, 1 - s, z)
            pairs.append((weight * rate * gammas.gamma(s), _pole_moment(master, place.symbol, c, power)))
        (a,), top = _laurent(part, variable, u)
        for i, binomial in shapes.spread(j, -powers.log(rate)):
            pairs += [(c * binomial * rate ** (a - n), moment(s + (n - a), i)) for n, c in top]
    kind = "gamma" if variable.span == (0, None) else "incomplete gamma"
    record.note(
        kind + " kernel in {}, with shape s = {} and rate {}: moments are shifts and derivatives of Γ(s)",
        u,
        s,
        rate,
    )
    return [shape.result(field.dot(pairs), -s * powers.log(rate))]
