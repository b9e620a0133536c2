"""The results of `infogeo derive` as text, LaTeX and JSON. docs/command.md describes the JSON."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

import mpmath
import sympy

from infogeo_sym.algebra.domain import describe
from infogeo_sym.export import latex, text
from infogeo_sym.export.formula import Index
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.proof.verdict import Verdict
from infogeo_sym.report.quantities import Geodesics

JSON_VERSION = 1


class Point(NamedTuple):
    """Where to evaluate, and to how many digits."""

    values: dict[sympy.Symbol, sympy.Expr]
    digits: int

    def decimals(self, tensor: Tensor) -> Any:
        """Every component as a decimal string, nested in lists."""

        def decimal(value: Any) -> Any:
            return [*map(decimal, value)] if isinstance(value, list) else mpmath.nstr(value, self.digits)

        known = {s: value for s, value in self.values.items() if s in tensor.formula.arguments}
        return decimal(tensor.evalf(known, self.digits))

    def entries(self, tensor: Tensor) -> dict[Index, str]:
        """The decimals of the independent components that are not identically zero."""
        decimals = self.decimals(tensor)

        def entry(part: Any, index: Index) -> str:
            return entry(part[index[0]], index[1:]) if index else part

        return {index: entry(decimals, index) for index in tensor.formula.entries}


def as_text(result: Any, point: Point | None) -> str:
    if isinstance(result, Geodesics):
        return "\n".join(f"{text.expression(equation.lhs)} = 0" for equation in result.equations)
    if point is None:
        return str(result)
    entries = point.entries(result) or {(): "0"}
    lines = [f"{text.head(result.formula, index)} = {value}" for index, value in entries.items()]
    return "\n".join([*lines, text.printable(f"at {describe(point.values)}, to {point.digits} digits")])


def as_latex(result: Any, form: str, point: Point | None) -> str:
    """One formula, for math mode."""
    if isinstance(result, Geodesics):
        return latex.aligned(latex.geodesic_rows(result.christoffel.formula))
    if isinstance(result, Verdict):
        return rf"\text{{{latex.escape(str(result))}}}"
    if not isinstance(result, Tensor):
        return result.latex()
    if point is not None:
        return latex.aligned(latex.values(result.formula, point.entries(result), point.values))
    return result.latex(form if latex.has_form(result.formula, form) else "components")


def _record(result: Any, point: Point | None) -> dict[str, Any]:
    if isinstance(result, Geodesics):
        return {"kind": "equations", "zero": [text.expression(equation.lhs) for equation in result.equations]}
    if isinstance(result, Verdict):
        return {"kind": "verdict", "status": result.status, "text": str(result)}
    if not isinstance(result, Tensor):
        return {"kind": "text", "text": str(result)}
    formula = result.formula
    writer = text.Writer(list(formula.entries.values()))
    written = {(value, 1): writer.write(value) for value in formula.entries.values()}
    flat = [written.get(key) or written.setdefault(key, writer.write(*key)) for key in formula.layout()]
    for size in formula.shape:
        flat = [flat[k : k + size] for k in range(0, len(flat), size)]  # type: ignore[misc]
    record = {
        "kind": "tensor",
        "variance": formula.variance,
        "components": flat[0],
        "closed_form": result.is_closed_form,
        "conditions": [
            text.expression(c) for c in sympy.And.make_args(formula.conditions) if c is not sympy.true
        ],
    }
    return record if point is None else record | {"values": point.decimals(result)}


def as_json(manifold: Manifold, alpha: sympy.Expr, results: dict[str, Any], point: Point | None) -> str:
    domain = manifold.chart.domain
    record = {
        "format_version": JSON_VERSION,
        "name": manifold.name,
        "coordinates": [x.name for x in manifold.coordinates],
        "constants": [x.name for x in manifold.constants],
        "ranges": {x.name: str(domain.range_of(x)) for x in (*manifold.coordinates, *manifold.constants)},
        "where": [text.expression(condition) for condition in domain.where],
        "alpha": text.expression(alpha),
        "at": point and {symbol.name: text.expression(value) for symbol, value in point.values.items()},
        "digits": point and point.digits,
        "quantities": {name: _record(result, point) for name, result in results.items()},
    }
    return json.dumps(record, indent=2)
