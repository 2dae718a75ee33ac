"""Score the workspace's footage, and watch it for drift."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from smilereel.errors import SmilereelError
from smilereel.media.sources import Source
from smilereel.results.result import Report
from smilereel.scoring.api import make_scorer
from smilereel.wording import plural
from smilereel.workspace import footage
from smilereel.workspace.drift import Drift, measure_drift
from smilereel.workspace.layout import Workspace
from smilereel.workspace.notify import notify
from smilereel.workspace.runs import operation, say


@dataclass(frozen=True)
class Plan:
    model: str  # fixed here, so that a promotion meanwhile does not split the run
    names: dict[Path, Path]  # for each video or album to score, its result's name
    problems: list[str]  # what could not be looked at


def plan(workspace: Workspace, everything: bool, listed_in: Path | None) -> Plan:
    """Find the footage that needs scoring, among all of it or a JSON list of paths."""
    sources, problems = footage.find_footage(workspace, partial(say, workspace))
    if listed_in:
        sources = _chosen(sources, json.loads(listed_in.read_bytes()))
        problems = []
    scorer = make_scorer(workspace)
    todo = footage.to_do(workspace, sources, scorer, everything)
    return Plan(scorer.model.name, {source.path: source.name for source in todo}, problems)


def score(
    root: Path, path: Path, name: Path, model: str, everything: bool, place: footage.Place
) -> Report | None:
    """Score one video or album, and give its report unless it was scored already."""
    scored = footage.score_source(
        Workspace(root), footage.source_at(path, name), model, everything, place
    )
    if scored.problem:
        raise SmilereelError(scored.problem)
    return scored.report


def report_drift(workspace: Workspace, reports: Sequence[Report]) -> Drift:
    """Say how the new footage fared, and raise the alarm if it has drifted."""
    drift = measure_drift(workspace, reports)
    kinds = Counter(report.kind for report in reports)
    scored = " and ".join(plural(count, kind) for kind, count in kinds.items())
    summary = f"Scored {scored} with model {reports[0].model}."
    if drift.new.found:
        summary += (
            f" It graded {1 - drift.new.unscored_share():.0%} of the faces, and was unsure of "
            f"{drift.new.unsure_share():.0%}."
        )
    with operation(workspace, "rescore", exclusive=False) as run:
        run.drift = drift.figures()
        say(workspace, "\n".join([summary, *drift.alarms]))
    if drift.alarms:
        notify(workspace, "warning", "new footage has drifted", "\n".join(drift.alarms))
    return drift


def log_drift(workspace: Workspace, drift: Drift, model: str) -> None:
    import mlflow  # it is slow to import, and needed only if something was scored

    from smilereel.registry.mlflow_store import start_run

    with start_run(workspace, f"rescore {drift.videos:,} with model {model}"):
        mlflow.log_param("model", model)
        mlflow.log_metrics(drift.figures())


def _chosen(sources: list[Source], paths: list[str]) -> list[Source]:
    by_path = {source.path.resolve(): source for source in sources}
    if strays := [path for path in paths if Path(path).resolve() not in by_path]:
        raise SmilereelError(
            f"{strays[0]}: not among the workspace's footage; try `smilereel score`"
        )
    return [by_path[Path(path).resolve()] for path in paths]
