"""The result of every question: a tensor's components, exact, numeric or typeset."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import sympy

from infogeo_sym import limits
from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import subexpressions, symbols_of
from infogeo_sym.algebra.domain import Domain, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import cached, exclusive, without_caches
from infogeo_sym.algebra.zero import proves_zero
from infogeo_sym.errors import DomainError, InputError, LimitError
from infogeo_sym.export import latex, text
from infogeo_sym.export.formula import Formula, Label
from infogeo_sym.export.latex import WIDTH
from infogeo_sym.geometry import checking
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, needs, unsymmetric
from infogeo_sym.syntax import reading


class Tensor:
    """Components in a chart, rank 0 included. An index is a position, a coordinate's name or its symbol.

    `variance` has a letter for each axis: u for an upper index, d for a lower one.

    >>> import infogeo_sym as ig
    >>> g = ig.from_potential("-log(t)", parameters={"t": "(0, oo)"}).metric()
    >>> g[0, 0], g.evalf({"t": 2})
    (t**(-2), [[mpf('0.25')]])
    """

    _op_priority = 20.0  # so that SymPy leaves `expr * tensor` to this class
    origin: tuple[Any, str, tuple[Any, ...], dict[str, Any]] | None = None  # the call that made it

    def __init__(self, components: Components, label: Label | str = "T", variance: str | None = None) -> None:
        self.components, self.chart = components, components.chart
        self.label = Label(label) if isinstance(label, str) else label
        self.variance = "d" * components.rank if variance is None else variance

    @classmethod
    def scalar(
        cls,
        chart: Chart,
        value: Element | sympy.Expr,
        label: Label | str,
        conditions: Iterable[sympy.Basic] = (),
    ) -> Tensor:
        return cls(Components.of(chart, {(): value}, conditions=conditions), label)

    __getstate__ = without_caches

    @property
    def rank(self) -> int:
        return self.components.rank

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.chart.dimension,) * self.rank

    @property
    def conditions(self) -> sympy.Basic:
        """What must hold beyond the declared domain for the value to exist."""
        return sympy.And(*self.components.conditions)

    @exclusive
    def __getitem__(self, index: Any) -> sympy.Expr:
        keys = index if isinstance(index, tuple) else (index,)
        if len(keys) != self.rank:
            raise InputError(
                f"this tensor takes {self.rank} indices, not {len(keys)}; `.expr` is the whole of it"
            )
        return self.components[tuple(map(self.chart.axis, keys))].expr

    def __iter__(self) -> Iterator[Any]:
        if not self.rank:
            raise TypeError("a scalar has no components to iterate over")
        return iter(self.tolist())

    @cached
    def _flat(self) -> list[sympy.Expr]:
        elements = [self.components[index] for index in self.components.indices()]
        written = {key: element.expr for key, element in {id(e): e for e in elements}.items()}
        return [written[id(element)] for element in elements]

    @cached
    def expr(self) -> Any:
        """The whole as a SymPy expression, a matrix (rank 2) or an array."""
        if self.rank == 2:
            return sympy.ImmutableMatrix(*self.shape, self._flat)
        return sympy.ImmutableDenseNDimArray(self._flat, self.shape) if self.rank else self._flat[0]

    def _sympy_(self) -> Any:
        return self.expr

    def __float__(self) -> float:
        if self.rank:
            raise TypeError("only a scalar is a number")
        return float(self.evalf())

    def tolist(self) -> Any:
        """The SymPy expressions, nested in lists."""
        return _nest(self._flat, self.shape)

    def subs(self, *args: Any, **kwargs: Any) -> Any:
        """SymPy's `subs` on `.expr`."""
        return self.expr.subs(*args, **kwargs)

    @property
    def is_closed_form(self) -> bool:
        """False while an `Integral`, a `Sum` or an implicit function remains."""
        parts = subexpressions(*self._flat)
        return not any(
            isinstance(p, sympy.Integral | sympy.Sum) or getattr(p, "is_implicit", False) for p in parts
        )

    @cached
    def formula(self) -> Formula:
        """The tensor as plain SymPy data, which is all that printers and exporters see."""
        chart, components = self.chart, self.components
        entries = {index: components[index].expr for index in components.independent() if components[index]}
        used = frozenset().union(*map(symbols_of, (*entries.values(), *components.conditions)))
        declared = (*chart.coordinates, *chart.constants)
        domain = chart.domain.covering(used)
        arguments = (*declared, *(s for s in domain.symbols if s in used and s not in declared))
        domain = domain.restricted(arguments)
        return Formula(
            self.label,
            self.variance,
            chart.coordinates,
            arguments,
            entries,
            components.symmetry,
            domain,
            self.conditions,
        )

    @property
    def domain(self) -> Domain:
        return self.formula.domain

    @exclusive
    def evalf(self, at: Any = (), digits: int = 15) -> Any:
        """The value at a point, as mpmath numbers nested in lists, right to `digits` significant digits.

        `at` maps names or symbols to exact numbers, or lists them in the order of `lambdify`.
        """
        if not isinstance(digits, int) or not 1 <= digits <= limits.DIGITS:
            raise LimitError(f"digits must be a whole number from 1 to {limits.DIGITS:,}")
        formula = self.formula
        point = reading.assignment(
            at, [*formula.arguments, *self.chart.domain.symbols] if hasattr(at, "keys") else formula.arguments
        )
        formula.domain.check(point)
        for condition in self.components.conditions:
            if not balls.holds(condition, point):
                raise DomainError(
                    f"the value exists only where {condition}, which fails at {describe(point)}"
                )
        exprs = list(dict.fromkeys(formula.entries.values()))

        def vanishes(k: int) -> bool:
            if exprs[k].has(sympy.Integral, sympy.Sum) or any(
                abs(v.p) + v.q > 10**4 for v in point.values() if v.is_Rational
            ):
                return False
            exact = Field()
            try:
                return proves_zero(
                    exact.substitution({s: exact.convert(v) for s, v in point.items()}).conversion(exprs[k])
                )
            except (
                DomainError,
                LimitError,
            ):  # a removable singularity, or a huge power: numerics must decide
                return False

        values = dict(zip(exprs, balls.evaluate(exprs, point, digits, vanishes), strict=True))
        flat = [balls.signed(values.get(expr), sign) for expr, sign in formula.layout()]
        return _nest(flat, self.shape)

    @exclusive
    def check(self, at: Any = None, digits: int = 10) -> checking.Check:
        """Compare with plain quadrature of the definition, which uses no closed form, at `at` or at sample
        points.
        """
        return checking.check(self, at, digits)

    def lambdify(self, **options: Any) -> Callable[..., Any]:
        """A numeric function f(*coordinates, *constants); arguments broadcast, and the tensor's
        axes come last.

        Any other symbol in the tensor, such as α, follows the constants.
        """
        from infogeo_sym.export.numeric import numeric_function  # NumPy is slow to import

        return numeric_function(self.formula, **options)

    def latex(self, form: str = "components", *, width: float = WIDTH) -> str:
        """LaTeX for math mode: the independent non-zero "components", a "matrix" or a "line_element"."""
        return latex.typeset(self.formula, form, width=width)

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {latex.preview(self.formula)}$"

    def __repr__(self) -> str:
        return text.listing(self.formula)

    def _combine(
        self, other: Any, operation: Callable[[Element, Element], Element], *, linear: bool
    ) -> Tensor:
        mine = self.components
        if isinstance(other, Tensor) and other.chart is self.chart:
            theirs, variance = other.components, self.variance or other.variance
        else:
            shape = self.shape if reading.rank(other) and not linear else ()
            conditions = other.components.conditions if isinstance(other, Tensor) else ()
            table = reading.array(other, shape, self.chart.read, "the other term")
            theirs, variance = Components.of(self.chart, table, conditions=conditions), self.variance
        if (mine.rank and theirs.rank) if linear else mine.rank != theirs.rank:
            raise InputError("tensors add only to tensors of their own rank, and multiply only by scalars")
        shaped = [part for part in (mine, theirs) if part.rank] or [mine]
        symmetry = shaped[0].symmetry if shaped[0].symmetry is shaped[-1].symmetry else unsymmetric

        def component(*index: int) -> Element:
            return operation(mine[index[: mine.rank]], theirs[index[: theirs.rank]])

        return Tensor(
            Components(self.chart, shaped[0].rank, component, symmetry, needs(mine, theirs)), "T", variance
        )

    def __add__(self, other: Any) -> Tensor:
        return self._combine(other, operator.add, linear=False)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Tensor:
        return self._combine(other, operator.sub, linear=False)

    def __rsub__(self, other: Any) -> Tensor:
        return -self + other

    def __mul__(self, other: Any) -> Tensor:
        return self._combine(other, operator.mul, linear=True)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Tensor:
        if getattr(other, "shape", ()):
            raise InputError("a tensor can be divided only by a scalar")
        return self._combine(other, operator.truediv, linear=True)

    def __neg__(self) -> Tensor:
        return self * -1


def _nest(flat: list[Any], shape: tuple[int, ...]) -> Any:
    for size in reversed(shape):
        flat = [flat[k : k + size] for k in range(0, len(flat), size)]
    return flat[0]
