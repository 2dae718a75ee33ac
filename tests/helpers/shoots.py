"""Small footage that is all different, and a team's jobs done in this process."""

import hashlib

import cv2
import numpy as np

from helpers.media import write_video
from smilereel.forget.erase import erase
from smilereel.forget.plan import plan
from smilereel.labels.importing import import_source
from smilereel.labels.ingest import ingest
from smilereel.labels.linked import refresh_copies
from smilereel.labels.readers.any_source import read_source
from smilereel.results.store import saved_results
from smilereel.review.export import export_labels
from smilereel.review.faces import add_label
from smilereel.review.queue import build_queue
from smilereel.scoring.api import make_scorer
from smilereel.storage.forgotten import Forgotten
from smilereel.workspace import footage
from smilereel.workspace.layout import Workspace


class Camera:
    """Each take is the same smile against its own coloured border, so no two files are alike."""

    def __init__(self, smile_frames):
        self._frames = [cv2.resize(frame[:, 140:500], (128, 128)) for frame in smile_frames]
        self._takes = 0

    def take(self):
        self._takes += 1
        rng = np.random.default_rng(self._takes)
        backdrop = cv2.resize(rng.integers(0, 255, (4, 5, 3), np.uint8), (256, 192))
        first = 40 + self._takes % 24
        frames = [backdrop.copy() for _ in range(6)]
        for frame, face in zip(frames, self._frames[first:], strict=False):
            frame[32:160, 64:192] = face
        return frames

    def video(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        return sha256(write_video(path, self.take(), rate=5))

    def photo(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(path), self.take()[0])
        return sha256(path)


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def bare_workspace(root, params=""):
    """One with no git or DVC, which take a second to set up."""
    workspace = Workspace(root.resolve())
    workspace.labels.mkdir(parents=True)
    workspace.videos.mkdir()
    (root / "params.yaml").write_text(params)
    (root / "dvc.yaml").write_text("# smilereel ingest\n")
    return workspace


def rescore(workspace):
    """Give the outcome of each source that had any work to do."""
    sources, problems = footage.find_footage(workspace)
    todo = footage.to_do(workspace, sources, make_scorer(workspace), everything=False)
    outcomes = [footage.score_source(workspace, source, "starter", False) for source in todo]
    assert not problems + [outcome.problem for outcome in outcomes if outcome.problem]
    build_queue(workspace)
    return outcomes


def take_labels(workspace, *sources):
    forgotten = Forgotten.read(workspace.forgotten)
    notes = [import_source(source, workspace.labels, forgotten).notes for source in sources]
    export_labels(workspace)
    refresh_copies(read_source(workspace.labels).rows, workspace.labels, forgotten)
    report = ingest(workspace)
    return report.model_copy(update={"warnings": sum(notes, report.warnings)})


def forget(workspace, name):
    erasure = plan(workspace, str(name))
    erase(erasure)
    take_labels(workspace)
    return erasure


def label(workspace, face, grade=3, who="rater-1"):
    return add_label(
        workspace, face, (face.picture(workspace), face.crop_box), grade, who, face.split
    )


def gallery(workspace):
    results = saved_results(workspace.results)
    return {r.folder.relative_to(workspace.results).as_posix(): r for r in results}


def snapshot(root):
    """Every file's content, by its path."""
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def anywhere(root, content):
    return [path for path, held in snapshot(root).items() if content in held]
