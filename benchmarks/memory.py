"""Peak memory against the length of a video."""

from benchmarks import footage
from benchmarks.command import score
from benchmarks.common import scratch


def tables():
    with scratch() as folder:
        clip = footage.encode(folder / "1080p.mp4", footage.friends(), (1920, 1080))
        costs = {
            m: score(footage.looped(clip, folder / f"{m}.mp4", 60 * m), folder)[0] for m in (1, 60)
        }
    rows = [("Four faces at 1080p", "Seconds", "Peak MB", "Growth")]
    for minutes, cost in costs.items():
        growth = f"{cost.megabytes / costs[1].megabytes - 1:.0%}"
        rows.append((f"{minutes} min", f"{cost.seconds:.0f}", f"{cost.megabytes:.0f}", growth))
    return [rows]
