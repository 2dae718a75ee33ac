"""When the schedule next fires."""

from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim
from tzlocal import get_localzone_name

from smilereel.workspace.layout import Workspace


def timezone(workspace: Workspace) -> str:
    return workspace.params.schedule.timezone or get_localzone_name() or "UTC"


def next_retrain(workspace: Workspace) -> datetime:
    return next(
        CronSim(workspace.params.schedule.cron, datetime.now(ZoneInfo(timezone(workspace))))
    )
