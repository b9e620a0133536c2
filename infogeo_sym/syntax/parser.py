"""A recursive-descent parser of formulas. It builds SymPy objects and can run nothing.

condition  = comparison {("and" | "&" | "or") comparison}
comparison = sum {("<" | "<=" | ">" | ">=" | "==" | "!=") sum}
sum        = product {("+" | "-") product}
product    = signed {("*" | "/") signed | power}       a power that simply follows is a factor: 2x
signed     = ("+" | "-" | "√") signed | power
power      = atom {"!"} ["**" signed]
atom       = number | name | name "(" arguments ")" | "(" arguments ")" | "|" sum "|"
"""

from __future__ import annotations

import difflib
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

import sympy

from infogeo_sym import limits
from infogeo_sym.errors import LimitError, ParseError
from infogeo_sym.syntax import matrices, vocabulary
from infogeo_sym.syntax.tokens import Token, fault, plain_name, tokenize
from infogeo_sym.syntax.vocabulary import CONSTANTS, FUNCTIONS, Function

_CLOSING = {"(": ")", "[": "]", "{": "}"}
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_BINDERS = ("Sum", "Integral")


def spelled_out(name: str) -> str:
    """A name with its leading Greek letter in Latin ones: λ is lambda, and θ1 is theta1."""
    words = unicodedata.name(name[0], "").split()
    if words[:1] != ["GREEK"]:
        return name
    letter = words[-1].lower().replace("lamda", "lambda")
    return (letter.capitalize() if "CAPITAL" in words else letter) + name[1:]


def is_condition(value: Any) -> bool:
    return isinstance(value, sympy.logic.boolalg.Boolean) and not isinstance(value, sympy.Expr)


class Parser:
    """Reads one text. `names` shadow the built-in ones; a name may stand for a function class too.

    `invent` makes the symbol for an undeclared name; without it such a name is an error.
    """

    def __init__(
        self, text: str, names: Mapping[str, Any], invent: Callable[[str], Any] | None = None
    ) -> None:
        self.text, self.invent = text, invent
        self.names = {spelled_out(plain_name(name)): value for name, value in names.items() if name}
        self.names |= {plain_name(name): value for name, value in names.items()}
        self.tokens = tokenize(text, self.names)
        self.at = self.depth = self.bars = 0

    @property
    def token(self) -> Token:
        return self.tokens[self.at]

    def take(self, *texts: str) -> Token | None:
        token = self.token
        if token.text not in texts:
            return None
        self.at += 1
        return token

    def fault(self, problem: str, token: Token | None = None) -> ParseError:
        return fault(self.text, (token or self.token).position, problem)

    def expect(self, *texts: str) -> Token:
        token = self.take(*texts)
        if token is None:
            raise self.fault(f"expected {' or '.join(map(repr, texts))} here")
        return token

    def finish(self, value: Any) -> Any:
        if self.token.kind != "end":
            raise self.fault(f"unexpected {self.token.text!r}")
        return value

    def build(self, token: Token, function: Callable[..., Any], *args: Any) -> Any:
        """Call one of SymPy's constructors, and report its objections at the token."""
        try:
            value = matrices.apply(function, args) if any(map(matrices.is_matrix, args)) else function(*args)
        except (
            TypeError,
            ValueError,
            ArithmeticError,
            NotImplementedError,
            AttributeError,
            IndexError,
        ) as error:
            raise self.fault(
                f"{token.text!r} cannot take these arguments: {str(error).strip()}", token
            ) from None
        if isinstance(value, sympy.Expr) and not value.is_Matrix:
            for part in (value, *sympy.Mul.make_args(value)):
                vocabulary.check_number(part)
                if part.is_Pow:
                    vocabulary.check_power(part.base, part.exp)
                if part in (sympy.zoo, sympy.nan, sympy.I) or isinstance(part, sympy.AccumBounds):
                    raise self.fault(
                        "this is not a real number: look for a division by zero or a root of a negative",
                        token,
                    )
        return value

    def value(self, item: Any, token: Token) -> Any:
        if not isinstance(item, sympy.Expr):
            raise self.fault("a number or a formula is needed here, not a condition or a list", token)
        return item

    def condition(self) -> Any:
        def joined(part: Callable[[], Any], connective: Any, *words: str) -> Any:
            parts = [part()]
            while token := self.take(*words):
                parts.append(part())
                if not all(map(is_condition, parts[-2:])):
                    raise self.fault(f"{token.text!r} joins conditions, such as (0 < x) & (x < 1)", token)
            return connective(*parts) if len(parts) > 1 else parts[0]

        return joined(lambda: joined(self.comparison, sympy.And, "and", "&"), sympy.Or, "or")

    def comparison(self) -> Any:
        left, parts = self.sum(), []
        while is_condition(left) and not self.bars and (token := self.take("|")):
            right = self.sum()
            if not is_condition(right):
                raise self.fault("'|' joins conditions, such as (x < 0) | (x > 1)", token)
            left = sympy.Or(left, right)
        while token := self.take(*_COMPARISONS):
            right = self.sum()
            parts.append(
                self.build(token, sympy.Rel, self.value(left, token), self.value(right, token), token.text)
            )
            left = right
        return sympy.And(*parts) if parts else left

    def sum(self) -> Any:
        first = self.token
        terms = [self.product()]
        while token := self.take("+", "-"):
            term = self.value(self.product(), token)
            terms.append(term if token.text == "+" else -term)
        return (
            self.build(first, sympy.Add, self.value(terms[0], first), *terms[1:]) if terms[1:] else terms[0]
        )

    def _factor_follows(self) -> bool:
        token = self.token
        opens = token.text in (*_CLOSING, "√") or (token.text == "|" and not self.bars)
        return opens or token.kind == "number" or (token.kind == "name" and token.text not in ("and", "or"))

    def product(self) -> Any:
        first, divided = self.token, False
        factors = [self.signed()]
        while isinstance(factors[0], sympy.Expr):
            token = self.token
            if self.take("*", "/", "@"):
                factor, divided = self.value(self.signed(), token), token.text == "/"
                factors.append(self.build(token, sympy.Pow, factor, -1) if divided else factor)
            elif not self._factor_follows():
                break
            elif divided:
                raise self.fault("ambiguous: write a/(b*c) or (a/b)*c, as you mean it")
            elif token.kind == "number":
                raise self.fault("an operator is missing before this number")
            else:
                factors.append(self.value(self.signed(), token))
        vocabulary.check_number(
            sympy.Integer(2) ** sum(f.p.bit_length() - 1 for f in factors if getattr(f, "p", 0))
        )
        return self.build(first, sympy.Mul, *factors) if factors[1:] else factors[0]

    def signed(self) -> Any:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise LimitError(f"the formula is nested more than {limits.NESTING} deep")
        token = self.take("+", "-", "√")
        result = self.value(self.signed(), token) if token else self.power()
        if token and token.text == "√":
            if self._factor_follows() and self.tokens[self.at - 1].text != ")":
                raise self.fault("ambiguous: put brackets around what stands under the root")
            result = self.build(token, sympy.sqrt, result)
        self.depth -= 1
        return -result if token and token.text == "-" else result

    def power(self) -> Any:
        base = self.atom()
        if matrices.is_matrix(base) and (self.take("'") or self._take_transpose()):
            base = base.T
        if token := self.take("!"):
            if self.token.text == "!":
                raise self.fault("ambiguous: write (n!)! or spell the double factorial out with gamma")
            base = self.call(token, FUNCTIONS["factorial"], [base])
        if token := self.take("**"):
            exponent = self.value(self.signed(), token)
            last, following = self.tokens[self.at - 1], self.token
            if (
                following.kind == "name"
                and last.kind == "number"
                and last.position + len(last.text) == following.position
            ):
                raise self.fault("ambiguous: write a^(2*x) or a^2 * x, as you mean it")
            vocabulary.check_power(self.value(base, token), exponent)
            if base is sympy.E:
                vocabulary.check_call(sympy.exp, (exponent,))
            return self.build(token, sympy.Pow, base, exponent)
        return base

    def _take_transpose(self) -> bool:
        marked = [token.text for token in self.tokens[self.at : self.at + 2]] == ["**", "T"]
        self.at += 2 * marked
        return marked

    def atom(self) -> Any:
        token = self.token
        self.at += token.kind != "end"
        if token.kind == "number":
            mantissa, _, scale = token.text.lower().partition("e")
            if len(token.text) > limits.NUMBER_DIGITS or abs(int(scale or 0)) > limits.NUMBER_DIGITS:
                raise LimitError(f"a number has over {limits.NUMBER_DIGITS:,} digits")
            whole, _, decimals = mantissa.partition(".")
            return int(whole + decimals) * sympy.Integer(10) ** (int(scale or 0) - len(decimals))
        if token.kind == "name":
            return self.name(token)
        if token.text in _CLOSING:
            items, listed = self.arguments(token)
            return tuple(items) if listed else items[0]
        if token.text == "|":
            self.bars += 1
            inner = self.value(self.sum(), token)
            self.expect("|")
            self.bars -= 1
            return self.build(token, sympy.Abs, inner)
        raise self.fault(
            "the formula ends too soon" if token.kind == "end" else f"unexpected {token.text!r}", token
        )

    def arguments(self, opening: Token) -> tuple[list[Any], bool]:
        """The items up to the closing bracket, and whether they form a list."""
        bars, self.bars, closing = self.bars, 0, _CLOSING[opening.text]
        items, listed = [], self.token.text == closing
        while not self.take(closing):
            if self.token.kind == "end":
                raise self.fault(f"this {opening.text!r} is never closed", opening)
            items.append(self.condition())
            if self.token.text != closing and self.token.kind != "end":
                listed = bool(self.expect(",", closing))
        self.bars = bars
        return items, listed

    def name(self, token: Token) -> Any:
        word = token.text
        declared = self.names.get(word, self.names.get(spelled_out(word)))
        called = self.token.text == "(" or (self.token.text in _CLOSING and declared is None)
        if isinstance(declared, Function | sympy.FunctionClass):
            function = declared if isinstance(declared, Function) else Function(declared, "e*")
            return self.call(token, function, self.arguments(self.expect("("))[0])
        if declared is not None and not (called and word in FUNCTIONS and word not in self.names):
            if called and word in FUNCTIONS:
                other = next(
                    (a for a, f in FUNCTIONS.items() if f is FUNCTIONS[word] and a not in self.names), None
                )
                advice = f" or {other}(...) for the function" if other else ""
                raise self.fault(
                    f"{word} is declared as a symbol; write {word}*(...) for a product{advice}", token
                )
            return declared
        if word in FUNCTIONS and called:
            outer = self.names
            if word in _BINDERS:
                self.names = outer | self._bound_names()
            items = self.arguments(self.expect(*_CLOSING))[0]
            self.names = outer
            return self.call(token, FUNCTIONS[word], items)
        if word in CONSTANTS:
            return CONSTANTS[word]
        if self.invent and not called:
            return self.names.setdefault(word, self.invent(word))
        if word in FUNCTIONS and not difflib.get_close_matches(word, list(self.names), 1, 0.8):
            raise self.fault(
                f"{word} is not declared; declare it, or write {word}(...) for the function", token
            )
        raise self.fault(self.undeclared(word, called), token)

    def undeclared(self, word: str, called: bool) -> str:
        choices = {
            name.lower(): name for name in [*reversed(FUNCTIONS if called else CONSTANTS), *self.names]
        }
        near = (
            difflib.get_close_matches(word.lower(), [n.lower() for n in self.names], 1, 0.5)
            if not called
            else []
        )
        near = near or difflib.get_close_matches(word.lower(), list(choices), 1, 0.7)
        advice = (
            f"did you mean {choices[near[0]]}?"
            if near
            else f"the declared names are: {', '.join(self.names) or 'none'}"
        )
        splits = (k for k in range(1, len(word)) if word[:k] in self.names and word[k:] in self.names)
        if k := next(splits, 0):
            advice = f"did you mean {word[:k]}*{word[k:]}?"
        return f"{word} is not {'a known function' if called else 'declared'}; {advice}"

    def _bound_names(self) -> dict[str, sympy.Symbol]:
        """The variables of the limits (k, low, high) in the call that opens here."""
        found, depth, integer = {}, 0, self.tokens[self.at - 1].text == "Sum"
        for k in range(self.at, len(self.tokens) - 3):
            depth += (self.tokens[k].text in _CLOSING) - (self.tokens[k].text in _CLOSING.values())
            if depth == 0:
                break
            comma, bracket, name, after = self.tokens[k : k + 4]
            if depth == 1 and (comma.text, bracket.text, name.kind, after.text) == (",", "(", "name", ","):
                found[name.text] = sympy.Symbol(name.text, **{"integer" if integer else "real": True})
        return found

    def call(self, token: Token, function: Function, args: list[Any]) -> Any:
        takes = function.takes.rstrip("*")
        if len(args) < len(takes) - function.optional or (len(args) > len(takes) and takes == function.takes):
            raise self.fault(
                f"{token.text} takes {len(takes)} argument{'s' * (len(takes) > 1)}, not {len(args)}", token
            )
        if function.build is sympy.hyper:
            args = [arg if isinstance(arg, tuple) or k == 2 else (arg,) for k, arg in enumerate(args)]
        for k, arg in enumerate(args):
            kind = takes[min(k, len(takes) - 1)]
            if kind == "e":
                self.value(arg, token)
            elif not (is_condition(arg) if kind == "c" else self._fits(function, arg)):
                form = {sympy.Piecewise: "(value, condition)", sympy.hyper: "a list"}.get(
                    function.build, "(k, low, high)"
                )
                raise self.fault(
                    f"argument {k + 1} of {token.text} must be {'a condition' if kind == 'c' else form}",
                    token,
                )
        vocabulary.check_call(function.build, tuple(args))
        return self.build(token, function.build, *args)

    @staticmethod
    def _fits(function: Function, arg: Any) -> bool:
        if not isinstance(arg, tuple):
            return False
        if function.build is sympy.Piecewise:
            return len(arg) == 2 and isinstance(arg[0], sympy.Expr) and is_condition(arg[1])
        plain = all(isinstance(item, sympy.Expr) for item in arg)
        return plain and (function.build is sympy.hyper or (len(arg) == 3 and arg[0].is_Symbol))
