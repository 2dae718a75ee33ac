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

STORY = """\
Now the retraining loop, for a simulated team that grades every smile one stage higher than the
starter model does. Its labels are model-labelled grades, raised by that stage. A challenger learns
from one person's frames, and takes over only if it fits the team better on eleven other people."""


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="The demo's workspace.")] = Path("demo"),
) -> None:
    """Score sample footage, then run the retraining loop on it in a scratch workspace."""
    from smilereel.faces.detectors import NoDetectorError, load_detector
    from smilereel.scoring.api import make_scorer
    from smilereel.workspace.demo import add_generous_labels, make_demo

    for server in ("MLFLOW_TRACKING_URI", "PREFECT_API_URL"):
        os.environ.pop(server, None)  # the demo must not move a team's champion
    print("Fetching sample footage (Wolfgang Langer on Pexels, and py-feat's test data).\n")
    detector = "yunet"
    try:
        load_detector(detector)
    except NoDetectorError:
        detector = "viola-jones"
        print("YuNet is not available here, so the demo uses Viola-Jones, which misses faces.\n")
    workspace = make_demo(out, detector)

    footage = sorted((out / "data/videos").iterdir())
    if not score_and_report(footage, out / "results", make_scorer(workspace)):
        raise Exit(1)
    print(f"\nThe pictures are apex.jpg, summary.jpg and timeline.png in {out / 'results'}/*/.")

    print(f"\n{STORY}\n", flush=True)
    add_generous_labels(workspace)
    with chdir(workspace.root):
        retrain()
        if sys.stdin.isatty() and sys.stdout.isatty():
            show_dashboard(workspace)
        else:
            print(f"\nTo see it all in a browser, run `smilereel dashboard` in {out}.")
