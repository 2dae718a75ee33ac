"""Big libraries of saved results, made by repeating real ones."""

import os
import shutil

import numpy as np

import smilereel
from benchmarks import footage
from smilereel.media.identity import Footage
from smilereel.media.sources import Source
from smilereel.results.result import Result
from smilereel.results.table import write_csv
from smilereel.storage import files
from smilereel.storage.outputs import REPORT


def long_result(root, hours):
    """A real result of a 10 s clip, tiled to match that clip looped for hours."""
    videos = root / "data/videos"
    clip = footage.encode(root / "lap.mp4", footage.friends(), (1280, 720))
    source = Source.of_file(footage.looped(clip, videos / "long.mp4", 3600 * hours))
    lap, laps = smilereel.score(clip, root / "laps", model="starter"), round(360 * hours)
    folder = shutil.copytree(lap.folder, root / "results/long")
    for name, table in lap.tables.items():
        tiled = {column: np.tile(values, laps) for column, values in table.items()}
        number = np.arange(laps).repeat(len(table["frame"]))
        for column, step in {
            "frame": lap.report.frames,
            "time": 10,
            "shot": 1,
            "face_id": 10,
        }.items():
            if column in tiled:
                tiled[column] = tiled[column] + step * number
        write_csv(tiled, folder / f"{name}.csv")
    changes = {
        key: laps * getattr(lap.report, key)
        for key in ("duration", "frames", "faces", "faces_scored")
    }
    identity = Footage.identify(source)
    changes |= {
        "source": str(source.path),
        "source_from_here": None,
        "source_stamp": identity.stamp,
        "source_digest": identity.digest,
    }
    lap.report.model_copy(update=changes).save(folder / REPORT)
    return folder


def copies(folder, count):
    """Each is a video of its own as far as anything that reads results can tell."""
    report = Result.load(folder).report
    for number in range(count):
        copy = folder.with_name(f"{folder.name} {number}")
        shutil.copytree(folder, copy, copy_function=os.link)
        report.model_copy(update={"source_digest": files.short_hash(copy.name)}).save(copy / REPORT)
