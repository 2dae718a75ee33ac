"""Two starters trained for a few minutes each, alike except that one sees no turned face."""

from itertools import count

import numpy as np
import pandas as pd

from benchmarks.common import DATA, scratch
from smilereel.faces.detectors import load_detector
from smilereel.faces.landmarks import load_landmarker
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.pretraining.corpus import gather, gather_candid
from smilereel.pretraining.examples import Examples
from smilereel.pretraining.quantise import quantise
from smilereel.pretraining.starter import build_smile
from smilereel.pretraining.survey import Survey, survey
from smilereel.storage.files import cache_folder

KEPT = cache_folder() / "quick-starters"  # delete it when pretraining changes
STEPS = 600


def quick_starter(turned):
    path = KEPT / f"{'sighted' if turned else 'blind'}.npz"
    if not path.exists():
        _build(turned).save(path)
    return Bundle.load(path)


def _build(turned):
    from smilereel.pretraining.networks.build import build_reader  # it needs PyTorch

    faces = pd.concat([gather(DATA), gather_candid(DATA)], ignore_index=True)
    if not (KEPT / "survey.npz").exists():
        survey(faces, load_detector(), load_landmarker("locator")).save(KEPT / "survey.npz")
    examples = Examples(faces, Survey.load(KEPT / "survey.npz"), turned)
    shipped = Bundle.load(STARTERS["starter"])
    rng = np.random.default_rng(0)
    with scratch() as folder:
        build_reader(examples, shipped.encoder.tobytes(), STEPS, folder / "float.onnx")
        crops = (examples.draw(rng).crop for _ in count())
        quantise(folder / "float.onnx", crops, folder / "reader.onnx")
        reader = (folder / "reader.onnx").read_bytes()
    graders = {"smile": build_smile(examples, reader)}
    return shipped.model_copy(
        update={"reader": np.frombuffer(reader, np.uint8), "graders": graders}
    )


if __name__ == "__main__":
    for turned in (False, True):
        quick_starter(turned)
