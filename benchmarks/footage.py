"""Large inputs, made from the shared clips and photos."""

from itertools import count, islice

import av
import cv2
import numpy as np

from benchmarks.common import CLIPS, DATA
from smilereel.media.picture import jpeg

FRIENDS = CLIPS / "group4_friends_laugh_720p.mp4"


def encode(path, frames, size):
    with av.open(path, "w") as out:
        stream = out.add_stream("libx264", 25, {"preset": "veryfast", "crf": "26", "g": "50"})
        stream.codec_context.width, stream.codec_context.height = size
        for image in frames:
            out.mux(stream.encode(av.VideoFrame.from_ndarray(cv2.resize(image, size), "bgr24")))
        out.mux(stream.encode())
    return path


def friends(frames=250):
    with av.open(FRIENDS) as video:
        yield from (
            frame.to_ndarray(format="bgr24") for frame in islice(video.decode(video=0), frames)
        )


def looped(clip, path, seconds):
    """The clip's packets again and again, which takes no encoding."""
    with av.open(path, "w") as out:
        for lap in count():
            with av.open(clip) as source:
                stream = source.streams.video[0]
                copy = out.streams[0] if lap else out.add_stream_from_template(stream)
                if lap * stream.duration * stream.time_base >= seconds:
                    break
                for packet in source.demux(stream):
                    if packet.dts is not None:
                        packet.pts, packet.dts = (
                            t + lap * stream.duration for t in (packet.pts, packet.dts)
                        )
                        packet.stream = copy
                        out.mux(packet)
    return path


def crowd(path, across, down, frames=150):
    """A wall of different people, drifting slowly."""
    faces = [
        cv2.resize(cv2.imread(str(p)), (180, 180))
        for p in sorted(DATA.glob("omi/images/*"))[: across * down]
    ]
    wall = np.vstack([np.hstack(faces[row * across : (row + 1) * across]) for row in range(down)])
    return encode(
        path, (np.roll(wall, round(8 * np.sin(n / 9)), 1) for n in range(frames)), (1920, 1080)
    )


def album(folder, photos):
    """12-megapixel JPEGs with a sensor's grain, linked many times over."""
    folder.mkdir()
    grain = np.random.default_rng(0).integers(0, 9, (3024, 4032, 1), np.uint8).repeat(3, 2)
    originals = sorted(DATA.glob("media/photos/unsplash*"))
    for number in range(photos):
        if number < len(originals):
            large = cv2.resize(
                cv2.imread(str(originals[number])), (4032, 3024), interpolation=cv2.INTER_CUBIC
            )
            (folder / f"{number}.jpg").write_bytes(jpeg(cv2.add(large, grain)))
        else:
            (folder / f"{number}.jpg").hardlink_to(folder / f"{number % len(originals)}.jpg")
    return folder


def seconds_of(path):
    with av.open(path) as video:
        return video.duration / av.time_base
