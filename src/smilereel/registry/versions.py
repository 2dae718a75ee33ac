"""The model versions and the champion. These files are the truth; MLflow mirrors them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from pydantic import BaseModel

from smilereel.errors import DamagedError, SmilereelError
from smilereel.labels.values import TEST, VALIDATION
from smilereel.models.bundle import FILE_NAME
from smilereel.scoring.choice import STARTER, Champion, choose_model
from smilereel.storage import files
from smilereel.storage.records import Document
from smilereel.workspace.layout import Workspace

TRAINING, CARD, PICTURES = "training.json", "card.md", "pictures.txt"
UNTRAINED = "untrained.txt"  # in place of a model, when there are too few labels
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
    metrics: dict[str, dict[str, dict[str, float]]]  # by method, then split


def ranking(
    metrics: dict[str, dict[str, dict[str, float]]],
) -> tuple[str, dict[str, dict[str, float]]]:
    """The methods' smile figures, best first: on the test faces, or else the validation faces."""
    side = TEST if "mae" in metrics.get("gp", {}).get(TEST, {}) else VALIDATION
    judged = {name: sides[side] for name, sides in metrics.items() if "mae" in sides.get(side, {})}
    return side, dict(sorted(judged.items(), key=lambda pair: pair[1]["mae"]))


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
    """Oldest first, without the starter."""
    records = sorted(workspace.models.glob("[0-9]*.json"), key=lambda path: int(path.stem))
    return [Version.load(path) for path in records]


def add_version(workspace: Workspace, trained: Path) -> tuple[Version, bool]:
    """The version that holds this model, and whether it is new."""
    training, known = Training.load(trained / TRAINING), versions(workspace)
    if files.sha256(trained / FILE_NAME) != training.digest:
        raise SmilereelError(f"{trained} is damaged. Run `dvc repro --force train`.")
    same = next((version for version in known if version.training.digest == training.digest), None)
    # The starter is MLflow's version 1, so from 2 on the numbers agree with the registry's.
    version = same or Version(
        version=str(int(known[-1].version) + 1 if known else 2), training=training
    )
    folder = workspace.models / version.version
    if not (
        same
        and (folder / FILE_NAME).exists()
        and files.sha256(folder / FILE_NAME) == training.digest
    ):
        for name in (CARD, PICTURES, FILE_NAME):
            with files.replacing(folder / name) as aside:
                shutil.copyfile(trained / name, aside)
    if not same:
        version.record(workspace)  # last, as the record is what makes it a version
    return version, not same


def promote(workspace: Workspace, version: str) -> str:
    """A person's choice, which also ends the pause after a rollback."""
    version = STARTER if version == "1" else version.removeprefix("v")
    names = [STARTER, *(known.version for known in versions(workspace))]
    if version not in names:
        raise SmilereelError(f"There is no version {version}. There are: {', '.join(names)}.")
    with _turn(workspace):
        try:
            champion = Champion.of(workspace)
        except DamagedError:
            champion = Champion()
        _crown(workspace, champion.succeeded_by(version))
    return version


def promote_winner(workspace: Workspace, version: str, beaten: str) -> bool:
    """The gate's choice, which yields to whatever a person has done in the meantime."""
    with _turn(workspace):
        champion = Champion.of(workspace)
        if allowed := champion.version == beaten and not champion.paused:
            _crown(workspace, champion.succeeded_by(version))
    return allowed


def rollback(workspace: Workspace) -> str:
    with _turn(workspace):
        earlier = Champion.of(workspace).earlier
        if not earlier:
            raise SmilereelError("There is no earlier champion to go back to.")
        _crown(workspace, Champion(version=earlier[-1], earlier=earlier[:-1], paused=True))
    return earlier[-1]


def _crown(workspace: Workspace, champion: Champion) -> None:
    choose_model(champion.version, workspace=workspace)  # never a model that does not load
    champion.save(workspace.champion_file)


@contextmanager
def _turn(workspace: Workspace) -> Iterator[None]:
    with FileLock(workspace.state / "champion.lock"):
        yield
