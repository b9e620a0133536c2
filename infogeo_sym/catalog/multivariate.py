"""Families of several variables, and those that come in sizes."""

from __future__ import annotations

from collections.abc import Callable

from infogeo_sym.catalog.definition import LINE, POSITIVE, Definition, Parametrization

DEFINITIONS = [
    Definition(
        "bivariate_normal",
        "exp(-(((x - mu1)/s1)^2 - 2*rho*(x - mu1)*(y - mu2)/(s1*s2) + ((y - mu2)/s2)^2)/(2*(1 - rho^2)))"
        "/(2*pi*s1*s2*sqrt(1 - rho^2))",
        {"x": LINE, "y": LINE},
        {"mu1": LINE, "mu2": LINE, "s1": POSITIVE, "s2": POSITIVE, "rho": "(-1, 1)"},
    ),
    Definition(
        "normal_gamma",
        "beta^alpha*sqrt(lambda/(2*pi))/gamma(alpha) * tau^(alpha - 1/2)"
        " * exp(-beta*tau - lambda*tau*(x - mu)^2/2)",
        {"tau": POSITIVE, "x": LINE},
        {"mu": LINE, "lambda": POSITIVE, "alpha": POSITIVE, "beta": POSITIVE},
    ),
    Definition(
        "bivariate_lomax",
        "a*(a + 1)/(s1*s2) * (1 + x/s1 + y/s2)^(-a - 2)",
        {"x": POSITIVE, "y": POSITIVE},
        {"a": POSITIVE, "s1": POSITIVE, "s2": POSITIVE},
    ),
    Definition(
        "mckay_gamma",
        "c^(a + b)/(gamma(a)*gamma(b)) * x^(a - 1) * (y - x)^(b - 1) * exp(-c*y)",
        {"x": POSITIVE, "y": "(x, oo)"},
        {"a": POSITIVE, "b": POSITIVE, "c": POSITIVE},
    ),
]


def categorical(n: int = 3) -> Definition:
    """n outcomes, so n − 1 parameters."""
    cases = "".join(f"(p{k}, x == {k}), " for k in range(1, n))
    scale = " + ".join(["1", *(f"exp(theta{k})" for k in range(1, n))])
    natural = Parametrization(
        {f"p{k}": f"exp(theta{k})/({scale})" for k in range(1, n)}, {"theta": f"R^{n - 1}"}
    )
    return Definition(
        "categorical",
        f"Piecewise({cases}(1 - sum(p), True))",
        f"1..{n}",
        {"p": f"simplex({n - 1})"},
        parametrizations={"natural": natural},
    )


def multinomial(k: int = 3) -> Definition:
    """n draws from k outcomes, with n a constant."""
    counts = [f"x{i}" for i in range(1, k)]
    rest = " - ".join(["n", *counts])
    density = f"n!/({rest})! * (1 - sum(p))^({rest})" + "".join(f" * p{x[1:]}^{x}/{x}!" for x in counts)
    sample = {x: f"0..{' - '.join(['n', *counts[:i]])}" for i, x in enumerate(counts)}
    return Definition("multinomial", density, sample, {"p": f"simplex({k - 1})"}, constants={"n": "1..oo"})


def dirichlet(n: int = 3) -> Definition:
    """n shares, of which the first n − 1 are the sample variables."""
    shares = "".join(f" * x{k}^(a{k} - 1)" for k in range(1, n))
    density = f"gamma(sum(a))/prod(gamma(a)){shares} * (1 - sum(x))^(a{n} - 1)"
    return Definition(
        "dirichlet", density, {"x": f"simplex({n - 1})"}, {"a": f"(0, oo)^{n}"}, "dirichlet(alpha=a)"
    )


def multivariate_normal(n: int = 2) -> Definition:
    """In mean and covariance."""
    density = f"exp(-(x - mu)' * inv(Sigma) * (x - mu)/2)/sqrt((2*pi)^{n} * det(Sigma))"
    parameters = {"mu": f"R^{n}", "Sigma": f"positive_definite({n})"}
    return Definition(
        "multivariate_normal", density, {"x": f"R^{n}"}, parameters, "multivariate_normal(mean=mu, cov=Sigma)"
    )


def multivariate_normal_precision(n: int = 2) -> Definition:
    """In mean and precision."""
    density = f"sqrt(det(Lambda)/(2*pi)^{n}) * exp(-(x - mu)' * Lambda * (x - mu)/2)"
    parameters = {"mu": f"R^{n}", "Lambda": f"positive_definite({n})"}
    return Definition("multivariate_normal_precision", density, {"x": f"R^{n}"}, parameters)


def wishart(n: int = 2) -> Definition:
    """n × n scatter matrices, with ν degrees of freedom and scale V."""
    gammas = "".join(f" * gamma((nu - {k})/2)" for k in range(n))
    constant = f"(2^{n}*det(V))^(nu/2) * pi^({n * (n - 1)}/4){gammas}"
    density = f"det(X)^((nu - {n + 1})/2) * exp(-tr(inv(V)*X)/2)/({constant})"
    parameters = {"nu": f"({n - 1}, oo)", "V": f"positive_definite({n})"}
    return Definition(
        "wishart", density, {"X": f"positive_definite({n})"}, parameters, "wishart(df=nu, scale=V)"
    )


SIZED: list[Callable[..., Definition]] = [
    categorical,
    multinomial,
    dirichlet,
    multivariate_normal,
    multivariate_normal_precision,
    wishart,
]
