"""An edit as Final Cut Pro 7's XML, laid out as Premiere exports it. Resolve reads it too.

Every number in a clip item is in the sequence's frames. Only its file has the camera's rate.
"""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from smilereel.media.picture import Size
from smilereel.selects.edit import TITLE, Clip, Counts, Edit
from smilereel.selects.timecode import Clock

HEADER = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n'
PICTURE = 0  # the number of the video track; sound tracks are numbered from 1


def to_xml(edit: Edit) -> str:
    placed = edit.placed()
    root = Element("xmeml", version="4")
    sequence = SubElement(root, "sequence", id="sequence-1")
    _fill(sequence, duration=sum(counts.length for _, _, counts in placed))
    _rate(sequence, edit.clock)
    _fill(sequence, name=TITLE)
    tracks = _tracks(SubElement(sequence, "media"), edit)
    _timecode(sequence, edit.clock, 0)

    file_numbers: dict[str, int] = {}
    items_on = Counter[int]()
    for number, (start, clip, counts) in enumerate(placed, 1):
        is_new = clip.url not in file_numbers
        file_number = file_numbers.setdefault(clip.url, len(file_numbers) + 1)
        used = range(clip.channels + 1)
        items_on.update(used)
        for track in used:
            item = SubElement(tracks[track], "clipitem", id=_item_id(number, track))
            _fill(item, masterclipid=f"masterclip-{file_number}")
            _times(item, clip, start, counts, edit.clock)
            file = SubElement(item, "file", id=f"file-{file_number}")
            if track == PICTURE:
                if is_new:
                    _describe(file, clip)
                _dress_picture(item, clip, counts, edit.size)
            else:
                _add(item, "sourcetrack", mediatype="audio", trackindex=track)
                if _is_stereo(edit):
                    item.set("premiereChannelType", "stereo")
            if clip.channels:
                _links(item, clip, number, items_on)
    for number, element in enumerate(tracks):
        _fill(element, enabled=True, locked=False)
        if number != PICTURE and _is_stereo(edit):
            _fill(element, outputchannelindex=number)
    indent(root, "\t")
    return HEADER + tostring(root, encoding="unicode") + "\n"


def _is_stereo(edit: Edit) -> bool:
    """Whether all the sound can share one stereo track. If not, each channel's track is mono."""
    return all(clip.camera.channels in ((), (2,)) for clip in edit.clips)


def _tracks(media: Element, edit: Edit) -> list[Element]:
    video = SubElement(media, "video")
    _picture_format(SubElement(video, "format"), edit.size, edit.clock)
    tracks = [SubElement(video, "track")]
    if not edit.channels:
        return tracks
    audio = _add(media, "audio", numOutputChannels=2)
    _add(SubElement(audio, "format"), "samplecharacteristics", depth=16, samplerate=48_000)
    outputs = SubElement(audio, "outputs")
    for side in (1, 2):
        _add(_add(outputs, "group", index=side, numchannels=1, downmix=0), "channel", index=side)
    for channel in range(edit.channels):
        tracks.append(SubElement(audio, "track"))
        if _is_stereo(edit):
            tracks[-1].attrib = {
                "currentExplodedTrackIndex": str(channel),
                "totalExplodedTrackCount": "2",
                "premiereTrackType": "Stereo",
            }
    return tracks


def _times(item: Element, clip: Clip, start: int, counts: Counts, clock: Clock) -> None:
    _fill(item, name=clip.name, enabled=True, duration=counts.media)
    _rate(item, clock)
    _fill(item, start=start, end=start + counts.length, **{"in": counts.first}, out=counts.end)


def _describe(file: Element, clip: Clip) -> None:
    """Describe a file where it is first used. Later items only name its id."""
    _fill(file, name=clip.name, pathurl=clip.url)
    _rate(file, clip.clock)
    if not clip.is_still:
        _fill(file, duration=clip.counted_at(clip.camera.rate).media)
    _add(_timecode(file, clip.clock, clip.origin(clip.clock)), "reel", name=clip.reel)
    media = SubElement(file, "media")
    _picture_format(SubElement(media, "video"), clip.size, clip.clock)
    for channels in clip.camera.channels:
        audio = SubElement(media, "audio")
        _add(audio, "samplecharacteristics", depth=16, samplerate=clip.camera.sample_rate)
        _fill(audio, channelcount=channels)


def _dress_picture(item: Element, clip: Clip, counts: Counts, frame: Size) -> None:
    """Mark the apex, and scale the picture to fit, which Premiere does not do by itself."""
    if clip.is_still:
        _fill(item, stillframe=True)
    if clip.size != frame:
        kind = {"effectcategory": "motion", "effecttype": "motion", "mediatype": "video"}
        effect = _add(_add(item, "filter"), "effect", name="Basic Motion", effectid="basic", **kind)
        percent = round(100 * min(frame[0] / clip.size[0], frame[1] / clip.size[1]), 2)
        limits = {"valuemin": 0, "valuemax": 1000}
        _add(effect, "parameter", parameterid="scale", name="Scale", **limits, value=percent)
    _add(item, "marker", comment="", name=clip.marker, **{"in": counts.apex}, out=-1)


def _links(item: Element, clip: Clip, number: int, items_on: Counter[int]) -> None:
    """Every item of a clip lists them all, itself included."""
    for track in range(clip.channels + 1):
        link = _add(
            item,
            "link",
            linkclipref=_item_id(number, track),
            mediatype="video" if track == PICTURE else "audio",
            trackindex=max(track, 1),
            clipindex=items_on[track],
        )
        if track != PICTURE and clip.camera.channels == (2,):
            _fill(link, groupindex=1)


def _item_id(number: int, track: int) -> str:
    return f"clipitem-{number}" if track == PICTURE else f"clipitem-{number}-a{track}"


def _picture_format(parent: Element, size: Size, clock: Clock) -> None:
    picture = SubElement(parent, "samplecharacteristics")
    _rate(picture, clock)
    _fill(picture, width=size[0], height=size[1])
    _fill(picture, anamorphic=False, pixelaspectratio="square", fielddominance="none")


def _timecode(parent: Element, clock: Clock, frame: int) -> Element:
    timecode = SubElement(parent, "timecode")
    _rate(timecode, clock)
    display = "DF" if clock.drop_frame else "NDF"
    return _fill(timecode, string=clock.label(frame), frame=frame, displayformat=display)


def _rate(parent: Element, clock: Clock) -> None:
    _add(parent, "rate", timebase=clock.timebase, ntsc=clock.rate.denominator > 1)


def _add(parent: Element, tag: str, **children: object) -> Element:
    return _fill(SubElement(parent, tag), **children)


def _fill(element: Element, **children: object) -> Element:
    for tag, value in children.items():
        SubElement(element, tag).text = str(value).upper() if type(value) is bool else str(value)
    return element
