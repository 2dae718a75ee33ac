"""What the sections share: the data, scoring test photos, and timing a process."""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import smilereel

ROOT = Path(__file__).parents[1]
if "SMILEREEL_SHARED_DIR" not in os.environ:
    sys.exit("Set SMILEREEL_SHARED_DIR to the folder with data/, models/ and peers/.")
SHARED = Path(os.environ["SMILEREEL_SHARED_DIR"]).resolve()
DATA = SHARED / "data"
CLIPS = DATA / "media/clips"
os.environ.setdefault("SMILEREEL_MODELS_DIR", str(SHARED / "models"))
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
SMILEREEL = Path(sys.executable).with_name("smilereel")
PRESETS = {"Default": {"model": "starter"}, "`paper` preset": {"preset": "paper"}}

# A process starts with its parent's peak memory, so a small one does the measuring.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.run(sys.argv[1:], stdout=sys.stderr).returncode
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(code)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def run(*command, cwd=None, env=None):
    """Wall time, and the peak resident memory of the largest process."""
    done = subprocess.run(
        [sys.executable, "-c", MEASURE, *map(str, command)],
        cwd=cwd or tempfile.gettempdir(),
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(done.stderr[-3000:])
    return Cost(*map(float, done.stdout.split()))


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peer(script, *arguments):
    """The JSON lines that a script prints in MediaPipe's environment."""
    command = [ROOT / ".peer/offline-python", script, *arguments]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [json.loads(line) for line in io.StringIO(output)]


def labelled(table, split=None):
    """A label table with each picture's bytes in `image`; perhaps one split of it."""
    from smilereel.pretraining.corpus import read_table

    rows = read_table(DATA / table)
    return rows if split is None else rows[rows["split"] == split].reset_index(drop=True)


def all_faces(images, **settings):
    """The faces that `smilereel.score` finds in the images, whose places are their `frame`."""
    with scratch() as album:
        for index, image in enumerate(images):
            (album / f"{index}.jpg").write_bytes(image)
        return smilereel.score(album, **settings).faces


def largest_faces(images, **settings):
    """A row for each image: its largest face as `smilereel.score` gives it, or all empty."""
    faces = all_faces(images, **settings)
    largest = (faces["width"] * faces["height"]).groupby(faces["frame"]).idxmax()
    return faces.loc[largest].set_index("frame").reindex(pd.RangeIndex(len(images)))
