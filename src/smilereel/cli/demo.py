"""`smilereel demo`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from smilereel.cli.score import score_and_report


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where the demo keeps its files.")] = Path(
        "demo"
    ),
) -> None:
    """Score sample footage, and say where the pictures are."""
    from smilereel.faces.detectors import NoDetectorError
    from smilereel.samples import fetch_samples
    from smilereel.scoring.api import make_scorer

    print("Fetching sample footage (Wolfgang Langer on Pexels, and py-feat's test data).\n")
    samples = fetch_samples()
    try:
        scorer = make_scorer(None)
    except NoDetectorError:
        print(
            "YuNet is not available here, so the demo uses Viola-Jones, which misses more faces.\n"
        )
        scorer = make_scorer(None, detector="viola-jones")
    if not score_and_report(samples, out / "results", scorer):
        raise Exit(1)
    print(f"\nLook at apex.jpg, summary.jpg and timeline.png in each folder of {out / 'results'}.")
