"""Values of expressions at exact points, with the precision raised until the digits are confirmed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

import mpmath
import sympy
from flint import arb, fmpq

from infogeo_sym import limits
from infogeo_sym.algebra.calculus import symbols_of
from infogeo_sym.algebra.lock import precision
from infogeo_sym.algebra.program import Inputs, Program
from infogeo_sym.errors import DomainError, PrecisionError

Point = Mapping[sympy.Symbol, sympy.Expr]


@lru_cache(maxsize=2048)
def compiled(exprs: tuple[sympy.Basic, ...]) -> Program:
    """The program for some expressions, with their free symbols as its inputs."""
    symbols = frozenset().union(*map(symbols_of, exprs))
    return Program(exprs, sorted(symbols, key=lambda s: (s.name, getattr(s, "dummy_index", 0))))


def inputs(program: Program, point: Point, nudge: fmpq | None = None) -> Inputs:
    """The point as a program's inputs. A `nudge` moves its non-integer symbols in a fixed skew direction."""
    if missing := [symbol.name for symbol in program.symbols if symbol not in point]:
        raise DomainError(f"give a value for {', '.join(missing)}")

    def ball(k: int, symbol: sympy.Symbol) -> arb:
        value = point[symbol]
        x = arb(fmpq(value.p, value.q)) if value.is_Rational else compiled((value,))(list)[0]
        return (
            x
            if nudge is None or symbol.is_integer
            else x + (1 if x.is_zero() else abs(x)) * nudge * fmpq(7 + k * k, 11 + 3 * k)
        )

    return lambda: [ball(k, symbol) for k, symbol in enumerate(program.symbols)]


def enclosures(
    exprs: Sequence[sympy.Basic], point: Point, bits: int = 64, ceiling: int = 1024
) -> Iterator[list[arb]]:
    """Balls around the values, at `bits` and then at twice as many until the `ceiling`."""
    program = compiled(tuple(exprs))
    while True:
        with precision(bits):
            values = program(inputs(program, point))
        yield values
        if bits >= ceiling:
            return
        bits = min(2 * bits, ceiling)


def sign_at(expr: sympy.Expr, point: Point, ceiling: int = 1024) -> int | None:
    """The sign at a point: 0 if no ball up to the `ceiling` excludes zero, None if there is no real value."""
    if compiled((expr,)).has_integrals:
        ceiling = min(ceiling, 128)
    for doublings, (value,) in enumerate(enclosures([expr], point, ceiling=ceiling)):
        if doublings == 3 and not value.is_finite():
            break
        if value.is_zero() or value > 0 or value < 0:
            return 0 if value.is_zero() else 1 if value > 0 else -1
    return 0 if value.is_finite() else None


def holds(condition: sympy.Basic, point: Point) -> bool:
    """Whether a SymPy boolean holds at a point. Two sides that no precision tells apart are equal."""
    if isinstance(condition, sympy.And | sympy.Or):
        return (all if isinstance(condition, sympy.And) else any)(
            holds(part, point) for part in condition.args
        )
    if isinstance(condition, sympy.Not):
        return not holds(condition.args[0], point)
    if not isinstance(condition, sympy.Rel):
        return bool(condition)
    left, right = (point.get(side, side) for side in condition.args)
    if left.is_Rational and right.is_Rational:
        sign: int | None = (left.p * right.q > right.p * left.q) - (left.p * right.q < right.p * left.q)
    else:
        sign = sign_at(condition.lhs - condition.rhs, point, 8192)
    return sign is not None and sign in _SIGNS[condition.rel_op]


_SIGNS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)}


def approximate(expr: sympy.Expr, point: Point) -> Fraction | None:
    """The value to about 12 digits, or None if it is not a real number of moderate size."""
    for (value,) in enclosures([expr], point, ceiling=256):
        if value.is_finite() and value.rel_accuracy_bits() > 40:
            break
    if not value.is_finite():
        return None
    mantissa, exponent = map(int, value.mid().man_exp())
    return mantissa * Fraction(2) ** exponent if abs(exponent) < 5000 else None


def confirmed(
    exprs: Sequence[sympy.Expr], point: Point, bits: int, is_zero: Callable[[int], bool] = lambda _: False
) -> list[arb]:
    """The values, each to a relative accuracy of `bits`; at a removable singularity, the limit.

    A ball that keeps zero inside it is zero if `is_zero(position)` proves so, or once it has shrunk
    through every precision up to the ceiling.
    """
    found: dict[int, arb] = {}
    working, nudged, rounds = bits + 40, False, 0
    while pending := [k for k in range(len(exprs)) if k not in found]:
        program = compiled(tuple(exprs[k] for k in pending))
        ceiling = 3 * bits + 200 if program.has_integrals else max(limits.WORKING_BITS // 4, 4 * bits)
        with precision(working):
            values = _limits(program, point, working) if nudged else program(inputs(program, point))
        for k, value in zip(pending, values, strict=True):
            around_zero = value.is_finite() and value.contains(0)
            if value.is_finite() and value.rel_accuracy_bits() >= bits:
                found[k] = value
            elif around_zero and (
                (rounds == 1 and is_zero(k)) or (working >= ceiling and value.rad() < arb(2) ** -bits)
            ):
                found[k] = arb(0)
            elif working >= ceiling:
                if value.is_finite() and not nudged:  # sides that never agree mean a pole or a jump
                    raise PrecisionError(f"{ceiling} bits did not confirm the digits asked; ask for fewer")
                raise DomainError("the formula is infinite or not real at this point")
        rounds += 1
        if rounds == 2 and not program.has_integrals:
            nudged = any(not value.is_finite() for value in values)
        working = min(2 * working, ceiling)
    return [found[k] for k in range(len(exprs))]


def _limits(program: Program, point: Point, working: int) -> list[arb]:
    """Balls that hold the value if it is finite, or else the values on both sides of the point."""
    step = fmpq(1, 2 ** (working // 8))
    at, above, below, nearer = (program(inputs(program, point, n)) for n in (None, step, -step, step / 3))
    return [
        value if value.is_finite() else _widened(a.union(b).union(c))
        for value, a, b, c in zip(at, above, below, nearer, strict=True)
    ]


def _widened(hull: arb) -> arb:
    """At a kink, such as a point's distance from itself, the limit lies just beyond the values around it."""
    return hull + arb(0, 4 * hull.rad())


def to_mpf(value: arb) -> mpmath.mpf:
    """The midpoint, exactly and whatever mpmath's precision is."""
    mantissa, exponent = value.mid().man_exp()
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)))


def evaluate(
    exprs: Sequence[sympy.Expr], point: Point, digits: int, is_zero: Callable[[int], bool] = lambda _: False
) -> list[mpmath.mpf]:
    """The values as mpmath numbers, right to `digits` significant digits."""
    bits = math.ceil(digits * math.log2(10)) + 4
    return [to_mpf(value) for value in confirmed(exprs, point, bits, is_zero)]


@lru_cache(maxsize=1024)
def as_float(expr: sympy.Expr, bits: int) -> sympy.Expr:
    """A numeric expression as a SymPy Float, for `evalf` of this package's own functions."""
    return sympy.Float(to_mpf(confirmed([expr], {}, bits)[0]), precision=bits)


def signed(value: mpmath.mpf | None, sign: int) -> mpmath.mpf:
    """±value without rounding it to mpmath's precision; None is zero."""
    return (
        mpmath.mpf(0) if value is None or not sign else value if sign > 0 else mpmath.fneg(value, exact=True)
    )
