"""Right answers on clips and photos that nothing was fitted on."""

import pandas as pd
import pytest

import smilereel


@pytest.mark.parametrize(
    ("clip", "people", "happiest"),
    [
        ("group4_friends_laugh_720p.mp4", 4, (6.0, 9.3)),
        ("group3_office_neutral_to_laugh.avi", 3, (18.0, 23.4)),
    ],
)
def test_a_group_laughs(data, clip, people, happiest):
    result = smilereel.score(data / "media/clips" / clip)
    assert happiest[0] - 1 <= result.apex.time <= happiest[1] + 1
    assert result.apex.n_faces == people
    assert result.frames["n_faces"].clip(upper=people).mean() > 0.9 * people
    assert result.frames["shot"].max() == 0


@pytest.mark.parametrize(
    "clip", ["single_brows_surprise_no_smile.mp4", "group3_lying_rolled_faces.mp4"]
)
def test_nobody_smiles(data, clip):
    frames = smilereel.score(data / "media/clips" / clip).frames
    assert frames["group"].notna().mean() > 0.9 and frames["group"].max() < 2


def test_a_face_on_a_poster_behind_a_meeting_is_not_one_of_the_group(data):
    result = smilereel.score(data / "media/clips/group4_meeting_neutral_720p60.mp4", fps=20)
    assert result.frames["n_faces"].max() == 4 and result.frames["n_faces"].mean() > 3.5


def test_people_score_higher_smiling_than_neutral(london):
    neutral, smiling = (london(pose).frames["group"] for pose in ("neutral", "smiling"))
    assert len(neutral) == 102 and pd.concat([neutral, smiling]).notna().all()
    # Many of this set's smiles are very faint.
    assert neutral.max() < 0.5 and smiling.mean() > 0.8 and (smiling > neutral - 0.05).all()
