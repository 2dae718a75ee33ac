"""`smilereel select` over 40 hours of saved results."""

import pandas as pd

from benchmarks import library
from benchmarks.common import SMILEREEL, run, scratch


def tables():
    rows = [("Job", "Seconds", "Peak MB")]
    with scratch() as root:
        (root / "data/videos").mkdir(parents=True)
        library.copies(library.long_result(root, hours=1), 39)
        for name, options in {
            "Ranking 40 hours, with 20 stills": (),
            "The same, with a 60 s reel and a timeline": ("--reel", 60, "--timeline", "cut.xml"),
        }.items():
            cost = run(SMILEREEL, "select", "results", *options, cwd=root)
            assert len(pd.read_csv(root / "selects/selects.csv")) == 20
            rows.append((name, f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}"))
    return [rows]
