"""The tensors, points and operators that a claim on one manifold may name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy

from infogeo_sym.algebra.domain import Domain
from infogeo_sym.algebra.element import Element
from infogeo_sym.algebra.lock import cached
from infogeo_sym.errors import InputError, StructureError
from infogeo_sym.geometry import formulas
from infogeo_sym.geometry.abstract import AbstractDensity
from infogeo_sym.geometry.chart import Chart
from infogeo_sym.geometry.components import Components
from infogeo_sym.geometry.constructors import Hessian, Induced
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.proof.hazards import with_exact_steps
from infogeo_sym.syntax.parser import spelled_out

POINTS = ("P", "Q", "R", "S")
PRIMED = "'"
WITH_ORDER = ("Gamma", "R", "Ric", "K", "nabla")
RANKS = {"g": (2,), "C": (3,), "Gamma": (3,), "R": (0, 2, 4), "Ric": (2,), "delta": (2,)}
RANKS |= dict.fromkeys(["xi", "theta", "eta"], (1,))
RANKS |= dict.fromkeys(["K", "det_g", "psi", "phi", "D", "l", "p", "H"], (0,))


class Entry(NamedTuple):
    """Components, and the places of their indices. None means that moving an index changes nothing."""

    components: Components
    variance: str | None


class Glossary:
    """Looks names up, and notes the points and the conditions of existence that a claim draws in."""

    def __init__(self, manifold: Manifold) -> None:
        self.manifold: Any = manifold
        self.chart: Chart = manifold.chart
        self.defined: dict[str, Entry] = {}
        self.points: dict[str, dict[sympy.Symbol, sympy.Symbol]] = {}
        self.conditions: list[sympy.Basic] = []

    @cached
    def stem(self) -> str | None:
        """What the coordinates' names share, if they are numbered: eta for eta_1, eta_2."""
        names = [x.name for x in self.chart.coordinates]
        stems = {name.rstrip("0123456789").rstrip("_^") for name in names}
        return spelled_out(stems.pop()) if len(stems) == 1 and all(n[-1].isdigit() for n in names) else None

    def ranks(self, name: str) -> tuple[int, ...]:
        """The numbers of indices that a name takes; none if it is unknown."""
        if name in self.defined:
            return (self.defined[name].components.rank,)
        return (*RANKS.get(name, ()), *([1] if name == self.stem else []))

    def entry(self, name: str, places: str, alpha: sympy.Expr) -> Entry:
        found = self._entry(name, places, alpha)
        if isinstance(found, Tensor):
            found = Entry(self.adopted(found), found.variance)
        self.conditions += found.components.conditions
        return found

    def _entry(self, name: str, places: str, alpha: sympy.Expr) -> Entry | Tensor:
        m, chart, field = self.manifold, self.chart, self.chart.field
        if name in self.defined:
            return self.defined[name]
        if places and name in ("xi", self.stem):
            return Entry(Components(chart, 1, lambda i: field.symbol(chart.coordinates[i])), None)
        if name == "delta":
            return Entry(Components(chart, 2, lambda i, j: field.constant(int(i == j))), None)
        if name in ("theta", "eta", "psi", "phi"):
            return Entry(self._dual_structure[name], None)
        if name in ("l", "p"):
            density = with_exact_steps(self._ask("density", f"{name}, the {'log-' * (name == 'l')}density,"))
            return self._scalar(field.convert(sympy.log(density, evaluate=False) if name == "l" else density))
        if name == "D":
            return self._scalar(self.divergence("D", None, PRIMED))
        if name == "R" and len(places) == 4 and "u" in places[1:] and places[0] == "d":
            raise InputError("authors order R_ijk^l in several ways; write R^l_kij, for R(d_i, d_j)d_k")
        if name == "R" and places == "dddd":  # raising and then lowering is many times slower
            nabla = m.nabla(alpha)
            return Entry(formulas.lowered_riemann(nabla.lower, nabla.dual().lower, nabla.upper), places)
        if name == "K" and chart.dimension > 2:
            raise InputError("K is the curvature of a surface; in more dimensions write it with R_lkij")
        makers: dict[str, Callable[[], Tensor]] = {
            "g": m.inverse_metric if places == "uu" else m.metric,
            "C": m.cubic,
            "Gamma": lambda: m.christoffel(alpha) if places[0] == "u" else m.connection(alpha),
            "R": lambda: {0: m.scalar_curvature, 2: m.ricci, 4: m.riemann}[len(places)](alpha),
            "Ric": lambda: m.ricci(alpha),
            "K": lambda: m.sectional_curvature(0, 1, alpha),
            "det_g": m.determinant,
            "H": lambda: self._ask("entropy", "H, the entropy,")(),
        }
        return makers[name]()

    def _scalar(self, value: Element) -> Entry:
        return Entry(Components.of(self.chart, {(): value}), None)

    def _ask(self, attribute: str, what: str) -> Any:
        if not hasattr(self.manifold, attribute):
            raise StructureError(
                f"{what} has no meaning on {self.manifold!r}, which is not made from a density"
            )
        return getattr(self.manifold, attribute)

    def adopted(self, tensor: Tensor) -> Components:
        """A tensor's components in this chart's field."""
        theirs = tensor.components
        self.conditions += theirs.conditions
        if tensor.chart is self.chart:
            return theirs
        if tensor.rank and tensor.chart.coordinates != self.chart.coordinates:
            raise InputError(f"a tensor in the coordinates {tensor.chart.coordinates} does not belong here")
        move = tensor.chart.field.substitution({}, self.chart.field)
        return Components(self.chart, theirs.rank, lambda *index: move(theirs[index]))

    def moved(self, entry: Entry, places: str) -> Components:
        """The components with each index raised or lowered to its place."""
        components = entry.components
        for axis, (own, wanted) in enumerate(zip(entry.variance or places, places, strict=True)):
            if own != wanted:
                matrix = self.manifold.g_inverse if wanted == "u" else self.manifold.g
                components = formulas.contract(components, axis, matrix)
        self.conditions += components.conditions
        return components

    @cached
    def _dual_structure(self) -> dict[str, Components]:
        m, chart = self.manifold, self.chart
        if not isinstance(m, Hessian):
            if not hasattr(m, "legendre"):
                raise StructureError(f"theta, eta, psi and phi have no meaning on {m!r}")
            structure = m.legendre()
            return {name: self.adopted(getattr(structure, name)) for name in ("theta", "eta", "psi", "phi")}
        psi = Components.of(chart, {(): m.potential})
        theta = Components(chart, 1, lambda i: chart.field.symbol(chart.coordinates[i]))
        eta = formulas.derivative(psi)
        phi = chart.field.dot(zip(theta.row(None), eta.row(None), strict=True)) - psi[()]
        return {"theta": theta, "eta": eta, "psi": psi, "phi": formulas.scalar(chart, phi)}

    def point(self, name: str | None) -> dict[sympy.Symbol, sympy.Symbol]:
        """The symbols of another point: a_P for P, and a' for the second slot of a divergence."""
        coordinates = self.chart.coordinates
        if name is None:
            return dict(zip(coordinates, coordinates, strict=True))
        if name not in self.points:
            suffix = PRIMED if name == PRIMED else f"_{name}"
            symbols = [sympy.Symbol(x.name + suffix, **x.assumptions0) for x in coordinates]
            if clash := [s for s in symbols if s.name in self.chart.names]:
                raise InputError(f"{clash[0]} is declared, so it cannot be a coordinate of the point {name}")
            self.points[name] = dict(zip(coordinates, symbols, strict=True))
        return self.points[name]

    def renaming(self, names: dict[sympy.Symbol, sympy.Symbol]) -> Callable[[Element], Element]:
        field = self.chart.field
        return field.substitution({old: field.symbol(new) for old, new in names.items() if old != new})

    def divergence(self, name: str, first: str | None, second: str) -> Element:
        """KL(P‖Q); or D(P, Q), the manifold's own divergence or else ψ(P) + φ(Q) − θ(P)·η(Q)."""
        m, field, p, q = self.manifold, self.chart.field, self.point(first), self.point(second)
        if name == "KL":
            return self.adopted(self._ask("kl", "KL")(list(p.values()), list(q.values())))[()]
        if isinstance(m, Induced):
            both = p | dict(zip(m.second, q.values(), strict=True))
            return self.renaming(both)(field.convert(m.divergence_formula))
        dual, at_p, at_q = self._dual_structure, self.renaming(p), self.renaming(q)
        pairing = field.dot((at_p(dual["theta"][i,]), at_q(dual["eta"][i,])) for i in self.chart.axes)
        return at_p(dual["psi"][()]) + at_q(dual["phi"][()]) - pairing

    def expectation(self) -> Callable[[Element], Element]:
        if isinstance(self.manifold, AbstractDensity):
            return self.manifold.mean
        expect = self._ask("expectation", "E[...]")
        return lambda element: element and self.adopted(expect(element.expr))[()]

    def extended(self, domain: Domain) -> Domain:
        """A domain with a copy of the chart's for each point that was named."""
        own = self.chart.domain.restricted([*self.chart.coordinates, *self.chart.constants])
        own = own.extended({}, (c for c in self.conditions if c.free_symbols <= set(own.symbols)))
        for names in self.points.values():
            copy = own.renamed(names)
            domain = domain.extended({s: copy.ranges[s] for s in names.values()}, copy.where)
        return domain
