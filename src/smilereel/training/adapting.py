"""Learn one graded label from a team's faces: its scale first, and then what the starter misses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.config.train import Descriptor, TrainSettings
from smilereel.expressions import HIDDEN, SMILE, TOP_GRADE
from smilereel.features.describe import Describer
from smilereel.models.adaptation import (
    Adaptation,
    AdaptedGrader,
    Correction,
    Expert,
    Neighbourhood,
    TunedReader,
    distances_to,
)
from smilereel.models.grader import Grader, Link
from smilereel.training.candidates import Candidate, Contest
from smilereel.training.curves import LIKE_ABSOLUTE, LIKE_SQUARED, fit_curve, fit_deviation, trust
from smilereel.training.folds import Folds, grouped_folds
from smilereel.training.grader import fit_link
from smilereel.training.layer_gp import fit_layer_gp
from smilereel.training.tuning import tune_reader

EARLIER_LAYERS: tuple[Descriptor, ...] = ("reader", "reader_late")
FEWEST_FOR_A_CORRECTION = 60
# The share of the error that each must remove. A curve changes every face's grade, also of kinds
# that nobody labelled, so it takes more.
CURVE_MARGIN, EXPERT_MARGIN = 0.1, 0.03
NEAR, FAR = 0.75, 0.96  # quantiles of the distance from a team's face to the rest of the team's
MOST_ANCHORS = 2000


@dataclass(frozen=True)
class Examples:
    """The training faces that have one label."""

    part: str
    describe: Describer
    labels: Floats
    groups: Ints

    @cached_property
    def folds(self) -> Folds:
        return grouped_folds(self.groups)


@dataclass(frozen=True)
class Lesson:
    """What was learnt, and each training face's grade by a model that did not see its group."""

    adaptation: Adaptation | None
    candidates: list[Candidate]
    grades: Floats
    stds: Floats
    related: bool = True  # whether the labels follow anything in the faces


def adapt(examples: Examples, grades: Floats, stds: Floats, settings: TrainSettings) -> Lesson:
    """Improve on the starter's `grades` of the examples, wherever cross-validation shows a gain."""
    contest = Contest(examples.part, examples.labels, examples.groups)
    contest.enter("starter", grades)
    adaptation = Adaptation()

    softness = LIKE_ABSOLUTE if examples.part == SMILE else LIKE_SQUARED
    weights = trust(stds)
    curve = fit_curve(grades, examples.labels, weights, softness)
    scaled = np.empty(len(grades))
    for train, test in examples.folds:
        fold_curve = fit_curve(grades[train], examples.labels[train], weights[train], softness)
        scaled[test] = fold_curve.at(grades[test])
    # Each fold has its own curve, which jumbles the order of faces as the one final curve does not.
    if contest.enter("scale curve", scaled, margin=CURVE_MARGIN, keeps_ranking=True):
        grades, stds = curve(grades, stds)
        deviation = fit_deviation(scaled, stds, examples.labels)
        stds = deviation(grades, stds)
        adaptation = Adaptation(curve=curve, deviation=deviation)

    expert = None
    if len(grades) >= FEWEST_FOR_A_CORRECTION:
        expert, stds = _best_expert(examples, contest, grades, stds, settings)
    if not (adaptation.curve or expert):
        return Lesson(None, contest.candidates, grades, stds)
    if not contest.is_related:
        contest.withdraw_all_but("starter")
        return Lesson(None, contest.candidates, contest.leading_grades, stds, related=False)
    adaptation = adaptation.model_copy(update={"expert": expert})
    return Lesson(adaptation, contest.candidates, contest.leading_grades, stds)


def learn_expression(examples: Examples, settings: TrainSettings) -> tuple[Grader, Lesson]:
    """Learn an expression that the starter does not know."""
    contest = Contest(examples.part, examples.labels, examples.groups)
    graders = []
    for descriptors in _descriptor_choices(settings):
        gp = fit_layer_gp(
            examples.describe(descriptors), examples.labels, examples.folds, settings.grader
        )
        name = f"GP on {' + '.join(descriptors)}"
        if contest.enter(name, gp.out_of_fold.clip(0, TOP_GRADE), gp.params):
            graders.append(
                Grader(descriptors=descriptors, projection=gp.projection, gp=gp.posterior)
            )
    grader = graders[-1]
    grades = contest.leading_grades
    stds = grader.predict(examples.describe)[1]
    deviation = fit_deviation(grades, stds, examples.labels)
    stds = deviation(grades, stds)

    expert = None
    if len(grades) >= settings.tune_from and (tuned := _tuned(examples, settings)):
        model, latent = tuned
        expert, stds = _enter_expert(examples, contest, model, latent, grades, stds) or (None, stds)
    adaptation = Adaptation(deviation=deviation, expert=expert)
    related = contest.is_related
    lesson = Lesson(adaptation, contest.candidates, contest.leading_grades, stds, related)
    return AdaptedGrader.of(grader, adaptation), lesson


def _best_expert(
    examples: Examples, contest: Contest, grades: Floats, stds: Floats, settings: TrainSettings
) -> tuple[Expert | None, Floats]:
    """Try a correction on each choice of descriptors, and then a tuned reader."""
    simple = contest.leading_grades
    before = contest.error(simple)
    best: tuple[Expert | None, Floats] = None, stds
    for descriptors in _descriptor_choices(settings):
        features = examples.describe(descriptors)
        gp = fit_layer_gp(
            features, examples.labels - grades, examples.folds, settings.grader, grades
        )
        model = Correction(descriptors=descriptors, projection=gp.projection, gp=gp.posterior)
        latent = grades + gp.out_of_fold
        best = _enter_expert(examples, contest, model, latent, grades, stds, gp.params) or best
    # Tuning takes minutes, so it is tried only if a correction found something left to learn.
    promising = contest.least_error() < (1 - EXPERT_MARGIN) * before and examples.part != HIDDEN
    if promising and len(grades) >= settings.tune_from and (tuned := _tuned(examples, settings)):
        # Its folds understate the final network, so it need not clearly beat a correction.
        best = _enter_expert(examples, contest, *tuned, grades, stds, baseline=simple) or best
    return best


def _tuned(examples: Examples, settings: TrainSettings) -> tuple[TunedReader, Floats] | None:
    if not settings.tuning_steps:
        return None
    describe = examples.describe
    return tune_reader(
        describe.reader,
        describe.crops,
        examples.labels,
        examples.groups,
        settings.tuning_steps,
        new_head=examples.part != SMILE,
    )


def _enter_expert(
    examples: Examples,
    contest: Contest,
    model: Correction | TunedReader,
    latent: Floats,
    grades: Floats,
    stds: Floats,
    params: dict[str, float] | None = None,
    baseline: Floats | None = None,
) -> tuple[Expert, Floats] | None:
    """Enter a model by its out-of-fold `latent` values. If it leads, give it and its deviations."""
    fit = fit_link if examples.part == SMILE else partial(fit_curve, softness=LIKE_SQUARED)
    own = _cross_fitted(fit, latent, examples)
    neighbourhood = None
    weight: Floats = np.ones(len(grades))
    if examples.part in (SMILE, HIDDEN):
        neighbourhood, weight = _fit_neighbourhood(examples, stds)
    name: str = model.kind
    if isinstance(model, Correction):
        name += f" on {' + '.join(model.descriptors)}"
    blended = grades + weight * (own - grades)
    if not contest.enter(name, blended, params, EXPERT_MARGIN, baseline=baseline):
        return None
    deviation = fit_deviation(own, stds, examples.labels)
    link = fit(latent, examples.labels)
    expert = Expert(model=model, link=link, deviation=deviation, neighbourhood=neighbourhood)
    return expert, stds + weight * (deviation(own, stds) - stds)


def _fit_neighbourhood(examples: Examples, stds: Floats) -> tuple[Neighbourhood, Floats]:
    """Give the team's neighbourhood, and the weight of each face in that of the other folds."""
    descriptors = examples.describe(["reader"])
    is_anchor = np.random.default_rng(0).permutation(len(descriptors)) < MOST_ANCHORS
    distances = np.empty(len(descriptors))
    for train, test in examples.folds:
        distances[test] = distances_to(descriptors[train[is_anchor[train]]], descriptors[test])
    near, far = np.quantile(distances, [NEAR, FAR]) + [0, 1e-6]
    neighbourhood = Neighbourhood(
        anchors=descriptors[is_anchor], near=near, far=far, least_std=float(np.quantile(stds, 0.05))
    )
    return neighbourhood, neighbourhood.weight_at(distances, stds)


def _cross_fitted(
    fit: Callable[[Floats, Floats], Link], latent: Floats, examples: Examples
) -> Floats:
    grades = np.empty(len(latent))
    for train, test in examples.folds:
        grades[test] = fit(latent[train], examples.labels[train]).at(latent[test])
    return grades


def _descriptor_choices(settings: TrainSettings) -> list[tuple[Descriptor, ...]]:
    return list(dict.fromkeys([settings.grader.descriptors, EARLIER_LAYERS]))
