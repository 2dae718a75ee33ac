"""The ingested faces: what the ingest stage writes and training reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from smilereel.arrays import Bools, Floats, Image, Ints, Rows
from smilereel.errors import SmilereelError
from smilereel.faces.landmarks import Method
from smilereel.features.chips import Chips
from smilereel.geometry import CHIP, N_POINTS
from smilereel.labels.raters import Agreement

FACES, REJECTED, REPORT = "faces.parquet", "rejected.csv", "report.json"


class LabelReport(BaseModel):
    rows: int
    rejected: int
    excluded: int
    duplicates: int
    faces: int
    by_split: dict[str, int]
    by_target: dict[str, int]
    by_source: dict[str, int]
    by_rater: dict[str, int]
    by_source_and_stage: dict[str, list[int]]
    agreement: list[Agreement]
    warnings: list[str]

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        path = folder / REPORT
        return cls.model_validate_json(path.read_bytes()) if path.exists() else None


@dataclass(frozen=True, eq=False)
class Dataset:
    """A row per face: `face`, `picture`, `source`, `subject`, `group`, `split`, chips, labels."""

    table: pd.DataFrame

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / FACES).exists():
            raise SmilereelError(f"No faces in {folder} yet. Run `smilereel ingest` or `dvc pull`.")
        return cls(pd.read_parquet(folder / FACES))

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: Rows) -> Self:
        return type(self)(self.table.iloc[np.asarray(rows)])

    def head(self, count: int) -> Self:
        """The table is in order of hash, so this is a random sample."""
        return type(self)(self.table.head(count))

    def split(self, side: str) -> Self:
        return self[self.table["split"] == side]

    def labels(self, *targets: str) -> Floats:
        """(faces, targets), NaN where a face has no such label."""
        return np.asarray(self.table.reindex(columns=list(targets)), float)

    def having(self, *targets: str) -> Self:
        return self[np.asarray(~np.isnan(self.labels(*targets)).all(1))]

    @property
    def groups(self) -> Ints:
        return np.asarray(pd.factorize(self.table["group"], sort=True)[0])

    @property
    def is_fitted(self) -> Bools:
        """Whether each face has good landmarks. Format 1 kept no others."""
        return np.asarray(self.table.get("fitted", np.ones(len(self))), bool)

    def fitted(self) -> Self:
        return self[self.is_fitted]

    def chips(self, method: Method) -> Chips:
        pixels = self._pictures(f"{method}_pixels")
        coordinates = np.frombuffer(b"".join(self.table[f"{method}_shape"]), np.float32)
        shapes = coordinates.reshape(-1, N_POINTS, 2)
        crops = self._pictures("crop" if "crop" in self.table else "locator_pixels")  # in format 1
        return Chips(pixels, shapes, crops, self.is_fitted)

    def _pictures(self, column: str) -> Image:
        pixels = np.frombuffer(b"".join(self.table[column]), np.uint8)
        return pixels.reshape(-1, CHIP.side, CHIP.side)
