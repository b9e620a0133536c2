"""q-exponential families. For q < 1 the support is bounded and moves with the parameters."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import sympy

from infogeo_sym.algebra.calculus import replace_symbols
from infogeo_sym.algebra.domain import Range
from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.catalog.definition import LINE, POSITIVE, Definition
from infogeo_sym.errors import InputError
from infogeo_sym.families.family import Family, from_density
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import declare, read_range

_BELL = "(1 + (q - 1)/(3 - q)*((x - mu)/sigma)^2)^(1/(1 - q))"
_HALF_WIDTH = "sigma*sqrt((3 - q)/(1 - q))"
_DECAY = "(2 - q)*lam*(1 + (q - 1)*lam*x)^(1/(1 - q))"

_Q_NORMAL = Definition(
    "q_normal",
    f"{_BELL}/(sigma*sqrt((3 - q)/(q - 1))*beta((3 - q)/(2*(q - 1)), 1/2))",
    LINE,
    {"mu": LINE, "sigma": POSITIVE},
    "t(df=(3 - q)/(q - 1), loc=mu, scale=sigma)",
    constants={"q": "(1, 3)"},
)
_Q_NORMAL_COMPACT = Definition(
    "q_normal_compact",
    f"{_BELL}/({_HALF_WIDTH}*beta((2 - q)/(1 - q), 1/2))",
    f"(mu - {_HALF_WIDTH}, mu + {_HALF_WIDTH})",
    {"mu": LINE, "sigma": POSITIVE},
    f"rdist(c=2*(2 - q)/(1 - q), loc=mu, scale={_HALF_WIDTH})",
    constants={"q": "(-oo, 1)"},
)
_Q_EXPONENTIAL = Definition(
    "q_exponential",
    _DECAY,
    POSITIVE,
    {"lam": POSITIVE},
    "genpareto(c=(q - 1)/(2 - q), scale=1/((2 - q)*lam))",
    constants={"q": "(1, 2)"},
)
_Q_EXPONENTIAL_COMPACT = replace(
    _Q_EXPONENTIAL, name="q_exponential_compact", sample="(0, 1/((1 - q)*lam))", constants={"q": "(-oo, 1)"}
)


def simplex(n: int = 2) -> Definition:
    """n + 1 outcomes with masses η_0 = 1 − Σ η_i and η_1, ..., η_n: a χ-exponential family for every χ."""
    cases = "".join(f"(eta{k}, x == {k}), " for k in range(1, n + 1))
    return Definition(
        "simplex", f"Piecewise({cases}(1 - sum(eta), True))", f"0..{n}", {"eta": f"simplex({n})"}
    )


DEFINITIONS = [_Q_NORMAL, _Q_NORMAL_COMPACT, _Q_EXPONENTIAL, _Q_EXPONENTIAL_COMPACT]
SIZED: list[Callable[..., Definition]] = [simplex]  # functions of a size, with a default, named as the family

# The definitions for q > 1 and for q < 1, and the density that both tend to at q = 1.
SIDES = {
    "q_normal": (_Q_NORMAL, _Q_NORMAL_COMPACT, "exp(-((x - mu)/sigma)^2/2)/(sigma*sqrt(2*pi))"),
    "q_exponential": (_Q_EXPONENTIAL, _Q_EXPONENTIAL_COMPACT, "lam*exp(-lam*x)"),
}


@exclusive
def with_q(name: str, q: Any, *, constants: Any = None) -> Family:
    """The q-normal or q-exponential family for a given q, on whichever side of 1 that is.

    q is a number, or a formula in `constants`. A lone symbol with no declared range is taken above 1.

    >>> with_q("q_normal", 2).density
    1/(pi*sigma*(1 + (-mu + x)**2/sigma**2))
    """
    if name.removesuffix("_compact") not in SIDES:
        raise InputError(f"{name} has no q; only {' and '.join(SIDES)} do")
    above, below, limit = SIDES[name.removesuffix("_compact")]
    if constants is None and (lone := reading.expression(q, {}, invent=reading.real_symbol)).is_Symbol:
        constants = {q if q is lone else lone.name: (below if name == below.name else above).constants["q"]}
    declared = declare(above.parameters, constants, sample={"x": above.sample}, given=(q,))
    value = reading.expression(q, reading.names_of(declared.constants))
    field = Field(declared.domain)
    top = read_range(above.constants["q"], {}).high
    gap, room = field.convert(value - 1), field.convert(top - value)
    if gap and not (field.signs.is_positive(-gap) or all(map(field.signs.is_positive, (gap, room)))):
        raise InputError(f"q must be 1, or below 1, or between 1 and {top} throughout, but {value} is not")
    definition = below if field.signs.of(gap) == -1 else above
    mark = sympy.Dummy("q", real=True)
    names = declared.names | {"q": mark}

    def placed(expr: sympy.Expr) -> sympy.Expr:
        """With the value for q, and each part that is free of the sample in its normal form."""
        if not expr.has(*declared.sample):
            return field.convert(replace_symbols(expr, {mark: value})).expr
        if expr.is_Mul:
            outside, inside = expr.as_independent(*declared.sample)
            return placed(outside) * sympy.Mul(*map(placed, sympy.Mul.make_args(inside)))
        return expr.func(*map(placed, expr.args)) if expr.args else expr

    extent: Range = read_range(definition.sample, names).map(placed)
    density = placed(reading.expression(definition.density if gap else limit, names))
    ranges = declared.domain.ranges
    family = from_density(
        density,
        dict.fromkeys(declared.sample, extent),
        {x: ranges[x] for x in declared.parameters},
        constants={c: ranges[c] for c in declared.constants},
    )
    family.name = f"{above.name}(q = {value})"
    return family
