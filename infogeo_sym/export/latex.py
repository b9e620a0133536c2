"""A formula as LaTeX."""

from __future__ import annotations

import sympy

from infogeo_sym.export.formula import Formula


def typeset(formula: Formula, form: str = "components") -> str:
    return r" \\ ".join(sympy.latex(value) for value in formula.entries.values())
