"""Have `fork_server.py` run this Python's program, if it is one that is slow to start.

Python imports this file first, as its folder is on PYTHONPATH. This process then stands in for
the one that does the work: it passes signals on, and the other dies when it does.
"""

import os
import sys

SLOW_TO_START = (
    "smilereel", "dvc", "mlflow", "prefect", "uvicorn", "streamlit", "dask",
    "example", "script", "use_the_release",
)  # fmt: skip


def hand_over(address, arguments, program):
    import json
    import signal
    import socket

    server = socket.socket(socket.AF_UNIX)
    server.connect(address)
    socket.send_fds(server, [b"."], [0, 1, 2])
    request = [program, arguments, os.getpid(), os.getcwd(), dict(os.environ)]  # noqa: PTH109
    server.sendall(json.dumps(request).encode() + b"\n")
    replies = server.makefile()
    job = int(replies.readline())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: os.kill(job, number))
    os._exit(int(replies.readline()))


def program_of(arguments):
    """Name the program, or give None for one that must start as it would without us."""
    match arguments:
        case ["-m", "mlflow", *_]:  # `smilereel up` has to find and stop its children itself
            return None
        case ["-c", code, *_]:  # pytest's workers and the tests' scripts, but no library's helper
            return "script" if "smilereel" in code or "exec(eval(" in code else None
        case ["-m", path, *_] | [path, *_]:
            return path.rpartition("/")[2].partition(".")[0]


arguments = sys.orig_argv[1:]
if arguments[:1] in (["-P"], ["-u"]):
    del arguments[0]
program = program_of(arguments)
if program in SLOW_TO_START and os.environ.get("FORK_SERVER"):
    hand_over(os.environ["FORK_SERVER"], arguments, program)
