"""The formula parser, extended by tensors with indices and by the operators that act on them.

reference = name [order] (groups | "[" axes "]") ["(" point ")"]
order     = "(" sum ")" | "^(" sum ")" | "^{(" sum ")}"
groups    = {("_" | "^") (letters | "{" letters "}")}
operator  = ("d" | "d'" | "nabla" [order]) group power | "sum" group product | "E[" sum "]"

Each of these, and each bracket that holds one, becomes a placeholder symbol, so that SymPy cannot
move a factor into or out of a sum over an index.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

import sympy

from infogeo_sym.algebra.calculus import symbols_of
from infogeo_sym.errors import InputError
from infogeo_sym.geometry import formulas
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components
from infogeo_sym.geometry.notation import indexed
from infogeo_sym.geometry.notation.glossary import POINTS, PRIMED, WITH_ORDER, Entry, Glossary
from infogeo_sym.geometry.notation.indexed import Indexed, Slot
from infogeo_sym.proof import hazards
from infogeo_sym.syntax.parser import Parser, spelled_out
from infogeo_sym.syntax.tokens import Token, plain_name
from infogeo_sym.syntax.vocabulary import Function

_WORD = r"[^\W_⁰¹²³⁴⁵⁶⁷⁸⁹]"
_HEAD = re.compile(rf"det_g|{_WORD}+")
_ORDER = re.compile(r"(\^\{?)?\(")
_GROUP = re.compile(rf"_\{{([^{{}}]*)\}}|_({_WORD}+)|\^\{{(?![\d(-])([^{{}}]*)\}}|\^((?!\d){_WORD}+)")
_AFTER_COMMA = re.compile(rf",({_WORD}+)")
_AXES = re.compile(r"\[([^\[\]]*)\]")
_POINT = re.compile(rf"\(({'|'.join(POINTS)})\)")
_TWO_POINTS = re.compile(r"\(\s*({0})\s*(?:,|\|\|)\s*({0})\s*\)".format("|".join(POINTS)))
_SIGNS = {"∂": " d", "∇": " nabla", "Σ_": " sum_", "∑_": " sum_", "′": "'", "‖": ","}


class Letters:
    """The reading of Latin letters that name coordinates: fixed axes, unless another letter runs."""

    def __init__(self, fixed: bool) -> None:
        self.fixed = fixed
        self.read_as_fixed: dict[str, None] = {}


class RunningIndex(Exception):
    """A letter that names no coordinate was met, so the claim must be read again with all letters running."""


class Notation(Parser):
    """Reads one text. `typed` gathers the parts with a restricted domain, before SymPy cancels any."""

    def __init__(
        self,
        text: str,
        names: Mapping[str, Any],
        invent: Callable[[str], Any] | None,
        chart: Chart,
        glossary: Glossary | None,
        letters: Letters,
    ) -> None:
        for sign, word in _SIGNS.items() if glossary else ():
            text = text.replace(sign, word)
        super().__init__(text, names, invent)
        self.chart, self.glossary, self.letters = chart, glossary, letters
        self.placeholders: dict[sympy.Symbol, Indexed] = {}
        self.typed: list[sympy.Expr] = []
        self.delicate = False
        self.unlike_tensors = 0  # references so far with a fixed or a repeated index

    def sides(self) -> list[Indexed]:
        """The members of a chain a = b = c."""
        found = [self.compiled(self.value(self.sum(), self.token))]
        while token := self.take("=="):
            found.append(self.compiled(self.value(self.sum(), token)))
        if self.token.text in ("<", "<=", ">", ">=", "!="):
            raise self.fault("a claim is an equation; an inequality can be assumed, but not verified")
        return self.finish(found)

    def scalar_condition(self) -> Any:
        """A condition, with the scalars that it names written out."""
        condition = self.finish(self.condition())
        for relation in condition.atoms(sympy.Rel) if isinstance(condition, sympy.Basic) else ():
            sides = [self.compiled(side) for side in relation.args]
            if any(side.slots for side in sides):
                raise InputError(f"an assumption may have no free index, but {self.text!r} has one")
            condition = condition.xreplace({relation: relation.func(*(side.written({}) for side in sides))})
        return condition

    def compiled(self, expr: sympy.Expr) -> Indexed:
        if expr in self.placeholders:
            return self.placeholders[expr]
        if self._held(expr) and (expr.is_Add or expr.is_Mul):
            # In the order of the text, which is the order of the free indices.
            args = sorted(expr.args, key=lambda arg: [s.dummy_index for s in self._held(arg)])
            return (indexed.total if expr.is_Add else indexed.product)(
                self.chart, list(map(self.compiled, args))
            )
        if self._held(expr):
            expr = expr.replace(lambda node: node.is_Mul and len(self._held(node)) > 1, self._sealed)
        return indexed.function(self.chart, expr, {s: self.placeholders[s] for s in self._held(expr)})

    def _held(self, expr: sympy.Basic) -> list[sympy.Dummy]:
        held = symbols_of(expr) & self.placeholders.keys() if self.placeholders else ()
        return sorted(held, key=lambda symbol: symbol.dummy_index)

    def _placeholder(self, value: Indexed) -> sympy.Symbol:
        symbol = sympy.Dummy("T", real=True)
        self.placeholders[symbol] = value
        return symbol

    def _sealed(self, item: Any) -> Any:
        held = isinstance(item, sympy.Expr) and self._held(item)
        return self._placeholder(self.compiled(item)) if held else item

    def arguments(self, opening: Token) -> tuple[list[Any], bool]:
        items, listed = super().arguments(opening)
        return list(map(self._sealed, items)), listed

    def call(self, token: Token, function: Function, args: list[Any]) -> Any:
        if function.build in (sympy.Sum, sympy.Integral) and self._held(sympy.Tuple(*args)):
            raise self.fault(
                f"a named tensor cannot stand inside {token.text}; write it out, or use E[...]", token
            )
        return super().call(token, function, args)

    def build(self, token: Token, function: Callable[..., Any], *args: Any) -> Any:
        value = super().build(token, function, *args)
        if function not in (sympy.Add, sympy.Mul) and isinstance(value, sympy.Expr):
            self.delicate = self.delicate or hazards.is_delicate(value)
            restricted = hazards.needs(value) or hazards.divisors(value) or hazards.is_reciprocal(value)
            if restricted and not self._held(value):
                self.typed.append(value)
        return value

    def name(self, token: Token) -> Any:
        if self.glossary and not {token.text, spelled_out(token.text)} & self.names.keys():
            found = self._named(token, self.glossary)
            if found is not None:
                return found if isinstance(found, sympy.Expr) else self._placeholder(found)
        before = len(self.typed)
        value = super().name(token)
        if token.text in ("Sum", "Integral", "Piecewise"):
            # A part need be real only on its own range or branch.
            outer = [part for part in self.typed[before:] if symbols_of(part) <= symbols_of(value)]
            self.typed[before:] = [] if token.text == "Piecewise" else outer
        return value

    def _skip_to(self, end: int) -> None:
        while self.token.position < end:
            self.at += 1

    def _named(self, token: Token, glossary: Glossary) -> Indexed | sympy.Expr | None:
        """What the text at a name means, or None if it is nothing of this notation."""
        head = _HEAD.match(self.text, token.position)
        if head is None:
            return None
        name, at = spelled_out(plain_name(head[0])), head.end()
        stem, _, point = token.text.rpartition("_")
        if point in POINTS and (axis := self._coordinate(stem)) is not None:
            return glossary.point(point)[self.chart.coordinates[axis]]
        if name not in glossary.defined:
            if name in ("D", "KL") and (pair := _TWO_POINTS.match(self.text, at)):
                self._skip_to(pair.end())
                value = glossary.divergence(name, pair[1], pair[2])
                return indexed.tensor(formulas.scalar(self.chart, value), ())
            if (name, self.token.text) in (("E", "["), ("diagonal", "(")) and token.text == name:
                return self._bracketed(token, glossary)
            primed = self.text.startswith(PRIMED, at)
            if name in ("d", "nabla", "sum") and self.text.startswith(("_", "^", "("), at + primed):
                return self._operator(token, name, at + primed, primed, glossary)
        return self._reference(token, name, at, glossary) if glossary.ranks(name) else None

    def _bracketed(self, token: Token, glossary: Glossary) -> Indexed:
        before = len(self.typed)
        items, listed = self.arguments(self.expect("[", "("))
        if listed:
            raise self.fault(f"{token.text} takes one formula", token)
        body = self.compiled(self.value(items[0], token))
        if token.text == "E":
            del self.typed[before:]
            return body.map(glossary.expectation())
        return body.map(glossary.renaming({second: x for x, second in glossary.point(PRIMED).items()}))

    def _order(self, name: str, at: int) -> tuple[sympy.Expr, int]:
        """The α after a name, 0 if there is none, and the offset after it."""
        opening = (
            _ORDER.match(self.text, at) if name in WITH_ORDER and not _POINT.match(self.text, at) else None
        )
        if opening is None:
            return sympy.S.Zero, at
        self._skip_to(opening.end() - 1)
        bracket = self.expect("(")
        items, listed = self.arguments(bracket)
        if listed or self._held(self.value(items[0], bracket)):
            raise self.fault(f"the brackets after {name} hold its α, a number or a symbol", bracket)
        if opening[0] == "^{(":
            self.expect("}")
        return items[0], self.tokens[self.at - 1].position + 1

    def _coordinate(self, word: str) -> int | None:
        names = [spelled_out(plain_name(x.name)) for x in self.chart.coordinates]
        word = spelled_out(plain_name(word)) if word else word
        return names.index(word) if word in names else None

    def _keys(self, words: str, token: Token) -> list[str | int]:
        """The indices in one group: each the name of a coordinate, or one letter."""
        keys: list[str | int] = []
        for word in re.split(r"[\s,]+", words):
            while word:
                size = next((k for k in range(len(word), 1, -1) if self._coordinate(word[:k]) is not None), 1)
                letter, word = word[:size], word[size:]
                axis, latin = self._coordinate(letter), size == 1 and letter.isascii()
                if axis is None and not letter.isalpha():
                    raise self.fault(
                        "an index is a letter or a coordinate; count from 0 in brackets, as g[0, 1]", token
                    )
                if axis is None and self.letters.fixed:
                    raise RunningIndex
                if axis is not None and latin and self.letters.fixed:
                    self.letters.read_as_fixed[letter] = None
                keys.append(letter if axis is None or (latin and not self.letters.fixed) else axis)
        return keys

    def _slots(self, token: Token, name: str, at: int, most: int) -> tuple[list[Slot], int]:
        slots: list[Slot] = []
        while len(slots) < most and (group := _GROUP.match(self.text, at)):
            place, at = "u" if group[0][0] == "^" else "d", group.end()
            slots += [Slot(key, place) for key in self._keys(group[group.lastindex or 0], token)]
            if name == "Gamma" and len(slots) == 2 and (last := _AFTER_COMMA.match(self.text, at)):
                slots, at = slots + [Slot(key, "d") for key in self._keys(last[1], token)], last.end()
        if self.text.startswith("_", at):
            raise self.fault(f"{name} has too many indices here", token)
        return slots, at

    def _reference(self, token: Token, name: str, at: int, glossary: Glossary) -> Indexed | None:
        start, ranks = self.at, glossary.ranks(name)
        alpha, at = self._order("" if name in glossary.defined else name, at)
        slots, at = self._slots(token, name, at, max(ranks))
        if not slots and max(ranks) and (axes := _AXES.match(self.text, at)):
            words, at = [word.strip() for word in axes[1].split(",")], axes.end()
            fixed = [self.chart.axis(int(word) if word.isdecimal() else word) for word in words]
            own = glossary.defined[name].variance if name in glossary.defined else None
            places = own or ("uddd" if (name, len(fixed)) == ("R", 4) else "")
            slots = [Slot(axis, places[k : k + 1] or "d") for k, axis in enumerate(fixed)]
        if not slots and 0 not in ranks:
            self.at = start  # Gamma(a) is the gamma function
            return None
        if len(slots) not in ranks:
            counts = " or ".join(map(str, sorted(set(ranks))))
            raise self.fault(f"{name} takes {counts} indices, not {len(slots)}", token)
        places = "".join(slot.place for slot in slots)
        self._note(slots)
        value = indexed.tensor(glossary.moved(glossary.entry(name, places, alpha), places), slots)
        if point := _POINT.match(self.text, at):
            value, at = value.map(glossary.renaming(glossary.point(point[1]))), point.end()
        self._skip_to(at)
        return value

    def _operator(self, token: Token, name: str, at: int, primed: bool, glossary: Glossary) -> Indexed:
        alpha, at = self._order(name, at)
        slots, at = self._slots(token, name, at, 1)
        self._skip_to(at)
        if name == "sum" and slots and all(isinstance(slot.key, str) for slot in slots):
            body = self.compiled(self.value(self.product(), token))
            return indexed.summation(body, [str(slot.key) for slot in slots])
        if name == "sum" and self.letters.fixed:
            raise RunningIndex
        if len(slots) != 1 or name == "sum":
            raise self.fault(f"{name} takes one running index, as in {name}_k", token)
        before = self.unlike_tensors
        body = self.compiled(self.value(self.signed(), token))
        variance = "".join(slot.place or "?" for slot in body.slots)
        if name == "nabla":
            if "?" in variance or self.unlike_tensors > before or any(s.doubtful for s in body.slots):
                raise self.fault("nabla acts on a whole tensor, whose indices all run and differ", token)
            upper = glossary.manifold.nabla(alpha).upper
            glossary.conditions += upper.conditions
            slopes = formulas.covariant_derivative(body.components, variance, upper)
        else:
            symbols, inner = list(glossary.point(PRIMED if primed else None).values()), body.components
            slopes = Components(self.chart, inner.rank + 1, lambda k, *index: inner[index].diff(symbols[k]))
        slopes = glossary.moved(Entry(slopes, "d" + variance), slots[0].place + variance)
        self._note([*slots, *body.slots])
        return indexed.tensor(slopes, [*slots, *body.slots])

    def _note(self, slots: list[Slot]) -> None:
        running = {(slot.key, slot.place) for slot in slots if isinstance(slot.key, str)}
        self.unlike_tensors += len(running) < len(slots)
