"""Formulas as numeric functions that are right at every point of their domain."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from infogeo_sym import limits
from infogeo_sym.errors import InputError, LimitError, UnsupportedError
from infogeo_sym.export.formula import Formula
from infogeo_sym.export.numerics.task import Task

_ACCURACY = """Each entry has a relative error of at most 1e-12, or 1e-10 if it holds an integral or a sum.
A value beyond the range of the floats becomes 0 or ±inf."""
_TRACED = """
In single precision, the double result is rounded. Derivatives of any order are derived exactly, and are as
accurate. The work is done on the CPU."""
BACKENDS = {
    "numpy": _ACCURACY,
    "mpmath": "Each entry is right to `digits` digits, by default to mpmath's precision at the call.",
    "jax": _ACCURACY + _TRACED + " Under jit, a point outside the domain gives JAX's own runtime error.",
    "torch": _ACCURACY + _TRACED,
}


class NumericFunction:
    """f(*arguments), where `arguments` are the symbols in order. It pickles as its formulas."""

    # Each instance has its own `__call__`: one point can take less time than a method that passes it on.
    __slots__ = ("__call__", "__dict__", "__weakref__")
    __call__: Callable[..., Any]

    def __init__(self, task: Task, backend: str, outside: str, digits: int | None) -> None:
        self.task, self.options = task, (backend, outside, digits)
        self.__call__ = _builder(backend)(task, outside == "nan", *[digits] * (backend == "mpmath"))
        self.__name__, self.__signature__ = "tensor", inspect.signature(self.__call__)
        self.__doc__ = (
            f"f({', '.join(task.names)}): the arguments broadcast, and the tensor's axes come last.\n\n"
            f"{BACKENDS[backend]}"
        )

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self.task.arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return NumericFunction, (self.task, *self.options)

    def __repr__(self) -> str:
        return f"<{self.options[0]} function of {', '.join(symbol.name for symbol in self.arguments)}>"


def _builder(backend: str) -> Callable[..., Callable[..., Any]]:
    try:
        return importlib.import_module(f"infogeo_sym.export.numerics.{backend}_backend").build
    except ModuleNotFoundError as error:
        if error.name != backend:
            raise
        raise UnsupportedError(
            f"this back end needs {backend}: pip install 'infogeo_sym[{backend}]'"
        ) from error


def numeric_function(
    formula: Formula | Sequence[Formula],
    *,
    backend: str = "numpy",
    outside: str = "raise",
    digits: int | None = None,
) -> NumericFunction:
    """f(*arguments) for a formula; for several, one function that shares the work and returns a tuple.

    `backend` is "numpy", "mpmath" (to `digits` digits), "jax" or "torch". A point outside the domain or the
    conditions raises a DomainError, or with `outside="nan"` gives NaN in every component.

    >>> import infogeo_sym as ig
    >>> gamma = ig.from_potential("loggamma(a) - a*log(b)", parameters={"a": "(0, oo)", "b": "(0, oo)"})
    >>> numeric_function(gamma.scalar_curvature().formula, outside="nan")([1, 1e16, -1], 2)
    array([-0.91260738, -1.        ,         nan])
    """
    if not isinstance(backend, str) or backend not in BACKENDS:
        raise InputError(f"backend is one of {', '.join(map(repr, BACKENDS))}, not {backend!r}")
    if not isinstance(outside, str) or outside not in ("raise", "nan"):
        raise InputError(f"outside is 'raise' or 'nan', not {outside!r}")
    if digits is not None and backend != "mpmath":
        raise InputError("digits applies only to backend='mpmath'")
    if digits is not None and (not isinstance(digits, int) or not 1 <= digits <= limits.DIGITS):
        raise LimitError(f"digits must be a whole number from 1 to {limits.DIGITS:,}")
    return NumericFunction(Task.of(formula), backend, outside, digits)
