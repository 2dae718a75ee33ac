"""Make videos for tests."""

from fractions import Fraction

import av
import numpy as np
import PIL.Image
from PIL.ExifTags import IFD, Base

TICKS = 120_000
QUICK = {"crf": "14", "preset": "ultrafast", "bf": "3", "threads": "1"}  # cameras write B-frames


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
        quick = QUICK if codec in ("libx264", "libx265") else {}
        stream = out.add_stream(codec, rate, quick | (options or {}))
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = pixels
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


def write_tracks(path, frames, rate, sound=(), tags=None, file_tags=None, first_frame=0):
    """Write a camera's file. Each of `sound` is a track: (channels, samples) at 48 kHz."""
    options = {"movflags": "use_metadata_tags"} if file_tags else {}
    with av.open(path, "w", options=options) as out:
        out.metadata.update(file_tags or {})
        codec = "mpeg2video" if path.suffix == ".mxf" else "libx264"
        quick = QUICK if codec == "libx264" else {}
        video = out.add_stream(codec, Fraction(rate), quick, height=len(frames[0]))
        video.codec_context.width, video.codec_context.pix_fmt = frames[0].shape[1], "yuv420p"
        video.metadata.update(tags or {})
        layouts = ["mono" if len(track) == 1 else "stereo" for track in sound]
        streams = [out.add_stream("pcm_s16le", 48_000, layout=layout) for layout in layouts]
        for stream, track, layout in zip(streams, sound, layouts, strict=True):
            for start in range(0, track.shape[1], 1920):
                samples = np.ascontiguousarray(track[:, start : start + 1920], np.float32)
                block = av.AudioFrame.from_ndarray(samples, "fltp", layout)
                block.sample_rate, block.pts = 48_000, start
                out.mux(stream.encode(block))
        for index, image in enumerate(frames, first_frame):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            frame.pts, frame.time_base = index, 1 / Fraction(rate)
            out.mux(video.encode(frame))
        out.mux(video.encode())
    return path


def write_dated(path, image, taken, zone=None, **options):
    exif = PIL.Image.Exif()
    exif[IFD.Exif] = {Base.DateTimeOriginal: taken} | (
        {Base.OffsetTimeOriginal: zone} if zone else {}
    )
    PIL.Image.fromarray(image[..., ::-1]).save(path, exif=exif, quality=92, **options)
    return path
