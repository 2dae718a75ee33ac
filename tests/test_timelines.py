"""Timelines, held against the structure of editors' own exports and read by another reader."""

import re
from fractions import Fraction
from xml.etree import ElementTree

import av
import numpy as np
import PIL.Image
import pytest

import smilereel
from helpers.media import write_dated, write_tracks, write_video
from smilereel.results.result import Moment
from smilereel.selects.camera import in_time_order
from smilereel.selects.highlight import Highlight
from smilereel.selects.timecode import Clock
from smilereel.selects.timeline import write_timeline

pytestmark = pytest.mark.usefixtures("yunet")
NTSC = Fraction(1000, 1001)
BLANK = np.zeros((36, 64, 3), np.uint8)


def moment_of(path, start=2.0, time=3.0, end=3.6):
    """A timeline needs only the times, so the footage can be blank."""
    result = smilereel.score(path, fps=0.2)
    photo = path.name if result.report.kind == "album" else None
    apex = Moment(frame=0, time=0 if photo else time, group=3, n_faces=1, photo=photo)
    return Highlight(result, apex, start, end, 1)


def shot(path, rate=25, timecode=None, tracks=(), **options):
    """Five seconds, with a sound track of each number of channels in `tracks`."""
    path.parent.mkdir(exist_ok=True)
    sound = [np.zeros((channels, 240_000)) for channels in tracks]
    tags = {"timecode": timecode} if timecode else {}
    return moment_of(write_tracks(path, [BLANK] * round(5 * rate), rate, sound, tags, **options))


def xml_of(highlights, folder, handle=0):
    write_timeline(highlights, folder / "cut.xml", handle)
    return ElementTree.parse(folder / "cut.xml").find("sequence")


def edl_of(highlights, folder):
    write_timeline(highlights, folder / "cut.edl", 0)
    return (folder / "cut.edl").read_text()


def numbers(element, *paths):
    return [int(element.findtext(path)) for path in paths]


@pytest.mark.parametrize("rate", [30 * NTSC, 60 * NTSC])
def test_drop_frame_labels_skip_numbers_and_read_back(rate, otio):
    clock = Clock(rate, drop_frame=True)
    for frame in [*range(1700, 3700), *range(17_900, 18_100), *range(35_900, 36_100), 2_000_000]:
        label = clock.label(frame)
        assert clock.frame_of(label, rate) == frame
        assert label == otio.opentime.RationalTime(frame, float(rate)).to_timecode()


@pytest.mark.parametrize("suffix", [".otio", ".xml", ".edl"])
@pytest.mark.parametrize(
    ("rate", "timecode", "origin"),
    [
        (24 * NTSC, "01:00:10:05", 3610 * 24 + 5),
        (Fraction(25), "10:00:00:00", 36_000 * 25),
        (30 * NTSC, "01:00:59;00", 107_892 + 59 * 30),
        (30 * NTSC, "01:00:59:00", 3659 * 30),
    ],
)
def test_a_timeline_reads_back_to_the_right_frames(rate, timecode, origin, suffix, otio, tmp_path):
    clip = tmp_path / "my <clip>.mov"
    write_timeline([shot(clip, rate, timecode, [2])], path := tmp_path / f"cut{suffix}", 0.4)
    options = {"rate": float(rate) if ";" in timecode else round(rate)} if suffix == ".edl" else {}
    timeline = otio.adapters.read_from_file(str(path), **options)
    first, end, handle = (round(seconds * rate) for seconds in (2, 3.6, 0.4))
    for [read] in (timeline.video_tracks()[0], timeline.audio_tracks()[0]):
        assert read.source_range.start_time.to_frames() == origin + first - handle
        assert read.source_range.duration.to_frames() == end - first + 2 * handle
        assert read.media_reference.target_url == clip.as_uri()
    if suffix == ".edl":
        text = path.read_text()
        assert ("FCM: DROP FRAME" in text) == (";" in timecode) == (";" in text)


def test_xml_links_a_sound_item_for_each_channel(tmp_path):
    layouts = [[2], [], [1, 1, 1, 1], [1]]
    clips = [shot(tmp_path / f"{n}.mov", tracks=tracks) for n, tracks in enumerate(layouts)]
    sequence = xml_of(clips, tmp_path)
    tracks = {kind: sequence.findall(f"media/{kind}/track") for kind in ("video", "audio")}
    assert [len(track.findall("clipitem")) for track in tracks["audio"]] == [3, 2, 1, 1]
    times = "start", "end", "in", "out", "duration", "rate/timebase"
    for picture, layout in zip(tracks["video"][0].findall("clipitem"), layouts, strict=True):
        assert [int(n.text) for n in picture.findall("file/media/audio/channelcount")] == layout
        links = picture.findall("link")
        assert len(links) == (sum(layout) + 1 if layout else 0)
        for channel, link in enumerate(links):
            track, place = numbers(link, "trackindex", "clipindex")
            item = tracks[link.findtext("mediatype")][track - 1].findall("clipitem")[place - 1]
            assert item.get("id") == link.findtext("linkclipref")
            assert numbers(item, *times) == numbers(picture, *times)
            assert item.find("file").get("id") == picture.find("file").get("id")
            assert len(item.findall("link")) == len(links)
            assert item.findtext("sourcetrack/trackindex") == (str(channel) if channel else None)


def test_markers_count_from_the_file_in_xml_and_in_record_time_in_an_edl(tmp_path):
    clips = [shot(tmp_path / f"{n}.mov", 25, "10:00:00:00", [2]) for n in (1, 2)]
    item = xml_of(clips, tmp_path).findall("media/video/track/clipitem")[1]
    assert numbers(item, "start", "end", "in", "out", "marker/in") == [40, 80, 50, 90, 75]
    assert numbers(item, "duration", "file/duration", "file/timecode/frame") == [125, 125, 900_000]
    text = edl_of(clips, tmp_path)
    assert "002  2        AA/V  C        10:00:02:00 10:00:03:15 00:00:01:15 00:00:03:05" in text
    assert re.findall(r"LOC: (\S+)", text) == ["00:00:01:00", "00:00:02:15"]


def test_xml_counts_each_item_at_one_rate_and_keeps_each_cameras_timecode(tmp_path):
    cameras = {"01:00:00;00": 30 * NTSC, "10:00:00:00": 30 * NTSC, "10:01:00:00": 25, None: 120}
    clips = [
        shot(tmp_path / f"{n}.mov", rate, timecode)
        for n, (timecode, rate) in enumerate(cameras.items())
    ]
    PIL.Image.new("RGB", (90, 120)).save(tmp_path / "9.jpg")
    sequence = xml_of([*clips, moment_of(tmp_path / "9.jpg")], tmp_path, handle=5)
    picture = sequence.find("media/video/format/samplecharacteristics")
    assert numbers(picture, "width", "height", "rate/timebase") == [64, 36, 30]
    assert (picture.findtext("rate/ntsc"), picture.findtext("pixelaspectratio")) == (
        "TRUE",
        "square",
    )
    *items, photo = sequence.iter("clipitem")
    labels = [item.findtext("file/timecode/string") for item in items]
    assert labels == [timecode or "00:00:00:00" for timecode in cameras]
    for item, rate in zip(items, (30, 30, 25, 120), strict=True):
        assert numbers(item, "rate/timebase", "in", "out", "duration") == [30, 0, 150, 150]
        assert numbers(item, "file/rate/timebase", "file/duration") == [rate, 5 * rate]
    assert float(photo.findtext("filter/effect/parameter/value")) == 30
    assert numbers(photo, "end") == numbers(sequence, "duration") == [660]


@pytest.mark.parametrize(("rate", "timebase"), [(100, 50), (120 * NTSC, 60), (240, 60), (15, 30)])
def test_a_rate_without_timecode_is_edited_at_one_that_divides_evenly(rate, timebase, tmp_path):
    clips = [shot(tmp_path / "a.mov", rate)]
    sequence = xml_of(clips, tmp_path)
    assert numbers(sequence, "rate/timebase", ".//clipitem/in") == [timebase, 2 * timebase]
    assert f" 00:00:02:00 00:00:03:{round(0.6 * timebase)} " in edl_of(clips, tmp_path)


def test_uneven_frames_are_edited_at_their_usual_rate(otio, tmp_path):
    times = (np.arange(120) / 24 + np.random.default_rng(0).uniform(0, 0.02, 120)).round(3)
    call = write_video(tmp_path / "call.webm", [BLANK] * 120, 1000, times, codec="libvpx")
    with av.open(call) as probed:
        assert probed.streams.video[0].guessed_rate == 1000
    clips = [moment_of(call)]
    assert numbers(xml_of(clips, tmp_path), "rate/timebase", ".//file/rate/timebase") == [24, 24]
    write_timeline(clips, tmp_path / "cut.otio")
    assert otio.adapters.read_from_file(str(tmp_path / "cut.otio")).duration().rate == 24


@pytest.mark.parametrize("suffix", [".mov", ".mkv"])
def test_a_picture_that_starts_after_its_sound_is_counted_from_the_sound(suffix, tmp_path):
    clips = [shot(tmp_path / f"a{suffix}", tracks=[2], first_frame=25)]
    item = xml_of(clips, tmp_path).find(".//clipitem")
    assert numbers(item, "in", "marker/in", "duration") == [75, 100, 150]
    assert numbers(xml_of(clips, tmp_path, handle=9), ".//in", ".//out") == [25, 150]


def test_files_of_one_name_get_reels_of_their_own(tmp_path):
    names = "a/C0001.mov", "b/C0001.mov", "b/first dance 1.mov", "b/first dance 2.mov", "b/婚礼.mov"
    clips = [shot(tmp_path / name, 5) for name in names]
    reels = ["C0001", "C0001_2", "FIRST_DA", "FIRST__2", "REEL"]
    assert re.findall(r"(?m)^\d{3}  (\S+)", edl_of(clips, tmp_path)) == reels
    assert [name.text for name in xml_of(clips, tmp_path).findall(".//reel/name")] == reels


@pytest.mark.parametrize(
    ("zone", "tags"),
    [
        ("-07:00", {"com.apple.quicktime.creationdate": "2024-06-01T14:05:00-0700"}),
        (None, {"com.apple.quicktime.creationdate": "2024-06-01T14:05:00-0700"}),
        ("-07:00", {"creation_time": "2024-06-01T21:05:00Z"}),
        ("+09:00", {"creation_time": "2024-06-01T05:05:00Z"}),
        (None, {"creation_time": "2024-06-01T14:05:00Z"}),
    ],
)
def test_photos_and_videos_are_in_the_order_shot_in_any_zone(zone, tags, tmp_path):
    paths = [
        write_dated(tmp_path / "c.jpg", BLANK, "2024:06:01 14:00:00", zone),
        write_tracks(tmp_path / "b.mov", [BLANK] * 25, 5, file_tags=tags),
        write_dated(tmp_path / "a.jpg", BLANK, "2024:06:01 14:10:00", zone),
    ]
    assert [h.path for h in in_time_order([moment_of(path) for path in sorted(paths)])] == paths
