"""Large entries as single generators, so that the inverse and the sandwich of a matrix of them stay small.

Expanded, the sandwich of the gamma family has thousands of terms and no more cancellation than this has.
Unlike `Field.named`, a parcel stays closed under substitution, which every limit goes through.
"""

from __future__ import annotations

import math

from sympy import Expr

from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.geometry.components import Components

TERMS = 4000  # the estimated size of an expansion above which it is not made


def packed(field: Field, expr: Expr) -> Element:
    """One generator for an expression, which is not looked into."""
    symbols = sorted(symbols_of(expr), key=field.index)

    def rebuild(target: Field, *images: Element) -> Element:
        values = dict(zip(symbols, images, strict=True))
        if target.thorough:  # a proof may need what is inside
            return target.substitution(values).conversion(expr)
        moved = {s: image.expr for s, image in values.items() if image.expr != s}
        return packed(target, replace_symbols(expr, moved))

    return field.generator(
        ("parcel", expr), "opaque", [*map(field.symbol, symbols)], lambda: expr, rebuild=rebuild
    )


def parcel(element: Element) -> Element:
    return element if weight(element) == 1 else packed(element.field, element.expr)


def weight(element: Element) -> int:
    """About how many terms a product with this element is multiplied by."""
    field = element.field
    return max(
        [
            1,
            len(element.numerator),
            *(field.factor(n).size for n in element.below if field.factor(n).size > 2),
        ]
    )


def heaviest(table: Components) -> int:
    return max(weight(table[index]) for index in table.independent())


def invertible(matrix: Components) -> Components:
    """The matrix, in parcels if its determinant would be large."""
    size = math.prod(max(map(weight, matrix.row(i, None))) for i in matrix.chart.axes)
    return matrix.map(parcel) if size > TERMS else matrix
