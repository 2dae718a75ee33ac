"""`smilereel forget`."""

from typing import Annotated

from typer import Abort, Argument, Option, confirm

from smilereel.errors import SmilereelError
from smilereel.wording import plural


def forget(
    name: Annotated[str, Argument(help="A source of labels, a video or a subject.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase a source, video or subject from the workspace, and keep it out."""
    from smilereel.forget import erase
    from smilereel.forget.plan import plan
    from smilereel.registry.challenge import ingest_labels
    from smilereel.servers.prefect_server import connected
    from smilereel.workspace.layout import Workspace
    from smilereel.workspace.runs import operation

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
            if kept.all_rows:
                rest = plural(len(kept.all_rows), "other row")
                print(f"  {table.relative_to(workspace.root)} is rewritten with its {rest}")
        try:
            yes or confirm("This cannot be undone. Go on?", abort=True)
        except Abort:
            raise SmilereelError("Nothing was erased. --yes erases without asking.") from None

        with connected(workspace):
            erase.erase(workspace, erasure)
            ingest_labels(workspace, quiet=True)
        erase.purge_dvc_cache(workspace, erasure)
    print("Erased. Commit data/forgotten.txt, so that it stays out of every clone.")
    for holder in erase.still_held(workspace, erasure):
        print(f"  still held: {holder}")
