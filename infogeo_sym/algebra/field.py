"""The differential field: generators, their derivatives, and substitution.

An element is a rational function in *generators*: symbols and transcendental pieces such as
`polygamma(1, a)`, `exp(t)` or `p**q`. The modules `powers`, `gammas`, `circular` and `special` make the
generators, and normalise known relations as they do. A normal form of zero is a proof; any other
normal form proves nothing, since a relation may be unknown (see `zero`).
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy

from infogeo_sym.algebra.calculus import differentiate
from infogeo_sym.algebra.conversion import Conversion
from infogeo_sym.algebra.domain import Domain, Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached
from infogeo_sym.algebra.polynomials import bits, monomials, support
from infogeo_sym.algebra.ring import Ring
from infogeo_sym.algebra.signs import Signs
from infogeo_sym.algebra.surface import Surface

if TYPE_CHECKING:
    from infogeo_sym.algebra.powers import Base


@dataclass(eq=False)
class Generator:
    """One variable of the ring, with what is known of it."""

    kind: str
    element: Element
    args: tuple[Element, ...]
    symbols: frozenset[sympy.Symbol]
    show: Callable[[], sympy.Expr]
    rebuild: Callable[..., Element] | None = None  # (field, *images of args); None: go through SymPy
    partial: Callable[[int], Element] | None = None  # the derivative in one argument
    bounds: Callable[[], Range] | None = None  # of elements; None at an infinite end
    power: tuple[Base, Element] | None = None  # the generator is base ** exponent
    source: sympy.Expr | None = None  # the Sum that `expr` writes out term by term
    base: Base | None = None  # the generator is log(base)

    @cached
    def expr(self) -> sympy.Expr:
        return self.show()

    @cached
    def index(self) -> int:
        return self.element.support.bit_length() - 1


class Field(Ring):
    """A differential field on a domain. Symbols that the domain lacks range as their assumptions allow.

    With `thorough`, the duplication and reflection formulas are applied too. They decide more
    identities but make results harder to read, so only the zero test uses them.

    >>> a = sympy.Symbol("a", positive=True)
    >>> field = Field()
    >>> field.convert(sympy.gamma(a + 2) / sympy.gamma(a)).diff(a)
    <2*a + 1>
    """

    def __init__(self, domain: Domain | None = None, *, thorough: bool = False) -> None:
        super().__init__()
        self.domain = domain or Domain({})
        self.thorough = thorough
        self.generators: dict[int, Generator] = {}
        self.tables: dict[Hashable, Any] = {}  # memory for the modules that make generators
        self.signs = Signs(self)
        self.surface = Surface(self)
        self._by_key: dict[Hashable, Generator] = {}
        self._dependents: dict[sympy.Symbol, int] = {}
        self._local_ranges: dict[sympy.Symbol, Range] = {}
        self._derivatives: dict[tuple[int, sympy.Symbol], Element] = {}
        self._origins: dict[int, tuple[sympy.Expr, tuple[sympy.Symbol, ...]]] = {}
        self._conversion = Conversion(self, {})
        for symbol in self.domain.symbols:
            self.symbol(symbol)

    def __reduce__(self) -> tuple[Any, ...]:
        return Field, (self.domain,)

    def convert(self, expr: sympy.Expr) -> Element:
        """The element for a SymPy expression."""
        return self._conversion(expr)

    def split(self, expr: sympy.Expr) -> tuple[Element, Element]:
        """(w, r) with expr = exp(w)·r, where w takes the exponentials and the fractional powers."""
        return self._conversion.split(expr)

    def find(self, key: Hashable) -> Element | None:
        """The generator made under `key`, if there is one."""
        generator = self._by_key.get(key)
        return generator.element if generator else None

    def generator(
        self,
        key: Hashable,
        kind: str,
        args: Sequence[Element],
        show: Callable[[], sympy.Expr],
        *,
        relation: tuple[int, Element] | None = None,
        symbols: Iterable[sympy.Symbol] = (),
        **known: Any,
    ) -> Element:
        """The generator under `key`, made on first use. `known` fills the fields of `Generator`."""
        if key not in self._by_key:
            free = frozenset(symbols).union(*map(self.free_symbols, args))
            generator = Generator(kind, self.add_variable(relation), tuple(args), free, show, **known)
            self.generators[generator.index] = generator
            for symbol in free:
                self._dependents[symbol] = self._dependents.get(symbol, 0) | 1 << generator.index
            self._by_key[key] = generator
        return self._by_key[key].element

    def symbol(self, symbol: sympy.Symbol) -> Element:
        def bounds() -> Range:
            return self._local_ranges.get(symbol) or self.domain.range_of(symbol).map(self.convert)

        return self.generator(symbol, "symbol", (), lambda: symbol, symbols=[symbol], bounds=bounds)

    def local(self, name: str, extent: Range) -> sympy.Symbol:
        """A new symbol that ranges between two elements, such as a variable of integration."""
        symbol = sympy.Dummy(name, real=True)
        self._local_ranges[symbol] = extent
        self.symbol(symbol)
        return symbol

    def named(self, element: Element) -> Element:
        """A generator that stands for an element, so that what is built from it is not multiplied out.

        Any substitution, and so the zero test, writes it out again.
        """
        if element.size < 3:
            return element
        kind = "integral" if any(g.kind == "integral" for g in self.members(element.support)) else "named"
        return self.generator(
            ("named", element),
            kind,
            [element],
            lambda: element.expr,
            rebuild=lambda _, image: image,
            partial=lambda _: self.one,
        )

    def index(self, symbol: sympy.Symbol) -> int:
        return self.symbol(symbol).support.bit_length() - 1

    def dependents(self, *symbols: sympy.Symbol) -> int:
        """The generators that depend on any of `symbols`, as a bit mask."""
        mask = 0
        for symbol in symbols:
            mask |= self._dependents.get(symbol, 0)
        return mask

    def members(self, mask: int) -> list[Generator]:
        return [self.generators[index] for index in bits(mask)]

    def free_symbols(self, element: Element) -> frozenset[sympy.Symbol]:
        return frozenset().union(*(generator.symbols for generator in self.members(element.support)))

    def _derivative(self, index: int, symbol: sympy.Symbol) -> Element:
        if (index, symbol) not in self._derivatives:
            generator = self.generators[index]
            if generator.kind == "symbol":
                value = self.one
            elif generator.partial is None and generator.kind == "integral":
                value = self._integral_derivative(generator, symbol)
            elif generator.partial is None:
                value = self.convert(differentiate(generator.expr, symbol))
            else:
                inner = [(k, arg.diff(symbol)) for k, arg in enumerate(generator.args)]
                value = self.dot([(generator.partial(k), slope) for k, slope in inner if slope])
            self._derivatives[index, symbol] = value
        return self._derivatives[index, symbol]

    def _integral_derivative(self, generator: Generator, symbol: sympy.Symbol) -> Element:
        """Taken in one order of the symbols, so that mixed derivatives are the same generator."""
        origin, taken = self._origins.get(generator.index, (generator.source or generator.expr, ()))
        symbols = tuple(sorted((*taken, symbol), key=self.index))
        expr = functools.reduce(differentiate, symbols, origin)
        value = self.convert(expr)
        if isinstance(expr, sympy.Integral | sympy.Sum) and self.find(expr) is value:
            self._origins.setdefault(value.support.bit_length() - 1, (origin, symbols))
        return value

    def differentiate(self, element: Element, symbol: sympy.Symbol) -> Element:
        """∂/∂symbol, by (N/∏f^e)′ = N′/∏f^e − Σ e·f′·N/(f·∏f^e)."""
        mask = element.support & self._dependents.get(symbol, 0)
        if not mask:
            return self.zero
        slopes = [(index, self._derivative(index, symbol)) for index in bits(mask)]
        top, below = element.numerator, element.below
        pairs = [(Element(self, top.derivative(self.position(i)), below), slope) for i, slope in slopes]
        for number, power in below.items():
            if self.factor_support[number] & mask:
                factor = self._factor_power(number, 1)
                deeper = below | {number: power + 1}
                for index, slope in slopes:
                    if self.factor_support[number] >> index & 1:
                        inner = factor.derivative(self.position(index)) * -power
                        pairs.append((Element(self, top * inner, deeper), slope))
        return self.dot(pairs).inherit(element, lambda part: part.diff(symbol))

    def substitution(self, values: Mapping[sympy.Symbol, Element], into: Field | None = None) -> Substitution:
        """The map that puts `values` for symbols, in this field or `into` another."""
        return Substitution(self, into or self, values)


class Substitution:
    """A homomorphism between fields, given by the images of some symbols. It remembers its work."""

    def __init__(self, source: Field, target: Field, values: Mapping[sympy.Symbol, Element]) -> None:
        self.source, self.target, self.values = source, target, dict(values)
        self.images: dict[int, Element] = {}  # of generators; a caller may set those that it knows better
        self.whole_denominators = False  # multiply factors out first, as when x³ = v joins those of x³ + 1
        self._done: dict[Element, Element] = {}
        self._factors: dict[int, Element] = {}
        self.conversion = Conversion(target, self.values)

    def _moves(self, mask: int) -> int:
        return mask & self.source.dependents(*self.values) if self.source is self.target else mask

    def _image(self, index: int) -> Element:
        if index not in self.images:
            generator = self.source.generators[index]
            if generator.rebuild is None:
                self.images[index] = self.conversion(generator.source or generator.expr)
            else:
                self.images[index] = generator.rebuild(self.target, *map(self, generator.args))
        return self.images[index]

    def _polynomial(self, element: Element) -> Element:
        moving = self._moves(support(element.numerator))
        if not moving and self.source is self.target:
            return element.top()
        images = {index: self._image(index) for index in bits(moving)}
        if self.source is self.target:
            terms = list(element.top().collect(moving).items())
        else:
            terms = [(key, self.target.constant(c)) for key, c in monomials(element.numerator)]
        powers = {part: images[part[0]] ** part[1] for part in {part for key, _ in terms for part in key}}
        return self.target.dot((self.target.product(powers[part] for part in key), c) for key, c in terms)

    def __call__(self, element: Element) -> Element:
        if self.source is self.target and not self._moves(element.support):
            return element
        if element not in self._done and self.whole_denominators:
            self._done[element] = self._polynomial(element) / self._polynomial(element.bottom())
        if element not in self._done:
            result = self._polynomial(element)
            for number, power in element.below.items():
                if number not in self._factors:
                    self._factors[number] = self._polynomial(self.source.factor(number)) ** -1
                result = result * self._factors[number] ** power
            self._done[element] = result
        return self._done[element]
