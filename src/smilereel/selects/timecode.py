"""SMPTE timecode: the label of each frame, with or without dropped numbers."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

LABEL = re.compile(r"(\d\d):(\d\d):(\d\d)[:;.](\d+)")


@dataclass(frozen=True)
class Clock:
    rate: Fraction
    drop_frame: bool = False

    @classmethod
    def like(cls, label: str | None, rate: Fraction) -> Self:
        """A clock at this rate that drops numbers if the label does and the rate can."""
        can_drop = rate.denominator > 1 and math.ceil(rate) % 30 == 0
        return cls(rate, can_drop and ";" in (label or ""))

    @property
    def timebase(self) -> int:
        return math.ceil(self.rate)

    @property
    def _dropped(self) -> int:
        """How many numbers are skipped at the start of each minute but every tenth."""
        return self.timebase // 15 if self.drop_frame else 0

    def frame_of(self, label: str | None, shot_at: Fraction) -> int:
        """The frame whose label on this clock is the camera's, as nearly as the rates allow."""
        fields = LABEL.fullmatch(label or "")
        if not fields:
            return 0
        hours, minutes, seconds, frames = map(int, fields.groups())
        frames = min(frames * self.timebase // math.ceil(shot_at), self.timebase - 1)
        minutes += 60 * hours
        skipped = self._dropped * (minutes - minutes // 10)
        return (60 * minutes + seconds) * self.timebase + frames - skipped

    def label(self, frame: int) -> str:
        tens, rest = divmod(frame, 600 * self.timebase - 9 * self._dropped)
        short_minutes = max(rest - self._dropped, 0) // (60 * self.timebase - self._dropped)
        seconds, frames = divmod(frame + self._dropped * (9 * tens + short_minutes), self.timebase)
        time = f"{seconds // 3600 % 24:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"
        return f"{time}{';' if self.drop_frame else ':'}{frames:02d}"
