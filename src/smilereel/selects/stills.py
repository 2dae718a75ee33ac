"""selects.csv, and a full-size picture for each of its rows."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from smilereel.media.capture import as_exif
from smilereel.media.frame import Frame
from smilereel.media.video import Video
from smilereel.results.result import Result
from smilereel.results.table import write_csv
from smilereel.review.journal import APPROVED
from smilereel.selects.camera import capture_times
from smilereel.selects.export import Export
from smilereel.selects.highlight import Highlight
from smilereel.storage.outputs import SELECTS, still_name

JPEG_SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif")


def write_stills(highlights: Sequence[Highlight], export: Export) -> None:
    """Copy each photo as it is, and save each video's apex with the time at which it was shot."""
    frames: dict[Result, dict[Highlight, Path]] = defaultdict(dict)
    for rank, highlight in enumerate(highlights, 1):
        name = still_name(rank, str(highlight.path), _suffix(highlight))
        path = export.path_for(name, [highlight])
        if highlight.apex.photo:
            shutil.copyfile(highlight.path, path)
        else:
            frames[highlight.result][highlight] = path
    taken = capture_times(highlights)
    for result, paths in frames.items():
        wanted = sorted(paths, key=lambda highlight: highlight.apex.time)
        with Video(result.source) as video:
            found = video.frames_at(highlight.apex.time for highlight in wanted)
            for highlight, frame in zip(wanted, found, strict=True):
                _save(frame, taken.get(highlight), paths[highlight])

    table = {
        "rank": np.arange(1, len(highlights) + 1),
        "source": np.array([str(h.path) for h in highlights], object),
        "start": np.array([h.start for h in highlights], float),
        "time": np.array([0 if h.apex.photo else h.apex.time for h in highlights], float),
        "end": np.array([h.end for h in highlights], float),
        "group": np.array([h.apex.group for h in highlights]),
        "n_faces": np.array([h.apex.n_faces for h in highlights]),
        "approved": np.array([h.verdict == APPROVED for h in highlights], bool),
    }
    write_csv(table, export.path_for(SELECTS, highlights))


def _suffix(highlight: Highlight) -> str:
    suffix = highlight.path.suffix.lower()
    return suffix if highlight.apex.photo and suffix not in JPEG_SUFFIXES else ".jpg"


def _save(frame: Frame, taken: datetime | None, path: Path) -> None:
    rgb = cv2.cvtColor(frame.in_own_shape().colour(), cv2.COLOR_BGR2RGB)
    PIL.Image.fromarray(rgb).save(path, "JPEG", quality=95, exif=as_exif(taken) if taken else b"")
