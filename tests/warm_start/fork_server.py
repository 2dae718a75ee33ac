"""Load the big libraries once, and fork a process for each command that the tests run.

Importing them is half of a short retrain.
"""

import atexit
import gc
import json
import os
import runpy
import select
import signal
import socket
import sys
import types
import warnings
from contextlib import suppress
from pathlib import Path

import psutil
from preload import preload


def next_request(listener):
    """Return in a new process for each client, until whoever started us closes our input."""
    jobs = {}  # by client: the job's process, and its program
    while True:
        ready, _, _ = select.select([listener, sys.stdin, *jobs], [], [], 0.02)
        for client, (job, program) in list(jobs.items()):
            has_ended = os.waitid(os.P_PID, job, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            if has_ended or client in ready or sys.stdin in ready:
                finish(job, program, client)
                del jobs[client]
        if sys.stdin in ready:
            os._exit(0)
        if listener in ready:
            client, _ = listener.accept()
            with suppress(OSError, ValueError):  # the client may be killed at any moment
                _, streams, _, _ = socket.recv_fds(client, 1, 3)
                with client.makefile() as lines:
                    program, *request = json.loads(lines.readline())
                if not (job := os.fork()):
                    return streams, request
                jobs[client] = job, program
                for stream in streams:
                    os.close(stream)
                client.sendall(b"%d\n" % job)


def finish(job, program, client):
    """Tell the client how the job ended, or kill the job if the client ended first."""
    process = psutil.Process(job)
    # MLflow leaves its servers to whoever kills its family, and the client has none.
    servers = process.children(recursive=True) if program == "mlflow" else []
    for member in [*servers, process]:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    code = os.waitstatus_to_exitcode(os.waitpid(job, 0)[1])
    with client, suppress(OSError):
        client.sendall(b"%d\n" % (code % 256))


def move_in(streams, client, folder, environment):
    """Take the client's place: its mounts, folder, streams and environment."""
    import prefect.context

    if Path(f"/proc/{client}/ns/mnt").readlink() != Path("/proc/self/ns/mnt").readlink():
        for namespace in ("user", "mnt"):
            os.setns(os.open(f"/proc/{client}/ns/{namespace}", os.O_RDONLY))
    os.chdir(folder)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdout.reconfigure(write_through="PYTHONUNBUFFERED" in environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = environment["PYTHONPATH"].split(os.pathsep)
    prefect.context.refresh_global_settings_context()
    # Another release needs its own modules, and ours read this variable as they load.
    if os.pathsep in environment["PYTHONPATH"] or "MLFLOW_TRACKING_URI" in environment:
        for name in [name for name in sys.modules if name.partition(".")[0] == "smilereel"]:
            del sys.modules[name]


def run(arguments):
    """Run a program as Python would, and give its exit code."""
    try:
        match arguments:
            case ["-m", module, *_]:
                sys.argv = arguments[1:]
                runpy.run_module(module, run_name="__main__", alter_sys=True)
            case ["-c", code, *rest]:
                sys.argv = ["-c", *rest]
                exec(code, vars(types.ModuleType("__main__")))
            case [script, *_]:
                sys.argv = arguments
                runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        if isinstance(stop.code, str):
            raise
        return stop.code or 0
    return 0


@atexit.register  # the first to be registered runs last
def leave():
    """Do not take the libraries apart, which would copy every page shared with the server."""
    if exit_code is not None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        os._exit(exit_code)


exit_code = None
gc.set_threshold(50_000)
listener = socket.socket(fileno=int(sys.argv[1]))
if sys.argv[2] == "if asked" and sys.stdin in select.select([listener, sys.stdin], [], [])[0]:
    sys.exit()  # no test ran a command
preload()
del sys.path[0]  # this folder; each job brings its own path
gc.freeze()
warnings.filterwarnings("ignore", ".*multi-threaded")  # Arrow's and ONNX Runtime's, both idle
streams, (arguments, *place) = next_request(listener)
move_in(streams, *place)
exit_code = run(arguments)
