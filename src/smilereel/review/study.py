"""Paper 1's user study: do people prefer summaries by MAEMw to those by MAEM?"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from smilereel.errors import SmilereelError
from smilereel.moments.summary import summarise
from smilereel.results.result import Moment, Result
from smilereel.results.table import as_arrays
from smilereel.review.journal import Rating, StudyExit, entries
from smilereel.review.opinions import Opinions, remark
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

METHODS = {"maem": "MAEM", "maem_w": "MAEMw"}
FRAMES = 5  # in each summary
FEWEST_RATINGS = 5  # of each method
SAME_SECONDS = 0.25  # nobody can tell frames this close apart


@dataclass(frozen=True)
class Findings:
    ratings: dict[str, list[float]]
    anova: tuple[float, float] | None  # F and p


@lru_cache(maxsize=2000)
def summaries(result: Result) -> dict[str, list[Moment]]:
    """Summarise a video by each method."""
    frames = as_arrays(result.table("frames"))
    rows = {method: summarise(frames[method], FRAMES) for method in METHODS}
    return {method: [Moment.at(frames, row) for row in rows[method]] for method in METHODS}


def summaries_differ(result: Result) -> bool:
    report = result.report
    if report.faces_scored <= report.frames_with_faces:  # with one face, the methods are the same
        return False
    first, second = ([moment.time for moment in each] for each in summaries(result).values())
    return len(first) != len(second) or not np.allclose(first, second, 0, SAME_SECONDS)


def to_rate(workspace: Workspace, results: Iterable[Result], who: str | None) -> Iterator[Result]:
    """Give the videos that a person has yet to rate, the most crowded first."""
    own = Opinions(rating for rating in entries(workspace, Rating) if rating.who == who)
    videos = [result for result in results if result.report.kind == "video" and result.apex]
    for result in sorted(videos, key=lambda r: -r.report.faces_scored / r.report.frames):
        if not own.on(result, Rating) and result.is_in_place() and summaries_differ(result):
            yield result


def blind_order(who: str, content: str) -> list[str]:
    """Order the methods as if at random, but the same each time the page is drawn."""
    return sorted(METHODS, key=lambda method: files.short_hash(f"{method} {who} {content}"))


def rate(workspace: Workspace, result: Result, grades: Mapping[str, int], who: str) -> None:
    if has_left(workspace, who):
        raise SmilereelError("You have seen the findings, so your ratings would not be blind.")
    for method, grade in grades.items():
        remark(result, Rating, who, method=method, grade=grade).add(workspace)


def leave(workspace: Workspace, who: str) -> None:
    if not has_left(workspace, who):
        StudyExit(who=who).add(workspace)


def has_left(workspace: Workspace, who: str | None) -> bool:
    return any(entry.who == who for entry in entries(workspace, StudyExit))


def ratings_table(workspace: Workspace, results: Iterable[Result]) -> pd.DataFrame:
    """List each person's last rating of each summary. One of an identical pair is not counted."""
    last = {(r.who, r.content, r.method): r for r in entries(workspace, Rating)}
    rated = {rating.content for rating in last.values()}
    known = {r.report.source_digest: r for r in results if r.report.source_digest in rated}
    identical = {content for content, result in known.items() if not summaries_differ(result)}
    rows = [
        (r.who, r.name, r.content, METHODS[r.method], r.grade, r.at, r.content not in identical)
        for r in last.values()
    ]
    columns = ["participant", "video", "sha256", "method", "rating", "at", "counted"]
    return pd.DataFrame(rows, columns=columns).astype({"counted": bool})


def findings(table: pd.DataFrame) -> Findings:
    counted = table[table["counted"]]
    ratings = {m: counted.loc[counted["method"] == m, "rating"].tolist() for m in METHODS.values()}
    if min(map(len, ratings.values())) < FEWEST_RATINGS or not any(map(np.ptp, ratings.values())):
        return Findings(ratings, None)
    from scipy.stats import f_oneway

    f, p = f_oneway(*ratings.values())
    return Findings(ratings, (float(f), float(p)))
