"""SymPy functions for the derivatives of special functions in their order, which SymPy lacks.

The first argument is the number of derivatives: `besselk_d(2, p, z)` is ∂²K_p(z)/∂p².
"""

from __future__ import annotations

from typing import Any, ClassVar

import sympy


class OrderDerivative(sympy.Function):
    """∂ⁿf(s, ...)/∂sⁿ, where f is `plain`."""

    plain: ClassVar[Any]
    is_real = True

    @classmethod
    def eval(cls, n: sympy.Expr, *args: sympy.Expr) -> sympy.Expr | None:
        return cls.plain(*args) if n == 0 else None

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        n, *args = self.args
        return self.func(n + 1, *args) if argindex == 2 else self.slope(n, *args)

    @classmethod
    def slope(cls, *args: sympy.Expr) -> sympy.Expr:
        """The derivative in the last argument."""
        raise NotImplementedError

    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        from infogeo_sym.algebra.balls import as_float  # balls evaluates these classes, so imports them

        return None if self.free_symbols else as_float(self, prec)


class besselk_d(OrderDerivative):
    """∂ⁿK_ν(z)/∂νⁿ."""

    plain = sympy.besselk

    @classmethod
    def slope(cls, *args: sympy.Expr) -> sympy.Expr:
        n, order, z = args
        return -(cls(n, order - 1, z) + cls(n, order + 1, z)) / 2


class besseli_d(OrderDerivative):
    """∂ⁿI_ν(z)/∂νⁿ."""

    plain = sympy.besseli

    @classmethod
    def slope(cls, *args: sympy.Expr) -> sympy.Expr:
        n, order, z = args
        return (cls(n, order - 1, z) + cls(n, order + 1, z)) / 2


class uppergamma_d(OrderDerivative):
    """∂ⁿΓ(s, z)/∂sⁿ = ∫_z^∞ t^(s−1) logⁿ(t) e^(−t) dt."""

    plain = sympy.uppergamma

    @classmethod
    def slope(cls, *args: sympy.Expr) -> sympy.Expr:
        n, s, z = args
        return -(z ** (s - 1)) * sympy.log(z) ** n * sympy.exp(-z)


class lowergamma_d(OrderDerivative):
    """∂ⁿγ(s, z)/∂sⁿ = ∫_0^z t^(s−1) logⁿ(t) e^(−t) dt."""

    plain = sympy.lowergamma

    @classmethod
    def slope(cls, *args: sympy.Expr) -> sympy.Expr:
        return -uppergamma_d.slope(*args)


class polylog_d(OrderDerivative):
    """∂ⁿLi_s(z)/∂sⁿ."""

    plain = sympy.polylog

    @classmethod
    def slope(cls, *args: sympy.Expr) -> sympy.Expr:
        n, s, z = args
        return cls(n, s - 1, z) / z


class zeta_d(OrderDerivative):
    """∂ⁿζ(s, a)/∂sⁿ for Hurwitz's ζ; a = 1 gives Riemann's."""

    plain = sympy.zeta

    @classmethod
    def slope(cls, *args: sympy.Expr) -> sympy.Expr:
        n, s, a = args
        return -s * cls(n, s + 1, a) - (n * cls(n - 1, s + 1, a) if n else 0)


BY_PLAIN: dict[Any, type[OrderDerivative]] = {cls.plain: cls for cls in OrderDerivative.__subclasses__()}


def order_form(expr: sympy.Expr) -> tuple[type[OrderDerivative], int, sympy.Expr, sympy.Expr] | None:
    """(class, n, order, argument) if `expr` is one of these functions or its plain form."""
    if isinstance(expr, OrderDerivative):
        return type(expr), int(expr.args[0]), expr.args[1], expr.args[2]
    if expr.func in BY_PLAIN:
        return BY_PLAIN[expr.func], 0, expr.args[0], expr.args[1] if len(expr.args) > 1 else sympy.S.One
    return None
