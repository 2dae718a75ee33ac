"""Smile events, the annotated video, and smilereel from a notebook."""

import inspect
import shutil

import av
import matplotlib
import numpy as np
import pandas as pd
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import find_peaks

import smilereel
from helpers.cli import smilereel as command
from helpers.media import read_frames, write_video
from smilereel.moments.peaks import dip, tops
from smilereel.results import marks

matplotlib.use("agg")


@pytest.fixture(scope="module")
def two_people(smile_frames):
    """8 s at 10 frames a second. The left one smiles at 1-3 s and 5-7 s, the right at 2-4 s."""
    small = [frame[::2, 140:500:2] for frame in smile_frames]

    def person(*smiles):
        smiling = [any(start <= n / 10 < end for start, end in smiles) for n in range(80)]
        return [small[45 + n % 12] if smile else small[n % 12] for n, smile in enumerate(smiling)]

    pairs = zip(person((1, 3), (5, 7)), person((2, 4)), strict=True)
    return [np.hstack([left, right[:, ::-1]]) for left, right in pairs]


@pytest.fixture(scope="module")
def saved(two_people, short_smile, tmp_path_factory):
    folder = tmp_path_factory.mktemp("events")
    beep = np.zeros(8 * 48_000)
    beep[5 * 48_000 :][:4800] = 0.8 * np.sin(np.arange(4800) / 4)
    write_video(folder / "=two.mp4", two_people, 10, sound=beep)
    said = command("score", "=two.mp4", short_smile, "--annotate", cwd=folder).stdout
    assert "results/videos.csv" in said
    return folder / "results"


@given(st.lists(st.integers(0, 5000), min_size=1, max_size=40, unique=True))
def test_the_peaks_are_the_prominent_ones(values):
    curve = np.array(values) / 997
    padded = np.pad(curve, 1)
    peaks, found = find_peaks(padded, height=1, prominence=0)
    prominent = [
        p - 1 for p, fall in zip(peaks, found["prominences"], strict=True) if fall >= dip(padded[p])
    ]
    spans = list(tops(curve, 1))
    assert [first + curve[first : last + 1].argmax() for first, last in spans] == prominent


def test_events_give_each_persons_smiles(saved):
    events, result = pd.read_csv(saved / "=two/events.csv"), smilereel.load(saved / "=two")
    assert " ".join(events) == "face_id onset apex offset peak" and events.notna().all(axis=None)
    on_the_left = result.faces.groupby("face_id")["x"].mean() < 180
    assert on_the_left[events["face_id"]].tolist() == [True, False, True]
    assert events["onset"].tolist() == pytest.approx([1, 2, 5], abs=0.45)
    assert events["offset"].tolist() == pytest.approx([3, 4, 7], abs=0.45)
    assert events["apex"].between(events["onset"], events["offset"]).all()
    assert events["peak"].between(2.2, 4.2).all()
    pd.testing.assert_frame_equal(result.events, events)


def test_a_result_without_saved_events_finds_them(saved, tmp_path):
    old = shutil.copytree(saved / "=two", tmp_path / "old", ignore=lambda *_: ["events.csv"])
    expected = smilereel.load(saved / "=two").events
    pd.testing.assert_frame_equal(smilereel.load(old).events, expected, atol=1e-4)


def test_several_videos_get_one_table(saved):
    two, short = pd.read_csv(saved / "videos.csv").to_dict("records")
    assert (two["result"], two["smiles"], short["smiles"]) == ("'=two", 3, 1)
    assert two["seconds_smiling"] == pytest.approx(5, abs=1.2) and two["share_scored"] > 0.95
    assert two["peak"] == smilereel.load(saved / "=two").apex.group


def test_the_annotated_video_has_every_frame_its_marks_and_its_sound(saved, two_people):
    frames = read_frames(saved / "=two/annotated.mp4")
    assert (len(frames), frames[0].shape) == (80, two_people[0].shape)
    for face in smilereel.load(saved / "=two").faces.query("frame == 25").itertuples():
        edge = frames[25][round(face.y + face.height / 2), round(face.x) - 1 : round(face.x) + 2]
        original = two_people[25][round(face.y + face.height / 2), round(face.x)]
        near = [np.abs(np.subtract(p, marks.SCORED, dtype=int)).sum() for p in (*edge, original)]
        assert min(near[:3]) < near[3]
    with av.open(saved / "=two/annotated.mp4") as video:
        blocks = list(video.decode(audio=0))
    loud = np.abs(np.hstack([block.to_ndarray()[0] for block in blocks])) > 0.2
    assert loud.argmax() / 48_000 + blocks[0].time == pytest.approx(5, abs=0.03)


def test_the_annotated_video_keeps_uneven_times_and_unscored_frames(smile_frames, tmp_path):
    times = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.2, 20)).round(3)
    clip = write_video(tmp_path / "a.mp4", [f[::2, ::2] for f in smile_frames[:20]], times=times)
    result = smilereel.score(clip, tmp_path, annotate=True, fps=2)
    with av.open(result.folder / "annotated.mp4") as video:
        written = [frame.time for frame in video.decode(video=0)]
    assert written == pytest.approx(times - times[0], abs=1e-3)
    assert not (smilereel.score(clip, tmp_path).folder / "annotated.mp4").exists()


def test_a_picture_in_memory_scores_as_its_file_does(group_photo, group):
    expected = smilereel.score(group_photo).faces["smile"].tolist()
    image = PIL.Image.open(group_photo)
    for picture in (group[..., ::-1], image, np.asarray(image.convert("RGBA")), [image]):
        assert smilereel.score(picture).faces["smile"].tolist() == pytest.approx(expected, abs=1e-3)
    album = smilereel.score([np.zeros((90, 90), np.uint8), group_photo, image])
    assert album.frames["photo"].tolist() == ["image 1", group_photo.name, "image 3"]
    assert album.frames["n_faces"].tolist() == [0, 5, 5] and album.events.empty


def test_frames_with_their_times_score_as_a_video(two_people, saved):
    frames, times = [frame[..., ::-1] for frame in two_people], np.arange(80) / 10
    expected = smilereel.load(saved / "=two")
    paired = smilereel.score(zip(times, iter(frames), strict=True))
    assert paired.report.duration == pytest.approx(8) and paired.faces["face_id"].nunique() == 2
    assert paired.events["onset"].tolist() == pytest.approx(expected.events["onset"], abs=0.25)
    stacked = smilereel.score(np.array(frames), times=times)
    pd.testing.assert_frame_equal(stacked.frames, paired.frames)
    assert stacked._repr_html_().count("<img") == 2 and paired._repr_html_().count("<img") == 1


BLANK = np.zeros((40, 40, 3), np.uint8)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (None, {}, "takes the path.*It was given None"),
        (7, {}, "takes the path.*type int"),
        ({"a": BLANK}, {}, "type dict"),
        ([], {}, "no pictures"),
        ([BLANK, 3], {}, "image 2 is a value of type int"),
        (BLANK / 255, {}, "float64.*should be uint8"),
        (BLANK.transpose(2, 0, 1), {}, r"shape \(3, 40, 40\)"),
        ([BLANK, BLANK], {"times": [0]}, "Each frame needs one time"),
        ([(1, BLANK), (1, BLANK)], {}, "times must rise"),
        ([(0, BLANK), (1, BLANK[:20])], {}, r"Frame 1 is \(40, 20\)"),
        (BLANK, {"out": "results"}, "Only footage that is in files"),
        (["missing.jpg"], {}, "missing.jpg: no such file"),
    ],
)
@pytest.mark.usefixtures("yunet")
def test_anything_else_is_told_what_is_accepted(source, options, message):
    with pytest.raises(smilereel.SmilereelError, match=message):
        smilereel.score(source, **options)


def test_a_result_plots_each_person_and_shows_itself(saved):
    result = smilereel.load(saved / "=two/result.json")
    curves = {line.get_label(): line.get_ydata() for line in result.plot().lines}
    assert list(curves) == ["Face 0", "Face 1", "Group"]
    own = result.faces.query("face_id == 1")["smile"]
    assert np.array_equal(curves["Face 1"], own, equal_nan=True)
    assert result._repr_html_().count("<img") == 2 and "happiest moment" in result._repr_html_()
    with pytest.raises(smilereel.SmilereelError, match="holds 2 results"):
        smilereel.load(saved)


def test_public_names_are_listed_and_explained():
    assert {"score", "load", "Result", "SmilereelError", "__version__"} <= set(dir(smilereel))
    members = [name for name in vars(smilereel.Result) if not name.startswith("_")]
    assert all(inspect.getdoc(getattr(smilereel, name)) for name in smilereel.__all__)
    assert [name for name in members if not getattr(smilereel.Result, name).__doc__] == []
