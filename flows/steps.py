"""How this package declares its Prefect tasks."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def step(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """A task that Prefect neither caches, since DVC does, nor searches the arguments of."""

    @task(name=function.__name__.replace("_", " "), cache_policy=NO_CACHE, persist_result=False)
    def run(call: Callable[[], Returned]) -> Returned:
        return call()

    @wraps(function)
    def call_as_task(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        return run(lambda: function(*args, **kwargs))

    return call_as_task


def flush() -> None:
    """Send Prefect's queued logs and events now. At exit its server may already be gone."""
    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)
