"""Linear systems: the geometry, per time step, of a stationary Gaussian process with a given spectrum.

With L = log S and integrals over (−π, π), g_ij = (1/4π)∫ ∂_i L ∂_j L and C_ijk = (1/2π)∫ ∂_i L ∂_j L ∂_k L.
"""

from __future__ import annotations

import itertools
from typing import Any

import sympy

from infogeo_sym.algebra import balls, powers
from infogeo_sym.algebra.calculus import log_derivative, replace_symbols, subexpressions
from infogeo_sym.algebra.domain import Range, describe
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached, exclusive
from infogeo_sym.algebra.zero import trial_points
from infogeo_sym.errors import DomainError, InputError, LimitError, StructureError
from infogeo_sym.expectation.integrator import Integrator, Value, positivity, strongest
from infogeo_sym.families.residues import Polynomial, Ratio, Residues, reflections
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components, symmetric
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.points import Points, fresh
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import declare

MOST_DEGREE = 60  # of one irreducible factor in z


class System(Manifold):
    """Power spectra S(ω), by the integrals that define g and C. `spectrum` is S in `frequency`."""

    def __init__(self, chart: Chart, spectrum: sympy.Expr, frequency: sympy.Symbol) -> None:
        super().__init__(chart)
        self.spectrum, self.frequency = spectrum, frequency

    def _moments(self, rank: int, scale: sympy.Expr) -> Components:
        chart = self.chart
        integrator = Integrator(chart.field, {self.frequency: Range(-sympy.pi, sympy.pi)}, self.coordinates)
        slopes = [log_derivative(self.spectrum, x) for x in self.coordinates]
        values = {
            index: integrator.integrate(scale, *(slopes[i] for i in index))
            for index in itertools.combinations_with_replacement(chart.axes, rank)
        }
        conditions = strongest(chart.field, [c for value in values.values() for c in value.conditions])
        return Components.of(chart, {k: value.element for k, value in values.items()}, symmetric, conditions)

    @exclusive
    def kl(self, p: Any, q: Any) -> Tensor:
        """KL(p‖q) per time step, (1/4π)∫ (S_p/S_q − 1 − log(S_p/S_q)) dω.

        >>> from_transfer_function("1/(1 - a*z)", {"a": "(-1, 1)"}).kl("1/2", 0).expr
        1/6
        """
        points = Points((self.chart, p), (self.chart, q))
        value = self._divergence(points)
        conditions = [c for k in (0, 1) for c in points.conditions(k, self.g.conditions)]
        return Tensor.scalar(points.chart, value.element, "KL", [*conditions, *value.conditions])

    def _divergence(self, points: Points) -> Value:
        omega = sympy.Symbol(fresh(self.frequency.name, points.chart.names), real=True)
        first, second = (
            replace_symbols(self.spectrum, {**at, self.frequency: omega}) for at in points.values
        )
        integrator = Integrator(points.field, {omega: Range(-sympy.pi, sympy.pi)}, points.chart.coordinates)
        return integrator.integrate(1 / (4 * sympy.pi), first / second - 1 - sympy.log(first / second))

    def derive_metric(self) -> Components:
        return self._moments(2, 1 / (4 * sympy.pi))

    def derive_cubic(self) -> Components:
        return self._moments(3, 1 / (2 * sympy.pi))


class RationalSystem(System):
    """S = gain·∏|φ(e^iω)|^(2e), where each φ has φ(0) = 1 and, under `stability`, no root in the unit disc.

    Then ∂_i L = a_i(z) + a_i(1/z) with a_i = c_i + z·u_i(z) analytic in the disc, and with ⟨,⟩ for the sum
    of products of Taylor coefficients, g_ij = 2c_i c_j + ⟨u_i, u_j⟩ and
    C_ijk = 8c_i c_j c_k + 2Σ ⟨c_i u_j + c_j u_i + z u_i u_j, u_k⟩ over the three choices of k.
    """

    def __init__(
        self,
        chart: Chart,
        spectrum: sympy.Expr,
        frequency: sympy.Symbol,
        gain: Element,
        factors: list[tuple[Polynomial, Element]],
        stability: tuple[sympy.Basic, ...],
    ) -> None:
        super().__init__(chart, spectrum, frequency)
        # Held as formulas, since elements do not follow their chart through a pickle.
        self._gain, self.stability = gain.expr, stability
        self._factors = [([c.expr for c in factor], power.expr) for factor, power in factors]

    @cached
    def gain(self) -> Element:
        return self.chart.field.convert(self._gain)

    @cached
    def factors(self) -> list[tuple[Polynomial, Element]]:
        convert = self.chart.field.convert
        return [(tuple(map(convert, factor)), convert(power)) for factor, power in self._factors]

    @cached
    def _levels(self) -> list[Element]:
        return [self.gain.diff(x) / self.gain / 2 for x in self.coordinates]

    @cached
    def _parts(self) -> list[list[Ratio]]:
        """u_i, as a sum over the factors."""
        ratios = [
            [Ratio(tuple(c.diff(x) * power for c in factor[1:]), factor) for factor, power in self.factors]
            for x in self.coordinates
        ]
        return [[ratio for ratio in row if any(ratio.top)] for row in ratios]

    @cached
    def _residues(self) -> dict[Polynomial, Residues]:
        return {factor: Residues(factor) for factor, _ in self.factors}

    def _paired(self, k: int, *others: int) -> Element:
        """⟨u_i, u_k⟩ for one other index, and ⟨z u_i u_j, u_k⟩ for two."""
        terms = []
        for last, *firsts in itertools.product(*(self._parts[i] for i in (k, *others))):
            ring = self._residues[last.bottom]
            value = ring.of(firsts[0])
            if len(firsts) == 2:
                value = ring.shifted(ring.times(ring.of(firsts[1]), value))
            terms.append(ring.pairing(value, last.top))
        return self.chart.field.sum(terms)

    def _divergence(self, points: Points) -> Value:
        """With S_p/S_q = r·|1 + z·u|², this is (r(1 + ⟨u, u⟩) − 1 − log r)/2."""
        if any(power.integer is None for _, power in self.factors):
            return super()._divergence(points)
        field, z = points.field, points.field.local("z", Range())
        quotient = field.product(
            field.dot((points.at(k)(c), field.symbol(z) ** n) for n, c in enumerate(factor))
            ** ((power.integer or 0) * sign)
            for factor, power in self.factors
            for k, sign in ((0, 1), (1, -1))
        )
        u, energy = (quotient - 1) / field.symbol(z), field.zero
        if u:
            top, bottom = (part.coefficients(field.index(z)) for part in (u.top(), u.bottom()))
            degree = max(len(top), len(bottom) - 1)
            top, bottom = (
                [c / bottom[0] for c in part] + [field.zero] * (size - len(part))
                for part, size in ((top, degree), (bottom, degree + 1))
            )
            ring = Residues(tuple(bottom))
            energy = ring.pairing(ring.of(Ratio(tuple(top), tuple(bottom))), tuple(top))
        ratio = points.at(0)(self.gain) / points.at(1)(self.gain)
        return Value((ratio * (1 + energy) - 1 - powers.log(ratio)) / 2)

    def derive_metric(self) -> Components:
        c = self._levels
        return Components(
            self.chart, 2, lambda i, j: 2 * c[i] * c[j] + self._paired(i, j), symmetric, self.stability
        )

    def derive_cubic(self) -> Components:
        c, field = self._levels, self.chart.field

        def component(i: int, j: int, k: int) -> Element:
            turns = [(i, j, k), (j, k, i), (k, i, j)]
            mixed = field.dot((c[a], self.g[b, d]) for a, b, d in turns)
            return 4 * mixed - 16 * c[i] * c[j] * c[k] + 2 * field.sum(self._paired(*t) for t in turns)

        return Components(self.chart, 3, component, symmetric, self.stability)


def _read(formula: Any, variable: Any, parameters: Any, constants: Any, where: Any) -> tuple[Any, ...]:
    """The chart, the formula, and the symbol of its variable."""
    declared = declare(parameters, constants, where, {variable: "R"}, given=(formula,))
    kept = (*declared.constants, *declared.parameters)
    chart = Chart(declared.parameters, declared.constants, declared.domain.restricted(kept))
    _ = chart.domain.reference
    return chart, reading.expression(formula, declared.names), declared.sample[0]


def _polynomials(chart: Chart, expr: sympy.Expr, z: sympy.Symbol) -> list[tuple[Polynomial, Element]] | None:
    """The factors of `expr` as polynomials in z with fixed exponents, if it has that form."""
    field, found = chart.field, list[tuple[Polynomial, Element]]()
    for part in sympy.Mul.make_args(expr):
        base, exponent = part.as_base_exp() if part.has(z) else (part, sympy.S.One)
        if exponent.has(z, *chart.coordinates):
            return None
        element, outer = field.convert(base), field.convert(exponent)
        if not element:
            raise DomainError("the spectrum is zero everywhere")
        if element.support & field.dependents(z) & ~field.symbol(z).support:
            return None
        coefficient, factored = element.factored()
        found.append(((field.constant(coefficient),), outer))
        for number, power in factored.items():
            coefficients = tuple(field.factor(number).coefficients(field.index(z)))
            if len(coefficients) > MOST_DEGREE + 1:
                raise LimitError(f"a factor has degree {len(coefficients) - 1}; the limit is {MOST_DEGREE}")
            found.append((coefficients, outer * power))
    return found


def _split_mirrored(factor: Polynomial, power: Element) -> list[tuple[Polynomial, Element]]:
    """|c₁ + c₀z + c₁z²| as k·|1 + (c₁/k)z|² on the circle, where k is the larger root of k² − c₀k + c₁²."""
    if len(factor) != 3 or factor[0] != factor[2]:
        return [(factor, power)]
    field, (side, middle, _) = power.field, factor
    room = middle * middle - 4 * side * side
    if not (sign := field.signs.of(middle)) or not field.signs.is_positive(room):
        return [(factor, power)]
    k = (middle + powers.sqrt(room) * sign) / 2
    return [((k,), power), ((field.one, side / k), 2 * power)]


def _rational(
    chart: Chart, spectrum: sympy.Expr, frequency: sympy.Symbol, parts: list[tuple[Polynomial, Element]]
) -> RationalSystem | None:
    """The system with S = ∏|φ|^e, each φ mirrored if need be so that its roots lie outside the circle."""
    field = chart.field
    parts = [piece for factor, power in parts if factor[0] for piece in _split_mirrored(factor, power)]
    moving = [(f, power) for f, power in parts if any(c.depends_on(*chart.coordinates) for c in f)]

    def margins(factor: Polynomial) -> list[Element] | None:
        found = reflections(factor)
        return None if found is None else [1 + k * sign for k in found for sign in (-1, 1)]

    # A factor whose shape is fixed only adds a constant to L, wherever its roots lie.
    moving = [
        (f if any((c / f[0]).depends_on(*chart.coordinates) for c in f) else f[:1], e) for f, e in moving
    ]
    options = [[(g, m) for g in (f, f[::-1]) if (m := margins(g)) is not None] for f, _ in moving]
    choices = []
    for point in itertools.islice(chart.domain.points(), 40):
        picked = [
            next(
                (option for option in row if all(balls.sign_at(m.expr, point) == 1 for m in option[1])), None
            )
            for row in options
        ]
        if None not in picked:
            flips = sum(option[0] != f for option, (f, _) in zip(picked, moving, strict=True))  # type: ignore[index]
            choices.append(((flips, sum(abs(v) for v in point.values())), picked))
            if all(field.signs.is_positive(m) for option in picked for m in option[1]):  # type: ignore[index]
                break
    if not choices:
        return None
    best: list[Any] = min(choices, key=lambda choice: choice[0])[1]
    gain, exponents = field.one, dict[Polynomial, Element]()
    for (factor, _), (_, power) in zip(best, moving, strict=True):
        gain = gain * powers.power(
            factor[0] if power.integer is not None else powers.absolute(factor[0]), power
        )
        monic = tuple(c / factor[0] for c in factor)
        exponents[monic] = exponents.get(monic, field.zero) + power / 2
    factors = [(factor, power) for factor, power in exponents.items() if len(factor) > 1 and power]
    needed = [m for _, found in best for m in found if not field.signs.is_positive(m)]
    return RationalSystem(chart, spectrum, frequency, gain, factors, positivity(needed))


def _squared_modulus(factor: Polynomial, frequency: sympy.Symbol) -> sympy.Expr:
    field = factor[0].field
    lags = [field.dot(zip(factor, factor[k:], strict=False)).expr for k in range(len(factor))]
    return sympy.Add(lags[0], *(2 * lag * sympy.cos(k * frequency) for k, lag in enumerate(lags) if k))


@exclusive
def from_transfer_function(
    transfer: Any, parameters: Any, *, variable: Any = "z", constants: Any = None, where: Any = None
) -> System:
    """The systems x = H(z)ε with unit white noise ε and the lag z, whose spectrum is |H(e^iω)|².

    H is rational in z. If the domain does not keep its poles and zeros off the unit circle, the results
    carry the `conditions` that do.

    >>> from_transfer_function("1/(1 - a*z)", {"a": "(-1, 1)"}).metric().evalf({"a": "1/2"})
    [[mpf('1.3333333333333333')]]
    """
    chart, expr, z = _read(transfer, variable, parameters, constants, where)
    found = _polynomials(chart, expr, z)
    if found is None:
        raise InputError(f"the transfer function must be rational in {z}; give any other by `from_spectrum`")
    name = next(n for n in ("omega", "w", "omega_") if n not in chart.names)
    frequency = sympy.Symbol(name, real=True)
    spectrum = sympy.Mul(*(_squared_modulus(factor, frequency) ** power.expr for factor, power in found))
    parts = [(factor, 2 * power) for factor, power in found]
    return _rational(chart, spectrum, frequency, parts) or _by_integrals(chart, spectrum, frequency)


@exclusive
def from_spectrum(
    spectrum: Any, parameters: Any, *, frequency: Any = "omega", constants: Any = None, where: Any = None
) -> System:
    """The systems with a power spectrum S(ω) > 0 on (−π, π): by residues if S is rational in cos ω.

    >>> from_spectrum("exp(s)/(1 - 2*a*cos(omega) + a^2)", {"s": "R", "a": "(-1, 1)"}).metric()[0, 0]
    1/2
    """
    chart, expr, omega = _read(spectrum, frequency, parameters, constants, where)
    general = _by_integrals(chart, expr, omega)
    z, cosines = sympy.Dummy("z", real=True), {}
    for part in subexpressions(expr):
        wave = part.base if part.is_Pow and part.exp.is_even else part
        if isinstance(wave, sympy.cos | sympy.sin) and (k := wave.args[0] / omega).is_Rational:
            sign = 1 if isinstance(wave, sympy.cos) else -1
            if wave is not part and (2 * k).is_Integer and abs(k) <= MOST_DEGREE:
                cosines[part] = ((2 + sign * (z ** (2 * k) + z ** (-2 * k))) / 4) ** (part.exp / 2)
            elif sign == 1 and k.is_Integer and abs(k) <= MOST_DEGREE:
                cosines[wave] = (z**k + z**-k) / 2
    rational = expr.xreplace(cosines)
    parts = None if rational.has(omega) else _polynomials(chart, rational, z)
    return (parts and _rational(chart, expr, omega, parts)) or general


def _by_integrals(chart: Chart, spectrum: sympy.Expr, omega: sympy.Symbol) -> System:
    """Refuses a spectrum that is seen not to be positive and even."""
    mirrored = replace_symbols(spectrum, {omega: -omega})
    for point in trial_points(chart.domain, 6):
        for angle in (sympy.Rational(k, 32) for k in (1, 23, 47, 73, 100)):
            at = {**point, omega: angle}
            if balls.sign_at(spectrum, at) in (-1, None):
                raise DomainError(
                    f"a spectrum is positive, but this one is not at {describe(at)}; "
                    "narrow the ranges, or add `where`"
                )
            if mirrored != spectrum and balls.sign_at(spectrum - mirrored, at) != 0:
                raise StructureError(
                    f"the spectrum of a real process is even in {omega}, and this one is not"
                )
    return System(chart, spectrum, omega)
