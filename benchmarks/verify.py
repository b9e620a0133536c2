"""`verify` beside sympy.simplify on general theorems, and its soundness over the catalogue.

python benchmarks/verify.py theorems
python benchmarks/verify.py catalogue [NAME ...]
"""

import itertools
import multiprocessing
import sys
import time
from collections import Counter

import sympy

import infogeo_sym as ig

PATIENCE = 30  # seconds for the baseline
CURVATURES = "R(alpha)_lkij = -R(-alpha)_klij"
THEOREMS = [
    ("duality of ±α", ig.abstract_metric, "d_k g_ij = Gamma(alpha)_ki,j + Gamma(-alpha)_kj,i"),
    ("dual curvatures", ig.abstract_metric, CURVATURES),
    (
        "Pythagoras",
        ig.abstract_potential,
        "D(P, Q) + D(Q, R) - D(P, R) = (theta^i(P) - theta^i(Q)) (eta_i(R) - eta_i(Q))",
    ),
    ("Eguchi's connection", ig.abstract_divergence, "Gamma(1)_ij,k = -diagonal(d_i d_j d'_k D)"),
    (
        "α-connection of a density",
        ig.abstract_density,
        "Gamma(alpha)_ij,k = E[(d_i d_j l + (1 - alpha)/2 * d_i l d_j l) d_k l]",
    ),
]
IDENTITIES = ["g_ij = E[d_i l d_j l]", "d_k g_ij = Gamma(alpha0)_ki,j + Gamma(-alpha0)_kj,i"]


def by_sympy(n, seconds):
    """Dual curvatures, by the textbook formulas and `simplify`."""
    start, axes = time.process_time(), range(n)
    x, alpha = sympy.symbols(f"x:{n}"), sympy.Symbol("alpha")

    def entry(letter, *index):
        return sympy.Function(letter + "".join(map(str, sorted(index))))(*x)

    g = sympy.Matrix(n, n, lambda i, j: entry("g", i, j))
    inverse = g.adjugate() / g.det()

    def curvature(a):
        def lower(i, j, k):
            return (
                g[j, k].diff(x[i]) + g[i, k].diff(x[j]) - g[i, j].diff(x[k]) - a * entry("C", i, j, k)
            ) / 2

        triples = itertools.product(axes, repeat=3)
        up = {(k, i, j): sum(inverse[k, m] * lower(i, j, m) for m in axes) for k, i, j in triples}

        def half(m, k, i, j):
            return up[m, j, k].diff(x[i]) + sum(up[m, i, s] * up[s, j, k] for s in axes)

        return lambda l, k, i, j: sum(g[l, m] * (half(m, k, i, j) - half(m, k, j, i)) for m in axes)

    first, second = curvature(alpha), curvature(-alpha)
    for l, k, (i, j) in itertools.product(axes, axes, itertools.combinations(axes, 2)):
        assert sympy.simplify(first(l, k, i, j) + second(k, l, i, j)) == 0
    seconds.value = time.process_time() - start


def theorems():
    for (name, make, claim), n in itertools.product(THEOREMS, (2, 3, 4)):
        start = time.process_time()
        status = ig.verify(claim, on=make(n)).status
        print(f"{name:28} n = {n}  {status}  {time.process_time() - start:6.2f} s", flush=True)
    for n in (2, 3):
        seconds = multiprocessing.Value("d", 0.0)
        worker = multiprocessing.Process(target=by_sympy, args=(n, seconds))
        worker.start()
        worker.join(PATIENCE)
        worker.kill()
        took = f"{seconds.value:6.2f} s" if seconds.value else f"unfinished after {PATIENCE} s"
        print(f"{'dual curvatures by simplify':28} n = {n}  {took}")


def catalogue(names):
    counts, start = Counter(), time.process_time()
    for name in names or ig.catalog.names():
        family = ig.catalog.get(name)
        for claim in IDENTITIES:
            began = time.process_time()
            try:
                verdict = ig.verify(claim, on=family)
                mutants = ig.mutation_check(claim, on=family) if verdict else []
            except ig.InfoGeoError as error:
                counts["refused"] += 1
                print(f"{name}: {claim}: refused: {error}", flush=True)
                continue
            counts[f"identities {verdict.status}"] += 1
            counts.update(f"mutants {m.verdict.status}" if m.sound else "UNSOUND" for m in mutants)
            if not verdict or time.process_time() - began > 2:
                print(f"{name} ({time.process_time() - began:.1f} s): {verdict}", flush=True)
    print(dict(sorted(counts.items())), f"{time.process_time() - start:.0f} s")


if __name__ == "__main__":
    catalogue(sys.argv[2:]) if sys.argv[1:2] == ["catalogue"] else theorems()
