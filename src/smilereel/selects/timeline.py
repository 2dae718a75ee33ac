"""The selects as a timeline that points at the original files, through OpenTimelineIO."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from smilereel.errors import SmilereelError
from smilereel.selects.camera import PHOTO_SECONDS, in_time_order, original, usual_format
from smilereel.selects.ranking import Highlight
from smilereel.storage import files

try:
    import opentimelineio as otio
    from opentimelineio.opentime import RationalTime, TimeRange
except ModuleNotFoundError:
    raise SmilereelError(
        "A timeline needs OpenTimelineIO, which has no wheel for this Python. Use Python 3.13, "
        "or install smilereel[timeline], which builds it with a C++ compiler."
    ) from None

ADAPTERS = {".otio": "otio_json", ".xml": "fcp_xml", ".edl": "cmx_3600"}
HANDLE_SECONDS = 1.0


@dataclass(frozen=True)
class Clock:
    rate: float
    drop_frame: bool

    @classmethod
    def of(cls, rate: float, timecode: str | None, adapter: str) -> "Clock":
        """Only .otio can count at a rate that has no timecode."""
        standard = RationalTime.nearest_smpte_timecode_rate(rate)
        rate = rate if adapter == "otio_json" and abs(standard / rate - 1) > 5e-4 else standard
        return cls(rate, ";" in (timecode or "") and rate % 1 > 0 and math.ceil(rate) % 30 == 0)

    def frame_of(self, timecode: str | None, shot_at: float) -> int:
        """The frame whose label on this clock is the camera's, as nearly as the rates allow."""
        fields = re.fullmatch(r"(\d\d):(\d\d):(\d\d)[:;.](\d+)", timecode or "")
        if not fields:
            return 0
        frames = min(
            int(fields[4]) * math.ceil(self.rate) // math.ceil(shot_at), math.ceil(self.rate) - 1
        )
        minutes, per_second = 60 * int(fields[1]) + int(fields[2]), math.ceil(self.rate)
        dropped = per_second // 15 * (minutes - minutes // 10) if self.drop_frame else 0
        return (60 * minutes + int(fields[3])) * per_second + frames - dropped


def adapter_for(path: Path) -> str:
    if path.suffix.lower() not in ADAPTERS:
        raise SmilereelError(f"{path}: a timeline's name should end in {', '.join(ADAPTERS)}")
    return ADAPTERS[path.suffix.lower()]


def write_timeline(highlights: list[Highlight], path: Path, handle: float = HANDLE_SECONDS) -> None:
    """XML and EDL hold one rate, so clips at another are counted in the timeline's frames."""
    adapter = adapter_for(path)
    size, rate = usual_format(highlights)
    timecodes = [
        original(h.result).timecode
        for h in highlights
        if not h.apex.photo and original(h.result).rate == rate
    ]
    clock = Clock.of(float(rate), next(filter(None, timecodes), None), adapter)

    picture, sound = otio.schema.Track("V1"), otio.schema.Track("A1", kind="Audio")
    for highlight in in_time_order(highlights):
        clip = _clip(highlight, clock, adapter, handle)
        picture.append(clip)
        audible = not highlight.apex.photo and original(highlight.result).has_sound
        sound.append(clip.clone() if audible else otio.schema.Gap(duration=clip.duration()))
    timeline = otio.schema.Timeline(
        "smilereel selects", [picture, sound] if sound.find_clips() else [picture]
    )
    timeline.global_start_time = RationalTime(0, clock.rate)
    characteristics = {"width": str(size[0]), "height": str(size[1])}
    timeline.metadata["fcp_xml"] = {
        "media": {"video": {"format": {"samplecharacteristics": characteristics}}}
    }

    text = otio.adapters.write_to_string(timeline, adapter)
    if adapter == "cmx_3600":
        text = text.replace("\n", f"\nFCM: {'' if clock.drop_frame else 'NON-'}DROP FRAME\n", 1)
    files.write(path, text)


def _clip(highlight: Highlight, clock: Clock, adapter: str, handle: float) -> otio.schema.Clip:
    own, origin, start, end, length = clock, 0, 0.0, PHOTO_SECONDS, PHOTO_SECONDS
    if not highlight.apex.photo:
        camera, length = original(highlight.result), highlight.result.report.duration
        own = (
            clock
            if adapter == "cmx_3600"
            else Clock.of(float(camera.rate), camera.timecode, adapter)
        )
        origin = own.frame_of(camera.timecode, float(camera.rate))
        start, end = highlight.start, highlight.end
    rate = own.rate if adapter == "otio_json" else clock.rate
    first, last, frames, spare = (round(seconds * rate) for seconds in (start, end, length, handle))
    # The EDL adapter writes drop-frame at any 29.97, so non-drop is handed to it as 30.
    nominal = math.ceil(rate) if adapter == "cmx_3600" and not clock.drop_frame else None
    whole = TimeRange(
        RationalTime(origin, nominal or own.rate),
        RationalTime(round(length * own.rate), nominal or own.rate),
    )

    def span(first: int, last: int) -> TimeRange:
        offset, duration = (RationalTime(count, nominal or rate) for count in (first, last - first))
        return TimeRange((whole.start_time + offset).rescaled_to(offset.rate), duration)

    media = otio.schema.ExternalReference(highlight.path.absolute().as_uri(), whole)
    display = "DF" if own.drop_frame else "NDF"
    timebase = {"timebase": str(math.ceil(own.rate)), "ntsc": str(own.rate % 1 > 0).upper()}
    media.metadata["fcp_xml"] = {"timecode": {"rate": timebase, "displayformat": display}}
    name = " ".join(highlight.path.name.split())  # a line break would start a new EDL event
    clip = otio.schema.Clip(name, media, span(max(first - spare, 0), min(last + spare, frames)))
    clip.metadata["cmx_3600"] = {"reel": "AX"}
    apex = 0 if highlight.apex.photo else round(highlight.apex.time * rate)
    clip.markers.append(
        otio.schema.Marker(f"apex {highlight.apex.group:.1f}", span(apex, apex + 1))
    )
    return clip
