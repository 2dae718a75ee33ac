"""The files that people really have give the plain file's result."""

import shutil
import socket
import struct
import sys
import zlib
from fractions import Fraction

import av
import cv2
import numpy as np
import PIL.Image
import pytest

import smilereel
from helpers.cli import COLD, run
from helpers.cli import smilereel as command
from helpers.media import write_video
from smilereel.media import hdr
from smilereel.media.video import Video


def apex_picture(result):
    return cv2.imread(str(result.folder / "apex.jpg"))


def assert_same(result, plain, frames, tolerance=0.12):
    """The same curve, an apex as good, and that very frame, upright and in its own colours."""
    assert result.report.complete and result.report.size == pytest.approx((640, 360), abs=1)
    expected = np.interp(result.frames["time"], plain.frames["time"], plain.frames["group"])
    assert np.abs(result.frames["group"] - expected).mean() < tolerance
    index = round(result.apex.time * 30)
    assert plain.frames["group"][index] == pytest.approx(plain.apex.group, abs=0.1)
    assert (
        np.abs(cv2.resize(apex_picture(result), (640, 360)) - frames[index].astype(int)).mean() < 5
    )


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_rotation_and_mirroring(degrees, mirrored, smile_frames, smile_result, tmp_path):
    stored = [
        np.rot90(frame[:, ::-1] if mirrored else frame, -degrees // 90) for frame in smile_frames
    ]
    clip = write_video(
        tmp_path / "a.mp4",
        stored,
        prepare=lambda s: s.set_display_rotation(degrees, hflip=mirrored),
    )
    result = smilereel.score(clip, tmp_path)
    assert_same(result, smile_result, smile_frames)
    assert result.faces["x"].mean() == pytest.approx(smile_result.faces["x"].mean(), abs=2)


def variable_rate(path, frames):
    kept = [*range(0, 20, 4), *range(20, len(frames))]
    return write_video(path / "a.mp4", [frames[i] for i in kept], times=[i / 30 for i in kept])


def late_start(path, frames):
    return write_video(path / "a.mkv", frames, times=[1000 + i / 30 for i in range(len(frames))])


def anamorphic(path, frames):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    return write_video(path / "a.mp4", [cv2.resize(f, (480, 360)) for f in frames], prepare=widen)


def interlaced(path, frames):
    woven = [frame.copy() for frame in frames]
    for frame, later in zip(woven, frames[1:], strict=False):
        frame[1::2] = later[1::2]
    return write_video(path / "a.ts", woven, options={"x264-params": "tff=1"})


def av1(path, frames):
    return write_video(
        path / "a.mkv", frames, codec="libsvtav1", options={"preset": "12", "crf": "20"}
    )


def high_dynamic_range(transfer):
    def make(path, frames):
        def signal(frame):
            light = cv2.transform(
                np.float32(frame / 255) ** 2.4, np.linalg.inv(hdr.BT2020_TO_BT709_BGR)
            )
            nits = 203 * np.maximum(light, 0)
            if transfer == hdr.PQ:
                power = (nits / 10_000) ** 0.1593
                return ((0.8359 + 18.8516 * power) / (1 + 18.6875 * power)) ** 78.84
            scene = (nits / 1000) ** (1 / 1.2)
            return np.where(
                scene < 1 / 12,
                np.sqrt(3 * scene),
                0.1788 * np.log(np.maximum(12 * scene - 0.2847, 1e-6)) + 0.5599,
            )

        def tag(stream):
            stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9

        coded = [np.uint8(255 * signal(frame) + 0.5) for frame in frames]
        return write_video(path / "a.mp4", coded, pixels="yuv420p10le", prepare=tag)

    return make


def cover_art_first(path, frames):
    plain = write_video(path / "plain.mp4", frames)
    with av.open(plain) as source, av.open(path / "a.mp4", "w") as out:
        cover = out.add_stream("mjpeg", 1, width=1000, height=1000, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        film = out.add_stream_from_template(source.streams.video[0])
        out.mux(cover.encode(av.VideoFrame(1000, 1000, "yuvj420p")) + cover.encode())
        for packet in source.demux(video=0):
            if packet.dts is not None:
                packet.stream = film
                out.mux(packet)
    return path / "a.mp4"


def resolution_change(path, frames):
    """Two recordings joined end to end, so the timestamps start again too."""
    first = write_video(path / "1.ts", frames[:20])
    second = write_video(path / "2.ts", [cv2.resize(frame, (960, 540)) for frame in frames[20:]])
    (path / "a.ts").write_bytes(first.read_bytes() + second.read_bytes())
    return path / "a.ts"


def odd_name(path, frames):
    return shutil.move(write_video(path / "a.mp4", frames), path / "http: 婚礼 свадьба 100%d.MP4")


@pytest.mark.parametrize(
    "make",
    [
        variable_rate,
        late_start,
        anamorphic,
        interlaced,
        av1,
        pytest.param(high_dynamic_range(hdr.PQ), id="pq"),
        pytest.param(high_dynamic_range(hdr.HLG), id="hlg"),
        cover_art_first,
        resolution_change,
        odd_name,
    ],
)
def test_an_awkward_copy(make, smile_frames, smile_result, tmp_path):
    result = smilereel.score(make(tmp_path, smile_frames), tmp_path / "out")
    assert_same(result, smile_result, smile_frames)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi", ".h264"])
def test_seeking_finds_the_frames_that_reading_did(suffix, tmp_path):
    ramp = [np.full((48, 64, 3), shade, np.uint8) for shade in range(240)]
    clip = write_video(tmp_path / f"a{suffix}", ramp, rate=10, options={"g": "25", "crf": "1"})
    with Video(clip) as video:
        read = [(frame.time, frame.grey.mean()) for frame in video.frames()]
    wanted = [read[index] for index in (0, 1, 24, 25, 26, 26, 130, 239)]
    with Video(clip) as video:
        found = [
            frame.grey.mean() for frame in video.frames_at(round(time, 4) for time, _ in wanted)
        ]
    assert len(read) == 240 and found == [shade for _, shade in wanted]


def test_every_oddity_gives_the_plain_result(data, tmp_path):
    oddities = data / "media/oddities"
    plain = smilereel.score(oddities / "derived_baseline.mp4", tmp_path)
    for path in sorted(oddities.iterdir()):
        result = smilereel.score(path, tmp_path)
        assert result.report.complete, path
        if path.name.startswith("derived") and "group" in path.name:
            assert result.apex.n_faces == 4 and apex_picture(result).shape == (900, 1200, 3)
        elif path.name.startswith("derived"):
            assert result.apex.time == pytest.approx(plain.apex.time, abs=0.5), path
            assert result.apex.group == pytest.approx(plain.apex.group, abs=0.3), path
            colour = apex_picture(result).mean((0, 1))
            assert colour == pytest.approx(apex_picture(plain).mean((0, 1)), abs=12), path


def sideways(image, path):
    exif = PIL.Image.Exif()
    exif[274] = 6
    image.rotate(90, expand=True).save(path, exif=exif, quality=95)


def sixteen_bit_grey(image, path):
    PIL.Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257).save(path)


def transparent(image, path):
    image = image.convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 30, 30))
    image.save(path)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("sideways.JPG", sideways),
        ("phone.HEIC", lambda image, path: image.save(path, quality=90)),
        ("cmyk.jpg", lambda image, path: image.convert("CMYK").save(path, quality=95)),
        ("grey.png", lambda image, path: image.convert("L").save(path)),
        ("grey16.png", sixteen_bit_grey),
        ("deep.tif", lambda image, path: cv2.imwrite(str(path), np.uint16(image)[..., ::-1] * 257)),
        (
            "grey_float.tif",
            lambda image, path: PIL.Image.fromarray(np.float32(image.convert("L")) / 255).save(
                path
            ),
        ),
        ("clear.png", transparent),
    ],
)
def test_an_awkward_photo(name, save, group_photo, group, tmp_path):
    save(PIL.Image.open(group_photo), tmp_path / name)
    result = smilereel.score(tmp_path / name, tmp_path)
    assert result.apex.n_faces == 5
    assert result.apex.group == pytest.approx(smilereel.score(group_photo).apex.group, abs=0.15)
    expected = cv2.cvtColor(group, cv2.COLOR_BGR2GRAY)[..., None] if "grey" in name else group
    assert np.abs(apex_picture(result) - expected.astype(int)).mean() < 4


def test_a_large_photo_has_coordinates_at_its_full_size(group_photo, group, tmp_path):
    cv2.imwrite(str(tmp_path / "large.jpg"), cv2.resize(group, None, fx=5, fy=5))
    large, small = (
        smilereel.score(p).faces["x"].sort_values() for p in (tmp_path / "large.jpg", group_photo)
    )
    assert list(large / 5) == pytest.approx(list(small), abs=3)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".flv", ".ts"])
def test_a_truncated_video_keeps_what_there_is_and_says_where_it_stopped(
    suffix, smile_frames, tmp_path
):
    options = {"container_options": {"movflags": "faststart"}} if suffix == ".mp4" else {}
    clip = write_video(tmp_path / f"a{suffix}", smile_frames * 2, **options)
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 3 // 5 | 1])
    result = smilereel.score(clip)
    assert not result.report.complete and 50 < len(result.frames) < 110 and result.apex.group > 2
    assert f"stopped at {result.frames['time'].max():.1f} s" in result.warnings[0]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".flv", ".wmv"])
def test_sound_that_outlasts_the_picture_is_no_damage(suffix, smile_frames, tmp_path):
    codec = "wmv2" if suffix == ".wmv" else "libx264"
    clip = write_video(
        tmp_path / f"a{suffix}", smile_frames[:20], codec=codec, sound=np.zeros(96_000)
    )
    assert smilereel.score(clip).report.complete


@pytest.mark.parametrize("suffix", [".mp4", ".ts"])
def test_damage_in_the_middle_is_reported_even_when_reused(suffix, smile_frames, tmp_path):
    clip = write_video(tmp_path / f"a{suffix}", smile_frames * 2, options={"g": "15"})
    content = bytearray(clip.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 30_000] = bytes(30_000)
    clip.write_bytes(content)
    for _ in range(2):
        assert "damaged near" in command("score", clip, cwd=tmp_path, ok=False).stdout
    assert smilereel.score(clip).frames["time"].max() > 4.5


def test_a_playlist_cannot_open_other_files_or_addresses(short_smile, tmp_path):
    shutil.copy(short_smile, tmp_path / "secret.mp4")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n"
        for name, text in {
            "concat.mp4": "ffconcat version 1.0\nfile secret.mp4\n",
            "local.m3u8": playlist.format("secret.mp4"),
            "remote.m3u8": playlist.format(f"http://127.0.0.1:{listener.getsockname()[1]}/a.ts"),
        }.items():
            (tmp_path / name).write_text(text)
            with pytest.raises(smilereel.SmilereelError, match="not a video"):
                smilereel.score(tmp_path / name)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_one_bad_photo_does_not_lose_its_album(group_photo, tmp_path):
    shutil.copy(group_photo, tmp_path / "a.jpg")
    (tmp_path / "b.jpg").write_bytes(group_photo.read_bytes()[:9000])
    result = smilereel.score(tmp_path)
    assert (
        result.apex.photo == "a.jpg"
        and not result.report.complete
        and "b.jpg" in result.warnings[0]
    )


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.usefixtures("yunet")
def test_too_many_pixels_are_refused_without_being_decoded(tmp_path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 13_000, 13_000, 8, 2, 0, 0, 0)
    chunks = (
        struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c))
        for c in (header, b"IDAT", b"IEND")
    )
    (tmp_path / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W16000 H16000 F25:1 C420\nFRAME\n")
    capped = ("prlimit", f"--data={800 * 2**20}", "smilereel", "score", "huge.png", "huge.y4m")
    done = run(*capped, cwd=tmp_path, ok=False, OPENBLAS_NUM_THREADS=1, **COLD)
    errors = done.stderr.splitlines()
    assert "limit of 160 megapixels" in errors[0] and "limit of 40 megapixels" in errors[1]
