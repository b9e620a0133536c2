"""The quantities that the command and the reports know by name, and how each is asked of a manifold."""

from __future__ import annotations

import difflib
import os
from typing import Any, NamedTuple

import sympy

from infogeo_sym import catalog
from infogeo_sym.errors import InputError, StructureError
from infogeo_sym.export.formula import Label
from infogeo_sym.families.files import load
from infogeo_sym.geometry.components import Components, needs, symmetric, unsymmetric
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor


class Quantity(NamedTuple):
    title: str
    takes_alpha: bool = False
    two_points: bool = False


class Geodesics(NamedTuple):
    """The geodesic equations, with the symbols from which they are typeset."""

    equations: list[Any]
    christoffel: Tensor


# Each key is the name of a method. Nothing else is ever called by a name that a user typed.
QUANTITIES = {
    "metric": Quantity("Metric"),
    "inverse_metric": Quantity("Inverse metric"),
    "determinant": Quantity("Determinant of the metric"),
    "volume_element": Quantity("Volume element"),
    "cubic": Quantity("Cubic form"),
    "connection": Quantity("Connection, with all indices down", True),
    "christoffel": Quantity("Christoffel symbols", True),
    "riemann": Quantity("Riemann tensor", True),
    "ricci": Quantity("Ricci tensor", True),
    "scalar_curvature": Quantity("Scalar curvature", True),
    "sectional_curvature": Quantity("Sectional curvature of the coordinate planes", True),
    "geodesic_equations": Quantity("Geodesic equations", True),
    "is_flat": Quantity("Whether the connection is flat", True),
    "has_constant_curvature": Quantity("Whether the curvature is constant", True),
    "entropy": Quantity("Entropy"),
    "legendre": Quantity("Dual coordinates and potentials"),
    "bias": Quantity("First-order bias of the maximum-likelihood estimator, times n"),
    "efron_curvature": Quantity("Efron's statistical curvature"),
    "cramer_rao": Quantity("Cramer-Rao bound on the covariance, times n"),
    "jeffreys_prior": Quantity("Jeffreys prior, up to a factor"),
    "alpha_parallel_prior": Quantity("Prior that the connection preserves, up to a factor", True),
    "distance": Quantity("Fisher-Rao distance", two_points=True),
    "kl": Quantity("Kullback-Leibler divergence", two_points=True),
    "alpha_divergence": Quantity("Alpha-divergence", True, two_points=True),
    "squared_hellinger": Quantity("Squared Hellinger distance", two_points=True),
    "bhattacharyya": Quantity("Bhattacharyya distance", two_points=True),
    "chi_squared": Quantity("Pearson's chi-squared divergence", two_points=True),
    "jeffreys_divergence": Quantity("Jeffreys divergence", two_points=True),
    "jensen_shannon": Quantity("Jensen-Shannon divergence", two_points=True),
    "explain": Quantity("How the metric was derived"),
}


def open_family(source: str) -> Manifold:
    """The manifold in a family file or, if there is no such file, the catalogue's family of that name."""
    is_file = os.path.exists(source) and not os.path.isdir(source)
    if is_file or source.lower().endswith(".toml") or os.path.dirname(source):
        return load(source)
    try:
        return catalog.get(source)
    except InputError as error:
        if source.partition("(")[0].strip() in catalog.names():
            raise
        raise InputError(f"there is no file {source!r}, and {error}") from None


def check_name(name: str) -> None:
    """Refuse a name that is no quantity, and suggest the nearest that is."""
    if name not in QUANTITIES:
        near = difflib.get_close_matches(name.lower(), QUANTITIES, 1)
        advice = f"did you mean {near[0]!r}?" if near else f"the quantities are: {', '.join(QUANTITIES)}"
        raise InputError(f"{name!r} is not a quantity; {advice}")


def _sectional_curvatures(manifold: Manifold, alpha: Any) -> Tensor:
    """K(i, j) at [i, j]. Unless α = 0, it may depend on the order of i and j."""
    chart, order = manifold.chart, manifold.nabla(alpha).alpha or None

    def component(i: int, j: int) -> Any:
        return chart.field.zero if i == j else manifold.sectional_curvature(i, j, alpha).components[()]

    conditions = needs(manifold.nabla(alpha).lower, manifold.g_inverse)
    planes = Components(chart, 2, component, symmetric if order is None else unsymmetric, conditions)
    return Tensor(planes, Label("K", order))


def second_point(manifold: Manifold) -> list[sympy.Symbol]:
    """The coordinates of the point that a divergence leads to: a_Q for a, as in a claim."""
    second = [sympy.Symbol(f"{x.name}_Q", **x.assumptions0) for x in manifold.coordinates]
    if clash := [y for y in second if y.name in manifold.chart.names]:
        raise InputError(f"the second point needs the name {clash[0]}; give the family's {clash[0]} another")
    return second


def ask(manifold: Manifold, name: str, alpha: Any = 0) -> dict[str, Any]:
    """A quantity's results by name: one, or for `legendre` the four tensors theta, eta, psi and phi."""
    check_name(name)
    if not hasattr(manifold, name):
        raise StructureError(f"{name} needs a density, and this manifold is not defined by one")
    if name == "sectional_curvature" and manifold.dimension > 2:
        return {name: _sectional_curvatures(manifold, alpha)}
    points = (manifold.coordinates, second_point(manifold)) if QUANTITIES[name].two_points else ()
    result = getattr(manifold, name)(*points, **({"alpha": alpha} if QUANTITIES[name].takes_alpha else {}))
    if name == "geodesic_equations":
        return {name: Geodesics(result, manifold.christoffel(alpha))}
    if name == "legendre":
        return {part: getattr(result, part) for part in ("theta", "eta", "psi", "phi")}
    return {name: result}
