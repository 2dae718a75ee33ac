"""An edit as OpenTimelineIO's own file, in which each clip keeps its camera's rate."""

from smilereel.errors import SmilereelError
from smilereel.selects.edit import TITLE, Clip, Edit

try:
    import opentimelineio as otio
    from opentimelineio.opentime import RationalTime, TimeRange
except ModuleNotFoundError:
    raise SmilereelError(
        "An .otio timeline needs OpenTimelineIO, which has no wheel for this Python. Ask for .xml "
        "or .edl, or install smilereel[timeline], which builds it with a C++ compiler."
    ) from None


def to_otio(edit: Edit) -> str:
    picture = otio.schema.Track("V1")
    sound = otio.schema.Track("A1", kind="Audio")
    for clip in edit.clips:
        item = _item(clip)
        picture.append(item)
        sound.append(item.clone() if clip.channels else otio.schema.Gap(duration=item.duration()))
    timeline = otio.schema.Timeline(TITLE, [picture, sound] if edit.channels else [picture])
    timeline.global_start_time = RationalTime(0, float(edit.clock.rate))
    return str(timeline.to_json_string())


def _item(clip: Clip) -> otio.schema.Clip:
    counts = clip.counted_at(clip.camera.rate)

    def span(first: int, length: int) -> TimeRange:
        rate = float(clip.camera.rate)
        start = RationalTime(clip.origin(clip.clock) + first, rate)
        return TimeRange(start, RationalTime(length, rate))

    media = otio.schema.ExternalReference(clip.url, span(0, counts.media))
    item = otio.schema.Clip(clip.name, media, span(counts.first, counts.length))
    item.metadata["cmx_3600"] = {"reel": clip.reel}
    item.markers.append(otio.schema.Marker(clip.marker, span(counts.apex, 1)))
    return item
