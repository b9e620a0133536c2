"""A progress bar on standard error, shown only once a loop has proved slow."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 2.0


def tracked(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """The items. `total` is their number, where they have no length."""
    rest, started = iter(items), time.monotonic()
    for done, item in enumerate(rest, 1):
        yield item
        if time.monotonic() - started > QUIET_SECONDS:
            from tqdm import tqdm

            total = len(items) if isinstance(items, Sized) else total
            yield from tqdm(rest, desc=what, total=total, initial=done, leave=False)
            return
