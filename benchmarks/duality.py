"""CPU seconds for Legendre structures, divergences and fits, beside SymPy's integrate and SciPy's fit.

Run `python benchmarks/duality.py`.
"""

import signal
import time

import numpy as np
import scipy.stats
import sympy

import infogeo_sym as ig

PATIENCE = 5  # CPU seconds allowed to SymPy


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def two_points(family):
    return ([f"{x}_{k}" for x in family.coordinates] for k in (1, 2))


def catalogue():
    rows = {}
    for name in ig.catalog.names():
        family = ig.catalog.get(name)
        try:
            first, dual = timed(family.legendre)
        except ig.InfoGeoError:
            continue
        if hasattr(dual, "statistics"):
            second, _ = timed(lambda family=family: family.kl(*two_points(family)).expr)
            third, _ = timed(lambda dual=dual: dual.dual().metric().expr)
            rows[name] = first, second, third
    print(f"{len(rows)} exponential families: {' '.join(rows)}")
    for k, what in enumerate(("legendre()", "kl", "dual().metric()")):
        times = {name: row[k] for name, row in rows.items()}
        slowest = max(times, key=times.get)
        print(
            f"{what} median {np.median(list(times.values())):.3f}, slowest {times[slowest]:.3f} ({slowest})"
        )


def by_sympy(family):
    def give_up(*_):
        raise TimeoutError

    (x,), other = family.sample, {u: sympy.Symbol(f"{u}_2", **u.assumptions0) for u in family.coordinates}
    ratio = sympy.expand_log(sympy.log(family.density / family.density.subs(other)), force=True)
    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE, 0.1)
    try:
        seconds, value = timed(sympy.integrate, family.density * ratio, (x, *family.space[x].limits))
    except TimeoutError:
        return f"over {PATIENCE}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return f"{seconds:.2f}" + " (not closed)" * value.has(sympy.Integral)


def against_sympy():
    for name in ("normal", "gamma", "weibull", "cauchy"):
        family = ig.catalog.get(name)
        seconds, _ = timed(lambda family=family: family.kl(*two_points(family)).expr)
        print(f"kl of {name:8} {seconds:.3f}; sympy.integrate {by_sympy(family)}")


def large():
    for name in ("dirichlet(6)", "simplex(8)", "multivariate_normal(3)"):
        family = ig.catalog.get(name)
        seconds, _ = timed(
            lambda family=family: (family.legendre().dual(), family.kl(*two_points(family)).expr)
        )
        print(f"dual and kl of {name} {seconds:.3f}")
    for size in (100, 10_000):
        data = np.random.default_rng(0).gamma(3, 2, size)
        ours, _ = timed(lambda data=data: ig.catalog.gamma().mle(data).evalf(digits=30))
        theirs, _ = timed(lambda data=data: scipy.stats.gamma.fit(data, floc=0))
        print(f"gamma MLE of {size} to 30 digits {ours:.3f}; scipy.stats.gamma.fit in floats {theirs:.4f}")


if __name__ == "__main__":
    against_sympy()
    catalogue()
    large()
