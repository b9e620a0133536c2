"""A distance that has no formula: a scalar that solves for the geodesic whenever a number is asked of it."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import sympy
from flint import arb, ctx

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.errors import DomainError, InputError, PrecisionError, UnsupportedError
from infogeo_sym.geometry.components import Components
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.points import Points
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading


def as_typed(field: Field, expr: sympy.Expr) -> Element:
    """An element that is shown as it stands; the normal form would write acosh as a logarithm."""
    if expr.is_Rational:
        return field.convert(expr)
    kind = "integral" if expr.has(sympy.Integral, sympy.Sum) else "opaque"
    return field.generator(("as typed", expr), kind, (), lambda: expr, symbols=symbols_of(expr))


class Solved(sympy.Function):
    """`numeric_distance(p…, q…, constants…)`. Each distance has a subclass that can `solve` it."""

    is_real = is_nonnegative = is_implicit = True
    solve: Callable[[tuple[sympy.Expr, ...], int], arb]

    @classmethod
    def on_balls(cls, *args: arb) -> arb:
        # The caller's precision holds 40 guard bits.
        bits = max(ctx.prec - 40, 20)
        exact = tuple(reading.number(balls.to_mpf(arg)) for arg in args)
        value = cls.solve(exact, bits)
        return value + arb(0, sum(arg.rad() for arg in args))

    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        if self.free_symbols:
            return None
        return sympy.Float(balls.to_mpf(type(self).solve(self.args, prec)), precision=prec)

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        raise UnsupportedError(
            "a numeric distance has no exact derivative; the geodesic's velocity gives its gradient"
        )


class NumericDistance(Tensor):
    """The length of the shortest geodesic found. `evalf` confirms the digits asked, or refuses them."""

    def __init__(self, manifold: Manifold, points: Points, conditions: Iterable[sympy.Basic]) -> None:
        self.manifold, self.points = manifold, points
        p, q = points.values
        self._arguments = (
            *(v[x] for v in (p, q) for x in manifold.coordinates),
            *(p[c] for c in manifold.constants),
        )
        self._length = functools.lru_cache(64)(self._solved)
        function = sympy.FunctionClass("numeric_distance", (Solved,), {"solve": staticmethod(self._ball)})
        value = as_typed(points.field, function(*self._arguments))
        super().__init__(Components.of(points.chart, {(): value}, conditions=conditions), "d")

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Manifold.distance, method="numeric"), (self.manifold, *self.points.values)

    @property
    def is_closed_form(self) -> bool:
        return False

    def _solved(self, arguments: Sequence[sympy.Expr]) -> Any:
        from infogeo_sym.geometry.lengths import Length  # SciPy is slow to import

        n = self.manifold.dimension
        constants = dict(zip(self.manifold.constants, arguments[2 * n :], strict=True))
        return Length(self.manifold, constants, arguments[:n], arguments[n : 2 * n])

    def _ball(self, arguments: tuple[sympy.Expr, ...], bits: int) -> arb:
        n = self.manifold.dimension
        return arb(0) if arguments[:n] == arguments[n : 2 * n] else self._length(arguments).ball(bits)

    def confirms(self, formula: sympy.Expr) -> bool:
        """Whether a geodesic inside the domain has the length that a formula in numbers gives."""
        try:
            found = self._length(self._arguments).estimate()
        except PrecisionError:  # unconfirmed; the numeric distance says why when it is evaluated
            return False
        return math.isclose(found, float(balls.confirmed([formula], {}, 40)[0]), rel_tol=1e-8)

    def _at(self, at: Any) -> tuple[sympy.Expr, ...]:
        formula = self.formula
        point = reading.assignment(at, formula.arguments)
        if missing := [s.name for s in formula.arguments if s not in point]:
            raise DomainError(f"give a value for {', '.join(missing)}")
        formula.domain.check(point)
        return tuple(replace_symbols(value, point) for value in self._arguments)

    def evalf(self, at: Any = (), digits: int = 15) -> Any:
        """The distance as an mpmath number, right to `digits` digits."""
        if not isinstance(digits, int) or digits < 1:
            raise InputError("digits must be a whole number, 1 or more")
        return balls.to_mpf(self._ball(self._at(at), math.ceil(digits * math.log2(10)) + 3))

    def lambdify(self, **options: Any) -> Callable[..., Any]:
        """f(*symbols) on floats, which solves for one geodesic at each point; `outside="nan"` is allowed."""
        if (
            options.pop("backend", "numpy") != "numpy"
            or (outside := options.pop("outside", "raise")) not in ("raise", "nan")
            or options
        ):
            raise UnsupportedError(
                'a numeric distance has only the NumPy back end, with outside="raise" or "nan"'
            )
        return functools.partial(_on_arrays, self, outside == "nan")

    def __repr__(self) -> str:
        return f"d = {self.expr}    (numeric: no closed form; call evalf)"


def _on_arrays(distance: NumericDistance, lenient: bool, *arguments: Any) -> Any:
    names = distance.formula.arguments
    if len(arguments) != len(names):
        raise InputError(f"this function takes the arguments ({', '.join(map(str, names))})")
    arrays = np.broadcast_arrays(*(np.asarray(x, dtype=float) for x in arguments))
    result = np.full(arrays[0].shape if arrays else (), np.nan)
    digits = 12 if distance.manifold.metric().is_closed_form else 7
    for index in np.ndindex(result.shape):
        try:
            result[index] = distance.evalf([float(x[index]) for x in arrays], digits)
        except (DomainError, InputError):
            if not lenient:
                raise
    return result[()]
