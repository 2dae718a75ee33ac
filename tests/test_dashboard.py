"""Every page, through Streamlit's AppTest."""

import shutil
from importlib.resources import files

import pytest
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

import smilereel
from helpers.media import write_video
from helpers.workspaces import set_params, wait_until
from smilereel.dashboards.parts import access
from smilereel.review import journal, study
from smilereel.scoring.choice import Champion
from smilereel.servers import visitors
from smilereel.servers.addresses import Addresses
from smilereel.servers.sign_in import SignIn
from smilereel.workspace import jobs
from smilereel.workspace.init import init_workspace
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import Owner, operation

PAGES = ("videos", "video", "highlights", "models", "labels", "operations", "study")
TABS = ("What changed", "Would more labels help?", "A closer look", "For specialists")
SIGN_IN = (
    '[auth]\nredirect_uri="a"\ncookie_secret="b"\nclient_id="c"\nclient_secret="d"\n'
    'server_metadata_url="e"\n'
)
TOKEN = "a browser"


@pytest.fixture(autouse=True)
def no_search_for_components(monkeypatch):
    """Each AppTest would read every installed package's metadata, and ours are not among them."""
    monkeypatch.setattr(manifest_scanner, "scan_component_manifests", list)


@pytest.fixture
def here(workspace, monkeypatch):
    monkeypatch.chdir(workspace)
    monkeypatch.setattr(access, "token", lambda: TOKEN)  # AppTest has no cookies
    visitors.give_name(Workspace(workspace), TOKEN, "rater-1")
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
    kinds = "markdown caption info success warning error text header subheader metric".split()  # noqa: SIM905
    said = " ".join(element.value for kind in kinds for element in getattr(app, kind))
    return said.replace("\\", "").replace("\u2060", "")


@pytest.mark.parametrize("page", PAGES)
def test_an_empty_workspace_says_what_to_do(page, tmp_path, monkeypatch):
    monkeypatch.chdir(init_workspace(tmp_path).root)
    app = show(page)
    assert not app.error and (app.info or "Nothing has run yet" in words(app))


def test_every_page_draws_during_a_retrain(here):
    with operation(here, "retrain"):
        for page in PAGES:
            assert not show(page).error, page
        for view in TABS:
            assert not show("models", view=view).error, view
        assert not show("video", "party").error
        assert next(b for b in show("operations").button if "Retraining" in b.label).disabled


def test_the_gallery_is_searched_and_says_how_far_to_trust_the_model(here):
    app = show("videos")
    assert "version 2" in words(app) and "usually within" in words(app) and "5 faces" in words(app)
    app.text_input[0].set_value("SMI")
    assert "5 faces" not in words(settled(app)) and "1 face" in words(app)


def test_two_models_results_are_not_ranked_together(here):
    smilereel.score(here.videos / "smile.mp4", here.results, model="starter")
    said = words(show("videos"))
    assert said.index("Graded by version 2") < said.index("Graded by the starter model")
    assert "smile.mp4, graded by the starter model" in said and "out of date" in said
    assert show("highlights").selectbox[1].options == [
        "version 2 (1 result)",
        "the starter model (1 result)",
    ]


def test_a_name_is_never_markup(here):
    name = "![x](y) *a* <i> :smile:"
    clip = shutil.copy(here.videos / "smile.mp4", here.videos / f"{name}.mp4")
    smilereel.score(clip, here.results)
    assert show("video", name).header[0].value.startswith(r"\!\[x\]\(y\) \*a\* \<i\> \:")


@pytest.mark.parametrize("name", ["../results/smile", "/etc", "nothing", ""])
def test_an_address_of_no_result_says_so(name, here):
    assert "no such video" in words(show("video", name))


def test_changed_footage_and_a_damaged_result_are_explained_without_server_paths(here):
    (here.videos / "smile.mp4").write_text("another")
    (here.results / "party/result.json").write_text("{")
    gallery = words(show("videos"))
    assert "changed since" in words(show("video")) and "footage changed" in gallery
    assert "results/party/result.json: damaged" in gallery and str(here.root) not in gallery


def test_promoting_a_loser_warns_and_records_who_and_why(here, monkeypatch):
    monkeypatch.setattr(jobs, "start", lambda *arguments: None)
    app = show("models", view="In your videos")
    assert "by the automatic check" in words(app)
    app.selectbox[0].set_value("starter")
    app.session_state["view"] = "In your videos"
    assert "of your 2** newest" in words(settled(app)) and "would change by -" in words(app)
    assert "less accurate" in words(press(app, "Promote"))
    assert Champion.of(here).version == "2"
    app.text_input[0].set_value("To compare")
    press(app, "Yes, promote")
    champion = Champion.of(here)
    assert (champion.version, champion.by, champion.why) == ("starter", "rater-1", "To compare")


def test_a_failed_run_shows_its_cause(here):
    with pytest.raises(OSError), operation(here, "retrain"):
        raise OSError("No space left")
    assert "No space left" in show("operations").error[0].value


def test_operations_shows_the_schedule_that_is_running(here):
    assert "None from here" in words(show("operations"))
    set_params(here.root, schedule={"cron": "30 9 * * *"})
    running = Addresses(
        owner=Owner.this_process(),
        root=str(here.home),
        prefect_api="http://127.0.0.1:4200/api",
        mlflow=None,
        schedule=("0 2 * * *", "Asia/Tokyo"),
    )
    with running.published(here):
        said = words(show("operations"))
    assert "02:00 JST" in said and "09:30" not in said and "Restart" in said


def test_a_retrain_with_broken_settings_ends_and_says_why(here):
    (here.root / "params.yaml").write_text("train: [")
    press(show("operations"), "Retrain now")
    wait_until(lambda: not any(job.running for job in jobs.started(here, "retrain")))
    app = show("operations")
    assert "Retrain now" in [button.label for button in app.button]
    assert "params.yaml" in words(app) and str(here.root) not in words(app)


def test_the_study_is_blind_and_passes_over_moved_videos(here, group, monkeypatch):
    for name in ("moved", "kept"):
        frames = [group[n + len(name) :: 2, ::2][:320].copy() for n in range(0, 30, 3)]
        smilereel.score(write_video(here.videos / f"{name}.mp4", frames), here.results)
    (here.videos / "moved.mp4").unlink()
    monkeypatch.setattr(study, "summaries_differ", lambda result: result.source.stem != "smile")
    app = show("study")
    for radio, grade in zip(app.radio, (1, 4), strict=True):
        radio.set_value(grade)
    assert "nothing left for you" in words(press(app, "Save ratings"))
    assert {rating.name for rating in journal.entries(here, journal.Rating)} == {"kept.mp4"}
    assert "Too few ratings" in words(press(app, "Finish")) and "MAEM" not in words(app)
    assert {study.blind_order(str(n), "x")[0] for n in range(20)} == {"maem", "maem_w"}

    for entry in journal.entries(here, journal.Rating):
        journal.undo(here, entry)
    for method, grades in {"maem": (1, 2, 3, 2, 2), "maem_w": (3, 4, 5, 4, 4)}.items():
        for who, grade in enumerate(grades):
            journal.Rating(who=str(who), content="x", method=method, grade=grade).add(here)
    assert "F = 20.00, p = 0.00208" in words(show("study"))
    visitors.give_name(here, TOKEN, "rater-2")
    assert "F = " not in words(show("study"))


@pytest.mark.parametrize(
    ("email", "is_verified", "may_edit"),
    [
        ("Editor@example.org", True, True),
        ("editor@example.org", False, False),
        ("viewer@example.org", True, False),
    ],
)
def test_with_sign_in_only_editors_change_things(email, is_verified, may_edit, here):
    (here.root / ".streamlit").mkdir()
    (here.root / ".streamlit/secrets.toml").write_text(SIGN_IN)
    (here.root / "params.yaml").write_text("servers: {editors: [editor@example.org]}")
    assert "signed out" in words(show("videos"))  # a name that was only typed lets nobody in

    provider = visitors.provider_of(SignIn.of(here))
    visitor = visitors.Visitor(who=email, provider=provider, is_verified=is_verified)
    visitors.remember(here, TOKEN, visitor)
    pages = ("video", "models", "operations")
    offered = {b.label for page in pages for b in show(page).button if not b.disabled}
    guarded = {"Remove", "Retrain now", "Roll back to the starter model"}
    assert offered & guarded == (guarded if may_edit else set())
    assert ("Only editors" in words(show("labels"))) != may_edit
