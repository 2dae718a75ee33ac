"""When the schedule fires, by the parser that Prefect's scheduler runs."""

import asyncio
from datetime import datetime

from tzlocal import get_localzone_name

from smilereel.config.operations import CRON_HINT
from smilereel.errors import SmilereelError
from smilereel.workspace.layout import Workspace


def timezone(workspace: Workspace) -> str:
    return workspace.params.schedule.timezone or get_localzone_name() or "UTC"


def next_retrain(workspace: Workspace, after: datetime | None = None) -> datetime:
    return next_time(workspace.params.schedule.cron, timezone(workspace), after)


def next_time(cron: str, zone: str, after: datetime | None = None) -> datetime:
    """Give a schedule's next time, and refuse one that Prefect cannot read or never fires."""
    from prefect.server.schemas.schedules import CronSchedule

    try:
        schedule = CronSchedule(cron=cron, timezone=zone)
        [upcoming] = asyncio.run(schedule.get_dates(1, after or datetime.now().astimezone()))
    except ValueError:
        raise SmilereelError(
            f"schedule.cron cannot be {cron!r}: Prefect finds no time in it; {CRON_HINT}"
        ) from None
    return upcoming
