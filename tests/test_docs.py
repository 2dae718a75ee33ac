"""The manual's examples work. `sh` and `python` blocks run; `console` blocks are only parsed."""

import pkgutil
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from helpers.cli import run
from smilereel.cli.app import app
from smilereel.config.params import Params
from smilereel.labels.dataset import LabelReport

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(language):
    return [
        code
        for text in PAGES.values()
        for code in re.findall(rf"(?s)```{language}\n(.*?)```", text)
    ]


def test_the_examples_run(crying_then_smiling, short_smile, group_photo, tmp_path, with_prefect):
    (tmp_path / "shoot").mkdir()
    for source, name in {
        crying_then_smiling: "party.mp4",
        short_smile: "shoot/toast.mp4",
        group_photo: "shoot/group.jpg",
    }.items():
        shutil.copy(source, tmp_path / name)
    (tmp_path / "labels.csv").write_text(*blocks("csv"))
    said = "".join(run("sh", "-ec", code, cwd=tmp_path).stdout for code in blocks("sh"))
    for code in blocks("python"):
        run(sys.executable, "-c", code, cwd=tmp_path)

    def without_figures(text):
        return re.sub(r"[\d.]+|(Large|Small) Laugh", "", text)

    assert without_figures(*blocks("text")) in without_figures(said)
    labels = LabelReport.load(tmp_path / "wedding/data/faces")
    assert (labels.faces, labels.rejected) == (3, 0)


@pytest.mark.parametrize(
    "line",
    [
        line
        for code in blocks("console")
        for line in code.splitlines()
        if line.startswith("smilereel")
    ],
)
def test_a_command_has_those_options(line):
    command, words = get_command(app), shlex.split(line, comments=True)[1:]
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    assert not command.make_context(command.name, words).args


@pytest.mark.parametrize("text", blocks("yaml"))
def test_settings_are_valid(text, tmp_path):
    (tmp_path / "params.yaml").write_text(text)
    assert Params.read(tmp_path / "params.yaml") != Params()


def test_the_method_names_real_functions():
    names = re.findall(
        r"`((?:clm|faces|features|models|moments|review|training)\.[\w.]+)`",
        PAGES[ROOT / "docs/method.md"],
    )
    assert len(names) > 20 and all(
        callable(pkgutil.resolve_name(f"smilereel.{name}")) for name in names
    )


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\(([\w./-]+)#?([\w-]*)\)", text):
            target = page.parent / name
            assert target.exists(), (page, name)
            headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(target, ""))
            assert not anchor or anchor in [
                h.lower().replace(" ", "-").replace(".", "") for h in headings
            ]
