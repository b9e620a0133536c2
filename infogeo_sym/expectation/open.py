"""An honest Integral or Sum, for what no route closes, with location and scale taken out if possible."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import sympy

from infogeo_sym.algebra import powers
from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.expectation.regions import Region
from infogeo_sym.expectation.term import Record, Term, Variable


def as_typed(factors: Sequence[sympy.Expr], space: Mapping[sympy.Symbol, Range]) -> sympy.Expr:
    """The integral over the whole space as it stands, with constant factors outside."""
    parts = [part for factor in factors for part in sympy.Mul.make_args(factor)]
    outside = sympy.Mul(*(part for part in parts if symbols_of(part).isdisjoint(space)))
    body = sympy.Mul(*(part for part in parts if not symbols_of(part).isdisjoint(space)))
    for symbol, extent in reversed(list(space.items())):
        body = (sympy.Sum if extent.integer else sympy.Integral)(body, (symbol, *extent.limits))
    return outside * body


def _placement(density: Term, variable: Variable) -> tuple[Element, Element]:
    """A location and a scale that the density's shape does not depend on, found from the slope of its
    logarithm.
    """
    field, x = density.field, variable.symbol
    slope = density.weight.diff(x) + field.sum(f.diff(x) / f for f in density.factors)
    ends = [end for end in (variable.low, variable.high) if end is not None]
    symbols = sorted(field.free_symbols(slope) - {x}, key=field.index)
    location, scale = ends[0] if ends else field.zero, field.one
    if len(ends) == 2:
        return location, ends[1] - location
    for symbol in symbols if not ends and slope.diff(x) else ():
        if (speed := (slope.diff(symbol) / slope.diff(x)).rational) and not location:
            location = field.symbol(symbol) * -speed
    shape = (variable.element - location) * slope
    for symbol in (
        s for s in symbols if not location.depends_on(s) and field.signs.is_positive(field.symbol(s))
    ):
        stretch = (variable.element - location) * shape.diff(x)
        if stretch and (power := (field.symbol(symbol) * shape.diff(symbol) / stretch).rational):
            scale = scale * powers.power(field.symbol(symbol), -power)
    return location, scale


def standardised(field: Field, region: Region, factors: Sequence[sympy.Expr], record: Record) -> Element:
    """The integral over a region of one continuous variable, in z = (x − location)/scale."""
    (variable,), (x,) = region.variables, region.conversion.values
    location, scale = _placement(region.term(factors[:1]), variable)
    if not field.free_symbols(location) | field.free_symbols(scale):
        location, scale = field.zero, field.one
    low, high = (None if end is None else (end - location) / scale for end in (variable.low, variable.high))
    taken = {s.name for s in field.domain.symbols}
    plain = not location and scale.integer == 1
    z = x if plain else sympy.Symbol(next(n for n in ("z", "u", "v", "z_") if n not in taken), real=True)
    key = ("standard", variable.symbol, location, scale)
    if key not in field.tables:
        new = Variable.new(field, "z", low, high)
        field.tables[key] = _Rewriter(region, new, location + scale * new.element, z)
    rewrite = field.tables[key]
    if plain:
        record.note("no closed form: an integral remains")
    else:
        record.note("no closed form: with {} = {}, an integral remains", x, location.expr + scale.expr * z)
    extent = Range(low, high).map(lambda end: end.expr)
    return scale * field.convert(as_typed([rewrite(factor) for factor in factors], {z: extent}))


class _Rewriter:
    """Puts a new variable into formulas as they were typed, tidying only their rational parts and kinks."""

    def __init__(self, region: Region, new: Variable, image: Element, shown: sympy.Symbol) -> None:
        self.region, self.new, self.shown = region, new, shown
        (self.x,) = region.conversion.values
        self.move = image.field.substitution({region.variables[0].symbol: image})
        self._done: dict[sympy.Expr, sympy.Expr] = {}

    def __call__(self, expr: sympy.Expr) -> sympy.Expr:
        if expr not in self._done:
            self._done[expr] = self._rewrite(expr) if self.x in symbols_of(expr) else expr
        return self._done[expr]

    def _rewrite(self, expr: sympy.Expr) -> sympy.Expr:
        if isinstance(expr, sympy.Subs):
            return sympy.Subs(expr.expr, expr.variables, [self(value) for value in expr.point])
        if not isinstance(expr, sympy.Expr):  # a Tuple of limits, a case of a Piecewise, a condition
            return expr.func(*map(self, expr.args))
        convert = self.region.conversion
        signs = convert.field.signs
        if expr.is_rational_function(self.x) or isinstance(expr, sympy.sign | sympy.Heaviside):
            return self._factored(self.move(convert(expr)))
        if isinstance(expr, sympy.Piecewise) and (branch := convert.branch(expr)) is not None:
            return self(branch)
        if isinstance(expr, sympy.Abs) and (sign := signs.of(convert(expr.args[0]))):
            return self(sign * expr.args[0])
        if isinstance(expr, sympy.Max | sympy.Min):
            return self(
                next((arg for arg in expr.args if not convert(arg) - convert(expr)), expr.rewrite(sympy.Abs))
            )
        args = [self(arg) for arg in expr.args]
        if expr.is_Add:
            return sympy.factor_terms(sympy.Add(*args))
        if (expr.is_Pow and not expr.exp.is_Integer) or isinstance(expr, sympy.log):
            size, rest = args[0].as_independent(self.shown, as_Add=False)
            if sign := signs.of(convert.field.convert(size)):
                size, rest = sign * size, sign * rest
                return size ** args[1] * rest ** args[1] if expr.is_Pow else sympy.log(size) + sympy.log(rest)
        return expr.func(*args)

    def _factored(self, element: Element) -> sympy.Expr:
        """With the factors free of the variable in front, where SymPy will not multiply them in."""
        if not element:
            return sympy.S.Zero
        field, (coefficient, parts) = element.field, element.factored()
        moving = {n: power for n, power in parts.items() if field.factor_support[n] & self.new.mask}
        fixed = field.assemble(coefficient, {n: power for n, power in parts.items() if n not in moving})
        inner = (
            replace_symbols(field.factor(n).expr, {self.new.symbol: self.shown}) ** p
            for n, p in moving.items()
        )
        return sympy.Mul(fixed.expr, *inner)
