"""A reel's pictures follow the faces, and its sound is level and in step."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import smilereel
from helpers.media import paste, read_frames, write_tracks, write_video
from smilereel.media.clips import Excerpt, write_clip
from smilereel.media.framing import Subject, plan_crops
from smilereel.media.photo import Photo
from smilereel.media.sound import levelled, loudness
from smilereel.selects.ranking import ranked
from smilereel.selects.reel import parse_aspect, plan_reel, write_reel

GREY = np.full((36, 64, 3), 128, np.uint8)


def tone(amplitude, seconds=2):
    return amplitude * np.sin(2 * np.pi * 997 * np.arange(seconds * 48_000) / 48_000)[None]


def sound_in(path):
    with av.open(path) as reel:
        return np.hstack([block.to_ndarray() for block in reel.decode(audio=0)])


def reel_of(source, aspect, folder):
    highlights = ranked([smilereel.score(source, fps=10)])
    write_reel(plan_reel(highlights, 9), folder / "reel.mp4", parse_aspect(aspect))
    return folder / "reel.mp4"


def darkest_line(frame):
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    return min(grey.max(0).min(), grey.max(1).min())


def test_a_tall_reel_follows_someone_who_walks_across(smile_frames, tmp_path):
    face = cv2.resize(smile_frames[60][:, 140:460], (96, 108))
    frames = [paste(np.full((320, 576, 3), 110, np.uint8), face, 90 + 6 * n, 90) for n in range(50)]
    reel = smilereel.score(
        reel_of(write_video(tmp_path / "a.mp4", frames, 10), "9:16", tmp_path), fps=5
    )
    assert reel.report.size == (306, 544) and (reel.frames["n_faces"] == 1).all()
    middles = reel.faces["x"] + reel.faces["width"] / 2
    assert middles.between(70, 236).all() and reel.faces["height"].min() > 80


@pytest.mark.parametrize("aspect", ["9:16", "1:1", "16:9"])
def test_a_group_is_kept_whole_with_no_black_bars(aspect, group, tmp_path):
    cv2.imwrite(str(tmp_path / "group.jpg"), cv2.resize(group, None, fx=0.7, fy=0.7))
    frame = read_frames(reel_of(tmp_path / "group.jpg", aspect, tmp_path))[0]
    assert Fraction(frame.shape[1], frame.shape[0]) == parse_aspect(aspect)
    cv2.imwrite(str(tmp_path / "frame.png"), cv2.resize(frame, None, fx=2, fy=2))
    assert len(smilereel.score(tmp_path / "frame.png").faces) == 5 and darkest_line(frame) > 20


def test_the_crop_is_smooth_and_still_when_it_can_be_and_leaves_out_bars():
    picture = np.zeros((360, 640, 3), np.uint8)
    picture[40:320] = 128
    times = np.arange(100) / 25
    jitter = np.random.default_rng(0).normal(0, 0.005, 100)

    def crops(left):
        heads = np.c_[left, np.full(100, 0.3), left + 0.1, np.full(100, 0.6)]
        regions = plan_crops(Photo(picture), Subject(times, heads), times, (360, 640))
        assert (regions[:, 0] <= left + 1e-9).all() and (regions[:, 2] >= left + 0.1 - 1e-9).all()
        assert 360 * regions[:, [1, 3]] == pytest.approx(np.tile([40, 320], (100, 1)))
        return 640 * regions[:, 0]

    assert np.ptp(crops(0.7 + jitter)) == 0
    assert np.abs(np.diff(crops(0.2 + 0.1 * times + jitter), 2)).max() < 0.2


@pytest.mark.parametrize("text", ["wide", "9:0", "1:50", "1.5"])
def test_a_shape_that_is_not_one_is_refused(text):
    with pytest.raises(smilereel.SmilereelError, match="9:16, 1:1, 16:9"):
        parse_aspect(text)


def test_a_folder_may_be_named_for_its_shape(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = write_video(tmp_path / "a.mp4", [GREY] * 10, 10)
    write_clip(Path("9:16/reel.mp4"), [Excerpt(source, 0, 1)], (36, 64), Fraction(10))
    assert len(read_frames(tmp_path / "9:16/reel.mp4")) == 10


def test_loudness_is_that_of_the_standard_and_a_clap_does_not_clip():
    assert loudness(np.r_[tone(1), tone(0)]) == pytest.approx(-3.01, abs=0.05)
    speech = tone(0.02).repeat(2, 0)
    speech[:, 50_000:50_005] = 0.9
    assert np.abs(levelled(speech)).max() < 0.81
    assert loudness(levelled(speech)) == pytest.approx(-16, abs=2)
    assert (levelled(tone(0.0005).repeat(2, 0)) == tone(0.0005)).all()


def test_sound_is_level_from_any_track_and_fades_at_the_cuts(tmp_path):
    sources = {
        "loud.mov": [tone(0.9).repeat(2, 0)],
        "quiet.mov": [tone(0.02)],
        "second_track.mxf": [tone(0), tone(0.3)],
        "one_microphone.mov": [np.r_[tone(0), tone(0.3)]],
    }
    excerpts = [
        Excerpt(write_tracks(tmp_path / name, [GREY] * 50, 25, tracks), 0.5, 1)
        for name, tracks in sources.items()
    ]
    write_clip(tmp_path / "reel.mp4", excerpts, (64, 36), Fraction(25))
    parts = sound_in(tmp_path / "reel.mp4")[:, : 4 * 48_000].reshape(2, 4, 48_000)
    assert parts[..., 12_000:36_000].std(2) == pytest.approx(np.full((2, 4), 0.112), rel=0.06)
    assert np.abs(np.c_[parts[..., :960], parts[..., -960:]]).max() < 0.015


def test_a_slower_source_shows_nothing_from_past_its_cut(tmp_path):
    clip = write_video(tmp_path / "a.mp4", [GREY] * 24 + [GREY * 0] * 24, 24)
    write_clip(tmp_path / "reel.mp4", [Excerpt(clip, 0, 1)], (64, 36), Fraction(60))
    assert np.array(read_frames(tmp_path / "reel.mp4")).min() > 100


def test_flash_and_beep_stay_together_across_unlike_sources(tmp_path):
    def flashing(name, rate, size, silent=False, **options):
        frames = [
            np.full((*size, 3), 255 * (0 <= n / rate - 4 < 0.1), np.uint8)
            for n in range(int(6 * rate))
        ]
        sound = np.zeros(6 * 48_000)
        sound[4 * 48_000 : 4 * 48_000 + 4800] = 0.8 * np.sin(np.arange(4800) / 4)
        return write_video(
            tmp_path / name, frames, rate, sound=None if silent else sound, **options
        )

    joined = tmp_path / "joined.ts"
    joined.write_bytes(flashing("part.ts", 25, (90, 160)).read_bytes() * 2)
    excerpts = [
        Excerpt(flashing("a.mp4", 25, (90, 160)), 3.2, 1.37),
        Excerpt(
            flashing("b.mov", 60, (160, 90), prepare=lambda s: s.set_display_rotation(90)),
            2.9,
            1.71,
        ),
        Excerpt(flashing("c.mp4", 24, (48, 64), silent=True), 3.5, 1),
        Excerpt(flashing("d.ts", 30, (120, 160)), 3.01, 1.5),
        Excerpt(flashing("e.mkv", 50, (90, 160)), 3.7, 1),
        Excerpt(joined, 9.4, 1.2),
    ]
    write_clip(tmp_path / "reel.mp4", excerpts, (320, 180), Fraction(30))
    lit = np.array([frame[90, 160, 0] > 128 for frame in read_frames(tmp_path / "reel.mp4")])
    flashes = np.flatnonzero(lit[1:] & ~lit[:-1]) + 1
    with av.open(tmp_path / "reel.mp4") as reel:
        blocks = list(reel.decode(audio=0))
    loud = (
        np.flatnonzero(np.abs(np.hstack([block.to_ndarray()[0] for block in blocks])) > 0.2)
        / 48_000
        + blocks[0].time
    )
    beeps = loud[np.r_[True, np.diff(loud) > 0.2]]
    assert len(flashes) == 6 and beeps == pytest.approx(np.delete(flashes, 2) / 30, abs=1 / 30)
