"""Formulas as the source of a Python module that needs only NumPy, SciPy and mpmath."""

from __future__ import annotations

import ast
import builtins
import re
import textwrap
from collections.abc import Mapping, Sequence
from importlib import resources

import sympy

from infogeo_sym.errors import InputError
from infogeo_sym.export.formula import Formula
from infogeo_sym.export.numerics.plain import Writer
from infogeo_sym.export.numerics.plan import has_integrals, plan
from infogeo_sym.export.numerics.task import Task, identifiers
from infogeo_sym.export.numerics.vanishing import without_null_integrals

_HEADER = '''"""Numeric functions written by infogeo_sym. They need NumPy, SciPy and mpmath, and nothing else.

Arguments broadcast, and a tensor's axes come last. A point outside the domain raises a ValueError, or
with outside="nan" gives NaN.

Each entry has a relative error of at most 1e-12: a kernel computes it in floating point with a bound on
its error, and where the bound is too large, its formula is evaluated in mpmath at rising precision. If
16,384 bits are not enough, the result is an ArithmeticError, or 0 if the entry is then known to be below
1e-36. A value beyond the range of the floats becomes 0 or an infinity.

An entry that holds an integral or a sum has a relative error of at most 1e-10, by an estimate and not a
proof: a narrow second peak is found if it is a term of a sum, as in a mixture, and can otherwise be missed.
In mpmath it gets 200 bits at most, and a sum 50,000 terms.
"""'''
_IMPORT = re.compile(r"^(?:import .*|from \S+ import (?:\([^)]*\)|.*))\n", re.MULTILINE)


def _runtime(modules: Sequence[str]) -> tuple[str, str]:
    """The imports and the bodies of some of the modules that this package itself runs its kernels with."""
    folder = resources.files("infogeo_sym.export.numerics.runtime")
    imported: dict[str, set[str]] = {}
    bodies = []
    for module in modules:
        text = folder.joinpath(f"{module}.py").read_text(encoding="utf-8")
        for statement in _IMPORT.findall(text):
            if "infogeo_sym" not in statement:
                head, _, names = statement.strip().partition(" import ")
                imported.setdefault(head, set()).update(filter(None, names.split(", ")))
        _, summary, body = _IMPORT.sub("", text).split('"""', 2)
        bodies.append(f"{textwrap.indent(summary.strip(), '# ')}\n\n{body.strip()}")
    lines = [
        f"{head} import {', '.join(sorted(names))}" if names else head for head, names in imported.items()
    ]
    return "\n".join(sorted(lines)), "\n\n\n".join(bodies)


def _tidy(source: str) -> str:
    """Without needless brackets."""
    return ast.unparse(ast.parse(source))


def _plain(
    name: str, names: Mapping[sympy.Symbol, str], exprs: Sequence[sympy.Basic], notes: Sequence[str]
) -> str:
    writer = Writer(exprs, names)
    items = [(_tidy(writer(expr)), note) for expr, note in zip(exprs, notes, strict=True)]
    rows = [
        f"    {text},  {note}" if note.startswith("#") else f"    ({text}, {note})," for text, note in items
    ]
    body = [*map(_tidy, writer.lines), "return [", *rows, "]"]
    return "\n    ".join([f"def {name}({', '.join(['f', *names.values()])}):", *body])


def _function(name: str, formula: Formula) -> tuple[str, list[str], str]:
    """The public function with its formulas, its kernels, and the statement that joins them."""
    whole = Task.of(formula)
    task = without_null_integrals(whole)
    arguments = identifiers((symbol.name for symbol in task.arguments), ["outside", "max", "min"])
    names, listed = dict(zip(task.arguments, arguments, strict=True)), ", ".join(arguments)
    code = plan(task, f"_{name}", arguments)
    places = {entry: list(index) for index, entry in reversed(list(formula.entries.items()))}
    axes = ", ".join(names[x] for x in formula.coordinates)
    shape = f"An array of shape (..., {', '.join(map(str, formula.shape))}); an index runs over {axes}."
    public = [
        f'def {name}({listed}, *, outside="raise"):\n'
        f'    """{shape if formula.shape else "A number at each point."}"""\n'
        f"    return _{name}_function(outside, {listed})",
        _plain(f"_{name}_formulas", names, task.entries, [f"# {places[e] or name}" for e in whole.entries]),
        _plain(f"_{name}_demands", names, task.requirements, [repr(str(c)) for c in task.requirements]),
    ]
    parts = [
        repr([symbol.name for symbol in task.arguments]),
        repr(task.layouts[0]),
        f"({code.kernel}, {code.inside})",
        f"_{name}_formulas",
        f"_{name}_demands",
        f"integers={[*map(task.arguments.index, task.integers)]}",
        f"integrals={has_integrals(*task.entries)}",
    ]
    binding = f"_{name}_function = Exported(\n" + "".join(f"    {part},\n" for part in parts) + ")"
    return "\n\n\n".join(public), [*map(_tidy, code.definitions)], binding


def python_module(formulas: Mapping[str, Formula]) -> str:
    """The source of a module with one function for each name, as accurate as `Tensor.lambdify`.

    A name that Python or the module already uses gets an underscore at its end: `lambda` becomes `lambda_`.

    >>> import infogeo_sym as ig
    >>> line = ig.from_potential("-log(t)", parameters={"t": "(0, oo)"})
    >>> module = {}
    >>> exec(python_module({"metric": line.metric().formula}), module)
    >>> module["metric"](2)
    array([[0.25]])
    """
    if not isinstance(formulas, Mapping) or not all(
        isinstance(name, str) and isinstance(formula, Formula) for name, formula in formulas.items()
    ):
        raise InputError("give a mapping from names to formulas, such as {'metric': m.metric().formula}")
    modules = ["special", "interpolation", "arithmetic", "driver", "quadrature", "precise"]
    imports, runtime = _runtime(modules)
    used = re.findall(r"^(?:def |class )?(\w+)", runtime, re.MULTILINE) + re.findall(r"\w+", imports)
    names = identifiers(formulas, [*used, "DOUBLES", "EXTENDED", *dir(builtins)])
    written = [_function(name, formula) for name, formula in zip(names, formulas.values(), strict=True)]
    kernels = [kernel for _, some, _ in written for kernel in some]
    if not any("integrals(" in kernel for kernel in kernels):
        imports, runtime = _runtime([module for module in modules if module != "quadrature"])
    sections = [
        f"{_HEADER}\n\n{imports}\n\n__all__ = {names}",
        *(public for public, _, _ in written),
        "# The same formulas in floating point, each with the tests that show where it can be trusted.",
        *kernels,
        runtime,
        *(binding for _, _, binding in written),
    ]
    return "\n\n\n".join(sections) + "\n"
