"""The search for a kernel: try each, then change the variable and try again."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from infogeo_sym.algebra import powers
from infogeo_sym.algebra.element import Element
from infogeo_sym.errors import DivergenceError
from infogeo_sym.expectation import bessel, changes, euler, fourier, gaussian, rational
from infogeo_sym.expectation.maps import union
from infogeo_sym.expectation.shape import Shape
from infogeo_sym.expectation.term import NotClosed, Record, Term, Variable, gathered

KERNELS: tuple[Callable[[Shape, Record], list[Term]], ...] = (
    gaussian.gaussian,
    gaussian.exponential,
    euler.gamma,
    rational.power,
    euler.beta,
    rational.rational,
    bessel.bessel_k,
    fourier.fourier,
)
DEPTH = 7
ATTEMPTS = 40  # changes tried for one integrand; no success in the tests takes as many
LARGEST_WEIGHT = 150  # terms
_UNDOES = {("odds", "share"), ("share", "odds"), ("reciprocal", "reciprocal"), ("origin", "interval")}

Route = Callable[[Term, Variable, Record], list[Term]]


@contextmanager
def tentatively(record: Record) -> Iterator[None]:
    """Go on after NotClosed, with the conditions and steps of the failed attempt forgotten."""
    marks = len(record.positive), len(record.steps)
    try:
        yield
    except NotClosed:
        del record.positive[marks[0] :], record.steps[marks[1] :]


def each(route: Route, terms: list[Term], variable: Variable, record: Record) -> list[Term]:
    """A route on a sum of terms. One that diverges alone proves nothing about the sum."""
    try:
        return gathered([part for term in terms for part in route(term, variable, record)])
    except DivergenceError:
        if len(terms) > 1:
            raise NotClosed from None
        raise


def classes(term: Term, variable: Variable) -> list[Term]:
    """The term as a sum in which every exponential or power that is a mere factor has joined the weight."""
    field, needed = term.field, changes.essential(term, variable)
    present = union(term.factors) & variable.mask & ~needed
    free = sum(1 << g.index for g in field.members(present) if g.power is not None)
    if not free:
        return [_whole_powers(term, variable)]
    plain = tuple(field.one if factor.support & free else factor for factor in term.factors)
    mixed = field.product(factor for factor in term.factors if factor.support & free)
    below = field.product(pole**power for pole, power in variable.poles(mixed) if pole.support & free)
    weight = term.weight - powers.log(below)
    return gathered(
        _whole_powers(Term(weight + powers.log(field.monomial(key)), plain).scaled(coefficient), variable)
        for key, coefficient in (mixed * below).collect(free).items()
    )


def _whole_powers(term: Term, variable: Variable) -> Term:
    """Each base in one place: among the factors, where it can cancel, if its power is whole; else in the
    weight.
    """
    field = term.field
    for log in field.members(term.weight.support & variable.mask):
        line = term.weight.coefficients(log.index) if log.kind == "log" else []
        if len(line) == 2 and (power := line[1].integer) is not None:
            term = Term(line[0], term.factors).scaled(log.args[0] ** power)
        elif len(line) == 2 and (power := _multiplicity(log.args[0], term)):
            term = Term(term.weight + log.element * power, term.factors).scaled(log.args[0] ** -power)
    return term


def _multiplicity(base: Element, term: Term) -> int:
    """The power of a long base in the numerator of the density's own factor, which gets multiplied out."""
    if base.size < 3 or not term.factors or term.factors[0].size > 500:
        return 0
    parts, own = base.factored()[1], term.factors[0].factored()[1]
    return max(own.get(next(iter(parts)), 0), 0) if len(parts) == 1 else 0


def integrate(
    term: Term, variable: Variable, record: Record, path: tuple[str, ...] = (), allowed: float = math.inf
) -> list[Term]:
    """∫ term d variable, as terms free of it. `path` and `allowed` describe the changes that led here."""
    return each(
        lambda part, *_: _search(part, variable, record, path, allowed),
        classes(term, variable),
        variable,
        record,
    )


def _search(
    term: Term, variable: Variable, record: Record, path: tuple[str, ...], allowed: float
) -> list[Term]:
    tangles = changes.essential(term, variable).bit_count()
    if tangles > allowed or (path and term.weight.size > LARGEST_WEIGHT):  # no change that helps does either
        raise NotClosed
    with tentatively(record):
        shape = Shape.of(term, variable)
        for kernel in KERNELS:
            with tentatively(record):
                return kernel(shape, record)
    with tentatively(record):
        return bessel.bessel_i(term, variable, record)
    for kind, parts in changes.candidates(term, variable) if len(path) < DEPTH else ():
        record.attempts += 1
        if record.attempts > ATTEMPTS:
            break
        if path and (path[-1], kind) in _UNDOES and (kind != "share" or path.count("share") > 0):
            continue
        with tentatively(record):
            results: list[Term] = []
            moved = [change.apply(term) for change in parts]
            sign = _mirror_sign(*moved) if len(parts) == 2 and parts[0].new is parts[1].new else None
            for change, part in zip(parts[: 1 if sign else None], moved, strict=False):
                record.note("put {} = {}", variable.element, change.inverse)
                results += integrate(part, change.new, record, (*path, kind), tangles)
            # An odd integrand is integrated on one side all the same, since it must converge there.
            return [result.times(term.field.constant(1 + sign)) for result in results] if sign else results
    raise NotClosed


def _mirror_sign(left: Term, right: Term) -> int | None:
    """±1 if the two halves of a fold are equal up to that sign."""
    signs = [1 if a == b else -1 if a == -b else 0 for a, b in zip(left.factors, right.factors, strict=True)]
    return (math.prod(signs) or None) if left.weight == right.weight else None
