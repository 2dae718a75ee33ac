"""`smilereel models`."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

if TYPE_CHECKING:
    from smilereel.workspace.layout import Workspace

app = Typer(help="List, promote and roll back the workspace's models.", no_args_is_help=True)


@app.command("list")
def list_models(as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False) -> None:
    """Every version: the starter, the champions and the refused."""
    from smilereel.registry.versions import versions
    from smilereel.scoring.choice import STARTER, Champion
    from smilereel.workspace.layout import Workspace

    workspace = Workspace.current()
    champion = Champion.of(workspace)
    listed: list[dict[str, Any]] = [{"version": STARTER}]
    listed += [
        version.model_dump(mode="json", exclude={"format"}) for version in versions(workspace)
    ]
    for entry in listed:
        entry["champion"] = entry["version"] == champion.version
    if as_json:
        print(json.dumps(listed, indent=2))
        return
    print(f"  {'version':9}{'trained':12}{'validation MAE':16}gate")
    for entry in listed:
        training, decision = entry.get("training", {}), entry.get("decision")
        error = training.get("metrics", {}).get("gp", {}).get("validation", {}).get("mae", "")
        verdict = f"{decision['outcome']}. {decision['reason']}" if decision else ""
        mark, day = "*" if entry["champion"] else " ", training.get("finished", "")[:10]
        print(f"{mark} {entry['version']:9}{day:12}{error:<16}{verdict}".rstrip())
    if champion.paused:
        print("Automatic promotion is paused until the next `smilereel models promote`.")


@app.command()
def promote(version: str) -> None:
    """Put a version in use, and let the gate promote again."""
    from smilereel.registry import versions
    from smilereel.workspace.layout import Workspace

    workspace = Workspace.current()
    print(f"The champion is now {versions.promote(workspace, version)}.")
    _mirror(workspace)


@app.command()
def rollback() -> None:
    """Go back to the champion before, and pause automatic promotion."""
    from smilereel.registry import versions
    from smilereel.workspace.layout import Workspace

    workspace = Workspace.current()
    print(f"The champion is {versions.rollback(workspace)} again.")
    print("Automatic promotion is paused until the next `smilereel models promote`.")
    _mirror(workspace)


@app.command(hidden=True)
def mirror() -> None:
    """Bring MLflow's registry in step, after the dashboard has changed the champion."""
    from smilereel.workspace.layout import Workspace

    _mirror(Workspace.current())


def _mirror(workspace: Workspace) -> None:
    from smilereel.registry.mirror import mirror
    from smilereel.registry.mlflow_basics import TrackingError

    try:
        note = mirror(workspace, by_a_person=True)
    except TrackingError as error:
        note = f"{error}. The next retrain will move its `champion` alias."
    if note:
        print(f"note: {note}", file=sys.stderr)
