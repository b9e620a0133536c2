"""A picture of influence functions."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from typing import Any

from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.errors import InputError
from infogeo_sym.families.family import Family
from infogeo_sym.plot.axes import axes_or_new
from infogeo_sym.scores import KullbackLeibler, Score
from infogeo_sym.scores.tails import Tails

__all__ = ["influence"]

POINTS = 600
STYLES = ("-", "--", ":", "-.")


def _text(value: Any) -> str:
    return str(value).replace("$", r"\$")


def _name(score: Score) -> str:
    if isinstance(score, KullbackLeibler):
        return "MLE"
    known = [
        f"{letter} = {getattr(score, key)}"
        for key, letter in (("gamma", "γ"), ("kappa", "κ"))
        if hasattr(score, key)
    ]
    return ", ".join([type(score).__name__, *known])


@exclusive
def influence(
    scores: Any, family: Family, at: Any, *, component: Any = None, span: Any = None, ax: Any = None
) -> Any:
    """IF(x) of a score, a list of scores or a mapping from labels to scores, at one point of a family.

    A colour is a score and a line style a coordinate; `component` picks one. `span` is the range of x,
    by default the bulk of the density and as much again. The MLE's curve may leave the frame.
    """
    import numpy as np

    from infogeo_sym.scores.profile import Profile

    listed = list(
        scores.values()
        if isinstance(scores, Mapping)
        else scores
        if isinstance(scores, list | tuple)
        else [scores]
    )
    if not listed or not all(isinstance(score, Score) for score in listed):
        raise InputError("give a score, such as ig.DensityPower(0.5), or a list of scores")
    labels = list(scores) if isinstance(scores, Mapping) else [_name(score) for score in listed]
    profiles = [Profile(Tails(score.estimator(family), at)) for score in listed]
    first = profiles[0]
    if span is None:
        low, lower, upper, high = first.quantiles(np.array([0.01, 0.25, 0.75, 0.99]))
        width = max(upper - lower, first.integer)
        reach = min(max(high - low, width), 8 * width) * 0.8
        span = max(low, lower - 4 * width) - reach, min(high, upper + 4 * width) + reach
    if np.shape(span) != (2,) or not all(isinstance(end, numbers.Real) for end in span):
        raise InputError("`span` is a pair of numbers, such as (-5, 5)")
    start, stop = max(span[0], first.low), min(span[1], first.high)
    if not -np.inf < start < stop < np.inf:
        raise InputError(f"`span` must be a finite interval that meets the sample space, not {tuple(span)}")
    x = first.inside(np.linspace(start, stop, POINTS))
    axes = list(family.chart.axes) if component is None else [family.chart.axis(component)]
    ax = axes_or_new(ax)
    ax.axhline(0, color="0.8", linewidth=0.8, zorder=0)
    robust = []
    for k, (score, label, profile) in enumerate(zip(listed, labels, profiles, strict=True)):
        values = profile(x)[axes]
        robust += [] if isinstance(score, KullbackLeibler) else [values]
        for n, (i, row) in enumerate(zip(axes, values, strict=True)):
            name = f"{family.coordinates[i]}: {label}" if len(axes) > 1 else label
            marker = "." if first.integer and len(x) < 100 else None
            ax.plot(
                x, row, color=f"C{k}", linestyle=STYLES[n % len(STYLES)], marker=marker, label=_text(name)
            )
    if 0 < len(robust) < len(listed):
        bottom, top = min(np.nanmin(robust), 0), max(np.nanmax(robust), 0)
        ax.set_ylim(bottom - (top - bottom) * 0.4, top + (top - bottom) * 0.4)
    ax.set_xlabel(_text(first.x))
    ax.set_ylabel(_text("influence" + f" on {family.coordinates[axes[0]]}" * (len(axes) == 1)))
    ax.legend(fontsize="small")
    return ax
