"""The whole of params.yaml."""

from pathlib import Path
from typing import Self

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from smilereel.config.ingest import IngestSettings
from smilereel.config.operations import (
    NotifySettings,
    RescoreSettings,
    ScheduleSettings,
    ServerSettings,
    TrackingSettings,
)
from smilereel.config.score import ScoreSettings
from smilereel.config.section import Section, section
from smilereel.config.train import GateSettings, TrainSettings
from smilereel.errors import SmilereelError


class Params(Section):
    score: ScoreSettings = section(ScoreSettings, "Scoring videos")
    ingest: IngestSettings = section(IngestSettings, "Reading labels")
    train: TrainSettings = section(TrainSettings, "Training a challenger")
    gate: GateSettings = section(GateSettings, "When a challenger replaces the champion")
    rescore: RescoreSettings = section(RescoreSettings, "Scoring the workspace's footage")
    tracking: TrackingSettings = section(TrackingSettings, "MLflow")
    notify: NotifySettings = section(NotifySettings, "News of a failure, a promotion or drift")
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
