"""The dashboard in a real Chromium, from an upload to an ingested label."""

import re

from playwright.sync_api import expect, sync_playwright

from helpers.cli import smilereel as command
from helpers.workspaces import background, processes_in, set_params, wait_until
from smilereel.labels.dataset import Dataset
from smilereel.processes import free_port
from smilereel.workspace.init import init_workspace


def test_upload_score_click_correct_and_ingest(
    chromium, crying_then_smiling, tmp_path, with_prefect
):
    root, port = init_workspace(tmp_path / "workspace").root, free_port()
    set_params(root, servers={"upload_megabytes": 2})
    url = f"http://127.0.0.1:{port}"
    expect.set_options(timeout=120_000)
    with (
        background("smilereel", "dashboard", "--port", port, cwd=root, health=url),
        sync_playwright() as driver,
    ):
        alias = "--host-resolver-rules=MAP elsewhere.test 127.0.0.1"
        page = driver.chromium.launch(executable_path=chromium, args=[alias]).new_page(
            viewport={"width": 1400, "height": 1300}
        )
        page.set_default_timeout(120_000)
        page.goto(url)
        page.get_by_role("button", name="Add a video").click()
        large = {"name": "large.mp4", "mimeType": "video/mp4", "buffer": bytes(3_000_000)}
        page.locator("input[type=file]").set_input_files(large)
        expect(page.get_by_text(re.compile("must be 2.*MB or smaller")).first).to_be_attached()
        page.locator("input[type=file]").set_input_files(crying_then_smiling)
        page.get_by_role("button", name="Score", exact=True).click()
        page.get_by_role("link", name=crying_then_smiling.stem).click()

        expect(page.locator("video")).to_be_visible()
        curve = page.get_by_test_id("stVegaLiteChart")
        curve.click(position={"x": 0.3 * curve.bounding_box()["width"], "y": 100})
        expect(
            page.get_by_role("heading", name=re.compile(r"^0:\W?0[3-6].*Neutral"))
        ).to_be_visible()
        page.wait_for_function(
            "(v => v && v.currentTime > 2 && v.currentTime < 7)(document.querySelector('video'))"
        )

        page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Report to send on").click()
        assert download.value.path().read_text().count("data:image") == 3
        page.keyboard.press("Escape")

        page.get_by_role("button", name="Correct").click()
        page.get_by_role("button", name="2 Large Smile").click()
        expect(page.get_by_text("Corrected to Large Smile")).to_be_visible()

        page.goto(f"{url}/labels")
        expect(page.get_by_text("1 label given")).to_be_visible()
        page.keyboard.press("4")
        expect(page.get_by_text("2 labels given")).to_be_visible()

        page.goto(f"http://elsewhere.test:{port}")
        expect(page.get_by_text("only answers on its own machine")).to_be_visible()
    wait_until(lambda: not processes_in(root))

    command("ingest", cwd=root)
    faces = Dataset.load(root / "data/faces").table
    assert sorted(faces["smile"]) == [2, 4] and set(faces["source"]) == {"review"}
