"""The kinds of number that a kernel runs on: one Python float, arrays of doubles, and extended precision.

A kernel is `kernel(f, *arguments) -> (values, errors, sure)`. Errors are relative, in units of
`f.unit`, and hold only where `sure`: where nothing came near to overflow, underflow or a wrong sign.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from infogeo_sym.export.numerics.runtime.interpolation import Interpolant
from infogeo_sym.export.numerics.runtime.special import (
    besselk,
    polygammas,
    wide_besseli,
    wide_erf,
    wide_erfc,
    wide_loggamma,
)

Kernel = Callable[..., tuple[Any, Any, Any]]

_ELEMENTARY = "sqrt exp expm1 log log1p sin cos tan sinh cosh tanh"
_INVERSES = "sin cos tan sinh cosh tanh"
_least, _greatest = np.minimum.reduce, np.maximum.reduce


class Doubles:
    """NumPy arrays of doubles. A function that is not defined here is SciPy's."""

    kind: Any = np.float64
    reach = 1  # the range of exponents, in units of a double's
    coarse = 1.0  # the unit roundoff of SciPy's functions, in units of this one
    stirling = 0.0  # the weight of the rounding in Stirling's series, where Γ comes from that
    polygammas, besselk = polygammas, besselk

    def __init__(self) -> None:
        self.number = functools.cache(self.kind)
        self.one, self.tiny = self.kind(1), self.kind(np.finfo(self.kind).tiny)
        self.unit = float(np.finfo(self.kind).eps) / 2
        self.bounds = functools.cache(lambda bits: [self.kind(2) ** (s * bits * self.reach) for s in (-1, 1)])
        library = math if self.kind is float else np
        for name in _ELEMENTARY.split():
            setattr(self, name, getattr(library, name))
        for name in _INVERSES.split():
            setattr(self, "a" + name, getattr(library, ("a" if library is math else "arc") + name))
        self.power: Any = math.pow if library is math else np.power
        self.sign: Any = (lambda x: float((x > 0) - (x < 0))) if library is math else np.sign

    def __getattr__(self, name: str) -> Any:
        function = self.special(name)
        setattr(self, name, function)
        return function

    def special(self, name: str) -> Any:
        import scipy.special  # slow to import, and most formulas do without

        return getattr(scipy.special, name)

    def decay(self, x: Any, error: Any) -> tuple[Any, Any]:
        """exp(x) and its relative error, given the absolute error of x. For integrands.

        A tiny value is raised to a floor and marked as wholly uncertain, so that one fast-falling term does
        not spoil the rest. Far below the floor it is NaN: that term may have a peak between the nodes.
        """
        floor = -250.0 * self.reach
        known = (x > 12 * floor) & (error * self.unit < 1e-4)
        value = np.where(known, np.exp(np.maximum(x, floor)), np.nan)
        return value, np.where(x > floor, error + 2, 1.01 / self.unit)

    def besseli(self, order: Any, x: Any) -> Any:
        if not isinstance(order, int):
            return self.iv(order, x)
        return (self.i1e(x) if order else self.i0e(x)) * self.exp(abs(x))

    def tabulated(self, kernel: Kernel, x: Any) -> tuple[Any, Any]:
        """The first value of a kernel of one positive argument, and its error."""
        return _interpolant(kernel).many(x)

    # Each test is plainly True when a whole array passes, which two reductions show faster than a mask.

    def positive(self, x: Any, bits: int = 0) -> Any:
        if not bits:
            return self.holds(x > 0)
        low, high = self.bounds(bits)
        if x.ndim and _least(x, None) > low and _greatest(x, None) < high:
            return True
        return (x > low) & (x < high)

    def nonzero(self, x: Any, bits: int = 0) -> Any:
        return self.positive(abs(x), bits) if bits else self.holds(x != 0)

    def moderate(self, x: Any, bits: int) -> Any:
        sized = self.positive(abs(x), bits)
        return sized is True or sized | (x == 0)

    def holds(self, mask: Any) -> Any:
        return mask if type(mask) is not np.ndarray else bool(np.count_nonzero(mask) == mask.size) or mask

    def finite(self, x: Any) -> Any:
        return self.holds(np.isfinite(x))

    def below(self, error: Any, tolerance: float) -> Any:
        limit = tolerance / self.unit
        if type(error) is self.kind:
            return error < limit
        return bool(_greatest(error, None) < limit) or np.less(error, limit)

    def piecewise(
        self, pieces: tuple[tuple[Any, Kernel], ...], arguments: tuple[Any, ...]
    ) -> tuple[Any, Any]:
        """The value and error of the first piece whose condition holds; the others may be anything there."""
        value = error = self.one * np.nan
        for condition, kernel in reversed(pieces):
            (found,), (bound,), sure = kernel(self, *arguments)
            value = np.where(condition, np.where(sure, found, np.nan), value)
            error = np.where(condition, bound, error)
        return value, error


class Floats(Doubles):
    """One Python float, which is twenty times faster than an array of one."""

    kind = float

    def special(self, name: str) -> Any:
        from scipy.special import cython_special

        return getattr(cython_special, name)

    def tabulated(self, kernel: Any, x: float) -> tuple[float, float]:
        return (kernel.__dict__.get("interpolant") or _interpolant(kernel)).one(x)

    def zeta(self, s: float, a: float) -> float:
        return float(DOUBLES.zeta(s, a))

    def besselk(self, n: int, order: float, x: float) -> float:
        with np.errstate(all="ignore"):
            return float(besselk(self, n, order, x))


class Extended(Doubles):
    """Long doubles: on x86, 11 more bits and sixteen times the range of exponents."""

    kind = np.longdouble
    reach = np.finfo(np.longdouble).maxexp // 1024
    coarse = float(np.finfo(np.float64).eps / np.finfo(np.longdouble).eps)
    besseli = staticmethod(wide_besseli)  # type: ignore[assignment]
    erf, erfc, gammaln = staticmethod(wide_erf), staticmethod(wide_erfc), staticmethod(wide_loggamma)
    stirling = 16.0

    def __init__(self) -> None:
        super().__init__()
        self.unit = max(self.unit, 2.0**-64)  # the series and constants go no further, though some types do

    def tabulated(self, kernel: Kernel, x: Any) -> tuple[Any, Any]:
        (value, _), (error, _), sure = kernel(self, x)
        return np.where(sure, value, np.nan)[()], error

    def gamma(self, x: Any) -> Any:
        return np.exp(wide_loggamma(x))

    def special(self, name: str) -> Any:
        function = super().special(name)

        def narrowed(x: Any) -> Any:
            return np.where((x == 0) | (abs(x) > 1e-290), x, np.nan).astype(float)

        return lambda *arguments: narrowed(function(*map(narrowed, arguments))).astype(self.kind)


def _interpolant(kernel: Any) -> Interpolant:
    """It is kept on the kernel, and so lives as long as the numeric function does."""
    if not hasattr(kernel, "interpolant"):
        kernel.interpolant = Interpolant(EXTENDED, kernel)
    return kernel.interpolant


FLOATS, DOUBLES, EXTENDED = Floats(), Doubles(), Extended()
