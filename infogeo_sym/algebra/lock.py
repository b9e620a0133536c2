"""One lock for the state that threads would otherwise share: Arb's precision and the growing fields."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, ParamSpec, TypeVar

import flint

P = ParamSpec("P")
R = TypeVar("R")

LOCK = threading.RLock()


def exclusive(function: Callable[P, R]) -> Callable[P, R]:
    """Run `function` under the lock. Every public call that computes in a field is wrapped so."""

    @functools.wraps(function)
    def locked(*args: P.args, **kwargs: P.kwargs) -> R:
        with LOCK:
            return function(*args, **kwargs)

    return locked


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work in Arb at `bits`, and leave the precision as it was found."""
    with LOCK, flint.ctx.workprec(bits):
        yield


class cached(Generic[R]):
    """A property computed once, under the lock; the standard one's own lock could deadlock with it."""

    def __init__(self, compute: Callable[[Any], R]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: Any, owner: type | None = None) -> R:
        if instance is None:
            return self  # type: ignore[return-value]
        with LOCK:
            if self.name not in instance.__dict__:
                instance.__dict__[self.name] = self.compute(instance)
        return instance.__dict__[self.name]


def without_caches(instance: Any) -> dict[str, Any]:
    """An object's state for pickling: everything but its `cached` properties."""
    kind = type(instance)
    return {
        name: value
        for name, value in vars(instance).items()
        if not isinstance(getattr(kind, name, None), cached)
    }
