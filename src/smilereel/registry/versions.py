"""The model versions and the champion. These files are the truth; MLflow mirrors them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from pydantic import BaseModel

from smilereel.errors import DamagedError, SmilereelError
from smilereel.models.bundle import FILE_NAME
from smilereel.registry.metrics import Metrics
from smilereel.scoring.choice import STARTER, Champion, choose_model
from smilereel.storage import files
from smilereel.storage.records import Document
from smilereel.workspace.layout import Workspace

TRAINING, CARD, PICTURES = "training.json", "card.md", "pictures.txt"
FIGURE_4, MISTAKES = "figure4.png", "mistakes.csv"
UNTRAINED = "untrained.txt"  # in place of a model, when there are too few labels
BY_THE_GATE, BY_COMMAND = "the automatic check", "someone at the command line"
# Among a merged version's parameters: the challenger whose winning parts it has, and the champion.
MERGED_FROM, MERGED_ONTO = "merged.from", "merged.onto"
Outcome = Literal["promoted", "refused", "waiting", "ready"]


class Training(Document):
    """Where a model came from, and how it did."""

    digest: str
    finished: datetime
    data_hash: str
    git_commit: str
    mlflow_run: str
    mlflow_experiment: str
    params: dict[str, Any]
    faces: dict[str, int]  # by split
    by_source: dict[str, int]
    by_rater: dict[str, int]
    metrics: Metrics


class Decision(BaseModel):
    """`waiting` is for a person; `ready` is a winner that the next retrain will promote."""

    outcome: Outcome
    reason: str
    against: str
    at: datetime
    basis: str  # the data and the gate's settings; if either changes, it is judged again


class Version(Document):
    version: str
    training: Training
    decision: Decision | None = None

    def record(self, workspace: Workspace) -> None:
        self.save(workspace.models / f"{self.version}.json")


def versions(workspace: Workspace) -> list[Version]:
    """List the versions, oldest first and without the starter."""
    records = sorted(workspace.models.glob("[0-9]*.json"), key=lambda path: int(path.stem))
    return [Version.load(path) for path in records]


def merged_from(workspace: Workspace, challenger: Version) -> Version | None:
    """Give the latest version that holds a challenger's winning parts."""
    for version in reversed(versions(workspace)):
        if version.training.params.get(MERGED_FROM) == challenger.version:
            return version
    return None


def add_version(workspace: Workspace, trained: Path) -> tuple[Version, bool]:
    """Give the version that holds the model in `trained`, and whether it is new."""
    training = Training.load(trained / TRAINING)
    if not _holds(trained, training):
        raise SmilereelError(f"{trained} is damaged. Run `dvc repro --force train`.")
    known = versions(workspace)
    same = next((version for version in known if version.training.digest == training.digest), None)
    # The starter is MLflow's version 1, so from 2 on the numbers agree with the registry's.
    number = int(known[-1].version) + 1 if known else 2
    version = same or Version(version=str(number), training=training)
    folder = workspace.models / version.version
    if not (same and _holds(folder, training)):
        copy_version_files(trained, folder)
    if not same:
        version.record(workspace)  # last, as the record is what makes it a version
    return version, not same


def copy_version_files(trained: Path, folder: Path) -> None:
    """Copy what a version keeps of a training folder, the model last."""
    for name in (CARD, PICTURES, FIGURE_4, FILE_NAME):
        if (trained / name).exists():
            with files.replacing(folder / name) as aside:
                shutil.copyfile(trained / name, aside)


def _holds(folder: Path, training: Training) -> bool:
    model = folder / FILE_NAME
    return model.exists() and files.sha256(model) == training.digest


def version_named(workspace: Workspace, name: str) -> str:
    """Give the version that a person means by `name`, such as 3 for v3."""
    version = STARTER if name == "1" else name.removeprefix("v")
    names = [STARTER, *(known.version for known in versions(workspace))]
    if version not in names:
        raise SmilereelError(f"There is no version {version}. There are: {', '.join(names)}.")
    return version


def promote(
    workspace: Workspace, version: str, by: str = "", why: str = "", seen: Champion | None = None
) -> str:
    """Make a version the champion by a person's choice, and end any pause after a rollback.

    `seen` is the champion that the person was shown. If it has changed since, nothing is done.
    """
    version = version_named(workspace, version)
    with _champion_lock(workspace):
        try:
            champion = _as_seen(workspace, seen)
        except DamagedError:
            champion = Champion()
        _set_champion(workspace, champion.succeeded_by(version), by, why)
    return version


def promote_winner(workspace: Workspace, version: str, beaten: str) -> bool:
    """Make the gate's winner the champion, unless a person has chosen in the meantime."""
    with _champion_lock(workspace):
        champion = Champion.of(workspace)
        if allowed := champion.version == beaten and not champion.paused:
            _set_champion(workspace, champion.succeeded_by(version), BY_THE_GATE, "")
    return allowed


def rollback(
    workspace: Workspace, by: str = "", why: str = "", seen: Champion | None = None
) -> str:
    """Go back to the champion before, and pause automatic promotion."""
    with _champion_lock(workspace):
        earlier = _as_seen(workspace, seen).earlier
        if not earlier:
            raise SmilereelError("There is no earlier champion to go back to.")
        previous = Champion(version=earlier[-1], earlier=earlier[:-1], paused=True)
        _set_champion(workspace, previous, by, why)
    return earlier[-1]


def _as_seen(workspace: Workspace, seen: Champion | None) -> Champion:
    champion = Champion.of(workspace)
    if seen not in (None, champion):
        name = "the starter" if champion.version == STARTER else f"version {champion.version}"
        raise SmilereelError(
            f"Nothing was changed: since you looked, {champion.by or 'someone'} has put {name} "
            "in use."
        )
    return champion


def _set_champion(workspace: Workspace, champion: Champion, by: str, why: str) -> None:
    choose_model(champion.version, workspace=workspace)  # never a model that does not load
    choice = {"since": datetime.now(UTC), "by": by or BY_COMMAND, "why": why}
    champion.model_copy(update=choice).save(workspace.champion_file)


@contextmanager
def _champion_lock(workspace: Workspace) -> Iterator[None]:
    with FileLock(workspace.state / "champion.lock"):
        yield
