"""`Tensor.lambdify`, with its guard on, beside sympy.lambdify(cse=True) and, if it is installed, geomstats.

    python benchmarks/numerics.py [--extras]

Times are CPU microseconds a call, the best of three. Unbounded parameters are uniform on (0.5, 10). One point
is given as Python floats, and its time is the mean over 20 different points. `--extras` times the slow paths.
"""

import importlib
import importlib.util
import sys
import time
import timeit
import tracemalloc

import numpy as np
import sympy

import infogeo_sym as ig

SIZES = (1, 1000, 100_000)
CASES = {
    "gamma": ["metric", "christoffel", "scalar_curvature"],
    "beta": ["metric", "christoffel", "scalar_curvature"],
    "dirichlet": ["metric", "christoffel", "scalar_curvature"],
    "student_t": ["metric", "scalar_curvature"],
    "von_mises": ["metric", "scalar_curvature"],
    "generalized_gamma": ["metric"],
    "weibull": ["metric"],
    "normal": ["metric"],
    "bivariate_normal": ["metric", "christoffel"],
    "categorical": ["metric", "riemann"],
    "exponential": ["metric"],
    "poisson": ["metric"],
    "geometric": ["metric"],
}
PEERS = {
    "gamma": "GammaDistributions",
    "beta": "BetaDistributions",
    "dirichlet": "DirichletDistributions",
    "normal": "UnivariateNormalDistributions",
    "exponential": "ExponentialDistributions",
    "poisson": "PoissonDistributions",
    "geometric": "GeometricDistributions",
}


def microseconds(call):
    timer = timeit.Timer(call, timer=time.process_time)
    count = max(1, int(0.02 / max(timer.timeit(1), 1e-6)))
    return min(timer.repeat(3, count)) / count * 1e6


def ordinary_points(tensor, size):
    generator, columns = np.random.default_rng(0), []
    for symbol in tensor.formula.arguments:
        bounded = tensor.domain.range_of(symbol).high is not None
        columns.append(generator.uniform(*((0.05, 0.45) if bounded else (0.5, 10)), size))
    return columns


def plain(tensor):
    """For one point, SymPy's own function. For arrays, it needs help to stack constants beside them."""
    arguments = tensor.formula.arguments
    single = sympy.lambdify(arguments, tensor.expr, "scipy", cse=True)
    if not tensor.rank:
        return single, single
    flat = sympy.lambdify(arguments, list(np.ravel(tensor.tolist())), "scipy", cse=True)
    return single, lambda *columns: np.array(np.broadcast_arrays(*flat(*columns), columns[0])[:-1])


def geomstats(name, quantity):
    """On NumPy it has metrics, and a few Christoffel symbols. Its gamma is in the shape and the mean."""
    if (
        name not in PEERS
        or not importlib.util.find_spec("geomstats")
        or quantity not in ("metric", "christoffel")
    ):
        return None
    space = getattr(importlib.import_module(f"geomstats.information_geometry.{name}"), PEERS[name])
    metric = space(*[3] * (name == "dirichlet")).metric
    return metric.metric_matrix if quantity == "metric" else metric.christoffels


def compare(name, quantity):
    tensor = getattr(getattr(ig.catalog, name)(), quantity)()
    ours, (single, many), peer = tensor.lambdify(), plain(tensor), geomstats(name, quantity)
    cells = []
    for size in SIZES:
        columns = ordinary_points(tensor, max(size, 20))
        rows = np.transpose(columns).copy()
        calls, given = (rows.tolist(), list(rows)) if size == 1 else ([columns], [rows])
        np.testing.assert_allclose(ours(*rows[0]), single(*rows[0]), rtol=1e-7)
        jobs = [
            (ours, calls),
            (single if size == 1 else many, calls),
            *[(peer, [[x] for x in given])] * bool(peer),
        ]
        times = [microseconds(lambda f=f, xs=xs: [f(*x) for x in xs]) / len(xs) for f, xs in jobs]
        cells.append(" / ".join(f"{t:.2g}" if t < 10 else f"{t:,.0f}" for t in times))
    print(f"| {name} {quantity} | {' | '.join(cells)} |", flush=True)


def extras():
    catalog, line = ig.catalog, np.linspace(1, 2, 200)
    jobs = {
        "gamma curvature near shape 1e16": (catalog.gamma().scalar_curvature(), 1e16 * line, 1),
        "Kumaraswamy metric at b = 1": (catalog.kumaraswamy().metric(), line, 1),
        "GB2 curvature": (catalog.generalized_beta_prime().scalar_curvature(), line[:20], 1.3, 2.7, 3.4),
        "skew normal metric (6 integrals)": (catalog.skew_normal().metric(), 0, 1, line),
        "skew normal metric, one point": (catalog.skew_normal().metric(), 0, 1, 1.5),
        "negative binomial metric (1 sum)": (catalog.negative_binomial().metric(), line, 0.4),
    }
    for label, (tensor, *point) in jobs.items():
        function = tensor.lambdify()
        print(f"{label}: {microseconds(lambda: function(*point)) / np.broadcast(*point).size:,.0f} a point")  # noqa: B023
    curvature = catalog.beta().scalar_curvature()
    function, columns = curvature.lambdify(), ordinary_points(curvature, 10**7)
    tracemalloc.start()
    size = function(*columns).nbytes
    peak = tracemalloc.get_traced_memory()[1]
    print(f"beta curvature at 1e7 points: output {size / 1e6:.0f} MB, peak {peak / 1e6:.0f} MB")
    tracemalloc.stop()
    if importlib.util.find_spec("jax"):
        jitted = importlib.import_module("jax").jit(curvature.lambdify(backend="jax"))
        jitted(2.0, 3.0)
        cost = microseconds(lambda: jitted(2.0, 3.0).block_until_ready())
        print(f"beta curvature under jax.jit, one point: {cost:.0f}")


if __name__ == "__main__":
    if "--extras" in sys.argv:
        extras()
    else:
        print("| infogeo_sym / sympy / geomstats |", " | ".join(f"{size:,}" for size in SIZES), "|")
        for name, quantities in CASES.items():
            for quantity in quantities:
                compare(name, quantity)
