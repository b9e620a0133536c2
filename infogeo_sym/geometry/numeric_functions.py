"""Numeric functions of more than one tensor: several that share their work, and the natural gradient."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import sympy

from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import InputError
from infogeo_sym.export.formula import Index, Label
from infogeo_sym.geometry.components import unsymmetric
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor

__all__ = ["lambdify", "natural_gradient"]


def lambdify(*tensors: Tensor, **options: Any) -> Callable[..., Any]:
    """One function that returns a tuple, with an array for each tensor; what they share is computed once.

    The options are those of `Tensor.lambdify`. Symbols such as α follow the constants, as they first occur.

    >>> import infogeo_sym as ig
    >>> line = ig.from_potential("-log(t)", parameters={"t": "(0, oo)"})
    >>> lambdify(line.metric(), line.cubic())(2)
    (array([[0.25]]), array([[[-0.25]]]))
    """
    from infogeo_sym.export.numeric import numeric_function  # NumPy is slow to import

    if not all(isinstance(tensor, Tensor) for tensor in tensors):
        raise InputError("give the tensors one by one, as in lambdify(m.metric(), m.christoffel())")
    return numeric_function([tensor.formula for tensor in tensors], **options)


@dataclass(frozen=True)
class NaturalGradient:
    """f(*coordinates, *constants, v) = g⁻¹v. The last axis of v runs over the coordinates."""

    function: Callable[..., Any]
    dimension: int

    def __call__(self, *arguments: Any) -> Any:
        *point, v = arguments
        if hasattr(v, "shape") and not hasattr(v, "iloc"):
            parts = [v[..., k] for k in range(v.shape[-1])] if len(v.shape) else []
        elif isinstance(v, list | tuple) and not any(
            isinstance(x, list | tuple) or getattr(x, "ndim", 0) for x in v
        ):
            parts = list(v)
        else:
            import numpy as np

            return self(*point, np.asarray(v))
        if len(parts) != self.dimension:
            raise InputError(
                f"the last argument is the gradient, whose last axis needs {self.dimension} components"
            )
        return self.function(*point, *parts)


@exclusive
def natural_gradient(manifold: Manifold, **options: Any) -> NaturalGradient:
    """f(*coordinates, *constants, v), which gives g^ij v_j. The options are those of `Tensor.lambdify`.

    The inverse is exact and the error bound covers the contraction, so g may be ill-conditioned.

    >>> import infogeo_sym as ig
    >>> normal = ig.from_metric([["1/s**2", 0], [0, "2/s**2"]], parameters={"m": "R", "s": "(0, oo)"})
    >>> natural_gradient(normal)(0, 2, [1, 1])
    array([4., 2.])
    """
    from infogeo_sym.export.numeric import numeric_function

    if not isinstance(manifold, Manifold):
        raise InputError("natural_gradient takes a manifold, such as ig.catalog.gamma()")
    inverse, axes = manifold.inverse_metric(), manifold.chart.axes
    formula = inverse.formula
    v = [sympy.Dummy(f"gradient[{k}]", real=True) for k in axes]
    entries: dict[Index, sympy.Expr] = {(i,): sympy.Add(*(inverse[i, j] * v[j] for j in axes)) for i in axes}
    contracted = replace(
        formula,
        label=Label("natural_gradient"),
        variance="u",
        arguments=(*formula.arguments, *v),
        entries=entries,
        symmetry=unsymmetric,
        domain=formula.domain.covering(v),
    )
    return NaturalGradient(numeric_function(contracted, **options), manifold.dimension)
