"""A named family as text: what a user would type, and nothing derived from it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from infogeo_sym.algebra import balls
from infogeo_sym.errors import InputError
from infogeo_sym.families.family import Family, from_density
from infogeo_sym.syntax import reading
from infogeo_sym.syntax.declarations import declare

LINE, POSITIVE, UNIT, CIRCLE, COUNTS = "(-oo, oo)", "(0, oo)", "(0, 1)", "(-pi, pi)", "0..oo"


@dataclass(frozen=True)
class Parametrization:
    """Another chart: the definition's parameters that change, in terms of the new `parameters`."""

    old: Mapping[str, str]
    parameters: Mapping[str, str]
    where: tuple[str, ...] = ()


@dataclass(frozen=True)
class Definition:
    """`sample` is the range of x, or a mapping for other variables. `scipy` is the scipy.stats call."""

    name: str
    density: str
    sample: str | Mapping[str, str]
    parameters: Mapping[str, str]
    scipy: str | None = None
    constants: Mapping[str, str] = field(default_factory=dict)
    where: tuple[str, ...] = ()
    parametrizations: Mapping[str, Parametrization] = field(default_factory=dict)

    def family(self, parametrization: str | None = None) -> Family:
        if parametrization is not None and parametrization not in self.parametrizations:
            others = ", ".join(self.parametrizations) or "none"
            raise InputError(f"{self.name} has no parametrization {parametrization!r}; it has: {others}")
        sample = {"x": self.sample} if isinstance(self.sample, str) else self.sample
        family = from_density(
            self.density, sample, self.parameters, constants=self.constants, where=self.where
        )
        if parametrization is not None:
            chart = self.parametrizations[parametrization]
            family = family.reparametrize(chart.old, chart.parameters, where=chart.where)
        family.name = self.name
        return family

    def frozen(self, at: Any) -> Any:
        """The matching scipy.stats distribution at a point."""
        if self.scipy is None:
            raise InputError(f"scipy.stats has no counterpart of {self.name}")
        import numpy as np
        import scipy.stats

        declared = declare(self.parameters, self.constants, self.where)
        point = reading.assignment(at, (*declared.parameters, *declared.constants))
        declared.domain.check(point)

        def value(text: str) -> Any:
            if text in declared.arrays:
                return np.squeeze(
                    [[value(entry.name) for entry in row] for row in declared.arrays[text].tolist()]
                )
            return float(balls.evaluate([reading.expression(text, declared.names)], point, 17)[0])

        function, arguments = self.scipy[:-1].split("(", 1)
        pairs = (argument.split("=") for argument in re.split(r", (?=\w+=)", arguments))
        return getattr(scipy.stats, function)(**{key: value(text) for key, text in pairs})
