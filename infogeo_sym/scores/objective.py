"""S(data, p_θ) and its gradient in floating point, from the exported log p, scores and integrals."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from infogeo_sym.algebra.calculus import differentiate, switches
from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.export.formula import Formula, Label
from infogeo_sym.export.numeric import numeric_function
from infogeo_sym.geometry.components import Components, unsymmetric
from infogeo_sym.scores.data import Array, Sample
from infogeo_sym.scores.diagonal import on_diagonal
from infogeo_sym.scores.estimator import Estimator
from infogeo_sym.scores.functional import F, G, mapped, pieces, slotted

NOTHING = -(10**300)  # stands for log 0, which an exported function may not return


def logarithm(expr: Expr) -> Expr:
    """log|expr| as a sum. It keeps a difference such as x − μ as typed, which a normal form expands."""
    if expr.is_Mul:
        return sympy.Add(*map(logarithm, expr.args))
    if isinstance(expr, sympy.exp):
        return expr.args[0]
    if expr.is_Pow:
        return expr.exp * logarithm(expr.base)
    if isinstance(expr, sympy.Piecewise):
        return sympy.Piecewise(*((logarithm(value), when) for value, when in expr.args))
    if isinstance(expr, sympy.gamma | sympy.factorial):
        z = expr.args[0] + int(isinstance(expr, sympy.factorial))
        if z.is_positive:
            return sympy.loggamma(z, evaluate=False)
    return (
        sympy.Integer(NOTHING)
        if expr == 0
        else sympy.log(expr if expr.is_positive else sympy.Abs(expr, evaluate=False))
    )


def exported(
    domain: Domain, arguments: tuple[sympy.Symbol, ...], exprs: Sequence[Expr], conditions: Sequence[Any] = ()
) -> Any:
    """One numeric function for some scalars, which gives NaN outside the domain."""
    domain, condition = domain.restricted(arguments), sympy.And(*conditions)
    formulas = [
        Formula(Label("f"), "", (), arguments, {(): e} if e != 0 else {}, unsymmetric, domain, condition)
        for e in exprs
    ]
    return numeric_function(formulas, outside="nan")


def _plain(arguments: Sequence[sympy.Symbol], exprs: Any) -> Callable[..., Any]:
    return sympy.lambdify(arguments, exprs, ["scipy", "numpy"], dummify=True, cse=True)


@dataclass(frozen=True, eq=False)
class State:
    """The objective at θ. `weight` is the data's mean pull, by which a gradient becomes a step."""

    theta: Array
    value: float
    gradient: Array
    weight: float
    spread: Array | None = None  # the covariance of one observation's effect on the gradient


class Objective:
    """The compiled parts of one score on one family. θ is followed by the constants in every call."""

    @exclusive
    def __init__(self, estimator: Estimator, formula: Expr) -> None:
        moments, family = estimator.moments, estimator.moments.family
        self.family, self.size = family, family.dimension
        self.is_smooth = family.is_smooth or not switches(family.density)  # no kink moves
        (outer,), integrands = slotted(mapped(formula))
        data = {s: t / F for s, t in integrands.items() if t.has(F)}
        model = {s: t for s, t in integrands.items() if s not in data}
        slots = [*data, *model]
        slopes = [differentiate(outer, s) for s in slots]
        self._outer = _plain(slots, [outer, *slopes])
        self._bends = _plain(
            slots, [[differentiate(slope, s) for s in slots] for slope in slopes[: len(data)]]
        )

        level = sympy.Dummy("level", real=True)  # log p
        images = {sympy.log(F): level, F: sympy.exp(level)}

        def in_level(kernel: Expr) -> Expr:
            return sympy.Add(
                *(
                    p.coefficient * sympy.exp(p.exponents[0] * level) * p.rest.xreplace(images)
                    for p in pieces(kernel)
                )
            )

        self._kernels = _plain(
            [level], [[in_level(on_diagonal(u, by)) for by in ([], [G])] for u in data.values()]
        )

        values: list[Expr] = []

        def unit() -> Any:
            """The metric's own scale; the metric over it is an average of s sᵀ, as the Fisher metric is."""
            for t in model.values():
                values.append(moments(on_diagonal(t)).expr)
                values.extend(moments(on_diagonal(t, [G]), [i]).expr for i in moments.chart.axes)
            pulls = (
                (estimator.slope(s), moments(on_diagonal(t, [F, G])))
                for s, t in estimator.integrands.items()
                if t.has(F)
            )
            return -moments.field.dot(pulls)

        scale: Components = moments.table(0, unit, unsymmetric, estimator.metric)
        shape = [(estimator.metric[index] / scale[()]).expr for index in estimator.metric.indices()]
        parameters = (*family.coordinates, *family.constants)
        self._model = exported(family.chart.domain, parameters, [sympy.S.One, *values], scale.conditions)
        self._shape = exported(family.chart.domain, parameters, shape, scale.conditions)
        self._pointwise = exported(
            family.chart.domain, (*parameters, *family.sample), [logarithm(family.density), *family.scores]
        )

    def metric(self, theta: Array, constants: Sequence[float]) -> Array:
        """A metric in which a length of 1 changes the density about as much as a standard deviation would."""
        return np.reshape(self._shape(*theta, *constants), (self.size, self.size))

    def log_density(self, theta: Array, constants: Sequence[float], columns: Array) -> Array:
        """NaN beyond the ends of the sample space, and −∞ where the density is zero."""
        level = self._pointwise(*theta, *constants, *columns)[0]
        return np.where(level <= NOTHING / 2, -np.inf, level)

    def state(
        self, theta: Array, constants: Sequence[float], sample: Sample, *, spread: bool = False
    ) -> State | None:
        """None where the score is not finite, or gives no observation any weight."""
        inside, *model = self._model(*theta, *constants)
        if not np.isfinite([inside, *model]).all():
            return None
        level, *scores = self._pointwise(*theta, *constants, *sample.columns)
        weights = sample.weights
        with np.errstate(all="ignore"):
            empty = ~(level > NOTHING / 2)
            kernels = [
                [np.broadcast_to(np.asarray(k, float), level.shape) for k in pair]
                for pair in self._kernels(np.where(empty, -np.inf, level))
            ]
            s = np.array(scores)
            # A far outlier's score may overflow where its weight has long since underflowed.
            s[:, empty | (~np.isfinite(s).all(axis=0) & ~np.any([pull for _, pull in kernels], axis=0))] = 0
            rows = [[weights @ u, *(s @ (weights * pull))] for u, pull in kernels]
            table = np.array([*rows, *np.reshape(model, (-1, self.size + 1))])
            value, *slopes = np.array(self._outer(*table[:, 0]), float)
            pull = sum(slope * k for slope, (_, k) in zip(slopes, kernels, strict=False))
            gradient, weight = slopes @ table[:, 1:], -float(weights @ pull)
            if not (np.isfinite([value, weight, *gradient]).all() and weight != 0):
                return None
            if not spread:
                return State(theta, value, gradient, abs(weight))
            bends = np.array(self._bends(*table[:, 0]), float) @ table[:, 1:]
            effect = s * pull + sum(
                np.outer(b, u) for b, (u, _) in zip(bends, kernels, strict=True) if b.any()
            )
            effect = (effect - (effect @ weights)[:, None]) / weight
            return State(theta, value, gradient, abs(weight), (effect * weights) @ effect.T)
