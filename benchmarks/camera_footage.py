"""Footage as a camera records it: a high bit rate, sensor grain and a keyframe a second."""

from fractions import Fraction
from typing import NamedTuple

import av
import cv2
import numpy as np

from benchmarks.common import CLIPS
from smilereel.media.picture import letterboxed
from smilereel.media.video import Video
from smilereel.storage import files

RATE = 30

# A clip, and the seconds of it that are used. About a fifth of each edit is smiling.
TWO_MINUTES = (
    ("group4_meeting_neutral_720p60.mp4", 0, 10),
    ("group3_office_neutral_to_laugh.avi", 0, 23.3),
    ("group3_children_moving_720p.mp4", 0, 5.2),
    ("group4_friends_laugh_720p.mp4", 0, 11.7),
    ("single_brows_surprise_no_smile.mp4", 0, 11.7),
    ("single_cry_to_smile_pexels.mp4", 0, 19.6),
    ("crowd_small_faces_1080p.mp4", 0, 4.1),
    ("single_onset_apex_2s.mp4", 0, 2.3),
    ("single_profile_1080p.mp4", 0, 12.6),
    ("no_face.mp4", 0, 3.8),
    ("single_older_subtle_720p60.mp4", 0, 10.6),
    ("single_hijab_onset_720p.mp4", 0, 5.1),
)
TEN_SECONDS = (("group4_meeting_neutral_720p60.mp4", 0, 7), ("single_hijab_onset_720p.mp4", 1, 4))


class Format(NamedTuple):
    size: tuple[int, int]
    codec: str
    megabits: float
    options: dict[str, str]


H264_1080P = Format((1920, 1080), "libx264", 17, {"preset": "superfast", "sc_threshold": "0"})
HEVC_4K = Format(
    (3840, 2160),
    "libx265",
    50,
    {"preset": "ultrafast", "x265-params": "scenecut=0:log-level=error"},
)


def recording(name, edit, kind):
    """Encode an edit once, and keep it in smilereel's cache, as that takes minutes."""
    path = files.cache_folder() / "benchmarks" / name
    if path.exists():
        return path
    width, height = kind.size
    rng = np.random.default_rng(0)
    grain = rng.integers(0, 7, (height + 64, width + 64, 1), np.uint8).repeat(3, 2)
    with files.replacing(path) as aside, av.open(aside, "w") as out:
        stream = out.add_stream(kind.codec, RATE, kind.options | {"g": str(RATE)})
        stream.codec_context.width, stream.codec_context.height = kind.size
        stream.codec_context.bit_rate = int(kind.megabits * 1e6)
        for number, image in enumerate(pictures(edit, kind.size)):
            top, left = rng.integers(0, 64, 2)
            grainy = cv2.add(image, grain[top : top + height, left : left + width])
            frame = av.VideoFrame.from_ndarray(grainy, "bgr24")
            frame.pts, frame.time_base = number, Fraction(1, RATE)
            out.mux(stream.encode(frame))
        out.mux(stream.encode())
    return path


def pictures(edit, size):
    for clip, start, end in edit:
        with Video(CLIPS / clip) as video:
            frames = video.frames()
            frame = next(frames)
            for time in np.arange(round(start * RATE), round(end * RATE)) / RATE:
                while frame.time < time - 1e-3 and (later := next(frames, None)):
                    frame = later
                yield letterboxed(frame, size)
