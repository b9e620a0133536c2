"""Sums over the integers: geometric and zeta series, and hypergeometric terms."""

from __future__ import annotations

import itertools
import math
from fractions import Fraction

import sympy

from infogeo_sym.algebra import gammas, powers, special
from infogeo_sym.algebra.conversion import Conversion
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.functions import besseli_d, polylog_d, uppergamma_d, zeta_d
from infogeo_sym.errors import DomainError
from infogeo_sym.expectation import shape as shapes
from infogeo_sym.expectation.continuous import classes, each
from infogeo_sym.expectation.shape import Shape
from infogeo_sym.expectation.term import NotClosed, Record, Term, Variable

HEAD = 40  # the most terms that are added or taken off one by one to complete a series


def total(term: Term, variable: Variable, record: Record) -> list[Term]:
    """Σ term over the variable, as terms free of it."""
    field = term.field
    if variable.low is not None:
        return each(_series, classes(term, variable), variable, record)
    results = []
    halves = [(-1, -variable.high)] if variable.high is not None else [(-1, field.one), (1, field.zero)]
    for sign, start in halves:
        new = Variable.new(field, "k", start, None, True)
        results += total(term.mapped(variable.at(new.element * sign)), new, record)
    return results


def _series(term: Term, variable: Variable, record: Record) -> list[Term]:
    shape = Shape.of(term, variable)
    exponent = variable.polynomial(shape.exponent)
    if exponent is None or len(exponent) > 2:
        raise NotClosed
    log_ratio = exponent[1] if len(exponent) == 2 else term.field.zero
    multiplier = term.field.product(shape.factors)
    if any(g.kind == "gamma" for g in term.field.members(multiplier.support & variable.mask)):
        return _hypergeometric(shape, log_ratio, multiplier, record)
    return _power_series(shape, log_ratio, record)


def _differences(poly: list[Element], start: Element) -> list[Element]:
    """Δ^j P(start), for j up to the degree."""
    field = start.field
    row, found = [field.sum(c * (start + k) ** n for n, c in enumerate(poly)) for k in range(len(poly))], []
    while row:
        found.append(row[0])
        row = [b - a for a, b in itertools.pairwise(row)]
    return found


def _power_series(shape: Shape, log_ratio: Element, record: Record) -> list[Term]:
    """Σ z^k R(k) (k + c)^(−s) log^j (k + c), as a difference of two tails."""
    variable, field = shape.variable, log_ratio.field
    assert variable.low is not None
    z, bases = powers.exp(log_ratio), list(dict.fromkeys([*shape.powers, *(g.args[0] for g in shape.logs)]))
    if len(bases) > 1 or any((line := variable.line(base)) is None or line[1].integer != 1 for base in bases):
        raise NotClosed
    found, multiplier = shape.over(*bases, poles=not bases)
    s = -found[0] if bases else field.zero
    if variable.high is None and log_ratio:
        record.require(1 - z, "at infinity")
    elif variable.high is None:
        record.require(s - shapes.degree(multiplier, variable) - 1, "at infinity")
    whole, parts = [field.zero], []  # a polynomial, and (c, order, j, coefficient) for each other term
    if bases:
        offset = bases[0] - variable.element
        for (j,), part in shapes.by_logs(multiplier, *bases).items():
            depth = shapes.pole_order(part, variable, bases[0])
            top = variable.polynomial(variable.at(variable.element - offset)(part * bases[0] ** depth)) or []
            parts += [(offset, s + (depth - n), j, c) for n, c in enumerate(top) if c]
    else:
        whole, fractions = shapes.partial_fractions(multiplier, variable)
        for pole, k, top in fractions:
            if (line := variable.line(pole)) is None:
                raise NotClosed
            parts.append((line[0] / line[1], field.constant(k), 0, top[0] / line[1] ** k))

    def tail(start: Element, sign: int) -> Term:
        steps = _differences(whole, start)
        if log_ratio:
            values = [step * z**j / (1 - z) ** (j + 1) for j, step in enumerate(steps)]
        else:  # minus the sum from 0 up to start, by Newton's series
            values = [
                -d * gammas.rising(start - j, j + 1) / math.factorial(j + 1)
                for j, d in enumerate(_differences(whole, field.zero))
            ]
        values += [c * _lerch(z, order, j, start + offset) for offset, order, j, c in parts]
        return shape.result(field.sum(values) * sign, start * log_ratio)

    if variable.high is not None and parts and log_ratio and not field.signs.is_positive(1 - z):
        raise NotClosed
    record.note(
        "power series in {} with ratio {}: geometric, polylogarithm and zeta sums", variable.element, z
    )
    return [tail(variable.low, 1), *([] if variable.high is None else [tail(variable.high + 1, -1)])]


def _lerch(z: Element, s: Element, j: int, a: Element) -> Element:
    """Σ z^n (a + n)^(−s) log^j (a + n) over n ≥ 0; for z = 1, its finite part."""
    field = z.field
    if not field.signs.is_positive(a) or (z.integer == 1 and s.integer == 1 and j):
        raise NotClosed
    if z.integer == 1:
        return -gammas.polygamma(0, a) if s.integer == 1 else special.ordered(zeta_d, j, s, a) * (-1) ** j
    if a.integer is None or a.integer > HEAD:
        raise NotClosed
    head = [
        z**k * powers.power(field.constant(k), -s) * powers.log(field.constant(k)) ** j
        for k in range(1, a.integer)
    ]
    return (special.ordered(polylog_d, j, s, z) * (-1) ** j - field.sum(head)) / z**a.integer


def _hypergeometric(shape: Shape, log_ratio: Element, multiplier: Element, record: Record) -> list[Term]:
    """Σ P(k) T(k), where T(k + 1)/T(k) = z ∏(k + a)/∏(k + b), by writing P in falling factorials."""
    variable, field, k = shape.variable, log_ratio.field, shape.variable.element
    low, high = variable.low, variable.high
    assert low is not None
    parts = multiplier.top().collect(variable.mask & ~variable.bit)
    if shape.powers or len(parts) > 1:
        raise NotClosed
    ((key, top),) = parts.items()
    core = field.monomial(key) / multiplier.bottom()
    z, upper, lower = _ratio(variable.at(k + 1)(core) / core * powers.exp(log_ratio), variable)

    def ratio(at: Element) -> Element:
        return z * field.product(at + a for a in upper) / field.product(at + b for b in lower)

    def run(start: Element, count: int, step: int) -> tuple[Element, Element]:
        """T(start + count·step)/T(start), and Σ P·T/T(start) over those `count` further points."""
        relative, values = field.one, []
        for n in range(1, count + 1):
            at = start + n * step
            relative = relative * ratio(at - 1) if step > 0 else relative / ratio(at)
            values.append(variable.at(at)(top) * relative)
        return relative, field.sum(values)

    def anchored(at: Element, value: Element, weight: Element | int = 0) -> Term:
        return shape.result(variable.at(at)(core) * value, at * log_ratio + weight)

    # The series starts where a factor 1/m! does, if that is a few terms back and T is finite there.
    backs = [n for b in lower if (n := (low + b - 1).integer) is not None and 0 <= n <= HEAD]
    back = next((n for n in sorted(backs) if all(low - i + a for a in upper for i in range(1, n + 1))), None)
    origin = low - (back or 0)
    a, b = [origin + x for x in upper], [origin + x for x in lower]
    if back is None:
        a.append(field.one)
    else:
        b.remove(field.one)
    scale, head = run(low, back or 0, -1)
    results, count = [anchored(low, -head)], None
    if high is not None:
        extra = min(
            (n for x in upper if (n := (-x - high).integer) is not None and 0 <= n <= HEAD), default=None
        )
        if extra is None and (a or b):
            raise NotClosed
        count = high + (extra or 0) - origin
        results.append(anchored(high, -run(high, extra or 0, 1)[1]))
    for j, step in enumerate(_differences(variable.polynomial(top) or [], origin)):
        if step:
            lead = field.product(gammas.rising(x, j) for x in a) / field.product(
                gammas.rising(x, j) for x in b
            )
            weight, value = _sum_of(a, b, z, j, count, record)
            results.append(anchored(low, scale * step * lead * z**j * value / math.factorial(j), weight))
    record.note(
        f"hypergeometric sum in {{}}, of type {len(a)}F{len(b)} at {{}}: factorial moments shift its "
        "parameters",
        k,
        z,
    )
    return results


def _ratio(ratio: Element, variable: Variable) -> tuple[Element, list[Element], list[Element]]:
    """(z, a, b) with ratio = z ∏(k + a)/∏(k + b)."""
    field, upper, lower = ratio.field, [], []
    for number, power in ratio.factored()[1].items():
        if field.factor_support[number] & variable.mask:
            if (line := variable.line(field.factor(number))) is None:
                raise NotClosed
            ratio = ratio / (variable.element + line[0] / line[1]) ** power
            upper += [line[0] / line[1]] * power
            lower += [line[0] / line[1]] * -power
    return ratio, upper, lower


def _sum_of(
    a: list[Element], b: list[Element], z: Element, j: int, count: Element | None, record: Record
) -> tuple[Element, Element]:
    """pFq(a + j; b + j; z) as (log of a factor, the rest). Unshifted, its last term is number `count`."""
    field, signs, kind = z.field, z.field.signs, (len(a), len(b))
    if count is None and any(map(gammas.is_pole, b)):
        raise NotClosed
    if kind == (0, 0):
        if count is not None and not signs.is_positive(z):
            raise NotClosed
        if count is None:
            return z, field.one
        return z, special.ordered(uppergamma_d, 0, count + (1 - j), z) / gammas.gamma(count + (1 - j))
    if count is None and len(a) > len(b) and z.integer != 1:
        if len(a) > len(b) + 1:
            raise NotClosed
        record.require(1 - z, "at infinity")
        if not any(signs.is_nonnegative(-x) and Conversion(field, {}).is_count(x) for x in a):  # else it ends
            record.require(1 + z, "at infinity")
    if kind == (1, 0) and (count is None or signs.is_positive(1 - z)) and z.integer != 1:
        return -a[0] * powers.log(1 - z), (1 - z) ** -j
    if kind == (0, 1) and signs.is_positive(z):
        value = special.ordered(besseli_d, 0, b[0] + (j - 1), 2 * powers.sqrt(z)) * gammas.gamma(b[0] + j)
        return (1 - b[0]) * powers.log(z) / 2, value * powers.power(z, Fraction(-j, 2))
    if kind == (2, 1) and z.integer == 1:
        return field.zero, _gauss(a, b[0], j, count, record)
    if z.integer == 1 or any(x.depends_on(*record.moving) for x in (*a, *b)):
        raise NotClosed
    for lower in filter(Conversion(field, {}).is_count, b):
        record.require(lower, "at a pole of its terms")
    return field.zero, field.convert(
        sympy.hyper([(x + j).expr for x in a], [(x + j).expr for x in b], z.expr)
    )


def _gauss(a: list[Element], c: Element, j: int, count: Element | None, record: Record) -> Element:
    """Gauss's theorem; for a terminating series with c < 0, Vandermonde's in its reflected form."""
    field = c.field
    if count is None:
        record.require(c - a[0] - a[1] - j, "at infinity")
    above, below = [c + j, c - a[0] - a[1] - j], [c - a[0], c - a[1]]
    if count is not None and not all(map(field.signs.is_positive, (c, *below))):
        other = a[0] + a[1] + count
        above, below = [1 - c + other, 1 - c - count], [1 - c + other - count + j, 1 - c - j]
        if not all(map(field.signs.is_positive, (*above, below[0]))):
            raise NotClosed
    try:
        return field.product(map(gammas.gamma, above)) / field.product(map(gammas.gamma, below))
    except DomainError:  # a pole of Γ: the theorem holds only as a limit here
        raise NotClosed from None
