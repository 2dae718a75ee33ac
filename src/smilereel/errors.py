"""Errors whose message is written for the user."""


class SmilereelError(Exception):
    """Something the user can put right. The message is one line and names the cause."""


class MediaError(SmilereelError):
    """A video or photo that cannot be read."""


class InputError(SmilereelError, TypeError):
    """Something given to a function that is not of a kind that it takes."""


class DamagedError(SmilereelError):
    """A stored file that cannot be understood."""


class IncompleteError(SmilereelError):
    """A job that did what it could, with a problem for each part that failed."""

    SHOWN = 20

    def __init__(self, problems: list[str]) -> None:
        more = len(problems) - self.SHOWN
        shown = [*problems[: self.SHOWN], f"And {more:,} more."] if more > 0 else problems
        super().__init__("\n".join(shown))
        self.problems = problems


def problems_of(error: BaseException) -> list[str]:
    """Put an error into words, a line for each problem."""
    if isinstance(error, IncompleteError):
        return error.problems
    if isinstance(error, OSError) and error.strerror:
        return [f"{error.filename}: {error.strerror}" if error.filename else error.strerror]
    if isinstance(error, SmilereelError | OSError):
        return [str(error)]
    return [repr(error) if isinstance(error, Exception) else "It was interrupted."]


def check_format(found: object, newest: int, what: object) -> None:
    """Refuse stored data that a later release wrote, before any of it is misread."""
    if isinstance(found, int) and found > newest:
        raise SmilereelError(
            f"{what}: written in format {found}, and this smilereel reads up to format {newest}. "
            "Upgrade smilereel."
        )
