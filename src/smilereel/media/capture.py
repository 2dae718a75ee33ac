"""When a photo or video was taken. A time has a zone only if its file says which."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import PIL.Image
from PIL.ExifTags import IFD, Base

from smilereel.media.photo import FORMATS

EXIF_TIME = "%Y:%m:%d %H:%M:%S"
UNSET_BEFORE = 1980  # a camera with no clock writes 1904 or 1970


class Capture(NamedTuple):
    """A photo may give only the local time, and a video only the time in UTC."""

    time: datetime
    is_local: bool

    def in_zone(self, usual: timezone) -> datetime:
        """The local time, taking the `usual` zone of the shoot where the file names none."""
        if self.time.tzinfo is None:
            return self.time.replace(tzinfo=usual)
        return self.time if self.is_local else self.time.astimezone(usual)


def usual_zone(captures: Iterable[Capture | None]) -> timezone:
    """The commonest zone named. With none it is UTC, in which many cameras write local time."""
    offsets = [capture.time.utcoffset() for capture in captures if capture and capture.is_local]
    named = [offset for offset in offsets if offset is not None]
    return timezone(mode(named) if named else timedelta())


def of_photo(path: Path) -> Capture | None:
    with suppress(OSError, ValueError), PIL.Image.open(path, formats=FORMATS) as image:
        exif = image.getexif().get_ifd(IFD.Exif)
        time = datetime.strptime(str(exif.get(Base.DateTimeOriginal)), EXIF_TIME)
        with suppress(ValueError):
            time += timedelta(seconds=float(f"0.{exif.get(Base.SubsecTimeOriginal, 0)}"))
        return Capture(time.replace(tzinfo=_zone(exif.get(Base.OffsetTimeOriginal))), True)
    return None


def of_video(tags: Mapping[str, str]) -> Capture | None:
    """Read a video's tags, whose names are in lower case."""
    if local := _parse(tags.get("com.apple.quicktime.creationdate")):
        return Capture(local, True)
    time = _parse(tags.get("creation_time") or tags.get("modification_date"))  # the latter is MXF's
    if time is None:
        return None
    zone = _zone(tags.get("com.samsung.android.utc_offset"))
    return Capture(time.replace(tzinfo=time.tzinfo or UTC).astimezone(zone or UTC), bool(zone))


def as_exif(time: datetime) -> PIL.Image.Exif:
    exif = PIL.Image.Exif()
    exif[IFD.Exif] = {
        Base.DateTimeOriginal: time.strftime(EXIF_TIME),
        Base.SubsecTimeOriginal: f"{time.microsecond // 1000:03d}",
        Base.OffsetTimeOriginal: time.isoformat()[-6:],
    }
    return exif


def _parse(text: str | None) -> datetime | None:
    with suppress(ValueError):
        time = datetime.fromisoformat(text or "")
        return time if time.year >= UNSET_BEFORE else None
    return None


def _zone(offset: object) -> timezone | None:
    with suppress(ValueError):
        return timezone(datetime.strptime(str(offset), "%z").utcoffset() or timedelta())
    return None
