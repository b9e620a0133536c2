"""Deformed exponential families: escorts, the sequence (g^(m), C^(m)), divergences and the q-MLE."""

from infogeo_sym.algebra.deformed_functions import exp_kappa, exp_q, log_kappa, log_q
from infogeo_sym.deformed.deformation import Deformation, Kaniadakis, Tsallis
from infogeo_sym.deformed.divergences import AlphaDivergence, BetaDivergence
from infogeo_sym.deformed.equivalence import (
    conformal_equivalence,
    conformal_projective_equivalence,
    projective_equivalence,
)

__all__ = [
    "AlphaDivergence",
    "BetaDivergence",
    "Deformation",
    "Kaniadakis",
    "Tsallis",
    "conformal_equivalence",
    "conformal_projective_equivalence",
    "exp_kappa",
    "exp_q",
    "log_kappa",
    "log_q",
    "projective_equivalence",
]
