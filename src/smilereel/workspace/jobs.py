"""Run long work for the dashboard as `smilereel` commands, so that no page waits for it."""

import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

from smilereel.workspace.layout import Workspace


@dataclass(frozen=True)
class Job:
    arguments: tuple[str, ...]
    process: subprocess.Popen[bytes]
    log: Path

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def errors(self) -> list[str]:
        if not self.process.poll():
            return []
        lines = self.log.read_text(errors="replace").splitlines()
        ours = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        return ours or [f"It stopped unexpectedly; see {self.log}."]


_latest: dict[tuple[Path, tuple[str, ...]], Job] = {}


def start(workspace: Workspace, *arguments: str) -> None:
    """Start a command, unless the same command is running already."""
    if (earlier := _latest.get((workspace.root, arguments))) and earlier.running:
        return
    log = workspace.state / "logs" / f"{arguments[0]}-{uuid.uuid4().hex[:8]}.log"
    log.parent.mkdir(exist_ok=True)
    with log.open("wb") as output:
        command = [sys.executable, "-P", "-m", "smilereel", *arguments]
        process = subprocess.Popen(
            command, cwd=workspace.root, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    _latest[workspace.root, arguments] = Job(arguments, process, log)


def started(workspace: Workspace, command: str) -> list[Job]:
    root = workspace.root
    return [
        job for key, job in list(_latest.items()) if key[0] == root and job.arguments[0] == command
    ]
