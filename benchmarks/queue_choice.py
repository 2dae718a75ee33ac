"""Does the labelling queue's choice of faces teach more than faces taken at random?"""

import numpy as np
import pandas as pd

from benchmarks.common import DATA
from benchmarks.loop_draws import ingested, mae, test_rows
from benchmarks.quick_starters import quick_starter
from smilereel.config.train import TrainSettings
from smilereel.pretraining.corpus import read_table
from smilereel.review.informative import looks_of, most_informative
from smilereel.training.challenger import fit_smile
from smilereel.training.evaluate import describer

DRAWS = 5
CHOICES = (("Random", 400), ("Queue", 300), ("Queue", 200))


def tables():
    starter = quick_starter(turned=False)
    profiles = read_table(DATA / "candid/profiles.parquet").query("split == 'train'")
    rows = pd.concat([profiles, test_rows("candid/events.parquet"), test_rows("genki/smiles.csv")])
    faces = ingested(rows.dropna(subset="smile"), starter=starter)
    describe = describer(starter, faces)
    doubts = starter.graders["smile"].predict(describe)[1]
    looks = looks_of(describe(["reader"]))

    errors = []
    for seed in range(DRAWS):
        rng = np.random.default_rng(seed)
        is_judged = (rng.random(faces.groups.max() + 1) < 1 / 3)[faces.groups]
        pool = rng.permutation(np.flatnonzero(~is_judged))
        is_random = np.arange(len(pool)) < 100
        queue = pool[most_informative(looks[pool], doubts[pool], is_random, 300)]
        order = {"Random": pool, "Queue": queue}
        models = [
            fit_smile(faces[order[way][:count]], TrainSettings(), starter).bundle
            for way, count in CHOICES
        ]
        errors.append([mae(model, faces[is_judged]) for model in (starter, *models)])
    names = [("None", 0), *CHOICES]
    return [
        [("Choice", "Training labels", "MAE", "In each draw")]
        + [
            (*name, f"{draws.mean():.3f}", ", ".join(f"{error:.3f}" for error in draws))
            for name, draws in zip(names, np.transpose(errors), strict=True)
        ]
    ]
