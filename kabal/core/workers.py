"""Sharing work: a stream of tasks by `ordered_map`, or the parts of one short task by `Threads`.

The pools are the standard library's and Dask's. `ordered_map` adds a window: only a few tasks are
out at a time, so memory does not grow with their number. `Executor.map` takes every task at once
before Python 3.14. joblib's `Parallel` runs ahead of a slow reader without limit, and on an error
kills its workers outright, so that a training run could not save.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from multiprocessing.pool import ThreadPool
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from kabal.core.errors import InputError
from kabal.core.signals import in_background

Task = TypeVar("Task")
Answer = TypeVar("Answer")

PATIENCE = 60.0
"""Seconds to wait on a cluster that has no worker."""
_MOST_ON_WINDOWS = 61  # processes in a pool
_CONNECT_SECONDS = 10
_TASKS_PER_WORKER = 16  # enough that one hard deal does not leave the other workers idle


class WorkerError(InputError):
    """A worker died in the middle of a task."""


class _Pool(NamedTuple):
    submit: Callable[[Any, Any], Callable[[], Any]]
    """Starts function(task), and returns the call that waits for its answer."""
    size: Callable[[], int]


def cores() -> int:
    """How many cores this process may use, within its affinity and its container's quota."""
    from joblib import cpu_count

    return cpu_count()


class Threads(ThreadPoolExecutor):
    """`count` includes the caller, which takes the first part itself and so spares a wake-up."""

    def __init__(self, count: int) -> None:
        super().__init__(max(count - 1, 1))
        self.count = count

    def share(self, work: Callable[[Any], Any], parts: Sequence[Any]) -> list[Any]:
        own = parts if self.count == 1 else parts[:1]
        others = self.map(work, parts[len(own) :])
        return [*map(work, own), *others]


ALONE = Threads(1)


def ordered_map(
    function: Callable[[Task], Answer],
    tasks: Iterable[Task],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    processes: bool = False,
) -> Generator[Answer, None, None]:
    """`map(function, tasks)` on `jobs` workers (by default every core), or on a Dask cluster.

    Threads suit compiled code, which releases the GIL. With `processes` or a `scheduler`, the
    function and the tasks must pickle. One job runs in the calling thread. Closing the generator
    early drops the tasks that are out, and sends processes SIGTERM.
    """
    jobs = cores() if jobs is None else jobs
    if jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    if jobs == 1 and scheduler is None:
        yield from map(function, tasks)
        return
    opened: AbstractContextManager[_Pool]
    if scheduler is not None:
        opened = _cluster(scheduler)
    else:
        opened = _processes(jobs) if processes else _threads(jobs)
    with opened as pool:
        waiting: deque[Callable[[], Answer]] = deque()
        for task in tasks:
            waiting.append(pool.submit(function, task))
            while len(waiting) >= _TASKS_PER_WORKER * pool.size():
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()


@contextmanager
def _threads(jobs: int) -> Iterator[_Pool]:
    # Unlike ThreadPoolExecutor's, these are daemons: Ctrl-C need not wait for a long search.
    with ThreadPool(jobs) as pool:
        yield _Pool(lambda function, task: pool.apply_async(function, [task]).get, lambda: jobs)


@contextmanager
def _processes(jobs: int) -> Iterator[_Pool]:
    # Forking a process in which torch has run hangs the child.
    jobs = min(jobs, _MOST_ON_WINDOWS) if sys.platform == "win32" else jobs
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield _Pool(lambda function, task: pool.submit(function, task).result, lambda: jobs)
    except BrokenExecutor as error:
        raise WorkerError("a worker process died; it may have run out of memory") from error
    except BaseException:
        for process in list(pool._processes.values()):  # `terminate_workers` from Python 3.14
            process.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C and standard output to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr
    os.dup2(2, 1)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the other cores have workers of their own

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[_Pool]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask; install Kabal's `cluster` extra") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        cluster = _Cluster(client, address)
        yield _Pool(cluster.submit, lambda: max(1, cluster.threads))


class _Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, address
        self.threads, self.counted_at = 0, 0.0
        self._count_threads()

    def submit(self, function: Callable[[Any], Any], task: Any) -> Callable[[], Any]:
        # Bound into one callable, since Dask would take apart a task that is a tuple or a list.
        future = self.client.submit(partial(function, task), pure=False)
        return partial(self._answer, future)

    def _answer(self, future: Any) -> Any:
        """Dask gives a dead worker's tasks to another, but with none left it waits for ever."""
        from distributed import KilledWorker

        # Dask's own timeout does not cover fetching an answer whose worker has died since.
        staffed_at, answer = monotonic(), in_background(future.result)
        try:
            while not wait([answer], timeout=1).done:
                if self._count_threads():
                    staffed_at = monotonic()
                elif monotonic() - staffed_at > PATIENCE:
                    raise InputError(
                        f"the cluster at {self.address} has had no worker for {PATIENCE:g} s"
                    )
            return answer.result()
        except KilledWorker as error:
            raise WorkerError("the same task killed several workers of the cluster") from error
        except (CancelledError, ConnectionError) as error:
            raise InputError(f"lost the Dask scheduler at {self.address}") from error

    def _count_threads(self) -> int:
        if monotonic() - self.counted_at > 1:
            try:
                self.threads = sum(self.client.nthreads().values())
            except (OSError, AttributeError, RuntimeError):  # the client is reconnecting
                self.threads = 0
            self.counted_at = monotonic()
        return self.threads
