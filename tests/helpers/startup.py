"""A pytest plugin that prepares every test's environment, before conftest.py's slow imports."""

import gc
import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from helpers.cli import warm_starts

# Workspaces are thousands of small files and some databases, which are much quicker in memory.
MEMORY, NEEDED_BYTES = "/dev/shm", 2e9


@pytest.hookimpl(wrapper=True, tryfirst=True)  # before output is captured
def pytest_load_initial_conftests(early_config):
    if folder := os.environ.get("SMILEREEL_SHARED_DIR"):
        os.environ["SMILEREEL_SHARED_DIR"] = str(Path(folder).resolve())
        os.environ.setdefault("SMILEREEL_MODELS_DIR", str(Path(folder).resolve() / "models"))
    gc.set_threshold(50_000)  # as the command does, since the libraries make so many objects
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores are busy with other tests
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every command compiles the package again
    for limit in ("MMAP", "TRIM"):  # keep freed memory, as asking the kernel for it again is slow
        os.environ.setdefault(f"MALLOC_{limit}_THRESHOLD_", str(2**28))
    for name in ("PREFECT_API_URL", "PREFECT_API_KEY", "MLFLOW_TRACKING_URI"):
        os.environ.pop(name, None)  # never a team's real servers
    if sys.platform == "linux" and "FORK_SERVER" not in os.environ:  # once for all the workers
        stack = ExitStack()
        if "TMPDIR" not in os.environ and shutil.disk_usage(MEMORY).free > NEEDED_BYTES:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(dir=MEMORY))
            os.environ["TMPDIR"] = tempfile.tempdir = scratch
        stack.enter_context(warm_starts(now=bool(early_config.known_args_namespace.numprocesses)))
        early_config.add_cleanup(stack.close)
    return (yield)


def pytest_collection_finish():
    gc.freeze()  # Streamlit and pytest collect often, and need not walk the libraries each time
