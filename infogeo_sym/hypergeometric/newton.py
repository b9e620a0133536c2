"""Damped Newton's method for a smooth, strictly concave function, in ball arithmetic."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

from flint import arb, arb_mat

from infogeo_sym.algebra.lock import precision
from infogeo_sym.errors import PrecisionError
from infogeo_sym.hypergeometric.lattice import dot
from infogeo_sym.hypergeometric.progress import tracked

SPARE_BITS = 1 << 15  # beyond the digits asked


class Local(NamedTuple):
    """A function's value, its gradient and minus its Hessian."""

    value: arb
    gradient: list[arb]
    information: list[list[arb]]


def _length(step: list[arb]) -> arb:
    return max(abs(s).upper() for s in step)


def _bits_below_one(size: arb) -> float:
    return math.inf if size.is_zero() else -float(size.log()) / math.log(2)


def _newton_step(here: Local, accuracy: int, bits: int, reach: int) -> tuple[list[arb], arb_mat] | None:
    """The step and the inverse information, unless the working precision is too low to trust them."""
    axes = range(len(here.gradient))
    inverse = arb_mat(here.information).inv(nonstop=True)
    step = (inverse * arb_mat(len(axes), 1, here.gradient)).entries()
    if not all(
        step[k].is_finite() and inverse[k, k].rel_accuracy_bits() >= min(accuracy, bits) for k in axes
    ):
        return None
    noise = max(s.rad() for s in step)
    # Noise along a stiff direction must not cost more than a long step gains along a flat one.
    cost = 64 * noise * noise * sum(here.information[k][k] for k in axes)
    gains = _length(step) * reach < 0.5 or cost < dot(step, here.gradient)
    return (step, inverse) if gains and noise < (1 + _length(step)) * arb(2) ** -accuracy else None


def maximize(
    evaluate: Callable[[list[arb]], Local], start: list[arb], bits: int, reach: int, *, evaluations: int = 200
) -> tuple[list[arb], arb_mat]:
    """The maximum to 2^−bits in each coordinate, and the inverse information there to as many bits.

    A step δ must change the information by at most a factor exp(reach·max|δ|), as it does in an
    exponential family whose statistics are bounded. So a step below 1/(2·reach) needs no damping, and
    once reach·δ is tiny, δ bounds the error.
    """
    goal, spare = bits + reach.bit_length() + 2, reach.bit_length() + 20
    x, accuracy, radius = start, min(goal, 24), arb(2)
    origin, height, step = start, arb("-inf"), [arb(0)]
    for count in tracked(itertools.count(), "Newton steps"):
        if count > evaluations or spare > SPARE_BITS:
            break
        with precision(min(accuracy, bits + 8) + spare):  # the information loses bits that the step does not
            here = evaluate(x)
            if here.value < height and _length(step) * reach > 0.5:
                radius = min(radius, _length(step)) / 4
            elif found := _newton_step(here, accuracy, bits, reach):
                origin, height, (step, inverse), radius = x, here.value, found, 2 * radius
                reached = _bits_below_one(_length(step))
                if reached >= goal and min(inverse[k, k].rel_accuracy_bits() for k in range(len(x))) >= bits:
                    return [(a + s).mid() for a, s in zip(x, step, strict=True)], inverse
                # The next point is good to twice these bits, and its step should double them again.
                accuracy = int(min(goal + 4, max(accuracy, 4 * reached + 8)))
            else:
                spare *= 2
                continue
            share = 1 if radius >= _length(step) else (radius / _length(step)).mid()
            x = [(a + s.mid() * share).mid() for a, s in zip(origin, step, strict=True)]
    raise PrecisionError("Newton's method did not confirm the digits asked; ask for fewer, or rescale p")
