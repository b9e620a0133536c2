"""The mean of the logarithm of a quadratic under Cauchy's kernel and its powers, on the line or the circle.

log|x − w|² is harmonic off w, so its mean under the Poisson kernel with pole z is its value at z.
"""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from infogeo_sym.algebra import powers, special
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.element import Element
from infogeo_sym.expectation.integrator import Integrator, Value

HIGHEST_POWER = 12


def integrate(integrator: Integrator, factors: Sequence[sympy.Expr]) -> Value | None:
    """∫ density · (a sum of such logarithms), or None if the integrand has another form."""
    field = integrator.field
    if len(integrator.space) != 1 or len(factors) != 2 or not factors[1].has(sympy.log):
        return None
    ((x, extent),) = integrator.space.items()
    round_trip = len(extent.ends) == 2 and extent.high - extent.low == 2 * sympy.pi
    if extent.integer or (extent.ends and not round_trip):
        return None
    density, function = map(field.convert, factors)
    mask = field.dependents(x)
    poles = [(n, power) for n, power in density.below.items() if field.factor_support[n] & mask]
    if len(poles) != 1 or density.top().support & mask or function.bottom().support & mask:
        return None
    pole, power = field.factor(poles[0][0]), poles[0][1]
    total = field.zero
    for key, weight in function.collect(mask).items():
        generator = field.generators[key[0][0]] if len(key) == 1 and key[0][1] == 1 else None
        if key and (generator is None or generator.kind != "log"):
            return None
        inside = generator.args[0] if generator else None
        part = (_on_circle if round_trip else _on_line)(pole, power, inside, x)
        if part is None:
            return None
        total = total + weight * part
    return Value(total * density * pole**power)


def _square(quadratic: Element, x: sympy.Symbol) -> tuple[Element, Element, Element] | None:
    """(a, m, v) with the quadratic equal to a((x − m)² + v) and v ≥ 0."""
    slope = quadratic.diff(x)
    a = slope.diff(x) / 2
    if not a or a.depends_on(x):
        return None
    centre = quadratic.field.symbol(x) - slope / (2 * a)
    v = quadratic / a - (slope / (2 * a)) ** 2
    return (a, centre, v) if quadratic.field.signs.is_nonnegative(v) else None


def _on_line(pole: Element, power: int, inside: Element | None, x: sympy.Symbol) -> Element | None:
    """∫ log(inside)/pole^power, or ∫ 1/pole^power. Higher powers are derivatives in the squared width."""
    field = pole.field
    kernel, target = _square(pole, x), inside and _square(inside, x)
    if kernel is None or not kernel[2] or (inside and target is None) or power > HIGHEST_POWER:
        return None
    symbol = field.local("width", Range(field.zero))
    width = field.symbol(symbol)
    value = special.pi(field) / width
    if target:
        scale, centre, v = target
        value *= powers.log(scale * ((width + powers.sqrt(v)) ** 2 + (centre - kernel[1]) ** 2))
    for k in range(1, power):
        value = value.diff(symbol) / (width * (-2 * k))
    return field.substitution({symbol: powers.sqrt(kernel[2])})(value) / kernel[0] ** power


def _wave(element: Element, x: sympy.Symbol) -> tuple[Element, Element, Element] | None:
    """(a, r, w) with element = a + w(x), w a first harmonic, and r = √(a² − its amplitude²)."""
    wave = -element.diff(x).diff(x)
    level = element - wave
    room = level**2 - wave**2 - wave.diff(x) ** 2
    signs = element.field.signs
    if level.depends_on(x) or room.depends_on(x) or not signs.is_positive(room) or not signs.of(level):
        return None
    return level, powers.sqrt(room) * (signs.of(level) or 0), wave


def _on_circle(pole: Element, power: int, inside: Element | None, x: sympy.Symbol) -> Element | None:
    """The same over a period, with a + w(x) = (a + r)/2 · |1 − z e^(−ix)|² and |z| < 1."""
    field = pole.field
    kernel, target = _wave(pole, x), inside and _wave(inside, x)
    if kernel is None or (inside and target is None) or power != 1:
        return None
    a, r, w = kernel
    mass = 2 * special.pi(field) / r
    if not target:
        return mass
    b, s, v = target
    product = field.substitution({x: field.zero})(w * v + w.diff(x) * v.diff(x))
    return mass * powers.log(((a + r) * (b + s) + (a - r) * (b - s) - 2 * product) / (2 * (a + r)))
