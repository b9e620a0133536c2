"""Sums and products as LaTeX that fits a line: a sum is broken between terms, and a wide part is named."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import sympy

from infogeo_sym.errors import LimitError
from infogeo_sym.export.arrange import Arranger, Product, Total, digits
from infogeo_sym.export.measure import width
from infogeo_sym.export.names import symbol_name
from infogeo_sym.export.notation import Atom, Notation, call, fence
from infogeo_sym.export.parts import Parts

NARROWEST_PART = 42.0  # points; naming anything narrower saves too little
DEEPEST = 10  # levels of brackets, below which a part is named
_ONE_LETTER = re.compile(r"(\\(?!mathrm)[A-Za-z]+|[A-Za-z0-9]+)([_^]\{[^{}]*\}|')*")


def signed_sum(terms: Iterable[str]) -> list[str]:
    """Terms with the signs that join them."""
    return [t if not k else f"- {t[1:]}" if t.startswith("-") else f"+ {t}" for k, t in enumerate(terms)]


def fill(pieces: Iterable[str], room: float) -> list[str]:
    """Pieces set side by side in lines no wider than `room`."""
    lines: list[list[str]] = []
    used = math.inf
    for piece in pieces:
        size = width(piece)
        if used + size > room or not lines:
            lines.append([])
            used = 0.0
        lines[-1].append(piece)
        used += size
    return [" ".join(line) for line in lines]


class Printer(Notation):
    """Typesets some expressions, which share their named parts, in lines of `room` points."""

    def __init__(
        self,
        exprs: Sequence[sympy.Basic],
        *,
        symbols: Sequence[sympy.Symbol] = (),
        orders: Iterable[sympy.Symbol] = (),
        heading: str = "",
        room: float = math.inf,
    ) -> None:
        self.room, self.arranger = room, Arranger(set(orders))
        self.parts = Parts(exprs, self.arranger, [heading, *(symbol.name for symbol in symbols)])
        super().__init__([*symbols, *self.parts.inventory])
        self._atoms: dict[tuple[Any, bool], Atom] = {}
        self._lines: dict[Product, list[str]] = {}
        self._depth = 0
        if room < math.inf:
            self.parts.choose_repeated()

    def inner(self, expr: sympy.Basic, *, share: float = 0.7) -> str:
        return self.fitted(self.arranger.arrange(expr), share * self.room)

    def script(self, expr: sympy.Basic) -> str:
        return self.fitted(self.arranger.arrange(expr), 0.3 * self.room, slash=True)

    def operand(self, expr: sympy.Basic, *, tight: bool = True) -> str:
        product = self.arranger.arrange(expr)
        tex = self.fitted(product, (0.55 if tight else 0.75) * self.room)
        if product in self.parts.chosen or (product.total and product.total in self.parts.chosen):
            return tex
        if product.total or tex.startswith("-"):
            return fence(tex)
        if not tight or tex.isdigit():
            return tex
        if product == Product(1, ((expr, 1),)):
            atom = self._base(expr, slash=False)
            return fence(tex) if atom.raised or atom.open or atom.operator else tex
        return fence(tex)

    def name(self, part: Any) -> str:
        number, variables = self.parts.name(part)
        tex = symbol_name(f"{self.parts.letter}{number}")
        return call(tex, map(self.symbol, variables)) if variables else tex

    def _base(self, base: Any, *, slash: bool) -> Atom:
        if base in self.parts.chosen:
            return Atom(self.name(base))
        atom = self._atoms.get((base, slash))
        if atom is None:
            if self._depth >= DEEPEST and self.parts.can_name(base) and self.arranger.facts(base).size > 8:
                if self.room < math.inf:
                    self.parts.chosen.add(base)
                    return Atom(self.name(base))
                if self._depth >= 4 * DEEPEST:
                    raise LimitError("the expression is nested too deeply for one line; use `latex.equation`")
            self._depth += 1
            if isinstance(base, Total):
                terms = (self._written(term, slash=slash) for term in base.terms)
                atom = Atom(" ".join(signed_sum(terms)), open=True)
            else:
                atom = self.atom(base)
            self._depth -= 1
            self._atoms[base, slash] = atom
        return atom

    def _power(self, base: Any, n: int, *, alone: bool, slash: bool) -> str:
        atom = self._base(base, slash=slash)
        if n == 1:
            return fence(atom.tex) if atom.open and not alone else atom.tex
        if atom.operator:
            return f"{atom.operator}^{{{n}}}{atom.tex.removeprefix(atom.operator)}"
        return f"{fence(atom.tex) if atom.open or atom.raised else atom.tex}^{{{n}}}"

    def _side(self, number: int, factors: list[tuple[Any, int]], *, bare: bool, slash: bool) -> str:
        """A numerator or a denominator. If `bare`, nothing stands beside it, so one sum needs no brackets."""
        tex = previous = "" if number == 1 and factors else digits(number)
        alone = bare and not tex and len(factors) == 1
        for k, (base, n) in enumerate(factors):
            last_sum = bare and k == len(factors) - 1 and isinstance(base, sympy.Sum)
            piece = self._power(base, n, alone=alone or last_sum, slash=slash)
            if not tex:
                tex = piece
            elif piece[0].isdigit():
                tex += rf" \cdot {piece}"
            elif previous.isdigit() and not piece.startswith(("(", r"\left(")):
                tex += " " + piece
            elif piece.startswith(("(", r"\left(")) and isinstance(base, Total):
                # f(x)(y + 1) and rate(y + 1) would read as one call.
                close = previous.startswith(("(", r"\left(")) or _ONE_LETTER.fullmatch(previous)
                tex += ("" if close else r"\,") + piece
            else:
                tex += (
                    " " if _ONE_LETTER.fullmatch(previous) and _ONE_LETTER.fullmatch(piece) else r"\,"
                ) + piece
            previous = piece
        return tex

    def _written(self, product: Product, *, slash: bool = False, bare: bool = False) -> str:
        if product in self.parts.chosen:
            return self.name(product)
        if len(product.factors) > 1:
            product = self._merged(product)
        number, sign = abs(product.coefficient), "-" * (product.coefficient < 0)
        above = [(base, n) for base, n in product.factors if n > 0]
        below = [(base, -n) for base, n in product.factors if n < 0]
        if number.denominator == 1 and not below:
            is_sum = len(above) == 1 and isinstance(above[0][0], Total)
            return sign + self._side(
                number.numerator, above, bare=not is_sum or (bare and not sign), slash=slash
            )
        if slash:
            top = self._side(number.numerator, above, bare=False, slash=True)
            bottom = self._side(number.denominator, below, bare=False, slash=True)
            return f"{sign}{top}/{fence(bottom) if len(below) + (number.denominator > 1) > 1 else bottom}"
        after = [factor for factor in above if self._is_tall(factor[0])]
        top = self._side(number.numerator, [f for f in above if f not in after], bare=True, slash=False)
        bottom = self._side(number.denominator, below, bare=True, slash=False)
        tail = (
            " " + self._side(1, after, bare=not isinstance(after[0][0], Total), slash=False) if after else ""
        )
        return rf"{sign}\frac{{{top}}}{{{bottom}}}{tail}"

    def _merged(self, product: Product) -> Product:
        """√2/(2√π) as 1/√(2π), and e^x e^y as e^(x + y)."""
        free = [(b, n) for b, n in product.factors if not isinstance(b, Total) and b not in self.parts.chosen]
        growth = [(b, n) for b, n in free if isinstance(b, sympy.exp)]
        roots = [
            (b, n) for b, n in free if b.is_Pow and b.exp is sympy.S.Half and abs(n) == 1 and b.base.is_Atom
        ]
        roots = [(b, n) for b, n in roots if b.base.is_positive]
        if len(growth) < 2 and len(roots) < 2:
            return product
        number, new = product.coefficient, [f for f in product.factors if f not in roots and f not in growth]
        sides: dict[int, list[sympy.Expr]] = {1: [], -1: []}
        for root, n in roots:
            if root.base.is_Integer and n > 0 and number.denominator % root.base.p == 0 and len(roots) > 1:
                number, n = number * root.base.p, -1
            sides[n].append(root.base)
        new += [(sympy.sqrt(sympy.Mul(*side), evaluate=False), n) for n, side in sides.items() if side]
        if len(growth) > 1:
            growth = [(sympy.exp(sympy.Add(*(n * base.exp for base, n in growth)), evaluate=False), 1)]
        return self.arranger.multiply([(Product(number, (*new, *growth)), 1)])

    def _is_tall(self, base: Any) -> bool:
        """Whether a factor belongs after a fraction, since on top of one its own signs would shrink."""
        if base in self.parts.chosen or not isinstance(base, Total):
            return base not in self.parts.chosen and isinstance(
                base, sympy.Integral | sympy.Sum | sympy.Piecewise
            )
        return any(n < 0 or self._is_tall(inner) for term in base.terms for inner, n in term.factors)

    def restart(self) -> bool:
        """Forget what was written, but not what was chosen for naming. False if nothing was."""
        self._atoms, self._lines = {}, {}
        return self.parts.restart()

    def _narrowed(self, product: Product, room: float, *, slash: bool = False, bare: bool = False) -> str:
        """The product, with its widest parts named until it fits or nothing is left to name."""
        chosen, facts = self.parts.chosen, self.arranger.facts
        if room == math.inf:
            return self._written(product, slash=slash, bare=bare)
        for base, _ in product.factors:
            if isinstance(base, Total) and len(base.terms) * 15 > room:  # too wide, with no need to measure
                chosen.add(base)
        while width(tex := self._written(product, slash=slash, bare=bare)) > room:
            sizes = [
                (width(self._base(base, slash=slash).tex), k)
                for k, (base, _) in enumerate(product.factors)
                if base not in chosen and self.parts.can_name(base) and facts(base).size > 2
            ]
            if not sizes or max(sizes)[0] < NARROWEST_PART or product in chosen:
                break
            chosen.add(product.factors[max(sizes)[1]][0])
        return tex

    def fitted(self, product: Product, room: float, *, slash: bool = False, bare: bool = True) -> str:
        """A product on one line, if need be as a name."""
        tex = self._narrowed(product, room, slash=slash, bare=bare)
        if room < math.inf and len(product.factors) > 1 and width(tex) > max(room, NARROWEST_PART):
            self.parts.chosen.add(product)
            return self.name(product)
        return tex

    def lines(self, product: Product) -> list[str]:
        """A right-hand side, in as many lines as it needs."""
        if product not in self._lines:
            if len(product.summands) > 1 and product.factors[0][0] not in self.parts.chosen:
                self._lines[product] = self._sum_lines(product.summands)
            elif bracketed := self._bracketed(product):
                self._lines[product] = bracketed
            else:
                tex = self._narrowed(product, self.room, bare=True)
                self._lines[product] = [tex] if width(tex) <= self.room else self._product_lines(product)
        return self._lines[product]

    def _bracketed(self, product: Product) -> list[str] | None:
        """A short factor times a sum that is too long for a line, with brackets that span the lines."""
        sums = [
            b for b, n in product.factors if n == 1 and isinstance(b, Total) and b not in self.parts.chosen
        ]
        if not sums:
            return None
        total = max(sums, key=lambda base: self.arranger.facts(base).size)
        rest = Product(product.coefficient, tuple(f for f in product.factors if f[0] is not total))
        if self.arranger.size(rest) > 8 or width(factor := self._written(rest)) > self.room / 4:
            return None
        if len(total.terms) * 15 <= self.room and width(self._written(product, bare=True)) <= self.room:
            return None
        if any(
            self._base(base, slash=False).open and not isinstance(base, Total) for base, _ in rest.factors
        ):
            return None
        terms = signed_sum(
            self.fitted(term, self.room - 40 - width(factor) * (not k), bare=False)
            for k, term in enumerate(total.terms)
        )
        return fill([rf"{factor}\Bigl({terms[0]}", *terms[1:-1], rf"{terms[-1]}\Bigr)"], self.room)

    def _sum_lines(self, terms: Sequence[Product]) -> list[str]:
        room = self.room - 15
        return fill(signed_sum(self.fitted(term, room, bare=False) for term in terms), self.room)

    def _product_lines(self, product: Product) -> list[str]:
        """Many narrow factors: as many fractions as it takes, joined by ×."""
        lines, current = [], Product(product.coefficient)
        for factor in product.factors:
            longer = Product(current.coefficient, (*current.factors, factor))
            if current.factors and (longer == product or width(self._written(longer)) > self.room - 15):
                lines.append(self._written(current))
                longer = Product(1, (factor,))
            current = longer
        lines.append(self._written(current))
        return [lines[0], *(rf"\times {line}" for line in lines[1:])]

    def definitions(self) -> list[tuple[str, list[str]]]:
        """Each name that has been used, and the lines of its value."""

        def value(part: Any) -> list[str]:
            if isinstance(part, Product):
                self.parts.chosen.discard(part)
                return self.lines(part)
            return self._sum_lines(part.terms) if isinstance(part, Total) else [self.atom(part).tex]

        return [(self.name(part), value(part)) for part in self.parts]
