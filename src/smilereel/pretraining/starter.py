"""Build the starter's smile grader on the reader's descriptors."""

import numpy as np

from smilereel.arrays import Image, Ints
from smilereel.config.train import GraderSettings
from smilereel.expressions import SMILE
from smilereel.faces.fitters import ReaderFitter
from smilereel.faces.found import TOO_HIDDEN
from smilereel.features.chips import Chips
from smilereel.features.describe import Describer
from smilereel.geometry import CHIP
from smilereel.models.gp import GaussianProcessARD
from smilereel.models.grader import Grader, Noise, variance_terms
from smilereel.pretraining import calibrate
from smilereel.pretraining.examples import Examples
from smilereel.training.grader import fit_projection

SETTINGS = GraderSettings(inducing_points=256)
DAMAGED_COPIES = 2  # of each held-out face, to learn how the error grows with damage


def build_smile(examples: Examples, reader: bytes) -> Grader:
    """Fit the GP on the reader's training faces, and calibrate it on those held out."""
    faces = examples.faces
    graded = faces[SMILE].notna().to_numpy() & examples.allowed
    held_out = faces["held_out"].to_numpy()
    train = np.flatnonzero(graded & ~held_out)
    unseen = np.flatnonzero(graded & held_out)
    grades = faces[SMILE].to_numpy()

    features = _describer(_placed_crops(examples, train, reader), reader)(SETTINGS.descriptors)
    projection = fit_projection(features, SETTINGS.components)
    assert projection
    gp = GaussianProcessARD(
        n_inducing=SETTINGS.inducing_points,
        n_tuning=SETTINGS.tuning_faces,
        max_iter=SETTINGS.iterations,
        ard_penalty=SETTINGS.ard_penalty,
    ).fit(projection(features), grades[train])
    posterior = gp.posterior_.model_copy(
        update={"whitener": np.asarray(gp.posterior_.whitener, np.float32)}
    )

    rng = np.random.default_rng(0)
    copies = [examples.of_face(row, rng) for row in np.tile(unseen, DAMAGED_COPIES)]
    crops = [*_placed_crops(examples, unseen, reader), *(copy.crop for copy in copies)]
    truth = np.r_[grades[unseen], [copy.smile for copy in copies]]
    clean = np.arange(len(truth)) < len(unseen)
    describe = _describer(np.array(crops), reader)
    latent, latent_std = posterior.predict(projection(describe(SETTINGS.descriptors)))

    link = calibrate.fit_whole_scale(latent[clean], truth[clean])
    guesses, _ = link(latent, latent_std)
    errors = guesses - truth
    terms = variance_terms(guesses, latent_std**2 - posterior.noise, describe.readings)
    weights = calibrate.fit_variance_weights(terms, errors)
    smiles = clean & (truth > 0) & (describe.readings.hidden < TOO_HIDDEN)
    factor = calibrate.interval_factor(errors[smiles], np.sqrt(terms[smiles] @ weights))
    return Grader(
        descriptors=SETTINGS.descriptors,
        projection=projection,
        gp=posterior,
        link=link,
        noise=Noise(weights=factor**2 * weights),
    )


def _placed_crops(examples: Examples, rows: Ints, reader: bytes) -> Image:
    """Crop each face where the reader puts it, as scoring would."""
    fitter = ReaderFitter(reader)
    crops = []
    for row in rows:
        grey = examples.pictures[row]
        [shape] = fitter.fit(grey, examples.survey.placement(row)(CHIP.base)[None]).shapes
        crops.append(CHIP.cut(grey, CHIP.onto(shape)))
    return np.array(crops)


def _describer(crops: Image, reader: bytes) -> Describer:
    return Describer(Chips.of_crops(crops), None, reader)
