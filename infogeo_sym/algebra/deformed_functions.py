"""The q- and κ-logarithm and exponential as SymPy functions, and the constant c_m of the q-escorts."""

from __future__ import annotations

from typing import Any, ClassVar

import sympy
from flint import arb
from sympy import Eq, Expr, Piecewise, S
from sympy.codegen.cfunctions import expm1, log1p

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.ball_functions import NAN

# Heights of rationals past which a value stays unevaluated: SymPy takes exact powers and roots by factoring.
LARGEST_ARGUMENT, LARGEST_PARAMETER = 10**12, 100
MOST_FACTORS = 1_000  # of c_m, multiplied out as soon as m is a number


class Typeset(sympy.Function):
    """A function that is written as a head with a subscript."""

    def latex_parts(self) -> tuple[str, Expr | None, tuple[Expr, ...]]:
        """The head's markup, the subscript and the arguments."""
        raise NotImplementedError

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        head, index, args = self.latex_parts()
        scripts = ("" if index is None else f"_{{{printer._print(index)}}}") + (f"^{{{exp}}}" if exp else "")
        return rf"{head}{scripts}\left({', '.join(map(printer._print, args))}\right)"


class Deformed(Typeset):
    """f(x, parameter), which is `classical` where the parameter is `neutral`."""

    nargs = 2
    classical: ClassVar[Any]
    neutral: ClassVar[int]

    @classmethod
    def eval(cls, x: Expr, parameter: Expr) -> Expr | None:
        if (parameter - cls.neutral).is_zero:
            return cls.classical(x)
        if (x - int(cls.classical is sympy.log)).is_zero:
            return S(int(cls.classical is sympy.exp))
        if isinstance(x, Deformed) and x.neutral == cls.neutral and x.args[1] == parameter:
            inner = x.args[0]
            whole = cls.neutral == 0 or (1 + (1 - parameter) * inner).is_positive
            if (cls.classical, x.classical) == (sympy.exp, sympy.log) and inner.is_positive:
                return inner
            if (cls.classical, x.classical) == (sympy.log, sympy.exp) and whole and inner.is_real:
                return inner
        if not (x.is_comparable and parameter.is_comparable):
            return None
        floats = x.atoms(sympy.Float) | parameter.atoms(sympy.Float)
        if not floats:
            plain = cls(x, parameter, evaluate=False)
            bounds = ((x, LARGEST_ARGUMENT), (parameter, LARGEST_PARAMETER))
            if all(max(abs(r.p), r.q) <= most for value, most in bounds for r in value.atoms(sympy.Rational)):
                return plain._eval_expand_func()
            return plain._exceptional()
        bits = min(number._prec for number in floats)
        exact = cls(
            *(a.xreplace({f: sympy.Rational(f) for f in floats}) for a in (x, parameter)), evaluate=False
        )
        return exact._eval_evalf(bits)

    def in_elementary_terms(self) -> Expr:
        """An equal formula wherever the value is finite; at the neutral parameter, in the limit."""
        raise NotImplementedError

    def for_floats(self) -> Expr:
        """A formula that keeps its digits near the neutral parameter, and at it."""
        raise NotImplementedError

    def _eval_rewrite_as_Piecewise(self, *args: Expr, **_: Any) -> Expr:
        plain = self.func(*args, evaluate=False)
        special = plain._exceptional()
        return plain.in_elementary_terms() if special is None else special

    def _eval_rewrite_as_Pow(self, *args: Expr, **_: Any) -> Expr:
        return self._eval_rewrite_as_Piecewise(*args)

    def analytic(self) -> Expr:
        """The formula in exp and log that holds near the neutral parameter, where there is no cut-off."""
        return self.in_elementary_terms()

    def _for_limits(self, x: sympy.Symbol) -> Expr:
        """An equal formula as x → 0. SymPy's own series would differentiate at the 0/0 without end."""
        value, parameter = self.args
        if parameter.subs(x, 0) == self.neutral and value.subs(x, 0).is_finite is not False:
            return self.analytic()
        return self._eval_expand_func()

    def _eval_nseries(self, x: sympy.Symbol, n: int, logx: Any, cdir: int = 0) -> Expr:
        if not self.args[1].has(x):
            return super()._eval_nseries(x, n, logx, cdir)
        return self._for_limits(x).nseries(x, n=n + 1, logx=logx, cdir=cdir) + sympy.Order(x**n, x)

    def _eval_as_leading_term(self, x: sympy.Symbol, logx: Any, cdir: int) -> Expr:
        if not self.args[1].has(x):
            return super()._eval_as_leading_term(x, logx=logx, cdir=cdir)
        if not self.args[0].has(x) and self.args[1].subs(x, 0).is_finite is not False:
            value = self.subs(x, 0)
            if not (value.is_zero or value.is_infinite):
                return value
        return self._for_limits(x).as_leading_term(x, logx=logx, cdir=cdir)

    def _eval_is_meromorphic(self, x: sympy.Symbol, a: Expr) -> bool | None:
        return None

    def _eval_rewrite_as_tractable(self, *args: Expr, **_: Any) -> Expr:
        return self._eval_rewrite_as_Piecewise(*args)

    def _eval_expand_func(self, **_: Any) -> Expr:
        return self._eval_rewrite_as_Piecewise(*self.args)

    def _eval_evalf(self, prec: int) -> Expr | None:
        if self.free_symbols:
            return None
        if any(arg.is_infinite for arg in self.args):
            return self._eval_expand_func()
        special = self._exceptional()
        return balls.as_float(self, prec) if special is None else special

    def _exceptional(self) -> Expr | None:
        """The value, if it is infinite or cut off, or there is none."""
        return S.NaN if self.classical is sympy.log and self.args[0].is_negative else None

    def latex_parts(self) -> tuple[str, Expr | None, tuple[Expr, ...]]:
        return r"\ln" if self.classical is sympy.log else r"\exp", self.args[1], self.args[:1]

    def _code(self, printer: Any) -> str:
        return f"({printer._print(self.for_floats())})"

    _numpycode = _pythoncode = _mpmathcode = _jaxcode = _ccode = _cxxcode = _code


def _guarded(gap: Expr) -> Expr:
    """The gap, or 1 where it is zero: array code evaluates the branches that it does not use."""
    return gap + Piecewise((1, Eq(gap, 0)), (0, True))


class log_q(Deformed):
    """ln_q x = (x^(1−q) − 1)/(1 − q).

    >>> log_q(4, sympy.Rational(1, 2))
    2
    """

    classical, neutral = sympy.log, 1

    def in_elementary_terms(self) -> Expr:
        x, q = self.args
        return (x ** (1 - q) - 1) / (1 - q)

    def _exceptional(self) -> Expr | None:
        x, q = self.args
        return -S.Infinity if x.is_zero and (q - 1).is_nonnegative else super()._exceptional()

    def for_floats(self) -> Expr:
        x, q = self.args
        gap = _guarded(1 - q)
        return Piecewise((sympy.log(x), Eq(q, 1)), (expm1(gap * sympy.log(x), evaluate=False) / gap, True))

    def fdiff(self, argindex: int = 1) -> Expr:
        x, q = self.args
        return x**-q if argindex == 1 else (self - x ** (1 - q) * sympy.log(x)) / (1 - q)

    @classmethod
    def on_balls(cls, x: arb, q: arb) -> arb:
        if x.is_zero():
            return 1 / (q - 1) if q < 1 else NAN
        return x.log() if q == 1 else ((1 - q) * x.log()).expm1() / (1 - q)


class exp_q(Deformed):
    """exp_q x = [1 + (1 − q)x]^(1/(1−q)). Beyond the bracket's zero it is 0 for q < 1 and ∞ for q > 1.

    >>> exp_q(2, sympy.Rational(1, 2)), exp_q(-3, sympy.Rational(1, 2)), exp_q(1, 2)
    (4, 0, oo)
    """

    classical, neutral = sympy.exp, 1

    @property
    def bracket(self) -> Expr:
        return 1 + (1 - self.args[1]) * self.args[0]

    def _cut_off(self, inside: Expr) -> Expr:
        return Piecewise((inside, self.bracket > 0), (0, self.args[1] < 1))

    def analytic(self) -> Expr:
        return sympy.exp(sympy.log(self.bracket) / (1 - self.args[1]))

    def in_elementary_terms(self) -> Expr:
        return self._cut_off(self.bracket ** (1 / (1 - self.args[1])))

    def _eval_rewrite_as_Piecewise(self, *args: Expr, **_: Any) -> Expr:
        bracket, q = exp_q(*args, evaluate=False).bracket, args[1]
        return Piecewise((bracket ** (1 / (1 - q)), bracket > 0), (0, q < 1), (S.Infinity, True))

    def _exceptional(self) -> Expr | None:
        gap = self.args[1] - 1
        if not self.bracket.is_nonpositive:
            return None
        return S.Infinity if gap.is_positive else S.Zero if gap.is_negative else None

    def for_floats(self) -> Expr:
        x, q = self.args
        beyond = self.bracket <= 0  # false for NaN, which must come through
        rise = Piecewise((0, beyond), ((1 - q) * x, True))
        inside = sympy.exp(log1p(rise, evaluate=False) / _guarded(1 - q))
        cut = Piecewise((0, q < 1), (S.Infinity, True))
        return Piecewise((sympy.exp(x), Eq(q, 1)), (cut, beyond), (inside, True))

    def fdiff(self, argindex: int = 1) -> Expr:
        x, q = self.args
        if argindex == 2:
            return self._cut_off(self * (sympy.log(self.bracket) / (1 - q) - x / self.bracket) / (1 - q))
        # Beyond the cut-off 0**q is right for the first derivative alone, and only if q > 0.
        return self**q if (q - 1).is_positive or self.bracket.is_positive else self._cut_off(self**q)

    @classmethod
    def on_balls(cls, x: arb, q: arb) -> arb:
        if q == 1:
            return x.exp()
        rise = (1 - q) * x
        if rise > -1:
            return (rise.log1p() / (1 - q)).exp()
        if not (q < 1 and rise.is_finite()):
            return NAN
        return arb(0) if rise <= -1 else arb(0).union((1 + rise).abs_upper() ** (1 / (1 - q)))


class log_kappa(Deformed):
    """ln_κ x = (x^κ − x^−κ)/(2κ).

    >>> log_kappa(4, sympy.Rational(1, 2))
    3/2
    """

    classical, neutral = sympy.log, 0

    def in_elementary_terms(self) -> Expr:
        x, kappa = self.args
        return (x**kappa - x**-kappa) / (2 * kappa)

    def _exceptional(self) -> Expr | None:
        return -S.Infinity if self.args[0].is_zero else super()._exceptional()

    def for_floats(self) -> Expr:
        x, kappa = self.args
        return Piecewise(
            (sympy.log(x), Eq(kappa, 0)), (sympy.sinh(kappa * sympy.log(x)) / _guarded(kappa), True)
        )

    def fdiff(self, argindex: int = 1) -> Expr:
        x, kappa = self.args
        mean = (x**kappa + x**-kappa) / 2
        return mean / x if argindex == 1 else (mean * sympy.log(x) - self) / kappa

    @classmethod
    def on_balls(cls, x: arb, kappa: arb) -> arb:
        return x.log() if kappa.is_zero() else (kappa * x.log()).sinh() / kappa


class exp_kappa(Deformed):
    """exp_κ x = (κx + √(1 + κ²x²))^(1/κ).

    >>> exp_kappa(sympy.Rational(3, 2), sympy.Rational(1, 2))
    4
    """

    classical, neutral = sympy.exp, 0

    def in_elementary_terms(self) -> Expr:
        x, kappa = self.args
        return (kappa * x + sympy.sqrt(1 + kappa**2 * x**2)) ** (1 / kappa)

    def for_floats(self) -> Expr:
        x, kappa = self.args
        return sympy.exp(Piecewise((x, Eq(kappa, 0)), (sympy.asinh(kappa * x) / _guarded(kappa), True)))

    def fdiff(self, argindex: int = 1) -> Expr:
        x, kappa = self.args
        root = sympy.sqrt(1 + kappa**2 * x**2)
        return self / root if argindex == 1 else self * (x / root - sympy.asinh(kappa * x) / kappa) / kappa

    @classmethod
    def on_balls(cls, x: arb, kappa: arb) -> arb:
        return (x if kappa.is_zero() else (kappa * x).asinh() / kappa).exp()


class escort_factor(Typeset):
    """c_m = ∏_{k=1}^{m−1} (kq − k + 1), so that the q-escort of order m is c_m p^(mq − m + 1).

    >>> q = sympy.Symbol("q")
    >>> escort_factor(3, q)
    q*(2*q - 1)
    """

    nargs = 2
    is_real = True

    @classmethod
    def eval(cls, order: Expr, q: Expr) -> Expr | None:
        shift, rest = order.as_coeff_Add()
        if q == 1:
            return S.One
        if shift.is_Integer and int(rest != 0) <= shift <= MOST_FACTORS:
            steps = (sympy.expand((rest + k) * (q - 1) + 1) for k in range(shift))
            return sympy.Mul(*steps, cls(rest, q) if rest != 0 else 1)
        return None

    def _eval_rewrite_as_Product(self, order: Expr, q: Expr, **_: Any) -> Expr:
        k = sympy.Dummy("k", integer=True)
        return sympy.Product(k * q - k + 1, (k, 1, order - 1))

    def latex_parts(self) -> tuple[str, Expr | None, tuple[Expr, ...]]:
        return "c", self.args[0], self.args[1:]

    @classmethod
    def on_balls(cls, order: arb, q: arb) -> arb:
        count = order.unique_fmpz()
        if count is None or not 0 <= count <= 100 * MOST_FACTORS:
            return NAN
        value = arb(1)
        for k in range(1, int(count)):
            value *= k * (q - 1) + 1
        return value
