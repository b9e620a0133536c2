"""From a density to its Fisher metric in closed form, for 16 standard families, beside Maxima and SymPy.

We get the density as typed. The peers get an expert's help: −E[∂∂l] in place of the product of scores,
location 0 and scale 1 put in after differentiating, and the integrand term by term; Maxima's questions are
answered and it retries a term factored and expanded. Every answer is held against quadrature at a point.
"""

import multiprocessing
import re
import signal
import statistics
import time

import maxima
import sympy as sp

import infogeo_sym as ig

NAMES = """normal gamma beta lognormal inverse_gaussian von_mises poisson binomial cauchy logistic gumbel
weibull student_t lomax kumaraswamy generalized_gamma"""
STANDARD = {"mu": 0, "sigma": 1, "s": 1}
OWN_STANDARD = {
    "gumbel": {"beta": 1},
    "weibull": {"lambda": 1},
    "lomax": {"lambda": 1},
    "generalized_gamma": {"a": 1},
    "inverse_gaussian": {"mu": None},
}
CAP = 10
TICK = 0.01  # of Maxima's clock
ANSWERS = """(defun retrieve (question flag) (declare (ignore flag))
  (let ((text (format nil "~{~a~}" (remove-if-not #'stringp (cdr question))))
        (subject (find-if-not #'stringp (cdr question))))
    (cond ((not (or (search "positive" text) (search "negative" text) (search "zero" text))) '$no)
          ((search "nonzero" text) '$nonzero) (t (mfuncall '$sign_at_point subject)))))"""
SCRIPT = """load(simplify_sum)$ load("answers.lisp")$ besselexpand: true$ {facts}$
sign_at_point(e) := block([v: float(subst({point}, e))],
  if not numberp(v) or v > 0 then 'pos elseif v < 0 then 'neg else 'zero)$
once(e) := {once}$
closed(e) := freeof(nounify(integrate), nounify(sum), nounify(limit), e)$
termwise(e) := if not atom(e) and inpart(e, 0) = "+" then lsum(once(t), t, args(e)) else once(e)$
total(e) := block([r: once(e)], if not closed(r) then r: once(factor(e)),
  if not closed(r) then r: termwise(expand(e)), r)$
start: elapsed_run_time()$
result: makelist(factor(ratsimp(lsum(total(w), w, job))), job, {jobs})$
emit("cpu", elapsed_run_time() - start)$
emit("values", if closed(result) then float(subst({point}, result)) else open)$
"""


def problem(name):
    """The terms of each entry's integrand, the range, a point, and the entries' values there."""
    family = ig.catalog.get(name)
    fixed = STANDARD | OWN_STANDARD.get(name, {})
    standard = {x: fixed[x.name] for x in family.coordinates if fixed.get(x.name) is not None}
    plain = {x: sp.Symbol(f"v{k}", **x.assumptions0) for k, x in enumerate(family.chart.domain.symbols)}
    point = {
        x: sp.Rational(23 + 7 * k, 100 if x.name == "p" and name == "binomial" else 10)
        for k, x in enumerate(family.coordinates)
    }
    point = point | dict.fromkeys(family.constants, 7) | standard
    density = family.density.replace(sp.beta, lambda a, b: sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b))
    pairs = [(i, j) for i in range(family.dimension) for j in range(i + 1)]
    jobs = []
    for i, j in pairs:
        weight = sp.expand_mul(-family.scores[i].diff(family.coordinates[j]).subs(standard), deep=False)
        jobs.append([(term * density.subs(standard)).xreplace(plain) for term in sp.Add.make_args(weight)])
    ((x, extent),) = family.space.items()
    values = family.by_definition().metric().evalf(point)
    at = {plain[symbol]: value for symbol, value in point.items()}
    return jobs, sp.Tuple(x, *extent.limits).xreplace(plain), at, [float(values[i][j]) for i, j in pairs]


def judged(found, wanted, seconds):
    right = all(abs(complex(a) - b) < 1e-7 * (1 + abs(b)) for a, b in zip(found, wanted, strict=True))
    return seconds if right else "wrong"


def by_us(name):
    _, _, at, wanted = problem(name)
    sp.core.cache.clear_cache()
    start = time.process_time()
    family = ig.catalog.get(name)
    closed = family.metric().is_closed_form
    middle = time.process_time()
    closed &= family.cubic().is_closed_form
    end = time.process_time()
    g = family.metric().evalf(list(at.values()))
    found = [g[i][j] for i in range(family.dimension) for j in range(i + 1)]
    return (judged(found, wanted, middle - start), end - middle) if closed else ("open", "open")


def by_sympy(name):
    jobs, limits, at, wanted = problem(name)
    total = sp.summation if limits[0].is_integer else sp.integrate

    def expire(*_):
        raise KeyboardInterrupt  # which SymPy's own handlers do not swallow

    signal.signal(signal.SIGPROF, expire)
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, CAP)
    try:
        found = [sp.simplify(sum(total(term, limits) for term in job)).subs(at) for job in jobs]
    except KeyboardInterrupt:
        return "timeout"
    signal.setitimer(signal.ITIMER_PROF, 0)
    if any(entry.has(sp.Integral, sp.Sum, sp.meijerg) for entry in found):
        return "open"
    return judged([entry.evalf() for entry in found], wanted, time.process_time() - start)


def by_maxima(name):
    jobs, limits, at, wanted = problem(name)
    ends = maxima.to_maxima(list(limits))[1:-1]
    facts = [f"assume({s} > 0{f', {s} < 1' * bool(0 < v < 1)})" for s, v in at.items() if s.is_positive]
    facts += [f"declare({s}, integer)" for s in (*at, limits[0]) if s.is_integer]
    script = SCRIPT.format(
        facts="$ ".join(facts),
        once=f"simplify_sum(sum(e, {ends}))" if limits[0].is_integer else f"integrate(e, {ends})",
        point="[" + ", ".join(f"{s} = {v}" for s, v in at.items()) + "]",
        jobs=maxima.to_maxima(jobs),
    )
    found = maxima.run(script, {"answers.lisp": ANSWERS}, CAP)
    if not re.fullmatch(r"\[[-+.,eE\d]+\]", found.get("values", "")):
        return "open"
    return judged(map(float, found["values"][1:-1].split(",")), wanted, max(float(found["cpu"]), TICK))


def main():
    print("| family | ours: metric | ours: cubic | Maxima: metric | SymPy: metric |\n" + "| --- " * 5 + "|")
    rows = []
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        for name in NAMES.split():
            rows.append(
                [*pool.apply(by_us, [name]), *(pool.apply(peer, [name]) for peer in (by_maxima, by_sympy))]
            )
            cells = (cell if isinstance(cell, str) else f"{cell:.3f}" for cell in rows[-1])
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
    closed = (sum(not isinstance(cell, str) for cell in column) for column in zip(*rows, strict=True))
    print(f"| closed, of {len(rows)} | {' | '.join(map(str, closed))} |")
    ratios = [row[2] / row[0] for row in rows if not isinstance(row[2], str)]
    print(
        f"\nwhere Maxima closes, it takes {statistics.geometric_mean(ratios):.1f} times our time "
        "(geometric mean)"
    )


if __name__ == "__main__":
    main()
