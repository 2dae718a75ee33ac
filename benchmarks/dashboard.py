"""The dashboard in Chromium, with 500 videos of which one is two hours long."""

import shutil
import time
from contextlib import ExitStack
from statistics import median

import psutil
from playwright.sync_api import sync_playwright

from benchmarks import footage, library
from benchmarks.common import DATA, SMILEREEL, run, scratch
from smilereel.servers.services import start_dashboard
from smilereel.workspace.init import init_workspace

PAGES = ("Videos", "Highlights", "Models", "Labels", "Operations")
SEEKS = (0.213, 0.354, 0.507, 0.652, 0.806, 0.919, 0.301, 0.128, 0.743)  # shares of the curve
KEYS = 10
# The page is drawn when its script has run to its end and every picture in view has arrived.
DRAWN = """([selector, text]) => document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-stale=true]')
    && [...document.querySelectorAll(selector)].some(e => new RegExp(text).test(e.textContent))
    && [...document.images].every(i => i.complete || i.getBoundingClientRect().top > innerHeight)"""
# These are timed inside the page, from the input's own time stamp to the next frame drawn.
TIME_SEEK = """player => { window.timed = new Promise(done => {
    addEventListener('pointerdown', ({timeStamp}) => {
        const check = () => player.classList.contains('seeking')
            || player.stretch?.start !== player.span.from
            ? requestAnimationFrame(check) : done(performance.now() - timeStamp);
        requestAnimationFrame(check);
    }, {once: true});
})}"""
TIME_KEY = """labeller => { const before = labeller.dataset.face;
    window.timed = new Promise(done => addEventListener('keydown', ({timeStamp}) => {
        const check = () => [before, ''].includes(labeller.dataset.face)
            ? requestAnimationFrame(check) : setTimeout(() => done(performance.now() - timeStamp));
        requestAnimationFrame(check);
    }, {once: true}));
}"""


def build(folder):
    workspace = init_workspace(folder)
    shutil.copy(footage.FRIENDS, workspace.videos / "friends.mp4")
    run(SMILEREEL, "ingest", DATA / "genki/smiles.csv", cwd=folder)
    run(SMILEREEL, "retrain", cwd=folder)
    library.copies(workspace.results / "friends", 498)
    library.long_result(folder, hours=2)
    return workspace


def seconds_until(page, act, selector, text):
    start = time.perf_counter()
    act()
    page.wait_for_function(DRAWN, arg=[selector, text], polling=20)
    return time.perf_counter() - start


def visit(page, name):
    link = page.get_by_test_id("stTopNavLink").filter(has_text=name)
    return seconds_until(page, lambda: link.dispatch_event("click"), "h1", name)


def open_long_video(page):
    visit(page, "Videos")
    page.get_by_placeholder("Search by name").fill("long")
    seconds_until(page, lambda: page.keyboard.press("Enter"), "[data-testid=stPageLink]", "long")
    link = page.get_by_role("link", name="long")
    seconds = seconds_until(page, lambda: link.dispatch_event("click"), "h3", "Comments")
    page.wait_for_selector("smilereel-player[data-time]:not(.seeking)")
    return seconds


def seek(page, share):
    """Click the whole curve, and wait for the video's frame there and for its faces."""
    page.locator("smilereel-player").evaluate(TIME_SEEK)
    whole = page.locator(".whole")
    whole.click(position={"x": share * whole.bounding_box()["width"], "y": 45})
    seconds = page.evaluate("window.timed") / 1000
    time.sleep(1)  # as a person looks at the frame
    return seconds


def label(page):
    visit(page, "Labels")
    page.get_by_role("textbox", name="Your name").fill("benchmark")
    page.get_by_role("button", name="Continue").click()
    page.get_by_alt_text("The face to grade").wait_for()
    for _ in range(KEYS):
        time.sleep(0.4)
        page.locator("smilereel-labeller").evaluate(TIME_KEY)
        page.keyboard.press("2")
        yield page.evaluate("window.timed") / 1000


def measure(workspace):
    with ExitStack() as stack:
        server, url = start_dashboard(stack, workspace, None)
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium")
        )
        page, other = (browser.new_page(viewport={"width": 1400, "height": 1200}) for _ in range(2))
        for viewer in (page, other):
            viewer.set_default_timeout(120_000)
            seconds_until(viewer, lambda viewer=viewer: viewer.goto(url), "h1", "Videos")
        rounds = [
            {name: visit(page, name) for name in PAGES[::-1]}
            | {"The 2-hour video": open_long_video(page)}
            for _ in range(4)
        ]
        times = {f"Page: {name}": [each[name] for each in rounds] for name in rounds[0]}
        open_long_video(other)
        times["A seek in the 2-hour video"] = [seek(page, share) for share in SEEKS]
        times["A key, to the next face"] = list(label(page))
        [streamlit] = psutil.Process(server.process.pid).children()
        with open(f"/proc/{streamlit.pid}/status") as status:  # noqa: PTH123
            peak = next(int(line.split()[1]) / 1024 for line in status if line.startswith("VmHWM"))
    rows = [("", "First time, s", "Then, median, s", "Then, slowest, s")]
    for name, (first, *later) in times.items():
        rows.append((name, f"{first:.2f}", f"{median(later):.2f}", f"{max(later):.2f}"))
    return [*rows, ("The server's peak memory, two viewers", "", "", f"{peak:.0f} MB")]


def tables():
    with scratch() as folder:
        return [measure(build(folder))]
