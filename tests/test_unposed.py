"""Turned faces are scored, unreadable ones are not, and the deviation tells them apart."""

import cv2
import numpy as np
import pytest

import smilereel
from helpers.media import paste
from smilereel.faces import liveness
from smilereel.faces.detectors import load_detector
from smilereel.faces.reader import Readings, sigmoid
from smilereel.faces.still import labelled_face
from smilereel.features.chips import Chips
from smilereel.media.photo import Photo
from smilereel.pretraining.corpus import gather_candid

SMILING = 60  # a frame of the short clip


@pytest.fixture(scope="module")
def held_out(data):
    return gather_candid(data).query("held_out")


@pytest.fixture
def score_pictures(tmp_path):
    """Gives the largest face of each picture."""

    def score(pictures, **settings):
        for index, picture in enumerate(pictures):
            encoded = picture if isinstance(picture, bytes) else cv2.imencode(".png", picture)[1]
            (tmp_path / f"{index:03}.png").write_bytes(encoded)
        faces = smilereel.score(tmp_path, **settings).faces
        return faces.groupby("frame").head(1).set_index("frame").reindex(range(len(pictures)))

    return score


def points(result, frame):
    row = result.faces.iloc[frame]
    return np.array([(row[f"x{n}"], row[f"y{n}"]) for n in range(68)], np.float32)


def with_mask(frame, shape, colour=(210, 170, 90)):
    outline = np.vstack([shape[2:15], shape[29]]).astype(np.int32)
    return cv2.fillPoly(frame.copy(), [outline], colour)


def test_laughs_in_full_profile_are_found_and_straight_faces_are_not(held_out, score_pictures):
    profiles = held_out.query("source == 'profiles'")
    laughs = profiles.query("smile >= 3")["image"][:15]
    straight = profiles.query("smile == 0")["image"][:15]
    grades = score_pictures([*laughs, *straight])["smile"]
    assert (grades[: len(laughs)] >= 2).mean() >= 0.8
    assert (grades[len(laughs) :] < 1).mean() >= 0.9


def test_the_second_look_goes_to_the_few_faces_that_it_changes_most(held_out, starter):
    fitter, detector = starter.fitter(), load_detector()
    photos = [Photo.decode(image, "a face") for image in held_out.query("smile > 0")["image"][:150]]
    crops = np.concatenate([labelled_face(photo, detector, fitter).crops for photo in photos])
    reader = starter.reader.tobytes()
    one_side, both = Readings.of(reader, crops), Readings.of_both_sides(reader, crops)
    used = starter.describer(Chips.of_crops(crops), one_side).readings
    looked = (used.values != one_side.values).any(1)
    assert 0 < looked.mean() < 0.4
    assert (used.values[looked] == both.values[looked]).all()
    gaps = np.abs(sigmoid(one_side.stages) - sigmoid(both.stages)).sum(1)
    assert gaps[looked].mean() > 1.5 * gaps[~looked].mean()


def test_shut_eyes_are_told_from_open_ones(held_out, score_pictures):
    visible = held_out.query("source == 'profiles' and hidden == 0")
    shut, wide = (visible[visible["eyes_shut"] == state]["image"][:10] for state in (1, 0))
    eyes = score_pictures([*shut, *wide])["eyes_shut"]
    assert eyes[: len(shut)].median() > 0.5 > 0.15 > eyes[len(shut) :].median()


def test_each_unscored_face_says_why(smile_frames, smile_result, score_pictures):
    frame, shape = smile_frames[SMILING], points(smile_result, SMILING)
    small = np.zeros_like(frame[:200, :300])
    paste(small, cv2.resize(frame, None, fx=0.105, fy=0.105, interpolation=cv2.INTER_AREA), 40, 40)
    pictures = [frame, with_mask(frame, shape), with_mask(frame, shape, (20, 20, 20)), small]
    faces = score_pictures(pictures, action_units=True, emotions=True)
    assert faces["unscored"].fillna("").tolist() == ["", "hidden", "hidden", "small"]
    for column in ("smile", "smile_std", "stage", "weight", "AU12", "emotion"):
        assert faces[column].notna().tolist() == [True, False, False, False]


def test_a_face_cut_by_the_edge_is_scored_while_its_mouth_shows(
    smile_frames, smile_result, score_pictures
):
    frame, shape = smile_frames[SMILING], points(smile_result, SMILING).astype(int)
    no_brow, no_cheek = frame[shape[37, 1] - 5 :], frame[:, shape[36, 0] :]
    no_mouth = frame[: shape[33, 1]]
    faces = score_pictures([frame, no_brow, no_cheek, no_mouth])
    assert faces["smile"][1:3].tolist() == pytest.approx([faces["smile"][0]] * 2, abs=0.6)
    assert np.isnan(faces["smile"][3])


def test_the_deviation_grows_with_damage_even_at_grade_0(starter, smile_frames):
    photo = Photo(smile_frames[0])
    face = labelled_face(photo, load_detector(), starter.fitter())
    [crop] = Chips.cut(photo.grey, face.shapes).crops
    covered = cv2.rectangle(crop.copy(), (8, 34), (34, 56), 60, -1)
    noise = np.random.default_rng(0).integers(0, 256, crop.shape, np.uint8)
    crops = [crop, cv2.GaussianBlur(crop, (0, 0), 3), covered, noise]
    found = starter.predict(Chips.of_crops(np.array(crops)), False, False)
    assert found["smile"][0] < 0.3
    assert (found["smile_std"][1:] > 1.5 * found["smile_std"][0]).all()
    assert found["smile_std"][3] > 0.8


def test_a_track_survives_a_mask_and_the_group_does_not_jump(
    smile_frames, smile_result, score_frames
):
    scenes = []
    for index in range(36, 72):
        smiling, neutral = smile_frames[index], smile_frames[index % 4]
        if 48 <= index < 60:
            neutral = with_mask(neutral, points(smile_result, index % 4))
        scenes.append(np.hstack([smiling[:, 160:480], neutral[:, 160:480]]))
    result = score_frames(scenes)
    assert result.faces["face_id"].nunique() == 2
    assert result.frames["n_faces"].tolist()[15:21] == [1] * 6
    assert result.frames["maem"][18] > 2.5 and result.frames["group"].max() < 2.2
    assert result.frames["group"].diff().abs().max() < 0.2


def test_a_portrait_on_the_wall_is_not_one_of_the_group(data):
    result = smilereel.score(data / "field/poster.mp4")
    reasons = result.faces.groupby("face_id")["unscored"].agg(lambda track: set(track.fillna("")))
    assert sorted(reasons, key=sorted) == [{""}, {"picture"}]
    assert result.frames["group"].max() < 1


@pytest.mark.parametrize(
    ("rate", "seconds", "is_picture"), [(30, 3, True), (1, 3, False), (1, 12, True)]
)
def test_a_few_glimpses_do_not_make_someone_a_picture(rate, seconds, is_picture):
    times = np.repeat(np.arange(rate * seconds + 1) / rate, 2)
    tracks = np.arange(len(times)) % 2
    marked = liveness.pictures(tracks, times, tracks == 0, clear=np.ones(len(times), bool))
    assert marked.tolist() == ((tracks == 1) & is_picture).tolist()


def test_someone_masked_throughout_is_hidden_and_not_a_picture(
    smile_frames, smile_result, score_frames
):
    masked = with_mask(smile_frames[0], points(smile_result, 0))[:, 160:480]
    scenes = [np.hstack([frame[:, 160:480], masked]) for frame in smile_frames]
    faces = score_frames(scenes).faces
    assert set(faces["unscored"][faces["x"] > 320]) == {"hidden"}


def test_a_slide_show_is_scored(smile_frames, score_frames):
    result = score_frames([smile_frames[SMILING]] * 70)
    assert result.faces["unscored"].isna().all() and result.apex.group > 2


def test_a_head_keeps_its_track_and_its_weight_through_a_turn(data):
    """The third of four people turns to full profile and back."""
    faces = smilereel.score(data / "media/clips/group4_meeting_neutral_720p60.mp4", fps=15).faces
    turning = faces[faces["x"].between(750, 900)]
    assert turning["face_id"].nunique() == 1 and turning["smile"].notna().mean() > 0.95
    four = turning[faces.groupby("frame")["smile"].transform("count")[turning.index] == 4]
    assert four["weight"].min() > 0.8 * four["weight"].median()
