"""A task as a JAX function: a callback to the NumPy code, differentiated by exact derivatives."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from infogeo_sym.export.numerics.slopes import Differentiable
from infogeo_sym.export.numerics.task import Task


def _traced(source: Differentiable) -> Callable[..., Any]:
    slope = functools.cache(lambda k: _traced(source.slope(k)))

    @jax.custom_jvp
    def function(*arguments: Any) -> Any:
        dtype, shape = jnp.result_type(float, *arguments), jnp.broadcast_shapes(*map(jnp.shape, arguments))
        if not any(isinstance(x, jax.core.Tracer) for x in arguments):  # so that errors keep their class
            return tuple(map(jnp.asarray, source(dtype, *map(np.asarray, arguments))))
        return jax.pure_callback(
            lambda *arrays: source(dtype, *map(np.asarray, arrays)),
            tuple(jax.ShapeDtypeStruct(shape + axes, dtype) for axes in source.shapes),
            *(jnp.broadcast_to(x, shape) for x in arguments),
            vmap_method="broadcast_all",
        )

    def forward(arguments: Any, tangents: Any) -> Any:
        values = function(*arguments)
        changes = [*map(jnp.zeros_like, values)]
        for k, tangent in enumerate(tangents):
            if not isinstance(tangent, jax.custom_derivatives.SymbolicZero):
                for j, (part, axes) in enumerate(zip(slope(k)(*arguments), source.shapes, strict=True)):
                    changes[j] += part * jnp.reshape(tangent, jnp.shape(tangent) + (1,) * len(axes))
        return values, tuple(changes)

    function.defjvp(forward, symbolic_zeros=True)
    return function


def build(task: Task, lenient: bool) -> Callable[..., Any]:
    source = Differentiable(task, lenient)
    traced = _traced(source)

    def function(*arguments: Any) -> Any:
        source.require(arguments)
        results = traced(*(x if isinstance(x, jax.Array) else jnp.asarray(x, float) for x in arguments))
        return results if task.several else results[0]

    return function
