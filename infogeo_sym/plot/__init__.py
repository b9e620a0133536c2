"""Pictures on matplotlib. Each function draws on the axes given, or on new ones, and returns them."""

from infogeo_sym.plot.axes import axes_or_new
from infogeo_sym.plot.maps import curvature_map, fisher_ellipses
from infogeo_sym.plot.paths import densities_along, geodesic_fan
from infogeo_sym.plot.scores import influence
from infogeo_sym.plot.tables import gaussian_limit, moment_map

__all__ = [
    "axes_or_new",
    "curvature_map",
    "densities_along",
    "fisher_ellipses",
    "gaussian_limit",
    "geodesic_fan",
    "influence",
    "moment_map",
]
