"""Where a workspace keeps things."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from smilereel.errors import SmilereelError
from smilereel.params import Params


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> Self | None:
        """The workspace that holds `folder`. Other DVC projects have a params.yaml too."""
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

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def champion_file(self) -> Path:
        return self.models / "champion.json"

    @property
    def results(self) -> Path:
        return self.root / "results"
