"""The manual's examples work. `sh` and `python` blocks run; `console` blocks are only parsed."""

import pkgutil
import re
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.main import get_command

import smilereel
from helpers.cli import run
from helpers.workspaces import GIT_IDENTITY
from smilereel.cli.app import app
from smilereel.config.params import Params
from smilereel.expressions import STAGES
from smilereel.labels.dataset import LabelReport
from smilereel.workspace.demo import add_generous_labels, make_demo

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
WALK_THROUGH = ROOT / "docs/walk-through.md"


def blocks(language, pages=None):
    """The code of some pages; by default, of those whose examples stand alone."""
    return [
        code
        for page in pages or [page for page in PAGES if page != WALK_THROUGH]
        for code in re.findall(rf"(?s)```{language}\n(.*?)```", PAGES[page])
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
        (tmp_path / "example.py").write_text(code)
        run(sys.executable, "example.py", cwd=tmp_path)

    def without_figures(text):
        return re.sub(r"[\d.]+|(Large|Small) Laugh", "", text)

    assert without_figures(*blocks("text")) in without_figures(said)
    labels = LabelReport.load(tmp_path / "wedding/data/faces")
    assert (labels.faces, labels.rejected) == (3, 0)


def test_the_walk_through_ends_with_the_promoted_model_in_a_clone(
    short_smile, group_photo, tmp_path, with_prefect
):
    (tmp_path / "shoot").mkdir()
    shutil.copy(short_smile, tmp_path / "shoot/toast.mp4")
    shutil.copy(group_photo, tmp_path / "shoot/group.jpg")
    demo = make_demo(tmp_path / "demo", "yunet")
    add_generous_labels(demo)
    shutil.copytree(demo.labels, tmp_path / "grades")
    shutil.copytree(demo.videos, tmp_path / "videos")
    table = pd.read_csv(demo.labels / "demo.csv", dtype=str)
    table["smile"] = [STAGES[int(grade)] for grade in table["smile"]]
    table.to_csv(tmp_path / "grades/labels.csv", index=False)

    run("sh", "-ec", "".join(blocks("sh", [WALK_THROUGH])), cwd=tmp_path, **GIT_IDENTITY)

    theirs = smilereel.load(tmp_path / "colleague/results/group")
    ours = smilereel.score(group_photo, model=tmp_path / "team/models/2")
    starters = smilereel.score(group_photo, model="starter")
    assert theirs.apex.group == pytest.approx(ours.apex.group, abs=0.01)
    assert theirs.apex.group - starters.apex.group == pytest.approx(1, abs=0.4)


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
                re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings
            ]
