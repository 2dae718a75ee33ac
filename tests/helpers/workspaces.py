"""Workspaces, labels and servers for the tests of the retraining loop."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import cv2
import pandas as pd
import psutil
import yaml

from helpers.cli import BIN, environment, run
from smilereel.expressions import STAGES
from smilereel.processes import answers
from smilereel.registry.versions import versions
from smilereel.scoring.choice import Champion
from smilereel.workspace.layout import Workspace

GIT_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "test"), ("EMAIL", "test@localhost"))
}


def write_team_labels(folder, frames, grades):
    """A team that grades every face one stage higher than the starter does.

    It writes the stages' names, as numbers with no 0 would be held back as another scale.
    """
    (folder / "photos").mkdir(parents=True)
    rows = []
    for index, (frame, grade) in enumerate(zip(frames, grades, strict=True)):
        if pd.isna(grade):  # the face is hidden
            continue
        portrait = cv2.resize(frame[:, 270:630], (160, 160), interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(folder / f"photos/{index}.jpg"), portrait)
        rows.append((f"photos/{index}.jpg", STAGES[min(round(grade) + 1, 5)], "model"))
    pd.DataFrame(rows, columns=["image", "smile", "rater"]).to_csv(folder / "team.csv", index=False)
    return folder / "team.csv"


def set_params(root, **sections):
    params = yaml.safe_load((root / "params.yaml").read_text())
    for section, changes in sections.items():
        params[section] |= changes
    (root / "params.yaml").write_text(yaml.safe_dump(params))


def copy_workspace(root, to):
    def copy(source, target):
        is_never_rewritten = source.endswith(".py") or "/.dvc/cache/files/" in source
        (os.link if is_never_rewritten else shutil.copy2)(source, target)

    ignore = shutil.ignore_patterns("prefect", "btime")
    shutil.copytree(root, to, symlinks=True, ignore=ignore, copy_function=copy)
    return to


def models(root):
    """The records of the workspace's versions, after the starter."""
    records = {version.version: version.model_dump() for version in versions(Workspace(root))}
    return {"starter": {}} | records


def champion(root):
    return Champion.of(Workspace(root)).version


def registry(root):
    from mlflow import MlflowClient  # every test loads this file, and few need MLflow

    return MlflowClient(uri := f"sqlite:///{root}/mlflow.db", uri)


def git(root, *arguments):
    return run("git", *arguments, cwd=root, **GIT_IDENTITY).stdout


def publish(root, folder):
    """Push a workspace to new git and DVC remotes, and give the address to clone."""
    git(folder, "init", "--bare", "--initial-branch=main", "origin.git")
    run("dvc", "remote", "add", "--default", "store", folder / "store", cwd=root)
    git(root, "remote", "add", "origin", folder / "origin.git")
    git(root, "add", "--all")
    git(root, "commit", "-m", "Share")
    run("dvc", "push", cwd=root)
    git(root, "push", "origin", "main")
    return folder / "origin.git"


def wait_until(condition, seconds=150):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return outcome


def processes_in(root):
    inside = (
        p for p in psutil.process_iter(["cwd"]) if (p.info["cwd"] or "").startswith(str(root))
    )
    return [process for process in inside if process.pid != psutil.Process().pid]


@contextmanager
def background(program, *arguments, cwd, health=None, **env):
    """A program, and its output's file. Whatever is left of it is killed afterwards."""
    log = cwd.parent / f"{program}-{time.monotonic_ns()}.log"
    with log.open("w") as output:
        process = psutil.Popen(
            [BIN / program, *map(str, arguments)],
            cwd=cwd,
            env=environment(PYTHONUNBUFFERED=1, **env),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            # A shell's background job ignores Ctrl-C, and so would everything that it starts.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        if health:
            wait_until(lambda: answers(health) or process.poll() is not None)
            assert process.poll() is None, log.read_text()
        yield process, log
    finally:
        family = [*process.children(recursive=True), process] if process.poll() is None else []
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()
