"""A task as a torch function: the NumPy code, with exact derivatives as its differentiation rule."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch

from infogeo_sym.errors import InputError
from infogeo_sym.export.numerics.slopes import Differentiable
from infogeo_sym.export.numerics.task import Task


class _Evaluate(torch.autograd.Function):
    """The arguments have one shape, type and device."""

    @staticmethod
    def forward(source: Differentiable, *arguments: Any) -> Any:
        parts = source(float, *(x.detach().cpu().double().numpy() for x in arguments))
        return tuple(torch.from_numpy(part).to(arguments[0]) for part in parts)

    @staticmethod
    def setup_context(context: Any, inputs: Any, output: Any) -> None:
        context.source, *arguments = inputs
        context.save_for_backward(*arguments)
        context.save_for_forward(*arguments)
        context.set_materialize_grads(False)

    @staticmethod
    def backward(context: Any, *weights: Any) -> Any:
        arguments = context.saved_tensors
        gradients: list[Any] = [None] * (1 + len(arguments))
        for k, x in enumerate(arguments):
            if context.needs_input_grad[k + 1] and any(weight is not None for weight in weights):
                slopes = _Evaluate.apply(context.source.slope(k), *arguments)
                gradients[k + 1] = sum(
                    (weight * slope).flatten(x.dim()).sum(-1) if slope.dim() > x.dim() else weight * slope
                    for weight, slope in zip(weights, slopes, strict=True)
                    if weight is not None
                )
        return tuple(gradients)

    @staticmethod
    def jvp(context: Any, _: None, *tangents: Any) -> Any:
        arguments, source = context.saved_tensors, context.source
        changes = [arguments[0].new_zeros(arguments[0].shape + axes) for axes in source.shapes]
        for k, tangent in enumerate(tangents):
            if tangent is not None:
                for j, slope in enumerate(_Evaluate.apply(source.slope(k), *arguments)):
                    changes[j] = changes[j] + slope * tangent[(..., *[None] * len(source.shapes[j]))]
        return tuple(changes)

    @staticmethod
    def vmap(info: Any, axes: Any, source: Differentiable, *arguments: Any) -> Any:
        batched = [
            x.expand(info.batch_size, *x.shape) if axis is None else x.movedim(axis, 0)
            for x, axis in zip(arguments, axes[1:], strict=True)
        ]
        return _Evaluate.apply(source, *batched), (0,) * len(source.shapes)


def build(task: Task, lenient: bool) -> Callable[..., Any]:
    source = Differentiable(task, lenient)

    def function(*arguments: Any) -> Any:
        source.require(arguments)
        given = [x for x in arguments if isinstance(x, torch.Tensor)]
        if any(x.is_complex() for x in given):
            raise InputError("the arguments must be real")
        kinds = [x.dtype for x in given if x.is_floating_point()] or [torch.float64]
        dtype, device = functools.reduce(torch.promote_types, kinds), given[0].device if given else None
        tensors = [
            x.to(dtype) if isinstance(x, torch.Tensor) else torch.tensor(x, dtype=dtype, device=device)
            for x in arguments
        ]
        results = _Evaluate.apply(source, *torch.broadcast_tensors(*tensors))
        return results if task.several else results[0]

    return function
