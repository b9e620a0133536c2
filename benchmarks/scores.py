"""Times of influence functions and of fits, in CPU seconds, beside plain SciPy."""

import time

import numpy as np
from scipy import optimize

import infogeo_sym as ig

GAMMA = 0.5


def timed(call):
    start = time.process_time()
    result = call()
    return result, time.process_time() - start


def by_scipy(data):
    """The gamma score of the normal family written out, by BFGS from the median and the MAD."""

    def score(t):
        z = (data - t[0]) / np.exp(t[1])
        w = np.exp(-GAMMA * z * z / 2)
        total = w.sum()
        gradient = [-(w @ z) / total / np.exp(t[1]), 1 / (1 + GAMMA) - (w @ (z * z)) / total]
        return t[1] / (1 + GAMMA) - np.log(total) / GAMMA, gradient

    centre = np.median(data)
    found = optimize.minimize(
        score, [centre, np.log(1.48 * np.median(abs(data - centre)))], jac=True, tol=1e-9
    ).x
    return found[0], np.exp(found[1])


def main():
    print("influence function with a symbolic γ: density power, pseudo-spherical; then the efficiency")
    for name in (
        "normal",
        "exponential",
        "gamma",
        "lognormal",
        "weibull",
        "beta",
        "student_t",
        "bivariate_normal",
    ):
        family = ig.catalog.get(name)
        scores = [ig.DensityPower("c"), ig.PseudoSpherical("c")]
        times = [timed(lambda s=s, m=family: s.influence(m).expr)[1] for s in scores]
        times.append(timed(lambda s=scores[0], m=family: s.efficiency(m).expr)[1])
        print(f"  {name:17}" + "".join(f"{t:7.2f}" for t in times))
    print("N(3, 2²) with 20% of the points near 50; each fit includes its derivation and standard errors")
    for size in (1000, 10**6):
        random = np.random.default_rng(0)
        data = np.concatenate([random.normal(3, 2, size * 4 // 5), random.normal(50, 1, size // 5)])
        for label, call in [
            ("gamma score", lambda x=data: ig.GammaScore(GAMMA).fit(ig.catalog.normal(), x).values),
            ("MLE", lambda x=data: ig.KullbackLeibler().fit(ig.catalog.normal(), x).values),
            ("SciPy, estimates only", lambda x=data: by_scipy(x)),
        ]:
            (mu, sigma), seconds = timed(call)
            print(f"  n = {size:<8} {label:22} μ = {mu:7.4f}  σ = {sigma:7.4f} {seconds:6.2f}")
    data = data[::1000]
    old, new = (ig.GammaScore(GAMMA).fit(ig.catalog.normal(), x).values for x in (data, 7 - 1000 * data))
    error = np.max(abs(new / ([7, 0] + old * [-1000, 1000]) - 1))
    print(f"equivariance under 7 − 1000x: relative error {error:.0e}")


if __name__ == "__main__":
    main()
