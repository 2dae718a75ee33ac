"""Which faces the labelling queue asks for."""

import shutil

import numpy as np

from helpers.shoots import bare_workspace, gallery, rescore
from smilereel.review import queue
from smilereel.review.informative import most_informative


def test_doubt_comes_first_twins_last_and_every_fourth_face_is_random():
    looks = np.eye(8)[[0, 0, 1, 2, 3, 4]] * np.c_[[1, 5, 1, 1, 1, 1]]
    doubts = np.array([1, 0.9, 0.8, 0.7, 0.6, 0.1])
    assert most_informative(looks, doubts, doubts == 0.1, 10) == [0, 2, 3, 5, 4, 1]


def test_a_face_that_the_model_took_for_hidden_is_asked_about(crying_then_smiling, tmp_path):
    workspace = bare_workspace(tmp_path, "score: {fps: 3}")
    shutil.copy(crying_then_smiling, workspace.videos)
    rescore(workspace)
    [result] = gallery(workspace).values()
    hidden = set(result.faces.query("unscored == 'hidden'")["time"].round(2))
    waiting = queue.waiting(workspace)
    assert hidden & {round(face.time, 2) for face in waiting}
    assert len({face.time // 1 for face in waiting}) == len(waiting) >= 10
