"""Damped Newton's method for a smooth, strictly concave function, in ball arithmetic."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

from flint import arb, arb_mat

from infogeo_sym.algebra.lock import precision
from infogeo_sym.errors import PrecisionError
from infogeo_sym.hypergeometric.progress import tracked

EVALUATIONS = 400
SPARE_BITS = 1 << 15  # beyond the digits asked


class Local(NamedTuple):
    """A function's value, its gradient and minus its Hessian."""

    value: arb
    gradient: list[arb]
    information: list[list[arb]]


def _bits_below_one(size: arb) -> float:
    return math.inf if size.is_zero() else -float(size.log()) / math.log(2)


def maximize(
    evaluate: Callable[[list[arb]], Local], start: list[arb], bits: int, reach: int
) -> tuple[list[arb], arb_mat]:
    """The maximum to 2^−bits in each coordinate, and the inverse information there to as many bits.

    A step δ must change the information by at most a factor exp(reach·max|δ|), as it does in an
    exponential family whose statistics are bounded. So once reach·δ is tiny, δ bounds the error.
    """
    scale = reach.bit_length()
    goal, spare = bits + scale + 2, 2 * scale + 12
    x, accuracy, radius = start, min(goal, 24), arb(2)
    accepted: tuple[list[arb], arb, list[arb]] | None = None
    for count in tracked(itertools.count(), "Newton steps"):
        if count > EVALUATIONS or spare > SPARE_BITS:
            break
        with precision(accuracy + spare):
            here = evaluate(x)
            information = arb_mat(here.information)
            inverse = information.inv(nonstop=True)
            step = (inverse * arb_mat(len(x), 1, here.gradient)).entries()
            if accepted and here.value < accepted[1]:
                x, _, step = accepted
                radius = min(radius, max(abs(s).upper() for s in step)) / 4
            else:
                size, noise = max(abs(s).upper() for s in step), max(s.rad() for s in step)
                sharp = all(s.is_finite() for s in step) and noise < (1 + size) * arb(2) ** -accuracy
                if not (
                    sharp
                    and all(inverse[k, k].rel_accuracy_bits() >= min(accuracy, bits) for k in range(len(x)))
                ):
                    spare *= 2
                    continue
                if (reached := _bits_below_one(size)) >= goal:
                    return [(a + s).mid() for a, s in zip(x, step, strict=True)], inverse
                accepted, radius = (x, here.value, step), 2 * radius
                # The next point is good to twice these bits, and its step should double them again.
                accuracy = min(goal + 4, max(accuracy, 4 * int(reached) + 8))
            length = max(abs(s).upper() for s in step)
            x = [
                (a + s.mid() * min(arb(1), (radius / length).mid())).mid()
                for a, s in zip(x, step, strict=True)
            ]
    raise PrecisionError("Newton's method did not confirm the digits asked; ask for fewer, or rescale p")
