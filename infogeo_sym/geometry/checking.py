"""`Tensor.check`: a result held against quadrature of its definition, for the sceptical user."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, cast

import mpmath

from infogeo_sym.algebra.domain import describe
from infogeo_sym.algebra.lock import LOCK
from infogeo_sym.errors import UnsupportedError
from infogeo_sym.syntax import reading

if TYPE_CHECKING:
    from infogeo_sym.geometry.tensor import Tensor

Method = TypeVar("Method", bound=Callable[..., "Tensor"])


def checkable(method: Method) -> Method:
    """Let a manifold's method leave on its result the call that made it."""

    @functools.wraps(method)
    def recording(manifold: Any, *args: Any, **kwargs: Any) -> Tensor:
        with LOCK:
            tensor = method(manifold, *args, **kwargs)
        tensor.origin = manifold, method.__name__, args, kwargs
        return tensor

    return cast(Method, recording)


@dataclass(frozen=True)
class Check:
    """True if the formula and the quadrature agree to `digits` at every point. Evidence, not proof."""

    points: tuple[dict[Any, Any], ...]
    error: float  # the largest difference, relative to the largest component
    digits: int

    def __bool__(self) -> bool:
        return self.error <= 10.0**-self.digits

    def __repr__(self) -> str:
        verdict = f"agrees to {self.digits} digits" if self else f"DIFFERS by {self.error:.1e}"
        return f"quadrature of the definition {verdict} at {'; '.join(map(describe, self.points))}"


def check(tensor: Tensor, at: Any, digits: int) -> Check:
    manifold, name, args, kwargs = tensor.origin or (None, "", (), {})
    if manifold is None or not hasattr(manifold, "by_definition"):
        raise UnsupportedError(
            "only a quantity asked directly of a family of densities has a definition to integrate"
        )
    literal = getattr(manifold.by_definition(), name)(*args, **kwargs)
    domain = tensor.domain.extended({}, [tensor.conditions])
    several = len(manifold.sample) > 1
    points = (
        [reading.assignment(at, tensor.formula.arguments)]
        if at is not None
        else list(itertools.islice(domain.points(), 1 if several else 2))
    )
    error = 0.0
    for point in points:
        ours, theirs = (_flat(t.evalf(point, digits + 2)) for t in (tensor, literal))
        scale = max(map(abs, theirs)) or 1
        error = max(
            error,
            *(float(abs(mpmath.fsub(a, b, exact=True)) / scale) for a, b in zip(ours, theirs, strict=True)),
        )
    return Check(tuple(points), error, digits)


def _flat(values: Any) -> list[mpmath.mpf]:
    return [leaf for value in values for leaf in _flat(value)] if isinstance(values, list) else [values]
