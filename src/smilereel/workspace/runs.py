"""One run at a time, and a record of each for the dashboard.

Prefect cannot give the dashboard this record: without `smilereel up` its server stops with the
run, and it shows a killed run as running for good.
"""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

import psutil
from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from smilereel.errors import SmilereelError, problems_of
from smilereel.storage import files
from smilereel.workspace.layout import Workspace
from smilereel.workspace.notify import notify

KEPT = 500
UNATTENDED = ("retrain", "rescore")  # the kinds whose failure is news
State = Literal["running", "done", "failed"]


class BusyError(SmilereelError):
    """Another run holds the workspace."""


class Owner(BaseModel):
    pid: int
    born: float  # process ids are used again

    @classmethod
    def this_process(cls) -> Self:
        return cls(pid=psutil.Process().pid, born=psutil.Process().create_time())

    def is_alive(self) -> bool:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            return abs(process.create_time() - self.born) < 2 and process.status() != "zombie"
        return False


class Run(BaseModel):
    kind: str
    id: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])
    owner: Owner = Field(default_factory=Owner.this_process)
    started: datetime = Field(default_factory=lambda: datetime.now(UTC))
    state: State = "running"
    notes: list[str] = []
    problems: list[str] = []  # what failed alone, or what stopped the run
    drift: dict[str, float] = {}

    def path(self, workspace: Workspace) -> Path:
        return workspace.state / "runs" / f"{self.started:%Y%m%d-%H%M%S-%f}-{self.id}.json"

    def save(self, workspace: Workspace) -> None:
        files.write(self.path(workspace), self.model_dump_json())


_current: dict[Path, Run] = {}


@contextmanager
def operation(workspace: Workspace, kind: str, exclusive: bool = True) -> Iterator[Run]:
    """Record a run, and with `exclusive` lock the workspace. Inside another, it joins that one."""
    if workspace.root in _current:
        yield _current[workspace.root]
        return
    with ExitStack() as stack:
        if exclusive:
            stack.enter_context(locked(workspace))
        run = _current[workspace.root] = Run(kind=kind)
        stack.callback(_current.pop, workspace.root)
        run.save(workspace)
        try:
            yield run
            run.state = "done"
        except BaseException as error:
            run.state = "failed"
            run.problems += problems_of(error)
            if kind in UNATTENDED and isinstance(error, Exception):
                with suppress(SmilereelError):  # params.yaml itself may be the problem
                    notify(workspace, "failure", f"{kind} failed", str(error))
            raise
        finally:
            with suppress(OSError):  # a full disk must not hide the error that it caused
                run.save(workspace)
                for old in _records(workspace)[KEPT:]:
                    old.unlink(missing_ok=True)


def say(workspace: Workspace, note: str) -> None:
    """Tell the terminal and the run's record."""
    print(note, flush=True)
    if run := _current.get(workspace.root):
        run.notes.append(note)
        run.save(workspace)


def history(workspace: Workspace, most: int = KEPT) -> list[Run]:
    """List the runs, newest first."""
    runs = []
    for path in _records(workspace)[:most]:
        with suppress(FileNotFoundError):
            run = Run.model_validate_json(path.read_bytes())
            if run.state == "running" and not run.owner.is_alive():
                run.state = "failed"
                run.problems.append("It was killed before it finished.")
            runs.append(run)
    return runs


def _records(workspace: Workspace) -> list[Path]:
    return sorted(workspace.state.glob("runs/[0-9]*.json"), reverse=True)


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Hold the workspace by an operating system lock, which ends with the process."""
    lock = FileLock(workspace.state / "retrain.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise BusyError(
            "Another run is already working in this workspace; this one did nothing."
        ) from None
    try:
        yield
    finally:
        lock.release()
