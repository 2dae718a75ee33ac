"""The table of commands, and the one place where errors become messages."""

import sys

import typer

from smilereel.cli import demo, score
from smilereel.cli.output import complain
from smilereel.errors import SmilereelError

app = typer.Typer(
    help="Find the happiest moments in video.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo.demo)
app.command()(score.score)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="smilereel")
    except (SmilereelError, OSError) as error:
        complain(error)
        sys.exit(1)
