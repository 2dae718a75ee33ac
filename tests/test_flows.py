"""What Prefect shows of a run, how a run stops, and who is told."""

import json
import re
import shutil
import signal
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from helpers.cli import run
from helpers.cli import smilereel as command
from helpers.prefect import flow_runs, of_run
from helpers.workspaces import background, set_params, wait_until
from smilereel import SmilereelError
from smilereel.pipeline import rescore
from smilereel.pipeline.ingest import ingest_labels
from smilereel.pipeline.stages import pending_inputs
from smilereel.results.result import Result
from smilereel.servers.timetable import next_retrain
from smilereel.workspace import dvc, release
from smilereel.workspace.drift import find_alarms
from smilereel.workspace.layout import Workspace
from smilereel.workspace.notify import notify
from smilereel.workspace.runs import history


@pytest.fixture
def webhook():
    messages = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200 if self.path == "/secret" else 403)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"json://127.0.0.1:{server.server_port}", messages
        server.shutdown()


def test_a_retrain_is_one_run_that_fails_if_any_footage_does(fresh, webhook, with_prefect):
    url, messages = webhook
    (fresh / "data/videos/*bad*.mp4").write_text("not a video")
    set_params(fresh, rescore={"folders": ["unplugged"]}, notify={"urls": [f"{url}/$TOKEN"]})
    done = command("retrain", cwd=fresh, ok=False, TOKEN="secret")
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == [
        f"{fresh}/unplugged",
        f"{fresh}/data/videos/*bad*.mp4",
    ]
    assert Result.load(fresh / "results/smile").report.model == "2"
    assert "up to date" in run("dvc", "status", cwd=fresh).stdout
    assert history(Workspace(fresh))[0].state == "failed"

    retrain, *subflows = runs = flow_runs(fresh)
    assert [(run["name"].split()[0], run["state_type"]) for run in runs] == [
        ("retrain", "FAILED"),
        ("ingest", "COMPLETED"),
        ("train", "COMPLETED"),
        ("gate", "COMPLETED"),
        ("rescore", "FAILED"),
    ]
    children = {task["id"] for task in of_run("task_runs", retrain)}
    assert {run["parent_task_run_id"] for run in subflows} <= children

    def scoring_tasks():
        tasks = {task["name"]: task["state_type"] for task in of_run("task_runs", subflows[-1])}
        return tasks.get("log the drift") == "COMPLETED" and tasks

    tasks = wait_until(scoring_tasks, 60)  # the server records tasks a moment later
    assert (tasks["score smile"], tasks["score *bad*"]) == ("COMPLETED", "FAILED")
    [report], *others = ([a for a in of_run("artifacts", run) if a["key"]] for run in runs)
    assert "\n    Version 2 is the new champion" in report["data"] and all(others)
    assert f"\n    {fresh}/data/videos/*bad*.mp4: not a video" in report["data"]

    promotion, failure = messages
    assert promotion["type"] == "success" and "Version 2 is the new" in promotion["message"]
    assert failure["type"] == "failure" and "unplugged: no such folder" in failure["message"]
    assert not promotion["attachments"] and not failure["attachments"]


def test_ctrl_c_stops_a_retrain_before_it_scores(fresh, with_prefect):
    with background("smilereel", "retrain", cwd=fresh) as (retrain, log):
        wait_until((fresh / ".smilereel/cache/faces.sqlite").exists)
        retrain.send_signal(signal.SIGINT)
        assert retrain.wait(60) != 0
    assert "Traceback" not in log.read_text() and not (fresh / "results").exists()
    assert history(Workspace(fresh))[0].problems == ["It was interrupted."]
    assert {run["state_type"] for run in flow_runs(fresh)} == {"CRASHED"}


def test_no_parameter_grows_with_an_album(workspace, tmp_path, with_prefect):
    album = workspace / "data/videos" / "/".join(["long" * 60] * 13)
    album.mkdir(parents=True)
    cv2.imwrite(str(tmp_path / "dot.png"), np.zeros((8, 8, 3), np.uint8))
    for number in range(170):  # their paths together are past Prefect's limit
        shutil.copy(tmp_path / "dot.png", album / f"{number:0200}.png")
    assert sum(len(str(photo)) for photo in album.iterdir()) > 524_288
    command("rescore", album, cwd=workspace)
    [run] = flow_runs(workspace)
    assert run["state_type"] == "COMPLETED" and len(json.dumps(run["parameters"])) < 500
    assert Result.load(workspace / "results" / album.relative_to(workspace / "data/videos"))


def test_labels_that_arrive_during_a_stage_are_read_by_the_next(workspace):
    here = Workspace(workspace)
    table = here.labels / "team/team.csv"
    table.write_text(table.read_text() + "photos/0.jpg,Neutral,early\n")
    inputs = pending_inputs(here, "ingest")
    table.write_text(table.read_text() + "photos/1.jpg,Neutral,late\n")
    dvc.commit_stage(here, "ingest", inputs)
    assert pending_inputs(here, "ingest")
    ingest_labels(here)
    assert pending_inputs(here, "ingest") is None and pending_inputs(here, "train")


def test_a_new_starter_makes_both_stages_run(workspace, monkeypatch):
    here = Workspace(workspace)
    assert pending_inputs(here, "ingest") is pending_inputs(here, "train") is None
    newer = release.fingerprint() | {"starter": "another"}
    monkeypatch.setattr(release, "fingerprint", lambda: newer)
    assert pending_inputs(here, "ingest") and pending_inputs(here, "train")


def result(faces, scored, unsure=0):
    return SimpleNamespace(faces=faces, faces_scored=scored, faces_unsure=unsure)


@pytest.mark.parametrize(
    ("new", "earlier", "alarm"),
    [
        (result(100, 50), [result(100, 95)], "could not grade 50% .* against 5%"),
        (result(100, 100, 40), [result(100, 100, 10)], "was unsure of 40% .* against 10%"),
        (result(100, 0), [result(100, 95), result(1, 0)], "could not grade 100%"),
        (result(100, 85), [result(100, 95)], None),  # within the margin
        (result(100, 100), [result(100, 50)], None),  # better
        (result(100, 50), [result(100, 100), result(100, 100), result(100, 45)], None),  # usual
        (result(5, 0), [result(100, 95)], None),  # too few faces to say
        (result(100, 0), [], None),
    ],
)
def test_drift_is_an_alarm_against_earlier_footage(new, earlier, alarm):
    alarms = find_alarms([new], earlier, 0.15)
    assert len(alarms) == bool(alarm) and all(re.search(alarm, text) for text in alarms)


def test_drift_is_sent_and_recorded(workspace, webhook):
    url, messages = webhook
    set_params(workspace, notify={"urls": [f"{url}/secret"]})
    here = Workspace(workspace)
    usual = Result.load(here.results / "smile").report.model_copy(update={"source_digest": "new"})
    assert not rescore.report_drift(here, [usual]).alarms and not messages
    rescore.report_drift(here, [usual.model_copy(update={"faces_scored": usual.faces // 2})])
    assert messages[0]["type"] == "warning" and "could not grade 50%" in messages[0]["message"]
    drift = history(here)[0].drift
    assert (drift["alarm"], drift["coverage"], drift["reference_coverage"]) == (1, 0.5, 1)


def test_an_address_that_fails_is_named_without_its_secret(webhook, tmp_path, capsys):
    url, messages = webhook
    urls = ["nonsense", f"{url}/stale-token", f"{url}/secret"]
    (tmp_path / "params.yaml").write_text(json.dumps({"notify": {"urls": urls}}))
    notify(Workspace(tmp_path), "failure", "title", "body")
    said = capsys.readouterr().err
    assert "address 1" in said and "address 2" in said and "address 3" not in said
    assert "stale-token" not in said and len(messages) == 2


@pytest.mark.parametrize(
    ("cron", "expected"),
    [
        ("0 2 * * *", "2027-01-03 02:00:00"),
        ("0 2 * * * 30", "2027-01-03 02:00:30"),  # Prefect reads seconds last
        ("0 0 */2 * 2", "2027-01-03 00:00:00"),  # an odd day or a Tuesday, not both
        ("0 0 LW * *", None),
        ("0 0 30 2 *", None),
        ("61 * * * *", None),
    ],
)
def test_a_schedule_is_read_as_prefect_reads_it(cron, expected, tmp_path):
    schedule = {"schedule": {"cron": cron, "timezone": "UTC"}}
    (tmp_path / "params.yaml").write_text(json.dumps(schedule))
    now = datetime(2027, 1, 2, 12, tzinfo=UTC)
    if expected:
        assert f"{next_retrain(Workspace(tmp_path), now):%F %T}" == expected
    else:
        with pytest.raises(SmilereelError, match=r"schedule\.cron cannot be"):
            next_retrain(Workspace(tmp_path), now)
