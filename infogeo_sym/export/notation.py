"""The LaTeX for everything that is not a sum or a product: functions, integrals, derivatives, conditions."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from infogeo_sym.algebra.calculus import subexpressions, symbols_of
from infogeo_sym.algebra.functions import OrderDerivative
from infogeo_sym.export.measure import width
from infogeo_sym.export.names import is_raised, literal, symbol_name

_TALL = re.compile(r"\\(?:frac|sum|int|binom|begin|left)")
_ELEMENTARY = {"log", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth"}
_OPERATORS = {"asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan", "Max": r"\max", "Min": r"\min"}
_OPERATORS |= {"loggamma": r"\log\Gamma", "re": r"\Re", "im": r"\Im"}
_SPELLINGS = {"asinh": "arsinh", "acosh": "arcosh", "atanh": "artanh", "acot": "arccot", "sign": "sgn"}
# A function's letter, and whether its first argument is a subscript.
_LETTERS = {
    "gamma": (r"\Gamma", False),
    "uppergamma": (r"\Gamma", False),
    "lowergamma": (r"\gamma", False),
    "beta": (r"\mathrm{B}", False),
    "zeta": (r"\zeta", False),
    "LambertW": ("W", False),
    "DiracDelta": (r"\delta", False),
    "besseli": ("I", True),
    "besselj": ("J", True),
    "besselk": ("K", True),
    "bessely": ("Y", True),
    "expint": ("E", True),
    "polylog": (r"\operatorname{Li}", True),
}
_FENCES = {"Abs": (r"\lvert ", r"\rvert "), "floor": (r"\lfloor ", r"\rfloor ")}
_FENCES |= {"ceiling": (r"\lceil ", r"\rceil "), "Tuple": ("(", ")"), "TupleArg": ("(", ")")}
_RELATIONS = {"==": "=", "!=": r"\ne", "<": "<", ">": ">", "<=": r"\le", ">=": r"\ge"}
_CONSTANTS = {
    sympy.pi: r"\pi",
    sympy.oo: r"\infty",
    sympy.zoo: r"\tilde{\infty}",
    sympy.I: r"\mathrm{i}",
    sympy.EulerGamma: r"\gamma_{\mathrm{E}}",
    sympy.true: r"\text{true}",
    sympy.false: r"\text{false}",
    sympy.S.Reals: r"\mathbb{R}",
    sympy.S.Integers: r"\mathbb{Z}",
}


class Atom(NamedTuple):
    """`raised` needs brackets under an exponent; `open` also beside other factors, which it would swallow."""

    tex: str
    raised: bool = False
    open: bool = False
    operator: str = ""  # a head that takes the exponent itself, as in log²(x)


def fence(tex: str, left: str = "(", right: str = ")") -> str:
    """Brackets that grow only around something tall."""
    return rf"\left{left}{tex}\right{right}".strip() if _TALL.search(tex) else f"{left}{tex}{right}".strip()


def call(head: str, arguments: Iterable[str]) -> str:
    inside = fence(", ".join(arguments))
    return head + (r"\!" if inside.startswith(r"\left") else "") + inside


def primed(head: str, n: Any) -> str:
    head = f"({head})" if is_raised(head) else head
    return head + "'" * n if n in range(4) else f"{head}^{{({n})}}"


def matrix(rows: list[list[str]]) -> str:
    gap = r" \\[2ex] " if any(_TALL.search(cell) for row in rows for cell in row) else r" \\ "
    cells = [[r"\displaystyle " * bool(_TALL.search(cell)) + cell for cell in row] for row in rows]
    body = gap.join(" & ".join(row) for row in cells)
    if rows and len(rows[0]) > 10:  # amsmath's own matrices stop at ten columns
        return rf"\left(\begin{{array}}{{{'c' * len(rows[0])}}} {body} \end{{array}}\right)"
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


class Notation:
    """No two things in one formula share a letter: a function gives way to a symbol, and a symbol to π."""

    def __init__(self, inventory: Iterable[sympy.Basic]) -> None:
        parts = list(dict.fromkeys(inventory))
        self.taken = {_CONSTANTS[part] for part in parts if part in (sympy.pi, sympy.EulerGamma)}
        self._symbols: dict[sympy.Symbol, str] = {}
        for symbol in sorted((part for part in parts if part.is_Symbol), key=lambda s: s.is_Dummy):
            self.symbol(symbol)
        self.taken |= {symbol_name(part.name) for part in parts if isinstance(part, AppliedUndef)}

    def inner(self, expr: sympy.Basic, *, share: float = 0.7) -> str:
        """An argument, in at most a `share` of the line."""
        raise NotImplementedError

    def script(self, expr: sympy.Basic) -> str:
        """An exponent or a subscript, with slashes for fractions."""
        raise NotImplementedError

    def operand(self, expr: sympy.Basic, *, tight: bool = True) -> str:
        """An expression in brackets, unless it is one plain thing or, if not `tight`, a product."""
        raise NotImplementedError

    def symbol(self, symbol: sympy.Symbol) -> str:
        if symbol not in self._symbols:
            tex = symbol_name(symbol.name.lstrip("_") or "t" if symbol.is_Dummy else symbol.name)
            if tex in self.taken and len(symbol.name) > 1 and not symbol.is_Dummy:
                tex = literal(symbol.name)
            elif tex in self.taken and symbol.is_Dummy:
                tex = next((letter for letter in "tuvwyzsr" if letter not in self.taken), tex)
            while tex in self.taken:
                tex = rf"\underline{{{tex}}}"
            self.taken.add(tex)
            self._symbols[symbol] = tex
        return self._symbols[symbol]

    def atom(self, expr: Any) -> Atom:
        if expr.is_Symbol:
            return Atom(self.symbol(expr), is_raised(self.symbol(expr)))
        if expr in _CONSTANTS:
            return Atom(_CONSTANTS[expr])
        if isinstance(expr, AppliedUndef):
            return Atom(self._call(symbol_name(expr.name), expr.args))
        if hasattr(expr, "latex_parts"):  # the package's own markup, a subscript or None, and the arguments
            head, index, args = expr.latex_parts()
            return Atom(self._call(head if index is None else f"{head}_{{{self.script(index)}}}", args))
        for kind in type(expr).__mro__:
            if writer := getattr(self, f"_write_{kind.__name__}", None):
                return writer(expr)
        if not expr.args:
            return Atom(literal(str(expr)))
        return self._function(type(expr).__name__, expr.args)

    def _call(self, head: str, args: Any) -> str:
        long = max(1, sum(not arg.is_Atom for arg in args))
        return call(head, [self.inner(arg, share=0.7 / long) for arg in args])

    def _function(self, name: str, args: Any) -> Atom:
        if name in _ELEMENTARY:
            return Atom(self._call("\\" + name, args), operator="\\" + name)
        if name in _FENCES:
            return Atom(fence(", ".join(map(self.inner, args)), *_FENCES[name]))
        letter, indexed = _LETTERS.get(name, ("", False))
        if letter and letter not in self.taken:
            head = f"{letter}_{{{self.script(args[0])}}}" if indexed else letter
            return Atom(self._call(head, args[indexed:]))
        head = _OPERATORS.get(name) or literal(_SPELLINGS.get(name, name)).replace(
            "mathrm", "operatorname", 1
        )
        return Atom(self._call(head, args), raised=name == "loggamma")

    def _write_Float(self, expr: Any) -> Atom:
        digits, _, exponent = sympy.sstr(expr, full_prec=False).partition("e")
        return Atom(rf"{digits} \cdot 10^{{{int(exponent)}}}", raised=True) if exponent else Atom(digits)

    def _write_Exp1(self, expr: Any) -> Atom:
        return Atom(r"\exp(1)" if "e" in self.taken else "e")

    def _write_exp(self, expr: Any) -> Atom:
        if "e" not in self.taken and len(subexpressions(expr.exp)) < 16:
            exponent = self.script(expr.exp)
            if width(exponent) < 75 and "e^" not in exponent:
                return Atom(f"e^{{{exponent}}}", raised=True)
        return Atom(self._call(r"\exp", expr.args))

    def _write_Pow(self, expr: Any) -> Atom:
        if expr.exp is sympy.S.Half:
            return Atom(rf"\sqrt{{{self.inner(expr.base)}}}", raised=True)
        return Atom(f"{self.operand(expr.base)}^{{{self.script(expr.exp)}}}", raised=True)

    def _write_polygamma(self, expr: Any) -> Atom:
        """ψ, ψ′, ...; where ψ means something else, (log Γ)′, (log Γ)″, ..."""
        letter, n = (r"(\log\Gamma)", expr.args[0] + 1) if r"\psi" in self.taken else (r"\psi", expr.args[0])
        head = primed(letter, int(n)) if n.is_Integer else f"{letter}^{{({self.script(n)})}}"
        return Atom(self._call(head, expr.args[1:]))

    def _write_OrderDerivative(self, expr: OrderDerivative) -> Atom:
        n, order, z = expr.args
        name = expr.plain.__name__
        if name == "zeta" and z == 1 and n.is_Integer and r"\zeta" not in self.taken:
            return Atom(self._call(primed(r"\zeta", int(n)), [order]))
        free = order.is_Symbol and order not in symbols_of(z)
        variable = order if free else self._spare
        tex = self._partial(variable, n) + " " + self._function(name, (variable, z)).tex
        return Atom(tex, open=True) if free else self._at(tex, [variable], [order])

    @property
    def _spare(self) -> sympy.Symbol:
        """A variable that the formula does not use."""
        if "_variable" not in vars(self):
            names = (name for name in ("s", "nu", "r", "u") if symbol_name(name) not in self.taken)
            self._variable = sympy.Dummy(next(names, "s"))
        return self._variable

    def _partial(self, variable: sympy.Basic, n: Any) -> str:
        return rf"\partial_{{{self.script(variable)}}}" + (f"^{{{self.script(n)}}}" if n != 1 else "")

    def _at(self, tex: str, variables: Any, values: Any) -> Atom:
        place = ", ".join(
            f"{self.script(v)} = {self.script(p)}" for v, p in zip(variables, values, strict=True)
        )
        return Atom(rf"\left.{tex}\right|_{{{place}}}", open=True)

    def _slot_derivative(self, expr: Any, values: dict[Any, Any]) -> Atom | None:
        """f″(u) or f^(1,0)(u, v), if each variable is one whole argument of an undefined function."""
        function, counts = expr.expr, dict.fromkeys(values, 0)
        for variable, n in expr.variable_count:
            counts[variable] = counts.get(variable, 0) + n
        if not isinstance(function, AppliedUndef) or not all(sympy.S(n).is_Integer for n in counts.values()):
            return None
        if any([arg for arg in function.args if arg.has(v)] != [v] for v in counts):
            return None
        orders, head = [int(counts.get(arg, 0)) for arg in function.args], symbol_name(function.name)
        head = primed(head, orders[0] if len(orders) == 1 else ",".join(map(str, orders)))
        return Atom(self._call(head, [values.get(arg, arg) for arg in function.args]))

    def _write_Derivative(self, expr: Any) -> Atom:
        if len(expr.expr.args) == 1 and (atom := self._slot_derivative(expr, {})):
            return atom
        partials = "".join(self._partial(variable, n) for variable, n in expr.variable_count)
        return Atom(f"{partials} {self.operand(expr.expr)}", open=True)

    def _write_Subs(self, expr: Any) -> Atom:
        values = dict(zip(expr.variables, expr.point, strict=True))
        atom = self._slot_derivative(expr.expr, values) if isinstance(expr.expr, sympy.Derivative) else None
        return atom or self._at(self.operand(expr.expr, tight=False), expr.variables, expr.point)

    def _write_Integral(self, expr: Any) -> Atom:
        tex = self.operand(expr.function, tight=False)
        for variable, *ends in expr.limits:
            limits = "".join(
                f"{mark}{{{self.script(end)}}}" for mark, end in zip("^_", ends[::-1], strict=False)
            )
            limits = f"_{{{self.script(ends[0])}}}^{{{self.script(ends[1])}}}" if len(ends) == 2 else limits
            tex = rf"\int{limits} {tex} \,\mathrm{{d}}{self.symbol(variable)}"
        return Atom(tex, raised=True)

    def _write_Sum(self, expr: Any) -> Atom:
        tex = self.operand(expr.function, tight=False)
        for variable, low, high in expr.limits:
            tex = rf"\sum_{{{self.symbol(variable)} = {self.script(low)}}}^{{{self.script(high)}}} {tex}"
        return Atom(tex, open=True)

    def _write_factorial(self, expr: Any) -> Atom:
        return Atom(self.operand(expr.args[0]) + "!", raised=True)

    def _write_binomial(self, expr: Any) -> Atom:
        return Atom(r"\binom{{{}}}{{{}}}".format(*map(self.inner, expr.args)))

    def _write_RisingFactorial(self, expr: Any) -> Atom:
        return Atom(f"{fence(self.inner(expr.args[0]))}_{{{self.script(expr.args[1])}}}", raised=True)

    def _write_KroneckerDelta(self, expr: Any) -> Atom:
        return Atom(r"\delta_{{{}, {}}}".format(*map(self.script, expr.args[:2])))

    def _write_Heaviside(self, expr: Any) -> Atom:
        return self._function("Heaviside", expr.pargs)

    def _write_hyper(self, expr: Any) -> Atom:
        rows = [", ".join(map(self.script, row)) or "-" for row in (expr.ap, expr.bq, [expr.argument])]
        return Atom(call(f"{{}}_{{{len(expr.ap)}}}F_{{{len(expr.bq)}}}", ["; ".join(rows)]))

    def _write_Piecewise(self, expr: Any) -> Atom:
        rows = [
            self.inner(value, share=0.5)
            + (r" & \text{otherwise}" if when is sympy.true else rf" & \text{{if }} {self.inner(when)}")
            for value, when in expr.args
        ]
        return Atom(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", open=True)

    def _write_Relational(self, expr: Any) -> Atom:
        expr = expr.reversed if expr.lhs.is_number and not expr.rhs.is_number else expr
        share = 0.7 if expr.rhs.is_Atom else 0.4
        left, right = (self.inner(side, share=share) for side in expr.args)
        return Atom(f"{left} {_RELATIONS[expr.rel_op]} {right}")

    def _joined(self, expr: Any, word: str) -> Atom:
        parts = [
            fence(self.inner(a)) if isinstance(a, sympy.And | sympy.Or) else self.inner(a) for a in expr.args
        ]
        return Atom(rf" \text{{ {word} }} ".join(parts))

    def _write_And(self, expr: Any) -> Atom:
        return self._joined(expr, "and")

    def _write_Or(self, expr: Any) -> Atom:
        return self._joined(expr, "or")

    def _write_Not(self, expr: Any) -> Atom:
        return Atom(r"\text{not }" + fence(self.inner(expr.args[0])))

    def _write_Contains(self, expr: Any) -> Atom:
        return Atom(r"{} \in {}".format(*map(self.inner, expr.args)))

    def _write_Interval(self, expr: Any) -> Atom:
        ends = f"{self.inner(expr.start, share=0.4)}, {self.inner(expr.end, share=0.4)}"
        return Atom(fence(ends, "(" if expr.left_open else "[", ")" if expr.right_open else "]"))

    def _write_MatrixBase(self, expr: Any) -> Atom:
        return Atom(
            matrix([[self.inner(cell, share=0.7 / expr.cols) for cell in row] for row in expr.tolist()])
        )
