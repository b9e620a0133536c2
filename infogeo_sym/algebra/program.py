"""SymPy expressions compiled to a straight line of ball operations, each shared part computed once.

No source text is generated. A function class outside the table may supply a class method
`on_balls(*balls)`, or `in_elementary_terms(self)`.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import sympy
from flint import arb, ctx, fmpq

from infogeo_sym.algebra import ball_functions, quadrature
from infogeo_sym.algebra.calculus import as_erfc, differentiate, replace_symbols, subexpressions, symbols_of
from infogeo_sym.algebra.functions import OrderDerivative
from infogeo_sym.algebra.lock import cached
from infogeo_sym.algebra.series import total
from infogeo_sym.errors import UnsupportedError

Inputs = Callable[[], Sequence[arb]]  # the inputs at whatever precision is in force when it is called
Step = tuple[int, Callable[..., Any], tuple[int, ...]]


class Program:
    """Evaluates `outputs` for values of `symbols`.

    If `varying`, the last symbol is a variable of integration, and `along` computes the rest only once.
    """

    def __init__(
        self, outputs: Sequence[sympy.Basic], symbols: Sequence[sympy.Symbol], *, varying: bool = False
    ) -> None:
        self.symbols = tuple(symbols)
        self._slots: dict[sympy.Basic, int] = {symbol: k for k, symbol in enumerate(symbols)}
        self._size = len(symbols) + 1  # the slot after the symbols holds the `Inputs`, for integrals
        self._moving = {len(symbols) - 1, len(symbols)} if varying else set()
        self._fixed: list[Step] = []
        self._steps: list[Step] = []
        self._batches: dict[tuple[Any, ...], tuple[int, _Batch]] = {}
        self._outputs = [self._slot(output) for output in outputs]

    @property
    def has_integrals(self) -> bool:
        return bool(self._batches)

    def _emit(self, function: Callable[..., Any], *arguments: int, moving: bool | None = None) -> int:
        if moving is None:
            moving = not self._moving.isdisjoint(arguments)
        (self._steps if moving else self._fixed).append((self._size, function, arguments))
        if moving:
            self._moving.add(self._size)
        self._size += 1
        return self._size - 1

    def _slot(self, expr: sympy.Basic) -> int:
        if expr not in self._slots:
            self._slots[expr] = self._compile(expr)
        return self._slots[expr]

    def _compile(self, expr: sympy.Basic) -> int:
        if expr.is_Rational or expr.is_Float:
            exact = sympy.Rational(str(expr)) if expr.is_Float else expr
            return self._emit(functools.partial(arb, fmpq(exact.p, exact.q)))
        if expr in ball_functions.CONSTANTS:
            return self._emit(ball_functions.CONSTANTS[expr])
        if expr.is_Symbol:
            raise UnsupportedError(f"{expr} needs a value before the formula can be evaluated", symbol=expr)
        if expr.is_Add and (tail := as_erfc(expr)):
            return self._emit(
                operator.mul, self._slot(tail[0]), self._emit(ball_functions.erfc, self._slot(tail[1]))
            )
        if expr.is_Add or expr.is_Mul:
            slots = sorted(map(self._slot, expr.args), key=self._moving.__contains__)
            combine = operator.add if expr.is_Add else operator.mul
            return functools.reduce(lambda a, b: self._emit(combine, a, b), slots)
        if expr.is_Pow:
            return self._power(expr)
        if isinstance(expr, sympy.Integral | sympy.Sum):
            return self._integral(expr)
        if isinstance(expr, sympy.Piecewise):
            return self._emit(ball_functions.piecewise, *(self._slot(e) for pair in expr.args for e in pair))
        if isinstance(expr, sympy.hyper):
            function = functools.partial(ball_functions.hyper, len(expr.ap))
            return self._emit(function, *map(self._slot, (*expr.ap, *expr.bq, expr.argument)))
        if isinstance(expr, OrderDerivative):
            function = functools.partial(ball_functions.order_derivative, type(expr))
            return self._emit(function, *map(self._slot, expr.args))
        known = ball_functions.FUNCTIONS.get(expr.func) or getattr(expr.func, "on_balls", None)
        if known is not None:
            return self._emit(known, *map(self._slot, expr.args))
        if hasattr(expr, "in_elementary_terms"):
            return self._slot(expr.in_elementary_terms())
        raise UnsupportedError(f"{expr} has no numeric value; put a definite function in its place")

    def _power(self, expr: sympy.Pow) -> int:
        base, exponent = self._slot(expr.base), expr.exp
        if exponent == 2:
            return self._emit(operator.mul, base, base)
        if exponent.is_Integer:
            return self._emit(functools.partial(ball_functions.whole_power, n=int(exponent)), base)
        if exponent is sympy.S.Half:
            return self._emit(arb.sqrt, base)
        return self._emit(ball_functions.power, base, self._slot(exponent))

    def _integral(self, expr: sympy.Integral | sympy.Sum) -> int:
        """Integrals over one range share their nodes and their common parts."""
        *inner, limit = expr.limits
        if len(limit) != 3:
            raise UnsupportedError(f"{expr} needs both of its limits before it can be evaluated")
        moving = bool(self._moving) and self.symbols[-1] in symbols_of(expr)
        key = (expr.func, limit, moving)
        if key not in self._batches:
            batch = _Batch(expr.func is sympy.Sum, limit, self.symbols)
            self._batches[key] = self._emit(batch, len(self.symbols), moving=moving), batch
        slot, batch = self._batches[key]
        batch.bodies.append(expr.func(expr.function, *inner) if inner else expr.function)
        return self._emit(operator.itemgetter(len(batch.bodies) - 1), slot)

    def _start(self, inputs: Inputs) -> list[Any]:
        registers: list[Any] = [*inputs(), inputs, *[None] * (self._size - len(self.symbols) - 1)]
        _run(self._fixed, registers)
        return registers

    def __call__(self, inputs: Inputs) -> list[Any]:
        """The outputs at the present precision."""
        registers = self._start(inputs)
        return [registers[slot] for slot in self._outputs]

    def along(self, outer: Inputs) -> quadrature.Integrand:
        """The outputs as a function of the last symbol alone."""
        prepared: dict[int, list[Any]] = {}
        place = len(self.symbols) - 1

        def at(x: quadrature.Lazy) -> list[arb]:
            if ctx.prec not in prepared:
                prepared[ctx.prec] = self._start(lambda: [*outer(), arb(0)])
            registers = prepared[ctx.prec]
            registers[place : place + 2] = x(), lambda: [*outer(), x()]
            _run(self._steps, registers)
            return [registers[slot] for slot in self._outputs]

        return at


def _run(steps: list[Step], registers: list[Any]) -> None:
    for target, function, arguments in steps:
        if len(arguments) == 2:
            registers[target] = function(registers[arguments[0]], registers[arguments[1]])
        else:
            registers[target] = function(*[registers[k] for k in arguments])


class _Batch:
    """The integrals or sums of several bodies over one range."""

    def __init__(
        self, discrete: bool, limit: Sequence[sympy.Expr], symbols: tuple[sympy.Symbol, ...]
    ) -> None:
        self.discrete, self.symbols = discrete, symbols
        self.variable, self.low, self.high = limit
        self.bodies: list[sympy.Expr] = []

    @cached
    def _body(self) -> Program:
        return Program(self.bodies, (*self.symbols, self.variable), varying=True)

    @cached
    def _marks(self) -> list[Program | None]:
        """The two ends, then the landmarks."""
        found = landmarks(self.bodies, self.variable)
        usable = [mark for mark in found if symbols_of(mark) <= set(self.symbols)]
        return [None if e.is_infinite else Program([e], self.symbols) for e in (self.low, self.high, *usable)]

    @cached
    def _bumps(self) -> list[Program]:
        symbols = (*self.symbols, self.variable)
        return [Program([term], symbols, varying=True) for term in bumps(self.bodies, self.variable)]

    def __call__(self, inputs: Inputs) -> list[arb]:
        def lazily(program: Program | None) -> quadrature.Lazy | None:
            return None if program is None else quadrature.remembered(lambda: program(inputs)[0])

        low, high, *marks = map(lazily, self._marks)
        integrand = self._body.along(inputs)
        terms = [program.along(inputs) for program in self._bumps]
        cuts = quadrature.with_peaks(terms, low, high, [m for m in marks if m])
        return (total if self.discrete else quadrature.integrate)(
            integrand, low, high, cuts, len(self.bodies)
        )


def bumps(bodies: Sequence[sympy.Expr], variable: sympy.Symbol) -> list[sympy.Expr]:
    """The terms of sums that may have a narrow peak of their own, as the components of a mixture do."""

    def moving(product: sympy.Expr) -> list[sympy.Expr]:
        return [factor for factor in sympy.Mul.make_args(product) if variable in symbols_of(factor)]

    found: dict[sympy.Expr, None] = {}
    for body in (body for body in bodies if not body.has(sympy.Integral, sympy.Sum)):
        # Components may share a factor that was typed outside the sum, such as 1/x!.
        shared = [f for f in moving(body) if f.has(sympy.factorial, sympy.binomial, sympy.gamma)]
        shared = [f for f in shared if not f.as_base_exp()[0].is_Add]
        for term in (term for node in subexpressions(body) if node.is_Add for term in node.args):
            factors = moving(term)
            if any(not (e := f.as_base_exp()[1]).is_Rational or abs(e) > 20 for f in factors):
                whole = [*factors, *shared]
                if len(whole) > 1 or not all(
                    _is_linear(a, variable) for a in whole[0].args if a.has(variable)
                ):
                    found[sympy.Mul(*whole, evaluate=False)] = None
    return list(found)


def landmarks(bodies: Sequence[sympy.Expr], variable: sympy.Symbol) -> list[sympy.Expr]:
    """The zeros of the simple sums in `variable`: where kinks, poles and centres usually are."""
    found: dict[sympy.Expr, None] = {}
    for node in subexpressions(*bodies):
        if node.is_Relational or isinstance(node, sympy.Max | sympy.Min):
            node = node.args[0] - node.args[1]
        elif isinstance(node, sympy.Abs | sympy.sign | sympy.Heaviside):
            node = node.args[0]
        elif not node.is_Add:
            continue
        if variable in symbols_of(node) and (zero := _zero_of(node, variable, sympy.S.Zero)) is not None:
            found[zero] = None
    return list(found)


def _zero_of(expr: sympy.Expr, variable: sympy.Symbol, level: sympy.Expr) -> sympy.Expr | None:
    """A solution of expr = level, by undoing one operation after another."""
    if _is_linear(expr, variable):
        return (level - replace_symbols(expr, {variable: sympy.S.Zero})) / differentiate(expr, variable)
    inner, *others = [arg for arg in expr.args if variable in symbols_of(arg)]
    fixed = [arg for arg in expr.args if arg is not inner]
    if (
        others
        or (level == 0 and (expr.is_Pow or expr.func is sympy.exp))
        or (level.is_negative and expr.is_Pow)
    ):
        return None
    if expr.is_Add or expr.is_Mul:
        return _zero_of(
            inner, variable, level - sympy.Add(*fixed) if expr.is_Add else level / sympy.Mul(*fixed)
        )
    if expr.is_Pow and inner is expr.base:
        return _zero_of(inner, variable, sympy.Pow(level, 1 / expr.exp, evaluate=False))
    undo = {sympy.log: sympy.exp, sympy.exp: sympy.log}.get(expr.func)
    return undo and _zero_of(inner, variable, undo(level, evaluate=False))


def _is_linear(expr: sympy.Expr, variable: sympy.Symbol) -> bool:
    moving = [arg for arg in expr.args if variable in symbols_of(arg)]
    if expr.is_Add or (expr.is_Mul and len(moving) == 1):
        return all(_is_linear(arg, variable) for arg in moving)
    return bool(expr == variable)
