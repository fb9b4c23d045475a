"""Where batches run: in this process, on this machine's cores, or on a Dask cluster."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

import attrs

T = TypeVar("T")


class NoCluster(Exception):
    """The Dask scheduler cannot be used."""


@attrs.frozen
class Workers:
    executor: Executor | None  # None: this process
    count: int

    def map(
        self, work: Callable[..., T], jobs: Iterable[tuple[object, ...]], ahead: int = 3
    ) -> Generator[T, None, None]:
        """Each job's result, in the jobs' order, so that it does not matter who ran which.

        Jobs are taken from `jobs` only as needed: at most `ahead` are waiting for each worker.
        """
        if self.executor is None:
            yield from (work(*job) for job in jobs)
            return
        pending: deque[Future[T]] = deque()
        try:
            for job in jobs:
                pending.append(self.executor.submit(work, *job))
                if len(pending) >= ahead * self.count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


IN_PROCESS = Workers(None, 1)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local(jobs: int | None) -> Iterator[Workers]:
    count = jobs or cores()
    if count == 1:
        yield IN_PROCESS
        return
    gc.freeze()  # Collections in a forked worker would copy every page that the imports filled.
    stop_asked, ask_to_stop = multiprocessing.Pipe(duplex=False)
    executor = _LocalPool(count, initializer=_start_worker, initargs=(stop_asked,))
    try:
        yield Workers(executor, count)
    finally:
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # An interrupted shutdown hangs.
        ask_to_stop.send(None)
        executor.shutdown(cancel_futures=True)
        signal.signal(signal.SIGINT, before)
        stop_asked.close()
        ask_to_stop.close()
        gc.unfreeze()


class _LocalPool(ProcessPoolExecutor):
    """Its jobs can be stopped half way, since one batch on a slow program can take minutes."""

    def submit(self, work: Callable[..., T], /, *job: object, **named: object) -> Future[T]:
        return super().submit(_run_until_stopped, work, *job, **named)


_must_stop = threading.Event()  # in a worker


def _run_until_stopped(work: Callable[..., T], /, *job: object, **named: object) -> T:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        if _must_stop.is_set():
            raise KeyboardInterrupt
        return work(*job, **named)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _start_worker(stop_asked: Connection) -> None:
    """A worker ignores Ctrl-C between jobs. It stops when its parent asks, and ends with it."""
    parent, main_thread = multiprocessing.parent_process(), threading.get_ident()
    assert parent

    def watch_parent() -> None:
        wait([stop_asked, parent.sentinel])
        _must_stop.set()
        signal.pthread_kill(main_thread, signal.SIGINT)
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch_parent, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """Dask runs a batch again if its worker dies, and gives its result once."""
    try:
        from distributed import Client
    except ImportError:
        raise NoCluster('This needs the cluster extra: pip install ".[cluster]"') from None
    try:
        client: Any = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise NoCluster(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise NoCluster(f"The Dask scheduler at {address} has no workers.")
        yield Workers(client.get_executor(pure=False), threads)
