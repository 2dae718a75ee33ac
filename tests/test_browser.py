"""The dashboard in a real Chromium. The tests share one server, and two people who stay at it."""

import io
import re
import time
import zipfile
from datetime import timedelta

import av
import httpx
import pandas as pd
import pytest
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect, sync_playwright

from helpers.browser import (
    PHONE,
    button,
    dashboard,
    download,
    face_on,
    give_name,
    go_to,
    new_page,
    open_result,
    settle,
)
from helpers.media import write_video
from helpers.shoots import Camera, rescore
from helpers.workspaces import copy_workspace, set_params, wait_until
from smilereel.results.result import Result
from smilereel.review import journal
from smilereel.review.journal import Comment, HighlightVerdict, Label, SummaryVerdict
from smilereel.scoring.choice import Champion
from smilereel.servers.visitors import cookie_name, remember, visitor_with
from smilereel.workspace import backlog, uploads
from smilereel.workspace.layout import Workspace

SECRETS = """[auth]
redirect_uri = "{url}/oauth2callback"
cookie_secret = "a long random string"
client_id = "smilereel"
client_secret = "secret"
server_metadata_url = "{provider}/.well-known/openid-configuration"
"""


@pytest.fixture(scope="module")
def camera(smile_frames):
    return Camera(smile_frames)


@pytest.fixture(scope="module")
def here(retrained, tmp_path_factory, camera, smile_frames):
    """With a 40-second video, and an upload that an earlier dashboard left unscored."""
    root = copy_workspace(retrained, tmp_path_factory.mktemp("browser") / "workspace")
    set_params(root, servers={"upload_megabytes": 2, "editors": ["editor@example.org"]})
    workspace = Workspace(root)
    laps = [frame[::2, ::2].copy() for frame in smile_frames[::6]] * 17
    write_video(workspace.videos / "long.mp4", laps[:200], rate=5)
    rescore(workspace)
    with uploads.receiving(workspace, "left over.mp4") as path:
        camera.video(path)
        uploads.accept_upload(workspace, path)
    return workspace


@pytest.fixture(scope="module")
def url(here):
    with dashboard(here.root) as address:
        yield address


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as driver:
        alias = "--host-resolver-rules=MAP elsewhere.test 127.0.0.1"
        yield driver.chromium.launch(executable_path=chromium, args=[alias, "--disable-gpu"])


def person(browser, url, name):
    page = new_page(browser, url)
    page.goto("/study")
    give_name(page, name)
    return page


@pytest.fixture(scope="module")
def first(browser, url):
    return person(browser, url, "rater-1")


@pytest.fixture(scope="module")
def second(browser, url):
    return person(browser, url, "rater-2")


@pytest.fixture
def new(here):
    """Give the entries of a kind that this test has added."""
    before = {entry.id for entry in journal.all_entries(here)}
    return lambda kind: [entry for entry in journal.entries(here, kind) if entry.id not in before]


def graded(labels):
    return [((label.content, label.time, label.box), label.grade) for label in labels]


def test_browser_asks_for_a_name_once_and_keeps_it_over_a_reload(browser, url, new):
    page = new_page(browser, url)
    asked = []
    page.on("request", lambda request: asked.append(request.url.removeprefix("blob:")))
    page.goto("/video?name=smile")
    page.get_by_placeholder("Leave a comment").fill("# Big <b>smile</b>")
    button(page, "Post").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert not new(Comment)
    give_name(page, "rater-3")
    expect(page.get_by_test_id("stText").get_by_text("# Big <b>smile</b>")).to_be_visible()

    page.reload()
    button(page, "Edit").click()
    page.get_by_role("textbox", name="Your comment").fill("Better")
    button(page, "Save").click()
    expect(page.get_by_text("(edited)")).to_be_visible()
    assert [(c.who, c.text) for c in new(Comment)][1:] == [("rater-3", "Better")]
    button(page, "Delete").click()
    expect(page.get_by_text("Better")).to_have_count(0)
    assert not new(Comment)
    assert not [address for address in asked if not address.startswith((url, "data:"))]
    page.context.close()


def test_browser_gives_fast_keys_one_grade_for_each_face_seen(first, new):
    go_to(first, "Labels")
    seen = [(face_on(first), 2)]
    first.evaluate("""() => {
        for (const key of '23') document.body.dispatchEvent(
            new KeyboardEvent('keydown', {key, bubbles: true}))
    }""")
    for grade in (0, 1, 2, 3, 4, 5, 0, 1):
        seen.append((face_on(first), grade))
        first.keyboard.press(str(grade))
    seen.append((face_on(first), None))
    first.keyboard.press("x")
    expect(first.get_by_text("Saved.")).to_be_visible()
    assert graded(new(Label)) == seen and len(dict(seen)) == 10


def test_browser_keeps_answers_through_a_lost_connection_and_a_reload(first, new):
    go_to(first, "Labels")
    face = face_on(first)
    first.route("**/api/labelling/answer*", lambda route: route.abort())
    first.keyboard.press("4")
    expect(first.get_by_text("kept in this browser")).to_be_visible()
    first.goto("about:blank")
    first.unroute("**/api/labelling/answer*")
    assert not new(Label)
    first.goto("/labels")
    assert face_on(first) != face
    assert graded(new(Label)) == [(face, 4)]


def test_browser_gives_two_raters_their_own_faces_and_undo_returns(first, second, here, new):
    for page in (first, second):
        go_to(page, "Labels")
    own, other = face_on(first), face_on(second)
    assert own != other
    first.keyboard.press("1")
    second.keyboard.press("5")
    wait_until(lambda: len(new(Label)) == 2)
    assert {(label.who, label.grade) for label in new(Label)} == {("rater-1", 1), ("rater-2", 5)}

    [label] = [label for label in new(Label) if label.who == "rater-1"]
    Label(**label.model_dump(exclude={"id", "at"}) | {"who": "rater-2"}).add(here)
    expect(first.get_by_text("Agreement so far")).to_be_visible()
    first.keyboard.press("u")
    assert face_on(first) == own
    first.keyboard.press("2")
    expect(first.get_by_text("Saved.")).to_be_visible()
    assert graded(each for each in new(Label) if each.who == "rater-1") == [(own, 2)]


def test_browser_fits_the_face_and_every_grade_on_a_phone(second):
    go_to(second, "Labels")
    face_on(second)
    size = second.viewport_size
    second.set_viewport_size(PHONE)
    expect(second.get_by_alt_text("The face to grade")).to_be_in_viewport(ratio=1)
    for choice in second.locator(".choices button").all():
        expect(choice).to_be_in_viewport(ratio=1)
    second.set_viewport_size(size)


def test_browser_approves_the_frames_on_screen_for_everyone(first, second, new):
    for page in (first, second):
        open_result(page, "smile")
    fewer = first.locator(".strip figure").count() - 1
    first.get_by_role("slider", name="Frames in the summary").press("ArrowLeft")
    expect(first.locator(".strip figure")).to_have_count(fewer)
    settle(first)
    frames = first.locator(".strip figure").all_inner_texts()
    button(first, "Approve").first.dblclick()
    expect(first.get_by_text("These frames were approved")).to_be_visible()
    settle(first)
    [verdict] = new(SummaryVerdict)
    assert (verdict.decision, len(verdict.frames)) == ("approved", fewer)

    button(second, "Reject").first.click()  # of the frames that its page still shows
    expect(second.get_by_text("while you were looking")).to_be_visible()
    expect(second.locator(".strip figure")).to_have_text(frames)
    assert new(SummaryVerdict) == [verdict]
    report = download(second, second.get_by_role("link", name="Report")).decode()
    assert re.findall(r"<figure><img[^>]*>(.*?)</figure>", report) == frames


def test_browser_plays_with_the_curve_on_one_clock(first, here, new):
    open_result(first, "long")
    video, player = first.locator("video"), first.locator("smilereel-player")
    whole = first.locator(".whole")
    whole.click(position={"x": 30 + 0.45 * (whole.bounding_box()["width"] - 30), "y": 45})
    expect(player).to_have_attribute("data-time", "18")
    first.keyboard.press("Space")
    first.wait_for_function("video => video.currentTime > 21", arg=video.element_handle())
    first.keyboard.press("Space")
    expect(first.get_by_label("Correct person")).to_be_visible()
    paused = float(player.get_attribute("data-time"))
    assert 20 < paused == pytest.approx(video.evaluate("video => video.currentTime"), abs=0.2)

    whole.click(position={"x": 30 + 0.8 * (whole.bounding_box()["width"] - 30), "y": 45})
    for _ in range(2):
        first.keyboard.press("ArrowRight")
    expect(player).to_have_attribute("data-time", "32.2")
    frames = Result.load(here.results / "long").frames.set_index("time")
    expect(first.locator(".where")).to_contain_text(f"{frames['group'][32.2]:.1f} of 5")
    first.get_by_label(re.compile("^Correct person [A-Z]+$")).select_option("Thrilled")
    expect(first.get_by_text("rater-1: Thrilled")).to_be_visible()
    assert [(label.time, label.grade) for label in new(Label)] == [(32.2, 5)]

    first.keyboard.press("ArrowRight")
    first.keyboard.press("ArrowRight")
    first.keyboard.press("c")
    first.keyboard.type("Nice one\n")
    expect(first.get_by_test_id("stText").get_by_text("Nice one")).to_be_visible()
    has_comment = "player => player.props.marks.some(mark => mark.kind === 'comment')"
    first.wait_for_function(has_comment, arg=player.element_handle())
    first.keyboard.press("p")
    expect(player).to_have_attribute("data-time", "32.2")
    first.keyboard.press("n")
    expect(player).to_have_attribute("data-time", "32.4")
    tables = zipfile.ZipFile(io.BytesIO(download(first, first.get_by_role("link", name="Tables"))))
    assert "Thrilled" in pd.read_csv(tables.open("corrections.csv"))["stage"].tolist()
    assert str(here.root).encode() not in tables.read("result.json")


def test_browser_exports_what_is_on_screen_at_the_length_typed(first, new):
    open_result(first, "long")
    cards = first.get_by_test_id("stColumn").filter(has=first.locator("img"))
    for done, card in enumerate((cards.nth(1), cards.nth(2)), 1):
        button(card, "Approve").dblclick()
        expect(button(card, "Approved")).to_be_visible()
        settle(first)
        assert len(new(HighlightVerdict)) == done
    first.get_by_text("Approved only").click()
    expect(first.get_by_text("Exports hold 2 moments")).to_be_visible()
    stills = zipfile.ZipFile(io.BytesIO(download(first, button(first, "Stills"))))
    times = pd.read_csv(stills.open("selects.csv"))["time"]
    assert sorted(times) == sorted(verdict.time for verdict in new(HighlightVerdict))

    first.get_by_label("Length in seconds").fill("2")  # and no Enter
    with av.open(io.BytesIO(download(first, button(first, "Reel")))) as reel:
        assert reel.duration / av.time_base == pytest.approx(2, abs=0.25)


def test_browser_uploads_many_files_into_a_queue_that_outlived_a_restart(
    first, here, camera, tmp_path
):
    chosen = [tmp_path / name for name in ("a.mp4", "Zoë.jpg", "b.jpg", "junk.mp4", "large.mp4")]
    camera.video(chosen[0])
    for photo in chosen[1:3]:
        camera.photo(photo)
    chosen[3].write_text("junk")
    chosen[4].write_bytes(bytes(3_000_000))
    go_to(first, "Videos")
    first.get_by_text("Add videos and photos").click()
    first.get_by_label("Put photos in the album").fill("Fête")
    first.locator("input[type=file]").set_input_files(chosen)
    expect(first.locator(".uploads li")).to_contain_text(
        ["Queued", "Queued", "Queued", "not a video", "Over the limit"]
    )
    for name in ("a", "Fête", "left over"):
        expect(first.get_by_role("link", name=re.compile(rf"(^|\s){name}$"))).to_be_visible()
    wait_until(lambda: not backlog.tickets(here))
    assert len(Result.load(here.results / "Fête").items) == 2
    expect(first.locator(".uploads li")).to_have_count(5)  # scoring did not close the panel

    first.get_by_placeholder("Search by name").fill("fete ZOE")
    first.keyboard.press("Enter")
    expect(first.get_by_test_id("stPageLink")).to_have_text([re.compile("Fête")])


def test_browser_removes_and_restores(second, here):
    open_result(second, "party")
    expect(second.locator(".people li")).to_have_count(5)
    button(second, "Remove").click()
    expect(second.get_by_text("This is in the bin")).to_be_visible()
    go_to(second, "Videos")
    expect(second.get_by_role("link", name="party")).to_have_count(0)
    second.get_by_text("The bin").click()
    button(second, "Restore").click()
    expect(second.get_by_role("link", name="party")).to_be_visible()


def test_browser_rolls_back_once_for_two_people(first, second, here):
    Champion(version="2", earlier=("paper", "starter")).save(here.champion_file)
    for page in (first, second):
        go_to(page, "Models")
        button(page, "Roll back to the starter model").click()
        expect(page.get_by_role("dialog").get_by_text("less accurate")).to_be_visible()
    first.get_by_role("textbox", name="Why?").fill("Too generous")
    button(first, "Yes, roll back").click()
    expect(
        first.get_by_text(re.compile("brought back .* by rater-1.*Too generous"))
    ).to_be_visible()
    button(second, "Yes, roll back").click()
    expect(second.get_by_text("Nothing was changed")).to_be_visible()
    expect(second.get_by_text("has been rolled back").first).to_be_attached()
    assert (Champion.of(here).version, Champion.of(here).earlier) == ("starter", ("paper",))

    go_to(first, "Videos")
    expect(first.get_by_text("out of date").first).to_be_visible()
    open_result(first, "party")
    button(first, "Rescore").click()
    expect(first.get_by_text("Graded by the starter model")).to_be_visible()


def test_browser_is_refused_under_another_name_or_from_another_site(browser, url):
    page = new_page(browser, url)
    assert page.goto(url.replace("127.0.0.1", "elsewhere.test")).status == 403
    assert httpx.put(f"{url}/api/upload?file=a.mp4", content=b"a").status_code == 403
    page.context.close()


@pytest.fixture(scope="module")
def provider():
    # It reads a request's fields where Authlib had them before 1.10.
    FlaskOAuth2Request.__getattr__ = lambda request, name: getattr(request.payload, name)
    with run_server_in_thread(access_token_max_age=timedelta(minutes=10)) as server:
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.fixture
def with_sign_in(here, url, provider):
    secrets = here.root / ".streamlit/secrets.toml"
    secrets.parent.mkdir(exist_ok=True)
    secrets.write_text(SECRETS.format(url=url, provider=provider))
    yield secrets
    secrets.unlink()


def signing_in(browser, url, path):
    """Open a link, and go as far as the provider. Its page's style sheet is on the internet."""
    page = new_page(browser, url)
    page.route(re.compile("^https:"), lambda route: route.abort())
    page.goto(path)
    button(page, "Sign in").click()
    return page


def sign_in(page, email):
    page.locator("input[name=sub]").fill(email)
    button(page, "Authorize").click()


def test_browser_sign_in_guards_every_address_and_ends_in_every_tab(
    browser, url, with_sign_in, new
):
    page = signing_in(browser, url, "/video?name=smile")
    sign_in(page, "viewer@example.org")
    expect(page.get_by_text("(viewer)")).to_be_visible()
    assert page.url == f"{url}/video?name=smile"
    picture = page.locator("img.thumbnail").first.get_attribute("src")
    tables = page.get_by_role("link", name="Tables").get_attribute("href")
    video = tables.replace("tables", "video") + "&start=0"

    other = page.context.new_page()
    other.goto("/models")
    other.get_by_role("tab", name="A closer look").click()
    media = other.locator("img[src*='/media/']").last.get_attribute("src").removeprefix(url)
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}

    def statuses(cookies=None):
        with httpx.Client(base_url=url, cookies=cookies, timeout=60) as client:
            return {client.get(path).status_code for path in (picture, tables, video, media)}

    assert (statuses(cookies), statuses()) == ({200}, {401})
    as_viewer = {"X-Smilereel": "viewer@example.org"}
    refused = page.request.put("/api/upload?file=a.mp4", headers=as_viewer, data="a")
    assert refused.text() == "Only editors can do that."

    button(other, "Sign out").click()
    wait_until(lambda: statuses(cookies) == {401})
    page.get_by_placeholder("Leave a comment").fill("After signing out")
    button(page, "Post").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()
    assert not new(Comment)
    page.context.close()


def test_browser_sign_in_says_why_it_failed_and_ends_with_the_token(
    browser, url, here, with_sign_in
):
    page = signing_in(browser, url, "/")
    button(page, "Deny access").click()
    expect(page.get_by_text(re.compile("Sign-in failed.*access_denied"))).to_be_visible()

    with_sign_in.write_text(with_sign_in.read_text().replace("client_id", "clientid"))
    assert page.goto("/").status == 503
    expect(page.get_by_text("did you mean client_id?")).to_be_visible()
    page.context.close()

    with_sign_in.write_text(with_sign_in.read_text().replace("clientid", "client_id"))
    page = signing_in(browser, url, "/scripts/style.css")
    sign_in(page, "editor@example.org")
    page.wait_for_url("**/style.css")
    [token] = [c["value"] for c in page.context.cookies() if c["name"] == cookie_name(here)]
    visitor = visitor_with(here, token)
    assert visitor.is_editor(here) and 400 < visitor.expires - time.time() <= 600
    remember(here, token, visitor.model_copy(update={"expires": time.time()}))
    assert page.reload().status == 401
    page.context.close()
