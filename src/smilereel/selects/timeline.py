"""The selects as a timeline that points at the original files, through OpenTimelineIO."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from smilereel import files
from smilereel.errors import SmilereelError
from smilereel.selects.camera import PHOTO_SECONDS, in_time_order, original, usual_format
from smilereel.selects.ranking import Highlight

ADAPTERS = {".otio": "otio_json", ".xml": "fcp_xml", ".edl": "cmx_3600"}
HANDLE_SECONDS = 1.0


@dataclass(frozen=True)
class Clock:
    rate: float
    drop_frame: bool

    @classmethod
    def of(cls, rate: float, timecode: str | None) -> "Clock":
        rate = RationalTime.nearest_smpte_timecode_rate(rate)
        return cls(rate, ";" in (timecode or "") and rate % 1 > 0 and math.ceil(rate) % 30 == 0)

    def frame_of(self, timecode: str | None, shot_at: float) -> int:
        """The frame whose label on this clock is the camera's, as nearly as the rates allow."""
        fields = re.fullmatch(r"(\d\d):(\d\d):(\d\d)[:;.](\d+)", timecode or "")
        if not fields:
            return 0
        frames = min(
            int(fields[4]) * math.ceil(self.rate) // math.ceil(shot_at), math.ceil(self.rate) - 1
        )
        label = f"{fields[1]}:{fields[2]}:{fields[3]}{';' if self.drop_frame else ':'}{frames:02d}"
        return int(otio.opentime.from_timecode(label, self.rate).value)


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
    clock = Clock.of(float(rate), next(filter(None, timecodes), None))
    # The EDL adapter writes drop-frame at any 29.97, so non-drop is handed to it as 30.
    counted_at = math.ceil(clock.rate) if adapter == "cmx_3600" and not clock.drop_frame else None

    picture, sound = otio.schema.Track("V1"), otio.schema.Track("A1", kind="Audio")
    for highlight in in_time_order(highlights):
        clip = _clip(highlight, clock, adapter == "otio_json", counted_at, handle)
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


def _clip(
    highlight: Highlight, clock: Clock, own_rate: bool, counted_at: float | None, handle: float
) -> otio.schema.Clip:
    origin, start, end, length = 0, 0.0, PHOTO_SECONDS, PHOTO_SECONDS
    if not highlight.apex.photo:
        camera, length = original(highlight.result), highlight.result.report.duration
        clock = Clock.of(float(camera.rate), camera.timecode) if own_rate else clock
        origin = clock.frame_of(camera.timecode, float(camera.rate))
        start, end = highlight.start, highlight.end
    first, last, frames, spare = (
        round(seconds * clock.rate) for seconds in (start, end, length, handle)
    )

    def span(first: int, last: int) -> TimeRange:
        rate = counted_at or clock.rate
        return TimeRange(RationalTime(origin + first, rate), RationalTime(last - first, rate))

    media = otio.schema.ExternalReference(highlight.path.absolute().as_uri(), span(0, frames))
    display = "DF" if clock.drop_frame else "NDF"
    timebase = {"timebase": str(math.ceil(clock.rate)), "ntsc": str(clock.rate % 1 > 0).upper()}
    media.metadata["fcp_xml"] = {"timecode": {"rate": timebase, "displayformat": display}}
    name = " ".join(highlight.path.name.split())  # a line break would start a new EDL event
    clip = otio.schema.Clip(name, media, span(max(first - spare, 0), min(last + spare, frames)))
    clip.metadata["cmx_3600"] = {"reel": "AX"}
    apex = 0 if highlight.apex.photo else round(highlight.apex.time * clock.rate)
    clip.markers.append(
        otio.schema.Marker(f"apex {highlight.apex.group:.1f}", span(apex, apex + 1))
    )
    return clip
