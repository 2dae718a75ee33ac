"""The table of commands, and the one place where errors become messages."""

import sys

import typer

from smilereel.cli import demo, forget, models, score, select, servers, workspace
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
    workspace.compare,
    forget.forget,
    servers.dashboard,
    servers.up,
    servers.deploy,
):
    app.command()(command)
app.add_typer(models.app, name="models")


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="smilereel")
    except (SmilereelError, OSError) as error:
        complain(error)
        sys.exit(1)
