"""Score the dashboard's backlog in a process of its own, for as long as the dashboard runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from smilereel import processes
from smilereel.errors import SmilereelError
from smilereel.media.sources import Source, real
from smilereel.pipeline.rescore import report_drift
from smilereel.results.result import Report
from smilereel.review.queue import build_queue
from smilereel.scoring.choice import Champion
from smilereel.workspace import backlog, footage
from smilereel.workspace.backlog import Ticket
from smilereel.workspace.layout import Workspace

MOST_TRIES = 3  # after which footage that keeps killing the worker is set aside
IDLE_SECONDS, AFTER_CRASH_SECONDS = 0.5, 5


@contextmanager
def working(root: Path) -> Iterator[None]:
    """Start a worker whenever footage is waiting, until the block ends."""
    stopped = threading.Event()
    thread = threading.Thread(target=_supervise, args=(Workspace(root), stopped), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


def _supervise(workspace: Workspace, stopped: threading.Event) -> None:
    logs = workspace.state / "logs"
    while not stopped.wait(IDLE_SECONDS):
        if not backlog.waiting(workspace):
            continue
        with processes.server("Scoring", [__name__], workspace.root, logs) as worker:
            while worker.process.poll() is None and not stopped.wait(IDLE_SECONDS):
                pass
        if worker.process.returncode:
            stopped.wait(AFTER_CRASH_SECONDS)


def score_backlog(root: Path) -> None:
    """Score all that waits. One worker runs at a time, though two dashboards share a workspace."""
    reports = []
    with FileLock(Workspace(root).state / "backlog.lock"):
        while waiting := backlog.waiting(Workspace(root)):
            path, tickets = next(iter(waiting.items()))
            if report := _score(Workspace(root), path, tickets):
                reports.append(report)
    if reports:
        build_queue(Workspace(root))
        report_drift(Workspace(root), reports)


def _score(workspace: Workspace, path: Path, tickets: list[Ticket]) -> Report | None:
    tries = max(ticket.tries for ticket in tickets) + 1
    for ticket in tickets:
        ticket.change(workspace, tries=tries)
    try:
        if tries > MOST_TRIES:
            raise SmilereelError(f"{path}: scoring was cut short {MOST_TRIES} times")
        model = Champion.of(workspace).version
        scored = footage.score_source(workspace, _source(workspace, path), model, everything=True)
        if scored.problem and not scored.report:
            raise SmilereelError(scored.problem)
    except SmilereelError as error:
        for ticket in tickets:
            ticket.change(workspace, problem=str(error))
        return None
    for ticket in tickets:
        ticket.close(workspace)
    return scored.report


def _source(workspace: Workspace, path: Path) -> Source:
    """Name footage as `smilereel rescore` would, so that both file its result in one place."""
    for source in footage.find_footage(workspace)[0]:
        if real(source.path) == real(path):
            return source
    return footage.source_at(path, Path(path.stem))


if __name__ == "__main__":
    score_backlog(Workspace.current().root)
