"""The axes to draw on. matplotlib is optional, so it is imported only when a picture is asked for."""

from __future__ import annotations

from typing import Any

from infogeo_sym.errors import InputError, UnsupportedError


def axes_or_new(ax: Any = None) -> Any:
    """`ax` itself, or the axes of a new figure if it is None."""
    try:
        from matplotlib.axes import Axes
    except ImportError as error:
        raise UnsupportedError(
            "pictures need matplotlib, which is not installed; run `pip install 'infogeo_sym[plot]'`"
        ) from error
    if ax is None:
        from matplotlib import pyplot

        return pyplot.subplots(layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise InputError(
            f"`ax` must be one matplotlib Axes, or None for a new figure, not {type(ax).__name__}"
        )
    return ax
