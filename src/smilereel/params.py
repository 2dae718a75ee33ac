"""The schema of params.yaml. Every default lives here."""

import re
from datetime import datetime
from pathlib import Path
from typing import Literal, Self
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from pydantic import field_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from smilereel.errors import SmilereelError
from smilereel.expressions import TAKEN_COLUMNS
from smilereel.settings import Section, section, setting

Preset = Literal["default", "paper"]
DetectorName = Literal["yunet", "viola-jones"]
Descriptor = Literal[
    "encoder", "phog", "lpq", "dense_phog", "mouth_phog", "mouth_lpq",
    "spts", "pix_sapp", "pix_capp", "lbp_sapp", "lbp_capp",
]  # fmt: skip
FOUR_WAYS: tuple[Descriptor, ...] = ("pix_capp", "pix_sapp", "lbp_capp", "lbp_sapp")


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
    action_units: bool = setting(False, "add 12 action units and head pose to faces.csv")
    emotions: bool = setting(False, "add 8 apparent emotions to faces.csv")
    expression: str = setting("smile", "what the apex and summary are of")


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


class SvmSettings(Section):
    descriptors: tuple[Descriptor, ...] = setting(
        ("encoder", *FOUR_WAYS, "spts"), "each SVM takes the one that validates best", min_length=1
    )
    c: float = setting(1.0, "the SVMs' penalty for a face on the wrong side", gt=0)


class TrainSettings(Section):
    preset: Preset = setting("default", "`paper` trains the published recipe, whatever is below")
    prior: Literal["starter", "none"] = setting("starter", "build on the starter, or on nothing")
    rivals: bool = setting(True, "also fit KPLS, PLS and SVR, for comparison")
    grader: GraderSettings = section(GraderSettings, "The Gaussian Process")
    svm: SvmSettings = section(SvmSettings, "Action units and emotions")

    def resolved(self) -> Self:
        """With the preset's settings spelt out."""
        if self.preset != "paper":
            return self
        return self.changed(
            prior="none", grader=PAPER_GRADER, svm=self.svm.changed(descriptors=FOUR_WAYS)
        )


class GateSettings(Section):
    automatic: bool = setting(True, "false leaves a winner waiting for `smilereel models promote`")
    confidence: float = setting(0.95, "share of resamples a challenger must win", ge=0.5, lt=1)
    fewest_faces: int = setting(30, "validation faces needed for any verdict", ge=2)
    stage_faces: int = setting(20, "a stage with this many validation faces ...", ge=1)
    stage_worsening: float = setting(0.15, "... may get no worse than this", ge=0)


class RescoreSettings(Section):
    folders: tuple[str, ...] = setting((), "footage to score in place, besides data/videos")
    all: bool = setting(False, "have retrain also redo the results of older models")
    dask_scheduler: str | None = setting(None, "such as tcp://host:8786")
    validation_share: float = setting(0.25, "of the labelling queue, drawn at random", ge=0, le=1)


class TrackingSettings(Section):
    experiment: str = setting("smilereel", "MLflow experiment", min_length=1)
    model: str = setting("smilereel", "MLflow registered model", pattern=r"^[^/:@]+$")
    log_faces: bool = setting(False, "also log a picture of the worst-graded faces")


class ScheduleSettings(Section):
    cron: str = setting("0 2 * * *", "when to retrain")
    timezone: str | None = setting(None, "such as Europe/London; null is this machine's")
    name: str = setting("smilereel", "of the Prefect deployment", pattern=r"^[^/%&<>]+$")
    sync: bool = setting(False, "workers clone and pull before a run, then commit and push")

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, cron: str) -> str:
        try:
            CronSim(cron, datetime.now())
        except CronSimError as error:
            raise ValueError(f"{error}; give minute, hour, day, month and weekday") from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _is_zone(cls, zone: str | None) -> str | None:
        if zone and zone not in available_timezones():
            raise ValueError("give a zone's name, such as Europe/London or UTC")
        return zone


class ServerSettings(Section):
    prefect_port: int = setting(
        4200, "if a port is taken, the next free one is used", ge=1, le=65000
    )
    mlflow_port: int = setting(5000, "MLflow's UI", ge=1, le=65000)
    dashboard_port: int = setting(8501, "the review dashboard", ge=1, le=65000)
    dashboard_address: str = setting("127.0.0.1", "any other needs sign-in: see docs/dashboard.md")
    editors: tuple[str, ...] = setting(
        (), "with sign-in, the e-mail addresses that may change things"
    )
    upload_megabytes: int = setting(500, "largest upload; it is held in memory", ge=1)


class Params(Section):
    score: ScoreSettings = section(ScoreSettings, "Scoring videos")
    ingest: IngestSettings = section(IngestSettings, "Reading labels")
    train: TrainSettings = section(TrainSettings, "Training a challenger")
    gate: GateSettings = section(GateSettings, "When a challenger replaces the champion")
    rescore: RescoreSettings = section(RescoreSettings, "Scoring the workspace's footage")
    tracking: TrackingSettings = section(TrackingSettings, "MLflow")
    schedule: ScheduleSettings = section(ScheduleSettings, "Scheduled retraining")
    servers: ServerSettings = section(ServerSettings, "`smilereel up` and `smilereel dashboard`")

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            values = YAML(typ="safe", pure=True).load(path.read_bytes())  # as DVC reads it
        except MarkedYAMLError as error:
            where = f"at line {error.problem_mark.line + 1}"
            raise SmilereelError(f"{path}: not valid YAML: {error.problem}, {where}") from None
        except YAMLError:
            raise SmilereelError(f"{path}: not text; save it as UTF-8") from None
        return cls.checked(values or {}, f"{path}: ")
