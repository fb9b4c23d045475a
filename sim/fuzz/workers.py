"""Where batches run: in this process, on this machine's cores, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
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
        self, work: Callable[..., T], jobs: Iterable[tuple[Any, ...]], ahead: int = 3
    ) -> Generator[T, None, None]:
        """Each job's result, in the jobs' order, so that it does not matter who ran which.

        Jobs are drawn only as they are needed, `ahead` for each worker.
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
    executor = ProcessPoolExecutor(count, initializer=_serve_parent)
    try:
        yield Workers(executor, count)
    finally:
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # A shutdown cut short never ends.
        executor.shutdown(cancel_futures=True)
        signal.signal(signal.SIGINT, before)


def _serve_parent() -> None:
    """Ctrl-C reaches the whole process group, and is the parent's to handle. Its death ends us."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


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
