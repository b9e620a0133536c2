"""Algorithms on finite models that are projections: em, mean field, the Gibbs step and a boosting round."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import mpmath
import sympy

from infogeo_sym import limits
from infogeo_sym.algebra import balls
from infogeo_sym.algebra.calculus import replace_symbols, symbols_of
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import DomainError, InputError, LimitError, StructureError
from infogeo_sym.families import finite
from infogeo_sym.families.family import Family
from infogeo_sym.families.finite import NamedNumber, Table
from infogeo_sym.families.likelihood import mle
from infogeo_sym.geometry.points import Points
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.syntax import reading

MOST_STEPS = 1_000
LARGEST_STATE = 1_500  # digits in one number; each em step multiplies them by about five
LONGEST_FORMULA = 200  # parts in an entry that is not rational
LONGEST_UPDATE = 1_000  # the same for the update of a state in symbols
DEEPEST = 50  # named numbers within one another; evaluating them recurses as deep
SPELLED_OUT = 32  # cells in a target whose first updates are written out in powers


@dataclass(frozen=True)
class Step:
    """A state and the divergence there. It is not `is_exact` once a state has been rounded to `digits`."""

    state: Any
    divergence: Tensor
    is_exact: bool = True


@dataclass(frozen=True)
class BoostingRound:
    """The learner's `coefficient`, the new `weights`, and KL(new‖old): the fall in exponential loss."""

    coefficient: sympy.Expr
    weights: list[sympy.Expr]
    divergence: Tensor


def _check_options(steps: Any, digits: Any) -> None:
    if not isinstance(steps, int) or not 0 <= steps <= MOST_STEPS:
        raise LimitError(f"steps must be a whole number from 0 to {MOST_STEPS:,}")
    if digits is not None and (not isinstance(digits, int) or not 1 <= digits <= limits.NUMBER_DIGITS // 4):
        raise LimitError(f"digits must be a whole number from 1 to {limits.NUMBER_DIGITS // 4}")


@functools.lru_cache(maxsize=4096)
def _size(expr: sympy.Basic) -> int:
    return (
        (abs(expr.p) * expr.q).bit_length() * 3 // 10 + 1
        if expr.is_Rational
        else 1 + sum(map(_size, expr.args))
    )


def _settled(
    exprs: Sequence[sympy.Expr], digits: int | None, names: Sequence[str], step: int
) -> list[sympy.Expr]:
    """A new state: rounded to rationals of `digits` digits, or exact, with irrational numbers named."""
    if digits is not None:
        return [sympy.Rational(mpmath.nstr(value, digits)) for value in balls.evaluate(exprs, {}, digits)]
    if any(map(symbols_of, exprs)):
        if max(map(_size, exprs)) > LONGEST_UPDATE:
            raise _too_large()
        return finite.tidy(exprs)
    named = [
        expr if expr.is_Rational else NamedNumber.of(name, sympy.Integer(step), expr)
        for name, expr in zip(names, exprs, strict=True)
    ]
    if max(map(_depth, named)) > DEEPEST:
        raise _too_large()
    return named


@functools.lru_cache(maxsize=4096)
def _depth(expr: sympy.Expr) -> int:
    """How deeply named numbers are nested in an expression."""
    return max((1 + _depth(part.definition[2]) for part in expr.atoms(NamedNumber)), default=0)


def _too_large() -> LimitError:
    return LimitError(
        "the exact state has grown too large for another step; take fewer steps, "
        "or round it after each, as digits=30 does"
    )


def _check_size(exprs: Sequence[sympy.Expr], digits: int | None) -> None:
    rational = all(expr.is_Rational for expr in exprs)
    if digits is None and max(map(_size, exprs)) > (LARGEST_STATE if rational else LONGEST_FORMULA):
        raise _too_large()


@exclusive
def em(
    family: Family, observed: Any, start: Any, *, hidden: Any, steps: int = 1, digits: int | None = None
) -> list[Step]:
    """The start and each em step for a joint model p(x, z) whose variables `hidden` are not seen.

    `observed` weighs the values of x, as a mapping or a list in their order. A step takes the e-projection
    p̂(x) p(z|x) on the data and its m-projection on the model. The divergence is KL(p̂‖p(x)).
    """
    _check_options(steps, digits)
    unseen = [
        reading.find_symbol(key, family.sample)
        for key in (hidden if reading.is_sequence(hidden) else [hidden])
    ]
    seen = [x for x in family.sample if x not in unseen]
    if not seen or not unseen or not all(extent.integer for extent in family.space.values()):
        raise InputError("em needs discrete sample variables, some of them hidden and some not")
    values = Points((family.chart, start)).values[0]
    constants = {c: values[c] for c in family.constants if values[c] != c}
    shares = _observed(family, seen, observed, constants)
    cells = {x: finite.outcomes(family, unseen, constants | dict(zip(seen, x, strict=True))) for x in shares}
    state, history = [values[u] for u in family.coordinates], []
    for step in range(steps + 1):
        at = dict(zip(family.coordinates, state, strict=True))
        joint = {x: [replace_symbols(family.density, cell | at) for cell in cells[x]] for x in shares}
        margins = [sympy.Add(*row) for row in joint.values()]
        divergence = finite.relative_entropy(list(shares.values()), margins)
        history.append(Step(tuple(state), divergence, digits is None or not step))
        if step < steps:
            _check_size(state, digits)
            data = [tuple(cell[x] for x in family.sample) for x in shares for cell in cells[x]]
            weights = [shares[x] * p / m for x, m in zip(shares, margins, strict=True) for p in joint[x]]
            names = [f"r{k}" for k in range(len(weights))]
            weights = _settled(weights, digits and digits + 10, names, step + 1)
            fit = mle(family, data, weights=weights, constants=constants)
            state = _settled(fit.tolist(), digits, [f"{u}_step" for u in family.coordinates], step + 1)
    return history


def _observed(
    family: Family, seen: list[sympy.Symbol], observed: Any, constants: dict[sympy.Symbol, sympy.Expr]
) -> dict[tuple[sympy.Expr, ...], sympy.Expr]:
    if isinstance(observed, Mapping):
        keys = [tuple(map(reading.number, key if isinstance(key, tuple) else (key,))) for key in observed]
        weights = [finite.read_weight(value, "the observed weights") for value in observed.values()]
    else:
        keys = [tuple(cell[x] for x in seen) for cell in finite.outcomes(family, seen, constants)]
        weights = list(finite.read_table(observed, "the observed distribution").values())
    if len(keys) != len(weights) or any(len(key) != len(seen) for key in keys):
        raise InputError(f"the observed distribution needs one weight for each value of {tuple(seen)}")
    for key in keys:
        family.chart.domain.check(constants | dict(zip(seen, key, strict=True)))
    return finite.normalised({k: w for k, w in zip(keys, weights, strict=True) if w != 0}, "the observations")


@exclusive
def mean_field(target: Any, start: Any = None, *, steps: int = 1, digits: int | None = None) -> list[Step]:
    """The start and each sweep of r_i ∝ exp E[log π | x_i], towards an e-projection on the products.

    `target` is a positive table π with an axis for each variable; a state lists one distribution for each,
    and starts uniform by default. The divergence is KL(∏ r_i‖π). Different starts may end differently.
    """
    _check_options(steps, digits)
    pi = finite.normalised(finite.read_table(target, "the target"), "the target")
    shape = finite.shape_of(pi)
    if 0 in pi.values():
        raise DomainError("mean field needs a target without zeros, as it averages its logarithm")
    start = [[1] * size for size in shape] if start is None else start
    tables = [finite.read_table(row, "a factor") for row in start] if reading.is_sequence(start) else []
    if [finite.shape_of(table) for table in tables] != [(size,) for size in shape]:
        raise InputError(f"the start needs one distribution for each variable, of the lengths {shape}")
    factors = [list(finite.normalised(table, "a factor").values()) for table in tables]
    history = []
    for step in range(steps + 1):
        for axis in range(len(shape) if step else 0):
            best = _best_factor(pi, factors, axis)
            others = (entry for k, factor in enumerate(factors) if k != axis for entry in factor)
            if digits is None and len(pi) <= SPELLED_OUT and all(e.is_Rational and e.q <= 64 for e in others):
                factors[axis] = finite.tidy(best)
            else:
                best = _settled(best, digits, [f"r{axis}_{i}" for i in range(len(best))], step)
                factors[axis] = [entry / sympy.Add(*best) for entry in best] if digits else best
        product = [math.prod(factor[i] for factor, i in zip(factors, index, strict=True)) for index in pi]
        divergence = finite.relative_entropy(product, list(pi.values()))
        history.append(Step([list(factor) for factor in factors], divergence, digits is None or not step))
    return history


def _best_factor(pi: Table, factors: list[list[sympy.Expr]], axis: int) -> list[sympy.Expr]:
    terms: list[list[sympy.Expr]] = [[] for _ in factors[axis]]
    for index, value in pi.items():
        weight = math.prod(factors[k][i] for k, i in enumerate(index) if k != axis)
        odds = value / pi[(*index[:axis], 0, *index[axis + 1 :])]
        terms[index[axis]] += [] if odds == 1 else [weight * sympy.log(odds, evaluate=False)]
    weights = [sympy.exp(sympy.Add(*row), evaluate=False) if row else sympy.S.One for row in terms]
    share = sympy.Pow(sympy.Add(*weights, evaluate=False), -1, evaluate=False)
    return [sympy.Mul(weight, share, evaluate=False) for weight in weights]


@exclusive
def gibbs_step(target: Any, state: Any, axis: int) -> Step:
    """r′ = r(x_−i) π(x_i | x_−i), the m-projection of r on the distributions with that conditional of π.

    The divergence is KL(r′‖π), and KL(r‖π) = KL(r‖r′) + KL(r′‖π).

    >>> gibbs_step([[1, 2], [3, 4]], [[5, 1], [2, 4]], axis=1).state
    [[1/6, 1/3], [3/14, 2/7]]
    """
    pi, r = (
        finite.normalised(finite.read_table(t, what), what)
        for t, what in ((target, "the target"), (state, "the state"))
    )
    shape = finite.shape_of(pi)
    if finite.shape_of(r) != shape:
        raise InputError(f"the state must have the target's shape, {shape}")
    if not isinstance(axis, Integral) or not -len(shape) <= axis < len(shape):
        raise InputError(f"the axis is the number of a variable, from 0 to {len(shape) - 1}")
    axis = int(axis) % len(shape)
    new = dict(r)
    for index in (index for index in pi if not index[axis]):
        line = [(*index[:axis], i, *index[axis + 1 :]) for i in range(shape[axis])]
        mass, total = (sympy.Add(*(table[cell] for cell in line)) for table in (r, pi))
        if total == 0 and mass != 0:
            raise DomainError(
                f"the target has no conditional distribution along {line}, where the state has mass"
            )
        new |= zip(line, finite.tidy(mass * pi[cell] / (total or 1) for cell in line), strict=True)
    return Step(finite.nested(new), finite.relative_entropy(list(new.values()), list(pi.values())))


@exclusive
def boosting_round(weights: Any, margins: Any) -> BoostingRound:
    """One AdaBoost round: the e-projection of the weights w on {r : Σ r·margin = 0}, among positive measures.

    A margin is 1 where the learner is right, −1 where it is wrong and 0 where it abstains. The new weights
    are w·exp(−a·margin), with a = ½ log(right/wrong), and are not normalised.

    >>> boosting_round(["1/5"] * 5, [1, 1, 1, 1, -1]).weights
    [1/10, 1/10, 1/10, 1/10, 2/5]
    """
    old = list(finite.read_table(weights, "the weights").values())
    signs = list(map(reading.number, margins)) if reading.is_sequence(margins) else []
    if len(signs) != len(old) or not set(signs) <= {-1, 0, 1}:
        raise InputError(f"the margins are {len(old)} numbers, each 1 (right), -1 (wrong) or 0")
    right, wrong = (sympy.Add(*(w for w, s in zip(old, signs, strict=True) if s == side)) for side in (1, -1))
    if 0 in (right, wrong):
        raise StructureError(
            "the projection does not exist: the learner is never right or never wrong on these weights, "
            "so its coefficient is infinite; use it alone"
        )
    if max(map(_size, old)) > LARGEST_STATE:
        raise LimitError("the exact weights have grown too large for another round; normalise or round them")
    root = sympy.Pow(right / wrong, sympy.S.Half, evaluate=False)
    a, factor = finite.tidy([sympy.log(right / wrong, evaluate=False) / 2, root])
    new = finite.tidy(w * factor**-s for w, s in zip(old, signs, strict=True))
    return BoostingRound(a, new, finite.relative_entropy(new, old, masses=True))
