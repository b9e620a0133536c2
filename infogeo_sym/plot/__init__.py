"""Pictures on matplotlib. Each function draws on the axes given, or on new ones, and returns them."""

from infogeo_sym.plot.axes import axes_or_new

__all__ = ["axes_or_new"]
