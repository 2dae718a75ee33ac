"""Turn a model's name or path into the model."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from smilereel import files
from smilereel.errors import SmilereelError
from smilereel.models.bundle import FILE_NAME, STARTERS, Bundle
from smilereel.params import Preset
from smilereel.workspace import Workspace


@dataclass(frozen=True)
class Model:
    name: str
    digest: str
    bundle: Bundle


def choose_model(
    name: str | Path | None, preset: Preset = "default", workspace: Workspace | None = None
) -> Model:
    """With no name: the preset's model, else the workspace's champion, else the starter."""
    if name is None:
        name = "paper" if preset == "paper" else "champion"
    if name == "champion":
        name = champion_version(workspace) if workspace else "starter"
    path = _find(str(name), workspace)
    stat = path.stat()
    return _load(str(name), path.resolve(), (stat.st_size, stat.st_ctime_ns))


def champion_version(workspace: Workspace) -> str:
    path = workspace.champion_file
    try:
        return str(json.loads(path.read_bytes())["version"]) if path.exists() else "starter"
    except (ValueError, KeyError, TypeError):
        raise SmilereelError(
            f"{path}: damaged. Restore it from git, or run `smilereel models promote VERSION`."
        ) from None


def _find(name: str, workspace: Workspace | None) -> Path:
    places = [Path(name) / FILE_NAME, Path(name)]
    if workspace:
        places.insert(0, workspace.models / name / FILE_NAME)
    if found := STARTERS.get(name) or next((path for path in places if path.is_file()), None):
        return found
    if workspace and (workspace.models / f"{name}.dvc").exists():
        raise SmilereelError(f"Model {name} is not on this machine yet. Run `dvc pull`.")
    raise SmilereelError(
        f"{name}: no such model. Give starter, paper, a promoted version or a {FILE_NAME} file."
    )


@lru_cache(maxsize=4)
def _load(name: str, path: Path, _stamp: tuple[int, int]) -> Model:
    return Model(name, files.sha256(path), Bundle.load(path))
