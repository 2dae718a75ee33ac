"""What an earlier release stored still opens. Never regenerate a sample: add a folder beside it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import smilereel
from smilereel.models.bundle import Bundle
from smilereel.registry.versions import versions
from smilereel.results.result import Result
from smilereel.review import journal
from smilereel.scoring.choice import Champion
from smilereel.selects.ranking import ranked
from smilereel.workspace.layout import Workspace

FIRST = Workspace(Path(__file__).with_name("formats") / "1")


def test_a_stored_result_and_its_reviews():
    result = Result.load(FIRST.results / "smile")
    assert (len(result.frames), len(result.faces), result.report.tracks[0].emotion) == (
        12,
        12,
        "happiness",
    )
    [label] = journal.entries(FIRST, journal.Label, content=result.report.source_digest)
    assert (label.time, label.grade, label.box) == (1.2, 3, (220, 110, 150, 180))
    [highlight] = ranked([result], journal.entries(FIRST, journal.SummaryVerdict))
    assert (highlight.apex, highlight.verdict) == (result.apex, "approved")


def test_a_stored_model_scores_as_it_did(short_smile):
    assert Champion.of(FIRST).version == versions(FIRST)[0].version == "2"
    faces = smilereel.score(short_smile, model=FIRST.models / "2", action_units=True).faces
    assert faces["smile"][[0, 50]].tolist() == pytest.approx([1, 4], abs=0.3)
    assert faces["AU12"][0] < 0.5 < faces["AU12"][50]


@pytest.mark.parametrize(
    ("pattern", "load"),
    [
        ("results/smile/result.json", lambda here: Result.load(here.results / "smile")),
        ("reviews/*.json", journal.all_entries),
        ("models/2.json", versions),
        ("models/champion.json", Champion.of),
    ],
)
def test_a_newer_format_is_refused(pattern, load, tmp_path):
    here = Workspace(shutil.copytree(FIRST.root, tmp_path / "copy"))
    next(here.root.glob(pattern)).write_text(json.dumps({"format": 2, "all": "different"}))
    with pytest.raises(smilereel.SmilereelError, match=r"format 2.*Upgrade smilereel"):
        load(here)


def test_a_newer_model_is_refused_and_a_newer_result_is_not_overwritten(short_smile, tmp_path):
    np.savez(tmp_path / "model.npz", header=np.bytes_('{"format": 3}'))
    with pytest.raises(smilereel.SmilereelError, match="Upgrade smilereel"):
        Bundle.load(tmp_path / "model.npz")
    (tmp_path / "single_face").mkdir()
    (tmp_path / "single_face/result.json").write_text('{"format": 2}')
    with pytest.raises(smilereel.SmilereelError, match="Upgrade smilereel"):
        smilereel.score(short_smile, tmp_path)
