"""People at a dashboard, each in a browser profile of their own."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from helpers.workspaces import background
from smilereel.processes import free_port

PATIENCE = 60_000  # milliseconds, on a busy machine
DESKTOP = {"width": 1400, "height": 1300}
PHONE = {"width": 390, "height": 844}
expect.set_options(timeout=PATIENCE)


@contextmanager
def dashboard(root, port=None):
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    health = f"{url}/_stcore/health"
    with background("smilereel", "dashboard", "--port", port, cwd=root, health=health):
        yield url


def new_page(browser, url, viewport=DESKTOP):
    context = browser.new_context(base_url=url, viewport=viewport)
    context.set_default_timeout(PATIENCE)
    return context.new_page()


def button(page, name):
    """Find a button by its words, whatever icon comes before them."""
    return page.get_by_role("button", name=re.compile(rf"(^|\s){re.escape(name)}$"))


def give_name(page, name):
    page.get_by_role("textbox", name="Your name").fill(name)
    button(page, "Continue").click()
    expect(page.get_by_text(f"You are {name}")).to_be_visible()


def go_to(page, title):
    """Follow the top bar, which is much cheaper than loading the app again."""
    page.get_by_test_id("stTopNavLink").filter(has_text=title).dispatch_event("click")
    expect(page.get_by_role("heading", name=title, level=1)).to_be_visible()
    settle(page)


def open_result(page, name):
    go_to(page, "Videos")
    page.get_by_role("link", name=re.compile(rf"(^|\s){name}$")).click()
    expect(page.locator("smilereel-player[data-time]:not(.seeking)")).to_be_attached()
    settle(page)


def settle(page):
    page.wait_for_selector("[data-test-script-state=notRunning]")


def face_on(page):
    """Wait until a face has been on screen long enough to judge, and give the one that it is."""
    labeller = page.locator("smilereel-labeller").element_handle()
    page.wait_for_function("it => it.faces.length && performance.now() > it.seenFrom", arg=labeller)
    task = labeller.evaluate("it => it.faces[0].task")
    return task["content"], task["time"], tuple(task["box"])


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path().read_bytes()
