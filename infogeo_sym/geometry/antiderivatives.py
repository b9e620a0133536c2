"""Antiderivatives that are continuous on the whole domain, by a finite ansatz and linear algebra.

Candidates are built from the integrand's own factors, and a combination counts only if its derivative is
the integrand in the field. So the search always ends, and what it returns is proved.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence

import sympy

from infogeo_sym.algebra import circular, gammas, linear, powers, special
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.polynomials import monomials

MOST_FACTORS = 5  # for the inverse sines, whose search grows as the sixth power of this
MOST_TERMS = 40


def is_definite(element: Element) -> bool:
    """Whether the element is proved to keep one strict sign."""
    signs = element.field.signs
    return signs.is_positive(element) or signs.is_positive(-element)


def moving_factors(element: Element, symbols: Sequence[sympy.Symbol]) -> dict[Element, int]:
    """The irreducible factors that depend on `symbols`, with their powers."""
    if not element:
        return {}
    field, mask = element.field, element.field.dependents(*symbols)
    found = element.factored()[1]
    return {field.factor(n): power for n, power in found.items() if field.factor_support[n] & mask}


def is_continuous(element: Element, symbols: Sequence[sympy.Symbol]) -> bool:
    """Whether no pole or logarithm's zero, at any depth, is left inside the domain as `symbols` move."""
    field = element.field
    if not all(map(is_definite, moving_factors(element.bottom(), symbols))):
        return False
    for generator in field.members(element.support & field.dependents(*symbols)):
        if generator.kind in ("opaque", "abstract"):
            return False
        if generator.kind == "log" and not is_definite(generator.args[0]):
            return False
        if not all(is_continuous(arg, symbols) for arg in generator.args):
            return False
    return True


def is_smooth(element: Element, symbols: Sequence[sympy.Symbol]) -> bool:
    """Whether it is continuous, and has no kink either: a map that has one may fold."""
    field = element.field
    for generator in field.members(element.support & field.dependents(*symbols)):
        if generator.kind in ("root", "abs", "power") and not is_definite(generator.args[-1]):
            return False
        if not all(is_smooth(arg, symbols) for arg in generator.args):
            return False
    return is_continuous(element, symbols)


def smooth_root(element: Element, symbols: Sequence[sympy.Symbol]) -> Element | None:
    """r with element/r² free of `symbols`. It changes sign where a square vanishes, rather than kinking."""
    field, root = element.field, element.field.one
    for generator in field.members(element.support & field.dependents(*symbols)):
        if generator.kind == "sin":  # the normal form writes cos² as (1 − sin)(1 + sin)
            sides = [f for f, power in moving_factors(element, symbols).items() if power % 2]
            if all(generator.element + one in sides or -generator.element - one in sides for one in (1, -1)):
                root = root * circular.cos(generator.args[0])
    for factor, power in moving_factors(element / root**2, symbols).items():
        if power % 2 == 0:
            root = root * factor ** (power // 2)
        elif is_definite(factor):
            root = root * powers.sqrt(powers.absolute(factor)) ** power
        else:
            return None
    return root


def potential(
    form: Sequence[Element], symbols: Sequence[sympy.Symbol], *, poles: bool = False
) -> Element | None:
    """A smooth f with ∂f/∂symbols[i] = form[i], or None if the form is not closed or none is found.

    With `poles`, f may be singular where the form itself is.
    """
    pairs = itertools.combinations(zip(form, symbols, strict=True), 2)
    if any(a.diff(y) - b.diff(x) for (a, x), (b, y) in pairs):
        return None
    for order in itertools.islice(itertools.permutations(range(len(symbols))), 2):
        total = form[0].field.zero
        for i in order:
            part = antiderivative(form[i] - total.diff(symbols[i]), symbols[i], poles=poles)
            if part is None:
                break
            total = total + part
        else:
            exact = not any(total.diff(x) - slope for x, slope in zip(symbols, form, strict=True))
            if exact and (poles or is_smooth(total, symbols)):
                return total
    return None


def antiderivative(element: Element, x: sympy.Symbol, *, poles: bool = False) -> Element | None:
    """F with ∂F/∂x = element, continuous in x (with `poles`, away from those of the element), or None.

    >>> from infogeo_sym.algebra.field import Field
    >>> t = sympy.Symbol("t", real=True)
    >>> antiderivative(Field().convert(t + 1 / (1 + t**2)), t).expr
    t**2/2 + atan(t)
    """
    field = element.field
    if not element.depends_on(x):
        return element * field.symbol(x)
    if len(element.numerator) > 10 * MOST_TERMS:
        return None
    factors = _factors(element, x)
    slopes: dict[Element, Element] = {}
    for pole in moving_factors(element.bottom(), [x]) if poles else ():
        logarithm = powers.log(powers.absolute(pole))
        slopes[logarithm] = pole.diff(x) / pole
    for candidates in (_products(element, x), _logarithms(factors), _arcs(factors, x), _terms(element, x)):
        for candidate in candidates:
            if candidate not in slopes and candidate.depends_on(x) and is_continuous(candidate, [x]):
                slopes[candidate] = candidate.diff(x)
        basis = [candidate for candidate, slope in slopes.items() if slope]
        weights = linear.combination(element, [slopes[c] for c in basis], field.dependents(x))
        if weights is not None:
            return field.dot((weight, basis[k]) for k, weight in weights.items())
    return None


def _factors(element: Element, x: sympy.Symbol) -> list[Element]:
    """The poles, the radicands and the generators, oriented to be positive where their sign is known."""
    field, found = element.field, list(moving_factors(element.bottom(), [x]))
    for generator in field.members(element.support & field.dependents(x)):
        found.append(generator.args[0] if generator.kind in ("root", "abs") else generator.element)
    return list(dict.fromkeys(-f if field.signs.of(f) == -1 else f for f in found))


def _products(element: Element, x: sympy.Symbol) -> Iterator[Element]:
    """What the power rule would give."""
    yield element
    yield element * element.field.symbol(x)
    for factor in _factors(element, x):
        if slope := factor.diff(x):
            yield element * factor / slope


def _logarithms(factors: Iterable[Element]) -> Iterator[Element]:
    return (powers.log(f) for f in factors if f.field.signs.is_positive(f))


def _terms(element: Element, x: sympy.Symbol) -> Iterator[Element]:
    """The power rule term by term, the parts of partial fractions, and integration by parts."""
    field, mask = element.field, element.field.dependents(x)
    variable, below = field.symbol(x), element.bottom()
    for key in list(element.top().collect(mask))[:MOST_TERMS]:
        term = field.monomial(key) / below
        yield from _products(term, x)
        for generator in field.members(term.support & mask):
            if generator.kind == "log" and any(index == generator.index for index, _ in key):
                yield term * variable / generator.element
            if generator.kind in ("sin", "cos"):
                yield from circular.pair(generator.args[0])
            if generator.kind == "polygamma":
                z = generator.args[0]
                lower = [gammas.polygamma(k, z) for k in range(int(generator.expr.args[0]))]
                for source in (powers.log(gammas.gamma(z)), *lower):
                    yield from (source, term / generator.element * source)
    for pole, order in moving_factors(below, [x]).items():
        for k in range(1, order):
            yield from (pole**-k, variable * pole**-k)
    yield from (variable**k for k in range(1, 5))


def _arcs(factors: list[Element], x: sympy.Symbol) -> Iterator[Element]:
    """The angles of each right triangle A + B = C, whose squared sides are made of the factors."""
    if not factors or len(factors) > MOST_FACTORS:
        return
    field, mask = factors[0].field, factors[0].field.dependents(x)
    signs = field.signs
    signed = [f for f in factors if signs.of(f) == 1]
    # The square of a quadratic's slope completes its square.
    slopes = [f.diff(x) for f in factors if max(sum(p for _, p in m) for m, _ in monomials(f.numerator)) > 1]
    squares = [f * f for f in (*factors, *slopes) if f]
    products = [a * b for a, b in itertools.combinations(signed, 2)]
    sides = list(dict.fromkeys([field.one, *squares, *products, *signed]))
    for first, second, third in itertools.combinations(sides, 3):
        weights = linear.combination(third, [first, second], mask)
        if weights is None or len(weights) < 2:
            continue
        terms = [first * weights[0], second * weights[1], -third]
        if None in (directions := [signs.of(term) for term in terms]):
            continue
        odd = next((k for k in range(3) if directions.count(directions[k]) == 1), None)
        if odd is not None:
            a, b = (term * -directions[odd] for k, term in enumerate(terms) if k != odd)  # type: ignore[operator]
            yield from _angles(a, b, x)


def _angles(a: Element, b: Element, x: sympy.Symbol) -> Iterator[Element]:
    def root(element: Element) -> Element | None:
        smooth = smooth_root(element, [x])
        return smooth and smooth * powers.sqrt(element / smooth**2)

    signs = a.field.signs
    for top, other in sorted([(a, b), (b, a)], key=lambda pair: (not pair[0].depends_on(x), pair[0].size)):
        if not signs.is_positive(other):
            continue
        if tangent := root(top / other):
            if not (a + b).depends_on(x) and (sine := root(top / (a + b))):
                yield special.asin(sine)
            yield from (special.atan(tangent), special.asinh(tangent))
