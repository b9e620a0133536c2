"""The command's start-up beside `import sympy`, and the printers beside SymPy's own. Times are CPU seconds.

python benchmarks/command.py [--atlas]
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import sympy

import infogeo_sym as ig
from infogeo_sym.export import latex, text

GAMMA = """density = "b**a * x**(a - 1) * exp(-b*x) / gamma(a)"
sample = { x = "(0, oo)" }
parameters = { a = "(0, oo)", b = "(0, oo)" }
"""


def process_time(*arguments, runs=7):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    times = []
    for _ in range(runs):
        before = used()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(used() - before)
    return statistics.median(times)


def start_up():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "gamma.toml")
        path.write_text(GAMMA)
        baseline = process_time("-c", "import sympy")
        print(f"import sympy {baseline:.2f} s, so the bar is {1.5 * baseline + 0.2:.2f} s")
        for extra in ([], ["metric", "scalar_curvature", "--format", "latex"]):
            seconds = process_time("-m", "infogeo_sym", "derive", str(path), *extra)
            print(f"infogeo derive gamma.toml {' '.join(extra)}: {seconds:.2f} s")


def tensors():
    alpha = sympy.Symbol("alpha", real=True)

    def dirichlet(n):
        a = sympy.symbols(f"a1:{n + 1}", positive=True)
        return ig.from_potential(sum(map(sympy.loggamma, a)) - sympy.loggamma(sum(a)), a)

    def categorical(n):
        t = sympy.symbols(f"t1:{n + 1}", real=True)
        return ig.from_potential(sympy.log(1 + sum(map(sympy.exp, t))), t)

    yield "Dirichlet(2) Christoffel symbols", dirichlet(2).christoffel(alpha)
    yield "Dirichlet(4) Riemann tensor", dirichlet(4).riemann(alpha)
    yield "Dirichlet(6) scalar curvature", dirichlet(6).scalar_curvature()
    yield "12-simplex Riemann tensor", categorical(12).riemann(alpha)


def timed(function, *arguments):
    sympy.core.cache.clear_cache()
    latex.measure.cache_clear()
    start = time.process_time()
    result = function(*arguments)
    return f"{time.process_time() - start:7.3f} s {len(result):9,} chars"


def printers():
    for name, tensor in tensors():
        formula = tensor.formula
        print(f"{name}, {len(formula.entries)} components")
        for label, ours, theirs in (("LaTeX", latex.typeset, sympy.latex), ("text", text.listing, str)):
            peer = timed(lambda f, write=theirs: "\n".join(map(write, f.entries.values())), formula)
            print(f"  {label:6}{timed(ours, formula)}   SymPy {peer}")


if __name__ == "__main__":
    start_up()
    printers()
    if "--atlas" in sys.argv:
        print(f"infogeo report --all: {process_time('-m', 'infogeo_sym', 'report', '--all', runs=1):.1f} s")
