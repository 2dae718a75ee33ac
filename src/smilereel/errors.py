"""Errors whose message is written for the user."""


class SmilereelError(Exception):
    """Something the user can put right. The message is one line and names the cause."""


class MediaError(SmilereelError):
    """A video or photo that cannot be read."""


class DamagedError(SmilereelError):
    """A stored file that cannot be understood."""


def check_format(found: object, newest: int, what: object) -> None:
    """Refuse stored data that a later release wrote, before any of it is misread."""
    if isinstance(found, int) and found > newest:
        raise SmilereelError(
            f"{what}: written in format {found}, and this smilereel reads up to format {newest}. "
            "Upgrade smilereel."
        )
