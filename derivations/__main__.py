"""`python -m derivations`: run every derivation, print the counts and write the book."""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter
from collections.abc import Sequence

import infogeo_sym as ig
from derivations.book import book
from derivations.chapter import STATUSES, Outcome
from derivations.contents import CHAPTERS
from infogeo_sym.report.document import check_writable, write_file


def mutate(outcome: Outcome, tally: Counter[str]) -> list[str]:
    """Count the verdicts on the mutants of each proved equation, and list the false ones that were proved."""
    unsound = []
    for step in outcome.steps:
        if step.mutants:
            tally["equations"] += 1
            for mutant in step.mutants():
                tally[mutant.verdict.status if mutant.sound else "unsound"] += 1
                if not mutant.sound:
                    unsound.append(f"{step.statement}: a false mutant ({mutant.kind}) was proved")
    return unsound


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status is 0 if all came out as expected, 1 after any surprise, and 2 for bad arguments."""
    parser = argparse.ArgumentParser(prog="python -m derivations", description=__doc__.partition(": ")[2])
    parser.add_argument("ids", nargs="*", metavar="ID", help="entries or chapters, as C18 or B; default: all")
    parser.add_argument("--output", metavar="FILE", help="default: derivations.tex, and no file with IDs")
    parser.add_argument("--mutate", action="store_true", help="also perturb every proved equation")
    options = parser.parse_args(arguments)
    wanted = {name.upper() for name in options.ids}
    entries = [entry for chapter in CHAPTERS for entry in chapter.entries]
    if unknown := wanted - {name for entry in entries for name in (entry.id, entry.id[0])}:
        known = ", ".join(f"{c.entries[0].id} to {c.entries[-1].id}" for c in CHAPTERS)
        parser.error(f"there is no entry {min(unknown)}; the ids are {known}")
    output = options.output or (None if wanted else "derivations.tex")
    try:
        if output:
            check_writable(output)
    except ig.InputError as error:
        parser.error(str(error))

    outcomes, failed = [], 0
    tally: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for entry in (e for e in entries if not wanted or wanted & {e.id, e.id[0]}):
        start = time.process_time()
        outcomes.append(outcome := entry.run())
        surprises = outcome.surprises + (mutate(outcome, tally) if options.mutate else [])
        failed += bool(surprises)
        counts[entry.status] += not surprises
        status = "SURPRISE" if surprises else entry.status
        line = f"{entry.id:4}{status:20}{time.process_time() - start:5.1f} s  {entry.title}"
        print("\n      ".join([line, *surprises]), file=sys.stderr, flush=True)

    print(f"{len(outcomes)} entries:", *(f"{counts[s]} {s}," for s in STATUSES), f"{failed} with a surprise")
    if options.mutate:
        print(
            f"mutants of {tally['equations']} equations: {tally['refuted']} refuted, {tally['undecided']} "
            f"undecided, {tally['proved']} proved and true, {tally['unsound']} proved though false"
        )
    if output:
        write_file(output, book(CHAPTERS, outcomes))
        print(f"wrote {output}")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
