"""A progress bar on standard error, shown only once a loop has proved slow."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 2.0
LOG_SECONDS = 2.0  # between updates where each one is kept, as in a log file


def tracked(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """The items. `total` is their number, where they have no length."""
    rest, started = iter(items), time.monotonic()
    for done, item in enumerate(rest, 1):
        yield item
        if time.monotonic() - started > QUIET_SECONDS:
            from tqdm import tqdm

            total = len(items) if isinstance(items, Sized) else total
            pause = 0.1 if sys.stderr.isatty() else LOG_SECONDS
            yield from tqdm(rest, desc=what, total=total, initial=done, leave=False, mininterval=pause)
            return
