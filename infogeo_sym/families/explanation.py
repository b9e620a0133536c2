"""How a family's metric was derived, as short steps in text or LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.element import Element
from infogeo_sym.expectation.term import Step
from infogeo_sym.export import latex, text

_GREEK = {
    "η = ∂ψ/∂θ": r"$\eta = \partial\Psi/\partial\theta$",
    "Γ(s)": r"$\Gamma(s)$",
    "2π I_0": r"$2\pi I_0$",
    "K_s": "$K_s$",
}


@dataclass(frozen=True)
class Explanation:
    """`steps` pairs words, with a {} for each formula, with those formulas."""

    steps: tuple[tuple[str, tuple[Any, ...]], ...]

    def _lines(self, words: Callable[[str], str], write: Callable[[sympy.Basic], str]) -> list[str]:
        def shown(item: Any) -> str:
            return f"({', '.join(map(write, item))})" if isinstance(item, tuple) else write(item)

        return [
            words(line[0].upper() + line[1:]).format(*map(shown, items)) + "." for line, items in self.steps
        ]

    def __repr__(self) -> str:
        return "\n".join(f"{k}. {line}" for k, line in enumerate(self._lines(str, text.expression), 1))

    def _typeset(self) -> list[str]:
        def words(line: str) -> str:
            for plain, marked in _GREEK.items():
                line = line.replace(plain, marked)
            return line

        return self._lines(words, lambda expr: f"${latex.expression(expr)}$")

    def latex(self) -> str:
        """An `enumerate` environment, for text mode."""
        return "\n".join(
            [r"\begin{enumerate}", *(rf"\item {line}" for line in self._typeset()), r"\end{enumerate}"]
        )

    def _repr_markdown_(self) -> str:
        return "\n".join(f"{k}. {line}" for k, line in enumerate(self._typeset(), 1))


def explanation(
    steps: Sequence[Step], declared: Sequence[sympy.Symbol], sample: Sequence[sympy.Symbol]
) -> Explanation:
    """The steps without repeats, and with each variable of integration under a name of its own."""
    names: dict[sympy.Symbol, sympy.Symbol] = {}
    taken = {symbol.name for symbol in declared if symbol not in sample}

    def written(item: Any) -> Any:
        if isinstance(item, tuple):
            return tuple(map(written, item))
        expr = item.expr if isinstance(item, Element) else item
        for dummy in (s for s in symbols_of(expr) if s.is_Dummy):
            names.setdefault(dummy, sympy.Symbol(dummy.name + "'" * (dummy.name in taken), real=True))
        return replace_symbols(expr, names)

    return Explanation(tuple(dict.fromkeys((step.words, written(step.formulas)) for step in steps)))
