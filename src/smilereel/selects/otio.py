"""An edit as OpenTimelineIO's own file, in which each clip keeps its camera's rate.

The file is JSON. Its library has no wheel for our Python, so only the tests use that, to read it.
"""

import json
from fractions import Fraction
from typing import Any

from smilereel.selects.edit import TITLE, Clip, Edit

type Node = dict[str, Any]


def to_otio(edit: Edit) -> str:
    pictures = [_clip(clip) for clip in edit.clips]
    sounds = [_clip(clip) if clip.channels else _gap(clip) for clip in edit.clips]
    tracks = [_node("Track.1", name="V1", kind="Video", children=pictures)]
    if edit.channels:
        tracks.append(_node("Track.1", name="A1", kind="Audio", children=sounds))
    timeline = _node(
        "Timeline.1",
        name=TITLE,
        global_start_time=_time(0, edit.clock.rate),
        tracks=_node("Stack.1", name="tracks", children=tracks),
    )
    return json.dumps(timeline, indent=4, ensure_ascii=False)


def _clip(clip: Clip) -> Node:
    counts = clip.counted_at(clip.camera.rate)

    def span(first: int, length: int) -> Node:
        return _range(clip.origin(clip.clock) + first, length, clip.camera.rate)

    media = _node("ExternalReference.1", target_url=clip.url, available_range=span(0, counts.media))
    apex = _node("Marker.2", name=clip.marker, color="RED", marked_range=span(counts.apex, 1))
    return _node(
        "Clip.2",
        name=clip.name,
        source_range=span(counts.first, counts.length),
        media_references={"DEFAULT_MEDIA": media},
        active_media_reference_key="DEFAULT_MEDIA",
        markers=[apex],
        metadata={"cmx_3600": {"reel": clip.reel}},
    )


def _gap(clip: Clip) -> Node:
    rate = clip.camera.rate
    return _node("Gap.1", source_range=_range(0, clip.counted_at(rate).length, rate))


def _range(first: int, length: int, rate: Fraction) -> Node:
    return _node("TimeRange.1", start_time=_time(first, rate), duration=_time(length, rate))


def _time(frames: int, rate: Fraction) -> Node:
    return _node("RationalTime.1", rate=float(rate), value=float(frames))


def _node(schema: str, **fields: Any) -> Node:
    return {"OTIO_SCHEMA": schema, **fields}
