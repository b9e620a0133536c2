"""Manifolds that several test files share."""

import infogeo_sym as ig

NORMAL = ig.from_density(
    "exp(-(x - mu)^2/(2*sigma^2)) / (sigma*sqrt(2*pi))", {"x": "R"}, {"mu": "R", "sigma": "(0, oo)"}
)
GAMMA = ig.from_density(
    "b^a * x^(a - 1) * exp(-b*x) / gamma(a)", {"x": "(0, oo)"}, {"a": "(0, oo)", "b": "(0, oo)"}
)


def finite(probabilities, parameters, **options):
    """The family with these probabilities of the outcomes 0, 1, …"""
    branches = ", ".join(f"({p}, x == {k})" for k, p in enumerate(probabilities))
    return ig.from_density(
        f"Piecewise({branches})", {"x": f"0..{len(probabilities) - 1}"}, parameters, **options
    )


UNIT = {"eta1": "(0, 1)", "eta2": "(0, 1 - eta1)", "eta3": "(0, 1 - eta1 - eta2)"}
SIMPLEX = finite(["1 - eta1 - eta2 - eta3", "eta1", "eta2", "eta3"], UNIT)
