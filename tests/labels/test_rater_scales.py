"""Raters who used another scale are held back until params.yaml says what it was."""

import re

import numpy as np
import pytest

from helpers.labels import ingest, save_photo


@pytest.fixture(scope="module")
def faces(tmp_path_factory, smile_frames, smile_result):
    """A folder of 24 photos, from neutral to laughing, and the starter's stage for each."""
    folder = tmp_path_factory.mktemp("scales")
    for number, frame in enumerate(smile_frames[::3]):
        save_photo(folder / f"{number}.jpg", frame)
    return folder, smile_result.faces["smile"].to_numpy()[::3].round()


@pytest.fixture
def graded(faces):
    """Ingest each rater's grades, which are a function of the starter's."""
    folder, stages = faces

    def go(params="", **raters):
        rows = [
            f"../../../{number}.jpg,{grade:g},{rater}\n"
            for rater, scale in raters.items()
            for number, grade in enumerate(scale(stages))
            if not np.isnan(grade)
        ]
        labels = folder / "workspace/data/labels"
        labels.mkdir(parents=True, exist_ok=True)
        (labels / "team.csv").write_text("image,smile,rater\n" + "".join(rows))
        return ingest(folder / "workspace", params=params)

    return go


@pytest.mark.parametrize(
    ("scale", "grades"),
    [
        ("1-5", lambda stage: 1 + 0.8 * stage),
        ("1-6", lambda stage: 1 + stage),
        ("5-0", lambda stage: 5 - stage),
        ("0-1", lambda stage: stage / 5),
        ("0-100", lambda stage: 20 * stage),
    ],
)
def test_another_scale_is_held_back_until_it_is_declared(scale, grades, graded, faces):
    held = graded(ours=lambda stage: stage, theirs=grades)
    assert set(held.report.by_rater) == {"ours"} and len(held.rejected) == 24
    setting = re.search(r"`ingest\.(scales: .*?)`", held.report.warnings[0])[1]
    assert setting == f"scales: {{'theirs': {scale}}}"

    declared = graded(f"ingest: {{{setting}}}", theirs=grades)
    assert sorted(declared.grades().values()) == pytest.approx(sorted(faces[1]))


def test_a_team_that_really_is_a_stage_higher_can_say_so(graded, faces):
    assert "{'kind': 0-5}` accepts" in graded(kind=lambda stage: stage + 1).rejected["reason"][0]
    for name in ("kind", "team"):
        accepted = graded(f"ingest: {{scales: {{{name}: 0-5}}}}", kind=lambda stage: stage + 1)
        assert sorted(accepted.grades().values()) == sorted(faces[1] + 1)


@pytest.mark.parametrize(
    "grades",
    [
        lambda stage: np.maximum(stage - 1, 0),
        lambda stage: np.where(stage > 0, stage + 1, 0),
        lambda stage: np.where(stage > 0, stage, np.nan),
        lambda stage: np.where(stage < 1, stage, np.nan),
    ],
    ids=["stricter", "looser", "only smiles", "only neutral faces"],
)
def test_a_rater_on_our_scale_is_let_through(grades, graded):
    ingested = graded(rater=grades)
    assert ingested.rejected.empty and len(ingested.dataset) > 4


def test_a_crowd_with_three_faces_each_is_judged_together(graded):
    def few(first):
        return lambda stage: np.where(np.arange(24) % 8 == first, stage + 1, np.nan)

    held = graded(**{f"rater{first}": few(first) for first in range(8)})
    assert not len(held.dataset) and "{'team': 1-6}" in held.report.warnings[0]


def test_one_slip_is_not_a_scale(graded):
    def with_a_slip(stage):
        return np.r_[np.where(stage > 0, stage, np.nan)[:-1], 6]

    [reason] = graded(rater=with_a_slip).rejected["reason"]
    assert reason.startswith("smile is '6'")
