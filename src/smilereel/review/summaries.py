"""Verdicts on summaries and highlights, each tied to the frames that were on screen."""

from collections.abc import Sequence
from typing import NamedTuple

from smilereel.errors import SmilereelError
from smilereel.results.result import Moment, Result
from smilereel.review.journal import Decision, HighlightVerdict, SummaryVerdict
from smilereel.review.opinions import Opinions, moment_of, pick_of, remark
from smilereel.workspace.layout import Workspace


class Reviewed(NamedTuple):
    """The summary that everyone is shown, and the verdict that stands on it."""

    moments: list[Moment]
    verdict: SummaryVerdict | None


def reviewed_summary(result: Result, opinions: Opinions) -> Reviewed:
    """Give the frames that were last judged, or else the result's own summary."""
    verdicts = opinions.on(result, SummaryVerdict)
    if not (verdicts and verdicts[-1].decision):
        return Reviewed(result.summary, None)
    judged = [moment_of(result, pick) for pick in verdicts[-1].frames]
    return Reviewed([moment for moment in judged if moment] or result.summary, verdicts[-1])


def describe_verdict(verdict: SummaryVerdict) -> str:
    if verdict.frames:
        return f"These frames were {verdict.decision} by {verdict.who}."
    return f"A summary was {verdict.decision} by {verdict.who}, but its frames were not recorded."


def judge_summary(
    workspace: Workspace,
    result: Result,
    moments: Sequence[Moment],
    seen: SummaryVerdict | None,
    decision: Decision,
    who: str,
) -> None:
    """Save a verdict on these frames. `seen` is the verdict that the person was shown."""
    frames = tuple(pick_of(result, moment) for moment in moments) if decision else ()
    standing = reviewed_summary(result, Opinions.of(workspace)).verdict
    if (decision, frames) == ((standing.decision, standing.frames) if standing else ("", ())):
        return
    if standing and standing != seen and standing.who != who:
        raise SmilereelError(
            f"{standing.who} {standing.decision} this summary while you were looking at it, so "
            "your verdict was not saved. Look again, and repeat it if it still holds."
        )
    remark(result, SummaryVerdict, who, decision=decision, frames=frames).add(workspace)


def judge_highlight(
    workspace: Workspace, result: Result, apex: Moment, decision: Decision, who: str
) -> None:
    item = result.item_at(apex)
    said = Opinions.of(workspace).on_content(item.sha256, HighlightVerdict)
    if said and (said[-1].time, said[-1].decision, said[-1].who) == (apex.time, decision, who):
        return
    HighlightVerdict(
        who=who, content=item.sha256, name=item.path.name, time=apex.time, decision=decision
    ).add(workspace)
