"""A formula as lines of text."""

from __future__ import annotations

import sympy

from infogeo_sym.export.formula import Formula


def listing(formula: Formula) -> str:
    """The independent non-zero components, one to a line."""
    label = formula.label
    name = label.name + ("" if label.order is None else f"({label.order})")
    lines = [
        f"{name}[{', '.join(str(formula.coordinates[i]) for i in index)}] = {value}"
        if index
        else f"{name} = {value}"
        for index, value in formula.entries.items()
    ] or [f"{name} = 0"]
    return "\n".join(lines + ([] if formula.conditions is sympy.true else [f"provided {formula.conditions}"]))
