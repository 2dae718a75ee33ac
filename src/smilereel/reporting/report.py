"""One HTML file about a result, with its pictures inside, to send on."""

import base64
from collections.abc import Callable, Iterable, Iterator
from html import escape
from pathlib import Path

from smilereel.errors import MediaError
from smilereel.expressions import TOP_GRADE
from smilereel.reporting import previews
from smilereel.reporting.places import shown_path, without_paths
from smilereel.reporting.playback import corrections, describe_grade
from smilereel.reporting.trust import name_of
from smilereel.results.result import Moment, Result
from smilereel.review.comments import comments_on
from smilereel.review.opinions import Opinions, moment_of
from smilereel.review.summaries import describe_verdict, reviewed_summary
from smilereel.wording import clock
from smilereel.workspace.layout import Workspace

PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{name}</title>
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body {{ font: 17px/1.5 system-ui, sans-serif; color: #2b2f36 }}
body {{ max-width: 60rem; margin: 2rem auto; padding: 0 1rem }}
img {{ max-width: 100%; border-radius: 6px }}
figure {{ display: inline-block; width: 14rem; margin: 0 .5rem .5rem 0 }}
li {{ white-space: pre-wrap }}
footer {{ color: #6b7078; font-size: 14px; margin-top: 3rem }}
</style>
<h1>{name}</h1>
{body}
<footer>Scored by smilereel with {model}.
It measures visible expression, not feelings.</footer>
</html>
"""


def html_report(workspace: Workspace, result: Result) -> str:
    opinions = Opinions.of(workspace)
    parts = [
        *_moments(workspace, result, opinions),
        "<h2>Over time</h2>",
        _image(_saved(result, "timeline.png"), "png", "Group score"),
        *_listed("Corrections", _corrections(workspace, result)),
        *_listed("Comments", _comments(result, opinions)),
        *_listed("Notes", [without_paths(workspace, warning) for warning in result.warnings]),
    ]
    return PAGE.format(
        name=escape(shown_path(workspace, result.source)),
        model=escape(name_of(result.report.model)),
        body="\n".join(parts),
    )


def place(moment: Moment) -> str:
    return moment.photo or clock(moment.time)


def _moments(workspace: Workspace, result: Result, opinions: Opinions) -> Iterator[str]:
    if not result.apex:
        return
    cover = opinions.cover(result)
    yield f"<p>The best moment is at {_scored(result.apex)}.</p>"
    yield _picture(workspace, result, result.apex, "The best moment", previews.frames)
    if cover and cover != result.apex:
        yield f"<h2>Thumbnail</h2><p>A reviewer chose the frame at {_scored(cover)}.</p>"
        yield _picture(workspace, result, cover, "The chosen thumbnail", previews.frames)

    summary = reviewed_summary(result, opinions)
    yield "<h2>Summary</h2>"
    if summary.verdict:
        yield f"<p>{escape(describe_verdict(summary.verdict))}</p>"
    if summary.moments == result.summary:  # this picture needs no footage
        yield _image(_saved(result, "summary.jpg"), "jpeg", "Summary frames")
        return
    for moment in summary.moments:
        picture = _picture(workspace, result, moment, "Summary frame", previews.thumbnails)
        yield f"<figure>{picture}{escape(place(moment))} · {moment.group:.1f}</figure>"


def _corrections(workspace: Workspace, result: Result) -> list[str]:
    return [
        f"{place(result.moment_at(time))}: {label.who} says {describe_grade(label.grade)}, of the "
        f"face {label.box[0]:.0f} pixels from the left."
        for time, label in corrections(workspace, result)
    ]


def _comments(result: Result, opinions: Opinions) -> Iterator[str]:
    for comment in comments_on(result, opinions):
        moment = comment.about and moment_of(result, comment.about)
        yield f"{comment.who}{f', at {place(moment)}' if moment else ''}: {comment.text}"


def _listed(title: str, lines: Iterable[str]) -> list[str]:
    items = [f"<li>{escape(line)}</li>" for line in lines]
    return [f"<h2>{title}</h2><ul>", *items, "</ul>"] if items else []


def _scored(moment: Moment) -> str:
    return f"{escape(place(moment))}, with a group score of {moment.group:.1f} out of {TOP_GRADE}"


def _picture(
    workspace: Workspace,
    result: Result,
    moment: Moment,
    description: str,
    draw: Callable[[Workspace, Result, list[Moment]], list[Path]],
) -> str:
    try:
        return _image(draw(workspace, result, [moment])[0].read_bytes(), "jpeg", description)
    except MediaError:
        return "<p>There is no picture, as the footage has moved or changed.</p>"


def _saved(result: Result, name: str) -> bytes:
    assert result.folder
    return (result.folder / name).read_bytes()


def _image(content: bytes, kind: str, description: str) -> str:
    encoded = base64.b64encode(content).decode()
    return f'<img alt="{description}" src="data:image/{kind};base64,{encoded}">'
