"""Scoring rules, Hölder divergences and the robustness of the estimators that they define."""

from infogeo_sym.scores.divergence import Divergence, FDivergence
from infogeo_sym.scores.functional import total
from infogeo_sym.scores.holder import Holder
from infogeo_sym.scores.measures import Measure, measure, member
from infogeo_sym.scores.rules import (
    Bregman,
    BregmanHolder,
    Composite,
    DensityPower,
    GammaScore,
    KullbackLeibler,
    PseudoSpherical,
    SeparableBregman,
)
from infogeo_sym.scores.score import Score

__all__ = [
    "Bregman",
    "BregmanHolder",
    "Composite",
    "DensityPower",
    "Divergence",
    "FDivergence",
    "GammaScore",
    "Holder",
    "KullbackLeibler",
    "Measure",
    "PseudoSpherical",
    "Score",
    "SeparableBregman",
    "measure",
    "member",
    "total",
]
