"""Families on an interval or the circle."""

from __future__ import annotations

from infogeo_sym.catalog.definition import CIRCLE, LINE, POSITIVE, UNIT, Definition, Parametrization

DEFINITIONS = [
    Definition(
        "beta",
        "x^(a - 1) * (1 - x)^(b - 1)/beta(a, b)",
        UNIT,
        {"a": POSITIVE, "b": POSITIVE},
        "beta(a=a, b=b)",
        parametrizations={
            "mean": Parametrization({"a": "mu*phi", "b": "(1 - mu)*phi"}, {"mu": UNIT, "phi": POSITIVE})
        },
    ),
    Definition("kumaraswamy", "a*b * x^(a - 1) * (1 - x^a)^(b - 1)", UNIT, {"a": POSITIVE, "b": POSITIVE}),
    Definition("power_function", "a*x^(a - 1)", UNIT, {"a": POSITIVE}, "powerlaw(a=a)"),
    Definition(
        "symmetric_beta", "(1 - x^2)^(c/2 - 1)/beta(1/2, c/2)", "(-1, 1)", {"c": POSITIVE}, "rdist(c=c)"
    ),
    Definition("topp_leone", "2*b*(1 - x) * (x*(2 - x))^(b - 1)", UNIT, {"b": POSITIVE}),
    Definition(
        "unit_gamma", "b^a * x^(b - 1) * (-log(x))^(a - 1)/gamma(a)", UNIT, {"a": POSITIVE, "b": POSITIVE}
    ),
    Definition(
        "logit_normal",
        "exp(-(log(x/(1 - x)) - mu)^2/(2*sigma^2))/(sigma*sqrt(2*pi)*x*(1 - x))",
        UNIT,
        {"mu": LINE, "sigma": POSITIVE},
        "johnsonsb(a=-mu/sigma, b=1/sigma)",
    ),
    Definition(
        "truncated_exponential",
        "lambda*exp(-lambda*x)/(1 - exp(-lambda*T))",
        "(0, T)",
        {"lambda": POSITIVE},
        "truncexpon(b=lambda*T, scale=1/lambda)",
        constants={"T": POSITIVE},
    ),
    Definition(
        "triangular", "Piecewise((2*x/c, x < c), (2*(1 - x)/(1 - c), True))", UNIT, {"c": UNIT}, "triang(c=c)"
    ),
    Definition("bradford", "c/(log(1 + c)*(1 + c*x))", UNIT, {"c": POSITIVE}, "bradford(c=c)"),
    Definition("linear", "(1 + alpha*x)/2", "(-1, 1)", {"alpha": "(-1, 1)"}),
    Definition(
        "von_mises",
        "exp(kappa*cos(x - mu))/(2*pi*besseli(0, kappa))",
        CIRCLE,
        {"mu": CIRCLE, "kappa": POSITIVE},
        "vonmises(kappa=kappa, loc=mu)",
    ),
    Definition(
        "wrapped_cauchy",
        "(1 - rho^2)/(2*pi*(1 + rho^2 - 2*rho*cos(x - mu)))",
        CIRCLE,
        {"mu": CIRCLE, "rho": UNIT},
    ),
    Definition("cardioid", "(1 + 2*rho*cos(x - mu))/(2*pi)", CIRCLE, {"mu": CIRCLE, "rho": "(0, 1/2)"}),
]
