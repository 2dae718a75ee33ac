"""Real folders hold more than footage, and real footage has flashes, dissolves and bars."""

from fractions import Fraction
from types import SimpleNamespace

import av
import cv2
import numpy as np
import PIL.Image
import PIL.ImageCms
import pytest

import smilereel
from helpers.media import write_tracks, write_video
from helpers.shoots import bare_workspace
from smilereel.cli.score import score_and_report
from smilereel.media.photo import Photo
from smilereel.media.shots import Shots
from smilereel.media.sources import survey
from smilereel.media.video import Video
from smilereel.scoring.api import make_scorer
from smilereel.selects.ranking import ranked
from smilereel.workspace.footage import find_footage

BLANK = np.zeros((36, 64, 3), np.uint8)


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"x")


def found_in(*inputs):
    return sorted(file for source in survey(inputs).sources for file in source.files)


@pytest.mark.parametrize(
    ("clutter", "why"),
    [
        ("#recycle/deleted.jpg", "deleted"),
        ("$RECYCLE.BIN/S-1-5/$R1.jpg", "deleted"),
        ("@Recycle/a.mp4", "deleted"),
        ("#snapshot/monday/a.mp4", "snapshots"),
        ("@eaDir/a.mp4/SYNOPHOTO_FILM_M.mp4", "thumbnails"),
        ("M4ROOT/SUB/C0001S03.MP4", "proxies"),
        ("M4ROOT/THMBNL/C0001T01.JPG", "thumbnails"),
        ("M4ROOT/CLIP/C0001S03.MP4", "proxies"),
        ("M4ROOT/CLIP/C0001T01.JPG", "thumbnails"),
        ("MISC/THM/100/DJI_0001.JPG", "thumbnails"),
        ("Proxy/a.mov", "proxies"),
        ("Event/Proxy Media/a.mov", "proxies"),
        ("a_Proxy.mov", "proxies"),
        ("Catalog Previews.lrdata/0/a.jpg", "previews"),
    ],
)
def test_clutter_is_passed_over_with_the_reason_unless_it_is_named(clutter, why, tmp_path):
    footage = ["M4ROOT/CLIP/C0001.MP4", "a.mp4", "party/sub/b_proxy.mp4", "party/t01.jpg"]
    touch(tmp_path, clutter, *footage)
    assert found_in(tmp_path) == [tmp_path / name for name in footage]
    [note] = survey([tmp_path]).notes
    [passed] = survey([tmp_path]).passed_over
    assert why in note and str(passed) in note
    assert found_in(passed) == found_in(tmp_path / clutter) == [tmp_path / clutter]
    assert not survey([tmp_path, passed]).notes


def test_a_live_photo_counts_once_but_a_film_with_a_photos_name_is_scored(tmp_path):
    touch(tmp_path, "IMG_1.HEIC", "IMG_2.JPG", "IMG_3.JPG", "party.jpg")
    write_video(tmp_path / "IMG_1.MOV", [BLANK] * 15, 5)
    write_video(tmp_path / "IMG_2.MP4", [BLANK] * 15, 5)
    write_video(tmp_path / "IMG_3.MOV", [BLANK] * 50, 5)
    write_video(tmp_path / "IMG_4.MOV", [BLANK] * 15, 5)
    tagged = {"com.apple.quicktime.content.identifier": "1"}
    write_tracks(tmp_path / "party.mp4", [BLANK] * 30, 5, file_tags=tagged)
    passed = [path.name for path in survey([tmp_path]).passed_over]
    assert passed == ["IMG_1.MOV", "IMG_2.MP4", "party.mp4"]


@pytest.mark.usefixtures("yunet")
def test_only_a_raw_file_without_its_photo_is_complained_of(tmp_path, capsys):
    touch(tmp_path, "DSC_1.NEF", "RAW/dsc_2.nef", "DSC_3.NEF")
    for name in ("DSC_1.JPG", "DSC_2.JPG"):
        cv2.imwrite(str(tmp_path / name), BLANK)
    assert survey([tmp_path]).unreadable == [tmp_path / "DSC_3.NEF"]
    assert score_and_report([tmp_path], tmp_path / "results", make_scorer(None))
    assert "DSC_1.NEF and 1 other: raw twins" in capsys.readouterr().err


def test_a_raw_twin_is_no_problem_in_a_workspace(tmp_path):
    here = bare_workspace(tmp_path)
    touch(here.videos, "DSC_1.NEF", "DSC_1.JPG")
    said = []
    sources, problems = find_footage(here, said.append)
    assert len(sources) == 1 and not problems and "raw twins" in said[0]


@pytest.mark.parametrize("stills_first", [False, True])
def test_a_track_of_a_few_large_stills_is_not_the_video(stills_first, tmp_path):
    tracks = [(72, 64), (2, 128)][:: -1 if stills_first else 1]
    with av.open(tmp_path / "a.mp4", "w") as out:
        streams = [out.add_stream("libx264", 24, width=side, height=side) for _, side in tracks]
        for stream, (count, side) in zip(streams, tracks, strict=True):
            for index in range(count):
                frame = av.VideoFrame.from_ndarray(np.zeros((side, side, 3), np.uint8), "bgr24")
                frame.pts, frame.time_base = index, Fraction(1, 24)
                out.mux(stream.encode(frame))
            out.mux(stream.encode())
    with Video(tmp_path / "a.mp4") as video:
        assert len(list(video.frames())) == 72


@pytest.mark.parametrize(
    ("suffix", "codec", "pixels", "size"),
    [
        (".gif", "gif", "rgb8", (160, 90)),
        (".ogv", "libvpx", "yuv420p", (320, 180)),
        (".dv", "dvvideo", "yuv420p", (720, 576)),
        (".wmv", "wmv2", "yuv420p", (320, 180)),
        (".mpg", "mpeg1video", "yuv420p", (320, 180)),
        (".vob", "mpeg2video", "yuv420p", (320, 180)),
    ],
)
def test_half_a_file_that_declares_no_length_is_not_whole(
    suffix, codec, pixels, size, smile_frames, tmp_path
):
    frames = [cv2.resize(frame, size) for frame in smile_frames[: 5 if suffix == ".dv" else 72]]
    clip = write_video(tmp_path / f"a{suffix}", frames, 25, codec=codec, pixels=pixels)

    def damage():
        with Video(clip) as video:
            assert len(list(video.frames())) > 1
            return video.damage

    assert not damage()
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 7 // 10 | 1])
    assert "cut short" in damage()[0]


@pytest.mark.parametrize(
    ("size", "matrix"), [((1280, 720), "ITU709"), ((720, 1280), "ITU709"), ((720, 576), "ITU601")]
)
def test_untagged_video_has_the_colours_usual_for_its_size(size, matrix, tmp_path):
    red = av.VideoFrame.from_ndarray(np.full((*size[::-1], 3), (200, 60, 40), np.uint8), "rgb24")
    planes = red.reformat(format="yuv420p", dst_colorspace=matrix).to_ndarray().tobytes()
    header = f"YUV4MPEG2 W{size[0]} H{size[1]} F25:1 C420\nFRAME\n"
    (tmp_path / "a.y4m").write_bytes(header.encode() + planes)
    with Video(tmp_path / "a.y4m") as video:
        assert next(video.frames()).colour()[9, 9] == pytest.approx([40, 60, 200], abs=3)


def test_a_photo_is_shown_in_the_colours_that_its_profile_gives(tmp_path):
    profile = PIL.ImageCms.ImageCmsProfile(PIL.ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"tXYZ").replace(b"gXYZ", b"rXYZ").replace(b"tXYZ", b"gXYZ")
    for content, expected in ((swapped, [40, 200, 60]), (b"damaged", [40, 60, 200])):
        PIL.Image.new("RGB", (8, 8), (200, 60, 40)).save(tmp_path / "a.png", icc_profile=content)
        assert Photo.read(tmp_path / "a.png").colour()[0, 0] == pytest.approx(expected, abs=1)


def test_a_picture_that_turns_is_not_stretched(smile_frames, smile_result, tmp_path):
    upright = [cv2.resize(frame[:, 200:402], (360, 640)) for frame in smile_frames[48:]]
    parts = [
        write_video(tmp_path / "1.ts", smile_frames[:12]),
        write_video(tmp_path / "2.ts", upright),
    ]
    (tmp_path / "a.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    result = smilereel.score(tmp_path / "a.ts")
    assert result.apex.frame >= 12
    assert result.apex.group == pytest.approx(smile_result.apex.group, abs=0.4)
    with Video(tmp_path / "a.ts") as video:
        [frame] = video.frames_at([result.apex.time])
        own = frame.in_own_shape().colour()
    assert np.abs(own - upright[result.apex.frame - 12].astype(int)).mean() < 4


@pytest.fixture(scope="module")
def takes(smile_frames, group):
    """Two different smiles, each held for two seconds while the camera drifts."""
    one = [cv2.resize(frame, (320, 180)) for frame in smile_frames[47:] + smile_frames[:46:-1]]
    other = [cv2.resize(group[130:467, n : n + 600], (320, 180)) for n in range(200, 250)]
    return one, other


def shots_of(frames):
    shots = Shots()
    greys = (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames)
    seen = list(shots.follow(SimpleNamespace(time=n / 25, grey=g) for n, g in enumerate(greys)))
    assert len(seen) == len(frames)
    cuts = (np.flatnonzero(np.diff([each.shot for each in seen])) + 1).tolist()
    return cuts, [n for n, each in enumerate(seen) if each.is_flash], shots.transitions.spans


def dissolved(one, other, length=20):
    shares = (np.arange(length) + 0.5) / length
    blends = map(
        cv2.addWeighted, one[-length:], 1 - shares, other, shares, [0] * length, strict=False
    )
    return [*one[:-length], *blends, *other[length:]]


def flashed(frames):
    frames = [frame.copy() for frame in frames]
    frames[10] = cv2.add(frames[10], (200,) * 3)
    frames[20][90:] = frames[21][:60] = 250  # a rolling shutter lights part of two frames
    frames[30] = cv2.add(frames[30], (35,) * 3)
    return frames


@pytest.mark.parametrize("shade", [0, 255])
@pytest.mark.parametrize(
    "bars", [(0, 0, 330, 330), (200, 200, 0, 0), (0, 0, 600, 0), (0, 300, 0, 0), (99, 99, 200, 200)]
)
def test_a_cut_is_found_inside_bars_on_any_side(bars, shade, takes):
    frames = [*takes[0][:8], *takes[1][:8]]
    boxed = [cv2.copyMakeBorder(f, *bars, cv2.BORDER_CONSTANT, value=(shade,) * 3) for f in frames]
    assert shots_of(boxed) == ([8], [], [])


def test_a_flash_is_no_cut_but_a_cut_to_a_brighter_shot_is(takes):
    assert shots_of(flashed(takes[0])) == ([], [10, 20, 21, 30], [])
    assert shots_of(takes[0][:9] + takes[1][:3]) == ([9], [], [])


@pytest.mark.parametrize("length", [8, 20, 40])
def test_a_dissolve_or_a_fade_is_found_from_end_to_end(length, takes):
    one, other = takes
    for second in (other, [np.zeros_like(frame) for frame in other]):
        [span] = shots_of(dissolved(one, second, length))[2]
        assert span == pytest.approx(((50 - length) / 25, 2), abs=0.3)


@pytest.mark.parametrize(("length", "axis"), [(10, 1), (25, 1), (25, 0)])
def test_a_wipe_is_found_but_someone_walking_by_is_not(length, axis, takes):
    one, other = (np.array(take[:1] * 70) for take in takes)
    places = np.indices(one.shape[1:])[axis] / one.shape[1 + axis]
    swept = places < ((np.arange(70) - 25) / length)[:, None, None, None]
    [span] = shots_of(list(np.where(swept, other, one)))[2]
    assert span == pytest.approx((1, 1 + length / 25), abs=0.35)
    assert not shots_of(list(np.where(swept & (places < 0.5), np.uint8(20), one)))[2]


@pytest.mark.parametrize("speed", [2, 5, 12])
def test_a_pan_or_a_dimmed_light_is_no_dissolve(speed, group):
    pan = [group[100:280, n * speed : n * speed + 320] for n in range(55)]
    dimmed = [cv2.convertScaleAbs(pan[0], alpha=max(1 - n * speed / 200, 0.4)) for n in range(55)]
    assert shots_of(pan) == shots_of(dimmed) == ([], [], [])


def test_flashes_leave_one_moment_whose_still_is_not_a_flash(takes, tmp_path):
    result = smilereel.score(write_video(tmp_path / "a.mp4", flashed(takes[0]), 25))
    [moment] = ranked([result])
    assert len(result.frames) == 50 and set(result.frames["shot"]) == {0}
    assert set(result.faces["face_id"]) == {0} and moment.end - moment.start > 1.8
    assert not {m.frame for m in (moment.apex, *result.summary)} & {10, 20, 21, 30}


@pytest.mark.parametrize("fps", [None, 5])
def test_a_dissolve_parts_two_moments_and_is_in_neither(fps, takes, tmp_path):
    mirrored = [frame[:, ::-1] for frame in takes[0]]
    shifted = [np.roll(frame, 70, 1) for frame in mirrored]
    result = smilereel.score(
        write_video(tmp_path / "a.mp4", dissolved(takes[0], shifted), 25), fps=fps
    )
    first, second = sorted(ranked([result]), key=lambda moment: moment.start)
    assert first.end <= 1.45 and second.start >= 1.9 and result.frames["shot"].max() == 1
    assert not any(1.25 < moment.time < 1.95 for moment in result.summary)
    shots = result.faces.merge(result.frames, on="frame").groupby("face_id")["shot"]
    assert (shots.nunique() == 1).all()
