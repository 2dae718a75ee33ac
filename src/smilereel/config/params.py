"""The whole of params.yaml."""

from functools import lru_cache
from pathlib import Path
from typing import Any, Self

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
            values = _parsed(path.read_bytes())
        except MarkedYAMLError as error:
            where = f"at line {error.problem_mark.line + 1}"
            raise SmilereelError(f"{path}: not valid YAML: {error.problem}, {where}") from None
        except YAMLError:
            raise SmilereelError(f"{path}: not text; save it as UTF-8") from None
        return cls.checked(values or {}, f"{path}: ")


@lru_cache(maxsize=8)
def _parsed(text: bytes) -> Any:
    """Parse as DVC does. That parser is slow, and every flow and page reads the file again."""
    return YAML(typ="safe", pure=True).load(text)
