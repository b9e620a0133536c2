"""The `infogeo` command.

A subcommand is a module here with `add_arguments(parser)` and `run(options) -> int`. Only the one asked
for is imported, so that `infogeo --help` does not wait for SymPy.
"""

from __future__ import annotations

import argparse
import errno
import gc
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence

from infogeo_sym.errors import InfoGeoError

COMMANDS = {
    "derive": "derive the metric, connections, curvature and more of a family",
    "list": "list the families of the catalogue, or the quantities",
    "report": "write a family's fact sheet, or the atlas of the catalogue",
    "verify": "check the formulas in claim files",
    "table": "exact conditional inference for a contingency table",
}
BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


def complain(problem: object) -> None:
    """Say on standard error what was refused."""
    lines = (
        "".join(c if c.isprintable() else repr(c)[1:-1] for c in line) for line in str(problem).split("\n")
    )
    print("infogeo: error:", "\n".join(lines), file=sys.stderr)


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="infogeo",
        description="Exact information geometry.\n\n"
        + "\n".join(f"  {name:8} {summary}" for name, summary in COMMANDS.items()),
        epilog="example: infogeo derive gamma metric scalar_curvature --format latex",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.add_argument("command", nargs="?", choices=COMMANDS, help="each has its own --help")
    return parser


def _attached(arguments: Sequence[str]) -> list[str]:
    """The arguments with `--alpha -1/2` as `--alpha=-1/2`, which argparse would take for two options."""
    joined: list[str] = []
    for argument in arguments:
        if joined[-1:] == ["--alpha"] and re.match("-[^-]", argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _dispatch(arguments: Sequence[str]) -> int:
    overview = _overview()
    chosen = overview.parse_args(arguments[:1])
    if chosen.version:
        from importlib.metadata import version

        print("infogeo", version("infogeo_sym"))
        return 0
    if chosen.command is None:
        overview.print_help(sys.stderr)
        return BAD_INPUT
    module = importlib.import_module(f"{__name__}.{chosen.command}")
    parser = argparse.ArgumentParser(prog=f"infogeo {chosen.command}", description=COMMANDS[chosen.command])
    module.add_arguments(parser)
    return module.run(parser.parse_intermixed_args(_attached(arguments[1:])))


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, by default with the process's own arguments, and return its exit status."""
    if arguments is not None:
        return _status(arguments)
    gc.set_threshold(200_000)  # importing SymPy makes many objects and next to no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = _status(sys.argv[1:])
    if status == INTERRUPTED:
        # All is tidied and flushed. Python's own exit may be slow, and may raise the signal again.
        os._exit(status)
    return status


def _status(arguments: Sequence[str]) -> int:
    try:
        try:
            return _dispatch(arguments)
        finally:
            print(end="", flush=True)  # here, where a failure to write is still answered
    except SystemExit as stop:  # argparse has printed its help or its complaint
        return stop.code if isinstance(stop.code, int) else BAD_INPUT
    except InfoGeoError as error:
        complain(error)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("infogeo: interrupted", file=sys.stderr)
        return INTERRUPTED
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would complain as it exits
        if error.errno == errno.EPIPE:
            return CLOSED_PIPE
        complain(f"cannot write the output: {error.strerror}")
        return BAD_INPUT
