"""Schedules, workers and clusters."""

import json
import os
import re
import shutil
import signal
import socket
from contextlib import ExitStack, contextmanager

import cv2
import httpx
import pytest
from distributed import Client, get_task_stream
from mlflow import MlflowClient

from helpers.cli import run
from helpers.cli import smilereel as command
from helpers.media import write_video
from helpers.workspaces import (
    background,
    champion,
    git,
    processes_in,
    publish,
    set_params,
    wait_until,
)
from smilereel.processes import answers, free_port
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import history


def test_up_retrains_on_schedule_and_stops_everything(fresh):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        taken = squatter.getsockname()[1]
        ports = {"prefect_port": free_port(), "mlflow_port": taken, "dashboard_port": free_port()}
        set_params(fresh, schedule={"cron": "* * * * * */20"}, servers=ports)
        with background("smilereel", "up", cwd=fresh) as (up, log):
            wait_until(lambda: "Ctrl-C" in log.read_text() or up.poll() is not None)
            urls = re.findall(r"http://127\.0\.0\.1:\d+", log.read_text())
            assert len(urls) == 3 and all(map(answers, urls)), log.read_text()
            assert f"http://127.0.0.1:{taken}" not in urls
            assert "already running" in command("up", cwd=fresh, ok=False).stderr

            [*_, first] = wait_until(
                lambda: [r for r in history(Workspace(fresh)) if r.state != "running"]
            )
            assert (first.kind, first.problems) == ("retrain", [])
            up.send_signal(signal.SIGTERM)
            assert up.wait(60) == 0
    assert not processes_in(fresh) and not any(map(answers, urls))
    assert (
        champion(fresh)
        == json.loads((fresh / "results/smile/result.json").read_text())["model"]
        == "2"
    )


def test_runs_missed_while_the_schedule_was_down_are_not_replayed(fresh, with_prefect):
    set_params(fresh, schedule={"name": "missed", "cron": "0 0 1 1 *"})

    def api(path, body=None):
        reply = httpx.request(
            "GET" if body is None else "POST",
            f"{os.environ['PREFECT_API_URL']}/{path}",
            json=body,
            timeout=60,
        )
        return {} if reply.status_code == 404 else reply.raise_for_status().json()

    def deployment():
        return api("deployments/name/smilereel-retrain/missed-local").get("id")

    with background("smilereel", "deploy", "--serve", cwd=fresh):
        first = wait_until(deployment)
    late = {
        "type": "SCHEDULED",
        "name": "Late",
        "state_details": {"scheduled_time": "2020-01-01T00:00:00Z"},
    }
    runs = [
        api(f"deployments/{first}/create_flow_run", {"state": state})["id"]
        for state in (late, late, {"type": "RUNNING"})
    ]
    with background("smilereel", "deploy", "--serve", cwd=fresh):
        wait_until(lambda: deployment() not in (None, first))
        states = [api(f"flow_runs/{run_id}").get("state_type") for run_id in runs]
    assert states == [None, None, "CRASHED"] and not history(Workspace(fresh))


def test_a_disposable_worker_retrains_from_a_clone_and_loses_nothing(fresh, tmp_path, with_prefect):
    set_params(fresh, schedule={"sync": True, "cron": "0 0 1 1 *"})
    run("dvc", "add", "data/labels", "data/videos", cwd=fresh)
    origin, port, pool = publish(fresh, tmp_path), free_port(), tmp_path.name
    assert "No work pool" in command("deploy", "--work-pool", pool, cwd=fresh, ok=False).stderr
    run("prefect", "work-pool", "create", "--type", "process", pool)
    command("deploy", "--work-pool", pool, cwd=fresh)
    for _ in range(2):  # as if the worker had been down for two nights
        run("prefect", "deployment", "run", "smilereel-retrain/smilereel")
    shutil.rmtree(fresh)

    (tmp_path / "mlflow").mkdir()
    uri = f"http://127.0.0.1:{port}"
    server = ("server", "--port", port, "--workers", 1, "--backend-store-uri", "sqlite:///team.db")
    with background(
        "mlflow",
        *server,
        cwd=tmp_path / "mlflow",
        health=f"{uri}/health",
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
    ):
        worker = ("prefect", "worker", "start", "--pool", pool, "--run-once")
        said = run(*worker, cwd=tmp_path, MLFLOW_TRACKING_URI=uri)
        version = MlflowClient(uri, uri).get_model_version_by_alias("smilereel", "champion")
        assert version.tags["version"] == "2", said
    cancelled = run(
        "prefect",
        "flow-run",
        "ls",
        "--flow-name",
        "smilereel-retrain",
        "--state-type",
        "CANCELLED",
        COLUMNS=200,
    )
    assert cancelled.stdout.count("CANCELLED") == 1

    git(tmp_path, "clone", origin, "after")
    run("dvc", "pull", cwd=tmp_path / "after")
    assert champion(tmp_path / "after") == "2"
    assert json.loads((tmp_path / "after/results/smile/result.json").read_text())["model"] == "2"


@contextmanager
def dask_cluster(root, *threads):
    """Give the workspace a scheduler, and a worker for each number of threads."""
    address = f"tcp://127.0.0.1:{free_port()}"
    set_params(root, rescore={"dask_scheduler": address})
    quiet = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    worker = ("worker", address, "--no-nanny", "--host", "127.0.0.1", *quiet, "--nthreads")
    with ExitStack() as stack:
        stack.enter_context(background("dask", "scheduler", "--host", address, *quiet, cwd=root))
        workers = [stack.enter_context(background("dask", *worker, n, cwd=root)) for n in threads]
        yield address, [process for process, _ in workers]


def test_dask_gives_the_same_results_even_if_a_worker_is_killed(
    workspace, crying_then_smiling, with_prefect
):
    for name in "abc":
        shutil.copy(crying_then_smiling, workspace / f"data/videos/{name}.mp4")
    (workspace / "data/videos/bad.mp4").write_text("not a video")
    command("score", "data/videos/a.mp4", "--out", "alone", cwd=workspace)
    with (
        dask_cluster(workspace, 1, 1) as (_, [doomed, _]),
        background("smilereel", "rescore", cwd=workspace) as (rescore, log),
    ):
        wait_until(
            lambda: (
                len(list(workspace.glob(".smilereel/progress/[!.]*"))) > 1
                or (workspace / "results/a").exists()
            )
        )
        doomed.kill()
        assert rescore.wait(240) == 1
    assert re.findall("error: .*", log.read_text()) == [
        f"error: {workspace}/data/videos/bad.mp4: not a video, or too damaged to open"
    ]
    for name in "abc":
        assert (workspace / f"results/{name}/faces.csv").read_text() == (
            workspace / "alone/a/faces.csv"
        ).read_text()
    drift = history(Workspace(workspace))[0].drift
    alone = json.loads((workspace / "alone/a/result.json").read_text())
    assert drift["coverage"] == pytest.approx(alone["faces_scored"] / alone["faces"])
    assert drift["coverage"] > 0.7 and 0 <= drift["unsure_share"] < 1


def test_a_dask_cluster_shares_one_long_video(fresh, smile_frames, with_prefect):
    small = [cv2.resize(frame[:, 140:500], (160, 160)) for frame in smile_frames[:60]]
    (fresh / "data/videos/smile.mp4").unlink()
    video = fresh / "data/videos/long.mp4"
    write_video(video, (small + small[::-1]) * 12, 30, options={"g": "30"})
    command("score", video, "--out", "alone", cwd=fresh)
    with (
        dask_cluster(fresh, 2) as (address, _),
        Client(address, timeout=60, set_as_default=False) as client,
    ):
        client.wait_for_workers(1)
        with get_task_stream(client) as stream:
            command("rescore", cwd=fresh)
    assert len(stream.data) >= 5  # the video's own task, and one for each stretch
    assert (fresh / "results/long/faces.csv").read_text() == (
        fresh / "alone/long/faces.csv"
    ).read_text()


@pytest.mark.parametrize("command_name", ["dashboard", "up"])
def test_an_open_address_is_refused_without_sign_in(fresh, command_name):
    set_params(fresh, servers={"dashboard_address": "0.0.0.0"})
    assert "sign-in" in command(command_name, cwd=fresh, ok=False).stderr


def test_a_port_in_use_is_named(fresh):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        error = command("dashboard", "--port", port, cwd=fresh, ok=False).stderr
    assert f"Port {port}" in error and "in use" in error
