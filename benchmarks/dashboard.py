"""The dashboard in Chromium, with 500 videos of which one is two hours long."""

import shutil
import time
from contextlib import ExitStack
from statistics import median

import psutil
from playwright.sync_api import sync_playwright

import smilereel
from benchmarks import footage, library
from benchmarks.common import DATA, SMILEREEL, run, scratch
from smilereel.servers.services import start_dashboard
from smilereel.workspace.init import init_workspace

PAGES = ("Videos", "Highlights", "Models", "Labels", "Operations")
# The page is drawn when its script has run to its end and every picture has arrived.
DRAWN = """([selector, text]) => document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-stale=true]')
    && [...document.querySelectorAll(selector)].some(e => new RegExp(text).test(e.textContent))
    && [...document.images].every(image => image.complete)"""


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
    return seconds_until(page, lambda: link.dispatch_event("click"), "h3", "Comments")


def click_curve(page, share):
    page.wait_for_selector("video")
    curve, shown = (
        page.get_by_test_id("stVegaLiteChart").bounding_box(),
        page.locator("h3").first.text_content(),
    )
    point = curve["x"] + share * curve["width"], curve["y"] + 100
    return seconds_until(page, lambda: page.mouse.click(*point), "h3", f"^(?!{shown[:9]})\\d")


def tables():
    with scratch() as folder, ExitStack() as stack:
        workspace = init_workspace(folder)
        run(SMILEREEL, "ingest", DATA / "genki/smiles.csv", cwd=folder)
        clip = shutil.copy(footage.FRIENDS, workspace.videos / "friends.mp4")
        run(SMILEREEL, "retrain", cwd=folder)
        library.copies(smilereel.score(clip, workspace.results).folder, 498)
        library.long_result(folder, hours=2)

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
        open_long_video(other)
        clicks = [click_curve(page, share) for share in (0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.3)]
        click_curve(other, 0.4)
        [streamlit] = psutil.Process(server.process.pid).children()
        with open(f"/proc/{streamlit.pid}/status") as status:  # noqa: PTH123
            peak = next(int(line.split()[1]) / 1024 for line in status if line.startswith("VmHWM"))
    rows = [("Page", "First visit, s", "Warm, s")]
    rows += [
        (name, f"{rounds[0][name]:.2f}", f"{median(r[name] for r in rounds[1:]):.2f}")
        for name in rounds[0]
    ]
    rows.append(
        (
            "A click on its curve, to a frame never shown before",
            f"{clicks[0]:.2f}",
            f"{median(clicks[1:]):.2f}",
        )
    )
    return [[*rows, ("The server's peak memory, two viewers", "", f"{peak:.0f} MB")]]
