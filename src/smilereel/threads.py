"""Keep every core busy with a few coarse stages."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import cv2
from threadpoolctl import ThreadpoolController


def mapped[Item, Done](
    work: Callable[[Item], Done],
    items: Iterable[Item],
    threads: int,
    ahead: int,
    ending: Callable[[], None] = lambda: None,
) -> Generator[Done]:
    """Like `map`, on other threads, and never more than `ahead` results in front of the reader.

    `ending` is called before the last tasks are waited for, so that it can tell them to stop.
    With no `threads`, the reader does the work.
    """
    if not threads:
        yield from map(work, items)
        return
    pending: deque[Future[Done]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        ending()
        pool.shutdown(cancel_futures=True)


@contextmanager
def library_threads_off() -> Iterator[None]:
    """On small arrays, the libraries' own threads only spin and take cores from our stages."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with _controller().limit(limits=1):
            yield
    finally:
        cv2.setNumThreads(before)


_controller = cache(ThreadpoolController)
