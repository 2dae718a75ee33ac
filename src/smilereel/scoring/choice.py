"""Turn a model's name or path into the model."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Self

from smilereel.config.score import Preset
from smilereel.errors import SmilereelError
from smilereel.models.bundle import FILE_NAME, STARTERS, Bundle
from smilereel.storage import dvc_cache, files
from smilereel.storage.records import Document
from smilereel.workspace.layout import Workspace

STARTER = "starter"


class Champion(Document):
    """models/champion.json: the one file that says which model is in use."""

    REMEDY = "restore it from git, or run `smilereel models promote VERSION`"

    version: str = STARTER
    earlier: tuple[str, ...] = ()
    paused: bool = False  # by a rollback
    since: datetime | None = None  # these three are empty if nobody chose it, or in an older file
    by: str = ""
    why: str = ""

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        return cls.load(workspace.champion_file) if workspace.champion_file.exists() else cls()

    def succeeded_by(self, version: str) -> Self:
        earlier = self.earlier if version == self.version else (*self.earlier, self.version)
        return type(self)(version=version, earlier=earlier)


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    digest: str
    bundle: Bundle


def choose_model(
    name: str | Path | None, preset: Preset = "default", workspace: Workspace | None = None
) -> Model:
    """Load the named model; with no name, the preset's, the champion or else the starter."""
    if name is None:
        name = "paper" if preset == "paper" else "champion"
    if name == "champion":
        name = Champion.of(workspace).version if workspace else STARTER
    try:
        return _open(str(name), workspace)
    except SmilereelError:
        # A version that is damaged or gone may still be whole in the workspace's cache.
        if not (workspace and dvc_cache.restore(workspace.models / name, workspace.cached_files)):
            raise
    return _open(str(name), workspace)


def _open(name: str, workspace: Workspace | None) -> Model:
    path = _find(name, workspace)
    stat = path.stat()
    return _load(name, path.resolve(), (stat.st_size, stat.st_ctime_ns))


def _find(name: str, workspace: Workspace | None) -> Path:
    places = [Path(name) / FILE_NAME, Path(name)]
    if workspace:
        places.insert(0, workspace.models / name / FILE_NAME)
    if found := STARTERS.get(name) or next((path for path in places if path.is_file()), None):
        return found
    if workspace and (workspace.models / f"{name}.dvc").exists():
        raise SmilereelError(
            f"Model {name} is not on this machine yet. Run `dvc pull`. If the remote lacks it, "
            "whoever trained it should run `smilereel models list` and then `dvc push`."
        )
    raise SmilereelError(
        f"{name}: no such model. Give starter, paper, a promoted version or a {FILE_NAME} file."
    )


@lru_cache(maxsize=4)
def _load(name: str, path: Path, _stamp: tuple[int, int]) -> Model:
    return Model(name, files.sha256(path), Bundle.load(path))
