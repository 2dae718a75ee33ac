"""`smilereel forget`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Abort, Argument, Option, confirm

from smilereel.errors import SmilereelError
from smilereel.wording import plural

if TYPE_CHECKING:
    from smilereel.forget.plan import Erasure


def forget(
    name: Annotated[
        str, Argument(help="A source of labels, a subject, or a video, photo or album.")
    ],
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase a source, a subject or some footage from the workspace, and keep it out."""
    from smilereel.forget.erase import erase
    from smilereel.forget.plan import plan
    from smilereel.forget.purge import purge
    from smilereel.forget.remains import remains
    from smilereel.pipeline.ingest import ingest_labels
    from smilereel.workspace.layout import Workspace
    from smilereel.workspace.runs import operation

    workspace = Workspace.current()
    with operation(workspace, "forget"):
        erasure = plan(workspace, name)
        print(f"Forgetting {erasure.target or name} erases, here and in DVC's cache:")
        for line in _listed(erasure):
            print(f"  {line}")
        try:
            yes or confirm("This cannot be undone. Go on?", abort=True)
        except Abort:
            raise SmilereelError("Nothing was erased. --yes erases without asking.") from None
        erase(erasure)
        ingest_labels(workspace)
        purge(erasure)
    held = list(remains(erasure))
    print(f"Erased from this workspace{', except as follows' if held else ''}.")
    for holder in held:
        print(f"  still held: {holder}")
    print("Commit data/forgotten.txt, so that it stays out of every clone.")


def _listed(erasure: Erasure) -> Iterator[str]:
    labels = erasure.labels
    yield f"{plural(len(labels.rows), 'label')}, with their aligned faces"
    yield f"{plural(len(labels.files), 'file')} in data/labels"
    yield plural(len(erasure.reviews), "review")
    yield f"{plural(len(erasure.results), 'result')}, with their previews and queued faces"
    yield from (f"  {result.folder}" for result in erasure.results)
    for album in erasure.albums:
        photos = len(album.contents & erasure.forgotten.hashes)
        yield f"{plural(photos, 'photo')} from the result in {album.folder}"
    for folder, names in erasure.exports.items():
        yield f"what shows it in {folder}: {', '.join(names)}"
