"""Give profile labels to a starter that never saw a turned face, through training and the gate."""

import resource
import sys
import time

import numpy as np

from benchmarks.common import DATA, ROOT, run
from benchmarks.loop_draws import draw, ingested, mae, test_rows
from benchmarks.quick_starters import quick_starter
from smilereel.config.train import GateSettings, TrainSettings
from smilereel.pretraining.corpus import read_table
from smilereel.training.challenger import fit_challenger
from smilereel.training.gate import judge

DRAWS = {100: 5, 400: 5, 1500: 1}  # there are only 1,504 to draw from


def tables():
    run(sys.executable, "-m", "benchmarks.quick_starters", cwd=ROOT)
    blind = quick_starter(turned=False)
    sighted = quick_starter(turned=True)
    profile_rows = test_rows("candid/profiles.parquet").query("hidden == 0")
    profiles = ingested(profile_rows, starter=blind)
    genki = ingested(test_rows("genki/smiles.csv"), starter=blind)
    floor = mae(sighted, ingested(profile_rows, starter=sighted))
    before = mae(blind, profiles)

    start = time.process_time()
    pool = ingested(
        read_table(DATA / "candid/profiles.parquet").query("split == 'train'"), starter=blind
    )
    ingesting = (time.process_time() - start) / len(pool)

    rows = [
        ("Model", "Promoted", "Profiles: MAE", "Gap closed", "GENKI: MAE", "CPU seconds", "Learnt"),
        ("No turned faces", "", f"{before:.3f}", "", f"{mae(blind, genki):.3f}", "", ""),
    ]
    for size, draws in DRAWS.items():
        champions = []
        learnt = set()
        start = time.process_time()
        for seed in range(draws):
            faces, _ = draw(pool, size, np.random.default_rng(seed))
            trained = fit_challenger(faces, TrainSettings(), (), blind)
            verdict = judge(trained.bundle, blind, faces.split("validation"), GateSettings(), 0.2)
            champions.append(verdict.bundle)
            learnt |= {
                c.name.split(" on ")[0]
                for c in trained.candidates
                if c.chosen and c.part == "smile"
            }
        seconds = (time.process_time() - start) / draws + size * ingesting
        after = np.mean([mae(champion, profiles) for champion in champions])
        rows.append((
            f"After {size:,} labels",
            f"{sum(champion is not blind for champion in champions)} of {draws}",
            f"{after:.3f}",
            f"{(before - after) / (before - floor):.0%}",
            f"{np.mean([mae(champion, genki) for champion in champions]):.3f}",
            f"{seconds:.0f}",
            ", ".join(sorted(learnt - {"starter"})),
        ))  # fmt: skip
    rows.append(("With turned faces", "", f"{floor:.3f}", "", "", "", ""))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return rows, [("Peak memory of this whole section", f"{peak:,.0f} MB")]
