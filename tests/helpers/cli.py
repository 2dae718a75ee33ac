"""Run the real commands."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def environment(**changes):
    path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    return {k: str(v) for k, v in (os.environ | path | changes).items() if v is not None}


def run(*command, cwd=None, ok=True, **env):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment(**env),
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert ok is None or (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def smilereel(*arguments, **options):
    return run(BIN / "smilereel", *arguments, **options)
