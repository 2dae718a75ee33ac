"""One HTML file about a result, with its pictures inside, to send on."""

import base64
from html import escape

from smilereel.expressions import TOP_GRADE
from smilereel.reporting import previews
from smilereel.results.result import Result
from smilereel.review.journal import Comment, SummaryVerdict
from smilereel.review.opinions import Opinions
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
li {{ white-space: pre-wrap }}
footer {{ color: #6b7078; font-size: 14px; margin-top: 3rem }}
</style>
<h1>{name}</h1>
{body}
<footer>Scored by smilereel with model {model}.
It measures visible expression, not feelings.</footer>
</html>
"""


def html_report(workspace: Workspace, result: Result) -> str:
    assert result.folder
    opinions = Opinions.of(workspace)
    parts = []
    if cover := opinions.cover(result) or result.apex:
        picture = previews.frames(workspace, result, [cover])[0]
        where = cover.photo or clock(cover.time)
        parts += [
            f"<p>The best moment is at {escape(where)}, with a group score of {cover.group:.1f} "
            f"out of {TOP_GRADE}.</p>",
            _image(picture.read_bytes(), "jpeg", "The best moment"),
            "<h2>Summary</h2>",
            _image((result.folder / "summary.jpg").read_bytes(), "jpeg", "Summary frames"),
        ]
    parts += [
        "<h2>Over time</h2>",
        _image((result.folder / "timeline.png").read_bytes(), "png", "Group score"),
    ]
    notes = [*result.warnings]
    verdicts = opinions.on(result, SummaryVerdict)
    if verdicts and verdicts[-1].decision:
        notes.append(f"Summary {verdicts[-1].decision} by {verdicts[-1].who}.")
    notes += [f"{comment.who}: {comment.text}" for comment in opinions.on(result, Comment)]
    if notes:
        parts += ["<h2>Notes</h2><ul>", *(f"<li>{escape(note)}</li>" for note in notes), "</ul>"]
    return PAGE.format(
        name=escape(result.source.name), model=escape(result.report.model), body="\n".join(parts)
    )


def _image(content: bytes, kind: str, description: str) -> str:
    encoded = base64.b64encode(content).decode()
    return f'<img alt="{description}" src="data:image/{kind};base64,{encoded}">'
