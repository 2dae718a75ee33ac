"""Every page, through Streamlit's AppTest."""

import io
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
from streamlit.testing.v1 import AppTest

import smilereel
from helpers.media import write_video
from smilereel.dashboards.parts import access, jobs, moments
from smilereel.reporting.report import html_report
from smilereel.results.result import Result
from smilereel.review import journal, queue, study
from smilereel.scoring.choice import Champion
from smilereel.selects.library import Library
from smilereel.workspace.init import init_workspace
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import operation
from smilereel.workspace.uploads import save_upload

PAGES = ("videos", "video", "highlights", "models", "labels", "operations", "study")
SIGN_IN = (
    '[auth]\nredirect_uri="a"\ncookie_secret="b"\nclient_id="c"\nclient_secret="d"\n'
    'server_metadata_url="e"\n'
)


@pytest.fixture
def here(workspace, monkeypatch):
    monkeypatch.chdir(workspace)
    return Workspace(workspace)


def show(page, name="smile", **state):
    app = AppTest.from_file(str(files("smilereel.dashboards") / "app.py"), default_timeout=120)
    app.query_params["name"] = name
    for key, value in state.items():
        app.session_state[key] = value
    app.switch_page(f"views/{page}.py")
    return settled(app)


def settled(app):
    app = app.run()
    assert not app.exception, app.exception
    return app


def press(app, label):
    next(button for button in app.button if button.label == label).click()
    return settled(app)


def words(app):
    kinds = (
        "markdown",
        "caption",
        "info",
        "success",
        "warning",
        "error",
        "text",
        "header",
        "subheader",
    )
    return " ".join(element.value for kind in kinds for element in getattr(app, kind))


@pytest.mark.parametrize("page", PAGES)
def test_an_empty_workspace_says_what_to_do(page, tmp_path, monkeypatch):
    monkeypatch.chdir(init_workspace(tmp_path).root)
    app = show(page)
    assert not app.error and (app.info or "Nothing has run yet" in words(app))


def test_every_page_draws_during_a_retrain(here):
    with operation(here, "retrain"):
        for page in PAGES:
            assert not show(page).error, page
        for view in ("What changed", "A closer look", "Action units and emotions"):
            assert not show("models", view=view).error, view
        assert not show("video", "party").error
        assert next(b for b in show("operations").button if "Retraining" in b.label).disabled


def test_the_gallery_is_searched_and_says_how_far_to_trust_the_model(here):
    app = show("videos")
    assert "version 2" in words(app) and "usually within" in words(app) and "5 faces" in words(app)
    app.text_input[0].set_value("SMI")
    assert "5 faces" not in words(settled(app)) and "1 face" in words(app)


def test_reviews_outlive_rescoring(here):
    app = press(press(press(show("video"), "Later"), "Use as thumbnail"), "Approve")
    app = press(app, "0 Neutral")
    app.text_area[0].set_value("# Big <b>smile</b>")
    press(app, "Post")
    smilereel.score(here.videos / "smile.mp4", here.results, preset="paper")

    [pick] = journal.entries(here, journal.Thumbnail)
    app = show("video", **{"time in smile": pick.time})
    assert "Corrected to Neutral" in words(app) and "# Big <b>smile</b>" in [
        text.value for text in app.text
    ]
    assert "approved" in words(show("videos"))
    report = html_report(here, Result.load(here.results / "smile"))
    assert "Big &lt;b&gt;smile" in report and report.count("data:image") == 3


def test_a_name_is_never_markup(here):
    name = "![x](y) *a* <i> :smile:"
    smilereel.score(
        shutil.copy(here.videos / "smile.mp4", here.videos / f"{name}.mp4"), here.results
    )
    assert (
        show("video", name)
        .header[0]
        .value.replace("\u2060", "")
        .startswith(r"\!\[x\]\(y\) \*a\* \<i\> \:smile\:")
    )
    assert "<i>" not in html_report(here, Result.load(here.results / name))


def test_changed_footage_and_a_damaged_result_are_explained(here):
    (here.videos / "smile.mp4").write_text("another")
    (here.results / "party/result.json").write_text("{")
    assert "changed since" in words(show("video")) and "damaged" in words(show("videos"))


def test_the_queue_labels_skips_and_undoes(here):
    first, second, third, *_ = queue.waiting(here)
    app = press(press(show("labels"), "Large Laugh"), "Skip")
    assert queue.waiting(here)[0] == third
    press(app, "Undo")
    [label] = journal.entries(here, journal.Label)
    assert queue.waiting(here)[0] == second and (label.grade, label.box, label.split) == (
        4,
        first.box,
        first.split,
    )


def test_a_video_feeds_one_side_of_the_queue(here):
    waiting = queue.waiting(here)
    assert sorted(split for _, split in {(f.name, f.split) for f in waiting}) == [
        "train",
        "validation",
    ]
    assert all(face.random for face in waiting if face.split == "validation")


def test_rolling_back_asks_first(here, monkeypatch):
    monkeypatch.setattr(jobs, "start", lambda *arguments: None)
    app = press(show("models"), "Roll back")
    assert Champion.of(here).version == "2"
    next(b for b in app.button if b.label == "Roll back").click()
    press(app, "Yes, roll back")
    assert (Champion.of(here).version, Champion.of(here).paused) == ("starter", True)


def test_a_failed_run_shows_its_cause(here):
    with pytest.raises(OSError), operation(here, "retrain"):
        raise OSError("No space left")
    assert "No space left" in show("operations").error[0].value


def test_the_study_is_blind_and_needs_enough_ratings(here, group):
    smilereel.score(
        write_video(here.videos / "five.mp4", [group[n : n + 640] for n in range(10)]), here.results
    )
    app = show("study")
    assert "Too few ratings" in words(app) and "MAEM" not in words(app)
    for radio, grade in zip(app.radio, (1, 4), strict=True):
        radio.set_value(grade)
    assert "rated every video" in words(press(app, "Save ratings"))
    assert sorted(study.findings(here).ratings.values()) == [[1], [4]]
    assert {study.blind_order(str(n), "x")[0] for n in range(20)} == {"maem", "maem_w"}

    for entry in journal.entries(here, journal.Rating):
        journal.undo(here, entry)
    for method, grades in {"maem": (1, 2, 3, 2, 2), "maem_w": (3, 4, 5, 4, 4)}.items():
        for who, grade in enumerate(grades):
            journal.Rating(who=str(who), content="x", method=method, grade=grade).add(here)
    assert "F = 20.00, p = 0.00208" in words(show("study"))


def test_the_three_exports(here):
    library = Library.open(here.results)
    assert len(zipfile.ZipFile(io.BytesIO(moments.export_stills(library, 2))).namelist()) == 3
    assert b"avc1" in moments.export_reel(library, 3)
    assert b"smile.mp4" in moments.export_timeline(library, 2, "selects.edl")


def test_reviewers_at_once_lose_nothing(here):
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(
                lambda n: journal.Comment(content="x", who="a", text=str(n)).add(here), range(200)
            )
        )
    assert len({entry.text for entry in journal.entries(here, journal.Comment)}) == 200


@pytest.mark.parametrize(
    "name", ["smile.mp4", "../../smile.mp4", "C:\\x\\..\\smile.mp4", "/.smile.mp4"]
)
def test_an_upload_stays_in_its_folder_and_replaces_nothing(
    name, here, crying_then_smiling, short_smile
):
    assert (
        save_upload(here, name, io.BytesIO(crying_then_smiling.read_bytes()))
        == here.videos / "smile-2.mp4"
    )
    assert (here.videos / "smile.mp4").read_bytes() == short_smile.read_bytes()
    with pytest.raises(smilereel.SmilereelError, match="not a video"):
        save_upload(here, name, io.BytesIO(b"junk"))
    assert len(list(here.videos.glob("*.mp4"))) == 2


@pytest.mark.parametrize(
    ("user", "may_edit"),
    [
        ({"email": "Editor@example.org"}, True),
        ({"email": "editor@example.org", "email_verified": False}, False),
        ({"email": "viewer@example.org"}, False),
    ],
)
def test_with_sign_in_only_editors_change_things(user, may_edit, here, monkeypatch):
    (here.root / ".streamlit").mkdir()
    (here.root / ".streamlit/secrets.toml").write_text(SIGN_IN)
    (here.root / "params.yaml").write_text("servers: {editors: [editor@example.org]}")
    assert [button.label for button in show("videos").button] == ["Sign in"]

    monkeypatch.setattr(access.st, "user", {"is_logged_in": True} | user)
    offered = {b.label for page in PAGES for b in show(page).button if not b.disabled}
    guarded = {"Add a video", "Retrain now", "Roll back", "Thrilled", "5 Thrilled"}
    assert offered & guarded == (guarded if may_edit else set())
