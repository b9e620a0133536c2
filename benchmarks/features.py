"""CPU seconds for every public feature, in Python and by the command, on a small and a tenfold input.

    python benchmarks/features.py [WORD ...]             the table, or the rows whose names hold a word
    python benchmarks/features.py --profile WORD ...     where the large input's time goes

No input is in the catalogue or in another benchmark. Each measurement has a child process of its own,
so it meets no cache that another has filled. It needs `fork`, and so does not run on Windows.
"""

import argparse
import cProfile
import importlib
import json
import multiprocessing
import os
import pkgutil
import pstats
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="Agg")

import numpy as np

import infogeo_sym as ig

CAP = 6  # CPU seconds for one measurement, and again for what prepares it
POSITIVE = "(0, oo)"


def names(letter, n):
    return [f"{letter}{i}" for i in range(n)]


def inverted_dirichlet(n):
    """The square roots of inverted Dirichlet variables; without the roots, n = 2 is in the catalogue."""
    a, x = names("a", n), names("x", n - 1)
    factors = [f"2*{xi}^(2*{ai} - 1)" for ai, xi in zip(a, x, strict=False)] + [f"1/gamma({ai})" for ai in a]
    total, squares = " + ".join(a), " + ".join(f"{xi}^2" for xi in x)
    return {
        "density": f"gamma({total}) * {' * '.join(factors)} / (1 + {squares})^({total})",
        "sample": dict.fromkeys(x, POSITIVE),
        "parameters": dict.fromkeys(a, POSITIVE),
    }


def spin_chain(n):
    x = names("x", n)
    bonds = " + ".join(f"{x[i]}*{x[i + 1]}" for i in range(n - 1))
    return {
        "density": f"exp(h*({' + '.join(x)}) + J*({bonds}))",
        "sample": dict.fromkeys(x, "0..1"),
        "parameters": {"h": "R", "J": "R"},
        "normalize": True,
    }


def negative_multinomial(n):
    total = " + ".join(f"exp({t})" for t in names("t", n))
    return {
        "potential": f"-3*log(1 - ({total}))",
        "parameters": dict.fromkeys(names("t", n), "(-oo, 0)"),
        "where": [f"{total} < 1"],
    }


def warped(n):
    u = names("u", n)
    rows = [[f"(1 + {u[i - 1]}^2)/{u[i]}" if i == j else "0" for j in range(n)] for i in range(n)]
    return {"metric": rows, "parameters": dict.fromkeys(u, POSITIVE)}


def itakura_saito(n):
    terms = [f"{u}/{v} - log({u}/{v}) - 1" for u, v in zip(names("u", n), names("v", n), strict=True)]
    return ig.from_divergence(" + ".join(terms), dict.fromkeys(names("u", n), POSITIVE), second=names("v", n))


def inverse_nakagami():
    density = "2*w^k * x^(-2*k - 1) * exp(-w/x^2) / gamma(k)"
    return ig.from_density(density, {"x": POSITIVE}, {"k": POSITIVE, "w": POSITIVE})


def cube_normal():
    density = "3*x^2 * exp(-(x^3 - c)^2/(2*s^2)) / (sqrt(2*pi)*s)"
    return ig.from_density(density, {"x": "R"}, {"c": "R", "s": POSITIVE})


def quartic():
    return ig.from_density("exp(-x^4 + a*x^2 + b*x)", {"x": "R"}, {"a": "R", "b": "R"}, normalize=True)


def latent_class():
    density = "(w*a^x*(1 - a)^(3 - x))^z * ((1 - w)*b^x*(1 - b)^(3 - x))^(1 - z) * binomial(3, x)"
    return ig.from_density(density, {"x": "0..3", "z": "0..1"}, dict.fromkeys("wab", "(0, 1)"))


def save(table, path="family.toml"):
    """Write a family file; JSON's strings, lists and booleans are also TOML's."""
    lines = [f"{key} = {json.dumps(value)}" for key, value in table.items() if not isinstance(value, dict)]
    for key, value in table.items():
        if isinstance(value, dict):
            lines += [f"[{key}]", *(f"{name} = {json.dumps(text)}" for name, text in value.items())]
    Path(path).write_text("\n".join(lines), "utf-8")
    return path


def save_claims(n):
    save(inverted_dirichlet(3))
    claim = '[[claim]]\nformula = "d_k g_ij = Gamma({0})_ki,j + Gamma(-{0})_kj,i"\n'
    Path("claims.toml").write_text('family = "family.toml"\n' + "".join(map(claim.format, range(n))), "utf-8")


def counts(n, shape=(3, 4)):
    """A table whose total is about n."""
    cells = np.random.default_rng(5).uniform(0.4, 1.6, shape)
    return np.ceil(cells * n / cells.size).astype(int).tolist()


def save_counts(n):
    Path("table.csv").write_text("\n".join(",".join(map(str, row)) for row in counts(n)), "utf-8")


def draws(n):
    return 1 / np.sqrt(np.random.default_rng(7).gamma(3, 0.5, n))


class Case(NamedTuple):
    feature: str
    unit: str
    sizes: tuple[int, int]
    setup: str  # not timed; n is the size
    timed: str
    command: str = ""  # runs on the files that `setup` saved


def derived(quantities, maker, sizes, alpha=False):
    """A case that reads a family file and derives some quantities, as `infogeo derive` does."""
    arguments = "'alpha'" * alpha
    calls = "; ".join(f"m.{name}({arguments}).expr" for name in quantities.split())
    command = f"derive family.toml {quantities}" + " --alpha alpha" * alpha
    return sizes, f"save({maker}(n))", f"m = ig.load('family.toml'); {calls}", command


AXES, DIRICHLET, SPINS = "coordinates", "inverted_dirichlet", "spin_chain"
MANY = "m = ig.load(save(inverted_dirichlet(n))); p, q = names('p', n), names('q', n); "
TWO = "m = inverse_nakagami(); "
TABLE = "t = ig.ContingencyTable(counts(n)); p = [[1, 2, 3, 5], [7, 1, 4, 2], [1, 1, 1, 1]]"
CURVATURE = TWO + "f = m.scalar_curvature().lambdify({}); k = np.linspace(0.5, 30, n)"
GRID = "w = counts(9*n*n, (n, n))"

# fmt: off
CASES = [
    Case("density: metric, cubic", AXES, *derived("metric cubic", DIRICHLET, (3, 8))),
    Case("density: α-curvature", AXES, *derived("riemann scalar_curvature", DIRICHLET, (3, 5), True)),
    Case("inverse, determinant", AXES, *derived("inverse_metric determinant", DIRICHLET, (2, 7))),
    Case("entropy, bias, Efron", AXES, *derived("entropy bias efron_curvature", DIRICHLET, (2, 5))),
    Case("finite model: curvature", "spins", *derived("scalar_curvature", SPINS, (3, 6))),
    Case("potential: α-curvature", AXES, *derived("riemann ricci", "negative_multinomial", (3, 5), True)),
    Case("metric: curvature", AXES, *derived("christoffel riemann ricci", "warped", (3, 10))),
    Case("from_divergence", AXES, (3, 7), "", "itakura_saito(n).connection(1).expr"),
    Case("is_flat, geodesic_equations", AXES, (2, 5), MANY, "m.is_flat(1), m.geodesic_equations()",
         "derive family.toml is_flat geodesic_equations --alpha 1"),
    Case("covariant_derivative", AXES, (2, 4), MANY, "m.covariant_derivative(m.cubic()).expr"),
    Case("reparametrize", AXES, (3, 7), MANY,
         "m.reparametrize([f'exp({x})' for x in p], dict.fromkeys(p, 'R')).connection().expr"),
    Case("embedding_curvature", AXES, (2, 5), MANY,
         "m.submanifold([f't^{i + 1}' for i in range(n)], {'t': POSITIVE}).squared_embedding_curvature()"
         ".expr"),
    Case("product, iid", "factors", (2, 7), TWO, "ig.product(*[m] * n).iid('N').scalar_curvature().expr"),
    Case("priors, cramer_rao", AXES, (2, 6), MANY,
         "m.jeffreys_prior().expr, m.alpha_parallel_prior(1).expr, m.cramer_rao('a0*a1').expr"),
    Case("explain", AXES, (2, 7), MANY, "m.explain().latex()", "derive family.toml explain"),
    Case("latex", AXES, (3, 5), MANY + "r = m.riemann()", "r.latex()",
         "derive family.toml riemann --format latex"),
    Case("report", AXES, (2, 4), MANY + "from infogeo_sym.report.atlas import report",
         "report(['family.toml'])", "report family.toml"),
    Case("evalf", "digits", (100, 1000), TWO + "r = m.scalar_curvature()",
         "r.evalf(['7/3', 2], digits=n)"),
    Case("expectation", "terms", (2, 20), TWO, "m.expectation(f'log(x)^2 * (1 + 1/x^2)^{n - 1}').expr"),
    Case("evalf, open integrals", "digits", (5, 50), "g = quartic().metric()", "g.evalf([1, 1], digits=n)"),
    Case("check", "digits", (3, 30), TWO, "m.metric().check(digits=n)"),
    Case("lambdify: build", AXES, (3, 6), MANY + "t = m.christoffel()", "t.lambdify()(*range(1, n + 1))",
         "derive family.toml christoffel --format python"),
    Case("lambdify: NumPy", "points", (10**5, 10**6), CURVATURE.format(""), "f(k, 2)"),
    Case("lambdify: mpmath", "points", (100, 1000), CURVATURE.format("backend='mpmath'"), "f(k, 2)"),
    Case("lambdify: JAX", "points", (10**5, 10**6), CURVATURE.format("backend='jax'"), "f(k, 2.0)"),
    Case("lambdify: torch", "points", (10**5, 10**6), CURVATURE.format("backend='torch'"), "f(k, 2.0)"),
    Case("lambdify, open integrals", "points", (100, 1000), "f = quartic().metric().lambdify()",
         "f(np.linspace(-2, 2, n), 1)"),
    Case("natural_gradient", AXES, (2, 7), MANY, "ig.natural_gradient(m)(*range(1, n + 1), np.ones(n))"),
    Case("legendre, dual", AXES, (2, 7), MANY, "m.legendre().dual().metric().expr",
         "derive family.toml legendre"),
    Case("from_eta, implicit", "digits", (30, 300), TWO, "m.legendre().from_eta([0, 2]).evalf(digits=n)"),
    Case("projections", AXES, (2, 7), MANY,
         "m.legendre().m_projection(range(2, n + 2), theta={0: 1}).point.evalf()"),
    Case("kl, renyi", AXES, (2, 20), MANY, "m.kl(p, q).expr, m.renyi(p, q, 'r').expr"),
    Case("jensen_shannon", "digits", (5, 50), TWO, "m.jensen_shannon([2, 1], [3, 2]).evalf(digits=n)"),
    Case("other divergences", AXES, (2, 7), MANY,
         "m.alpha_divergence(p, q, 'alpha').expr, m.squared_hellinger(p, q).expr, m.chi_squared(p, q).expr"),
    Case("e- and m-geodesics", AXES, (2, 7), MANY + "flat = m.legendre()",
         "flat.e_geodesic(p, q).expr, flat.m_geodesic([1] * n, [2] * n).evalf(['1/3'])"),
    Case("mle", "observations", (2000, 20000), TWO + "x = draws(n)", "m.mle(x).evalf()"),
    Case("em", "steps", (3, 30), "m = latent_class()",
         "ig.em(m, {0: 9, 1: 4, 2: 5, 3: 8}, ['1/2', '1/4', '2/3'], hidden='z', steps=n, digits=20)"),
    Case("mean_field", "rows", (3, 10), GRID, "ig.mean_field(w, steps=3, digits=20)"),
    Case("gibbs_step", "rows", (6, 19), GRID, "ig.gibbs_step(w, w[::-1], 0).divergence"),
    Case("boosting_round", "examples", (100, 1000), "",
         "ig.boosting_round(list(range(1, n + 1)), [1, 1, -1, 1] * (n // 4)).weights"),
    Case("merge_outcomes", "spins", (3, 6), "m = ig.load(save(spin_chain(n)))",
         "ig.merge_outcomes(m, [[i, i + 1] for i in range(0, 2**n, 2)]).metric().expr"),
    Case("distance, formula", "factors", (1, 3), "m = ig.product(*[cube_normal()] * n)",
         "m.distance(names('p', 2*n), names('q', 2*n)).expr"),
    Case("distance, numeric", AXES, (2, 6), MANY, "m.distance([1] * n, range(2, n + 2)).evalf()"),
    Case("geodesic, transport", AXES, (2, 6), MANY,
         "m.geodesic([1] * n, range(2, n + 2), alpha=0.5).transport([1] * n)"),
    Case("linear system", "lags", (2, 4), "a = names('a', n); h = ' - '.join(f'{x}*z^{2*i + 2}' "
         "for i, x in enumerate(a))",
         "ig.from_transfer_function(f'1/(1 - {h})', dict.fromkeys(a, 'R')).scalar_curvature().expr"),
    Case("verify: proof", AXES, (3, 5), MANY, "assert ig.verify('R(alpha)_lkij = -R(-alpha)_klij', on=m)"),
    Case("verify: refutation", AXES, (3, 5), MANY, "ig.assert_refuted('R(alpha)_lkij = R_lkij', on=m)"),
    Case("mutation_check", AXES, (2, 4), MANY, "ig.mutation_check('C_ijk = d_k g_ij', on=m)"),
    Case("verify: general theorem", AXES, (2, 4), "",
         "assert ig.verify('nabla(alpha)_k g_ij = alpha C_kij', on=ig.abstract_potential(n))"),
    Case("check_claims", "claims", (5, 50), "save_claims(n)", "assert all(ig.check_claims('claims.toml'))",
         "verify claims.toml"),
    Case("escort: Tsallis", "orders", (1, 10), TWO,
         "[m.escort(k + 1, ig.Tsallis('q')).scalar_curvature().expr for k in range(n)]"),
    Case("escort: Kaniadakis", "spins", (2, 5), "m = ig.load(save(spin_chain(n)))",
         "m.escort(2, ig.Kaniadakis('1/3')).metric().evalf([1, 1])"),
    Case("conformal_equivalence", "orders", (2, 20), TWO + "a, b = (m.escort(k, ig.Tsallis('q')) "
         "for k in (1, n))", "ig.conformal_equivalence(a, b)"),
    Case("χ-exponential family", "outcomes", (4, 40), "",
         "ig.Tsallis('3/2').exponential_family(['x', 'x^2'], {'x': f'1..{n}'}, {'a': 'R', 'b': 'R'})"
         ".metric().evalf(['1/3', '-1/5'])"),
    Case("q-likelihood", "observations", (100, 1000), TWO + "x = draws(n)", "ig.Tsallis('9/10').mle(m, x)"),
    Case("score of vectors", "entries", (100, 1000), "v = list(range(1, n + 1))",
         "ig.GammaScore('1/2').divergence(v, v[::-1]).evalf()"),
    Case("score verdicts", "scores", (1, 10), "s = [ig.BregmanHolder(k + 1, 3) for k in range(n)]",
         "[(x.is_proper(), x.is_scale_insensitive(), x.affine_invariance()) for x in s]"),
    Case("influence", AXES, (2, 4), MANY, "ig.DensityPower('c').influence(m).expr"),
    Case("variance, efficiency", AXES, (2, 3), MANY, "ig.GammaScore('1/2').efficiency(m).expr"),
    Case("gross_error_sensitivity", "points", (1, 10), TWO,
         "[ig.GammaScore('1/2').gross_error_sensitivity(m, (k + 2, 1)).expr for k in range(n)]"),
    Case("robust fit", "observations", (10**4, 10**5), TWO + "x = draws(n)",
         "ig.GammaScore('1/2').fit(m, x).standard_errors"),
    Case("table: Z and moments", "counts", (100, 1000), TABLE, "t.normalizer(p), t.covariance(p)"),
    Case("table: conditional MLE", "counts", (100, 1000), "save_counts(n)",
         "ig.ContingencyTable.from_csv('table.csv').conditional_mle().standard_errors", "table table.csv"),
    Case("table: polytope", "counts", (20, 200), "t = ig.ContingencyTable(counts(n, (3, 3)))",
         "t.fibre_size(), t.newton_polytope().vertices"),
    Case("table: Gaussian limit", "rows", (4, 13), GRID,
         "ig.ContingencyTable(w).gaussian_limit(w).covariance"),
    Case("table: three-way", "counts", (20, 200), "t = ig.ContingencyTable(counts(n, (2, 2, 3)), "
         "[(0, 1), (0, 2), (1, 2)])", "t.conditional_mle().odds_ratios"),
    Case("table: manifold", "counts", (4, 14), "t = ig.ContingencyTable(counts(n, (2, 3)))",
         "t.manifold().scalar_curvature().expr"),
    Case("plot: maps", "cells a side", (60, 190), TWO + "window = {'k': (1, 5), 'w': (1, 5)}",
         "ig.plot.curvature_map(m, window, cells=n), ig.plot.fisher_ellipses(m, window, cells=n // 10)"),
    Case("plot: geodesics", "rays", (4, 40), TWO,
         "ig.plot.geodesic_fan(m, (2, 1), rays=n), ig.plot.densities_along(m, (2, 1), (5, 9), steps=n)"),
    Case("plot: influence", "scores", (1, 10), TWO,
         "ig.plot.influence([ig.DensityPower(f'{k + 1}/10') for k in range(n)], m, (2, 1))"),
    Case("plot: moment map", "counts", (20, 200), "t = ig.ContingencyTable(counts(n, (2, 3)))",
         "ig.plot.moment_map(t), ig.plot.gaussian_limit(t)"),
]
# fmt: on


def cpu():
    """This process's CPU time and that of its finished children, since a report derives in workers."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run_command(words):
    start = cpu()
    done = subprocess.run(
        [sys.executable, "-m", "infogeo_sym", *words.split()],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (CAP, CAP + 1)),
    )
    if done.returncode:
        print(done.stderr, file=sys.stderr)
        return f"over {CAP}" if done.returncode < 0 else "refused"
    return f"{cpu() - start:.2f}"


def allow(seconds):
    """Let the kernel stop this process, even inside compiled code, after so many more CPU seconds."""
    limit = int(time.process_time() + seconds) + 1
    resource.setrlimit(resource.RLIMIT_CPU, (limit, resource.getrlimit(resource.RLIMIT_CPU)[1]))


def child(case, n, way, folder, pipe):
    os.chdir(folder)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    scope = {**globals(), "n": n}
    allow(CAP)
    try:
        exec(case.setup, scope)
    except (ImportError, ig.UnsupportedError) as error:  # JAX and torch are optional
        print(f"{case.feature}: {error}", file=sys.stderr)
        return pipe.send("not run")
    if way == "command":
        return pipe.send(run_command(case.command))
    allow(CAP)
    profile = cProfile.Profile()
    if way == "profile":
        signal.signal(signal.SIGXCPU, signal.default_int_handler)
        profile.enable()
    start = cpu()
    try:
        exec(case.timed, scope)
        pipe.send(f"{cpu() - start:.3f}")
    except ig.InfoGeoError as error:
        print(f"{case.feature}, {n}: {error}", file=sys.stderr)
        pipe.send("refused")
    except KeyboardInterrupt:
        if way != "profile":
            raise
        pipe.send(f"over {CAP}")
    finally:
        if way == "profile":
            signal.signal(signal.SIGXCPU, signal.SIG_IGN)
            pstats.Stats(profile).strip_dirs().sort_stats("cumulative").print_stats(35)


def measure(case, n, way):
    context = multiprocessing.get_context("fork")
    answer, pipe = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder:
        process = context.Process(target=child, args=(case, n, way, folder, pipe))
        process.start()
        process.join()
    if answer.poll():
        return answer.recv()
    return f"over {CAP}" if process.exitcode == -signal.SIGXCPU else "failed"


def load_everything():
    """Imports are timed in the command's column alone."""
    for module in pkgutil.walk_packages(ig.__path__, "infogeo_sym."):
        if not module.name.endswith(("__main__", "conftest", "_backend", "geomstats_adapter")):
            importlib.import_module(module.name)
    for name in ("matplotlib.pyplot", "scipy.integrate", "scipy.optimize", "sympy.tensor.tensor"):
        importlib.import_module(name)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--profile", action="store_true")
    options = parser.parse_args()
    load_everything()
    print("| feature | small, large | Python | large | command | large |\n" + "| --- " * 6 + "|", flush=True)
    for case in CASES:
        if options.words and not any(word in case.feature for word in options.words):
            continue
        if options.profile:
            print(case.feature, measure(case, case.sizes[1], "profile"), flush=True)
            continue
        cells = [measure(case, n, "python") for n in case.sizes]
        cells += [measure(case, n, "command") if case.command else "" for n in case.sizes]
        sizes = "{:,} and {:,} {}".format(*case.sizes, case.unit)
        print("|", " | ".join([case.feature, sizes, *cells]), "|", flush=True)
    print(f"\n{cpu():.0f} CPU seconds in all")


if __name__ == "__main__":
    main()
