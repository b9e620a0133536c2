"""Writing a potential or a divergence as a sum of terms, as it is read, rather than over one denominator."""

from __future__ import annotations

import sympy

from infogeo_sym.algebra.element import Element

LARGEST = 400  # terms
KINDS = ("log", "polygamma", "integral")


def rationalised(element: Element) -> Element:
    """The element with square roots cleared from its denominator, if that does not make it longer."""
    field, result = element.field, element
    for _ in range(12):
        found = [
            (field.factor(number), generator)
            for number in result.below
            for generator in reversed(field.members(field.factor_support[number]))
            if generator.kind == "root" and not (generator.element**2).support >> generator.index & 1
        ]
        if not found or result.size > LARGEST:
            break
        factor, root = found[0]
        conjugate = 2 * factor.coefficients(root.index)[0] - factor
        if not factor * conjugate:
            break
        result = result * factor * conjugate / (factor * conjugate)
    return min(element, result, key=lambda e: e.top().size + e.bottom().size)


def by_terms(element: Element) -> Element:
    """The element, which from now on is written as Σ coefficient·logarithm + the rest.

    Logarithms with one coefficient are joined, and each coefficient is cancelled by itself.
    """
    field = element.field
    if not element or element.size > LARGEST:
        return element
    mask = sum(1 << g.index for g in field.members(element.support) if g.kind in KINDS)
    mask &= ~element.bottom().support
    terms, groups = [], dict[Element, list[Element]]()
    for key, part in element.collect(mask).items():
        coefficient = rationalised(part)
        generator = field.generators[key[0][0]] if len(key) == 1 and key[0][1] == 1 else None
        if generator is None or not isinstance(generator.expr, sympy.log):
            terms.append(_rest(coefficient) if not key else coefficient.expr * field.monomial(key).expr)
        elif -coefficient in groups:
            groups[-coefficient].append(1 / generator.args[0])
        else:
            groups.setdefault(coefficient, []).append(generator.args[0])
    _absorb_numbers(groups)
    for coefficient, parts in groups.items():
        if coefficient.expr.could_extract_minus_sign() and any(part.below for part in parts):
            coefficient, parts = -coefficient, [1 / part for part in parts]
        number = sympy.Mul(*(part.expr for part in parts if part.rational))
        inside = sympy.Mul(*(part.expr if part.below else _rest(part) for part in parts if not part.rational))
        inside *= number
        inside = min(inside, rationalised(field.product(parts)).expr, key=sympy.count_ops)
        terms.append(coefficient.expr * sympy.log(inside, evaluate=False))
    written = sympy.Add(*terms)
    if sympy.count_ops(written) <= sympy.count_ops(element.expr):
        field.surface.prefer(element, written)
    return element


def _absorb_numbers(groups: dict[Element, list[Element]]) -> None:
    """Write log(s) − 2·log(2) as log(s/4)."""
    numeric = [c for c, parts in groups.items() if all(part.rational for part in parts)]
    for coefficient in numeric:
        for host in (c for c in groups if c not in numeric):
            if (times := (coefficient / host).integer) and abs(times) <= 4:
                groups[host] += [part**times for part in groups.pop(coefficient)]
                break


def _rest(element: Element) -> sympy.Expr:
    """A fraction with its polynomial part taken out, if its denominator is one term."""
    field, below = element.field, element.bottom()
    if not element.below or below.size > 1:
        return _squares(element)
    whole = Element(field, element.numerator // below.numerator, {})
    rest = element - whole
    return whole.expr + _squares(rest.top()) / rest.bottom().expr


def _squares(element: Element) -> sympy.Expr:
    """A polynomial with its terms gathered by the symbols that they link, as in (a − b)² + (c + d)²."""
    if element.below or element.size < 4:
        return element.expr
    field, groups = element.field, list[Element]()
    for key, coefficient in element.collect(-1).items():
        term = field.monomial(key) * coefficient
        linked = [group for group in groups if group.support & term.support]
        groups = [group for group in groups if group not in linked] + [field.sum([term, *linked])]
    return sympy.Add(*(group.expr for group in groups))
