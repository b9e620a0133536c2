"""From a metric to the whole Riemann tensor and the scalar curvature as SymPy objects, beside
Maxima's ctensor.

Each case runs in a fresh process. Maxima gets the best of three settings, and its scalar must agree
with ours.
"""

import multiprocessing
import resource
import statistics
import time
from functools import partial

import maxima
import sympy as sp

import infogeo_sym as ig


def positive(names):
    return sp.symbols(names, positive=True)


def dirichlet(n):
    xs = positive(f"a1:{n + 1}")
    return xs, sp.hessian(sum(map(sp.loggamma, xs)) - sp.loggamma(sum(xs)), xs)


def simplex(n):
    xs = positive(f"p1:{n + 1}")
    return xs, sp.diag(*(1 / p for p in xs)) + sp.ones(n) / (1 - sum(xs))


def of(name, *args):
    family = getattr(ig.catalog, name)(*args)
    plain = {x: sp.Symbol(f"x{k}", **x.assumptions0) for k, x in enumerate(family.coordinates)}
    return tuple(plain.values()), sp.Matrix(family.metric().expr.xreplace(plain))


def negative_multinomial(n):
    xs = positive(f"m1:{n + 1}")
    return xs, sp.diag(*(1 / m for m in xs)) - sp.ones(n) / (3 + sum(xs))


def ball(n):
    xs = positive(f"y1:{n + 1}")
    return xs, sp.hessian(-sp.log(1 - sum(y**2 for y in xs)), xs).applyfunc(sp.factor)


def kerr():
    _, r, c, _ = xs = positive("t r c f")
    size, delta, s = r**2 + c**2, r**2 - 3 * r + 1, 1 - c**2
    g = sp.diag(3 * r / size - 1, size / delta, size / s, (r**2 + 1 + 3 * r * s / size) * s)
    g[0, 3] = g[3, 0] = -3 * r * s / size
    return xs, g


def autoregressive(n):
    xs = positive(f"r1:{n + 1}")
    return xs, sp.Matrix(n, n, lambda i, j: 1 / (1 - xs[i] * xs[j]))


CASES = {
    "Dirichlet": partial(dirichlet, 4),
    "5-simplex": partial(simplex, 5),
    "8-simplex": partial(simplex, 8),
    "bivariate normal": partial(of, "bivariate_normal"),
    "trivariate normal": partial(of, "multivariate_normal", 3),
    "bivariate normal, precision form": partial(of, "multivariate_normal_precision", 2),
    "normal-gamma": partial(of, "normal_gamma"),
    "Wishart 2×2": partial(of, "wishart", 2),
    "negative multinomial": partial(negative_multinomial, 6),
    "log barrier of the ball": partial(ball, 5),
    "Kerr": kerr,
    "AR(4) in its poles": partial(autoregressive, 4),
}
LARGE = {"20-simplex": partial(simplex, 20), "four-variate normal": partial(of, "multivariate_normal", 4)}
RAT = "ratchristof: false, lg: rat(lg), diagmetric: false, ug: rat(invert_by_lu(lg, crering))"
SCRIPT = """load(ctensor)$ invert_by_lu(matrix([rat(2)]), crering)$
ct_coords: {coords}$ dim: length(ct_coords)$ lg: apply(matrix, {rows})$
start: elapsed_run_time()$ (ratriemann: false, {setting})$ christof(false)$ riemann(false)$
parts: create_list(rat(riem[i, j, k, l]), i, 1, dim, j, 1, dim, k, 1, j - 1, l, 1, dim)$
scalar: rat(sum(sum(ug[i, j] * rat(sum(riem[i, j, k, k], k, 1, dim)), i, 1, dim), j, 1, dim))$
emit("cpu", elapsed_run_time() - start)$
emit("scalar", float(subst(map("=", ct_coords, {point}), ratdisrep(scalar))))$
"""


def in_child(job, *args):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(job, args)


def ours(xs, g, point):
    _ = ig.from_metric([["1/t + 1"]], {"t": "(0, 1)"}).ricci().expr  # loading is not timed, here or in Maxima
    start = time.process_time()
    manifold = ig.from_metric(g, list(xs))
    _ = manifold.riemann().expr, manifold.scalar_curvature().expr
    seconds = time.process_time() - start
    return (
        seconds,
        float(manifold.scalar_curvature().evalf(point)),
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
    )


def ctensor(xs, g, point, scalar):
    best = maxima.CAP
    for setting in (RAT, f"ratfac: true, {RAT}", "ratfac: true, cmetric()"):
        text = {"coords": list(xs), "rows": g.tolist(), "point": point}
        found = maxima.run(
            SCRIPT.format(setting=setting, **{k: maxima.to_maxima(v) for k, v in text.items()}), cap=best + 1
        )
        if "scalar" in found:
            assert abs(float(found["scalar"]) - scalar) < 1e-6 * (1 + abs(scalar)), (found, scalar)
            best = min(best, float(found["cpu"]))
    return best


def main():
    print("| metric | dimension | ours, s | ctensor, s | ratio |\n| --- | --- | --- | --- | --- |")
    ratios = []
    for name, case in (CASES | LARGE).items():
        xs, g = case()
        point = [
            sp.Rational(13 + 9 * k * k % 17 + k, 50 if len(xs) < 5 else 50 * len(xs)) for k in range(len(xs))
        ]
        seconds, scalar, memory = min(in_child(ours, xs, g, point) for _ in range(1 if name in LARGE else 3))
        if name in LARGE:
            print(f"| {name} | {len(xs)} | {seconds:.1f} ({memory / 1024:.0f} MB) | | |", flush=True)
            continue
        theirs = ctensor(xs, g, point, scalar)
        ratios.append(theirs / seconds)
        over = "> " if theirs == maxima.CAP else ""
        print(
            f"| {name} | {len(xs)} | {seconds:.3f} | {over}{theirs:.2f} | {over}{ratios[-1]:.0f} |",
            flush=True,
        )
    print(f"\ngeometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


if __name__ == "__main__":
    main()
