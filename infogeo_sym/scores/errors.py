"""The refusal of a fit."""

from infogeo_sym.errors import InfoGeoError


class ConvergenceError(InfoGeoError):
    """No minimum of the score was found. `point` is where the search stopped."""
