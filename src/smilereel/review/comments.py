"""Comments on a video or album, which their writers can edit and delete."""

from smilereel.errors import SmilereelError
from smilereel.results.result import Result
from smilereel.review import journal
from smilereel.review.journal import Comment
from smilereel.review.opinions import Opinions
from smilereel.workspace.layout import Workspace

LONGEST = 5000  # characters


def comments_on(result: Result, opinions: Opinions) -> list[Comment]:
    """List the comments in the order first written. An edited one has `edits` set to its id."""
    standing: dict[str, Comment] = {}
    for comment in opinions.on(result, Comment):
        if not comment.edits:
            standing[comment.id] = comment
        elif first := standing.get(comment.edits):
            standing[first.id] = first.model_copy(update={"text": comment.text, "edits": first.id})
    return list(standing.values())


def edit_comment(workspace: Workspace, comment: Comment, text: str, who: str) -> None:
    _check_own(comment, who)
    if not text.strip():
        raise SmilereelError("A comment cannot be empty. Delete it instead.")
    if comment.id not in {standing.id for standing in journal.entries(workspace, Comment)}:
        raise SmilereelError("That comment has been deleted.")
    same = comment.model_dump(exclude={"id", "at"})
    Comment.model_validate(same | {"text": text.strip(), "edits": comment.id}).add(workspace)


def delete_comment(workspace: Workspace, comment: Comment, who: str) -> None:
    _check_own(comment, who)
    for standing in journal.entries(workspace, Comment, content=comment.content):
        if comment.id in (standing.id, standing.edits):
            journal.undo(workspace, standing)


def _check_own(comment: Comment, who: str) -> None:
    if comment.who != who:
        raise SmilereelError(f"Only {comment.who} can change that comment.")
