"""Run a command that cannot outlive whoever started it: python tether.py COMMAND...

The starter holds our standard input. However it ends, even by SIGKILL, that pipe closes, and we
stop the command and everything below it.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import psutil

GRACE_SECONDS = 8


def main(command: list[str]) -> int:
    done = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: done.set())
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)

    def finish_after(wait: Callable[[], object]) -> None:
        wait()
        done.set()

    for wait in (child.wait, lambda: os.read(0, 1)):
        threading.Thread(target=finish_after, args=(wait,), daemon=True).start()

    family: set[psutil.Process] = set()
    while True:  # noted as they appear, since orphans cannot be traced back to us
        stopping = done.wait(1)
        family = {p for p in family if p.is_running()} | set(
            psutil.Process().children(recursive=True)
        )
        if stopping:
            break
    code = child.returncode
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for process in family:
            with suppress(psutil.Error):
                stop(process)
        family = set(psutil.wait_procs(family, GRACE_SECONDS)[1])
    return 1 if code is None else code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
