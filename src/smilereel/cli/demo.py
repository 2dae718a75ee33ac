"""`smilereel demo`."""

import os
import sys
from contextlib import chdir
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from smilereel.cli.score import score_and_report
from smilereel.cli.servers import show_dashboard
from smilereel.cli.workspace import retrain


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="The demo's workspace.")] = Path("demo"),
) -> None:
    """Score sample footage, then run the retraining loop on it in a scratch workspace."""
    from smilereel.config.params import Params
    from smilereel.faces.detectors import NoDetectorError, load_detector
    from smilereel.media.kinds import is_photo
    from smilereel.samples import fetch_samples
    from smilereel.scoring.api import make_scorer
    from smilereel.storage import files
    from smilereel.workspace.init import TEMPLATES, init_workspace

    for server in ("MLFLOW_TRACKING_URI", "PREFECT_API_URL"):
        os.environ.pop(server, None)  # the demo must not move a team's champion
    print("Fetching sample footage (Wolfgang Langer on Pexels, and py-feat's test data).\n")
    samples, detector = fetch_samples(), {"detector": "yunet"}
    try:
        load_detector("yunet")
    except NoDetectorError:
        print(
            "YuNet is not available here, so the demo uses Viola-Jones, which misses more faces.\n"
        )
        detector = {"detector": "viola-jones"}
    workspace = init_workspace(out, Params.checked({"score": detector, "ingest": detector}, ""))

    for sample in samples:
        copy = workspace.videos / ("group" if is_photo(sample) else "") / sample.name
        files.write(copy, sample.read_bytes())
    footage = sorted((out / "data/videos").iterdir())
    if not score_and_report(footage, out / "results", make_scorer(workspace)):
        raise Exit(1)
    print(f"\nThe pictures are apex.jpg, summary.jpg and timeline.png in {out / 'results'}/*/.")

    print("\nNow the retraining loop, on a few model-labelled frames of the two clips.", flush=True)
    files.write(workspace.labels / "demo.csv", (TEMPLATES / "demo_labels.csv").read_bytes())
    with chdir(workspace.root):
        retrain()
        if sys.stdin.isatty() and sys.stdout.isatty():
            show_dashboard(workspace)
        else:
            print(f"\nTo see it all in a browser, run `smilereel dashboard` in {out}.")
