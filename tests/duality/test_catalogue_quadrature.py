"""legendre() and kl on every exponential family of the catalogue, against quadrature of the density."""

import itertools

import numpy as np
import pytest
import scipy.special
import sympy

import infogeo_sym as ig

NAMES = """
bernoulli beta beta_prime binomial bivariate_normal boltzmann borel categorical chi chi_squared com_poisson
dirichlet discrete_laplace double_gamma erlang exponential gamma generalized_inverse_gaussian geometric
half_normal hardy_weinberg hurdle_poisson inverse_gamma inverse_gaussian johnson_su levy lindley log_series
logistic_beta logit_normal lognormal maxwell mckay_gamma multinomial multivariate_normal
multivariate_normal_precision nakagami normal normal_gamma pareto pascal poisson power_function rayleigh
simplex symmetric_beta topp_leone truncated_exponential truncated_normal unit_gamma von_mises wishart
zero_inflated_poisson zero_truncated_poisson zeta
"""


def nodes(family, constants):
    """Double-exponential nodes and weights on the sample space, one variable after another."""
    step = {1: 1 / 64, 2: 1 / 32, 3: 1 / 12}[len(family.sample)]
    t = np.arange(-4.2, 4.2, step)
    u, du = np.sinh(t) * np.pi / 2, np.cosh(t) * np.pi / 2 * step
    columns, weights = [], np.ones(1)
    for k, extent in enumerate(family.space.values()):
        low, high = (
            sympy.lambdify(family.sample[:k], end.subs(constants))(*columns) + np.zeros((len(weights), 1))
            for end in extent.limits
        )
        if extent.integer:
            x = np.maximum(low, -140) + np.arange(280 if np.isinf(low).all() else 140)
            w = 1.0 * (x <= high)
        elif np.isinf(low).all():
            x, w = 2 * np.sinh(t) + 0 * weights[:, None], 2 * np.cosh(t) * step
            if len(family.sample) == 1:  # there may be a cusp at 0
                x, w = np.r_[-np.exp(u), np.exp(u)][None], np.tile(np.exp(u) * du, 2)
        elif np.isinf(high).all():
            x, w = low + np.exp(u), np.exp(u) * du
        else:
            x, w = low + (high - low) * scipy.special.expit(2 * u), (high - low) * du / (2 * np.cosh(u) ** 2)
        kept = (w > 0) & ((x > low) & (x < high) | extent.integer)
        columns = [np.broadcast_to(c, x.shape)[kept][:, None] for c in (*columns, x)]
        weights = (weights[:, None] * w)[kept]
    return [column[:, 0] for column in columns], weights


def on_nodes(family, expr, point, columns):
    expr = expr.subs(point)
    inner = (part for part in expr.atoms(sympy.Sum, sympy.zeta) if not part.free_symbols)
    expr = expr.xreplace({part: part.evalf(20) for part in inner})
    with np.errstate(all="ignore"):
        return sympy.lambdify(family.sample, expr, "scipy")(*columns) + 0.0 * columns[0]


def two_members(family, name):
    """Two near points whose tails the quadrature can follow."""
    chosen = {"zeta": {"s": 7}, "borel": {"mu": "1/4"}, "wishart": {"nu": 5}}.get(name, {})
    points = family.parameter_domain.points()
    tame = (p for p in itertools.islice(points, 400) if all(0.2 <= abs(v) <= 4 for v in p.values()))
    p = max(
        itertools.islice(tame, 12),
        key=lambda p: -sum(abs(float(v) - (2.5 if v > 1 else 0.5)) for v in p.values()),
    )
    p |= {x: sympy.Rational(chosen[x.name]) for x in p if x.name in chosen}
    q = {x: p[x] * sympy.Rational(39 - k % 3, 40) for k, x in enumerate(family.coordinates)}
    return p, p | q


@pytest.mark.parametrize("name", NAMES.split())
def test_structure_and_kl_agree_with_quadrature(name):
    family = ig.catalog.get(name)
    p, q = two_members(family, name)
    columns, weights = nodes(family, p)
    first, second = (on_nodes(family, family.density, point, columns) for point in (p, q))
    live = np.isfinite(first * second) & (first > 1e-250) & (second > 1e-250)
    mass = (weights * first)[live]
    dual = family.legendre()

    def mean(expr):
        return mass @ on_nodes(family, expr, p, columns)[live]

    def near(value):
        return pytest.approx(value, rel=2e-5, abs=1e-7)

    assert mass.sum() == near(1)
    ratio = second[live] / first[live]
    expected = mass @ (ratio - 1 - np.log(ratio))  # this form is not upset by the error in the mass
    assert float(family.kl(p, q).evalf()) == pytest.approx(expected, rel=1e-5)
    assert list(map(float, dual.eta.evalf(p))) == near([mean(f) for f in dual.statistics])
    assert float(dual.phi.evalf(p)) == near(mass @ np.log(first[live]) - mean(dual.carrier))
    eta = dict(zip(dual.dual().coordinates, dual.eta.evalf(p, digits=20), strict=True))
    back = dual.from_eta(eta | {c: p[c] for c in family.constants}).evalf()
    assert list(map(float, back)) == pytest.approx([float(p[x]) for x in family.coordinates], rel=1e-12)
