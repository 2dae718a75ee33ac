"""`smilereel forget`."""

from typing import Annotated

from typer import Abort, Argument, Option, confirm

from smilereel.cli.output import plural
from smilereel.errors import SmilereelError


def forget(
    name: Annotated[str, Argument(help="A source of labels, a video or a subject.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase a source, video or subject from the workspace, and keep it out."""
    from smilereel.ops import erasing
    from smilereel.ops.challenge import ingest_labels
    from smilereel.ops.erasure import plan
    from smilereel.ops.prefect_server import connected
    from smilereel.ops.runs import operation
    from smilereel.workspace import Workspace

    workspace = Workspace.current()
    with operation(workspace, "forget"):
        erasure = plan(workspace, name)
        print(f"Forgetting {name} erases, here and in DVC's cache:")
        print(f"  {plural(len(erasure.rows), 'label')}, with their pictures and aligned faces")
        print(f"  {plural(len(erasure.reviews), 'review')}")
        print(f"  {plural(len(erasure.results), 'result')}, with their previews")
        for result in erasure.results:
            print(f"    {result.folder}")
        for source in erasure.sources:
            print(f"  {source.relative_to(workspace.root)}, with everything in it")
        for table, kept in erasure.kept_rows.items():
            if kept:
                rest = plural(len(kept), "other row")
                print(f"  {table.relative_to(workspace.root)} is rewritten with its {rest}")
        try:
            yes or confirm("This cannot be undone. Go on?", abort=True)
        except Abort:
            raise SmilereelError("Nothing was erased. --yes erases without asking.") from None

        with connected(workspace):
            erasing.erase(workspace, erasure)
            ingest_labels(workspace, quiet=True)
        erasing.purge_dvc_cache(workspace, erasure)
    print("Erased. Commit data/forgotten.txt, so that it stays out of every clone.")
    for holder in erasing.still_held(workspace, erasure):
        print(f"  still held: {holder}")
