"""`infogeo verify FILE...`: check claim files, and print a table or JSON."""

from __future__ import annotations

import argparse
import itertools
import json
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from infogeo_sym.claims import Result

FORMAT_VERSION = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a TOML file of claims")
    parser.add_argument(
        "--format", choices=["text", "json"], default="text", help="a table (default), or JSON"
    )
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="same as --format json"
    )


def run(options: argparse.Namespace) -> int:
    """0 if every claim came out as expected, 1 if any did not, and 2 if any could not be read or derived."""
    from tqdm import tqdm  # these imports would slow `--help`

    from infogeo_sym.claims.files import read_claims
    from infogeo_sym.claims.results import results

    claims = [claim for path in options.files for claim in read_claims(path)]
    found = list(tqdm(results(claims), total=len(claims), unit="claim", disable=None, delay=1, leave=False))
    print(json.dumps(_document(found), indent=2) if options.format == "json" else _table(found))
    return 2 if any(result.error for result in found) else int(not all(found))


def _document(found: Sequence[Result]) -> dict[str, Any]:
    counts = Counter(result.status for result in found)
    return {
        "format_version": FORMAT_VERSION,
        "claims": [
            {
                "file": str(result.claim.path),
                "name": result.claim.name,
                "expect": result.claim.expect,
                "status": result.status,
                "passed": bool(result),
                "verdict": None if result.verdict is None else result.verdict.as_dict(),
                "error": result.error or None,
            }
            for result in found
        ],
        "summary": {
            "total": len(found),
            "failed": sum(not result for result in found),
            **{status: counts[status] for status in ("proved", "refuted", "undecided", "error")},
        },
    }


def _table(found: Sequence[Result]) -> str:
    width, lines = min(max(len(result.claim.name) for result in found), 32), []
    for path, group in itertools.groupby(found, lambda result: result.claim.path):
        lines.append(str(path))
        scope = ""  # that of the last proof, which is not shown again
        for result in group:
            claim = result.claim
            formula = " = ".join(str(side) for side in (claim.lhs, claim.rhs) if side is not None)
            formula = " ".join(formula.split())
            lines.append(
                f"  {'ok' if result else 'FAIL':4}  {claim.name:{width}}  {result.status:9}  {formula}"
            )
            if not result and claim.expect != "proved":
                lines.append(f"{'':10}expected {claim.expect}")
            if result.detail and not (result.status == "proved" and result.detail == scope):
                lines.append(textwrap.indent(result.detail, " " * 10))
            scope = result.detail if result.status == "proved" else scope
    passed = Counter(result.status for result in found if result)
    counts = [
        f"{passed[s]} {s}{' as expected' * (s != 'proved')}"
        for s in ("proved", "refuted", "undecided")
        if passed[s]
    ]
    counts.append(f"{sum(not result for result in found)} failed")
    return "\n".join([*lines, "", f"{len(found)} claim{'s' * (len(found) > 1)}: {', '.join(counts)}"])
