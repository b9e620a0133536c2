"""CPU seconds for distances, geodesics and linear systems. With geomstats installed, it is timed beside them.

Usage: python benchmarks/geodesics.py
"""

import importlib.util
import time

import numpy as np
import sympy

import infogeo_sym as ig


def timed(call):
    start = time.process_time()
    result = call()
    return result, time.process_time() - start


def formulas():
    for name in ["normal", "weibull", "inverse_gaussian", "lindley", "categorical(3)", "categorical(9)"]:
        family = ig.catalog.get(name)
        points = [[f"{x}_{k}" for x in family.coordinates] for k in "pq"]
        d, seconds = timed(lambda family=family, points=points: family.distance(*points))
        print(f"distance formula, {name:18} {seconds:6.2f} s  closed: {d.is_closed_form}")


def systems():
    alpha = sympy.Symbol("alpha", real=True)
    for p, q, coordinates in [
        (2, 2, "roots"),
        (2, 2, "coefficients"),
        (4, 0, "coefficients"),
    ]:

        def derive(p=p, q=q, coordinates=coordinates):
            system = ig.arma(p, q, coordinates=coordinates)
            return system.riemann(alpha).expr, system.scalar_curvature(alpha).expr

        print(f"ARMA({p}, {q}) in {coordinates:12} α-curvature {timed(derive)[1]:6.2f} s", flush=True)


def peers():
    if importlib.util.find_spec("geomstats") is None:
        return {}
    from geomstats.information_geometry.beta import BetaDistributions
    from geomstats.information_geometry.dirichlet import DirichletDistributions

    return {"beta": BetaDistributions().metric, "dirichlet(3)": DirichletDistributions(3).metric}


def numeric():
    theirs, generator = peers(), np.random.default_rng(1)
    for name in ["beta", "dirichlet(3)", "gamma", "student_t", "bivariate_normal"]:
        family = ig.catalog.get(name)
        stream = family.parameter_domain.points()
        pairs = np.array(
            [[float(at[x]) for x in family.coordinates] for at, _ in zip(stream, range(12), strict=False)]
        )
        pairs = generator.permutation(pairs).reshape(6, 2, -1)
        family.geodesic(*pairs[0])
        rows = []
        for p, q in pairs[1:]:
            value, seconds = timed(lambda p=p, q=q, family=family: float(family.distance(p, q).evalf()))
            velocity = family.geodesic(p, q).velocity()
            end, shooting = timed(lambda p=p, v=velocity, family=family: family.geodesic(p, velocity=v).end)
            row = [seconds, shooting, np.abs(end / q - 1).max()]
            if metric := theirs.get(name):
                other, seconds = timed(lambda p=p, q=q, metric=metric: metric.dist(p, q))
                end, shooting = timed(lambda p=p, v=velocity, metric=metric: metric.exp(v, p))
                row += [seconds, abs(other / value - 1), shooting, np.abs(end / q - 1).max()]
            rows.append(row)
        row = np.median(rows, axis=0)
        print("{:18} distance {:.3f} s, exp {:.3f} s (error {:.0e})".format(name, *row), flush=True)
        if name in theirs:
            print(
                "  geomstats        distance {:.3f} s (error {:.0e}), exp {:.3f} s (error {:.0e})".format(
                    *row[3:]
                )
            )


if __name__ == "__main__":
    formulas()
    systems()
    numeric()
