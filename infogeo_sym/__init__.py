"""Exact information geometry: a density or a potential in; metric, connections and curvature out."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from infogeo_sym.errors import (
    ConvergenceError,
    DensityError,
    DivergenceError,
    DomainError,
    InfiniteInformationError,
    InfoGeoError,
    InputError,
    IrregularModelError,
    LimitError,
    NegativeDensityError,
    NotNormalizedError,
    ParseError,
    PrecisionError,
    SingularMetricError,
    StructureError,
    UnsupportedError,
)
from infogeo_sym.families.family import Family, from_density
from infogeo_sym.families.files import load
from infogeo_sym.geometry.connection import Connection
from infogeo_sym.geometry.constructors import from_divergence, from_metric, from_potential
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.proof.verdict import Verdict

if TYPE_CHECKING:
    from infogeo_sym import catalog, plot
    from infogeo_sym.claims import check_claims
    from infogeo_sym.deformed import (
        Deformation,
        Kaniadakis,
        Tsallis,
        conformal_equivalence,
        exp_kappa,
        exp_q,
        log_kappa,
        log_q,
        projective_equivalence,
    )
    from infogeo_sym.families.algorithms import boosting_round, em, gibbs_step, mean_field
    from infogeo_sym.families.arma import ar, arma, ma
    from infogeo_sym.families.finite import table_kl
    from infogeo_sym.families.markov import MarkovEmbedding, merge_outcomes
    from infogeo_sym.families.products import product
    from infogeo_sym.families.spectra import from_spectrum, from_transfer_function
    from infogeo_sym.geometry.abstract import (
        abstract_density,
        abstract_divergence,
        abstract_metric,
        abstract_potential,
    )
    from infogeo_sym.geometry.geodesics import Geodesic
    from infogeo_sym.geometry.legendre import Legendre
    from infogeo_sym.geometry.numeric_functions import lambdify, natural_gradient
    from infogeo_sym.geometry.verification import assert_proved, assert_refuted, mutation_check, verify
    from infogeo_sym.hypergeometric import AHypergeometric, ContingencyTable
    from infogeo_sym.scores import (
        Bregman,
        BregmanHolder,
        Composite,
        DensityPower,
        GammaScore,
        Holder,
        KullbackLeibler,
        PseudoSpherical,
        Score,
        SeparableBregman,
    )

__all__ = [
    "AHypergeometric",
    "Bregman",
    "BregmanHolder",
    "Composite",
    "Connection",
    "ContingencyTable",
    "ConvergenceError",
    "Deformation",
    "DensityError",
    "DensityPower",
    "DivergenceError",
    "DomainError",
    "Family",
    "GammaScore",
    "Geodesic",
    "Holder",
    "InfiniteInformationError",
    "InfoGeoError",
    "InputError",
    "IrregularModelError",
    "Kaniadakis",
    "KullbackLeibler",
    "Legendre",
    "LimitError",
    "Manifold",
    "MarkovEmbedding",
    "NegativeDensityError",
    "NotNormalizedError",
    "ParseError",
    "PrecisionError",
    "PseudoSpherical",
    "Score",
    "SeparableBregman",
    "SingularMetricError",
    "StructureError",
    "Tensor",
    "Tsallis",
    "UnsupportedError",
    "Verdict",
    "abstract_density",
    "abstract_divergence",
    "abstract_metric",
    "abstract_potential",
    "ar",
    "arma",
    "assert_proved",
    "assert_refuted",
    "boosting_round",
    "catalog",
    "check_claims",
    "conformal_equivalence",
    "em",
    "exp_kappa",
    "exp_q",
    "from_density",
    "from_divergence",
    "from_metric",
    "from_potential",
    "from_spectrum",
    "from_transfer_function",
    "gibbs_step",
    "lambdify",
    "load",
    "log_kappa",
    "log_q",
    "ma",
    "mean_field",
    "merge_outcomes",
    "mutation_check",
    "natural_gradient",
    "plot",
    "product",
    "projective_equivalence",
    "table_kl",
    "verify",
]

# The theories are imported on first use, so that the command starts quickly.
_HOMES = {
    "geometry.verification": ["assert_proved", "assert_refuted", "mutation_check", "verify"],
    "geometry.abstract": ["abstract_density", "abstract_divergence", "abstract_metric", "abstract_potential"],
    "claims": ["check_claims"],
    "families.products": ["product"],
    "geometry.legendre": ["Legendre"],
    "families.algorithms": ["boosting_round", "em", "gibbs_step", "mean_field"],
    "families.markov": ["MarkovEmbedding", "merge_outcomes"],
    "geometry.numeric_functions": ["lambdify", "natural_gradient"],
    "geometry.geodesics": ["Geodesic"],
    "families.spectra": ["from_spectrum", "from_transfer_function"],
    "families.arma": ["ar", "arma", "ma"],
    "hypergeometric": ["AHypergeometric", "ContingencyTable"],
    "deformed": [
        "Deformation",
        "Kaniadakis",
        "Tsallis",
        "conformal_equivalence",
        "exp_kappa",
        "exp_q",
        "log_kappa",
        "log_q",
        "projective_equivalence",
    ],
    "scores": [
        "Bregman",
        "BregmanHolder",
        "Composite",
        "DensityPower",
        "GammaScore",
        "Holder",
        "KullbackLeibler",
        "PseudoSpherical",
        "Score",
        "SeparableBregman",
    ],
    "families.finite": ["table_kl"],
}
_SUBPACKAGES = ["catalog", "deformed", "hypergeometric", "plot", "scores"]


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return importlib.import_module(f"{__name__}.{name}")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_SUBPACKAGES})
