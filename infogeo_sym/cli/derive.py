"""`infogeo derive`: quantities of one family, as text, LaTeX, JSON or a Python module."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator
from typing import Any

import sympy

from infogeo_sym import limits
from infogeo_sym.algebra.calculus import symbols_of
from infogeo_sym.cli import formats
from infogeo_sym.errors import InfoGeoError, InputError, LimitError
from infogeo_sym.export.latex import FORMS
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.tensor import Tensor
from infogeo_sym.report import document, quantities
from infogeo_sym.syntax import reading

DEFAULT_QUANTITIES = ("metric", "cubic", "connection", "scalar_curvature")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "family", metavar="FILE_OR_CATALOG_NAME", help="such as gamma.toml, gamma or 'dirichlet(3)'"
    )
    parser.add_argument(
        "quantities",
        nargs="*",
        default=[],
        metavar="QUANTITY",
        help=f"any of: {', '.join(quantities.QUANTITIES)} (default: {' '.join(DEFAULT_QUANTITIES)})",
    )
    parser.add_argument("--alpha", default="0", metavar="A", help="a number or a symbol's name (default: 0)")
    parser.add_argument("--format", choices=("text", "latex", "json", "python"), default="text")
    parser.add_argument("--form", choices=FORMS, default="components", help="for LaTeX, wherever it applies")
    parser.add_argument("--at", action="append", metavar="a=1,b=2", help="give numbers, at this point")
    parser.add_argument("--digits", type=int, default=15, help="significant digits for --at (default: 15)")
    parser.add_argument("--output", "-o", metavar="FILE", help="write to this file, all or nothing")


def _check(options: argparse.Namespace, names: list[str]) -> None:
    """Refuse, before anything is derived, what can be refused then."""
    for name in names:
        quantities.check_name(name)
    if not 1 <= options.digits <= limits.DIGITS:
        raise LimitError(f"--digits must be from 1 to {limits.DIGITS:,}")
    if options.at and options.format == "python":
        raise InputError("--format python writes functions of the point; leave out --at")
    if options.form != "components" and (options.format != "latex" or options.at):
        raise InputError("--form is for --format latex, without --at")
    if options.output is not None:
        document.check_writable(options.output)


def _point(
    texts: list[str], manifold: Manifold, alpha: sympy.Expr, names: list[str]
) -> dict[sympy.Symbol, sympy.Expr]:
    symbols = [*manifold.coordinates, *manifold.constants, *sorted(symbols_of(alpha), key=str)]
    if any(quantities.QUANTITIES[name].two_points for name in names):
        symbols += quantities.second_point(manifold)
    point: dict[sympy.Symbol, sympy.Expr] = {}
    # A comma starts a new value only if a name and = follow it, so that a=log(3, 2) stays whole.
    for item in (item for text in texts for item in re.split(r",(?=[^,=]*=)", text)):
        name, equals, value = item.partition("=")
        if not equals:
            raise InputError(f"--at takes name=value pairs, such as {symbols[0]}=1/2, not {item!r}")
        symbol = reading.find_symbol(name.strip(), symbols)
        if symbol in point:
            raise InputError(f"--at gives {symbol} twice")
        point[symbol] = reading.number(value)
    manifold.chart.domain.check(point)
    return point


def _results(
    manifold: Manifold, names: list[str], alpha: sympy.Expr, options: argparse.Namespace
) -> Iterator[tuple[str, Any]]:
    for name in names:
        for key, result in quantities.ask(manifold, name, alpha).items():
            if not isinstance(result, Tensor) and (options.at or options.format == "python"):
                raise InputError(
                    f"{name} has no numeric value; leave out {'--at' if options.at else '--format python'}"
                )
            yield key, result


def run(options: argparse.Namespace) -> int:
    names = list(dict.fromkeys(options.quantities or DEFAULT_QUANTITIES))
    _check(options, names)
    manifold = quantities.open_family(options.family)
    try:
        alpha = manifold.chart.scalar(options.alpha).expr
    except InfoGeoError as error:
        raise InputError(f"in --alpha: {error}") from None
    if alpha.has(*getattr(manifold, "sample", ())):
        raise InputError(f"in --alpha: {alpha} uses a sample variable; choose another name for this symbol")
    point = formats.Point(_point(options.at, manifold, alpha, names), options.digits) if options.at else None
    results = _results(manifold, names, alpha, options)
    if options.format == "python":
        from infogeo_sym.export.standalone import python_module

        pieces = iter([python_module({name: tensor.formula for name, tensor in results})])
    elif options.format == "json":
        pieces = iter([formats.as_json(manifold, alpha, dict(results), point)])
    elif options.format == "latex":
        pieces = (formats.as_latex(result, options.form, point) for _, result in results)
    else:
        pieces = (formats.as_text(result, point) for _, result in results)
    # Each quantity is shown once it is known, so a singular metric is seen before its inverse is refused.
    pieces = ("\n" * bool(k) + piece.rstrip("\n") + "\n" for k, piece in enumerate(pieces))
    if options.output is None:
        for piece in pieces:
            print(piece, end="", flush=True)
    else:
        document.write_file(options.output, "".join(pieces))
    return 0
