"""Families on a half-line."""

from __future__ import annotations

from infogeo_sym.catalog.definition import LINE, POSITIVE, Definition, Parametrization

DEFINITIONS = [
    Definition(
        "exponential",
        "lambda*exp(-lambda*x)",
        POSITIVE,
        {"lambda": POSITIVE},
        "expon(scale=1/lambda)",
        parametrizations={"scale": Parametrization({"lambda": "1/theta"}, {"theta": POSITIVE})},
    ),
    Definition(
        "gamma",
        "b^a * x^(a - 1) * exp(-b*x)/gamma(a)",
        POSITIVE,
        {"a": POSITIVE, "b": POSITIVE},
        "gamma(a=a, scale=1/b)",
        parametrizations={
            "scale": Parametrization({"a": "k", "b": "1/theta"}, {"k": POSITIVE, "theta": POSITIVE}),
            "mean": Parametrization({"a": "k", "b": "k/mu"}, {"k": POSITIVE, "mu": POSITIVE}),
        },
    ),
    Definition(
        "erlang",
        "lambda^k * x^(k - 1) * exp(-lambda*x)/(k - 1)!",
        POSITIVE,
        {"lambda": POSITIVE},
        "erlang(a=k, scale=1/lambda)",
        constants={"k": "1..oo"},
    ),
    Definition(
        "chi_squared", "x^(k/2 - 1) * exp(-x/2)/(2^(k/2)*gamma(k/2))", POSITIVE, {"k": POSITIVE}, "chi2(df=k)"
    ),
    Definition(
        "chi", "x^(k - 1) * exp(-x^2/2)/(2^(k/2 - 1)*gamma(k/2))", POSITIVE, {"k": POSITIVE}, "chi(df=k)"
    ),
    Definition(
        "inverse_gamma",
        "beta^alpha * x^(-alpha - 1) * exp(-beta/x)/gamma(alpha)",
        POSITIVE,
        {"alpha": POSITIVE, "beta": POSITIVE},
        "invgamma(a=alpha, scale=beta)",
        parametrizations={
            "chi_squared": Parametrization(
                {"alpha": "nu/2", "beta": "nu*tau^2/2"}, {"nu": POSITIVE, "tau": POSITIVE}
            )
        },
    ),
    Definition(
        "generalized_gamma",
        "p/a^d * x^(d - 1) * exp(-(x/a)^p)/gamma(d/p)",
        POSITIVE,
        {"a": POSITIVE, "d": POSITIVE, "p": POSITIVE},
        "gengamma(a=d/p, c=p, scale=a)",
        parametrizations={
            "shape": Parametrization({"d": "k*p"}, {"a": POSITIVE, "k": POSITIVE, "p": POSITIVE})
        },
    ),
    Definition(
        "nakagami",
        "2*m^m/(gamma(m)*Omega^m) * x^(2*m - 1) * exp(-m*x^2/Omega)",
        POSITIVE,
        {"m": POSITIVE, "Omega": POSITIVE},
        "nakagami(nu=m, scale=sqrt(Omega))",
    ),
    Definition(
        "rayleigh",
        "x/sigma^2 * exp(-x^2/(2*sigma^2))",
        POSITIVE,
        {"sigma": POSITIVE},
        "rayleigh(scale=sigma)",
    ),
    Definition(
        "maxwell", "sqrt(2/pi) * x^2 * exp(-x^2/(2*a^2))/a^3", POSITIVE, {"a": POSITIVE}, "maxwell(scale=a)"
    ),
    Definition(
        "half_normal",
        "sqrt(2/pi)/sigma * exp(-x^2/(2*sigma^2))",
        POSITIVE,
        {"sigma": POSITIVE},
        "halfnorm(scale=sigma)",
    ),
    Definition(
        "half_cauchy",
        "2/(pi*sigma*(1 + (x/sigma)^2))",
        POSITIVE,
        {"sigma": POSITIVE},
        "halfcauchy(scale=sigma)",
    ),
    Definition(
        "half_t",
        "2*gamma((nu + 1)/2)/(gamma(nu/2)*sqrt(pi*nu)*sigma) * (1 + (x/sigma)^2/nu)^(-(nu + 1)/2)",
        POSITIVE,
        {"sigma": POSITIVE, "nu": POSITIVE},
    ),
    Definition(
        "half_logistic",
        "2*exp(-x/s)/(s*(1 + exp(-x/s))^2)",
        POSITIVE,
        {"s": POSITIVE},
        "halflogistic(scale=s)",
    ),
    Definition(
        "truncated_normal",
        "exp(-(x - mu)^2/(2*sigma^2))/(sigma*sqrt(2*pi)*Phi(mu/sigma))",
        POSITIVE,
        {"mu": LINE, "sigma": POSITIVE},
    ),
    Definition(
        "weibull",
        "k/lambda * (x/lambda)^(k - 1) * exp(-(x/lambda)^k)",
        POSITIVE,
        {"k": POSITIVE, "lambda": POSITIVE},
        "weibull_min(c=k, scale=lambda)",
        parametrizations={"rate": Parametrization({"lambda": "b^(-1/k)"}, {"k": POSITIVE, "b": POSITIVE})},
    ),
    Definition(
        "frechet",
        "alpha/s * (x/s)^(-alpha - 1) * exp(-(x/s)^(-alpha))",
        POSITIVE,
        {"alpha": POSITIVE, "s": POSITIVE},
        "invweibull(c=alpha, scale=s)",
    ),
    Definition(
        "lognormal",
        "exp(-(log(x) - mu)^2/(2*sigma^2))/(x*sigma*sqrt(2*pi))",
        POSITIVE,
        {"mu": LINE, "sigma": POSITIVE},
        "lognorm(s=sigma, scale=exp(mu))",
        parametrizations={"median": Parametrization({"mu": "log(m)"}, {"m": POSITIVE, "sigma": POSITIVE})},
    ),
    Definition(
        "log_logistic",
        "beta/alpha * (x/alpha)^(beta - 1)/(1 + (x/alpha)^beta)^2",
        POSITIVE,
        {"alpha": POSITIVE, "beta": POSITIVE},
        "fisk(c=beta, scale=alpha)",
    ),
    Definition(
        "log_laplace",
        "exp(-|log(x) - mu|/b)/(2*b*x)",
        POSITIVE,
        {"mu": LINE, "b": POSITIVE},
        "loglaplace(c=1/b, scale=exp(mu))",
    ),
    Definition(
        "log_cauchy", "sigma/(pi*x*((log(x) - mu)^2 + sigma^2))", POSITIVE, {"mu": LINE, "sigma": POSITIVE}
    ),
    Definition(
        "inverse_gaussian",
        "sqrt(lambda/(2*pi*x^3)) * exp(-lambda*(x - mu)^2/(2*mu^2*x))",
        POSITIVE,
        {"mu": POSITIVE, "lambda": POSITIVE},
        "invgauss(mu=mu/lambda, scale=lambda)",
    ),
    Definition("levy", "sqrt(c/(2*pi)) * exp(-c/(2*x))/x^(3/2)", POSITIVE, {"c": POSITIVE}, "levy(scale=c)"),
    Definition(
        "generalized_inverse_gaussian",
        "(a/b)^(p/2)/(2*besselk(p, sqrt(a*b))) * x^(p - 1) * exp(-(a*x + b/x)/2)",
        POSITIVE,
        {"a": POSITIVE, "b": POSITIVE, "p": LINE},
        "geninvgauss(p=p, b=sqrt(a*b), scale=sqrt(b/a))",
    ),
    Definition(
        "pareto",
        "alpha*xm^alpha/x^(alpha + 1)",
        "(xm, oo)",
        {"alpha": POSITIVE},
        "pareto(b=alpha, scale=xm)",
        constants={"xm": POSITIVE},
    ),
    Definition(
        "lomax",
        "alpha/lambda * (1 + x/lambda)^(-alpha - 1)",
        POSITIVE,
        {"alpha": POSITIVE, "lambda": POSITIVE},
        "lomax(c=alpha, scale=lambda)",
    ),
    Definition(
        "generalized_pareto",
        "(1 + xi*x/sigma)^(-1/xi - 1)/sigma",
        POSITIVE,
        {"sigma": POSITIVE, "xi": POSITIVE},
        "genpareto(c=xi, scale=sigma)",
    ),
    Definition(
        "beta_prime",
        "x^(a - 1) * (1 + x)^(-a - b)/beta(a, b)",
        POSITIVE,
        {"a": POSITIVE, "b": POSITIVE},
        "betaprime(a=a, b=b)",
    ),
    Definition(
        "fisher_f",
        "(d1/d2)^(d1/2) * x^(d1/2 - 1) * (1 + d1*x/d2)^(-(d1 + d2)/2)/beta(d1/2, d2/2)",
        POSITIVE,
        {"d1": POSITIVE, "d2": POSITIVE},
        "f(dfn=d1, dfd=d2)",
    ),
    Definition(
        "burr_xii",
        "c*k * x^(c - 1)/(1 + x^c)^(k + 1)",
        POSITIVE,
        {"c": POSITIVE, "k": POSITIVE},
        "burr12(c=c, d=k)",
    ),
    Definition(
        "singh_maddala",
        "a*q/b * (x/b)^(a - 1)/(1 + (x/b)^a)^(q + 1)",
        POSITIVE,
        {"a": POSITIVE, "b": POSITIVE, "q": POSITIVE},
        "burr12(c=a, d=q, scale=b)",
    ),
    Definition(
        "dagum",
        "a*p/x * (x/b)^(a*p)/(1 + (x/b)^a)^(p + 1)",
        POSITIVE,
        {"a": POSITIVE, "b": POSITIVE, "p": POSITIVE},
        "burr(c=a, d=p, scale=b)",
    ),
    Definition(
        "generalized_beta_prime",
        "a*x^(a*p - 1)/(b^(a*p) * beta(p, q) * (1 + (x/b)^a)^(p + q))",
        POSITIVE,
        {"a": POSITIVE, "b": POSITIVE, "p": POSITIVE, "q": POSITIVE},
    ),
    Definition(
        "gompertz",
        "b*eta * exp(eta + b*x - eta*exp(b*x))",
        POSITIVE,
        {"eta": POSITIVE, "b": POSITIVE},
        "gompertz(c=eta, scale=1/b)",
    ),
    Definition("lindley", "theta^2/(1 + theta) * (1 + x) * exp(-theta*x)", POSITIVE, {"theta": POSITIVE}),
    Definition(
        "exponentiated_exponential",
        "alpha*lambda * (1 - exp(-lambda*x))^(alpha - 1) * exp(-lambda*x)",
        POSITIVE,
        {"alpha": POSITIVE, "lambda": POSITIVE},
        "exponweib(a=alpha, c=1, scale=1/lambda)",
    ),
    Definition(
        "birnbaum_saunders",
        "(sqrt(x/beta) + sqrt(beta/x))/(2*alpha*x*sqrt(2*pi)) * exp(-(x/beta + beta/x - 2)/(2*alpha^2))",
        POSITIVE,
        {"alpha": POSITIVE, "beta": POSITIVE},
        "fatiguelife(c=alpha, scale=beta)",
    ),
    Definition(
        "rice",
        "x/sigma^2 * exp(-(x^2 + nu^2)/(2*sigma^2)) * besseli(0, x*nu/sigma^2)",
        POSITIVE,
        {"nu": POSITIVE, "sigma": POSITIVE},
        "rice(b=nu/sigma, scale=sigma)",
    ),
]
