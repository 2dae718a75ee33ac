"""Gather the moments that reviewers approved, to see whether a model still finds them."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from smilereel.errors import SmilereelError
from smilereel.expressions import SMILE
from smilereel.faces.fitters import Fitter
from smilereel.features.chips import Chips
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Moment, Result
from smilereel.results.store import saved_results
from smilereel.review.journal import APPROVED, HighlightVerdict
from smilereel.review.opinions import Opinions
from smilereel.training.guards import Approval
from smilereel.wording import clock
from smilereel.workspace.layout import Workspace

MOST_MOMENTS = 30
OTHER_FRAMES = 12


def approved_moments(workspace: Workspace) -> Iterator[Approval]:
    """Read nothing until iterated over. Footage that is out of reach is passed over."""
    yield from islice(_every_approval(workspace), MOST_MOMENTS)


def _every_approval(workspace: Workspace) -> Iterator[Approval]:
    opinions = Opinions.of(workspace)
    if not opinions.entries:
        return
    fitter = Bundle.load(STARTERS["starter"]).fitter(landmarks=True)
    for result in saved_results(workspace.results):
        if moments := _approved_in(result, opinions):
            try:
                yield from _with_faces(result, moments, fitter)
            except SmilereelError:
                continue


def _approved_in(result: Result, opinions: Opinions) -> list[Moment]:
    """Give the highlights last approved, and the chosen frame of an approved summary."""
    if result.report.kind == "video":
        decisions = {entry.time: entry.decision for entry in opinions.on(result, HighlightVerdict)}
    else:
        decisions = {
            frame: entry.decision
            for frame, item in result.items.items()
            for entry in opinions.on_content(item.sha256, HighlightVerdict)
        }
    moments = [result.moment_at(time) for time, said in decisions.items() if said == APPROVED]
    if opinions.verdict(result) == APPROVED and (cover := opinions.cover(result) or result.apex):
        moments.append(cover)
    return list(dict.fromkeys(moments))[:MOST_MOMENTS]


def _with_faces(result: Result, approved: list[Moment], fitter: Fitter) -> Iterator[Approval]:
    faces = result.faces.dropna(subset=SMILE)
    approved = [moment for moment in approved if (faces["frame"] == moment.frame).any()]
    times = faces.loc[~faces["frame"].isin([m.frame for m in approved]), "time"].unique()
    if not approved or not len(times):
        return
    spread = times[np.unique(np.linspace(0, len(times) - 1, OTHER_FRAMES).astype(int))]
    others = [result.moment_at(time) for time in spread]
    chips = {}
    for moment, picture in pictures_at(result, list({*approved, *others})):
        result.check_source(moment)
        boxes = faces.loc[faces["frame"] == moment.frame, ["x", "y", "width", "height"]]
        chips[moment] = Chips.in_boxes(picture.grey, boxes.to_numpy(), fitter)
    for moment in approved:
        name = moment.photo or f"{result.source.name} at {clock(moment.time)}"
        yield Approval(name, chips[moment], [chips[other] for other in others])
