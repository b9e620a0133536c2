"""The deformed likelihood Σ ln_χ p(x_t) of a sample, and the point that maximises it."""

from __future__ import annotations

import collections
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import mpmath
import sympy
from sympy import Expr, Rational, Symbol

from infogeo_sym import limits
from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.domain import Domain, Point, describe
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.zero import proves_zero
from infogeo_sym.deformed.ascent import Objective, maximize
from infogeo_sym.deformed.setting import P, Setting, support, without_cut_off
from infogeo_sym.errors import DomainError, InputError, LimitError, StructureError, UnsupportedError
from infogeo_sym.families.family import Family
from infogeo_sym.syntax import reading

if TYPE_CHECKING:
    from infogeo_sym.deformed.deformation import Deformation
    from infogeo_sym.deformed.exponential import ChiExponential

MOST_OBSERVATIONS = 200_000
MOST_DISTINCT = 5_000  # observations, where the sample cannot be reduced to its mean
MOST_EXACT = 200  # distinct observations for which an exact maximum is looked for
MOST_DIGITS = 500

Sample = list[tuple[Point, int]]  # each distinct observation, and how often it occurs


@dataclass(frozen=True)
class Estimate:
    """`values` are mpmath numbers right to `digits`; `exact` is their closed form, if one was proved.

    Unless `is_global`, this is the local maximum that was reached from the ordinary MLE or from `start`.
    """

    coordinates: tuple[Symbol, ...]
    values: tuple[mpmath.mpf, ...]
    exact: tuple[Expr, ...] | None
    digits: int
    is_global: bool

    def __iter__(self) -> Iterator[Any]:
        return iter(self.exact or self.values)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, key: Any) -> Any:
        """A coordinate by position, name or symbol: exact if possible."""
        index = (
            key
            if isinstance(key, int)
            else self.coordinates.index(reading.find_symbol(key, self.coordinates))
        )
        return (self.exact or self.values)[index]

    def __repr__(self) -> str:
        shown = [f"= {v}" for v in self.exact or ()] or [
            f"≈ {mpmath.nstr(v, self.digits)}" for v in self.values
        ]
        text = ", ".join(f"{x} {value}" for x, value in zip(self.coordinates, shown, strict=True))
        return text if self.is_global else f"{text} (a local maximum)"


def read_sample(family: Family, data: Any, *, numeric: bool = True) -> Sample:
    """Observations, each a number or a row with one for each sample variable."""
    rows = (
        data.to_numpy().tolist()
        if hasattr(data, "to_numpy")
        else data.tolist()
        if hasattr(data, "tolist")
        else data
    )
    if not reading.is_sequence(rows) or isinstance(rows, set | frozenset) or not len(rows):
        raise InputError("the data must be a non-empty list of observations")
    if len(rows) > MOST_OBSERVATIONS:
        raise LimitError(f"there are {len(rows):,} observations; the limit is {MOST_OBSERVATIONS:,}")
    keys = [tuple(row) if reading.is_sequence(row) else (row,) for row in rows]
    if any(len(key) != len(family.sample) or any(isinstance(v, list | Mapping) for v in key) for key in keys):
        raise InputError(f"each observation needs one number for each of {family.sample}")

    def read(value: Any) -> Expr:
        if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
            return Rational(*Fraction(str(+value)).as_integer_ratio())
        return reading.number(value) if numeric else reading.expression(value, {}, invent=reading.real_symbol)

    sample = [
        (dict(zip(family.sample, map(read, key), strict=True)), n)
        for key, n in collections.Counter(keys).items()
    ]
    fixed = Domain({x: extent for x, extent in family.space.items() if extent.ends or extent.integer})
    for point, _ in sample if fixed.ranges else ():
        fixed.check({x: value for x, value in point.items() if x in fixed.ranges and value.is_number})
    return sample


def _inside(family: Family) -> sympy.Basic:
    """That an observation is in the support, as far as that depends on the parameters."""
    edges = [
        c
        for x, extent in family.space.items()
        for c in extent.conditions(x)
        if c.rhs.free_symbols - set(family.sample)
    ]
    return sympy.And(support(family.density), *edges)


def _few(sample: Sample) -> Sample:
    if len(sample) > MOST_DISTINCT:
        raise LimitError(
            f"there are {len(sample):,} distinct observations, and the limit is {MOST_DISTINCT:,} "
            "where the sample cannot be reduced to its mean; round or thin the data"
        )
    return sample


def log_likelihood(deformation: Deformation, family: Any, data: Any) -> Expr:
    setting = Setting(family, deformation.symbols)
    family, logarithm = setting.family, setting.own(deformation.log(P))
    density = sympy.Piecewise((without_cut_off(family.density), _inside(family)), (0, True))
    sample = _few(read_sample(family, data, numeric=False))
    return sympy.Add(*(n * replace_symbols(logarithm, {P: replace_symbols(density, x)}) for x, n in sample))


def _fixed(family: Family, constants: Any, digits: Any) -> Point:
    if not isinstance(digits, int) or not 1 <= digits <= min(MOST_DIGITS, limits.DIGITS):
        raise LimitError(f"digits must be a whole number from 1 to {MOST_DIGITS}")
    values = reading.assignment(constants or {}, family.constants)
    if missing := [c.name for c in family.constants if c not in values]:
        raise InputError(f"give {', '.join(missing)} a value, as in constants={{'{missing[0]}': 2}}")
    family.chart.domain.check(values)
    return values


def _climb(family: Family, objective: Objective, fixed: Point, start: Any, digits: int) -> Point:
    domain = family.parameter_domain.extended({}, family.mass.conditions)
    if start is not None:
        first = reading.assignment(start, family.coordinates)
        if len(first) != family.dimension:
            raise InputError(f"`start` needs a value for each of {family.coordinates}")
        domain.check(first | fixed)
    starts = [first] if start is not None else itertools.islice(domain.points(), 40)
    return maximize(objective, domain, fixed, starts, digits)


def _estimate(
    family: Family, objective: Objective, point: Point, digits: int, exact: bool, unique: bool
) -> Estimate:
    top = [point[x] for x in family.coordinates]
    values = tuple(balls.evaluate(top, {}, digits))
    guess = [_closed_form(value, digits) for value in top] if exact else [None]
    found = tuple(guess) if None not in guess and _is_stationary(objective, point, guess) else None
    return Estimate(family.coordinates, values, found, digits, unique)


def _closed_form(value: Rational, digits: int) -> Expr | None:
    """A simple rational, or the square root of one, that agrees with the value."""
    for power in (1, 2):
        near = (value**power).limit_denominator(10**8)
        if abs(near - value**power) * 10 ** max(digits, 25) <= abs(near) and abs(near.p) < 10**12:
            return near if power == 1 else sympy.sign(value) * sympy.sqrt(near)
    return None


def _is_stationary(objective: Objective, point: Point, guess: Sequence[Any]) -> bool:
    field = Field()
    at = point | dict(zip(objective.coordinates, guess, strict=True))
    try:
        moves = [
            (
                field.constant(n),
                field.substitution({s: field.convert(v) for s, v in (at | x).items()}).conversion,
            )
            for x, n in objective.sample
        ]
        return all(
            proves_zero(field.dot((n, move(slope)) for n, move in moves)) for slope in objective.gradient
        )
    except (
        DomainError,
        LimitError,
        UnsupportedError,
    ):  # no exact arithmetic here, so the numbers stand alone
        return False


def project(form: ChiExponential, data: Any, constants: Any, start: Any, digits: int) -> Estimate:
    family = form.family
    return _project(form, read_sample(family, data), _fixed(family, constants, digits), start, digits)


def _project(form: ChiExponential, sample: Sample, fixed: Point, start: Any, digits: int) -> Estimate:
    size, exact = sum(n for _, n in sample), len(sample) <= MOST_EXACT
    if exact:
        means = [
            sympy.Add(*(n * replace_symbols(f, x | fixed) for x, n in sample)) / size for f in form.statistics
        ]
        if any(mean.has(sympy.zoo, sympy.oo, -sympy.oo, sympy.nan, sympy.I) for mean in means):
            raise DomainError("a statistic is infinite or not real at one of the observations")
    else:
        means = [total / size for total in Objective.totals(form.statistics, sample, fixed, digits)]
    marks = [sympy.Dummy("eta", real=True) for _ in means]
    value = (
        sympy.Add(*(theta * mark for theta, mark in zip(form.natural, marks, strict=True))) - form.potential
    )
    objective = Objective(value, form.coordinates, [(dict(zip(marks, means, strict=True)), 1)])
    point = _climb(form.family, objective, fixed, start, digits)
    return _estimate(form.family, objective, point, digits, exact, form.is_full)


def mle(
    deformation: Deformation, family: Any, data: Any, constants: Any, start: Any, digits: int
) -> Estimate:
    from infogeo_sym.deformed.exponential import ChiExponential, recognize  # its class calls on this module

    given = family if isinstance(family, ChiExponential) and family.deformation is deformation else None
    setting = Setting(family.family if isinstance(family, ChiExponential) else family, deformation.symbols)
    family, inside = setting.family, _inside(setting.family)
    sample, fixed = read_sample(family, data), _fixed(family, constants, digits)
    form = given or recognize(deformation, family)
    if form is not None and form.is_full:
        estimate = _project(form, sample, fixed, start, digits)
    else:
        plain = without_cut_off(family.density)
        if start is None and deformation.formula != P:
            ordinary = Objective(sympy.log(plain, evaluate=False), family.coordinates, _few(sample))
            start = {
                x: v for x, v in _climb(family, ordinary, fixed, None, 8).items() if x in family.coordinates
            }
        value = replace_symbols(setting.own(deformation.log(P)), {P: plain})
        objective = Objective(value, family.coordinates, _few(sample))
        point = _climb(family, objective, fixed, start, digits)
        estimate = _estimate(
            family, objective, point, digits, form is not None and len(sample) <= MOST_EXACT, False
        )
    point = fixed | dict(zip(family.coordinates, map(reading.number, estimate.values), strict=True))
    for x, _ in sample if inside is not sympy.true else ():
        if not balls.holds(inside, point | x):
            raise StructureError(
                f"the observation {describe(x)} is outside the support at {estimate}, where the likelihood "
                "equation holds, so that is no maximum; `recognize(family).project(data)` gives it anyway"
            )
    moving = bool(
        symbols_of(inside) & set(family.coordinates)
    )  # a narrower member may gain by leaving data out
    return replace(estimate, is_global=estimate.is_global and not moving)
