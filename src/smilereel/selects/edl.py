"""An edit as a CMX 3600 edit decision list, which counts every source at the sequence's rate."""

from smilereel.selects.edit import TITLE, Edit
from smilereel.selects.timecode import Clock

TRACKS = ("V", "B", "AA/V")  # picture with no, one or two channels of sound


def to_edl(edit: Edit) -> str:
    record = counting = edit.clock
    lines = [f"TITLE: {TITLE}", _mode(record)]
    for event, (start, clip, counts) in enumerate(edit.placed(), 1):
        source = Clock.like(clip.camera.timecode, record.rate) if clip.camera.timecode else record
        origin = clip.origin(source)
        times = (
            source.label(origin + counts.first),
            source.label(origin + counts.end),
            record.label(start),
            record.label(start + counts.length),
        )
        lines.append("")
        if source != counting:
            lines.append(_mode(source))
            counting = source
        tracks = TRACKS[min(clip.channels, 2)]
        lines += [
            f"{event:03d}  {clip.reel:8} {tracks:5} C        {' '.join(times)}",
            f"* FROM CLIP NAME:  {clip.name}",
            f"* FROM CLIP: {clip.url}",
            f"* LOC: {record.label(start + counts.apex - counts.first)} RED     {clip.marker}",
        ]
    return "\n".join(lines) + "\n"


def _mode(clock: Clock) -> str:
    return "FCM: DROP FRAME" if clock.drop_frame else "FCM: NON-DROP FRAME"
