"""The maximum likelihood estimate in a full or a curved exponential family, as an m-projection."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy
from flint import fmpq

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, switches, symbols_of
from infogeo_sym.algebra.domain import Domain, describe
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import DomainError, InputError, LimitError, StructureError
from infogeo_sym.families.duality import ExponentialForm, exponential_form, legendre
from infogeo_sym.families.family import Family
from infogeo_sym.families.finite import NamedNumber, read_weight
from infogeo_sym.geometry.inversion import FoldError
from infogeo_sym.geometry.points import Point, Points, Values, loose, moved
from infogeo_sym.geometry.stationary import Minimum, Model
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import symbol_for

MOST_OBSERVATIONS = 200_000
SPELLED_OUT = 12  # distinct observations; the mean of an irrational statistic over more is given a name

Sample = dict[tuple[sympy.Expr, ...], sympy.Expr]  # the weight of each distinct observation


class Estimate(Point):
    """The estimate, with the `means` of the statistics.

    `is_unique` says that no other maximum can exist; otherwise this is the highest that a search has found.
    """

    def __init__(self, family: Family, points: Points, found: Minimum, means: Sequence[sympy.Expr]) -> None:
        conditions = (*found.conditions, *points.chart.domain.where)
        super().__init__(family.coordinates, points.chart, found.values, conditions, "mle")
        self.means, self.is_unique = tuple(means), found.is_unique


@exclusive
def mle(
    family: Family, data: Any = None, *, weights: Any = None, means: Any = None, constants: Any = None
) -> Estimate:
    """The member nearest to the data in KL, which solves ∂θ/∂u · (mean of F − η(u)) = 0.

    `data` lists observations, or maps each to its count; give instead the `means` of the statistics F.

    >>> import infogeo_sym as ig
    >>> mle(ig.from_density("b*exp(-b*x)", {"x": "(0, oo)"}, {"b": "(0, oo)"}), [1, 2, 6])[0]
    1/3
    """
    form = exponential_form(family)
    if form is None:
        raise StructureError(
            "this is neither a full nor a curved exponential family, so the data are no point to project; "
            "maximise the likelihood numerically instead"
        )
    if (data is None) == (means is None):
        raise InputError("give either the data or the `means` of the statistics")
    fixed = reading.assignment(constants or {}, family.constants)
    family.chart.domain.check(fixed)
    room = []
    if means is None:
        sample = _read_sample(family, data, weights, fixed)
        room = _room_for(family, sample, fixed)
        means = [
            _mean(replace_symbols(f, fixed), family.sample, sample, k) for k, f in enumerate(form.statistics)
        ]
    means = list(means) if reading.is_sequence(means) else [means]
    if len(means) != len(form.statistics):
        raise InputError(f"`means` needs a value for each of the statistics {form.statistics}")
    points = Points(loose(family.chart, means, fixed))
    target = [points.at(0).values[slot] for slot in points.homes[0].coordinates]
    try:
        found = _projected(family, form, points, target)
    except DomainError as error:
        raise StructureError(
            f"no maximum likelihood estimate exists for these data: {error}. The means of the statistics "
            "lie on or beyond the edge of what the model reaches; add data, or widen the parameters' ranges"
        ) from None
    found = replace(found, conditions=[*found.conditions, *points.undecided(room)])
    return Estimate(family, points, found, [entry.expr for entry in target])


def _projected(family: Family, form: ExponentialForm, points: Points, target: list[Any]) -> Minimum:
    if form.eta is not None:
        with contextlib.suppress(FoldError):  # then several estimates may tie, and one is searched for
            return Minimum(*legendre(family).eta_inverse.at(points, 0, target), True)
    values = [family.expected(statistic) for statistic in form.statistics]
    conditions = [c for value in values for c in value.conditions]
    model = Model(family.chart, form.theta, [value.element for value in values], form.psi, conditions)
    return model.minimum(points, 0, target)


def _read_sample(family: Family, data: Any, weights: Any, fixed: Values) -> Sample:
    rows, counts = _rows(family, data, weights)
    space = Domain({x: replace(r, low_closed=True, high_closed=True) for x, r in family.space.items()})
    by_cases = any(jumps for _, jumps in switches(family.density))
    sample: Sample = {}
    for row, count in zip(rows, counts, strict=True):
        if len(row) != len(family.sample):
            raise InputError(f"an observation needs a value for each of {family.sample}, not {row!r}"[:200])
        point = {x: _observation(family, x, value) for x, value in zip(family.sample, row, strict=True)}
        if count == 0:
            continue
        space.check({s: value for s, value in (fixed | point).items() if not symbols_of(value)})
        if by_cases and replace_symbols(family.density, fixed | point) == 0:
            raise DomainError(f"the observation {describe(point)} has probability zero under every member")
        key = tuple(point.values())
        sample[key] = sample[key] + count if key in sample else count
    if not sample:
        raise InputError("there are no observations")
    return sample


def _observation(family: Family, x: sympy.Symbol, value: Any) -> sympy.Expr:
    names = reading.names_of(family.constants)
    expr = reading.expression(value, names, invent=lambda name: symbol_for(name, family.space[x]))
    if expr.is_infinite or expr is sympy.nan:
        raise InputError(f"an observation must be finite, not {value!r}")
    return expr


def _rows(family: Family, data: Any, weights: Any) -> tuple[list[tuple[Any, ...]], list[sympy.Expr]]:
    """The observations as tuples, and their weights."""
    names = [x.name for x in family.sample]
    if hasattr(data, "keys") and set(names) <= set(map(str, data.keys())):  # columns, as in a data frame
        columns = {str(key): list(data[key]) for key in data}
        if len({len(columns[name]) for name in names}) > 1:
            raise InputError("the columns of the data differ in length")
        data = list(zip(*(columns[name] for name in names), strict=True))
    elif isinstance(data, Mapping):
        if weights is not None:
            raise InputError("a mapping already gives the weights")
        data, weights = list(data), list(data.values())
    elif hasattr(data, "columns"):
        raise InputError(f"the data need a column for each of {', '.join(names)}")
    if not reading.is_sequence(data) or isinstance(data, set | frozenset):
        raise InputError("the data are a list of observations, or a mapping of each to its count")
    if len(data) > MOST_OBSERVATIONS:
        raise LimitError(f"there are more than {MOST_OBSERVATIONS:,} observations; give the `means` instead")
    rows = [
        tuple(row) if reading.is_sequence(row) else (row,)
        for row in (data.tolist() if hasattr(data, "tolist") else data)
    ]
    if any(reading.is_sequence(value) or isinstance(value, Mapping) for row in rows for value in row):
        raise InputError(f"an observation is a number for each of {family.sample}")
    rows = [tuple(int(value) if isinstance(value, bool) else value for value in row) for row in rows]
    if weights is None:
        counted = Counter(rows)
        return list(counted), list(map(sympy.Integer, counted.values()))
    if not reading.is_sequence(weights) or len(weights) != len(rows):
        raise InputError(f"`weights` needs one entry for each of the {len(rows)} observations")
    return rows, [read_weight(weight, "the weights") for weight in weights]


def _mean(statistic: sympy.Expr, variables: Sequence[sympy.Symbol], sample: Sample, k: int) -> sympy.Expr:
    numeric = symbols_of(statistic) <= set(variables) and all(
        value.is_Rational for row, weight in sample.items() for value in (*row, weight)
    )
    size = _total(sample.values()) if numeric else sympy.Add(*sample.values())
    poly = sympy.Poly(statistic, *variables) if numeric and statistic.is_polynomial(*variables) else None
    if poly is not None:
        rows = [[fmpq(v.p, v.q) for v in (w, *row)] for row, w in sample.items()]
        terms = [
            c * _total(math.prod(map(pow, row, (1, *degrees))) for row in rows) for degrees, c in poly.terms()
        ]
        return sympy.Add(*terms) / size
    # The field would write sin(29/10) as a polynomial of degree 29 in sin(1/10).
    long = len(sample) > (1 if statistic.has(sympy.sin, sympy.cos) else SPELLED_OUT)
    if numeric and long and not statistic.has(sympy.Piecewise):
        mean = NamedNumber.of(f"mean{k + 1}", size, statistic / size, variables, sample)
        finite = balls.sign_at(mean, {}, 128) is not None
    else:
        terms = [
            w * replace_symbols(statistic, dict(zip(variables, row, strict=True)))
            for row, w in sample.items()
        ]
        mean = sympy.Add(*terms) / size
        finite = not mean.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan)
    if not finite:
        raise DomainError(f"the statistic {statistic} is infinite at an observation on the edge of its range")
    return mean


def _total(values: Iterable[Any]) -> sympy.Expr:
    """The sum of many rationals, in FLINT."""
    total = sum((fmpq(value.p, value.q) for value in values), fmpq(0))
    return sympy.Rational(int(total.p), int(total.q))


def _room_for(family: Family, sample: Sample, fixed: Values) -> list[sympy.Basic]:
    """What the data ask of the constants that stay open, such as n ≥ the largest count."""
    conditions = []
    for k, (x, extent) in enumerate(family.space.items()):
        if any(symbols_of(end) - {*fixed, *family.sample} for end in extent.ends):
            rows = list(sample)
            if all(row[k].is_Rational for row in rows) and not any(
                e.has(*family.sample) for e in extent.ends
            ):
                rows = [min(rows, key=lambda row: row[k]), max(rows, key=lambda row: row[k])]
            closed = replace(extent, low_closed=True, high_closed=True).conditions(x)
            for row in rows:
                conditions += [moved(c, fixed | dict(zip(family.sample, row, strict=True))) for c in closed]
    return conditions
