"""The schema of params.yaml. Every default lives here."""

from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from smilereel.errors import SmilereelError

Preset = Literal["default", "paper"]
DetectorName = Literal["yunet", "viola-jones"]
Descriptor = Literal["encoder", "phog", "lpq", "dense_phog", "mouth_phog", "mouth_lpq"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    def changed(self, **changes: Any) -> Self:
        """A checked copy. None leaves a setting as it is."""
        given = {key: value for key, value in changes.items() if value is not None}
        return self.checked(dict(self) | given, "setting ")

    @classmethod
    def checked(cls, values: object, where: str) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise SmilereelError(where + cls._explain(error.errors()[0])) from None

    @classmethod
    def _explain(cls, problem: Any) -> str:
        key = ".".join(map(str, problem["loc"])) or "the file"
        if problem["type"] == "model_type":
            return f"{key} should hold `key: value` lines"
        if problem["type"] != "extra_forbidden":
            reason = (
                problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            )
            return f"{key} cannot be {problem['input']!r}: {reason}"
        section: Any = cls
        for part in problem["loc"][:-1]:
            section = section.model_fields[part].annotation
        return f"{key} is not a setting; the keys here are {', '.join(section.model_fields)}"


def setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class ScoreSettings(Section):
    preset: Preset = setting("default", "`paper` uses no smoothing and takes the plain maximum")
    detector: DetectorName = setting("yunet", "or viola-jones, the papers' detector")
    detections_per_second: float = setting(3.0, "faces are tracked in between", gt=0)
    fps: float | None = setting(None, "frames scored per second; null scores every frame", gt=0)
    smoothing_seconds: float = setting(0.2, "changes briefer than this are noise", ge=0, le=10)
    alpha: float = setting(0.3, "weight lost by the face farthest from the centre", ge=0, lt=1)
    beta: float = setting(1.0, "paper 1's control factor; 1 keeps the 0-5 scale", ge=-8, le=8)
    summary_frames: int = setting(5, "frames in a summary", ge=1, le=100)
    landmarks: bool = setting(False, "add the 68 points to faces.csv")


class GraderSettings(Section):
    descriptors: tuple[Descriptor, ...] = setting(("encoder",), "see docs/method.md", min_length=1)
    components: int | None = setting(32, "principal components kept; null keeps all values", ge=1)
    link: bool = setting(True, "map the GP's output to the scale through a fitted curve")
    exact_up_to: int = setting(
        1000, "with more faces than this, use inducing points", ge=0, le=8000
    )
    inducing_points: int = setting(400, "faces that stand in for the rest", ge=10, le=4000)
    tuning_faces: int = setting(2000, "the most faces that tune the kernel", ge=10, le=8000)
    iterations: int = setting(40, "steps of tuning", ge=0)
    ard_penalty: float = setting(1.0, "pulls length scales together; 0 is the paper's ARD", ge=0)


PAPER_GRADER = GraderSettings.model_construct(
    descriptors=("phog", "lpq"),
    components=None,
    link=False,
    exact_up_to=4000,
    inducing_points=1000,
    tuning_faces=3500,
    iterations=30,
    ard_penalty=0.0,
)


class Params(Section):
    score: ScoreSettings = Field(default_factory=ScoreSettings, description="Scoring videos")

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            values = yaml.safe_load(path.read_bytes())
        except yaml.YAMLError as error:
            problem = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
            raise SmilereelError(f"{path}: not valid YAML: {problem}") from None
        return cls.checked(values or {}, f"{path}: ")
