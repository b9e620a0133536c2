"""Every refusal, under one base class. A message names the cause and the way out."""

from __future__ import annotations

from typing import Any


class InfoGeoError(Exception):
    """The base of every refusal. Keyword arguments become attributes that keep the evidence."""

    def __init__(self, message: str, **evidence: Any) -> None:
        super().__init__(message)
        self.__dict__.update(evidence)


class InputError(InfoGeoError):
    """An argument or a file is not of the form expected."""


class ParseError(InputError):
    """Text is not an expression, a range or a condition. `position` is the offset of the fault."""


class LimitError(InputError):
    """The input is past a stated limit of size, nesting, exponent or dimension."""


class DomainError(InfoGeoError):
    """A point lies outside the declared domain or the conditions, or a formula is not real there."""


class DensityError(InfoGeoError):
    """The function given is not a probability density."""


class NotNormalizedError(DensityError):
    """The density does not integrate to 1. `total` is what it integrates to."""


class NegativeDensityError(DensityError):
    """The density is negative somewhere. `witness` is such a point."""


class IrregularModelError(InfoGeoError):
    """An edge or a jump of the density moves with the parameters, so there is no Fisher geometry."""


class DivergenceError(InfoGeoError):
    """An integral or a sum is infinite."""


class InfiniteInformationError(DivergenceError):
    """The Fisher information is infinite."""


class SingularMetricError(InfoGeoError):
    """The metric has no inverse. `direction` is a vector of length zero."""


class StructureError(InfoGeoError):
    """The object lacks the structure asked for, such as flatness, convexity or a maximum."""


class PrecisionError(InfoGeoError):
    """A numeric method reached its ceiling before the digits asked were confirmed."""


class ConvergenceError(PrecisionError):
    """An iteration, such as a fit or a geodesic's search, did not converge."""


class UnsupportedError(InfoGeoError):
    """The request is well posed, but this package has no sound way to answer it."""
