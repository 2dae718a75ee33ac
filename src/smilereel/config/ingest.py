"""The settings for reading labels."""

import re

from pydantic import field_validator

from smilereel.config.score import DetectorName
from smilereel.config.section import Section, setting
from smilereel.expressions import TAKEN_COLUMNS


class IngestSettings(Section):
    exclude_sources: tuple[str, ...] = setting(
        (), "files or folders in data/labels, without suffix"
    )
    exclude_raters: tuple[str, ...] = setting((), "as in the `rater` column")
    expressions: tuple[str, ...] = setting((), "more label columns graded 0-5; each gets a GP")
    validation_share: float = setting(0.2, "of new faces; the gate judges on these", ge=0, le=0.45)
    test_share: float = setting(0.15, "of new faces; only ever reported", ge=0, le=0.45)
    detector: DetectorName = setting("yunet", "finds the labelled faces")

    @field_validator("expressions")
    @classmethod
    def _free_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in TAKEN_COLUMNS:
                raise ValueError("use lower-case names that are not already columns of smilereel's")
        return names
