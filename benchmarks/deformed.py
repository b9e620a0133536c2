"""Escort geometry: CPU seconds for the derivations, and the gap to quadrature."""

import sys
import time
from pathlib import Path

import sympy
from sympy import Rational

import infogeo_sym as ig

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.deformed.oracle import Oracle, floats, gap
from tests.deformed.test_quadrature import MEMBERS

ALPHA = sympy.Symbol("alpha")


def timed(name, work):
    start = time.process_time()
    work()
    print(f"{name:<72}{time.process_time() - start:7.2f} s", flush=True)


def derive(family, deformation, orders):
    for order in orders:
        escort = family.escort(order, deformation)
        for tensor in (escort.metric(), escort.cubic(), escort.scalar_curvature(ALPHA)):
            assert tensor.is_closed_form


def by_sympy():
    """The baseline: g^(3) and C^(3) of the normal family by `integrate` and `simplify`, with no curvature."""
    (x, mu), (sigma, q) = sympy.symbols("x mu", real=True), sympy.symbols("sigma q", positive=True)
    log_p = -((x - mu) ** 2) / (2 * sigma**2) - sympy.log(sigma * sympy.sqrt(2 * sympy.pi))
    a, b = log_p.diff(mu), log_p.diff(sigma)
    for scores in (a * a, a * b, b * b, a**3, a * a * b, a * b * b, b**3):
        body = (sympy.exp(q * log_p) * scores).subs(x, mu + x)
        sympy.simplify(sympy.integrate(sympy.expand(body), (x, -sympy.oo, sympy.oo)))


def worst_gap(cases):
    gaps = []
    for family, order, at, q in cases:
        oracle, escort = Oracle(family), family.escort(order, ig.Tsallis("q"))
        point = [float(Rational(v)) for v in at][: family.dimension + len(family.constants)]
        for tensor, expected in ((escort.metric(), oracle.metric), (escort.cubic(), oracle.cubic)):
            if tensor.conditions.subs(dict(zip(tensor.formula.arguments, map(Rational, at), strict=True))):
                gaps.append(gap(floats(tensor, at), expected(point, order, float(q))))
    return f"{len(gaps)} tensors, worst relative gap {max(gaps):.0e}"


def main():
    catalog, tsallis, abstract = ig.catalog, ig.Tsallis("q"), ig.Deformation.abstract()
    print("g, C and the scalar α-curvature, from the density as text")
    for name in ("q_normal", "q_normal_compact"):
        timed(
            f"{name}, symbolic q, m = 1..5", lambda name=name: derive(catalog.get(name), tsallis, range(1, 6))
        )
    timed("q_normal, symbolic q and m", lambda: derive(catalog.q_normal(), tsallis, ["m"]))
    timed("gamma, symbolic q, m = 1..3", lambda: derive(catalog.gamma(), tsallis, range(1, 4)))
    timed("simplex(2), abstract χ, m = 1..3", lambda: derive(catalog.simplex(2), abstract, range(1, 4)))
    timed("simplex(4), symbolic q, m = 1..3", lambda: derive(catalog.simplex(4), tsallis, range(1, 4)))
    timed("normal, symbolic q, m = 3", lambda: derive(catalog.normal(), tsallis, [3]))
    timed("  its g and C alone by sympy.integrate and simplify", by_sympy)
    sides = [(catalog.q_normal(), q) for q in (Rational(3, 2), 2)] + [
        (catalog.q_normal_compact(), Rational(2, 3))
    ]
    print("q-normal:", worst_gap((f, m, ["1/3", 2, q], q) for f, q in sides for m in range(1, 6)))
    cases = ((catalog.get(n), m, [*at, "5/4"], 1.25) for n, at in MEMBERS.items() for m in (1, 2, 3))
    print(f"{len(MEMBERS)} catalogue families:", worst_gap(cases))


if __name__ == "__main__":
    main()
