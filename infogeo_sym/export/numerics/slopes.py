"""A task with its exact derivatives of every order, for the back ends that differentiate."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import InputError
from infogeo_sym.export.numerics import numpy_backend
from infogeo_sym.export.numerics.task import Task


class Differentiable:
    """Gives a tuple of NumPy arrays. A derivative is derived and compiled when it is first needed.

    Differentiating the float code instead would lose to cancellation all that the error bounds guard.
    """

    def __init__(self, task: Task, lenient: bool) -> None:
        self.task, self.lenient = replace(task, several=True), lenient
        self.shapes = [axes for axes, _ in task.layouts]
        self._function = numpy_backend.build(self.task, lenient)
        self._slopes: dict[int, Differentiable] = {}

    def require(self, arguments: tuple[Any, ...]) -> None:
        if len(arguments) != len(self.task.arguments):
            raise TypeError(
                f"this function takes the arguments {self.task.arguments}, not {len(arguments)} of them"
            )

    def __call__(self, dtype: Any, *arguments: Any) -> tuple[Any, ...]:
        with np.errstate(over="ignore", under="ignore"):
            return tuple(np.array(part, dtype, order="C") for part in self._function(*arguments))

    @exclusive
    def slope(self, argument: int) -> Differentiable:
        if argument not in self._slopes:
            if (symbol := self.task.arguments[argument]) in self.task.integers:
                raise InputError(f"{symbol} is an integer, so there is no derivative in it")
            self._slopes[argument] = Differentiable(self.task.derivative(argument), self.lenient)
        return self._slopes[argument]
