"""`infogeo report`: one family's fact sheet, or an atlas of several."""

from __future__ import annotations

import argparse

import infogeo_sym as ig
from infogeo_sym.errors import InputError
from infogeo_sym.report import atlas, document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "families", nargs="*", default=[], metavar="FAMILY", help="a file or a catalogue name"
    )
    parser.add_argument("--all", action="store_true", help="the atlas of the whole catalogue")
    parser.add_argument(
        "--format", choices=document.FORMATS, help="default: latex, or markdown for a FILE.md"
    )
    parser.add_argument("--output", "-o", metavar="FILE", help="write to this file, all or nothing")
    parser.add_argument("--jobs", "-j", type=int, metavar="N", help="processes (default: one for each core)")
    parser.add_argument(
        "--seconds",
        type=float,
        metavar="S",
        help=f"CPU time a quantity (default: {atlas.SHEET_SECONDS:g}; atlas: {atlas.ATLAS_SECONDS:g})",
    )


def run(options: argparse.Namespace) -> int:
    if options.all == bool(options.families):
        raise InputError("name a family, as in `infogeo report gamma`, or ask for --all, but not both")
    if options.output is not None:
        document.check_writable(options.output)
    is_markdown = (options.output or "").lower().endswith((".md", ".markdown"))
    text = atlas.report(
        ig.catalog.names() if options.all else options.families,
        format=options.format or ("markdown" if is_markdown else "latex"),
        jobs=options.jobs,
        seconds=options.seconds,
        progress=options.all or len(options.families) > 1,
    )
    if options.output is None:
        print(text, end="")
    else:
        document.write_file(options.output, text)
    return 0
