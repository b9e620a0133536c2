import functools

import pytest

import infogeo_sym as ig

POSITIVE, LINE = "(0, oo)", "(-oo, oo)"
DEFINITIONS = {
    "normal": ("exp(-(x - m)**2/(2*s**2))/(s*sqrt(2*pi))", LINE, {"m": LINE, "s": POSITIVE}),
    "exponential": ("b*exp(-b*x)", POSITIVE, {"b": POSITIVE}),
    "gamma": ("b**a*x**(a - 1)*exp(-b*x)/gamma(a)", POSITIVE, {"a": POSITIVE, "b": POSITIVE}),
    "lognormal": ("exp(-(log(x) - m)**2/(2*s**2))/(x*s*sqrt(2*pi))", POSITIVE, {"m": LINE, "s": POSITIVE}),
    "laplace": ("exp(-abs(x - m)/s)/(2*s)", LINE, {"m": LINE, "s": POSITIVE}),
    "location": ("exp(-(x - m)**2/2)/sqrt(2*pi)", LINE, {"m": LINE}),
    "poisson": ("exp(-r)*r**x/factorial(x)", "0..oo", {"r": POSITIVE}),
    "bernoulli": ("p**x*(1 - p)**(1 - x)", "0..1", {"p": "(0, 1)"}),
}


@pytest.fixture(scope="session")
def family():
    """A family by name, made once."""

    @functools.cache
    def make(name):
        density, space, parameters = DEFINITIONS[name]
        return ig.from_density(density, {"x": space}, parameters)

    return make
