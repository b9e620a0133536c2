"""Families on the whole line."""

from __future__ import annotations

from infogeo_sym.catalog.definition import LINE, POSITIVE, Definition, Parametrization

DEFINITIONS = [
    Definition(
        "normal",
        "exp(-(x - mu)^2/(2*sigma^2))/(sigma*sqrt(2*pi))",
        LINE,
        {"mu": LINE, "sigma": POSITIVE},
        "norm(loc=mu, scale=sigma)",
        parametrizations={
            "variance": Parametrization({"sigma": "sqrt(v)"}, {"mu": LINE, "v": POSITIVE}),
            "precision": Parametrization({"sigma": "1/sqrt(tau)"}, {"mu": LINE, "tau": POSITIVE}),
            "natural": Parametrization(
                {"mu": "-theta1/(2*theta2)", "sigma": "sqrt(-1/(2*theta2))"},
                {"theta1": LINE, "theta2": "(-oo, 0)"},
            ),
            "moments": Parametrization(
                {"mu": "m1", "sigma": "sqrt(m2 - m1^2)"}, {"m1": LINE, "m2": POSITIVE}, ("m2 > m1^2",)
            ),
        },
    ),
    Definition(
        "cauchy",
        "1/(pi*sigma*(1 + ((x - mu)/sigma)^2))",
        LINE,
        {"mu": LINE, "sigma": POSITIVE},
        "cauchy(loc=mu, scale=sigma)",
    ),
    Definition(
        "student_t",
        "gamma((nu + 1)/2)/(gamma(nu/2)*sqrt(pi*nu)*sigma) * (1 + ((x - mu)/sigma)^2/nu)^(-(nu + 1)/2)",
        LINE,
        {"mu": LINE, "sigma": POSITIVE, "nu": POSITIVE},
        "t(df=nu, loc=mu, scale=sigma)",
    ),
    Definition(
        "pearson_vii",
        "(1 + ((x - mu)/sigma)^2)^(-m)/(sigma*beta(m - 1/2, 1/2))",
        LINE,
        {"mu": LINE, "sigma": POSITIVE, "m": "(1/2, oo)"},
        "t(df=2*m - 1, loc=mu, scale=sigma/sqrt(2*m - 1))",
    ),
    Definition(
        "laplace",
        "exp(-|x - mu|/b)/(2*b)",
        LINE,
        {"mu": LINE, "b": POSITIVE},
        "laplace(loc=mu, scale=b)",
        parametrizations={"rate": Parametrization({"b": "1/lambda"}, {"mu": LINE, "lambda": POSITIVE})},
    ),
    Definition(
        "asymmetric_laplace",
        "Piecewise((exp((x - mu)/sigma/kappa), x < mu), (exp(-kappa*(x - mu)/sigma), "
        "True))/(sigma*(kappa + 1/kappa))",
        LINE,
        {"mu": LINE, "sigma": POSITIVE, "kappa": POSITIVE},
        "laplace_asymmetric(kappa=kappa, loc=mu, scale=sigma)",
    ),
    Definition(
        "logistic",
        "exp(-(x - mu)/s)/(s*(1 + exp(-(x - mu)/s))^2)",
        LINE,
        {"mu": LINE, "s": POSITIVE},
        "logistic(loc=mu, scale=s)",
        parametrizations={
            "deviation": Parametrization({"s": "sqrt(3)*sigma/pi"}, {"mu": LINE, "sigma": POSITIVE})
        },
    ),
    Definition(
        "generalized_logistic",
        "alpha*exp(-(x - mu)/sigma)/(sigma*(1 + exp(-(x - mu)/sigma))^(alpha + 1))",
        LINE,
        {"mu": LINE, "sigma": POSITIVE, "alpha": POSITIVE},
        "genlogistic(c=alpha, loc=mu, scale=sigma)",
    ),
    Definition(
        "logistic_beta", "exp(a*x)/(beta(a, b)*(1 + exp(x))^(a + b))", LINE, {"a": POSITIVE, "b": POSITIVE}
    ),
    Definition(
        "hyperbolic_secant",
        "sech(pi*(x - mu)/(2*sigma))/(2*sigma)",
        LINE,
        {"mu": LINE, "sigma": POSITIVE},
        "hypsecant(loc=mu, scale=2*sigma/pi)",
    ),
    Definition(
        "gumbel",
        "exp(-(x - mu)/beta - exp(-(x - mu)/beta))/beta",
        LINE,
        {"mu": LINE, "beta": POSITIVE},
        "gumbel_r(loc=mu, scale=beta)",
    ),
    Definition(
        "gumbel_minimum",
        "exp((x - mu)/beta - exp((x - mu)/beta))/beta",
        LINE,
        {"mu": LINE, "beta": POSITIVE},
        "gumbel_l(loc=mu, scale=beta)",
    ),
    Definition(
        "log_gamma",
        "exp(k*(x - mu)/sigma - exp((x - mu)/sigma))/(sigma*gamma(k))",
        LINE,
        {"mu": LINE, "sigma": POSITIVE, "k": POSITIVE},
        "loggamma(c=k, loc=mu, scale=sigma)",
    ),
    Definition(
        "moyal",
        "exp(-((x - mu)/sigma + exp(-(x - mu)/sigma))/2)/(sigma*sqrt(2*pi))",
        LINE,
        {"mu": LINE, "sigma": POSITIVE},
        "moyal(loc=mu, scale=sigma)",
    ),
    Definition(
        "generalized_normal",
        "beta/(2*alpha*gamma(1/beta)) * exp(-(|x - mu|/alpha)^beta)",
        LINE,
        {"mu": LINE, "alpha": POSITIVE, "beta": "(1, oo)"},
        "gennorm(beta=beta, loc=mu, scale=alpha)",
    ),
    Definition(
        "split_normal",
        "sqrt(2/pi)/(s1 + s2) * exp(-(x - mu)^2/(2*Piecewise((s1, x < mu), (s2, True))^2))",
        LINE,
        {"mu": LINE, "s1": POSITIVE, "s2": POSITIVE},
    ),
    Definition(
        "double_gamma",
        "|x|^(a - 1)*exp(-|x|/s)/(2*gamma(a)*s^a)",
        LINE,
        {"a": POSITIVE, "s": POSITIVE},
        "dgamma(a=a, scale=s)",
    ),
    Definition(
        "double_weibull",
        "k/(2*s) * (|x|/s)^(k - 1) * exp(-(|x|/s)^k)",
        LINE,
        {"k": POSITIVE, "s": POSITIVE},
        "dweibull(c=k, scale=s)",
    ),
    Definition(
        "johnson_su",
        "b/sqrt(2*pi*(1 + x^2)) * exp(-(a + b*asinh(x))^2/2)",
        LINE,
        {"a": LINE, "b": POSITIVE},
        "johnsonsu(a=a, b=b)",
    ),
    Definition(
        "skew_normal",
        "2/omega * exp(-((x - xi)/omega)^2/2)/sqrt(2*pi) * Phi(alpha*(x - xi)/omega)",
        LINE,
        {"xi": LINE, "omega": POSITIVE, "alpha": LINE},
        "skewnorm(a=alpha, loc=xi, scale=omega)",
    ),
    Definition(
        "gev",
        "(1 + xi*(x - mu)/sigma)^(-1/xi - 1) * exp(-(1 + xi*(x - mu)/sigma)^(-1/xi))/sigma",
        "(mu - sigma/xi, oo)",
        {"mu": LINE, "sigma": POSITIVE, "xi": POSITIVE},
        "genextreme(c=-xi, loc=mu, scale=sigma)",
    ),
    Definition(
        "gev_bounded",
        "(1 + xi*(x - mu)/sigma)^(-1/xi - 1) * exp(-(1 + xi*(x - mu)/sigma)^(-1/xi))/sigma",
        "(-oo, mu - sigma/xi)",
        {"mu": LINE, "sigma": POSITIVE, "xi": "(-1, 0)"},
        "genextreme(c=-xi, loc=mu, scale=sigma)",
    ),
]
