"""Start helper programs and servers, tethered to this process."""

import os
import socket
import subprocess
import sys
import sysconfig
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

from smilereel.errors import SmilereelError

LOOPBACK = "127.0.0.1"
START_SECONDS = 180


def environment(changes: Mapping[str, str] | None = None) -> dict[str, str]:
    """Give a child's environment, in which this installation's commands come first on PATH."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    return {**os.environ, "PATH": path, **(changes or {})}


@contextmanager
def tethered(
    module: Sequence[str], cwd: Path, output: IO[Any] | int, env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Run `python -m module ...`, and stop it and its children when the block or process ends."""
    tether = [sys.executable, "-P", str(Path(__file__).with_name("tether.py"))]
    with subprocess.Popen(
        [*tether, sys.executable, "-P", "-m", *module],
        cwd=cwd,
        env=environment(env),
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # Ctrl-C reaches us alone, and we stop things in order
    ) as process:
        try:
            yield process
        finally:  # after Ctrl-C, Popen itself would not wait
            assert process.stdin
            process.stdin.close()
            process.wait()


@dataclass(frozen=True)
class Server:
    name: str
    process: subprocess.Popen[bytes]
    log: Path

    def check(self) -> None:
        if self.process.poll() is not None:
            last = (self.log.read_text(errors="replace").strip().splitlines() or [""])[-1]
            raise SmilereelError(f"{self.name} stopped: {last} (see {self.log})")

    def wait_for(self, url: str) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not answers(url):
            self.check()
            if time.monotonic() > deadline:
                raise SmilereelError(f"{self.name} did not start; see {self.log}")
            time.sleep(0.1)


@contextmanager
def server(
    name: str, module: Sequence[str], cwd: Path, logs: Path, env: Mapping[str, str] | None = None
) -> Iterator[Server]:
    logs.mkdir(parents=True, exist_ok=True)
    log = logs / f"{name.lower().replace(' ', '-')}.log"
    with log.open("wb") as output, tethered(module, cwd, output, env) as process:
        yield Server(name, process, log)


def answers(url: str) -> bool:
    """Tell whether a server is there. A refusal to let us in is an answer too."""
    try:
        _opener(direct=f"//{LOOPBACK}:" in url).open(url, timeout=10).close()
    except urllib.error.HTTPError as error:
        return error.code < 500
    except OSError, ValueError:
        return False
    return True


@cache
def _opener(direct: bool) -> urllib.request.OpenerDirector:
    """Cached, as making one loads every certificate, and a starting server is asked many times."""
    return urllib.request.build_opener(*[urllib.request.ProxyHandler({})] if direct else [])


def free_port(first: int = 0, tries: int = 100, address: str = LOOPBACK) -> int:
    """Find a port: `first` or the next that is free, or with 0, any."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    for port in range(first, first + tries):
        try:
            with socket.create_server((address, port), family=family) as listener:
                return int(listener.getsockname()[1])
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else str(error)
    raise SmilereelError(f"Port {first} on {address} cannot be used: {reason.lower()}.")
