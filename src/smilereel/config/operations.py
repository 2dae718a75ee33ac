"""The settings for rescoring, MLflow, notifications, the schedule and the servers."""

from zoneinfo import available_timezones

from pydantic import field_validator

from smilereel.config.section import Section, setting

CRON_HINT = "give minute, hour, day, month and weekday"


class RescoreSettings(Section):
    folders: tuple[str, ...] = setting((), "footage to score in place, besides data/videos")
    all: bool = setting(False, "have retrain also redo the results of older models")
    dask_scheduler: str | None = setting(None, "such as tcp://host:8786")
    validation_share: float = setting(0.25, "of the labelling queue, drawn at random", ge=0, le=1)
    drift_margin: float = setting(0.15, "alarm at this much more unscored or unsure", ge=0, le=1)


class TrackingSettings(Section):
    experiment: str = setting("smilereel", "MLflow experiment", min_length=1)
    model: str = setting("smilereel", "MLflow registered model", pattern=r"^[^/:@]+$")
    log_faces: bool = setting(False, "also log a picture of the worst-graded faces")


class NotifySettings(Section):
    urls: tuple[str, ...] = setting((), "Apprise addresses; $NAME is an environment variable")


class ScheduleSettings(Section):
    cron: str = setting("0 2 * * *", "when to retrain")
    timezone: str | None = setting(None, "such as Europe/London; null is this machine's")
    name: str = setting("smilereel", "of the Prefect deployment", pattern=r"^[^/%&<>]+$")
    sync: bool = setting(False, "workers clone and pull before a run, then commit and push")

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, cron: str) -> str:
        """Check only the shape. Prefect's parser, which scoring may not import, does the rest."""
        if len(cron.split()) < 5 and not cron.startswith("@"):
            raise ValueError(CRON_HINT)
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
    upload_megabytes: int = setting(500, "largest file that can be uploaded", ge=1)
