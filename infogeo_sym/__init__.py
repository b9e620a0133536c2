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

# Each public name and its module. A module is imported on first use, so that the command starts quickly.
_HOMES = {
    "geometry.connection": ["Connection"],
    "geometry.constructors": ["from_divergence", "from_metric", "from_potential"],
    "geometry.manifold": ["Manifold"],
    "geometry.tensor": ["Tensor"],
    "geometry.verification": ["assert_proved", "assert_refuted", "mutation_check", "verify"],
    "geometry.abstract": ["abstract_density", "abstract_divergence", "abstract_metric", "abstract_potential"],
    "claims": ["check_claims"],
    "families.family": ["Family", "from_density"],
    "families.products": ["product"],
    "geometry.legendre": ["Legendre"],
    "families.algorithms": ["boosting_round", "em", "gibbs_step", "mean_field"],
    "families.markov": ["MarkovEmbedding", "merge_outcomes"],
    "geometry.numeric_functions": ["lambdify", "natural_gradient"],
    "geometry.geodesics": ["Geodesic"],
    "families.spectra": ["from_spectrum", "from_transfer_function"],
    "families.arma": ["ar", "arma", "ma"],
    "families.files": ["load"],
    "proof.verdict": ["Verdict"],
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
}
_SUBPACKAGES = ["catalog", "deformed", "hypergeometric", "plot", "scores"]

if TYPE_CHECKING:
    from infogeo_sym.geometry.manifold import Manifold as Manifold

__all__ = [
    "ConvergenceError",
    "DensityError",
    "DivergenceError",
    "DomainError",
    "InfiniteInformationError",
    "InfoGeoError",
    "InputError",
    "IrregularModelError",
    "LimitError",
    "NegativeDensityError",
    "NotNormalizedError",
    "ParseError",
    "PrecisionError",
    "SingularMetricError",
    "StructureError",
    "UnsupportedError",
]
__all__ += [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return importlib.import_module(f"{__name__}.{name}")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBPACKAGES])
