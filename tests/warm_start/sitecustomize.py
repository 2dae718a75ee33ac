"""Have `fork_server.py` run this Python's program, if it is one that is slow to start.

Python imports this file first, as its folder is on PYTHONPATH. This process then stands in for
the one that does the work: it passes signals on, and the other dies when it does.
"""

import os
import sys

SLOW_TO_START = (
    "smilereel", "dvc", "prefect", "uvicorn", "streamlit", "dask",
    "example", "use_the_release",
)  # fmt: skip


def hand_over(address, arguments):
    import json
    import signal
    import socket

    server = socket.socket(socket.AF_UNIX)
    server.connect(address)
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(json.dumps([arguments, os.getcwd(), dict(os.environ)]).encode() + b"\n")  # noqa: PTH109
    replies = server.makefile()
    job = int(replies.readline())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: os.kill(job, number))
    os._exit(int(replies.readline()))


arguments = [word for word in sys.orig_argv[1:] if word != "-P"]
program = next((word for word in arguments if word != "-m"), "")
is_slow = program.rpartition("/")[2].partition(".")[0] in SLOW_TO_START
if is_slow and os.environ.get("FORK_SERVER"):
    hand_over(os.environ["FORK_SERVER"], arguments)
