"""`infogeo table`: the conditional odds ratios of a two-way table in a CSV file."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Sequence
from typing import Any

import mpmath

from infogeo_sym.hypergeometric import ContingencyTable, spreadsheet
from infogeo_sym.hypergeometric.lattice import Vector
from infogeo_sym.hypergeometric.mle import ConditionalMLE
from infogeo_sym.hypergeometric.sheet import Sheet


def add_arguments(parser: argparse.ArgumentParser) -> None:
    either = argparse.BooleanOptionalAction
    parser.add_argument("file", help="a two-way table of counts, as CSV")
    parser.add_argument("--digits", type=int, default=15, help="significant digits (default: 15)")
    parser.add_argument("--format", choices=["text", "json"], default="text")
    parser.add_argument("--header", action=either, help="whether a first row of numbers names the columns")
    parser.add_argument("--labels", action=either, help="whether a first column of numbers names the rows")
    parser.add_argument("--totals", action=either, help="whether a last row or column of sums holds totals")
    parser.add_argument("--thousands", choices=[",", "."], metavar="MARK", help="the mark in 1,234 or 1.234")
    parser.add_argument("--structural-zero", metavar="TEXT", help="the text of a cell that cannot occur")


def _contrasts(table: ContingencyTable) -> list[Vector]:
    """Each cell against the first row and column that are not empty; with structural zeros, a basis."""
    rows, columns = (
        [k for k, line in enumerate(lines) if any(line)]
        for lines in (table.counts, zip(*table.counts, strict=True))
    )
    if table.structural_zeros:
        return list(table.manifold_basis())
    corners = [
        {(rows[0], columns[0]): 1, (i, j): 1, (rows[0], j): -1, (i, columns[0]): -1}
        for i in rows[1:]
        for j in columns[1:]
    ]
    return [tuple(signs.get(cell, 0) for cell in table.cells) for signs in corners]  # type: ignore[arg-type]


def _estimate(table: ContingencyTable, sheet: Sheet, mle: ConditionalMLE, v: Vector) -> dict[str, Any]:
    def shown(value: Any) -> str:
        return mpmath.nstr(value, mle.digits).removeprefix("+").removesuffix(".0")

    above, below = (
        [[sheet.rows[i], sheet.columns[j]] for (i, j), k in zip(table.cells, v, strict=True) if k == sign]
        for sign in (1, -1)
    )
    return {
        "numerator": above,
        "denominator": below,
        "odds_ratio": shown(mle.odds_ratio(v)),
        "log_odds_ratio": shown(mle.log_odds_ratio(v)),
        "standard_error_of_log": shown(mle.standard_error(v)),
    }


def _aligned(rows: Sequence[Sequence[Any]], left: int) -> list[str]:
    """Text columns, of which the first `left` are flush left."""
    widths = [max(len(str(x)) for x in column) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            f"{x!s:{'<' if k < left else '>'}{width}}"
            for k, (x, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def _text(sheet: Sheet, exists: bool, estimates: list[dict[str, Any]]) -> str:
    body = [
        [label, *("-" if (i, j) in sheet.structural_zeros else x for j, x in enumerate(row))]
        for i, (label, row) in enumerate(zip(sheet.rows, sheet.counts, strict=True))
    ]
    lines = [*_aligned([["", *sheet.columns], *body], 1), ""]
    if not estimates:
        return "\n".join(
            [*lines, "These margins allow only this table, so it has no odds ratio to estimate."]
        )

    def product(cells: list[list[str]]) -> str:
        return " ".join(f"p[{row}, {column}]" for row, column in cells)

    if sheet.structural_zeros:
        heads = ["ratio"]
        names = [[f"{product(e['numerator'])} / ({product(e['denominator'])})"] for e in estimates]
        lines.append("Conditional MLE of the odds ratios that avoid the structural zeros:")
    else:
        heads, names = ["row", "column"], [e["numerator"][1] for e in estimates]
        row, column = estimates[0]["numerator"][0]
        lines.append(f"Conditional MLE of the odds ratios, against row '{row}' and column '{column}':")
    numbers = [
        [*name, e["odds_ratio"], e["log_odds_ratio"], e["standard_error_of_log"]]
        for name, e in zip(names, estimates, strict=True)
    ]
    lines += _aligned(
        [[*heads, "odds ratio", "log odds ratio", "standard error of log"], *numbers], len(heads)
    )
    if not exists:
        lines += [
            "",
            "The table is on the boundary, so no finite MLE exists: these are limits, and nan has none.",
        ]
    return "\n".join(lines)


def run(options: argparse.Namespace) -> int:
    sheet = spreadsheet.read(
        options.file,
        header=options.header,
        labels=options.labels,
        totals=options.totals,
        thousands=options.thousands,
        structural_zero=options.structural_zero,
    )
    for note in sheet.notes:
        print(f"note: {note}", file=sys.stderr)
    table = ContingencyTable(sheet.counts, structural_zeros=sheet.structural_zeros)
    mle = table.conditional_mle(digits=options.digits)
    estimates = [_estimate(table, sheet, mle, v) for v in _contrasts(table)]
    if options.format == "json":
        found = {name: getattr(sheet, name) for name in ("rows", "columns", "counts", "structural_zeros")}
        print(json.dumps({**found, "mle_exists": mle.exists, "odds_ratios": estimates}, indent=2))
    else:
        print(_text(sheet, mle.exists, estimates))
    return 0
