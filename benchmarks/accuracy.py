"""The worst relative error of `lambdify` over the catalogue, against values confirmed to 60 digits.

    python benchmarks/accuracy.py [--points N] [--standalone] [NAME_OR_FILE ...]

Each parameter is drawn near 1, or from 1e-8 to 1e16, or next to an end of its range, down to the last float.
Joint conditions are approached by bisection. Tensors that hold integrals get fewer and milder points and 20
digits, since each reference value takes seconds.
"""

import argparse
import math
import random
import sys
import time

import mpmath
import numpy as np
import sympy

import infogeo_sym as ig
from infogeo_sym.algebra.balls import holds
from infogeo_sym.export.standalone import python_module

QUANTITIES = ["metric", "inverse_metric", "cubic", "christoffel", "scalar_curvature"]


def draw(extent, known, generator, decades):
    low, high = (None if end is None else float(end.subs(known)) for end in (extent.low, extent.high))
    mode = generator.random()
    size = 10 ** (generator.uniform(-1, 1.5) if mode < 0.4 else generator.uniform(*decades))
    size = generator.choice([0.5, 1.0, 2.0]) if mode < 0.08 else size
    if extent.integer:
        return float(min((low or 0) + int(min(size, 1e6)), math.inf if high is None else high))
    if low is None and high is None:
        return generator.choice([-size, size])
    if low is None or high is None:
        return high - size if low is None else low + size
    gap = (high - low) / (1 + size)
    return generator.choice([low + gap, high - gap])


def points(formula, count, decades):
    generator, symbols, domain = random.Random(4), formula.arguments, formula.domain
    conditions = sympy.And(*domain.conditions, formula.conditions)

    def inside(point):
        return holds(conditions, dict(zip(symbols, map(sympy.Rational, point), strict=True)))

    reference = domain.extended({}, [formula.conditions]).reference
    found = [[float(reference[s]) for s in symbols]]
    for _ in range(20 * count):
        known = dict(reference)
        for symbol in symbols:
            known[symbol] = sympy.Rational(draw(domain.range_of(symbol), known, generator, decades))
        point = [float(known[s]) for s in symbols]
        if not inside(point):
            beyond, point = point, generator.choice(found)
            for _ in range(generator.randint(1, int(6 * decades[1]))):
                middle = [
                    x if domain.range_of(s).integer else (x + y) / 2
                    for s, x, y in zip(symbols, point, beyond, strict=True)
                ]
                point, beyond = (middle, beyond) if inside(middle) else (point, middle)
        found += [point] * (point not in found)
        if len(found) >= count:
            break
    return found


def error(value, truth):
    """Relative, but for what the range of the floats cannot hold."""
    if abs(truth) > sys.float_info.max:
        return 0.0 if value == float(truth) else math.inf
    if not math.isfinite(value):
        return math.inf
    return float(abs(mpmath.mpf(value) - truth) / max(abs(truth), sys.float_info.min))


def sweep(tensor, count, standalone):
    """The number of points, the worst error and where it is, and the points refused."""
    closed, formula = tensor.is_closed_form, tensor.formula
    function = tensor.lambdify(outside="nan")
    if standalone:
        exec(python_module({"tensor": formula}), module := {})
        function = lambda *point: module["tensor"](*point, outside="nan")  # noqa: E731
    chosen = points(formula, count, (-8, 16)) if closed else points(formula, max(count // 10, 2), (-1, 1))
    kept, worst, refused = [], (0.0, None), []
    for point in chosen:
        try:
            truth = tensor.evalf([sympy.Rational(x) for x in point], digits=60 if closed else 20)
            kept.append((point, np.ravel(np.array(truth, object)), np.ravel(function(*point))))
        except (ig.InfoGeoError, ArithmeticError) as refusal:
            refused.append((point, refusal))
    together = function(*np.transpose([point for point, _, _ in kept])) if kept else []
    for (point, truth, alone), row in zip(kept, together, strict=True):
        for values in (alone, np.ravel(row)):
            worst = max(worst, (max(map(error, values, truth)), point), key=lambda pair: pair[0])
    return len(kept), worst, refused


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*")
    parser.add_argument("--points", type=int, default=30)
    parser.add_argument("--standalone", action="store_true")
    options = parser.parse_args()
    totals = {True: [0, 0, 0.0, ""], False: [0, 0, 0.0, ""]}
    for name in options.families or ig.catalog.names():
        start, worst = time.process_time(), 0.0
        family = ig.load(name) if name.endswith(".toml") else getattr(ig.catalog, name)()
        closed = family.metric().is_closed_form
        for quantity in QUANTITIES if closed else QUANTITIES[:1]:
            tensor = getattr(family, quantity)()
            count, (found, point), refused = sweep(tensor, options.points, options.standalone)
            total, worst = totals[tensor.is_closed_form], max(worst, found)
            total[0], total[1] = total[0] + count, total[1] + len(refused)
            total[2:] = max(total[2:], [found, f"{name} {quantity} at {point}"])
            for point, refusal in refused:
                print(f"  refused: {quantity} at {point}: {refusal}")
        print(
            f"{name:32} {worst:8.1e} {time.process_time() - start:6.1f} s",
            "" if closed else "integrals",
            flush=True,
        )
    for closed, (count, refused, worst, where) in totals.items():
        kind = "closed forms" if closed else "with integrals"
        print(f"{kind}: {count} tensor values, {refused} refused, worst {worst:.1e} ({where})")


if __name__ == "__main__":
    main()
