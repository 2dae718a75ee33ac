"""Run the real commands."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

BIN = Path(sys.executable).parent
WARM_START = Path(__file__).parents[1] / "warm_start"
COLD = {"FORK_SERVER": None}  # for a command that must start just as a user's does


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@contextmanager
def warm_starts(now):
    """Let every later command start from a process that loads the libraries, `now` or if asked."""
    when = "now" if now else "if asked"
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/socket")
        listener.listen()
        with subprocess.Popen(
            [sys.executable, WARM_START / "fork_server.py", str(listener.fileno()), when],
            cwd=folder,
            env=environment(PREFECT_HOME=folder, PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,  # so that Python does not take a job's output to be seekable
            pass_fds=[listener.fileno()],
        ):
            os.environ |= {"FORK_SERVER": listener.getsockname(), "PYTHONPATH": str(WARM_START)}
            listener.close()  # if the server crashes, commands then fail and do not hang
            yield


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
