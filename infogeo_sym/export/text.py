"""A formula as lines of text, in SymPy's syntax."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

import sympy
from sympy.printing.str import StrPrinter

from infogeo_sym.algebra.calculus import symbols_of
from infogeo_sym.export.arrange import Arranger, Product, Total, digits
from infogeo_sym.export.formula import Formula, Index
from infogeo_sym.export.parts import Parts

SHORT = 100  # characters; a value up to this long is shown exactly as SymPy shows it


def printable(text: str) -> str:
    """Text on one line, with nothing that a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def name(text: str) -> str:
    """A name as it stands or, if it could be taken for a formula, in quotes."""
    return text if re.fullmatch(r"[^\W\d]\w*(\^\w+)?['′]*", text) else repr(text)


class _Plain(StrPrinter):
    def _print_Symbol(self, expr: sympy.Symbol) -> str:
        return name(expr.name)


class Writer(_Plain):
    """Writes some expressions in their arranged shape, which is also many times faster than SymPy's `str`."""

    def __init__(
        self, exprs: Sequence[sympy.Basic], orders: Iterable[Any] = (), taken: Iterable[str] = ()
    ) -> None:
        super().__init__()
        self.arranger = Arranger(set(orders))
        self.parts = Parts(exprs, self.arranger, taken)
        self._bases: dict[Any, str] = {}

    def write(self, expr: sympy.Basic, sign: int = 1) -> str:
        return self._product(self.arranger.arrange(expr).scaled(sign), bare=True)

    def _print(self, expr: Any, **options: Any) -> str:
        return self.write(expr) if isinstance(expr, sympy.Expr) else super()._print(expr, **options)

    def part_name(self, part: Any) -> str:
        number, variables = self.parts.name(part)
        return f"{self.parts.letter}{number}" + (
            f"({', '.join(map(self.write, variables))})" if variables else ""
        )

    def value(self, base: Any) -> str:
        """A base written out, even if it has a name."""
        if base not in self._bases:
            if isinstance(base, Total):
                first, *rest = (self._product(term, bare=False) for term in base.terms)
                text = first + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in rest)
            elif base.is_Pow and base.exp is not sympy.S.Half:
                text = "**".join(t if t.isalnum() else f"({t})" for t in map(self.write, base.args))
            else:
                text = f"sqrt({self.write(base.base)})" if base.is_Pow else super()._print(base)
            self._bases[base] = text
        return self._bases[base]

    def _power(self, base: Any, n: int) -> str:
        if base in self.parts.chosen:
            text = self.part_name(base)
        elif isinstance(base, Total) or (base.is_Pow and n > 1):
            text = f"({self.value(base)})"
        else:
            text = self.value(base)
        return text if n == 1 else f"{text}**{n}"

    def _product(self, product: Product, *, bare: bool) -> str:
        if bare and product.total and product.total not in self.parts.chosen:
            return self.value(product.total)
        number = abs(product.coefficient)
        above = [digits(number.numerator)] * (number.numerator != 1)
        below = [digits(number.denominator)] * (number.denominator != 1)
        for base, n in product.factors:
            (above if n > 0 else below).append(self._power(base, abs(n)))
        bottom = f"/({'*'.join(below)})" if len(below) > 1 else "".join(f"/{text}" for text in below)
        return "-" * (product.coefficient < 0) + ("*".join(above) or "1") + bottom


def expression(expr: sympy.Basic) -> str:
    """One expression or condition in full, with no named parts."""
    return _short(expr) or Writer([expr]).write(expr)


def head(formula: Formula, index: Index = ()) -> str:
    """A component's name, such as Gamma(alpha)[mu, mu, sigma]."""
    label = formula.label
    plain = "g_inverse" if (label.name, formula.variance) == ("g", "uu") else printable(label.name)
    text = plain + ("" if label.order is None else f"({_Plain().doprint(label.order)})")
    return f"{text}[{', '.join(name(formula.coordinates[i].name) for i in index)}]" if index else text


def _short(expr: sympy.Basic) -> str | None:
    queue = [expr]
    for part in queue:
        queue += part.args
        if len(queue) > SHORT or (part.is_Rational and max(abs(part.p), part.q) > 10**SHORT):
            return None
    # SymPy would order the terms by their values, and so integrate.
    numeric = any(isinstance(part, sympy.Integral | sympy.Sum) and not part.free_symbols for part in queue)
    text = _Plain({"order": "none"} if numeric else {}).doprint(expr)
    return text if len(text) <= SHORT else None


def listing(formula: Formula) -> str:
    """The independent non-zero components, one to a line. Long ones are collected and share named parts."""
    entries, order = formula.entries or {(): sympy.S.Zero}, formula.label.order
    texts = {value: _short(value) for value in dict.fromkeys(entries.values())}
    writer = Writer(
        [value for value in entries.values() if texts[value] is None],
        symbols_of(sympy.S(order)) - set(formula.coordinates) if order is not None else (),
        [formula.label.name, *(symbol.name for symbol in formula.arguments)],
    )
    writer.parts.choose_repeated()
    texts = {value: text or writer.write(value) for value, text in texts.items()}
    lines = [f"{head(formula, index)} = {texts[value]}" for index, value in entries.items()]
    for k, part in enumerate(writer.parts):
        lines.append(f"{'     ' if k else 'where'} {writer.part_name(part)} = {writer.value(part)}")
    if formula.conditions is not sympy.true:
        lines.append(f"provided {_Plain().doprint(formula.conditions)}")
    return "\n".join(lines)
