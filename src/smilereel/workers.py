"""Share work between this process and others: one for each further core, or a cluster's."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from queue import PriorityQueue
from typing import Any

from smilereel.errors import SmilereelError
from smilereel.threads import library_threads_off, mapped

type Progress = Callable[[float], None]  # told the share of a job that is done
WORKER_BYTES = 500_000_000
WORTH_A_PROCESS = 2.5  # seconds of work; starting one takes about a second
HERE = 0  # the slot that runs in this process


def unwatched(share: float) -> None:
    """Take no notice of progress."""


class Workers:
    """Each task takes a free slot, this process's if it can. By default there is only that one."""

    def __init__(
        self, elsewhere: Executor | None = None, count: int = 1, ready: Iterable[int] = (HERE,)
    ) -> None:
        self.count = count
        self._elsewhere = elsewhere
        self._free: PriorityQueue[int] = PriorityQueue()
        for slot in ready:
            self.add_slot(slot)

    def add_slot(self, slot: int, _started: Future[Any] | None = None) -> None:
        self._free.put(slot)

    def run[Item, Done](
        self, work: Callable[[Item, Progress], Done], item: Item, progress: Progress
    ) -> Done:
        """Do one task. Only one that runs in this process reports its progress as it goes."""
        slot = self._free.get()
        try:
            progress(0)  # it raises if the job has been cancelled
            if slot == HERE or not self._elsewhere:
                done = work(item, progress)
            else:
                task = self._elsewhere.submit(work, item, unwatched)
                while not wait([task], timeout=0.2).done:
                    progress(0)
                done = task.result()
        except BrokenExecutor:
            raise SmilereelError(
                "A worker process was killed, perhaps for lack of memory. Try fewer --workers."
            ) from None
        finally:
            self._free.put(slot)
        progress(1)
        return done

    def map[Item, Done](
        self,
        work: Callable[[Item, Progress], Done],
        items: Sequence[Item],
        sizes: Sequence[float],
        progress: Progress,
    ) -> Generator[Done]:
        """Do many tasks, and give their outcomes in order. Each counts as its size in progress."""
        total = max(sum(sizes), 1)
        tally = Tally(sizes, lambda done: progress(done / total))

        def run(number: int) -> Done:
            return self.run(work, items[number], tally.part(number))

        return tally.map(run, range(len(items)), self.count)


class CancelledError(Exception):
    """Raised in a task whose job has ended, by an error or by Ctrl-C."""


class Tally:
    """Adds up the progress of tasks on several threads, and stops them when their job ends."""

    def __init__(self, sizes: Sequence[float], report: Callable[[float], None]) -> None:
        self._sizes = sizes
        self._report = report
        self._shares = [0.0] * len(sizes)
        self._done = 0.0
        self._lock = threading.Lock()
        self._ended = False

    def part(self, number: int) -> Progress:
        def progress(share: float) -> None:
            with self._lock:
                if self._ended:
                    raise CancelledError
                gain = max(share - self._shares[number], 0)
                self._shares[number] += gain
                self._done += gain * self._sizes[number]
                self._report(self._done)

        return progress

    def map[Item, Done](
        self, work: Callable[[Item], Done], items: Iterable[Item], threads: int
    ) -> Generator[Done]:
        return mapped(work, items, threads if threads > 1 else 0, 4 * threads, self._end)

    def _end(self) -> None:
        self._ended = True


def cores() -> int:
    """Count the cores that this process may use, and that there is memory for."""
    import psutil
    from loky import cpu_count

    return max(min(int(cpu_count()), psutil.virtual_memory().available // WORKER_BYTES), 1)


@contextmanager
def processes_for(seconds: float, preload: str, asked: int | None = None) -> Iterator[Workers]:
    """Use the processes that were asked for, or else one a core if there is enough to do.

    This is one of them. Each of the others takes work once it has imported `preload`.
    """
    useful = int(seconds / WORTH_A_PROCESS)
    count = asked or (min(useful, cores()) if useful > 1 else 1)
    if count == 1:
        yield Workers()
        return
    # Unlike the standard library's, this pool does not run the caller's script again in each.
    from loky import ProcessPoolExecutor

    # A fork has nothing to import, but would inherit any lock that another thread holds.
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    pool = ProcessPoolExecutor(
        count - 1,
        context=multiprocessing.get_context("fork") if may_fork else None,
        initializer=_settle,
        initargs=(os.getpid(), preload),
    )
    try:
        workers = Workers(pool, count)
        with library_threads_off():  # a fork would wait for threads that it does not have
            for slot in range(1, count):
                pool.submit(int).add_done_callback(partial(workers.add_slot, slot))
        yield workers
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def dask_cluster() -> Iterator[Workers]:
    """From within a task on a Dask cluster, use all of that cluster's threads."""
    from distributed import worker_client

    with worker_client() as client:
        count = sum(client.nthreads().values())
        yield Workers(client.get_executor(pure=False), count, ready=range(1, count + 1))


def _settle(parent: int, preload: str) -> None:
    """Leave Ctrl-C to the parent, and end when it does, however that is."""
    import psutil

    def follow() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()
    import_module(preload)
