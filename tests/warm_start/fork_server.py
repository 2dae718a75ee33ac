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
import threading
from contextlib import suppress
from importlib import import_module

LIBRARIES = """
    av cv2 distributed dvc.cli.parser dvc.repo.index dvc.repo.open_repo dvc.repo.plots dvc.scm git
    loky matplotlib.backends.backend_agg matplotlib.figure mlflow.pyfunc
    mlflow.store.model_registry.sqlalchemy_store mlflow.store.tracking.sqlalchemy_store networkx
    numba.cpython.charseq numba.typed.typedlist onnx onnxruntime pandas pillow_heif PIL.ImageDraw
    prefect.flow_engine prefect.main prefect.server.api.server prefect.task_engine
    prefect.utilities.visualization pyarrow.dataset pyarrow.parquet ruamel.yaml scipy.cluster
    scipy.stats sklearn.cross_decomposition sklearn.decomposition sklearn.model_selection
    sklearn.svm streamlit typer uvicorn
    smilereel.cli.app smilereel.flows.retrain smilereel.forget.erase smilereel.pipeline.train
    smilereel.registry.mirror smilereel.scoring.api smilereel.selects.export smilereel.training.gate
"""


def next_client(listener):
    """Return in a new process for each client, until whoever started us closes our input."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        for library in LIBRARIES.split():
            import_module(library)
        gc.freeze()
        client, _ = listener.accept()
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return client
        client.close()
    os._exit(0)


def supervise(job, client):
    """Tell the client how the job ends, or kill the job if the client ends first."""

    def end_with_client():
        select.select([client], [], [])
        with suppress(ProcessLookupError):
            os.kill(job, signal.SIGKILL)

    with suppress(OSError):
        client.sendall(b"%d\n" % job)
    threading.Thread(target=end_with_client, daemon=True).start()
    code = os.waitstatus_to_exitcode(os.waitpid(job, 0)[1])
    with suppress(OSError):
        client.sendall(b"%d\n" % (code % 256))
    os._exit(0)


def move_in(folder, streams, environment):
    import prefect.context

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
        if arguments[0] == "-m":
            sys.argv = arguments[1:]
            runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv = arguments
            runpy.run_path(arguments[0], run_name="__main__")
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
client = next_client(socket.socket(fileno=int(sys.argv[1])))
_, streams, _, _ = socket.recv_fds(client, 1, 3)
with client.makefile() as request:
    arguments, folder, environment = json.loads(request.readline())
if job := os.fork():
    supervise(job, client)
client.close()
move_in(folder, streams, environment)
exit_code = run(arguments)
