"""Ask the tests' Prefect server what it recorded."""

import os

import httpx


def ask(what, **filters):
    url = f"{os.environ['PREFECT_API_URL']}/{what}/filter"
    return httpx.post(url, json=filters, timeout=60).raise_for_status().json()


def flow_runs(root):
    """The runs in one workspace, oldest first."""
    runs = ask("flow_runs", sort="START_TIME_DESC")
    return [run for run in reversed(runs) if run["parameters"].get("root") == str(root)]


def of_run(what, run):
    return ask(what, flow_runs={"id": {"any_": [run["id"]]}})
