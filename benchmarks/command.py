"""The whole `smilereel score` process, on small and large inputs."""

import shutil
from statistics import median

from benchmarks import footage
from benchmarks.common import CLIPS, SMILEREEL, run, scratch, timed
from benchmarks.speed import decode
from smilereel.results.result import Result, result_folders


def score(path, folder, **env):
    """Its cost, and its report."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    cost = run(SMILEREEL, "score", path, "--out", folder / "out", env=env)
    return cost, Result.load(next(result_folders(folder / "out"))).report


def tables():
    rows = [
        (
            "Input",
            "Seconds",
            "Frames a second",
            "Faces a frame",
            "Peak MB",
            "Share of decoding's speed",
        )
    ]
    with scratch() as folder:

        def row(name, path, times=1, **env):
            runs = [score(path, folder, **env) for _ in range(times)]
            seconds, (cost, report) = median(cost.seconds for cost, _ in runs), runs[-1]
            share = (
                f"{timed(lambda: decode(path)) / seconds:.0%}"
                if path.is_file() and report.duration > 3
                else ""
            )
            faces = f"{report.faces / report.frames:.1f}"
            rows.append(
                (
                    name,
                    f"{seconds:.2f}",
                    f"{report.frames / seconds:.0f}",
                    faces,
                    f"{cost.megabytes:.0f}",
                    share,
                )
            )

        short = CLIPS / "single_onset_apex_2s.mp4"
        row(
            "2 s clip, the first time",
            short,
            NUMBA_CACHE_DIR=str(folder / "numba"),
            SMILEREEL_CACHE_DIR=str(folder / "cache"),
        )
        row("2 s clip, warm", short, times=5)
        row("Crowd, 1080p, 4 s", CLIPS / "crowd_small_faces_1080p.mp4")
        row("Friends, 720p, 12 s", footage.FRIENDS)
        row("4K, 10 s", footage.encode(folder / "4k.mp4", footage.friends(), (3840, 2160)))
        row("A wall of 30 portraits, 1080p, 6 s", footage.crowd(folder / "30.mp4", 6, 5))
        row("A wall of 288 portraits", footage.crowd(folder / "288.mp4", 24, 12))
        for photos in (200, 2000):
            row(f"{photos:,} photos of 12 megapixels", footage.album(folder / str(photos), photos))
    return [rows]
