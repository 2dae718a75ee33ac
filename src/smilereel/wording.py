"""Numbers and names as people read them."""

import unicodedata


def folded(name: str) -> str:
    """A name without the differences of case and of Unicode form that nobody can see or means."""
    return unicodedata.normalize("NFC", name).casefold()


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clock(seconds: float) -> str:
    """1:02.5, or 1:01:02.5 past an hour."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02d}" if minutes >= 60 else str(minutes)
    return f"{hours}:{tenths / 10:04.1f}"
