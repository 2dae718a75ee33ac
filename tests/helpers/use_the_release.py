"""Fill a workspace by the means of release 0.1.0, which must be on PYTHONPATH."""

from functools import partial
from importlib import metadata

import av

from smilereel.cli.app import app
from smilereel.review import queue
from smilereel.review.faces import add_label
from smilereel.review.journal import Entry
from smilereel.scoring.result import Result
from smilereel.workspace import Workspace


def as_in_pyav_18(open_file, *arguments, metadata_errors=None, **options):
    """The release passes an argument that today's PyAV has dropped."""
    return open_file(*arguments, **options)


def command(*arguments):
    assert not app(arguments, standalone_mode=False)


def as_without_contrib(version, library):
    """It also looks up OpenCV's version under the name of the build that it came with."""
    return version(library.replace("opencv-python", "opencv-contrib-python"))


av.open = partial(as_in_pyav_18, av.open)
metadata.version = partial(as_without_contrib, metadata.version)
command("init")
command("ingest", "../frames.csv")
command("retrain")
here = Workspace.current()
album, clip = (Result.load(here.results / name) for name in ("party", "A/C0001"))
for result, kind, fields in [
    (album, "comment", {"text": "Too dark"}),
    (album, "verdict", {"text": "rejected"}),
    (album, "thumbnail", {"time": 1, "name": "2.jpg"}),
    (clip, "verdict", {"text": "approved"}),
]:
    Entry(kind=kind, who="rater-1", content=result.report.source_digest, **fields).add(here)
face = next(face for face in queue.waiting(here) if face.name.endswith(".jpg"))
add_label(here, face, (face.picture(here), face.crop_box), 5, "rater-1", "validation")
command("ingest")
command("select", "results")
