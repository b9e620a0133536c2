"""Chapters, their entries, and what comes of running an entry."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import mpmath

from derivations.steps import Step

PROVED, REFUTED, NUMERIC, NOT_COMPUTABLE = "proved", "refuted as expected", "numeric only", "not computable"
STATUSES = (PROVED, REFUTED, NUMERIC, NOT_COMPUTABLE)
DIGITS = 40  # for arithmetic on the engine's numbers; no printed figure has more than 23

Derivation = Iterator[Step | str]


@dataclass(frozen=True)
class Entry:
    """A statement under its id. `derive` yields its steps, and paragraphs of prose between them."""

    id: str
    title: str
    status: str
    derive: Callable[[], Iterable[Step | str]]

    def run(self) -> Outcome:
        """A failure is recorded with its traceback, so that the other entries still run."""
        parts: list[Step | str] = [inspect.getdoc(self.derive) or ""]
        try:
            with mpmath.workdps(DIGITS):
                for part in self.derive():
                    parts.append(part)
        except Exception:
            return Outcome(self, tuple(parts), traceback.format_exc())
        return Outcome(self, tuple(parts))


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    parts: tuple[Step | str, ...]
    error: str = ""

    @property
    def steps(self) -> list[Step]:
        return [part for part in self.parts if isinstance(part, Step)]

    @property
    def surprises(self) -> list[str]:
        found = [f"{step.statement}: {step.surprise}" for step in self.steps if step.surprise]
        if self.error:
            return [*found, self.error]
        return found if self._is_earned() else [*found, f'the steps do not bear out "{self.entry.status}"']

    def _is_earned(self) -> bool:
        kinds = {step.kind for step in self.steps}
        exact, faulty = bool(kinds & {"proved", "computed"}), "beware" in kinds
        earned = {PROVED: exact and not faulty, REFUTED: exact and faulty, NUMERIC: "numeric" in kinds}
        return earned.get(self.entry.status, True)


@dataclass(frozen=True)
class Chapter:
    """Called, it decorates a derivation. The function is named by the id, and its docstring opens it."""

    title: str
    introduction: str
    entries: list[Entry] = field(default_factory=list)

    def __call__(
        self, title: str, status: str = PROVED
    ) -> Callable[[Callable[[], Iterable[Step | str]]], Entry]:
        def register(derive: Callable[[], Iterable[Step | str]]) -> Entry:
            entry = Entry(derive.__name__.upper(), title, status, derive)
            self.entries.append(entry)
            self.entries.sort(key=lambda e: int(e.id[1:]))
            return entry

        return register
