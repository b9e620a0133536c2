"""Families on the integers."""

from __future__ import annotations

from infogeo_sym.catalog.definition import COUNTS, LINE, POSITIVE, UNIT, Definition, Parametrization

DEFINITIONS = [
    Definition(
        "bernoulli",
        "p^x * (1 - p)^(1 - x)",
        "0..1",
        {"p": UNIT},
        "bernoulli(p=p)",
        parametrizations={"natural": Parametrization({"p": "exp(theta)/(1 + exp(theta))"}, {"theta": LINE})},
    ),
    Definition(
        "binomial",
        "binomial(n, x) * p^x * (1 - p)^(n - x)",
        "0..n",
        {"p": UNIT},
        "binom(n=n, p=p)",
        constants={"n": "1..oo"},
        parametrizations={"natural": Parametrization({"p": "exp(theta)/(1 + exp(theta))"}, {"theta": LINE})},
    ),
    Definition(
        "poisson",
        "lambda^x * exp(-lambda)/x!",
        COUNTS,
        {"lambda": POSITIVE},
        "poisson(mu=lambda)",
        parametrizations={"natural": Parametrization({"lambda": "exp(theta)"}, {"theta": LINE})},
    ),
    Definition(
        "geometric",
        "p*(1 - p)^(x - 1)",
        "1..oo",
        {"p": UNIT},
        "geom(p=p)",
        parametrizations={"mean": Parametrization({"p": "1/mu"}, {"mu": "(1, oo)"})},
    ),
    Definition(
        "pascal",
        "binomial(x + r - 1, x) * p^r * (1 - p)^x",
        COUNTS,
        {"p": UNIT},
        "nbinom(n=r, p=p)",
        constants={"r": "1..oo"},
    ),
    Definition(
        "negative_binomial",
        "gamma(x + r)/(x!*gamma(r)) * p^r * (1 - p)^x",
        COUNTS,
        {"r": POSITIVE, "p": UNIT},
        "nbinom(n=r, p=p)",
        parametrizations={"mean": Parametrization({"p": "r/(r + mu)"}, {"r": POSITIVE, "mu": POSITIVE})},
    ),
    Definition(
        "beta_binomial",
        "binomial(n, x) * beta(x + a, n - x + b)/beta(a, b)",
        "0..n",
        {"a": POSITIVE, "b": POSITIVE},
        "betabinom(n=n, a=a, b=b)",
        constants={"n": "2..oo"},
    ),
    Definition("log_series", "-p^x/(x*log(1 - p))", "1..oo", {"p": UNIT}, "logser(p=p)"),
    Definition("zeta", "x^(-s)/zeta(s)", "1..oo", {"s": "(1, oo)"}, "zipf(a=s)"),
    Definition("borel", "exp(-mu*x) * (mu*x)^(x - 1)/x!", "1..oo", {"mu": UNIT}),
    Definition(
        "generalized_poisson",
        "theta*(theta + lambda*x)^(x - 1) * exp(-theta - lambda*x)/x!",
        COUNTS,
        {"theta": POSITIVE, "lambda": UNIT},
    ),
    Definition("zero_truncated_poisson", "lambda^x/(x!*(exp(lambda) - 1))", "1..oo", {"lambda": POSITIVE}),
    Definition(
        "zero_inflated_poisson",
        "Piecewise((w, x == 0), (0, True)) + (1 - w)*lambda^x*exp(-lambda)/x!",
        COUNTS,
        {"w": UNIT, "lambda": POSITIVE},
    ),
    Definition(
        "hurdle_poisson",
        "Piecewise((w, x == 0), ((1 - w)*lambda^x/(x!*(exp(lambda) - 1)), True))",
        COUNTS,
        {"w": UNIT, "lambda": POSITIVE},
    ),
    Definition("discrete_laplace", "tanh(a/2)*exp(-a*|x|)", "-oo..oo", {"a": POSITIVE}, "dlaplace(a=a)"),
    Definition(
        "boltzmann",
        "(1 - exp(-lambda))*exp(-lambda*x)/(1 - exp(-lambda*n))",
        "0..n - 1",
        {"lambda": POSITIVE},
        "boltzmann(lambda_=lambda, N=n)",
        constants={"n": "2..oo"},
    ),
    Definition(
        "com_poisson",
        "lambda^x/x!^nu/Sum(lambda^j/j!^nu, (j, 0, oo))",
        COUNTS,
        {"lambda": POSITIVE, "nu": POSITIVE},
    ),
    Definition(
        "hardy_weinberg",
        "binomial(2, x) * theta^x * (1 - theta)^(2 - x)",
        "0..2",
        {"theta": UNIT},
        "binom(n=2, p=theta)",
    ),
]
