"""The table of commands, and the one place where errors become messages."""

import atexit
import gc
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from smilereel import __version__
from smilereel.cli import demo, evaluate, forget, models, score, select, servers, workspace
from smilereel.cli.output import complain
from smilereel.errors import SmilereelError

app = typer.Typer(
    help="Find the happiest moments in video.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    score.score,
    select.select,
    workspace.init,
    workspace.ingest,
    workspace.train,
    workspace.retrain,
    workspace.rescore,
    evaluate.evaluate,
    workspace.compare,
    forget.forget,
    servers.dashboard,
    servers.up,
    servers.deploy,
):
    app.command()(command)
app.add_typer(models.app, name="models")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"smilereel {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Take the options that come before a command, and upgrade the workspace that it runs in."""
    from smilereel.workspace.layout import Workspace
    from smilereel.workspace.upgrade import upgrade

    with suppress(OSError):  # a read-only workspace can still be read
        if workspace := Workspace.around(Path.cwd()):
            upgrade(workspace)


def main() -> None:
    # The libraries make a million lasting objects as they load. By default the garbage collector
    # goes through them again and again, and once more at exit, which is a quarter of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="smilereel")
    except (SmilereelError, OSError) as error:
        complain(error)
        sys.exit(1)
