"""Which parts of a long formula get names of their own, to be defined in a "where" clause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import sympy

from infogeo_sym.algebra.calculus import subexpressions, symbols_of
from infogeo_sym.export.arrange import Arranger, Product, Total

SMALLEST_PART = 14  # in the units of `Arranger.size`; aψ′(a) − 1 has 8, and reads better than a name
SMALLEST_FUNCTION = 8  # such as ψ′(a + b + c), which must save twice as much
LEAST_SAVING = 45


class Parts:
    """The names A1, A2, ... in some expressions, given in the order in which they are first asked for."""

    def __init__(self, exprs: Iterable[sympy.Basic], arranger: Arranger, taken: Iterable[str] = ()) -> None:
        self.exprs, self.arranger = list(exprs), arranger
        self.inventory = subexpressions(*self.exprs)
        names = [part.name for part in self.inventory if part.is_Symbol]
        names += [part.func.__name__ for part in self.inventory if part.is_Function]
        initials = {name[:1] for name in (*names, *taken) if not name[1:2].isalpha()}
        longest = max(map(len, (*names, *taken)), default=1)
        self.letter = next((c for c in "APQUVWZDFHM" if c not in initials), "A" * (longest + 1))
        binders = (
            part for part in self.inventory if isinstance(part, sympy.Integral | sympy.Sum | sympy.Subs)
        )
        self._bound = dict.fromkeys(variable for part in binders for variable in part.variables)
        self._names: dict[Any, tuple[int, list[sympy.Symbol]]] = {}
        self._queue: list[Any] = []
        self.chosen: set[Any] = set()

    def choose_repeated(self) -> None:
        """Choose the large parts that would be printed several times, outermost first."""
        arranger = self.arranger
        counts = Counter(base for expr in self.exprs for base, _ in arranger.arrange(expr).factors)
        inside = {}
        bases = list(counts)
        for base in bases:
            if base not in inside and arranger.facts(base).size >= SMALLEST_FUNCTION:
                inside[base] = arranger.children(base)
                bases += inside[base]
        for base in sorted(inside, key=lambda base: -arranger.facts(base).size):
            size = arranger.facts(base).size
            weight = 1 if size >= SMALLEST_PART else 0 if isinstance(base, Total) else 0.5
            if weight * (counts[base] - 1) * (size - 4) >= LEAST_SAVING and self.can_name(base):
                self.chosen.add(base)
            for inner in inside[base]:
                counts[inner] += 1 if base in self.chosen else counts[base]

    @staticmethod
    def can_name(base: Any) -> bool:
        return isinstance(base, Total) or (isinstance(base, sympy.Expr) and not base.is_Atom)

    def name(self, part: Any) -> tuple[int, list[sympy.Symbol]]:
        """The number of a base or a product, and the variables of integration on which it depends."""
        if part not in self._names:
            free = self._symbols(part) if self._bound else frozenset()
            self._names[part] = len(self._names) + 1, [v for v in self._bound if v in free]
            self._queue.append(part)
        return self._names[part]

    def _symbols(self, part: Any) -> frozenset[sympy.Symbol]:
        if isinstance(part, Product):
            return frozenset().union(*(self._symbols(base) for base, _ in part.factors))
        return (
            frozenset().union(*map(self._symbols, part.terms))
            if isinstance(part, Total)
            else symbols_of(part)
        )

    def restart(self) -> bool:
        """Number the parts afresh. False if none had a number."""
        used, self._names, self._queue = bool(self._queue), {}, []
        return used

    def __iter__(self) -> Iterator[Any]:
        """The named parts, including any that are named while the earlier ones are written out."""
        return iter(self._queue)
