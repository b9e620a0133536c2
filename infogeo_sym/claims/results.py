"""Claims run through `verify`, each on the manifold that its file names."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from infogeo_sym import catalog
from infogeo_sym.claims.files import Claim, read_claims
from infogeo_sym.errors import InfoGeoError, InputError
from infogeo_sym.families.files import from_table, load
from infogeo_sym.geometry import abstract
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.verification import verify
from infogeo_sym.proof.verdict import Verdict
from infogeo_sym.syntax.files import check_keys

_ABSTRACT: dict[str, Any] = {
    "potential": abstract.abstract_potential,
    "metric": abstract.abstract_metric,
    "divergence": abstract.abstract_divergence,
    "density": abstract.abstract_density,
}


@dataclass(frozen=True)
class Result:
    """A claim with its verdict, or the `error` that kept it from one. True if it came out as expected."""

    claim: Claim
    verdict: Verdict | None
    error: str = ""

    @property
    def status(self) -> str:
        return "error" if self.verdict is None else self.verdict.status

    @property
    def detail(self) -> str:
        return self.error if self.verdict is None else self.verdict.detail

    def __bool__(self) -> bool:
        return self.status == self.claim.expect

    def __repr__(self) -> str:
        expected = "" if self else f", expected {self.claim.expect}"
        return f"<claim {self.claim.name}: {self.status}{expected}; {self.detail}>"


def _manifold(family: str | Mapping[str, Any], folder: Path) -> Manifold:
    if isinstance(family, str):
        return load(folder / family) if Path(family).suffix else catalog.get(family)
    if "abstract" not in family:
        return from_table(family, "the [family] table")
    kind = str(family["abstract"])
    if kind not in _ABSTRACT or "dimension" not in family:
        raise InputError(f"an abstract family is one of {', '.join(_ABSTRACT)}, and has a dimension")
    check_keys(family, ["abstract", "dimension", *["outcomes"] * (kind == "density")], "the abstract family")
    return _ABSTRACT[kind](**{key: value for key, value in family.items() if key != "abstract"})


def results(claims: Iterable[Claim]) -> Iterator[Result]:
    """Each claim's result in turn. A family is derived once, and one faulty claim does not stop the rest."""
    made: dict[tuple[Path, str], Manifold] = {}
    for claim in claims:
        key = claim.path.parent, repr(claim.family)
        try:
            if claim.family is not None and key not in made:
                made[key] = _manifold(claim.family, claim.path.parent)
            result = Result(claim, verify(claim.lhs, claim.rhs, on=made.get(key), **claim.options))
        except InfoGeoError as error:
            result = Result(claim, None, str(error))
        yield result


def check_claims(path: str | os.PathLike[str]) -> list[Result]:
    """The results of a claim file; `all(check_claims(path))` says whether each came out as expected."""
    return list(results(read_claims(path)))
