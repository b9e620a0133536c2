"""Which changes of variable to try, proposed by the integrand's own generators."""

from __future__ import annotations

from collections.abc import Iterator

from infogeo_sym.algebra import powers
from infogeo_sym.algebra.field import Generator
from infogeo_sym.expectation.algebraic import algebraic
from infogeo_sym.expectation.angles import angles
from infogeo_sym.expectation.maps import (
    Candidate,
    Change,
    composed,
    make,
    nested,
    union,
)
from infogeo_sym.expectation.term import Term, Variable

_REMOVABLE = ("exp", "power", "root", "log", "asinh", "atan", "abs")


def essential(term: Term, variable: Variable) -> int:
    """The generators that must be removed before a kernel can match: all but free factors and plain
    logarithms.
    """
    field, within = term.field, variable.mask & ~variable.bit
    found, present = 0, union((term.weight, *term.factors))
    for element in (term.weight, *term.factors):
        for number in element.below:
            generator = field.generators.get(field.factor_variable.get(number, -1))
            if generator is None or generator.power is None or element is term.weight:
                found |= field.factor_support[number]
    logs = sum(1 << g.index for g in field.members(term.weight.support & within) if g.kind == "log")
    found |= term.weight.support & ~logs
    for key, coefficient in term.weight.collect(logs & ~found).items():
        if len(key) > 1 or (key and key[0][1] > 1) or coefficient.support & variable.mask:
            found |= sum(1 << index for index, _ in key)
    free_roots = sum(1 << g.index for g in field.members(present & within & ~found) if g.kind == "root")
    for root in field.members(free_roots):  # a root of an exponential counts as that exponential does
        assert root.power is not None
        inner = (root.power[0].element or field.one).support | root.power[1].support
        found |= inner | nested(field, inner, within)
    found = (found | nested(field, present & ~free_roots, within)) & within
    return found


def _through(old: Variable, generator: Generator) -> Change | None:
    """v = the generator, if it is a monotone function of something linear in the old variable."""
    field, kind = old.element.field, generator.kind
    inner, exponent = generator.args[0], field.one
    if generator.power is not None:
        base, exponent = generator.power
        moves = base.element is not None and base.element.support & old.mask
        kind = "power" if moves else "exp"
        inner = base.element if moves else exponent * (powers.log(base.element) if base.element else 1)  # type: ignore[assignment]
        if moves and exponent.support & old.mask:
            return None
    change = composed(old, generator.element, kind, inner, exponent)
    if change is not None:
        change.substitution.images[generator.index] = change.new.element
    return change


def _joint_exponentials(term: Term, old: Variable, mask: int) -> Iterator[Candidate]:
    """v = powers that occur together, as 2^u and 5^u do in 10^u, and u^a and u^b in u^(a + b)."""
    field = term.field
    present = union((term.weight, *term.factors))
    holders = [term.weight, *(arg for g in field.members(present & old.mask) for arg in g.args)]
    holders += [pole for factor in term.factors for pole, _ in old.poles(factor)]
    for key in dict.fromkeys(key for holder in holders for key in holder.collect(mask) if len(key) > 1):
        product = field.monomial(key)
        logarithm = powers.log(product)
        logs = field.members(logarithm.support & old.mask & ~old.bit)
        if len(logs) == 1 and logs[0].kind == "log":
            slope = logarithm.coefficients(logs[0].index)[-1]
            change = (
                None if slope.support & old.mask else composed(old, product, "power", logs[0].args[0], slope)
            )
        else:
            change = composed(old, product, "exp", logarithm, field.one)
        if change:
            yield "inner", [change]
            return


def _hyperbola(old: Variable, root: Generator) -> Iterator[Candidate]:
    """u = centre + width·(v − 1/v)/2, which makes the square root of a positive quadratic rational."""
    field, quadratic = old.element.field, old.polynomial(root.args[0]) or []
    if len(quadratic) == 3 and field.signs.is_positive(4 * quadratic[0] * quadratic[2] - quadratic[1] ** 2):
        c, b, a = quadratic
        width = powers.sqrt(4 * a * c - b * b) / (2 * a)
        yield (
            "hyperbola",
            [make(old, "sinh", (field.zero, None), 1, lambda v: width * (v - 1 / v) / 2 - b / (2 * a))],
        )


def candidates(term: Term, old: Variable) -> Iterator[Candidate]:
    """Changes worth trying, the likeliest first: remove an inner transcendental, then tidy the singular
    points.
    """
    field = term.field
    needed = field.members(essential(term, old))
    present = field.members(union(term.factors) & old.mask)
    if waves := [g for g in (*needed, *present) if g.kind in ("sin", "cos")]:
        yield from angles(term, old, waves[::-1])
        if old.low is not None and old.high is not None:
            return
    simple = [
        g
        for g in needed
        if g.args
        and all(
            map(old.is_rational, g.args if g.power is None else (g.power[0].element or field.one, g.power[1]))
        )
    ]
    curved = [g for g in simple if g.kind == "exp" and not old.line(g.args[0])]
    if len(curved) > 1 or any(g.kind not in _REMOVABLE for g in needed):
        return
    yield from _joint_exponentials(term, old, sum(1 << g.index for g in simple if g.power is not None))
    for root in (g for g in simple if g.kind == "root" and old.span == (None, None)):
        yield from _hyperbola(old, root)
    through = [change for generator in reversed(simple) if (change := _through(old, generator))]
    inner = {g.args[-1] if g.power is None else g.power[0].element for g in simple}
    both_ends = len(inner) > 1 and old.low is not None and old.high is not None
    if not both_ends:
        yield from (("inner", [change]) for change in through)
    if not needed or (simple and (len(through) < len(simple) or len(inner) > 1)):
        yield from algebraic(term, old)
    if both_ends:
        yield from (("inner", [change]) for change in through)
