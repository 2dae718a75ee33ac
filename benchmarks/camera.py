"""The whole `smilereel score` command on camera footage, against decoding it."""

import json
import os
import shutil
import sys

from benchmarks import camera_footage, footage
from benchmarks.common import CLIPS, SMILEREEL, run, scratch, timed
from benchmarks.speed import decode
from smilereel.results.result import Result, result_folders
from smilereel.selects.ranking import highlights_of

LEAST_PEAK, WITHIN = 2.5, 0.3
# The command, noting how long it spends in the tasks that workers would share.
WITH_A_STOPWATCH = """
import atexit, pathlib, sys, time
from smilereel.cli.app import main
from smilereel.scoring.measurer import Measurer
spent, task, note = [], Measurer.stretch, pathlib.Path(sys.argv.pop(1))
def stretch(*arguments):
    start = time.perf_counter()
    piece = task(*arguments)
    spent.append(time.perf_counter() - start)
    return piece
Measurer.stretch = stretch
atexit.register(lambda: note.write_text(str(sum(spent))))
main()
"""


def score(path, folder, *options, command=(SMILEREEL,)):
    """Give the command's cost, and its first result."""
    out = folder / f"out {path.name} {' '.join(map(str, options))}"
    shutil.rmtree(out, ignore_errors=True)
    cost = run(*command, "score", path, "--out", out, "--model", "starter", *options)
    return cost, Result.load(next(result_folders(out)))


def moments_found(full, skim):
    """Count the full pass's moments that a skim's moment overlaps and matches, and all of them."""
    theirs = highlights_of(skim)
    wanted = [moment for moment in highlights_of(full) if moment.apex.group >= LEAST_PEAK]
    found = sum(
        any(
            other.start < moment.end
            and moment.start < other.end
            and abs(other.apex.group - moment.apex.group) <= WITHIN
            for other in theirs
        )
        for moment in wanted
    )
    return found, len(wanted)


def against_decoding(recordings, folder):
    rows = [("Footage", "Job", "Seconds", "Against decoding", "Peak MB a worker", "Moments found")]
    for name, path in recordings.items():
        decoding = timed(lambda path=path: decode(path))
        megabits = 8e-6 * path.stat().st_size / footage.seconds_of(path)
        rows.append(
            (f"{name}, {megabits:.0f} Mbit/s", "Decoding alone", f"{decoding:.1f}", "", "", "")
        )
        full = None
        for job in ("Every frame", "--skim", "--fps 1"):
            cost, result = score(path, folder, *job.split() * job.startswith("--"))
            full = full or result
            found = "{} of {}".format(*moments_found(full, result))
            ratio = f"{decoding / cost.seconds:.2f}x"
            title = f"`{job}`" if job.startswith("--") else job
            rows.append(("", title, f"{cost.seconds:.1f}", ratio, f"{cost.megabytes:.0f}", found))
    return rows


def against_one_core(video, folder):
    pinned = ("taskset", "-c", min(os.sched_getaffinity(0)))
    stopwatch = (*pinned, sys.executable, "-c", WITH_A_STOPWATCH, folder / "shared")
    rows = [("Every frame of", "One core, s", "All cores, s", "Ratio", "Serial share on one core")]
    for name, path, command in (
        (f"{footage.seconds_of(video) / 60:.0f} minutes of 1080p", video, stopwatch),
        ("A folder of the 16 clips", CLIPS, (*pinned, SMILEREEL)),
    ):
        rounds = [
            (score(path, folder, command=command)[0].seconds, score(path, folder)[0].seconds)
            for _ in range(3)
        ]
        one, every = sorted(rounds, key=lambda times: times[0] / times[1])[1]
        serial = ""
        if path == video:
            share = 1 - json.loads((folder / "shared").read_text()) / rounds[-1][0]
            serial = f"{share:.1%}, so at most {1 / (share + (1 - share) / 16):.1f}x on 16"
        rows.append((name, f"{one:.1f}", f"{every:.1f}", f"{one / every:.2f}x", serial))
    return rows


def tables():
    hd = camera_footage.recording(
        "1080p.mp4", camera_footage.TWO_MINUTES, camera_footage.H264_1080P
    )
    uhd = camera_footage.recording("4k.mp4", camera_footage.TEN_SECONDS, camera_footage.HEVC_4K)
    with scratch() as folder:
        recordings = {
            "10 minutes of 1080p H.264": footage.looped(hd, folder / "1080p.mp4", 600),
            "1 minute of 4K HEVC": footage.looped(uhd, folder / "4k.mp4", 60),
        }
        return [against_decoding(recordings, folder), against_one_core(hd, folder)]
