"""Make videos for tests."""

from fractions import Fraction

import av
import numpy as np

TICKS = 120_000


def read_frames(path):
    with av.open(path) as video:
        return [frame.to_ndarray(format="bgr24").copy() for frame in video.decode(video=0)]


def write_video(
    path,
    frames,
    rate=30,
    times=None,
    codec="libx264",
    pixels="yuv420p",
    prepare=lambda stream: None,
    sound=None,
    options=None,
    **container,
):
    """`prepare` may alter the stream; `sound` is mono samples at 48 kHz."""
    with av.open(path, "w", **container) as out:
        quick = {"crf": "14", "preset": "veryfast"} if codec in ("libx264", "libx265") else {}
        stream = out.add_stream(codec, rate, quick | (options or {}))
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt = pixels
        if times is not None:
            stream.codec_context.time_base = Fraction(1, TICKS)
        audio = None if sound is None else out.add_stream("aac", 48_000, layout="mono")
        prepare(stream)
        for index, image in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            if times is None:
                frame.pts, frame.time_base = index, 1 / Fraction(rate)
            else:
                frame.pts, frame.time_base = round(times[index] * TICKS), Fraction(1, TICKS)
            out.mux(stream.encode(frame))
        out.mux(stream.encode())
        if audio:
            write_sound(out, audio, sound)
    return path


def write_sound(out, stream, samples):
    frame = av.AudioFrame.from_ndarray(np.float32(samples)[None], "fltp", "mono")
    frame.sample_rate, frame.pts = 48_000, 0
    out.mux(stream.encode(frame) + stream.encode())


def paste(canvas, image, x, y):
    canvas[y : y + image.shape[0], x : x + image.shape[1]] = image
    return canvas
