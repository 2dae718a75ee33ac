"""The settings for reading labels."""

import re
from typing import NamedTuple, Self

from pydantic import field_validator

from smilereel.config.score import DetectorName
from smilereel.config.section import Section, setting
from smilereel.expressions import HIDDEN, TAKEN_COLUMNS, TOP_GRADE


class Scale(NamedTuple):
    """The numbers that a rater gave to a neutral face and to a thrilled one."""

    neutral: float
    thrilled: float

    @classmethod
    def parse(cls, text: str) -> Self:
        number = r"(-?\d+(?:\.\d+)?)"
        match = re.fullmatch(rf"{number}\s*(?:-|\N{{EN DASH}}|to|\.\.)\s*{number}", text.strip())
        if not match or float(match[1]) == float(match[2]):
            raise ValueError("write a scale's two ends, as in 1-5; 0-5 takes grades as they are")
        return cls(float(match[1]), float(match[2]))

    def to_ours(self, number: float) -> float:
        return abs(number - self.neutral) * (TOP_GRADE / abs(self.thrilled - self.neutral))


OUR_SCALE = Scale(0, TOP_GRADE)


class IngestSettings(Section):
    exclude_sources: tuple[str, ...] = setting(
        (), "files or folders in data/labels, without suffix"
    )
    exclude_raters: tuple[str, ...] = setting((), "as in the `rater` column")
    expressions: tuple[str, ...] = setting((), "more label columns graded 0-5; each gets a GP")
    scales: dict[str, str] = setting({}, "by rater or source, as in {rater-2: 1-5}; 0-5 accepts")
    validation_share: float = setting(0.2, "of new faces; the gate judges on these", ge=0, le=0.45)
    test_share: float = setting(0.15, "of new faces; only ever reported", ge=0, le=0.45)
    detector: DetectorName = setting("yunet", "finds the labelled faces")

    @field_validator("scales")
    @classmethod
    def _two_ends(cls, scales: dict[str, str]) -> dict[str, str]:
        for text in scales.values():
            Scale.parse(text)
        return scales

    @field_validator("expressions")
    @classmethod
    def _free_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in {*TAKEN_COLUMNS, HIDDEN}:
                raise ValueError("use lower-case names that are not already columns of smilereel's")
        return names
