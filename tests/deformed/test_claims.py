"""The claims of the literature on deformed exponential families, with misprints refuted."""

import itertools

import mpmath
import pytest
import sympy
from sympy import Rational

import infogeo_sym as ig
from infogeo_sym.catalog.q_families import with_q
from infogeo_sym.deformed import AlphaDivergence, BetaDivergence, conformal_equivalence

q, t = sympy.symbols("q t", positive=True)
alpha = sympy.Symbol("alpha", real=True)
TSALLIS, KANIADAKIS, ABSTRACT = ig.Tsallis(q), ig.Kaniadakis("kappa"), ig.Deformation.abstract()
SIMPLEX, BERNOULLI = ig.catalog.simplex(2), ig.catalog.bernoulli()
ABOVE, BELOW = ig.catalog.q_normal(), ig.catalog.q_normal_compact()
ETA = (1 - sum(SIMPLEX.coordinates), *SIMPLEX.coordinates)
every_chi = pytest.mark.parametrize("deformation", [TSALLIS, KANIADAKIS, ABSTRACT], ids=str)
q_normals = pytest.mark.parametrize("family", [ABOVE, BELOW], ids=["above", "below"])
q_families = pytest.mark.parametrize("family", [SIMPLEX, ABOVE, BELOW], ids=["simplex", "above", "below"])


def own(family):
    """The symbols μ, σ, q and x of a q-normal, and its z."""
    (mu, sigma), (q,), (x,) = family.coordinates, family.constants, family.sample
    gap = q - 1 if family is ABOVE else 1 - q
    first = (3 - q) / (2 * gap) if family is ABOVE else (2 - q) / gap
    return mu, sigma, q, x, sigma * sympy.sqrt((3 - q) / gap) * sympy.beta(first, Rational(1, 2))


def q_of(family):
    return family.constants[0] if family.constants else q


def over_outcomes(function, rank):
    """Σ_k function(η_k, coordinates...) as nested lists."""

    def nested(*chosen):
        if len(chosen) == rank:
            return sum(function(p, *chosen) for p in ETA)
        return [nested(*chosen, c) for c in SIMPLEX.coordinates]

    return nested()


def test_c1_the_power_gives_the_q_logarithm_and_exponential():
    assert ig.verify(ig.Deformation(t**q, t).log(t), (t ** (1 - q) - 1) / (1 - q))
    on = ig.from_metric([[1]], {t: "(0, oo)"}, constants={q: "(0, 1)"})
    assert ig.verify(TSALLIS.exp(t).diff(t), (1 + (1 - q) * t) ** (q / (1 - q)), on=on)


def test_c2_the_kappa_logarithm():
    (kappa,) = KANIADAKIS.constants
    assert ig.verify(1 / KANIADAKIS.log(t).diff(t), 2 * t / (t**kappa + t**-kappa))
    assert ig.verify(sympy.expand_func(KANIADAKIS.exp(sympy.expand_func(KANIADAKIS.log(t)))), t)


def test_c3_a_q_family_uses_the_q_exponential():
    cauchy = ig.catalog.cauchy()
    (x,) = cauchy.sample
    assert ig.Tsallis(2).recognize(cauchy).statistics == (x, x**2)
    with pytest.raises(ig.StructureError):
        ig.Tsallis(1).recognize(cauchy)


@q_normals
def test_c4_natural_parameters_and_potential_of_the_q_normal(family):
    mu, sigma, q, _, z = own(family)
    dual = TSALLIS.recognize(family).legendre()
    theta = [2 * z ** (q - 1) * mu / ((3 - q) * sigma**2), -(z ** (q - 1)) / ((3 - q) * sigma**2)]
    assert ig.verify(dual.theta, theta, on=family)
    assert ig.verify(dual.psi, -(theta[0] ** 2) / (4 * theta[1]) - (z ** (q - 1) - 1) / (1 - q), on=family)
    assert ig.verify(dual.eta, [mu, mu**2 + sigma**2], on=family)


@q_normals
def test_c5_the_mass_of_the_first_escort(family):
    *_, q, _, z = own(family)
    assert ig.verify(TSALLIS.escort(family).normalizer(), (3 - q) * z ** (1 - q) / 2, on=family)


@pytest.mark.parametrize(
    ("value", "z"), [(-1, 2.2214414690791831), ("2/3", 2.4189726272590543), ("3/2", 2.7206990463513268)]
)
def test_c5_published_normalisers(value, z):
    family = with_q("q_normal", value)
    at = dict(zip((*family.sample, *family.coordinates), (0, 0, 1), strict=True))
    assert 1 / float(family.density.subs(at)) == pytest.approx(z, rel=1e-14)


def test_c6_special_cases_and_moments():
    mu, sigma, q, x, _ = own(ABOVE)
    assert ig.verify(with_q("q_normal", 2).density, ig.catalog.cauchy().density, on=ABOVE)
    circle = with_q("q_normal", -1)
    assert ig.verify(
        circle.density**2, (2 * sigma**2 - (x - mu) ** 2) / (sympy.pi * sigma**2) ** 2, on=circle
    )
    variance = ABOVE.expectation((x - mu) ** 2)
    assert ig.verify(variance, sigma**2 * (3 - q) / (5 - 3 * q), on=ABOVE)
    assert (variance.conditions, ABOVE.expectation(x).conditions) == (q < Rational(5, 3), q < 2)


def test_c7_student_is_q_equal_to_one_plus_two_over_nu_plus_one():
    density = "(1 + ((x - mu)/sigma)^2/nu)^(-(nu + 1)/2)"
    student = ig.from_density(
        density, {"x": "R"}, {"mu": "R", "sigma": "(0, oo)"}, constants={"nu": "(0, oo)"}, normalize=True
    )
    found, (nu,) = ig.Tsallis.of(student).q, student.constants
    assert ig.verify(found, 1 + 2 / (nu + 1))
    assert ig.verify(found, 1 + 1 / (nu + 1)).status == "refuted"
    assert ig.verify(
        with_q("q_normal", found, constants={nu: "(0, oo)"}).density, student.density, on=student
    )


@q_normals
def test_c8_escort_mean_and_variance(family):
    mu, sigma, q, x, z = own(family)
    assert ig.verify(TSALLIS.escort(family).expectation([x, (x - mu) ** 2]), [mu, sigma**2], on=family)
    assert ig.verify(
        TSALLIS.scores(family)[mu], 2 * z ** (q - 1) * (x - mu) / ((3 - q) * sigma**2), on=family
    )


@every_chi
def test_c9_the_simplex_is_chi_exponential(deformation):
    form = deformation.recognize(SIMPLEX)
    logs = [deformation.log(p) for p in ETA]
    assert form.is_full and form.carrier == 0
    assert ig.verify(form.psi, -logs[0], on=form)
    assert ig.verify(form.legendre().theta, [logs[1] - logs[0], logs[2] - logs[0]], on=form)


@pytest.mark.parametrize("m", range(1, 7))
def test_c10_the_q_escorts(m):
    product = sympy.Mul(*(k * q - (k - 1) for k in range(1, m)))
    assert ig.verify(TSALLIS.escort_function(m, t), product * t ** (m * q - (m - 1)))
    order = sympy.Symbol("m", integer=True, positive=True)
    assert ig.verify(TSALLIS.escort_function(order, t).subs(order, m), TSALLIS.escort_function(m, t))


@every_chi
def test_c11_the_first_metric(deformation):
    first = SIMPLEX.escort(1, deformation)
    assert ig.verify(
        first.metric(), over_outcomes(lambda p, i, j: p.diff(i) * deformation.log(p).diff(j), 2), on=first
    )
    assert ig.verify(
        first.metric(), over_outcomes(lambda p, i, j: p.diff(i) * p.diff(j) / deformation.chi(p), 2), on=first
    )


@every_chi
def test_c12_the_first_connections_are_flat(deformation):
    first, log = SIMPLEX.escort(1, deformation), deformation.log
    assert ig.verify(
        first.connection(1), over_outcomes(lambda p, i, j, k: p.diff(k) * log(p).diff(i, j), 3), on=first
    )
    assert ig.verify(
        first.connection(-1), over_outcomes(lambda p, i, j, k: p.diff(i, j) * log(p).diff(k), 3), on=first
    )
    assert first.is_flat(1) and first.is_flat(-1)


@q_families
def test_c13_the_beta_divergence_induces_the_first_structure(family):
    induced, first = BetaDivergence(1 - q).geometry(family), family.escort(1, TSALLIS)
    assert ig.verify(induced.metric(), first.metric(), on=first)
    assert ig.verify(induced.connection(1), first.connection(-1), on=first)
    assert ig.verify(induced.connection(-1), first.connection(1), on=first)


def test_c13_its_gradient_is_the_corrected_score():
    (x,), (r,), p = BERNOULLI.sample, BERNOULLI.coordinates, sympy.Symbol("a", positive=True)
    value, score = (
        BetaDivergence(1 - q).between(BERNOULLI, [p], [r]),
        TSALLIS.scores(BERNOULLI, corrected=True)[0],
    )
    both = ig.from_metric([[1, 0], [0, 1]], {p: "(0, 1)", r: "(0, 1)"})
    assert ig.verify(value.expr.diff(r), -(p * score.subs(x, 1) + (1 - p) * score.subs(x, 0)), on=both)


@pytest.mark.parametrize(
    ("family", "deformation"),
    [(SIMPLEX, TSALLIS), (SIMPLEX, KANIADAKIS), (SIMPLEX, ABSTRACT), (ABOVE, TSALLIS), (BELOW, TSALLIS)],
    ids=str,
)
def test_c14_the_second_metric_is_conformal_to_the_chi_fisher_metric(family, deformation):
    second = family.escort(2, deformation)
    relation = conformal_equivalence(deformation.recognize(family), second, alpha=1)
    assert relation
    assert ig.verify(relation.factor, deformation.escort(family).normalizer(), on=second)


@every_chi
def test_c15_the_gradient_of_psi_is_the_escort_mean(deformation):
    form, escort = deformation.recognize(SIMPLEX), deformation.escort(SIMPLEX)
    assert ig.verify(form.legendre().eta, escort.expectation(form.statistics), on=form)
    assert ig.verify(escort.expectation(deformation.scores(SIMPLEX).tolist()), 0, on=form)


@every_chi
def test_c16_the_canonical_divergence_is_the_relative_entropy(deformation):
    p, r = ["a1", "a2"], ["b1", "b2"]
    canonical = deformation.recognize(SIMPLEX).legendre().divergence(r, p)
    assert ig.verify(deformation.relative_entropy().between(SIMPLEX, p, r), canonical)


@q_families
def test_c17_the_alpha_divergence_induces_fishers_structure(family):
    q = q_of(family)
    induced = AlphaDivergence(1 - 2 * q).geometry(family)
    assert ig.verify(induced.metric(), family.metric(), on=induced)
    assert ig.verify(induced.connection(1), family.connection(1 - 2 * q), on=induced)
    assert ig.verify(induced.sectional_curvature(0, 1, 1), q * (1 - q), on=induced)


@pytest.mark.parametrize("family", [SIMPLEX, ABOVE, BELOW, ig.catalog.gamma()], ids=str)
def test_c18_the_second_metric_is_q_times_fishers(family):
    second, q = family.escort(2, TSALLIS), q_of(family)
    assert ig.verify(second.metric(), q * family.metric(), on=family).status == "proved"
    misprint = ig.verify(second.metric(), family.metric() / q, on=family)
    assert misprint.status == "refuted"
    (value,) = (v for symbol, v in misprint.witness.point.items() if symbol.name == "q")
    assert float(misprint.witness.lhs / misprint.witness.rhs) == pytest.approx(float(value**2))


def test_c18_published_numbers():
    assert BERNOULLI.escort(2, ig.Tsallis("1/3")).metric()[0, 0].subs(
        *BERNOULLI.coordinates, "1/4"
    ) == Rational(16, 9)


@q_families
def test_c19_the_second_connections(family):
    second, q = family.escort(2, TSALLIS), q_of(family)
    assert ig.verify(second.cubic(), q * (2 * q - 1) * family.cubic(), on=second)
    assert ig.verify(second.christoffel(1), family.christoffel(2 * q - 1), on=second)
    assert ig.verify(second.christoffel(-1), family.christoffel(1 - 2 * q), on=second)
    assert ig.verify(second.christoffel(1), family.christoffel(1 - 2 * q), on=second).status == "refuted"


def test_c19_published_numbers():
    second = BERNOULLI.escort(2, ig.Tsallis("1/3"))
    values = [second.christoffel(side)[0, 0, 0].subs(*BERNOULLI.coordinates, "1/4") for side in (1, -1)]
    assert values == [Rational(-8, 9), Rational(-16, 9)]


def test_c20_the_normalised_relative_entropy():
    p, r = SIMPLEX.coordinates, ["b1", "b2"]
    plain, mass = AlphaDivergence(1 - 2 * q).between(SIMPLEX, p, r), TSALLIS.escort(SIMPLEX).normalizer()
    value = TSALLIS.relative_entropy().between(SIMPLEX, p, r)
    assert ig.verify(value, q * plain.expr / mass.expr)


@pytest.mark.parametrize(
    ("family", "deformation"), [(SIMPLEX, ABSTRACT), (ABOVE, TSALLIS), (BELOW, TSALLIS)], ids=str
)
def test_c20_it_induces_the_chi_fisher_structure(family, deformation):
    induced, form = deformation.relative_entropy().geometry(family), deformation.recognize(family)
    assert ig.verify(induced.metric(), form.metric(), on=form)
    assert ig.verify(induced.connection(1), form.connection(-1), on=form)


def test_c21_the_q_product():
    x, y = sympy.symbols("x y", positive=True)
    on = ig.from_metric([[1, 0], [0, 1]], [x, y], constants={q: "(0, 1)"}, where="x^(1 - q) + y^(1 - q) > 1")
    exp, log, product = TSALLIS.exp, TSALLIS.log, TSALLIS.product
    assert ig.verify(product(x, y), (x ** (1 - q) + y ** (1 - q) - 1) ** (1 / (1 - q)), on=on)
    assert ig.verify(product(exp(x), exp(y)), exp(x + y), on=on)
    assert ig.verify(log(product(x, y)), log(x) + log(y), on=on)


def test_c22_the_divergence_from_the_data_point():
    curve, data = ig.catalog.hardy_weinberg(), [0, 1, 1, 2, 2, 2]
    (x,) = curve.sample
    dual = TSALLIS.recognize(SIMPLEX).legendre()
    model = [curve.density.subs(x, k) for k in (1, 2)]
    powers = [Rational(data.count(k), len(data)) ** (1 / q) for k in range(3)]
    observed = [power / sum(powers) for power in powers[1:]]  # the member whose escort is the frequencies
    at = {q: Rational(3, 4), curve.coordinates[0]: Rational(1, 3)}
    observed = [value.subs(at) for value in observed]
    phi = dual.phi.evalf([*observed, at[q]])
    divergence = dual.divergence([value.subs(at) for value in model], observed).evalf({"q": at[q]})
    assert float(divergence) == pytest.approx(
        float(phi - TSALLIS.log_likelihood(curve, data).subs(at) / len(data))
    )


def test_c23_the_likelihood_is_no_density_in_the_parameter():
    (p,) = BERNOULLI.coordinates
    likelihood = sympy.lambdify(p, ig.Tsallis(1).likelihood(BERNOULLI, [1, 0]), "mpmath")
    assert float(mpmath.quad(likelihood, [0, 1])) == pytest.approx(1 / 6)


@pytest.mark.parametrize("copies", [1, 1000])
def test_c24_the_q_mle_is_inconsistent(copies):
    estimates = [ig.Tsallis(value).mle(BERNOULLI, [1, 0, 0, 0] * copies).exact for value in (1, "1/2", "1/3")]
    assert estimates == [(Rational(1, 4),), (Rational(1, 10),), (Rational(1, 28),)]


def test_c25_the_q_normal_has_more_entropy_than_others_of_its_escort_variance():
    deformation = ig.Tsallis("3/2")

    def entropy(family):
        variance = deformation.escort(family).expectation(family.sample[0] ** 2).evalf([0, 1])
        return deformation.entropy(family).evalf([0, 1 / mpmath.sqrt(variance)])

    others = [ig.catalog.normal(), ig.catalog.laplace(), *(with_q("q_normal", v) for v in ("7/5", "8/5"))]
    assert entropy(with_q("q_normal", "3/2")) > max(map(entropy, others))


def test_c26_the_first_metric_is_not_markov_invariant():
    halved = ig.from_density("Piecewise((1 - p, x == 0), (p/2, True))", {"x": "0..2"}, {"p": "(0, 1)"})
    whole, split = (
        f.escort(1, ig.Tsallis("1/2")).metric()[0, 0].subs(*f.coordinates, "1/2") for f in (BERNOULLI, halved)
    )
    assert ig.verify([whole, split], [2 * sympy.sqrt(2), 1 + sympy.sqrt(2)])
    assert ig.verify(halved.escort(2, TSALLIS).metric(), BERNOULLI.escort(2, TSALLIS).metric())


@q_normals
def test_c27_fishers_geometry_of_the_q_normal(family):
    _, sigma, q, *_ = own(family)
    c = 2 * (2 - q) / (q * (2 * q - 1) * sigma**3)
    cubic = dict.fromkeys(itertools.permutations((0, 0, 1)), c) | {(1, 1, 1): 2 * (3 - q) * c}
    curvature = q * ((q - 2) ** 2 * alpha**2 - (2 * q - 1) ** 2) / ((3 - q) * (2 * q - 1) ** 2)
    assert ig.verify(family.metric(), sympy.diag(1, 3 - q) / (q * sigma**2), on=family)
    assert ig.verify(family.cubic(), family.tensor(cubic, "ddd"), on=family)
    assert ig.verify(family.sectional_curvature(0, 1, alpha), curvature, on=family)
    if family is BELOW:
        assert (family.metric().conditions, family.cubic().conditions) == (q > 0, q > Rational(1, 2))
