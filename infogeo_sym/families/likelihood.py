"""The maximum likelihood estimate of a full or a curved exponential family, as the m-projection of the data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import sympy
from flint import arb, ctx

from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, switches, symbols_of
from infogeo_sym.algebra.domain import Domain, describe
from infogeo_sym.algebra.lock import exclusive, precision
from infogeo_sym.algebra.program import Program
from infogeo_sym.errors import DomainError, InputError, LimitError, StructureError
from infogeo_sym.families.duality import ExponentialForm, exponential_form, legendre
from infogeo_sym.families.family import Family
from infogeo_sym.families.finite import read_weight
from infogeo_sym.geometry.newton import ball
from infogeo_sym.geometry.points import Point, Points, Values, loose
from infogeo_sym.geometry.stationary import Minimum, Model
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import symbol_for

MOST_OBSERVATIONS = 1_000_000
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
    if means is None:
        sample = _read_sample(family, data, weights, fixed)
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
            f"no maximum likelihood estimate exists for these data: {error}. The means of {form.statistics} "
            "lie on or beyond the edge of what the model reaches; add data, or widen the parameters' ranges"
        ) from None
    return Estimate(family, points, found, [entry.expr for entry in target])


def _projected(family: Family, form: ExponentialForm, points: Points, target: list[Any]) -> Minimum:
    if form.eta is not None:
        return Minimum(*legendre(family).eta_inverse.at(points, 0, target), True)
    values = [family.expected(statistic) for statistic in form.statistics]
    conditions = [c for value in values for c in value.conditions]
    model = Model(family.chart, form.theta, [value.element for value in values], form.psi, conditions)
    return model.minimum(points, 0, target)


def _read_sample(family: Family, data: Any, weights: Any, fixed: Values) -> Sample:
    rows, counts = _rows(family, data, weights)
    space = Domain({x: replace(r, low_closed=True, high_closed=True) for x, r in family.space.items()})
    names, by_cases = reading.names_of(family.constants), any(jumps for _, jumps in switches(family.density))
    sample: Sample = {}
    for row, count in zip(rows, counts, strict=True):
        if len(row) != len(family.sample):
            raise InputError(f"an observation needs a value for each of {family.sample}, not {row!r}"[:200])
        point = {}
        for x, value in zip(family.sample, row, strict=True):
            point[x] = reading.expression(
                value, names, invent=lambda name, x=x: symbol_for(name, family.space[x])
            )  # type: ignore[misc]
            if point[x].is_infinite or point[x] is sympy.nan:
                raise InputError(f"an observation must be finite, not {value!r}")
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
    exact = statistic.is_polynomial(*variables) or statistic.has(sympy.Piecewise)
    if numeric and not exact and len(sample) > SPELLED_OUT:
        mean = SampleMean.of(f"mean{k + 1}", statistic, tuple(variables), sample)
        finite = balls.sign_at(mean, {}, 128) is not None
    else:
        terms = [
            w * replace_symbols(statistic, dict(zip(variables, row, strict=True)))
            for row, w in sample.items()
        ]
        mean = sympy.Add(*terms) / sympy.Add(*sample.values())
        finite = not mean.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan)
    if not finite:
        raise DomainError(
            f"the statistic {statistic} is infinite at an observation on the edge of the sample space"
        )
    return mean


class SampleMean(sympy.Function):
    """The mean of a statistic over data, as a named number; its argument is the size of the sample."""

    definition: ClassVar[tuple[str, sympy.Expr, tuple[sympy.Symbol, ...], Sample]]
    known: ClassVar[dict[int, arb]]
    is_real = True

    @staticmethod
    def of(
        name: str, statistic: sympy.Expr, variables: tuple[sympy.Symbol, ...], sample: Sample
    ) -> sympy.Expr:
        members = {"definition": (name, statistic, variables, sample), "known": {}}
        return type(name, (SampleMean,), members)(sympy.Add(*sample.values()))

    @classmethod
    def on_balls(cls, size: arb) -> arb:
        bits = max([ctx.prec + 32, 256, *cls.known])
        if bits not in cls.known:
            _, statistic, variables, sample = cls.definition
            program, total = Program([statistic], variables), arb(0)
            with precision(bits):
                for row, weight in sample.items():
                    total += ball(weight) * program(lambda row=row: list(map(ball, row)))[0]  # type: ignore[misc]
            cls.known[bits] = total
        return cls.known[bits] / size

    def _eval_evalf(self, prec: int) -> sympy.Expr:
        return balls.as_float(self, prec)

    def __reduce_ex__(self, _: Any) -> tuple[Any, ...]:
        return SampleMean.of, self.definition
