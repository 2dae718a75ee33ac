"""Decide, part by part and on validation faces alone, what of a challenger beats the champion."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.config.train import GateSettings
from smilereel.expressions import EMOTION, EMOTIONS, SMILE
from smilereel.labels.dataset import Dataset
from smilereel.models.bundle import Bundle
from smilereel.training import guards, parts
from smilereel.training.evaluate import follows, labelled, predict_part
from smilereel.training.guards import Approval, Grades
from smilereel.training.targets import PRESENT, Target, resampled_totals, target_called

# With fewer, a toss of coins would favour one model in every group more than one time in twenty.
FEWEST_GROUPS = 5
FEWEST_POSITIVES = 5


@dataclass(frozen=True)
class Finding:
    outcome: Literal["better", "worse", "unproven"]
    reason: str


@dataclass(frozen=True)
class Verdict:
    won: bool
    reason: str
    bundle: Bundle  # what should be champion: the present one, with the parts that won
    whole: bool  # whether that is the challenger just as it came


def judge(
    challenger: Bundle,
    champion: Bundle,
    validation: Dataset,
    settings: GateSettings,
    share: float,
    approved: Iterable[Approval] = (),
) -> Verdict:
    """Judge each part that differs. `share` is the share of new labels that validation gets."""
    names = dict.fromkeys([*parts.names(challenger), *parts.names(champion)])
    most = max(len(labelled(validation, name)) for name in names)
    if most < settings.fewest_faces:
        return _refusal(champion, f"Too few labels to judge it. {_lacking(most, settings, share)}")
    findings = {
        name: _judge_part(name, challenger, champion, validation, settings, share, approved)
        for name in names
        if not parts.is_same(name, challenger, champion)
    }
    if not findings:
        return _refusal(champion, "It gives the same answers as the champion.")
    # A part that nobody labelled needs no explaining, unless there is no other.
    explained = [name for name in findings if len(labelled(validation, name))] or list(findings)
    explained.sort(key=lambda name: findings[name].outcome != "better")
    reasons = [findings[name].reason for name in explained]
    if any(finding.outcome == "better" for finding in findings.values()):
        return _assemble(findings, reasons, challenger, champion)
    return _refusal(champion, " ".join(reasons))


def _assemble(
    findings: dict[str, Finding], reasons: list[str], challenger: Bundle, champion: Bundle
) -> Verdict:
    """Put the winning parts with the champion's others, on the networks of the better smile."""
    winners = [name for name, finding in findings.items() if finding.outcome == "better"]
    others = [name for name in findings if name not in winners]
    said = list(reasons)
    if SMILE not in winners:
        bundle = champion
        if not (taken := [n for n in winners if parts.can_move(n, challenger, champion)]):
            why = "But that rests on other networks, which can come in only with a better smile."
            return _refusal(champion, " ".join([*said, why]))
        for name in taken:
            bundle = parts.moved(name, challenger, bundle)
        kept = [name for name in findings if name not in taken]
    else:
        bundle = challenger
        kept = [name for name in others if parts.can_move(name, champion, challenger)]
        if any(findings[name].outcome == "worse" for name in others if name not in kept):
            return _refusal(champion, f"{' '.join(said)} The parts cannot be separated.")
        for name in kept:
            bundle = parts.moved(name, champion, bundle)
        if following := [name for name in others if name not in kept]:
            said.append(f"These change unproven, with its networks: {', '.join(following)}.")
    if kept:
        said.append(f"These stay as the champion has them: {', '.join(kept)}.")
    return Verdict(True, " ".join(said), bundle if kept else challenger, whole=not kept)


def _judge_part(
    name: str,
    challenger: Bundle,
    champion: Bundle,
    validation: Dataset,
    settings: GateSettings,
    share: float,
    approved: Iterable[Approval],
) -> Finding:
    target = target_called(name)
    faces = labelled(validation, name)
    if name not in parts.names(challenger):
        return Finding(
            "worse" if len(faces) else "unproven", f"{target.title}: it cannot grade it."
        )
    truth = faces.labels(name)[:, 0]
    if too_few := _too_few(name, truth, faces.groups, settings, share):
        return Finding("unproven", f"{target.title}: too few labels to judge it. {too_few}")
    if name == EMOTION and (lost := _unjudged_emotions(challenger, champion, truth)):
        return Finding("unproven", f"Emotion: it would lose {', '.join(lost)}, unjudged.")

    blind = target.blind_guess(truth)
    new = predict_part(challenger, faces, name)
    old = blind | predict_part(champion, faces, name)
    tallies = [target.tallies(truth, predictions) for predictions in (new, old, blind)]
    related = name == SMILE and follows(truth, new[SMILE], faces.groups.max() + 1)
    finding = _compare(target, tallies, faces.groups, settings, related)
    if finding.outcome != "better" or name != SMILE:
        return finding
    grades = [Grades(each[SMILE], each[f"{SMILE}_std"]) for each in (new, old)]
    objection = guards.objection(truth, grades[0], grades[1], faces.groups, settings)
    if objection := objection or guards.lost_moments(approved, challenger, champion):
        return Finding("worse", f"{_scores(target, tallies)}; but {objection}.")
    return finding


def _compare(
    target: Target, tallies: list[Floats], groups: Ints, settings: GateSettings, related: bool
) -> Finding:
    """Compare the challenger's tallies with the champion's, and then with a blind guess's.

    Where the labels are plainly `related` to the grades, it need only be ahead of that guess.
    """
    if np.allclose(tallies[0], tallies[1], atol=1e-6):
        return Finding("unproven", f"{target.title}: it gives the same answers as the champion.")
    new, old, blind = (target.error(resampled_totals(each, groups)) for each in tallies)
    scores = _scores(target, tallies)
    wins = np.mean(new < old)
    if np.mean(new > old) >= settings.confidence:
        return Finding("worse", f"{scores}.")
    if wins < settings.confidence:
        needed = f"{settings.confidence:.0%}"
        return Finding("unproven", f"{scores}. It won {wins:.0%} of resamples, and needs {needed}.")
    # On labels that are noise, giving every face the same answer beats a good champion.
    if np.mean(new < blind) < (0.5 if related else settings.confidence):
        return Finding(
            "worse", f"{scores}, but one answer for every face does as well. Check the labels."
        )
    return Finding("better", f"{scores}. It won {wins:.0%} of resamples.")


def _scores(target: Target, tallies: list[Floats]) -> str:
    ours, theirs = (target.in_words(float(target.error(each.sum(0)))) for each in tallies[:2])
    faces = len(tallies[0])
    return f"{target.title}: on {faces} validation faces it is {ours}, and the champion {theirs}"


def _too_few(
    name: str, truth: Floats, groups: Ints, settings: GateSettings, share: float
) -> str | None:
    if len(truth) < settings.fewest_faces:
        return _lacking(len(truth), settings, share)
    if (count := groups.max() + 1) < FEWEST_GROUPS:
        return (
            f"The validation faces are of {count} subjects, events or videos, and the gate needs "
            f"{FEWEST_GROUPS}."
        )
    showing = groups[truth >= PRESENT]
    if name not in (SMILE, EMOTION) and (len(showing) < FEWEST_POSITIVES or len({*showing}) < 3):
        return (
            f"{len(showing)} validation faces show it, of {len({*showing})} subjects, events or "
            f"videos, and the gate needs {FEWEST_POSITIVES} of 3."
        )
    return None


def _lacking(faces: int, settings: GateSettings, share: float) -> str:
    lacking = settings.fewest_faces - faces
    labels = f": about {math.ceil(lacking / share)} more labels" if share else ""
    return (
        f"There are {faces} validation faces and the gate needs {settings.fewest_faces}, so "
        f"{lacking} more{labels}."
    )


def _unjudged_emotions(challenger: Bundle, champion: Bundle, truth: Floats) -> list[str]:
    """Name the emotions that only the champion knows, and whose loss too few faces could show."""
    dropped = [
        name for name in champion.emotions.classes if name not in challenger.emotions.classes
    ]
    return [name for name in dropped if np.sum(truth == EMOTIONS.index(name)) < FEWEST_POSITIVES]


def _refusal(champion: Bundle, reason: str) -> Verdict:
    return Verdict(False, reason, champion, whole=False)
