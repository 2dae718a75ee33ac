"""The ways in which a model with a better average can still be worse at finding the best moment.

Each guard gives its objection as the end of a sentence, or None.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.config.train import GateSettings
from smilereel.expressions import SMILE, STAGES, stage_of
from smilereel.features.chips import Chips
from smilereel.models.bundle import Bundle
from smilereel.models.grader import Z90
from smilereel.training.evaluate import FEWEST_TO_RANK, rank_among_smiles, rank_correlation
from smilereel.training.targets import PRESENT, resampled_means
from smilereel.wording import plural

LEAST_AGREEMENT = 0.9  # with the champion's ranking, where too few labels can say who is right
TOP_SHORTFALL = 0.75  # of a stage
LEAST_COVERAGE = 0.8  # of the 90% interval
FALL = 0.3  # in the share of its footage that an approved moment outranks


@dataclass(frozen=True)
class Grades:
    """One model's grades of the validation faces."""

    mean: Floats
    std: Floats


@dataclass(frozen=True)
class Approval:
    """The faces in a moment that a reviewer approved, and in other frames of the same footage."""

    name: str
    moment: Chips
    others: list[Chips]

    def standing(self, bundle: Bundle) -> float:
        """Give the share of the other frames that the moment outranks."""
        moment, *others = (
            bundle.graders[SMILE].predict(bundle.describer(chips))[0].mean()
            for chips in (self.moment, *self.others)
        )
        return float(np.mean(moment > np.array(others)))


def objection(
    truth: Floats, new: Grades, old: Grades, groups: Ints, settings: GateSettings
) -> str | None:
    return (
        _worsened_stage(truth, new.mean, old.mean, settings)
        or _lost_top(truth, new.mean, old.mean)
        or _lost_ranking(truth, new.mean, old.mean, settings)
        or _worsened_interval(truth, new, old, groups, settings)
    )


def lost_moments(approved: Iterable[Approval], challenger: Bundle, champion: Bundle) -> str | None:
    """Object if a fifth of the approved moments fall well down their footage, net of any risen."""
    changes = [
        (each.name, each.standing(challenger) - each.standing(champion)) for each in approved
    ]
    fallen = [name for name, change in changes if change < -FALL]
    risen = sum(change > FALL for _, change in changes)
    if not fallen or len(fallen) - risen < len(changes) / 5:
        return None
    return (
        f"it passes over {len(fallen)} of {plural(len(changes), 'moment')} that reviewers "
        f"approved, such as {fallen[0]}"
    )


def _worsened_stage(truth: Floats, new: Floats, old: Floats, settings: GateSettings) -> str | None:
    change = np.abs(new - truth) - np.abs(old - truth)
    for stage, name in enumerate(STAGES):
        worsening = change[stage_of(truth) == stage]
        if len(worsening) >= settings.stage_faces and worsening.mean() > settings.stage_worsening:
            return f"{name} faces got worse by {worsening.mean():.2f}"
    return None


def _lost_top(truth: Floats, new: Floats, old: Floats) -> str | None:
    # A grade that several faces reach, so that one generous label cannot set it.
    top = np.sort(truth)[-min(max(3, len(truth) // 20), len(truth))]
    if new.max() < min(top - TOP_SHORTFALL, old.max()):
        return (
            f"it grades no face above {new.max():.2f}, though several are labelled {top:g} or more"
        )
    happiest = np.argsort(old)[-max(5, len(old) // 10) :]
    if np.ptp(new[happiest]) < 0.02 * np.ptp(old[happiest]):
        return "it gives all the happiest faces one grade, so it could not choose among them"
    return None


def _lost_ranking(truth: Floats, new: Floats, old: Floats, settings: GateSettings) -> str | None:
    ours = rank_among_smiles(truth, new)
    theirs = rank_among_smiles(truth, old)
    if ours is not None and theirs is not None:
        if ours >= theirs - settings.ranking_worsening:
            return None
        return f"it ranks smiles worse (rank correlation {ours:.2f} against {theirs:.2f})"
    smiling = old >= PRESENT
    if smiling.sum() < FEWEST_TO_RANK or not np.ptp(old[smiling]):
        return None
    if rank_correlation(old[smiling], new[smiling]) >= LEAST_AGREEMENT:
        return None
    return "it ranks smiles differently, and too few smiles are graded to say which is right"


def _worsened_interval(
    truth: Floats, new: Grades, old: Grades, groups: Ints, settings: GateSettings
) -> str | None:
    inside = np.asarray(np.abs(new.mean - truth) <= Z90 * new.std, float)
    if np.mean(resampled_means(inside, groups) < LEAST_COVERAGE) >= settings.confidence:
        return f"its 90% interval holds only {inside.mean():.0%} of the labels"
    change = interval_score(truth, new.mean, new.std) - interval_score(truth, old.mean, old.std)
    if np.mean(resampled_means(change, groups) > 0) >= settings.confidence:
        return "its 90% interval is clearly worse: wider, or more often wrong"
    return None


def interval_score(truth: Floats, mean: Floats, std: Floats) -> Floats:
    """Score 90% intervals as Winkler does: the width, plus 20 times the distance of any miss."""
    return np.asarray(2 * Z90 * std + 20 * np.maximum(np.abs(mean - truth) - Z90 * std, 0))
