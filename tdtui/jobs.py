"""Work that must hold up neither the screen nor quitting."""

import os
import sys
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from threading import RLock, Thread
from typing import TypeVar

T = TypeVar("T")

# Long work is a generator that yields every millisecond or so. To interrupt it, stop iterating.
Job = Generator[None, None, T]
# SciPy's modules import one another in circles, so two threads that load them at once can deadlock.
SCIPY_LOADING = RLock()
_THREAD_NAME = "tdtui background work"


def in_background(work: Callable[[], T]) -> Future[T]:
    """Like an executor's `submit`, but on a daemon thread, which Python doesn't wait for at exit."""
    future: Future[T] = Future()

    def run() -> None:
        # On Linux this lowers only the new thread, so that keys come first when the two share a core.
        if sys.platform == "linux":
            os.nice(8)
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, name=_THREAD_NAME, daemon=True).start()
    return future


def is_work_in_background() -> bool:
    return any(thread.name == _THREAD_NAME for thread in threading.enumerate())


def awaited(future: Future[T], patience_s: float = 0.002) -> Job[T]:
    while not wait([future], timeout=patience_s).done:
        yield
    return future.result()


def finish(job: Job[T]) -> T:
    try:
        while True:
            next(job)
    except StopIteration as end:
        result: T = end.value
        return result
