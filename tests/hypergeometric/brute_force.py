"""The definitions, followed literally, as an independent reference."""

import math
from fractions import Fraction


def fibre(matrix, beta, total):
    """Every u ≥ 0 with this total and Au = β."""
    columns = list(zip(*matrix, strict=True))
    signed = any(x < 0 for column in columns for x in column)

    def extend(u, rest, left):
        if len(u) == len(columns):
            return [] if left or any(rest) else [u]
        found = []
        for k in range(left + 1):
            after = [b - k * a for a, b in zip(columns[len(u)], rest, strict=True)]
            if signed or min(after) >= 0:
                found += extend((*u, k), after, left - k)
        return found

    return extend((), beta, total)


def weight(p, u):
    return math.prod(Fraction(x) ** k / math.factorial(k) for x, k in zip(p, u, strict=True))


def moments(points, p):
    """Z, the mean and the covariance."""
    weights = {u: weight(p, u) for u in points}
    z, cells = sum(weights.values()), range(len(p))
    if not z:
        return 0, None, None
    mean = [sum(w * u[j] for u, w in weights.items()) / z for j in cells]
    second = [[sum(w * (u[j] * u[k]) for u, w in weights.items()) / z for k in cells] for j in cells]
    return z, mean, [[second[j][k] - mean[j] * mean[k] for k in cells] for j in cells]


def flat(nested):
    return [x for part in nested for x in flat(part)] if isinstance(nested, list) else [nested]
