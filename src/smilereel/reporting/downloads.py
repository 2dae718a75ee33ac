"""The files that the dashboard hands out, each made when it is asked for."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import pandas as pd
from filelock import FileLock
from pydantic import BaseModel, Field

from smilereel.errors import SmilereelError
from smilereel.reporting import playback
from smilereel.reporting.catalogue import find_listing
from smilereel.reporting.places import shown_path, without_paths
from smilereel.reporting.report import place
from smilereel.results.result import Result
from smilereel.results.store import LOCK
from smilereel.review.comments import comments_on
from smilereel.review.journal import REJECTED
from smilereel.review.opinions import Opinions, moment_of
from smilereel.review.summaries import reviewed_summary
from smilereel.selects import ranking
from smilereel.selects.export import exporting
from smilereel.selects.ranking import Highlight
from smilereel.selects.reel import parse_aspect, plan_reel, write_reel
from smilereel.selects.stills import write_stills
from smilereel.selects.timeline import write_timeline
from smilereel.storage.files import as_cell
from smilereel.storage.outputs import REPORT, RESULT_FILES
from smilereel.workspace.layout import Workspace

SHORTEST_REEL, LONGEST_REEL = 2, 300  # seconds


class Shown(BaseModel):
    """A highlight as it was on screen."""

    name: str  # of its result
    content: str
    time: float
    verdict: str


class Order(BaseModel):
    """A request to export the highlights that were on screen, and no others."""

    file: Literal["stills.zip", "reel.mp4", "selects.xml", "selects.otio", "selects.edl"]
    moments: list[Shown] = Field(min_length=1, max_length=200)
    min_faces: int = Field(1, ge=1)
    seconds: float = Field(30, ge=SHORTEST_REEL, le=LONGEST_REEL)
    aspect: str = ""


def export(workspace: Workspace, order: Order) -> bytes:
    highlights = list(_still_shown(workspace, order))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if order.file == "stills.zip":
            with exporting(folder) as stills:
                write_stills(highlights, stills)
            made = sorted(folder.rglob("[!.]*.*"))
            return _zipped({p.relative_to(folder).as_posix(): p.read_bytes() for p in made})
        if order.file == "reel.mp4":
            aspect = parse_aspect(order.aspect) if order.aspect else None
            write_reel(plan_reel(highlights, order.seconds), folder / order.file, aspect)
        else:
            write_timeline(highlights, folder / order.file)
        return (folder / order.file).read_bytes()


def result_zip(workspace: Workspace, result: Result) -> bytes:
    """Pack a result's tables and pictures, with what reviewers made of them."""
    assert result.folder
    with FileLock(workspace.results / LOCK):  # so that all are of one scoring
        paths = filter(Path.exists, map(result.folder.joinpath, RESULT_FILES))
        packed = {path.name: path.read_bytes() for path in paths}
    report = json.loads(packed[REPORT])
    report["source"] = shown_path(workspace, result.source)
    report["source_from_here"] = None
    report["warnings"] = [without_paths(workspace, warning) for warning in report["warnings"]]
    packed[REPORT] = json.dumps(report, indent=2).encode()
    packed["corrections.csv"] = as_csv(_corrections(workspace, result))
    columns = ["kind", "who", "time", "place", "text"]
    packed["reviews.csv"] = as_csv(pd.DataFrame(_reviews(workspace, result), columns=columns))
    return _zipped(packed)


def as_csv(table: pd.DataFrame) -> bytes:
    return str(spreadsheet_safe(table).to_csv(index=False, lineterminator="\n")).encode()


def spreadsheet_safe(table: pd.DataFrame) -> pd.DataFrame:
    return table.map(lambda cell: as_cell(cell) if isinstance(cell, str) else cell)


def _still_shown(workspace: Workspace, order: Order) -> Iterator[Highlight]:
    reviews = Opinions.of(workspace).entries
    now: dict[tuple[str, str, float], Highlight] = {}
    for name in {shown.name for shown in order.moments}:
        listing = find_listing(workspace, name)
        results: Sequence[Result] = [listing.result] if listing else []
        for highlight in ranking.ranked(results, reviews, order.min_faces, rejected=True):
            now[name, highlight.content, highlight.apex.time] = highlight
    for shown in order.moments:
        found = now.get((shown.name, shown.content, shown.time))
        if not found or found.verdict == REJECTED or (shown.verdict and not found.verdict):
            raise SmilereelError(
                f"A moment of {shown.name} has been rescored or judged since this page was drawn, "
                "so nothing was exported. Reload the page."
            )
        found.result.check_source(found.apex)
        yield found


def _corrections(workspace: Workspace, result: Result) -> pd.DataFrame:
    rows = []
    for time, label in playback.corrections(workspace, result):
        moment = result.moment_at(time)
        stage = playback.describe_grade(label.grade)
        rows.append((moment.frame, time, moment.photo, *label.box, label.grade, stage, label.who))
    columns = ["frame", "time", "photo", *playback.BOX, "smile", "stage", "rater"]
    return pd.DataFrame(rows, columns=columns)


def _reviews(workspace: Workspace, result: Result) -> Iterator[tuple[object, ...]]:
    opinions = Opinions.of(workspace)
    moments, verdict = reviewed_summary(result, opinions)
    if verdict and verdict.frames:
        for moment in moments:
            yield "summary", verdict.who, moment.time, place(moment), verdict.decision
    if cover := opinions.cover(result):
        yield "thumbnail", None, cover.time, place(cover), None
    for comment in comments_on(result, opinions):
        about = comment.about and moment_of(result, comment.about)
        yield "comment", comment.who, about and about.time, about and place(about), comment.text


def _zipped(contents: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return packed.getvalue()
