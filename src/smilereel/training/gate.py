"""Is the challenger better than the champion? Judged on validation faces alone."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from smilereel.arrays import Floats
from smilereel.config.train import GateSettings
from smilereel.expressions import STAGES, stage_of
from smilereel.labels.dataset import Dataset
from smilereel.models.bundle import Bundle
from smilereel.training.evaluate import predict, targets_of
from smilereel.training.targets import Graded, Target, resampled_totals

# With fewer, a toss of coins would favour one model in every group more than one time in twenty.
FEWEST_GROUPS = 5


@dataclass(frozen=True)
class Finding:
    outcome: Literal["better", "worse", "unproven"]
    reason: str


def judge(
    challenger: Bundle, champion: Bundle, validation: Dataset, settings: GateSettings, share: float
) -> tuple[bool, str]:
    """It wins by being better at something and worse at nothing. `share` is validation's."""
    labelled = {target: validation.having(*target.columns) for target in targets_of(challenger)}
    most = max(map(len, labelled.values()))
    if most < settings.fewest_faces:
        lacking = settings.fewest_faces - most
        labels = f": about {math.ceil(lacking / share)} more labels" if share else ""
        return False, (
            f"Too few labels to judge it. There are {most} validation faces and the gate needs "
            f"{settings.fewest_faces}, so {lacking} more{labels}."
        )
    findings = [
        _judge_target(target, challenger, champion, faces, settings)
        for target, faces in labelled.items()
        if len(faces) >= settings.fewest_faces
    ]
    findings += [
        Finding("worse", f"It cannot grade {name}, which the champion can.")
        for name in champion.graders.keys() - challenger.graders.keys()
        if len(validation.having(name))
    ]
    outcomes = {finding.outcome for finding in findings}
    deciding = next(outcome for outcome in ("worse", "better", "unproven") if outcome in outcomes)
    return deciding == "better", " ".join(f.reason for f in findings if f.outcome == deciding)


def _judge_target(
    target: Target, challenger: Bundle, champion: Bundle, faces: Dataset, settings: GateSettings
) -> Finding:
    truth, groups = faces.labels(*target.columns), faces.groups
    what = target.name.replace("_", " ").capitalize()
    if groups.max() + 1 < FEWEST_GROUPS:
        return Finding(
            "unproven",
            f"{what}: too few labels to judge it. The validation faces are of {groups.max() + 1} "
            f"subjects, events or videos, and the gate needs {FEWEST_GROUPS}.",
        )
    guess = target.blind_guess(truth)
    new, old, blind = (
        target.tallies(truth, predictions)
        for predictions in (predict(challenger, faces), guess | predict(champion, faces), guess)
    )
    if np.allclose(new, old, atol=1e-6):
        return Finding("unproven", f"{what}: it gives the same answers as the champion.")

    new_draws, old_draws, blind_draws = (
        target.error(resampled_totals(tallies, groups)) for tallies in (new, old, blind)
    )
    wins, losses = np.mean(new_draws < old_draws), np.mean(new_draws > old_draws)
    ours, theirs = (target.in_words(float(target.error(t.sum(0)))) for t in (new, old))
    scores = f"{what}: on {len(faces)} validation faces it is {ours}, and the champion {theirs}"
    if losses >= settings.confidence:
        return Finding("worse", f"{scores}.")
    if type(target) is Graded and (stage := _worsened_stage(truth[:, 0], new - old, settings)):
        return Finding("worse", f"{scores}; {stage}.")
    if wins < settings.confidence:
        needed = f"{settings.confidence:.0%}"
        return Finding("unproven", f"{scores}. It won {wins:.0%} of resamples, and needs {needed}.")
    # On labels that are noise, giving every face the same answer beats a good champion.
    if np.mean(new_draws < blind_draws) < settings.confidence:
        return Finding(
            "worse", f"{scores}, but one answer for every face does as well. Check the labels."
        )
    return Finding("better", f"{scores}. It won {wins:.0%} of resamples.")


def _worsened_stage(truth: Floats, change: Floats, settings: GateSettings) -> str | None:
    for stage, name in enumerate(STAGES):
        worsening = change[stage_of(truth) == stage, 0]
        if len(worsening) >= settings.stage_faces and worsening.mean() > settings.stage_worsening:
            return f"but {name} faces got worse by {worsening.mean():.2f}"
    return None
