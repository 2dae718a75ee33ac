"""The settings for scoring footage."""

from typing import Literal

from smilereel.config.section import Section, setting

Preset = Literal["default", "paper"]
DetectorName = Literal["yunet", "viola-jones"]


class ScoreSettings(Section):
    preset: Preset = setting("default", "`paper` uses no smoothing and takes the plain maximum")
    detector: DetectorName = setting("yunet", "or viola-jones, the papers' detector")
    detections_per_second: float = setting(3.0, "faces are tracked in between", gt=0)
    fps: float | None = setting(None, "frames scored per second; null scores every frame", gt=0)
    skim: bool = setting(False, "read only as much of a video as it takes to find its best moments")
    smoothing_seconds: float = setting(0.2, "changes briefer than this are noise", ge=0, le=10)
    alpha: float = setting(0.3, "weight lost by the face farthest from the centre", ge=0, lt=1)
    beta: float = setting(1.0, "paper 1's control factor; 1 keeps the 0-5 scale", ge=-8, le=8)
    summary_frames: int = setting(5, "frames in a summary", ge=1, le=100)
    landmarks: bool = setting(False, "add the 68 points to faces.csv")
    action_units: bool = setting(False, "add 12 action units and head pose to faces.csv")
    emotions: bool = setting(False, "add 8 apparent emotions to faces.csv")
    expression: str = setting("smile", "what the apex and summary are of")
