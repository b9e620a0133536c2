"""Differentiation and substitution on SymPy expressions, for real symbols and in bounded time.

These keep an expression as it was typed, kinks and all. A derivative holds away from the kinks.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from functools import lru_cache

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from infogeo_sym.algebra.functions import order_form
from infogeo_sym.errors import UnsupportedError

STEPS = (sympy.sign, sympy.Heaviside, sympy.floor, sympy.ceiling, sympy.KroneckerDelta)

# SymPy evaluates these at a large integer by a loop or a product that long.
EAGER = (
    sympy.polygamma,
    sympy.gamma,
    sympy.loggamma,
    sympy.factorial,
    sympy.binomial,
    sympy.beta,
    sympy.harmonic,
    sympy.zeta,
    sympy.uppergamma,
    sympy.lowergamma,
    sympy.expint,
    sympy.polylog,
    sympy.RisingFactorial,
    sympy.FallingFactorial,
)


@lru_cache(maxsize=1 << 16)
def symbols_of(expr: sympy.Basic) -> frozenset[Symbol]:
    """The free symbols, found once for each shared subexpression."""
    if expr.is_Atom or hasattr(expr, "bound_symbols") or isinstance(expr, sympy.Derivative):
        return frozenset(expr.free_symbols)
    return frozenset().union(*map(symbols_of, expr.args))


def subexpressions(*exprs: sympy.Basic) -> list[sympy.Basic]:
    """Every distinct subexpression, outermost first."""
    seen = dict.fromkeys(exprs)
    queue = list(seen)
    for expr in queue:
        for arg in expr.args:
            if arg not in seen:
                seen[arg] = None
                queue.append(arg)
    return queue


def replace_symbols(expr: sympy.Basic, values: Mapping[Symbol, Expr]) -> sympy.Basic:
    """Put values for free symbols all at once, leaving special functions of large numbers unevaluated."""
    done: dict[sympy.Basic, sympy.Basic] = dict(values)

    def visit(node: sympy.Basic) -> sympy.Basic:
        if node not in done:
            done[node] = node if symbols_of(node).isdisjoint(values) else rebuild(node)
        return done[node]

    def rebuild(node: sympy.Basic) -> sympy.Basic:
        if isinstance(node, sympy.Derivative | sympy.Subs):
            return node.subs(values, simultaneous=True)
        if isinstance(node, sympy.Integral | sympy.Sum):
            incoming = frozenset().union(*map(symbols_of, values.values()))
            fresh = {v: v.as_dummy() if v in incoming else v for v in node.variables}
            inner = {**values, **fresh}
            return node.func(*(replace_symbols(arg, inner) for arg in node.args))
        args = [visit(arg) for arg in node.args]
        large = any(arg.is_Rational and abs(arg) > 200 for arg in args[node.is_Pow :])
        if large and (isinstance(node, EAGER) or (node.is_Pow and args[0].is_number)):
            return node.func(*args, evaluate=False)
        return node.func(*args)

    return visit(expr)


@lru_cache(maxsize=1 << 16)
def differentiate(expr: Expr, symbol: Symbol) -> Expr:
    """∂expr/∂symbol. Integrals and sums are differentiated under the sign."""
    if symbol not in symbols_of(expr) or isinstance(expr, STEPS):
        return S.Zero
    if expr.is_Symbol:
        return S.One
    args = expr.args
    if expr.is_Add:
        return Add(*(differentiate(arg, symbol) for arg in args))
    if expr.is_Mul:
        slopes = [(k, differentiate(arg, symbol)) for k, arg in enumerate(args)]
        return Add(*(Mul(*args[:k], slope, *args[k + 1 :]) for k, slope in slopes if slope != 0))
    if expr.is_Pow and symbol not in symbols_of(expr.exp):
        return expr.exp * expr.base ** (expr.exp - 1) * differentiate(expr.base, symbol)
    if expr.is_Pow or _gamma_factors(expr):
        return expr * log_derivative(expr, symbol)
    if isinstance(expr, sympy.log):
        return log_derivative(args[0], symbol)
    if isinstance(expr, sympy.Abs):
        return sympy.sign(args[0], evaluate=False) * differentiate(args[0], symbol)
    if isinstance(expr, sympy.Piecewise):
        return sympy.Piecewise(*((differentiate(value, symbol), when) for value, when in args))
    if isinstance(expr, sympy.Integral | sympy.Sum):
        return _under_the_sign(expr, symbol)
    if isinstance(expr, sympy.Derivative | sympy.Subs | sympy.core.function.AppliedUndef):
        return expr.diff(symbol)
    moving = [k for k, arg in enumerate(args) if symbol in symbols_of(arg)]
    return Add(*(_partial(expr, k) * differentiate(args[k], symbol) for k in moving))


def _partial(expr: Expr, k: int) -> Expr:
    if form := order_form(expr):
        cls, n, order, z = form
        return cls(n + 1, order, z) if k == (n > 0) else cls.slope(S(n), order, z)
    if isinstance(expr, sympy.expint):
        n, z = expr.args
        if k == 0:
            return sympy.log(z) * expr - z ** (n - 1) * _partial(sympy.uppergamma(1 - n, z), 0)
        return -sympy.expint(n - 1, z)
    try:
        slope = expr.fdiff(k + 1)
    except (sympy.core.function.ArgumentIndexError, AttributeError):
        slope = None
    if slope is None or isinstance(slope, sympy.Derivative | sympy.Subs) or slope.has(sympy.meijerg):
        raise UnsupportedError(
            f"the derivative of {expr} in its argument {k + 1} has no closed form; "
            "make the symbols there constants, or write the function as an Integral or Sum"
        )
    return slope


@lru_cache(maxsize=1 << 16)
def log_derivative(expr: Expr, symbol: Symbol) -> Expr:
    """∂ log|expr| / ∂symbol, as a sum over the factors."""
    if symbol not in symbols_of(expr):
        return S.Zero
    args = expr.args
    if expr.is_Mul:
        return Add(*(log_derivative(arg, symbol) for arg in args))
    if expr.is_Pow:
        outer = differentiate(expr.exp, symbol)
        return expr.exp * log_derivative(expr.base, symbol) + (
            outer * sympy.log(expr.base) if outer != 0 else 0
        )
    if isinstance(expr, sympy.exp):
        return differentiate(args[0], symbol)
    if isinstance(expr, sympy.Abs):
        return log_derivative(args[0], symbol)
    if isinstance(expr, sympy.Piecewise):
        return sympy.Piecewise(*((log_derivative(value, symbol), when) for value, when in args))
    if factors := _gamma_factors(expr):
        slopes = [(power * differentiate(z, symbol), z) for z, power in factors]
        return Add(*(slope * sympy.polygamma(0, z, evaluate=False) for slope, z in slopes if slope != 0))
    return differentiate(expr, symbol) / expr


def _gamma_factors(expr: Expr) -> list[tuple[Expr, int]]:
    """The arguments and powers of the gamma functions whose product is `expr`."""
    a, b = expr.args[0] if expr.args else expr, expr.args[-1] if expr.args else expr
    if isinstance(expr, sympy.gamma | sympy.factorial):
        return [(a + 1 if isinstance(expr, sympy.factorial) else a, 1)]
    if isinstance(expr, sympy.beta):
        return [(a, 1), (b, 1), (a + b, -1)]
    if isinstance(expr, sympy.binomial):
        return [(a + 1, 1), (b + 1, -1), (a - b + 1, -1)]
    if isinstance(expr, sympy.RisingFactorial):
        return [(a + b, 1), (a, -1)]
    if isinstance(expr, sympy.FallingFactorial):
        return [(a + 1, 1), (a - b + 1, -1)]
    return []


def _under_the_sign(expr: Expr, symbol: Symbol) -> Expr:
    """Leibniz's rule, for the outermost variable."""
    *inner_limits, (variable, low, high) = expr.limits
    body = expr.func(expr.function, *inner_limits) if inner_limits else expr.function
    for switch, jumps in switches(body):
        if jumps and {variable, symbol} <= symbols_of(switch):
            raise UnsupportedError(
                f"an integrand jumps where {switch} = 0, which moves with {symbol}, and its derivative would "
                "miss that; narrow the ranges so that the kink's place in the sample space is certain"
            )
    slope = S.Zero if variable == symbol else _product_rule(body, symbol)
    total = expr.func(slope, (variable, low, high)) if slope != 0 else S.Zero
    for end, sign in ((high, 1), (low, -1)):
        if symbol in symbols_of(end):
            if isinstance(expr, sympy.Sum):
                raise UnsupportedError(f"a sum cannot be differentiated in {symbol}, which bounds its range")
            total += sign * differentiate(end, symbol) * replace_symbols(body, {variable: end})
    return total


def _product_rule(body: Expr, symbol: Symbol) -> Expr:
    """The derivative, with the factors that never vanish kept outside, so that it stays small."""
    parts = Mul.make_args(body)
    weight = Mul(*(p for p in parts if isinstance(p, sympy.exp) or (p.is_Pow and not p.exp.is_Integer)))
    rest = Mul(*(p for p in parts if p not in Mul.make_args(weight)))
    if weight * rest != body:
        return differentiate(body, symbol)
    return weight * (rest * log_derivative(weight, symbol) + differentiate(rest, symbol))


@lru_cache(maxsize=1 << 12)
def switches(expr: Expr) -> tuple[tuple[Expr, bool], ...]:
    """The expressions at whose zeros `expr` changes formula, inner ones first, and whether it may jump
    there.
    """
    found: dict[Expr, bool] = {}
    for node in reversed(subexpressions(expr)):
        if node.is_Relational or isinstance(node, sympy.KroneckerDelta):
            found[node.args[0] - node.args[1]] = True
        elif isinstance(node, sympy.sign | sympy.Heaviside):
            found[node.args[0]] = True
        elif isinstance(node, sympy.floor | sympy.ceiling):
            found[sympy.sin(sympy.pi * node.args[0], evaluate=False)] = True
        elif isinstance(node, sympy.Abs):
            found.setdefault(node.args[0], False)
        elif isinstance(node, sympy.Max | sympy.Min):
            for a, b in itertools.combinations(node.args, 2):
                found.setdefault(a - b, False)
    return tuple(found.items())


def as_erfc(expr: Expr) -> tuple[Expr, Expr] | None:
    """(c, z) if a sum is c·erfc(z), as 1 + erf(t) and 2 − erfc(t) are; written so, it would cancel in the
    tail.
    """
    if len(expr.args) == 2:
        for constant, other in (expr.args, expr.args[::-1]):
            weight, rest = other.as_coeff_Mul()
            if constant.is_Rational and rest.func is sympy.erf and abs(weight) == abs(constant):
                return constant, -weight / constant * rest.args[0]
            if constant.is_Rational and rest.func is sympy.erfc and constant == -2 * weight:
                return -weight, -rest.args[0]
    return None


def elementary(expr: Expr) -> Expr:
    """With each function that defines `in_elementary_terms` written out, so that its kinks show."""
    written = expr.replace(
        lambda part: hasattr(part, "in_elementary_terms"), lambda part: part.in_elementary_terms()
    )
    return written.replace(lambda part: part.is_Relational and hasattr(part, "lts"), _without_modulus)


def _without_modulus(condition: sympy.Rel) -> sympy.Basic:
    """|u| < k as two plain inequalities, whose places can be solved for."""
    less = sympy.Lt if condition.rel_op in "<>" else sympy.Le
    small, large = condition.lts, condition.gts
    if isinstance(small, sympy.Abs):
        return sympy.And(*(less(side * small.args[0], large) for side in (1, -1)))
    if isinstance(large, sympy.Abs):
        return sympy.Or(*(less(small, side * large.args[0]) for side in (1, -1)))
    return condition
