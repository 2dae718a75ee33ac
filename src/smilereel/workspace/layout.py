"""Where a workspace keeps things."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from smilereel.config.params import Params
from smilereel.errors import SmilereelError


class _Place:
    def __init__(self, relative: str) -> None:
        self._relative = relative

    def __get__(self, workspace: Workspace, owner: type) -> Path:
        return workspace.root / self._relative


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> Self | None:
        """Find the workspace that holds `folder`. Other DVC projects have a params.yaml too."""
        folder = folder.resolve()
        for root in (folder, *folder.parents):
            pipeline = root / "dvc.yaml"
            if pipeline.is_file() and b"smilereel ingest" in pipeline.read_bytes():
                return cls(root)
        return None

    @classmethod
    def current(cls) -> Self:
        if workspace := cls.around(Path.cwd()):
            return workspace
        raise SmilereelError(
            f"{Path.cwd()} is not a workspace. Make one with `smilereel init DIR`."
        )

    @cached_property
    def params(self) -> Params:
        return Params.read(self.root / "params.yaml")

    models = _Place("models")
    champion_file = _Place("models/champion.json")
    labels = _Place("data/labels")
    videos = _Place("data/videos")
    faces = _Place("data/faces")
    splits = _Place("data/splits.csv")
    forgotten = _Place("data/forgotten.txt")
    trained = _Place("data/trained")
    metrics = _Place("metrics")
    results = _Place("results")
    reviews = _Place("reviews")
    cached_files = _Place(".dvc/cache/files/md5")

    @property
    def home(self) -> Path:
        """The workspace proper, when this one is the temporary copy made by `dvc exp run`."""
        parts = self.root.parts
        return Path(*parts[: parts.index(".dvc")]) if ".dvc" in parts else self.root

    @property
    def state(self) -> Path:
        """What belongs to this machine alone: caches, locks and logs."""
        state = self.home / ".smilereel"
        state.mkdir(exist_ok=True)
        return state

    @property
    def mlflow_database(self) -> Path:
        return self.home / "mlflow.db"

    @property
    def footage(self) -> list[Path]:
        return [
            self.videos,
            *(self.root / Path(f).expanduser() for f in self.params.rescore.folders),
        ]
