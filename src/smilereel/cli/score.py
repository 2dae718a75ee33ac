"""`smilereel score`."""

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from smilereel.cli.output import complain, progress_bar
from smilereel.errors import SmilereelError
from smilereel.wording import plural

if TYPE_CHECKING:
    from smilereel.results.result import Moment, Result
    from smilereel.scoring.scorer import Scorer

SKIM_ADVICE = "This is a long job. For only the best moments, --skim is several times faster."


def score(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Videos, photos or folders.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Results folder. [results]")] = None,
    model: Annotated[
        str | None, Option(metavar="NAME_OR_PATH", help="starter, paper, a version or a file.")
    ] = None,
    preset: Annotated[str | None, Option(metavar="paper", help="The recipe as published.")] = None,
    fps: Annotated[float | None, Option(metavar="N", help="Frames scored a second. [all]")] = None,
    skim: Annotated[
        bool, Option("--skim", help="Read only as much as it takes to find the best moments.")
    ] = False,
    summary_frames: Annotated[int | None, Option(metavar="K", help="Summary length. [5]")] = None,
    detector: Annotated[str | None, Option(metavar="NAME", help="yunet or viola-jones.")] = None,
    landmarks: Annotated[bool, Option("--landmarks", help="Save the 68 points.")] = False,
    action_units: Annotated[bool, Option("--action-units", help="Save AUs and head pose.")] = False,
    emotions: Annotated[bool, Option("--emotions", help="Save apparent emotions.")] = False,
    expression: Annotated[
        str | None, Option(metavar="NAME", help="Find this, not the smile: surprise, AU04 ...")
    ] = None,
    annotate: Annotated[
        bool, Option("--annotate", help="Also write annotated.mp4, with the faces marked.")
    ] = False,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, max=256, help="Processes to use. [one a core]")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print each result as a JSON line.")] = False,
) -> None:
    """Find the happiest frame and a summary of each video or album."""
    from smilereel.scoring.api import make_scorer
    from smilereel.workspace.layout import Workspace

    workspace = Workspace.around(Path.cwd())
    scorer = make_scorer(
        workspace,
        model,
        preset=preset,
        fps=fps,
        skim=skim or None,
        summary_frames=summary_frames,
        detector=detector,
        landmarks=landmarks or None,
        action_units=action_units or None,
        emotions=emotions or None,
        expression=expression,
    )
    out = out or (workspace.results if workspace else Path("results"))
    if not score_and_report(inputs, out, scorer, as_json, workers, annotate):
        raise Exit(1)


def score_and_report(
    inputs: list[Path],
    out: Path,
    scorer: Scorer,
    as_json: bool = False,
    workers: int | None = None,
    annotate: bool = False,
) -> bool:
    """Whether every input was scored whole."""
    from smilereel.media.sources import survey
    from smilereel.results.overview import write_overview
    from smilereel.scoring.api import forgotten_in
    from smilereel.scoring.batch import Batch
    from smilereel.scoring.effort import workers_for

    if out.is_file():
        raise SmilereelError(f"{out}: a file, and --out needs a folder")
    found = survey(inputs)
    for path in found.unreadable:
        print(f"not read: {path} is camera raw; export it to score it", file=sys.stderr)
    for note in found.notes:
        print(note, file=sys.stderr)
    for problem in found.errors:
        complain(problem)
    whole = not found.errors
    batch = Batch(found.sources, out, scorer, forgotten_in(out))
    if batch.is_worth_skimming:
        print(SKIM_ADVICE, file=sys.stderr)
    with (
        workers_for(batch.total, workers) as team,  # before the bar starts its thread
        progress_bar(lambda: batch.total) as progress,
        closing(batch.run(progress, team)) as job,
    ):
        for source, result, reused in job:
            if annotate and not isinstance(result, SmilereelError):
                _annotate(result)
            if isinstance(result, SmilereelError):
                complain(result)
            elif as_json:
                print(json.dumps(result.report.model_dump() | {"folder": str(result.folder)}))
            else:
                print(describe(source.path, result, reused))
            whole = whole and not isinstance(result, SmilereelError) and result.report.complete
    if out.is_dir() and (overview := write_overview(out)) and not as_json:
        print(f"All the videos are listed in {overview}.")
    return whole


def _annotate(result: Result) -> None:
    from smilereel.results.annotation import annotate

    annotate(result)


def describe(path: Path, result: Result, reused: bool) -> str:
    from smilereel.expressions import SMILE, stage_name
    from smilereel.wording import clock

    def place(moment: Moment) -> str:
        return moment.photo or clock(moment.time)

    report = result.report
    frames = plural(report.frames, "photo" if report.kind == "album" else "frame")
    again = " (unchanged since it was last scored)" if reused else ""
    lines = [f"{path}: {frames}, {report.frames_with_faces:,} with a scored face{again}"]
    if apex := report.apex:
        smile = report.expression == SMILE
        grade = f"{apex.group:.1f} of 5, {stage_name(apex.group) if smile else report.expression}"
        title = "happiest" if smile else "apex    "
        lines.append(f"  {title}  {place(apex)}  {grade}, {plural(apex.n_faces, 'face')}")
        lines.append(f"  summary   {'  '.join(map(place, report.summary))}")
    if skimmed := sum(end - start for start, end in report.skimmed):
        lines.append(f"  skimmed   {clock(skimmed)} of {clock(report.duration)}")
    lines += [f"  note      {warning}" for warning in report.warnings]
    return "\n".join([*lines, f"  saved in  {result.folder}"])
