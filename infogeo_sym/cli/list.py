"""`infogeo list`: the names that `derive` and `report` accept."""

from __future__ import annotations

import argparse

import infogeo_sym as ig
from infogeo_sym.report.quantities import QUANTITIES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", choices=("families", "quantities"), default="families")


def run(options: argparse.Namespace) -> int:
    if options.what == "families":
        for name in ig.catalog.names():
            definition = ig.catalog.describe(name)
            charts = "".join(f"; also {name}({chart})" for chart in definition.parametrizations)
            print(f"{name:30} {', '.join(definition.parameters)}{charts}")
    else:
        for name, quantity in QUANTITIES.items():
            remarks = ", between two points" * quantity.two_points + " (takes --alpha)" * quantity.takes_alpha
            print(f"{name:24}{quantity.title}{remarks}")
    return 0
