"""The parts of one family's fact sheet."""

from __future__ import annotations

import textwrap
from typing import Any, NamedTuple

import sympy

from infogeo_sym.errors import InfoGeoError, StructureError
from infogeo_sym.export import latex
from infogeo_sym.export.latex import Row
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.report.document import Markup
from infogeo_sym.report.quantities import QUANTITIES, ask

TERMS_TO_A_ROW = 40  # a larger tensor is not even typeset: no collecting or naming gains that much


class Entry(NamedTuple):
    """A quantity on the sheet. It is not attempted if one that it `needs` was out of reach."""

    needs: tuple[str, ...] = ()
    least_dimension: int = 1


ENTRIES = {
    "metric": Entry(),
    "inverse_metric": Entry(("metric",)),
    "volume_element": Entry(("inverse_metric",)),
    "cubic": Entry(("metric",)),
    "connection": Entry(("cubic",)),
    "christoffel": Entry(("connection", "inverse_metric")),
    "scalar_curvature": Entry(("christoffel",), 2),
    "ricci": Entry(("scalar_curvature",), 2),
    "riemann": Entry(("ricci",), 2),
    "legendre": Entry(("metric",)),
    "entropy": Entry(),
    "bias": Entry(("christoffel",)),
    "efron_curvature": Entry(("christoffel",)),
}


class Part(NamedTuple):
    """A section. `outcome` is "closed", "open", "refused", "too large", "unfinished" or "absent"."""

    outcome: str
    blocks: tuple[str, ...] = ()


def conventions(page: Markup) -> list[str]:
    """What a reader must know to use the formulas."""
    name, digamma, potential = map(page.math, ["A_{1}", r"\psi", r"\Psi"])
    return [
        page.paragraph(
            "Every formula is exact. Components that are zero, or that follow from those shown by symmetry,",
            f"are left out. Names such as {name} hold only within their own formula.",
            f"{digamma} is the digamma function and {potential} the potential.",
            "The connections and their curvature are defined by",
        ),
        page.display(
            [
                Row(r"\Gamma^{(\alpha)}_{ij,k}", r"= \Gamma^{(0)}_{ij,k} - \frac{\alpha}{2}\,C_{ijk}"),
                Row(r"R(\partial_i, \partial_j)\,\partial_k", r"= R^{l}{}_{kij}\,\partial_l"),
                Row(r"\operatorname{Ric}_{jk}", r"= R^{i}{}_{kij}"),
            ]
        ),
        page.paragraph(
            "Order 1 is the exponential connection, order 0 Levi-Civita's. Spheres are positively curved."
        ),
    ]


def order_symbol(manifold: Manifold) -> sympy.Symbol:
    """α or, if the family has an α of its own, another letter."""
    taken = {latex.symbol_name(symbol.name) for symbol in manifold.chart.domain.symbols}
    names = ["alpha", "alpha_tilde", *(f"alpha_{k}" for k in range(len(taken)))]
    return sympy.Symbol(next(name for name in names if latex.symbol_name(name) not in taken), real=True)


def definition(manifold: Any, page: Markup) -> list[str]:
    """The formula that defines the manifold, and the ranges of its symbols."""
    domain, sample = manifold.chart.domain, getattr(manifold, "sample", ())
    blocks = []
    if sample:
        letter = "f" if any(symbol.name == "p" for symbol in domain.symbols) else "p"
        shown = [latex.expression(x) for x in sample]
        shown = shown if len(shown) < 4 else [shown[0], r"\dots", shown[-1]]
        left = f"{letter}({', '.join(shown)})"
        blocks.append(page.display(latex.equation(left, manifold.density, width=page.width)))
    elif hasattr(manifold, "potential"):
        blocks.append(page.display(latex.equation(r"\Psi", manifold.potential, width=page.width)))
    elif hasattr(manifold, "divergence_formula"):
        blocks.append(page.display(latex.equation("D", manifold.divergence_formula, width=page.width)))
    groups = {"Sample space": sample, "Coordinates": manifold.coordinates, "Constants": manifold.constants}
    facts = {
        title: [latex.membership(s, domain.range_of(s)) for s in group] for title, group in groups.items()
    }
    facts["Constraints"] = [latex.expression(condition) for condition in domain.where]
    lines = [f"{title}: {', '.join(map(page.math, items))}." for title, items in facts.items() if items]
    if (order := order_symbol(manifold)).name != "alpha":
        lines.append(f"The order of a connection is written {page.math(latex.expression(order))} here.")
    return [*blocks, page.paragraph(*lines)]


def remark(name: str, outcome: str, page: Markup, *sentences: str) -> Part:
    """A section that says why it has no formula."""
    return Part(outcome, (page.section(page.text(QUANTITIES[name].title), 2), page.paragraph(*sentences)))


def _terms(tensor: Tensor) -> int:
    components = tensor.components
    return sum(element.size for element in {components[index] for index in components.independent()})


def _rows(tensor: Tensor, page: Markup) -> list[Row]:
    """A small matrix as a matrix, and anything else by its components."""
    formula = tensor.formula
    if tensor.rank == 2 and 1 < tensor.shape[0] <= 6 and formula.entries:
        rows = latex.rows(formula, "matrix", width=page.width)
        if len(rows) <= 1 + (formula.conditions is not sympy.true):
            return rows
    return latex.rows(formula, width=page.width)


def applies(manifold: Manifold, name: str) -> bool:
    """Whether a quantity belongs on this sheet: a curve has no curvature, and a bare metric no entropy."""
    return hasattr(manifold, name) and manifold.dimension >= ENTRIES[name].least_dimension


def part(manifold: Manifold, name: str, page: Markup, most_rows: int) -> Part:
    """One quantity's section, with symbolic α. A refusal is reported in its place."""
    if not applies(manifold, name):
        return Part("absent")
    try:
        tensors = list(ask(manifold, name, order_symbol(manifold)).values())
        terms = sum(map(_terms, tensors))
        rows = [_rows(tensor, page) for tensor in tensors] if terms <= TERMS_TO_A_ROW * most_rows else []
    except InfoGeoError as error:
        opening = "None:" if isinstance(error, StructureError) else "Refused:"
        return remark(
            name, "refused", page, opening, page.text(textwrap.shorten(f"{error}.", 500, placeholder=" ..."))
        )
    if not rows or sum(map(len, rows)) > most_rows:
        size = f"{sum(map(len, rows)):,} lines" if rows else f"{terms:,} terms"
        return remark(
            name, "too large", page, f"Too large to print ({size});", page.code("infogeo derive"), "gives it."
        )
    if all(row.left and "\\text{" not in row.left for group in rows for row in group):
        rows = [[row for group in rows for row in group]]
    blocks = (page.section(page.text(QUANTITIES[name].title), 2), *map(page.display, rows))
    return Part("closed" if all(tensor.is_closed_form for tensor in tensors) else "open", blocks)
