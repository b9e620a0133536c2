"""Fact sheets and atlases. Each family is derived in a process of its own, with a clock on each quantity."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from typing import Any

from tqdm import tqdm

from infogeo_sym.algebra.lock import LOCK
from infogeo_sym.errors import InfoGeoError, InputError, LimitError
from infogeo_sym.report import sheet
from infogeo_sym.report.document import Markup, markup
from infogeo_sym.report.quantities import QUANTITIES, open_family
from infogeo_sym.report.sheet import ENTRIES, Part

SHEET_SECONDS, ATLAS_SECONDS = 20.0, 2.0  # of CPU time, for one quantity
SHEET_ROWS, ATLAS_ROWS = 400, 45  # lines, for one quantity
READING_SECONDS = 30.0  # at the least, to read a family and check its density


class _Bar(tqdm):
    monitor_interval = 0  # no watching thread, since this process forks


@dataclass
class Job:
    """One family, and as much of its sheet as is done. The part called "" is its definition."""

    source: str
    format: str
    seconds: float
    most_rows: int
    title: str = ""
    dimension: int = 0
    parts: dict[str, Part] = field(default_factory=dict)

    def waiting(self) -> list[str]:
        return [name for name in ("", *ENTRIES) if name not in self.parts]


def _allow(seconds: float) -> None:
    """Have the system end this process after so much CPU time. That stops FLINT too, as no exception can."""
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _obstacle(job: Job, name: str) -> str | None:
    """A quantity that `name` is built from and that was out of reach."""
    stops = ("refused", "unfinished")
    return next((need for need in ENTRIES[name].needs if job.parts[need].outcome in stops), None)


def _work(job: Job, pipe: Any, other_end: Any) -> None:
    """Send the job after each part that is added to it, or the refusal of the family itself."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and ends this process
    other_end.close()  # so that sending fails, and does not wait for ever, if the parent is gone
    page = markup(job.format)
    _allow(max(job.seconds, READING_SECONDS))
    try:
        manifold = open_family(job.source)
    except InfoGeoError as error:
        pipe.send((type(error), str(error)))
        return
    job.title, job.dimension = manifold.name or job.source, manifold.dimension
    for name in job.waiting():
        if not name:
            job.parts[name] = Part("closed", tuple(sheet.definition(manifold, page)))
        elif sheet.applies(manifold, name) and (need := _obstacle(job, name)):
            job.parts[name] = Part("unfinished", (need,))
        else:
            _allow(job.seconds)
            job.parts[name] = sheet.part(manifold, name, page, job.most_rows)
            _allow(job.seconds + 1)
        pipe.send(job)


def _timed_out(job: Job, status: int | None) -> None:
    """Record the part at which a process ended early."""
    name = job.waiting()[0]
    if status is None or status >= 0:  # a fault in the package, whose traceback has been printed
        raise RuntimeError(
            f"the process for {job.source} ended with status {status} at {name or 'the start'}"
        )
    if not name:
        raise LimitError(f"{job.source} was not read within the time allowed; raise --seconds")
    sentence = f"Not finished in {job.seconds:g} s of processor time;"
    page = markup(job.format)
    words = [sentence, page.code("--seconds"), "allows more."]
    if status != -signal.SIGPROF:
        words = [
            f"Not finished: the system ended the work with signal {-status}, as it does when memory runs out."
        ]
    job.parts[name] = sheet.remark(name, "unfinished", page, *words)


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Hold off Ctrl-C and other threads, so that a new process is never half started or born locked."""
    with LOCK, ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _run(jobs: list[Job], processes: int, done: Callable[[], Any]) -> None:
    """Fill in every job. A process that runs out of time is followed by one that skips that quantity."""
    queue = list(range(len(jobs)))[::-1]
    running: dict[Any, tuple[int, Any]] = {}
    try:
        while queue or running:
            while queue and len(running) < processes:
                ours, theirs = multiprocessing.Pipe(duplex=False)
                k = queue.pop()
                process = multiprocessing.Process(target=_work, args=(jobs[k], theirs, ours), daemon=True)
                with _undisturbed():
                    process.start()
                    running[ours] = k, process
                theirs.close()
            pipe: Any
            for pipe in wait(list(running)):
                k, process = running[pipe]
                try:
                    message = pipe.recv()
                except EOFError:
                    process.join()
                    del running[pipe]
                    pipe.close()
                    if jobs[k].waiting():
                        _timed_out(jobs[k], process.exitcode)
                    queue.append(k) if jobs[k].waiting() else done()
                    continue
                if not isinstance(message, Job):
                    kind, text = message
                    raise kind(f"in {jobs[k].source}: {text}" if len(jobs) > 1 else text)
                jobs[k] = message
    finally:
        for _, process in running.values():
            process.kill()
            process.join()


def _blocks(job: Job, page: Markup) -> list[str]:
    """The sections, and one last one for everything that was not attempted."""
    skipped = [
        name for name, part in job.parts.items() if part.outcome == "unfinished" and len(part.blocks) == 1
    ]
    blocks = [block for name, part in job.parts.items() if name not in skipped for block in part.blocks]
    if skipped:
        titles = "; ".join(page.text(QUANTITIES[name].title) for name in skipped)
        reason = "These are built from a quantity above that was refused or not finished:"
        blocks += [page.section("Not attempted", 2), page.paragraph(reason, f"{titles}.")]
    return blocks


def _summary(jobs: list[Job], page: Markup) -> str:
    names = ("metric", "cubic", "scalar_curvature", "entropy")
    words = {
        "open": "integral/sum",
        "absent": "none",
        "unfinished": "not reached",
        "closed": "closed form",
    }
    rows = [
        [page.text(job.title), str(job.dimension), *(words.get(o := job.parts[n].outcome, o) for n in names)]
        for job in jobs
    ]
    header = ["Family", "Dim.", *(QUANTITIES[name].title for name in names)]
    return page.table(header, rows, shares=(5, 1.2, 2.6, 2.6, 2.6, 2.6))


def report(
    sources: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    *,
    format: str = "latex",
    jobs: int | None = None,
    seconds: float | None = None,
    progress: bool = False,
) -> str:
    """A complete document: the fact sheet of one file or catalogue name, or the atlas of several.

    `jobs` is the number of processes, and `seconds` the CPU time allowed for each quantity.
    """
    page = markup(format)
    names = [os.fspath(s) for s in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    if not names or (jobs is not None and jobs < 1) or (seconds is not None and not 1e-3 <= seconds <= 1e6):
        raise InputError("a report needs a family, at least one job, and from 0.001 to 1,000,000 seconds")
    allowed, most_rows = (SHEET_SECONDS, SHEET_ROWS) if len(names) == 1 else (ATLAS_SECONDS, ATLAS_ROWS)
    work = [Job(name, format, seconds or allowed, most_rows) for name in names]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with _Bar(total=len(work), unit="family", disable=not progress) as bar:
        _run(work, jobs or cores, bar.update)
    conventions = [
        page.section("Conventions", 1 + (len(work) == 1), new_page=len(work) > 1),
        *sheet.conventions(page),
    ]
    if len(work) == 1:
        return page.document(page.text(work[0].title), [*_blocks(work[0], page), *conventions])
    blocks = [*conventions, page.section("Summary"), _summary(work, page)]
    for job in work:
        blocks += [page.section(page.text(job.title), new_page=True), *_blocks(job, page)]
    return page.document("An atlas of statistical manifolds", blocks, contents=True)
