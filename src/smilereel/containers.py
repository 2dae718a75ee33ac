"""A base for typed containers of arrays, such as the faces of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smilereel.arrays import Rows


@dataclass(frozen=True, eq=False)
class Arrays:
    """Named arrays that have the same rows. A subclass names them as its fields."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Rows | list[int] | slice) -> Self:
        return type(self)(*(values[rows] for values in vars(self).values()))

    def with_rows(self, rows: Rows, new: Self) -> Self:
        """A copy in which `new` replaces those rows."""
        order = np.arange(len(self))
        order[rows] = len(self) + np.arange(len(new))
        return self.join([self, new])[order]
